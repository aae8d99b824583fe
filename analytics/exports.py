"""Answers as JSON and CSV, the same from a page, a command or a report."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import date, time
from decimal import Decimal
from typing import Any

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, date | time):
        return value.isoformat()
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    raise TypeError(f"{type(value).__name__} has no JSON form")


def to_json(answer: Any, indent: int | None = None) -> str:
    """Money becomes a string, and times ISO 8601."""
    return json.dumps(answer, default=_plain, indent=indent, allow_nan=False)


def visible(text: str) -> str:
    """Control characters spelled out, so that a log cannot drive a terminal or reorder what is shown."""
    return CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def csv_cell(value: Any) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if value is None:
        return ""
    if isinstance(value, str):
        return ("'" if _FORMULA.match(value) else "") + visible(value)
    if isinstance(value, bool | list | dict):
        return to_json(value)
    return str(_plain(value) if isinstance(value, Decimal | date | time) else value)


def csv_lines(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[str]:
    """The heading, then a line for each row."""
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="\n")

    def written(cells: Iterable[Any]) -> str:
        line.seek(0)
        line.truncate()
        writer.writerow(map(csv_cell, cells))
        return line.getvalue()

    yield written(columns)
    for row in rows:
        yield written(row.get(name) for name in columns)
