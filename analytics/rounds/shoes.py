"""One shoe, from the shuffle to the cut. Its count is given only once it is certainly over."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from analytics.casino import Casino
from analytics.derived.tallies.counting import HI_LO
from analytics.rounds.lists import parse_id, rounds_by_id
from ingest.model.columns import Ints, group_of, taken
from ingest.model.ids import shown_id
from ingest.model.moments import day_at, moment_at
from ingest.model.rounds import RoundSet
from ingest.model.verdicts import Settled
from ingest.rounds.days import RuleSet, dealings
from ingest.rounds.shoes import LONGEST_SHOE, Dealings, in_dealing_order, shoes_of
from ingest.rules.house_rules import HouseRules
from ingest.warehouse.stored import load_rounds, stored_rule_sets

MOST_ROUNDS = 1000  # a log may keep one shoe name all day
_LONGEST = timedelta(microseconds=LONGEST_SHOE)
_NEAR_LINES = 10_000  # a log with no times may put millions of rounds on one day
_A_DECK = 52  # a true count is per this many cards, whatever the decks hold


class Neighbour(TypedDict):
    round_id: str
    shoe: str | None


class Depth(TypedDict):
    """Before a round's deal, by the cards that the log shows."""

    cards_before: int
    running_count: NotRequired[int]
    true_count: NotRequired[float]


class ShoeDetail(TypedDict):
    table: str | None
    shoe: str | None
    gaming_day: date
    timed: bool
    first_time: datetime
    last_time: datetime
    dealers: list[str]
    decks: int
    continuous: bool
    finished: bool
    counted: bool
    cards: int
    hands: int
    bet: Decimal
    win: Decimal
    findings: int
    rounds: list[dict[str, object]]  # each as in a list of rounds, with its Depth
    rounds_left_out: int
    previous: Neighbour | None
    next: Neighbour | None


class Around(NamedTuple):
    settled: Settled
    dealt: Dealings
    rule_sets: dict[int, RuleSet]


def shoe_detail(casino: Casino, round_id: str) -> ShoeDetail | None:
    """The shoe that a round was dealt from. None if there is no such round, or it names no shoe."""
    with casino.store.transaction():
        around = dealt_around(casino, number := parse_id(round_id))
        if around is None:
            return None
        settled, dealt, rule_sets = around
        heads, placed, labels = settled.rounds.heads, settled.placings, settled.rounds.names.labels
        # A continuous shuffler's rounds are each alone, but are shown together under their name.
        shoe = group_of(np.where(dealt.continuous, np.diff(heads.shoe, prepend=-1) != 0, shoes_of(dealt).opens))
        whole = np.flatnonzero(shoe == shoe[np.argmax(heads.round_id == number)])
        run, first, after = whole[:MOST_ROUNDS], whole[0], whole[-1] + 1
        rules, table = rule_sets[placed.rule_set[first]].rules, labels[heads.table[first]]
        finished = (heads.shoe[after:] != heads.shoe[first]).any() or _dealt_later(
            casino, table, placed.time[after - 1]
        )
        counted = bool(finished) and rules.shuffle == "shoe"
        keys = zip(heads.round_id[run].tolist(), placed.version[run].tolist(), placed.gaming_day[run], strict=True)
        listed = rounds_by_id(casino, [{"round_id": i, "version": v, "gaming_day": day_at(day)} for i, v, day in keys])
    return ShoeDetail(
        table=table,
        shoe=labels[heads.shoe[first]],
        gaming_day=day_at(placed.gaming_day[first]),
        timed=bool(heads.timed[first]),
        first_time=moment_at(placed.time[first]),
        last_time=moment_at(placed.time[run[-1]]),
        dealers=[name for dealer in dict.fromkeys(heads.dealer[run].tolist()) if (name := labels[dealer])],
        decks=rules.decks,
        continuous=rules.shuffle == "continuous",
        finished=bool(finished),
        counted=counted,
        cards=int(dealt.shown_at[run[-1] + 1] - dealt.shown_at[first]),
        hands=sum(row["hands"] for row in listed),
        bet=sum((row["bet"] for row in listed), Decimal(0)),
        win=sum((row["win"] for row in listed), Decimal(0)),
        findings=sum(row["findings"] for row in listed),
        rounds=[{**row, **depth} for row, depth in zip(listed, _depths(dealt, run, rules, counted), strict=True)],
        rounds_left_out=len(whole) - len(run),
        previous=_neighbour(settled.rounds, np.flatnonzero(shoe == shoe[first] - 1)),
        next=_neighbour(settled.rounds, np.flatnonzero(shoe == shoe[first] + 1)),
    )


def dealt_around(casino: Casino, round_id: int | None) -> Around | None:
    """The rounds that could share a shoe with this one, in the order dealt. None unless it counts and names a shoe."""
    store = casino.store
    found = store.rows('SELECT "table", gaming_day, instant, line FROM now_rounds WHERE round_id = ?', [round_id])
    if not found:
        return None
    stored = load_rounds(
        store,
        """gaming_day BETWEEN $gaming_day::DATE - 1 AND $gaming_day::DATE + 1 AND "table" = $table
           AND abs(epoch(instant - $instant::TIMESTAMP)) <= $reach AND shoe IS NOT NULL
           AND status <> 'pending' AND (timed OR abs(line - $line::BIGINT) <= $lines)""",
        found[0] | {"reach": 2 * _LONGEST.total_seconds(), "lines": _NEAR_LINES},
    )
    if round_id not in stored.rounds.heads.round_id:
        return None
    rule_sets = stored_rule_sets(store)
    order = in_dealing_order(dealt := dealings(stored, rule_sets))
    return Around(stored.take(order), taken(dealt, order), rule_sets)


def _neighbour(rounds: RoundSet, places: Ints) -> Neighbour | None:
    if not len(places):
        return None
    heads, first = rounds.heads, places[0]
    return Neighbour(round_id=shown_id(heads.round_id[first]), shoe=rounds.names.labels[heads.shoe[first]])


def _dealt_later(casino: Casino, table: str | None, time: int) -> bool:
    """Only the table's own log can say that a shoe is over: the clock cannot tell a closed table from a late feed."""
    later = """SELECT count(*) FROM floor_rollups WHERE "table" = ? AND first_time > ?"""
    return bool(casino.store.value(later, [table, moment_at(time) + _LONGEST]))


def _depths(dealt: Dealings, run: Ints, rules: HouseRules, counted: bool) -> list[Depth]:
    at, depths = dealt.shown_at, []
    for place in run.tolist():
        seen = dealt.shown[at[run[0]] : at[place]]
        depths.append(depth := Depth(cards_before=len(seen)))
        if counted:
            depth["running_count"] = running = int(HI_LO[seen].sum())
            depth["true_count"] = round(running / max((rules.shoe_size - len(seen)) / _A_DECK, 0.5), 2)
    return depths
