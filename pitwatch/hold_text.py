"""What `pitwatch hold` prints for a person to read."""

import shutil
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from analytics.casino import Casino
from analytics.hold.explanation import explain, percent
from analytics.hold.periods import as_at, days_covered
from analytics.hold.reconciliation import summary, tally
from analytics.hold.slices import KEYS, NAMELESS, NO_DROP, has_drop
from analytics.hold.what_if import in_all
from analytics.paging import EVERYTHING, Listing
from analytics.scope import Scope
from ingest.logs.rows import Row
from pitwatch.terminal import print_table, say

# The columns of each view, after its keys.
_BRIEF = {
    "bridge": "drop ledger_win hold hands bet win theoretical player_mistakes dealer_errors luck z",
    "to-date": "day_hold month_drop month_win month_hold year_drop year_win year_hold base_hold "
    "month_change year_change",
    "cumulative": "win expected low high",
    "reconciliation": "status hands win ledger_win difference",
    "openers": "status opener previous_closer difference previous_day previous_shift",
    "dealers": "hands hours occupancy rounds_per_hour pace errors errors_per_1000 overpaid underpaid",
    "players": "hands hours average_bet skill grade theoretical adjusted_theoretical win z",
    "what-if": "bet edge new_edge theoretical new_theoretical change",
}
_WITHOUT_LEDGER = {
    "bridge": "hands bet win win_over_bet theoretical player_mistakes dealer_errors luck z",
    "to-date": "day_win_over_bet month_win_over_bet year_win_over_bet base_win_over_bet",
}
_PERCENT_PLACES = {"hold": 1, "win_over_bet": 2, "edge": 3, "pace": 0, "skill": 1}  # by the end of a field's name
_WORDS = ("status", "grade", "previous_day", "previous_shift")
_FOOTNOTES = {
    "cumulative": "Running totals. Luck alone leaves the win between low and high 19 times in 20.",
    "dealers": "Pace is rounds an hour against the usual for that many seats. Overpaid and underpaid leave out what "
    "was put right at the table.",
    "players": "Money is the house's. Skill is the share of decisions made right; adjusted theoretical adds what the "
    "player's mistakes gave up.",
    "what-if": "Main bets only, assuming the same bets and the best play.",
}


def with_context(
    casino: Casino, view: str, question: Callable[..., Listing], scope: Scope, keywords: dict[str, Any]
) -> tuple[Listing, Row]:
    """The rows, and what is said around them, from one view of the data."""
    with casino.store.transaction():
        rows = question(casino, scope, **keywords)
        context: Row = {"period": days_covered(casino, scope), "has_drop": has_drop(scope, rows.columns)}
        if view == "bridge":
            context |= explain(casino, scope)
        elif view in ("reconciliation", "openers"):
            context["headline"] = summary(tally(casino, scope))
        elif view == "to-date" and rows:
            context["total"] = question(casino, scope, **keywords | {"by": (), "paging": EVERYTHING})[0]
            context |= {"headline": as_at(context["total"]), "period": None}
        elif view == "what-if" and rows:
            total = context["total"] = in_all(question(casino, scope, **keywords | {"paging": EVERYTHING}))
            way = "less" if total["change"] < 0 else "more"
            context["headline"] = f"On the same bets, the house would expect to win {abs(total['change']):,} {way}."
        return rows, context


def _wrapped(text: str, first: str = "", **style: Any) -> None:
    width = min(max(shutil.get_terminal_size().columns, 40), 110)
    for line in textwrap.wrap(text, width, initial_indent=first, subsequent_indent=" " * len(first)):
        say(line, **style)


def _listed(heading: str, sentences: Sequence[str]) -> None:
    if sentences:
        say()
        say(heading, bold=True)
        for sentence in sentences:
            _wrapped(sentence, "- ")


def print_why(answer: Row) -> None:
    _wrapped(answer["headline"], bold=True)
    _listed("How it adds up", answer["reasons"])
    _listed("Where to look", [lead["message"] for lead in answer["leads"]])
    _listed("What is missing", answer["notes"])


def _shown(name: str, value: Any) -> Any:
    if value is None:
        return NAMELESS.get(name)
    if name in ("month_change", "year_change"):
        return f"{100 * value:+z.1f} points"
    return next((percent(value, places) for end, places in _PERCENT_PLACES.items() if name.endswith(end)), value)


def print_view(view: str, rows: Listing, context: Row) -> None:
    if not context["has_drop"] and view in ("reconciliation", "openers"):
        return say(NO_DROP)
    if period := context["period"]:
        say("Gaming day {}".format(*period) if period[0] == period[1] else "Gaming days {} to {}".format(*period))
    if "headline" in context:
        _wrapped(context["headline"], bold=True)
    if not rows:
        return None if "headline" in context else say("Nothing to show for these days and filters.")

    keys = [name for name in rows.columns if name in KEYS and (name != "pit" or view in _WITHOUT_LEDGER)]
    columns, notes = _BRIEF[view], context.get("notes", [])
    if view in _WITHOUT_LEDGER and all(row.get(name) is None for row in rows for name in row if name.endswith("drop")):
        columns = _WITHOUT_LEDGER[view]
        if not notes or not context["has_drop"]:
            missing = "There is no table ledger, so there is no hold." if context["has_drop"] else NO_DROP
            notes = list(dict.fromkeys([*notes, missing]))
    shown = [{name: _shown(name, value) for name, value in row.items()} for row in rows]
    if keys and len(rows) > 1 and (total := context.get("total")):
        totals = {name: _shown(name, total.get(name)) for name in columns.split()}
        shown.append(totals | {keys[0]: "Total"})
    say()
    print_table(shown, [*keys, *columns.split()], right=[name for name in columns.split() if name not in _WORDS])
    if len(rows) < rows.total:
        of_all = " The total is of them all." * (len(shown) > len(rows))
        say(f"The first {len(rows):,} of {rows.total:,} rows.{of_all}")
    if view in _FOOTNOTES:
        say()
        _wrapped(_FOOTNOTES[view])
    return _listed("What is missing", notes)
