"""Carries on from where a table's last file stopped, which may be mid-round or mid-shoe."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ingest.logs.events.shoe import PLAY, TableState
from ingest.model.events import DEALER, MILLISECOND, EventSequence, Kind, ShoeState, Standing, Step
from ingest.model.moments import SECOND
from ingest.model.records import records_of
from ingest.model.rounds import RoundSet


class LastRound(NamedTuple):
    """A table's latest round from an event log."""

    sequence: EventSequence
    shoe: str | None
    round: str
    written: int
    source: int


Earlier = Callable[[str, int], LastRound | None]  # given a table, and a time as written that it is not after

MINUTE = 60 * SECOND
LONGEST_PAUSE = 10 * MINUTE  # between two files, where round numbers cannot show that none is missing
LONGEST_IDLE = 12 * 60 * MINUTE  # of a shuffled shoe
_CLOCK_CHANGE = 15 * MINUTE  # clocks move by a multiple of this


class Opening(NamedTuple):
    """How a table's events begin in a file."""

    steps: list[Step]  # before its first `round` event
    round: str | None
    begins: int | None  # that round's time


class Carried(NamedTuple):
    round: str
    steps: list[Step]  # less any that the file repeats
    before: TableState
    was_pending: bool


def carried_on(earlier: Earlier, table: str, opening: Opening) -> Carried | None:
    """The round that the file continues. None where events may be missing in between: nothing is guessed."""
    first = opening.steps[0].written if opening.steps else opening.begins or 0
    head = earlier(table, first)
    if head and head.round == opening.round and abs(head.written - (opening.begins or 0)) < LONGEST_PAUSE:
        head = earlier(table, head.written - 1)  # the file holds that round itself
    if head is None:
        return None
    stored, was_pending = list(head.sequence.from_file(head.source).steps), head.sequence.standing != Standing.WHOLE
    carried = Carried(head.round, stored, TableState.before(head.sequence, head.shoe), was_pending)
    if repeated := _repeated_from(stored, opening.steps):
        return carried._replace(steps=stored[:repeated])

    plays = [step.event for step in opening.steps if step.event.kind in PLAY]
    pause, jump = first - stored[-1].written, _jump(head.round, opening.round)
    if plays and pause <= -MILLISECOND and jump != 1:
        return None
    if not carried.was_pending and any(play.kind <= Kind.ACTION and play.seat != DEALER for play in plays):
        return None  # they belong to a later round
    if jump is not None and jump > 1:
        if pause > MINUTE or (plays and not carried.was_pending):
            return None
        if not plays:  # a missing round may have had a shuffle, so keep only the shoe's name
            return Carried(head.round, [], _after_a_hole(stored, carried.before, first), False)
    shuffles = any(step.event.kind is Kind.SHUFFLE for step in (*stored[-3:], *opening.steps))
    return carried if jump == 1 or pause <= LONGEST_PAUSE or (shuffles and not plays and pause < LONGEST_IDLE) else None


def _after_a_hole(stored: list[Step], before: TableState, now: int) -> TableState:
    names = [before.shoe, *(step.event.name or None for step in stored if step.event.kind is Kind.SHUFFLE)]
    return TableState(names[-1], ShoeState(now), before.habits)


def _repeated_from(stored: list[Step], steps: list[Step]) -> int | None:
    """Where in the stored round the file's first events lie, if the two files overlap."""

    def same(old: Step, new: Step) -> bool:
        apart = (old.written - new.written + MILLISECOND) % _CLOCK_CHANGE
        return old.event._replace(hand=0) == new.event._replace(hand=0) and apart < 2 * MILLISECOND

    for start in range(1, len(stored) if steps else 0):
        # Two burns in one second look alike, and to miss one would be a false finding.
        if all(map(same, stored[start:], steps)) and any(step.event.kind is not Kind.BURN for step in stored[start:]):
            return start
    return None


def _jump(before: str, after: str | None) -> int | None:
    first, second = (re.search(r"[0-9]{1,18}$", name or "") for name in (before, after))
    return int(second[0]) - int(first[0]) if first and second else None


class Memory:
    """Stands in for the database when several files are audited together."""

    def __init__(self) -> None:
        self._heads: dict[str, list[LastRound]] = {}

    def watching(self, batches: Iterable[RoundSet]) -> Iterator[RoundSet]:
        """Passes one file's rounds on, and remembers each table's last."""
        last: dict[str, LastRound] = {}
        for rounds in batches:
            places = np.flatnonzero(rounds.from_events)[::-1]
            latest = places[np.unique(rounds.heads.table[places], return_index=True)[1]]
            for head, _ in records_of(rounds.take(latest)) if len(latest) else ():
                assert head.sequence
                last[head.table or ""] = LastRound(head.sequence, head.shoe, head.round, head.written, head.source)
            yield rounds
        for table, round_ in last.items():
            self._heads.setdefault(table, []).append(round_)

    def earlier(self, table: str, written: int) -> LastRound | None:
        heads = [head for head in reversed(self._heads.get(table, [])) if head.written <= written]
        return max(heads, key=lambda head: head.written, default=None)
