"""The ranked queue, and one alert with its evidence and history."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from analytics.alerts.explained import explained_by, is_pattern
from analytics.alerts.shapes import (
    Alert,
    AlertCounts,
    AlertDetail,
    CitedRound,
    HistoryEntry,
    Raised,
)
from analytics.alerts.signals import ROUNDS_KEPT
from analytics.casino import Casino
from analytics.entries import one_of
from analytics.paging import EVERYTHING, Listing, Paging
from analytics.scope import Scope
from ingest.config.alerts import KINDS
from ingest.errors import PitwatchError
from ingest.rules.catalogue import SEVERITIES

COLUMNS = tuple(Alert.__annotations__)
ROUND_COLUMNS = (
    *("round_id", "table", "round", "time", "dealer", "seat", "player", "amount", "message", "finding_id", "review"),
)
STATUSES = ("open", "acknowledged", "confirmed", "dismissed", "lapsed")
SELECTIONS = ("queue", *STATUSES, "all")
FLOOR = Scope()
RELATED = 12
MOST_NAMED = 50  # on a receipt
NOBODY = "-"  # as an assignee to filter by

_WORKED_OUT = {"amount": "money(amount)", "recovered": "money(recovered)", "others": "coalesce(others, [])"}
_SELECT = ", ".join(f"{_WORKED_OUT[name]} AS {name}" if name in _WORKED_OUT else f'"{name}"' for name in COLUMNS)
SEVERITY = f"list_position({list(SEVERITIES)}, severity)"
_SORTABLE = {name: f'"{name}"' for name in COLUMNS} | {"severity": SEVERITY}
RANK = f"{SEVERITY} DESC, list_position({list(KINDS)}, kind), abs(amount) DESC NULLS LAST, last_day DESC, id"
AMONG = "id IN (SELECT unnest($ids::TEXT[]))"
_IN_SCOPE = {
    "first_day": "last_day >= $first_day",
    "last_day": "first_day <= $last_day",
    "shift": "(len(shifts) = 0 OR list_contains(shifts, $shift))",
    "pit": "list_contains(pits, $pit)",
    "table": "list_contains(tables, $table)",
    "player": "(player = $player OR list_contains(others, $player))",
    "assignee": f"coalesce(assignee, '{NOBODY}') = $assignee",
}
HISTORY = """SELECT alert_id, made_at AS "at", who, action, status, assignee, money(recovered) AS recovered, note
              FROM alert_history h JOIN changes c ON c.id = h.change"""


class NoSuchAlert(PitwatchError):
    """The id names no alert."""


class RaisedAlerts(NamedTuple):
    alerts: list[Raised]  # the worst MOST_NAMED
    total: int


def alerts_where(scope: Scope, status: str, **wanted: str | None) -> tuple[str, dict[str, object]]:
    """An SQL condition on `now_alerts`, and its named parameters."""
    given = scope.where()[1] | {name: value for name, value in wanted.items() if value}
    for name, choices in (("kind", tuple(KINDS)), ("severity", SEVERITIES)):
        if name in given:
            one_of(name, given[name], choices)
    conditions = [_IN_SCOPE.get(name, f"{name} = ${name}") for name in given]
    by_status = {"queue": "status IN ('open', 'acknowledged')", "all": "true"}
    conditions.append(by_status.get(one_of("status", status, SELECTIONS), f"status = '{status}'"))
    return " AND ".join(conditions), given


def with_news(since: int | None) -> str:
    """News is what came to a waiting alert after both `since` and the last decision on it."""
    seen = f"greatest(decided_in, {'NULL' if since is None else int(since)})"
    return f"""(SELECT *, CASE WHEN status NOT IN ('open', 'acknowledged') THEN NULL WHEN raised_in > {seen} THEN 'new'
                               WHEN greatest(grew_in, version) > {seen} THEN 'new-evidence' END AS news
                FROM now_alerts)"""


def listed(
    casino: Casino, where: str, parameters: Mapping[str, object], paging: Paging = EVERYTHING, since: int | None = None
) -> list[Alert]:
    sql = f"SELECT {_SELECT} FROM {with_news(since)} WHERE {where} {paging.sql(_SORTABLE, RANK)}"
    return casino.store.records(Alert, sql, parameters)


def alerts_by_id(casino: Casino, ids: Collection[str], since: int | None = None) -> list[Alert]:
    return listed(casino, AMONG, {"ids": list(ids)}, since=since) if ids else []


def list_alerts(
    casino: Casino,
    scope: Scope = FLOOR,
    status: str = "queue",
    kind: str | None = None,
    severity: str | None = None,
    assignee: str | None = None,
    limit: int | None = None,
    paging: Paging | None = None,
    since: int | None = None,
    only_news: bool = False,
) -> Listing[Alert]:
    """Worst first: by severity, then kind, then money. An alert is in a period if its days overlap it.

    `since` is the revision that the reader last saw, and sets each alert's `news`.
    """
    where, parameters = alerts_where(scope, status, kind=kind, severity=severity, assignee=assignee)
    where += " AND news IS NOT NULL" * only_news
    paging = paging or Paging(limit=limit)
    paging.order(_SORTABLE, RANK)  # a wrong sort is refused, even with nothing to list
    with casino.store.transaction():
        total = casino.store.value(f"SELECT count(*) FROM {with_news(since)} WHERE {where}", parameters)
        alerts = listed(casino, where, parameters, paging, since) if total and paging.limit != 0 else []
    return Listing(alerts, COLUMNS, total)


def count_alerts(
    casino: Casino, scope: Scope = FLOOR, status: str = "queue", kind: str | None = None, assignee: str | None = None
) -> AlertCounts:
    """`recovered` is on the alerts and on their findings, whatever the status."""
    where, parameters = alerts_where(scope, "all", kind=kind, assignee=assignee)
    chosen, _ = alerts_where(FLOOR, status)
    counts = ", ".join(f"count(*) FILTER ({chosen} AND severity = '{name}') AS {name}" for name in SEVERITIES)
    return casino.store.records(
        AlertCounts,
        f"""SELECT count(*) FILTER ({chosen}) AS total, {counts},
                   money(coalesce(sum(recovered), 0) + coalesce(sum(on_findings), 0)) AS recovered
            FROM now_alerts LEFT JOIN (
                SELECT alert_id AS id, sum(recovered) AS on_findings FROM now_reviews JOIN alerted_findings USING (id)
                WHERE recovered > 0 GROUP BY ALL
            ) USING (id) WHERE {where}""",
        parameters,
    )[0]


def assignees(casino: Casino) -> list[str]:
    sql = "SELECT DISTINCT assignee FROM alert_states WHERE assignee IS NOT NULL ORDER BY lower(assignee)"
    return [name for (name,) in casino.store.execute(sql).fetchall()]


def before_latest_news(casino: Casino, who: str) -> int:
    """The revision that someone is taken to have seen: their last decision, or else all but the latest news."""
    sql = """WITH news AS (SELECT change FROM alert_history WHERE action <> 'decided'
                           UNION ALL SELECT grew_in FROM alert_records)
             SELECT coalesce((SELECT max(id) FROM changes WHERE kind = 'alert' AND who = ?),
                             max(change) - (max(change) > min(change))::INTEGER, 0) FROM news"""
    return int(casino.store.value(sql, [who]))


def alerts_raised(casino: Casino, change: int, table_days: Collection[tuple[str, date]] | None = None) -> RaisedAlerts:
    """The waiting alerts that a change raised, reopened or added evidence to, worst first.

    Where one change brought several imports' alerts up to date, `table_days` picks out those of one of them.
    """
    return alerts_raised_by_each(casino, change, [table_days])[0]


def alerts_raised_by_each(
    casino: Casino, change: int, imports: Sequence[Collection[tuple[str, date]] | None]
) -> list[RaisedAlerts]:
    """`alerts_raised` for each import's table-days, in one query."""
    any_news = """SELECT EXISTS (FROM alert_history WHERE change = $change)
                      OR EXISTS (FROM alert_records WHERE grew_in = $change)"""
    if not casino.store.value(any_news, {"change": change}):  # most small imports, which this spares the whole history
        return [RaisedAlerts([], 0) for _ in imports]
    found = casino.store.execute(
        f"""SELECT id, kind, severity, title, coalesce(action, 'new-evidence'), tables, first_day, last_day,
                   count(*) OVER ()
            FROM now_alerts
            LEFT JOIN (SELECT alert_id AS id, action FROM alert_history WHERE change = $change) USING (id)
            WHERE status IN ('open', 'acknowledged') AND coalesce(action <> 'decided', grew_in = $change)
            ORDER BY {RANK} {f"LIMIT {MOST_NAMED}" * all(each is None for each in imports)}""",
        {"change": change},
    ).fetchall()

    def of(table_days: Collection[tuple[str, date]] | None) -> RaisedAlerts:
        alerts = [
            Raised(id=name, kind=kind, severity=severity, title=title, event=event)
            for name, kind, severity, title, event, tables, first, last, _ in found
            if table_days is None
            or any((table in tables or not tables) and first <= day <= last for table, day in table_days)
        ]
        return RaisedAlerts(alerts[:MOST_NAMED], found[0][-1] if found and table_days is None else len(alerts))

    return list(map(of, imports))


