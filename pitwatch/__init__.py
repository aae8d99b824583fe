"""Pitwatch audits blackjack hand logs. docs/python.md describes these functions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ingest import __version__
from ingest.errors import PitwatchError

if TYPE_CHECKING:
    from pitwatch.api.logs import audit, ingest

# Each is loaded on first use, so that the command line starts quickly.
_HOMES = {"logs": ("audit", "ingest")}
__all__ = ["PitwatchError", "__version__", "audit", "ingest"]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"pitwatch.api.{home}"), name)
    raise AttributeError(f"module 'pitwatch' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
