"""/tables, and a page for each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, NotRequired, TypedDict

from flask import Blueprint, Response, abort, g

from analytics.hold.bridge import hold
from analytics.hold.people import players
from analytics.hold.what_if import WhatIf, headline, in_all, what_if
from analytics.paging import page_of
from analytics.scope import Scope, as_day
from analytics.summaries.table_day import table_day
from analytics.summaries.tables import table_detail, tables
from dashboards.kit import Column, ListView, answer, at_one_look, cached, casino, charts, link_to, page, scope
from dashboards.kit.answers import json_list, wants_json
from dashboards.kit.columns import MISPAYS, PLAY, down_to, finding_list
from dashboards.kit.current import asked_name
from dashboards.kit.hold_charts import luck_band
from dashboards.kit.hold_columns import ALERT, ALERTED, clock, key_column, wager_list
from dashboards.kit.table_links import table_day_link
from dashboards.kit.trials import asked_assumptions, asked_changes
from dashboards.views.hold_checks import tray_list
from ingest.errors import PitwatchError
from ingest.rules.house_rules import PRESETS

blueprint = Blueprint("tables", __name__)
blueprint.add_app_template_global(table_day_link)
YES_OR_NO = {"true": "Yes", "false": "No"}
TRIED = {
    "blackjack_pays": ("Blackjack pays", ["3:2", "7:5", "6:5", "1:1"]),
    "dealer_hits_soft_17": ("Hits soft 17", YES_OR_NO),
    "decks": ("Decks", ["1", "2", "4", "6", "8"]),
    "surrender": ("Surrender", ["none", "late", "early"]),
    "double_on": ("Double on", ["any", "hard", "9-11", "10-11"]),
    "double_after_split": ("Double after split", YES_OR_NO),
    "shuffle": ("Shuffling", {"shoe": "Shoe", "continuous": "Continuous"}),
}
_HANDS, _BET, _WIN = PLAY
_OF_LEDGER = (
    Column("drop", "Drop", "money", down_to("/hold/reconciliation"), minor=True),
    Column("ledger_win", "Ledger win", "signed", down_to("/hold/reconciliation")),
    Column("hold", "Hold", "percent", down_to("/hold"), hint="The ledger's win over the drop"),
)


class Tried(TypedDict):
    what_if: list[WhatIf] | None
    what_if_error: NotRequired[str]


def _figures(rows: Sequence[Mapping[str, object]]) -> list[Column]:
    """Beside hold goes the ledger's win, which it is worked out from; the hands' win only where there is no ledger."""
    with_ledger = [row["drop"] is not None for row in rows if row["rounds"] is not None]
    in_hands = replace(_WIN, label="Win in the hands") if any(with_ledger) else _WIN
    return [
        _HANDS,
        *[_BET] * (not any(with_ledger)),
        *[in_hands] * (not all(with_ledger)),
        *_OF_LEDGER * any(with_ledger),
        *[replace(ALERTED, link=down_to("/hold"))] * any(row["alerts"] for row in rows),
        *(replace(column, minor=True) for column in MISPAYS),
        Column("findings", "Findings", "number", down_to("/findings")),
    ]


def _latest_day(row: Mapping[str, Any]) -> str | None:
    return table_day_link(row["table"], row["last_day"]) if row["last_day"] else None


@page(blueprint, "/tables")
def index() -> Response:
    """A list of each table's hold figures, pit, rules, and latest round and ledger. Takes the filters."""
    rows = cached(tables, scope())
    listed = partial(page_of, rows)
    if wants_json():
        return json_list(listed)
    columns = [
        Column("table", "Table", "table"),
        Column("pit", "Pit", minor=True),
        Column("rules", "Rules"),
        *_figures(rows),
        Column("last_day", "Latest play", "day", _latest_day, minor=True),
    ]
    listing = ListView(listed, columns, "table", lambda row: link_to("table", row["table"]))
    return answer("tables.html", None, tables=listing)


