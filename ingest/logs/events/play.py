"""Deals each round's cards and actions out to its hands."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from ingest.logs.events.splits import BrokenError, follow_split
from ingest.logs.events.stream import Stream
from ingest.model.arrow import blobs, nullable
from ingest.model.cards import Action
from ingest.model.columns import Column, Ints, members
from ingest.model.events import DEALER, Kind
from ingest.model.hands import HAND_BITS
from ingest.rules.events import Events, among, count_before, opens_run, partner_of

Problems = dict[int, str]  # by the place of the event to blame


def find(keys: Ints, wanted: Ints) -> Ints:
    """The place of each wanted key among sorted keys, or -1."""
    places = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[places] == wanted, places, -1)


def picked(values: Column, places: Ints, otherwise: int) -> Column:
    """`values` at `places`, where -1 gives `otherwise`."""
    return np.append(values, np.array([otherwise], values.dtype))[places]


def runs_of(keys: Ints) -> list[slice]:
    return [slice(*run) for run in pairwise([*np.flatnonzero(opens_run(keys)).tolist(), len(keys)])]


def listed(items: Column, keys: Ints, wanted: Ints) -> pa.Array:
    """For each wanted key, the bytes of the cards or actions that have it, in order."""
    order = np.argsort(keys, kind="stable")
    opening = np.flatnonzero(opens_run(keys[order]))
    which = find(keys[order][opening], wanted)
    places, at = members(np.concatenate([opening, [len(keys)] * 2]), np.where(which < 0, len(opening), which))
    return blobs(at, items.take(order.take(places)))


class Play:
    def __init__(self, stream: Stream, events: Events, card: Column, problems: Problems) -> None:
        """`card` has each event's."""
        self._as_dealt, self.card = events, card
        self.events = events = events.after_switches()
        moves = events.where(Kind.CARD, Kind.ACTION)
        # Those betting behind make no decisions.
        self.moves = moves[(events.seat[moves] != DEALER) & (events.spot[moves] == 1)]
        self.hand_then = events.hand.copy()
        self.hand_then[self.moves] = 1
        self.hand_finally = self.hand_then.copy()

        seats = events.seat_key(self.moves)
        self._split_seats = np.unique(seats[events.action[self.moves] == Action.SPLIT])
        self._hands = np.ones(len(self._split_seats), np.int64)
        self.split_bets: dict[int, int] = {}  # by `key_of`
        split = find(self._split_seats, seats) >= 0
        for place in self.moves[~split & (events.hand[self.moves] > 1)].tolist():
            problems[place] = f"seat {events.seat[place]} has no hand {events.hand[place]}"
        by_seat = self.moves[split][np.argsort(seats[split], kind="stable")]
        for number, run in enumerate(runs_of(events.seat_key(by_seat))):
            self._follow(stream, number, by_seat[run], problems)
        self.cards = self.moves[events.kind[self.moves] == Kind.CARD]
        self.actions = self.moves[events.kind[self.moves] == Kind.ACTION]

    def _follow(self, stream: Stream, number: int, places: Ints, problems: Problems) -> None:
        try:
            seat = follow_split([stream.distinct[event] for event in stream.event[places].tolist()])
        except BrokenError as error:
            problems[int(places[error.place])] = str(error)
            return
        self.hand_then[places], self.hand_finally[places], self._hands[number] = (
            seat.then,
            seat.finally_,
            len(seat.bets),
        )
        key = int(self._split_seats[number]) << HAND_BITS
        self.split_bets |= {key | hand: bet for hand, bet in enumerate(seat.bets, 1) if bet}

    def hands_at(self, seats: Ints) -> Ints:
        hands: Ints = picked(self._hands, find(self._split_seats, seats), 1)
        return hands

    def key_of(self, places: Ints) -> Ints:
        """Of the seat's hand that holds each card or action."""
        keys: Ints = self.events.seat_key(places) << HAND_BITS | self.hand_finally[places]
        return keys

    def actions_by_hand(self) -> tuple[Ints, Ints]:
        """Each action and the key of its hand. A switch is logged for one seat, and is an action of both."""
        events, switches = self.events, self.events.switches()
        if not len(switches):
            return self.actions, self.key_of(self.actions)
        partners = partner_of(events.seat_key(switches))
        silent = ~among(partners, events.seat_key(switches))
        places = np.append(self.actions, switches[silent])
        order = np.argsort(places, kind="stable")
        return places[order], np.append(self.key_of(self.actions), partners[silent] << HAND_BITS | 1)[order]

    def second_cards(self, seats: Ints) -> pa.Array:
        """As dealt, where a split hides it: for the seats that split, or that switched with one that did. Else null."""
        dealt, switched = self._as_dealt, self.events.seat_key(self.events.switches())
        partners = partner_of(self._split_seats)
        hidden = np.append(self._split_seats, partners[among(partners, np.append(switched, partner_of(switched)))])
        cards = self.cards[among(dealt.seat_key(self.cards), hidden)]
        cards = cards[count_before(dealt.seat_key(cards)) == 1]
        cards = cards[np.argsort(dealt.seat_key(cards))]
        places = find(dealt.seat_key(cards), seats)
        return nullable(picked(self.card[cards], places, 0), places >= 0)
