"""Compares what two versions of a round hold of its events."""

from typing import NamedTuple

from ingest.model.events import Event, EventSequence, Kind, Standing
from ingest.model.records import Head


class Told(NamedTuple):
    """How far one version tells the round."""

    sequence: EventSequence | None  # None for a hand log's
    source: int
    play: list[Event]  # without what happened to the shoe

    @classmethod
    def of(cls, head: Head) -> "Told":
        steps = head.sequence.steps[1:] if head.sequence else ()
        return cls(head.sequence, head.source, [step.event for step in steps if step.event.kind <= Kind.VOID])

    @property
    def pending(self) -> bool:
        return self.sequence is not None and self.sequence.standing == Standing.PENDING

    @property
    def has_hand_log(self) -> bool:
        """Its rows go beyond its events."""
        return self.sequence is None or self.sequence.standing == Standing.PARTIAL

    def gives_way_to(self, other: "Told") -> bool:
        if self.has_hand_log or other.has_hand_log:
            return self.pending
        begins_it = self.play == other.play[: len(self.play)]
        return begins_it and (len(self.play) < len(other.play) or (self.pending and not other.pending))

    def contradicts(self, other: "Told") -> bool:
        """Settlements may come in any order, and the rows show whether they agree."""
        ours, theirs = (
            [(event.kind, event.seat, event.amount) for event in play if event.kind < Kind.SETTLE]
            for play in (self.play, other.play)
        )
        return any(one != two for one, two in zip(ours, theirs, strict=False))


def sequence_of_both(old: Told, new: Told, source: int, new_wins: bool) -> EventSequence | None:
    """The fuller sequence, as it is kept with a round from the file `source`."""

    def fullness(told: Told) -> tuple[int, bool, int]:
        if told.sequence is None:
            return -1, False, 0
        return len(told.play), told.sequence.standing == Standing.WHOLE, len(told.sequence.steps)

    kept, other = (new, old) if new.sequence and (new_wins or fullness(new) > fullness(old)) else (old, new)
    sequence = kept.sequence
    if sequence is None:
        return None
    if other.sequence and other.sequence.shoe.shuffled and not sequence.shoe.shuffled:
        seen = other.sequence.shoe  # only the other saw the shuffle
        sequence = sequence._replace(shoe=seen._replace(left=sequence.shoe.left or seen.left))
    if kept.pending and other.has_hand_log:
        sequence = sequence._replace(standing=Standing.PARTIAL)
    return sequence if kept.source == source else sequence.from_file(kept.source)
