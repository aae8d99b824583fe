"""Puts a batch's verdicts into words. It gathers columns in bulk and words each distinct mispay once, because a log
read under the wrong rules has a finding on nearly every hand.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ingest.model.cards import ACE, best_total_of, names_of, value_of
from ingest.model.marks import Lacks
from ingest.rules.batch import NONE, Batch, Column, Ending, Fault, Verdicts
from ingest.rules.card_order import in_fitting_order
from ingest.rules.rulebook import write_rulebook
from ingest.rules.seating import Seating
from ingest.rules.wording import mispays
from ingest.rules.wording.procedure import Breach, dealer_faults, hand_faults, outside_limits
from ingest.rules.wording.seen import DealersHand, PlayersHand, Terms, who

THE_ROUND = -1
_BONUS, _WRONG_RESULT = Ending.BONUS.value, Fault.WRONG_RESULT.value


class Remark(NamedTuple):
    """A finding without its place in the log. Amounts are in the least unit of the hand's own currency."""

    round: int
    row: int  # in Batch.hands, or THE_ROUND
    code: str
    message: str
    wager: str | None = None
    amount: int | None = None
    outstanding: int | None = None  # the part of `amount` that was not put right at the table


def remarks_on(batch: Batch, verdicts: Verdicts, side_names: Sequence[str]) -> list[Remark]:
    """In order of round and row. `side_names` has one for each of the batch's side bets."""
    out = verdicts.hands
    faulted, mispaid = np.flatnonzero(out.faults), np.flatnonzero(out.error)
    insured, tipped = np.flatnonzero(out.insurance_error), np.flatnonzero(out.tip_error)
    sides, rounds = np.flatnonzero(verdicts.side_bets.error), np.flatnonzero(verdicts.rounds.faults)
    if not any(map(len, (faulted, mispaid, insured, tipped, sides, rounds))):
        return []
    writer, only_limits = _Writer(batch, verdicts), out.faults[faulted] == Fault.BET_OUTSIDE_LIMITS.value
    remarks = [
        *writer.on_dealers(rounds),
        *writer.on_procedure(faulted[~only_limits]),
        *writer.on_limits(faulted[only_limits]),
        *writer.on_main_bets(mispaid),
        *writer.on_insurance(insured),
        *writer.on_tips(tipped),
        *writer.on_side_bets(sides, side_names),
    ]
    remarks.sort(key=itemgetter(0, 1))
    return remarks


def _mispay(round_: int, row: int, wager: str, error: int, message: str) -> Remark:
    return Remark(round_, row, "overpaid" if error > 0 else "underpaid", message, wager, abs(error), abs(error))


def _values(rows: Column, *columns: Column) -> list[list[Any]]:
    return [column[rows].tolist() for column in columns]


def _slices(data: bytes, starts: Column, rows: Column) -> list[bytes]:
    return [data[start:end] for start, end in zip(starts[rows].tolist(), starts[rows + 1].tolist(), strict=True)]


class _Seen(NamedTuple):
    """Lists, with a value for each of some rows."""

    rounds: list[int]
    rows: list[int]
    bettors: list[str]  # such as "Seat 2"
    names: list[str]  # the same, with the hand if the seat split
    hands: list[PlayersHand]
    dealers: list[DealersHand]
    terms: list[Terms]


