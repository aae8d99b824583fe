"""One dealer or one player, over a period."""

from dataclasses import replace
from datetime import date

from analytics.casino import Casino
from analytics.hold.bridge import hold
from analytics.hold.people import dealers, players
from analytics.rounds.findings import OWN, finding_summary
from analytics.scope import Scope
from analytics.summaries.overview import open_alerts
from ingest.logs.rows import Row


def _sessions(casino: Casino, scope: Scope) -> Row:
    return {
        "from": scope.first_day,
        "to": scope.last_day,
        "alerts": open_alerts(casino, scope),
        "days": list(hold(casino, scope, ("day", "table"))),
    }


def dealer_detail(casino: Casino, scope: Scope) -> Row:
    """For `scope.dealer`. `figures` is their row of `dealers`, or None if they dealt nothing in the period."""
    everyone = dealers(casino, replace(scope, dealer=None))
    others = [row for row in everyone if row["dealer"] != scope.dealer and row["errors_per_1000"] is not None]
    hands = sum(row["hands"] for row in others)
    return {
        "dealer": scope.dealer,
        "figures": next((row for row in everyone if row["dealer"] == scope.dealer), None),
        "others_errors_per_1000": sum(row["errors_per_1000"] * row["hands"] for row in others) / hands
        if hands
        else None,
        "findings": finding_summary(casino, scope, OWN),
        **_sessions(casino, scope),
    }


def player_detail(casino: Casino, scope: Scope) -> Row:
    """For `scope.player`. `figures` is their row of `players`, or None if they did not play in the period."""
    return {
        "player": scope.player,
        "figures": next(iter(players(casino, scope)), None),
        "dealers": [row for row in hold(casino, scope, ("dealer",)) if row["dealer"]],
        **_sessions(casino, scope),
    }


def last_played(casino: Casino, player: str) -> date | None:
    day: date | None = casino.store.value("SELECT max(gaming_day) FROM player_rollups WHERE player = ?", [player])
    return day
