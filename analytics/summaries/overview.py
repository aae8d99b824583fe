"""A period at a glance, for the whole floor or one table."""

from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import TypedDict

from analytics.alerts import queue
from analytics.alerts.queue import alerts_where, count_alerts, list_alerts
from analytics.alerts.shapes import Alert, AlertCounts
from analytics.casino import Casino
from analytics.hold.bridge import HoldRow
from analytics.hold.explanation import AlertedPart, Expected, explain
from analytics.hold.slices import play_source
from analytics.paging import Paging, listed
from analytics.scope import Scope

TOP_ALERTS = 5
Period = TypedDict("Period", {"from": date | None, "to": date | None})


class OpenAlerts(AlertCounts):
    top: list[Alert]
    older: int  # those that wait on other days


class Glance(Period):
    headline: str
    figure: str  # the headline without the alerts that it opens with
    bearing: list[AlertedPart]  # the alerts that bear on the figures
    total: HoldRow | None  # the period's row of `hold`, if it has data
    expected_hold: float | None
    hold_low: float | None
    hold_high: float | None
    expected: Expected
    audited_hands: int
    alerts: OpenAlerts


class Win(TypedDict):
    table: str
    day: date
    win: Decimal


class Wins(TypedDict):
    wins_by: str
    wins: list[Win]


class Freshness(TypedDict):
    table: str
    pit: str | None
    rules: str | None
    last_time: datetime | None
    last_day: date | None
    timed: bool | None
    last_ledger: date | None
    days_behind: int | None


class Overview(Glance, Wins):
    tables: list[Freshness]


def open_alerts(casino: Casino, scope: Scope) -> OpenAlerts:
    """How many are waiting, and the worst few."""
    counts = count_alerts(casino, scope)
    on_all_days = list_alerts(casino, replace(scope, first_day=None, last_day=None), limit=0).total
    top = queue.listed(casino, *alerts_where(scope, "queue"), Paging(limit=TOP_ALERTS)) if counts["total"] else []
    return {**counts, "top": top, "older": on_all_days - counts["total"]}


def at_a_glance(casino: Casino, scope: Scope) -> Glance:
    with casino.one_look():
        told = explain(casino, scope)
        return {
            "from": scope.first_day,
            "to": scope.last_day,
            "headline": told["headline"],
            "figure": told["figure"],
            "bearing": told["alerts"],
            "total": told["total"],
            "expected_hold": told["expected_hold"],
            "hold_low": told["hold_low"],
            "hold_high": told["hold_high"],
            "expected": told["expected"],
            "audited_hands": told["total"]["judged_hands"] if told["total"] else 0,
            "alerts": open_alerts(casino, scope),
        }


def wins(casino: Casino, scope: Scope) -> Wins:
    """The house's win on the hands, for each table and day. A long period goes by week or month, from `day`."""
    where, given = scope.where()
    played = f"FROM {play_source(scope)} WHERE {where}"
    days = casino.store.value(f"SELECT max(gaming_day) - min(gaming_day) {played}", given) or 0
    period = "day" if days < 62 else "week" if days < 400 else "month"
    sql = f"""SELECT "table", date_trunc('{period}', gaming_day)::DATE AS day, sum(win) AS win {played} GROUP BY ALL"""
    return {"wins_by": period, "wins": list(listed(casino.store, sql, given, "table day $win", '"table", day'))}


def freshness(casino: Casino, scope: Scope) -> list[Freshness]:
    """Each table's latest round and ledger, whatever the period, stalest first. `days_behind` the floor's latest."""
    where, given = Scope(pit=scope.pit, table=scope.table).where()
    return casino.store.records(
        Freshness,
        f"""WITH played AS (
                SELECT "table", arg_max(pit, last_time) AS pit, arg_max(rules, last_time) AS rules,
                       max(last_time) AS last_time, max(gaming_day) AS last_day,
                       arg_max(untimed_rounds < rounds, last_time) AS timed
                FROM floor_rollups WHERE {where} GROUP BY ALL
            ), counted AS (
                SELECT "table", max(gaming_day) AS last_ledger FROM ledger_rollups WHERE {where} GROUP BY ALL
            )
            SELECT *, (SELECT max(gaming_day) FROM floor_rollups) - last_day AS days_behind
            FROM played FULL JOIN counted USING ("table") ORDER BY last_time NULLS FIRST, "table" """,
        given,
    )


def overview(casino: Casino, scope: Scope) -> Overview:
    with casino.one_look():
        return {**at_a_glance(casino, scope), **wins(casino, scope), "tables": freshness(casino, scope)}
