"""Checks the order of a batch of rounds' events, under the rules that apply now."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ingest.model.columns import NONE, Column, Ints, Mask, members
from ingest.model.events import Kind, Sequences, Standing
from ingest.model.hands import place_keys
from ingest.model.rounds import RoundSet
from ingest.rules.events import MAIN, Events, among
from ingest.rules.house_rules import HouseRules
from ingest.rules.order import Breach, Procedure, check_order


class OrderOfPlay:
    """Only some of a batch's rounds may have events: `rounds` gives their places, and `events` counts only those."""

    def __init__(self, sequences: Sequences, rule_sets: list[HouseRules], rule_set: Ints) -> None:
        self.sequences, self.rounds = sequences, np.flatnonzero(np.diff(sequences.events_at))
        self.starts = np.append(0, sequences.events_at[self.rounds + 1])
        self.events = Events.of(sequences._replace(events_at=self.starts))
        self.verdicts = check_order(self.events, Procedure.of(rule_sets, rule_set[self.rounds]))
        burns = [0 if rules.shuffle == "continuous" else rules.burn or 0 for rules in rule_sets]
        self._burns_due = np.array(burns)[rule_set]

    def _spread(self, marked: Ints) -> Mask:
        """For each round of the batch, whether it is among those marked."""
        spread = np.zeros(len(self.sequences.standing), bool)
        spread[self.rounds[marked]] = True
        return spread

    def standing(self, standing: Standing) -> Mask:
        stands: Mask = self.sequences.standing == standing.value
        return stands

    @cached_property
    def lost_a_line(self) -> Mask:
        return self._spread(self.events.round[self.events.where(Kind.LOST)])

    @cached_property
    def misdealt(self) -> Mask:
        return self._spread(self.events.round[self.verdicts.breach == Breach.DEAL_ORDER])

    @cached_property
    def too_few_burned(self) -> Mask:
        too_few: Mask = self.sequences.after_shuffle & (np.diff(self.sequences.burned_at) < self._burns_due)
        return too_few

    @cached_property
    def out_of_order(self) -> Mask:
        return self._spread(self.events.round[self.verdicts.breach != 0]) | self.too_few_burned

    @cached_property
    def shuffled_mid_round(self) -> Mask:
        events, cards = self.events, self.events.where(Kind.CARD)
        shuffles = events.where(Kind.SHUFFLE)
        shuffles = shuffles[shuffles > events.first_in_round(cards)[events.round[shuffles]]]
        return self._spread(events.round[cards[cards > events.first_in_round(shuffles)[events.round[cards]]]])

    def with_up_card_first(self, at: Ints, cards: Column) -> Column:
        """The dealers' cards. Which one was face up depends on the rules, so a re-audit may turn the two back."""
        up = np.append(self.sequences.card.astype(np.int16), -1)[self.verdicts.up_card]
        first, held = at[self.rounds], np.append(cards, [0, 0])
        first = first[(at[self.rounds + 1] - first > 1) & (held[first] != up) & (held[first + 1] == up)]
        turned = cards.copy()
        turned[first], turned[first + 1] = cards[first + 1], cards[first]
        return turned

    def unsettled_hands(self, rounds: RoundSet) -> Mask:
        """Those with no result. A settlement that names no hand carries the whole seat's."""
        unsettled: Mask = (rounds.hands.net == NONE) & self.standing(Standing.WHOLE)[rounds.round_of_hand]
        if unsettled.any():
            events, rows = self.events, np.flatnonzero(unsettled)
            seat, spot = rounds.hands.seat[rows], rounds.hands.spot[rows]
            keys = place_keys(logged := np.searchsorted(self.rounds, rounds.round_of_hand[rows]), seat, spot, 0)
            own, _ = members(self.starts, np.unique(logged))
            kind = events.kind[own]
            for_the_seat = own[(kind == Kind.SETTLE) & (events.wager[own] == MAIN) & (events.hand[own] == 0)]
            was_bet = among(keys, events.hand_key(own[kind == Kind.BET], 0))
            unsettled[rows] = was_bet & ~among(keys, events.hand_key(for_the_seat, 0))
        return unsettled

    def of_round(self, number: int) -> "RoundOrder":
        own = int(np.searchsorted(self.rounds, number))
        start, end, found = int(self.starts[own]), int(self.starts[own + 1]), self.verdicts
        breaches = {}
        for place in np.flatnonzero(found.breach[start:end]).tolist():
            breach = Breach(found.breach[start + place])
            breaches[place] = breach, int(found.instead[start + place]) - start * (breach is Breach.OUT_OF_TURN)
        burns_due = int(self._burns_due[number]) if self.too_few_burned[number] else 0
        return RoundOrder(breaches, int(found.hole_card[own]) - start, burns_due)


@dataclass(frozen=True)
class RoundOrder:
    breaches: dict[int, tuple[Breach, int]]  # by the place of the step, with what was due instead
    hole_card: int  # the step that dealt it face down, if any did
    burns_due: int  # 0 unless too few were burned
