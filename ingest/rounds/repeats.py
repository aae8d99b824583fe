"""Compares hands and rounds by the column. Only those that differ need the closer look of `merge`."""

import numpy as np

from ingest.model.cards import TEN
from ingest.model.columns import Column, Ints, Mask, filled, items_differ, offsets_of, taken
from ingest.model.events import OF_EVENT, Sequences
from ingest.model.ids import hashed, stirred
from ingest.model.rounds import RoundSet


def hands_differ(ours: RoundSet, rows: Ints, theirs: RoundSet, other_rows: Ints) -> Mask:
    """For each pair of rows, whether they record anything differently. Where they came from is no matter."""
    one, two = taken(ours.hands, rows), taken(theirs.hands, other_rows)
    differ = items_differ(one.cards_at, one.cards, two.cards_at, two.cards)
    differ |= items_differ(one.actions_at, one.actions, two.actions_at, two.actions)
    for name in one._fields[: one._fields.index("cards_at")]:
        differ |= getattr(one, name) != getattr(two, name)
    for name in ("player", "adjustment", "second_card", "noted"):
        differ |= getattr(ours.entries, name)[rows] != getattr(theirs.entries, name)[other_rows]
    (at, *sides), (other_at, *other_sides) = taken(ours.sides, rows), taken(theirs.sides, other_rows)
    for items, other_items in zip(sides, other_sides, strict=True):
        differ |= items_differ(at, items, other_at, other_items)
    return differ


def plain_repeats(stored: RoundSet, arriving: RoundSet) -> Mask:
    """For each pair of rounds, whether the arriving one says just what is stored. Times are not compared."""
    same: Mask = np.diff(stored.first_hand) == np.diff(arriving.first_hand)
    old, new = stored.where(same), arriving.where(same)
    rows = np.arange(old.hand_count)
    differ = old.sum_by_round(hands_differ(old, rows, new, rows)) > 0
    differ |= items_differ(old.heads.dealer_at, old.heads.dealer_cards, new.heads.dealer_at, new.heads.dealer_cards)
    for name in ("dealer", "shoe", "void", "doubt", "lacks"):
        differ |= getattr(old.heads, name) != getattr(new.heads, name)
    if old.sequences or new.sequences:
        differ |= _events_differ(*(each.sequences or filled(Sequences, len(each)) for each in (old, new)))
    same[np.flatnonzero(same)[differ]] = False
    return same


def _events_differ(ours: Sequences, theirs: Sequences) -> Mask:
    """Two copies of a round may differ in their line numbers and files."""
    differ = items_differ(ours.burned_at, ours.burned, theirs.burned_at, theirs.burned)
    for name in ours._fields[: ours._fields.index("burned_at")]:
        differ |= getattr(ours, name) != getattr(theirs, name)
    differ |= np.diff(ours.events_at) != np.diff(theirs.events_at)
    alike = np.flatnonzero(~differ)
    one, two = taken(ours, alike), taken(theirs, alike)
    unlike = np.logical_or.reduce([getattr(one, name) != getattr(two, name) for name in (*OF_EVENT, "written")])
    differ[alike] = np.diff(offsets_of(unlike)[one.events_at]) > 0
    return differ


def same_play(ours: RoundSet, theirs: RoundSet) -> Mask:
    """For each pair of rounds, whether the players had the same cards and bets."""
    same: Mask = np.diff(ours.first_hand) == np.diff(theirs.first_hand)
    old, new = ours.where(same), theirs.where(same)
    differ = items_differ(old.hands.cards_at, old.hands.cards, new.hands.cards_at, new.hands.cards)
    same[np.flatnonzero(same)[old.sum_by_round(differ | (old.hands.bet != new.hands.bet)) > 0]] = False
    return same


def play_in_common(ours: RoundSet, theirs: RoundSet) -> Mask:
    """For each pair of rounds, whether one's hands are all among the other's, by their bets and the cards' values."""
    old, new = _plays(ours), _plays(theirs)
    common: Mask = ours.sum_by_round(~np.isin(old, new)) == 0
    return common | (theirs.sum_by_round(~np.isin(new, old)) == 0)  # type: ignore[no-any-return]


def _plays(rounds: RoundSet) -> Column:
    hands = rounds.hands
    cards = hashed(hands.cards_at, np.minimum(hands.cards & 15, TEN))
    return stirred(stirred(cards + hands.bet.astype(np.uint64)) + rounds.round_of_hand.astype(np.uint64))
