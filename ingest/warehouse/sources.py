"""Keeps each imported file, byte for byte, in compressed pieces. A piece that is already held is not stored again."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

import pyarrow as pa

from ingest.logs.rows import Row
from ingest.logs.sources import Source
from ingest.logs.text import text_blocks, wide_encoding
from ingest.warehouse.store import Change, Store

PIECE_BYTES = 2**18  # small, because a growing file's last piece is stored again each time
PIECES_AT_ONCE = 128
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")


class Pieces:
    """Cuts a file up. It needs no database, so it can run beside the import."""

    def __init__(self, source: Source, held: set[str]) -> None:
        self.source, self.held = source, held
        self.listed: list[Row] = []
        self._whole = hashlib.sha256()

    @property
    def sha256(self) -> str:
        return self._whole.hexdigest()

    def new(self) -> Iterator[list[Row]]:
        batch: list[Row] = []
        lines: int | None = 0
        with self.source.raw() as file:
            while data := file.read(PIECE_BYTES):
                if not self.listed and (data.startswith((b"\x1f\x8b", *_NOT_TEXT)) or wide_encoding(data)):
                    lines = None
                self._whole.update(data)
                piece = hashlib.sha256(data).hexdigest()
                self.listed.append(
                    {"position": len(self.listed), "piece": piece, "size": len(data), "lines_before": lines}
                )
                lone_returns = b"\r" in data and data.count(b"\r", 0, -1) != data.count(b"\r\n")
                lines = None if lines is None or lone_returns else lines + data.count(b"\n")
                if piece not in self.held:
                    self.held.add(piece)
                    batch.append({"piece": piece, "data": pa.compress(data, "zstd", asbytes=True)})
                if len(batch) == PIECES_AT_ONCE:
                    yield batch
                    batch = []
        yield batch


def pieces_of(store: Store, source: Source) -> Pieces:
    """Only a file that begins like this one, or has its name, is likely to share pieces with it."""
    with source.raw() as file:
        first = hashlib.sha256(file.read(PIECE_BYTES)).hexdigest()
    held = store.execute(
        """SELECT DISTINCT piece FROM source_pieces
           WHERE import_id IN (SELECT import_id FROM source_pieces WHERE position = 0 AND piece = ?)""",
        [first],
    )
    return Pieces(source, {piece for (piece,) in held.fetchall()})


def list_pieces(change: Change, import_id: int, pieces: Pieces) -> None:
    change.add("source_pieces", [row | {"import_id": import_id} for row in pieces.listed])


def stored_bytes(store: Store, import_id: int, position: int = 0) -> Iterator[bytes]:
    listed = store.rows(
        "SELECT piece, size FROM source_pieces WHERE import_id = ? AND position >= ? ORDER BY position",
        [import_id, position],
    )
    start, count = 0, 2
    while some := listed[start : start + count]:
        # By row number, so that no other piece's bytes are read.
        wanted = [row["piece"] for row in some]
        places = store.rows("SELECT min(rowid) AS place FROM pieces WHERE piece IN ? GROUP BY piece", [wanted])
        numbers = ", ".join(str(row["place"]) for row in places)
        found = dict(store.execute(f"SELECT piece, data FROM pieces WHERE rowid IN ({numbers})").fetchall())
        for row in some:
            yield pa.decompress(found[row["piece"]], row["size"], "zstd", asbytes=True)
        start, count = start + count, PIECES_AT_ONCE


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
    [record] = store.rows("SELECT file, size FROM import_records WHERE import_id = ?", [import_id])

    def opener() -> IO[bytes]:
        return io.BufferedReader(Stream(stored_bytes(store, import_id, position)))

    return Source(record["file"], record["size"], opener)


def stored_lines(store: Store, import_id: int, wanted: Iterable[int]) -> dict[int, str]:
    """Physical lines, from 1. A workbook or a Parquet file has none."""
    starts = store.rows(
        "SELECT position, lines_before FROM source_pieces WHERE import_id = ? ORDER BY position", [import_id]
    )
    left, found = sorted(set(wanted), reverse=True), {}
    if not starts or (starts[0]["lines_before"] is None and stored_source(store, import_id).head(4) in _NOT_TEXT):
        return {}
    indexed = [row for row in starts if row["lines_before"] is not None]
    while left:
        # A piece may open in the middle of a line, so the line wanted must be a later one.
        start = next((row for row in reversed(indexed) if row["lines_before"] + 1 < left[-1]), starts[0])
        number = start["lines_before"] or 0
        for block in _blocks(store, import_id, start["position"], indexed=len(indexed) == len(starts) > 1):
            lines = block.removesuffix(b"\n").split(b"\n")
            while left and left[-1] <= number + len(lines):
                line = left.pop()
                if line > number:
                    found[line] = lines[line - number - 1].decode(errors="replace")
            number += len(lines)
            if not left or (len(indexed) == len(starts) and left[-1] > number + 100_000):
                break
        else:
            break
    return found


def _blocks(store: Store, import_id: int, position: int, indexed: bool) -> Iterator[bytes]:
    if not indexed:
        yield from text_blocks(stored_source(store, import_id, position))
        return
    with io.BufferedReader(Stream(stored_bytes(store, import_id, position))) as file:
        while lines := list(islice(file, 500)):
            data = b"".join(lines)
            yield from text_blocks(Source("", len(data), lambda data=data: io.BytesIO(data)))  # type: ignore[misc]
