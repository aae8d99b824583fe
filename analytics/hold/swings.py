"""A swing: a month's hold, from its first day on, more than the threshold from the base period's."""

from calendar import monthrange
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal

from analytics.casino import Casino
from analytics.completeness.spans import Period
from analytics.hold.periods import ToDate, to_date
from analytics.hold.slices import ledger_where
from analytics.scope import Scope
from analytics.typed_text import typed_text
from ingest.refusals import FieldError

NOTED = "investigation"  # the kind of change
LONGEST_NOTE = 10_000
COLUMNS = (
    *("month", "table", "last_day", "drop", "ledger_win", "hold", "base_hold", "base_from", "base_to", "points"),
    *("message", "alert_id", "review", "notes"),
)


@dataclass(frozen=True)
class Note:
    table: str | None  # whose swing it was written on
    who: str
    at: datetime  # UTC
    note: str


@dataclass
class Swing:
    month: str  # like 2026-03
    table: str | None  # none for all the tables together
    last_day: date  # that it has been worked out to
    drop: Decimal
    ledger_win: Decimal
    hold: float
    base_hold: float
    base_from: date
    base_to: date
    points: Decimal
    message: str
    alert_id: str | None = None  # a table's swing has an alert once its month is over
    review: str | None = None  # that alert's status
    notes: list[Note] = field(default_factory=list)  # for all tables together, theirs as well as its own

    @property
    def first_day(self) -> date:
        return self.last_day.replace(day=1)


@dataclass
class Swings:
    threshold: float  # in points
    swings: list[Swing] = field(default_factory=list)
    tested: int = 0  # these two: table months
    untested: int = 0  # no hold, or none in the base period
    drawn_on: list[Period] = field(default_factory=list)  # the base periods

    @property
    def summary(self) -> str:
        if not self.tested and not self.swings:
            return "No swing could be tested: that needs a ledger with drop in both a month and its base period."
        untested = f" Table months with no hold or no base, and so not tested: {self.untested:,}." * bool(self.untested)
        return f"Swings of more than {self.threshold:g} points from the base period: {len(self.swings):,}.{untested}"


def in_points(change: float) -> Decimal:
    return Decimal(f"{100 * change:z.2f}")


def swing_title(table: str | None, last_day: date, hold: float, base_hold: float) -> str:
    month = f"{last_day:%B %Y}"
    if last_day.day < monthrange(last_day.year, last_day.month)[1]:
        month += f" up to {last_day}"
    who = f"Table {table}" if table else "All tables together"
    return f"{who} held {hold:z.1%} in {month}, against a base of {base_hold:z.1%}"


def swing_message(table: str | None, last_day: date, hold: float, base_hold: float, base: Period) -> str:
    """The one wording, for pages, alerts and every form of report."""
    title = swing_title(table, last_day, hold, base_hold)
    return f"{title} ({base[0]} to {base[1]}): a swing of {in_points(hold - base_hold):+} points."


def swings(casino: Casino, scope: Scope, base: Period | None = None) -> Swings:
    """For each month that the scope has data in: each table, and all together if there are several."""
    found = Swings(casino.file.alerts.hold_points)
    where, parameters = ledger_where(scope)
    with casino.one_look():
        latest = casino.store.value("SELECT max(gaming_day) FROM tray_rollups")
        months = casino.store.execute(
            f"SELECT DISTINCT last_day(gaming_day) FROM tray_rollups WHERE {where} ORDER BY 1", parameters
        ).fetchall()
        for (ends,) in months:
            month = replace(scope, first_day=None, last_day=min(ends, scope.last_day or latest))
            tables = to_date(casino, month, ["table"], base)
            played = [row for row in tables if (row["month_drop"], row["month_win_over_bet"]) != (None, None)]
            found.untested += (untested := sum(row["month_change"] is None for row in played))
            found.tested += len(played) - untested
            found.drawn_on += [(row["base_from"], row["base_to"]) for row in tables[:1]]
            for row in [*(to_date(casino, month, (), base) if len(tables) > 1 else []), *played]:
                if row["swing"]:
                    found.swings.append(_swing(row))
        _add_investigations(casino, scope, found.swings)
    return found


def _swing(row: ToDate) -> Swing:
    table, day, base = row.get("table"), row["as_at"], (row["base_from"], row["base_to"])
    drop, win, hold, base_hold = row["month_drop"], row["month_win"], row["month_hold"], row["base_hold"]
    assert drop is not None and win is not None and hold is not None and base_hold is not None
    message = swing_message(table, day, hold, base_hold, base)
    return Swing(f"{day:%Y-%m}", table, day, drop, win, hold, base_hold, *base, in_points(hold - base_hold), message)


def _add_investigations(casino: Casino, scope: Scope, found: list[Swing]) -> None:
    """The notes written on each swing, and on its alert."""
    if not found:
        return
    where, parameters = ledger_where(replace(scope, first_day=None, last_day=None))
    own = f'"table" IN (SELECT "table" FROM ledger_rollups WHERE {where})'
    alerts = casino.store.execute(
        f"""SELECT first_day, "table", id, status FROM now_alerts WHERE test = 'fixed-test' AND stands AND {own}""",
        parameters,
    ).fetchall()
    notes = casino.store.execute(
        f"""SELECT month, "table", who, made_at, note FROM (
                SELECT change, month, "table", note FROM swing_notes
                WHERE ({own} OR "table" IS NULL AND pit IS NOT DISTINCT FROM $in_pit)
                  AND (shift IS NULL OR shift = $in_shift)
                UNION ALL SELECT change, first_day, "table", note FROM alert_history JOIN alert_records ON id = alert_id
                WHERE test = 'fixed-test' AND action = 'decided' AND note IS NOT NULL AND {own})
            JOIN changes ON id = change ORDER BY change, "table"
        """,
        {**parameters, "in_pit": scope.pit, "in_shift": scope.shift},
    ).fetchall()
    for swing in found:
        cited = [row[2:] for row in alerts if row[0] == swing.first_day and swing.table in (None, row[1])]
        swing.alert_id = cited[0][0] if cited and swing.table else None
        swing.review = ", ".join(sorted({status for _, status in cited})) or None
        swing.notes = [Note(*row[1:]) for row in notes if row[0] == swing.first_day and swing.table in (None, row[1])]


def note_swing(
    casino: Casino,
    month: str,
    note: str,
    who: str,
    table: str | None = None,
    pit: str | None = None,
    shift: str | None = None,
) -> Note:
    """Add to a swing's written investigation, whether or not its month is over. With no table it is the floor's."""
    try:
        first = date.fromisoformat(f"{month.strip()}-01")
    except ValueError:
        raise FieldError(f"{month!r} is not a month; write it like 2026-03", "month") from None
    text = typed_text(note, "note", LONGEST_NOTE, needed="an investigation needs a note")
    scope = Scope(first, first.replace(day=monthrange(first.year, first.month)[1]), shift, pit, table)
    where, parameters = scope.where()
    with casino.store.change(NOTED, who) as change:
        if not casino.store.value(f"SELECT count(*) FROM ledger_rollups WHERE {where}", parameters):
            raise FieldError(f"{table or pit or 'the floor'} has no ledger for {first:%Y-%m}, and so no swing", "table")
        place = {"table": table, "pit": None if table else pit, "shift": shift}
        change.add("swing_notes", [{"month": first, "note": text, **place}])
    return Note(table, who, change.made_at, text)
