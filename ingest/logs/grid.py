"""What every table-shaped format is first read into: rows of text cells, each row with its line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.int64]
HeaderScore = Callable[[Sequence[str]], int]  # how many of a row's cells name a known column
HEADER_SCORE = 3  # the fewest that make a header


@dataclass
class Grid:
    columns: list[pa.DictionaryArray]
    lines: Ints  # where each row starts, from 1
    spans: Ints  # how many of the file's lines each row accounts for
    problems: dict[int, str] = field(default_factory=dict)  # by row
    sheet: str | None = None  # names the worksheet that starts with this grid

    @classmethod
    def of_rows(
        cls, rows: Sequence[Sequence[str]], lines: Sequence[int], spans: Sequence[int], problems: dict[int, str]
    ) -> "Grid":
        width = max(1, max(map(len, rows), default=1))
        padded = (row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows)
        columns = [pa.array(column, pa.string()).dictionary_encode() for column in zip(*padded, strict=True)]
        return cls(columns, np.array(lines, np.int64), np.array(spans, np.int64), problems)

    @classmethod
    def of_header(cls, names: Sequence[str]) -> "Grid":
        """For formats whose column names are on no line."""
        return cls.of_rows([names], [1], [0], {})

    def cells(self, row: int) -> list[str]:
        return [column[row].as_py() for column in self.columns]


def cell_text(value: object) -> str:
    """A typed cell, written so that it can be read only one way."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        value = Decimal(f"{value:.15g}")  # all that a spreadsheet shows of a float
    if isinstance(value, Decimal):
        if not value.is_finite() or abs(value.adjusted()) > 30:
            return str(value)
        text = f"{value:f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
        return text + "0" if text[-4:-3] == "." else text  # 1.2340 cannot pass for thousands
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(value)
    if isinstance(value, list):
        return " ".join(map(cell_text, value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
