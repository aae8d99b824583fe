"""The week hour by hour, and the price of a director's decisions: tables, minimums, rules and comps."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from flask import Blueprint, Response, request

from analytics.hold import what_if, worth
from analytics.hold.alerted import bearing_on
from analytics.hold.assumptions import SETTINGS, USUAL, Assumptions
from analytics.hold.pace import WeekHour, week
from analytics.hold.slices import WEEKDAYS
from analytics.hold.staffing import ACTIONS, ADVICE_FIELDS, Advice, staffing
from analytics.paging import Listing
from dashboards.auth.access import is_api
from dashboards.kit import (
    Column,
    ListView,
    answer,
    at_one_look,
    cached,
    casino,
    charts,
    link,
    link_to,
    page,
    scope,
    words,
)
from dashboards.kit.answers import json_list, json_page, wants_json
from dashboards.kit.current import asked_name
from dashboards.kit.hold_columns import clock, key_column, worth_columns
from dashboards.kit.trials import asked_assumptions, asked_changes
from ingest.errors import PitwatchError
from ingest.rules.house_rules import PRESETS
from ingest.rules.side_games import GAMES

blueprint = Blueprint("hold_decisions", __name__)

COMMON_CHANGES = {
    "blackjack_pays=6:5": "Blackjack pays 6:5",
    "blackjack_pays=3:2": "Blackjack pays 3:2",
    "dealer_hits_soft_17=true": "Dealer hits soft 17",
    "dealer_hits_soft_17=false": "Dealer stands on soft 17",
    "double_after_split=false": "No double after a split",
    "double_on=10-11": "Double on 10 and 11 only",
    "surrender=late": "Late surrender",
    "surrender=none": "No surrender",
    "resplit_aces=true": "Resplit aces",
    "decks=8": "Eight decks",
    "decks=2": "Two decks",
}
Pictured = Literal["seats_filled", "rounds_per_hour", "average_bet"]
_PICTURES: dict[Pictured, tuple[str, str]] = {
    "seats_filled": ("Seats filled at a table", ".1f"),
    "rounds_per_hour": ("Rounds an hour", ".0f"),
    "average_bet": ("Average bet", ",.0f"),
}
_RANGE = (Column("low", "At least", "signed"), Column("high", "At most", "signed"))


def _fields(*names: str) -> list[tuple[str, str, str, str]]:
    """For the form of assumptions: each one's name, label, meaning and default."""

    def usual(name: str) -> str:
        value = getattr(USUAL, name)
        return "From the log" if value is None else f"{value:.0%}" if SETTINGS[name].most == 1 else str(value)

    return [(name, SETTINGS[name].label, SETTINGS[name].meaning, usual(name)) for name in names]


def _assumed() -> tuple[Assumptions, str]:
    """On a page, a slip is told beside the form, with the usual figures shown meanwhile."""
    try:
        return asked_assumptions(), ""
    except PitwatchError as error:
        if is_api() or request.args.get("format"):
            raise
        return USUAL, str(error)


def _week_picture(rows: Sequence[WeekHour], field: Pictured) -> charts.Figure:
    first = casino().file.casino.gaming_day_starts.hour
    cells = {(row["weekday"], row["hour"]): row[field] for row in rows}
    days = [day for day in WEEKDAYS if any(day == weekday for weekday, _ in cells)]
    hours = [(first + hour) % 24 for hour in range(24)]
    name, form = _PICTURES[field]
    trace = charts.heatmap(
        name,
        [f"{hour:02}" for hour in hours],
        [day[:3] for day in days],
        [[cells.get((day, hour)) for hour in hours] for day in days],
        [None] * len(days),
        colorscale=[[0, "var(--heat-none)"], [1, "var(--heat-up)"]],
        zmid=None,
        texttemplate=f"%{{z:{form}}}",
        textfont={"size": 11},
        hovertemplate=f"%{{y}} %{{x}}:00<br>{name} <b>%{{z:{form}}}</b><extra></extra>",
    )
    axes = {"xaxis": {"tickangle": 0, "dtick": 1}, "yaxis": {"autorange": "reversed", "showgrid": False, "dtick": 1}}
    return charts.figure(trace, height=40 + 28 * len(days), **axes)


@page(blueprint, "/hold/week")
def hour_by_hour() -> Response:
    """Seats filled, rounds an hour and average bet for each hour of the week, as `pitwatch hold week` lists them."""
    chosen = scope(whole_in_api=True, player=None)
    if wants_json():
        return json_list(partial(week, casino(), chosen))
    rows = cached(week, chosen)
    columns = [
        replace(key_column("weekday"), sortable=False),
        key_column("hour"),
        Column("days", "Days seen", "number", minor=True),
        Column("tables", "Tables dealing", "tenths"),
        Column("seats_filled", "Seats filled", "tenths"),
        Column("rounds_per_hour", "Rounds an hour", "number"),
        Column("average_bet", "Average bet", "money"),
        Column(
            "expected_per_hour",
            "Expected win an hour",
            "money",
            hint="At one table, by the rules and the players' skill",
        ),
    ]
    pictures = [(name, _week_picture(rows, field)) for field, (name, _) in _PICTURES.items() if rows]
    return answer("hold/week.html", None, rows=ListView(rows, columns, size=24), pictures=pictures)


