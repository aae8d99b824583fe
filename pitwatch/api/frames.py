"""Answers as pandas DataFrames. Money stays Decimal."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> "pd.DataFrame":
    import pandas as pd

    def series(values: list[Any]) -> "pd.Series[Any]":
        whole = {type(value) for value in values} == {int, type(None)}  # pandas would make these floats
        return pd.Series(values, dtype="Int64" if whole else None)

    return pd.DataFrame({name: series([row.get(name) for row in rows]) for name in columns})
