"""Issues the reports that the casino file schedules."""

from datetime import date, datetime, timedelta
from pathlib import Path

from analytics.casino import Casino
from analytics.completeness.spans import DAY, Period, gaming_day
from analytics.reports.issued import IssuedReport, issue_report
from analytics.reports.request import Request
from analytics.reports.saving import saving
from analytics.scope import Scope
from ingest.config.reports import Schedule
from ingest.errors import PitwatchError

WHO = "schedule"
MOST_CAUGHT_UP = 31


def period_ended_by(every: str, day: date) -> Period:
    """The latest whole day, week or month that ends on or before this day. A week ends on Sunday."""
    if every == "month":
        last = (day + DAY).replace(day=1) - DAY
        return last.replace(day=1), last
    last = day - timedelta(day.isoweekday() % 7) if every == "week" else day
    return last - timedelta(6 if every == "week" else 0), last


def issue_due(casino: Casino, now: datetime | None = None) -> list[IssuedReport]:
    """Each period that has ended since a schedule last ran, and at first only the latest. `now` is local time.

    One schedule's failure stops no other, and is raised at the end. Its period is tried again the next time.
    """
    file, issued, failures = casino.file, [], []
    now = now or casino.local_now
    for schedule in file.reports.schedule:
        try:
            for period in _due(casino, schedule, now):
                issued.append(_issue(casino, schedule, period))
        except (PitwatchError, OSError) as error:
            failures.append(f"the scheduled {schedule.kind} report was not issued: {error}")
    if failures:
        raise PitwatchError("; ".join(failures))
    return issued


def _key(schedule: Schedule) -> str:
    return schedule.model_dump_json(include={"kind", "every", "format", "shift", "pit", "table", "folder"})


def _due(casino: Casino, schedule: Schedule, now: datetime) -> list[Period]:
    day = gaming_day(casino.file.casino, now - timedelta(hours=schedule.after_hours)) - DAY
    done = casino.store.value("SELECT max(last_day) FROM schedule_runs WHERE schedule = ?", [_key(schedule)])
    due: list[Period] = []
    while len(due) < (MOST_CAUGHT_UP if done else 1):
        period = period_ended_by(schedule.every, day)
        if done and period[1] <= done:
            break
        due.insert(0, period)
        day = period[0] - DAY
    return due


def _issue(casino: Casino, schedule: Schedule, period: Period) -> IssuedReport:
    folder = casino.store.path.parent / Path(schedule.folder).expanduser() if schedule.folder else None
    if folder and not folder.is_dir():
        raise PitwatchError(f"{folder} is not a folder")
    scope = Scope(*period, schedule.shift, schedule.pit, schedule.table)
    record, data = issue_report(casino, Request(schedule.kind, scope, schedule.format), WHO)
    if folder:
        with saving(folder / record["file"], casino.store.path) as file:
            file.write(data)
    with casino.store.writing():
        casino.store.execute("DELETE FROM schedule_runs WHERE schedule = ?", [_key(schedule)])
        casino.store.insert("schedule_runs", [{"schedule": _key(schedule), "last_day": period[1]}])
    return record
