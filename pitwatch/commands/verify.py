"""`pitwatch verify`: work the hash chain out again."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from analytics.words import counted
from pitwatch.flags import db_flag, format_flag
from pitwatch.terminal import print_data, progress_bar, say

if TYPE_CHECKING:
    from analytics.record.evidence import Verification
    from analytics.sealing.manifests import FileCheck

_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command()
@click.argument("report", required=False, type=_FILE, metavar="[FILE]")
@click.option("--head", metavar="HASH", help="A head written down earlier, which the chain must still hold.")
@click.option("--key", type=_FILE, metavar="FILE", help="The casino's published key. FILE is checked with no database.")
@click.option("--from", "first_day", metavar="DAY", help="Check only the rounds and ledger from this gaming day on.")
@click.option("--to", "last_day", metavar="DAY", help="And up to this one.")
@click.option("--table", "tables", multiple=True, metavar="NAME", help="Only this table's. It can be repeated.")
@db_flag
@format_flag
def verify(
    report: Path | None,
    head: str | None,
    key: Path | None,
    first_day: str | None,
    last_day: str | None,
    tables: tuple[str, ...],
    db: Path,
    form: str,
) -> None:
    """Check that nothing stored was changed, added or deleted.

    With a report as FILE, also check that the database issued it. An audit pack is checked by itself, with no
    database. Exits with 1 if a check fails.
    """
    from analytics.sealing import keys, manifests

    if report and db.exists() and report.exists() and report.samefile(db):
        raise click.UsageError("FILE is an issued report or a pack; name the database with --db")
    if key and not report:
        raise click.UsageError("--key checks a pack or a report; name the file")
    if report and ((pack := manifests.is_pack(report)) or key):
        if head or first_day or last_day or tables:
            raise click.UsageError("this file is checked whole and with no database, so give only --key with it")
        published = keys.PublicKey.read(key) if key else None
        checked = (
            manifests.check_seal(report, published)
            if published and not pack
            else manifests.check_pack(report, published)
        )
        _print_file_check(checked, report, form)
        sys.exit(not checked.ok)

    from analytics.record import evidence
    from analytics.scope import as_day
    from analytics.service.handover import ask
    from ingest.warehouse.stored import Confined

    only = Confined(as_day(first_day), as_day(last_day), tables)
    with progress_bar() as progress:
        result = ask(db, evidence.verify, head, report.read_bytes() if report else None, progress=progress, only=only)
    _print_verification(result, report, head, form)
    sys.exit(not result.ok)


def _print_verification(result: "Verification", report: Path | None, head: str | None, form: str) -> None:
    if form != "text":
        print_data(form, result, result.problems, ("change", "import_id", "file", "message"))
    elif result.ok:
        say(f"Verified: {counted(result.changes, 'change')}, each as it was recorded.", fg="green", bold=True)
        if only := result.confined:
            days = f"{only.first_day or 'the first day'} to {only.last_day or 'the last'}"
            say(f"Rounds were checked only for {days}, at {', '.join(only.tables) or 'every table'}.")
            say("Stored source files and issued reports were not read.")
        say(f"Head: {result.head}")
        for removal in result.removals:
            say(removal.message)
        if issued := result.report:
            say(f"{report} is report {issued['id']}, as issued on {issued['issued_at']} UTC by {issued['issued_by']}.")
            if issued["changed_since"]:
                say("The data for its period has been added to or corrected since.")
        if link := result.head_found:
            say(f"{'That' if head else 'Its'} head is change {link['id']} ({link['kind']}, {link['made_at']} UTC).")
    else:
        genuine = result.report_genuine and not result.report
        say(
            "Genuine, but not on record here." if genuine else "Verification failed.",
            fg="yellow" if genuine else "red",
            bold=True,
        )
        for problem in result.problems:
            say(f"  {problem['message']}")


def _print_file_check(checked: "FileCheck", file: Path, form: str) -> None:
    if form != "text":
        print_data(form, checked, checked.problems, ("file", "message"))
    elif not checked.ok:
        say("Verification failed.", fg="red", bold=True)
        for problem in checked.problems:
            say(f"  {problem['message']}")
    elif not checked.head:
        say(f"Verified: {file} is as it was sealed with that key.", fg="green", bold=True)
    else:
        say(f"Verified: {counted(checked.files, 'file')}, each as the manifest was signed.", fg="green", bold=True)
        made = f"made {checked.made_at:%Y-%m-%d %H:%M} UTC by {checked.made_by}"
        say(f"A pack of {checked.casino or 'an unnamed casino'}, {made}.")
        for line in (*checked.coverage, f"Head: {checked.head}", f"Key:  {checked.key}"):
            say(line)
        if not checked.key_given:
            say(
                "That is the pack's own key, which anyone could have made. To know who signed it, compare the key with "
                "the one that the casino published, or give that one with --key FILE.",
                fg="yellow",
            )
