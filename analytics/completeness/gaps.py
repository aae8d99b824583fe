"""Gaps in the logs: each break that lost rounds, with the days that it covers and what it explains in the ledger."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from analytics.casino import Casino
from analytics.completeness.breaks import Break, breaks
from analytics.completeness.closures import Closure, closures
from analytics.completeness.spans import Period, in_words, overlap, shift_window, without
from analytics.words import counted
from ingest.config.casino_file import CasinoFile, Property
from ingest.warehouse.store import Store

A_SHIFT_OF_ROUNDS = 10  # fewer cannot be all of a shift that the record lacks
WIDEST_SWING = 5  # in average bets, times the root of the number of rounds
FASTEST_PACE = timedelta(seconds=15)
SLIVER = timedelta(minutes=10)  # a gap that reaches no further than this into a day is not dated on it


class Symptom(NamedTuple):
    """A tray that differs from its hands, a drop with no hands, or an opener that differs from the closer before."""

    kind: Literal["tray", "no-hands", "opener"]
    table: str
    day: date
    shift: str | None
    cents: int  # the difference, or the drop


@dataclass(frozen=True)
class Gap:
    at: Break
    first_day: date
    last_day: date
    symptoms: tuple[Symptom, ...]

    @property
    def rounds(self) -> int:
        """How many are known by their numbers to be missing."""
        return self.at.skipped if self.at.basis == "rounds" else 0

    @property
    def what(self) -> str:
        """Such as "12 rounds (7 to 18)"."""
        at = self.at
        if at.basis != "time":
            numbers = " to ".join(map(str, dict.fromkeys((at.first_number, at.last_number))))
            return f"{counted(at.skipped, at.basis[:-1])} ({numbers})"
        if at.whole_days:
            return counted((at.day - at.day_before).days - 1, "day")
        hours, minutes = divmod((at.until - at.since) // timedelta(minutes=1), 60)
        return " ".join(counted(*part) for part in ((hours, "hour"), (minutes, "minute")) if part[0])

    @property
    def when(self) -> str:
        since, until = self.at.window
        if since == until:
            return f"on {in_words(self.first_day, self.last_day)}"
        day = "" if since.date() == until.date() else f"{until.date()} "
        return f"between {since:%Y-%m-%d %H:%M} and {day}{until:%H:%M}"


class _Tray(NamedTuple):
    table: str
    day: date
    shift: str | None
    drop: int | None
    ledger_win: int | None
    win: int | None
    round_bet: float | None  # the average, at the table that day


class _Count(NamedTuple):
    table: str
    day: date
    shift: str | None
    opener: int
    closer: int


def gaps(store: Store, file: CasinoFile, period: Period) -> list[Gap]:
    """Every gap whose break touches the period. The days that it covers may still lie outside."""
    found = breaks(store, period, timedelta(minutes=file.alerts.gap_minutes))
    if any(each.basis == "time" for each in found):
        closed = closures(store)
        found = [each for each in found if each.basis != "time" or not _was_closed(file.casino, each, closed)]
    if not found:
        return []
    trays, counts = _ledgers(store, found)
    told = []
    for table, of_table in groupby(found, lambda each: each.table):
        own = list(of_table)
        symptoms = _symptoms(file.casino, own, trays[table], counts[table])
        for each in own:
            if each.basis != "time" or _lost_time(file.casino, each, symptoms[each], trays[table]):
                told.append(Gap(each, *_days_covered(file.casino, each, symptoms[each]), tuple(symptoms[each])))
    return told


def gaps_of(casino: Casino, period: Period) -> list[Gap]:
    """`gaps` under the casino file in force."""
    return gaps(casino.store, casino.file, period)


def _was_closed(casino: Property, at: Break, closed: list[Closure]) -> bool:
    own = [closure for closure in closed if closure.table == at.table]
    if at.whole_days:
        return not without(at.whole_days, [closure.period for closure in own if not closure.shift])
    return any(closure.meets(casino, at.window) for closure in own)


def _lost_time(casino: Property, at: Break, symptoms: list[Symptom], trays: list[_Tray]) -> bool:
    """With no numbers to go by, the ledger decides. A long pause inside a day counts unless a tray clears it."""
    if at.whole_days:
        return any(symptom.kind == "opener" for symptom in symptoms)
    counted_then = (
        tray.ledger_win is not None and overlap(at.window, shift_window(casino, tray.day, tray.shift)) for tray in trays
    )
    return bool(symptoms) or not any(counted_then)


def _ledgers(store: Store, found: list[Break]) -> tuple[dict[str, list[_Tray]], dict[str, list[_Count]]]:
    """Each table's trays and counts, on the days around its breaks."""
    spans = sorted({(each.table, each.day_before, each.day) for each in found})
    given = dict(zip(("tables", "firsts", "lasts"), map(list, zip(*spans, strict=True)), strict=True))
    around = f"""SEMI JOIN (SELECT unnest($tables) AS name, unnest($firsts) AS a, unnest($lasts) AS z)
                 ON "table" = name AND gaming_day BETWEEN a AND z
                 WHERE gaming_day BETWEEN '{min(given["firsts"])}' AND '{max(given["lasts"])}'"""
    trays: dict[str, list[_Tray]] = defaultdict(list)
    counts: dict[str, list[_Count]] = defaultdict(list)
    for count in store.records(
        _Count,
        f"""SELECT "table", gaming_day AS day, shift, opener, closer FROM ledger_rollups {around}
            ORDER BY gaming_day, position""",
        given,
    ):
        counts[count.table].append(count)
    if counts:
        for tray in store.records(
            _Tray,
            f"""SELECT "table", gaming_day AS day, shift, "drop", ledger_win, win, round_bet
                FROM (FROM tray_rollups {around} AND (win IS NOT NULL OR hands IS NULL))
                LEFT JOIN (SELECT "table", gaming_day, sum(bet) / sum(rounds) AS round_bet
                           FROM floor_rollups {around} GROUP BY ALL) USING ("table", gaming_day)
                ORDER BY gaming_day, position""",
            given,
        ):
            trays[tray.table].append(tray)
    return trays, counts


