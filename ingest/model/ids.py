"""Ids that depend only on what a log says, so that the same log gives the same ids on any machine."""

import hashlib
from functools import lru_cache

import numpy as np

from ingest.model.columns import Column, Ints
from ingest.model.moments import DAY


def hashed(at: Ints, data: Column) -> Column:
    """FNV-1a of each text, worked out a byte of every text at a time."""
    lengths, hashes = np.diff(at), np.full(len(at) - 1, 0xCBF29CE484222325, np.uint64)
    rows: Column = slice(None)
    for place in range(lengths.max(initial=0)):
        if place >= lengths.min():
            rows = np.flatnonzero(lengths > place)
        hashes[rows] = (hashes[rows] ^ data[at[:-1][rows] + place]) * np.uint64(0x100000001B3)
    return stirred(hashes)


def stirred(values: Column) -> Column:
    """SplitMix64's last step."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)


def round_ids(written: Ints, utc_offset: Column, timed: Column, *hashes: Column) -> Ints:
    """From the time as written and the hashes of table, round and shoe, so a change of time zone leaves them alone."""
    ids = stirred(stirred(written.astype(np.uint64)) + utc_offset.astype(np.int64).astype(np.uint64))
    for of_name in hashes:
        ids = stirred(ids + of_name)
    positive = (ids >> np.uint64(1)).astype(np.int64)
    # The first 7 bits come from the day, so that a search by id skips nearly all other days' rounds.
    by_day: Ints = np.where(timed, written // DAY % 128 << 56 | positive >> 7, positive)
    return by_day


def finding_id(round_id: int, *where: object) -> str:
    """A hash of the `repr` of them all, as one tuple."""
    return hashlib.blake2b(b"(%d, %b" % (round_id, _rest_of_tuple(*where)), digest_size=8).hexdigest()


@lru_cache(4096, typed=True)
def _rest_of_tuple(*where: object) -> bytes:
    return repr(where)[1:].encode()


def shown_id(round_id: int) -> str:
    return f"{round_id:016x}"
