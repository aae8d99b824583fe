"""`pitwatch cases`: investigations that a person opens."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ingest.errors import PitwatchError
from pitwatch.commands.alerts import BRIEF as OF_ALERTS
from pitwatch.commands.alerts import note_flag, recovered_flag, total_flag, version_flag
from pitwatch.commands.search import BRIEF as OF_ROUNDS
from pitwatch.flags import db_flag, format_flag, inherited, with_flags
from pitwatch.terminal import Record, print_data, print_rows, print_table, say

if TYPE_CHECKING:
    from analytics.cases.reading import CaseDetail

BRIEF = ("id", "status", "assignee", "opened_at", "recovered", "title")
KINDS = ("player", "dealer", "table", "round", "alert")
case_argument = click.argument("case_id", metavar="CASE")
_SUBJECTS = [
    click.option(f"--{kind}", multiple=True, metavar="ID" if kind in KINDS[3:] else "NAME", help="May be repeated.")
    for kind in KINDS
]
_DETAILS = [
    click.option("--title", metavar="TEXT", help="By default, a case is named after what it is about."),
    click.option("--from", "first_day", metavar="DAY", help="The first gaming day that it concerns."),
    click.option("--to", "last_day", metavar="DAY", help="The last gaming day."),
    click.option("--assignee", metavar="NAME", help="Who will look into it."),
]


@click.group(invoke_without_command=True)
@click.option("--status", type=click.Choice(["open", "closed", "all"]), default="open", show_default=True)
@db_flag
@format_flag
def cases(status: str, db: Path, form: str) -> None:
    """List cases, or open or work one. CASE is its number.

    `pitwatch report case --case CASE --out FILE` writes its report.
    """
    if click.get_current_context().invoked_subcommand:
        return
    from analytics.cases.reading import COLUMNS, list_cases
    from analytics.service.handover import ask

    print_rows(form, ask(db, list_cases, status), COLUMNS, BRIEF, "No cases.")


def _print(case: "CaseDetail", form: str, whole: bool = False) -> None:
    from analytics.cases.reading import COLUMNS, told_history

    if form != "text":
        return print_data(form, case, [case], COLUMNS)
    state = case["status"] + (f", assigned to {case['assignee']}" if case["assignee"] else "")
    state += f", with {case['recovered']:,} recovered" if case["recovered"] else ""
    say(f"Case {case['id']}, {case['title']}, is {state}.", bold=whole)
    if not whole:
        return None
    for label, names in (("Players", case["players"]), ("Dealers", case["dealers"]), ("Tables", case["tables"])):
        if names:
            say(f"{label}: {', '.join(names)}")
    if case["first_day"] or case["last_day"]:
        say(f"Days: {case['first_day'] or 'the first'} to {case['last_day'] or 'the latest'}")
    history = [{**entry, "did": done} for entry, done in told_history(case["history"])]
    parts: dict[str, tuple[Sequence[Record], tuple[str, ...]]] = {
        "Alerts": (case["alerts"], OF_ALERTS),
        "Hands": (case["rounds"], OF_ROUNDS),
        "Files": (case["files"], ("id", "name", "size", "who", "sha256")),
        "History (UTC)": (history, ("version", "at", "who", "did", "note")),
    }
    for title, (rows, columns) in parts.items():
        if rows:
            say()
            say(title, bold=True)
            print_table(rows, columns)
    return None


@cases.command()
@case_argument
@db_flag
@format_flag
@inherited
def show(case_id: str, db: Path, form: str) -> None:
    """One case, with its alerts, hands, files and history."""
    from analytics.cases.reading import case_detail
    from analytics.service.handover import ask

    _print(ask(db, case_detail, case_id), form, whole=True)


@cases.command()
@case_argument
@click.argument("file_id", metavar="FILE", type=click.IntRange(1))
@click.option("--out", required=True, type=click.Path(path_type=Path, dir_okay=False), help="A new file to write.")
@db_flag
@inherited
def fetch(case_id: str, file_id: int, out: Path, db: Path) -> None:
    """Write out an attached file. FILE is its number in the case."""
    from analytics.cases.reading import attachment
    from analytics.service.handover import ask

    found = ask(db, attachment, case_id, file_id)
    if out.exists():
        raise PitwatchError(f"{out} is there already; name a new file")
    out.touch(db.stat().st_mode & 0o666)
    out.write_bytes(found.data)
    say(f"Wrote {found.name} to {out}.")


def _work(name: str, summary: str, *flags: Any, status: str | None = None) -> None:
    def run(db: Path, form: str, case_id: str = "", version: str | None = None, **given: Any) -> None:
        from analytics.cases.working import Work, open_case, read_attachment, update_case
        from analytics.service.handover import ask, whoami

        subjects: Any = {kind: names for kind in KINDS if (names := given.pop(kind, ()))}
        files = tuple(map(read_attachment, given.pop("files", ())))
        work = Work(status=status, files=files, **{"remove" if name == "remove" else "add": subjects}, **given)
        if name == "open":
            _print(ask(db, open_case, whoami(), work), form)
        else:
            _print(ask(db, update_case, case_id, whoami(), work, version), form)

    of_a_case = () if name == "open" else (case_argument, version_flag)
    cases.command(name, help=summary)(with_flags(inherited(run), (*of_a_case, *flags, db_flag, format_flag)))


_files = click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, exists=True, dir_okay=False))
_outcome = click.option("--reason", "note", required=True, metavar="TEXT", help="The outcome, for the record.")
_work("open", "Open a case about players, dealers, tables, rounds or alerts.", *_SUBJECTS, *_DETAILS, note_flag)
_work("add", "Add to what a case is about, or change its details.", *_SUBJECTS, *_DETAILS, note_flag)
_work("remove", "Take something out of a case. Its history keeps it.", *_SUBJECTS, note_flag)
_work("attach", "Keep files with a case.", _files, note_flag)
_work("note", "Add a note to a case.", click.argument("note", metavar="TEXT"), recovered_flag, total_flag)
_work("close", "Close a case.", _outcome, recovered_flag, status="closed")
_work("reopen", "Open a closed case again.", note_flag, status="open")
