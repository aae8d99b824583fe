"""/players, and a page for each."""

from functools import partial

from flask import Blueprint, Response, abort

from analytics.hold.people import players
from analytics.summaries.people import last_played, player_detail
from dashboards.kit import Column, ListView, answer, cached, casino, link_to, page, scope
from dashboards.kit.answers import json_page, wants_json
from dashboards.kit.columns import MISPAYS, PLAY, down_to, finding_list, session_list
from dashboards.kit.hold_charts import luck_band

blueprint = Blueprint("players", __name__)
COLUMNS = (
    Column("player", "Player", "player"),
    Column("hands", "Hands", "number", down_to("/rounds")),
    Column("hours", "Hours", "tenths", minor=True),
    Column("average_bet", "Average bet", "money"),
    Column("bet", "Bet", "money", down_to("/rounds"), minor=True),
    Column("theoretical", "Theoretical", "money", hint="What the rules should win from perfect play"),
    Column("player_mistakes", "Mistakes", "money", hint="What this player's decisions gave away"),
    Column("dealer_errors", "Dealer errors", "signed", down_to("/findings"), minor=True),
    Column("win", "House win", "signed", down_to("/rounds")),
    Column("z", "Luck (z)", "tenths", hint="The house's luck, in standard deviations", minor=True),
    Column("skill", "Right plays", "percent", minor=True),
    Column("grade", "Grade", "badge", sortable=False),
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
        course=luck_band(chosen),
    )
