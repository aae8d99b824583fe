"""Cards as single bytes, and what they total."""

from collections.abc import Sequence
from enum import IntEnum

from ingest.runtime.compiled import jitable

# A card's low four bits are its rank (1 to 13) and the next three its suit (1 to 4). Zero means not logged.
RANKS = "?A23456789TJQK"
SUITS = " SHDC"
UNKNOWN = 0
ACE, TEN, KING = 1, 10, 13
HEARTS, DIAMONDS = 2, 3

Cards = Sequence[int]

# Each card of one deck, by the rule key `deck`.
_STANDARD = tuple(rank | suit << 4 for rank in range(ACE, KING + 1) for suit in range(1, len(SUITS)))
DECKS = {"standard": _STANDARD, "spanish": tuple(card for card in _STANDARD if card & 15 != TEN)}


class Action(IntEnum):
    HIT = 1
    STAND = 2
    DOUBLE = 3
    SPLIT = 4
    SURRENDER = 5
    EVEN_MONEY = 6
    NOT_LOGGED = 7  # a hand's only action when its log has no such column
    SWITCH = 8
    CASH_OUT = 9


def encode_cards(text: str) -> bytes:
    """From the stored spelling, such as "8S T ?"."""
    return bytes(card_of(RANKS.index(name[0]), SUITS.index(name[1:] or " ")) for name in text.split())


def encode_actions(text: str | None) -> bytes:
    if text is None:
        return bytes([Action.NOT_LOGGED])
    return bytes(Action[word.upper().replace("-", "_")] for word in text.split())


_NAMES = {r | s << 4: (rank + suit).strip() for r, rank in enumerate(RANKS) for s, suit in enumerate(SUITS)}
_VALUES = bytes(min(card & 15, TEN) for card in range(256))


def name_of(card: int) -> str:
    return _NAMES[card]


def names_of(cards: Cards) -> str:
    return " ".join([_NAMES[card] for card in cards])


@jitable
def card_of(rank: int, suit: int) -> int:
    return rank | suit << 4


@jitable
def rank_of(card: int) -> int:
    return card & 15


@jitable
def suit_of(card: int) -> int:
    return card >> 4


@jitable
def value_of(card: int) -> int:
    """An ace is 1 here."""
    rank = card & 15
    return rank if rank < TEN else TEN


@jitable
def rank_is_known(card: int) -> bool:
    """Logs without suits often write every ten-value card as T."""
    return card != UNKNOWN and card != TEN


@jitable
def could_be(card: int, wanted: int) -> bool:
    """Whether a logged card may be the wanted one. A wanted card with no suit is of any suit."""
    if card == UNKNOWN:
        return True
    if card == TEN:
        return value_of(wanted) == TEN
    same_suit = suit_of(card) == 0 or suit_of(wanted) == 0 or suit_of(card) == suit_of(wanted)
    return rank_of(card) == rank_of(wanted) and same_suit


@jitable
def must_be(card: int, wanted: int) -> bool:
    same_suit = suit_of(wanted) == 0 or suit_of(card) == suit_of(wanted)
    return rank_is_known(card) and rank_of(card) == rank_of(wanted) and same_suit


@jitable
def is_soft(points: int, has_ace: bool) -> bool:
    """`points` counts every ace as 1."""
    return has_ace and points <= 11


@jitable
def best_total(points: int, has_ace: bool) -> int:
    return points + 10 if has_ace and points <= 11 else points


@jitable
def is_blackjack(first: int, second: int) -> bool:
    return value_of(first) * value_of(second) == TEN and (value_of(first) == ACE or value_of(second) == ACE)


@jitable
def could_be_blackjack(first: int, second: int) -> bool:
    if first == UNKNOWN or second == UNKNOWN:
        other = value_of(first) + value_of(second)
        return other in (UNKNOWN, ACE, TEN)
    return is_blackjack(first, second)


def best_total_of(cards: bytes) -> int:
    values = cards.translate(_VALUES)
    return best_total(sum(values), ACE in values)


def total_in_words(cards: Cards) -> str:
    """Such as "soft 17" or "22"."""
    values = bytes(cards).translate(_VALUES)
    total = best_total(points := sum(values), ACE in values)
    return f"soft {total}" if points < total < 21 else str(total)
