"""`pitwatch queue`: the short queue, and one decision on many alerts."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from analytics.words import counted
from pitwatch.commands.alerts import BRIEF as OF_ALERTS
from pitwatch.commands.alerts import alone_flag, assignee_flag, note_flag, reason_flag, version_flag
from pitwatch.flags import db_flag, format_flag, inherited, scope_flags, with_flags
from pitwatch.terminal import print_csv, print_data, print_json, print_rows, print_table, say

if TYPE_CHECKING:
    from analytics.scope import Scope

BRIEF = ("id", "severity", "kind", "status", "assignee", "alerts", "amount", "title")


@click.group(invoke_without_command=True)
@scope_flags()
@click.option("--assignee", metavar="NAME", help="Only what is assigned to this person, or with - to nobody.")
@db_flag
@format_flag
def queue(scope: "Scope", assignee: str | None, db: Path, form: str) -> None:
    """List the day's decisions: each pattern with the alerts that it explains, and each shift's remainder.

    ID is an item's or an alert's id, or its first four or more characters. Filters that come before a subcommand
    narrow its items as they narrow this list.
    """
    context = click.get_current_context()
    context.obj = scope, assignee
    if context.invoked_subcommand:
        return
    from analytics.alerts.short_queue import COLUMNS, short_queue
    from analytics.service.handover import ask

    items = ask(db, short_queue, scope, assignee)
    shown = [
        {**item, "title": f"{item['title']}: {item['summary']}"} if item["kind"] == "continuing" else item
        for item in items
    ]
    print_rows(form, shown if form == "text" else items, COLUMNS, BRIEF, "Nothing is waiting.")
    if form == "text" and items:
        held = f"{counted(len(items), 'decision')}, on {counted(sum(item['alerts'] for item in items), 'alert')}"
        say(f"{held}. `pitwatch queue show {items[0]['id']}` lists an item's alerts.", err=True, dim=True)


@queue.command()
@click.argument("item_id", metavar="ID")
@db_flag
@format_flag
@inherited
def show(item_id: str, db: Path, form: str) -> None:
    """One item, with its alerts."""
    from analytics.alerts.queue import COLUMNS
    from analytics.alerts.short_queue import queue_item
    from analytics.service.handover import ask

    item = ask(db, queue_item, item_id, *click.get_current_context().obj)
    if form != "text":
        print_data(form, item, item["members"], COLUMNS)
    else:
        say(item["title"], bold=True)
        say(f"{item['id']}  {item['severity']} severity, version {item['version']}. {item['summary']}")
        say()
        print_table(item["members"], OF_ALERTS)


def _decision(name: str, summary: str, *flags: Any, status: str | None = None) -> None:
    def run(ids: tuple[str, ...], version: str | None, alone: bool, db: Path, form: str, **given: Any) -> None:
        from analytics.alerts.decisions import Decision, decide_many
        from analytics.service.handover import ask, whoami

        decision = Decision(status, given.get("assignee"), given.get("reason") or given.get("note"))
        done = ask(db, decide_many, ids, whoami(), decision, version, *click.get_current_context().obj, alone)
        if form == "json":
            print_json(done)
        elif form == "csv":
            rows = [{"id": name, "decided": name not in done["left"]} for name in (*done["decided"], *done["left"])]
            print_csv(rows, ("id", "decided"))
        else:
            say(f"{decision.in_words.capitalize()} {counted(len(done['decided']), 'alert')}.")
            if done["left"]:
                say(f"Left waiting: {counted(len(done['left']), 'alert')} that came or changed after that version.")

    ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)
    every = ids, *flags, version_flag, alone_flag, db_flag, format_flag
    queue.command(name, help=summary)(with_flags(inherited(run), every))


_to_flag = click.option("--to", "assignee", required=True, metavar="NAME", help='Who gets them, or "" for nobody.')
_decision("acknowledge", "Say that these are being looked into.", assignee_flag, note_flag, status="acknowledged")
_decision("assign", "Give these to someone.", _to_flag, note_flag)
_decision("confirm", "Close these as true.", reason_flag, status="confirmed")
_decision("dismiss", "Close these as needing no action.", reason_flag, status="dismissed")
_decision("reopen", "Put closed alerts back in the queue.", note_flag, status="open")
