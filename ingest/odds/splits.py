"""What splitting is worth, resplits included, with every card that the other hands take allowed for.

A split hand is played for its own cards alone. The cards that another hand draws then leave its mean result unchanged,
except for that hand's second card, which decides whether there is a resplit. Write t for "a pair card comes out".
Any other second card is 1 - t, so the ways of arriving at each hand add up to a polynomial in t, and the term in t^k
is a single hand played from a shoe that is k more pair cards short.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from ingest.odds.dealer import Outcome, blackjack_chances, dealer_outcomes
from ingest.odds.hands import BUSTED, Hands, Play
from ingest.odds.plays import RETURNED, SQUARE, Plays, showdown, spares_extra_bets, value_of
from ingest.odds.shoe import ACE, ONE_CARD, Counts, Floats, full_shoe, next_card, without
from ingest.rules.house_rules import HouseRules

MOST_HANDS = 7  # allowing more moves the edge by less than 0.0001 points


class _Ways(NamedTuple):
    """Coefficients of t^k in the mean number of hands of each sort."""

    unpaired: Floats  # hands that could resplit, to be counted only if they draw another value
    last: Floats  # hands that take whatever they draw, because the seat is full
    couples: Floats  # hands x (hands - 1)


class _Paths(NamedTuple):
    """[hand, up, paired]: the orders in which a split hand can come to hold those cards, by its second card."""

    begun: Floats  # one bet goes down
    doubling: Floats  # a second bet goes down
    standing: Floats  # each order counts once for each bet that is left standing


def add_splits(rules: HouseRules, hands: Hands, plays: Plays) -> None:
    """Fill in the value of splitting and resplitting, and the prospects of the pairs that are best split."""
    policy = np.nanargmax(plays.values, axis=2)
    for pair in range(10):
        pairs = hands.allowed[:, Play.SPLIT] & (hands.cards[:, pair] == 2)
        if not pairs.any():
            continue
        limit = 2 if pair == ACE and not rules.resplit_aces else min(rules.max_hands, MOST_HANDS)
        shoes = without(full_shoe(rules.decks), 2 * ONE_CARD[pair] + ONE_CARD)
        by_limit = _split_values(rules, hands, _paths(hands, policy, pair), pair, shoes, limit)
        again = by_limit[limit] > by_limit[2]
        value = np.where(again, by_limit[limit], by_limit[2])
        t = next_card(shoes)[:, pair]

        for row in np.flatnonzero(pairs & ~hands.split):
            plays.values[row, :, Play.SPLIT] = value
            for up in np.flatnonzero(value > value_of(plays.prospects[row])):
                ways = _ways(limit if again[up] else 2)
                plays.prospects[row, up] = _seat_prospects(rules, hands, plays, int(row), int(up), ways, t[up])
        for row in np.flatnonzero(pairs & hands.split):
            # What resplitting adds to the seat, over the chances that it gets to do so.
            gain = np.where(again, (value - by_limit[2]) / (2 * t), (by_limit[3] - by_limit[2]) / (2 * t - t * t))
            plays.values[row, :, Play.SPLIT] = value_of(plays.prospects[row]) + gain


def _paths(hands: Hands, policy: Counts, pair: int) -> _Paths:
    after = hands.after[:, np.unique(hands.kinds.value, return_index=True)[1]]
    begun, reached, doubled = np.zeros((3, len(after) + 1, 10, 2))  # the spare last row takes the busts
    rows = after[hands.split_card[pair]]
    begun[rows, :, (np.arange(10) == pair).astype(int)] = 1
    reached += begun
    while len(rows):
        for play, into in ((Play.HIT, reached), (Play.DOUBLE, doubled)):
            moving = reached[rows] * (policy[rows] == play)[:, :, None]
            if moving.any():
                for column in after[rows].T:
                    into[column] += moving
        rows = np.setdiff1d(after[rows], [BUSTED])
        rows = rows[reached[rows].any(axis=(1, 2))]
    doubling, standing = (reached[:-1] * (policy == play)[:, :, None] for play in (Play.DOUBLE, Play.STAND))
    return _Paths(begun[:-1], doubling, standing + 2 * doubled[:-1])


def _split_values(
    rules: HouseRules, hands: Hands, paths: _Paths, pair: int, shoes: Counts, limit: int
) -> dict[int, Floats]:
    """Hand limit -> [up]: the seat's value if it resplits whenever it can."""
    terms = len(_ways(limit).last)
    short = without(shoes[:, None], np.arange(terms)[:, None] * ONE_CARD[pair])  # [up, k, value]
    run = np.ones((10, terms))  # the chance that k pair cards come out in a row
    run[:, 1:] = np.cumprod(next_card(short)[:, :-1, pair], axis=1)
    spared = spares_extra_bets(rules)
    results = showdown(rules, hands)
    bets = paths.begun + paths.doubling
    matters = (bets + paths.standing) @ np.ones(2) > 0

    worth = np.empty((2, 10, terms))  # of one hand, by whether its second card pairs it
    for up in range(10):
        rows = np.flatnonzero(matters[:, up])
        drawn = hands.cards[rows] - ONE_CARD[pair]
        chance = run[up, :, None] * _chance_of_drawing(short[up], drawn)
        left = without(short[up, :, None], drawn).reshape(-1, 10)
        dealer = dealer_outcomes(left, up, rules.dealer_hits_soft_17).reshape(terms, len(rows), -1)
        returned = chance * np.vecdot(dealer, results[rows] + 1)
        at_risk = chance * (1 - dealer[:, :, Outcome.BLACKJACK] * spared[up])
        worth[:, up] = (returned @ paths.standing[rows, up] - at_risk @ bets[rows, up]).T

    # Where a blackjack spares the extra bets, `worth` has spared them all: the seat still loses its first.
    first_bet = blackjack_chances(shoes) * spared
    unpaired, paired = worth
    by_limit = {}
    for most in {2, min(3, limit), limit}:
        ways = _ways(most)
        k = len(ways.last)
        by_limit[most] = unpaired[:, :k] @ (ways.unpaired + ways.last) + paired[:, :k] @ ways.last - first_bet
    return by_limit


