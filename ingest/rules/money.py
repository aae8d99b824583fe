"""Money is whole cents inside Pitwatch, and a two-place Decimal outside."""

from decimal import Decimal

MAX_CENTS = 10**14 - 1  # leaves room to multiply by any payout ratio in 64 bits


def to_cents(amount: Decimal) -> int:
    return int(amount.scaleb(2))


def from_cents(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def spell(cents: int) -> str:
    return f"{from_cents(cents):,}"
