"""What a smart table records: each round's events in order, as records and as columns."""

from enum import IntEnum, IntFlag
from typing import NamedTuple

import numpy as np

from ingest.model.columns import NONE, Column
from ingest.model.marks import Mark
from ingest.model.money import OWN_CURRENCY, Denomination

WAGERS = ("main", "insurance", "tip", "promo")  # any other name is a side bet
DEALER = 0  # the seat of the dealer's cards
MILLISECOND = 1000
OWN_FILE = -1  # the source of an event that came from its round's own file


class Kind(Mark):
    """Stored by number: never renumber these."""

    ROUND = 0
    BET = 1
    CARD = 2
    ACTION = 3
    SETTLE = 4
    VOID = 5
    SHUFFLE = 6
    BURN = 7
    CUT_CARD = 8
    LOST = 9  # a line that could not be read, and may have been anything
    BROKEN = 10  # a line that could not be read, but was no shuffle or burn


class Event(NamedTuple):
    kind: Kind
    seat: int = 0
    hand: int = 0  # 0 where the log does not say
    what: str = ""  # the card, action or wager
    amount: int | None = None  # a bet, a net, or the extra on a double
    name: str = ""  # the dealer, player, shoe or reason
    spot: int = 1
    problem: str = ""
    money: Denomination = OWN_CURRENCY  # of `amount`, as the event itself names it; with no code, it names none
    rate: str = ""  # likewise


class Step(NamedTuple):
    event: Event
    written: int
    utc_offset: int | None
    source: int
    line: int


class Standing(IntEnum):
    WHOLE = 1
    PENDING = 2  # the log ended before the round was settled
    PARTIAL = 3  # likewise, but a hand log has given the whole round


class Habit(IntFlag):
    """What a table's log has shown that it records. Stored by number."""

    ACTIONS = 1
    LOST_MAIN_BETS = 2
    LOST_OTHER_BETS = 4


class Left(IntEnum):
    """How a round left its shoe, for the next round if that was stored first."""

    IN_PLAY = 0
    AT_THE_CUT = 1
    SHUFFLED = 2


class ShoeState(NamedTuple):
    """As a round's first card is dealt."""

    shuffled: int = 0  # when, if the log shows it; this tells apart two shoes of one name
    burned: bytes | None = None  # only for the first round after a shuffle
    cut_card_out: bool = False  # when the round began
    left: Left = Left.IN_PLAY


class EventSequence(NamedTuple):
    """Every event from a round's start to the table's next round, so that a later file can carry on from it."""

    shoe: ShoeState
    standing: Standing
    habits: int
    steps: tuple[Step, ...]

    def from_file(self, source: int) -> "EventSequence":
        """With every event's file named, where `source` is the round's own."""
        steps = (step._replace(source=source) if step.source == OWN_FILE else step for step in self.steps)
        return self._replace(steps=tuple(steps))


class Sequences(NamedTuple):
    """The same in columns, with a row for each round. One from a hand log has no events."""

    standing: Column = np.int8(0)
    habits: Column = np.int8(0)
    utc_offset: Column = np.int64(NONE)  # of the clock that `written` is on
    shuffled: Column = np.int64(0)  # from here to `burned`, a ShoeState
    after_shuffle: Column = np.False_
    cut_card_out: Column = np.False_
    left: Column = np.int8(0)
    burned_at: Column = np.int64(0)
    burned: Column = np.uint8(0)
    events_at: Column = np.int64(0)
    kind: Column = np.int8(0)
    seat: Column = np.int8(0)
    spot: Column = np.int16(1)
    hand: Column = np.int8(0)  # the number that the hand had at that moment
    card: Column = np.uint8(0)
    action: Column = np.int8(0)
    wager: Column = np.int32(0)  # in Names.event_words, as is `name`; a broken event's `what` is kept here too
    name: Column = np.int32(0)
    amount: Column = np.int64(NONE)
    money: Column = np.int32(0)  # in Names.event_monies
    written: Column = np.int64(0)  # a whole number of milliseconds after the round's first event
    source: Column = np.int32(OWN_FILE)
    line: Column = np.int64(0)


OF_EVENT = ("kind", "seat", "spot", "hand", "card", "action", "wager", "name", "amount", "money")  # what an Event says