class _Writer:
    def __init__(self, batch: Batch, verdicts: Verdicts) -> None:
        self.batch, self.out, self.seating = batch, verdicts, Seating(batch)
        self.unordered = batch.rounds.lacks & Lacks.CARD_ORDER.value != 0
        in_order = in_fitting_order(batch)
        self.cards, self.dealer_cards = in_order.hands.cards.tobytes(), in_order.rounds.dealer_cards.tobytes()
        self.terms = cache(lambda rules, money: Terms(batch.rule_sets[rules], batch.currencies[money], money == 0))
        self.who = cache(who)

    def _seated(self, rows: Column) -> tuple[Column, Column]:
        """The row that holds each one's cards, and how many hands its seat played."""
        first, end = self.seating.seated_rows(rows)
        return first + self.batch.hands.hand[rows] - 1, end - first

    def _seen(self, rows: Column) -> _Seen:
        hands, out, rounds = self.batch.hands, self.out.hands, self.seating.round_of_hand[rows]
        seated, counts = self._seated(rows)
        bettors = list(map(self.who, *_values(rows, hands.seat, hands.spot)))
        numbers = np.where(counts > 1, hands.hand[rows], 0).tolist()
        played = _values(rows, out.ending, out.counted, out.switched, hands.bet, out.stake, out.free, hands.promo)
        players = [
            PlayersHand(
                ending,
                best_total_of(cards[:counted]),
                best_total_of(cards) if counted < len(cards) else 0,
                counted,
                count,
                count > 1 and counted > 0 and value_of(cards[0]) == ACE,
                switched,
                bet,
                stake,
                free,
                promo,
                names_of(cards[:counted]) if ending == _BONUS else "",
            )
            for cards, count, ending, counted, switched, bet, stake, free, promo in zip(
                _slices(self.cards, hands.cards_at, seated), counts.tolist(), *played, strict=True
            )
        ]
        distinct, which = np.unique(rounds, return_inverse=True)
        shown = _slices(self.dealer_cards, self.batch.rounds.dealer_at, distinct)
        dealers = list(map(DealersHand.of, shown, self.out.rounds.dealer_counted[distinct].tolist()))
        return _Seen(
            rounds.tolist(),
            rows.tolist(),
            bettors,
            [f"{bettor} hand {number}" if number else bettor for bettor, number in zip(bettors, numbers, strict=True)],
            players,
            [dealers[place] for place in which.tolist()],
            list(map(self.terms, self.batch.rounds.rule_set[rounds].tolist(), hands.currency[rows].tolist())),
        )

    def _spot_sums(self, rows: Column, column: Column) -> Column:
        """Over all the rows of each one's bettor."""
        first, end = self.seating.spot_rows(rows)
        running = np.append(0, np.cumsum(np.where(column == NONE, 0, column)))
        return running[end] - running[first]

    def on_dealers(self, rounds: Column) -> Iterator[Remark]:
        cards = _slices(self.dealer_cards, self.batch.rounds.dealer_at, rounds)
        found = _values(rounds, self.out.rounds.faults, self.out.rounds.dealer_counted, self.unordered)
        for round_, shown, faults, counted, unordered in zip(rounds.tolist(), cards, *found, strict=True):
            for code, message in dealer_faults(faults, shown, counted, unordered):
                yield Remark(round_, THE_ROUND, code, message)

    def on_procedure(self, rows: Column) -> Iterator[Remark]:
        if not len(rows):
            return
        hands, seated, rounds = self.batch.hands, self._seated(rows)[0], self.seating.round_of_hand[rows]
        seen, ups = self._seen(rows), np.frombuffer(self.dealer_cards, np.uint8)[self.batch.rounds.dealer_at[rounds]]
        breaches = map(
            Breach,
            seen.hands,
            _slices(self.cards, hands.cards_at, seated),
            _slices(hands.actions.tobytes(), hands.actions_at, seated),
            ups.tolist(),
            self._spot_sums(rows, hands.insurance).tolist(),
            self.unordered[rounds].tolist(),
            seen.terms,
        )
        for round_, row, bettor, name, hand, dealer, terms, breach, faults, result in zip(
            *seen, breaches, *_values(rows, self.out.hands.faults, hands.result), strict=True
        ):
            for code, of_the_seat, words in hand_faults(faults, breach):
                yield Remark(round_, row, code, f"{bettor if of_the_seat else name} {words}")
            if faults & _WRONG_RESULT:
                yield Remark(round_, row, "wrong-result", f"{name} {mispays.wrong_result(hand, dealer, result, terms)}")

    def on_limits(self, rows: Column) -> Iterator[Remark]:
        """For hands with no other fault, whose cards need no look. Under wrong limits that is nearly all of them."""
        hands, rounds = self.batch.hands, self.seating.round_of_hand[rows]

        @cache
        def message(rules: int, seat: int, spot: int, bet: int, currency: int) -> str:
            return f"{who(seat, spot)} {outside_limits(bet, self.terms(rules, currency))}."

        found = _values(rows, hands.seat, hands.spot, hands.bet, hands.currency)
        messages = map(message, self.batch.rounds.rule_set[rounds].tolist(), *found)
        return map(Remark, rounds.tolist(), rows.tolist(), repeat("bet-outside-limits"), messages)

    def on_main_bets(self, rows: Column) -> Iterator[Remark]:
        if not len(rows):
            return
        out, of_hand, of_seat = self.out.hands, cache(mispays.hand_mispaid), cache(mispays.seat_mispaid)
        summed, money = out.summed[rows] != 0, [column[rows] for column in (out.net, out.owed_low, out.owed_high)]
        if summed.any():
            for part, column in zip(money, (out.net, out.owed_low, out.owed_high), strict=True):
                part[summed] = self._spot_sums(rows[summed], column)
        found = (column.tolist() for column in (summed, out.error[rows], *money))
        for round_, row, bettor, name, hand, dealer, terms, is_sum, error, net, low, high in zip(
            *self._seen(rows), *found, strict=True
        ):
            words = (of_seat if is_sum else of_hand)(hand, dealer, net, low, high, terms)
            yield _mispay(round_, row, "main", error, f"{bettor if is_sum else name} {words}")

    def on_insurance(self, rows: Column) -> Iterator[Remark]:
        hands, out = self.batch.hands, self.out.hands
        found = _values(
            rows, hands.insurance, out.insurance_error, hands.insurance_net, out.insurance_low, out.insurance_high
        )
        for round_, row, bettor, _, _, dealer, terms, insurance, error, net, low, high in zip(
            *self._seen(rows), *found, strict=True
        ):
            words = mispays.insurance_mispaid(insurance, dealer, net, low, high, terms)
            yield _mispay(round_, row, "insurance", error, f"{bettor} {words}")

    def on_tips(self, rows: Column) -> Iterator[Remark]:
        out = self.out.hands
        found = _values(rows, out.tip_error, self.batch.hands.tip_net, out.tip_low, out.tip_high)
        for round_, row, _, name, hand, dealer, terms, error, net, low, high in zip(
            *self._seen(rows), *found, strict=True
        ):
            yield _mispay(
                round_, row, "tip", error, f"{name} {mispays.tip_mispaid(hand, dealer, net, low, high, terms)}"
            )

    def on_side_bets(self, bets: Column, names: Sequence[str]) -> Iterator[Remark]:
        if not len(bets):
            return
        sides, out, hands = self.batch.side_bets, self.out.side_bets, self.batch.hands
        odds = [*((line.wins, line.stakes) for line in write_rulebook(self.batch.rule_sets).lines), None]
        rows, rule_sets = sides.hand[bets], self.batch.rounds.rule_set[sides.round[bets]]
        mispaid = cache(mispays.side_bet_mispaid)
        for side, bettor, terms, round_, row, bet, net, owed, error, line in zip(
            bets.tolist(),
            map(self.who, *_values(rows, hands.seat, hands.spot)),
            map(self.terms, rule_sets.tolist(), hands.currency[rows].tolist()),
            *_values(bets, sides.round, sides.hand, sides.bet, sides.net, out.owed, out.error, out.line),
            strict=True,
        ):
            if owed == NONE:
                words = mispays.open_side_bet_mispaid(names[side], bet, net, net - error, terms)
            else:
                words = mispaid(names[side], bet, odds[line], net, owed, terms)
            yield _mispay(round_, row, names[side], error, f"{bettor} {words}")
