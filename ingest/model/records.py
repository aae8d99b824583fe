"""One round as plain Python, for the rare one that needs a closer look. None was not recorded."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypedDict

import pyarrow as pa

from ingest.model.cards import Action
from ingest.model.columns import offsets_of
from ingest.model.events import EventSequence
from ingest.model.hands import Noted
from ingest.model.money import Tender
from ingest.model.names import Names
from ingest.model.rounds import RoundSet
from ingest.model.sequences import sequence_records, sequences_of
from ingest.model.tables import Arrays, Tables, rounds_from, tables_of

_NOT_LOGGED = bytes([Action.NOT_LOGGED])


class Head(NamedTuple):
    table: str | None
    round: str
    written: int
    utc_offset: int | None
    timed: bool
    dealer: str | None
    shoe: str | None
    dealer_cards: bytes
    void: str | None
    doubt: str | None
    lacks: int | None
    sequence: EventSequence | None
    source: int
    sheet: str | None
    line: int
    round_id: int


class SideWager(NamedTuple):
    name: str
    bet: int
    net: int | None


class Hand(NamedTuple):
    seat: int
    spot: int
    hand: int
    player: str | None
    currency: Tender | None
    bet: int
    stake: int | None
    cards: bytes
    actions: bytes | None
    net: int | None
    is_payout: bool
    unchecked: bool
    insurance: int | None
    insurance_net: int | None
    tip: int | None
    tip_net: int | None
    promo: int | None
    adjustment: int | None
    result: int | None
    free: int | None
    side_bets: tuple[SideWager, ...] | None
    second_card: int | None
    noted: int
    source: int
    sheet: str | None
    line: int
    span: int
    problem: str | None

    @property
    def numbered(self) -> bool:
        return bool(self.noted & Noted.HAND_NUMBER)

    @property
    def splits(self) -> int:
        return (self.actions or b"").count(Action.SPLIT)


class Round(NamedTuple):
    head: Head
    hands: list[Hand]


class Rejected(TypedDict):
    """A rejection, as it is shown."""

    file: str
    line: int
    reason: str
    sheet: str | None
    lines: list[int]


class Rejection(NamedTuple):
    """A round, or a ledger's row, that cannot be taken."""

    source: int
    sheet: str | None
    line: int
    reason: str
    lines: list[int]  # every row of the round
    span: int  # how many of the file's lines they account for
    table: str | None
    round: str | None

    @classmethod
    def of(cls, head: Head, hands: Sequence[Hand], culprit: Hand, reason: str) -> "Rejection":
        lines, span = sorted({hand.line for hand in hands}), sum(hand.span for hand in hands)
        return cls(culprit.source, culprit.sheet, culprit.line, reason, lines, span, head.table or None, head.round)

    def shown(self, file: str) -> Rejected:
        return Rejected(file=file, line=self.line, reason=self.reason, sheet=self.sheet, lines=self.lines)


def records_of(rounds: RoundSet) -> list[Round]:
    names, (heads, hands, sides) = rounds.names, map(_lists, tables_of(rounds))
    wagers = list(map(SideWager._make, _rows(sides, SideWager._fields)))
    heads["sequence"] = sequence_records(rounds.sequences, names) if rounds.sequences else [None] * len(rounds)
    hands |= {
        "player": [names.players[number or 0] for number in hands["player"]],
        "currency": [names.tenders[number or 0] for number in hands["currency"]],
        "actions": [None if actions == _NOT_LOGGED else actions for actions in hands["actions"]],
        "side_bets": [tuple(wagers[a:b]) or None for a, b in pairwise(rounds.sides.sides_at.tolist())],
    }
    listed = list(map(Hand._make, _rows(hands, Hand._fields)))
    bounds = pairwise(rounds.first_hand.tolist())
    return [
        Round(Head._make(head), listed[a:b]) for head, (a, b) in zip(_rows(heads, Head._fields), bounds, strict=True)
    ]


def rounds_of(records: Sequence[Round], names: Names) -> RoundSet:
    if not records:
        return RoundSet.empty(names)
    listed = [hand for record in records for hand in record.hands]
    hands = _columns(listed, Hand._fields)
    hands["currency"] = names.tenders.numbers(hands["currency"])
    hands["actions"] = [_NOT_LOGGED if actions is None else actions for actions in hands["actions"]]
    wagers = [sides or () for sides in hands.pop("side_bets")]
    heads = _columns([record.head for record in records], Head._fields)
    logged = heads.pop("sequence")
    sequences = sequences_of(logged, names) if any(logged) else None
    sides = _columns([wager for own in wagers for wager in own], SideWager._fields)
    tables = Tables(*({name: pa.array(each) for name, each in part.items()} for part in (heads, hands, sides)))
    first_hand = offsets_of([len(record.hands) for record in records])
    return rounds_from(tables, first_hand, offsets_of(list(map(len, wagers))), sequences, names)


def _lists(arrays: Arrays) -> dict[str, list[Any]]:
    return {name: column.to_pylist() for name, column in arrays.items()}


def _rows(columns: dict[str, list[Any]], names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(columns[name] for name in names), strict=True)


def _columns(rows: Sequence[tuple[Any, ...]], names: Sequence[str]) -> dict[str, Any]:
    return {name: [row[place] for row in rows] for place, name in enumerate(names)}
