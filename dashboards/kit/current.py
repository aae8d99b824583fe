"""The casino and the filters of the request in hand."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from flask import current_app, g, request

from analytics.coverage import Coverage, coverage, with_period
from analytics.scope import Scope
from dashboards.access import is_api
from dashboards.settings import served_casino

T = TypeVar("T")
NAMES = ("shift", "pit", "table", "dealer", "player")
FILTERS = ("from", "to", *NAMES)
KEPT_ANSWERS = 64

casino = served_casino


class Answers:
    """The answers most lately asked for."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, work_out: Callable[[], Any]) -> Any:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        found = work_out()
        with self._lock:
            self._kept[key] = found
            if len(self._kept) > KEPT_ANSWERS:
                self._kept.popitem(last=False)
        return found


def revision() -> int:
    if "revision" not in g:
        g.revision = casino().revision
    return int(g.revision)


def cached(question: Callable[..., T], *arguments: Hashable) -> T:
    """`question(casino, *arguments)`, kept until the record changes. The answer is shared: do not alter it."""
    key = (revision(), question, arguments)
    found: T = current_app.extensions["answers"].get(key, lambda: question(casino(), *arguments))
    return found


def held() -> Coverage:
    return cached(coverage)


def asked_scope(**fixed: str | None) -> Scope:
    """Just what the address says. `fixed` sets a filter, or with None ignores it."""
    given = request.args
    return Scope.of(given.get("from"), given.get("to"), **({name: given.get(name) for name in NAMES} | fixed))


def scope(whole_in_api: bool = False, **fixed: str | None) -> Scope:
    """The filters, with the default period. A list that mirrors a command has none under /api/: `whole_in_api`."""
    asked = asked_scope(**fixed)
    g.scope = asked if whole_in_api and is_api() else with_period(held(), asked)
    found: Scope = g.scope
    return found
