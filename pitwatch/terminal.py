"""Results on standard output, and progress on standard error."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from typing import Any

import click

from analytics.exports import csv_lines, to_json, visible
from ingest.runtime.progress import Progress, silent

Record = Mapping[str, object]  # a TypedDict, or a dataclass's `vars`


def say(text: str = "", err: bool = False, **style: Any) -> None:
    """One line. It may hold text from a log."""
    click.secho(visible(text), err=err, **style)


def print_json(answer: object) -> None:
    click.echo(to_json(answer, indent=2 if sys.stdout.isatty() else None))


def print_csv(rows: Iterable[Record], columns: Sequence[str]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.writelines(line.encode(errors="backslashreplace") for line in csv_lines(rows, columns))


def print_data(form: str, answer: object, rows: Iterable[Record], columns: Sequence[str]) -> None:
    """For a program: the whole answer as JSON, or these rows of it as CSV."""
    if form == "json":
        print_json(answer)
    else:
        print_csv(rows, columns)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, int | Decimal):
        return f"{value:,}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    return "" if value is None else visible(f"{value:.2f}" if isinstance(value, float) else str(value))


def print_table(rows: Sequence[Record], columns: Sequence[str], right: Sequence[str] = ()) -> None:
    """Nothing is cut or wrapped, so a line can be searched. A column with no values is left out."""
    from rich.cells import cell_len

    cells = {name: [name.replace("_", " "), *(_cell(row.get(name)) for row in rows)] for name in columns}
    cells = {name: texts for name, texts in cells.items() if any(texts[1:])}
    for name, texts in cells.items():
        width = max(map(cell_len, texts))
        numeric = name in right or any(type(row.get(name)) in (int, float, Decimal) for row in rows)
        pads = [" " * (width - cell_len(text)) for text in texts]
        texts[:] = [pad + text if numeric else text + pad for pad, text in zip(pads, texts, strict=True)]
    for number, line in enumerate(zip(*cells.values(), strict=True)):
        click.secho("  ".join(line).rstrip(), bold=number == 0 or None)


def print_rows(
    form: str, rows: Sequence[Record], columns: Sequence[str], brief: Sequence[str] = (), empty: str = ""
) -> None:
    """A list in the chosen format. Text shows only the `brief` columns, or says `empty`."""
    if form != "text":
        print_data(form, rows, rows, columns)
    elif rows:
        print_table(rows, brief or columns)
    else:
        say(empty)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TaskProgressColumn()
    with bars.Progress(*columns, bars.TimeElapsedColumn(), console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(task, description=visible(step), completed=done, total=total or None)
