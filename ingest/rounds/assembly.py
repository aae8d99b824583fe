"""Groups rows into rounds. Ordinary rounds are grouped by the column; an odd one gets a closer look in plain Python."""

from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ingest.config.clock import Clock
from ingest.logs.limits import MAX_ROUND_ROWS
from ingest.model.columns import Column, Ints, Mask, changes, group_of, items_differ, members, offsets_of, taken
from ingest.model.hands import HAND_BITS, PLACE_BITS, place_keys
from ingest.model.ids import stirred
from ingest.model.moments import SECOND
from ingest.model.records import Rejection, Round, records_of, rounds_of
from ingest.model.rounds import Heads, RoundSet
from ingest.rounds.merging import merge
from ingest.rounds.repeats import hands_differ
from ingest.rounds.shoes import dealing_order
from ingest.rounds.tidying import UnsoundError, tidy

ONE_ROUND = 10 * 60 * SECOND  # rows further apart than this are of different rounds
ODD_ROUNDS_AT_ONCE = 5_000


class Assembled(NamedTuple):
    rounds: RoundSet  # table by table, in the order dealt; any odd ones come last
    rejections: list[Rejection]
    repeated: dict[int, int]  # by file: the lines that only repeat others


def assemble(parts: RoundSet, clock: Clock, wanted: Ints | None = None) -> Assembled:
    """`parts` are runs of rows from a reader. Those `wanted` (or all) hold every row of each of their rounds."""
    wanted = np.arange(len(parts)) if wanted is None else wanted
    if not len(wanted):
        return Assembled(RoundSet.empty(parts.names), [], {})
    round_of_part, earliest = _rounds_in_order(parts.heads, clock.times(parts.heads).instant, wanted)
    by_round = wanted[np.argsort(round_of_part, kind="stable")]
    rows, bounds = members(parts.first_hand, by_round)
    first_part = offsets_of(np.bincount(round_of_part))
    rounds = _by_place(parts, earliest, bounds[first_part], rows)
    rounds = rounds.with_heads(line=np.minimum.reduceat(rounds.entries.line, rounds.first_hand[:-1]))
    odd = _odd_rounds(rounds)
    odd[round_of_part[_heads_differ(parts.heads, wanted, earliest[round_of_part])]] = True
    found, rejections = [_numbered(rounds.where(~odd))], list[Rejection]()
    odd_rounds = np.flatnonzero(odd)
    for start in range(0, len(odd_rounds), ODD_ROUNDS_AT_ONCE):
        places, bounds = members(first_part, odd_rounds[start : start + ODD_ROUNDS_AT_ONCE])
        listed = records_of(parts.take(by_round[places]))
        looked_at = (_look_closer(listed[a:b], rejections) for a, b in pairwise(bounds))
        found.append(rounds_of(list(filter(None, looked_at)), parts.names))
    rounds = RoundSet.together(found).with_ids()
    return Assembled(rounds, rejections, _unaccounted(parts, rows, rounds, rejections))


def _rounds_in_order(heads: Heads, instant: Ints, parts: Ints) -> tuple[Ints, Ints]:
    """For each of the parts, its round's place in the order dealt; and for each round, its earliest part."""
    name = stirred(heads.round_key + heads.table.astype(np.uint64)).take(parts)
    names, first = np.sort(name), np.arange(len(parts))
    if len(again := np.unique(names[~changes(names)])):
        shared = np.flatnonzero(again.take(np.searchsorted(again, name), mode="clip") == name)
        first[shared] = shared[_earliest_parts(name[shared], instant[parts[shared]], heads.shoe[parts[shared]])]
    opens = first == np.arange(len(parts))
    round_, earliest = group_of(opens).take(first), parts[opens]
    keys = (column.take(earliest) for column in (heads.table, instant, heads.shoe, heads.number, heads.line))
    order = dealing_order(*keys)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places.take(round_), earliest.take(order)


def _earliest_parts(name: Column, instant: Ints, shoe: Column) -> Ints:
    """For each part, the earliest of its round."""
    order = np.lexsort((instant, name))
    starts = changes(name[order])
    starts[1:] |= np.diff(instant[order]) > ONE_ROUND
    cluster, shoe = group_of(starts), shoe[order]
    # Two shoes are two rounds, and a row that names no shoe belongs with those that do.
    shoe = np.where(shoe == 0, np.maximum.reduceat(shoe, np.flatnonzero(starts))[cluster], shoe)
    _, first, own = np.unique(cluster << 32 | shoe, return_index=True, return_inverse=True)
    earliest = np.empty_like(order)
    earliest[order] = order[first][own]
    return earliest


