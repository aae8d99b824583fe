"""Puts rounds before the engine, each under the rules that its table played at the time."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from ingest.config.casino_file import CasinoFile, Posting
from ingest.config.clock import Clock, Times
from ingest.model.columns import NONE, Column, Ints, Mask, changes
from ingest.model.events import Standing
from ingest.model.hands import side_key
from ingest.model.moments import micros
from ingest.model.records import Rejection, records_of
from ingest.model.rounds import RoundSet
from ingest.model.verdicts import Status
from ingest.rounds.flaws import explain_flaw
from ingest.rounds.order_of_play import OrderOfPlay
from ingest.rounds.seat_actions import with_actions_shared
from ingest.rules.batch import Batch, Fault, Flaw, Rounds, SideBets, Verdicts
from ingest.rules.house_rules import HouseRules
from ingest.rules.rulebook import paytable_numbers
from ingest.rules.unsettled import judge_with_unsettled

NOT_SETTLED = "the log ends before the round is settled"
LOST_CARD = "a card is missing, and may be on a line that could not be read"


@dataclass(frozen=True)
class Judged:
    rounds: RoundSet
    times: Times
    postings: list[Posting]  # one for each of the batch's rule sets
    batch: Batch
    verdicts: Verdicts
    side_names: list[str]  # one for each of the batch's side bets
    order: OrderOfPlay | None  # if any round came from an event log
    pending: Mask  # for each round, whether an event log ended before it was settled

    @property
    def incomplete(self) -> Mask:
        flawed: Mask = self.verdicts.rounds.flaw >= Flaw.LONE_SPLIT.value
        return flawed | self.pending

    @property
    def unsound(self) -> Mask:
        unsound: Mask = (self.verdicts.rounds.flaw != Flaw.SOUND) & ~self.incomplete
        if self.order:  # a missing card may be on the line that could not be read
            short = (self.verdicts.rounds.faults & Fault.STOOD_EARLY != 0) | self.order.misdealt
            short |= self.rounds.sum_by_round(self.verdicts.hands.faults & Fault.MISDEAL.value != 0) > 0
            unsound |= self.order.lost_a_line & short & self.batch.rounds.judged
        return unsound

    @cached_property
    def countable(self) -> Mask:
        """Whether each round's cards count towards its shoe."""
        of_two_shoes = self.order.shuffled_mid_round if self.order else np.False_
        countable: Mask = self.batch.rounds.judged & ~self.incomplete & ~of_two_shoes
        return countable

    @cached_property
    def netted(self) -> RoundSet:
        """The rounds with each payout turned into a net, which takes the engine's reading of the stake."""
        hands = self.rounds.hands
        if not hands.is_payout.any():
            return self.rounds
        net = np.where(hands.is_payout, self.verdicts.hands.net, hands.net)
        return replace(self.rounds, hands=hands._replace(net=net, is_payout=np.zeros(len(net), bool)))

    @cached_property
    def opening_bets(self) -> Ints:
        """In the casino's currency, as is the win."""
        return self._in_cents(self.batch.hands.bet * (self.rounds.opens_spot & ~self.verdicts.hands.unpriced))

    @cached_property
    def house_win(self) -> Ints:
        """For each hand, over every wager on it, as it was really paid."""
        hands, sides = self.batch.hands, self.batch.side_bets
        nets = self.rounds.entries.adjustment, self.verdicts.hands.net, hands.insurance_net, hands.tip_net
        win = -np.add.reduce([self._in_cents(net) for net in nets])
        np.subtract.at(win, sides.hand, self._in_cents(sides.net, sides.hand))
        return win  # type: ignore[no-any-return]

    def _in_cents(self, amounts: Ints, rows: Column = slice(None)) -> Ints:
        cents: Ints = self.rounds.names.in_cents(amounts * (amounts != NONE), self.batch.hands.currency[rows])
        return cents

    @cached_property
    def gaps(self) -> Ints:
        """For each hand, what the log could not show of any wager on it."""
        gaps: Ints = self.verdicts.hands.gaps.copy()
        np.bitwise_or.at(gaps, self.batch.side_bets.hand, self.verdicts.side_bets.gaps)
        return gaps

    @cached_property
    def statuses(self) -> Column:
        heads = self.rounds.heads
        audited = np.array([posting.audit for posting in self.postings], bool)[self.batch.rounds.rule_set]
        cases = {
            Status.PENDING: self.incomplete,
            Status.VOID: heads.void != 0,
            Status.OTHER_GAME: ~audited,
            Status.UNCHECKED: heads.doubt != 0,
        }
        return np.select(list(cases.values()), [np.int8(status) for status in cases], np.int8(Status.JUDGED))

    def rejections(self, which: Mask) -> list[Rejection]:
        numbered, found = np.flatnonzero(which), self.verdicts.rounds
        rejections = []
        for number, (head, hands) in zip(numbered, records_of(self.rounds.take(numbered)), strict=True):
            hand = hands[max(found.flawed_hand[number] - self.rounds.first_hand[number], 0)]
            if found.flaw[number]:
                reason = explain_flaw(Flaw(found.flaw[number]), hand)
            else:
                reason = NOT_SETTLED if self.pending[number] else LOST_CARD
            rejections.append(Rejection.of(head, hands, hand, reason))
        return rejections


