"""What a period's record should hold and does not, table by table."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal, NamedTuple

from analytics.casino import Casino
from analytics.completeness.closures import Closure, closures
from analytics.completeness.gaps import Gap, gaps_of
from analytics.completeness.silence import silent_tables
from analytics.completeness.spans import DAY, Period, days_of, gaming_day, in_words, overlap, shift_window, without
from analytics.scope import Scope
from ingest.config.casino_file import CasinoFile
from ingest.config.clock import WHOLE_DAY

Kind = Literal["never-sent", "silent", "no-log", "gap", "no-hands", "no-ledger"]


@dataclass(frozen=True)
class Absence:
    table: str
    kind: Kind
    first_day: date
    last_day: date
    message: str
    shift: str | None = None
    rounds: int | None = None  # how many round numbers are skipped
    whole_days: bool = False  # the table has no log at all on these days
    no_ledger: bool = False  # nor any ledger row, though the casino keeps a ledger


@dataclass
class Survey:
    """A period's tables, with what each lacks."""

    period: Period
    expected: dict[str, date] = field(default_factory=dict)  # each table, and the first day that it should report
    empty_days: list[Period] = field(default_factory=list)  # no table in the scope has anything
    absences: list[Absence] = field(default_factory=list)
    closures: list[Closure] = field(default_factory=list)
    has_ledger: bool = False
    purged: list[Period] = field(default_factory=list)  # at most one run, at the start


class _Sent(NamedTuple):
    first_day: date  # of any data
    last_logged: date | None
    last_time: datetime | None
    has_ledger: bool
    pits: list[str]


def survey(casino: Casino, scope: Scope, period: Period) -> Survey:
    """A dealer or a player is no part of it: a missing log names nobody."""
    return casino.once(_surveyed, Scope(shift=scope.shift, pit=scope.pit, table=scope.table), period)


def _surveyed(casino: Casino, scope: Scope, period: Period) -> Survey:
    store, file = casino.store, casino.file
    sent = _ever_sent(casino, period[1])
    found = Survey(period, _expected(file, scope, period, sent))
    found.has_ledger = any(each.has_ledger for each in sent.values())
    found.closures = [each for each in closures(store, period) if each.table in found.expected]
    closed = defaultdict(list)
    for closure in found.closures:
        if not closure.shift or closure.shift == scope.shift:
            closed[closure.table].append(closure.period)
    if (kept_from := store.value("SELECT max(before_day) FROM purges")) and kept_from > period[0]:
        found.purged = [(period[0], min(period[1], kept_from - DAY))]
    logged, anything = _runs(casino, period, list(found.expected))
    holes = {}
    for table, first in found.expected.items():
        if file.postings(table)[-1].audit:
            holes[table] = without((first, period[1]), [*logged[table], *closed[table]])
        elif table in sent:  # another game need not keep a log, but one that has reported should go on
            holes[table] = without((first, period[1]), [*anything[table], *closed[table]])
    found.empty_days = without(period, [*found.purged, *(run for runs in anything.values() for run in runs)])
    if found.expected and closed.keys() >= found.expected.keys():
        open_days = [run for table in closed for run in without(period, closed[table])]
        shut = without(period, open_days)
        found.empty_days = [run for empty in found.empty_days for run in without(empty, shut)]
    for table, runs in holes.items():
        for run in (part for hole in runs for part in without(hole, [*found.empty_days, *found.purged])):
            found.absences.append(
                _unlogged(table, run, sent.get(table), found.has_ledger and without(run, anything[table]) == [run])
            )
    found.absences += _gone_quiet(casino, found, sent)
    found.absences += _of_shifts(casino, scope, found)
    found.absences += [_of_gap(gap) for gap in casino.once(gaps_of, period) if _in_scope(file, gap, scope, found)]
    found.absences.sort(key=lambda each: (each.first_day, each.table))
    return found


def _ever_sent(casino: Casino, until: date) -> dict[str, _Sent]:
    rows = casino.store.execute(
        """SELECT "table", first_day, last_logged, last_time, has_ledger, coalesce(pits, [])
           FROM (SELECT "table", min(gaming_day) AS first_day, list(DISTINCT pit) AS pits,
                        bool_or(ledger_win IS NOT NULL AND gaming_day <= ?) AS has_ledger
                 FROM tray_rollups GROUP BY ALL)
           LEFT JOIN (SELECT "table", max(gaming_day) AS last_logged, max(last_time) AS last_time
                      FROM floor_rollups GROUP BY ALL) USING ("table")""",
        [until],
    )
    return {table: _Sent(*rest) for table, *rest in rows.fetchall()}


