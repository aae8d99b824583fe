"""SHA-256 of stored rows, column by column, the same however the rows are cut into batches."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.logs.rows import numbers
from ingest.rounds.ids import buffers_of

FIRST_HEAD = "0" * 64
LINKED = ("id", "kind", "made_at", "who", "reason", "first_day", "last_day", "digests")


class TableDigest:
    def __init__(self) -> None:
        self.rows = 0
        self._columns: dict[str, tuple[Any, Any, Any]] = {}

    def update(self, rows: pa.Table) -> None:
        for name in rows.column_names:
            column = rows[name]
            if name == "change" or column.null_count == len(column):
                continue
            if name not in self._columns:
                self._columns[name] = hashlib.sha256(), hashlib.sha256(), hashlib.sha256()
                self._columns[name][0].update(bytes(self.rows))
            _, lengths, values = self._columns[name]
            column = column.drop_null()
            if pa.types.is_string(column.type) or pa.types.is_binary(column.type):
                at, data = buffers_of(column)
                lengths.update(np.diff(at))
                values.update(data)
            else:
                values.update(np.ascontiguousarray(numbers(column)).view(np.uint8))
        for name, (filled, _, _) in self._columns.items():
            filled.update(numbers(pc.is_valid(rows[name])).view(np.uint8))
        self.rows += len(rows)

    def result(self) -> list[Any]:
        """A column that is all null adds nothing, so a later format can add columns without breaking the chain."""
        whole = hashlib.sha256()
        for name, parts in sorted(self._columns.items()):
            whole.update(name.encode() + b"\0" + b"".join(part.digest() for part in parts))
        return [self.rows, whole.hexdigest()]


def head_after(head: str, link: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps([head, *(link[name] for name in LINKED)], default=str).encode()).hexdigest()
