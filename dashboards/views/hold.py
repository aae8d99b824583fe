"""Hold and its causes."""

from dataclasses import replace
from functools import partial
from typing import Any

from flask import Blueprint, Response, request

from analytics.hold import reconciliation
from analytics.hold.bridge import HoldRow, hold
from analytics.hold.causes import PARTS
from analytics.hold.cumulative import cumulative
from analytics.hold.leads import Lead, why, without_repeats
from analytics.hold.slices import KEYS, OF_PLAY_ALONE, has_drop
from analytics.scope import Scope
from dashboards.auth.access import is_api
from dashboards.kit import (
    Column,
    ListView,
    answer,
    at_one_look,
    cached,
    casino,
    here,
    hold_charts,
    link,
    link_to,
    page,
    scope,
)
from dashboards.kit.answers import json_list, json_response, wants_json
from dashboards.kit.hold_columns import ALERTED, Cells, asked_keys, key_column, slice_filters, wager_columns, wager_list
from dashboards.views.hold_checks import tray_list

blueprint = Blueprint("hold", __name__)

_Z = "Luck in standard deviations. Chance leaves it between -1.96 and 1.96, 19 times in 20."


def _slices(chosen: Scope, keys: list[str], with_ledger: bool, alerted: bool = False) -> ListView:
    if keys == ["wager"]:
        return ListView(partial(hold, casino(), chosen, keys), wager_columns(), size=25)

    def closer(row: HoldRow) -> str | None:
        if (filters := slice_filters(chosen, row)) is None:
            return here(by="rules,table") if keys == ["rules"] else None
        return link("/hold", **filters) if keys else None

    def alerts_of(row: HoldRow) -> str | None:
        return closer(row) if row["alerts"] else None

    def figure(key: str, label: str, kind: str, **more: Any) -> Column:
        def address(row: Cells) -> str | None:
            filters = slice_filters(chosen, row)
            return hold_charts.behind(key, **filters) if filters is not None and row[key] else None

        return Column(key, label, kind, address, **more)

    has_hold = with_ledger and has_drop(chosen, keys)
    names = PARTS | ({"luck": "Luck or alert"} if alerted else {})
    of_ledger = [
        figure("drop", "Drop", "money", hint="Statistical drop", minor=True),
        figure("ledger_win", "Ledger win", "money"),
        figure("hold", "Hold", "percent", hint="The ledger's win over its drop"),
    ]
    of_bets = [figure("bet", "Bet", "money", minor=True), figure("win_over_bet", "Win over bet", "percent2")]
    columns = [
        *(key_column(key, closer) for key in keys),
        *[replace(ALERTED, link=alerts_of)] * (alerted and OF_PLAY_ALONE.isdisjoint(keys)),
        *[figure("hands", "Hands", "number", minor=True)] * (not (has_hold and alerted)),
        *(of_ledger if has_hold else of_bets),
        figure(
            "win",
            "In the hands" if has_hold else "Win",
            "signed",
            hint="The win in the hands: the sum of the next four",
        ),
        *(figure(part, name, "signed") for part, name in names.items() if part != "tray_differences"),
        Column("z", "z", "decimal", hint=_Z, minor=True),
    ]
    return ListView(partial(hold, casino(), chosen, keys), columns, link=closer, size=25)


def _lead_link(lead: Lead) -> str:
    if lead["alert_id"]:
        return link_to("alert", lead["alert_id"])
    filters: dict[str, Any] = {key: value for key, value in lead.items() if key in KEYS and value}
    if lead["cause"] == "dealer_errors":
        filters["absorbed"] = 0 if lead["dealer"] else 1
    return link("/hold", **filters) if lead["cause"] == "luck" else hold_charts.behind(lead["cause"], **filters)


@page(blueprint, "/hold")
@at_one_look
def index() -> Response:
    """Hold and the bridge, as `pitwatch hold` lists them. `by` is any of its keys, with commas between."""
    chosen = scope(whole_in_api=True)
    finer = "dealer" if chosen.first_day == chosen.last_day else "day"  # for a page about one table
    keys = asked_keys(finer if chosen.table and not is_api() else "table")
    if wants_json():
        return json_list(partial(hold, casino(), chosen, keys))
    if is_api() or request.args.get("format") == "csv":
        with_ledger = any(row["drop"] is not None for row in hold(casino(), chosen, ()))
        return answer("hold/index.html", None, rows=_slices(chosen, keys, with_ledger))
    found = cached(why, chosen)
    total = found["total"]
    shown: dict[str, Any] = {}
    if total:
        with_ledger = total["drop"] is not None
        counts = cached(reconciliation.tally, chosen) if with_ledger else None
        shown = {
            "rows": _slices(chosen, keys, with_ledger, bool(found["alerts"])),
            "wagers": wager_list(chosen) if keys != ["wager"] else None,
            "waterfall": hold_charts.waterfall(total, found["alerts"], counts["difference"] if counts else None)
            if total["hands"]
            else None,
            "luck_band": hold_charts.luck_band(chosen),
            "heat_map": hold_charts.heat_map(chosen),
            "most_tables": hold_charts.MOST_TABLES,
            "leads": [(lead, _lead_link(lead)) for lead in without_repeats(found["leads"]) if lead["cause"] != "alert"],
            "reconciled": counts and reconciliation.summary(counts),
            "trays": tray_list(chosen, True, size=5),
        }
    return answer(
        "hold/index.html",
        found,
        keys=keys,
        all_keys=[key for key in KEYS if not (chosen.player and key in OF_PLAY_ALONE)],
        behind=hold_charts.behind,
        **shown,
    )


@blueprint.get("/api/hold/why")
def why_api() -> Response:
    """Why hold was what it was, as `pitwatch hold why` gives it."""
    return json_response(why(casino(), scope(whole_in_api=True)))


@blueprint.get("/api/hold/cumulative")
def cumulative_api() -> Response:
    """The running win, expectation and luck band for each day."""
    return json_response(cumulative(casino(), scope(whole_in_api=True)))
