"""CSV and its kin. Arrow reads a block in which each line is one regular row; any other block is read line by line."""

import csv
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ingest.logs.grid import HEADER_SCORE, Grid, HeaderScore
from ingest.logs.limits import MAX_COLUMNS, MAX_LINE_BYTES, MAX_RECORD_LINES, MAX_TITLE_ROWS
from ingest.logs.sources import Source
from ingest.logs.text import text_blocks

DELIMITERS = ",;\t|"
ROWS_IN_A_GRID = 20_000
_TEXT = pa.dictionary(pa.int32(), pa.string())
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


class DelimitedReader:
    def __init__(self, source: Source, score: HeaderScore) -> None:
        self.source, self.score = source, score
        self.delimiter, self.width, self.line = ",", 0, 1
        self.trims_rows = False  # empty cells at the end of a row have been left out

    def __iter__(self) -> Iterator[Grid]:
        blocks = self._whole_records(text_blocks(self.source))
        *top, rest = next(blocks, b"").split(b"\n", MAX_TITLE_ROWS)
        above = self._find_header(top or [rest])
        for block in chain([_joined(top[:above]), _joined(top[above:]) + rest], blocks):
            if block:
                grid = self._read_regular(block)
                yield from [grid] if grid else self._read_by_line(block.decode())

    def _find_header(self, lines: list[bytes]) -> int:
        """Settle the delimiter, and count the lines down to the header."""
        for number, line in enumerate(lines, 1):
            cells = {mark: next(csv.reader([line.decode()], delimiter=mark), []) for mark in DELIMITERS}
            best = max(DELIMITERS, key=lambda mark: self.score(cells[mark]))
            if self.score(cells[best]) >= HEADER_SCORE:
                self.delimiter, self.width = best, len(cells[best])
                return number
        if lines:
            self.delimiter = max(DELIMITERS, key=lambda mark: lines[0].count(mark.encode()))
        return len(lines)

    @staticmethod
    def _whole_records(blocks: Iterator[bytes]) -> Iterator[bytes]:
        """Move the last lines of a block that ends inside quotes to the next one."""
        held = b""
        for block in blocks:
            block, held = held + block, b""
            if b'"' in block and block.count(b'"') % 2:
                cut = block.rfind(b"\n", 0, block.rfind(b'"')) + 1
                while cut and not block.count(b'"', cut) % 2 and block.count(b"\n", cut) < MAX_RECORD_LINES:
                    cut = block.rfind(b"\n", 0, cut - 1) + 1
                if cut and block.count(b"\n", cut) < MAX_RECORD_LINES:
                    block, held = block[:cut], block[cut:]
            yield block
        yield held

    def _read_regular(self, block: bytes) -> Grid | None:
        count = block.count(b"\n")
        if count < 2 or not 0 < self.width <= MAX_COLUMNS or not block.endswith(b"\n"):
            return None
        if block.count(b'"', block.rfind(b"\n", 0, -1)) % 2:  # Arrow would close it unasked
            return None
        names = [str(number) for number in range(self.width)]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
                arrow_csv.ParseOptions(delimiter=self.delimiter, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, _TEXT), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        if len(table) != count:
            return None
        lines = np.arange(self.line, self.line + count)
        self.line += count
        return Grid([column.combine_chunks() for column in table.columns], lines, np.ones(count, np.int64))

    def _read_by_line(self, text: str) -> Iterator[Grid]:
        lines = text.split("\n")
        unended = bool(lines[-1])
        lines = lines if unended else lines[:-1]
        at = 0
        while at < len(lines):
            rows: list[list[str]] = []
            starts, spans, problems = [], [], {}
            while at < len(lines) and len(rows) < ROWS_IN_A_GRID:
                cells, span, problem = self._record(lines, at)
                problem = problem or self._misshapen(cells, unended and at + span == len(lines))
                if problem:
                    problems[len(rows)] = problem
                rows.append(cells[:MAX_COLUMNS])
                starts.append(self.line)
                spans.append(span)
                self.line, at = self.line + span, at + span
            yield Grid.of_rows(rows, starts, spans, problems)

    def _record(self, lines: list[str], at: int) -> tuple[list[str], int, str | None]:
        line = lines[at]
        if '"' not in line:
            return line.split(self.delimiter), 1, None
        if (cells := self._split(line)) is not None:
            return cells, 1, None
        # A quote left open may hold line breaks, but must not swallow lines that are rows of their own.
        for end in range(at + 1, min(at + MAX_RECORD_LINES, len(lines))):
            if min(line.count(self.delimiter), lines[end].count(self.delimiter)) >= self.width - 1:
                break
            if (cells := self._split("\n".join(lines[at : end + 1]))) is not None:
                if len(cells) == self.width:
                    return cells, end - at + 1, None
                break
        return line.replace('"', "").split(self.delimiter), 1, "a quote is opened and never closed"

    def _split(self, text: str) -> list[str] | None:
        """None if a quote is still open at the end."""
        reader = csv.reader([text, ""], delimiter=self.delimiter, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error:
            return None
        return cells if reader.line_num == 1 else None

    def _misshapen(self, cells: list[str], unended: bool) -> str | None:
        if len(cells) == self.width:
            return None
        if self.score(cells) >= HEADER_SCORE:
            self.width = len(cells)
        elif any(cell.strip() for cell in cells[self.width :]):
            return f"the row has {len(cells)} cells, and the header has {self.width}"
        elif len(cells) < self.width:
            if unended and not self.trims_rows:
                return f"the file ends in the middle of this row, after {len(cells)} of {self.width} cells"
            self.trims_rows = self.trims_rows or len(cells) > self.width // 2
        return None


def _joined(lines: list[bytes]) -> bytes:
    return b"".join(line + b"\n" for line in lines)