def _by_place(parts: RoundSet, earliest: Ints, first_hand: Ints, rows: Ints) -> RoundSet:
    """These rows in order of seat, spot and hand, less each numbered one that repeats the one before it exactly."""
    round_, hands = np.repeat(np.arange(len(first_hand) - 1), np.diff(first_hand)), parts.hands
    key = place_keys(round_, hands.seat.take(rows), hands.spot.take(rows), hands.hand.take(rows))
    if (key[1:] < key[:-1]).any():
        order = np.argsort(key, kind="stable")
        rows, key = rows[order], key[order]
    again = np.flatnonzero(key[1:] == key[:-1]) + 1
    again = again[hands.hand[rows[again]] != 0]
    if len(again):
        ours, theirs = rows[again], rows[again - 1]
        same = ~hands_differ(parts, ours, parts, theirs) & (parts.entries.problem[ours] == 0)
        again = again[same]
        rows, first_hand = np.delete(rows, again), first_hand - np.searchsorted(again, first_hand)
    return parts.regrouped(earliest, first_hand, rows)


def _heads_differ(heads: Heads, parts: Ints, other: Ints) -> Ints:
    """Which of the parts say something else of their round than the `other` part does."""
    later = np.flatnonzero(other != parts)
    ours, theirs = taken(heads, parts[later]), taken(heads, other[later])
    differ = items_differ(ours.dealer_at, ours.dealer_cards, theirs.dealer_at, theirs.dealer_cards)
    for name in ("dealer", "shoe", "void", "doubt"):
        differ |= getattr(ours, name) != getattr(theirs, name)
    return later[differ]


def _odd_rounds(rounds: RoundSet) -> Mask:
    hands, round_ = rounds.hands, rounds.round_of_hand
    key = place_keys(round_, hands.seat, hands.spot, hands.hand)
    same_hand, numbered = ~changes(key), hands.hand != 0
    odd = (rounds.entries.problem != 0) | (same_hand & numbered) | (~changes(key >> HAND_BITS) & changes(numbered))
    odd |= rounds.entries.source != rounds.heads.source.take(round_)
    if len(second := np.flatnonzero(same_hand & ~numbered)):  # two rows with other cards are plainly a split
        (ours, at), (theirs, other_at) = (members(hands.cards_at, rows) for rows in (second, second - 1))
        odd[second] |= same_hand[second - 1] | ~items_differ(at, hands.cards[ours], other_at, hands.cards[theirs])
    found: Mask = np.diff(rounds.first_hand) > MAX_ROUND_ROWS
    found[key[odd] >> PLACE_BITS] = True
    return found


def _numbered(rounds: RoundSet) -> RoundSet:
    """An ordinary seat with no hand numbers has two rows at most."""
    if rounds.hands.hand.all():
        return rounds
    hand = np.where(rounds.hands.hand != 0, rounds.hands.hand, 2 - rounds.opens_spot).astype(np.int8)
    return replace(rounds, hands=rounds.hands._replace(hand=hand))


def _look_closer(parts: list[Round], rejections: list[Rejection]) -> Round | None:
    """Each file's rows are a version of the round. The first sound one stands, and the others may add to it."""
    standing = None
    parts.sort(key=lambda part: (part.head.source, part.head.line))
    for _, listed in groupby(parts, lambda part: part.head.source):
        own = list(listed)
        try:
            version = tidy(own)
            if standing is not None:
                merged = merge(standing, version)
                if merged.differences:
                    conflict = f"conflicts with an earlier file: {'; '.join(merged.differences)}"
                    raise UnsoundError(own[0].hands[0], conflict)
                version = merged.round
            standing = version
        except UnsoundError as error:
            hands = [hand for part in own for hand in part.hands]
            rejections.append(Rejection.of(own[0].head, hands, error.hand, str(error)))
    return standing


def _unaccounted(parts: RoundSet, rows: Ints, rounds: RoundSet, rejections: list[Rejection]) -> dict[int, int]:
    if rounds.hand_count == len(rows):
        return {}
    source, least = parts.entries.source[rows], parts.entries.source.min()
    before = np.bincount(source - least, parts.entries.span[rows])
    after = np.bincount(rounds.entries.source - least, rounds.entries.span, len(before))
    for rejection in rejections:
        after[rejection.source - least] += rejection.span
    return {int(least) + source: int(lines) for source, lines in enumerate(before - after) if lines}