def find_alert(casino: Casino, alert_id: str) -> Alert:
    """By its id, or by four or more of the id's first characters."""
    start = alert_id.strip().lower()
    found = []
    if re.fullmatch("[0-9a-f]{4,12}", start):
        found = listed(casino, "starts_with(id, $start)", {"start": start}, Paging(limit=2))
    if len(found) != 1:
        raise NoSuchAlert(f"more than one alert begins {start}" if found else f"there is no alert {alert_id!r}")
    return found[0]


def alert_detail(casino: Casino, alert_id: str) -> AlertDetail:
    """The alert, with its evidence, its history, the alerts that it explains and others about the same people."""
    with casino.store.transaction():
        alert = find_alert(casino, alert_id)
        evidence = json.loads(casino.store.value("SELECT evidence FROM alert_records WHERE id = ?", [alert["id"]]))
        explains = alerts_by_id(casino, explained_by(casino, [alert["id"]])) if is_pattern(alert["kind"]) else []
        return {
            **alert,
            "figures": evidence["figures"],
            "chart": evidence["chart"],
            "shoes": evidence.get("shoes", []),
            "rounds": _rounds(casino, alert, evidence["rounds"]),
            "rounds_total": evidence["rounds_total"],
            "history": casino.store.records(
                HistoryEntry, f"{HISTORY} WHERE alert_id = ? ORDER BY change", [alert["id"]]
            ),
            "related": _related(casino, alert),
            "explains": explains,
        }


