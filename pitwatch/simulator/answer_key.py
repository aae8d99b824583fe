"""What an audit of a simulated floor must find, and the stories behind it."""

import json
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any


@dataclass(frozen=True, slots=True)
class ExpectedFinding:
    table: str
    round: str
    time: str
    dealer: str
    code: str
    seat: int | None
    spot: int | None
    hand: int | None
    player: str | None
    wager: str | None
    amount: Decimal | None
    corrected: bool
    cause: str  # the fault or story that planted it
    logs: tuple[str, ...]  # the files that show it


@dataclass(slots=True)
class StoryKey:
    """A story and who is in it. Hands are those of its player, or else its dealer, or else its table."""

    kind: str  # the alert that it should raise, unless it is innocent
    from_day: str
    innocent: bool = False
    table: str | None = None
    dealer: str | None = None
    player: str | None = None
    details: dict[str, Any] = field(default_factory=dict)  # free JSON, which differs with each kind of story
    hands: int = 0
    hands_together: int = 0  # the player's hands that the story's dealer dealt
    hand_times: list[str] = field(default_factory=list)  # as the log writes them; only for a player or dealer

    def count(self, hands: int, time: str, dealer: str) -> None:
        self.hands += hands
        self.hand_times += [time] * hands
        if self.player and dealer == self.dealer:
            self.hands_together += hands


@dataclass(slots=True)
class Totals:
    """What one log holds. `rounds` and `hands` include the void ones; `win` is the house's."""

    rounds: int = 0
    hands: int = 0
    void_rounds: int = 0
    win: Decimal = Decimal("0.00")


@dataclass
class AnswerKey:
    seed: int
    files: list[str] = field(default_factory=list)
    totals: dict[str, Totals] = field(default_factory=dict)  # by log
    ledger_win: Decimal = Decimal("0.00")
    drop: Decimal = Decimal("0.00")  # the statistical drop
    stories: list[StoryKey] = field(default_factory=list)
    findings: list[ExpectedFinding] = field(default_factory=list)

    def findings_in(self, log: str) -> list[ExpectedFinding]:
        return [finding for finding in self.findings if log in finding.logs]

    def as_text(self) -> str:
        """JSON, with each story and finding on a line of its own."""
        parts = []
        for name, value in ({"simulated": True} | asdict(self)).items():
            if name in ("stories", "findings") and isinstance(value, list) and value:
                text = "[\n" + ",\n".join(f"  {json.dumps(entry, default=str)}" for entry in value) + "\n ]"
            else:
                text = json.dumps(value, default=str)
            parts.append(f' "{name}": {text}')
        return "{\n" + ",\n".join(parts) + "\n}\n"
