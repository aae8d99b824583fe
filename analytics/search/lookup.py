"""One box for everything: a round, table, dealer or player, or a table and a rough time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from analytics.casino import Casino
from analytics.rounds.lists import on, parse_id, rounds_by_id
from analytics.scope import Scope
from analytics.search.rough_time import RoughTime, rough_time
from ingest.logs.rows import Row

MOST = 40  # of each kind of result
LONGEST_QUERY = 300
NEAR = 30 * 60  # seconds
RECENT_DAYS, EACH_DAY, ON_ONE_DAY = 7, 5, 15
_DAY = 24 * 3600


def search(casino: Casino, query: str) -> Row:
    """`reading` says how a time was understood. Rounds found by time have `seconds_off`, and the nearest come first."""
    text = " ".join(query[:LONGEST_QUERY].split())
    found: Row = {
        "query": text,
        "reading": None,
        "tables": [],
        "dealers": [],
        "players": [],
        "alerts": [],
        "rounds": [],
    }
    if not text:
        return found
    with casino.store.transaction():
        found |= {f"{kind}s": _names(casino, kind, text) for kind in ("table", "dealer", "player")}
        if re.fullmatch("[0-9a-fA-F]{6,12}", text):
            sql = "SELECT id, title, severity, message FROM now_alerts WHERE starts_with(id, ?) ORDER BY id LIMIT ?"
            found["alerts"] = casino.store.rows(sql, [text.lower(), MOST])
        return found | _rounds(casino, text)


def _names(casino: Casino, kind: str, text: str) -> list[Row]:
    """Those that hold the text, whatever its case, an exact match first."""
    source, text = "player_rollups" if kind == "player" else "floor_rollups", _without_word(kind, text)
    return casino.store.rows(
        f"""SELECT "{kind}" AS name, sum(hands) AS hands, max(gaming_day) AS last_day,
                   lower(name) = lower($text) AS exact
            FROM {source} WHERE contains(lower("{kind}"), lower($text))
            GROUP BY 1 ORDER BY exact DESC, length(name), name LIMIT {MOST}""",
        {"text": text},
    )


def _without_word(word: str, text: str) -> str:
    return re.sub(rf"^{word} (?=.)", "", text, flags=re.IGNORECASE)


def _places(casino: Casino, text: str) -> Iterator[tuple[Scope, str]]:
    """Each table or dealer named, the longest name first, with the rest of the text. Lastly the whole floor."""
    for kind in ("table", "dealer"):
        sql = f"""FROM (SELECT DISTINCT "{kind}" AS name FROM floor_rollups)
                  WHERE contains(lower(?), lower(name)) ORDER BY length(name) DESC, name"""
        for row in casino.store.rows(sql, [text]):
            named = re.search(rf"(?:^| )(?:{kind} )?{re.escape(row['name'])}(?:[ ,]+|$)", text, re.IGNORECASE)
            if named and (rest := f"{text[: named.start()]} {text[named.end() :]}".strip()):
                yield Scope.of(**{kind: row["name"]}), rest
    yield Scope(), text


def _rounds(casino: Casino, text: str) -> Row:
    if found := _by_id(casino, _without_word("round", text)):
        return {"rounds": found}
    today = datetime.now(ZoneInfo(casino.file.casino.timezone)).date()
    latest = casino.store.value("SELECT max(gaming_day) FROM floor_rollups") or today
    for scope, rest in _places(casino, text):
        if when := rough_time(rest, today, latest):
            found = _by_time(casino, scope, when)
            near = any(abs(row.get("seconds_off", 0)) <= NEAR for row in found)
            reading = {"table": scope.table, "dealer": scope.dealer, "days": when.days, "times": when.times}
            return {"reading": reading | {"near": near}, "rounds": found}
        if found := _matching(casino, scope, "round = $round", round=_without_word("round", rest).removeprefix("#")):
            return {"rounds": found}
    return {}


def _matching(casino: Casino, scope: Scope, test: str, order: str = "instant DESC, line", **given: object) -> list[Row]:
    where, parameters = scope.where()
    sql = f"SELECT round_id, version, gaming_day FROM now_rounds WHERE {where} AND {test} ORDER BY {order} LIMIT {MOST}"
    return rounds_by_id(casino, casino.store.rows(sql, parameters | given))


def _by_id(casino: Casino, text: str) -> list[Row]:
    """A round's id or its first eight or more digits, or the id of one of its findings."""
    if not re.fullmatch("[0-9a-fA-F]{8,16}", text):
        return []
    low, high = parse_id(text.ljust(16, "0")), parse_id(text.ljust(16, "f"))
    if of_finding := casino.store.value("SELECT round_id FROM now_findings WHERE id = ?", [text.lower()]):
        low = high = of_finding
    return [] if low is None else _matching(casino, Scope(), f"round_id BETWEEN {low} AND {high}")


def _by_time(casino: Casino, scope: Scope, when: RoughTime) -> list[Row]:
    if not when.times:
        days = [replace(scope, first_day=day, last_day=day) for day in when.days]
        return [row for day in days for row in _matching(casino, day, "true", "instant, line")]
    found = []
    for occasion in _occasions(casino, scope, when):
        found += occasion[: ON_ONE_DAY if when.days else EACH_DAY]
    off = {f"{row['round_id']:016x}": row["seconds_off"] for row in found}
    return [row | {"seconds_off": off[row["round_id"]]} for row in rounds_by_id(casino, found)]


def _occasions(casino: Casino, scope: Scope, when: RoughTime) -> list[list[Row]]:
    """The rounds near the time on each day, latest day first; or if none is near, the nearest that there are."""
    where, given = scope.where()
    days: list[date] = [*when.days]
    if not days:
        sql = f"SELECT DISTINCT gaming_day FROM floor_rollups WHERE {where} ORDER BY 1 DESC LIMIT {RECENT_DAYS}"
        days = [row["gaming_day"] for row in casino.store.rows(sql, given)]
    # A time after midnight falls on the calendar day after its gaming day, and people name either.
    starts = casino.file.casino.gaming_day_starts
    moments = {
        datetime.combine(day + timedelta(later), clock)
        for day in days
        for clock in when.times
        for later in range(1 + (clock < starts))
    }
    if not moments:
        return []
    nearest = casino.store.rows(
        f"""SELECT round_id, version, gaming_day, moment, date_diff('second', moment, time) AS seconds_off
            FROM now_rounds JOIN (SELECT unnest($moments) AS moment)
              ON abs(date_diff('second', moment, time)) < {_DAY // 2}
            WHERE {where} AND timed AND {on(_around(days))}
            QUALIFY row_number() OVER (PARTITION BY moment ORDER BY abs(seconds_off), instant) <= {ON_ONE_DAY}
            ORDER BY moment DESC, abs(seconds_off), instant""",
        given | {"moments": sorted(moments)},
    )
    occasions = [list(rows) for _, rows in groupby(nearest, lambda row: row["moment"])]
    near = [rows for rows in occasions if abs(rows[0]["seconds_off"]) <= NEAR]
    return near or sorted(occasions, key=lambda rows: abs(rows[0]["seconds_off"]))[:1]


def _around(days: list[date]) -> set[date]:
    return {day + timedelta(step) for day in days for step in (-1, 0, 1)}
