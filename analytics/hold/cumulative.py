"""How the win ran against expectation, over a period."""

from datetime import date
from decimal import Decimal
from typing import NotRequired, TypedDict

from analytics.casino import Casino
from analytics.hold.alerted import without_suspects
from analytics.hold.slices import BAND, key_columns, key_order, play_source
from analytics.paging import Listing, listed
from analytics.scope import Scope

FIELDS = "$win $expected $low $high"


class Running(TypedDict):
    day: date
    shift: NotRequired[str]
    win: Decimal
    expected: Decimal
    low: Decimal
    high: Decimal


class Swing(TypedDict):
    table: str
    begins: date
    swing: Decimal


def cumulative(casino: Casino, scope: Scope, by_shift: bool = False, suspects: bool = True) -> Listing[Running]:
    """Running totals at the end of each day or shift. Money that was not judged is expected as it fell.

    `suspects` is whether the plays of those under alert count as mistakes, as they do in the bridge.
    """
    source = play_source(scope) if suspects else without_suspects(casino, scope)
    keys = ["day", "shift"] if by_shift else ["day"]
    where, parameters = scope.where()
    order = key_order(casino, keys)
    sql = f"""
        WITH steps AS (
            SELECT {key_columns(keys)} sum(win) AS won, sum(theoretical + mistakes + unjudged_win) AS due,
                   sum(variance) AS variance
            FROM {source} WHERE {where} GROUP BY ALL
        )
        SELECT *, expected - swing AS low, expected + swing AS high FROM (
            SELECT {", ".join(keys)}, sum(won) OVER so_far AS win, sum(due) OVER so_far AS expected,
                   round({BAND} * sqrt(sum(variance) OVER so_far))::HUGEINT AS swing
            FROM steps WINDOW so_far AS (ORDER BY {order})
        )"""
    return listed(casino.store, sql, parameters, " ".join([*keys, FIELDS]), order)


def swings(casino: Casino, scope: Scope, period: str, most_tables: int) -> Listing[Swing]:
    """Win less expectation for each table and day, week or month, at the tables that ended furthest from it."""
    where, parameters = scope.where()
    sql = f"""
        WITH cells AS MATERIALIZED (
            SELECT {key_columns(["table", period])} sum(win - theoretical - mistakes - unjudged_win) AS swing
            FROM {without_suspects(casino, scope)} WHERE {where} GROUP BY ALL
        ),
        furthest AS (SELECT "table" FROM cells GROUP BY ALL ORDER BY abs(sum(swing)) DESC, 1 LIMIT {most_tables:d})
        SELECT "table", {period} AS begins, swing FROM cells SEMI JOIN furthest USING ("table")"""
    return listed(casino.store, sql, parameters, "table begins $swing", '"table", begins')
