"""Reads an event log, a block at a time, and yields each round once the table's next one has begun."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat

import numpy as np
import pyarrow as pa

from ingest.errors import PitwatchError
from ingest.logs.events.carry import Earlier, Opening, carried_on
from ingest.logs.events.lines import LineReader, members_of
from ingest.logs.events.lost import by_table
from ingest.logs.events.rounds import MAX_ROUND_EVENTS, Rounds, round_starts
from ingest.logs.events.shoe import TableState
from ingest.logs.events.stream import NO_TABLE, Stream
from ingest.logs.formats.records import is_event_log, safe_text
from ingest.logs.formats.sources import Source
from ingest.logs.formats.text import opening_text, text_blocks
from ingest.logs.layouts.columns import HAND_LOG
from ingest.logs.layouts.dialect import Dialect
from ingest.logs.layouts.sheets import Sheet, Tally
from ingest.logs.limits import MAX_BAD_ROWS
from ingest.logs.values.times import TimeReader
from ingest.model.columns import Ints
from ingest.model.events import Kind
from ingest.model.names import Names
from ingest.model.rounds import RoundSet
from ingest.rules.events import opens_run
from ingest.runtime.ahead import ahead


class EventReader:
    def __init__(
        self,
        source: Source,
        number: int,
        names: Names,
        dialect: Dialect,
        tally: Tally,
        earlier: Earlier | None,
        given: Iterator[tuple[bytes, Ints]] | None = None,
    ) -> None:
        """`number` marks each row as this file's. A layout has `given` blocks of JSON Lines, with each one's line."""
        self.given, self.names = given, names
        self.source, self.number, self.tally, self.earlier = source, number, tally, earlier
        self.lines = LineReader(dialect if given else replace(dialect, reread=self._as_sheets), number, tally)
        self.tables: dict[int, TableState] = {}
        self._other_games = dialect.casino.other_games
        self._met = {NO_TABLE}
        self._left_pending: set[int] = set()  # tables whose last round in an earlier file was pending
        self._unreadable = self._made_no_row = 0

    def rounds(self) -> Iterator[RoundSet]:
        if not self.given and opening_text(self.source).lstrip().startswith(("[", "{\n", "{\r")):
            raise PitwatchError(f"{self.source.name}: an event log has one JSON object on each line (JSON Lines)")
        held: list[Stream] = []
        with ahead(self._streams()) as streams:
            for new in streams:
                stream = by_table([*self._carried(new), *held], new, self.number)
                round_ = np.cumsum(round_starts(stream)) - 1
                last = round_[np.roll(opens_run(stream.table), -1) & (stream.table != NO_TABLE)]
                going_on = np.isin(round_, last[np.bincount(round_)[last] <= MAX_ROUND_EVENTS])
                held = [stream.take(np.flatnonzero(going_on)).compacted()]
                yield from self._rounds_in(stream.take(~going_on), log_ends=False)
        for stream in held:
            yield from self._rounds_in(stream, log_ends=True)
        self.tally.skipped += self._made_no_row

    def _streams(self) -> Iterator[Stream]:
        """Runs a block ahead, on another thread, which has the tally to itself."""
        blocks: Iterator[tuple[bytes, Ints | None]] = self.given or zip(self._blocks(), repeat(None))
        for block, lines in blocks:
            new = self.lines.read(block, lines)
            if len(new.event):
                self._check_readable(new)
                yield new

    def _blocks(self) -> Iterator[bytes]:
        for block in text_blocks(self.source):
            if block.startswith(b"\n"):  # as they stand in for the lines of a growing file that are already read
                blank = len(block) - len(block := block.lstrip(b"\n"))
                self.tally.lines, self.tally.skipped = self.tally.lines + blank, self.tally.skipped + blank
            if block:
                yield block if block.endswith(b"\n") else block + b"\n"

    def _check_readable(self, new: Stream) -> None:
        bad = np.flatnonzero(np.array([bool(event.problem) for event in new.distinct])[new.event])
        self._unreadable += len(bad)
        if len(bad) and self._unreadable > max(MAX_BAD_ROWS, self.tally.lines // 2):
            example = f"line {new.line[bad[0]]}: {new.at(bad[0]).problem}"
            raise PitwatchError(f"{self.source.name}: most lines cannot be read, such as {example}")

    def _carried(self, new: Stream) -> Iterator[Stream]:
        """For each table that the file has not shown before, the round that an earlier file ended with."""
        if self.earlier is None or len(self._met) > len(self.lines.tables):
            return
        kind = new.kind
        for name, table in self.lines.tables.copy().items():
            if table in self._met or not len(own := np.flatnonzero(new.table == table)):
                continue
            self._met.add(table)
            opens = own[kind[own] == Kind.ROUND][:1]
            leading = new.take(own[own < opens[0]] if len(opens) else own).take(slice(MAX_ROUND_EVENTS)).steps()
            first_round = (new.round[opens[0]], int(new.written[opens[0]])) if len(opens) else (None, None)
            if carried := carried_on(self.earlier, name, Opening(leading, *first_round)):
                self.tables[table] = carried.before
                if carried.was_pending:
                    self._left_pending.add(table)
                yield Stream.of(carried.steps, table, carried.round)

    def _rounds_in(self, stream: Stream, log_ends: bool) -> Iterator[RoundSet]:
        if not len(stream.event):
            return
        other_games = [self.lines.tables[name] for name in self._other_games if name in self.lines.tables]
        rounds = Rounds(stream, self.number, self.tables, other_games, self.lines.dialect, self.names, log_ends)
        carried = (stream.span[rounds.heads] == 0) & rounds.begun
        left_pending = carried & np.isin(stream.table[rounds.heads], list(self._left_pending))
        # A whole round is offered again for more play, or to keep a shuffle that no later round here will keep.
        more_play = np.add.reduceat(stream.span * (rounds.events.kind <= Kind.VOID), rounds.heads) > 0
        chosen = rounds.chosen(list(self.lines.tables), ~carried | left_pending | more_play | log_ends, left_pending)
        self._made_no_row += int(stream.span.sum() - chosen.entries.span.sum())
        if len(chosen):
            yield chosen

    def _as_sheets(self) -> Iterator[Sheet]:
        """The times and amounts as text, for when one could be read two ways and the others may settle it."""
        for block in text_blocks(self.source):
            lines = [members_of(line)[0] for line in block.splitlines()]
            columns = {
                key: pa.array([safe_text(members.get(key)) for members in lines]).dictionary_encode()
                for key in ("time", "amount", "net")
            }
            nowhere = np.zeros(len(lines), np.int64)
            yield Sheet(HAND_LOG, columns, nowhere, nowhere, {})


def opening_time(source: Source) -> int:
    """When an event log begins, so that several can be read in order; 0 for any other file."""
    try:
        opening = opening_text(source)
        if is_event_log(opening):
            time = safe_text(members_of(opening.strip().splitlines()[0].encode())[0].get("time"))
            day, clock, _ = TimeReader(lambda _: True, None, None).read(time)
            return (day or 0) + (clock or 0)
    except (PitwatchError, ValueError):
        pass  # reading the file will say what is wrong with it
    return 0
