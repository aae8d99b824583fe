"""`pitwatch backup`: a consistent copy of the database."""

import sys
from pathlib import Path

import click

from pitwatch.flags import db_flag, format_flag
from pitwatch.terminal import print_data, progress_bar, say


@click.command()
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@db_flag
@format_flag
def backup(file: Path, db: Path, form: str) -> None:
    """Copy the whole database to FILE, and verify the copy.

    The service may keep running. `pitwatch restore` puts a copy back. Exits with 1 if the copy does not verify.
    """
    from analytics.record import backups
    from analytics.service.handover import ask

    with progress_bar() as progress:
        result = ask(db, backups.backup, file.expanduser().absolute(), progress=progress)
    if form != "text":
        print_data(form, result, [result], ("file", "size", "head", "ok"))
    else:
        say(f"Wrote {file} ({result['size'] / 1e6:,.1f} MB). It {'verifies' if result['ok'] else 'does NOT verify'}.")
        say(f"Head: {result['head']}")
        for problem in result["problems"]:
            say(f"  {problem['message']}")
    sys.exit(not result["ok"])
