"""What the same players should have lost under other rules, limits, side bets or shuffling."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, TypedDict

from analytics.casino import Casino
from analytics.hold.assumptions import USUAL, Assumptions, to_the_cent
from analytics.hold.rule_changes import Changes, side_bets_meant, tried
from analytics.hold.trial import Floor, Played, Trial
from analytics.paging import EVERYTHING, Listing, Paging, page_of
from analytics.scope import Scope
from ingest.errors import PitwatchError
from ingest.rules.house_rules import HouseRules

FIELDS = (
    *("table", "rules", "bet", "edge", "new_edge", "theoretical", "new_theoretical", "change", "low", "high"),
    *("side_bets_change", "unpriced", "assumes"),
)


class Priced(TypedDict):
    """The new figures are None where nothing that was asked could be priced."""

    bet: Decimal
    theoretical: Decimal
    new_theoretical: Decimal | None
    change: Decimal | None
    low: Decimal | None
    high: Decimal | None
    side_bets_change: Decimal  # not in `change`: what a change to the main game alone does to the side bets
    unpriced: list[str]  # each change that is left out, and why
    assumes: list[str]


class WhatIf(Priced):
    table: str
    rules: str
    edge: float
    new_edge: float | None


def what_if(
    casino: Casino,
    scope: Scope,
    rules: str | HouseRules | None = None,
    changes: Changes | None = None,
    paging: Paging = EVERYTHING,
    assumed: Assumptions = USUAL,
) -> Listing[WhatIf]:
    """Each table under `rules`, or else its own, with any `changes` to rule keys. Players are taken to play best."""
    if rules is None and not changes:
        raise PitwatchError("name a rule set to try, or a rule to change, like blackjack_pays=6:5")
    other, changes = casino.file.rules_named(rules) if isinstance(rules, str) else rules, changes or {}
    with casino.one_look():
        floor = Floor(casino, scope)
        new_rules, refusals = _tried_at_each(floor, other, changes)
        floor.read_for(new_rules)
        rows: dict[tuple[str, str], list[WhatIf]] = {}
        for played in floor.played:
            if played.rule_set in refusals:
                row = _unpriced(played, [f"This does not go with the table's rules: {refusals[played.rule_set]}."])
            else:
                row = _priced(Trial(floor, played, new_rules[played.rule_set], assumed), assumed)
            rows.setdefault((played.table, played.name), []).append(row)
    return Listing(found := page_of([_as_one(same) for same in rows.values()], paging), FIELDS, found.total)


def _tried_at_each(
    floor: Floor, other: HouseRules | None, changes: Changes
) -> tuple[dict[int, HouseRules], dict[int, str]]:
    """By rule set. What no table can play is refused, and so is a slip even where there are no bets."""
    new_rules, refusals = {}, {}
    for rule_set, rules in (floor.rules or {0: HouseRules()}).items():
        try:
            new_rules[rule_set] = tried(rules, other, changes)
        except PitwatchError as error:
            refusals[rule_set] = str(error)
    if not new_rules:
        raise PitwatchError(next(iter(refusals.values())))
    offered = {name for rules in (*floor.rules.values(), *new_rules.values()) for name in rules.side_bets}
    if floor.rules and (unknown := sorted(side_bets_meant(changes) - offered)):
        there = f" (there is {', '.join(sorted(offered))})" if offered else ""
        example = f"side_bets.{unknown[0]}=lucky-ladies"
        raise PitwatchError(f"no table here has a side bet {unknown[0]!r}{there}; add one like {example}")
    return new_rules, refusals


def _unpriced(played: Played, reasons: list[str]) -> WhatIf:
    return WhatIf(
        table=played.table,
        rules=played.name,
        bet=to_the_cent(played.bet),
        edge=played.edge,
        new_edge=None,
        theoretical=to_the_cent(played.edge * played.bet),
        new_theoretical=None,
        change=None,
        low=None,
        high=None,
        side_bets_change=to_the_cent(0),
        unpriced=reasons,
        assumes=[],
    )


def _priced(trial: Trial, assumed: Assumptions) -> WhatIf:
    row = _unpriced(trial.played, trial.unpriced)
    row["new_edge"], row["side_bets_change"] = trial.new_edge, to_the_cent(trial.knock_on)
    if trial.unpriced and not trial.prices_something:
        return row
    before = row["theoretical"] = to_the_cent(trial.before)
    after, low, high = map(to_the_cent, assumed.ranged(trial.after))
    row["new_theoretical"], row["assumes"] = after, trial.assumes
    row["change"], row["low"], row["high"] = after - before, low - before, high - before
    return row


def in_all(rows: Sequence[Priced]) -> Priced:
    """The tables' money, added up. One that could not be priced is taken to stay as it is."""

    def summed(name: Literal["change", "low", "high"]) -> Decimal | None:
        return sum((row[name] or zero for row in priced), zero) if known else None

    zero, priced = Decimal("0.00"), [row for row in rows if row["change"] is not None]
    # Tables that already play so say nothing about a change that could not be priced at the others.
    known = any(row["change"] for row in priced) or len(priced) == len(rows)
    theoretical = sum((row["theoretical"] for row in rows), zero)
    change, low, high = summed("change"), summed("low"), summed("high")
    return Priced(
        bet=sum((row["bet"] for row in rows), zero),
        theoretical=theoretical,
        new_theoretical=None if change is None else theoretical + change,
        change=change,
        low=low,
        high=high,
        side_bets_change=sum((row["side_bets_change"] for row in rows), zero),
        unpriced=list(dict.fromkeys(reason for row in rows for reason in row["unpriced"])),
        assumes=list(dict.fromkeys(said for row in rows for said in row["assumes"])),
    )


def _as_one(rows: Sequence[WhatIf]) -> WhatIf:
    """A table's rules may have been changed under one name."""
    if len(rows) == 1:
        return rows[0]
    total = in_all(rows)
    weights = [float(row["bet"] / total["bet"]) for row in rows]
    edge = sum(weight * row["edge"] for weight, row in zip(weights, rows, strict=True))
    new_edges = [
        weight * new for weight, row in zip(weights, rows, strict=True) if (new := row["new_edge"]) is not None
    ]
    new_edge = sum(new_edges) if len(new_edges) == len(rows) else None
    return {"table": rows[0]["table"], "rules": rows[0]["rules"], "edge": edge, "new_edge": new_edge, **total}


def headline(total: Priced) -> str:
    change, low, high = total["change"], total["low"], total["high"]
    if change is None:
        return "This change cannot be priced."
    if not (change or low or high):
        return "That would change nothing: these tables already play so, or no bet would be affected."
    said = f"The house would expect to win {abs(change):,} {'less' if change < 0 else 'more'} over this period"
    said += f" (from {low:+,} to {high:+,})." if low != high else ", on the same bets."
    if sides := total["side_bets_change"]:
        said += f" That is on the main bets. The side bets' odds change too, by {sides:+,}, making {change + sides:+,}."
    elif low == high and change > 0 and total["theoretical"] > 0:
        said += f" It would lose that again if play fell by {change / (total['theoretical'] + change):.0%}."
    return said + " Part of the change could not be priced." * bool(total["unpriced"])
