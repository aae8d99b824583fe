"""Keeps count of what an audit could not check, so that no findings never passes for all clear."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np

from ingest.model.columns import Column, Mask
from ingest.model.verdicts import Status
from ingest.rounds.judging import Judged
from ingest.rules.batch import Gap
from ingest.rules.catalogue import GAPS
from ingest.rules.house_rules import HouseRules
from ingest.rules.unchecked import NO_ACTIONS as NO_ACTIONS
from ingest.rules.unchecked import log_is_to_blame, unchecked_rounds

VOID = "void rounds are counted, and not judged"
OTHER_GAME = "the table is set to audit = false: its money counts, and nothing is judged"
NO_SHOE = "no shoe column: card counts were checked within rounds only"
NO_PENETRATION = "no penetration in the casino file: dealing past the cut card was not checked"
NO_ORDER = "a hand log has no order of play: late bets, dealing order and burns were not checked"
NO_SHUFFLE = "the event log does not show the shoe's shuffle: card counts were checked within rounds only"
NO_BURN = "no burn in the casino file: the cards burned after a shuffle were not checked"
LOST_LINE = "a line that could not be read may belong to the round"
TWO_SHOES = "the cards were shuffled during the round, so it was left out of the card counts"
PENDING = "the log ends before the round is settled: it is pending, and not yet counted"


class NotChecked(TypedDict):
    """One reason, with the first place where it applies."""

    reason: str
    rounds: int
    file: str
    line: int


@dataclass
class _Seen:
    source: int
    line: int
    rounds: int = 0


@dataclass
class Unchecked:
    """What could not be checked: for each reason, in how many rounds, and where first."""

    reasons: dict[str, _Seen] = field(default_factory=dict)
    judged: int = 0  # rounds

    @property
    def blame(self) -> str | None:
        """What a summary says first, if the log has more misdeals than any table makes."""
        misdealt = self.reasons.get(GAPS[Gap.MISDEAL])
        return log_is_to_blame(misdealt.rounds if misdealt else 0, self.judged)

    def add(self, judged: Judged) -> None:
        count_unchecked(judged, np.zeros(len(judged.rounds), np.int64), {0: self})

    def add_pending(self, judged: Judged) -> None:
        _note(PENDING, judged, judged.pending, np.zeros(len(judged.rounds), np.int64), {0: self})

    def listed(self, file_of: Callable[[int], str]) -> list[NotChecked]:
        return [
            NotChecked(reason=reason, rounds=seen.rounds, file=file_of(seen.source), line=seen.line)
            for reason, seen in self.reasons.items()
        ]


def count_unchecked(judged: Judged, owner: Column, counts: Mapping[int, Unchecked]) -> None:
    """`owner` says which of the counts each round goes to."""
    checked = judged.batch.rounds.judged & ~judged.incomplete
    for reason, rounds in _reasons(judged, checked):
        _note(reason, judged, rounds, owner, counts)
    for own, rounds in zip(*np.unique(owner[checked], return_counts=True), strict=True):
        counts[own].judged += int(rounds)


def _note(reason: str, judged: Judged, rounds: Mask, owner: Column, counts: Mapping[int, Unchecked]) -> None:
    heads, places = judged.rounds.heads, np.flatnonzero(rounds)
    places = places[np.argsort(owner[places], kind="stable")] if len(counts) > 1 else places
    for some in filter(len, np.split(places, np.flatnonzero(np.diff(owner[places])) + 1)):
        first = some[np.argmin(heads.source[some].astype(np.int64) << 40 | heads.line[some])]
        seen = _Seen(int(heads.source[first]), int(heads.line[first]))
        counts[owner[first]].reasons.setdefault(reason, seen).rounds += len(some)


def _reasons(judged: Judged, checked: Mask) -> Iterator[tuple[str, Mask]]:
    heads, batch = judged.rounds.heads, judged.batch
    yield from unchecked_rounds(batch, judged.verdicts, checked)
    yield VOID, judged.statuses == Status.VOID.value
    yield OTHER_GAME, judged.statuses == Status.OTHER_GAME.value
    for doubt in np.unique(heads.doubt[heads.doubt != 0]).tolist():
        yield judged.rounds.names.labels[doubt] or "", heads.doubt == doubt

    def where_rules(test: Callable[[HouseRules], bool]) -> Mask:
        return checked & np.array([test(rules) for rules in batch.rule_sets], bool)[batch.rounds.rule_set]  # type: ignore[no-any-return]

    from_shoe, has_shoe = where_rules(lambda rules: rules.shuffle == "shoe"), heads.shoe != 0
    no_order = checked & ~judged.rounds.from_events
    yield NO_SHOE, from_shoe & ~has_shoe & no_order
    yield NO_PENETRATION, from_shoe & has_shoe & no_order & where_rules(lambda rules: rules.penetration is None)
    yield NO_ORDER, no_order
    if order := judged.order:
        yield PENDING, judged.pending
        yield NO_SHUFFLE, from_shoe & ~has_shoe & ~no_order & (order.sequences.shuffled == 0)
        yield NO_BURN, from_shoe & order.sequences.after_shuffle & where_rules(lambda rules: rules.burn is None)
        yield LOST_LINE, checked & order.lost_a_line
        yield TWO_SHOES, checked & order.shuffled_mid_round
