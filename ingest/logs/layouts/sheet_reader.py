"""Finds the records in a grid of cells, and sets aside titles, blank rows, repeated headers and totals."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import PitwatchError
from ingest.logs.advice import Advice, ReadingError
from ingest.logs.formats.grid import HEADER_SCORE, Grid, empty_column, first_full_row, is_number, only_rows
from ingest.logs.layouts.cell_checks import check_cells
from ingest.logs.layouts.columns import Form
from ingest.logs.layouts.fifty_million import FIFTY_MILLION
from ingest.logs.layouts.headers import Header, best_form, header_of, header_score, lacking
from ingest.logs.layouts.sheets import Sheet, Tally
from ingest.logs.limits import MAX_BAD_ROWS, MAX_TITLE_ROWS
from ingest.model.columns import Column, Ints

_TOTAL = r"(?:(?:grand|sub|day|daily|shift|table)\W?)?(?:totals?|sum|summe|gesamt|totaal|totale|average|count)"
_TOTALS_TEXT = re.compile(rf"\W*{_TOTAL}\b|.* totals?\W*$", re.IGNORECASE)
_TOTALS_LABEL = rf"(?i)^\W*{_TOTAL}\W*$|^\W*totals? | totals?\W*$|^\s*all tables\s*$"
_NUMBER = r"^[^\pL]*\d[^\pL]*$"
_FEW_ROWS = 20
_FEW_VALUES = 500  # Python tests this many before Arrow has compiled the pattern


class SheetReader:
    def __init__(self, name: str, forms: Sequence[Form], tally: Tally, kind: str | None = None) -> None:
        """`kind` picks among a workbook's sheets. Without it, the first header does."""
        self.name, self.forms, self.tally, self.kind = name, forms, tally, kind
        self.unknown: tuple[str, list[str]] | None = None  # the likeliest header among rows with no known heading
        self.header: Header | None = None
        self.worksheet: str | None = None
        self.titles = self.remarks = self.records = 0
        self.numeric_headings: set[int] = set()
        self.noted = False  # the notes say why this worksheet was not read
        self.passed_over: PitwatchError | None = None  # why a line that was nearly a header was not one

    def read(self, grids: Iterable[Grid]) -> Generator[Sheet, None, None]:
        for grid in grids:
            if grid.sheet is not None:
                self._leave_worksheet()
                self.header, self.worksheet, self.titles, self.noted = None, grid.sheet, 0, False
            self.tally.lines += int(grid.spans.sum()) + grid.blank
            self.tally.skipped += int(grid.spans.sum()) + grid.blank  # less each record's, below
            cells = Cells(grid)
            if self.header is None:
                self.numeric_headings = self._numeric_headings(grid)
            headers = cells.worded_rows(self._is_header, self.numeric_headings)
            if not (self.header or self.unknown or (headers and self.worksheet is None)) and cells.any_filled.any():
                top = first_full_row(grid, worded=True)
                self.unknown = self._where(grid, top), grid.cells(top)
            for start, end in pairwise([-1, *headers, len(grid.lines)]):
                if start >= 0:
                    self._take_header(grid, start)
                if self.header:
                    yield from self._records(cells, self.header, start + 1, end)
                else:
                    self._pass_titles(cells, start + 1, end)
        self._leave_worksheet()
        if not self.tally.kind:
            raise self.passed_over or self._no_header()

    def _is_header(self, cells: list[str]) -> bool:
        return header_score(self.forms, cells) >= HEADER_SCORE

    def _numeric_headings(self, grid: Grid) -> set[int]:
        """The columns that the first whole header names by a number, such as 2025."""
        for row in range(min(len(grid.lines), MAX_TITLE_ROWS + 1)):
            cells = grid.cells(row)
            if self._is_header(cells) and not best_form(self.forms, cells)[1]:
                return {place for place, cell in enumerate(cells) if is_number(cell)}
        return set()

    def _leave_worksheet(self) -> None:
        if self.worksheet is not None and not self.header and self.titles and not self.noted:
            self.tally.notes.append(f"Sheet {self.worksheet!r} has no log header and was not read.")

    def _no_header(self) -> PitwatchError:
        where, cells = self.unknown or (self.name, [])
        if sum(bool(cell.strip()) for cell in cells) < 2:
            return ReadingError(f"{self.name}: no header row names the columns of a log or a ledger. {Advice.PROPOSE}")
        if sum(map(is_number, cells)) >= 2:
            return ReadingError(f"{where}: the file starts with values, and has no header row. {Advice.PROPOSE}")
        return lacking(where, *best_form([form for form in self.forms if form is not FIFTY_MILLION], cells), cells)

    def _pass_titles(self, cells: "Cells", start: int, end: int) -> None:
        grid = cells.grid
        self.titles += int(np.count_nonzero(cells.any_filled[start:end]))
        if self.worksheet is None and end > start and grid.problems and not cells.any_filled.any():
            row = min(grid.problems)
            self.passed_over = PitwatchError(f"{self.name}, line {grid.lines[row]}: {grid.problems[row]}")
        if self.titles > MAX_TITLE_ROWS and self.worksheet is None:
            raise self.passed_over or self._no_header()

    def _where(self, grid: Grid, row: int) -> str:
        return f"{self.name}, {f'sheet {self.worksheet!r}, ' if self.worksheet else ''}line {grid.lines[row]}"

    def _take_header(self, grid: Grid, row: int) -> None:
        cells = grid.cells(row)
        form, missing = best_form(self.forms, cells)
        where = self._where(grid, row)
        if missing:
            error = lacking(where, form, missing, cells)
            if self.header or len(missing) < (2 if self.worksheet else 3):
                raise error
            self.passed_over, self.titles = error, self.titles + 1  # perhaps a title, or a summary sheet
            return
        if form.kind != (self.kind or self.tally.kind or form.kind):
            if self.worksheet is None or self.header:
                raise PitwatchError(f"{where}: a {form.kind} follows a {self.tally.kind}; give each a file of its own")
            if not self.kind:
                self.tally.other_kind = form.kind
                self.tally.note(f"Sheet {self.worksheet!r} is a {form.kind}: only an import reads it, separately.")
            self.noted = True
            return
        self.header = header_of(where, form, cells, len(cells) if grid.widths is None else int(grid.widths[row]))
        self.tally.kind = form.kind
        self.tally.ignored_columns.update(dict.fromkeys(self.header.ignored))
        self.tally.columns.update(self.header.places)
        self.tally.headings |= {name: cells[place].strip() for name, place in self.header.places.items()}

    def _records(self, cells: "Cells", header: Header, start: int, end: int) -> Iterator[Sheet]:
        grid, keep = cells.grid, self._without_remarks(cells, header, start, end)
        rows = np.flatnonzero(keep) + start
        if not len(rows):
            return
        self.records += len(rows)
        columns = {name: cells.column(place) for name, place in header.places.items()}
        if len(rows) < len(grid.lines):
            columns = {name: only_rows(column, rows) for name, column in columns.items()}
        own = {row: cause for row, cause in grid.problems.items() if start <= row < end and keep[row - start]}
        problems = {
            int(np.searchsorted(rows, row)): cause for row, cause in (_misshapen(cells, header, rows) | own).items()
        }
        self.tally.skipped -= int(grid.spans[rows].sum())
        sheet = Sheet(header.form, columns, grid.lines[rows], grid.spans[rows], problems, self.worksheet, header.units)
        if header.form is not FIFTY_MILLION:
            check_cells(self.name, sheet)
        yield sheet

    def _without_remarks(self, cells: "Cells", header: Header, start: int, end: int) -> Column:
        """Which of these rows are records."""
        form, places, grid = header.form, header.places, cells.grid
        keep = cells.any_filled[start:end].copy()
        telling = sum(
            cells.filled(places[name])[start:end].view(np.int8) for name in form.never_totalled if name in places
        )
        doubtful = np.flatnonzero(keep & (telling < 2))
        if len(doubtful):
            firsts = set(only_rows(grid.columns[0], np.flatnonzero(telling >= 2) + start).dictionary.to_pylist())
            for row, texts in zip(doubtful.tolist(), grid.rows(doubtful + start), strict=True):
                keep[row] = not _is_remark(texts, header, firsts)
                self.remarks += not keep[row]
            if self.remarks > max(MAX_BAD_ROWS, self.records):
                raise PitwatchError(f"{self.name}: most lines below the header are not rows of the {form.name}")
        for name in form.totalled_in:
            if name in places:
                keep &= ~cells.matches(places[name], _TOTALS_LABEL)[start:end]
        keep[[row - start for row in grid.problems if start <= row < end and not cells.any_filled[row]]] = True
        return keep


