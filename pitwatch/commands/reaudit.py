"""`pitwatch reaudit`: judge stored rounds again."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from analytics.words import counted
from pitwatch.effect_text import FINDING_COLUMNS
from pitwatch.flags import config_flag, db_flag, format_flag
from pitwatch.terminal import print_data, print_table, progress_bar, say

if TYPE_CHECKING:
    from ingest.importing.reaudit import Reaudit


@click.command()
@config_flag
@click.option("--reason", required=True, metavar="TEXT", help="Why, for the record.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before going ahead. Only a terminal is ever asked.")
@click.option("--from", "first_day", metavar="DAY", help="Only this gaming day and later ones.")
@click.option("--to", "last_day", metavar="DAY", help="Only this gaming day and earlier ones.")
@click.option("--table", "tables", metavar="NAME", multiple=True, help="Only this table. May be given several times.")
@click.option(
    "--meant", is_flag=True, help="The casino file's new name or time zone is meant: it is the same property."
)
@db_flag
@format_flag
def reaudit(
    config: Path | None,
    reason: str,
    dry_run: bool,
    yes: bool,
    first_day: str | None,
    last_day: str | None,
    tables: tuple[str, ...],
    meant: bool,
    db: Path,
    form: str,
) -> None:
    """Judge stored rounds again under a corrected casino file.

    It first shows what would change. The earlier verdicts stay on record. Without --config it uses the stored file.
    """
    from analytics.service.handover import ask, whoami
    from analytics.service.service import Service
    from ingest.config.casino_file import read_casino_file
    from pitwatch.api.record import confined

    casino = read_casino_file(config) if config else None
    only = confined(first_day, last_day, tables)

    def run(apply: bool) -> "Reaudit":
        with progress_bar() as progress:
            return ask(db, Service.reaudit, casino, reason, whoami(), apply, progress=progress, meant=meant, only=only)

    if form != "text":
        result = run(apply=not dry_run)
        print_data(form, result, result.findings, FINDING_COLUMNS)
        return
    _preview(run(apply=False))
    if dry_run or not (yes or not sys.stdin.isatty() or click.confirm("Go ahead?")):
        say("Nothing was changed.")
    else:
        say(
            f"Done: {counted(run(apply=True).changed, 'round')} judged again. The earlier verdicts are kept.", bold=True
        )


def _preview(result: "Reaudit") -> None:
    period = f", from {result.first_day} to {result.last_day}" if result.changed else ""
    say(f"{result.changed:,} of {counted(result.rounds, 'stored round')} would get a new verdict{period}.", bold=True)
    if result.findings:
        say("Findings that would change:")
        print_table(result.findings, FINDING_COLUMNS)
    else:
        say("No table would gain or lose a finding.")
