"""Turns whole rounds of events into the model's rounds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.logs.events.currencies import Currencies
from ingest.logs.events.notation import FOREIGN
from ingest.logs.events.play import Play, Problems, listed, picked
from ingest.logs.events.rows import as_rounds, rows_of
from ingest.logs.events.shoe import TableState, follow_tables
from ingest.logs.events.stream import NO_TABLE, Stream
from ingest.logs.events.wagers import Wagers
from ingest.logs.layouts.dialect import Dialect
from ingest.logs.limits import MAX_CARDS, MAX_ROUND_ROWS
from ingest.logs.values.notation import NOT_BLACKJACK
from ingest.model.arrow import nullable
from ingest.model.columns import NONE, Column, Ints, Mask, filled, joined, taken
from ingest.model.events import DEALER, MILLISECOND, OWN_FILE, Habit, Kind, Sequences, ShoeState, Standing
from ingest.model.moments import SECOND
from ingest.model.names import Names
from ingest.model.rounds import RoundSet
from ingest.model.sequences import event_columns, shoe_columns
from ingest.model.tables import Arrays
from ingest.rules.events import Events, count_before, opens_run

MAX_ROUND_EVENTS = 3 * MAX_ROUND_ROWS
NO_BETS = "no bet was placed"
NO_START = "the log does not hold the start of this round; if another file does, read this one again after it"


def round_starts(stream: Stream) -> Mask:
    """The stream is in order of table. Events before a table's first round make a stretch of their own."""
    starts: Mask = (stream.kind == Kind.ROUND.value) | opens_run(stream.table) | (stream.table == NO_TABLE)
    return starts


