"""Lines: the one language of bonuses and side bets. A line is some conditions, and what it pays when all hold."""

import re
from collections.abc import Iterable
from fractions import Fraction
from math import inf
from typing import Annotated, Any, Self

from pydantic import (
    Field,
    PlainValidator,
    field_validator,
    model_validator,
)

from ingest.model.cards import best_total_of, encode_cards
from ingest.rules.settings import Keys, SparseSettings, check_ratio, ratio

JACKPOT = "jackpot"
MAX_NAMED_CARDS = 8
MAX_IN_RANGE = 99
_CARD = re.compile("[A2-9TJQK][SHDC]?")


def _check_range(value: object) -> int | tuple[int, int] | None:
    if value is None:
        return None
    ends = tuple(value) if isinstance(value, list | tuple) else (value, value)
    if len(ends) != 2 or not all(type(end) is int and 0 < end <= MAX_IN_RANGE for end in ends) or ends[0] > ends[1]:
        raise ValueError(f"should be a whole number from 1 to {MAX_IN_RANGE}, or a range like [22, 26]")
    return ends[0] if ends[0] == ends[1] else (ends[0], ends[1])


Range = Annotated[Any, PlainValidator(_check_range)]


def ends_of(stated: int | tuple[int, int] | None) -> tuple[int, int]:
    """The least and the most that a `total` or `count` allows."""
    return (0, MAX_IN_RANGE) if stated is None else (stated, stated) if isinstance(stated, int) else stated


class Line(SparseSettings):
    """A condition that is left out is not tested. One that is set to false must not hold."""

    cards: str | None = Field(None, description="Exactly these, in any order. T is the ten only; no suit means any.")
    total: Range = Field(None, description="The best total, aces 1 or 11: a number, or a range like [22, 26].")
    count: Range = Field(None, description="How many cards there are: a number, or a range like [7, 30].")
    suited: bool | None = Field(None, description="All are of one suit.")
    coloured: bool | None = Field(None, description="All are of one colour.")
    of_a_kind: int | None = Field(None, ge=2, le=21, description="At least this many share a rank.")
    pairs: int | None = Field(None, ge=1, le=10, description="They hold at least this many separate pairs.")
    straight: bool | None = Field(None, description="Their ranks run, an ace high or low.")
    matches: int | None = Field(None, ge=1, le=21, description="At least this many others have the up card's rank.")
    suited_matches: int | None = Field(None, ge=1, le=7, description="At least this many have its rank and its suit.")
    dealer_blackjack: bool | None = Field(None, description="The dealer has blackjack.")
    up: str | None = Field(None, description='The dealer shows this card, such as "7" or "AS".')
    pays: str = Field(description='A ratio such as "3:2", rounded to the chip; or "jackpot", which is unchecked.')

    @field_validator("cards")
    @classmethod
    def _readable_cards(cls, cards: str | None) -> str | None:
        if cards is None:
            return None
        names = cards.upper().replace("10", "T").split()
        if not 2 <= len(names) <= MAX_NAMED_CARDS or not all(map(_CARD.fullmatch, names)):
            raise ValueError(f'should be 2 to {MAX_NAMED_CARDS} cards, like "7 7 7" or "AS TS"')
        return " ".join(names)

    @field_validator("up")
    @classmethod
    def _readable_card(cls, card: str | None) -> str | None:
        if card is not None and not _CARD.fullmatch(card := card.upper().strip().replace("10", "T")):
            raise ValueError('should be one card, like "7" or "AS"')
        return card

    @field_validator("pays")
    @classmethod
    def _ratio_or_jackpot(cls, pays: str) -> str:
        try:
            return pays if pays == JACKPOT else check_ratio(pays)
        except ValueError as error:
            raise ValueError(f'{error}, or "{JACKPOT}"') from None

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if not self.conditions:
            raise ValueError("has no condition, so it would pay every hand")
        least, most = self.sizes
        if least > most:
            raise ValueError("can never hold: its conditions need different numbers of cards")
        low, high = ends_of(self.total)
        if self.cards and not low <= (total := best_total_of(encode_cards(self.cards))) <= high:
            raise ValueError(f"can never hold: {self.cards} totals {total}")
        if self.suited and self.coloured is False:
            raise ValueError("can never hold: cards of one suit are of one colour")
        if self.straight and (self.of_a_kind or self.pairs):
            raise ValueError("can never hold: a straight has no two cards of a rank")
        if self.dealer_blackjack and self.up and self.up[0] not in "ATJQK":
            raise ValueError(f"can never hold: a dealer who shows {self.up} has no blackjack")
        return self

    @property
    def conditions(self) -> Keys:
        return {key: value for key, value in self if value is not None and key != "pays"}

    @property
    def sizes(self) -> tuple[int, int]:
        """The fewest and the most cards for which it can hold."""
        least, most = ends_of(self.count)
        if self.cards:
            least, most = max(least, named := len(self.cards.split())), min(most, named)
        needed = (self.of_a_kind or 0, 2 * (self.pairs or 0), self.matches or 0, self.suited_matches or 0)
        return max(2, least, *needed), most

    @property
    def odds(self) -> Fraction | None:
        """To 1; None for a jackpot."""
        return None if self.pays == JACKPOT else Fraction(*ratio(self.pays))

    @property
    def pays_a_bust(self) -> bool:
        """As a bonus: only a line that asks for a bust pays one."""
        return (best_total_of(encode_cards(self.cards)) if self.cards else ends_of(self.total)[0]) > 21


def best_first(lines: Iterable[Line]) -> tuple[Line, ...]:
    """By what they pay, with a jackpot above any odds."""
    return tuple(sorted(lines, key=lambda line: -(line.odds or inf)))
