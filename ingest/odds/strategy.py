"""The value of each play on one hand, and the strategy chart."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from ingest.odds.analysis import Odds
from ingest.odds.hands import BUSTED, Play
from ingest.odds.shoe import full_shoe

LEGEND = {
    "H": "hit",
    "S": "stand",
    "P": "split",
    "Dh": "double, or else hit",
    "Ds": "double, or else stand",
    "Rh": "surrender, or else hit",
    "Rs": "surrender, or else stand",
    "Rp": "surrender, or else split",
}
_LETTERS = {"hit": "H", "stand": "S", "split": "P", "double": "D", "surrender": "R"}
_IN_CHART_ORDER = {**{value: str(value) for value in range(2, 10)}, 10: "T", 1: "A"}


class Chart(NamedTuple):
    """Each part maps a row's label to one code from LEGEND for each up card."""

    up_cards: list[str]
    hard: dict[str, list[str]]
    soft: dict[str, list[str]]
    pairs: dict[str, list[str]]


def play_values(odds: Odds, cards: Sequence[int], up: int, *, after_split: bool = False) -> dict[str, float]:
    """The player's expected result, in original bets, of each play that the rules allow. Empty for a bust.

    Cards are values from 1 (an ace) to 10, and a split hand starts with its card of the pair. Where the dealer peeks,
    the values are for a dealer who had no blackjack, unless early surrender is still on offer.
    """
    hand = odds.split_card[cards[0] - 1] if after_split else odds.empty
    for card in cards[after_split:]:
        hand = odds.after[hand, odds.kind[card]]
        if hand == BUSTED:
            return {}
    dealt = len(cards) == 2 and not after_split
    peeked = odds.peeks[up - 1] and not (dealt and odds.early_surrender)
    ruled_out = float(odds.blackjack[hand, up - 1]) if peeked else 0.0
    loss = 0.0 if dealt and sorted(cards) == [1, 10] else ruled_out
    return {
        play.name.lower(): (value + loss) / (1 - ruled_out)
        for play, value in zip(Play, odds.values[hand, up - 1].tolist(), strict=True)
        if not math.isnan(value)
    }


def strategy_chart(odds: Odds) -> Chart:
    """The best play on the first two cards. A hard total averages the hands that make it, pairs apart."""

    def row(hands: list[tuple[int, int]]) -> list[str]:
        return [_code(_weighted_values(odds, hands, up)) for up in _IN_CHART_ORDER]

    unpaired = list(combinations(range(2, 11), 2))
    return Chart(
        up_cards=list(_IN_CHART_ORDER.values()),
        hard={str(total): row([hand for hand in unpaired if sum(hand) == total]) for total in range(5, 20)},
        soft={f"A,{value}": row([(1, value)]) for value in range(2, 10)},
        pairs={f"{name},{name}": row([(value, value)]) for value, name in _IN_CHART_ORDER.items()},
    )


def _weighted_values(odds: Odds, hands: list[tuple[int, int]], up: int) -> dict[str, float]:
    shoe = full_shoe(odds.decks).tolist()
    shoe[up - 1] -= 1
    values: dict[str, float] = defaultdict(float)
    for hand in hands:
        for play, value in play_values(odds, hand, up).items():
            values[play] += value * shoe[hand[0] - 1] * shoe[hand[1] - 1]
    return values


def _code(values: dict[str, float]) -> str:
    best, *others = (_LETTERS[play] for play in sorted(values, key=values.__getitem__, reverse=True))
    fallbacks = {"D": "HS", "R": "HSP"}.get(best, "")
    return best + next((other.lower() for other in others if other in fallbacks), "")
