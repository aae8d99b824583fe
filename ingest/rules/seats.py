"""Finds the rows of each seat, checks that they can be judged, and judges its split."""

from typing import NamedTuple

from ingest.model.cards import ACE, UNKNOWN, Action, rank_is_known, rank_of, value_of
from ingest.model.marks import Result
from ingest.rules.batch import NONE, Column, Ending, Fault, Flaw, Gap, Hands, HandVerdicts
from ingest.rules.replay import Hand
from ingest.rules.rulebook import Rules
from ingest.runtime.compiled import jitable


class Spot(NamedTuple):
    """One bettor's rows at a seat. Those betting behind play the hands of the seat's first spot."""

    first: int
    end: int
    seated_first: int
    seated_end: int


@jitable
def unsigned(place: int) -> int:
    """Changes no place. Unless the compiler knows that one is not below zero, every look-up by it tests for that."""
    return place if place > 0 else 0


@jitable
def before_row(row: int) -> Spot:
    """An empty spot, from which to step through a round that starts at `row`."""
    return Spot(row, row, row, row)


@jitable
def spot_at(hands: Hands, row: int, round_end: int, before: Spot) -> Spot:
    """The spot that starts at `row`."""
    row = unsigned(row)
    end = row + 1
    while end < round_end and hands.seat[end] == hands.seat[row] and hands.spot[end] == hands.spot[row]:
        end += 1
    if before.end > before.first and hands.seat[before.first] == hands.seat[row]:
        return Spot(row, end, before.seated_first, before.seated_end)
    return Spot(row, end, row, end)


@jitable
def seated_row(hands: Hands, row: int, spot: Spot) -> int:
    """The row that holds this one's cards and actions."""
    return unsigned(spot.seated_first + int(hands.hand[row]) - 1)


@jitable
def span(starts: Column, row: int) -> slice:
    """Where a row's cards or actions lie."""
    return slice(unsigned(starts[row]), unsigned(starts[row + 1]))


@jitable
def first_card(hands: Hands, row: int) -> int:
    return int(hands.cards[hands.cards_at[row]]) if hands.cards_at[row] < hands.cards_at[row + 1] else UNKNOWN


@jitable
def hand_at(hands: Hands, row: int, spot: Spot, out: HandVerdicts) -> Hand:
    seated = seated_row(hands, row, spot)
    return Hand(
        hands.cards[span(hands.cards_at, seated)],
        hands.actions[span(hands.actions_at, seated)],
        spot.seated_end - spot.seated_first > 1,
        out.switched[row],
        row != seated,
        hands.bet[row],
        hands.stake[row],
        hands.result[seated],
    )


@jitable
def has_no_actions(hands: Hands, row: int) -> bool:
    start = unsigned(hands.actions_at[row])
    return bool(start < hands.actions_at[row + 1] and hands.actions[start] == Action.NOT_LOGGED)


@jitable
def is_unchecked(hands: Hands, spot: Spot) -> bool:
    """Whether the layout cannot show one of a bettor's hands, or of the seat's."""
    unchecked = False
    for row in range(spot.first, spot.end):
        unchecked |= hands.unchecked[row]
    for row in range(spot.seated_first, min(spot.seated_end, spot.first)):
        unchecked |= hands.unchecked[row]
    return unchecked


@jitable
def is_plain(hands: Hands, spot: Spot) -> bool:
    """One seated hand with its actions and its net, and no tip or insurance."""
    row = spot.first
    if spot.seated_first != row or spot.end != row + 1:
        return False
    has_more = (hands.tip[row] != 0) | (hands.insurance[row] != 0) | hands.unchecked[row]
    return not (has_more or hands.net[row] == NONE or has_no_actions(hands, row))


class Deeds(NamedTuple):
    """What a row's actions say."""

    misdealt: bool  # it has fewer than two cards, or more or fewer than they call for
    doubles: int  # with no actions in the log, 1 if it could have
    split: bool
    split_after_a_card: bool


@jitable
def deeds_of(hands: Hands, row: int) -> Deeds:
    dealt = hands.cards_at[row + 1] - hands.cards_at[row]
    draws, doubles, split, late = 0, 0, False, False
    for place in range(hands.actions_at[row], hands.actions_at[row + 1]):
        action = hands.actions[unsigned(place)]
        if action == Action.NOT_LOGGED:
            return Deeds(dealt < 2, int(dealt > 2), False, False)
        draws += (action == Action.HIT) | (action == Action.DOUBLE)
        doubles += action == Action.DOUBLE
        if action == Action.SPLIT:
            split, late = True, draws > 0
    return Deeds(dealt != 2 + draws, doubles, split, late)


@jitable
def seated_flaw(hands: Hands, row: int, spot: Spot, out: HandVerdicts) -> Flaw:
    """Also marks a misdealt hand, which is no flaw: the rest of its round is judged."""
    if hands.hand[row] != row - spot.first + 1:
        return Flaw.HAND_MISSING
    deeds = deeds_of(hands, row)
    odd_stake = hands.stake[row] != 0 and hands.stake[row] != hands.bet[row] and deeds.doubles == 0
    if deeds.misdealt or odd_stake:
        if hands.spot[row] > 1:  # a bet behind need not repeat the seat's cards and actions
            return Flaw.SEAT_MISSING
        if not deeds.misdealt:
            return Flaw.STAKE_WITHOUT_DOUBLE
        out.ending[row] = Ending.MISDEAL.value
    return Flaw.LONE_SPLIT if deeds.split and spot.end - spot.first == 1 else Flaw.SOUND


