"""Every unbusted hand that a player can hold, the hand that each card turns it into, and what the rules allow on it.

Each of the 3,083 compositions is there twice, unsplit and split. Split aces get rows of their own, and so does each
hand that could still become a bonus, because there ranks and suits matter.
"""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from ingest.odds.bonuses import Kinds, bonus_pays, card_kinds, within_reach
from ingest.odds.shoe import ACE, ONE_CARD, VALUES, Counts, Flags, Floats
from ingest.rules.house_rules import HouseRules, ratio

BUSTED = -1


class Play(IntEnum):
    STAND = 0
    HIT = 1
    DOUBLE = 2
    SURRENDER = 3
    SPLIT = 4


class Hands(NamedTuple):
    kinds: Kinds
    composition: Counts  # the row in `compositions`
    cards: Counts  # [hand, value]
    size: Counts
    total: Counts
    after: Counts  # [hand, kind]: the next hand, or BUSTED
    share: Floats  # [hand, kind]: that kind's part of the cards of its value that are left
    split: Flags
    natural: Flags
    pays: Floats  # what a blackjack, bonus or charlie wins without a showdown; otherwise NaN
    allowed: Flags  # [hand, play]
    empty: int  # the unsplit hand before the deal
    split_card: Counts  # [value]: the split hand that holds only its card of the pair


@cache
def compositions() -> tuple[Counts, Counts]:
    """The count of each value in every unbusted hand, the empty one first; and the row after one more card."""
    cards = np.zeros((1, 10), np.int64)
    for column, value in enumerate(VALUES):
        cards = np.concatenate([cards + copies * ONE_CARD[column] for copies in range(21 // value + 1)])
        cards = cards[cards @ VALUES <= 21]
    digits = 32 ** np.arange(10, dtype=np.int64)
    codes = cards @ digits  # ascending, since later values were added as higher digits
    after = np.searchsorted(codes, codes[:, None] + digits)
    return cards, np.where((cards @ VALUES)[:, None] + VALUES > 21, BUSTED, after)


def hands_of(rules: HouseRules) -> Hands:
    kinds = card_kinds(rules)
    plain, plain_after = compositions()
    n = len(plain)
    chasing = _bonus_chases(rules, kinds)
    ace_rows = [plain_after[0, ACE], *plain_after[plain_after[0, ACE]]]
    first_ace, first_chase = 2 * n, 2 * n + len(ace_rows)

    composition = np.concatenate([np.arange(n), np.arange(n), ace_rows, list(chasing.values())])
    rows = np.arange(len(composition))
    split = (rows >= n) & (rows < first_chase)
    after = plain_after[composition][:, kinds.value]
    after = np.where(after == BUSTED, BUSTED, after + n * split[:, None])
    after[first_ace] = first_ace + 1 + kinds.value
    split_card = plain_after[0] + n
    split_card[ACE] = first_ace

    cards = plain[composition]
    size, hard = cards.sum(axis=1), cards @ VALUES
    soft = (cards[:, ACE] > 0) & (hard <= 11)
    total = hard + 10 * soft
    natural = (size == 2) & (total == 21) & ~split
    pays = np.full(len(rows), np.nan)
    if rules.charlie:
        pays[(size >= rules.charlie) | ((size == rules.charlie - 1) & (hard <= 11))] = 1
    pays[natural] = np.divide(*ratio(rules.blackjack_pays))

    left = np.tile(kinds.in_shoe, (len(rows), 1))
    chase_rows = {held: row for row, held in enumerate(chasing, first_chase)}
    for held, row in chase_rows.items():
        left[row] = np.maximum(left[row] - np.bincount(np.array(held, int), minlength=len(kinds.name)), 0)
        pays[row] = bonus_pays(rules, [kinds.name[kind] for kind in held]) or pays[row]
        for kind in range(len(kinds.name)):
            after[row, kind] = chase_rows.get(tuple(sorted((*held, kind))), after[row, kind])
    share = left / np.maximum(left @ ONE_CARD[kinds.value], 1)[:, kinds.value]

    one_card_only = (rows > first_ace) & (rows < first_chase) & (not rules.hit_split_aces)
    allowed = _allowed(rules, cards, total, soft, split, one_card_only)
    return Hands(
        kinds, composition, cards, size, total, after, share, split, natural, pays, allowed, first_chase, split_card
    )


def _bonus_chases(rules: HouseRules, kinds: Kinds) -> dict[tuple[int, ...], int]:
    """Kinds held -> composition, for the empty hand and each unbusted one that is part of a bonus."""
    plain_after = compositions()[1]
    chasing: dict[tuple[int, ...], int] = {(): 0}
    waiting = list(chasing)
    for held in waiting:
        for kind in range(max(held, default=0), len(kinds.name)):
            more, composition = (*held, kind), int(plain_after[chasing[held], kinds.value[kind]])
            if composition != BUSTED and within_reach(rules, [kinds.name[k] for k in more]):
                chasing[more] = composition
                waiting.append(more)
    return chasing


def _allowed(rules: HouseRules, cards: Counts, total: Counts, soft: Flags, split: Flags, one_card_only: Flags) -> Flags:
    size = cards.sum(axis=1)
    may_draw = ~one_card_only & ((total < 21) | rules.hit_21) & ((size < rules.charlie) | (not rules.charlie))
    doubling_total = {
        "any": np.ones_like(soft),
        "hard": ~soft,
        "9-11": (total >= 9) & (total <= 11),
        "10-11": (total >= 10) & (total <= 11),
    }[rules.double_on]
    doubling_size = size >= 2 if rules.double_any_cards else size == 2
    aces_may_split = rules.split_aces & (~split | rules.resplit_aces)

    allowed = np.empty((len(cards), len(Play)), bool)
    allowed[:, Play.STAND] = size >= 2
    allowed[:, Play.HIT] = may_draw
    allowed[:, Play.DOUBLE] = may_draw & doubling_total & doubling_size & (~split | rules.double_after_split)
    allowed[:, Play.SURRENDER] = (size == 2) & ~split & (rules.surrender != "none")
    pair = (size == 2) & (cards.max(axis=1) == 2)
    allowed[:, Play.SPLIT] = pair & (rules.max_hands > 1 + split) & ((cards[:, ACE] == 0) | aces_may_split)
    return allowed
