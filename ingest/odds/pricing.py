"""What the house should have made on each hand: its edge on every wager, and what the player's decisions gave up.

Each decision is priced on what was known when it was made, so that what is left of the win, luck, averages zero however
the hands are played.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.compiled import compile_kernel, is_compiled, jitable
from ingest.odds.analysis import Odds
from ingest.odds.hands import BUSTED, Play
from ingest.odds.shoe import CARD_COLUMN, Counts, Flags, Floats
from ingest.odds.tables import Tables, tables_of

PER_CENT = 10_000  # prices are in ten-thousandths of a cent
ERROR_COSTS = 0.005  # of the bet; playing by totals alone seldom gives up more
UNKNOWN = -1
COMPILE_FROM = 50_000  # hands; below that, plain Python is done before numba has loaded
_MOST = 4e18  # keeps an absurd bet at absurd odds inside 64 bits

_STAND, _HIT, _DOUBLE, _SURRENDER, _SPLIT = (play.value for play in Play)


class Ending(IntEnum):
    """How a hand's play ended. Its other cards were hits."""

    UNRECORDED = 0  # the log has no actions
    STAND = 1  # said or not; also a bust, and a hand that could take no more
    DOUBLE = 2
    SURRENDER = 3
    EVEN_MONEY = 4


class Played(NamedTuple):
    """One row for each hand, with the hands of one spot together and in order. Money is in cents."""

    rules: NDArray[np.int32]  # the place in `odds`; UNKNOWN prices nothing, for a void round or another game
    up: NDArray[np.int8]  # cards are places in shoe.CARDS, or UNKNOWN
    dealer_blackjack: Flags
    first_hand: Flags  # of its spot
    seat_hands: NDArray[np.int8]  # how many the seated player split to
    behind: Flags  # bets behind: pays for the seat's decisions, but makes none
    first_card: Counts  # the hand's place in `cards`
    card_count: NDArray[np.int8]  # only the cards that count
    ending: NDArray[np.int8]
    bet: Counts
    stake: Counts  # after a double
    insurance: Counts
    tip: Counts
    promo: Counts
    side: Counts  # [row, side bet]
    cards: NDArray[np.int8]  # of all the hands


class Prices(NamedTuple):
    """One value for each hand. Money is the house's, in PER_CENT to the cent."""

    theoretical: Counts
    mistakes: Counts
    decisions: NDArray[np.int16]  # those with a real choice, made by the seated player
    errors: NDArray[np.int16]
    variance: Floats  # of the side bets, in cents squared


def price(played: Played, odds: Sequence[Odds], side_odds: Floats) -> Prices:
    """`side_odds[rules, side bet]` holds (edge, variance), or zeros where the rules have no such paytable."""
    rows = len(played.rules)
    prices = Prices(
        np.zeros(rows, np.int64),
        np.zeros(rows, np.int64),
        np.zeros(rows, np.int16),
        np.zeros(rows, np.int16),
        np.zeros(rows),
    )
    if odds:
        kernel = compile_kernel(price_hands) if rows >= COMPILE_FROM or is_compiled(price_hands) else price_hands
        kernel(played, tables_of(odds), side_odds, prices)
    return prices


@jitable
def price_hands(played: Played, tables: Tables, side_odds: Floats, prices: Prices) -> None:
    for row in range(len(played.rules)):
        rules = played.rules[row]
        if rules == UNKNOWN:
            continue
        known = _cards_known(played, row)
        expected = tables.coupon_cost[rules] * -played.promo[row]
        if played.first_hand[row]:
            expected += tables.edge[rules] * played.bet[row]
        if played.tip[row]:
            expected += _tip_edge(played, tables, row, known) * played.tip[row]
        for side in range(played.side.shape[1]):
            stake = float(played.side[row, side])
            expected += side_odds[rules, side, 0] * stake
            prices.variance[row] += side_odds[rules, side, 1] * stake * stake
        prices.theoretical[row] = _in_units(expected)
        if known and played.ending[row] != Ending.UNRECORDED.value:
            prices.mistakes[row] = _in_units(_given_up(played, tables, prices, row) * played.bet[row])


@jitable
def _in_units(cents: float) -> int:
    return math.floor(min(max(cents * PER_CENT, -_MOST), _MOST) + 0.5)