def _expected(file: CasinoFile, scope: Scope, period: Period, sent: dict[str, _Sent]) -> dict[str, date]:
    """A listed table should report from its first entry in the casino file, and any other from its first data."""
    expected = {}
    for table in [scope.table] if scope.table else sorted({*file.tables, *sent}):
        starts = [sent[table].first_day] if table in sent else []
        starts += [gaming_day(file.casino, posting.begins) for posting in file.tables.get(table, [])[:1]]
        first = max(min(starts, default=date.min), period[0])
        posted = [(gaming_day(file.casino, posting.begins), posting.pit) for posting in file.postings(table)]
        pits = [pit for day, pit in posted if day <= period[0]][-1:]
        pits += [pit for day, pit in posted if period[0] < day <= period[1]]
        if table not in file.tables and table in sent:
            pits += sent[table].pits
        if first <= period[1] and (not scope.pit or scope.pit in pits):
            expected[table] = first
    return expected


def _runs(casino: Casino, period: Period, tables: list[str]) -> tuple[dict[str, list[Period]], dict[str, list[Period]]]:
    """Each table's runs of days with a log, and with any data. A tray that stood idle needs no log."""
    rows = casino.store.execute(
        """SELECT "table", logged, min(gaming_day), max(gaming_day) FROM (
               SELECT *, gaming_day - (row_number() OVER (PARTITION BY "table", logged ORDER BY gaming_day))::INT AS run
               FROM (SELECT "table", gaming_day,
                            bool_or(hands IS NOT NULL) OR bool_and(ledger_win = 0 AND "drop" = 0) AS logged
                     FROM tray_rollups WHERE gaming_day BETWEEN ? AND ? AND "table" IN (SELECT unnest(?::TEXT[]))
                     GROUP BY ALL))
           GROUP BY "table", logged, run""",
        [*period, tables],
    )
    logged, anything = defaultdict(list), defaultdict(list)
    for table, has_log, first, last in rows.fetchall():
        anything[table].append((first, last))
        if has_log:
            logged[table].append((first, last))
    return logged, anything


def _unlogged(table: str, run: Period, sent: _Sent | None, no_ledger: bool) -> Absence:
    days = in_words(*run)
    if sent is None:
        message = f"{table} has never sent a log or a ledger row."
        return Absence(table, "never-sent", *run, message, whole_days=True, no_ledger=no_ledger)
    lacks = "no log and no ledger row" if no_ledger else "no log"
    if sent.last_logged and sent.last_logged < run[0]:
        message = f"{table} has gone silent: its last round was at {sent.last_time:%Y-%m-%d %H:%M}, and it has {lacks}"
        return Absence(table, "silent", *run, f"{message} for {days}.", whole_days=True, no_ledger=no_ledger)
    return Absence(table, "no-log", *run, f"{table} has {lacks} for {days}.", whole_days=True, no_ledger=no_ledger)


def _gone_quiet(casino: Casino, found: Survey, sent: dict[str, _Sent]) -> Iterator[Absence]:
    """Tables that stopped during the floor's latest day. Earlier ones have whole days missing to show for it."""
    latest = max((each.last_logged for each in sent.values() if each.last_logged), default=None)
    if latest and found.period[0] <= latest <= found.period[1]:
        for each in silent_tables(casino, minutes=casino.file.alerts.gap_minutes):
            if each.gaming_day == latest > sent[each.table].first_day and each.table in found.expected:
                message = f"{each.table} has gone silent: its last round was at {each.last_time:%Y-%m-%d %H:%M}."
                yield Absence(each.table, "silent", latest, latest, message)


def _of_shifts(casino: Casino, scope: Scope, found: Survey) -> Iterator[Absence]:
    """Shifts with hands and no ledger row, and those with a ledger row and no hands on a day that has a log."""
    if not found.has_ledger:
        return
    file = casino.file
    rows = casino.store.execute(
        """SELECT "table", gaming_day, shift, hands IS NULL FROM tray_rollups WHERE gaming_day BETWEEN ? AND ?
           QUALIFY bool_or(hands IS NOT NULL) OVER (PARTITION BY "table", gaming_day)
               AND (ledger_win IS NULL OR hands IS NULL AND (ledger_win <> 0 OR "drop" <> 0))
           ORDER BY gaming_day, "table", position""",
        found.period,
    )
    for table, day, shift, no_hands in rows.fetchall():
        if table not in found.expected or (scope.shift and shift not in (None, scope.shift)):
            continue
        when = str(day) if shift in (None, WHOLE_DAY) else f"the {shift} shift of {day}"
        if not no_hands:
            yield Absence(table, "no-ledger", day, day, f"{table} has hands and no ledger row for {when}.", shift)
        elif file.postings(table)[-1].audit:
            yield Absence(table, "no-hands", day, day, f"{table} has a ledger row and no hands for {when}.", shift)


def _in_scope(file: CasinoFile, gap: Gap, scope: Scope, found: Survey) -> bool:
    days = days_of((max(gap.first_day, found.period[0]), min(gap.last_day, found.period[1])))
    during = (overlap(gap.at.window, shift_window(file.casino, day, scope.shift)) for day in days)
    return gap.at.table in found.expected and (any(during) if scope.shift else bool(days))


def _of_gap(gap: Gap) -> Absence:
    message = f"The log of {gap.at.table} skips {gap.what} {gap.when}."
    return Absence(gap.at.table, "gap", gap.first_day, gap.last_day, message, rounds=gap.rounds or None)