class Rounds:
    def __init__(
        self,
        stream: Stream,
        source: int,
        tables: dict[int, TableState],
        other_games: list[int],
        dialect: Dialect,
        names: Names,
        log_ends: bool,
    ) -> None:
        """`log_ends` says that these are their tables' last rounds."""
        opens = round_starts(stream)
        self.stream, self.source, self.starts = stream, source, np.append(np.flatnonzero(opens), len(opens))
        self.heads, self.count = self.starts[:-1], len(self.starts) - 1
        self.names, self.lacks = names, dialect.lacks
        self.of_events = event_columns(stream.distinct, stream.event, names)
        self.events = events = Events.of(Sequences(events_at=self.starts, **self.of_events))
        self.states = follow_tables(stream, events, self.starts, tables)
        self.span = np.add.reduceat(stream.span, self.heads)
        self.own_line = picked(stream.line, self._first(np.flatnonzero(stream.span)), 1)
        self.begun = events.kind[self.heads] == Kind.ROUND
        self.first_play = self._first(events.where(Kind.BET, Kind.VOID))
        self.played = self.first_play >= 0
        self.void = self._first(events.where(Kind.VOID))
        self.unjudged = (self.void >= 0) | np.isin(stream.table[self.heads], other_games)
        self.foreign = [place for place in events.where(Kind.BROKEN).tolist() if stream.at(place).what == FOREIGN]

        problems: Problems = {}
        self.currencies = Currencies(stream, events, self.heads, dialect, problems)
        self.play = Play(stream, self.currencies.events, self.of_events["card"], problems)
        self.wagers = Wagers(stream, self.play, problems)
        self.has_rows = np.isin(np.arange(self.count), self.wagers.round)
        self.unsettled = (np.isin(np.arange(self.count), self.wagers.unsettled_rounds()) | ~self.has_rows) & (
            self.void < 0
        )
        self.pending = self.unsettled & self.begun & log_ends
        self.problems = self._problems(problems)

    def _first(self, places: Ints) -> Ints:
        first = self.events.first_in_round(places)
        return np.where(first < len(self.events.kind), first, -1)

    def _problems(self, of_play: Problems) -> dict[int, tuple[int, str]]:
        """For each broken round, the event to blame and why. An unreadable line comes before what follows from it."""
        stream, events, cards = self.stream, self.events, self.events.where(Kind.CARD)
        of_play |= {at: why for at, why in self.wagers.stray_bets().items() if not self.pending[events.round[at]]}
        if np.diff(self.starts).max() > MAX_CARDS:
            hands = events.seat_key(cards) << 7 | self.play.hand_finally[cards]
            of_play |= dict.fromkeys(
                cards[count_before(hands) == MAX_CARDS].tolist(), f"over {MAX_CARDS} cards in a hand"
            )
        # A misdeal is why a round is void, but money that has no row would be lost.
        of_play = {
            at: why for at, why in of_play.items() if self.void[events.round[at]] < 0 or events.kind[at] == Kind.SETTLE
        }
        unread = np.flatnonzero(np.array([bool(event.problem) for event in stream.distinct])[stream.event])
        unread = np.setdiff1d(unread, [place for place in self.foreign if self.unjudged[events.round[place]]])
        plays, lost = self.first_play, self._first(events.where(Kind.LOST))
        in_order_of_blame = (
            {place: stream.at(place).problem for place in unread.tolist()},
            dict.fromkeys(plays[~self.begun & self.played].tolist(), NO_START),
            dict.fromkeys(
                self.heads[np.diff(self.starts) > MAX_ROUND_EVENTS].tolist(),
                f"the round has more than {MAX_ROUND_EVENTS:,} events",
            ),
            of_play,
            dict.fromkeys(
                lost[(lost >= 0) & self.unsettled & self.played & ~self.pending].tolist(),
                "this unreadable line may be the round's missing settlement",
            ),
        )
        problems: dict[int, tuple[int, str]] = {}
        for causes in in_order_of_blame:
            for place in sorted(causes):
                problems.setdefault(int(events.round[place]), (place, causes[place]))
        return problems

    def chosen(self, tables: list[str], wanted: Mask, left_pending: Mask) -> RoundSet:
        """The wanted rounds, and the broken ones.

        A round with no bet has a blank row if it is void or pending, or if an earlier file left it pending.
        """
        broken = np.isin(np.arange(self.count), list(self.problems))
        abandoned = ~self.has_rows & left_pending & ~self.pending
        blank = wanted & ~broken & self.begun & ~self.has_rows & ((self.void >= 0) | self.pending | abandoned)
        rows = pa.concat_tables(
            [
                self._hand_rows(wanted & ~broken),
                self._lone_rows(np.flatnonzero(blank), {"bet": 0, "cards": b"", "actions": b""}),
                self._broken_rows(),
            ]
        )
        if not len(rows):
            return RoundSet.empty(self.names)
        sequences = self._sequences()
        if self.problems:  # a broken round keeps no events
            sequences = taken(joined([filled(Sequences, 1), sequences]), np.arange(1, self.count + 1) * ~broken)
        return as_rounds(rows, self._heads(tables, abandoned), sequences, self.currencies.tenders, self.names)

    def _heads(self, tables: list[str], abandoned: Mask) -> Arrays:
        stream, events, heads = self.stream, self.events, self.heads
        names = pa.array([event.name or None for event in stream.distinct], pa.string())
        void = names.take(pa.array(stream.event[self.void], mask=self.void < 0))
        cards = events.where(Kind.CARD)
        dealers = cards[events.seat[cards] == DEALER]
        offset, called = stream.utc_offset[heads], stream.round[heads]
        for number in self.problems:
            called[number] = called[number] or f"line {self._blame(number)[0]}"
        return {
            "table": pa.array([*tables, ""]).take(np.where(stream.table[heads] < 0, len(tables), stream.table[heads])),
            "round": pa.array(called, pa.string()),
            "written": pa.array(stream.written[heads]),
            "utc_offset": nullable(offset, offset != NONE),
            "dealer": names.take(stream.event[heads]),
            "shoe": pa.array([state.shoe for state in self.states], pa.string()),
            "dealer_cards": listed(self.play.card[dealers], events.round[dealers], np.arange(self.count)),
            "void": pc.coalesce(void, pc.if_else(abandoned, NO_BETS, None)),
            "doubt": pc.if_else(np.isin(np.arange(self.count), events.round[self.foreign]), NOT_BLACKJACK, None),
            "source": pa.repeat(self.source, self.count),
            "lacks": pa.repeat(self.lacks, self.count),
        }

    def _rows(self, rounds: Ints, columns: dict[str, Column]) -> pa.Table:
        """A round's first row accounts for all of its lines."""
        span = np.where(opens_run(rounds), self.span[rounds], 0)
        return rows_of(len(rounds), {"round": rounds, "source": self.source, "span": span} | columns)

    def _hand_rows(self, wanted: Mask) -> pa.Table:
        rounds, bets, columns = self.wagers.round, self.wagers.opening_bets(), self.wagers.columns()
        columns["line"] = np.where(self.stream.span[bets], self.stream.line[bets], self.own_line[rounds])
        columns["tender"] = self.currencies.of(self.wagers.rows - self.wagers.hand)
        # A shoe that only reads cards records no actions, like a hand log without that column.
        silent = np.array([state.habits for state in self.states]) & Habit.ACTIONS.value == 0
        if silent.any():
            cards = self.play.cards
            silent &= self._first(cards[count_before(self.events.seat_key(cards)) >= 2]) >= 0
            columns["actions"] = pc.if_else(silent[rounds], None, columns["actions"])
        rows = self._rows(rounds, columns)
        return rows if wanted[rounds].all() else rows.filter(wanted[rounds])

    def _lone_rows(self, rounds: Ints, columns: dict[str, Column]) -> pa.Table:
        return self._rows(rounds, {"seat": 1, "spot": 1, "hand": 1, "line": self.own_line[rounds]} | columns)

    def _broken_rows(self) -> pa.Table:
        rounds = sorted(self.problems)
        blamed = list(map(self._blame, rounds))
        columns = {"line": [line for line, _ in blamed], "problem": [reason for _, reason in blamed]}
        return self._lone_rows(np.array(rounds, np.int64), columns)

    def _blame(self, number: int) -> tuple[int, str]:
        """The line of this file at which a broken round is rejected, and why."""
        place, reason = self.problems[number]
        line = int(self.stream.line[place])
        if self.stream.source[place] == self.source:
            return line, reason
        return int(self.own_line[number]), f"{reason}, on line {line} of an earlier file"

    def _sequences(self) -> Sequences:
        stream, heads, round_ = self.stream, self.heads, self.events.round
        offset, waits = stream.utc_offset, np.diff(stream.written // MILLISECOND, prepend=0)
        moved = np.flatnonzero((offset[1:] != offset[:-1]) & (offset[1:] != NONE) & (offset[:-1] != NONE))
        waits[moved + 1] -= (offset[moved + 1] - offset[moved]) * (SECOND // MILLISECOND)
        elapsed = np.cumsum(waits) * MILLISECOND
        carried = np.logical_or.reduceat(stream.source != self.source, heads)
        states: dict[ShoeState, int] = {}
        of_round = np.array([states.setdefault(each.state, len(states)) for each in self.states])
        return filled(
            Sequences,
            self.count,
            standing=np.where(self.pending, Standing.PENDING.value, Standing.WHOLE.value),
            habits=[each.habits for each in self.states],
            utc_offset=offset[heads],
            **shoe_columns(list(states), of_round),
            events_at=self.starts,
            **self.of_events | {"hand": self.play.hand_then},
            written=elapsed + (stream.written[heads] - elapsed[heads]).take(round_),
            source=np.where(carried.take(round_), stream.source, OWN_FILE),
            line=stream.line,
        )