@jitable
def behind_flaw(hands: Hands, row: int, spot: Spot) -> Flaw:
    seated = seated_row(hands, row, spot)
    if seated >= spot.seated_end:
        return Flaw.HAND_MISSING
    own, shared = hands.cards[span(hands.cards_at, row)], hands.cards[span(hands.cards_at, seated)]
    same = len(own) == 0 or len(own) == len(shared)
    for place in range(len(own)):
        same = same and own[place] == shared[place]
    held = spot.seated_end - spot.seated_first
    if same or spot.end - spot.first > held:  # then its last row waits for the seat's missing hand
        return Flaw.SOUND
    return Flaw.LONE_SPLIT if held == 1 and deeds_of(hands, row).split else Flaw.OTHER_CARDS_BEHIND


@jitable
def spot_flaw(hands: Hands, spot: Spot, out: HandVerdicts) -> tuple[Flaw, int]:
    """The first reason why a spot cannot be judged, and its row."""
    results, insured = 0, 0
    for row in range(spot.first, spot.end):
        flaw = seated_flaw(hands, row, spot, out) if spot.first == spot.seated_first else behind_flaw(hands, row, spot)
        if flaw != Flaw.SOUND:
            return flaw, row
        results += hands.net[row] != NONE or hands.result[row] != Result.NOT_LOGGED
        insured += hands.insurance[row] != 0
    if results == 0:
        return Flaw.NO_RESULT if hands.hand[spot.first] == 1 else Flaw.HAND_MISSING, spot.first
    return Flaw.INSURED_TWICE if insured > 1 else Flaw.SOUND, spot.end - 1


@jitable
def are_ordinary(hands: Hands, first: int, end: int) -> bool:
    """Whether each row is a seat's only hand, rightly dealt and with its net. Then there is no flaw to look for."""
    ordinary, seat = True, -1
    for place in range(first, end):
        row = unsigned(place)
        deeds, stake = deeds_of(hands, row), hands.stake[row]
        alone = (hands.seat[row] != seat) & (hands.hand[row] == 1) & (not deeds.split)
        usual_stake = (stake == 0) | (stake == hands.bet[row]) | (deeds.doubles > 0)
        ordinary &= alone & usual_stake & (hands.net[row] != NONE) & (not deeds.misdealt)
        seat = hands.seat[row]
    return ordinary


@jitable
def find_flaw(hands: Hands, first: int, end: int, out: HandVerdicts) -> tuple[Flaw, int]:
    """A flaw that no later row can mend comes before one that leaves the round waiting."""
    found, where, spot, unfinished_seat = Flaw.SOUND, first, before_row(first), -1
    while spot.end < end:
        spot = spot_at(hands, spot.end, end, spot)
        if spot.seated_first == unfinished_seat:  # the bets behind it cannot be matched to its hands yet
            continue
        flaw, row = (Flaw.SOUND, first) if is_unchecked(hands, spot) else spot_flaw(hands, spot, out)
        if flaw.value >= Flaw.LONE_SPLIT.value:
            found, where, unfinished_seat = flaw, row, spot.seated_first
        elif flaw != Flaw.SOUND:
            return flaw, row
    return found, where


@jitable
def judge_split(hands: Hands, spot: Spot, rules: Rules) -> tuple[int, int]:
    """The faults in a seat's split, and the gaps that kept it from being checked."""
    count, faults, gaps, value, rank = spot.end - spot.first, 0, 0, 0, 0
    for row in range(spot.first, spot.end):
        card = first_card(hands, row)
        if card == UNKNOWN:
            gaps |= Gap.UNKNOWN_CARD
        elif value and value_of(card) != value:
            faults |= Fault.SPLIT_NO_PAIR
        else:
            value = value_of(card)
        if rules.split_by_rank and rank_is_known(card):
            if rank and rank_of(card) != rank:
                faults |= Fault.SPLIT_NO_PAIR
            rank = rank_of(card)
        elif rules.split_by_rank:
            gaps |= Gap.SPLIT_RANKS
        if hands.bet[row] != hands.bet[spot.first] and (hands.bet[row] or hands.result[row] == Result.NOT_LOGGED):
            faults |= Fault.SPLIT_UNEQUAL
        if deeds_of(hands, row).split_after_a_card:
            faults |= Fault.SPLIT_AFTER_HIT
    if count > rules.max_hands:
        faults |= Fault.SPLIT_TOO_OFTEN
    if value == ACE and not rules.split_aces:
        faults |= Fault.SPLIT_ACES
    elif value == ACE and count > 2 and not rules.resplit_aces:
        faults |= Fault.SPLIT_ACES_AGAIN
    return faults, gaps
