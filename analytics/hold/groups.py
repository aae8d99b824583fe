"""Rows numbered by group, to be summed. NumPy does this in a fraction of the time that SQL takes on every hand."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.logs.grid import Ints
from ingest.logs.rows import numbers


def ranks(column: pa.ChunkedArray | pa.Array) -> tuple[Ints, int]:
    """Each value's place among the distinct ones, and how many those are. Sorted, so no order of import shows."""
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    places = np.empty(len(encoded.dictionary), np.int64)
    places[numbers(pc.sort_indices(encoded.dictionary))] = np.arange(len(places))
    return places.take(numbers(encoded.indices)), len(places)


class Groups:
    def __init__(self, of_row: Ints, size: int) -> None:
        self.of_row, self.size = of_row, size

    @classmethod
    def by(cls, keys: Ints) -> "Groups":
        return cls(*ranks(pa.array(keys)))

    def within(self, other: Ints, size: int) -> "Groups":
        """Each group divided by another numbering of the rows."""
        return Groups.by(self.of_row * size + other)

    def only(self, rows: Any) -> "Groups":
        return Groups(self.of_row[rows], self.size)

    def count(self, chosen: Any = slice(None)) -> Ints:
        return np.bincount(self.of_row[chosen], minlength=self.size)

    def sum(self, values: Any) -> Any:
        """Whole numbers stay whole, and exact."""
        sums = np.zeros(self.size, np.float64 if values.dtype.kind == "f" else np.int64)
        np.add.at(sums, self.of_row, values.astype(sums.dtype, copy=False))
        return sums

    def least(self, values: Ints) -> Ints:
        found = np.full(self.size, np.iinfo(np.int64).max)
        np.minimum.at(found, self.of_row, values)
        return found

    def most(self, values: Ints) -> Ints:
        return -self.least(-values)

    def one_row(self) -> Ints:
        """For each group, one of its rows."""
        rows = np.zeros(self.size, np.int64)
        rows[self.of_row] = np.arange(len(self.of_row))
        return rows
