"""`pitwatch alerts`: the queue, and working one alert."""

from pathlib import Path
from shutil import get_terminal_size
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import click

from analytics.words import counted
from pitwatch.flags import db_flag, format_flag, inherited, scope_flags, with_flags
from pitwatch.terminal import print_data, print_rows, print_table, say

if TYPE_CHECKING:
    from analytics.alerts.shapes import AlertDetail, ShoePair
    from analytics.scope import Scope

BRIEF = ("id", "severity", "kind", "status", "assignee", "last_day", "amount", "title")
SHOWN, ROUNDS_SHOWN = 40, 10
alert_argument = click.argument("alert_id", metavar="ALERT")
recovered_flag = click.option("--recovered", metavar="AMOUNT", help="Money recovered. It adds to any recorded before.")
total_flag = click.option("--recovered-total", metavar="AMOUNT", help="All that was recovered, to put a mistake right.")
version_flag = click.option("--version", metavar="N", help="Refuse if there has been a change since this version.")
alone_flag = click.option("--alone", is_flag=True, help="Leave the alerts that a pattern explains as they are.")
note_flag = click.option("--note", metavar="TEXT", help="For the record.")
assignee_flag = click.option("--assignee", metavar="NAME", help="Who will look into it.")
reason_flag = click.option("--reason", required=True, metavar="TEXT", help="Why, for the record.")


@click.group(invoke_without_command=True)
@scope_flags()
@click.option(
    "--status",
    default="queue",
    metavar="NAME",
    help="open, acknowledged, confirmed, dismissed, lapsed or all. By default, the first two.",
)
@click.option("--kind", metavar="NAME", help="Only this kind, such as collusion.")
@click.option("--severity", type=click.Choice(["low", "medium", "high"]), help="Only this severity.")
@click.option("--assignee", metavar="NAME", help="Only those assigned to this person.")
@click.option("--limit", type=click.IntRange(0, 10**15), metavar="N", help=f"Only the first N. Text shows {SHOWN}.")
@db_flag
@format_flag
def alerts(scope: "Scope", limit: int | None, db: Path, form: str, **wanted: Any) -> None:
    """List the alerts that need work, worst first; or show or work one. `pitwatch queue` gathers them.

    ALERT is an alert's id, or its first four or more characters.
    """
    if click.get_current_context().invoked_subcommand:
        return
    from analytics.alerts.queue import COLUMNS, list_alerts
    from analytics.service.handover import ask

    found = ask(db, list_alerts, scope, limit=SHOWN if limit is None and form == "text" else limit, **wanted)
    print_rows(form, found, COLUMNS, BRIEF, "No alerts.")
    if form == "text" and found:
        more = f"{found.total - len(found):,} more; --limit shows them. " if found.total > len(found) else ""
        say(f"{more}`pitwatch alerts show {found[0]['id']}` gives the evidence.", err=True, dim=True)


@alerts.command()
@alert_argument
@db_flag
@format_flag
@inherited
def show(alert_id: str, db: Path, form: str) -> None:
    """One alert, with its evidence, rounds and history. As CSV, its rounds."""
    from analytics.alerts.queue import ROUND_COLUMNS, alert_detail
    from analytics.service.handover import ask

    alert = ask(db, alert_detail, alert_id)
    if form != "text":
        print_data(form, alert, alert["rounds"], ROUND_COLUMNS)
    else:
        _print_alert(alert)


def _print_shoes(pair: "ShoePair") -> None:
    """The stretch of each shoe that holds the run."""
    say()
    say(f"The clearest run, at table {pair['table']}, in the order dealt", bold=True)
    for shoe in (pair["earlier"], pair["later"]):
        first, last = min(shoe["matched"]), max(shoe["matched"])
        say(f"Shoe {shoe['shoe']}, cards {first + 1} to {last + 1} of {len(shoe['cards'])}:")
        for line in wrap(" ".join(shoe["cards"][first : last + 1]), 60):
            say(f"  {line}")


