"""One dealer or one player, over a period."""

from dataclasses import replace
from datetime import date

from analytics.casino import Casino
from analytics.hold.alerted import Bearing, bearing
from analytics.hold.bridge import HoldRow, hold
from analytics.hold.people import DealerRow, PlayerRow, dealers, players
from analytics.hold.worth import Worth, worth
from analytics.rounds.findings import OWN, FindingSummary, finding_summary
from analytics.scope import Scope
from analytics.summaries.overview import OpenAlerts, Period, open_alerts


class Sessions(Period):
    alerts: OpenAlerts
    bearing: list[Bearing]
    days: list[HoldRow]


class DealerDetail(Sessions):
    dealer: str | None
    figures: DealerRow | None  # None if they dealt nothing in the period
    others_errors_per_1000: float | None
    findings: FindingSummary


class PlayerDetail(Sessions):
    player: str | None
    figures: PlayerRow | None  # None if they did not play in the period
    trips: list[Worth]
    dealers: list[HoldRow]


def _sessions(casino: Casino, scope: Scope) -> Sessions:
    return {
        "from": scope.first_day,
        "to": scope.last_day,
        "alerts": open_alerts(casino, scope),
        "bearing": bearing(casino, scope),
        "days": hold(casino, scope, ("day", "table")),
    }


def dealer_detail(casino: Casino, scope: Scope) -> DealerDetail:
    """For `scope.dealer`."""
    with casino.one_look():
        everyone = dealers(casino, replace(scope, dealer=None))
        others = [row for row in everyone if row["dealer"] != scope.dealer]
        hands = sum(row["judged_hands"] or 0 for row in others)
        return {
            "dealer": scope.dealer,
            "figures": next((row for row in everyone if row["dealer"] == scope.dealer), None),
            "others_errors_per_1000": 1000 * sum(row["errors"] for row in others) / hands if hands else None,
            "findings": finding_summary(casino, scope, OWN),
            **_sessions(casino, scope),
        }


def player_detail(casino: Casino, scope: Scope) -> PlayerDetail:
    """For `scope.player`."""
    with casino.one_look():
        return {
            "player": scope.player,
            "figures": next(iter(players(casino, scope)), None),
            "trips": worth(casino, scope, "trip"),
            "dealers": [row for row in hold(casino, scope, ("dealer",)) if row["dealer"]],
            **_sessions(casino, scope),
        }


def last_played(casino: Casino, player: str) -> date | None:
    day: date | None = casino.store.value("SELECT max(gaming_day) FROM player_rollups WHERE player = ?", [player])
    return day
