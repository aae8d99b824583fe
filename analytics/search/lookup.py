"""One box for everything: a round, table, dealer or player, or a place and a rough time."""

import re
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import NamedTuple, TypedDict, cast

from analytics.casino import Casino
from analytics.rounds.lists import ListedRound, on, parse_id, rounds_by_id
from analytics.search.place import Place, places, tables_numbered
from analytics.search.rough_time import RoughTime, rough_time, without_filler
from ingest.model.ids import shown_id

MOST = 40  # of each kind of result, unless more are asked for
MOST_ASKED = 1000
LONGEST_QUERY = 300
NEAR = 30 * 60  # seconds
RECENT_DAYS, EACH_DAY, ON_ONE_DAY = 7, 5, 15
_DAY = 24 * 3600


class Name(TypedDict):
    name: str
    hands: int
    last_day: date
    exact: bool


class FoundAlert(TypedDict):
    id: str
    title: str
    severity: str
    message: str


class FoundRound(ListedRound, total=False):
    seconds_off: int  # from the time asked for


class Reading(TypedDict):
    """How the text was understood."""

    table: str | None
    tables: tuple[str, ...]
    dealer: str | None
    player: str | None
    seat: int | None
    shift: str | None
    codes: tuple[str, ...]
    days: tuple[date, ...]
    times: tuple[time, ...]
    between: tuple[time, time] | None
    near: bool


class Found(TypedDict):
    query: str
    reading: Reading | None
    tables: list[Name]
    dealers: list[Name]
    players: list[Name]
    alerts: list[FoundAlert]
    rounds: list[FoundRound]
    totals: dict[str, int]  # how many there are of each list, before it was cut


class _Rounds(NamedTuple):
    rounds: list[FoundRound]
    total: int
    reading: Reading | None = None


class _Near(TypedDict):
    round_id: int
    version: int
    gaming_day: date
    moment: datetime
    seconds_off: int
    within: int


def search(casino: Casino, query: str, most: int = MOST, now: datetime | None = None) -> Found:
    """Rounds found by time come nearest first. `now` is the casino's local time, which "tonight" depends on."""
    text = " ".join(query[:LONGEST_QUERY].encode(errors="replace").decode().split())
    if not text:
        return Found(query="", reading=None, tables=[], dealers=[], players=[], alerts=[], rounds=[], totals={})
    now = now or casino.local_now
    with casino.store.transaction():
        tables, dealers, players = (_names(casino, kind, text) for kind in ("table", "dealer", "player"))
        alerts = []
        if re.fullmatch("[0-9a-fA-F]{6,12}", name := _without_word("alert", text)):
            sql = "SELECT id, title, severity, message FROM alert_records WHERE starts_with(id, ?) ORDER BY id"
            alerts = casino.store.records(FoundAlert, sql, [name.lower()])
        rounds, total, reading = _rounds(casino, text, most, now)
    totals = {"tables": len(tables), "dealers": len(dealers), "players": len(players), "alerts": len(alerts)}
    return Found(
        query=text,
        reading=reading,
        tables=tables[:most],
        dealers=dealers[:most],
        players=players[:most],
        alerts=alerts[:most],
        rounds=rounds,
        totals=totals | {"rounds": total},
    )


def in_words(reading: Reading) -> str:
    """Such as "At BJ03, seat 2, from 18:00 to 06:00 on 2026-03-16."."""
    parts = [f"At {' or '.join(reading['tables']) or 'any table'}"]
    named = {"seat": reading["seat"], "dealt by": reading["dealer"], "player": reading["player"]}
    parts += [f"{label} {value}" for label, value in named.items() if value is not None]
    parts += [f"the {reading['shift']} shift"] if reading["shift"] else []
    codes, days = reading["codes"], reading["days"]
    parts += ["with a finding" + f" of {' or '.join(codes)}" * (len(codes) < 3)] if codes else []
    when = f"on {' or '.join(map(str, days)) or 'each of the latest days'}"
    when = f"on each day from {min(days)} to {max(days)}" if len(days) > 2 else when
    if reading["times"]:
        when = f"nearest to {' or '.join(f'{each:%H:%M}' for each in reading['times'])} {when}"
    elif between := reading["between"]:
        when = f"from {between[0]:%H:%M} to {between[1]:%H:%M} {when}"
    return ", ".join([*parts, when]) + "."


