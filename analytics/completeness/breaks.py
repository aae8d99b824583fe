"""Places where a table's log may be broken: round or shoe numbers that it skips, and time that it cannot account for.

The breaks inside a gaming day are tallied at import. Those between one logged day and the next are found here.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal

from analytics.completeness.spans import DAY, Period, Window
from analytics.derived.tallies.numbering import QUICKEST_ROUND, QUICKEST_SHOE
from ingest.warehouse.store import Store

Basis = Literal["rounds", "shoes", "time"]
HABIT_DAYS = 7
_NUMBER = "try_cast(regexp_extract(round, '[0-9]+$') AS INT64)"


@dataclass(frozen=True)
class Break:
    table: str
    day_before: date  # of the last round before it
    day: date  # of the first round after it
    since: datetime
    until: datetime
    round_id: int  # the first round after it
    basis: Basis
    first_number: int | None = None  # the rounds or shoes that are skipped
    last_number: int | None = None

    @property
    def window(self) -> Window:
        return self.since, self.until

    @property
    def skipped(self) -> int:
        """How many rounds or shoes."""
        return 0 if self.first_number is None or self.last_number is None else self.last_number - self.first_number + 1

    @property
    def whole_days(self) -> Period | None:
        return (self.day_before + DAY, self.day - DAY) if self.day - self.day_before > DAY else None


@dataclass(frozen=True)
class _Series:
    """Round or shoe numbers on two logged days that follow each other."""

    began: int | None  # the earlier day's first
    stopped: int | None
    resumed: int | None

    @property
    def runs_on(self) -> bool:
        return self.stopped is not None and self.resumed == self.stopped + 1

    def skips(self, most: int) -> tuple[int, int] | None:
        """`most` is how many could have been dealt in the time. A larger jump is a fresh series."""
        if self.began is None or self.stopped is None or self.resumed is None:
            return None
        if self.resumed < self.stopped and self.began <= 1:  # it starts from 1 each day
            return (1, self.resumed - 1) if 1 < self.resumed <= most + 1 else None
        by_hundreds = self.began % 100 <= 1 and self.resumed % 100 <= 1
        missing = self.resumed - self.stopped - 1
        return (self.stopped + 1, self.resumed - 1) if 0 < missing <= most and not by_hundreds else None


def breaks(store: Store, period: Period, least_pause: timedelta) -> list[Break]:
    """Those that touch the period, at any table, in order of table and time."""
    inside = store.records(
        Break,
        """SELECT "table", gaming_day AS day_before, gaming_day AS day, since, time AS until,
                  round_id, basis, first_number, last_number
           FROM round_gaps WHERE $first::DATE - gaming_day <= $habit AND gaming_day - $last::DATE <= 1""",
        {"first": period[0], "last": period[1], "habit": HABIT_DAYS},
    )
    pauses = defaultdict(list)
    for each in inside:
        if each.basis == "time":
            pauses[each.table].append(each)
    found = [
        each
        for each in inside
        if period[0] <= each.day <= period[1]
        and (each.basis != "time" or (each.until - each.since >= least_pause and not _usual(each, pauses[each.table])))
    ]
    found = _not_dealt_elsewhere(store, [*found, *_between_days(store, period)])
    return sorted(found, key=lambda each: (each.table, each.until, each.since, each.first_number or 0))


def _usual(pause: Break, others: list[Break]) -> bool:
    """The table was also at rest at that hour in the week before, or on the day after."""
    middle = pause.since + (pause.until - pause.since) / 2
    return any(
        other.since <= middle + (other.day - pause.day) <= other.until
        for other in others
        if other.day != pause.day and -HABIT_DAYS <= (other.day - pause.day).days <= 1
    )


def _between_days(store: Store, period: Period) -> list[Break]:
    rows = store.execute(
        """SELECT "table", lag(gaming_day) OVER turn AS day_before, gaming_day, lag(last_time) OVER turn, first_time,
                  first_round, coalesce(by_shoe, lag(by_shoe) OVER turn, false) AS afresh,
                  lag(first_number) OVER turn, lag(last_number) OVER turn AS stopped, first_number,
                  lag(first_shoe) OVER turn, lag(last_shoe) OVER turn, first_shoe
           FROM table_days WHERE gaming_day >= (
               SELECT coalesce(min(day), $first) FROM (
                   SELECT max(gaming_day) FILTER (gaming_day < $first) AS day FROM table_days
                   GROUP BY "table" HAVING max(gaming_day) >= $first))
           WINDOW turn AS (PARTITION BY "table" ORDER BY gaming_day, first_time, first_number)
           QUALIFY day_before < gaming_day AND gaming_day >= $first AND day_before <= $last
               AND (afresh OR coalesce(first_number <> stopped + 1, true))
               AND (first_number > 1 OR first_shoe > 1 OR gaming_day - day_before > 1)""",
        {"first": period[0], "last": period[1]},
    ).fetchall()
    found = []
    for table, before, day, since, until, round_id, by_shoe, *numbers in rows:
        seam = Break(table, before, day, since, until, round_id, "time")
        if judged := _judged(seam, by_shoe, _Series(*numbers[:3]), _Series(*numbers[3:])):
            found.append(judged)
    return found


def _judged(seam: Break, by_shoe: bool, rounds: _Series, shoes: _Series) -> Break | None:
    """Where the numbers cannot tell, only days with no log at all are a break: tables close overnight."""
    wait = (seam.until - seam.since) // timedelta(microseconds=1)
    if not by_shoe and (skipped := rounds.skips(wait // QUICKEST_ROUND)):
        return replace(seam, basis="rounds", first_number=skipped[0], last_number=skipped[1])
    if skipped := shoes.skips(wait // QUICKEST_SHOE):
        return replace(seam, basis="shoes", first_number=skipped[0], last_number=skipped[1])
    if by_shoe and rounds.resumed and not rounds.runs_on and (place := rounds.resumed % 100) > 1:
        in_same_shoe = rounds.stopped is not None and shoes.resumed is not None and shoes.resumed == shoes.stopped
        first = (rounds.stopped or 0) + 1 if in_same_shoe else rounds.resumed - place + 1
        if first < rounds.resumed:
            return replace(seam, basis="rounds", first_number=first, last_number=rounds.resumed - 1)
    return seam if seam.whole_days and not (rounds.runs_on or shoes.runs_on) else None


def _not_dealt_elsewhere(store: Store, found: list[Break]) -> list[Break]:
    """Where tables share one series, another table has the first number skipped, and none has the one before it."""
    numbered = {each: first for each in found if each.basis == "rounds" and (first := each.first_number or 0) > 1}
    if not numbered:
        return found
    # Reading the rounds is slow, so do it only where another table's numbers have no order, or take up at that one.
    takers = _Numbers(
        store,
        """FROM (SELECT first_number AS number, gaming_day, "table" FROM table_days
                 UNION SELECT last_number + 1, gaming_day, "table" FROM round_gaps WHERE last_number IS NOT NULL)""",
        numbered,
    )
    doubtful = {each: first for each, first in numbered.items() if takers.has(each, first) or takers.has(each, None)}
    if not doubtful:
        return found
    dealt = _Numbers(store, f'SELECT DISTINCT {_NUMBER} AS number, gaming_day, "table" FROM now_rounds', doubtful)
    shared = {each for each, first in doubtful.items() if dealt.has(each, first) and not dealt.has(each, first - 1)}
    return [each for each in found if each not in shared]


class _Numbers:
    """Which tables have the first number that each break skips, or the one before it, around its days."""

    def __init__(self, store: Store, select: str, firsts: dict[Break, int]) -> None:
        rows = store.execute(
            f"""{select} WHERE gaming_day BETWEEN ?::DATE - 1 AND ?
                AND (number IS NULL OR number IN (SELECT unnest(?)))""",
            [
                min(each.day_before for each in firsts),
                max(each.day for each in firsts),
                list({first - back for first in firsts.values() for back in (0, 1)}),
            ],
        )
        self._places = defaultdict(list)
        for number, day, table in rows.fetchall():
            self._places[number].append((day, table))

    def has(self, at: Break, number: int | None) -> bool:
        """Whether another table does."""
        return any(table != at.table and at.day_before - DAY <= day <= at.day for day, table in self._places[number])