class Cells:
    """Masks over a grid's rows, each worked out from a column's distinct cells."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._filled: dict[int, Column] = {}

    def column(self, place: int) -> pa.DictionaryArray:
        return self.grid.columns[place] if place < len(self.grid.columns) else empty_column(len(self.grid.lines))

    def _where(self, place: int, of_values: pa.Array) -> Column:
        found, column = of_values.to_numpy(zero_copy_only=False), self.column(place)
        if found.all() or not found.any():
            return np.full(len(column), found.any())
        return found.take(column.indices.to_numpy())

    def matches(self, place: int, pattern: str) -> Column:
        return self._where(place, pc.match_substring_regex(self.column(place).dictionary, pattern))

    def _numeric(self, place: int) -> Column:
        values = self.column(place).dictionary
        if len(values) > _FEW_VALUES:
            return self.matches(place, _NUMBER)
        return self._where(place, pa.array(list(map(is_number, values.to_pylist())), pa.bool_()))

    def filled(self, place: int) -> Column:
        if place not in self._filled:
            values = self.column(place).dictionary
            self._filled[place] = ~self._where(
                place, pc.or_(pc.equal(pc.binary_length(values), 0), pc.ascii_is_space(values))
            )
        return self._filled[place]

    def filled_from(self, first: int) -> Column:
        found = np.zeros(len(self.grid.lines), bool)
        for place in range(first, len(self.grid.columns)):
            if (found := found | self.filled(place)).all():
                break
        return found

    @cached_property
    def any_filled(self) -> Column:
        return self.filled_from(0)

    def worded_rows(self, wanted: Callable[[list[str]], bool], except_in: set[int]) -> list[int]:
        """Every record has a number, and a header has none, except in the given columns."""
        wordy, columns = self.any_filled.copy(), self.grid.columns
        by_variety = sorted(set(range(len(columns))) - except_in, key=lambda place: len(columns[place].dictionary))
        while by_variety and wordy.sum() > _FEW_ROWS:
            wordy &= ~self._numeric(by_variety.pop(0))
        if wordy.sum() > _FEW_ROWS:
            wordy &= sum(self.filled(place).astype(np.int16) for place in range(len(columns))) >= HEADER_SCORE
        rows = np.flatnonzero(wordy)
        return [
            row
            for row, cells in zip(rows.tolist(), self.grid.rows(rows), strict=True)
            if not any(is_number(cell) for place, cell in enumerate(cells) if place not in except_in) and wanted(cells)
        ]


def _misshapen(cells: Cells, header: Header, rows: Ints) -> dict[int, str]:
    """A cell too many or too few shifts the rest into the wrong columns, unless the file pads or trims its rows."""
    if cells.grid.widths is None:
        return {}
    widths = cells.grid.widths[rows]
    header.pads = header.pads or bool(((widths >= header.width) & ~cells.filled(header.width - 1)[rows]).any())
    if (widths == header.width).all():
        header.widths[header.width] += len(rows)
        return {}
    header.widths.update(dict(zip(*(each.tolist() for each in np.unique(widths, return_counts=True)), strict=True)))
    short_rows = sum(count for width, count in header.widths.items() if width < header.width)
    last_needed = max(header.places[name] for names in header.form.needed for name in names if name in header.places)
    unusual = widths > max(header.width, header.widths.most_common(1)[0][0])
    wrong = cells.filled_from(header.width)[rows] | (unusual & cells.filled_from(last_needed + 1)[rows])
    # Every amount of a ledger would pass for its neighbour, so there it takes more to believe that rows are trimmed.
    one_in = 2 if header.pads or header.form.kind == "ledger" else _FEW_ROWS
    if short_rows * one_in <= header.widths.total():
        wrong |= widths < header.width
    causes = {
        row: f"the row has {width} cells, and the header has {header.width}"
        for row, width in zip(rows[wrong].tolist(), widths[wrong].tolist(), strict=True)
    }
    is_last = cells.grid.unended and rows[-1] == len(cells.grid.lines) - 1
    if is_last and widths[-1] < header.width and (wrong[-1] or short_rows == 1):
        causes[int(rows[-1])] = f"the file ends in the middle of this row, after {widths[-1]} of {header.width} cells"
    return causes


def _is_remark(cells: list[str], header: Header, firsts: set[str]) -> bool:
    """A totals row, a rule of dashes, or a line of prose. Anything else is a record, however damaged.

    `firsts` are the cells that records begin with.
    """
    texts = [cell.strip() for cell in cells if cell.strip()]
    if any(_TOTALS_TEXT.match(text) for text in texts[:3]) or not re.search(r"\w", "".join(texts)):
        return True
    if cells[0].strip() and any(first.strip().startswith(texts[0]) for first in firsts):
        return False
    if texts[0].startswith("#") or (
        len(texts) <= 2 and re.search(r"[^\W\d]{3}" + ".* |: " * (len(texts) - 1), texts[0])
    ):
        return not any(texts[0].count(mark) >= 5 for mark in ",;\t|")
    keys = [
        header.places[name] for name in ("table", "round", "seat", *header.form.never_totalled) if name in header.places
    ]
    unlabelled = not any(cells[place].strip() for place in keys if place < len(cells))
    return unlabelled and not re.search(r"[^\W\d]", re.sub("[A-Z]{3}", "", "".join(texts)))
