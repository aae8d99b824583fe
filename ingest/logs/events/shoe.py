"""Follows each table's shoe, and what its log is in the habit of recording, from round to round."""

from bisect import insort
from typing import NamedTuple

import numpy as np

from ingest.logs.events.stream import Stream
from ingest.model.cards import encode_cards
from ingest.model.columns import Ints
from ingest.model.events import EventSequence, Habit, Kind, Left, ShoeState
from ingest.rules.events import MAIN, Events

MOST_BURNED = 60
PLAY = (Kind.BET, Kind.CARD, Kind.ACTION, Kind.SETTLE, Kind.VOID)
_UNDER_WAY = (Kind.CARD, Kind.SETTLE, Kind.VOID)  # the first of these fixes the round's shoe


class TableState(NamedTuple):
    shoe: str | None = None
    state: ShoeState = ShoeState()
    habits: int = 0

    @classmethod
    def before(cls, sequence: EventSequence, shoe: str | None) -> "TableState":
        """As a stored round began, so that its events can be followed again."""
        state, kinds = sequence.shoe, [step.event.kind for step in sequence.steps]
        under_way = min((kinds.index(kind) for kind in _UNDER_WAY if kind in kinds), default=len(kinds))
        if state.burned and (burns := kinds[:under_way].count(Kind.BURN)):
            state = state._replace(burned=state.burned[:-burns])
        return cls(shoe, state, sequence.habits)


def follow_tables(stream: Stream, events: Events, starts: Ints, tables: dict[int, TableState]) -> list[TableState]:
    """Each round's state as its first card is dealt. `tables` is moved on past the rounds."""
    first_card = events.first_in_round(events.where(Kind.CARD))
    under_way = np.minimum(first_card, events.first_in_round(events.where(Kind.SETTLE, Kind.VOID)))
    marks = events.where(Kind.SHUFFLE, Kind.LOST)
    bounds, found = np.searchsorted(marks, starts).tolist(), []
    for number, (table, shown) in enumerate(zip(stream.table[starts[:-1]].tolist(), _habits(events), strict=True)):
        own = before = tables.get(table) or TableState()
        state, first, last = before.state, bounds[number], bounds[number + 1]
        if first < last or shown & ~before.habits or state.burned is not None or state.cut_card_out or state.left:
            end, places = starts[number + 1], marks[first:last].tolist()
            if under_way[number] < end:
                insort(places, under_way[number])
            before = before._replace(habits=before.habits | shown)
            own, tables[table] = _follow_round(stream, places, end, first_card[number] < end, before)
        found.append(own)
    return found


def _follow_round(
    stream: Stream, places: list[int], end: int, dealt: bool, before: TableState
) -> tuple[TableState, TableState]:
    """The round's own state, and the table's after it. `places` holds its shoe events, and where it got under way."""
    shoe, (shuffled, burned, cut, _), habits = before
    began_past_cut, own, left = cut, None, Left.IN_PLAY
    for place in places:
        event = stream.at(place)
        if event.kind in _UNDER_WAY:
            own, left = (shoe, (shuffled, burned, began_past_cut)), Left.IN_PLAY
            burned = None if dealt else burned
        elif event.kind is Kind.CUT_CARD:
            cut = True
        elif event.kind is Kind.BURN:
            burned = None if burned is None else burned[: MOST_BURNED - 1] + encode_cards(event.what)
        elif event.kind is Kind.LOST and place + 1 < end and stream.at(place + 1).kind in PLAY:
            burned = None
        else:  # a shuffle, or a lost line where one could have been
            shoe, shuffled, left = event.name or None, int(stream.written[place]), Left.SHUFFLED
            burned, cut, began_past_cut = b"" if event.kind is Kind.SHUFFLE else None, False, False
    name, state = own or (shoe, (shuffled, burned, began_past_cut))
    left = left or (Left.AT_THE_CUT if cut else Left.IN_PLAY)
    return TableState(name, ShoeState(*state, left), habits), TableState(shoe, ShoeState(shuffled, burned, cut), habits)


def _habits(events: Events) -> list[int]:
    habits, settles = np.zeros(events.round[-1] + 1, np.int64), events.where(Kind.SETTLE)
    losses = settles[events.amount[settles] < 0]
    habits[events.round[events.where(Kind.ACTION)]] |= Habit.ACTIONS
    habits[events.round[losses[events.wager[losses] == MAIN]]] |= Habit.LOST_MAIN_BETS
    habits[events.round[losses[events.wager[losses] != MAIN]]] |= Habit.LOST_OTHER_BETS
    listed: list[int] = habits.tolist()
    return listed
