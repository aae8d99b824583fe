"""The waiting alerts as a few items: each pattern with what it explains, and the small remainder of each shift."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple, TypedDict, cast

from analytics.alerts.explained import explained_by, is_pattern
from analytics.alerts.queue import (
    AMONG,
    FLOOR,
    RANK,
    SEVERITY,
    NoSuchAlert,
    alerts_by_id,
    alerts_where,
    list_alerts,
    listed,
    with_news,
)
from analytics.alerts.shapes import WAITING, Alert
from analytics.alerts.signals import alert_id
from analytics.alerts.wording import shift_in_words
from analytics.casino import Casino
from analytics.derived.tray_rollups import shift_order
from analytics.paging import Listing
from analytics.scope import Scope
from analytics.words import counted
from ingest.config.clock import WHOLE_DAY
from ingest.rules.catalogue import SEVERITIES

SHIFT, MONTH, CONTINUING = "shift", "month", "continuing"  # the kinds of item that are no alert themselves
GATHERED = "s"  # their ids begin with this, which no alert's does


class Item(TypedDict):
    id: str
    kind: str  # its leading alert's, or SHIFT, MONTH or CONTINUING
    severity: str  # the highest among its alerts
    status: str
    title: str
    summary: str
    alerts: int
    amount: Decimal | None
    first_day: date
    last_day: date
    shift: str | None
    table: str | None
    dealer: str | None
    player: str | None
    assignee: str | None
    news: str | None
    version: int
    alert: str | None  # the id of its leading alert
    alert_ids: list[str]


class ItemDetail(Item):
    members: list[Alert]


class Undecided(NamedTuple):
    alerts: int
    items: list[Item]


COLUMNS = tuple(Item.__annotations__)
_SMALL = "(test IN ('findings', 'fixed-test') AND severity <> 'high')"


def short_queue(
    casino: Casino, scope: Scope = FLOOR, assignee: str | None = None, since: int | None = None
) -> Listing[Item]:
    """Patterns and other large matters first, worst first; then each shift's remainder, latest first."""
    where, given = alerts_where(scope, "queue", assignee=assignee)
    with casino.one_look():
        large = listed(casino, f"{where} AND NOT {_SMALL}", given, since=since)
        # A pattern's item holds all that a decision on it would reach, whatever the filters.
        taken = explained_by(casino, [alert["id"] for alert in large if is_pattern(alert["kind"])])
        of_taken = given | {"ids": list(taken)}
        within = listed(casino, f"{where} AND {AMONG}", of_taken, since=since) if taken else []
        beyond = alerts_by_id(casino, taken.keys() - {alert["id"] for alert in within}, since)
        sql = "SELECT id FROM now_alerts WHERE status = 'open' AND decided_as = 'confirmed' AND test <> 'findings'"
        reopened = {name for (name,) in casino.store.execute(sql).fetchall()} if large else set()
        rest = _remainders(casino, f"{where} AND NOT {AMONG}", of_taken, since)
    members = defaultdict(list)
    for alert in (*within, *(each for each in beyond if each["status"] in WAITING)):
        members[taken[alert["id"]]].append(alert)
    leaders = [alert for alert in large if alert["id"] not in taken]
    known = [leader for leader in leaders if leader["id"] in reopened]
    known = known if len(known) > 1 else []
    items = [_led(leader, members[leader["id"]]) for leader in leaders if leader not in known]
    if known:
        items.append(_continuing(known, [alert for leader in known for alert in members[leader["id"]]]))
    items.sort(key=lambda item: -SEVERITIES.index(item["severity"]))
    return Listing([*items, *rest], COLUMNS, len(items) + len(rest))


def queue_item(
    casino: Casino, item_id: str, scope: Scope = FLOOR, assignee: str | None = None, since: int | None = None
) -> ItemDetail:
    """One item with its alerts, by its id or the first four or more characters of that."""
    start = item_id.strip().lower()
    with casino.store.transaction():
        found = [item for item in short_queue(casino, scope, assignee) if item["id"].startswith(start)]
        if len(found) != 1 or len(start) < 4:
            raise NoSuchAlert(f"more than one item begins {start}" if found else f"nothing waits as item {item_id!r}")
        return {**found[0], "members": alerts_by_id(casino, found[0]["alert_ids"], since)}


def undecided(casino: Casino, day: date) -> Undecided:
    """What still waits of one gaming day."""
    scope = Scope(day, day)
    with casino.store.transaction():
        return Undecided(list_alerts(casino, scope, limit=0).total, list(short_queue(casino, scope)))


