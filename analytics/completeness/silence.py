"""Tables whose logs have stopped while they would usually be dealing."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from analytics.casino import Casino
from analytics.completeness.closures import closures
from analytics.completeness.spans import DAY


class Silent(NamedTuple):
    table: str
    last_time: datetime  # of its last round, by the casino's clock
    gaming_day: date
    minutes: int
    message: str


def silent_tables(casino: Casino, now: datetime | None = None, minutes: int = 120) -> list[Silent]:
    """Those with no round for `minutes` before `now`, which is local time and by default that of the latest round.

    A table is left out if it is marked closed, if its last shift has a tray that agrees with the hands, or if it has
    been quiet only in hours when it was also at rest on its day before.
    """
    rows = casino.store.execute(
        """WITH latest AS (
               SELECT "table", max({'day': gaming_day, 'opened': first_time, 'shut': last_time}, 2) AS days,
                      coalesce($now, max(max(last_time)) OVER ()) AS now
               FROM table_days GROUP BY "table")
           SELECT l."table", days[1].day, days[1].shut, days[2].opened, days[2].shut, now,
                  arg_max_null(ledger_win = win, position)
           FROM latest l LEFT JOIN (FROM tray_rollups WHERE hands IS NOT NULL) t
             ON t."table" = l."table" AND t.gaming_day = days[1].day
           WHERE now - days[1].shut >= to_minutes($minutes) GROUP BY ALL ORDER BY 1""",
        {"now": now, "minutes": minutes},
    ).fetchall()
    closed, place, allowed = closures(casino.store) if rows else [], casino.file.casino, timedelta(minutes=minutes)
    found = []
    for table, day, last, opened, shut, at, counted_out in rows:
        due = last + allowed
        if opened and (counted_out or (due - opened) % DAY > shut - opened):
            due += (opened - due) % DAY + allowed  # it has shut for the day, and is not late before it next opens
        elif counted_out:
            due += DAY
        if at >= due and not any(each.table == table and each.meets(place, (at, at)) for each in closed):
            message = f"{table} has sent no round since {last:%Y-%m-%d %H:%M}."
            found.append(Silent(table, last, day, (at - last) // timedelta(minutes=1), message))
    return found
