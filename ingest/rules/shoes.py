"""Follows each shoe from round to round: too many copies of a card, and rounds dealt past the cut."""

from typing import NamedTuple

import numpy as np

from ingest.model.cards import RANKS, TEN, UNKNOWN, name_of, rank_is_known, rank_of, suit_of, value_of
from ingest.rules.batch import Column
from ingest.rules.engine import as_lists, worth_compiling
from ingest.runtime.compiled import compile_kernel, jitable

# A count is kept under each card's own code, under its bare rank, and under this for all ten-value cards.
ANY_TEN = 15
_COUNTS = 80
# What a Spanish shoe shows too many of: ten-value cards, or any ten spot at all.
ANY_PICTURE, TEN_SPOT = 14, _COUNTS


class Dealt(NamedTuple):
    """One value for each round, in the order dealt at each table."""

    opens_shoe: Column
    decks: Column
    cut: Column  # how many cards may be dealt before the cut card shows; 0 if unset
    burned: Column  # after the shuffle
    shown_at: Column
    shown: Column  # every card that the round showed; none if it is not judged
    ten_spots: Column  # whether its decks have any


class ShoeVerdicts(NamedTuple):
    too_many: Column  # the count that first went over in this round, or 0
    past_cut: Column  # how many cards were out when the round began past the cut, or 0


def check_shoes(dealt: Dealt) -> ShoeVerdicts:
    verdicts = ShoeVerdicts(*np.zeros((2, len(dealt.decks)), np.int64))
    # Counting a card is much less work than judging a hand.
    if worth_compiling(follow_shoes, len(dealt.shown) // 4):
        compile_kernel(follow_shoes)(dealt, np.zeros(_COUNTS, np.int64), verdicts)
    else:
        follow_shoes(as_lists(dealt), [0] * _COUNTS, verdicts)
    return verdicts


@jitable
def follow_shoes(dealt: Dealt, seen: Column, out: ShoeVerdicts) -> None:
    used, reported = 0, False
    for number in range(len(dealt.decks)):
        if dealt.opens_shoe[number]:
            used, reported = dealt.burned[number], False
            for place in range(len(seen)):
                seen[place] = 0
        elif 0 < dealt.cut[number] < used and dealt.shown_at[number] < dealt.shown_at[number + 1]:
            out.past_cut[number] = used
        for card in dealt.shown[dealt.shown_at[number] : dealt.shown_at[number + 1]]:
            used += 1
            over = count_card(card, seen, dealt.decks[number], dealt.ten_spots[number])
            if over and not reported:
                out.too_many[number], reported = over, True


@jitable
def count_card(card: int, seen: Column, decks: int, ten_spots: bool) -> int:
    """Count a card, and name the count that it takes over what the decks hold."""
    over = UNKNOWN
    if value_of(card) == TEN:
        seen[ANY_TEN] += 1
        over = (ANY_TEN if ten_spots else ANY_PICTURE) if seen[ANY_TEN] > (16 if ten_spots else 12) * decks else over
    if rank_is_known(card):
        seen[rank_of(card)] += 1
        over = rank_of(card) if seen[rank_of(card)] > 4 * decks else over
    if suit_of(card):
        seen[card] += 1
        over = card if seen[card] > decks else over
    return TEN_SPOT if rank_of(card) == TEN and suit_of(card) and not ten_spots else over


def counts_towards(card: int, count: int) -> bool:
    """Whether a card is of the kind that a shoe has shown too many of."""
    if count in (ANY_TEN, ANY_PICTURE):
        return value_of(card) == TEN
    return count in (card, rank_of(card)) or (count == TEN_SPOT and rank_of(card) == TEN and suit_of(card) != 0)


def too_many_sentence(count: int, decks: int, shoe: str | None, alone: bool) -> str:
    if count == TEN_SPOT:
        return "This round shows a ten spot, which a Spanish deck does not have."
    each, what = (1, name_of(count)) if suit_of(count) else (16 if count == ANY_TEN else 12, "ten-value cards")
    if count < len(RANKS):
        each, what = 4, f"cards of rank {RANKS[count]}"
    where = "This round shows" if alone else f"{f'Shoe {shoe}' if shoe else 'The shoe'} has now shown"
    hold = "1 deck holds" if decks == 1 else f"{decks} decks hold"
    return f"{where} {each * decks + 1} {'copies of ' if each == 1 else ''}{what}; {hold} {each * decks}."


def past_cut_sentence(used: int, cut: int, shoe: str | None) -> str:
    """`used` is 0 where the log shows the cut card itself."""
    if not used:
        return "The round began after the cut card had come out, with no shuffle in between."
    which = f"shoe {shoe}" if shoe else "the shoe"
    return f"The round began with {used} cards out of {which}; the cut card lies no deeper than {cut}."
