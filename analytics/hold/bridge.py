"""Hold, and the bridge from theoretical to win, for any slice of the floor."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from analytics.hold.slices import BRIDGE, LUCK, key_columns, key_order, keys_of, ledger_where, play_source, share
from analytics.paging import EVERYTHING, Listing, Paging, fields_of, listed
from analytics.scope import Scope

if TYPE_CHECKING:
    from analytics.casino import Casino

FIELDS = (
    "hands $bet $win $theoretical $player_mistakes $dealer_errors $luck z $drop $ledger_win hold "
    "rounds $overpaid $underpaid findings win_over_bet $luck_sd $unjudged_win"
)
_OF_PLAY = fields_of(
    "hands rounds bet win theoretical player_mistakes overpaid underpaid unjudged_win variance findings"
)


def hold(
    casino: "Casino", scope: Scope, by: str | Iterable[str] = ("table", "day"), paging: Paging = EVERYTHING
) -> Listing:
    """A row for each slice that has hands or a ledger. With no keys, the one total."""
    keys = keys_of(by)
    where, parameters = scope.where()
    named = "".join(f'"{key}", ' for key in keys)
    shown = named.replace('"month"', "strftime(month, '%Y-%m') AS month")
    sums = ", ".join(f"coalesce(sum({name}), 0) AS {name}" for name in _OF_PLAY)
    sql = f"""
        WITH sides AS (
            SELECT {key_columns(keys)} {BRIDGE}, sum(findings) AS findings
            FROM {play_source(scope, keys)} WHERE {where} GROUP BY ALL
            UNION ALL BY NAME
            SELECT {key_columns(keys)} sum("drop") AS "drop", sum(ledger_win) AS ledger_win
            FROM (SELECT *, NULL::TEXT AS dealer, NULL::TEXT AS player FROM ledger_rollups)
            WHERE {ledger_where(scope, keys)[0]} GROUP BY ALL
        ),
        joined AS (SELECT {named} {sums}, sum("drop") AS "drop", sum(ledger_win) AS ledger_win FROM sides GROUP BY ALL)
        SELECT {shown} {", ".join(_OF_PLAY)}, {LUCK}, "drop", ledger_win,
               {share("ledger_win", '"drop"')} AS hold, {share("win", "bet")} AS win_over_bet
        FROM joined WHERE rounds > 0 OR "drop" IS NOT NULL"""
    return listed(casino.store, sql, parameters, " ".join([*keys, FIELDS]), key_order(casino, keys), paging)