def judge_rounds(rounds: RoundSet, casino: CasinoFile) -> Judged:
    times = Clock(casino.casino).times(rounds.heads)
    return judge_under(rounds, times, *_postings(rounds, times, casino))


def judge_under(rounds: RoundSet, times: Times, postings: list[Posting], rule_set: Ints) -> Judged:
    """`rule_set` gives each round's place in `postings`."""
    rounds, rule_sets = with_actions_shared(rounds), [posting.rules for posting in postings]
    judged = np.array([posting.audit for posting in postings], bool)[rule_set]
    judged &= (rounds.heads.void == 0) & (rounds.heads.doubt == 0)
    order, pending, unsettled = None, np.zeros(len(rounds), bool), np.zeros(rounds.hand_count, bool)
    if rounds.sequences and rounds.from_events.any():
        order = OrderOfPlay(rounds.sequences, rule_sets, rule_set)
        pending, unsettled = order.standing(Standing.PENDING), order.unsettled_hands(rounds)
        judged &= ~pending
        rounds = rounds.with_heads(
            dealer_cards=order.with_up_card_first(rounds.heads.dealer_at, rounds.heads.dealer_cards)
        )
    heads, (side_bets, side_names) = rounds.heads, _side_bets(rounds, rule_set, rule_sets)
    of_rounds = Rounds(rounds.first_hand, rule_set, judged, heads.lacks, heads.dealer_at, heads.dealer_cards)
    batch = Batch(of_rounds, rounds.hands, side_bets, rule_sets, rounds.names.denominations)
    batch, verdicts = judge_with_unsettled(batch, unsettled)
    return Judged(rounds, times, postings, batch, verdicts, side_names, order, pending)


def _postings(rounds: RoundSet, times: Times, casino: CasinoFile) -> tuple[list[Posting], Ints]:
    numbers: dict[tuple[object, ...], int] = {}
    postings: list[Posting] = []

    def number_of(posting: Posting) -> int:
        if (key := (posting.name, posting.audit, posting.pit, posting.rules.identity)) not in numbers:
            numbers[key] = len(postings)
            postings.append(replace(posting, begins=datetime.min))
        return numbers[key]

    runs = np.flatnonzero(changes(rounds.heads.table))
    tables, of_run = np.unique(rounds.heads.table[runs], return_inverse=True)
    histories = [casino.postings(rounds.names.labels[table] or "") for table in tables.tolist()]
    table_of_round = np.repeat(of_run, np.diff(runs, append=len(rounds)))
    rule_set = np.array([number_of(history[0]) for history in histories], np.int64)[table_of_round]
    for table, history in enumerate(histories):
        for posting in history[1:]:
            begun = (table_of_round == table) & (times.steady >= micros(posting.begins))
            if begun.any():
                rule_set[begun] = number_of(posting)
    used = np.bincount(rule_set) > 0
    return [postings[number] for number in np.flatnonzero(used)], (np.cumsum(used) - 1)[rule_set]


def _side_bets(rounds: RoundSet, rule_set: Ints, rule_sets: list[HouseRules]) -> tuple[SideBets, list[str]]:
    sides, row = rounds.sides, rounds.hand_of_side
    round_, (labels, name) = rounds.round_of_hand.take(row), np.unique(sides.name, return_inverse=True)
    names = [rounds.names.labels[label] or "" for label in labels.tolist()]
    tables = {(number, side_key(name)): table for (number, name), table in paytable_numbers(rule_sets).items()}
    by_rules = [tables.get((number, side_key(name)), -1) for number in range(len(rule_sets)) for name in names]
    paytable = np.array(by_rules, np.int64)[rule_set[round_] * len(names) + name]
    second = rounds.entries.second_card.take(row).astype(np.int64)
    return SideBets(round_, row, paytable, sides.bet, sides.net, second), np.array(names, object)[name].tolist()
