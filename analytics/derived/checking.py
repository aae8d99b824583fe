"""Checks the roll-ups against the record. They are outside the hash chain, and most answers are read from them."""

from collections.abc import Iterator

import pyarrow as pa

from analytics.derived.play_rollups import ROLLUPS
from analytics.derived.rebuild import rolled_up_again
from ingest.runtime.progress import Progress
from ingest.warehouse.store import Store, TableDay
from ingest.warehouse.stored import (
    Confined,
    among,
    choosing,
    stored_sizes,
)
from ingest.warehouse.verification import Fault

MOST_NAMED = 5
_KEYS = ("table", "gaming_day", "shift", "pit", "rule_set", "rules", "dealer", "player", "wager", "hour")
_LEDGER = '"table", gaming_day, version, opener, closer, ledger_win'
_TRAYS = """
SELECT "table", gaming_day FROM (
    SELECT "table", gaming_day, -"drop" AS "drop", -ledger_win AS ledger_win, -hands AS hands, -win AS win,
           -unjudged_win AS unjudged_win, -theoretical AS theoretical, -mistakes AS mistakes, -dealer_errors AS errors
    FROM tray_rollups WHERE {where}
    UNION ALL BY NAME SELECT "table", gaming_day, "drop", ledger_win FROM ledger_rollups WHERE {where}
    UNION ALL BY NAME
    SELECT "table", gaming_day, hands, win, unjudged_win, theoretical, mistakes, underpaid - overpaid AS errors
    FROM floor_rollups WHERE {where}
) GROUP BY ALL HAVING list_bool_or([sum("drop") <> 0, sum(ledger_win) <> 0, sum(hands) <> 0, sum(win) <> 0,
                                   sum(unjudged_win) <> 0, sum(theoretical) <> 0, sum(mistakes) <> 0, sum(errors) <> 0])
"""


def derived_faults(store: Store, only: Confined, progress: Progress) -> Iterator[Fault]:
    if wrong := sorted(_of_rounds(store, only, progress) | _of_trays(store, only)):
        named = ", ".join(f"{table} on {day}" for table, day in wrong[:MOST_NAMED])
        more = f" and {len(wrong) - MOST_NAMED:,} more" if len(wrong) > MOST_NAMED else ""
        yield Fault(None, f"the totals of {named}{more} do not follow from the record; a re-audit works them out again")
    if lost := store.value(
        "SELECT count(DISTINCT alert_id) FROM alert_history WHERE alert_id NOT IN (SELECT id FROM alert_records)"
    ):
        yield Fault(None, f"alerts were deleted: {lost:,} that the record says were raised are not there")


def _of_rounds(store: Store, only: Confined, progress: Progress) -> set[TableDay]:
    sizes, wrong, done = stored_sizes(store, only), set[TableDay](), 0
    for table in ROLLUPS:
        held = store.execute(f'SELECT DISTINCT "table", gaming_day FROM {table} WHERE {only.where}', only.given)
        wrong |= set(held.fetchall()) - sizes.keys()
    for batch, fresh in rolled_up_again(store, sizes, store.names):
        with choosing(store, batch):
            for table, rows in fresh.items():
                wrong |= _differing(store, table, rows, among(batch))
        progress("Verifying the totals", done := done + len(batch), len(sizes))
    return wrong


def _differing(store: Store, table: str, fresh: pa.Table, where: str) -> set[TableDay]:
    """Floats may differ in their last digits from one machine to another."""
    keys = ", ".join(f'"{name}"' for name in _KEYS if name in fresh.column_names)
    figures = [field for field in fresh.schema if field.name not in _KEYS and not pa.types.is_timestamp(field.type)]
    slack = {field.name: 1e-6 * pa.types.is_floating(field.type) for field in figures}
    tests = [f"abs(sum(side * {name})) > {share:f} * sum(abs({name}))" for name, share in slack.items()]
    with store.lent(fresh=fresh):
        found = store.execute(
            f"""SELECT "table", gaming_day
                FROM (SELECT *, 1 AS side FROM fresh UNION ALL SELECT *, -1 FROM {table} WHERE {where})
                GROUP BY {keys} HAVING {" OR ".join(tests)}"""
        )
        return set(found.fetchall())


def _of_trays(store: Store, only: Confined) -> set[TableDay]:
    rows = f"SELECT {_LEDGER}, statistical_drop FROM now_ledger WHERE {only.where}"
    held = f'SELECT {_LEDGER}, "drop" FROM ledger_rollups WHERE {only.where}'
    unlike = f'SELECT "table", gaming_day FROM (({rows} EXCEPT ALL {held}) UNION ({held} EXCEPT ALL {rows}))'
    return set(store.execute(f"{unlike} UNION {_TRAYS.format(where=only.where)}", only.given).fetchall())
