"""One round's events, step by step: for the replayer, and to tie each finding to the line that shows it."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from ingest.logs.events.currencies import in_bettors_money
from ingest.model.events import Event, EventSequence, Kind, Step
from ingest.model.moments import SECOND, moment_at
from ingest.model.names import Names
from ingest.model.sequences import sequences_of
from ingest.rounds.order_of_play import OrderOfPlay, RoundOrder
from ingest.rules.house_rules import HouseRules
from ingest.rules.order import Breach
from ingest.rules.wording import order_sentences as words

_LATE = {Breach.LATE_BET: "the first card was dealt", Breach.LATE_INSURANCE: "play had begun"}


class Move(TypedDict):
    """One thing that happened at the table. No seat means the dealer. Only an event log gives those from `time` on."""

    event: str
    seat: int | None
    hand: int | None
    spot: int | None
    card: NotRequired[str | None]
    face_down: NotRequired[bool]
    action: NotRequired[str | None]
    wager: NotRequired[str | None]
    amount: NotRequired[Decimal | None]
    currency: NotRequired[str | None]
    result: NotRequired[str | None]
    time: NotRequired[datetime]
    seconds: NotRequired[float]
    source: NotRequired[int]
    line: NotRequired[int]
    name: NotRequired[str | None]
    text: NotRequired[str]
    fault: NotRequired[str | None]


class OrderFault(NamedTuple):
    code: str
    message: str
    places: list[int]  # the steps that show it
    bettor: tuple[int, int] | None = None  # seat and spot


class Replay:
    def __init__(self, sequence: EventSequence, source: int, order: RoundOrder) -> None:
        self.shoe, self.steps, self.order = sequence.shoe, sequence.from_file(source).steps, order
        self.events = in_bettors_money([step.event for step in self.steps])

    @cached_property
    def repeats(self) -> dict[int, list[int]]:
        """For each bet and settlement, the places of all those of its kind on the same wager."""
        by_wager: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for place, event in enumerate(self.events):
            if event.kind in (Kind.BET, Kind.SETTLE):
                by_wager[event.kind, event.seat, event.spot, event.hand or 1, event.what].append(place)
        return {place: places for places in by_wager.values() for place in places}

    @cached_property
    def _by_bettor(self) -> dict[tuple[int | None, int | None], list[Step]]:
        steps: dict[tuple[int | None, int | None], list[Step]] = defaultdict(list)
        for step in self.steps:
            steps[step.event.seat, step.event.spot].append(step)
        return steps

    def times_before(self, place: int) -> int:
        return bisect_left(self.repeats.get(place, []), place)

    def _with_the_last(self, place: int) -> tuple[Event, Event | None]:
        before = self.times_before(place)
        return self.events[place], self.events[self.repeats[place][before - 1]] if before else None

    def faults(self) -> Iterator[OrderFault]:
        events, late = self.events, dict[tuple[Breach, int, int], list[int]]()
        if self.order.burns_due:
            burned = len(self.shoe.burned or ())
            first_card = [place for place, event in enumerate(events) if event.kind is Kind.CARD][:1]
            yield OrderFault("no-burn", words.too_few_burned(burned, self.order.burns_due), first_card or [0])
        for place, (breach, instead) in self.order.breaches.items():
            if breach is Breach.DEAL_ORDER:
                yield OrderFault(breach.word, words.wrong_deal(events, place, instead), [place])
            elif breach is Breach.OUT_OF_TURN:
                yield OrderFault(breach.word, words.wrong_turn(events[place], events[instead]), [place])
            else:
                late.setdefault((breach, events[place].seat, events[place].spot), []).append(place)
        for (breach, seat, spot), places in late.items():
            yield OrderFault(
                breach.word,
                words.late_wagers([self._with_the_last(place) for place in places], _LATE[breach]),
                places,
                (seat, spot),
            )

    def step_for(self, code: str, seat: int | None, spot: int | None, hand: int | None, wager: str | None) -> Step:
        """The event that best shows one of the engine's findings; or else the start of the round."""
        if seat is None:
            own = [step for step in self.steps if step.event.kind is Kind.CARD and not step.event.seat]
            return own[-1] if own and code.startswith("dealer-") else self.steps[0]
        kinds, whats = _SHOWN_BY.get(code, ((Kind.SETTLE,), None))
        partner = self._by_bettor[seat + 1, 1] if code == "illegal-switch" else []
        own = [
            step
            for step in self._by_bettor[seat, spot] + partner
            if step.event.kind in kinds
            and step.event.hand in (0, hand)
            and (step.event.what in whats if whats else wager in (None, step.event.what))
        ]
        return own[0 if code in ("overpaid", "underpaid") else -1] if own else self.steps[0]

    def lost_line(self) -> int | None:
        return next((step.line for step in self.steps if step.event.kind is Kind.LOST), None)


_SHOWN_BY: dict[str, tuple[tuple[Kind, ...], tuple[str, ...] | None]] = {
    "illegal-hit": ((Kind.CARD,), None),
    "illegal-double": ((Kind.ACTION,), ("double",)),
    "illegal-surrender": ((Kind.ACTION,), ("surrender", "cash-out")),
    "illegal-switch": ((Kind.ACTION,), ("switch",)),
    "misdeal": ((Kind.BET, Kind.CARD, Kind.ACTION), None),
    "illegal-split": ((Kind.ACTION,), ("split",)),
    "illegal-insurance": ((Kind.ACTION, Kind.BET), ("even-money", "insurance")),
    "bet-outside-limits": ((Kind.BET,), ("main",)),
    "unsettled-wager": ((Kind.BET,), None),
}


def steps_of(sequence: EventSequence, source: int, rules: HouseRules, spoken: Callable[[str], str] = str) -> list[Move]:
    """Each event with its time, line and caption, and the code of any fault in the order of play that it shows."""
    order = OrderOfPlay(sequences_of([sequence], Names()), [rules], np.zeros(1, np.int64)).of_round(0)
    replay = Replay(sequence, source, order)
    void = any(event.kind is Kind.VOID for event in replay.events)
    faults = {place: fault.code for fault in replay.faults() for place in fault.places if not void}
    shown, splits = list[Move](), Counter(event.seat for event in replay.events if event.what == "split")
    for place, (event, (_, written, _, file, line)) in enumerate(zip(replay.events, replay.steps, strict=True)):
        of_wager = event.kind in (Kind.BET, Kind.SETTLE)
        for_the_seat = event.kind is Kind.SETTLE and not event.hand and event.what == "main"
        again = replay.times_before(place) > (splits[event.seat] if for_the_seat else 0)
        shown.append(
            {
                "event": event.kind.word,
                "time": moment_at(written),
                "seconds": (written - replay.steps[0].written) / SECOND,
                "source": file,
                "line": line,
                "seat": event.seat or None,
                "spot": event.spot if event.seat else None,
                "hand": event.hand or None,
                "card": event.what if event.kind in (Kind.CARD, Kind.BURN) else None,
                "face_down": place == order.hole_card and rules.hole_card != "exposed",
                "action": event.what if event.kind is Kind.ACTION else None,
                "wager": event.what if of_wager else None,
                "amount": None if event.amount is None else event.money.amount(event.amount),
                "currency": event.money.code or None,
                "name": event.name or None,
                "text": words.caption(event, again, spoken),
                "fault": faults.get(place),
            }
        )
    return shown