def _advice_list(rows: Sequence[Advice], name: str, label: str) -> ListView:
    def action(row: Advice) -> str:
        return ACTIONS[row["action"]] + (f" to {words.money(row['minimum'])}" if row["minimum"] else "")

    def when(row: Advice) -> str:
        hours = (
            "all day" if row["from_hour"] == row["to_hour"] else f"{clock(row['from_hour'])} to {clock(row['to_hour'])}"
        )
        return f"{row['weekday'][:3]} {hours}"

    columns = [
        Column("rules", "Game", text=lambda row: " · ".join(filter(None, (row["pit"], row["rules"])))),
        Column("weekday", "When", text=when, sortable=False),
        Column("tables", "Tables", "tenths", minor=True),
        Column("seats_filled", "Seats filled", "tenths"),
        Column("action", "Change", text=action),
        Column("value", label, "signed"),
        *_RANGE,
    ]
    return ListView(rows, columns, name=name, fields=ADVICE_FIELDS, size=12)


@page(blueprint, "/hold/staffing")
@at_one_look
def open_or_close() -> Response:
    """When to open or close a table or raise its minimum. Takes dealer_cost, walk_away and extra_play."""
    chosen, (assumed, slip) = scope(whole_in_api=True, dealer=None, player=None), _assumed()
    plan = cached(staffing, chosen, assumed)
    games = [
        Column("rules", "Game", text=lambda row: " · ".join(filter(None, (row["pit"], row["rules"])))),
        Column("minimum", "Minimum", "money"),
        Column("expected_per_hand", "Win a hand", "money"),
        Column("second_table_from", "From players", "number", text=lambda row: row["second_table_from"] or "Never"),
    ]
    pace = [
        Column("seats", "Seats", "number"),
        Column("rounds", "Rounds timed", "number"),
        Column(
            "rounds_per_hour",
            "Rounds an hour",
            "number",
            text=lambda row: f"{'' if row['measured'] else 'about '}{row['rounds_per_hour']:.0f}",
        ),
        Column("hands_per_hour", "Hands an hour", "number"),
    ]
    return answer(
        "hold/staffing.html",
        plan,
        advice=_advice_list(plan["advice"], "advice", "Adds a week"),
        hours=_advice_list(plan["hours"], "hours", "Adds"),
        games=ListView(plan["games"], games, name="games"),
        pace=ListView(plan["pace"], pace, name="pace"),
        fields=_fields("dealer_cost", "walk_away", "extra_play"),
        slip=slip,
    )


@page(blueprint, "/hold/worth")
def players_worth() -> Response:
    """{total, next, worth}: each player's worth `by` trip, day or player. Takes comp_share, trip_gap and paging."""
    chosen, by, (assumed, slip) = scope(whole_in_api=True), asked_name("by") or "trip", _assumed()
    listed = partial(worth.worth, casino(), chosen, by, assumed)
    if wants_json():
        return json_page("worth", listed, "")
    rows = ListView(listed, worth_columns(by), link=lambda row: link_to("player", row["player"]), size=25)
    shown = {"by": by, "spans": worth.SPANS, "assumes": worth.assumes(assumed), "slip": slip}
    alerts = cached(bearing_on, chosen, "player")
    return answer("hold/worth.html", None, rows=rows, alerts=alerts, fields=_fields("comp_share", "trip_gap"), **shown)


@page(blueprint, "/hold/what-if")
@at_one_look
def other_rules() -> Response:
    """Each table's expected win under the rule set `rules`, or with each `set=KEY=VALUE` changed.

    Takes walk_away, extra_play, shuffle_seconds and side_bet_share.
    """
    chosen, rules, slip = scope(whole_in_api=True), asked_name("rules"), ""
    found: Listing[what_if.WhatIf] = Listing()
    asked, changes = False, {}
    try:
        changes = asked_changes()
        if asked := bool(rules or changes or is_api()):
            found = what_if.what_if(casino(), chosen, rules, changes, assumed=asked_assumptions())
    except PitwatchError as error:
        if is_api() or request.args.get("format"):
            raise
        slip = str(error)
    columns = [
        Column("table", "Table", "table"),
        Column("rules", "Rules played"),
        Column("bet", "Main bets", "money", lambda row: link("/rounds", table=row["table"]), minor=True),
        Column("edge", "Edge", "percent2"),
        Column("new_edge", "New edge", "percent2"),
        Column("theoretical", "Theoretical", "money"),
        Column(
            "change",
            "Change",
            "signed",
            text=lambda row: "Not priced" if row["change"] is None else words.signed(row["change"]),
        ),
        *_RANGE * any(row["low"] != row["high"] for row in found),
    ]
    total, rule_sets = what_if.in_all(found), casino().file.rule_sets
    settings = [setting for setting in request.args.getlist("set") if setting]
    response = answer(
        "hold/what_if.html",
        found,
        rows=ListView(found, columns, fields=what_if.FIELDS),
        total=total,
        headline=what_if.headline(total),
        asked=asked,
        slip=slip,
        picked=[setting for setting in settings if setting in COMMON_CHANGES],
        written=", ".join(setting for setting in settings if setting not in COMMON_CHANGES),
        rule_sets=list(dict.fromkeys([*rule_sets, *PRESETS])),
        changes=COMMON_CHANGES,
        games=list(GAMES),
        altered={key.split(".")[1] for key in changes if key.startswith("side_bets.")},
        paytables={
            name: side.pays for each in rule_sets.values() for name, side in each.side_bets.items() if side.pays
        },
        fields=_fields("walk_away", "extra_play", "shuffle_seconds", "side_bet_share"),
    )
    response.status_code = 400 if slip else 200
    return response
