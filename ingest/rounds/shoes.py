"""What a shoe is: an unbroken run of rounds at one table, under one shoe name or since one logged shuffle.

The shoe checks, the detectors and the shoe's page all take their shoes from `shoes_of`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ingest.model.arrow import blobs, buffers_of
from ingest.model.columns import Column, Ints, Mask, changes, filled, group_of, offsets_of
from ingest.model.events import Left
from ingest.model.moments import SECOND
from ingest.model.rounds import RoundSet
from ingest.rules.house_rules import HouseRules

LONGEST_SHOE = 6 * 3600 * SECOND  # how far from a round the rest of its shoe is looked for
# A hole in the log this large could hide a whole shoe, so the same name after it may be a fresh one.
HOLE_ROUNDS, HOLE_TIME_A_DECK = 3, 90 * SECOND


class Dealings(NamedTuple):
    """What each round shows of its shoe, and what its table's rules say of shoes."""

    table: Column = np.int32(0)
    instant: Column = np.int64(0)
    shoe: Column = np.int32(0)  # its name, as a label
    number: Column = np.int64(-1)
    line: Column = np.int64(0)
    round_id: Column = np.int64(0)
    decks: Column = np.int8(0)
    cut: Column = np.int16(0)
    burn: Column = np.int16(0)
    continuous: Column = np.False_
    ten_spots: Column = np.True_
    from_events: Column = np.False_  # the rest, but for the cards shown, only an event log gives
    shuffled: Column = np.int64(-1)  # when
    opens: Column = np.False_  # it is the first after a shuffle
    cut_card_out: Column = np.False_
    left_at_the_cut: Column = np.False_
    left_shuffled: Column = np.False_
    burned_at: Column = np.int64(0)
    burned: Column = np.uint8(0)
    shown_at: Column = np.int64(0)
    shown: Column = np.uint8(0)  # every card that was seen, once; none if the round's cards do not count


class Shoes(NamedTuple):
    """For each round, in the order dealt."""

    opens: Mask
    alone: Mask  # nothing ties it to other rounds: the log names no shoe, or the shuffle is continuous
    cut_card_out: Mask  # when it began, as an event log showed


def dealing_order(table: Column, instant: Ints, shoe: Column, number: Ints, line: Ints) -> Ints:
    """Table by table, by time. Where a coarse clock leaves ties: a shoe at a time, then by number or by line."""
    tables = table - table.min(initial=0)
    order = np.argsort(tables.astype(np.min_scalar_type(tables.max(initial=0))), kind="stable")
    unsettled = order[1:][(np.diff(instant[order]) <= 0) & (np.diff(table[order]) == 0)]
    if len(unsettled):  # most tables' logs are in order already
        places = np.flatnonzero(np.isin(table[order], table[unsettled]))
        own = order[places]
        order[places] = own[_sorted(table[own], instant[own], shoe[own], number[own], line[own])]
    return order


def _sorted(table: Column, instant: Ints, shoe: Column, number: Ints, line: Ints) -> Ints:
    order = np.lexsort((line, instant, table))
    table, instant, shoe, number = (column[order] for column in (table, instant, shoe, number))
    tick = group_of(changes(table, instant))
    if tick[-1] == len(tick) - 1:
        return order
    # Within one tick of the clock, the shoe that was already in play comes first, and one that goes on comes last.
    key = tick << 32 | shoe
    _, first, own = np.unique(key, return_index=True, return_inverse=True)
    turn = np.where(np.isin(key - (1 << 32), key), 0, 1 + np.isin(key + (1 << 32), key))
    by_number = np.lexsort((number, first[own], turn, tick))
    # Numbers say the order only where they run one by one: they may as well be drawn at random.
    run = group_of(changes(tick, shoe[by_number]))
    counts_up = np.empty(len(tick), bool)
    counts_up[by_number] = (2 * np.bincount(run, np.diff(number[by_number], prepend=-9) == 1) >= np.bincount(run) - 1)[
        run
    ]
    return order[by_number if counts_up.all() else np.lexsort((number * counts_up, first[own], turn, tick))]


def in_dealing_order(dealt: Dealings) -> Ints:
    return dealing_order(dealt.table, dealt.instant, dealt.shoe, dealt.number, dealt.line)


