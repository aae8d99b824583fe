"""SHA-256 of stored rows, column by column, the same however the rows are cut into batches."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ingest.logs.rows import numbers
from ingest.rounds.ids import buffers_of

FIRST_HEAD = "0" * 64
LINKED = ("id", "kind", "made_at", "who", "reason", "first_day", "last_day", "digests")


class _ColumnDigest:
    """Three hashes: the rows at which the column turns from null to filled or back, text lengths, and the values."""

    def __init__(self) -> None:
        self.turns, self.lengths, self.values = hashlib.sha256(), hashlib.sha256(), hashlib.sha256()
        self.filled = False

    def update(self, column: pa.Array, first_row: int) -> None:
        mixed = 0 < column.null_count < len(column)
        filled = numbers(column.is_valid()) if mixed else np.array([not column.null_count])
        self.turns.update((first_row + np.flatnonzero(np.diff(filled, prepend=self.filled))).data)
        self.filled = bool(filled[-1])
        if column.null_count == len(column):
            return
        column = column.drop_null() if mixed else column
        if pa.types.is_string(column.type) or pa.types.is_binary(column.type):
            at, data = buffers_of(column)
            self.lengths.update(np.diff(at))
            self.values.update(data)
        else:
            self.values.update(np.ascontiguousarray(numbers(column)).view(np.uint8).data)


class TableDigest:
    def __init__(self) -> None:
        self.rows = 0
        self._columns: dict[str, _ColumnDigest] = {}

    def update(self, rows: pa.Table) -> None:
        for name in rows.column_names:
            if name != "change" and (name in self._columns or rows[name].null_count < len(rows)):
                digest, first_row = self._columns.setdefault(name, _ColumnDigest()), self.rows
                for chunk in filter(len, rows[name].chunks):
                    digest.update(chunk, first_row)
                    first_row += len(chunk)
        self.rows += len(rows)

    def result(self) -> list[Any]:
        """A column that is all null adds nothing, so a later format can add columns without breaking the chain."""
        whole = hashlib.sha256()
        for name, column in sorted(self._columns.items()):
            whole.update(
                name.encode() + b"\0" + column.turns.digest() + column.lengths.digest() + column.values.digest()
            )
        return [self.rows, whole.hexdigest()]


def head_after(head: str, link: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps([head, *(link[name] for name in LINKED)], default=str).encode()).hexdigest()
