"""A stretch of a sorted list, so that a long one is never read whole to show a page of it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ingest.errors import PitwatchError
from ingest.warehouse.store import Parameters, Store

Row = dict[str, Any]


@dataclass(frozen=True)
class Paging:
    sort: str | None = None
    descending: bool = False
    limit: int | None = None
    offset: int = 0

    def order(self, sortable: Mapping[str, str], ties: str) -> str:
        """ORDER BY. `sortable` gives the SQL for each key, and `ties` makes the order certain."""
        if self.sort is None:
            return f"ORDER BY {ties}"
        if self.sort not in sortable:
            raise PitwatchError(f"this list cannot be sorted by {self.sort!r}")
        return f"ORDER BY {sortable[self.sort]} {'DESC' if self.descending else 'ASC'} NULLS LAST, {ties}"

    def sql(self, sortable: Mapping[str, str], ties: str) -> str:
        limit = "" if self.limit is None else f" LIMIT {self.limit:d}"
        return self.order(sortable, ties) + limit + (f" OFFSET {self.offset:d}" if self.offset else "")

    def of(self, rows: Iterable[Row]) -> list[Row]:
        """The same for rows in memory. Empty values go last, and ties keep their order."""
        rows = list(rows)
        if key := self.sort:
            filled = [row for row in rows if row.get(key) is not None]
            filled.sort(key=lambda row: row[key], reverse=self.descending)
            rows = filled + [row for row in rows if row.get(key) is None]
        return rows[self.offset : None if self.limit is None else self.offset + self.limit]


EVERYTHING = Paging()


def streamed(store: Store, sql: str, parameters: Parameters) -> Iterator[Row]:
    """Rows as they are wanted, on a cursor of their own: a download may run to millions."""
    with store.new_cursor() as cursor:
        names = [column[0] for column in cursor.execute(sql, parameters).description]
        while batch := cursor.fetchmany(2048):
            yield from (dict(zip(names, row, strict=True)) for row in batch)
