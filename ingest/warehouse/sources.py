"""Keeps each imported file, byte for byte, in compressed pieces. A piece that is already held is not stored again."""

import hashlib
import io
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import count, islice
from typing import IO, Any

import numpy as np
import pyarrow as pa

from ingest.logs.formats.sources import Source
from ingest.logs.formats.text import text_blocks
from ingest.model.arrow import blobs
from ingest.model.columns import offsets_of
from ingest.runtime.ahead import side_thread
from ingest.runtime.decoding import wide_encoding
from ingest.warehouse.store import Change, Store

PIECE_BYTES = 2**18  # small, because a growing file's last piece is stored again each time
PIECES_AT_ONCE = 128
NEAR_LINES = 5_000  # reading on is quicker than finding another piece
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")


class _Pieces:
    """Cuts files up, and compresses what is new into `scratch`. It needs no database."""

    def __init__(self, held: set[str], scratch: IO[bytes]) -> None:
        self.held, self.scratch = held, scratch
        self.called_off = threading.Event()
        self._listed: list[dict[str, object]] = []
        self._new: list[tuple[str, int]] = []

    def cut(self, import_id: int, source: Source) -> str:
        """Gives the file's SHA-256."""
        whole = hashlib.sha256()
        lines: int | None = 0
        with source.raw() as file:
            for position in count():
                if self.called_off.is_set() or not (data := file.read(PIECE_BYTES)):
                    break
                if not position and (data.startswith((b"\x1f\x8b", *_NOT_TEXT)) or wide_encoding(data)):
                    lines = None
                whole.update(data)
                piece = whole.hexdigest()  # a piece is named by the file up to its end
                where = {"import_id": import_id, "position": position, "lines_before": lines}
                self._listed.append(where | {"piece": piece, "size": len(data)})
                lines = None if lines is None or (more := _line_ends(data)) is None else lines + more
                if piece not in self.held:
                    self._new.append((piece, self.scratch.write(pa.compress(data, "zstd"))))
        return whole.hexdigest()

    def store(self, change: Change) -> None:
        self.scratch.seek(0)
        for start in range(0, len(self._new), PIECES_AT_ONCE):
            pieces, sizes = zip(*self._new[start : start + PIECES_AT_ONCE], strict=True)
            data = np.frombuffer(self.scratch.read(sum(sizes)), np.uint8)
            change.add("pieces", pa.table({"piece": pieces, "data": blobs(offsets_of(sizes), data)}))
        change.add("source_pieces", self._listed)


def _line_ends(data: bytes) -> int | None:
    """None if a carriage return ends a line by itself."""
    text = np.frombuffer(data, np.uint8)
    feeds = text == ord("\n")
    if b"\r" in data and ((text[:-1] == ord("\r")) & ~feeds[1:]).any():
        return None
    return int(np.count_nonzero(feeds))


@contextmanager
def keeping_source(change: Change, import_id: int, source: Source) -> Iterator[Future[str]]:
    """Cuts the file up whenever a core is free while this lasts, and then stores it. Gives its SHA-256 to come."""
    with tempfile.SpooledTemporaryFile(2**22) as scratch, side_thread(niceness=12) as thread:
        pieces = _Pieces(_held_of(change.store, [source]), scratch)
        cutting = thread.submit(pieces.cut, import_id, source)
        try:
            yield cutting
            cutting.result()
        finally:
            pieces.called_off.set()
        pieces.store(change)


def keep_sources(change: Change, sources: Mapping[int, Source]) -> dict[int, str]:
    """Small files by import, at once. Gives the SHA-256 of each."""
    pieces = _Pieces(_held_of(change.store, sources.values()), io.BytesIO())
    digests = {import_id: pieces.cut(import_id, source) for import_id, source in sources.items()}
    pieces.store(change)
    return digests


