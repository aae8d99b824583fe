"""Hold over the period and to date, against the base period, with each swing explained."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from analytics.alerts.queue import investigations
from analytics.casino import Casino
from analytics.hold.bridge import hold
from analytics.hold.explanation import PARTS, explain
from analytics.hold.periods import to_date
from analytics.reports.document import Body, Chart, Column, Table, counted, in_words
from analytics.reports.draft import DAY, HANDS, SHIFT, TABLE, Draft, money
from analytics.reports.kinds.daily import DROP, HOLD, WIN, bars, hold_figures
from analytics.reports.kinds.history import ALERT, timed
from analytics.reports.reach import Period, Reach
from analytics.scope import Scope
from ingest.logs.rows import Row

MONTH, PIT = Column("month", "Month"), Column("pit", "Pit")
RATE = Column("win_over_bet", "Win over amount bet", "share")
_BRIDGE = [money(key, title) for key, title in PARTS.items()]
_SPANS = {"day": "Day", "month": "Month to date", "year": "Year to date", "base": "Base"}
_BRIDGE_NOTE = (
    "Win in the hands is theoretical + player mistakes + dealer errors + luck. z is luck in standard deviations: "
    "honest play stays within 1.96 about 19 times in 20."
)


def draft(casino: Casino, scope: Scope, reach: Reach) -> Draft:
    reach.alerts, reach.decisions = ["hold-outlier"], True
    explained = explain(casino, scope)
    if (total := explained["total"]) is None:
        return Draft(Body([]), scope, reach, uses_ledger=True)
    [whole] = to_date(casino, scope, ()) or [None]
    by_day, by_table = (_slices(casino, scope, [key], total) for key in (DAY, TABLE))
    months = _slices(casino, scope, [MONTH], total)
    swings = _swings(casino, scope, [row["month"] for row in months.rows], reach)
    points = casino.file.alerts.hold_points
    summary = [explained["headline"], *explained["reasons"], *(_against_base(whole) if whole else [])]
    if total["hold"] is not None:
        summary.append(f"{counted(len(swings), 'swing')} of more than {points:g} points from the base period.")
    body = Body(
        summary,
        hold_figures(total),
        _charts(explained["parts"], by_day if len(by_day.rows) > 1 else by_table, total["hold"] is not None),
        [
            *(_to_date(casino, scope, key, whole) for key in (TABLE, SHIFT)),
            *_swing_tables(casino, swings, points),
            by_table,
            _slices(casino, scope, [SHIFT], total),
            months,
            by_day,
            _slices(casino, scope, [DAY, TABLE, SHIFT], total),
        ],
    )
    if whole:
        reach.earlier += [(date(whole["as_at"].year, 1, 1), whole["as_at"]), (whole["base_from"], whole["base_to"])]
    return Draft(body, scope, reach, uses_ledger=True, unchecked=explained["notes"])


def _against_base(whole: Row) -> Iterator[str]:
    if whole["year_hold"] is None:
        return
    held = {span: in_words(whole[f"{span}_hold"], "share") or "not known" for span in _SPANS}
    base = f"the base period, {whole['base_from']} to {whole['base_to']}"
    against = f"against {held['base']} in {base}" if whole["base_hold"] is not None else f"and {base}, has no ledger"
    yield f"Hold is {held['month']} for the month to date and {held['year']} for the year to date, {against}."


def _charts(parts: list[Row], table: Table, has_hold: bool) -> list[Chart]:
    measure, by = HOLD if has_hold else RATE, table.columns[0]
    chart = bars(f"{measure.title} by {by.title.lower()}", table, measure)
    if by is DAY:
        chart.labels = [f"{row['day']:%m/%d}".replace("/", "\u2011") for row in table.rows]
    if not parts:
        return [chart]
    amounts = [part["amount"] for part in parts]
    labels = [*(PARTS[part["part"]] for part in parts), "Win"]
    return [Chart("From theoretical to win", labels, {"Win": [*amounts, sum(amounts)]}, waterfall=True), chart]


def _slices(casino: Casino, scope: Scope, keys: list[Column], total: Row) -> Table:
    columns = [*keys, DROP, WIN, HOLD, HANDS, money("bet", "Amount bet"), money("win", "Win in the hands")]
    columns += [RATE._replace(printed=total["hold"] is None), *_BRIDGE[:4], Column("z", "z", "number")]
    names = [key.key for key in keys]
    *rest, last = (key.title.lower() for key in keys)
    title = f"By {', '.join(rest)} and {last}" if rest else f"By {last}"
    note = _BRIDGE_NOTE if keys == [TABLE] else ""
    return Table(f"by-{'-'.join(names)}", title, columns, hold(casino, scope, names), total, note)


def _to_date(casino: Casino, scope: Scope, by: Column, whole: Row | None) -> Table:
    columns = [by]
    for span, title in _SPANS.items():
        columns += [money(f"{span}_drop", f"{title} drop"), money(f"{span}_win", f"{title} win")]
        columns.append(Column(f"{span}_hold", f"{title} hold", "share"))
    columns += [Column(f"{span}_change", f"{span.capitalize()} less base", "points") for span in ("month", "year")]
    note = whole and (
        f"As at {whole['as_at']}, against the base period {whole['base_from']} to {whole['base_to']}. Drop is "
        "statistical drop, win is the ledger's, and differences are in points of hold."
    )
    rows = [row for row in to_date(casino, scope, [by.key]) if (row["year_drop"], row["base_drop"]) != (None, None)]
    title = f"Day, month and year to date, by {by.title.lower()}"
    return Table(f"to-date-by-{by.key}", title, columns, rows, whole, note or "", "No ledger covers these days.")


def _month(name: str, scope: Scope) -> Period:
    """From its first day, even where the report starts later, to as far as the report goes."""
    first = date.fromisoformat(f"{name}-01")
    return first, min(first.replace(day=monthrange(first.year, first.month)[1]), scope.last_day or date.max)


def _swings(casino: Casino, scope: Scope, months: list[str], reach: Reach) -> list[Row]:
    """Each table's month, and the whole's, that is past the threshold. A finished month has an alert to work on."""
    alerts = {(alert["table"], alert["first_day"]): alert for alert in investigations(casino, scope)}
    swings = []
    for first, last in (_month(name, scope) for name in months):
        month = replace(scope, first_day=first, last_day=last)
        tables = to_date(casino, month, ["table"])
        for row in [*(to_date(casino, month, ()) if len(tables) > 1 else []), *tables]:
            table, change = row.get("table"), row["month_change"]
            reach.earlier += {(first, last), (row["base_from"], row["base_to"])} - {*reach.earlier}
            alert = alerts.get((table, first))
            if change is not None and round(abs(change) * 100, 9) > casino.file.alerts.hold_points:
                explained = explain(casino, replace(month, table=table or scope.table))
                swing = {"month": f"{first:%Y-%m}", "table": table or "All tables", "last_day": last, "alert": alert}
                swing |= {part["part"]: part["amount"] for part in explained["parts"]}
                swings.append(row | swing | {"description": explained["headline"]})
    reach.earlier.sort()
    return swings


def _swing_tables(casino: Casino, swings: list[Row], points: float) -> list[Table]:
    columns = [MONTH, TABLE, money("month_drop", "Statistical drop"), money("month_win", "Ledger win")]
    columns += [Column("month_hold", "Hold", "share"), Column("base_hold", "Base hold", "share")]
    columns += [Column("month_change", "Swing in points", "points"), *_BRIDGE]
    note = (
        "Each month is taken from its first day up to the end of this report. The last five columns are the bridge: "
        "they add up to the ledger's win in the shifts that have hands too."
    )
    title = f"Swings of more than {points:g} points from the base period"
    tables = [Table("swings", title, columns, swings, note=note if swings else "")]
    if swings:
        columns = [MONTH, TABLE, Column("description", "What the figures show"), ALERT, Column("review", "Review")]
        columns.append(Column("note", "Written investigation", "prose"))
        tables.append(Table("investigations", "Investigations", columns, [_written(casino, row) for row in swings]))
    return tables


def _written(casino: Casino, swing: Row) -> Row:
    if not (alert := swing["alert"]):
        return swing | {"note": "None on record. A table's swing gets an alert to write it on once its month is over."}
    notes = [f"{note['who']}, {note['at']:%Y-%m-%d %H:%M}: {note['note']}" for note in timed(casino, alert["notes"])]
    return swing | {"alert_id": alert["id"], "review": alert["status"], "note": "\n".join(notes) or "None yet."}
