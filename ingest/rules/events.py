"""Whole rounds of events as the rules look at them, and the keys that find a seat, a hand or a wager among them."""

from typing import NamedTuple

import numpy as np

from ingest.model.cards import TEN, Action
from ingest.model.columns import Column, Mask, owners
from ingest.model.events import Kind, Sequences
from ingest.model.hands import SEAT_BITS, place_keys

MAIN, INSURANCE, TIP, PROMO, FIRST_SIDE_BET = range(5)  # in the order of WAGERS


class Events(NamedTuple):
    """Whole rounds, one after another, each in the order of play."""

    round: Column
    kind: Column
    seat: Column
    spot: Column
    hand: Column
    value: Column  # of a card, with 1 for an ace
    action: Column
    wager: Column
    amount: Column  # or NONE

    @classmethod
    def of(cls, sequences: Sequences) -> "Events":
        """Every round has events. Side bets are numbered afresh, so that `wager_key` stays small."""
        kind, wager = sequences.kind, np.maximum(sequences.wager - 1, MAIN)
        sides = np.flatnonzero(wager >= FIRST_SIDE_BET)
        wager[sides] = FIRST_SIDE_BET + np.unique(wager[sides], return_inverse=True)[1]
        value = np.minimum(sequences.card & 15, TEN) * (kind == Kind.CARD.value)
        seat, hand = sequences.seat.astype(np.int16), sequences.hand.astype(np.int16)  # with room to be shifted
        round_ = owners(sequences.events_at)
        return cls(round_, kind, seat, sequences.spot, hand, value, sequences.action, wager, sequences.amount)

    def where(self, first: Kind, last: Kind | None = None) -> Column:
        """The events of one kind, or of a run of kinds."""
        if last is None:
            return np.flatnonzero(self.kind == first.value)
        return np.flatnonzero((self.kind >= first.value) & (self.kind <= last.value))

    def seat_key(self, places: Column) -> Column:
        return self.round[places] << SEAT_BITS | self.seat[places]

    def hand_key(self, places: Column, hand: Column) -> Column:
        return place_keys(self.round[places], self.seat[places], self.spot[places], hand)

    def wager_key(self, places: Column, hand: Column) -> Column:
        return self.hand_key(places, hand) * (int(self.wager.max()) + 1) + self.wager[places]

    def switches(self) -> Column:
        """The actions that are one. Those betting behind make no decisions."""
        places = np.flatnonzero(self.action == Action.SWITCH.value)
        return places[self.spot[places] == 1]

    def after_switches(self) -> "Events":
        """With each card that was switched going to the seat that played it."""
        switches = self.switches()
        if not len(switches):
            return self
        cards, seats = self.where(Kind.CARD), self.seat_key(switches)
        seconds = cards[count_before(self.seat_key(cards)) == 1]
        keys, seat = self.seat_key(seconds), self.seat.copy()
        swapped = seconds[among(keys, np.append(seats, partner_of(seats))) & among(partner_of(keys), keys)]
        seat[swapped] = partner_of(seat[swapped])
        return self._replace(seat=seat)

    def wagered_hand(self, places: Column) -> Column:
        """Only a main or tip bet can lie on a split seat's later hand."""
        wager = self.wager[places]
        return np.where((wager == MAIN) | (wager == TIP), np.maximum(self.hand[places], 1), 1)

    def first_in_round(self, places: Column) -> Column:
        """For each round, the first of these events; or a place past the end."""
        first = np.full(self.round[-1] + 1, len(self.round))
        opening = places[opens_run(self.round.take(places))]
        first[self.round[opening]] = opening
        return first


def partner_of(seats: Column) -> Column:
    """The other seat of a player who may switch; or the same for a seat's key."""
    return np.where(seats & 1, seats + 1, seats - 1)


def opens_run(keys: Column) -> Mask:
    """For each key, whether it differs from the one before."""
    opens = np.ones(len(keys), bool)
    opens[1:] = keys[1:] != keys[:-1]
    return opens


def among(keys: Column, others: Column) -> Mask:
    """Like `np.isin`, and quicker for keys that are nearly in order."""
    others = np.append(np.sort(others, kind="stable"), np.iinfo(np.int64).max)
    found: Mask = others[np.searchsorted(others, keys)] == keys
    return found


def place_in_run(keys: Column) -> Column:
    places = np.arange(len(keys))
    return places - np.maximum.accumulate(np.where(opens_run(keys), places, 0))


def count_before(keys: Column) -> Column:
    """For each key, how often it came earlier."""
    order, counts = np.argsort(keys, kind="stable"), np.empty(len(keys), np.int64)
    counts[order] = place_in_run(keys[order])
    return counts
