"""What becomes of the play when the table limits bar some of its bets."""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

from analytics.casino import Casino
from analytics.hold.assumptions import Assumptions
from analytics.hold.pace import Pace
from analytics.hold.slices import hands_source
from analytics.scope import Scope

Limits = tuple[int | None, int | None]  # cents


class Barred(NamedTuple):
    """Main bets against new limits. Money is cents."""

    bets: int
    bet: int
    barred: int
    barred_bet: int
    at_the_limit: int  # what the barred bets would be, each moved to the nearest that is allowed

    def after(self, seats: float, pace: Pace, assumed: Assumptions) -> tuple[float, float]:
        """The main bets and the players' other wagers, each as a ratio to what they were."""
        stayed = 1 - assumed.walk_away * self.barred / self.bets
        bet = self.bet - self.barred_bet + (1 - assumed.walk_away) * self.at_the_limit
        played = assumed.played(pace.ratio(seats, seats * stayed))
        return played * bet / self.bet, played * stayed


def barred_bets(
    casino: Casino, scope: Scope, limits: Mapping[int, Limits], keys: str
) -> dict[tuple[object, ...], Barred]:
    """`limits` are by rule set, and `keys` is SQL for what to go by, `rule_set` among it.

    It reads every hand, as no roll-up keeps the sizes of bets.
    """
    if not limits:
        return {}
    given = pa.Table.from_pylist(
        [{"rule_set": rule_set, "minimum": least, "maximum": most} for rule_set, (least, most) in limits.items()],
        pa.schema(dict.fromkeys(("rule_set", "minimum", "maximum"), pa.int64())),
    )
    with casino.store.lent(new_limits=given):
        found = casino.store.execute(
            f"""WITH words AS MATERIALIZED (
                    SELECT *, row_number() OVER () AS piece
                    FROM ({_words(scope, keys, "status = 'judged'")}) JOIN new_limits USING (rule_set)
                ), bets AS (
                    SELECT piece, opening_bet, least(greatest(opening_bet, minimum), maximum) AS allowed,
                           (allowed <> opening_bet)::BIGINT AS barred
                    {_main_bets(scope, "SELECT piece, word, bits, minimum, maximum FROM words")}
                ), sums AS (
                    SELECT piece, count(*) AS bets, sum(opening_bet) AS bet, sum(barred) AS barred,
                           sum(barred * opening_bet) AS barred_bet, sum(barred * allowed) AS at_the_limit
                    FROM bets GROUP BY piece
                )
                SELECT words.* EXCLUDE (piece, word, bits, minimum, maximum), sum(COLUMNS(sums.* EXCLUDE piece))
                FROM words JOIN sums USING (piece) GROUP BY ALL""",
            scope.where()[1],
        ).fetchall()
    sums = len(Barred._fields)
    return {row[:-sums]: Barred(*row[-sums:]) for row in found}


def least_bets(casino: Casino, scope: Scope) -> dict[int, int]:
    """The smallest main bet that was made under each rule set, in cents."""
    sql = f"SELECT rule_set, min(opening_bet) {_main_bets(scope, _words(scope, 'rule_set'))} GROUP BY rule_set"
    return dict(casino.store.execute(sql, scope.where()[1]).fetchall())


def _words(scope: Scope, keys: str, test: str = "true") -> str:
    """SQL for the rounds by `keys`, with each 64 versions as a `word` of `bits`.

    Rounds that are alike mostly have versions in a row. So the words are few, and joining the hands with them takes a
    quarter of the time that joining with the rounds does.
    """
    return f"""SELECT {keys}, version >> 6 AS word, bit_or(1::UBIGINT << (version & 63)::UBIGINT) AS bits
               FROM now_rounds WHERE {scope.where(without=("player",))[0]} AND {test} GROUP BY ALL"""


def _main_bets(scope: Scope, words: str) -> str:
    """The FROM and WHERE for each main bet of those rounds, beside its word's columns."""
    where, _ = scope.where(without=("shift", "pit", "table", "dealer"))
    hands = f"SELECT version, opening_bet FROM {hands_source(scope)} WHERE {where} AND opening_bet > 0"
    return f"FROM ({hands}) JOIN ({words}) ON version >> 6 = word WHERE (bits >> (version & 63)::UBIGINT) & 1 = 1"
