"""A side bet as the casino file states it: its own lines, or a named game, which is a short way to write them."""

from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, PlainValidator, model_validator

from ingest.rules.lines import MAX_IN_RANGE, Line, best_first
from ingest.rules.settings import MAX_RATIO_TERM, Keys, SparseSettings

On = Literal["seat", "seat+up", "both-seats", "dealer"]
CARDS_SEEN = {"seat": 2, "seat+up": 3, "both-seats": 4}


class Game(NamedTuple):
    on: On
    hands: dict[str, tuple[float, Keys]]  # by its key in `pays`: the usual odds, and when it is made
    together: tuple[tuple[tuple[str, ...], Keys], ...] = ()  # hands that are paid as a sum

    @property
    def usual(self) -> dict[str, Decimal]:
        return {name: Decimal(str(odds)) for name, (odds, _) in self.hands.items()}


_SUITED = {"suited": True}
_PAIR, _TRIPS, _BUST = {"of_a_kind": 2}, {"of_a_kind": 3}, {"total": (22, 26)}
_SEVENS, _RUN, _QUEENS = {"cards": "7 7 7"}, {"cards": "6 7 8"}, {"cards": "QH QH"}

GAMES = {
    "perfect-pairs": Game(
        "seat", {"perfect": (25, _PAIR | _SUITED), "coloured": (12, _PAIR | {"coloured": True}), "mixed": (6, _PAIR)}
    ),
    "21+3": Game(
        "seat+up",
        {
            "suited-trips": (100, _TRIPS | _SUITED),
            "straight-flush": (40, {"straight": True} | _SUITED),
            "trips": (30, _TRIPS),
            "straight": (10, {"straight": True}),
            "flush": (5, _SUITED),
        },
    ),
    "lucky-ladies": Game(
        "seat",
        {
            "queens-and-blackjack": (1000, _QUEENS | {"dealer_blackjack": True}),
            "queens": (125, _QUEENS),
            "matched": (19, {"total": 20} | _PAIR | _SUITED),
            "suited": (9, {"total": 20} | _SUITED),
            "any": (4, {"total": 20}),
        },
    ),
    "royal-match": Game("seat", {"royal": (25, {"cards": "K Q"} | _SUITED), "suited": (2.5, _SUITED)}),
    "lucky-lucky": Game(
        "seat+up",
        {
            "suited-777": (200, _SEVENS | _SUITED),
            "suited-678": (100, _RUN | _SUITED),
            "777": (50, _SEVENS),
            "678": (30, _RUN),
            "suited-21": (15, {"total": 21} | _SUITED),
            "21": (3, {"total": 21}),
            "20": (2, {"total": 20}),
            "19": (2, {"total": 19}),
        },
    ),
    "buster": Game(
        "dealer",
        {
            "8": (250, _BUST | {"count": (8, MAX_IN_RANGE)}),
            "7": (50, _BUST | {"count": 7}),
            "6": (12, _BUST | {"count": 6}),
            "5": (4, _BUST | {"count": 5}),
            "4": (2, _BUST | {"count": 4}),
            "3": (2, _BUST | {"count": 3}),
        },
    ),
    "push-22": Game(
        "dealer",
        {
            "suited": (50, {"total": 22} | _SUITED),
            "coloured": (20, {"total": 22, "coloured": True}),
            "any": (8, {"total": 22}),
        },
    ),
    "match-the-dealer": Game(
        "seat+up",
        {"suited": (9, {"suited_matches": 1}), "unsuited": (4, {"matches": 1})},
        (
            (("suited", "suited"), {"suited_matches": 2}),
            (("suited", "unsuited"), {"matches": 2, "suited_matches": 1}),
            (("unsuited", "unsuited"), {"matches": 2}),
        ),
    ),
    "super-match": Game(
        "both-seats",
        {"four": (40, {"of_a_kind": 4}), "two-pair": (8, {"pairs": 2}), "three": (5, _TRIPS), "pair": (1, _PAIR)},
    ),
    "any-pair": Game("seat", {"suited": (25, _PAIR | _SUITED), "pair": (8, _PAIR)}),
    "hot-3": Game(
        "seat+up",
        {
            "777": (100, _SEVENS),
            "suited-21": (20, {"total": 21} | _SUITED),
            "21": (4, {"total": 21}),
            "20": (2, {"total": 20}),
            "19": (1, {"total": 19}),
        },
    ),
}
SIDE_GAMES = {name: tuple(game.hands) for name, game in GAMES.items()}


def _check_odds(value: object) -> int | Decimal:
    try:
        odds = Decimal(str(value))
        fits = 0 < odds <= MAX_RATIO_TERM and odds == round(odds, 2) and Fraction(odds).numerator <= MAX_RATIO_TERM
    except InvalidOperation:
        fits = False
    if not fits:
        raise ValueError(f"should be odds to 1, from 0.01 to {MAX_RATIO_TERM:,}, like 25 or 2.5")
    return int(odds) if odds == int(odds) else odds.normalize()


class SideBet(SparseSettings):
    game: str | None = Field(None, description="A named game.")
    pays: dict[str, Annotated[Any, PlainValidator(_check_odds)]] | None = Field(
        None, min_length=1, description="With `game`: the odds to 1 of each paying hand. One left out does not pay."
    )
    on: On | None = Field(
        None, description='With `lines`: whose cards count. "seat", "seat+up", "both-seats" or "dealer".'
    )
    lines: tuple[Line, ...] | None = Field(
        None, min_length=1, strict=False, description="In place of `game`. The best line that holds is paid."
    )

    @model_validator(mode="after")
    def _named_or_written(self) -> Self:
        stated = {key for key, value in self if value is not None}
        if self.game is not None and self.game not in GAMES:
            raise ValueError(f"has the unknown game {self.game!r}; the games are {', '.join(GAMES)}")
        if stated not in ({"game", "pays"}, {"on", "lines"}):
            has = " and ".join(sorted(stated)) or "nothing"
            raise ValueError(f"should have either game and pays, or on and lines; it has {has}")
        if self.game and (unknown := [name for name in self.pays or () if name not in SIDE_GAMES[self.game]]):
            known = ", ".join(SIDE_GAMES[self.game])
            raise ValueError(f"pays the unknown hand {unknown[0]!r}; {self.game} has {known}")
        for number, line in enumerate(self.lines or (), 1):
            if (seen := CARDS_SEEN.get(self.cards_of)) and not line.sizes[0] <= seen <= line.sizes[1]:
                raise ValueError(
                    f'has a line that can never hold: on "{self.on}" is {seen} cards, unlike line {number}'
                )
        return self

    @property
    def cards_of(self) -> On:
        """Whose cards count, however the bet was stated."""
        return self.on or GAMES[str(self.game)].on

    @property
    def paytable(self) -> tuple[Line, ...]:
        """Its lines, best first, however the bet was stated."""
        if not (self.game and self.pays):
            return best_first(self.lines or ())
        game, lines = GAMES[self.game], []
        for names, conditions in (*(((name,), made) for name, (_, made) in game.hands.items()), *game.together):
            if all(name in self.pays for name in names):
                odds = Fraction(sum(self.pays[name] for name in names))
                lines.append(Line.model_construct(**conditions, pays=f"{odds.numerator}:{odds.denominator}"))
        return best_first(lines)