@page(blueprint, "/tables/<name:table>")
@at_one_look
def detail(table: str) -> Response:
    """One table's figures, open alerts, posted rules, their history, and each day. Takes the filters.

    For `what_if`, give rules (a rule set or preset), set (KEY=VALUE, with commas), or try.KEY=VALUE.
    """
    chosen = scope(table=table)
    found = cached(table_detail, chosen) or abort(404, f"No log, ledger or casino file names a table {table}.")
    days = [Column("day", "Day", "day"), *_figures(found["days"])]
    tried = _what_if(chosen)
    priced = in_all(tried["what_if"]) if tried["what_if"] else None
    return answer(
        "table.html",
        {**found, **tried},
        priced=priced,
        priced_in_words=priced and headline(priced),
        wagers=wager_list(chosen),
        days=ListView(found["days"], days, "-day", lambda row: table_day_link(table, row["day"]), "days", size=10),
        findings=finding_list(chosen, without=("table",), name="findings", size=10),
        course=luck_band(chosen),
        tried=TRIED,
        rule_sets=list(dict.fromkeys([*casino().file.rule_sets, *PRESETS])),
    )


def _what_if(chosen: Scope) -> Tried:
    """A slip in the form is told beside it, and the rest of the page still shows."""
    try:
        rules, changes = asked_name("rules"), asked_changes()
        return {
            "what_if": what_if(casino(), chosen, rules, changes, assumed=asked_assumptions())
            if rules or changes
            else None
        }
    except PitwatchError as error:
        return {"what_if": None, "what_if_error": str(error)}


@page(blueprint, "/table-days/<day>/<name:table>")
@at_one_look
def one_day(day: str, table: str) -> Response:
    """One table's gaming day: its hold and why, what is to decide, its trays, hours, dealers and wagers."""
    when = as_day(day) or date.min
    found = cached(table_day, table, when) or abort(404, f"No log, ledger or casino file names a table {table}.")
    chosen = g.scope = Scope(when, when, table=table)
    g.fixed = {"table": table}  # so that links keep to this table and day
    dealt = [
        Column("dealer", "Dealer", "dealer"),
        *[ALERT] * any(row["alert"] for row in found["dealers"]),
        Column("first_time", "From", text=lambda row: f"{row['first_time']:%H:%M}"),
        Column("last_time", "To", text=lambda row: f"{row['last_time']:%H:%M}"),
        Column("rounds_per_hour", "Rounds an hour", "number", minor=True),
        *PLAY,
        Column("errors", "Errors", "number", down_to("/findings", absorbed="0")),
    ]
    played = [
        Column("player", "Player", "player"),
        ALERT,
        Column("hours", "Hours", "tenths", minor=True),
        Column("average_bet", "Average bet", "money"),
        *PLAY,
    ]
    hours = [
        key_column("hour"),
        Column("rounds", "Rounds", "number"),
        Column("seats_filled", "Seats filled", "tenths"),
        Column("rounds_per_hour", "Rounds an hour", "number"),
        Column("average_bet", "Average bet", "money"),
        Column("bet", "Bet", "money"),
    ]
    return answer(
        "table_day.html",
        found,
        by_hour=_win_by_hour(chosen),
        trays=tray_list(chosen, False),
        dealers=ListView(found["dealers"], dealt, name="dealers", size=100),
        players=ListView(partial(players, casino(), chosen), played, "-bet", name="players", size=8),
        wagers=wager_list(chosen),
        hours=ListView(found["hours"], hours, name="hours"),
        findings=finding_list(chosen, without=("table",), name="findings", size=10),
    )


def _win_by_hour(chosen: Scope) -> charts.Figure | None:
    rows = [row for row in cached(hold, chosen, "day,hour") if row["hour"] is not None]
    colours = [charts.DOWN if row["win"] < 0 else charts.UP for row in rows]
    bars = charts.bars("Win", [clock(row["hour"]) for row in rows], [row["win"] for row in rows], color=colours)
    return charts.figure(bars, yaxis={"tickformat": "~s", "zeroline": True}) if rows else None
