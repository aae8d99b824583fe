"""Hold, and the bridge from theoretical to win, for any slice of the floor."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from datetime import date
from decimal import Decimal
from typing import TypedDict

from analytics.casino import Casino
from analytics.hold.alerted import claims
from analytics.hold.slices import (
    BRIDGE,
    LUCK,
    OF_PLAY_ALONE,
    has_drop,
    key_columns,
    key_order,
    keys_of,
    play_source,
    share,
)
from analytics.paging import EVERYTHING, Listing, Paging, fields_of, listed
from analytics.scope import Scope

FIELDS = (
    "hands $bet $win $theoretical $player_mistakes $dealer_errors $luck z $drop $ledger_win hold "
    "rounds $overpaid $underpaid findings win_over_bet $luck_sd $unjudged_win judged_hands alerts alert_kinds $alerted"
)
_OF_PLAY = fields_of(
    "hands judged_hands rounds bet win theoretical player_mistakes overpaid underpaid unjudged_win variance findings"
)


class Keys(TypedDict, total=False):
    """A row has those that it was asked by."""

    table: str
    day: date
    week: date
    month: str
    weekday: str
    hour: int | None
    shift: str | None
    pit: str | None
    dealer: str | None
    player: str | None
    rules: str
    wager: str
    share: float | None  # with `wager`: its part of all that was bet
    edge: float | None  # with `wager`: theoretical over bet, where the wager has a theoretical of its own


class HoldRow(Keys):
    hands: int  # void ones too
    bet: Decimal
    win: Decimal
    theoretical: Decimal
    player_mistakes: Decimal
    dealer_errors: Decimal
    luck: Decimal
    z: float | None
    drop: Decimal | None
    ledger_win: Decimal | None
    hold: float | None
    rounds: int
    overpaid: Decimal
    underpaid: Decimal
    findings: int
    win_over_bet: float | None
    luck_sd: Decimal
    unjudged_win: Decimal
    judged_hands: int
    alerts: int | None  # open or confirmed ones that bear on the row; None by hour or wager, where it cannot be told
    alert_kinds: str | None
    alerted: Decimal | None  # the part of the swing that they account for


def hold(
    casino: Casino, scope: Scope, by: str | Iterable[str] = ("table", "day"), paging: Paging = EVERYTHING
) -> Listing[HoldRow]:
    """A row for each slice that has hands or a ledger. With no keys, the one total."""
    keys = keys_of(by)
    where, parameters = scope.where()
    columns, told_apart = key_columns(keys), OF_PLAY_ALONE.isdisjoint(keys)
    sides = [
        f"""SELECT {columns} {BRIDGE}, sum(findings) AS findings, sum(judged_hands) AS judged_hands
            FROM {play_source(scope, keys)} WHERE {where} GROUP BY ALL""",
        """SELECT 0 AS "drop", 0 AS ledger_win, 0 AS alerts, '' AS alert_kinds, 0 AS alerted WHERE false""",
    ]
    if has_drop(scope, keys):
        sides.append(
            f"""SELECT {columns} sum("drop") AS "drop", sum(ledger_win) AS ledger_win
                FROM ledger_rollups WHERE {where} GROUP BY ALL"""
        )
    with claims(casino, scope) if told_apart else nullcontext() as claimed:
        if claimed:
            sides.append(
                f"""SELECT {columns} count(DISTINCT id) AS alerts, round(sum(amount))::HUGEINT AS alerted,
                           string_agg(DISTINCT kind, ', ' ORDER BY kind) AS alert_kinds
                    FROM {claimed} WHERE {has_drop(scope, keys)} OR part <> 'tray_differences' GROUP BY ALL"""
            )
        fields = " ".join([*keys, FIELDS, "share edge" * ("wager" in keys)])
        return listed(
            casino.store, _joined(keys, sides, told_apart), parameters, fields, key_order(casino, keys), paging
        )


def _joined(keys: Sequence[str], sides: Sequence[str], told_apart: bool) -> str:
    named = "".join(f'"{key}", ' for key in keys)
    shown = named.replace('"month"', "strftime(month, '%Y-%m') AS month")
    sums = ", ".join(f"coalesce(sum({name}), 0) AS {name}" for name in _OF_PLAY)
    others = ", ".join(f'"{key}"' for key in keys if key != "wager") or "1"
    of_wagers = f""", {share("bet", f"sum(bet) OVER (PARTITION BY {others})")} AS share,
                      {share("nullif(theoretical, 0)", "bet")} AS edge"""
    return f"""
        WITH joined AS (
            SELECT {named} {sums}, sum("drop") AS "drop", sum(ledger_win) AS ledger_win,
                   coalesce(sum(alerts), {0 if told_apart else "NULL"}) AS alerts, max(alert_kinds) AS alert_kinds,
                   sum(alerted) AS alerted
            FROM ({" UNION ALL BY NAME ".join(f"({side})" for side in sides)}) GROUP BY ALL
        )
        SELECT {shown} {", ".join(_OF_PLAY)}, {LUCK}, "drop", ledger_win, alerts, alert_kinds, alerted,
               {share("ledger_win", '"drop"')} AS hold, {share("win", "bet")} AS win_over_bet
               {of_wagers * ("wager" in keys)}
        FROM joined WHERE rounds > 0 OR "drop" IS NOT NULL"""
