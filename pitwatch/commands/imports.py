"""`pitwatch imports`: receipts, and withdrawing an import."""

from pathlib import Path

import click

from analytics.words import counted
from pitwatch.effect_text import print_effect
from pitwatch.flags import db_flag, format_flag, inherited
from pitwatch.terminal import print_csv, print_data, print_json, print_rows, progress_bar, say

BRIEF = ("import_id", "made_at", "file", "kind", "status", "rounds", "hands", "ledger_rows", "duplicates", "conflicts")
import_argument = click.argument("import_id", type=int, metavar="IMPORT")


@click.group(invoke_without_command=True)
@db_flag
@format_flag
@click.pass_context
def imports(context: click.Context, db: Path, form: str) -> None:
    """List what was imported, show a receipt, or withdraw an import."""
    if context.invoked_subcommand:
        return
    from analytics.record.imports import COLUMNS, list_imports
    from analytics.service.handover import ask

    print_rows(
        form, ask(db, list_imports), COLUMNS, (*BRIEF, "pending", "rejected", "error"), "Nothing has been imported."
    )


@imports.command()
@import_argument
@db_flag
@format_flag
@inherited
def show(import_id: int, db: Path, form: str) -> None:
    """One import's receipt, with every rejected round and conflict."""
    from analytics.record.imports import import_detail
    from analytics.service.handover import ask
    from pitwatch.summaries import print_stored_receipt

    detail = ask(db, import_detail, import_id)
    if form == "json":
        print_json(detail)
    elif form == "csv":
        print_csv(
            detail["rejected"] + detail["differences"],
            ("file", "sheet", "line", "table", "round", "reason", "difference"),
        )
    elif detail["error"]:
        say(f"Import {import_id} failed: {detail['error']}")
    else:
        print_stored_receipt(detail)
        say(
            f"Imported {detail['made_at']} UTC by {detail['who']}"
            + (f": {detail['reason']}" if detail["reason"] else "")
        )
        say(f"SHA-256 {detail['sha256']}")
        if detail["withdrawn_at"]:
            say(
                f"Withdrawn {detail['withdrawn_at']} UTC by {detail['withdrawn_by']}: {detail['withdrawn_because']}",
                bold=True,
            )


@imports.command()
@import_argument
@click.option("--out", required=True, type=click.Path(path_type=Path, dir_okay=False), help="A new file to write.")
@db_flag
@inherited
def source(import_id: int, out: Path, db: Path) -> None:
    """Write out an import's source file, byte for byte."""
    from analytics.record.imports import save_source
    from analytics.service.handover import ask

    ask(db, save_source, import_id, out.absolute())
    say(f"Wrote {out}.")


@imports.command()
@import_argument
@click.option("--reason", default="", metavar="TEXT", help="Why, for the record. Only a dry run needs none.")
@click.option(
    "--dry-run", is_flag=True, help="Show the rounds, money and findings that would change, and change nothing."
)
@db_flag
@format_flag
@inherited
def withdraw(import_id: int, reason: str, dry_run: bool, db: Path, form: str) -> None:
    """Stop counting an import that was a mistake. It stays on record."""
    from analytics.service.handover import ask, whoami
    from analytics.service.service import Service

    with progress_bar() as progress:
        result = ask(db, Service.withdraw, import_id, reason, whoami(), progress=progress, dry_run=dry_run)
    if form != "text":
        print_data(form, result, [result], [name for name in result if name != "effect"])
        return
    unit = "ledger row" if result["kind"] == "ledger" else "round"
    if effect := result.get("effect"):
        say(f"Withdrawing import {import_id} ({result['file']}) would remove {counted(result['removed'], unit)}.")
        print_effect(effect)
        say("Nothing was changed.")
        return
    say(f"Withdrew import {import_id} ({result['file']}): {counted(result['removed'], unit)} no longer counted.")
    if result["kept"]:
        say(f"{counted(result['kept'], unit)} still counted, as other imports have them.")
