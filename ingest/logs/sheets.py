"""Finds the header in a grid of cells, and sets aside titles, blank rows, repeated headers and totals."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ingest.errors import PitwatchError
from ingest.logs.columns import Form, squeezed
from ingest.logs.grid import HEADER_SCORE, Grid, Ints
from ingest.logs.limits import MAX_TITLE_ROWS

_TOTALS = re.compile(r"\W*((grand|sub)\W?)?(totals?|sum|summe|gesamt|totaal|totale|average|count)\b", re.IGNORECASE)
_LAYOUT_HINT = "If it goes by another name, declare a layout in the casino file"


@dataclass
class Tally:
    """What became of the lines that hold no record."""

    lines: int = 0
    skipped: int = 0  # blank or heading
    ignored_columns: dict[str, None] = field(default_factory=dict)
    columns: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    kind: str | None = None  # of the first header: "hand log" or "ledger"


@dataclass
class Sheet:
    """Records, as text cells under our own column names."""

    form: Form
    columns: dict[str, pa.DictionaryArray]
    lines: Ints
    spans: Ints
    problems: dict[int, str]
    worksheet: str | None = None

    def convert(self, name: str, read: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
        """Read each distinct cell of a column once. A ValueError becomes the problem of the rows that hold it."""
        column = self.columns.get(name)
        if column is None:
            return pa.nulls(len(self.lines), kind)
        values, causes = [], {}
        for place, text in enumerate(column.dictionary.to_pylist()):
            try:
                values.append(read(text.strip()))
            except ValueError as error:
                values.append(None)
                causes[place] = str(error)
        self.blame_values(name, causes)
        return pa.array(values, kind).take(column.indices)

    def convert_all(self, name: str, read: Callable[[pa.Array], tuple[pa.Array, dict[int, str]]]) -> pa.Array:
        """Read a column's distinct cells as texts in one step. `read` also gives the cause of each bad one."""
        if name not in self.columns:
            return pa.nulls(len(self.lines), pa.string())
        values, causes = read(self.columns[name].dictionary)
        self.blame_values(name, causes)
        return values.take(self.columns[name].indices)

    def blame_values(self, name: str, causes: dict[int, str]) -> None:
        """`causes` goes by place in the column's dictionary."""
        if causes:
            column = self.columns[name]
            places = column.indices.to_numpy()
            texts = {place: shown(column.dictionary[place].as_py()) for place in causes}
            for row in np.flatnonzero(np.isin(places, list(causes))).tolist():
                self.problems.setdefault(row, f"{name} {texts[places[row]]} {causes[places[row]]}")

    def blame(self, rows: pa.Array, cause: str) -> None:
        for row in pc.indices_nonzero(rows).to_pylist():
            self.problems.setdefault(row, cause)


