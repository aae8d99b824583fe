"""The kinds of report, and what may be asked of each. It loads nothing heavy."""

from dataclasses import dataclass, field
from typing import NamedTuple

from analytics.scope import Scope
from ingest.errors import PitwatchError

PLACES = ("shift", "pit", "table")
FILTERS = (*PLACES, "dealer", "player")
FORMATS = {
    "pdf": "application/pdf",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
}


class Kind(NamedTuple):
    title: str
    holds: str
    filters: tuple[str, ...]
    modelled_on: str | None = None


KINDS = {
    "daily": Kind(
        "Master game sheet and daily recap",
        "Opener, fills, credits, closer, drop, win and hold by table and shift, reconciled with the hands.",
        PLACES,
        "the daily recap of 25 CFR 542.12(j)",
    ),
    "hold": Kind(
        "Hold analysis",
        "Drop, win and hold by shift, day, month and year to date against the base period, with each swing explained.",
        PLACES,
        "the analysis of table game performance in 25 CFR 542.12(i) and 542.19(b)(3)",
    ),
    "exceptions": Kind(
        "Exception report",
        "Every finding, void, conflict, correction, rejected row and rule change, with its review status.",
        FILTERS,
        "the exception reports of 25 CFR 542.12(e) and (j)",
    ),
    "dealers": Kind("Dealer report", "Error rates, and money overpaid and underpaid, by dealer.", (*PLACES, "dealer")),
    "case": Kind("Case report", "One alert or disputed round: the hands, the source lines, notes and history.", ()),
}


def is_text(text: str) -> bool:
    """A shell or a JSON body can pass half a character, which the database cannot hold."""
    return not any("\ud800" <= letter <= "\udfff" for letter in text)


@dataclass(frozen=True)
class Request:
    kind: str
    scope: Scope = field(default_factory=Scope)
    format: str = "pdf"
    alert: str | None = None
    round: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise PitwatchError(f"there is no {self.kind!r} report; choose from {', '.join(KINDS)}")
        if self.format not in FORMATS:
            raise PitwatchError(f"a report cannot be {self.format!r}; choose from {', '.join(FORMATS)}")
        for text in (self.alert, self.round, *(getattr(self.scope, name) for name in FILTERS)):
            if text and not is_text(text):
                raise PitwatchError(f"{text!a} is not valid text")
        if self.kind == "case":
            if bool(self.alert) == bool(self.round):
                raise PitwatchError("a case report is about one alert or one round; give the id of one of them")
        elif self.alert or self.round:
            raise PitwatchError(f"only a case report takes an alert or a round, not the {self.kind} report")
        elif refused := [name for name in self.filters if name not in KINDS[self.kind].filters]:
            raise PitwatchError(f"the {self.kind} report cannot be limited to one {refused[0]}")

    @property
    def filters(self) -> dict[str, str]:
        """A case ignores the scope, except to find a round by its number."""
        if self.kind == "case":
            return {"alert": self.alert} if self.alert else {"round": str(self.round)}
        return {name: value for name in FILTERS if (value := getattr(self.scope, name))}
