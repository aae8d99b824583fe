"""How fast the floor deals to each number of players, and the week hour by hour."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TypedDict

import numpy as np

from analytics.casino import Casino
from analytics.derived.play_rollups import USUAL_PACE
from analytics.hold.alerted import without_suspects
from analytics.hold.slices import key_columns, key_order, share
from analytics.paging import EVERYTHING, Listing, Paging, listed
from analytics.scope import Scope

LEAST_ROUNDS = 100  # to take a pace as measured
WEEK_FIELDS = (
    "weekday hour days tables seats_filled players rounds rounds_per_hour $average_bet $bet $expected_per_hour"
)


class PaceRow(TypedDict):
    seats: int
    rounds: int  # that were timed
    rounds_per_hour: float
    hands_per_hour: float
    measured: bool  # or else read off a line through the others


class WeekHour(TypedDict):
    weekday: str  # of the gaming day
    hour: int
    days: int  # on which the hour had play
    tables: float  # dealing, on average over the hour
    seats_filled: float  # at a table
    players: float | None  # seats in play on the floor
    rounds: int
    rounds_per_hour: float | None
    average_bet: Decimal | None
    bet: Decimal
    expected_per_hour: Decimal | None  # by the rules and the players' skill, at one table


@dataclass(frozen=True)
class Pace:
    rows: tuple[PaceRow, ...]  # from one seat up; none if no round was timed
    borrowed: bool = False  # too few sizes of table were seen to draw a line, so the textbook's slope is used

    @cached_property
    def _lengths(self) -> list[float]:
        return [3600 / row["rounds_per_hour"] for row in self.rows]

    def seconds(self, seats: float) -> float:
        """For a round. Fewer than one player is one player for part of the time."""
        whole, part = divmod(min(max(seats, 1), len(self.rows)) - 1, 1)
        below = self._lengths[int(whole)]
        return below + part * (self._lengths[int(whole) + 1] - below) if part else below

    def ratio(self, seats: float, new_seats: float) -> float:
        """How many times as fast the rounds come."""
        return self.seconds(seats) / self.seconds(new_seats) if self.rows else 1

    def in_words(self) -> str:
        if not self.rows:
            return "The log does not time its rounds, so a change in pace is left out."
        if self.borrowed:
            return "Too few sizes of table were timed, so pace changes with the seats as it does in the textbook."
        return f"Pace is the floor's own, from {sum(row['rounds'] for row in self.rows):,} timed rounds."


def floor_pace(casino: Casino, scope: Scope) -> Pace:
    """Over the whole floor in the scope's days: one table seldom shows every number of players."""
    where, parameters = Scope(scope.first_day, scope.last_day).where()
    found = casino.store.execute(
        f"""SELECT seats, sum(paced_rounds), sum(seconds) FROM hour_rollups WHERE {where} AND seats > 0
            GROUP BY ALL HAVING sum(seconds) > 0 ORDER BY seats""",
        parameters,
    ).fetchall()
    if not found:
        return Pace(())
    seats, rounds, seconds = np.array(found, float).T
    sizes, measured = np.arange(1, max(seats.max(), len(USUAL_PACE)) + 1), rounds >= LEAST_ROUNDS
    line = np.polyfit(seats, seconds / rounds, 1, w=np.sqrt(rounds)) if measured.sum() > 1 else None
    if borrowed := line is None or np.polyval(line, sizes).min() <= 0:
        line = np.polyfit(range(1, len(USUAL_PACE) + 1), 3600 / np.array(USUAL_PACE), 1)
        line *= seconds.sum() / (np.polyval(line, seats) @ rounds)
    each = dict(zip(sizes, np.polyval(line, sizes), strict=True))
    each |= zip(seats[measured], (seconds / rounds)[measured], strict=True)
    timed = dict(zip(seats, rounds, strict=True))
    rows = (
        PaceRow(
            seats=int(size),
            rounds=int(timed.get(size, 0)),
            rounds_per_hour=float(3600 / length),
            hands_per_hour=float(size * 3600 / length),
            measured=bool(size in seats[measured]),
        )
        for size, length in each.items()
    )
    return Pace(tuple(rows), bool(borrowed))


def week(casino: Casino, scope: Scope, paging: Paging = EVERYTHING) -> Listing[WeekHour]:
    """Each hour of each day of the week that had play, averaged over the period's weeks."""
    keys = ("weekday", "hour")
    where, parameters = scope.where()
    sql = f"""
        SELECT *, seconds / 3600 / days AS tables, seat_seconds / 3600 / days AS players,
               coalesce({share("seat_seconds", "seconds")}, seat_rounds / rounds) AS seats_filled,
               {share("3600 * paced_rounds", "seconds")} AS rounds_per_hour,
               (2 * bet + bets) // nullif(2 * bets, 0) AS average_bet,
               round({share("3600 * expected", "seconds")})::HUGEINT AS expected_per_hour
        FROM (SELECT {key_columns(keys)} count(DISTINCT gaming_day) AS days, sum(rounds) AS rounds,
                     sum(paced_rounds) AS paced_rounds, round(sum(seconds), 3) AS seconds,
                     round(sum(seats * seconds), 3) AS seat_seconds, sum(seats * rounds) AS seat_rounds,
                     sum(bet) AS bet, sum(bets) AS bets, sum(theoretical + mistakes) AS expected
              FROM {without_suspects(casino, scope, keys)} WHERE {where} AND hour IS NOT NULL GROUP BY ALL)"""
    return listed(casino.store, sql, parameters, WEEK_FIELDS, key_order(casino, keys), paging)
