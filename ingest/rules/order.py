"""What the order of events shows: late wagers, the deal, and whose turn it was."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ingest.rules.batch import Column
from ingest.rules.cards import Action
from ingest.rules.events import DEALER, INSURANCE, PROMO, Events, Kind, count_before, opens_run, place_in_run
from ingest.rules.house_rules import HouseRules

_DEALERS_TURN = (1 << 14) - 1  # after every seat's last hand


class Breach(IntEnum):
    NONE = 0
    LATE_BET = 1
    LATE_INSURANCE = 2
    DEAL_ORDER = 3
    OUT_OF_TURN = 4

    @property
    def code(self) -> str:
        return self.name.lower().replace("_", "-")


class Procedure(NamedTuple):
    """The rules that bear on order; a value for each round."""

    has_hole_card: Column
    hole_card_first: Column
    early_surrender: Column

    @classmethod
    def of(cls, rule_sets: list[HouseRules], of_round: Column) -> "Procedure":
        values = [
            (hole := rules.hole_card != "none", hole and rules.up_card == "second", rules.surrender == "early")
            for rules in rule_sets
        ]
        return cls(*np.array(values, bool)[of_round].T)


class OrderVerdicts(NamedTuple):
    breach: Column  # for each event; of a round's deal and turns, only the first breach is marked
    instead: Column  # for a breach of the deal, the seat that was due; of turns, the event that had to come first
    up_card: Column  # for each round, the event that dealt it
    hole_card: Column  # likewise, if it was logged in the deal; or else a place past the end


def check_order(events: Events, procedure: Procedure) -> OrderVerdicts:
    cards = events.where(Kind.CARD)
    to_seats, to_dealer = cards[events.seat[cards] != DEALER], cards[events.seat[cards] == DEALER]
    held, dealer_held = count_before(events.seat_key(to_seats)), place_in_run(events.round[to_dealer])
    plays = _plays(events, to_seats[held >= 2], procedure)
    verdicts = OrderVerdicts(
        *np.zeros((2, len(events.round)), np.int64),
        *_dealers_two(events, to_dealer, dealer_held, to_seats[held == 1], procedure),
    )
    draws = to_dealer[dealer_held > procedure.has_hole_card[events.round[to_dealer]]]
    _check_turns(events, np.union1d(plays, draws), verdicts)
    _check_deal(events, cards, np.sort(events.seat_key(to_seats[held == 0])), procedure, verdicts)
    _check_bets(events, cards, plays, verdicts)
    return verdicts


def _dealers_two(
    events: Events, to_dealer: Column, held: Column, second_cards: Column, procedure: Procedure
) -> tuple[Column, Column]:
    """A hole card that goes out first, but is logged only when it is turned over, leaves the up card first."""
    first, second = (events.first_in_round(to_dealer[held == count]) for count in (0, 1))
    deal_ends = events.first_in_round(np.flatnonzero(np.isin(events.kind, (Kind.ACTION, Kind.SETTLE))))
    both_dealt = procedure.has_hole_card & (second < deal_ends)
    turned = procedure.hole_card_first & both_dealt & (first < events.first_in_round(second_cards))
    return np.where(turned, second, first), np.where(turned, first, np.where(both_dealt, second, len(events.round)))


def _plays(events: Events, drawn: Column, procedure: Procedure) -> Column:
    """The events that take a seat's turn. A card speaks for a seat whose actions are not logged."""
    actions = events.where(Kind.ACTION)
    action = events.action[actions]
    early = (action == Action.SURRENDER) & procedure.early_surrender[events.round[actions]]
    silent = drawn[~np.isin(events.seat_key(drawn), events.seat_key(actions))]
    return np.union1d(actions[~early & (action != Action.EVEN_MONEY) & (events.spot[actions] == 1)], silent)


def _check_turns(events: Events, moves: Column, out: OrderVerdicts) -> None:
    seat = events.seat[moves]
    turn = events.round[moves] << 14 | np.where(seat == DEALER, _DEALERS_TURN, seat << 7 | events.hand[moves])
    reached = np.maximum.accumulate(turn)
    passed_over = np.flatnonzero(turn < reached)
    passed_over = passed_over[opens_run(events.round[moves[passed_over]])]
    too_soon = moves[np.searchsorted(reached, turn[passed_over], "right")]
    out.breach[too_soon], out.instead[too_soon] = Breach.OUT_OF_TURN, moves[passed_over]


def _check_deal(events: Events, cards: Column, seats: Column, procedure: Procedure, out: OrderVerdicts) -> None:
    """Up to the last seat's second card. The hole card may be logged at any time."""
    seated = np.bincount(seats >> 7, minlength=len(out.up_card))
    first_seat, place = np.cumsum(seated) - seated, place_in_run(events.round[cards])
    in_deal = (place <= 2 * seated[events.round[cards]]) & (seated[events.round[cards]] > 0)
    cards, place = cards[in_deal], place[in_deal]
    round_, count = events.round[cards], seated[events.round[cards]]

    hole_unlogged = np.zeros(len(seated), bool)
    hole_unlogged[round_[(place == count) & (events.seat[cards] != DEALER)]] = True
    dealers_place = np.where((hole_unlogged & procedure.hole_card_first)[round_], 2 * count, count)
    due = seats[first_seat[round_] + (place - (place > dealers_place)) % count] & 127
    due[place == dealers_place] = DEALER
    wrong = np.flatnonzero(due != events.seat[cards])
    wrong = wrong[opens_run(round_[wrong])]
    out.breach[cards[wrong]], out.instead[cards[wrong]] = Breach.DEAL_ORDER, due[wrong]


def _check_bets(events: Events, cards: Column, plays: Column, out: OrderVerdicts) -> None:
    """A repeat of the same amount changes nothing, and a bet on a later hand came with its split."""
    bets = events.where(Kind.BET)
    bets = bets[(events.wagered_hand(bets) == 1) & (events.wager[bets] != PROMO)]
    keys = events.wager_key(bets, 1)
    order = np.argsort(keys, kind="stable")
    bets, amount = bets[order], events.amount[bets[order]]
    bets = bets[amount != np.where(opens_run(keys[order]), 0, np.roll(amount, 1))]
    insures = events.wager[bets] == INSURANCE
    play_begins = events.first_in_round(plays[events.action[plays] != Action.SURRENDER])[events.round[bets]]
    out.breach[bets[~insures & (bets > events.first_in_round(cards)[events.round[bets]])]] = Breach.LATE_BET
    out.breach[bets[insures & (bets > play_begins)]] = Breach.LATE_INSURANCE
