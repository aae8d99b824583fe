"""Where on the floor the win parted furthest from expectation."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from analytics.hold.explanation import explain, moved
from analytics.hold.reconciliation import reconciliation
from analytics.hold.slices import ABSORBED, key_columns, play_source
from analytics.paging import Paging, listed
from analytics.scope import Scope
from ingest.logs.rows import Row

if TYPE_CHECKING:
    from analytics.casino import Casino

FIELDS = ("cause", "amount", "table", "day", "shift", "dealer", "player", "message")
_LUCK_OF = {"table": "at table {}", "day": "on {}", "player": "against player {}"}


def leads(casino: "Casino", scope: Scope, luck_was_bad: bool) -> list[Row]:
    """The largest piece of each cause, largest first. The pieces of luck overlap, so they do not add up."""
    found: list[Row] = []
    for key, place in _LUCK_OF.items():
        for row in _luckiest(casino, scope, key, -1 if luck_was_bad else 1):
            # No word on chance here: the furthest of many is always far out.
            luck = f"Luck {moved(row['amount'])} {abs(row['amount']):,} {place.format(row[key])}"
            found.append(row | {"cause": "luck", "message": f"{luck}, the most of any {key}."})
    found += _mispays(casino, scope)
    for row in reconciliation(casino, scope, exceptions=True, paging=Paging(limit=2)):
        if amount := row["difference"]:
            when = f"{row['day']}, {row['shift']} shift" if row["shift"] else row["day"]
            message = f"The tray at {row['table']} was {abs(amount):,} {'short' if amount < 0 else 'over'} on {when}."
            place_of = {key: row[key] for key in ("table", "day", "shift")}
            found.append({"cause": "tray_differences", "amount": amount, **place_of, "message": message})
    found.sort(key=lambda lead: -abs(lead["amount"]))
    return [{name: lead.get(name) for name in FIELDS} for lead in found]


def _luckiest(casino: "Casino", scope: Scope, key: str, sign: int) -> list[Row]:
    """The named slice with the most luck of that sign, unless it is the only slice."""
    where, parameters = scope.where()
    sql = f"""
        SELECT * FROM (
            SELECT {key_columns([key])} count(*) OVER () AS slices,
                   sum(win - unjudged_win - theoretical - mistakes - underpaid + overpaid) AS amount
            FROM {play_source(scope, [key])} WHERE {where} GROUP BY 1
        ) WHERE "{key}" IS NOT NULL AND slices > 1 AND {sign} * amount > 0 ORDER BY abs(amount) DESC, 1 LIMIT 1"""
    return listed(casino.store, sql, parameters, f"{key} $amount", "1")


def _mispays(casino: "Casino", scope: Scope) -> Iterator[Row]:
    """The dealer whose own errors came to most, and the table where playing other rules did."""
    where, parameters = scope.where()
    sql = f"""
        SELECT *, underpaid - overpaid AS amount FROM (
            SELECT if(absorbed, "table", NULL) AS "table", if(absorbed, NULL, dealer) AS dealer,
                   sum(if(code = 'overpaid', outstanding, 0)) AS overpaid,
                   sum(if(code = 'underpaid', outstanding, 0)) AS underpaid
            FROM (SELECT *, {ABSORBED} AS absorbed FROM now_findings WHERE {where}) GROUP BY 1, 2
        ) WHERE amount <> 0 AND coalesce("table", dealer) IS NOT NULL
        QUALIFY row_number() OVER (PARTITION BY dealer IS NULL ORDER BY abs(amount) DESC, "table", dealer) = 1"""
    for row in listed(casino.store, sql, parameters, "table dealer $amount $overpaid $underpaid", "1"):
        paid = " and ".join(f"{name} {row[name]:,}" for name in ("overpaid", "underpaid") if row[name])
        who = f"Dealer {row['dealer']}"
        if row["table"]:
            who = f"Table {row['table']} seems to play other rules than those posted, and so"
        yield row | {"cause": "dealer_errors", "message": f"{who} {paid}."}


def why(casino: "Casino", scope: Scope) -> Row:
    """The explanation, with its leads."""
    with casino.store.transaction():
        answer = explain(casino, scope)
        total = answer["total"]
        return answer | {"leads": leads(casino, scope, total["luck"] < total["unjudged_win"]) if total else []}
