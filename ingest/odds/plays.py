"""What standing, hitting, doubling and surrendering are worth on every hand, worked back from the longest hands.

Values are the player's, in original bets, before any peek: a dealer blackjack is one more way to lose. A peek changes
only how much it takes, which is one bet, just as under `dealer_blackjack_takes = "original"`.
"""

from typing import NamedTuple

import numpy as np

from ingest.odds.dealer import Outcome, dealer_outcomes
from ingest.odds.hands import Hands, Play, compositions
from ingest.odds.shoe import ACE, ONE_CARD, TEN, Counts, Flags, Floats, full_shoe, next_card, without
from ingest.rules.house_rules import HouseRules

# The columns of `Plays.prospects`. Each is measured from the loss of one bet, so that a bust counts as all zeros.
RETURNED = slice(0, len(Outcome))  # the mean of (result + 1), shared out among the dealer's outcomes
SQUARE = len(Outcome)  # the mean of (result squared - 1)
TIP = SQUARE + 1  # the mean of (result + 1) for a bet that is never doubled
COUPON = TIP + 1  # the chance of a win
_COLUMNS = COUPON + 1
_PUSH_FOR_LOSS = np.zeros(_COLUMNS)
_PUSH_FOR_LOSS[[Outcome.BLACKJACK, SQUARE, TIP]] = 1, -1, 1


class Plays(NamedTuple):
    values: Floats  # [hand, up, play]; NaN where the play is not allowed
    prospects: Floats  # [hand, up, column] of the best play
    dealer: Floats  # [hand, up, outcome]
    draw: Floats  # [hand, up, kind]: the chance of the next card


def peeks(rules: HouseRules) -> Flags:
    """[up]: whether the dealer looks for a blackjack before anyone plays."""
    looks = np.zeros(10, bool)
    looks[ACE], looks[TEN] = rules.hole_card in ("peek", "peek-ace"), rules.hole_card == "peek"
    return looks


def spares_extra_bets(rules: HouseRules) -> Flags:
    """[up]: whether a dealer blackjack leaves doubles and splits alone."""
    return peeks(rules) | (rules.dealer_blackjack_takes == "original")


def showdown(rules: HouseRules, hands: Hands) -> Floats:
    """[hand, outcome]: the result of standing."""
    dealer_total = np.array([17, 18, 19, 20, 21, 22, 0])
    results = np.sign(hands.total[:, None] - dealer_total - 0.5 * rules.dealer_wins_ties)
    results = np.where(np.isnan(hands.pays)[:, None], results, hands.pays[:, None])
    results[:, Outcome.BLACKJACK] = np.where(hands.natural, 0, -1)
    return results


def plays_of(rules: HouseRules, hands: Hands) -> Plays:
    """Everything but splitting, whose value is left as NaN."""
    shoes = without(full_shoe(rules.decks), compositions()[0][:, None] + ONE_CARD)
    outcomes = np.stack([dealer_outcomes(shoes[:, up], up, rules.dealer_hits_soft_17) for up in range(10)], axis=1)
    dealer = outcomes[hands.composition]
    draw = next_card(shoes)[:, :, hands.kinds.value][hands.composition] * hands.share[:, None]
    results = showdown(rules, hands)
    surrendered = np.full(len(Outcome), -0.5)
    surrendered[Outcome.BLACKJACK] = -0.5 if rules.surrender == "early" else -1
    before_peek = {Play.STAND, Play.SURRENDER} if rules.surrender == "early" else {Play.STAND}
    pushed_at_peek = dealer[:, :, Outcome.BLACKJACK] * np.outer(hands.natural, peeks(rules))

    # A doubled hand is no bonus, so it is settled as the row of its bare composition. The spare last row is BUSTED.
    standing = np.zeros((len(dealer) + 1, 10, _COLUMNS))
    standing[:-1] = _settle(results[:, None], dealer)
    bare = np.append(hands.composition, len(dealer))
    best = np.zeros_like(standing)
    values = np.full((len(dealer), 10, len(Play)), np.nan)

    for size in range(hands.size.max(), -1, -1):
        rows = np.flatnonzero(hands.size == size)
        allowed, after = hands.allowed[rows], hands.after[rows]
        choices = {Play.STAND: standing[rows], Play.HIT: one_more_card(draw[rows], best, after)}
        if allowed[:, Play.DOUBLE].any():
            choices[Play.DOUBLE] = _doubled(rules, one_more_card(draw[rows], standing, bare[after]), dealer[rows])
        if allowed[:, Play.SURRENDER].any():
            choices[Play.SURRENDER] = _settle(surrendered, dealer[rows])
        for play in choices.keys() - before_peek:  # two blackjacks have pushed by then, whatever the player had in mind
            choices[play] += pushed_at_peek[rows, :, None] * _PUSH_FOR_LOSS
        chosen, highest = standing[rows], np.full((len(rows), 10), -np.inf)
        for play, prospects in choices.items():
            values[rows, :, play] = value = np.where(allowed[:, play, None], value_of(prospects), np.nan)
            better = value > highest
            chosen[better], highest[better] = prospects[better], value[better]
        best[rows] = chosen
    return Plays(values, best, dealer, draw)


def value_of(prospects: Floats) -> Floats:
    return prospects[..., RETURNED] @ np.ones(len(Outcome)) - 1


def one_more_card(draw: Floats, prospects: Floats, after: Counts) -> Floats:
    mean: Floats = (draw[:, :, None] @ prospects[after].swapaxes(1, 2))[:, :, 0]
    return mean


def _settle(results: Floats, dealer: Floats) -> Floats:
    prospects = np.empty((*dealer.shape[:-1], _COLUMNS))
    prospects[..., RETURNED] = dealer * (results + 1)
    prospects[..., SQUARE] = np.vecdot(dealer, results**2 - 1)
    prospects[..., TIP] = value_of(prospects) + 1
    prospects[..., COUPON] = np.vecdot(dealer, results > 0)
    return prospects


def _doubled(rules: HouseRules, single: Floats, dealer: Floats) -> Floats:
    """From the prospects of taking exactly one card for one bet."""
    spared = dealer[..., Outcome.BLACKJACK] * spares_extra_bets(rules)
    doubled = single.copy()
    doubled[..., RETURNED] = 2 * single[..., RETURNED] - dealer
    doubled[..., Outcome.BLACKJACK] += spared
    doubled[..., SQUARE] = 4 * single[..., SQUARE] + 3 - 3 * spared
    return doubled
