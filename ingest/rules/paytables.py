"""Everything that is paid by lines: finds each hand's bonus, and settles the side bets."""

from typing import NamedTuple

from ingest.model.cards import UNKNOWN, Cards
from ingest.rules.batch import NONE, Column, Ending, Flaw, Gap, Hands, HandVerdicts, Rounds, SideBets, Verdicts
from ingest.rules.dealer import Dealer, replay_dealer
from ingest.rules.matching import (
    A_BUST,
    A_DEALER_BLACKJACK,
    LINE_IN_DOUBT,
    NO_LINE,
    answer,
    best_line,
    pay_alike,
)
from ingest.rules.replay import replay_hand
from ingest.rules.rulebook import On, Rulebook, Rules, SideTable
from ingest.rules.seats import Spot, before_row, deeds_of, first_card, hand_at, has_no_actions, span, spot_at, unsigned
from ingest.rules.settlement import Owed, chip_for, error_in, to_chip
from ingest.runtime.compiled import jitable

MOST_CARDS = 32  # the length of `held`, into which cards are copied to be tested. No hand holds so many.
_UNDECIDED = -3


class Seats(NamedTuple):
    """The rows of a bettor's seat, and of the seat that it may switch with; the second is empty if there is none."""

    own: Spot
    partner: Spot


@jitable
def hold(cards: Cards, count: int, held: Column) -> int:
    count = min(count, MOST_CARDS)
    for place in range(count):
        held[place] = cards[place]
    return count


@jitable
def find_bonuses(rounds: Rounds, hands: Hands, book: Rulebook, held: Column, out: HandVerdicts) -> None:
    """The line that each seated hand's cards make. Whether it was played so as to be paid for it is settled later."""
    for number in range(len(rounds.judged)):
        rules, dealers = book.rules[rounds.rule_set[number]], rounds.dealer_cards[span(rounds.dealer_at, number)]
        if rules.first_bonus == rules.end_bonus or not rounds.judged[number] or len(dealers) == 0:
            continue
        dealer = replay_dealer(dealers, rounds.lacks[number], rules)
        up, blackjack = UNKNOWN if dealer.unordered else dealer.up, answer(dealer.blackjack, False)
        spot, end = before_row(rounds.first_hand[number]), rounds.first_hand[number + 1]
        while spot.end < end:
            spot = spot_at(hands, spot.end, end, spot)
            for row in range(spot.first, spot.end if spot.first == spot.seated_first else spot.first):
                if hands.hand[row] == row - spot.first + 1 and not deeds_of(hands, row).misdealt:
                    hand = hand_at(hands, row, spot, out)
                    play = replay_hand(hand, 0, up, rules)
                    despite = A_BUST * (play.total > 21) | A_DEALER_BLACKJACK * dealer.blackjack
                    cards = held[: hold(hand.cards, play.counted, held)]
                    first, last = rules.first_bonus, rules.end_bonus
                    out.bonus[row] = best_line(book.lines, first, last, cards, 0, up, blackjack, despite)


@jitable
def partner_of(hands: Hands, seat: int, first: int, end: int) -> Spot:
    wanted, row = seat + 1 if seat % 2 else seat - 1, first
    while row < end and hands.seat[row] != wanted:
        row += 1
    return spot_at(hands, row, end, before_row(row)) if row < end else before_row(end)


@jitable
def second_cards(seat: Spot) -> int:
    """After a split, the seat's second card starts one of the later hands, and a hand log does not say which."""
    return max(seat.seated_end - seat.seated_first - 1, 1)


@jitable
def second_card(hands: Hands, seat: Spot, choice: int) -> int:
    if seat.seated_end - seat.seated_first > 1:
        return first_card(hands, seat.seated_first + 1 + choice)
    if seat.seated_end == seat.seated_first:
        return UNKNOWN
    cards = hands.cards[span(hands.cards_at, seat.seated_first)]
    return int(cards[1]) if len(cards) > 1 else UNKNOWN


