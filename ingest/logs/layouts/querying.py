"""Reads a file through its layout's query, and accounts for every line on the way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, groupby, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.logs.advice import ReadingError
from ingest.logs.formats.grid import Grid, empty_column, text_column
from ingest.logs.layouts.columns import LISTS, Form
from ingest.logs.layouts.headers import best_form
from ingest.logs.layouts.sheets import Tally, listed
from ingest.logs.layouts.source_table import Part, with_valid_json
from ingest.logs.query.sandbox import LimitError, Query, QueryError, sandboxed
from ingest.model.columns import Ints
from ingest.runtime.ahead import ahead

Batches = Iterator[pa.RecordBatch]


class _Lines:
    """Shares some parts' lines out among the rows that came from them: the first row from a line accounts for it."""

    def __init__(self) -> None:
        self._lines: list[Ints] = []
        self._spans: list[Ints] = []
        self.skipped = 0
        self.problems: dict[int, str] = {}

    def noting(self, parts: Iterable[Part]) -> Iterator[pa.Table]:
        for part in parts:
            self._lines.append(part.lines)
            self._spans.append(part.spans)
            self.skipped += part.skipped
            self.problems |= part.problems
            yield part.rows
        self.lines, places = np.unique(np.concatenate(self._lines), return_inverse=True)
        self.unclaimed = np.bincount(places, np.concatenate(self._spans), len(self.lines)).astype(np.int64)

    def claim(self, lines: Ints) -> Ints:
        spans = np.zeros(len(lines), np.int64)
        if len(self.lines):
            distinct, firsts = np.unique(lines, return_index=True)
            places = np.searchsorted(self.lines, distinct).clip(max=len(self.lines) - 1)
            known = self.lines[places] == distinct
            spans[firsts[known]], self.unclaimed[places[known]] = self.unclaimed[places[known]], 0
        return spans


class QueryReader:
    def __init__(self, file: str, layout: str, query: str, forms: Sequence[Form], tally: Tally) -> None:
        self.file, self.layout, self.text, self.forms, self.tally = file, layout, query, forms, tally
        self.by_row = False
        self._rows = 0

    def grids(self, parts: Callable[[], Iterator[Part]]) -> Iterator[Grid]:
        """`parts` reads the file from its start. Each worksheet is a `source` of its own."""
        unfit: dict[str | None, QueryError] = {}
        sheets = 0
        for worksheet, own in groupby(parts(), lambda part: part.worksheet):
            first, begun, sheets = next(own), False, sheets + 1
            try:
                with sandboxed(self.text, first.rows.schema) as query:
                    begun, self.by_row = True, query.by_row and "line" in map(str.lower, query.columns)
                    yield replace(Grid.of_header(self._headings(query)), sheet=worksheet)
                    if query.by_row:
                        yield from self._in_parts(query, chain([first], own))  # noqa: B031
                    else:
                        yield from self._at_once(query, chain([first], own), parts)  # noqa: B031
            except QueryError as error:
                if begun or worksheet is None or isinstance(error, LimitError):
                    raise self._failure(error) from None
                unfit[worksheet] = error
        if unfit and len(unfit) == sheets:
            raise self._failure(next(iter(unfit.values())))
        self.tally.notes += [f"Sheet {name!r} does not fit the layout's query, and was not read." for name in unfit]

    def _failure(self, error: QueryError) -> ReadingError:
        return ReadingError(f"{self.file}: the query of the layout {self.layout!r} failed: {error}")

    def _headings(self, query: Query) -> list[str]:
        headings = [name for name in query.columns if name.lower() != "line"]
        form, missing = best_form(self.forms, headings)
        if missing:
            needs = listed([" or ".join(names) for names in missing])
            raise QueryError(f"it gives {listed(headings)}, and a {form.name} also needs {needs}")
        if len(headings) == len(query.columns):
            self.tally.note(f"The layout {self.layout!r} does not select line, so a line here is a row of its result.")
        if not query.in_order and form.kind == "hand log" and "hand" not in map(str.lower, headings):
            self.tally.note(
                f"The query of the layout {self.layout!r} may give a list's items out of order. "
                "Where a seat can split, select hand too."
            )
        return headings

    def _in_parts(self, query: Query, parts: Iterator[Part]) -> Iterator[Grid]:
        """While one part's rows are judged, the query runs on the next, and the one after is read."""

        def run(part: Part) -> tuple[_Lines, Batches]:
            try:
                return _run(query, lambda: [part])
            except LimitError:
                raise
            except QueryError as error:
                raise QueryError(f"{error}{_first_bad_line(query, part)}") from None

        with ahead(parts) as read, ahead(map(run, read)) as results:
            for lines, batches in results:
                yield from self._grids(query, lines, batches)

    def _at_once(self, query: Query, parts: Iterator[Part], again: Callable[[], Iterator[Part]]) -> Iterator[Grid]:
        passes = chain([parts], iter(again, None))
        worksheet = None

        def own() -> Iterator[Part]:
            nonlocal worksheet
            for part in next(passes):
                if (worksheet := worksheet or part.worksheet) == part.worksheet:
                    yield part

        yield from self._grids(query, *_run(query, own))

    def _grids(self, query: Query, lines: _Lines, batches: Batches) -> Iterator[Grid]:
        names = [name.lower() for name in query.columns]
        as_list = [any((form.column(name) or "?")[0] in LISTS for form in self.forms) for name in query.columns]
        for batch in batches:
            columns = [text_column(batch[at], as_list[at]) for at, name in enumerate(names) if name != "line"]
            if "line" in names:
                numbers = _line_numbers(batch[names.index("line")])
                spans = lines.claim(numbers)
            else:
                numbers, spans = self._rows + np.arange(1, len(batch) + 1), np.ones(len(batch), np.int64)
            self._rows += len(batch)
            damaged = np.flatnonzero(np.isin(numbers, list(lines.problems) if "line" in names else []))
            yield Grid(columns, numbers, spans, {row: lines.problems[numbers[row]] for row in damaged.tolist()})
        yield self._left_over(lines, has_lines="line" in names)

    def _left_over(self, lines: _Lines, has_lines: bool) -> Grid:
        """A damaged line is rejected even if no row came from it. The others are counted."""
        damaged = np.isin(lines.lines, list(lines.problems)) & (lines.unclaimed > 0)
        problems = dict(enumerate(lines.problems[line] for line in lines.lines[damaged].tolist()))
        grid = Grid([empty_column(len(problems))], lines.lines[damaged], lines.unclaimed[damaged], problems)
        if has_lines:
            unused = ~damaged & (lines.unclaimed > 0)
            grid.blank = lines.skipped + int(lines.unclaimed[unused].sum())
            self.tally.count_unused(f"gave no row through the layout {self.layout!r}", lines.lines[unused].tolist())
        return grid


