"""A calendar of tables by day, which shows the same absences as reports state."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from analytics.casino import Casino
from analytics.completeness.absences import survey
from analytics.completeness.late import late_data
from analytics.completeness.spans import Period, days_of, length
from analytics.completeness.statement import Completeness, completeness, period_of, summed_up
from analytics.scope import Scope
from ingest.errors import PitwatchError

State = Literal["whole", "partial", "missing", "closed", "not-expected"]
COLUMNS = ("table", "day", "state", "hands", "ledger_rows", "late", "day_closed", "notes")
MOST_CELLS = 500_000


@dataclass
class TableDay:
    table: str
    day: date
    state: State
    hands: int = 0
    ledger_rows: int = 0
    late: bool = False
    day_closed: bool = False  # its daily close is signed
    notes: str = ""


@dataclass
class Calendar:
    coverage: Completeness
    cells: list[TableDay] = field(default_factory=list)  # by table, then day


def calendar(casino: Casino, scope: Scope) -> Calendar:
    with casino.one_look():
        period = period_of(casino, scope)
        if period is None:
            return Calendar(completeness(casino, scope))
        found = survey(casino, scope, period)
        if length([period]) * max(len(found.expected), 1) > MOST_CELLS:
            raise PitwatchError(f"a calendar takes at most {MOST_CELLS:,} table days; choose a shorter period")
        cells = _with_data(casino, scope, period, found.expected)
        for late in late_data(casino.store, period):
            if cell := cells.get((late.table, late.day)):
                cell.late = True

    def within(table: str, first: date, last: date) -> list[TableDay]:
        return [cells[table, day] for day in days_of((max(first, found.expected[table]), min(last, period[1])))]

    def mark(marked: list[TableDay], state: State | None, note: str) -> None:
        for cell in marked:
            cell.state, cell.notes = state or cell.state, f"{cell.notes} {note}".strip()

    for table in found.expected:
        for run in found.empty_days:
            mark(within(table, *run), "missing", "")
        for run in found.purged:
            mark(within(table, *run), "missing", "Purged.")
    for closure in found.closures:
        note = f"Marked closed{f' for the {closure.shift} shift' if closure.shift else ''}: {closure.reason}"
        for cell in within(closure.table, *closure.period):
            dealt = cell.hands or (closure.shift and closure.shift != scope.shift)
            mark(
                [cell],
                None if dealt else "closed",
                note + ". It has hands all the same." * bool(cell.hands and not closure.shift),
            )
    for absence in sorted(found.absences, key=lambda each: not each.whole_days):
        for cell in within(absence.table, absence.first_day, absence.last_day):
            mark([cell], "missing" if absence.whole_days or cell.state == "missing" else "partial", absence.message)
    for cell in cells.values():
        if cell.state == "missing" and not cell.notes:
            cell.notes = "No data at all on this day."
    return Calendar(summed_up(found), list(cells.values()))


def _with_data(
    casino: Casino, scope: Scope, period: Period, expected: dict[str, date]
) -> dict[tuple[str, date], TableDay]:
    signed = casino.store.execute("SELECT gaming_day FROM day_closes WHERE gaming_day BETWEEN ? AND ?", period)
    closed = {day for (day,) in signed.fetchall()}
    cells = {
        (table, day): TableDay(table, day, "not-expected", day_closed=day in closed)
        for table in expected
        for day in days_of(period)
    }
    rows = casino.store.execute(
        """SELECT "table", gaming_day, coalesce(sum(hands) FILTER (chosen), 0), count(ledger_win) FILTER (chosen)
           FROM (SELECT *, coalesce(shift = ?, true) AS chosen FROM tray_rollups)
           WHERE gaming_day BETWEEN ? AND ? GROUP BY "table", gaming_day""",
        [scope.shift, *period],
    )
    for table, day, hands, ledger_rows in rows.fetchall():
        if cell := cells.get((table, day)):
            cell.state, cell.hands, cell.ledger_rows = "whole", hands, ledger_rows
    return cells