def _print_alert(alert: "AlertDetail") -> None:
    say(alert["title"], bold=True)
    say(f"{alert['id']}  {alert['kind']}, {alert['severity']} severity, {_state(alert)}, version {alert['version']}")
    if not alert["stands"]:
        say("Its evidence no longer stands. This is what it last said.", fg="yellow")
    for line in ("", *wrap(alert["message"], min(get_terminal_size().columns, 110), break_on_hyphens=False)):
        say(line)
    if picture := alert["chart"]:
        say()
        say(f"{picture['title']} ({picture['y_title'].lower()})", bold=True)
        columns: dict[str, list[Any]] = {picture["x_title"]: picture["x"]}
        columns |= {each["name"]: each["y"] for each in picture["series"]}
        print_table(
            [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)], list(columns)
        )
    for pair in alert["shoes"][:1]:
        _print_shoes(pair)
    if rounds := alert["rounds"][-ROUNDS_SHOWN:]:
        say()
        some = f": the latest {len(rounds)} of {alert['rounds_total']:,}" if alert["rounds_total"] > len(rounds) else ""
        say(f"Rounds that show it{some}", bold=True)
        print_table(rounds, ("round_id", "table", "round", "time", "dealer", "seat", "amount", "message"))
    if explains := alert["explains"]:
        say()
        say(f"It explains {counted(len(explains), 'alert')}; `pitwatch queue show {alert['id']}` lists those waiting.")
    say()
    say("History (UTC)", bold=True)
    history = [{**entry, "note": None} if entry["action"] == "raised" else entry for entry in alert["history"]]
    print_table(history, ("at", "who", "action", "status", "assignee", "recovered", "note"))


def _state(alert: "AlertDetail") -> str:
    assigned = f", assigned to {alert['assignee']}" if alert["assignee"] else ""
    return f"{alert['status']}{assigned}" + (f", {alert['recovered']:,} recovered" if alert["recovered"] else "")


def _decide(alert_id: str, db: Path, form: str, **changes: Any) -> None:
    from analytics.alerts.decisions import update_alert
    from analytics.alerts.queue import COLUMNS
    from analytics.service.handover import ask, whoami

    alert = ask(db, update_alert, alert_id, whoami(), **changes)
    if form != "text":
        print_data(form, alert, [alert], COLUMNS)
    else:
        say(f"Alert {alert['id']} is {_state(alert)}.")
        if alert["also_decided"]:
            say(f"The decision also covers {counted(len(alert['also_decided']), 'alert')} that it explains.")


def _decision(name: str, summary: str, *flags: Any, **fixed: str) -> None:
    def run(alert_id: str, db: Path, form: str, reason: str | None = None, **given: Any) -> None:
        _decide(alert_id, db, form, **({"note": reason} | given | fixed))

    every = alert_argument, *flags, version_flag, alone_flag, db_flag, format_flag
    alerts.command(name, help=summary)(with_flags(inherited(run), every))


_decision("acknowledge", "Say that an alert is being looked into.", assignee_flag, note_flag, status="acknowledged")
_decision("assign", 'Give an alert to someone, or with "" to nobody.', click.argument("assignee"), note_flag)
_decision("note", "Add a note to an alert.", click.argument("note", metavar="TEXT"), recovered_flag, total_flag)
_decision("confirm", "Close an alert as true.", reason_flag, recovered_flag, status="confirmed")
_decision("dismiss", "Close an alert as needing no action.", reason_flag, status="dismissed")
_decision("reopen", "Put a closed alert back in the queue.", note_flag, status="open")


@alerts.command()
@click.option("--retry", is_flag=True, help="First send again whatever has not arrived.")
@db_flag
@format_flag
@inherited
def deliveries(retry: bool, db: Path, form: str) -> None:
    """What has been sent to the webhook, chat and e-mail, and what is waiting."""
    from analytics.notifications import outbox
    from analytics.service.handover import ask

    print_rows(form, ask(db, outbox.deliveries, retry), outbox.COLUMNS, empty="Nothing has been announced.")