def _most_rounds(at: Break) -> int:
    return at.skipped if at.basis == "rounds" else (at.until - at.since) // FASTEST_PACE


def _could_hide_a_shift(at: Break) -> bool:
    return bool(at.whole_days) or _most_rounds(at) >= A_SHIFT_OF_ROUNDS


def _symptoms(
    casino: Property, own: list[Break], trays: list[_Tray], counts: list[_Count]
) -> dict[Break, list[Symptom]]:
    """Each goes to the largest break in its time. A difference too large for the missing rounds is not theirs."""
    symptoms: dict[Break, list[Symptom]] = defaultdict(list)
    for tray in trays:
        if tray.ledger_win is None or (tray.ledger_win == (tray.win or 0) and (tray.win is not None or not tray.drop)):
            continue
        window = shift_window(casino, tray.day, tray.shift)
        if not (during := [each for each in own if overlap(each.window, window)]):
            continue
        largest, difference = max(during, key=_most_rounds), tray.ledger_win - (tray.win or 0)
        if tray.win is None and tray.drop and tray.drop > 0:
            if _could_hide_a_shift(largest):
                symptoms[largest].append(Symptom("no-hands", tray.table, tray.day, tray.shift, tray.drop))
        elif abs(difference) <= WIDEST_SWING * (tray.round_bet or 0) * math.sqrt(sum(map(_most_rounds, during))):
            symptoms[largest].append(Symptom("tray", tray.table, tray.day, tray.shift, difference))
    for before, after in pairwise(counts):
        uncounted = shift_window(casino, before.day, before.shift)[1], shift_window(casino, after.day, after.shift)[0]
        if after.opener == before.closer or uncounted[0] >= uncounted[1]:
            continue
        during = [each for each in own if overlap(each.window, uncounted) and _could_hide_a_shift(each)]
        if during := [each for each in during if each.day_before <= before.day and after.day <= each.day]:
            symptom = Symptom("opener", after.table, after.day, after.shift, after.opener - before.closer)
            symptoms[max(during, key=_most_rounds)].append(symptom)
    return symptoms


def _days_covered(casino: Property, at: Break, symptoms: list[Symptom]) -> Period:
    """The days with no log, and those whose trays show the loss. With neither, each day that its time runs into.

    A few rounds, or those that open a series, go to the day on which the log resumes.
    """
    days = [*(at.whole_days or ()), *(symptom.day for symptom in symptoms if symptom.kind != "opener")]
    if not days and at.day_before < at.day and at.first_number != 1 and _could_hide_a_shift(at):
        turn = shift_window(casino, at.day)[0]
        days = [at.day_before] * (turn - at.since > SLIVER) + [at.day] * (at.until - turn > SLIVER)
    return (min(days), max(days)) if days else (at.day, at.day)
