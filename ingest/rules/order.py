"""What the order of events shows: late wagers, the deal, and whose turn it was."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ingest.model.cards import ACE, TEN, Action, best_total
from ingest.model.events import DEALER, Kind
from ingest.model.marks import Mark
from ingest.rules.batch import Column
from ingest.rules.events import INSURANCE, PROMO, Events, among, count_before, opens_run, place_in_run
from ingest.rules.house_rules import HouseRules

_LAST_HAND = (1 << 7) - 1
_DEALERS_TURN = (1 << 14) - 1  # after every seat's last hand


class Breach(Mark):
    """Its word is its finding's code."""

    NONE = 0
    LATE_BET = 1
    LATE_INSURANCE = 2
    DEAL_ORDER = 3
    OUT_OF_TURN = 4


class Procedure(NamedTuple):
    """The rules that bear on order; a value for each round."""

    has_hole_card: Column
    hole_card_first: Column
    early_surrender: Column
    any_order: Column
    splits_in_turn: Column

    @classmethod
    def of(cls, rule_sets: list[HouseRules], of_round: Column) -> "Procedure":
        values = [
            (
                hole := rules.hole_card != "none",
                hole and rules.up_card == "second",
                rules.surrender == "early",
                rules.order_of_play == "any",
                rules.split_dealing == "in-turn",
            )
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
    naturals = _naturals(events.after_switches(), to_seats[held < 2])
    plays = _plays(events, to_seats[held >= 2], naturals, procedure)
    breach, instead = np.zeros((2, len(events.round)), np.int64)
    verdicts = OrderVerdicts(
        breach, instead, *_dealers_two(events, to_dealer, dealer_held, to_seats[held == 1], procedure)
    )
    draws = to_dealer[dealer_held > procedure.has_hole_card[events.round[to_dealer]]]
    _check_turns(events, _in_order(plays, draws), procedure, verdicts)
    if procedure.splits_in_turn.any():
        _check_splits(events.after_switches(), procedure, verdicts)
    _check_deal(events, cards, np.sort(events.seat_key(to_seats[held == 0])), procedure, verdicts)
    _check_bets(events, cards, plays, verdicts)
    return verdicts


def _dealers_two(
    events: Events, to_dealer: Column, held: Column, second_cards: Column, procedure: Procedure
) -> tuple[Column, Column]:
    """A hole card that goes out first, but is logged only when it is turned over, leaves the up card first."""
    first, second = (events.first_in_round(to_dealer[held == count]) for count in (0, 1))
    deal_ends = np.minimum(
        events.first_in_round(events.where(Kind.ACTION, Kind.SETTLE)),
        events.first_in_round(np.flatnonzero(events.wager == INSURANCE)),
    )
    both_dealt = procedure.has_hole_card & (second < deal_ends)
    turned = procedure.hole_card_first & both_dealt & (first < events.first_in_round(second_cards))
    return np.where(turned, second, first), np.where(turned, first, np.where(both_dealt, second, len(events.round)))


def _naturals(events: Events, first_two: Column) -> Column:
    """The seats that were dealt a blackjack."""
    aces, tens = (events.seat_key(first_two[events.value[first_two] == value]) for value in (ACE, TEN))
    return aces[among(aces, tens)]


def _plays(events: Events, drawn: Column, naturals: Column, procedure: Procedure) -> Column:
    """The events that take a seat's turn. A blackjack has none, and a double's card may be logged when it is shown."""
    actions = events.where(Kind.ACTION)
    actions = actions[events.spot[actions] == 1]
    action, seats = events.action[actions], events.seat_key(actions)
    any_time = (action == Action.SURRENDER) & procedure.early_surrender[events.round[actions]]
    any_time |= np.isin(action, (Action.EVEN_MONEY, Action.SWITCH, Action.CASH_OUT)) | (
        (action == Action.STAND) & among(seats, naturals)
    )
    return _in_order(actions[~any_time], drawn[~among(events.seat_key(drawn), seats[action == Action.DOUBLE])])


def _in_order(some: Column, others: Column) -> Column:
    return np.sort(np.concatenate([some, others]), kind="stable")


def _check_turns(events: Events, moves: Column, procedure: Procedure, out: OrderVerdicts) -> None:
    """Both hands of a split may get their second card at once, so a card speaks for its seat and not for a hand."""
    seat, is_card = events.seat[moves], events.kind[moves] == Kind.CARD
    turn = np.where(procedure.any_order[events.round[moves]], 0, seat << 7 | np.where(is_card, 0, events.hand[moves]))
    turn = np.where(seat == DEALER, _DEALERS_TURN, turn)
    turn = events.round[moves] << 14 | turn
    reached, due_by = np.maximum.accumulate(turn), turn | np.where(is_card, _LAST_HAND, 0)
    passed_over = np.flatnonzero(due_by < reached)
    passed_over = passed_over[opens_run(events.round[moves[passed_over]])]
    too_soon = moves[np.searchsorted(reached, due_by[passed_over], "right")]
    out.breach[too_soon], out.instead[too_soon] = Breach.OUT_OF_TURN, moves[passed_over]


def _check_splits(events: Events, procedure: Procedure, out: OrderVerdicts) -> None:
    """Where a split hand gets no card until the one before it is finished."""
    moves = events.where(Kind.CARD, Kind.ACTION)
    splits = moves[(events.action[moves] == Action.SPLIT) & procedure.splits_in_turn[events.round[moves]]]
    moves = moves[among(events.seat_key(moves), events.seat_key(splits)) & (events.spot[moves] == 1)]
    moves = moves[np.argsort(events.seat_key(moves), kind="stable")]
    marked = set(events.round[out.breach == Breach.OUT_OF_TURN].tolist())
    for places in np.split(moves, np.flatnonzero(opens_run(events.seat_key(moves))))[1:]:
        columns = (column[places].tolist() for column in (events.hand, events.action, events.value))
        if events.round[places[0]] not in marked and (early := _dealt_too_soon(zip(places, *columns, strict=True))):
            out.breach[early[0]], out.instead[early[0]] = Breach.OUT_OF_TURN, early[1]
            marked.add(events.round[places[0]])


def _dealt_too_soon(moves: Iterable[tuple[int, int, int, int]]) -> tuple[int, int] | None:
    """A card to a later hand, and the move that shows an earlier hand to have been unfinished."""
    hands: list[list[int]] = [[]]
    doubled, dealt_to = set[int](), dict[int, int]()  # by the hand's number
    for place, number, action, value in moves:
        held = hands[min(max(number, 1), len(hands)) - 1]
        if action == Action.STAND:  # a dealer moves on from these without waiting for a word
            plays_on = len(held) < 2 or not (
                held[0] == ACE or best_total(sum(held), ACE in held) >= 21 or number in doubled
            )
        else:  # a double's card may be logged when it is shown
            plays_on = action != Action.CASH_OUT and bool(action or number not in doubled)
        if plays_on and (later := [card for hand, card in dealt_to.items() if hand > number]):
            return min(later), place
        if action == Action.SPLIT:
            hands.insert(number, held[1:2])
            del held[1:2]
        elif action == Action.DOUBLE:
            doubled.add(number)
        elif not action:
            held.append(value)
            dealt_to.setdefault(number, place)
    return None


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
    """A repeat of the same amount changes nothing, and the first bet on a later hand came with its split."""
    bets = events.where(Kind.BET)
    bets = bets[events.wager[bets] != PROMO]
    hand = events.wagered_hand(bets)
    keys = events.wager_key(bets, hand)
    order = np.argsort(keys, kind="stable")
    bets, amount = bets[order], events.amount[bets[order]]
    bets = bets[np.where(opens_run(keys[order]), (amount != 0) & (hand[order] == 1), amount != np.roll(amount, 1))]
    insures = events.wager[bets] == INSURANCE
    play_begins = events.first_in_round(plays[events.action[plays] != Action.SURRENDER])[events.round[bets]]
    out.breach[bets[~insures & (bets > events.first_in_round(cards)[events.round[bets]])]] = Breach.LATE_BET
    out.breach[bets[insures & (bets > play_begins)]] = Breach.LATE_INSURANCE
