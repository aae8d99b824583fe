"""Cuts the values that vary out of a block of JSON lines.

Without its time, table and round, a line is nearly always one that has been seen before, and need not be parsed again.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.model.columns import Column, Ints, Mask

HOLE = 7  # stands where a value was cut out
_WINDOW = 8  # keys are told by their last bytes
_PLAIN = r'^("[^"\\\x00-\x1f]*"|0|-?[1-9][0-9]*|null)$'


class Values(NamedTuple):
    texts: pa.Array  # empty for a line with no such key
    of_line: Ints


class Cut(NamedTuple):
    starts: Ints  # of each line in the block, and of a line after the last
    rests: pa.DictionaryArray  # each line with its holes
    values: dict[str, Values]
    unsure: Mask  # lines that must be parsed whole


def ending_of(key: str) -> bytes:
    return f'"{key}":'.encode()[-_WINDOW:]


def cut_lines(block: bytes, kept: Sequence[str], dropped: Sequence[str]) -> Cut:
    """The block ends in a newline. The values of the `dropped` keys are cut out too, and thrown away."""
    padded = np.empty(_WINDOW + len(block), np.uint8)
    padded[:_WINDOW], data = 0, padded[_WINDOW:]
    data[:] = np.frombuffer(block, np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1])
    after_colons = np.flatnonzero((data == ord(":")) & (padded[_WINDOW - 1 : -1] == ord('"'))) + 1
    before = np.ndarray(len(data), "<u8", padded, strides=(1,))[after_colons]
    key = np.full(len(after_colons), -1, np.int8)
    for number, ending in enumerate(map(ending_of, [*kept, *dropped])):
        key[before >> np.uint64(8 * (_WINDOW - len(ending))) == int.from_bytes(ending, "little")] = number
    wanted = np.flatnonzero(key >= 0)
    begins, key = after_colons[wanted], key[wanted]

    line = np.searchsorted(starts, begins, "right") - 1
    commas = np.append(np.flatnonzero(data == ord(",")), len(data))
    ends = np.minimum(commas[np.searchsorted(commas, begins)], starts[line + 1] - 2)  # or else the closing brace
    cuttable = (begins < ends) & (ends < np.append(begins[1:], len(data)))
    if not cuttable.all():
        begins, ends, key, line = begins[cuttable], ends[cuttable], key[cuttable], line[cuttable]

    unsure, values = np.zeros(len(starts) - 1, bool), {}
    pieces = _pieces(block, begins, ends)
    for number, name in enumerate(kept):
        found = np.flatnonzero(key == number)
        values[name] = _by_line(pieces.take(2 * found + 1), line[found], unsure)
    data[begins] = ord(str(HOLE))
    rest = _pieces(data, begins + 1, ends).take(np.arange(0, 2 * len(begins) + 1, 2)).buffers()[2]
    cut_so_far = np.concatenate([[0], np.cumsum(ends - begins - 1)])
    rests = _texts(rest, starts - cut_so_far[np.searchsorted(begins, starts)])
    return Cut(starts, rests.dictionary_encode(), values, unsure)


def _texts(data: Column, offsets: Ints) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def _pieces(data: Column, begins: Ints, ends: Ints) -> pa.Array:
    """What lies between the cuts and in them, by turns."""
    return _texts(data, np.concatenate([[0], np.column_stack([begins, ends]).ravel(), [len(data)]]))


def _by_line(cut: pa.Array, lines: Ints, unsure: Mask) -> Values:
    distinct = cut.dictionary_encode()
    texts, which = pc.ascii_trim(distinct.dictionary.cast(pa.string()), " \t"), distinct.indices.to_numpy()
    plain = pc.match_substring_regex(texts, _PLAIN).to_numpy(zero_copy_only=False)[which]
    unsure[lines[~plain]] = unsure[lines[1:][np.diff(lines) == 0]] = True
    indices = np.full(len(unsure), -1)
    indices[lines] = which
    texts = pc.if_else(pc.equal(texts, "null"), "", pc.ascii_trim(texts, '"'))
    return Values(pa.concat_arrays([texts, pa.array([""])]), np.where(indices < 0, len(texts), indices))
