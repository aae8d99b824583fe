"""Splits a long CSV into cells in one compiled pass, keeping a column's repeated cells once.

Only plain rows are read here. A row with a line break or a stray quote in it, or with too many cells, is marked odd.
`delimited` has the measurement that keeps this, in place of a library's reader.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ingest.runtime.compiled import compile_kernel, jitable

MOST_ROWS = 130_000  # not a power of two, or the columns would fight over the same lines of the cache
MOST_CELLS = 4_000_000
MOST_ENTRIES = 2**19
ODD = -1
_SLOT_BITS = 16  # few enough to stay in the cache: searching for every hand of cards costs more than keeping repeats
_MOST_HASHED = 3 * 2**_SLOT_BITS // 4
_NEWLINE, _QUOTE, _SPACE = b'\n" '
_EXACT_KEY_BYTES = 7  # 257 ** 7 fits in 64 bits
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ENTRY = np.dtype([("key", "u8"), ("start", "i4"), ("length", "i4"), ("column", "i4"), ("place", "i4")], align=True)


class _Rows(NamedTuple):
    cells: Any  # by column, then row: its place among the column's distinct cells, where 0 is the empty one
    widths: Any  # how many cells each row has, or ODD
    lines: Any  # from 0
    starts: Any


class _Distinct(NamedTuple):
    entries: Any
    slots: Any  # a hash table of entries, from 1
    latest: Any  # each column's entry in the row before, which a round's rows often repeat
    counts: Any  # by column
    sizes: Any  # by column, in bytes


class Scanned(NamedTuple):
    columns: list[pa.DictionaryArray]
    widths: Any
    lines: Any
    starts: Any
    end: int  # where the next scan starts
    end_line: int


def scan(block: bytes, start: int, stop: int, delimiter: str, width: int) -> Scanned:
    """Read rows that begin before `stop`, as many as there is room for. The block ends in a newline."""
    text, most = np.frombuffer(block, np.uint8), min(MOST_ROWS, MOST_CELLS // width, (stop - start) // width + 1)
    rows = _Rows(np.zeros((width, most), np.int32), *np.empty((3, most), np.int64))
    seen = _Distinct(np.empty(MOST_ENTRIES, _ENTRY), np.zeros(2**_SLOT_BITS, np.int32), *np.zeros((3, width), np.int64))
    seen.entries[0] = 0
    count, entries, end, end_line = compile_kernel(read_rows)(text, start, stop, ord(delimiter), rows, seen)

    firsts = np.cumsum(seen.counts + 2) - (seen.counts + 2)
    offsets, letters = np.zeros(entries + 2 * width, np.int32), np.empty(seen.sizes.sum(), np.uint8)
    compile_kernel(write_cells)(
        text, seen.entries[1 : entries + 1], firsts, np.cumsum(seen.sizes) - seen.sizes, offsets, letters
    )
    columns, buffers = [], [None, pa.py_buffer(offsets), pa.py_buffer(letters)]
    for cells, first, distinct in zip(rows.cells[:, :count], firsts.tolist(), seen.counts.tolist(), strict=True):
        unused = int(distinct > 0 and cells.min() > 0)  # the empty cell
        if unused:
            cells -= 1
        values = pa.Array.from_buffers(pa.string(), distinct + 1 - unused, buffers, offset=first + unused)
        columns.append(pa.DictionaryArray.from_arrays(cells, values, safe=False))
    return Scanned(columns, rows.widths[:count], rows.lines[:count], rows.starts[:count], end, end_line)


@jitable
def read_rows(text: Any, at: int, stop: int, delimiter: int, rows: _Rows, seen: _Distinct) -> tuple[int, int, int, int]:
    width, most = rows.cells.shape
    row = entries = line = 0
    while at < stop and row < most and entries + width < MOST_ENTRIES:
        if byte_at(text, at) != _NEWLINE:
            rows.lines[row], rows.starts[row], column = line, at, 0
            while True:
                start, length, key, at = read_cell(text, at, delimiter)
                if length == ODD or (length > 0 and column >= width):
                    column = ODD
                    while byte_at(text, at) != _NEWLINE:
                        at += 1
                    break
                if length > 0:
                    entry = find_entry(text, start, length, key, column, entries + 1, seen)
                    entries = max(entries, entry)
                    rows.cells[np.uint64(column), np.uint64(row)] = seen.entries[np.uint64(entry)]["place"]
                column += 1
                if byte_at(text, at) == _NEWLINE:
                    break
                at += 1
            rows.widths[row] = column
            row += 1
        at, line = at + 1, line + 1
    return row, entries, at, line


@jitable
def byte_at(text: Any, at: int) -> Any:
    return text[np.uint64(at)]  # unsigned, so that numba does not test it for counting from the end


@jitable
def read_cell(text: Any, at: int, delimiter: int) -> tuple[int, int, Any, int]:
    """Where its text starts, its length or ODD, its hash, and where the cell ends."""
    key, byte = np.uint64(0), byte_at(text, at)
    if byte == delimiter:
        return at, 0, key, at
    while byte == _SPACE:
        at += 1
        byte = byte_at(text, at)
    start = at
    if byte != _QUOTE:
        while byte != delimiter and byte != _NEWLINE:
            if byte == _QUOTE:
                return start, ODD, key, at
            key = key * np.uint64(257) + np.uint64(byte)
            at += 1
            byte = byte_at(text, at)
        return start, at - start, key, at
    while True:
        at += 1
        byte = byte_at(text, at)
        if byte == _NEWLINE:
            return start, ODD, key, at
        if byte == _QUOTE:
            at += 1
            byte = byte_at(text, at)
            if byte != _QUOTE:
                return start + 1, at - start - 2 if byte in (delimiter, _NEWLINE) else ODD, key, at
        key = key * np.uint64(257) + np.uint64(byte)


@jitable
def find_entry(text: Any, start: int, length: int, key: Any, column: int, unused: int, seen: _Distinct) -> int:
    """The cell's entry, which is the `unused` one if its column has not had it before, or has had too many to hash."""
    number = seen.latest[np.uint64(column)]
    if is_same(text, start, length, key, seen.entries[np.uint64(number)]):
        return number  # type: ignore[no-any-return]
    slot = (key * np.uint64(1031) + np.uint64(column)) * _GOLDEN >> np.uint64(64 - _SLOT_BITS)
    while True:
        number = np.int64(seen.slots[slot])
        if number == 0:
            number = unused
            if seen.counts[column] * len(seen.counts) < _MOST_HASHED:
                seen.slots[slot] = unused
            seen.counts[column] += 1
            seen.sizes[column] += length
            new = seen.entries[number]
            new["key"], new["start"], new["length"] = key, start, length
            new["column"], new["place"] = column, seen.counts[column]
            break
        entry = seen.entries[np.uint64(number)]
        if entry["column"] == column and is_same(text, start, length, key, entry):
            break
        slot = (slot + np.uint64(1)) & np.uint64(2**_SLOT_BITS - 1)
    seen.latest[np.uint64(column)] = number
    return number  # type: ignore[no-any-return]


@jitable
def is_same(text: Any, start: int, length: int, key: Any, entry: Any) -> bool:
    if entry["key"] != key or entry["length"] != length:
        return False
    # Given the rest of the cell, the key leaves only one way to spell its last bytes.
    for place in range(length - _EXACT_KEY_BYTES):
        if byte_at(text, start + place) != byte_at(text, entry["start"] + place):
            return False
    return True


@jitable
def write_cells(text: Any, entries: Any, firsts: Any, ends: Any, offsets: Any, letters: Any) -> None:
    """Lay each column's distinct cells out as Arrow holds text, the empty one first."""
    for column in range(len(firsts)):
        offsets[firsts[column]] = offsets[firsts[column] + 1] = ends[column]
    for number in range(len(entries)):
        entry = entries[number]
        at: Any = np.int64(entry["start"])
        stop, end = at + entry["length"], ends[entry["column"]]
        while at < stop:
            letters[np.uint64(end)] = byte_at(text, at)
            at, end = at + (2 if byte_at(text, at) == _QUOTE else 1), end + 1
        ends[entry["column"]] = offsets[firsts[entry["column"]] + entry["place"] + 1] = end
