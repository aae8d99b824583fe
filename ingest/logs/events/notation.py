"""Reads one event from its JSON members."""

from collections.abc import Callable
from typing import Any, TypeVar

import pyarrow as pa

from ingest.config.currencies import decimals_of
from ingest.logs.events.currencies import OWN
from ingest.logs.formats.records import safe_text
from ingest.logs.layouts.dialect import Dialect
from ingest.logs.layouts.sheets import shown
from ingest.logs.limits import MAX_LABEL_LENGTH, MAX_SPOT
from ingest.logs.tenders import money_of, read_rate
from ingest.logs.values.amounts import Currency
from ingest.logs.values.cards import read_cards
from ingest.logs.values.empty import NESTED, is_empty, is_nested
from ingest.logs.values.notation import read_position
from ingest.model.events import DEALER, WAGERS, Event, Kind
from ingest.model.money import OWN_CURRENCY, Denomination

KEYS = frozenset(
    {"time", "table", "event", "shoe", "card", "round", "dealer", "seat", "amount", "player", "spot", "wager", "to"}
    | {"hand", "action", "net", "reason", "currency", "rate"}
)
_KINDS = {kind.word: kind for kind in Kind if kind < Kind.LOST} | {"cut_card": Kind.CUT_CARD, "cut card": Kind.CUT_CARD}

BLANK = Event(Kind.BROKEN)  # a line that says nothing; told by identity
PROBLEM = "?problem"  # the key under which a layout passes on why it could not read the event's line
FOREIGN = "foreign"  # the `what` of a broken card or action, which may be sound in another game

Members = dict[str, object]  # of a line's JSON object, as the log wrote them
T = TypeVar("T")


class _ForeignError(ValueError):
    """A card or action that blackjack does not have."""


def broken(kind: Kind | None, problem: str) -> Event:
    """A broken `round` still ends the round before it, and a broken shuffle or burn leaves the shoe in doubt."""
    if kind is not Kind.ROUND:
        kind = Kind.LOST if kind in (None, Kind.SHUFFLE, Kind.BURN, Kind.LOST) else Kind.BROKEN
    return Event(kind, problem=problem)


def kind_of(members: Members) -> Kind | None:
    return _KINDS.get(safe_text(members.get("event")).strip().lower())


