"""Lets rows come in any order in bounded memory: a long log goes to a scratch file and returns in windows of time."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa

from ingest.logs.grid import Ints
from ingest.logs.rows import ROWS, numbers
from ingest.rounds.assembly import Assembled, assemble
from ingest.rounds.clock import Clock
from ingest.rounds.ids import hashed

WINDOW_ROWS = 400_000
PAGE_ROWS = 8_192


class Spool:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.rows = 0
        self._held: list[pa.Table] = []
        self._file: IO[bytes] | None = None
        self._pages: list[tuple[int, int, int, int]] = []  # first key, last key, place in the file, size
        self._sample: list[Ints] = []

    def fill(self, tables: Iterable[pa.Table]) -> None:
        for table in tables:
            self._held.append(table)
            self.rows += len(table)
            if sum(map(len, self._held)) > WINDOW_ROWS:
                self._spill()

    def windows(self) -> Iterator[Assembled]:
        """Whole rounds, earliest first."""
        if self._file is None:
            if self.rows:
                yield assemble(pa.concat_tables(self._held), self.clock)
            return
        self._spill()
        with self._file as file:
            step = max(1, WINDOW_ROWS // self._stride)
            ends = np.unique(np.sort(np.concatenate(self._sample))[step::step]).tolist()
            carried = ROWS.empty_table()
            for start, end in zip([None, *ends], [*ends, None], strict=True):
                assembled = assemble(pa.concat_tables([carried, *self._between(file, start, end)]), self.clock, end)
                carried = assembled.unfinished
                yield assembled

    @property
    def _stride(self) -> int:
        return max(1, WINDOW_ROWS // 1000)

    def _keys(self, rows: pa.Table) -> Any:
        """The instant; or, for rows with no time of day, a number below zero that keeps a shoe or a round together."""
        keys, timed = self.clock.times(rows).instant, numbers(rows["timed"])
        if timed.all():
            return keys
        label = np.where(numbers(rows["shoe"].is_valid()), hashed(rows["shoe"]), hashed(rows["round"]))
        return np.where(timed, keys, -1 - (label >> np.uint64(2)).astype(np.int64))

    def _spill(self) -> None:
        if not self._held:
            return
        self._file = file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        rows, self._held = pa.concat_tables(self._held).combine_chunks(), []
        keys = self._keys(rows)
        if (np.diff(keys) < 0).any():
            order = np.argsort(keys, kind="stable")
            rows, keys = rows.take(order), keys[order]
        self._sample.append(keys[:: self._stride].copy())
        used = [name for name in rows.column_names if rows[name].null_count < len(rows)]
        rows = rows.select(used).append_column("key", pa.array(keys))
        for start in range(0, len(rows), PAGE_ROWS):
            page, place = rows.slice(start, PAGE_ROWS), file.tell()
            with pa.ipc.new_stream(pa.PythonFile(file, "w"), page.schema) as writer:
                writer.write_table(page)
            self._pages.append((int(keys[start]), int(keys[start + len(page) - 1]), place, file.tell() - place))

    def _between(self, file: IO[bytes], start: int | None, end: int | None) -> Iterator[pa.Table]:
        for first, last, place, size in self._pages:
            if (start is None or last >= start) and (end is None or first < end):
                file.seek(place)
                page = pa.ipc.open_stream(file.read(size)).read_all()
                keys = numbers(page["key"])
                low = 0 if start is None else int(np.searchsorted(keys, start))
                page = page[low : len(keys) if end is None else int(np.searchsorted(keys, end))]
                have = set(page.column_names)
                columns = [
                    page[field.name] if field.name in have else pa.nulls(len(page), field.type) for field in ROWS
                ]
                yield pa.Table.from_arrays(columns, schema=ROWS)
