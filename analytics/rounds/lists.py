"""The rounds and hands behind any figure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from analytics.casino import Casino
from analytics.paging import EVERYTHING, Listing, Paging, Row, streamed
from analytics.scope import Scope
from ingest.errors import PitwatchError

STATUSES = ("judged", "unchecked", "void", "other-game", "pending")
_OF_ROUND = (
    "table",
    "round",
    "time",
    "timed",
    "gaming_day",
    "shift",
    "pit",
    "dealer",
    "shoe",
    "dealer_cards",
    "status",
)
_OF_HANDS = ("hands", "bet", "win")
COLUMNS = ("round_id", *_OF_ROUND, *_OF_HANDS, "findings", "import_id", "line")
_SORTABLE = {name: f'"{name}"' for name in COLUMNS} | {"time": "instant"}
_CURRENT = "round_versions ANTI JOIN superseded USING (version)"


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

    def __init__(self, scope: Scope, which: RoundFilter) -> None:
        where, self.given = scope.where(without=("player",))
        self.of_hands, of_player = scope.where(without=("shift", "pit", "table", "dealer"))
        self.given |= of_player
        tests = [where, f"status = '{which.status}'" if which.status else "status <> 'pending'"]
        if scope.player:
            tests.append(f"version IN (SELECT version FROM hand_versions WHERE {self.of_hands})")
        if which.flagged:
            tests.append("version IN (SELECT version FROM now_findings)")
        if which.import_id is not None:
            tests.append(f"{which.import_id:d} IN (import_id, by_import)")
        if which.ids:
            tests.append(f"round_id IN ({', '.join(str(parse_id(text)) for text in which.ids)})")
        self.chosen = f"FROM {_CURRENT} WHERE {' AND '.join(tests)}"

    def sql(self, paging: Paging) -> str:
        ties = "instant DESC, line DESC, version DESC" if paging.descending else "instant, line, version"
        stretch = paging.sql(_SORTABLE, ties)
        # Where it can be, the page is cut first, and only its rounds' hands are read.
        early = paging.limit is not None and paging.sort not in (*_OF_HANDS, "findings")
        listed = ", ".join(f'"{name}"' for name in _OF_ROUND)
        return f"""
            WITH chosen AS (
                SELECT round_id, version, instant, import_id, line, {listed} {self.chosen} {stretch if early else ""}
            ), played AS (
                SELECT version, count(*) AS hands, sum(opening_bet)::BIGINT AS bet, sum(win)::BIGINT AS win
                FROM hand_versions WHERE {self.of_hands} AND version IN (SELECT version FROM chosen) GROUP BY version
            ), found AS (SELECT version, count(*) AS found FROM now_findings GROUP BY version)
            SELECT printf('%016x', round_id) AS round_id, {listed}, hands, money(bet) AS bet, money(win) AS win,
                   findings, import_id, line
            FROM (SELECT *, coalesce(found, 0) AS findings FROM chosen JOIN played USING (version)
                  LEFT JOIN found USING (version) {"" if early else stretch})
            {paging.order(_SORTABLE, ties)}"""


def rounds(casino: Casino, scope: Scope, which: RoundFilter = ANY, paging: Paging = EVERYTHING) -> Listing:
    """Oldest first. `bet` is the original main bets, and `win` the house's over every wager."""
    query = _Query(scope, which)
    total = casino.store.value(f"SELECT count(*) {query.chosen}", query.given)
    return Listing(casino.store.rows(query.sql(paging), query.given) if total else [], COLUMNS, total)


def every_round(casino: Casino, scope: Scope, which: RoundFilter = ANY, paging: Paging = EVERYTHING) -> Iterator[Row]:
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


def rounds_by_id(casino: Casino, found: list[dict[str, Any]]) -> list[Row]:
    """Rows that have a stored `round_id` and a `gaming_day`, as this module lists them and in the same order."""
    if not found:
        return []
    days, ids = [row["gaming_day"] for row in found], tuple(f"{row['round_id']:016x}" for row in found)
    query = _Query(Scope(min(days), max(days)), RoundFilter(ids=ids))
    listed = {row["round_id"]: row for row in casino.store.rows(query.sql(EVERYTHING), query.given)}
    return [listed[text] for text in ids if text in listed]
