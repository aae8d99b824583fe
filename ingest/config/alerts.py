"""The casino file's `[alerts]` section."""

from decimal import Decimal
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from ingest.rules.house_rules import Amount, Settings

Severity = Literal["low", "medium", "high"]

# Every kind with its usual severity, in the order of the queue.
KINDS: dict[str, Severity] = {
    "collusion": "high",
    "false-shuffle": "high",
    "card-foreknowledge": "high",
    "hole-card-play": "high",
    "team-play": "high",
    "card-counter": "high",
    "wrong-rules": "high",
    "missing-cards": "high",
    "ledger-variance": "medium",
    "error-prone-dealer": "medium",
    "log-gap": "medium",
    "hold-outlier": "medium",
    "mispay": "low",
    "procedure": "low",
}


def _number(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        raise ValueError("should be a number")
    return float(value)


Number = Annotated[float, BeforeValidator(_number), Field(allow_inf_nan=False)]


def web_address(url: str) -> str:
    parts = urlsplit(url)
    plain = url.isascii() and url.isprintable() and " " not in url and parts.username is None
    if not (plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError("should be an http:// or https:// address, with no spaces or user name")
    return url


class Webhook(Settings):
    url: Annotated[str, AfterValidator(web_address)] = Field(description="Where to post each alert, as JSON.")
    severity: Severity = Field("high", description="The least severity that is announced.")
    secret_env: str | None = Field(None, description="An environment variable holding a key to sign each post with.")
    timeout: Number = Field(3, gt=0, le=60, description="Seconds to wait for an answer.")
    attempts: int = Field(12, ge=1, le=100, description="Tries before a delivery is given up.")


class AlertSettings(Settings):
    false_alarms: Number = Field(
        0.05, gt=0, lt=1, description="The chance allowed that an honest month names anyone on the floor."
    )
    medium_amount: Amount = Field(Decimal("200.00"), description="A mispay alert of this much is at least medium.")
    high_amount: Amount = Field(Decimal("1000.00"), description="A mispay or ledger variance of this much is high.")
    collusion_errors: int = Field(3, ge=2, description="The fewest overpaid rounds that can name a pair.")
    error_ratio: Number = Field(2, ge=1, description="Up to this many times the floor's error rate is ordinary.")
    counter_spread: Number = Field(2, gt=1, description="The least spread of bets that is tested against the count.")
    wrong_rules_rounds: int = Field(5, ge=3, description="The fewest rounds that can show a table's rules are wrong.")
    wrong_rules_share: Number = Field(
        0.8, ge=0.8, le=1, description="The share of rounds where the rule matters that must follow the other rule."
    )
    missing_cards_chance: Number = Field(
        1e-6, gt=0, lt=1, description="The chance allowed, for each table and day, of calling a full shoe short."
    )
    luck_band: Number = Field(
        4, gt=0, description="Standard deviations of luck that a table's day or month may show. Large floors get more."
    )
    hold_points: Number = Field(
        3, gt=0, description="The fixed test: points of hold that a month may be from its base."
    )
    ledger_amount: Amount = Field(Decimal("0.01"), description="The least difference in a tray that raises an alert.")
    missing_rounds: int = Field(1, ge=1, description="The fewest missing round numbers in a day that raise an alert.")
    gap_minutes: int = Field(
        120, ge=15, description="Minutes with no round that count as a gap, where round and shoe numbers cannot tell."
    )
    severity: dict[str, Literal["low", "medium", "high", "off"]] = Field(
        default_factory=dict, description='By kind, such as { card-counter = "medium", procedure = "off" }.'
    )
    webhook: Webhook | None = None

    @field_validator("severity")
    @classmethod
    def _known_kinds(cls, severities: dict[str, str]) -> dict[str, str]:
        if unknown := [kind for kind in severities if kind not in KINDS]:
            raise ValueError(f"names the unknown kind {unknown[0]!r}; the kinds are {', '.join(KINDS)}")
        return severities