def _names(casino: Casino, kind: str, text: str) -> list[Name]:
    """Those that hold the text, whatever its case, an exact match first."""
    meant = list(tables_numbered(casino, text)) if kind == "table" else []
    source, part = "player_rollups" if kind == "player" else "floor_rollups", _without_word(kind, text)
    # "table 3" is BJ03, and not also BJ13 and BJ30.
    holds = "false" if meant and part != text else f'contains(lower("{kind}"), lower($part))'
    return casino.store.records(
        Name,
        f"""SELECT "{kind}" AS name, sum(hands) AS hands, max(gaming_day) AS last_day,
                   lower(name) = lower($part) OR list_contains($meant::TEXT[], name) AS exact
            FROM {source} WHERE {holds} OR list_contains($meant::TEXT[], "{kind}")
            GROUP BY 1 ORDER BY exact DESC, length(name), name""",
        {"part": part, "meant": meant},
    )


def _without_word(word: str, text: str) -> str:
    return re.sub(rf"^{word} (?=.)", "", text, flags=re.IGNORECASE)


def _rounds(casino: Casino, text: str, most: int, now: datetime) -> _Rounds:
    if (by_id := _by_id(casino, _without_word("finding", _without_word("round", text)), most)).total:
        return by_id
    starts = casino.file.casino.gaming_day_starts
    today = now.date() - timedelta(now.time() < starts)
    latest = casino.store.value("SELECT max(gaming_day) FROM floor_rollups") or today
    for place, rest in places(casino, text):
        if when := rough_time(rest, today, latest, now):
            return _read(place, when, _by_time(casino, place, when, most))
        name = re.sub(r"^(?:(?:round|hand|game) ?)?(?:#|no\.? |number )?", "", rest, flags=re.IGNORECASE)
        name = re.sub(r" (?:at|on|of)$", "", name, flags=re.IGNORECASE)
        if name and (found := _matching(casino, place, most, "round = $round", round=name)).total:
            return found
        named = sum(map(bool, (place.tables, place.dealer, place.player, place.seat, place.shift)))
        if not without_filler(rest) and (named > 1 or (named and rest) or place.codes):
            return _read(place, RoughTime((), ()), _matching(casino, place, most, days=_recent(casino, place)))
    return _Rounds([], 0)


def _read(place: Place, when: RoughTime, found: _Rounds) -> _Rounds:
    between = when.span and ((datetime.min + when.span[0]).time(), (datetime.min + when.span[1]).time())
    reading = Reading(
        table=place.tables[0] if len(place.tables) == 1 else None,
        tables=place.tables,
        dealer=place.dealer,
        player=place.player,
        seat=place.seat,
        shift=place.shift,
        codes=place.codes,
        days=when.days,
        times=when.times,
        between=between,
        near=any(abs(row.get("seconds_off", 0)) <= NEAR for row in found.rounds),
    )
    return found._replace(reading=reading)


def _matching(
    casino: Casino,
    place: Place,
    most: int,
    test: str = "true",
    order: str = "instant DESC, line",
    days: list[date] | None = None,
    **given: object,
) -> _Rounds:
    if days == []:
        return _Rounds([], 0)
    where, parameters = place.where(on(days) if days else "true")
    found = casino.store.rows(
        f"""SELECT round_id, version, gaming_day, count(*) OVER () AS total FROM now_rounds
            WHERE {where} AND {test} ORDER BY {order} LIMIT {most:d}""",
        parameters | given,
    )
    return _Rounds(cast(list[FoundRound], rounds_by_id(casino, found)), found[0]["total"] if found else 0)


