"""Which part of the floor a question is about."""

from dataclasses import dataclass, fields
from datetime import date
from typing import Any

from ingest.errors import PitwatchError


@dataclass(frozen=True)
class Scope:
    """An empty field means all. The days are gaming days, both included."""

    first_day: date | None = None
    last_day: date | None = None
    shift: str | None = None
    pit: str | None = None
    table: str | None = None
    dealer: str | None = None
    player: str | None = None

    def __post_init__(self) -> None:
        if self.first_day and self.last_day and self.first_day > self.last_day:
            raise PitwatchError(f"the period starts on {self.first_day}, after it ends on {self.last_day}")

    @classmethod
    def of(
        cls, first_day: date | str | None = None, last_day: date | str | None = None, **names: str | None
    ) -> "Scope":
        """From what a user typed."""
        return cls(as_day(first_day), as_day(last_day), **{key: name or None for key, name in names.items()})

    def where(self, without: tuple[str, ...] = ()) -> tuple[str, dict[str, Any]]:
        """An SQL condition and its named parameters. `without` lists fields that the source has no column for."""
        given = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) and f.name not in without}
        tests = {"first_day": "gaming_day >=", "last_day": "gaming_day <="}
        conditions = [tests.get(name, f'"{name}" =') + f" ${name}" for name in given]
        return " AND ".join(conditions) or "true", given


def as_day(day: date | str | None) -> date | None:
    if isinstance(day, date):
        return date(day.year, day.month, day.day)
    try:
        return date.fromisoformat(day) if day else None
    except ValueError:
        raise PitwatchError(f"{day!r} is not a day; write it like 2026-03-16") from None
