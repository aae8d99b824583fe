"""The ways to cut the floor, and the sums that every question shares."""

from collections.abc import Iterable, Sequence

from analytics.casino import Casino
from analytics.derived.tray_rollups import shift_order
from analytics.scope import Scope
from ingest.errors import PitwatchError
from ingest.rules.unchecked import ROUNDS_FOR_A_MISDEAL
from ingest.warehouse.formats import quoted

KEYS = ("table", "day", "week", "month", "shift", "pit", "dealer", "player", "rules", "weekday", "hour", "wager")
OF_PLAY_ALONE = frozenset({"hour", "wager"})  # keys that neither the ledger nor an alert is kept by
OWN_WAGERS = ("main", "insurance", "tip", "promo")  # any other is a side bet
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
PLACES = ("table", "shift", "pit", "rules")
# What a null key means.
NAMELESS = {"hour": "not timed", "shift": "whole day", "pit": "no pit", "dealer": "not logged", "player": "unrated"}
NO_DROP = "Drop is counted by table and shift, so a dealer or a player has no hold and no tray."
NO_DROP_BY = "Drop is counted by table and shift, so an hour or a wager has no hold."
BAND = 1.96  # standard deviations either side that hold 95% of honest results

_PERIODS = {
    "day": "gaming_day",
    "weekday": "dayname(gaming_day)",
    "hour": "hour(hour)",
    **{key: f"date_trunc('{key}', gaming_day)::DATE" for key in ("week", "month")},
}
_SOURCES = {
    "hour": "hour_rollups",
    "wager": "(SELECT *, bets AS hands, bets AS judged_hands, bets AS rounds FROM wager_rollups)",
    "player": "player_rollups",
}

# Of a finding: a table that plays other rules than those posted accounts for it, and no person does.
ABSORBED = "record IN (SELECT record FROM absorbed_findings)"
# The findings that can count against a dealer. Where misdeals are common, the log is at fault.
OF_DEALERS = f"""(
    FROM counted_findings WHERE code <> 'misdeal' OR ("table", gaming_day) NOT IN (
        SELECT ("table", gaming_day)
        FROM (SELECT "table", gaming_day, count(DISTINCT round_id) AS misdeals FROM now_findings
              WHERE code = 'misdeal' GROUP BY ALL)
        JOIN (SELECT "table", gaming_day, sum(rounds) AS rounds FROM floor_rollups GROUP BY ALL)
        USING ("table", gaming_day) WHERE {ROUNDS_FOR_A_MISDEAL} * misdeals > rounds))"""
# Over a group of rows of either play roll-up.
BRIDGE = """
    sum(hands) AS hands, sum(rounds) AS rounds, sum(bet) AS bet, sum(win) AS win, sum(theoretical) AS theoretical,
    sum(mistakes) AS player_mistakes, sum(overpaid) AS overpaid, sum(underpaid) AS underpaid,
    sum(unjudged_win) AS unjudged_win, sum(variance) AS variance"""
# Of one such row.
OF_LUCK = "win - unjudged_win - theoretical - mistakes - underpaid + overpaid"
# Over those sums. No luck can be reckoned on a round that was not judged, so its money is left out of z.
LUCK = """
    underpaid - overpaid AS dealer_errors, win - theoretical - player_mistakes - dealer_errors AS luck,
    round(sqrt(variance))::HUGEINT AS luck_sd, round((luck - unjudged_win) / sqrt(nullif(variance, 0)), 4) + 0 AS z"""


def keys_of(by: str | Iterable[str], allowed: Sequence[str] = KEYS) -> list[str]:
    """From a list, or from text like "table,day"."""
    given = [key.strip().lower() for key in (by.split(",") if isinstance(by, str) else by)]
    keys = list(dict.fromkeys(key for key in given if key not in ("", "total")))
    if unknown := [key for key in keys if key not in allowed]:
        raise PitwatchError(f"cannot go by {unknown[0]!r}; choose from {', '.join(allowed)}, or total")
    return keys


def key_columns(keys: Sequence[str]) -> str:
    """The start of a SELECT list."""
    return "".join(f'{_PERIODS[key]} AS "{key}", ' if key in _PERIODS else f'"{key}", ' for key in keys)


def key_order(casino: Casino, keys: Sequence[str]) -> str:
    """Shifts come in the order that they are worked, and so do the hours of a gaming day."""
    property_ = casino.file.casino
    first_hour = property_.gaming_day_starts.hour if {"day", "weekday"}.intersection(keys) else 0
    orders = {
        "shift": f"list_position([{', '.join(map(quoted, shift_order(property_)))}], shift), shift",
        "weekday": f"list_position({list(WEEKDAYS)}, weekday)",
        "hour": f"(hour + {24 - first_hour}) % 24",
        "wager": "wager <> 'main', wager IN ('insurance', 'tip'), wager",
    }
    return ", ".join(orders.get(key, f'"{key}"') for key in keys) or "1"


def play_source(scope: Scope, keys: Sequence[str] = ()) -> str:
    """The roll-up that has these keys."""
    wanted = [key for key in _SOURCES if key in keys or (key == "player" and scope.player)]
    if len(wanted) > 1:
        raise PitwatchError(f"figures are not kept by {wanted[0]} and {wanted[1]} together; choose one of them")
    return _SOURCES[wanted[0]] if wanted else "floor_rollups"


def hands_source(scope: Scope) -> str:
    """The stored hands. `all_hands` spells out every column, which takes DuckDB longer to plan than to read a page."""
    return "hand_versions JOIN player_names USING (player_id)" if scope.player else "hand_versions"


def has_drop(scope: Scope, keys: Sequence[str] = ()) -> bool:
    """A drop box belongs to a table and a shift, never to a person, an hour or a wager."""
    return not (scope.dealer or scope.player) and {"dealer", "player", *OF_PLAY_ALONE}.isdisjoint(keys)


def ledger_where(scope: Scope, keys: Sequence[str] = ()) -> tuple[str, dict[str, object]]:
    where, parameters = scope.where(without=("dealer", "player"))
    return where if has_drop(scope, keys) else f"{where} AND false", parameters


def share(part: str, whole: str) -> str:
    """SQL for a ratio, null where there is nothing to divide by."""
    return f"(CASE WHEN {whole} > 0 THEN {part} / {whole} END)"
