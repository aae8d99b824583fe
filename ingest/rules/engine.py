"""The rules engine's one way in: `judge` a batch of rounds."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ingest.rules.batch import (
    NONE,
    Batch,
    Column,
    Ending,
    Flaw,
    Gap,
    Hands,
    HandVerdicts,
    Rounds,
    RoundVerdicts,
    SideVerdicts,
    Verdicts,
)
from ingest.rules.card_order import in_fitting_order
from ingest.rules.dealer import Dealer, Table, dealer_faults, replay_dealer, together
from ingest.rules.main_bets import record_unplayed, settle_hand
from ingest.rules.matching import NO_LINE
from ingest.rules.paytables import MOST_CARDS, find_bonuses, settle_side_bets
from ingest.rules.rulebook import On, Rulebook, Rules, write_rulebook
from ingest.rules.seats import (
    Spot,
    are_ordinary,
    before_row,
    find_flaw,
    is_plain,
    is_unchecked,
    judge_split,
    span,
    spot_at,
)
from ingest.rules.switches import find_switches
from ingest.rules.wagers import count_results, is_outside_limits, judge_spot, leave_results_where_logged
from ingest.runtime.compiled import compile_kernel, jitable, pays_to_compile

# Below this many hands, plain Python is quick enough that nobody should wait for a compile.
COMPILE_FROM = 60_000

_NARROW = {
    **dict.fromkeys(("flaw", "ending", "summed"), np.int8),
    **dict.fromkeys(("counted", "gaps"), np.int16),
    **dict.fromkeys(("faults", "bonus", "line"), np.int32),
    **dict.fromkeys(("switched", "unpriced"), np.bool_),
}
_BLANK = {"owed": NONE, "bonus": NO_LINE, "line": NO_LINE} | {
    f"{wager}_{end}": NONE for wager in ("owed", "insurance", "tip") for end in ("low", "high")
}

Columns = TypeVar("Columns", bound=tuple[Any, ...])


def judge(batch: Batch) -> Verdicts:
    """Bonuses and side bets have kernels of their own, so that a log without any never waits for those to compile."""
    batch = in_fitting_order(batch)
    book, out = write_rulebook(batch.rule_sets), _blank_verdicts(batch)
    if switches := find_switches(batch):
        alone = switches.alone & batch.rounds.judged[switches.round]
        out.hands.switched[switches.switched] = True
        out.rounds.flaw[switches.round[alone]] = Flaw.LONE_SWITCH
        out.rounds.flawed_hand[switches.round[alone]] = switches.row[alone]
    _run(batch, book, out)
    if switches:
        sound = batch.rounds.judged[switches.round] & (out.rounds.flaw[switches.round] == Flaw.SOUND)
        np.bitwise_or.at(out.hands.faults, switches.row[sound], switches.faults[sound])
    return out


def _run(batch: Batch, book: Rulebook, out: Verdicts) -> None:
    has_bonuses, has_side_bets = any(rules.bonuses for rules in batch.rule_sets), len(batch.side_bets.bet) > 0
    needed: list[Any] = [judge_rounds, *[find_bonuses] * has_bonuses, *[settle_side_bets] * has_side_bets]
    compiled = all([worth_compiling(kernel, len(batch.hands.bet)) for kernel in needed])  # noqa: C419 (each is counted)
    prepare, on_dealer = read_only if compiled else as_lists, _bets_on_the_dealer(batch, book)
    rounds, hands, sides = prepare(batch.rounds), prepare(batch.hands), prepare(batch.side_bets)
    held: Any = np.zeros(MOST_CARDS, np.uint8) if compiled else [0] * MOST_CARDS
    book = book.as_arrays() if compiled else book
    written = out if compiled else Verdicts(as_lists(out.rounds), as_lists(out.hands), as_lists(out.side_bets))
    kernel: Callable[[Callable[..., None]], Callable[..., None]] = compile_kernel if compiled else lambda plain: plain

    if has_bonuses:
        kernel(find_bonuses)(rounds, hands, book, held, written.hands)
    kernel(judge_rounds)(rounds, hands, on_dealer, book, written.rounds, written.hands)
    if has_side_bets:
        kernel(settle_side_bets)(rounds, hands, sides, book, held, written)
    for arrays, columns in () if compiled else zip(out, written, strict=True):
        for array, column in zip(arrays, columns, strict=True):
            array[:] = column


def worth_compiling(kernel: Callable[..., Any], hands: int) -> bool:
    return pays_to_compile(kernel, hands, COMPILE_FROM)


def read_only(columns: Columns) -> Columns:
    """numba compiles anew for each mix of writable, read-only and strided arrays, so make them all one kind."""
    views = [np.ascontiguousarray(column).view() for column in columns]
    for view in views:
        view.flags.writeable = False
    return type(columns)(*views)


def as_lists(columns: Columns) -> Columns:
    return type(columns)(*(column.tolist() for column in columns))


def _blank_verdicts(batch: Batch) -> Verdicts:
    def blank(name: str, length: int) -> Any:
        kind = _NARROW.get(name, np.int64)
        return np.full(length, _BLANK[name], kind) if name in _BLANK else np.zeros(length, kind)

    return Verdicts(
        RoundVerdicts(*(blank(name, len(batch.rounds.judged)) for name in RoundVerdicts._fields)),
        HandVerdicts(*(blank(name, len(batch.hands.bet)) for name in HandVerdicts._fields)),
        SideVerdicts(*(blank(name, len(batch.side_bets.bet)) for name in SideVerdicts._fields)),
    )


def _bets_on_the_dealer(batch: Batch, book: Rulebook) -> Column:
    """For each round, whether a side bet is out that makes the dealer finish."""
    sides, out = batch.side_bets, np.zeros(len(batch.rounds.judged), bool)
    on_dealer = np.array([*(table.on == On.DEALER for table in book.side_tables), False])
    if on_dealer.any():
        out[sides.round[on_dealer[sides.paytable] & (sides.bet > 0)]] = True
    return out


@jitable
def judge_rounds(
    rounds: Rounds, hands: Hands, on_dealer: Column, book: Rulebook, of_rounds: RoundVerdicts, of_hands: HandVerdicts
) -> None:
    for number in range(len(rounds.judged)):
        first, end = rounds.first_hand[number], rounds.first_hand[number + 1]
        cards, rules = rounds.dealer_cards[span(rounds.dealer_at, number)], book.rules[rounds.rule_set[number]]
        ordinary = len(cards) > 0 and are_ordinary(hands, first, end)
        if rounds.judged[number] and not ordinary:
            flaw, row = find_flaw(hands, first, end, of_hands) if len(cards) else (Flaw.NO_DEALER_CARD, first)
            if flaw != Flaw.SOUND:
                of_rounds.flaw[number], of_rounds.flawed_hand[number] = flaw.value, row
        sound = rounds.judged[number] and of_rounds.flaw[number] == Flaw.SOUND
        if sound:
            dealer = replay_dealer(cards, rounds.lacks[number], rules)
            table = judge_seats(hands, first, end, dealer, rules, book, of_hands)
            table = together(table, Table(bool(on_dealer[number]), bool(on_dealer[number]), False))
            of_rounds.faults[number] = dealer_faults(dealer, table, rules)
            of_rounds.dealer_counted[number] = dealer.counted
            if ordinary or count_results(hands, first, end) == end - first:
                continue
        spot = before_row(first)
        while spot.end < end:
            spot = spot_at(hands, spot.end, end, spot)
            for row in range(spot.first, spot.first if sound else spot.end):
                record_unplayed(hands, row, row, spot.first, rules, of_hands)
                of_hands.ending[row] = Ending.NOT_JUDGED.value
            leave_results_where_logged(hands, spot, of_hands)


@jitable
def judge_seats(
    hands: Hands, first: int, end: int, dealer: Dealer, rules: Rules, book: Rulebook, out: HandVerdicts
) -> Table:
    table, spot = Table(False, False, False), before_row(first)
    while spot.end < end:
        spot = spot_at(hands, spot.end, end, spot)
        if is_plain(hands, spot):  # and paid right, as nearly all are: then there is nothing more to find
            row = spot.first
            settled = settle_hand(hands, row, Spot(row, row + 1, row, row + 1), 0, dealer, rules, book, out)
            is_right = out.net[row] == out.owed_low[row] and not is_outside_limits(hands, row, rules)
            if is_right and not (settled.faults or settled.gaps or settled.waiting):
                table = together(table, Table(settled.may_be_live, False, settled.drew))
                continue
        if is_unchecked(hands, spot):
            for row in range(spot.first, spot.end):
                record_unplayed(hands, row, row, spot.first, rules, out)
                out.ending[row], out.gaps[row] = Ending.UNKNOWN.value, Gap.LAYOUT.value
            table = together(table, Table(True, False, False))
            continue
        table = together(table, judge_spot(hands, spot, dealer, rules, book, out))
        if spot.first == spot.seated_first and spot.end - spot.first > 1:
            faults, gaps = judge_split(hands, spot, rules)
            out.faults[spot.first] |= faults
            out.gaps[spot.first] |= gaps
    return table
