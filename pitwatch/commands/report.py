"""`pitwatch report`: issue a report."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from analytics.reports.request import KINDS
from pitwatch.flags import db_flag, format_flag, scope_flags

if TYPE_CHECKING:
    from analytics.scope import Scope

_KINDS = "\b\n" + "\n".join(f"{name:12}{kind.holds}" for name, kind in KINDS.items())


@click.command(epilog=_KINDS)
@click.argument("kind", type=click.Choice(list(KINDS)), metavar="KIND")
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="FILE", help="A .pdf, .xlsx or .csv file."
)
@scope_flags()
@click.option("--alert", metavar="ID", help="The alert that a case report is about.")
@click.option("--round", "round_", metavar="ID", help="Or the round: its id, or its number with --table and --from.")
@db_flag
@format_flag
def report(kind: str, out: Path, scope: "Scope", alert: str | None, round_: str | None, db: Path, form: str) -> None:
    """Issue a report as a PDF, a workbook or CSV, and record it with its hash.

    Without --from and --to, it covers every day that has data.
    """
    from pitwatch.api import reports
    from pitwatch.commands.reports import print_written

    print_written(reports.report(kind, out, db, alert=alert, round=round_, **asdict(scope)), out, form)
