"""Flags that several commands share."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

Command = Callable[..., Any]
DEFAULT_DB = os.environ.get("PITWATCH_DB") or "pitwatch.duckdb"


def _at_home(_context: click.Context, _flag: click.Parameter, path: Path | None) -> Path | None:
    return path and path.expanduser()


db_flag = click.option(
    "--db",
    type=click.Path(path_type=Path, dir_okay=False, readable=False),
    default=DEFAULT_DB,
    callback=_at_home,
    envvar="PITWATCH_DB",
    show_default=True,
    help="The database. PITWATCH_DB sets it for every command.",
)
format_flag = click.option(
    "--format", "form", type=click.Choice(["text", "json", "csv"]), default="text", help="How to print the result."
)
config_flag = click.option(
    "--config", type=click.Path(path_type=Path), callback=_at_home, metavar="FILE", help="The casino file."
)

_SCOPE = {
    "first_day": click.option("--from", "first_day", metavar="DAY", help="The first gaming day, like 2026-03-16."),
    "last_day": click.option("--to", "last_day", metavar="DAY", help="The last gaming day."),
    **{
        name: click.option(f"--{name}", metavar="NAME", help=f"Only this {name}.")
        for name in ("shift", "pit", "table", "dealer", "player")
    },
}
_READING = {
    "table": click.option("--table", metavar="NAME", help="The table, for a log with no such column."),
    "date": click.option("--date", metavar="DAY", help="The gaming day, for a log with no dates."),
    "layout": click.option("--layout", metavar="NAME", help="A layout of the casino file, or evolution."),
    "date_order": click.option(
        "--date-order", type=click.Choice(["day-first", "month-first"]), help="For dates that could be either."
    ),
    "decimal": click.option(
        "--decimal", type=click.Choice(["point", "comma"]), help="For amounts that could be either."
    ),
    "sheet": click.option("--sheet", metavar="NAME", help="Read only this sheet of a workbook."),
    "encoding": click.option("--encoding", metavar="NAME", help="For text that is not Unicode, such as cp1251."),
}


def with_flags(command: Command, flags: Sequence[Command]) -> Command:
    """As if the flags stood above it in this order."""
    for flag in reversed(flags):
        command = flag(command)
    return command


def _gathered(command: Command, flags: dict[str, Command], name: str, build: Callable[..., Any]) -> Command:
    @wraps(command)
    def run(*arguments: Any, **given: Any) -> Any:
        value = build(**{key: given.pop(key) for key in flags})
        return command(*arguments, **given, **{name: value})

    return with_flags(run, list(flags.values()))


def scope_flags(*without: str) -> Callable[[Command], Command]:
    """--from, --to, --shift, --pit, --table, --dealer and --player, passed on as one `scope`."""

    def build(**given: str | None) -> Any:
        from analytics.scope import Scope

        return Scope.of(**given)

    flags: dict[str, Command] = {name: flag for name, flag in _SCOPE.items() if name not in without}
    return lambda command: _gathered(command, flags, "scope", build)


def reading_flags(command: Command) -> Command:
    """What the user says about a log, passed on as one `options`."""

    def build(date: str | None, **given: Any) -> Any:
        from analytics.scope import as_day
        from ingest.logs.layouts.dialect import Options

        return Options(date=as_day(date), **given)

    return _gathered(command, dict(_READING), "options", build)


def inherited(command: Command) -> Command:
    """For a subcommand: --db and --format count on either side of its name."""

    @wraps(command)
    def run(**given: Any) -> Any:
        parent = click.get_current_context().parent
        for name in ("db", "form"):
            if parent and name in given and parent.get_parameter_source(name) == ParameterSource.COMMANDLINE:
                given[name] = parent.params[name]
        return command(**given)

    return run
