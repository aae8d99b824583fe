"""Parquet files. A line is a row's number, from 1."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ingest.errors import PitwatchError
from ingest.logs.grid import Grid, cell_text, empty_column
from ingest.logs.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES
from ingest.logs.sources import Source, too_large

ROWS_IN_A_GRID = 131_072


def read_parquet(source: Source) -> Iterator[Grid]:
    with source.seekable() as file:
        try:
            parquet, line = pq.ParquetFile(file), 1
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_UNPACKED_BYTES:
                raise too_large(source.name)
            yield Grid.of_header(parquet.schema_arrow.names[:MAX_COLUMNS])
            for batch in parquet.iter_batches(ROWS_IN_A_GRID, use_threads=False):
                columns = [_as_text(column) for column in batch.columns[:MAX_COLUMNS]]
                yield Grid(columns, np.arange(line, line + len(batch)), np.ones(len(batch), np.int64))
                line += len(batch)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise PitwatchError(f"{source.name}: cannot be read as Parquet: {error}") from None


def _as_text(column: pa.Array) -> pa.DictionaryArray:
    if column.null_count == len(column):
        return empty_column(len(column))
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_nested(column.type):
        return pa.array(map(cell_text, column.to_pylist()), pa.string()).dictionary_encode()
    encoded = column.dictionary_encode(null_encoding="encode")
    values = encoded.dictionary
    if pa.types.is_float32(values.type):  # widened as it prints, or 14.4 would become 14.3999996
        values = values.cast(pa.string()).cast(pa.float64())
    if pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        values = pa.array(map(cell_text, values.to_pylist()), pa.string())
    return pa.DictionaryArray.from_arrays(encoded.indices, pc.fill_null(values.cast(pa.string()), ""))
