"""The rounds and hands behind any figure."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypedDict

import pyarrow as pa

from analytics.casino import Casino
from analytics.hold.slices import hands_source, play_source
from analytics.paging import EVERYTHING, Listing, Paging, streamed
from analytics.scope import Scope
from ingest.errors import PitwatchError
from ingest.model.ids import shown_id

STATUSES = ("judged", "unchecked", "void", "other-game", "pending")
MOST_SORTED = 100_000  # rounds. In any order but time, all of them are read to find one page.
_WHEN = ("time", "timed", "gaming_day", "shift")
_OF_ROUND = ("table", "round", *_WHEN, "pit", "dealer", "shoe", "dealer_cards", "status")
_OF_HANDS = ("hands", "bet", "win")
COLUMNS = ("round_id", *_OF_ROUND, *_OF_HANDS, "findings", "import_id", "line")
_SORTABLE = {name: f'"{name}"' for name in COLUMNS} | {"time": "instant"}
_ROLLED_UP = {None: "rounds", "judged": "judged_rounds", "void": "voids"}  # by status
_CURRENT = "all_rounds ANTI JOIN superseded USING (version)"


class ListedRound(TypedDict):
    round_id: str
    table: str
    round: str
    time: datetime
    timed: bool
    gaming_day: date
    shift: str
    pit: str | None
    dealer: str | None
    shoe: str | None
    dealer_cards: str | None
    status: str
    hands: int
    bet: Decimal
    win: Decimal
    findings: int
    import_id: int
    line: int


def parse_id(text: str) -> int | None:
    return int(text, 16) if re.fullmatch("[0-7][0-9a-fA-F]{15}", text) else None


@dataclass(frozen=True)
class RoundFilter:
    """An empty field means all, except that a pending round is listed only when it is asked for."""

    flagged: bool = False
    status: str | None = None
    import_id: int | None = None
    ids: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.status and self.status not in STATUSES:
            raise PitwatchError(f"there is no status {self.status!r}; choose from {', '.join(STATUSES)}")
        if wrong := [text for text in self.ids if parse_id(text) is None]:
            raise PitwatchError(f"{wrong[0]!r} is not a round's id, which is 16 hexadecimal digits")


ANY = RoundFilter()


class _Query:
    """With a player in the scope, the hands and money are that player's alone, so that they add up to their page."""

    def __init__(self, scope: Scope, which: RoundFilter, days: Collection[date] = ()) -> None:
        """`days` are all that need be read, where that is known."""
        self.scope, self.which = scope, which
        on_days = f" AND {on(days)}" if days else ""
        self.where, self.given = scope.where(without=("player",))
        of_hands, of_player = scope.where(without=("shift", "pit", "table", "dealer"))
        self.of_hands, self.given = of_hands + on_days, self.given | of_player
        self.found = f"now_findings WHERE {self.where}{on_days}"
        tests = [self.where + on_days, f"status = '{which.status}'" if which.status else "status <> 'pending'"]
        if scope.player:
            tests.append(f"version IN (SELECT version FROM {hands_source(scope)} WHERE {self.of_hands})")
        if which.flagged:
            tests.append(f"version IN (SELECT version FROM {self.found})")
        if which.import_id is not None:
            tests.append(f"(import_id = {which.import_id:d} OR by_import = {which.import_id:d})")
        if which.ids:
            tests.append(f"round_id IN ({', '.join(str(parse_id(text)) for text in which.ids)})")
        self.chosen = f"FROM {_CURRENT} WHERE {' AND '.join(tests)}"

    def counts(self, casino: Casino) -> dict[date, int]:
        """The rounds on each day that has any, oldest first. The roll-ups know most of these, and narrow the rest."""
        scope, which, source = self.scope, self.which, play_source(self.scope)

        def by_day(count: str, rows: str) -> dict[date, int]:
            sql = f"SELECT gaming_day, {count} AS n {rows} GROUP BY 1 HAVING n > 0 ORDER BY 1"
            return dict(casino.store.execute(sql, self.given).fetchall())

        if which == RoundFilter(flagged=True) and not scope.player:
            return by_day("count(DISTINCT version)", f"FROM {self.found}")
        if which.ids or which.status == "pending":
            return by_day("count(*)", self.chosen)
        counted = _ROLLED_UP.get(None if scope.player else which.status)
        days = by_day(f"sum({counted or 'rounds - judged_rounds - voids'})", f"FROM {source} WHERE {scope.where()[0]}")
        if which == ANY or (counted and not scope.player and which == RoundFilter(status=which.status)):
            return days
        within, known = set(days), {}
        if which.import_id is not None:
            within = _days_of_imports(casino, f"import_id = {which.import_id:d}", days)
            if which == RoundFilter(import_id=which.import_id) and not scope.player:
                shared = _days_of_imports(casino, f"import_id <> {which.import_id:d}", within)
                within, known = shared, {day: days[day] for day in within - shared}
        read = by_day("count(*)", _Query(scope, which, within).chosen) if within else {}
        return dict(sorted((known | read).items()))

    def sql(self, paging: Paging, versions: Collection[int] = ()) -> str:
        listed = ", ".join(f'"{name}"' for name in _OF_ROUND)
        only = _among(versions) if versions else "true"
        return f"""
            WITH chosen AS (SELECT round_id, version, instant, import_id, line, {listed} {self.chosen} AND {only})
            SELECT printf('%016x', round_id) AS round_id, {listed}, hands, money(bet) AS bet, money(win) AS win,
                   findings, import_id, line
            FROM (SELECT *, coalesce(found, 0) AS findings
                  FROM chosen JOIN ({self._played(only)}) USING (version) LEFT JOIN ({self._found()}) USING (version))
            {paging.sql(_SORTABLE, _ties(paging))}"""

    def versions(self, paging: Paging) -> str:
        """Just which rounds are on a page, read from no more columns than its order needs."""
        rows = f"({self.chosen})"
        if paging.sort in _OF_HANDS:
            played = self._played(f"version IN (SELECT version {self.chosen})")
            rows += f" JOIN ({played}) USING (version)"
        elif paging.sort == "findings":
            rows = f"(SELECT *, coalesce(found, 0) AS findings FROM {rows} LEFT JOIN ({self._found()}) USING (version))"
        return f"SELECT version, gaming_day FROM {rows} {paging.sql(_SORTABLE, _ties(paging))}"

    def _played(self, only: str) -> str:
        return f"""SELECT version, count(*) AS hands, sum(opening_bet)::BIGINT AS bet, sum(win)::BIGINT AS win
                   FROM {hands_source(self.scope)} WHERE {self.of_hands} AND {only} GROUP BY version"""

    def _found(self) -> str:
        return f"SELECT version, count(*) AS found FROM {self.found} GROUP BY version"


