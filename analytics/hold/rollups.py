"""Keeps the roll-ups in step with the record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import TYPE_CHECKING

import pyarrow as pa

from analytics.hold.play_rollups import roll_up_play
from analytics.hold.tray_rollups import roll_up_trays
from ingest.warehouse.store import Change, Store

if TYPE_CHECKING:
    from analytics.casino import Casino

TABLES = ("floor_rollups", "player_rollups", "ledger_rollups", "tray_rollups")
ROUNDS_AT_ONCE = 250_000
TableDay = tuple[str, date]

# The dates let DuckDB skip most of a table; the join then keeps only what was touched.
TOUCHED = 'gaming_day BETWEEN $first AND $last AND ("table", gaming_day) IN (SELECT "table", gaming_day FROM touched)'


def refresh(casino: "Casino", change: Change) -> None:
    """Rebuild each table and gaming day that a change touched, inside its transaction."""
    store = casino.store
    for batch in _batches(store, change.touched):
        tables, days = zip(*batch, strict=True)
        period = {"first": min(days), "last": max(days)}
        with store.lent(touched=pa.table({"table": tables, "gaming_day": days})):
            for table in TABLES:
                store.execute(f"DELETE FROM {table} WHERE {TOUCHED}", period)
            roll_up_play(store, TOUCHED, period)
            roll_up_trays(store, casino.file, set(tables), TOUCHED, period)


def _batches(store: Store, touched: Iterable[TableDay]) -> Iterator[list[TableDay]]:
    """Runs of days, each small enough to sum in memory."""
    of_day = defaultdict(list)
    for table, day in sorted(touched):
        of_day[day].append((table, day))
    if not of_day:
        return
    counts = "SELECT gaming_day, count(*) FROM round_versions WHERE gaming_day BETWEEN ? AND ? GROUP BY ALL"
    rounds = dict(store.execute(counts, [min(of_day), max(of_day)]).fetchall())
    batch: list[TableDay] = []
    size = 0
    for day in sorted(of_day.keys() | rounds.keys()):  # a day in between is scanned too, so it counts
        size += rounds.get(day, 0)
        if batch and size > ROUNDS_AT_ONCE:
            yield batch
            batch, size = [], rounds.get(day, 0)
        batch += of_day.get(day, [])
    yield batch
