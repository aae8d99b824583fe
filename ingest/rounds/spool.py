"""Cuts a log of any length and order into windows that hold whole table-days, in bounded memory.

A log in order of time, or written table by table, is cut as it is read. Any other is sorted in a scratch file first.
For 3 million rows that takes 0.6 s of processor time, or 3.1 s if they are shuffled. DuckDB's ORDER BY takes 3.9 s on
the same columns, not counting their conversion each way, and gives no row until it has read them all.
"""

import mmap
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np

from ingest.config.clock import Clock
from ingest.model.columns import Column, Ints, Mask, changes
from ingest.model.ids import stirred
from ingest.model.moments import DAY, SECOND
from ingest.model.names import Names
from ingest.model.rounds import RoundSet
from ingest.rounds.assembly import ONE_ROUND

WINDOW_ROWS = 100_000
MOST_HELD = 9  # windows' worth of rows that may wait in memory for their table-days to end
SLACK = 3600 * SECOND  # how far a row may lag in a log that counts as being in order
# A key is a gaming day and a table, in either order, and then a place within that table-day.
_DAY_BITS, _TABLE_BITS, _WITHIN_BITS = 21, 22, 20
_LAST = 2**63 - 1
_WITHIN, _NEAR, _SECONDS = 2**_WITHIN_BITS, ONE_ROUND // SECOND, DAY // SECOND


class OutOfOrderError(Exception):
    """A log that began in order did not stay so. Windows already given may lack rows: begin again."""


class Window(NamedTuple):
    parts: RoundSet
    wanted: Ints | None  # which of them belong to it, if not all
    closing: bool  # no later window is expected to have a later day of these tables


class _Run(NamedTuple):
    """Parts, with a key for each."""

    keys: Ints
    parts: RoundSet

    def between(self, start: int, end: int) -> "_Run":
        """Of a log that is in order, this is a slice, and nothing is copied."""
        chosen = np.flatnonzero((self.keys >= start) & (self.keys < end))
        return _Run(self.keys[chosen], self.parts.take(chosen))

    def rows_before(self, end: int) -> int:
        return int(np.diff(self.parts.first_hand)[self.keys < end].sum())

    def in_order(self) -> "_Run":
        order = np.argsort(self.keys, kind="stable")
        return _Run(self.keys[order], self.parts.take(order))


class _Spilled(NamedTuple):
    """A run in the scratch file, in order of key. It is mapped, because a window may need only a sliver of it."""

    first: int
    last: int
    place: int
    pickled: bytes
    sizes: list[int]

    @classmethod
    def of(cls, run: _Run, file: IO[bytes]) -> "_Spilled":
        (keys, parts), buffers = run, list[pickle.PickleBuffer]()
        columns = keys, parts.heads, parts.first_hand, parts.hands, parts.entries, parts.sides, parts.sequences
        pickled = pickle.dumps(columns, 5, buffer_callback=buffers.append)
        place = file.seek(-file.tell() % mmap.ALLOCATIONGRANULARITY, 1)
        sizes = [buffer.raw().nbytes for buffer in buffers]
        for buffer, size in zip(buffers, sizes, strict=True):
            file.writelines((buffer.raw(), bytes(-size % 8)))
        file.flush()
        return cls(int(keys[0]), int(keys[-1]), place, pickled, sizes)

    def between(self, start: int, end: int, file: IO[bytes], names: Names) -> _Run:
        starts = np.cumsum([0, *(size + -size % 8 for size in self.sizes)]).tolist()
        mapped = memoryview(mmap.mmap(file.fileno(), starts[-1], access=mmap.ACCESS_READ, offset=self.place))
        buffers = [mapped[at : at + size] for at, size in zip(starts, self.sizes, strict=False)]
        keys, *columns = pickle.loads(self.pickled, buffers=buffers)
        low, high = np.searchsorted(keys, [start, end]).tolist()
        parts = RoundSet(names, *columns).between(low, high)
        return _Run(keys[low:high].copy(), parts.copied())  # so that few are mapped at once


