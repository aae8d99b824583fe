"""pitwatch review"""

from pathlib import Path
from typing import Any

import click

from pitwatch.commands.alerts import note_flag, recovered_flag, total_flag, version_flag
from pitwatch.flags import db_flag, format_flag
from pitwatch.terminal import print_data, say


@click.command()
@click.argument("finding_id")
@click.option(
    "--as",
    "verdict",
    type=click.Choice(["confirmed", "log-error", "not-a-fault", "none"]),
    help="What the video shows. `none` takes a review back.",
)
@note_flag
@recovered_flag
@total_flag
@version_flag
@db_flag
@format_flag
def review(finding_id: str, verdict: str | None, db: Path, form: str, **given: Any) -> None:
    """Record what the video shows of a finding.

    A log error, or what is not a fault, stays in the record and counts against nobody.
    `pitwatch findings` lists the ids.
    """
    from analytics.rounds.findings import COLUMNS
    from analytics.service.handover import ask, whoami
    from analytics.service.reviewing import review_finding

    found = ask(db, review_finding, finding_id, whoami(), verdict, **given)
    if form != "text":
        print_data(form, found, [found], COLUMNS)
    else:
        state = f"is reviewed as {found['review']}" if found["review"] else "has no review"
        money = f", with {found['recovered']:,} recovered" if found["recovered"] else ""
        say(f"Finding {found['id']} {state}{money}.")
        if found["review"] in ("log-error", "not-a-fault"):
            say("It stays in the record, and counts against nobody.")
