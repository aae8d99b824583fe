"""Whether the service is doing its job: for /healthz, the status page, `pitwatch status` and the metrics."""

import os
import shutil
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal, TypedDict

import duckdb

from analytics.alerts.short_queue import short_queue
from analytics.casino import Casino
from analytics.service.vitals import vitals_of
from analytics.words import counted
from ingest import __version__
from ingest.errors import StorageError, storage_error
from ingest.rules.catalogue import SEVERITIES
from ingest.warehouse.file_modes import size_on_disk
from ingest.warehouse.store import now

State = Literal["ok", "warning", "failing"]
STATES: tuple[State, ...] = ("ok", "warning", "failing")
FULL_BELOW, LOW_BELOW = 16 * 2**20, 2**30  # bytes free
BACKUP_OVERDUE = timedelta(days=7)


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    message: str


class Feed(TypedDict):
    """Whoever sends logs: a feed's token, the inbox or a person."""

    feed: str
    imports: int
    failed: int
    last_import_at: datetime | None  # UTC; the latest that did not fail
    lag_seconds: int | None


class TableLag(TypedDict):
    table: str
    last_round: datetime  # the casino's time
    lag_seconds: int


@dataclass
class Status:
    status: State
    version: str
    started_at: datetime
    checks: list[Check]
    disk_free_bytes: int | None = None
    disk_bytes: int | None = None
    database_bytes: int | None = None
    last_backup_at: datetime | None = None
    open_alerts: dict[str, int] = field(default_factory=dict)  # by severity
    queue_items: int | None = None  # the decisions that they come to
    deliveries_waiting: int | None = None
    deliveries_failed: int | None = None
    feeds: list[Feed] = field(default_factory=list)
    tables: list[TableLag] = field(default_factory=list)


def vital_checks(casino: Casino) -> list[Check]:
    """What must hold for logs to be taken in. It is cheap enough to ask every second."""
    inbox = vitals_of(casino).inbox
    return [_database(casino), _disk(casino.store.path), *([_inbox(casino, inbox)] if inbox else [])]


def status(casino: Casino) -> Status:
    """If the database cannot be read, what only it knows is left empty."""
    vitals, path = vitals_of(casino), casino.store.path
    result = Status("ok", __version__, vitals.started_at, checks := vital_checks(casino))
    if path.exists():
        usage = shutil.disk_usage(path)
        result.disk_free_bytes, result.disk_bytes, result.database_bytes = usage.free, usage.total, size_on_disk(path)
    if checks[0].state == "ok":
        _read(casino, result)
        checks += [_backup(result.last_backup_at), *_deliveries(result)]
    named = {check.name for check in checks}
    checks += [Check(name, "warning", why) for name, why in dict(vitals.troubles).items() if name not in named]
    if vitals.compiling:
        checks.append(Check("compiler", "ok", "Compiling for large logs in the background. This is done once."))
    result.status = max((check.state for check in checks), key=STATES.index)
    return result


def size_in_words(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


def _database(casino: Casino) -> Check:
    if not casino.store.path.exists():
        return Check("database", "failing", "The database file is gone. Back it up at once, before the service stops.")
    try:
        casino.store.value("SELECT format FROM meta")
    except (duckdb.Error, StorageError) as error:
        why = vitals_of(casino).troubles.get("database") or storage_error(casino.store.path, error)
        return Check("database", "failing", f"{why}.")
    return Check("database", "ok", "It answers.")


def _disk(path: Path) -> Check:
    try:
        free = shutil.disk_usage(path.parent).free
    except OSError as error:
        return Check("disk", "failing", f"The database's folder cannot be reached: {error.strerror}.")
    if free < FULL_BELOW:
        return Check("disk", "failing", f"The disk is full: {size_in_words(free)} is free.")
    return Check("disk", "warning" if free < LOW_BELOW else "ok", f"{size_in_words(free)} is free.")


def _inbox(casino: Casino, folder: Path) -> Check:
    if not (folder.is_dir() and os.access(folder, os.R_OK | os.X_OK)):
        return Check("inbox", "failing", f"The folder {folder} is gone, or cannot be read.")
    trouble = vitals_of(casino).troubles.get("inbox")
    return Check("inbox", "failing", trouble) if trouble else Check("inbox", "ok", f"Watching {folder}.")


def _backup(made_at: datetime | None) -> Check:
    if made_at is None:
        return Check("backup", "warning", "No backup has been made.")
    return Check("backup", "warning" if now() - made_at > BACKUP_OVERDUE else "ok", f"The last was on {made_at} UTC.")


def _deliveries(result: Status) -> list[Check]:
    waiting, failed = result.deliveries_waiting or 0, result.deliveries_failed or 0
    said = f"{counted(waiting, 'message')} waiting, and {failed:,} given up."
    return [Check("notifications", "warning", said)] if waiting or failed else []


def _read(casino: Casino, result: Status) -> None:
    store, moment = casino.store, {"now": now()}
    with casino.one_look():
        result.last_backup_at = store.value("SELECT max(made_at) FROM backups")
        counts = store.execute(
            "SELECT severity, count(*) FROM now_alerts WHERE status IN ('open', 'acknowledged') GROUP BY ALL"
        )
        result.open_alerts = dict.fromkeys(SEVERITIES, 0) | dict(counts.fetchall())
        result.queue_items = len(short_queue(casino))
        [(result.deliveries_waiting, result.deliveries_failed)] = store.execute(
            "SELECT count(due_at), count(*) - count(due_at) FROM alert_outbox WHERE delivered_at IS NULL"
        ).fetchall()
        result.feeds = store.records(
            Feed,
            """SELECT who AS feed, count(*) AS imports, count(error) AS failed,
                      max(made_at) FILTER (error IS NULL) AS last_import_at,
                      date_diff('second', last_import_at, $now) AS lag_seconds
               FROM imports GROUP BY who ORDER BY lag_seconds DESC NULLS FIRST, who""",
            moment,
        )
        result.tables = store.records(
            TableLag,
            """SELECT "table", max(last_time) AS last_round,
                      greatest(0, date_diff('second', last_round, $now)) AS lag_seconds
               FROM floor_rollups GROUP BY "table" ORDER BY last_round, "table" """,
            {"now": casino.local_now},
        )