def dealings_of(
    rounds: RoundSet,
    instant: Ints,
    countable: Mask,
    rule_set: Column,
    rules: Sequence[HouseRules] | Mapping[int, HouseRules],
) -> Dealings:
    """`rule_set` gives each round's place in `rules`."""
    heads, by_rule_set = rounds.heads, np.zeros((rule_set.max(initial=0) + 1, 5), np.int16)
    for number in np.flatnonzero(np.bincount(rule_set)).tolist():
        own = rules[number]
        cut = int((own.penetration or 0) * own.shoe_size)
        by_rule_set[number] = own.decks, cut, own.burn or 0, own.shuffle == "continuous", own.deck != "spanish"
    names = ("decks", "cut", "burn", "continuous", "ten_spots")
    columns = {name: column.take(rule_set) for name, column in zip(names, by_rule_set.T, strict=True)}
    columns |= {name: getattr(heads, name) for name in ("table", "shoe", "number", "line", "round_id")}
    columns["shown_at"], columns["shown"] = _cards_shown(rounds, countable)
    return filled(Dealings, len(rounds), instant=instant, **columns, **_as_logged(rounds))


def _cards_shown(rounds: RoundSet, countable: Mask) -> tuple[Ints, Column]:
    """Those betting behind share the seat's cards."""
    hands, heads = rounds.hands, rounds.heads
    cards_at, cards = hands.cards_at, hands.cards
    if hands.spot.max(initial=0) > 1:
        opens_seat = changes(rounds.round_of_hand, hands.seat)
        behind, counts = hands.spot != hands.spot[opens_seat].take(group_of(opens_seat)), np.diff(cards_at)
        cards_at, cards = offsets_of(counts * ~behind), cards[~np.repeat(behind, counts)]
    players, dealers = blobs(cards_at[rounds.first_hand], cards), blobs(heads.dealer_at, heads.dealer_cards)
    both = pc.binary_join_element_wise(players, dealers, b"")
    return buffers_of(both if countable.all() else pc.if_else(countable, both, b""))


def _as_logged(rounds: RoundSet) -> dict[str, Column]:
    if not (sequences := rounds.sequences):
        return {}
    return {
        "from_events": rounds.from_events,
        "shuffled": np.where(sequences.shuffled == 0, -1, sequences.shuffled),
        "opens": sequences.after_shuffle,
        "left_at_the_cut": sequences.left == Left.AT_THE_CUT.value,
        "left_shuffled": sequences.left == Left.SHUFFLED.value,
        **{name: getattr(sequences, name) for name in ("cut_card_out", "burned_at", "burned")},
    }


def shoes_of(dealt: Dealings) -> Shoes:
    """`dealt` is in the order dealt."""
    step, wait, same_table = np.diff(dealt.number), np.diff(dealt.instant), np.diff(dealt.table) == 0
    unnumbered, long_wait = dealt.number[1:] < 0, wait >= HOLE_TIME_A_DECK * np.maximum(dealt.decks[1:], 2, dtype=int)
    is_next = same_table & np.where(unnumbered, ~long_wait, (step == 1) & (wait <= LONGEST_SHOE))
    shuffled, cut_card_out = _joined_up(dealt, np.append(False, is_next))
    alone = ((dealt.shoe == 0) & (shuffled < 0)) | dealt.continuous
    shuffle_shown = (shuffled[1:] >= 0) & (shuffled[:-1] >= 0)
    hole = (wait > LONGEST_SHOE) | (((step > HOLE_ROUNDS) | (step < 0) | unnumbered) & long_wait)
    opens = alone | changes(dealt.table, dealt.decks)
    opens[1:] |= alone[:-1] | np.where(
        shuffle_shown, changes(shuffled)[1:], hole | (dealt.opens | changes(dealt.shoe))[1:]
    )
    return Shoes(opens, alone, cut_card_out)


def _joined_up(dealt: Dealings, follows_on: Mask) -> tuple[Ints, Mask]:
    """A file that was stored before its forerunner opens in an unknown shoe. The round before it says which."""
    adrift = follows_on[: len(dealt.shoe)] & dealt.from_events & (dealt.shoe == 0) & (dealt.shuffled < 0)
    if not adrift.any():
        return dealt.shuffled, dealt.cut_card_out
    before = np.maximum.accumulate(np.where(adrift, 0, np.arange(len(adrift))))
    adrift &= dealt.shuffled[before] >= 0
    shuffled = np.where(adrift, (dealt.shuffled + dealt.left_shuffled)[before], dealt.shuffled)
    return shuffled, dealt.cut_card_out | (adrift & dealt.left_at_the_cut[before])
