"""Where on the floor the win parted furthest from expectation."""

from typing import TYPE_CHECKING

from analytics.hold.explanation import explain, moved
from analytics.hold.listing import listed
from analytics.hold.reconciliation import reconciliation
from analytics.hold.slices import BRIDGE, LUCK, key_columns, play_source
from analytics.paging import Paging
from analytics.scope import Scope
from ingest.logs.rows import Row

if TYPE_CHECKING:
    from analytics.casino import Casino

FIELDS = ("cause", "amount", "table", "day", "shift", "dealer", "player", "message")
_LUCK_OF = {"table": "at table {}", "day": "on {}", "player": "against player {}"}


def leads(casino: "Casino", scope: Scope, luck_was_bad: bool) -> list[Row]:
    """The largest piece of each cause, largest first. The pieces of luck overlap, so they do not add up."""
    found = []
    sign = -1 if luck_was_bad else 1
    for key, place in _LUCK_OF.items():
        for row in _furthest(casino, scope, key, f"{sign} * (luck - unjudged_win)"):
            if row["slices"] > 1:  # no word on chance here: the furthest of many is always far out
                amount = row["luck"] - row["unjudged_win"]
                message = f"Luck {moved(amount)} {abs(amount):,} {place.format(row[key])}, the most of any {key}."
                found.append({"cause": "luck", "amount": amount, key: row[key], "message": message})
    for row in _furthest(casino, scope, "dealer", "abs(dealer_errors)"):
        message = f"Dealer {row['dealer']} overpaid {row['overpaid']:,} and underpaid {row['underpaid']:,}."
        found.append(
            {"cause": "dealer_errors", "amount": row["dealer_errors"], "dealer": row["dealer"], "message": message}
        )
    for row in reconciliation(casino, scope, exceptions=True, paging=Paging(limit=2)):
        if amount := row["difference"]:
            when = f"{row['day']}, {row['shift']} shift" if row["shift"] else row["day"]
            message = f"The tray at {row['table']} was {abs(amount):,} {'short' if amount < 0 else 'over'} on {when}."
            place_of = {key: row[key] for key in ("table", "day", "shift")}
            found.append({"cause": "tray_differences", "amount": amount, **place_of, "message": message})
    found.sort(key=lambda lead: -abs(lead["amount"]))
    return [{name: lead.get(name) for name in FIELDS} for lead in found]


def _furthest(casino: "Casino", scope: Scope, key: str, measure: str) -> list[Row]:
    """The one named slice with the most of a measure, if any has some."""
    where, parameters = scope.where()
    sql = f"""
        SELECT * FROM (
            SELECT *, {LUCK}, count(*) OVER () AS slices
            FROM (SELECT {key_columns([key])} {BRIDGE} FROM {play_source(scope, [key])} WHERE {where} GROUP BY ALL)
        ) WHERE "{key}" IS NOT NULL AND {measure} > 0 ORDER BY {measure} DESC, "{key}" LIMIT 1"""
    fields = f"{key} slices $luck $unjudged_win $dealer_errors $overpaid $underpaid"
    return listed(casino.store, sql, parameters, fields, "1")


def why(casino: "Casino", scope: Scope) -> Row:
    """The explanation, with its leads."""
    with casino.store.transaction():
        answer = explain(casino, scope)
        total = answer["total"]
        return answer | {"leads": leads(casino, scope, total["luck"] < total["unjudged_win"]) if total else []}