@jitable
def _cards_known(played: Played, row: int) -> bool:
    """Whether the log shows a hand to price. An unknown third card still leaves the decisions before it."""
    first = played.first_card[row]
    if played.up[row] == UNKNOWN or played.card_count[row] < 2 or played.bet[row] <= 0:
        return False
    return bool(played.cards[first] != UNKNOWN and played.cards[first + 1] != UNKNOWN)


@jitable
def _tip_edge(played: Played, tables: Tables, row: int, known: bool) -> float:
    """A tip on a later hand goes down when the pair and the up card are known."""
    rules = played.rules[row]
    if played.first_hand[row] or not known:
        return float(tables.tip_edge[rules])
    pair, up = CARD_COLUMN[played.cards[played.first_card[row]]], CARD_COLUMN[played.up[row]]
    ruled_out = _ruled_out(tables, rules, tables.split_card[rules, pair], up)
    return -(float(tables.split_tip[rules, pair, up]) + ruled_out) / (1 - ruled_out)


@jitable
def _given_up(played: Played, tables: Tables, prices: Prices, row: int) -> float:
    """In bets, over all of one hand's decisions."""
    rules, up, first = played.rules[row], CARD_COLUMN[played.up[row]], played.first_card[row]
    split = played.seat_hands[row] > 1
    second = played.cards[first + 1]
    over_at_peek = tables.peeks[rules, up] and played.dealer_blackjack[row]
    cost = 0.0
    hand = BUSTED

    if played.first_hand[row]:
        partner = _split_from(played, row) if split else second
        if partner != UNKNOWN:
            hand = _draw(tables, rules, _draw(tables, rules, tables.empty[rules], played.cards[first]), partner)
            cost += _before_peek(played, tables, prices, row, hand)
            if split and not over_at_peek:
                cost += _splitting(played, tables, prices, row, hand)
    if over_at_peek or played.ending[row] == Ending.EVEN_MONEY.value:
        return cost
    if split:
        hand = _draw(tables, rules, tables.split_card[rules, CARD_COLUMN[played.cards[first]]], second)
    return cost + _playing(played, tables, prices, row, hand)


@jitable
def _before_peek(played: Played, tables: Tables, prices: Prices, row: int, hand: int) -> float:
    """Insurance, even money and early surrender are chosen whether or not the dealer turns out to have blackjack."""
    rules, up, ending = played.rules[row], CARD_COLUMN[played.up[row]], played.ending[row]
    cost = 0.0
    if played.insurance[row]:
        insured = played.insurance[row] / played.bet[row]
        cost += _decided(played, prices, row, insured * (1 - 3 * float(tables.blackjack[hand, up])))
    if ending == Ending.EVEN_MONEY.value:
        if tables.total[hand] == 21:
            cost += _decided(played, prices, row, max(float(tables.values[hand, up, _STAND]) - 1, 0.0))
    elif _surrenders_first(tables, rules, up):
        gain = float(tables.values[hand, up, _SURRENDER]) - _best(tables, hand, up, False, True)
        if ending == Ending.SURRENDER.value and played.card_count[row] == 2 and played.seat_hands[row] <= 1:
            cost += _decided(played, prices, row, max(-gain, 0.0))
        elif gain > 0:
            cost += _decided(played, prices, row, gain)
    return cost


@jitable
def _splitting(played: Played, tables: Tables, prices: Prices, row: int, dealt: int) -> float:
    """The split and every resplit go on the first hand."""
    rules, up = played.rules[row], CARD_COLUMN[played.up[row]]
    card = played.cards[played.first_card[row]]
    pair = CARD_COLUMN[card]
    if math.isnan(tables.values[dealt, up, _SPLIT]):
        return 0.0
    if not _has_later_hand(played, row):  # a back-bettor stayed on one hand, which may be the better bet
        return _shortfall(tables, rules, dealt, up, float(tables.split_hand[rules, pair, up]), True)
    cost = _decided(played, prices, row, _cost_of(tables, rules, dealt, up, _SPLIT, True))
    paired = _draw(tables, rules, tables.split_card[rules, pair], card)
    for _ in range(2, min(int(played.seat_hands[row]), int(tables.max_hands[rules]))):
        cost += _decided(played, prices, row, _cost_of(tables, rules, paired, up, _SPLIT, True))
    return cost


