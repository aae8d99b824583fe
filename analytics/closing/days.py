"""The daily close: what a gaming day still lacks, and the signatures on it."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, TypedDict

from analytics.alerts.short_queue import undecided
from analytics.casino import Casino
from analytics.completeness.conflicts import open_conflicts
from analytics.completeness.late import Late, late_data
from analytics.completeness.spans import Period, gaming_day
from analytics.completeness.statement import Completeness, completeness
from analytics.scope import Scope
from analytics.typed_text import typed_text
from analytics.words import counted
from ingest.refusals import FieldError

KIND = "daily close"
LONGEST_NAME, LONGEST_NOTE = 200, 2000
Check = Literal["logs", "ledger", "pending", "conflicts", "rejected", "undecided", "clock"]
Status = Literal["open", "closed", "late"]  # late: its data changed after the last signature
CHECKS: dict[Check, str] = {
    "logs": "Missing logs",
    "ledger": "Missing ledger rows",
    "pending": "Pending rounds",
    "conflicts": "Conflicts",
    "rejected": "Rejected rows",
    "undecided": "Undecided alerts",
    "clock": "The clock",
}


@dataclass(frozen=True)
class Outstanding:
    check: Check
    table: str | None
    message: str
    id: str | None = None  # of an item in the queue, or an import


@dataclass(frozen=True)
class Signature:
    day: date
    name: str
    note: str | None
    who: str
    signed_at: datetime  # UTC
    outstanding: dict[str, int]  # by check, as it stood then
    head: str  # of the chain, with this signature


@dataclass
class DayClose:
    day: date
    status: Status
    coverage: Completeness
    outstanding: list[Outstanding]
    signatures: list[Signature]
    late: list[Late]

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(each.check for each in self.outstanding))


class DayStatus(TypedDict):
    day: date
    status: Status
    signed_by: str | None
    late_changes: int


def day_close(casino: Casino, day: date) -> DayClose:
    with casino.one_look():
        covered = completeness(casino, Scope(day, day))
        signed, late = signatures(casino, (day, day)), late_data(casino.store, (day, day))
        outstanding = [*_missing(covered), *_unsettled(casino, day)]
    return DayClose(day, _status(signed, late), covered, outstanding, signed, late)


def _status(signed: list[Signature], late: list[Late]) -> Status:
    return "open" if not signed else "closed" if all(each.signed_since for each in late) else "late"


def _missing(covered: Completeness) -> Iterator[Outstanding]:
    if covered.empty_days:
        yield Outstanding("logs", None, f"No table has a log. Expected: {', '.join(covered.tables) or 'none yet'}.")
        if covered.has_ledger:
            yield Outstanding("ledger", None, "No table has a ledger row.")
    for each in covered.absences:
        yield Outstanding("ledger" if each.kind == "no-ledger" else "logs", each.table, each.message)
        if each.no_ledger:
            yield Outstanding("ledger", each.table, f"{each.table} has no ledger row for {each.first_day}.")


def _unsettled(casino: Casino, day: date) -> Iterator[Outstanding]:
    store = casino.store
    for table, rounds in store.execute(
        """SELECT "table", count(*) FROM round_versions ANTI JOIN superseded USING (version)
           WHERE gaming_day = ? AND status = 'pending' GROUP BY ALL ORDER BY ALL""",
        [day],
    ).fetchall():
        yield Outstanding("pending", table, f"{table} has {counted(rounds, 'round')} waiting for more rows.")
    for table, count in Counter(each.table for each in open_conflicts(store, f"gaming_day = '{day}'")).items():
        yield Outstanding("conflicts", table, f"{counted(count, 'record')} of {table} came again with other content.")
    for import_id, file, count in store.execute(
        """SELECT import_id, file, count(*) FROM rejections r JOIN imports i USING (import_id)
           WHERE status = 'stored' AND $day BETWEEN first_day AND last_day AND NOT EXISTS (
               FROM now_rounds n WHERE n.gaming_day BETWEEN i.first_day AND i.last_day AND n."table" = r."table"
               AND n.round = r.round AND n.import_id > r.import_id AND n.gaming_day BETWEEN $day - 31 AND $day + 31)
           GROUP BY ALL ORDER BY ALL""",
        {"day": day},
    ).fetchall():
        message = f"{file}, which covers this day, had {counted(count, 'record')} rejected."
        yield Outstanding("rejected", None, message, str(import_id))
    for item in undecided(casino, day).items:
        yield Outstanding("undecided", item["table"], item["title"], item["id"])
    if day >= _today(casino):
        yield Outstanding("clock", None, "This gaming day is not over yet.")


def _today(casino: Casino) -> date:
    return gaming_day(casino.file.casino, casino.local_now)


def signatures(casino: Casino, period: Period) -> list[Signature]:
    rows = casino.store.execute(
        """SELECT gaming_day, name, note, who, made_at, outstanding, head FROM day_closes JOIN changes ON id = change
           WHERE gaming_day BETWEEN ? AND ? ORDER BY gaming_day, change""",
        period,
    )
    return [
        Signature(day, name, note, who, at, json.loads(outstanding), head)
        for day, name, note, who, at, outstanding, head in rows.fetchall()
    ]


def day_statuses(casino: Casino, days: list[date]) -> list[DayStatus]:
    period = min(days), max(days)
    with casino.one_look():
        signed, late = signatures(casino, period), late_data(casino.store, period)
    found = []
    for day in days:
        own, after = [each for each in signed if each.day == day], [each for each in late if each.day == day]
        names = "; ".join(dict.fromkeys(each.name for each in own)) or None
        changes = len({each.change for each in after})
        found.append(DayStatus(day=day, status=_status(own, after), signed_by=names, late_changes=changes))
    return found


def sign_day(casino: Casino, day: date, name: str, who: str, note: str | None = None) -> DayClose:
    """A day can be signed with things outstanding, given a note. A signature is never taken back."""
    name = typed_text(" ".join(name.split()), "name", LONGEST_NAME, "a signature needs a name")
    note = typed_text(note, "note", LONGEST_NOTE) or None
    with casino.store.change(KIND, who, note) as change:
        found = day_close(casino, day)
        if day > _today(casino) and found.coverage.empty_days:
            raise FieldError(f"the gaming day {day} has not begun", "day")
        seen = max((each.made_at for each in found.late), default=datetime.min)
        if found.status == "closed" and any(
            each.name.casefold() == name.casefold() and each.signed_at >= seen for each in found.signatures
        ):
            raise FieldError(f"{name} has already signed {day}, and nothing has arrived since", "name")
        if found.outstanding and not note:
            left = ", ".join(
                f"{CHECKS[check].lower()} ({count:,})"
                for check, count in Counter(each.check for each in found.outstanding).items()
            )
            raise FieldError(f"{day} has things outstanding: {left}. To sign it all the same, add a note", "note")
        change.add(
            "day_closes", [{"gaming_day": day, "name": name, "note": note, "outstanding": json.dumps(found.counts)}]
        )
    return day_close(casino, day)
