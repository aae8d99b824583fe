"""A period at a glance, for the whole floor or one table."""

from analytics.alerts.queue import count_alerts, list_alerts
from analytics.casino import Casino
from analytics.hold.explanation import explain
from analytics.hold.slices import play_source
from analytics.paging import listed
from analytics.scope import Scope
from ingest.logs.rows import Row

TOP_ALERTS = 5


def open_alerts(casino: Casino, scope: Scope) -> Row:
    """How many are waiting, and the worst few."""
    return count_alerts(casino, scope) | {"top": list_alerts(casino, scope, limit=TOP_ALERTS)}


def at_a_glance(casino: Casino, scope: Scope) -> Row:
    """`total` is the period's row of `hold`, or None if it has no data."""
    where, given = scope.where()
    with casino.store.transaction():
        told = explain(casino, scope)
        return {
            "from": scope.first_day,
            "to": scope.last_day,
            **{name: told[name] for name in ("headline", "total", "expected_hold", "hold_low", "hold_high")},
            "audited_hands": casino.store.value(
                f"SELECT coalesce(sum(judged_hands), 0) FROM {play_source(scope)} WHERE {where}", given
            ),
            "alerts": open_alerts(casino, scope),
        }


def wins(casino: Casino, scope: Scope) -> Row:
    """The house's win on the hands, for each table and day. A long period goes by week or month, from `day`."""
    where, given = scope.where()
    played = f"FROM {play_source(scope)} WHERE {where}"
    days = casino.store.value(f"SELECT max(gaming_day) - min(gaming_day) {played}", given) or 0
    period = "day" if days < 62 else "week" if days < 400 else "month"
    sql = f"""SELECT "table", date_trunc('{period}', gaming_day)::DATE AS day, sum(win) AS win {played} GROUP BY ALL"""
    return {"wins_by": period, "wins": list(listed(casino.store, sql, given, "table day $win", '"table", day'))}


def freshness(casino: Casino, scope: Scope) -> list[Row]:
    """Each table's latest round and ledger, whatever the period, stalest first. `days_behind` the floor's latest."""
    where, given = Scope(pit=scope.pit, table=scope.table).where()
    return casino.store.rows(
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


def overview(casino: Casino, scope: Scope) -> Row:
    with casino.store.transaction():
        return at_a_glance(casino, scope) | wins(casino, scope) | {"tables": freshness(casino, scope)}
