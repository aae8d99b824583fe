"""Follows each table's shoe, and what its log is in the habit of recording, from round to round."""

from typing import NamedTuple

import numpy as np

from ingest.logs.events.sequence import Habit, Left, Parts, ShoeState
from ingest.logs.events.stream import Stream
from ingest.logs.grid import Ints
from ingest.rules.events import MAIN, Events, Kind

MOST_BURNED = 60
PLAY = (Kind.BET, Kind.CARD, Kind.ACTION, Kind.SETTLE, Kind.VOID)
_UNDER_WAY = (Kind.CARD, Kind.SETTLE, Kind.VOID)  # the first of these fixes the round's shoe


class TableState(NamedTuple):
    shoe: str | None = None
    state: ShoeState = ShoeState()
    habits: int = 0

    @classmethod
    def before(cls, parts: Parts, shoe: str | None) -> "TableState":
        """As a stored round began, so that its events can be followed again."""
        state, kinds = ShoeState.read(parts.shoe), [event.kind for event in parts.listed()]
        under_way = min((kinds.index(kind) for kind in _UNDER_WAY if kind in kinds), default=len(kinds))
        if state.burned and (burns := kinds[:under_way].count(Kind.BURN)):
            state = state._replace(burned=state.burned[:-burns])
        return cls(shoe, state, int(parts.habits))


def follow_tables(stream: Stream, events: Events, starts: Ints, tables: dict[int, TableState]) -> list[TableState]:
    """Each round's state as its first card is dealt. `tables` is moved on past the rounds."""
    kind = events.kind
    under_way = events.first_in_round(np.flatnonzero(np.isin(kind, _UNDER_WAY)))
    dealt = (events.first_in_round(events.where(Kind.CARD)) < len(kind)).tolist()
    marks = np.union1d(np.flatnonzero((kind >= Kind.SHUFFLE) & (kind <= Kind.LOST)), under_way[under_way < len(kind)])
    bounds, places, kinds = np.searchsorted(marks, starts).tolist(), marks.tolist(), kind[marks].tolist()
    found = []
    for number, (table, shown) in enumerate(zip(stream.table[starts[:-1]].tolist(), _habits(events), strict=True)):
        shoe, (shuffled, burned, cut, _), habits = tables.get(table) or TableState()
        habits, began_past_cut, own, left = habits | shown, cut, None, Left.IN_PLAY
        for mark in range(bounds[number], bounds[number + 1]):
            place, what = places[mark], kinds[mark]
            if what < Kind.SHUFFLE:
                own, left = (shoe, (shuffled, burned, began_past_cut)), Left.IN_PLAY
                burned = None if dealt[number] else burned
            elif what == Kind.CUT_CARD:
                cut = True
            elif what == Kind.BURN:
                burned = None if burned is None else (*burned[: MOST_BURNED - 1], stream.at(place).what)
            elif what == Kind.LOST and place + 1 < starts[number + 1] and kind[place + 1] in PLAY:
                burned = None
            else:  # a shuffle, or a lost line where one could have been
                shoe, shuffled = stream.at(place).name or None, int(stream.written[place])
                burned, cut, began_past_cut = () if what == Kind.SHUFFLE else None, False, False
                left = Left.SHUFFLED
        name, state = own or (shoe, (shuffled, burned, began_past_cut))
        found.append(TableState(name, ShoeState(*state, left or (Left.AT_THE_CUT if cut else Left.IN_PLAY)), habits))
        tables[table] = TableState(shoe, ShoeState(shuffled, burned, cut), habits)
    return found


def _habits(events: Events) -> list[int]:
    habits, settles = np.zeros(events.round[-1] + 1, np.int64), events.where(Kind.SETTLE)
    losses = settles[events.amount[settles] < 0]
    habits[events.round[events.where(Kind.ACTION)]] |= Habit.ACTIONS
    habits[events.round[losses[events.wager[losses] == MAIN]]] |= Habit.LOST_MAIN_BETS
    habits[events.round[losses[events.wager[losses] != MAIN]]] |= Habit.LOST_OTHER_BETS
    listed: list[int] = habits.tolist()
    return listed
