"""/players, and a page for each."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from flask import Blueprint, Response, abort

from analytics.hold.assumptions import USUAL
from analytics.hold.people import PlayerRow, players
from analytics.summaries.people import last_played, player_detail
from analytics.words import capitalised
from dashboards.kit import Column, ListView, answer, at_one_look, cached, casino, link_to, page, scope, words
from dashboards.kit.answers import json_page, wants_json
from dashboards.kit.columns import MISPAYS, PLAY, down_to, finding_list, session_list
from dashboards.kit.hold_charts import luck_band
from dashboards.kit.hold_columns import ALERT, alert_badge, worth_columns

blueprint = Blueprint("players", __name__)


def _unless_alerted(key: Literal["z", "skill"], written: Callable[[float | None], str]) -> Callable[[PlayerRow], str]:
    """A cheat's departures from the chart are no mistakes, and their result is no luck."""
    return lambda row: words.NOTHING if row["alert"] else written(row[key])


COLUMNS = (
    Column("player", "Player", "player"),
    replace(
        ALERT,
        label="Grade or alert",
        text=lambda row: alert_badge(row) or capitalised(row["grade"] or words.NOTHING),
    ),
    Column("hands", "Hands", "number", down_to("/rounds")),
    Column("hours", "Hours", "tenths", minor=True),
    Column("average_bet", "Average bet", "money"),
    Column("bet", "Bet", "money", down_to("/rounds"), minor=True),
    Column("theoretical", "Theoretical", "money", hint="What the rules should win from perfect play"),
    Column("player_mistakes", "Mistakes", "money", hint="What this player's decisions gave away"),
    Column("dealer_errors", "Dealer errors", "signed", down_to("/findings"), minor=True),
    Column("win", "House win", "signed", down_to("/rounds")),
    Column(
        "z",
        "Luck (z)",
        "tenths",
        text=_unless_alerted("z", partial(words.number, places=1)),
        hint="The house's luck, in standard deviations",
        minor=True,
    ),
    Column("skill", "Right plays", "percent", text=_unless_alerted("skill", words.percent), minor=True),
)


@page(blueprint, "/players")
def index() -> Response:
    """{total, next, players}: 100 rated players, biggest bettors first. Takes the filters, sort, limit and offset."""
    listed = partial(players, casino(), scope())
    if wants_json():
        return json_page("players", listed, "-bet")
    listing = ListView(listed, COLUMNS, "-bet", lambda row: link_to("player", row["player"]))
    return answer("players.html", None, players=listing)


@page(blueprint, "/players/<name:player>")
@at_one_look
def detail(player: str) -> Response:
    """One player's figures, open alerts, and play by day and table and by dealer. Takes the filters."""
    last_day = cached(last_played, player) or abort(404, f"No log names a player {player}.")
    chosen = scope(until=last_day, player=player)
    found = cached(player_detail, chosen)
    by_dealer = [Column("dealer", "Dealer", "dealer"), *PLAY, *MISPAYS]
    return answer(
        "player.html",
        found,
        findings=finding_list(chosen, without=("player",), name="findings", size=10),
        days=session_list(found["days"]),
        dealers=ListView(found["dealers"], by_dealer, "-hands", down_to("/rounds"), "dealers", size=10),
        trips=ListView(found["trips"], worth_columns("trip")[2:], "-first_day", name="trips", size=10),
        comp_share=USUAL.comp_share,
        course=luck_band(chosen),
    )
