"""Addresses that carry the filters from page to page."""

import re
from typing import Any
from urllib.parse import quote, urlencode

from flask import g, request
from werkzeug.routing import PathConverter

from dashboards.kit.current import FILTERS

# Browsers and proxies rewrite slashes and dots in a path even when they are percent-encoded.
_AWKWARD = re.compile(r"[/\\~%\x00-\x1f]|^\.(?=\.?$)")
_PLAIN = re.compile(r"[\w.-]+=[\w.-]+", re.ASCII)
_ESCAPED = re.compile(r"~([01][0-9A-F]|2[5EF]|5C|7E)")


def segment(name: object) -> str:
    return quote(_AWKWARD.sub(lambda found: f"~{ord(found[0]):02X}", str(name)), safe="")


def unescaped(part: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), part)


class NameConverter(PathConverter):
    """Any text from a log, as the last part of a path."""

    def to_python(self, value: str) -> str:
        return unescaped(value)

    def to_url(self, value: Any) -> str:
        return segment(value)


def _pair(key: str, value: object) -> str:
    """A page may have thousands of links, and nearly none of them needs quoting."""
    plain = f"{key}={value}"
    return plain if _PLAIN.fullmatch(plain) else urlencode({key: value}, doseq=True)


def _address(path: str, given: dict[str, Any], changes: dict[str, Any]) -> str:
    if day := changes.pop("day", None):
        changes |= {"from": day, "to": day}
    spelled = {"first_day": "from", "last_day": "to"}
    given |= {spelled.get(key, key): value for key, value in changes.items()}
    if given.get("from") or given.get("to"):
        given.pop("days", None)
    query = "&".join(filter(None, [_pair(key, value) for key, value in given.items() if value not in (None, "")]))
    return request.script_root + path + (f"?{query}" if query else "")


def _asked() -> dict[str, Any]:
    given = request.args
    return {name: given[name] for name in FILTERS if name in given}


def _carried() -> dict[str, Any]:
    """From one table's or person's page, a link keeps to them, and to the period that was shown for them."""
    if not any((fixed := g.get("fixed", {})).values()):
        return _asked()
    return _asked() | {"from": g.scope.first_day, "to": g.scope.last_day} | dict(fixed)


def link(path: str, **changes: Any) -> str:
    """Another page, with this one's filters. None drops a filter; `day` sets both `first_day` and `last_day`."""
    return _address(path, _carried(), changes)


def nav_link(path: str) -> str:
    """With only the filters that the user chose."""
    return _address(path, _asked(), {})


def link_to(kind: str, name: object, **changes: Any) -> str:
    """The page of one round, shoe, table, dealer, player, alert or import."""
    if kind in ("table", "dealer", "player"):
        changes = {"table": None, "dealer": None, "player": None} | changes
    return _address(f"/{kind}s/{segment(name)}", _asked(), changes)


def here(**changes: Any) -> str:
    """This page, with all that its address says but for the changes."""
    return _address(quote(request.path), request.args.to_dict(flat=False), changes)