@jitable
def _playing(played: Played, tables: Tables, prices: Prices, row: int, hand: int) -> float:
    """From the hand's first two cards to its last."""
    rules, up, ending = played.rules[row], CARD_COLUMN[played.up[row]], played.ending[row]
    may_split = played.seat_hands[row] < tables.max_hands[rules]
    doubled = ending == Ending.DOUBLE.value
    cost = 0.0
    for place in range(2, int(played.card_count[row]) - int(doubled)):
        cost += _decided(played, prices, row, _cost_of(tables, rules, hand, up, _HIT, may_split))
        card = played.cards[played.first_card[row] + place]
        hand = BUSTED if card == UNKNOWN else _draw(tables, rules, hand, card)
        if hand == BUSTED:
            return cost

    if doubled:
        value = _doubled_for(tables, rules, hand, up, played.stake[row] / played.bet[row] - 1)
        return cost + _decided(played, prices, row, _shortfall(tables, rules, hand, up, value, may_split))
    if ending == Ending.SURRENDER.value:
        if _surrenders_first(tables, rules, up):
            return cost
        return cost + _decided(played, prices, row, _cost_of(tables, rules, hand, up, _SURRENDER, may_split))
    standing = _cost_of(tables, rules, hand, up, _STAND, may_split)
    if standing == 0 and (tables.total[hand] == 21 or math.isnan(tables.values[hand, up, _HIT])):
        return cost  # nothing to decide
    return cost + _decided(played, prices, row, standing)


@jitable
def _decided(played: Played, prices: Prices, row: int, cost: float) -> float:
    """Count a decision. A play that the rules do not allow costs NaN, and is left unpriced."""
    if math.isnan(cost):
        return 0.0
    if not played.behind[row]:
        prices.decisions[row] += 1
        prices.errors[row] += cost > ERROR_COSTS
    return cost


@jitable
def _doubled_for(tables: Tables, rules: int, hand: int, up: int, extra: float) -> float:
    """The value of doubling for `extra` of a bet, which may be none for a back-bettor. More than a bet is illegal."""
    spared = float(tables.blackjack[hand, up]) if tables.spares_extra_bets[rules, up] else 0.0
    one_card = (float(tables.values[hand, up, _DOUBLE]) - spared) / 2
    short = 1 - min(max(extra, 0.0), 1.0)
    return float(tables.values[hand, up, _DOUBLE]) - short * (one_card + spared)


@jitable
def _cost_of(tables: Tables, rules: int, hand: int, up: int, play: int, may_split: bool) -> float:
    return _shortfall(tables, rules, hand, up, float(tables.values[hand, up, play]), may_split)


@jitable
def _shortfall(tables: Tables, rules: int, hand: int, up: int, value: float, may_split: bool) -> float:
    """Against the best play still open. After a peek, the whole difference falls on the rounds that go on."""
    best = _best(tables, hand, up, not _surrenders_first(tables, rules, up), may_split)
    return (best - value) / (1 - _ruled_out(tables, rules, hand, up))


@jitable
def _best(tables: Tables, hand: int, up: int, may_surrender: bool, may_split: bool) -> float:
    best = float(tables.values[hand, up, _STAND])
    for play in (_HIT, _DOUBLE, _SURRENDER, _SPLIT):
        value = float(tables.values[hand, up, play])
        if value > best and (may_surrender or play != _SURRENDER) and (may_split or play != _SPLIT):
            best = value
    return best


@jitable
def _surrenders_first(tables: Tables, rules: int, up: int) -> bool:
    return bool(tables.early_surrender[rules] and tables.peeks[rules, up])


@jitable
def _ruled_out(tables: Tables, rules: int, hand: int, up: int) -> float:
    return float(tables.blackjack[hand, up]) if tables.peeks[rules, up] else 0.0


@jitable
def _draw(tables: Tables, rules: int, hand: int, card: int) -> int:
    return int(tables.after[hand, tables.kind[rules, card]])


@jitable
def _has_later_hand(played: Played, row: int) -> bool:
    return row + 1 < len(played.rules) and not played.first_hand[row + 1]


@jitable
def _split_from(played: Played, row: int) -> int:
    """The other card of the pair. A back-bettor who stayed on one hand shows only that hand's."""
    holder = row + 1 if _has_later_hand(played, row) else row
    return int(played.cards[played.first_card[holder]]) if played.card_count[holder] else UNKNOWN