class EventNotation:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._finest = max((decimals_of(*each) for each in dialect.casino.currencies.items()), default=0)
        self._known: dict[tuple[object, str], Any] = {}

    def read(self, members: Members) -> Event:
        kind = kind_of(members)
        if PROBLEM in members:
            return broken(kind, safe_text(members[PROBLEM]))
        if kind is None:
            word = safe_text(members.get("event"))
            return broken(Kind.BROKEN, f"unknown event {shown(word)}") if word else broken(None, "event is missing")
        try:
            return self._event(kind, members)
        except ValueError as error:
            foreign = isinstance(error, _ForeignError) and kind is not Kind.BURN
            return broken(kind, str(error))._replace(what=FOREIGN * foreign)

    def _event(self, kind: Kind, members: Members) -> Event:
        value, needed = self._value, self._needed
        if kind is Kind.ROUND:
            money = money_of(self.dialect, *_named_money(members)) or OWN_CURRENCY
            return Event(kind, name=value(members, "dealer", _label) or "", money=money)
        if kind is Kind.SHUFFLE:
            return Event(kind, name=value(members, "shoe", _label) or "")
        if kind is Kind.VOID:
            return Event(kind, name=value(members, "reason", _plain) or "no reason given")
        if kind is Kind.BURN:
            return Event(kind, what=value(members, "card", _card) or "?")
        if kind is Kind.CUT_CARD:
            return Event(kind)
        hand = value(members, "hand", read_position) or 0
        if kind is Kind.CARD:
            seat = needed(members, "to", _recipient)
            return Event(kind, seat, hand if seat != DEALER else 0, needed(members, "card", _card))
        seat, spot = needed(members, "seat", read_position), value(members, "spot", _spot) or 1
        if kind is Kind.ACTION:
            if value(members, "action", self._is_ignored):
                return BLANK
            action = needed(members, "action", self._action)
            event = Event(kind, seat, hand, action, spot=spot)
            return self._with_amount(event, members, "amount") if action in ("double", "split") else event
        wager = value(members, "wager", _wager) or "main"
        key, player = ("net", "") if kind is Kind.SETTLE else ("amount", value(members, "player", _label) or "")
        event = self._with_amount(Event(kind, seat, hand, wager, None, player, spot), members, key)
        if event.amount is None:
            raise ValueError(f"the {kind.word} event has no {key}")
        return event

    def _with_amount(self, event: Event, members: Members, key: str) -> Event:
        currency, rate = _named_money(members)
        if currency and (money := money_of(self.dialect, currency, rate)):
            return self._in_money(event, members, key, money)._replace(rate=rate and str(read_rate(rate)))
        try:
            own = self._value(members, key, self.dialect.amounts.cents if key == "net" else self.dialect.amounts.wager)
        except ValueError:
            if currency or self._finest <= OWN_CURRENCY.decimals:
                raise
            return self._in_money(event, members, key, Denomination("", self._finest))  # its bet may name another
        return event._replace(amount=own, rate=OWN if currency and self.dialect.casino.currencies else "")

    def _in_money(self, event: Event, members: Members, key: str, money: Denomination) -> Event:
        def read(text: str) -> int | None:
            units = self.dialect.amounts.units(
                text, money.decimals, Currency(money.code) if money.code else self.dialect.currency
            )
            if units is not None and units < 0 and key != "net":
                raise ValueError("is below zero")
            return units

        return event._replace(amount=self._value(members, key, read), money=money)

    def _value(self, members: Members, key: str, read: Callable[[str], T]) -> T | None:
        if members.get(key) is None:
            return None
        text = safe_text(members[key]).strip()
        if (read, text) not in self._known:
            if len(self._known) > 100_000:
                self._known.clear()
            try:
                self._known[read, text] = read(text)
            except ValueError as error:
                raise type(error)(f"{key} {shown(text)} {error}") from None
        value: T = self._known[read, text]
        return value

    def _needed(self, members: Members, key: str, read: Callable[[str], T | None]) -> T:
        value = self._value(members, key, read)
        if value is None or value == "":
            raise ValueError(f"the {safe_text(members['event']).strip().lower()} event has no {key}")
        return value

    def _is_ignored(self, text: str) -> bool:
        """A layout may say that a vendor's word is no action of ours."""
        return not is_empty(text) and not self._action(text)

    def _action(self, text: str) -> str:
        try:
            action = self.dialect.actions.read(text)
        except ValueError:
            raise _ForeignError("is an unknown action; a layout in the casino file can define it") from None
        if " " in action:
            raise ValueError("is more than one action")
        return action


def _named_money(members: Members) -> tuple[str, str]:
    return _plain(safe_text(members.get("currency")).strip()), _plain(safe_text(members.get("rate")).strip())


def _label(text: str) -> str:
    if len(text) > MAX_LABEL_LENGTH:
        raise ValueError(f"is over {MAX_LABEL_LENGTH} characters")
    return _plain(text)


def _plain(text: str) -> str:
    if is_nested(text):
        raise ValueError(NESTED)
    return "" if is_empty(text) else text


def _card(text: str) -> str:
    cards, causes = read_cards(pa.array([text]))
    card: str = cards[0].as_py()
    if causes or " " in card:
        raise _ForeignError("is not a card, such as 'AS', '10H' or '7'")
    return card


def _spot(text: str) -> int | None:
    return read_position(text, MAX_SPOT)


def _recipient(text: str) -> int | None:
    try:
        return DEALER if text.lower() == "dealer" else read_position(text)
    except ValueError:
        raise ValueError('is neither a seat number nor "dealer"') from None


def _wager(text: str) -> str:
    return text.lower() if text.lower() in WAGERS else _label(text).removeprefix("side_")
