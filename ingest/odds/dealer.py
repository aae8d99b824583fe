"""How the dealer's hand ends, for many shoes at once.

The chance of drawing given cards in a given order is a ratio of falling factorials, whatever the order. Its logarithm
is a sum with one term for each value, so every shoe is set against every way of finishing in one matrix product.
"""

from collections import Counter
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from ingest.odds.shoe import ACE, TEN, Counts, Floats, next_card

_LOG_OF_NOTHING = -80.0  # far too small to matter, yet finite, so that a product with 0 is 0
# Products are taken in tiles too small for BLAS to share among threads, which is ten times slower on a busy machine.
_TILE = 64


class Outcome(IntEnum):
    SEVENTEEN = 0
    EIGHTEEN = 1
    NINETEEN = 2
    TWENTY = 3
    TWENTY_ONE = 4
    BLACKJACK = 5
    BUST = 6


class _Draws(NamedTuple):
    """Every set of cards that finishes the dealer's hand unbusted."""

    value: Counts  # a term is "the (taken + 1)th card of this value"; value 10 stands for any card
    taken: Counts
    powers: Floats  # [tile, term, draw]: 1 in the numerator, -1 in the denominator
    orders: Floats  # [tile, draw, outcome]: the orders in which the dealer could take those cards


def dealer_outcomes(shoes: Counts, up: int, hits_soft_17: bool) -> Floats:
    """[shoe, outcome]: the chances, with the up card (a column number) already out of each shoe."""
    draws = _draws(up, hits_soft_17)
    left = np.column_stack([shoes, shoes.sum(axis=1)])[:, draws.value] - draws.taken
    logs = np.where(left > 0, np.log(np.maximum(left, 1)), _LOG_OF_NOTHING)
    outcomes = np.empty((len(shoes), len(Outcome)))
    for start in range(0, len(shoes), _TILE):
        block = logs[start : start + _TILE] @ draws.powers
        outcomes[start : start + _TILE] = (np.exp(block, out=block) @ draws.orders).sum(axis=0)
    outcomes[:, Outcome.BUST] = 1 - outcomes.sum(axis=1)
    return outcomes


def blackjack_chances(shoes: Counts) -> Floats:
    """[up], from the shoe that is left under each up card."""
    chances = np.zeros(10)
    chances[[ACE, TEN]] = next_card(shoes)[[ACE, TEN], [TEN, ACE]]
    return chances


@cache
def _draws(up: int, hits_soft_17: bool) -> _Draws:
    finished = _finishes(up + 1, hits_soft_17)
    tiles = -(-len(finished) // _TILE)
    counts, orders = np.zeros((tiles * _TILE, 11), np.int64), np.zeros((tiles * _TILE, len(Outcome)))
    for draw, ((cards, outcome), ways) in enumerate(finished.items()):
        counts[draw] = (*map(cards.count, range(1, 11)), len(cards))
        orders[draw, outcome] = ways
    value, taken = np.nonzero(np.arange(counts.max()) < counts.max(axis=0)[:, None])
    powers = np.where(counts[:, value] > taken, np.where(value == 10, -1.0, 1.0), 0.0)
    return _Draws(value, taken, powers.reshape(tiles, _TILE, -1).mT.copy(), orders.reshape(tiles, _TILE, -1))


def _finishes(up_value: int, hits_soft_17: bool) -> Counter[tuple[tuple[int, ...], int]]:
    """(cards drawn, outcome) -> the number of orders in which they can come."""
    finished: Counter[tuple[tuple[int, ...], int]] = Counter()
    drawing: Counter[tuple[int, ...]] = Counter({(): 1})
    while drawing:
        held, drawing = drawing, Counter()
        for cards, orders in held.items():
            hard = up_value + sum(cards)
            soft = hard <= 11 and (up_value == 1 or 1 in cards)
            total = hard + 10 * soft
            if total > 17 or (total == 17 and not (soft and hits_soft_17)):
                finished[cards, Outcome.BLACKJACK if total == 21 and len(cards) == 1 else total - 17] = orders
                continue
            for value in range(1, min(10, 21 - hard) + 1):
                drawing[tuple(sorted((*cards, value)))] += orders
    return finished
