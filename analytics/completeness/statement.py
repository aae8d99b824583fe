"""What a period covers and what is missing from it, in figures and in a few sentences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from analytics.casino import Casino
from analytics.completeness.absences import Absence, Survey, survey
from analytics.completeness.closures import Closure
from analytics.completeness.spans import Period, in_words, length, without
from analytics.scope import Scope
from analytics.words import counted

TOLD_SINGLY = 3  # more of one kind than this are summed up in one sentence
NAMED = 8


@dataclass
class Completeness:
    whole: bool  # nothing is known to be missing
    covers: str
    missing: list[str] = field(default_factory=list)
    first_day: date | None = None
    last_day: date | None = None
    days: int = 0
    tables: list[str] = field(default_factory=list)
    table_days: int = 0  # that should have a log: the days on which a table is marked closed are left out
    table_days_logged: int = 0
    rounds_skipped: int = 0
    has_ledger: bool = False
    empty_days: list[Period] = field(default_factory=list)
    absences: list[Absence] = field(default_factory=list)
    closures: list[Closure] = field(default_factory=list)

    @property
    def sentences(self) -> list[str]:
        return [self.covers, *self.missing]


def completeness(casino: Casino, scope: Scope) -> Completeness:
    """An end of the period that is left open is the first or last day on which the floor has data."""
    with casino.one_look():
        period = period_of(casino, scope)
        if period is None:
            return Completeness(False, "There are no rounds and no ledger rows to cover.")
        return summed_up(survey(casino, scope, period))


def period_of(casino: Casino, scope: Scope) -> Period | None:
    if scope.first_day and scope.last_day:
        return scope.first_day, scope.last_day
    [(first, last)] = casino.store.execute(
        "SELECT min(gaming_day), max(gaming_day) FROM tray_rollups WHERE gaming_day BETWEEN ? AND ?",
        [scope.first_day or date.min, scope.last_day or date.max],
    ).fetchall()
    return (scope.first_day or first, scope.last_day or last) if first else None


def summed_up(found: Survey) -> Completeness:
    days, (first, last) = length([found.period]), found.period
    closed: dict[str, list[Period]] = defaultdict(list)
    unlogged: dict[str, list[Period]] = defaultdict(list)
    for closure in found.closures:
        closed[closure.table] += [] if closure.shift else [closure.period]
    for absence in found.absences:
        unlogged[absence.table] += [(absence.first_day, absence.last_day)] * absence.whole_days
    due = logged = 0
    for table, begins in found.expected.items():
        due += length(without((begins, last), closed[table]))
        logged += length(without((begins, last), [*closed[table], *unlogged[table], *found.empty_days, *found.purged]))
    missing = _missing(found, days)
    covers = f"Covers {in_words(first, last)} at {counted(len(found.expected), 'table')}"
    covers += f": {logged:,} of {counted(due, 'table day')} {'has' if due == 1 else 'have'} a log." if due else "."
    if found.closures:
        covers += f" Marked closed: {_listed([_closed(closure) for closure in found.closures], TOLD_SINGLY)}."
    if logged and not found.has_ledger:
        covers += " There is no table ledger."
    elif not missing:
        covers += " Nothing is known to be missing."
    return Completeness(
        whole=not missing,
        covers=covers,
        missing=missing,
        first_day=first,
        last_day=last,
        days=days,
        tables=list(found.expected),
        table_days=due,
        table_days_logged=logged,
        rounds_skipped=sum(absence.rounds or 0 for absence in found.absences),
        has_ledger=found.has_ledger,
        empty_days=found.empty_days,
        absences=found.absences,
        closures=found.closures,
    )


def _closed(closure: Closure) -> str:
    days = in_words(closure.first_day, closure.last_day) if closure.last_day else f"from {closure.first_day}"
    return f"{closure.table} ({', '.join(filter(None, (days, closure.shift)))}: {closure.reason})"


def _listed(names: Sequence[str], most: int = NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _missing(found: Survey, days: int) -> list[str]:
    said = [f"The data for {in_words(*run)} was purged." for run in found.purged]
    if empty := length(found.empty_days):
        spans = _listed([in_words(*run) for run in found.empty_days])
        said.append(f"{empty:,} of {counted(days, 'day')} {'has' if empty == 1 else 'have'} no data at all: {spans}.")
    for kind in ("never-sent", "silent", "no-log", "gap", "no-hands", "no-ledger"):
        own = [absence for absence in found.absences if absence.kind == kind]
        messages = list(dict.fromkeys(absence.message for absence in own))
        said += messages if len(messages) <= TOLD_SINGLY and kind != "gap" else _together(kind, own)
    return said


def _together(kind: str, own: list[Absence]) -> list[str]:
    tables = _listed(sorted({absence.table for absence in own}))
    if kind == "gap":
        rounds = sum(absence.rounds or 0 for absence in own)
        in_all = f", which skip {counted(rounds, 'numbered round')}" if rounds else ""
        summed = [f"The logs have {counted(len(own), 'gap')}{in_all}, at {tables}."] * (len(own) > 1)
        return summed + [absence.message for absence in own] * (len(own) <= TOLD_SINGLY)
    days = counted(length((absence.first_day, absence.last_day) for absence in own), "table day")
    return [
        {
            "never-sent": f"These tables have never sent a log or a ledger row: {tables}.",
            "silent": f"These tables have gone silent: {tables}.",
            "no-log": f"There is no log for {days}, at {tables}.",
            "no-hands": f"{len(own):,} table shifts have a ledger row and no hands, at {tables}.",
            "no-ledger": f"{len(own):,} table shifts have hands and no ledger row, at {tables}.",
        }[kind]
    ]
