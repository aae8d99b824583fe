"""Keeps the roll-ups in step with the record."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from analytics.hold.play_rollups import roll_up_play
from analytics.hold.tray_rollups import roll_up_trays
from ingest.warehouse.store import Change, Store

if TYPE_CHECKING:
    from analytics.casino import Casino

TABLES = ("floor_rollups", "player_rollups", "ledger_rollups", "tray_rollups")
ROUNDS_AT_ONCE = 150_000

# The dates let DuckDB skip most of a table; the join then keeps only what was touched.
_TOUCHED = 'gaming_day BETWEEN $first AND $last AND ("table", gaming_day) IN (SELECT "table", gaming_day FROM touched)'


class _TableDay(NamedTuple):
    table: str
    gaming_day: date
    rounds: int
    first_version: int
    last_version: int


def refresh(casino: "Casino", change: Change) -> None:
    """Rebuild each table and gaming day that a change touched, inside its transaction."""
    if not change.touched:
        return
    store = casino.store
    with _choosing(store, change.touched) as period:
        for table in TABLES:
            store.execute(f"DELETE FROM {table} WHERE {_TOUCHED}", period)
        sizes = store.execute(
            f"""SELECT "table", gaming_day, count(*), min(version), max(version) FROM now_rounds WHERE {_TOUCHED}
                GROUP BY ALL ORDER BY min(version)""",
            period,
        ).fetchall()
    for batch in _batches(map(_TableDay._make, sizes)):
        first, last = min(day.first_version for day in batch), max(day.last_version for day in batch)
        # One table's day that is too large for a batch is summed in parts, each with rows of its own.
        step = ROUNDS_AT_ONCE if batch[0].rounds > ROUNDS_AT_ONCE else last - first + 1
        with _choosing(store, [day[:2] for day in batch]) as period:
            for start in range(first, last + 1, step):
                roll_up_play(store, f"{_TOUCHED} AND version BETWEEN {start} AND {start + step - 1}", period)
    with _choosing(store, change.touched) as period:
        roll_up_trays(store, casino.file, {table for table, _ in change.touched}, _TOUCHED, period)


@contextmanager
def _choosing(store: Store, table_days: Iterable[tuple[str, date]]) -> Iterator[dict[str, date]]:
    """Makes _TOUCHED mean these, and gives its parameters."""
    tables, days = zip(*table_days, strict=True)
    with store.lent(touched=pa.table({"table": tables, "gaming_day": days})):
        yield {"first": min(days), "last": max(days)}


def _batches(days: Iterable[_TableDay]) -> Iterator[list[_TableDay]]:
    batch: list[_TableDay] = []
    rounds = 0
    for day in days:
        if batch and rounds + day.rounds > ROUNDS_AT_ONCE:
            yield batch
            batch, rounds = [], 0
        batch.append(day)
        rounds += day.rounds
    if batch:
        yield batch