def _held_of(store: Store, sources: Iterable[Source]) -> set[str]:
    """The pieces of every stored file that begins like one of these."""
    firsts = []
    for source in sources:
        with source.raw() as file:
            firsts.append(hashlib.sha256(file.read(PIECE_BYTES)).hexdigest())
    held = store.execute(
        """SELECT DISTINCT piece FROM source_pieces WHERE import_id IN (
               SELECT import_id FROM source_pieces WHERE position = 0 AND piece IN (SELECT unnest(?)))""",
        [firsts],
    )
    return {piece for (piece,) in held.fetchall()}


def stored_bytes(store: Store, import_id: int, position: int = 0) -> Iterator[bytes]:
    at_once = 2
    while listed := store.rows(
        "SELECT piece, size FROM source_pieces WHERE import_id = ? AND position BETWEEN ? AND ? ORDER BY position",
        [import_id, position, position + at_once - 1],
    ):
        # By row number, so that no other piece's bytes are read.
        wanted = [row["piece"] for row in listed]
        places = store.rows("SELECT min(rowid) AS place FROM pieces WHERE piece IN ? GROUP BY piece", [wanted])
        numbers = ", ".join(str(row["place"]) for row in places)
        found = dict(store.execute(f"SELECT piece, data FROM pieces WHERE rowid IN ({numbers})").fetchall())
        for row in listed:
            yield pa.decompress(found[row["piece"]], row["size"], "zstd", asbytes=True)
        position, at_once = position + at_once, min(4 * at_once, PIECES_AT_ONCE)


class Stream(io.RawIOBase):
    """A file made of blocks of bytes."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._rest = iter(blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._rest:
            if (block := next(self._blocks, None)) is None:
                return 0
            self._rest = memoryview(block)
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


def stored_source(store: Store, import_id: int, position: int = 0) -> Source:
    """It is empty if it was purged."""
    [(file, size)] = store.execute(
        """SELECT file, (SELECT coalesce(sum(size), 0) FROM source_pieces WHERE import_id = $id)
           FROM import_records WHERE import_id = $id""",
        {"id": import_id},
    ).fetchall()

    def opener() -> IO[bytes]:
        return io.BufferedReader(Stream(stored_bytes(store, import_id, position)))

    return Source(file, size, opener)


def stored_lines(store: Store, import_id: int, wanted: Iterable[int]) -> dict[int, str]:
    """Physical lines, from 1. A workbook or a Parquet file has none."""
    [pieces] = store.rows(
        "SELECT count(*) AS total, count(lines_before) AS counted FROM source_pieces WHERE import_id = ?", [import_id]
    )
    if not pieces["total"] or (not pieces["counted"] and stored_source(store, import_id).head(4) in _NOT_TEXT):
        return {}
    left, found = sorted(set(wanted), reverse=True), {}
    indexed = pieces["counted"] == pieces["total"] > 1
    while left:
        position, number = _piece_before(store, import_id, left[-1]) if indexed else (0, 0)
        sought = left[-1]
        for block in _blocks(store, import_id, position, indexed):
            lines = block.removesuffix(b"\n").split(b"\n")
            while left and left[-1] <= number + len(lines):
                line = left.pop()
                if line > number:
                    found[line] = lines[line - number - 1].decode(errors="replace")
            number += len(lines)
            if not left or (indexed and left[-1] > max(sought, number + NEAR_LINES)):
                break
        else:
            break
    return found


def _piece_before(store: Store, import_id: int, line: int) -> tuple[int, int]:
    """Its position, and the lines before it. A piece may open in the middle of a line, so `line` is a later one."""
    [start] = store.execute(
        """SELECT coalesce(max(position), 0), coalesce(max(lines_before), 0) FROM source_pieces
           WHERE import_id = ? AND lines_before + 1 < ?""",
        [import_id, line],
    ).fetchall()
    return start


def _blocks(store: Store, import_id: int, position: int, indexed: bool) -> Iterator[bytes]:
    if not indexed:
        yield from text_blocks(stored_source(store, import_id, position))
        return
    with io.BufferedReader(Stream(stored_bytes(store, import_id, position))) as file:
        while lines := list(islice(file, 500)):
            data = b"".join(lines)
            yield from text_blocks(Source("", len(data), lambda data=data: io.BytesIO(data)))  # type: ignore[misc]
