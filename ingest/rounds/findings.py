"""Gives the engine's remarks their places in the log, and the names of their rounds and players."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

import numpy as np

from ingest.model.events import Habit, Standing
from ingest.model.ids import finding_id
from ingest.model.records import records_of
from ingest.rounds.judging import Judged
from ingest.rounds.order_of_play import OrderOfPlay
from ingest.rounds.replaying import Replay
from ingest.rules.catalogue import CODES
from ingest.rules.unsettled import unsettled_wagers
from ingest.rules.wording.adjustments import after_adjustments
from ingest.rules.wording.remarks import THE_ROUND, Remark, remarks_on


@dataclass(slots=True)
class Finding:
    round: int  # its place in the rounds that were judged
    round_id: int
    code: str
    message: str
    source: int
    sheet: str | None
    line: int
    seat: int | None = None
    spot: int | None = None
    hand: int | None = None
    player: str | None = None
    wager: str | None = None
    amount: int | None = None
    outstanding: int | None = None  # the part of `amount` that was not put right at the table
    currency: str | None = None  # these two only for a wager in another currency than the casino's
    original_amount: Decimal | None = None
    _id: str = ""

    @property
    def id(self) -> str:
        self._id = self._id or finding_id(self.round_id, self.code, self.seat, self.spot, self.hand, self.wager)
        return self._id

    @property
    def corrected(self) -> bool:
        return self.outstanding != self.amount

    @property
    def severity(self) -> str:
        return "low" if self.corrected and not self.outstanding else CODES[self.code].severity


def findings_of(judged: Judged) -> list[Finding]:
    batch, verdicts = judged.batch, judged.verdicts
    remarks = remarks_on(batch, verdicts, judged.side_names)
    remarks = after_adjustments(remarks, judged.rounds.entries.adjustment, batch, verdicts)
    if not judged.order:
        return list(_placed(remarks, judged))
    remarks = sorted(remarks + _never_settled(judged, judged.order), key=lambda remark: remark.round)
    return list(_with_order(list(_placed(remarks, judged)), judged, judged.order))


def _placed(remarks: list[Remark], judged: Judged) -> Iterator[Finding]:
    rounds, rows = (np.array([remark[part] for remark in remarks], np.int64) for part in (0, 1))
    heads, hands, entries, names = judged.rounds.heads, judged.rounds.hands, judged.rounds.entries, judged.rounds.names
    of_hands = entries.source, entries.sheet, entries.line, hands.seat, hands.spot, hands.hand, entries.player
    columns = [heads.round_id[rounds], *(column[np.maximum(rows, 0)] for column in (*of_hands, hands.currency))]
    labels, players = names.labels.values, names.players.values
    for remark, round_id, source, sheet, line, seat, spot, hand, player, currency in zip(
        remarks, *(column.tolist() for column in columns), strict=True
    ):
        number, row, code, message, wager, amount, outstanding = remark
        if row == THE_ROUND:
            place = int(heads.source[number]), names.labels[heads.sheet[number]], int(heads.line[number])
            yield Finding(number, round_id, code, message, *place)
            continue
        where = source, labels[sheet], line, seat, spot, hand, players[player]
        finding = Finding(number, round_id, code, message, *where, wager, amount, outstanding)
        if currency and (tender := names.tenders[currency]) and remark.amount is not None:
            finding.currency, finding.original_amount = tender.code, tender.denomination.amount(remark.amount)
            finding.amount, finding.outstanding = tender.in_cents(
                np.array([remark.amount, remark.outstanding])
            ).tolist()
        yield finding


def _never_settled(judged: Judged, order: OrderOfPlay) -> list[Remark]:
    ended, unsettled = order.standing(Standing.WHOLE), order.unsettled_hands(judged.rounds)
    logged = (order.sequences.habits & habit.value != 0 for habit in (Habit.LOST_MAIN_BETS, Habit.LOST_OTHER_BETS))
    return unsettled_wagers(judged.batch, judged.verdicts, judged.side_names, ended, unsettled, *logged)


def _with_order(found: list[Finding], judged: Judged, order: OrderOfPlay) -> Iterator[Finding]:
    """Adds what the order of play shows, and moves each finding to the line of the event that shows it."""
    by_round = {number: list(some) for number, some in groupby(found, lambda finding: finding.round)}
    out_of_order = order.out_of_order & judged.batch.rounds.judged & (judged.verdicts.rounds.flaw == 0)
    flagged = sorted({*by_round, *np.flatnonzero(out_of_order).tolist()})
    for number, (head, hands) in zip(flagged, records_of(judged.rounds.take(flagged)), strict=True):
        found = by_round.get(number, [])
        if head.sequence:
            replay = Replay(head.sequence, head.source, order.of_round(number))
            files = {step.source for step in replay.steps}
            for finding in found:
                if finding.source in files:  # or else its row came from a hand log
                    step = replay.step_for(finding.code, finding.seat, finding.spot, finding.hand, finding.wager)
                    finding.source, finding.line = step.source, step.line
            players = {(hand.seat, hand.spot): hand.player for hand in hands}
            for code, message, places, bettor in replay.faults():
                step = replay.steps[places[0]]
                found.append(fault := Finding(number, head.round_id, code, message, step.source, None, step.line))
                if bettor:
                    (fault.seat, fault.spot), fault.hand, fault.player = bettor, 1, players.get(bettor)
            if lost := replay.lost_line():
                for finding in found:
                    finding.message += f" Line {lost} could not be read, and may belong to this round."
        yield from found
