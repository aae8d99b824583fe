"""Hold for the month and year to date, and the tray against the hands."""

from dataclasses import replace
from functools import partial
from typing import Any

from flask import Blueprint, Response, flash, redirect, request
from werkzeug.wrappers import Response as Redirect

from analytics.completeness.statement import completeness
from analytics.hold import periods, reconciliation, swings
from analytics.hold.alerted import bearing
from analytics.hold.slices import NO_DROP, PLACES, has_drop
from analytics.reports.document import Cells
from analytics.scope import Scope
from dashboards.auth.access import did, is_api, needs, who
from dashboards.forms.refusals import page_of_form
from dashboards.forms.text_fields import text_fields
from dashboards.kit import (
    Column,
    ListView,
    answer,
    at_one_look,
    cached,
    casino,
    link,
    link_to,
    page,
    scope,
    words,
)
from dashboards.kit.answers import json_list, json_response, wants_json
from dashboards.kit.current import asked_flag
from dashboards.kit.hold_columns import asked_keys, key_column, slice_filters

blueprint = Blueprint("hold_checks", __name__)


@blueprint.get("/api/hold/openers")
def openers_api() -> Response:
    """Each opener against the closer before it. `exceptions=1` keeps those that differ."""
    return json_list(partial(reconciliation.openers, casino(), scope(whole_in_api=True), _only_exceptions()))


@page(blueprint, "/hold/to-date")
@at_one_look
def to_date() -> Response:
    """The day, month and year as at `to`, `by` table, shift, pit or rules, against `base_from` to `base_to`."""
    chosen, keys = scope(whole_in_api=True), asked_keys("table", PLACES)
    base = periods.base_from(request.args.get("base_from"), request.args.get("base_to"))
    question = partial(periods.to_date, casino(), chosen, keys, base)
    if wants_json():
        return json_list(question)
    total: Cells = next(iter(cached(periods.to_date, chosen, (), base)), {})
    with_ledger = any(total.get(f"{span}_drop") is not None for span in periods.SPANS)

    def address(span: str, row: Cells) -> str | None:
        first_day, last_day = periods.spans(row["as_at"], (row["base_from"], row["base_to"]))[span]
        filters = slice_filters(chosen, row)
        return None if filters is None else link("/hold", **filters, first_day=first_day, last_day=last_day)

    def figure(key: str, kind: str, **more: Any) -> Column:
        return Column(key, key.replace("_", " ").capitalize(), kind, partial(address, key.split("_")[0]), **more)

    def change(span: str) -> Column:
        key, hint = f"{span}_change", "Hold less the base period's, in points"
        return Column(key, "Against base", "decimal", text=lambda row: _points(row[key]), hint=hint)

    columns = [figure(f"{span}_win_over_bet", "percent2") for span in periods.SPANS]
    if with_ledger:
        has_base = total["base_drop"] is not None
        columns = [figure("day_hold", "percent")]
        for span in ("month", "year"):
            columns += [figure(f"{span}_drop", "money", minor=True)]
            columns += [
                figure(f"{span}_win", "money", minor=True, hint="The ledger's win, which hold is worked out from")
            ]
            columns += [figure(f"{span}_hold", "percent"), *[change(span)] * has_base]
            columns += [Column("swing", "Swing", "badge")] * (has_base and span == "month")
        columns += [figure("base_hold", "percent")] * has_base
    rows = ListView(question, [*map(key_column, keys), *columns])
    shown = {"total": total, "with_ledger": with_ledger, "address": address, "keys": keys, "all_keys": PLACES}
    if total:
        month = replace(chosen, first_day=total["as_at"].replace(day=1), last_day=total["as_at"])
        shown["covered"] = cached(completeness, replace(month, dealer=None, player=None))
        shown["alerted"] = cached(bearing, month)
        shown["swings"] = cached(swings.swings, month, base) if with_ledger else None
    return answer("hold/to_date.html", None, rows=rows, **shown)


@blueprint.get("/api/hold/swings")
def swings_api() -> Response:
    """Each month's swings against the base period (`base_from` to `base_to`), with their investigations."""
    base = periods.base_from(request.args.get("base_from"), request.args.get("base_to"))
    return json_response(swings.swings(casino(), scope(whole_in_api=True), base))


@blueprint.post("/hold/swings")
@blueprint.post("/api/hold/swings", endpoint="investigate_api")
@needs("reviewer")
def investigate() -> Redirect:
    """Adds to a swing's investigation. Takes `month` (like 2026-03), `note`, and `table`, `pit` or `shift` if any."""
    given = text_fields("month", "note", "table", "pit", "shift")
    place = {name: given[name] for name in ("table", "pit", "shift")}
    note = swings.note_swing(casino(), given["month"] or "", given["note"] or "", who(), **place)
    did(f"wrote on the swing of {given['table'] or 'the floor'} in {given['month']}")
    if is_api():
        return json_response(note)
    flash("The note is added to the investigation.")
    return redirect(page_of_form(), 303)


def _points(fraction: float | None) -> str:
    return words.number(None if fraction is None else swings.in_points(fraction), 2, plus=True)


def _only_exceptions() -> bool:
    return bool(asked_flag("exceptions"))


def _tray_columns(*figures: Column) -> list[Column]:
    def line(row: Cells) -> str | None:
        return row["import_id"] and link_to("import", row["import_id"])

    return [
        Column("table", "Table"),
        *map(key_column, ("day", "shift")),
        Column("status", "Status", "badge"),
        *figures,
        Column("difference", "Difference", "signed"),
        Column("line", "Ledger line", "number", line, minor=True),
    ]


def _rounds_of(row: Cells) -> str:
    return link("/rounds", table=row["table"], day=row["day"], shift=row["shift"])


def tray_list(chosen: Scope, exceptions: bool, size: int = 50) -> ListView:
    columns = _tray_columns(
        Column("hands", "Hands", "number", _rounds_of),
        Column("drop", "Drop", "money", minor=True),
        Column("win", "Win in the hands", "money", _rounds_of),
        Column("ledger_win", "Ledger win", "money"),
    )
    columns.append(Column("log_gap", "Log", text=lambda row: "Has a gap" if row["log_gap"] else "", minor=True))
    question = partial(reconciliation.reconciliation, casino(), chosen, exceptions)
    return ListView(question, columns, link=_rounds_of, name="trays", size=size)


@page(blueprint, "/hold/reconciliation")
@at_one_look
def reconciled() -> Response:
    """The ledger's win against the hands', for each table and shift. `exceptions=1` keeps those that do not agree."""
    chosen, exceptions = scope(whole_in_api=True), _only_exceptions()
    if wants_json():
        return json_list(partial(reconciliation.reconciliation, casino(), chosen, exceptions))
    columns = _tray_columns(
        Column("previous_day", "Closed on", "day", minor=True),
        Column("previous_closer", "Closer before", "money"),
        Column("opener", "Opener", "money"),
    )
    openers = ListView(partial(reconciliation.openers, casino(), chosen, True), columns, name="openers", size=10)
    counts = None if is_api() else cached(reconciliation.tally, chosen)
    return answer(
        "hold/reconciliation.html",
        counts,
        trays=tray_list(chosen, exceptions),
        openers=openers,
        summary=counts and (reconciliation.summary(counts) if has_drop(chosen) else NO_DROP),
        exceptions=exceptions,
    )
