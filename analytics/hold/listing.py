"""Long answers, sorted and cut to a page in SQL."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from analytics.paging import EVERYTHING, Paging
from ingest.errors import PitwatchError
from ingest.logs.rows import Row
from ingest.rules.money import from_cents
from ingest.warehouse.store import Store


class Listing(list[Row]):
    """One page of rows, which knows how many there are in all."""

    def __init__(self, rows: Iterable[Row] = (), columns: Sequence[str] = (), total: int = 0) -> None:
        super().__init__(rows)
        self.columns, self.total = tuple(columns), total


def fields_of(text: str) -> list[str]:
    """A question lists its fields in one string, with `$` before those that are money."""
    return text.replace("$", "").split()


def listed(
    store: Store, sql: str, parameters: Mapping[str, Any], fields: str, order: str, paging: Paging = EVERYTHING
) -> Listing:
    """`order` is the SQL for the usual order, which also breaks ties. The query gives money in cents."""
    columns = fields_of(fields)
    if paging.sort is not None and paging.sort not in columns:
        raise PitwatchError(f"cannot sort by {paging.sort!r}; choose from {', '.join(columns)}")
    quoted = {name: f'"{name}"' for name in columns}
    chosen, page = ", ".join(quoted.values()), paging.sql(quoted, order)
    if paging.limit is None and not paging.offset:
        found = store.execute(f"SELECT {chosen} FROM ({sql}) {page}", parameters).fetchall()
        total = len(found)
    else:
        counted = f"WITH answer AS MATERIALIZED ({sql}) SELECT {chosen}, (SELECT count(*) FROM answer) FROM answer"
        found = store.execute(f"{counted} {page}", parameters).fetchall()
        if found or (paging.limit and not paging.offset):
            total = found[0][-1] if found else 0
        else:
            total = store.value(f"SELECT count(*) FROM ({sql})", parameters)
    rows = [dict(zip(columns, row, strict=False)) for row in found]
    for name in (field[1:] for field in fields.split() if field[0] == "$"):
        for row in rows:
            if row[name] is not None:
                row[name] = from_cents(row[name])
    return Listing(rows, columns, total)