@jitable
def hold_first_two(hands: Hands, seats: Seats, dealt: int, swapped: bool, choice: int, held: Column, at: int) -> int:
    """Put one reading of the seat's two cards as dealt into `held`, and the other seat's after them.

    `dealt` is its second card where the log recorded that. Gives the number of readings.
    """
    source, other = (seats.partner, seats.own) if swapped else (seats.own, seats.partner)
    sources = 1 if dealt else second_cards(source)
    held[at] = first_card(hands, seats.own.seated_first)
    held[at + 1] = dealt or second_card(hands, source, choice % sources)
    if seats.partner.end == seats.partner.first:
        held[at + 2] = held[at + 3] = UNKNOWN
        return sources
    held[at + 2] = first_card(hands, seats.partner.seated_first)
    held[at + 3] = second_card(hands, other, choice // sources)
    return sources * second_cards(other)


@jitable
def hold_any_two(hands: Hands, seat: Spot, switched: bool, choice: int, held: Column, at: int) -> int:
    """The same for a log that sorts cards: any two of an unsplit hand may have been its first."""
    cards = hands.cards[span(hands.cards_at, seat.seated_first)]
    held[at] = held[at + 1] = held[at + 2] = held[at + 3] = UNKNOWN
    if switched or seat.seated_end - seat.seated_first > 1 or len(cards) > MOST_CARDS:
        return 1
    one, steps = divmod(choice, len(cards) - 1)
    held[at], held[at + 1] = cards[one], cards[(one + 1 + steps) % len(cards)]
    return len(cards) * (len(cards) - 1)


@jitable
def agreed(so_far: int, line: int, book: Rulebook) -> int:
    """The line that every reading so far is paid by."""
    if so_far in (_UNDECIDED, line):
        return line
    return so_far if min(so_far, line) >= 0 and pay_alike(book.lines[so_far], book.lines[line]) else LINE_IN_DOUBT


@jitable
def winning_line(
    hands: Hands,
    seats: Seats,
    dealt: int,
    switched: bool,
    table: SideTable,
    dealers: Cards,
    dealer: Dealer,
    rules: Rules,
    book: Rulebook,
    held: Column,
) -> int:
    """Every reading that the log leaves open must give one answer."""
    found, blackjack = _UNDECIDED, answer(dealer.blackjack, dealer.may_have_blackjack)
    own_from = int(table.on == On.SEAT_AND_UP or table.on == On.DEALER)
    may_have_switched = rules.switch and dealt == 0 and has_no_actions(hands, seats.own.seated_first)
    for shown in range(min(len(dealers), MOST_CARDS) if dealer.unordered else 1):
        for swap in range(2 if may_have_switched else 1):
            choice, choices, count = 0, 1, 4 if table.on == On.BOTH_SEATS else 2 + own_from
            while choice < choices and found != LINE_IN_DOUBT:
                held[0] = up = dealers[shown]
                if table.on == On.DEALER:
                    count = hold(dealers, dealer.counted, held)
                    held[shown], held[0] = held[0], up
                elif dealer.unordered:
                    choices = hold_any_two(hands, seats.own, switched or swap == 1, choice, held, own_from)
                else:
                    choices = hold_first_two(hands, seats, dealt, switched or swap == 1, choice, held, own_from)
                line = best_line(book.lines, table.first_line, table.end_line, held[:count], own_from, up, blackjack, 0)
                found, choice = agreed(found, line, book), choice + 1
    return found


@jitable
def settle_side_bets(
    rounds: Rounds, hands: Hands, sides: SideBets, book: Rulebook, held: Column, out: Verdicts
) -> None:
    spot = partner = before_row(0)
    for side in range(len(sides.bet)):
        number, row = unsigned(sides.round[side]), unsigned(sides.hand[side])
        if not rounds.judged[number] or out.rounds.flaw[number] != Flaw.SOUND:
            continue
        first, end = rounds.first_hand[number], rounds.first_hand[number + 1]
        rules, seat = book.rules[rounds.rule_set[number]], -1
        if first <= spot.first <= row and spot.first < spot.end:  # bets come in order, so carry on from the last
            seat = spot.seated_first
        else:
            spot = before_row(first if row > first and hands.seat[row - 1] == hands.seat[row] else row)
        while spot.end <= row:
            spot = spot_at(hands, spot.end, end, spot)
        switched = out.hands.switched[row]
        if spot.seated_first != seat:
            partner = partner_of(hands, hands.seat[row], first, end) if rules.switch or switched else before_row(end)

        gap, bet, net = 0, sides.bet[side], sides.net[side]
        if out.hands.gaps[row] & Gap.LAYOUT:
            gap = Gap.LAYOUT.value
        elif sides.paytable[side] < 0 or net == NONE:
            gap = Gap.NO_PAYTABLE.value if sides.paytable[side] < 0 else Gap.NO_RESULT.value
        elif out.hands.ending[row] == Ending.MISDEAL or out.hands.ending[spot.seated_first] == Ending.MISDEAL:
            gap = Gap.MISDEAL.value
        else:
            table, dealers = book.side_tables[sides.paytable[side]], rounds.dealer_cards[span(rounds.dealer_at, number)]
            counted = dealers if table.on == On.DEALER or rounds.lacks[number] else dealers[:2]  # all that others need
            dealer, chip = replay_dealer(counted, rounds.lacks[number], rules), chip_for(hands.currency[row], rules)
            if table.on == On.DEALER and not dealer.finished:
                gap, best = (
                    Gap.SIDE_CARDS.value if dealer.hidden else Gap.DEALER_SHORT.value,
                    book.lines[table.first_line],
                )
                most = max(to_chip(bet, best.wins, best.stakes, chip, rules), bet * best.wins // best.stakes)
                if not dealer.hidden:
                    out.side_bets.error[side] = error_in(net, Owed(-bet, most if best.wins else max(net, 0)))
            else:
                seats, dealt = Seats(spot, partner), sides.second_card[side]
                line = winning_line(hands, seats, dealt, switched, table, dealers, dealer, rules, book, held)
                gap = pay_side_bet(bet, net, line, table, chip, rules, book, side, out)
        out.side_bets.gaps[side] = gap


@jitable
def pay_side_bet(
    bet: int, net: int, line: int, table: SideTable, chip: int, rules: Rules, book: Rulebook, side: int, out: Verdicts
) -> int:
    """Write what it was owed, or give the gap that keeps that from being known."""
    if line == LINE_IN_DOUBT:
        return Gap.SIDE_CARDS.value
    owed, out.side_bets.line[side] = -bet, line
    if line != NO_LINE:
        wins, stakes = book.lines[line].wins, book.lines[line].stakes
        if wins == 0:
            return Gap.JACKPOT.value
        in_kind = table.odds_to_one and stakes == 1 and net == bet * wins
        owed = net if in_kind else to_chip(bet, wins, stakes, chip, rules)
    out.side_bets.owed[side], out.side_bets.error[side] = owed, net - owed
    return 0