def _remainders(casino: Casino, where: str, given: dict[str, object], since: int | None) -> list[Item]:
    """The small alerts of each shift, and with no shift those of each month's fixed test, latest first.

    These are nearly all the alerts, so they are summed up in SQL, in the way that `_item` sums up the others.
    A group of findings goes to the shift that it began in.
    """
    order = list(shift_order(casino.file.casino))
    shared = (
        f'if(count("{name}") = count(*) AND min("{name}") = max("{name}"), min("{name}"), NULL) AS "{name}"'
        for name in ("status", "table", "dealer", "player", "assignee")
    )
    found = casino.store.rows(
        f"""WITH small AS (
                SELECT *, row_number() OVER (ORDER BY {RANK}) AS place
                FROM {with_news(since)} WHERE {where} AND {_SMALL}
            ), began AS (
                SELECT shifts, list_min([(coalesce(list_position($order, name), {len(order) + 1}), name)
                                         FOR name IN if(len(shifts) = 0, ['{WHOLE_DAY}'], shifts)]) AS turn
                FROM (SELECT DISTINCT shifts FROM small)
            )
            SELECT arg_min(severity, place) AS severity, {", ".join(shared)}, count(*) AS alerts,
                   money(sum(amount)) AS amount, first_day, max(last_day) AS last_day, begins[2] AS shift,
                   CASE WHEN bool_and(news IS NOT DISTINCT FROM 'new') THEN 'new'
                        WHEN count(news) > 0 THEN 'new-evidence' END AS news,
                   max(version) AS version, list(id ORDER BY place) AS alert_ids, count(DISTINCT ("table",)) AS tables,
                   arg_max(title, ({SEVERITY}, coalesce(amount, 0), -place)) AS worst
            FROM (SELECT *, if(test = 'findings', turn, NULL) AS begins FROM small JOIN began USING (shifts))
            GROUP BY first_day, begins ORDER BY first_day DESC, begins DESC NULLS LAST""",
        given | {"order": order},
    )
    return [_gathered(row) for row in found]


def _item(name: str, kind: str, title: str, summary: str, alerts: list[Alert]) -> Item:
    def shared(values: set[str | None]) -> str | None:
        return values.pop() if len(values) == 1 else None

    news = {alert["news"] for alert in alerts}
    return Item(
        id=name,
        kind=kind,
        severity=max((alert["severity"] for alert in alerts), key=SEVERITIES.index),
        status=shared({alert["status"] for alert in alerts}) or "open",
        title=title,
        summary=summary,
        alerts=len(alerts),
        amount=_total(alerts),
        first_day=min(alert["first_day"] for alert in alerts),
        last_day=max(alert["last_day"] for alert in alerts),
        shift=None,
        table=shared({alert["table"] for alert in alerts}),
        dealer=shared({alert["dealer"] for alert in alerts}),
        player=shared({alert["player"] for alert in alerts}),
        assignee=shared({alert["assignee"] for alert in alerts}),
        news="new" if news == {"new"} else "new-evidence" if any(news) else None,
        version=max(alert["version"] for alert in alerts),
        alert=None,
        alert_ids=[alert["id"] for alert in alerts],
    )


def _led(leader: Alert, members: list[Alert]) -> Item:
    """A pattern's amount already holds the money of the alerts that it explains."""
    summary = f"Takes in {_kinds(members)}." if members else ""
    item = _item(leader["id"], leader["kind"], leader["title"], summary, [leader, *members])
    item["table"], item["dealer"], item["player"] = leader["table"], leader["dealer"], leader["player"]
    item["status"], item["assignee"], item["alert"] = leader["status"], leader["assignee"], leader["id"]
    item["amount"] = _total([leader]) or item["amount"]
    item["news"] = leader["news"] or item["news"]
    return item


def _continuing(leaders: list[Alert], members: list[Alert]) -> Item:
    """A confirmed cheat who plays on reopens an alert every day, and needs no fresh investigation each time."""
    title = f"{len(leaders):,} matters that were confirmed have new evidence"
    summary = " ".join(f"{leader['title']}." for leader in leaders)
    item = _item(_item_id(CONTINUING), CONTINUING, title, summary, [*leaders, *members])
    item["amount"] = _total(leaders)
    return item


def _item_id(*about: object) -> str:
    return GATHERED + alert_id(*about)[1:]


def _total(alerts: list[Alert]) -> Decimal | None:
    amounts = [alert["amount"] for alert in alerts if alert["amount"] is not None]
    return sum(amounts, Decimal()) if amounts else None


def _gathered(row: Mapping[str, Any]) -> Item:
    day, shift, tables = row["first_day"], row["shift"], counted(row["tables"], "table")
    if shift:
        kind, title = SHIFT, f"Small mispays and slips {shift_in_words(day, shift)}"
        summary = f"{row['worst']}."
        if row["alerts"] > 1:
            summary = f"{counted(row['alerts'], 'alert')} at {tables}. The worst: {summary}"
    else:
        kind, title = MONTH, f"Hold in {day:%B %Y} was far from its base at {tables}"
        summary = "The fixed test asks for a written investigation of each."
    said = {"id": _item_id(day, shift or ""), "kind": kind, "title": title, "summary": summary}
    return cast(Item, {name: row.get(name) for name in COLUMNS} | said | {"status": row["status"] or "open"})


def _kinds(alerts: list[Alert]) -> str:
    kinds = Counter(alert["kind"] for alert in alerts)
    return " and ".join(counted(count, f"{kind} alert") for kind, count in kinds.most_common())
