"""Matches each round's settlements to its bets, and makes a row for each hand of each bettor."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.logs.events.play import Play, Problems, find, listed, picked, runs_of
from ingest.logs.events.splits import place_settles
from ingest.logs.events.stream import Stream
from ingest.model.arrow import nullable
from ingest.model.cards import Action
from ingest.model.columns import NONE, Column, Ints, Mask
from ingest.model.events import Kind
from ingest.model.hands import HAND_BITS, SEAT_BITS, SPOT_BITS
from ingest.model.records import SideWager
from ingest.rules.events import (
    FIRST_SIDE_BET,
    INSURANCE,
    MAIN,
    PROMO,
    TIP,
    among,
    count_before,
    opens_run,
    place_in_run,
)

MAX_DOUBLES = 4  # whose money is added up: one more than any table allows


def _last_of_each(places: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """In order of key."""
    order = np.argsort(keys, kind="stable")
    last = order[np.roll(opens_run(keys[order]), -1)]
    return places[last], keys[last]


def _amounts(values: Ints) -> pa.Array:
    return nullable(values, values != NONE)


class Wagers:
    def __init__(self, stream: Stream, play: Play, problems: Problems) -> None:
        self.stream, self.play, self.events, self.problems = stream, play, play.events, problems
        events, placed = play.events, play.events.where(Kind.BET)
        bets, keys = _last_of_each(placed, events.wager_key(placed, events.wagered_hand(placed)))
        # A bet of nothing withdraws the one before. Once the cards are out, the seat is still in the round.
        pulled = (events.wager[bets] == MAIN) & among(events.seat_key(bets), events.seat_key(play.cards))
        pulled &= bets > events.first_in_round(play.cards)[events.round[bets]]
        standing = (events.amount[bets] > 0) | pulled
        self.bets, self.bet_keys = bets[standing], keys[standing]
        opening = self.bets[np.isin(events.wager[self.bets], (MAIN, PROMO))]
        self.spot_bets, self.spots = _last_of_each(opening[::-1], events.hand_key(opening[::-1], 0) >> HAND_BITS)

        self.settles = events.where(Kind.SETTLE)
        self.settled_hand, credited = self._place_settles()
        self.rows = self._rows()  # each row's hand key
        self.seat, self.hand = self.rows >> HAND_BITS + SPOT_BITS, self.rows & 127
        self.round = self.seat >> SEAT_BITS
        self.settle_row = find(self.rows, events.hand_key(self.settles, credited))
        self.settle_bet = find(self.bet_keys, events.wager_key(self.settles, self.settled_hand))
        self.is_first = count_before(events.wager_key(self.settles, self.settled_hand)) == 0
        self.is_main = np.isin(events.wager[self.settles], (MAIN, PROMO))
        self.bet_row = find(self.rows, events.hand_key(self.bets, events.wagered_hand(self.bets)))
        self.bet_net = np.full(len(self.bets), NONE)
        results = self.is_first & (self.settle_bet >= 0)
        self.bet_net[self.settle_bet[results]] = events.amount[self.settles[results]]
        own_bet = self._wager(MAIN, events.amount[self.bets])
        own_bet = np.where(own_bet == NONE, self._split_bets(), own_bet)
        self.bet = np.where(
            own_bet == NONE, np.maximum(own_bet[find(self.rows, self.rows >> HAND_BITS << HAND_BITS | 1)], 0), own_bet
        )
        self._check(placed)

    def _place_settles(self) -> tuple[Ints, Ints]:
        events, settles = self.events, self.settles
        hand = events.wagered_hand(settles)
        credited, hands = hand.copy(), self.play.hands_at(events.seat_key(settles))
        spots, on_split = events.hand_key(settles, 0), (hands > 1) & (events.wager[settles] == MAIN)
        vague = np.flatnonzero(on_split & among(spots, spots[on_split & (events.hand[settles] == 0)]))
        vague = vague[np.argsort(spots[vague], kind="stable")]
        for run in runs_of(spots[vague]):
            own = vague[run]
            hand[own], credited[own] = place_settles(events.hand[settles[own]].tolist(), int(hands[own[0]]))
        return hand, credited

    def _rows(self) -> Ints:
        """Someone behind followed a split if the later hand is bet or settled for them."""
        hands = np.where(opens_run(self.spots >> SPOT_BITS), self.play.hands_at(self.spots >> SPOT_BITS), 1)
        spots = np.repeat(self.spots, hands)
        places = np.concatenate([self.settles, self.bets])
        hand = np.concatenate([self.settled_hand, self.events.wagered_hand(self.bets)])
        later = (hand > 1) & (self.events.wager[places] == MAIN)
        named = self.events.hand_key(places[later], hand[later])
        followed = named[
            (find(self.spots, named >> HAND_BITS) >= 0)
            & (hand[later] <= self.play.hands_at(named >> HAND_BITS + SPOT_BITS))
        ]
        keys = np.sort(np.concatenate([spots << HAND_BITS | place_in_run(spots) + 1, followed]), kind="stable")
        rows: Ints = keys[opens_run(keys)]
        return rows

    def _split_bets(self) -> Ints:
        """For each row, the amount that a split put on its hand, where the log gives it."""
        keys = np.array(sorted(self.play.split_bets), np.int64)
        amounts = np.array([self.play.split_bets[key] for key in keys.tolist()], np.int64)
        return np.where(self._seated(), picked(amounts, find(keys, self.seat << HAND_BITS | self.hand), NONE), NONE)

    def _seated(self) -> Mask:
        spots = self.rows >> HAND_BITS
        seated: Mask = spots == spots[np.maximum.accumulate(np.where(opens_run(self.seat), np.arange(len(spots)), 0))]
        return seated

    def _check(self, placed: Ints) -> None:
        events, moves, settles = self.events, self.play.moves, self.settles
        for place in moves[find(self.seat, events.seat_key(moves)) < 0].tolist():
            what = "a card" if events.kind[place] == Kind.CARD else "an action"
            self.problems[place] = f"{what} for seat {events.seat[place]}, which has no bet"
        unbet = (self.settle_row < 0) | (~self.is_main & (self.settle_bet < 0))
        for place in settles[unbet & (events.amount[settles] != 0)].tolist():
            self.problems[place] = (
                f"a settlement for {self._whose(place)}, which has no {self.stream.at(place).what} bet"
            )
        self.settle_row[unbet] = -1

        # A lost `round` event would otherwise run two rounds into one.
        after = placed[(events.wager[placed] == MAIN) & (events.hand[placed] <= 1)]
        after = after[after > events.first_in_round(settles)[events.round[after]]]
        last_cards, seats = _last_of_each(self.play.cards, events.seat_key(self.play.cards))
        for place in after[after < picked(last_cards, find(seats, events.seat_key(after)), 0)].tolist():
            self.problems[place] = "a bet and its cards follow a settlement, with no round event between"

    def _whose(self, place: int) -> str:
        event = self.stream.at(place)
        spot, hand = f" spot {event.spot}" * (event.spot > 1), f" hand {event.hand}" * (event.hand > 1)
        return f"seat {event.seat}{spot}{hand}"

    def stray_bets(self) -> Problems:
        """These may yet be joined by a main bet, until their round is over."""
        return {
            place: f"a {self.stream.at(place).what} bet for {self._whose(place)}, which has no main bet"
            for place in self.bets[self.bet_row < 0].tolist()
        }

    def unsettled_rounds(self) -> Ints:
        events, settled = self.events, self.events.hand_key(self.settles, self.settled_hand)
        paid = among(self.rows, settled[events.wager[self.settles] == MAIN])
        paid |= among(self.rows, settled[self.is_main]) & (self.bet == 0)  # a coupon on its own
        others = ~np.isin(events.wager[self.bets], (MAIN, PROMO)) & (self.bet_net == NONE)
        return np.concatenate([self.round[~paid & ~self._nothing_at_stake()], events.round[self.bets[others]]])

    def _nothing_at_stake(self) -> Mask:
        nothing: Mask = (self.bet == 0) & (self._wager(PROMO, self.events.amount[self.bets]) == NONE)
        return nothing

    def _wager(self, wager: int, of_bets: Ints) -> Ints:
        values, which = np.full(len(self.rows), NONE), (self.events.wager[self.bets] == wager) & (self.bet_row >= 0)
        values[self.bet_row[which]] = of_bets[which]
        return values

    def _summed(self, which: Mask) -> Ints:
        which = which & (self.settle_row >= 0)
        sums = np.full(len(self.rows), NONE)
        sums[self.settle_row[which]] = 0
        np.add.at(sums, self.settle_row[which], self.events.amount[self.settles[which]])
        return sums

    def columns(self) -> dict[str, Column]:
        play, amounts, net = self.play, self.events.amount[self.bets], self._summed(self.is_first & self.is_main)
        of_seat = self.seat << HAND_BITS | self.hand
        return {
            "seat": self.seat & 127,
            "spot": (self.rows >> HAND_BITS) % (1 << SPOT_BITS),
            "hand": self.hand,
            "player": self._players(),
            "bet": self.bet,
            "stake": _amounts(self._stakes(of_seat)),
            "cards": listed(play.card[play.cards], play.key_of(play.cards), of_seat),
            "actions": self._actions(of_seat),
            "net": _amounts(np.where((net == NONE) & self._nothing_at_stake(), 0, net)),
            "insurance": _amounts(self._wager(INSURANCE, amounts)),
            "insurance_net": _amounts(self._wager(INSURANCE, self.bet_net)),
            "tip": _amounts(self._wager(TIP, amounts)),
            "tip_net": _amounts(self._wager(TIP, self.bet_net)),
            "promo": _amounts(self._wager(PROMO, amounts)),
            "adjustment": _amounts(self._summed(~self.is_first)),
            "side_bets": self._side_bets(),
            "second_card": play.second_cards(np.where(self.hand == 1, self.seat, -2)),
        }

    def opening_bets(self) -> Ints:
        """For each row, the event of its bettor's bet."""
        return self.spot_bets[find(self.spots, self.rows >> HAND_BITS)]

    def _players(self) -> pa.Array:
        names = pa.array([event.name or None for event in self.stream.distinct], pa.string())
        placed = self.events.where(Kind.BET)
        placed = placed[names.is_valid().to_numpy(zero_copy_only=False)[self.stream.event[placed]]]
        placed = placed[np.argsort(self.events.wager[placed] == MAIN, kind="stable")]  # the main bet's name counts
        named, spots = _last_of_each(placed, self.events.hand_key(placed, 0))
        which = picked(self.stream.event[named], find(spots, self.rows >> HAND_BITS << HAND_BITS), -1)
        return names.take(pa.array(which, mask=which < 0))

    def _stakes(self, of_seat: Ints) -> Ints:
        """Where the log gives the extra on any of a hand's doubles. One that it does not give is for the full stake."""
        events, actions, stakes = self.events, self.play.actions, np.full(len(self.rows), NONE)
        doubles, seated = actions[events.action[actions] == Action.DOUBLE], np.flatnonzero(self._seated())
        rows = picked(seated, find(of_seat[seated], self.play.key_of(doubles)), -1)
        extras, turn = events.amount[doubles], count_before(rows)
        stated = (rows >= 0) & among(rows, rows[extras != NONE])
        stakes[rows[stated]] = self.bet[rows[stated]]
        for number in range(min(turn[stated].max(initial=-1) + 1, MAX_DOUBLES)):
            now = stated & (turn == number)
            stakes[rows[now]] += np.where(extras[now] == NONE, stakes[rows[now]], extras[now])
        return stakes

    def _actions(self, of_seat: Ints) -> pa.Array:
        """Null behind a split that is settled with no hand: the log does not show whether it was followed."""
        play, events = self.play, self.events
        places, keys = play.actions_by_hand()
        actions = listed(events.action[places], keys, of_seat)
        vague = self.settles[self.is_main & (events.hand[self.settles] == 0) & (events.spot[self.settles] > 1)]
        vague = vague[play.hands_at(events.seat_key(vague)) > 1]
        if not len(vague):
            return actions
        unshown = among(self.rows, events.hand_key(vague, 1)) & np.roll(opens_run(self.rows >> HAND_BITS), -1)
        return pc.if_else(unshown, None, actions)

    def _side_bets(self) -> pa.Array | None:
        """A list for each row, in order of name."""
        sides = np.flatnonzero((self.events.wager[self.bets] >= FIRST_SIDE_BET) & (self.bet_row >= 0))
        if not len(sides):
            return None
        _, first, which = np.unique(self.events.wager[self.bets[sides]], return_index=True, return_inverse=True)
        names = pa.array([self.stream.at(place).what for place in self.bets[sides[first]]], pa.string())
        order = np.lexsort((pc.rank(names).to_numpy()[which], self.bet_row[sides]))
        sides, names = sides[order], names.take(which[order])
        columns = [names, pa.array(self.events.amount[self.bets[sides]]), _amounts(self.bet_net[sides])]
        offsets = np.searchsorted(self.bet_row[sides], np.arange(len(self.rows) + 1)).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(columns, SideWager._fields))
