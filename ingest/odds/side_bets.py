"""The exact odds of a side bet under any paytable, by dealing every pair of cards against every up card."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache
from itertools import combinations_with_replacement, product

from ingest.odds.shoe import ACE, CARD_COLUMN, SUITED, TEN, full_shoe
from ingest.rules.house_rules import SIDE_GAMES, SideBet

# (first card, second card, up card, whether the dealer has blackjack) -> the name of every hand that they make.
# Cards are places in shoe.CARDS, and the order of the first two must not matter.
HandsMade = Callable[[int, int, int, bool], Collection[str]]


def side_bet_odds(side_bet: SideBet, decks: int, hands_made: HandsMade) -> tuple[float, float]:
    """The house edge, and the variance in bets squared. A hand that is not paid falls to the next one made."""
    paid = [name for name in SIDE_GAMES[side_bet.game] if name in side_bet.pays]
    mean = square = 0.0
    for made, chance in _chances(hands_made, decks).items():
        result = next((side_bet.pays[name] for name in paid if name in made), -1)
        mean += chance * result
        square += chance * result**2
    return -mean, square - mean**2


@cache
def _chances(hands_made: HandsMade, decks: int) -> dict[frozenset[str], float]:
    deck, column, shoe, size = SUITED.tolist(), CARD_COLUMN.tolist(), full_shoe(decks).tolist(), 52 * decks
    chances: dict[frozenset[str], float] = defaultdict(float)
    for (first, second), up in product(combinations_with_replacement(deck, 2), deck):
        ways = decks * (decks - 1 if first == second else 2 * decks) * max(decks - (up == first) - (up == second), 0)
        chance = ways / (size * (size - 1) * (size - 2))
        if (hole := {ACE: TEN, TEN: ACE}.get(column[up])) is not None:
            blackjack = chance * (shoe[hole] - (column[first] == hole) - (column[second] == hole)) / (size - 3)
            chances[frozenset(hands_made(first, second, up, True))] += blackjack
            chance -= blackjack
        chances[frozenset(hands_made(first, second, up, False))] += chance
    return chances
