"""Finds the bet and what was paid, by trying each pair of amounts against who won."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.infer.layouts.cards import is_natural, total_of
from ingest.infer.layouts.fields import Field, derived
from ingest.infer.layouts.hands import Hands
from ingest.infer.layouts.names import suggests
from ingest.infer.layouts.outcomes import Results
from ingest.infer.layouts.sql import amount, is_one_of
from ingest.logs.values.amounts import AmountReader, Currency, decimal_mark_of
from ingest.model.cards import ACE, value_of
from ingest.model.columns import Ints, Mask

MOST_AMOUNTS = 24
_WAYS = 8  # that a seat may have been settled
_TENTHS = {
    "win": (10,),
    "push": (0,),
    "lose": (-10,),
    "bust": (-10,),
    "surrender": (-5,),
    "blackjack": (15, 12, 10, 20),
}


def amounts_in(hands: Hands, field: Field) -> Ints | None:
    """In cents for each row, and 0 where it is empty. None unless the field holds amounts."""
    reader = AmountReader(Currency(None), lambda: decimal_mark_of(field.distinct) or ".", False)
    cents, bad = {"": 0}, 0
    for text, count in field.distinct.items():
        try:
            cents[text] = reader.units(text, 2) or 0
        except ValueError:
            cents[text], bad = 0, bad + count
            if bad > 0.02 * len(field.values):
                return None
    return np.array([cents[text] for text in hands.texts(field)], np.int64)


def number_in(field: Field) -> str:
    """SQL for an amount that must be calculated with."""
    if all(re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", text) for text in field.distinct):
        return amount(field.sql)
    if decimal_mark_of(field.distinct) == ",":
        return amount(f"replace(regexp_replace({field.sql}, '[^-0-9,]', '', 'g'), ',', '.')")
    return amount(f"regexp_replace({field.sql}, '[^-0-9.]', '', 'g')")


class Doubles(NamedTuple):
    """Which hands were doubled."""

    rows: Mask | None  # None if the log does not say
    sql: str = ""  # true for them, where SQL can tell
    field: Field | None = None


class Owed:
    """What each seat may have netted and staked, in tenths of its bet."""

    def __init__(self, hands: Hands, outcomes: Sequence[str | None], doubles: Doubles, has_actions: bool) -> None:
        self.hands, self.doubles = hands, doubles
        self.seats = [rows for rows in hands.seats if all(outcomes[row] for row in rows)]
        self.firsts = np.array([rows[0] for rows in self.seats], np.int64)
        self._rows = np.array([row for rows in self.seats for row in rows], np.int64)
        self._starts = np.cumsum([0, *map(len, self.seats)])[:-1]
        ways = [self._ways(rows, outcomes, has_actions) for rows in self.seats]
        self.nets, self.stakes = np.array([(each * _WAYS)[:_WAYS] for each in ways], np.int64).reshape(-1, _WAYS, 2).T

    def _ways(self, rows: list[int], outcomes: Sequence[str | None], has_actions: bool) -> list[tuple[int, int]]:
        each_hand = []
        for row in rows:
            size, known = len(self.hands.cards[row]), self.doubles.rows
            times = (1 + int(known[row]),) if known is not None else (1, 2) if size == 3 else (1,)
            ways = [(tenths * n, 10 * n) for n in times for tenths in _TENTHS[outcomes[row] or ""]]
            each_hand.append(ways + [(-5, 10)] * (not has_actions and size == 2 and len(rows) == 1))
        ways = [(sum(net for net, _ in way), sum(stake for _, stake in way)) for way in product(*each_hand[:5])]
        return [(-10, ways[0][1])] * is_natural(self.hands.dealer[rows[0]]) * (ways[0][0] < 0) + ways

    def by_seat(self, cents: Ints, once: bool) -> Ints:
        sums: Ints = cents[self.firsts] if once else np.add.reduceat(cents[self._rows], self._starts)
        return sums

    def agreeing(self, bets: Ints, paid: Ints, with_stake: bool) -> Mask:
        """For each way and seat. An odd half may be rounded to a chip."""
        slack = np.where(self.nets % 10, np.minimum(bets, 500), 0)
        agree: Mask = np.abs(10 * paid - (self.nets + with_stake * self.stakes) * bets) <= slack
        return agree

    @cached_property
    def under_an_ace(self) -> Mask:
        return np.array([value_of((self.hands.dealer[row] or b"\0")[0]) == ACE for row in self.firsts], bool)


class Bet(NamedTuple):
    field: Field
    cents: Ints  # for each row
    sql: str
    is_final: bool = False  # the field includes the double


class Paid(NamedTuple):
    field: Field
    cents: Ints
    sql: str
    column: str  # "net" or "payout"
    why: str
    others: tuple[Field, ...] = ()
    per_bet: bool = False


@dataclass
class Money:
    owed: Owed
    bet: Bet
    paid: Paid
    once: bool  # what was paid is the whole seat's

    @cached_property
    def _bets(self) -> Ints:
        return self.owed.by_seat(self.bet.cents, once=True)

    @cached_property
    def _paid(self) -> Ints:
        paid = self.owed.by_seat(self.paid.cents, self.once)
        return paid * self._bets // 100 if self.paid.per_bet else paid

    @cached_property
    def ways(self) -> Mask:
        return self.owed.agreeing(self._bets, self._paid, self.paid.column == "payout")

    @cached_property
    def right(self) -> Mask:
        right: Mask = self.ways.any(axis=0) & (self._bets > 0)
        return right

    @cached_property
    def fit(self) -> float:
        return float(self.right.mean()) if len(self.right) else 0

    @cached_property
    def nets(self) -> Ints:
        stakes = np.take_along_axis(self.owed.stakes, self.ways.argmax(axis=0)[None], 0)[0]
        nets: Ints = self._paid - (self.paid.column == "payout") * stakes * self._bets // 10
        return nets

    @property
    def merit(self) -> float:
        """The fit, and for equal fits the plainer reading and the likelier names."""
        bet, paid = self.bet.field.label, self.paid.field.label
        names = 2 * suggests(bet, "bet") + suggests(bet, "first") - suggests(bet, "last") + suggests(paid, "net")
        plain = (self.paid.sql == self.paid.field.sql) * 2 + (self.paid.column == "net") - self.bet.is_final - self.once
        smaller = -float(self._bets.sum()) / (float(self._bets.sum()) + 1e4)
        said = self.owed.doubles.rows is not None
        return self.fit - 0.1 * suggests(paid, "not as paid") + 1e-5 * (names + plain + said) + 1e-4 * smaller


def readings_of(hands: Hands, owed: Owed, results: Results | None) -> list[Money]:
    """The best first."""
    if not owed.seats:
        return []
    amounts = _amounts(hands, "net")
    bets = [*_bets(hands, owed.doubles), *_bet_of_one(hands, amounts)]

    def tried(ways: Iterator[Paid]) -> list[Money]:
        return [
            Money(owed, bet, paid, once)
            for paid in ways
            for once in _ways_to_sum(hands, paid.field)
            for bet in bets
            if bet.field not in (paid.field, *paid.others) and (not paid.per_bet or suggests(bet.field.label, "bet"))
        ]

    found = tried(_plainly_paid(amounts))
    if max((each.fit for each in found), default=0) < 0.9:
        found += tried(_otherwise_paid(hands, amounts, results, owed.doubles))
    return sorted(found, key=lambda each: -each.merit)


def _ways_to_sum(hands: Hands, field: Field) -> tuple[bool, ...]:
    if hands.is_of_seat(field):
        return (True,)
    return (False, True) if "hand" in hands.draft.columns and len(hands.seats) < len(hands.kept) else (False,)


def _amounts(hands: Hands, column: str) -> dict[Field, Ints]:
    fields = sorted(hands.open_to(column), key=lambda each: not suggests(each.label, column))
    found = [(field, cents) for field in fields if (cents := amounts_in(hands, field)) is not None and cents.any()]
    return dict(found[:MOST_AMOUNTS])


def _bets(hands: Hands, doubles: Doubles) -> Iterator[Bet]:
    for field, cents in _amounts(hands, "bet").items():
        if (cents[[rows[0] for rows in hands.seats]] > 0).mean() > 0.9 or hands.is_chosen("bet"):
            yield Bet(field, cents, field.sql)
            if doubles.rows is not None and doubles.sql and doubles.rows.any():
                sql = f"{number_in(field)} * if({doubles.sql}, 0.5, 1)"
                yield Bet(field, cents // (1 + doubles.rows), sql, is_final=True)


def _bet_of_one(hands: Hands, amounts: dict[Field, Ints]) -> Iterator[Bet]:
    """For a log with no bets, whose blackjacks win 1.5."""
    in_units = [field for field, cents in amounts.items() if 150 in cents and -100 in cents]
    if in_units and not any(suggests(field.label, "bet") for field in amounts):
        yield Bet(derived(in_units[0], "1", [], "none"), np.full(len(hands.kept), 100), "1")


def _plainly_paid(amounts: dict[Field, Ints]) -> Iterator[Paid]:
    for field, cents in amounts.items():
        yield Paid(field, cents, field.sql, "net", "the player's net")
        if cents.min() >= 0:
            zero = field.sql if field.filled == 1 else f"coalesce(nullif(trim({field.sql}), '-'), '0')"
            yield Paid(field, cents, zero, "payout", "what came back, with the stake")
        else:
            yield Paid(field, -cents, f"-{number_in(field)}", "net", "the house's net, so its sign is turned")


def _otherwise_paid(
    hands: Hands, amounts: dict[Field, Ints], results: Results | None, doubles: Doubles
) -> Iterator[Paid]:
    for (after, more), (before, less) in permutations(list(amounts.items())[:12], 2):
        sql = f"coalesce({number_in(after)}, 0) - coalesce({number_in(before)}, 0)"
        yield Paid(after, more - less, sql, "net", f"less {before.label}", (before,))
    for field, cents in amounts.items():
        if 150 in cents and abs(cents).max() <= 800:
            yield Paid(field, cents, number_in(field), "net", "a multiple of the bet", per_bet=True)
        if results and results.field is not field and cents.min() >= 0:
            losses = results.texts_meaning(-1)
            lost = np.isin(hands.texts(results.field), losses)
            sql = f"{number_in(field)} * if({is_one_of(results.field.sql, losses)}, -1, 1)"
            yield Paid(field, np.where(lost, -cents, cents), sql, "net", f"with its sign from {results.field.label}")


def ways_to_double(hands: Hands) -> Iterator[Doubles]:
    """For a log with no decisions: a flag, a word or an amount that only hands of three cards have."""
    yield Doubles(None)
    three = np.array([len(cards) == 3 for cards in hands.cards])
    for field in hands.open_to("stake"):
        texts, cents = np.array(hands.texts(field)), amounts_in(hands, field)
        marks = [(cents > 0, f"{number_in(field)} > 0")] if cents is not None else []
        if cents is None and len(field.distinct) <= 14:
            marks = [(texts == text, is_one_of(field.sql, [text])) for text in field.distinct]
        if cents is not None and (twice := _twice_a_bet(field, texts, cents, three)):
            marks.append((np.isin(texts, twice), is_one_of(field.sql, twice)))
        for rows, sql in marks:
            if rows.any() and three[rows].mean() > 0.95 and rows.sum() < 0.8 * three.sum() + 1:
                yield Doubles(rows, sql, field)


def _twice_a_bet(field: Field, texts: NDArray[np.str_], cents: Ints, three: Mask) -> list[str]:
    """Where every other hand has one and the same bet, those of twice as much are doubles."""
    bets = set(cents[~three].tolist())
    return (
        sorted(set(texts[cents == 2 * bets.pop()].tolist())) if len(bets) == 1 and suggests(field.label, "bet") else []
    )


def hides_doubles(hands: Hands, money: Money, settled_twice: int) -> bool:
    """Whether hands that drew one card to 10 or 11 have more on them than others, with nothing to mark a double."""
    likely = np.array([len(cards) == 3 and total_of(cards[:2]) in (10, 11) for cards in hands.cards])
    bets = np.log2(np.maximum(money.bet.cents, 1))
    if money.owed.doubles.rows is not None or settled_twice >= 0.2 * likely.sum() or likely.all():
        return False
    unequal = any(money.bet.cents[rows].max() == 2 * money.bet.cents[rows].min() > 0 for rows in hands.seats)
    gap = bets[likely].mean() - bets[~likely].mean()
    return bool(unequal or (gap > 0.2 and likely.sum() >= 3))
