"""What happened in each hand and round, whatever the rules. Each column is worked out only if it is asked for."""

from functools import cached_property
from typing import Any

import numpy as np

from ingest.model.cards import ACE, TEN, Action, rank_of, value_of
from ingest.model.columns import Column, offsets_of
from ingest.model.marks import Lacks, Result
from ingest.rounds.judging import Judged
from ingest.rules.batch import NONE, Ending

Mask = Any
_VALUES = np.array([value_of(card) for card in range(256)], np.int64)


class _Cards:
    """The cards of many hands, or of many dealers."""

    def __init__(self, at: Column, cards: Column) -> None:
        self.at, self.count, self.values = at, np.diff(at), _VALUES[cards]
        padded = np.append(self.values, [0, 0])
        self.first, self.second = (np.where(self.count > place, padded[at[:-1] + place], 0) for place in (0, 1))
        self.points = self.first + self.second  # of the first two cards, an ace as 1
        self.has_ace = (self.first == ACE) | (self.second == ACE)
        self.blackjack = self.has_ace & (self.points == 11)
        self.two_card_total = self.points + 10 * self.has_ace

    def how_many(self, of_cards: Mask) -> Column:
        return np.diff(offsets_of(of_cards)[self.at])

    def any(self, of_cards: Mask) -> Mask:
        return self.how_many(of_cards) > 0

    @cached_property
    def total(self) -> Column:
        points = np.diff(offsets_of(self.values)[self.at])
        return points + 10 * (self.any(self.values == ACE) & (points <= 11))

    @cached_property
    def reached_soft_17(self) -> Mask:
        def so_far(of_cards: Column) -> Column:
            running = offsets_of(of_cards)
            return running[1:] - np.repeat(running[self.at[:-1]], self.count)

        return self.any((so_far(self.values) == 7) & (so_far(self.values == ACE) > 0))


