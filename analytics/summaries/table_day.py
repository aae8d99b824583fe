"""One table's one gaming day."""

from datetime import date

from analytics.alerts.short_queue import Item, short_queue
from analytics.casino import Casino
from analytics.completeness.statement import Completeness, completeness
from analytics.hold.bridge import HoldRow, hold
from analytics.hold.explanation import Explanation, explain
from analytics.hold.pace import WeekHour, week
from analytics.hold.people import DealerRow, dealers
from analytics.hold.reconciliation import Tray, reconciliation
from analytics.scope import Scope


class TableDay(Explanation):
    table: str
    day: date
    previous_day: date | None  # these two: the nearest on which the table has data
    next_day: date | None
    rules: list[str]
    coverage: Completeness
    queue: list[Item]
    trays: list[Tray]
    hours: list[WeekHour]
    dealers: list[DealerRow]
    wagers: list[HoldRow]


def table_day(casino: Casino, table: str, day: date) -> TableDay | None:
    """None if no log, ledger or casino file names the table."""
    scope = Scope(day, day, table=table)
    with casino.one_look():
        [(days, previous_day, next_day)] = casino.store.execute(
            """SELECT count(*), max(gaming_day) FILTER (gaming_day < $day), min(gaming_day) FILTER (gaming_day > $day)
               FROM tray_rollups WHERE "table" = $table""",
            {"table": table, "day": day},
        ).fetchall()
        if not days and table not in casino.file.tables:
            return None
        return {
            "table": table,
            "day": day,
            **explain(casino, scope),
            "previous_day": previous_day,
            "next_day": next_day,
            "rules": [row["rules"] for row in hold(casino, scope, "rules")],
            "coverage": completeness(casino, scope),
            "queue": short_queue(casino, scope),
            "trays": reconciliation(casino, scope),
            "hours": week(casino, scope),
            "dealers": sorted(dealers(casino, scope), key=lambda row: row["first_time"]),
            "wagers": casino.once(hold, scope, "wager"),
        }