def _rounds(casino: Casino, alert: Alert, stored: list[CitedRound]) -> list[CitedRound]:
    """A group of findings stores only its latest few, and while it stands the rest are read from the findings."""
    if alert["test"] == "findings" and alert["stands"]:
        return casino.store.records(
            CitedRound,
            f"""SELECT printf('%016x', f.round_id) AS round_id, id AS finding_id, f."table", f.round, dealer, seat,
                       player, message, time, money(f.amount) AS amount, review
                FROM alerted_findings f ANTI JOIN cleared_findings USING (id) LEFT JOIN now_reviews USING (id)
                WHERE f.gaming_day = ? AND f."table" = ? AND alert_id = ? ORDER BY time DESC, id DESC
                LIMIT {ROUNDS_KEPT}""",
            [alert["first_day"], alert["table"], alert["id"]],
        )[::-1]
    sql = "SELECT id, review FROM now_reviews WHERE id IN (SELECT unnest(?::TEXT[]))"
    reviews = dict(casino.store.execute(sql, [[row["finding_id"] for row in stored]]).fetchall())
    for row in stored:
        row["time"] = datetime.fromisoformat(str(row["time"])) if row["time"] else None
        row["amount"] = Decimal(row["amount"]) if row["amount"] else None
        row["review"] = reviews.get(row["finding_id"])
    return stored


def _related(casino: Casino, alert: Alert) -> list[Alert]:
    """Over the same days: those about the same people, or else the same table."""
    people = {"dealer": alert["dealer"], "player": alert["player"]}
    names: Mapping[str, str | None] = {kind: name for kind, name in people.items() if name is not None}
    names = names or {"table": alert["table"]}
    same = " OR ".join(f'"{name}" = ${name}' for name in names)
    where = f"id <> $id AND stands AND last_day >= $first AND first_day <= $last AND ({same})"
    parameters = {"id": alert["id"], "first": alert["first_day"], "last": alert["last_day"], **names}
    return listed(casino, where, parameters, Paging(limit=RELATED))


def alert_decisions(casino: Casino, scope: Scope = FLOOR) -> list[HistoryEntry]:
    """What people did to the scope's alerts, oldest first."""
    where, parameters = alerts_where(scope, "all")
    return casino.store.records(
        HistoryEntry,
        f"""{HISTORY} WHERE action = 'decided' AND alert_id IN (SELECT id FROM alert_records WHERE {where})
            ORDER BY change, alert_id""",
        parameters,
    )