class Play:
    """Masks have one value for each hand, unless they say that they are of rounds."""

    def __init__(self, judged: Judged) -> None:
        self.judged, self.hands, self.net = judged, judged.batch.hands, judged.verdicts.hands.net
        self.sound = judged.batch.rounds.judged & (judged.verdicts.rounds.flaw == 0)  # of rounds

    def rounds_with(self, hands: Mask) -> Mask:
        return self.judged.rounds.sum_by_round(hands & self.seated) > 0

    def in_round(self, of_rounds: Column) -> Column:
        return of_rounds[self.judged.rounds.round_of_hand]

    @cached_property
    def seated(self) -> Mask:
        """Those betting behind make no decisions."""
        return (self.hands.spot == 1) & self.in_round(self.sound)

    def lacks(self, what: Lacks) -> Mask:
        """Of rounds."""
        return self.judged.batch.rounds.lacks & what.value != 0

    @cached_property
    def in_order(self) -> Mask:
        """Seated, and with the cards as they were dealt."""
        jumbled = np.isin(self.judged.verdicts.hands.ending, (Ending.MISDEAL, Ending.UNKNOWN))
        return self.seated & ~jumbled & ~self.in_round(self.lacks(Lacks.CARD_ORDER))

    @cached_property
    def chosen(self) -> Mask:
        """The log shows how the hand was played, by its actions or its money."""
        return self.in_order & (self.has_money | ~self._did(Action.NOT_LOGGED)) & ~self.cashed_out

    @cached_property
    def has_money(self) -> Mask:
        return (self.net != NONE) & (self.hands.bet > 0)

    @cached_property
    def cards(self) -> _Cards:
        return _Cards(self.hands.cards_at, self.hands.cards)

    @cached_property
    def dealer(self) -> _Cards:
        return _Cards(self.judged.batch.rounds.dealer_at, self.judged.batch.rounds.dealer_cards)

    def against(self, lowest: int, highest: int) -> Mask:
        """The dealer showed a card in this range, and left the player a decision."""
        return self.in_round((self.dealer.first >= lowest) & (self.dealer.first <= highest) & ~self.dealer.blackjack)

    @cached_property
    def seat_hands(self) -> Column:
        """How many hands the seat ended with."""
        counts = np.diff(np.flatnonzero(self.judged.rounds.opens_spot), append=len(self.net))
        return np.repeat(counts, counts)

    @cached_property
    def split(self) -> Mask:
        return self.seat_hands > 1

    @cached_property
    def split_ace(self) -> Mask:
        return self.split & (self.cards.first == ACE)

    @cached_property
    def pair(self) -> Column:
        """The value of the first two cards if they are a pair, or 0."""
        return np.where(self.cards.first == self.cards.second, self.cards.first, 0)

    def hard(self, lowest: int, highest: int) -> Mask:
        """The first two cards made a hard total in this range."""
        cards = self.cards
        return ~cards.has_ace & (cards.second > 0) & (cards.points >= lowest) & (cards.points <= highest)

    def _times(self, action: Action) -> Column:
        return np.diff(offsets_of(self.hands.actions == action)[self.hands.actions_at])

    def _did(self, action: Action) -> Mask:
        return self._times(action) > 0

    @cached_property
    def unlogged(self) -> Mask:
        """With no actions in the log, only the money shows a double or a surrender."""
        return self._did(Action.NOT_LOGGED) & self.has_money

    @cached_property
    def doubles(self) -> Column:
        bet, stake = self.hands.bet, self.hands.stake
        by_money = sum((np.abs(self.net) == bet << times) * times for times in (1, 2, 3))
        by_stake = sum(stake > bet << times for times in (0, 1, 2))
        unlogged = np.minimum(np.where(stake > 0, by_stake, by_money), np.maximum(self.cards.count - 2, 0))
        return np.where(self.unlogged, unlogged, self._times(Action.DOUBLE))

    @cached_property
    def doubled(self) -> Mask:
        return self.doubles > 0

    def doubled_on(self, two_cards: bool) -> Mask:
        return self.doubled & ((self.cards.count - self.doubles == 2) == two_cards)

    @cached_property
    def rescued(self) -> Mask:
        return self.doubled & (self._did(Action.SURRENDER) | (self.hands.result == Result.SURRENDER))

    @cached_property
    def switched(self) -> Mask:
        """On every hand of the seat."""
        return self.judged.verdicts.hands.switched.astype(bool)

    @cached_property
    def cashed_out(self) -> Mask:
        return self._did(Action.CASH_OUT)

    @cached_property
    def doubled_for_less(self) -> Mask:
        return self.doubled & (self.hands.stake > self.hands.bet) & (self.hands.stake < 2 * self.hands.bet)

    @cached_property
    def surrendered(self) -> Mask:
        half = (self.net < 0) & (self.net > -self.hands.bet) & (self.cards.count == 2)
        called = self._did(Action.SURRENDER) | (self.hands.result == Result.SURRENDER)
        return (called | (self.unlogged & half)) & ~self.rescued

    @cached_property
    def blackjack(self) -> Mask:
        """One that was paid at the table's odds."""
        return (self.judged.verdicts.hands.ending == Ending.BLACKJACK) & ~self.in_round(self.dealer.blackjack)

    @cached_property
    def none_live(self) -> Mask:
        """Of rounds."""
        endings = self.judged.verdicts.hands.ending
        return ~self.rounds_with((endings == Ending.LIVE) | (endings == Ending.UNKNOWN))

    @cached_property
    def dealer_left_short(self) -> Mask:
        """Of rounds: nobody was waiting, and the dealer took no third card on less than 17."""
        return self.none_live & (self.dealer.count <= 2) & (self.dealer.total < 17) & ~self.lacks(Lacks.DEALER_DRAWS)

    @cached_property
    def unknown_side_bet(self) -> Mask:
        """Of rounds: a side bet has no paytable, so it may be one that makes the dealer finish."""
        sides = self.judged.batch.side_bets
        return np.bincount(sides.round[sides.paytable < 0], minlength=len(self.sound)) > 0

    def stopped_by_blackjack(self, up: int) -> Mask:
        """Of rounds: the dealer had blackjack with this card up, and a hand that nobody stands on got no card."""
        untouched = self.hard(4, 11) & (self.cards.count == 2) & ~self.surrendered & ~self.cashed_out & self.in_order
        return self.dealer.blackjack & (self.dealer.first == up) & self.rounds_with(untouched)

    @cached_property
    def tied(self) -> Mask:
        total = self.cards.total
        return (total == self.in_round(self.dealer.total)) & (total >= 17) & (total <= 21)

    @cached_property
    def split_tens(self) -> Mask:
        return self.split & (self.cards.first == TEN)

    def split_off(self, alike: bool) -> Mask:
        """A ten-value card split from one of the same rank, or of another. A suitless T may be any of them."""
        card: Column = np.append(self.hands.cards, 0)[self.hands.cards_at[:-1]]
        known = self.split_tens & (card != TEN)
        same = rank_of(card) == np.roll(rank_of(card), 1)
        return known & np.roll(known, 1) & (self.hands.hand == 2) & (same == alike)