def _days_of_imports(casino: Casino, which: str, days: Collection[date]) -> set[date]:
    """With two days to spare, as a re-audit under another time zone moves rounds."""
    reached = casino.store.execute(
        f"""SELECT DISTINCT day FROM import_records, (SELECT unnest(?::DATE[]) AS day)
            WHERE {which} AND kind <> 'ledger' AND day BETWEEN first_day - 2 AND last_day + 2""",
        [list(days)],
    )
    return {day for (day,) in reached.fetchall()}


def _among(versions: Collection[int]) -> str:
    return f"version BETWEEN {min(versions)} AND {max(versions)} AND version IN ({', '.join(map(str, versions))})"


def _ties(paging: Paging) -> str:
    return "instant DESC, line DESC, version DESC" if paging.descending else "instant, line, version"


def on(days: Collection[date]) -> str:
    """SQL that lets DuckDB skip the blocks of other days."""
    listed = ", ".join(f"DATE '{day}'" for day in sorted(days))
    return f"gaming_day BETWEEN DATE '{min(days)}' AND DATE '{max(days)}' AND gaming_day IN ({listed})"


def _days_of_page(counts: dict[date, int], paging: Paging) -> tuple[list[date], Paging]:
    """In order of time, a page lies in a day or two. Gives those days, and the page's place in them."""
    if paging.sort not in (None, "time") or paging.limit is None:
        return list(counts), paging
    days, passed, skipped = [], 0, 0
    for day in sorted(counts, reverse=paging.descending):
        if passed + counts[day] <= paging.offset:
            skipped += counts[day]
        elif passed < paging.offset + paging.limit:
            days.append(day)
        passed += counts[day]
    return days, replace(paging, offset=paging.offset - skipped)


def count_rounds(casino: Casino, scope: Scope, which: RoundFilter = ANY) -> int:
    return sum(_Query(scope, which).counts(casino).values())


def rounds(casino: Casino, scope: Scope, which: RoundFilter = ANY, paging: Paging = EVERYTHING) -> Listing[ListedRound]:
    """Oldest first. `bet` is the original main bets, and `win` the house's over every wager."""
    store, query = casino.store, _Query(scope, which)
    with store.transaction():
        counts = query.counts(casino)
        total = sum(counts.values())
        if total > MOST_SORTED and paging.sort not in (None, "time"):
            raise PitwatchError(
                f"these {total:,} rounds can be sorted only by time; to sort by {paging.sort!r}, "
                f"narrow them to {MOST_SORTED:,} or fewer, or download them as CSV"
            )
        days, paging = _days_of_page(counts, paging)
        page = dict(store.execute(_Query(scope, which, days).versions(paging), query.given).fetchall()) if days else {}
        in_order = replace(paging, limit=None, offset=0)
        rows = (
            store.records(ListedRound, _Query(scope, which, {*page.values()}).sql(in_order, page), query.given)
            if page
            else []
        )
    return Listing(rows, COLUMNS, total)


def every_round(
    casino: Casino, scope: Scope, which: RoundFilter = ANY, paging: Paging = EVERYTHING
) -> Iterator[ListedRound]:
    """The same, for a download."""
    query = _Query(scope, which)
    return streamed(casino.store, query.sql(paging), query.given)


def round_table(casino: Casino, scope: Scope, which: RoundFilter = ANY) -> pa.Table:
    """The same, as columns."""
    query = _Query(scope, which)
    return casino.store.arrow(query.sql(EVERYTHING), query.given)


def hand_table(casino: Casino, scope: Scope) -> pa.Table:
    """The `hands` view."""
    where, given = scope.where()
    order = 'time, "table", file, min(line) OVER (PARTITION BY round_id), seat, spot, hand'
    return casino.store.arrow(f"FROM hands WHERE {where} ORDER BY {order}", given)


def rounds_by_id(casino: Casino, found: Sequence[Mapping[str, Any]]) -> list[ListedRound]:
    """Rows that have a stored `round_id`, `version` and `gaming_day`, as this module lists them, in the same order."""
    if not found:
        return []
    query = _Query(Scope(), ANY, {row["gaming_day"] for row in found})
    listed = {
        row["round_id"]: row
        for row in casino.store.records(ListedRound, query.sql(EVERYTHING, [r["version"] for r in found]))
    }
    return [listed[shown_id(row["round_id"])] for row in found]