def _run(query: Query, parts: Callable[[], Iterable[Part]]) -> tuple[_Lines, Batches]:
    """Checking JSON first would cost as much as the query, so it is checked only once the query has failed on it."""
    lines = _Lines()
    try:
        return lines, query.run(lines.noting(parts()))
    except QueryError as error:
        if "Malformed JSON" not in str(error):
            raise
    lines = _Lines()
    return lines, query.run(lines.noting(map(with_valid_json, parts())))


def _first_bad_line(query: Query, part: Part) -> str:
    rows = with_valid_json(part).rows
    with suppress(QueryError):
        list(query.run([rows[:0]]))
        while len(rows) > 1:
            half = len(rows) // 2
            try:
                list(islice(query.run([rows[:half]]), 0))
                rows = rows[half:]
            except LimitError:
                raise
            except QueryError:
                rows = rows[:half]
        return "".join(f" (line {line})" for line in rows["line"].to_pylist())
    return ""


def _line_numbers(column: pa.Array) -> Ints:
    try:
        numbers: Ints = pc.cast(column, pa.int64()).fill_null(0).to_numpy()
    except pa.ArrowException:
        raise QueryError("its column line should be the line of source") from None
    if numbers.min(initial=0) < 0 or numbers.max(initial=0) >= 2**31:
        raise QueryError("its column line should be the line of source")
    return numbers


def grids_of_parts(parts: Iterable[Part]) -> Iterator[Grid]:
    """For a layout with no header and no query: the rows under the names column1, column2 and so on."""
    for worksheet, own in groupby(parts, lambda part: part.worksheet):
        for number, part in enumerate(own):
            if not number:
                yield replace(Grid.of_header(part.rows.column_names[1:]), sheet=worksheet)
            columns = [text_column(column.combine_chunks()) for column in part.rows.columns[1:]]
            problems = {int(np.searchsorted(part.lines, line)): cause for line, cause in part.problems.items()}
            yield Grid(columns, part.lines, part.spans, problems, blank=part.skipped)
