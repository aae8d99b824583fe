"""Tests cards against lines. Where the log leaves out a suit or a rank, a line may hold without being sure to."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ingest.model.cards import (
    ACE,
    DIAMONDS,
    HEARTS,
    KING,
    TEN,
    UNKNOWN,
    Cards,
    best_total,
    could_be,
    encode_cards,
    must_be,
    rank_is_known,
    rank_of,
    suit_of,
    value_of,
)
from ingest.rules.lines import JACKPOT, Line, best_first, ends_of
from ingest.rules.settings import ratio
from ingest.runtime.compiled import jitable

# Answers, in an order that makes `min` their "and".
NO, MAYBE, YES = range(3)
UNTESTED = -1
NO_LINE, LINE_IN_DOUBT = -1, -2
# Bits: what makes a hand lose, unless its bonus line asks for just that.
A_BUST, A_DEALER_BLACKJACK = 1, 2


class LineTest(NamedTuple):
    """A line in numbers. A true-or-false condition is the answer that it wants, or UNTESTED."""

    wins: int  # 0 for a jackpot
    stakes: int
    fewest: int
    most: int
    lowest: int
    highest: int
    named: int  # its cards, a byte each, the first lowest
    suited: int
    coloured: int
    straight: int
    dealer_blackjack: int
    of_a_kind: int
    pairs: int
    matches: int
    suited_matches: int
    up: int
    pays_despite: int

    @classmethod
    def of(cls, line: Line) -> "LineTest":
        # Suited cards first, so that a card of any suit does not take the one that they need.
        named = bytes(sorted(encode_cards(line.cards or ""), reverse=True))
        wanted = {None: UNTESTED, False: NO, True: YES}
        return cls(
            *((0, 1) if line.pays == JACKPOT else ratio(line.pays)),
            *line.sizes,
            *ends_of(line.total),
            int.from_bytes(named, "little"),
            wanted[line.suited],
            wanted[line.coloured],
            wanted[line.straight],
            wanted[line.dealer_blackjack],
            line.of_a_kind or 0,
            line.pairs or 0,
            line.matches or 0,
            line.suited_matches or 0,
            encode_cards(line.up)[0] if line.up else UNKNOWN,
            A_BUST * line.pays_a_bust | A_DEALER_BLACKJACK * bool(line.dealer_blackjack),
        )


class Paytable:
    """Lines, for plain Python. With `shares_up_card`, the cards that it is given begin with the up card."""

    def __init__(self, lines: Iterable[Line], shares_up_card: bool = False) -> None:
        self.lines, self._own_from = best_first(lines), int(shares_up_card)
        self._tests = list(map(LineTest.of, self.lines))

    def best(self, cards: Cards, up: int = UNKNOWN, dealer_blackjack: bool = False) -> Line | None:
        """The best line that is sure to hold."""
        blackjack = YES if dealer_blackjack else NO
        for line, test in zip(self.lines, self._tests, strict=True):
            if line_holds(test, cards, self._own_from, up, blackjack) == YES:
                return line
        return None


@jitable
def answer(surely: bool, possibly: bool) -> int:
    return YES if surely else MAYBE if possibly else NO


@jitable
def as_wanted(found: int, wanted: int) -> int:
    return found if wanted == YES else YES - found


@jitable
def totals(cards: Cards, lowest: int, highest: int) -> int:
    points, has_ace, unknown = 0, False, 0
    for card in cards:
        points += value_of(card)
        has_ace = has_ace or value_of(card) == ACE
        unknown += card == UNKNOWN
    if unknown == 0:
        return YES if lowest <= best_total(points, has_ace) <= highest else NO
    least, most = points + unknown, points + 11 * unknown
    return answer(lowest <= least and most <= highest, least <= highest and lowest <= most + 10 * has_ace)


@jitable
def are_named(cards: Cards, named: int, for_certain: bool) -> bool:
    """Whether the cards are the named ones in some order. The best-logged card that fits is used up first."""
    used = 0
    while named:
        want, named = named & 255, named >> 8
        best, best_fit = -1, 0
        for place in range(len(cards)):
            card = cards[place]
            if not used >> place & 1 and (must_be(card, want) if for_certain else could_be(card, want)):
                fit = 3 if must_be(card, want) else 1 if card == TEN else 2
                if fit > best_fit:
                    best, best_fit = place, fit
        if best < 0:
            return False
        used |= 1 << best
    return True


@jitable
def are_alike(cards: Cards, by_colour: bool) -> int:
    """Whether all are of one suit, or of one colour."""
    seen, found = 0, YES
    for card in cards:
        suit = suit_of(card)
        if suit == 0:
            found = MAYBE
            continue
        kind = (1 if HEARTS <= suit <= DIAMONDS else 2) if by_colour else suit
        if seen and kind != seen:
            return NO
        seen = kind
    return found


@jitable
def share_a_rank(one: int, other: int) -> int:
    if rank_is_known(one) and rank_is_known(other):
        return YES if rank_of(one) == rank_of(other) else NO
    return MAYBE if one == UNKNOWN or other == UNKNOWN or value_of(one) == value_of(other) else NO


@jitable
def have_of_a_kind(cards: Cards, wanted: int) -> int:
    found, unknown = NO, 0
    for one in cards:
        unknown += one == UNKNOWN
        sure = possible = 0
        for other in cards:
            fits = share_a_rank(one, other)
            sure += fits == YES
            possible += fits != NO
        found = max(found, answer(sure >= wanted, possible >= wanted and (one != UNKNOWN or unknown >= wanted)))
    return found


@jitable
def count_tens(ranks: int) -> int:
    """How many are worth ten, of some ranks with a bit for each."""
    tens = 0
    for rank in range(TEN, KING + 1):
        tens += ranks >> rank & 1
    return tens


@jitable
def have_pairs(cards: Cards, wanted: int) -> int:
    single = pairs = tens = unknown = 0  # `single` has a bit for each rank that waits for its pair
    for card in cards:
        if rank_is_known(card):
            pairs += single >> rank_of(card) & 1
            single ^= 1 << rank_of(card)
        tens += card == TEN
        unknown += card == UNKNOWN
    by_tens = min(tens, (tens + count_tens(single)) // 2)
    return answer(pairs >= wanted, min(pairs + by_tens + unknown, len(cards) // 2) >= wanted)


@jitable
def are_a_straight(cards: Cards) -> int:
    held = tens = unknown = 0
    for card in cards:
        if rank_is_known(card):
            if held >> rank_of(card) & 1:
                return NO
            held |= 1 << rank_of(card)
        tens += card == TEN
        unknown += card == UNKNOWN
    for low in range(ACE, KING + 3 - len(cards)):
        run = (1 << len(cards)) - 1 << low
        run |= (run >> KING + 1) << ACE  # an ace may be high
        if held & ~run == 0 and tens <= count_tens(run & ~held):
            return YES if tens + unknown == 0 else MAYBE
    return NO


@jitable
def match_the_up_card(cards: Cards, own_from: int, up: int, wanted: int, in_suit: bool) -> int:
    sure = possible = 0
    for place in range(own_from, len(cards)):
        card = cards[place]
        fits = share_a_rank(card, up)
        if in_suit:
            unsuited = suit_of(card) == 0 or suit_of(up) == 0
            fits = min(fits, MAYBE if unsuited else YES if suit_of(card) == suit_of(up) else NO)
        sure += fits == YES
        possible += fits != NO
    return answer(sure >= wanted, possible >= wanted)


@jitable
def line_holds(line: LineTest, cards: Cards, own_from: int, up: int, dealer_blackjack: int) -> int:
    """`own_from` is 1 where the cards begin with the up card."""
    if not line.fewest <= len(cards) <= line.most:
        return NO
    found = totals(cards, line.lowest, line.highest) if line.lowest else YES
    if found and line.dealer_blackjack != UNTESTED:
        found = min(found, as_wanted(dealer_blackjack, line.dealer_blackjack))
    if found and line.up:
        found = min(found, answer(must_be(up, line.up), could_be(up, line.up)))
    if found and line.suited != UNTESTED:
        found = min(found, as_wanted(are_alike(cards, False), line.suited))
    if found and line.coloured != UNTESTED:
        found = min(found, as_wanted(are_alike(cards, True), line.coloured))
    if found and line.named:
        found = min(found, YES if are_named(cards, line.named, True) else int(are_named(cards, line.named, False)))
    if found and line.of_a_kind:
        found = min(found, have_of_a_kind(cards, line.of_a_kind))
    if found and line.pairs:
        found = min(found, have_pairs(cards, line.pairs))
    if found and line.straight != UNTESTED:
        found = min(found, as_wanted(are_a_straight(cards), line.straight))
    if found and line.matches:
        found = min(found, match_the_up_card(cards, own_from, up, line.matches, False))
    if found and line.suited_matches:
        found = min(found, match_the_up_card(cards, own_from, up, line.suited_matches, True))
    return found


@jitable
def pay_alike(one: LineTest, other: LineTest) -> bool:
    return one.wins * other.stakes == other.wins * one.stakes


@jitable
def best_line(
    lines: Sequence[LineTest], first: int, end: int, cards: Cards, own_from: int, up: int, blackjack: int, despite: int
) -> int:
    """Of lines[first:end], best first, the one that is paid; or LINE_IN_DOUBT if what the log leaves out decides."""
    doubted = NO_LINE
    for number in range(first, end):
        line = lines[number]
        if doubted != NO_LINE and not pay_alike(line, lines[doubted]):
            break
        found = NO if despite & ~line.pays_despite else line_holds(line, cards, own_from, up, blackjack)
        if found == YES:
            return number
        if found == MAYBE:
            doubted = number
    return NO_LINE if doubted == NO_LINE else LINE_IN_DOUBT
