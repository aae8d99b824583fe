"""Events with their tables, times and lines, as columns. Most events are alike, so each distinct one is held once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ingest.model.columns import NONE, Column, Ints
from ingest.model.events import Event, Step

NO_TABLE = -1


class Stream(NamedTuple):
    distinct: list[Event]
    event: Ints  # its place in `distinct`
    table: Ints
    round: Column  # the name that a `round` event gives
    written: Ints
    utc_offset: Ints  # or NONE
    source: Ints
    line: Ints
    span: Ints  # 0 for an event that is no line of this file

    @classmethod
    def of(cls, steps: Sequence[Step], table: int, round_: str | None) -> "Stream":
        """One round's steps, from an earlier file."""
        values = [
            (step.written, NONE if step.utc_offset is None else step.utc_offset, step.source, step.line, 0)
            for step in steps
        ]
        count, columns = len(steps), np.array(values, np.int64).reshape(-1, 5).T
        names = np.full(count, round_, object)
        return cls([step.event for step in steps], np.arange(count), np.full(count, table), names, *columns)

    @classmethod
    def joining(cls, streams: Sequence["Stream"]) -> "Stream":
        distinct: list[Event] = []
        shifted = []
        for stream in streams:
            shifted.append(stream._replace(event=stream.event + len(distinct))[1:])
            distinct += stream.distinct
        return cls(distinct, *map(np.concatenate, zip(*shifted, strict=True)))

    @property
    def kind(self) -> Column:
        return np.array([event.kind for event in self.distinct], np.int8).take(self.event)

    def at(self, place: int) -> Event:
        return self.distinct[int(self.event[place])]

    def take(self, which: Column) -> "Stream":
        return Stream(self.distinct, *(column[which] for column in self[1:]))

    def compacted(self) -> "Stream":
        used, event = np.unique(self.event, return_inverse=True)
        return self._replace(distinct=[self.distinct[place] for place in used.tolist()], event=event)

    def steps(self) -> list[Step]:
        columns = (self.event, self.written, self.utc_offset, self.source, self.line)
        return [
            Step(self.distinct[event], written, None if offset == NONE else offset, source, line)
            for event, written, offset, source, line in zip(*(column.tolist() for column in columns), strict=True)
        ]
