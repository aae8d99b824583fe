"""The calendar of tables by day, and tables that are marked as closed."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import groupby

from flask import Blueprint, Response, abort, flash, g, redirect
from werkzeug.wrappers import Response as Redirect

from analytics.closing import tables
from analytics.completeness import calendar
from analytics.completeness.statement import Completeness, completeness
from analytics.scope import Scope, as_day
from analytics.words import counted
from dashboards.auth.access import did, is_api, needs, who
from dashboards.forms.refusals import page_of_form
from dashboards.forms.text_fields import text_fields
from dashboards.kit import Column, ListView, answer, at_one_look, cached, casino, here, link_to, page, scope, words
from dashboards.kit.answers import json_response
from dashboards.kit.filter_bar import shown_scope

blueprint = Blueprint("coverage", __name__)
DAYS_DRAWN, TABLES_DRAWN = 62, 100
MARKS = {"whole": "", "partial": "!", "missing": "\N{MULTIPLICATION SIGN}", "closed": "c", "not-expected": ""}
_ABSENCES = (
    Column("first_day", "From", "day"),
    Column("last_day", "To", "day"),
    Column("table", "Table", "table"),
    Column("kind", "Kind", "badge"),
    Column("message", "What is missing", "prose", sortable=False),
)


@blueprint.app_template_global()
def coverage_shown() -> Completeness:
    shown = shown_scope()
    return cached(completeness, Scope(shown.first_day, shown.last_day, shown.shift, shown.pit, shown.table))


@page(blueprint, "/coverage")
@at_one_look
def index() -> Response:
    """What the period covers and lacks (`coverage`), and each table's days (`cells`). The CSV is the cells."""
    chosen = scope(whole_in_api=True, dealer=None, player=None)
    if is_api():
        found = calendar.calendar(casino(), chosen)
        return answer("coverage.html", found, cells=_cell_list(found))
    covered = coverage_shown()
    if covered.last_day and covered.days > DAYS_DRAWN:
        chosen = replace(chosen, first_day=covered.last_day - timedelta(DAYS_DRAWN - 1), last_day=covered.last_day)
    found = cached(calendar.calendar, chosen)
    rows = [list(cells) for _, cells in groupby(found.cells, lambda cell: cell.table)]
    if len(rows) > TABLES_DRAWN:
        rows.sort(key=lambda cells: -sum(cell.state in ("missing", "partial") for cell in cells))
    g.fixed = {}  # its links name their own table and day
    return answer(
        "coverage.html",
        found,
        cells=_cell_list(found),
        covered=covered,
        rows=rows[:TABLES_DRAWN],
        drawn=_drawn,
        marks=MARKS,
        absences=ListView(list(map(vars, covered.absences)), _ABSENCES, name="missing", size=15),
    )


def _drawn(cells: list[calendar.TableDay]) -> Iterator[tuple[str, str, str, str]]:
    """Each day's class, words, address and mark. There are thousands, so each table's address is built once."""
    table, undated = cells[0].table, {"first_day": None, "last_day": None, "days": None}
    its_page, narrowed = link_to("table", table, **undated), here(table=table, **undated)
    for cell in cells:
        said = f"{table}, {words.day(cell.day)}: {cell.state.replace('-', ' ')}"
        said += f", {counted(cell.hands, 'hand')}" if cell.hands else ""
        address = its_page if cell.hands else narrowed
        yield (
            f"{cell.state} {'late' * cell.late}",
            f"{said}{', with late data' * cell.late}. {cell.notes}",
            f"{address}{'&' if '?' in address else '?'}from={cell.day}&to={cell.day}",
            MARKS[cell.state] or "L" * cell.late,
        )


def _cell_list(found: calendar.Calendar) -> ListView:
    return ListView(list(map(vars, found.cells)), (), name="calendar", fields=calendar.COLUMNS)


@blueprint.get("/api/coverage/closures")
def closures_api() -> Response:
    """Every closure of a table that is in force."""
    return json_response(tables.list_closures(casino()))


@blueprint.post("/coverage/closures")
@blueprint.post("/api/coverage/closures", endpoint="mark_api")
@needs("reviewer")
def mark() -> Redirect:
    """Marks a table as closed. Takes `table`, `from`, `reason`, and optionally `to` and `shift`."""
    given = text_fields("table", "from", "to", "shift", "reason")
    days = as_day(given["from"]), as_day(given["to"])
    closure = tables.mark_closed(casino(), given["table"] or "", *days, given["reason"] or "", who(), given["shift"])
    did(f"marked table {closure.table} as closed from {closure.first_day}")
    if is_api():
        return json_response(closure)
    flash(f"{closure.table} is marked as closed.")
    return redirect(page_of_form(), 303)


@blueprint.post("/coverage/closures/<int:closure_id>/cancel")
@blueprint.post("/api/coverage/closures/<int:closure_id>/cancel", endpoint="unmark_api")
@needs("reviewer")
def unmark(closure_id: int) -> Redirect:
    """Takes a closure back. Takes `reason`."""
    try:
        closure = tables.cancel_closure(casino(), closure_id, text_fields("reason")["reason"] or "", who())
    except tables.NoSuchClosure:
        if not is_api():
            raise
        abort(404, f"There is no closure {closure_id} in force.")
    did(f"took back closure {closure_id} of table {closure.table}")
    if is_api():
        return json_response(closure)
    flash(f"{closure.table} is no longer marked as closed for those days.")
    return redirect(page_of_form(), 303)
