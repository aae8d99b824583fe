"""Follows a seat that split: which hand each card, action and settlement belongs to, where the log does not say."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.logs.limits import MAX_SEAT
from ingest.model.cards import ACE, best_total, encode_cards, is_soft, value_of
from ingest.model.events import Event, Kind


class BrokenError(Exception):
    def __init__(self, place: int, reason: str) -> None:
        super().__init__(reason)
        self.place = place


@dataclass(eq=False)
class _Hand:
    cards: list[int] = field(default_factory=list)  # by their places among the seat's events
    values: list[int] = field(default_factory=list)
    actions: list[int] = field(default_factory=list)
    owed: int = 0  # cards asked for, and not yet dealt
    drew: bool = False
    done: bool = False
    just_doubled: bool = False
    bet: int | None = None  # as the split that made it says

    @property
    def total(self) -> int:
        return best_total(sum(self.values), ACE in self.values)


class SplitSeat(NamedTuple):
    then: list[int]  # for each event, its hand's number at that moment
    finally_: list[int]  # and the hand that it ended up in
    bets: list[int | None]  # for each hand, where a split event gives it


def follow_split(events: list[Event]) -> SplitSeat:
    """`events` are one seat's cards and actions."""
    hands, then = [_Hand()], []
    says_stand = any(event.what == "stand" for event in events)
    for place, event in enumerate(events):
        if event.hand > len(hands):
            raise BrokenError(place, f"seat {event.seat} has no hand {event.hand}")
        if event.hand or event.what == "switch":
            hand = hands[max(event.hand - 1, 0)]
        else:
            hand = _due_a_card(hands) if event.kind is Kind.CARD else _to_act(hands, event.what, says_stand)
        then.append(hands.index(hand) + 1)
        if event.kind is Kind.CARD:
            _deal(hands, hand, place, event.what)
            continue
        hand.actions.append(place)
        if event.what == "switch":
            continue
        if event.what != "split":
            hand.just_doubled = event.what == "double"
            hand.owed += event.what in ("hit", "double")
            hand.drew, hand.done = True, hand.done or event.what != "hit"
            for before in hands[: then[-1] - 1]:  # a 21 may have stood without a word
                before.done, before.just_doubled = True, False
        elif len(hands) == MAX_SEAT or (len(hands) == 1 and len(hand.cards) < 2):
            why = "a hand that does not have two cards" if len(hands) == 1 else f"more than {MAX_SEAT} hands"
            raise BrokenError(place, f"seat {event.seat} splits {why}")
        else:
            hands.insert(then[-1], _Hand(hand.cards[1:2], hand.values[1:2], bet=event.amount))
            del hand.cards[1:2], hand.values[1:2]
            hand.done = False
    numbers = {place: number for number, hand in enumerate(hands, 1) for place in hand.cards + hand.actions}
    return SplitSeat(then, [numbers[place] for place in range(len(events))], [hand.bet for hand in hands])


def _deal(hands: list[_Hand], hand: _Hand, place: int, card: str) -> None:
    hand.cards.append(place)
    hand.values.append(value_of(encode_cards(card)[0]))
    hand.owed = max(hand.owed - 1, 0)
    if len(hand.cards) == 2:  # the dealer has moved on, whether or not a stand was logged
        for before in hands[: hands.index(hand)]:
            before.done |= before.drew


def _due_a_card(hands: list[_Hand]) -> _Hand:
    waiting = [hand for hand in hands if hand.owed] or [hand for hand in hands if len(hand.cards) < 2]
    return waiting[0] if waiting else _to_act(hands, "hit", False)


def _to_act(hands: list[_Hand], action: str, says_stand: bool) -> _Hand:
    """The first hand still in play. Some hands stand without a word: 21, and 17 or more in a log with no stands."""
    if action == "surrender" and (rescued := [hand for hand in hands if hand.just_doubled and hand.total <= 21]):
        return rescued[-1]
    ready = [hand for hand in hands if len(hand.cards) >= 2] or hands[:1]
    in_play = [hand for hand in ready if not hand.done and hand.total <= 21] or ready[-1:]
    likely = in_play
    if action == "split":
        likely = [hand for hand in in_play if len(hand.values) == 2 and len(set(hand.values)) == 1]
    elif action != "stand":
        likely = [hand for hand in in_play if hand.total < (21 if says_stand else _stands_from(hand))]
    return likely[0] if likely else in_play[-1]


def _stands_from(hand: _Hand) -> int:
    return 19 if is_soft(sum(hand.values), ACE in hand.values) else 17


class Settled(NamedTuple):
    hands: list[int]  # for each settlement, the hand that it settles
    credited: list[int]  # and the hand whose row holds its money


def place_settles(logged: list[int], hands: int) -> Settled:
    """One bettor's main settlements on a split seat; 0 where no hand is named.

    Dealers pay in either direction, so those with no hand go together on one row, and the seat is compared as a sum.
    """
    free = [hand for hand in range(1, hands + 1) if hand not in logged] or [1]
    turns = iter(free)
    return Settled([hand or next(turns, free[0]) for hand in logged], [hand or free[0] for hand in logged])