def _by_id(casino: Casino, text: str, most: int) -> _Rounds:
    """A round's id or its first eight or more digits, or the id of one of its findings."""
    if not re.fullmatch("[0-9a-fA-F]{8,16}", text):
        return _Rounds([], 0)
    low, high = parse_id(text.ljust(16, "0")), parse_id(text.ljust(16, "f"))
    if of_finding := casino.store.value("SELECT round_id FROM now_findings WHERE id = ?", [text.lower()]):
        low = high = of_finding
    return _Rounds([], 0) if low is None else _matching(casino, Place(), most, f"round_id BETWEEN {low} AND {high}")


def _recent(casino: Casino, place: Place) -> list[date]:
    """The latest days with play there."""
    where, given = Place(place.tables, place.dealer, shift=place.shift).where()
    source = "floor_rollups WHERE"
    if place.player:
        source, given = "player_rollups WHERE player = $player AND", given | {"player": place.player}
    sql = f"SELECT DISTINCT gaming_day FROM {source} {where} ORDER BY 1 DESC LIMIT {RECENT_DAYS}"
    return [day for (day,) in casino.store.execute(sql, given).fetchall()]


def _by_time(casino: Casino, place: Place, when: RoughTime, most: int) -> _Rounds:
    days = [*when.days] or _recent(casino, place)
    if not days:
        return _Rounds([], 0)
    if when.span:
        opens, closes = when.span
        # Hours before the gaming day starts belong to the next calendar day, and people name either.
        early = not when.exact and (datetime.min + opens).time() < casino.file.casino.gaming_day_starts
        midnights = {datetime.combine(day + timedelta(later), time()) for day in days for later in range(1 + early)}
        test = " OR ".join(f"time >= '{each + opens}' AND time < '{each + closes}'" for each in midnights)
        order = "instant, line" if len(days) == 1 else "gaming_day DESC, instant, line"
        return _matching(casino, place, most, f"timed AND ({test})", order, _around(days))
    if not when.times:
        return _matching(casino, place, most, order="gaming_day DESC, instant, line", days=days)
    each = most if most > MOST else ON_ONE_DAY if when.days else EACH_DAY
    occasions = _occasions(casino, place, when, days, each)
    found = [row for occasion in occasions for row in occasion]
    off = {shown_id(row["round_id"]): row["seconds_off"] for row in found}
    rounds: list[FoundRound] = [{**row, "seconds_off": off[row["round_id"]]} for row in rounds_by_id(casino, found)]
    return _Rounds(rounds, sum(max(len(occasion), occasion[0]["within"]) for occasion in occasions))


def _occasions(casino: Casino, place: Place, when: RoughTime, days: list[date], each: int) -> list[list[_Near]]:
    """The rounds near the time on each day, latest day first; or if none is near, the nearest that there are."""
    where, given = place.where(on(_around(days)))
    starts = casino.file.casino.gaming_day_starts
    moments = {
        datetime.combine(day + timedelta(later), clock)
        for day in days
        for clock in when.times
        for later in range(1 + (clock < starts and not when.exact))
    }
    nearest = casino.store.records(
        _Near,
        f"""SELECT round_id, version, gaming_day, moment, date_diff('second', moment, time) AS seconds_off,
                   count(*) FILTER (abs(seconds_off) <= {NEAR}) OVER (PARTITION BY moment) AS within
            FROM (FROM now_rounds WHERE {where} AND timed) JOIN (SELECT unnest($moments) AS moment)
              ON abs(date_diff('second', moment, time)) < {_DAY // 2}
            QUALIFY row_number() OVER (PARTITION BY moment ORDER BY abs(seconds_off), instant)
                    <= least({each:d}, greatest(within, {ON_ONE_DAY}))
            ORDER BY moment DESC, abs(seconds_off), instant""",
        given | {"moments": sorted(moments)},
    )
    occasions = [list(rows) for _, rows in groupby(nearest, lambda row: row["moment"])]
    near = [rows for rows in occasions if abs(rows[0]["seconds_off"]) <= NEAR]
    return near or sorted(occasions, key=lambda rows: abs(rows[0]["seconds_off"]))[:1]


def _around(days: list[date]) -> list[date]:
    return sorted({day + timedelta(step) for day in days for step in (-1, 0, 1)})
