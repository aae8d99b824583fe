"""The casino and the filters of the request in hand."""

from collections.abc import Callable, Hashable
from datetime import date
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from flask import current_app, g, request

from analytics.coverage import Coverage, coverage, days_back, with_period
from analytics.paging import Paging
from analytics.scope import Scope
from dashboards.auth.access import is_api
from dashboards.settings import served_casino
from ingest.errors import PitwatchError

T = TypeVar("T")
P = ParamSpec("P")
NAMES = ("shift", "pit", "table", "dealer", "player")
FILTERS = ("from", "to", "days", *NAMES)
KEPT_ANSWERS = 64

casino = served_casino


def kept_answers() -> Callable[..., Any]:
    """One app's answers, of which those most lately asked for are kept."""

    @lru_cache(KEPT_ANSWERS)
    def answer(_revision: int, question: Callable[..., Any], *arguments: Hashable) -> Any:
        return casino().once(question, *arguments)

    return answer


def revision() -> int:
    if "revision" not in g:
        g.revision = casino().revision
    return int(g.revision)


def cached(question: Callable[..., T], *arguments: Hashable) -> T:
    """`question(casino, *arguments)`, kept until the record changes. The answer is shared: do not alter it."""
    found: T = current_app.extensions["answers"](revision(), question, *arguments)
    return found


def at_one_look(view: Callable[P, T]) -> Callable[P, T]:
    """For a page whose parts ask the same things: they see one state of the record, and share their work."""

    @wraps(view)
    def looking(*arguments: P.args, **named: P.kwargs) -> T:
        with casino().one_look():
            return view(*arguments, **named)

    return looking


def held() -> Coverage:
    return cached(coverage)


def asked_scope(**fixed: str | None) -> Scope:
    """Just what the address says. `fixed` sets a filter, or with None ignores it.

    `days` is a period that ends on the latest day with data, so it moves on as imports land.
    """
    given = request.args
    period: tuple[date | str | None, date | str | None] = given.get("from"), given.get("to")
    if not any(period) and (days := asked_name("days")) and (latest := held().last_day):
        most = (date.max - date.min).days
        period = days_back(held(), latest, most if days == "all" else asked_number("days", most) or 1), latest
    return Scope.of(*period, **({name: given.get(name) for name in NAMES} | fixed))


def scope(whole_in_api: bool = False, whole: bool = False, until: date | None = None, **fixed: str | None) -> Scope:
    """The filters, with the default period, which ends no later than `until`. The page's links carry what is `fixed`.

    A list that mirrors a command has no default period under /api/ (`whole_in_api`), and a `whole` one never has.
    """
    asked = asked_scope(**fixed)
    g.scope = asked if whole or (whole_in_api and is_api()) else with_period(held(), asked, until)
    g.fixed = fixed
    found: Scope = g.scope
    return found


def asked_name(key: str) -> str | None:
    return request.args.get(key) or None


def asked_flag(key: str) -> bool | None:
    text = asked_name(key)
    if text not in (None, "0", "1", "false", "true"):
        raise PitwatchError(f"{key} should be 1 or 0, not {text!r}")
    return None if text is None else text in ("1", "true")


def asked_number(key: str, most: int = 10**15) -> int | None:
    text = asked_name(key)
    if text and not (text.isascii() and text.isdecimal() and len(text) < 17 and int(text) <= most):
        raise PitwatchError(f"{key} should be a whole number up to {most:,}, not {text!r}")
    return int(text) if text else None


def asked_paging(sort: str = "", usual: int | None = None, most: int = 10**15) -> Paging:
    """For JSON: sort (with a minus for descending), limit and offset."""
    sort, limit = asked_name("sort") or sort, asked_number("limit", most)
    offset = asked_number("offset") or 0
    return Paging(sort.removeprefix("-") or None, sort.startswith("-"), usual if limit is None else limit, offset)
