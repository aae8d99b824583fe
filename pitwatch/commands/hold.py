"""pitwatch hold"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pitwatch.flags import db_flag, format_flag, scope_flags
from pitwatch.terminal import print_data, print_rows

if TYPE_CHECKING:
    from analytics.hold.assumptions import Assumptions
    from analytics.scope import Scope

# Each view, and the options that only some views take.
VIEWS = {
    "bridge": ("by", "sort", "limit"),
    "why": (),
    "to-date": ("by", "base-from", "base-to", "sort", "limit"),
    "cumulative": (),
    "reconciliation": ("exceptions", "sort", "limit"),
    "openers": ("exceptions", "sort", "limit"),
    "dealers": ("sort", "limit"),
    "players": ("sort", "limit"),
    "what-if": (
        "rules",
        "set",
        "config",
        "sort",
        "limit",
        "walk-away",
        "extra-play",
        "shuffle-seconds",
        "side-bet-share",
    ),
    "week": ("sort", "limit"),
    "staffing": ("dealer-cost", "walk-away", "extra-play"),
    "worth": ("by", "sort", "limit", "comp-share", "trip-gap"),
}


@click.command()
@click.argument("view", type=click.Choice(list(VIEWS)), default="bridge", metavar="[VIEW]")
@click.option(
    "--by",
    metavar="KEYS",
    multiple=True,
    help="Any of table, day, week, month, weekday, hour, shift, pit, dealer, player, rules and wager, with commas "
    "between; or total. For worth: trip, day or player.  [default: table]",
)
@scope_flags()
@click.option("--sort", metavar="FIELD", help="Sort by this field. A minus before it puts the largest first.")
@click.option("--limit", type=click.IntRange(1, 10**15), metavar="N", help="Only the first N rows.")
@click.option("--exceptions", is_flag=True, help="reconciliation, openers: only what does not agree.")
@click.option("--base-from", metavar="DAY", help="to-date: the base period's first day.")
@click.option("--base-to", metavar="DAY", help="to-date: its last day.")
@click.option("--rules", metavar="NAME", help="what-if: a rule set or preset to try.")
@click.option(
    "--set",
    metavar="KEY=VALUE",
    multiple=True,
    help="what-if: a change, like blackjack_pays=6:5, min_bet=25, shuffle=continuous, penetration=0.6, "
    "side_bets.ladies=lucky-ladies or side_bets.pairs.pays.perfect=30.",
)
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="what-if: take --rules from this casino file, not the stored one.",
)
@click.option("--dealer-cost", metavar="AMOUNT", help="staffing: an open table's cost for an hour.  [default: 30]")
@click.option("--walk-away", metavar="SHARE", help="Of those barred or moved, the share who leave.  [default: 30%]")
@click.option("--extra-play", metavar="SHARE", help="Of a change in pace, the share that is played.  [default: 100%]")
@click.option("--shuffle-seconds", metavar="N", help="what-if: how long a shuffle takes.  [default: the log's, or 60]")
@click.option("--side-bet-share", metavar="SHARE", help="what-if: a new side bet's money, over the main bets.")
@click.option("--comp-share", metavar="SHARE", help="worth: the share that may go back as comps.  [default: 30%]")
@click.option("--trip-gap", metavar="DAYS", help="worth: this many days with no play end a trip.  [default: 1]")
@db_flag
@format_flag
def hold(view: str, scope: "Scope", db: Path, form: str, **given: Any) -> None:
    """Show hold, and why it is what it is.

    \b
    VIEW is one of:
      bridge          win as theoretical, mistakes, errors and luck (default)
      why             the explanation alone, and where to look first
      to-date         the day, month and year against a base period
      cumulative      win against expectation, inside its luck band
      reconciliation  the ledger's win against the hands', by table and shift
      openers         each opener against the closer before it
      dealers         pace, errors, overpaid and underpaid
      players         bets, time played, skill and theoretical loss
      what-if         the same play under other rules, limits, side bets or shuffling
      week            seats filled, rounds an hour and average bet, hour by hour
      staffing        when to open or close a table, or raise its minimum
      worth           each player's worth by trip or day, and the comps it allows
    """
    for name, value in given.items():
        if value and (flag := name.replace("_", "-")) not in VIEWS[view]:
            takers = ", ".join(other for other, flags in VIEWS.items() if flag in flags)
            raise click.UsageError(f"--{flag} does not go with the view {view}; it is for {takers}")

    from analytics.hold.assumptions import SETTINGS, Assumptions
    from analytics.hold.leads import FIELDS, why
    from analytics.hold.staffing import ADVICE_FIELDS, staffing
    from analytics.service.handover import ask
    from pitwatch import hold_text

    if view == "why":
        answer = ask(db, why, scope)
        if form != "text":
            print_data(form, answer, answer["leads"], FIELDS)
        else:
            hold_text.print_why(answer)
        return
    assumed = Assumptions.of({name: given[name] for name in SETTINGS})
    if view == "staffing":
        plan = ask(db, staffing, scope, assumed)
        if form != "text":
            print_data(form, plan, plan["advice"], ADVICE_FIELDS)
        else:
            hold_text.print_staffing(plan, ask(db, hold_text.covered, scope))
        return
    question, keywords = _question(view, given, assumed)
    if form == "text":
        hold_text.print_view(view, *ask(db, hold_text.with_context, view, question, scope, keywords))
    else:
        rows = ask(db, question, scope, **keywords)
        print_rows(form, rows, rows.columns)


def _question(view: str, given: Mapping[str, Any], assumed: "Assumptions") -> tuple[Any, Mapping[str, Any]]:
    from analytics.hold import bridge, cumulative, pace, people, periods, reconciliation, what_if, worth
    from analytics.hold.rule_changes import settings_from
    from analytics.paging import Paging
    from ingest.config.casino_file import read_casino_file

    sort = given["sort"] or ""
    paged: dict[str, object] = {"paging": Paging(sort.removeprefix("-") or None, sort.startswith("-"), given["limit"])}
    by = {"by": ",".join(given["by"]) or "table"}
    match view:
        case "bridge":
            return bridge.hold, paged | by
        case "to-date":
            return periods.to_date, {**paged, **by, "base": periods.base_from(given["base_from"], given["base_to"])}
        case "cumulative":
            return cumulative.cumulative, {}
        case "reconciliation" | "openers":
            return getattr(reconciliation, view), paged | {"exceptions": given["exceptions"]}
        case "dealers" | "players":
            return getattr(people, view), paged
        case "week":
            return pace.week, paged
        case "worth":
            return worth.worth, {**paged, "by": ",".join(given["by"]) or "trip", "assumed": assumed}
    rules = given["rules"]
    if given["config"]:
        rules = read_casino_file(given["config"]).rules_named(rules or "default")
    return what_if.what_if, {**paged, "rules": rules, "changes": settings_from(given["set"]), "assumed": assumed}