def _chance_of_drawing(shoes: Counts, drawn: Counts) -> Floats:
    """[shoe, hand]: the chance of those cards in one given order."""
    left = np.column_stack([shoes, shoes.sum(axis=1)])
    falling = np.ones((*left.shape, 22))
    falling[:, :, 1:] = np.cumprod(np.maximum(left[:, :, None] - np.arange(21.0), 0), axis=2)
    chance: Floats = falling[:, np.arange(10), drawn].prod(axis=2) / falling[:, -1, drawn.sum(axis=1)]
    return chance


@cache
def _ways(limit: int) -> _Ways:
    ways = _Ways(*np.zeros((3, max(1, 2 * limit - 3))))
    # (hands in the seat, hands still without a second card) -> the chance of getting there, as a polynomial
    reach: defaultdict[tuple[int, int], Floats] = defaultdict(lambda: np.zeros_like(ways.last))
    reach[2, 2][0] = 1
    for count in range(2, limit + 1):
        for waiting in range(count, -1, -1):
            here = reach[count, waiting]
            if count == limit or not waiting:
                ways.last[:] += here * waiting
                ways.couples[:] += here * count * (count - 1)
            else:
                ways.unpaired[:] += here
                reach[count + 1, waiting + 1] += np.roll(here, 1)
                reach[count, waiting - 1] += here - np.roll(here, 1)
    return ways


def _seat_prospects(rules: HouseRules, hands: Hands, plays: Plays, row: int, up: int, ways: _Ways, t: float) -> Floats:
    """The mean is exact. For the spread, the hands are taken as independent once the dealer's outcome is known."""
    pair = hands.cards[row].argmax()
    start = hands.split_card[pair]
    second = plays.draw[start, up] * ((hands.kinds.value != pair) | (not ways.unpaired.any()))
    hand, dealer = (second @ table[hands.after[start], up] / second.sum() for table in (plays.prospects, plays.dealer))
    powers = t ** np.arange(len(ways.last))
    count, couples = (ways.unpaired * (1 - t) + ways.last) @ powers, ways.couples @ powers

    one_hand = np.divide(hand[RETURNED], dealer, out=np.zeros_like(dealer), where=dealer > 0) - 1
    seat, outcomes = count * one_hand, plays.dealer[row, up]
    square = count * (hand[SQUARE] + 1) + couples * outcomes @ one_hand**2
    if spares_extra_bets(rules)[up]:
        seat[Outcome.BLACKJACK] = -1
        square -= (count + couples - 1) * outcomes[Outcome.BLACKJACK]
    seat += plays.values[row, up, Play.SPLIT] - outcomes @ seat

    prospects: Floats = hand  # a tip or a coupon stays with the first hand
    prospects[RETURNED], prospects[SQUARE] = outcomes * (seat + 1), square - 1
    return prospects
