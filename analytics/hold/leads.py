"""Where on the floor the win parted furthest from expectation."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import product
from typing import TypedDict, cast

from analytics.casino import Casino
from analytics.completeness.statement import Completeness, completeness
from analytics.hold.alerted import claims
from analytics.hold.causes import moved
from analytics.hold.explanation import Explanation, explain
from analytics.hold.reconciliation import reconciliation
from analytics.hold.slices import ABSORBED, OF_LUCK, key_columns, play_source
from analytics.paging import Paging, listed
from analytics.scope import Scope

FIELDS = ("cause", "amount", "table", "day", "shift", "dealer", "player", "message", "alert_id")
_LUCK_OF = {"table": "at table {}", "day": "on {}", "player": "against player {}"}
ALERTS_LISTED = 8


class Lead(TypedDict):
    cause: str  # a part of the bridge, or "alert"
    amount: Decimal | None
    table: str | None
    day: date | None
    shift: str | None
    dealer: str | None
    player: str | None
    message: str
    alert_id: str | None


class Why(Explanation):
    leads: list[Lead]
    coverage: Completeness


def _lead(cause: str, amount: Decimal | None, message: str, **place: object) -> Lead:
    return cast(Lead, dict.fromkeys(FIELDS) | place | {"cause": cause, "amount": amount, "message": message})


def leads(casino: Casino, scope: Scope, told: Explanation) -> list[Lead]:
    """The alerts, and then the largest piece of each cause. The pieces of luck overlap, so they do not add up."""
    if told["total"] is None:
        return []
    claimed_luck = sum((each["amount"] or 0) - each["mistakes"] for each in told["alerts"] if each["part"] == "luck")
    sign = -1 if told["total"]["luck"] - claimed_luck < told["total"]["unjudged_win"] else 1
    found = [*_luckiest(casino, scope, sign), *_mispays(casino, scope), *_trays(casino, scope)]
    found.sort(key=lambda lead: -abs(lead["amount"] or Decimal(0)))
    alerts = [
        _lead(
            "alert",
            each["amount"],
            each["message"],
            alert_id=each["id"],
            table=each["table"],
            dealer=each["dealer"],
            player=each["player"],
        )
        for each in told["alerts"][:ALERTS_LISTED]
    ]
    for lead, alert in product(found, told["alerts"]):
        if (lead["cause"], lead["amount"], lead["table"]) == (alert["part"], alert["amount"], alert["table"]):
            lead["alert_id"] = alert["id"]
    return alerts + found


def without_repeats(found: list[Lead]) -> list[Lead]:
    """For showing: a lead that says what an alert does is left out."""
    return [lead for lead in found if lead["cause"] == "alert" or not lead["alert_id"]]


def _luckiest(casino: Casino, scope: Scope, sign: int) -> Iterator[Lead]:
    """For each key, the slice with the most luck of that sign, among those whose luck no alert calls into question."""
    where, parameters = scope.where()
    with claims(casino, scope) as claimed:
        for key, place in _LUCK_OF.items():
            suspect = f"""ANTI JOIN (SELECT {key_columns([key])} FROM {claimed} WHERE part = 'luck') USING ("{key}")"""
            sql = f"""
                SELECT * FROM (
                    SELECT {key_columns([key])} count(*) OVER () AS slices, sum({OF_LUCK}) AS amount
                    FROM {play_source(scope, [key])} WHERE {where} GROUP BY 1
                ) {suspect if claimed else ""}
                WHERE "{key}" IS NOT NULL AND slices > 1 AND {sign} * amount > 0 ORDER BY abs(amount) DESC, 1 LIMIT 1"""
            for row in listed(casino.store, sql, parameters, f"{key} $amount", "1"):
                # No word on chance here: the furthest of many is always far out.
                luck = f"Luck {moved(row['amount'])} {abs(row['amount']):,} {place.format(row[key])}"
                most = f"the most of any {key}{' that no alert bears on' if claimed else ''}"
                yield _lead("luck", row["amount"], f"{luck}, {most}.", **{key: row[key]})


def _mispays(casino: Casino, scope: Scope) -> Iterator[Lead]:
    """The dealer whose own errors came to most, and the table where playing other rules did."""
    where, parameters = scope.where()
    sql = f"""
        SELECT *, underpaid - overpaid AS amount FROM (
            SELECT if(absorbed, "table", NULL) AS "table", if(absorbed, NULL, dealer) AS dealer,
                   sum(if(code = 'overpaid', outstanding, 0)) AS overpaid,
                   sum(if(code = 'underpaid', outstanding, 0)) AS underpaid
            FROM (SELECT *, {ABSORBED} AS absorbed FROM counted_findings WHERE {where}) GROUP BY 1, 2
        ) WHERE amount <> 0 AND coalesce("table", dealer) IS NOT NULL
        QUALIFY row_number() OVER (PARTITION BY dealer IS NULL ORDER BY abs(amount) DESC, "table", dealer) = 1"""
    for row in listed(casino.store, sql, parameters, "table dealer $amount $overpaid $underpaid", "1"):
        paid = " and ".join(f"{name} {row[name]:,}" for name in ("overpaid", "underpaid") if row[name])
        who = f"Dealer {row['dealer']}"
        if row["table"]:
            who = f"Table {row['table']} seems to play other rules than those posted, and so"
        yield _lead("dealer_errors", row["amount"], f"{who} {paid}.", table=row["table"], dealer=row["dealer"])


def _trays(casino: Casino, scope: Scope) -> Iterator[Lead]:
    for row in reconciliation(casino, scope, exceptions=True, paging=Paging(limit=2)):
        if amount := row["difference"]:
            when = f"{row['day']}, {row['shift']} shift" if row["shift"] else row["day"]
            message = f"The tray at {row['table']} was {abs(amount):,} {'short' if amount < 0 else 'over'} on {when}."
            yield _lead("tray_differences", amount, message, table=row["table"], day=row["day"], shift=row["shift"])


def why(casino: Casino, scope: Scope) -> Why:
    """The explanation, with its leads."""
    with casino.one_look():
        told = explain(casino, scope)
        return {**told, "leads": leads(casino, scope, told), "coverage": completeness(casino, scope)}
