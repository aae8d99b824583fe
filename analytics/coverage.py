"""What the database holds: the names that can be filtered by, and the days that have data."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from analytics.casino import Casino
from analytics.scope import Scope

USUAL_DAYS = 30


@dataclass(frozen=True)
class Coverage:
    first_day: date | None
    last_day: date | None
    names: dict[str, dict[str, date]]  # for shift, pit, table and dealer: each name, and its last day with data


def coverage(casino: Casino) -> Coverage:
    # One grouping by the three places together costs half as much as one by each.
    found = casino.store.execute("""
        SELECT min(gaming_day), max(gaming_day) AS last_day, shift, pit, "table", NULL
        FROM (SELECT shift, pit, "table", gaming_day FROM floor_rollups
              UNION ALL SELECT shift, pit, "table", gaming_day FROM ledger_rollups) GROUP BY shift, pit, "table"
        UNION ALL SELECT min(gaming_day), max(gaming_day), NULL, NULL, NULL, dealer FROM floor_rollups GROUP BY dealer
        ORDER BY last_day""").fetchall()
    names = {
        kind: dict(sorted((row[column], row[1]) for row in found if row[column]))
        for column, kind in enumerate(("shift", "pit", "table", "dealer"), 2)
    }
    return Coverage(min((row[0] for row in found), default=None), found[-1][1] if found else None, names)


def with_period(held: Coverage, scope: Scope, until: date | None = None) -> Scope:
    """A scope with no dates gets the latest days that have data for its table or dealer."""
    if scope.first_day or scope.last_day or not held.first_day or not held.last_day:
        return scope
    last_day = min(names.get(getattr(scope, kind), until or held.last_day) for kind, names in held.names.items())
    return replace(scope, first_day=days_back(held, last_day, USUAL_DAYS), last_day=last_day)


def days_back(held: Coverage, last_day: date, days: int) -> date:
    """The first of that many days, or of as many as there are."""
    return last_day - timedelta(min(days - 1, (last_day - (held.first_day or last_day)).days))
