"""What each player is worth by trip and by day, at their own skill, and the comps that a share of it allows."""

from datetime import date
from decimal import Decimal
from typing import TypedDict

from analytics.casino import Casino
from analytics.hold.alerted import naming
from analytics.hold.assumptions import USUAL, Assumptions
from analytics.hold.slices import BAND
from analytics.paging import EVERYTHING, Listing, Paging, listed
from analytics.scope import Scope
from ingest.errors import PitwatchError

SPANS = {"trip": "player, trip", "day": "player, gaming_day", "player": "player"}
FIELDS = (
    "player first_day last_day trips days hands hours $average_bet $theoretical $player_mistakes $worth $low $high "
    "$worth_per_day $worth_per_trip $comps $win alert alert_id"
)


class Worth(TypedDict):
    """Money is the house's. A player whom an alert names has no worth and no comps until it is dismissed."""

    player: str
    first_day: date
    last_day: date
    trips: int
    days: int  # with play
    hands: int
    hours: float | None
    average_bet: Decimal | None
    theoretical: Decimal
    player_mistakes: Decimal
    worth: Decimal | None
    low: Decimal | None
    high: Decimal | None
    worth_per_day: Decimal | None
    worth_per_trip: Decimal | None
    comps: Decimal | None
    win: Decimal
    alert: str | None
    alert_id: str | None


def worth(
    casino: Casino, scope: Scope, by: str = "trip", assumed: Assumptions = USUAL, paging: Paging = EVERYTHING
) -> Listing[Worth]:
    """A row for each trip, day or player, with the most valuable first and those not rated last."""
    if by not in SPANS:
        raise PitwatchError(f"cannot give worth by {by!r}; choose from {', '.join(SPANS)}")
    where, parameters = scope.where()
    # Mistakes are a few costly events, so their sum is in doubt by about √(2 / their number) of itself.
    sql = f"""
        WITH played AS NOT MATERIALIZED (FROM player_rollups WHERE {where} AND player IS NOT NULL),
        days AS (
            SELECT player, gaming_day, gaming_day - lag(gaming_day) OVER own AS since, row_number() OVER own AS nth
            FROM played GROUP BY player, gaming_day WINDOW own AS (PARTITION BY player ORDER BY gaming_day)
        ),
        numbered AS (
            SELECT *, count(*) FILTER (since > {assumed.trip_gap:d})
                      OVER (PARTITION BY player ORDER BY gaming_day) AS trip
            FROM days
        ),
        spans AS (
            SELECT player, min(gaming_day) AS first_day, max(gaming_day) AS last_day,
                   max(trip) - min(trip) + 1 AS trips, max(nth) - min(nth) + 1 AS days,
                   sum(COLUMNS(['hands', 'judged_hands', 'seconds', 'bet', 'bets', 'theoretical', 'mistakes', 'errors',
                                'win']))
            FROM played JOIN numbered USING (player, gaming_day) GROUP BY {SPANS[by]}
        )
        SELECT *, mistakes AS player_mistakes, round(nullif(seconds, 0) / 3600, 4) AS hours,
               (2 * bet + bets) // nullif(2 * bets, 0) AS average_bet,
               if(alert IS NULL AND judged_hands > 0, theoretical + mistakes, NULL) AS worth,
               round({BAND} * abs(mistakes) * sqrt(2 / greatest(errors, 1)))::HUGEINT AS doubt,
               worth - least(doubt, abs(mistakes)) AS low, worth + doubt AS high,
               round(worth / days)::HUGEINT AS worth_per_day, round(worth / trips)::HUGEINT AS worth_per_trip,
               if(worth < 0, 0, worth) * {round(assumed.comp_share * 10**6)} // 1000000 AS comps
        FROM spans LEFT JOIN {naming("player")} USING (player)"""
    return listed(casino.store, sql, parameters, FIELDS, "worth DESC NULLS LAST, player, first_day", paging)


def assumes(assumed: Assumptions) -> list[str]:
    gap = "a day" if assumed.trip_gap == 1 else f"{assumed.trip_gap} days"
    return [
        "Worth is what the rules should win from the bets made, plus what the player's own mistakes gave up. "
        "Luck plays no part.",
        f"Comps are {assumed.comp_share * 100:g}% of worth. A trip ends after {gap} with no play, or with the period.",
        "The range allows for the player's skill being judged from few mistakes. It is never below perfect play.",
        "A log cannot know unrated play, other games, or what has been given already.",
        "A player whom an open or confirmed alert names is not rated: their bets or plays may have the edge.",
    ]