def shown(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def header_score(forms: Sequence[Form], cells: Sequence[str]) -> int:
    return max(_score(form, cells) for form in forms)


def _score(form: Form, cells: Sequence[str]) -> int:
    return len({found[0] for cell in cells if (found := form.column(cell))})


@dataclass
class _Header:
    form: Form
    places: dict[str, int]


class SheetReader:
    def __init__(self, name: str, forms: Sequence[Form], tally: Tally) -> None:
        self.name, self.forms, self.tally = name, forms, tally
        self.header: _Header | None = None
        self.worksheet: str | None = None
        self.found_any = False
        self.titles = 0
        self.noted = False  # the notes say why this worksheet was not read
        self.passed_over: PitwatchError | None = None  # why a worksheet was not read

    def read(self, grids: Iterable[Grid]) -> Iterator[Sheet]:
        for grid in grids:
            if grid.sheet is not None:
                self._leave_worksheet()
                self.header, self.worksheet, self.titles, self.noted = None, grid.sheet, 0, False
            self.tally.lines += int(grid.spans.sum())
            self.tally.skipped += int(grid.spans.sum())  # less each record's, below
            filled = [_filled(column) for column in grid.columns]
            counts = np.sum(filled, axis=0, dtype=np.int16)
            headers = self._header_rows(grid, counts)
            for start, end in pairwise([-1, *headers, len(counts)]):
                if start >= 0:
                    self._take_header(grid.cells(start), int(grid.lines[start]))
                if self.header:
                    yield from self._records(grid, self.header, filled, counts, start + 1, end)
                else:
                    self._pass_titles(grid, counts, start + 1, end)
        self._leave_worksheet()
        if not self.found_any:
            raise self.passed_over or self._no_header()

    def _leave_worksheet(self) -> None:
        if self.worksheet is not None and not self.header and self.titles and not self.noted:
            self.tally.notes.append(f"Sheet {self.worksheet!r} has no log header and was not read.")

    def _no_header(self) -> PitwatchError:
        return PitwatchError(
            f"{self.name}: no header row names the columns of a log (table, round, time, seat, bet, cards, "
            "dealer_cards, net). If they go by other names, declare a layout in the casino file"
        )

    def _pass_titles(self, grid: Grid, counts: Any, start: int, end: int) -> None:
        self.titles += int(np.count_nonzero(counts[start:end]))
        if self.worksheet is None and end > start and grid.problems and not counts.any():
            row = min(grid.problems)
            self.passed_over = PitwatchError(f"{self.name}, line {grid.lines[row]}: {grid.problems[row]}")
        if self.titles > MAX_TITLE_ROWS and self.worksheet is None:
            raise self._no_header()

    def _header_rows(self, grid: Grid, counts: Any) -> list[int]:
        """Only a row of words can be a header, and every record has a number."""
        wordy = counts >= HEADER_SCORE
        for column in sorted(grid.columns, key=lambda column: len(column.dictionary)):
            if wordy.sum() < 50:
                break
            wordy &= ~_where(column, pc.match_substring_regex(column.dictionary, r"^[^\pL]*\d[^\pL]*$"))
        rows = np.flatnonzero(wordy).tolist()
        return [row for row in rows if header_score(self.forms, grid.cells(row)) >= HEADER_SCORE]

    def _take_header(self, cells: list[str], line: int) -> None:
        form = max(self.forms, key=lambda form: (not _missing(form, cells), _score(form, cells)))
        where = f"{self.name}, {f'sheet {self.worksheet!r}, ' if self.worksheet else ''}line {line}"
        if missing := _missing(form, cells):
            close = get_close_matches(missing[0], [cell for cell in cells if not form.column(cell)], n=1)
            error = PitwatchError(
                f"{where}: the {form.name} has no {', no '.join(missing)} column"
                f"{f' (is it {shown(close[0])}?)' if close else ''}. {_LAYOUT_HINT}"
            )
            if self.header or (self.worksheet and len(missing) == 1):
                raise error
            self.passed_over, self.titles = error, self.titles + 1  # perhaps a title, or a summary sheet
            if len(missing) < 3 and self.worksheet is None:
                raise error
            return
        self.tally.kind = self.tally.kind or form.kind
        if form.kind != self.tally.kind:
            if self.worksheet is None or self.header:
                raise PitwatchError(f"{where}: a {form.kind} follows a {self.tally.kind}; give each a file of its own")
            self.tally.notes.append(
                f"Sheet {self.worksheet!r} is a {form.kind} and was not read; name it with --sheet."
            )
            self.noted = True
            return
        claims: dict[str, tuple[int, int]] = {}
        for place, cell in enumerate(cells):
            if found := form.column(cell):
                name, strength = found
                if name in claims and claims[name][0] == strength:
                    raise PitwatchError(
                        f"{where}: both {shown(cells[claims[name][1]])} and {shown(cell)} could be the {name} column. "
                        "Rename one, or say which in a layout in the casino file"
                    )
                claims[name] = max(claims.get(name, (0, 0)), (strength, place))
        places = {name: place for name, (_, place) in claims.items()}
        if "net" in places:
            places.pop("payout", None)
        ignored = [cell.strip() for place, cell in enumerate(cells) if place not in places.values() and squeezed(cell)]
        self.tally.ignored_columns.update(dict.fromkeys(ignored))
        self.tally.columns.update(places)
        self.header, self.found_any = _Header(form, places), True

    def _records(
        self, grid: Grid, header: _Header, filled: list[NDArray[np.bool_]], counts: Any, start: int, end: int
    ) -> Iterator[Sheet]:
        keep = np.zeros(len(counts), bool)
        keep[start:end] = counts[start:end] > 0
        places = {name: place for name, place in header.places.items() if place < len(filled)}
        telling = [filled[places[name]] for name in header.form.never_totalled if name in places]
        for row in np.flatnonzero(keep & (np.sum(telling, axis=0, dtype=np.int8) < 2)).tolist():
            keep[row] = not _is_remark(grid.cells(row), places, header.form)
        keep[[row for row in grid.problems if start <= row < end and not counts[row]]] = True
        if not keep.any():
            return
        rows = np.flatnonzero(keep)
        empty = pa.DictionaryArray.from_arrays(np.zeros(len(counts), np.int32), pa.array([""]))
        columns = {name: grid.columns[place] if name in places else empty for name, place in header.places.items()}
        if len(rows) < len(keep):
            columns = {name: _taken(column, rows) for name, column in columns.items()}
        problems = {int(np.searchsorted(rows, row)): cause for row, cause in grid.problems.items() if keep[row]}
        self.tally.skipped -= int(grid.spans[rows].sum())
        yield Sheet(header.form, columns, grid.lines[rows], grid.spans[rows], problems, self.worksheet)


def _missing(form: Form, cells: Sequence[str]) -> list[str]:
    have = {found[0] for cell in cells if (found := form.column(cell))}
    missing = [" or ".join(names) for names in form.needed if have.isdisjoint(names)]
    headings = set(map(squeezed, cells))
    return missing + [shown(heading) for heading in form.declared.values() if squeezed(heading) not in headings]


def _is_remark(cells: list[str], places: dict[str, int], form: Form) -> bool:
    """A totals row, a rule of dashes, or a line of prose. Anything else is a record, however damaged."""
    texts = [cell.strip() for cell in cells if cell.strip()]
    if any(_TOTALS.match(text) for text in texts[:3]) or not re.search(r"\w", "".join(texts)):
        return True
    if texts[0].startswith("#") or (len(texts) <= 2 and re.search(r"[^\W\d]{3}.* |: ", texts[0])):
        return not any(len(re.findall(re.escape(mark), texts[0])) >= 5 for mark in ",;\t|")
    keys = [names[0] for names in form.needed[:2]]
    unlabelled = not any(cells[places[name]].strip() for name in (*keys, *form.never_totalled) if name in places)
    return unlabelled and not re.search(r"[^\W\d]", "".join(texts))


def _where(column: pa.DictionaryArray, of_values: pa.Array) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = of_values.to_numpy(zero_copy_only=False)
    if found.all() or not found.any():
        return np.full(len(column), found.any())
    return found.take(column.indices.to_numpy())


def _filled(column: pa.DictionaryArray) -> NDArray[np.bool_]:
    values = column.dictionary
    return ~_where(column, pc.or_(pc.equal(pc.binary_length(values), 0), pc.utf8_is_space(values)))


def _taken(column: pa.DictionaryArray, rows: Ints) -> pa.DictionaryArray:
    """Without the values that only dropped rows held: a header's words must not be read as a date or an amount."""
    used, places = np.unique(column.indices.to_numpy()[rows], return_inverse=True)
    return pa.DictionaryArray.from_arrays(places.astype(np.int32), column.dictionary.take(used))
