"""What hands and side bets were paid, beside their cards: the evidence for a paytable."""

from typing import NamedTuple

import numpy as np

from ingest.infer.rules.facts import CardRows
from ingest.infer.rules.lines import UNPAID, Odds
from ingest.infer.rules.play import Play
from ingest.model.cards import UNKNOWN
from ingest.model.columns import Column, Mask, joined
from ingest.rules.batch import NONE, Ending

MOST_HELD = 12  # cards; a longer hand is left out
KEPT_UNPAID, KEPT_AT_EACH_ODDS = 12_000, 1_500
_SETTLED_ON_ITS_CARDS = (Ending.LIVE, Ending.BLACKJACK, Ending.BUST, Ending.CHARLIE, Ending.BONUS, Ending.TWENTY_ONE)


class Payouts(NamedTuple):
    odds: Odds
    cards: CardRows  # a hand's; or for a side bet, the seat's first two and then those of the seat it may switch with
    dealer: CardRows
    split: Mask
    switched: Mask

    def take(self, rows: Column) -> "Payouts":
        return Payouts._make(column[rows] for column in self)

    def plus(self, more: "Payouts | None") -> "Payouts":
        """Only so many at each odds are kept, so that memory does not grow with the log and rare wins still count."""
        both = joined([more, self]) if more else self
        order = np.argsort(both.odds, kind="stable")
        odds = both.odds[order]
        place = np.arange(len(odds)) - np.searchsorted(odds, odds)
        return both.take(order[place < np.where(odds == UNPAID, KEPT_UNPAID, KEPT_AT_EACH_ODDS)])


def hand_payouts(play: Play) -> tuple[Payouts, Column]:
    """Of undoubled hands that had no dealer blackjack against them; and each one's round."""
    hands, verdicts, cards = play.hands, play.judged.verdicts.hands, play.cards
    plain = play.seated & play.has_money & ~play.doubled & ~verdicts.summed.astype(bool) & (hands.promo == 0)
    plain &= np.isin(verdicts.ending, _SETTLED_ON_ITS_CARDS) & (cards.count <= MOST_HELD)
    rows = np.flatnonzero(plain & ~play.surrendered & ~play.in_round(play.dealer.blackjack))
    rounds = play.in_round(np.arange(len(play.sound)))[rows]
    odds = _odds(play.net[rows], hands.bet[rows])
    natural = cards.blackjack[rows] & ~play.split[rows]
    odds[(odds <= 1) & ~natural] = UNPAID
    held, split = _rows(hands.cards_at, hands.cards, rows), play.split[rows]
    return Payouts(odds, held, _dealers(play, rounds), split, play.switched[rows]), rounds


def side_payouts(play: Play) -> tuple[Payouts, Column]:
    """Of side bets that won or lost, where the log shows the seat's first two cards; and their places in the batch."""
    sides, hands = play.judged.batch.side_bets, play.hands
    openers = np.flatnonzero(play.seated & (hands.hand == 1))
    seats = play.in_round(np.arange(len(play.sound)))[openers] * 256 + hands.seat[openers]
    seat = sides.round * 256 + hands.seat[sides.hand]
    dealt = np.zeros((len(openers) + 1, 2), np.uint8)  # the spare last row stands for an empty seat
    dealt[:-1] = _rows(hands.cards_at, hands.cards, openers)[:, :2]
    split = np.flatnonzero(play.split[openers])
    dealt[split, 1] = _rows(hands.cards_at, hands.cards, openers[split] + 1)[:, 0] * (
        play.seat_hands[openers[split]] == 2
    )

    def cards_at(wanted: Column) -> Column:
        place = np.searchsorted(seats, wanted)
        return dealt[np.where(np.append(seats, -1)[place] == wanted, place, -1)]

    cards = np.column_stack([cards_at(seat), cards_at(seat - 1 + 2 * (seat % 2))])
    switched = play.switched[sides.hand]
    cards[switched] = cards[switched][:, [0, 3, 2, 1]]
    cards[:, 1] = np.where(sides.second_card != UNKNOWN, sides.second_card, cards[:, 1])
    settled = (sides.net != NONE) & (sides.net != 0) & (sides.bet > 0)
    these = np.flatnonzero(settled & play.in_order[sides.hand] & cards[:, :2].all(axis=1))
    odds, no = _odds(sides.net[these], sides.bet[these]), np.zeros(len(these), bool)
    return Payouts(odds, cards[these], _dealers(play, sides.round[these]), no, no), these


def _odds(net: Column, bet: Column) -> Odds:
    """The plainest odds that rounding to a small chip could have made into each win."""
    paid = net / bet
    odds = np.round(paid, 2)
    for parts, slack in ((5, 99), (2, 50)):
        near = np.round(paid * parts) / parts
        odds = np.where(np.abs(near - paid) <= np.minimum(slack / bet, 0.101), near, odds)
    found: Odds = np.where(net > 0, odds, UNPAID)
    return found


def _dealers(play: Play, rounds: Column) -> CardRows:
    return _rows(play.judged.batch.rounds.dealer_at, play.judged.batch.rounds.dealer_cards, rounds)


def _rows(at: Column, cards: Column, rows: Column) -> CardRows:
    places = at[rows, None] + np.arange(MOST_HELD)
    return np.where(places < at[rows + 1, None], np.append(cards, 0).take(places, mode="clip"), 0).astype(np.uint8)