class Spool:
    def __init__(self, clock: Clock, names: Names) -> None:
        self.clock, self.names = clock, names
        self.rows = 0  # how many it has been filled with
        self._by_table = False
        self._tables: dict[int, int] = {}  # each table's place in order of appearance
        self._unkeyed: list[RoundSet] = []
        self._held: list[_Run] = []
        self._carried = _Run(np.zeros(0, np.int64), RoundSet.empty(names))
        self._passed = 0  # the key before which every window has been given
        self._file: IO[bytes] | None = None
        self._spilled: list[_Spilled] = []
        self._sample: list[Ints] = []  # of the spilled keys

    def fill(self, parts: Iterable[RoundSet]) -> None:
        for part in parts:
            self._unkeyed.append(part)
            self.rows += part.hand_count
            if _rows(self._unkeyed) > 2 * WINDOW_ROWS:
                self._hold()
                self._spill()

    def windows(self) -> Iterator[Window]:
        """Of all that it was filled with."""
        if not (self._file or self._passed or self._held):
            if _rows(self._unkeyed):
                yield Window(RoundSet.together(self._unkeyed), None, closing=True)
            return
        self._hold()
        yield from self._windows_before(_LAST)
        if self._file:
            self._file.close()

    def passing(self, parts: Iterable[RoundSet]) -> Iterator[Window]:
        """The windows of a log, straight from its reader for as long as it is in order. May raise OutOfOrderError."""
        parts = filter(len, parts)
        for part in parts:
            self._unkeyed.append(part)
            if not (self._held or self._passed):
                if _rows(self._unkeyed) < WINDOW_ROWS:
                    continue
                if not self._opens_in_order(RoundSet.together(self._unkeyed)):
                    break
            self._hold()
            end = self._reached(part)
            if sum(run.rows_before(end) for run in self._held) >= WINDOW_ROWS // 2:
                yield from self._windows_before(end)
            elif _rows(run.parts for run in self._held) > MOST_HELD * WINDOW_ROWS:
                self._spill()
                break
        self.fill(parts)
        yield from self.windows()

    def _opens_in_order(self, parts: RoundSet) -> bool:
        table, instant = parts.heads.table, self.clock.times(parts.heads).instant
        self._by_table = 1 < changes(table).sum() < 2 * len(np.unique(table))
        # Medians, because one mistyped date must not decide it.
        marks = [np.median(some) for some in np.array_split(instant, min(64, len(instant)))]
        return bool(parts.heads.timed.all() and (self._by_table or np.diff(marks).min(initial=0) >= 0))

    def _reached(self, latest: RoundSet) -> int:
        """The key that the log has passed for good, judging by its latest rows."""
        tail = latest.between(len(latest) - max(len(latest) // 64, 1), len(latest))
        if self._by_table:
            return int(self._keys(tail).min()) >> _DAY_BITS + _WITHIN_BITS << _DAY_BITS + _WITHIN_BITS
        moment = int(np.median(self.clock.times(tail.heads).steady)) - SLACK - ONE_ROUND
        return (moment - self.clock.day_starts) // DAY << _TABLE_BITS + _WITHIN_BITS

    def _keys(self, parts: RoundSet) -> Ints:
        """A day's first minutes go with the day before, as they may end one of its rounds."""
        heads = parts.heads
        first = np.full(heads.table.max() + 1, len(parts))
        first[heads.table[::-1]] = np.arange(len(parts))[::-1]
        present = np.flatnonzero(first < len(parts))
        for label in present[np.argsort(first[present])].tolist():
            first[label] = self._tables.setdefault(label, min(len(self._tables), 2**_TABLE_BITS - 1))
        seconds = np.maximum(self.clock.times(heads).steady - self.clock.day_starts, 0) // SECOND
        day = np.maximum(seconds - _NEAR * heads.timed, 0) // _SECONDS
        table, within = first.take(heads.table), seconds - day * _SECONDS
        if not heads.timed.all():  # with no time of day, a shoe or a round is kept together
            hashes: Column = np.where(heads.shoe != 0, self.names.labels.hashes(heads.shoe), heads.round_key)
            within = np.where(heads.timed, within, (hashes >> np.uint64(64 - _WITHIN_BITS)).astype(np.int64))
        keys: Ints = (
            table << _DAY_BITS | day if self._by_table else day << _TABLE_BITS | table
        ) << _WITHIN_BITS | within
        return keys

    def _hold(self) -> None:
        if _rows(self._unkeyed):
            parts = RoundSet.together(self._unkeyed)
            keys = self._keys(parts)
            if keys.min() < self._passed:
                raise OutOfOrderError
            self._held.append(_Run(keys, parts))
        self._unkeyed = []

    def _spill(self) -> None:
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        while self._held:
            self._sample.append(_sampled(run := self._held.pop(0).in_order()))
            self._spilled.append(_Spilled.of(run, self._file))

    def _windows_before(self, last: int) -> Iterator[Window]:
        sample = np.sort(np.concatenate([[last], *self._sample, *map(_sampled, self._held)]))
        sample, step = sample[sample < last], WINDOW_ROWS // _stride()
        ends = sample[step : len(sample) - step // 2 : step]
        starts = ends - ends % _WITHIN
        too_large = np.searchsorted(sample, starts + _WITHIN) - np.searchsorted(sample, starts) > 3 * step
        last_day = sample.max(initial=0) >> _TABLE_BITS + _WITHIN_BITS << _TABLE_BITS + _WITHIN_BITS
        for start, end in pairwise(np.unique([self._passed, *np.where(too_large, ends, starts), last]).tolist()):
            spilled = (run for run in self._spilled if run.last >= start and run.first < end)
            runs = [
                self._carried,
                *(run.between(start, end, self._file, self.names) for run in spilled if self._file),
                *(run.between(start, end) for run in self._held),
            ]
            closing = self._by_table or end == _LAST or (last == _LAST and start >= last_day)
            yield Window(*self._whole_before(end, runs), closing)
        later = (run.between(last, _LAST) for run in self._held)
        self._held, self._passed = [run for run in later if len(run.keys)], last

    def _whole_before(self, end: int, runs: list[_Run]) -> tuple[RoundSet, Ints]:
        """The parts, and those of them whose rounds belong before this key. The rest are carried over."""
        keys, parts = np.concatenate([run.keys for run in runs]), RoundSet.together([run.parts for run in runs])
        timed = parts.heads.timed
        round_ = stirred(parts.heads.round_key + (keys >> _WITHIN_BITS).astype(np.uint64))  # alike for a round's parts

        def with_any(among: Mask, others: Mask) -> Column:
            found = among.copy()
            found[among] = np.isin(round_[among], round_[others])
            return found

        within, next_day = keys % _WITHIN, _WITHIN if self._by_table else _WITHIN << _TABLE_BITS
        early = timed & (within >= _SECONDS)
        later = early & (keys + next_day - _SECONDS >= end) & ~with_any(early, ~early & (within >= _SECONDS - _NEAR))
        if end % _WITHIN and end < _LAST:  # a table-day too large for one window is cut
            later |= with_any(timed & (keys >= end - 2 * _NEAR), timed & (keys >= end - _NEAR))
        self._carried = _Run(keys[later], parts.where(later))
        return parts, np.flatnonzero(~later)


def _rows(parts: Iterable[RoundSet]) -> int:
    return sum(part.hand_count for part in parts)


def _stride() -> int:
    return max(1, WINDOW_ROWS // 1000)


def _sampled(run: _Run) -> Ints:
    rows = np.arange(0, run.parts.hand_count, _stride())
    return run.keys[np.searchsorted(run.parts.first_hand, rows, "right") - 1]
