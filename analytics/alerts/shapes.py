"""An alert, its evidence and its history, as pages, commands and reports get them."""

from datetime import date, datetime
from decimal import Decimal
from typing import TypedDict

WAITING = ("open", "acknowledged")
CLOSED = ("confirmed", "dismissed")


class Alert(TypedDict):
    id: str
    kind: str
    severity: str
    status: str
    table: str | None
    dealer: str | None
    player: str | None
    amount: Decimal | None
    message: str
    title: str
    test: str
    seat: int | None
    first_day: date
    last_day: date
    chance: float | None
    assignee: str | None
    recovered: Decimal | None
    stands: bool
    raised_at: datetime
    updated_at: datetime
    others: list[str]  # more players that it names, such as a team's spotter
    version: int
    news: str | None  # new or new-evidence


class HistoryEntry(TypedDict):
    alert_id: str
    at: datetime
    who: str
    action: str
    status: str
    assignee: str | None
    recovered: Decimal | None
    note: str | None


class _Citation(TypedDict):
    round_id: str
    finding_id: str | None
    table: str | None
    round: str | None
    dealer: str | None
    seat: int | None
    player: str | None
    message: str | None


class Cited(_Citation):
    """A round as evidence, in the form that is stored as JSON."""

    time: str | None
    amount: str | None


class CitedRound(_Citation):
    time: datetime | None
    amount: Decimal | None
    review: str | None


class Series(TypedDict):
    name: str
    role: str
    y: list[float | None]


class Chart(TypedDict):
    title: str
    x_title: str
    y_title: str
    x: list[str]
    series: list[Series]


class ShownShoe(TypedDict):
    shoe: str | None
    round_id: str
    cards: list[str]  # in the order dealt
    matched: list[int]  # the places in `cards` that the other shoe shares


class ShoePair(TypedDict):
    """Two shoes to show side by side."""

    table: str
    dealer: str | None
    cards: int  # how many matched
    earlier: ShownShoe
    later: ShownShoe


class AlertDetail(Alert):
    figures: dict[str, str]
    chart: Chart | None
    shoes: list[ShoePair]
    rounds: list[CitedRound]
    rounds_total: int
    history: list[HistoryEntry]
    related: list[Alert]
    explains: list[Alert]  # those that are decided with it


class AlertCounts(TypedDict):
    total: int
    low: int
    medium: int
    high: int
    recovered: Decimal


class Raised(TypedDict):
    id: str
    kind: str
    severity: str
    title: str
    event: str  # raised, reopened, returned or new-evidence
