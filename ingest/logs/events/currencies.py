"""Each bettor's currency in an event log. A main bet names it, and the bettor's other amounts in the round need not."""

import numpy as np
import pyarrow as pa

from ingest.config.clock import Clock
from ingest.logs.events.play import Problems, find, picked
from ingest.logs.events.stream import Stream
from ingest.logs.layouts.dialect import Dialect
from ingest.logs.limits import MAX_AMOUNT_CENTS
from ingest.logs.tenders import tender_of
from ingest.model.arrow import nullable
from ingest.model.columns import NONE, Ints, filled
from ingest.model.events import Event, Kind
from ingest.model.moments import day_at
from ingest.model.money import OWN_CURRENCY, Tender, spell
from ingest.model.rounds import NO_OFFSET, Heads
from ingest.rules.events import Events

OWN = "1"  # the rate of an event that names the casino's own currency


def restated(event: Event, named_by: Event | None) -> int:
    """An event's amount in the least unit of its bettor's currency. `named_by` is the bet that names that."""
    money = named_by.money if named_by else OWN_CURRENCY
    if (event.money.code or event.rate) and event.money.code != money.code:
        own = "the casino's currency"
        raise ValueError(f"the amount is in {event.money.code or own}, but its bettor's bet is in {money.code or own}")
    units, rest = divmod((event.amount or 0) * 10**money.decimals, 10**event.money.decimals)
    if rest:
        raise ValueError(f"the amount has more than the {money.decimals} decimal places of its bettor's currency")
    return int(units)


def in_bettors_money(events: list[Event]) -> list[Event]:
    """One round's, which is known to be sound."""
    named = {(e.seat, e.spot): e for e in reversed(events) if e.kind is Kind.BET and e.money.code}
    return [
        event._replace(amount=restated(event, bet), money=bet.money)
        if event.amount is not None and (bet := named.get((event.seat, event.spot)))
        else event
        for event in events
    ]


class Currencies:
    """`events` has every amount in its bettor's own currency."""

    def __init__(self, stream: Stream, events: Events, heads: Ints, dialect: Dialect, problems: Problems) -> None:
        self.events, self._bettors, self._of_bettor = events, heads[:0], heads[:0]
        self.tenders: list[Tender | None] = []
        if all(event.money == OWN_CURRENCY for event in stream.distinct):
            return
        bets, foreign = events.where(Kind.BET), np.array([bool(event.money.code) for event in stream.distinct])
        unnamed = np.array([not (event.money.code or event.rate) for event in stream.distinct])[stream.event[bets]]
        unnamed &= foreign[stream.event[heads]][events.round[bets]]
        problems |= dict.fromkeys(
            bets[unnamed].tolist(), "the round names another currency, so each bet must name its own"
        )
        bets = bets[foreign[stream.event[bets]]]
        self._bettors, firsts = np.unique(events.hand_key(bets, 0), return_index=True)
        bets, clock, offset = bets[firsts], Clock(dialect.casino.casino), stream.utc_offset[heads]
        times = filled(
            Heads, len(heads), written=stream.written[heads], utc_offset=np.where(offset == NONE, NO_OFFSET, offset)
        )
        days = clock.gaming_days(clock.times(times))[events.round[bets]]
        cases, of_bettor = np.unique(np.column_stack([stream.event[bets], days]), axis=0, return_inverse=True)
        self._of_bettor, tenders = of_bettor, self.tenders
        for number, (bet, day) in enumerate(cases.tolist()):
            try:
                tenders.append(
                    tender_of(dialect, day_at(day), stream.distinct[bet].money.code, stream.distinct[bet].rate)
                )
            except ValueError as error:
                tenders.append(None)
                problems |= dict.fromkeys(bets[of_bettor == number].tolist(), str(error))

        places, amounts = np.flatnonzero(events.amount != NONE), events.amount.copy()
        case = picked(of_bettor, find(self._bettors, events.hand_key(places, 0)), -1)
        pairs, which = np.unique(np.column_stack([stream.event[places], case]), axis=0, return_inverse=True)
        units = np.zeros(len(pairs), np.int64)
        for number, (event, own) in enumerate(pairs.tolist()):
            try:
                amount = restated(stream.distinct[event], stream.distinct[cases[own, 0]] if own >= 0 else None)
                tender = tenders[own] if own >= 0 else None
                if abs(amount) * max(tender.cents_each if tender else 1, 1) > MAX_AMOUNT_CENTS:
                    raise ValueError(f"the amount is worth more than the limit of {spell(MAX_AMOUNT_CENTS)}")
                units[number] = amount
            except ValueError as error:
                problems |= dict.fromkeys(places[which == number].tolist(), str(error))
        amounts[places] = units[which]
        self.events = events._replace(amount=amounts)

    def of(self, bettors: Ints) -> pa.Array:
        """For each key of a hand 0, its place in `tenders`; null for the casino's own currency."""
        places = find(self._bettors, bettors)
        return nullable(picked(self._of_bettor, places, 0), places >= 0)
