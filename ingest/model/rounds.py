"""Rounds in columns: what each round's rows share, and its hands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ingest.model.columns import (
    Column,
    Ints,
    Mask,
    changes,
    filled,
    is_run,
    joined,
    joined_offsets,
    members,
    offsets_of,
    owners,
    sliced,
    taken,
)
from ingest.model.events import Sequences
from ingest.model.hands import Entries, Hands, SideWagers
from ingest.model.ids import round_ids
from ingest.model.names import Names

NO_OFFSET = -(2**31)  # the time is the casino's local time


class Heads(NamedTuple):
    """What the rows of each round share. Table, dealer, shoe, void, doubt and sheet are labels."""

    table: Column = np.int32(0)
    round_key: Column = np.uint64(0)  # the hash of `round`
    number: Column = np.int64(-1)  # the digits that `round` ends with
    written: Column = np.int64(0)  # on the clock as the log wrote it
    utc_offset: Column = np.int32(NO_OFFSET)  # seconds
    timed: Column = np.True_  # false if the log gave only a gaming day
    dealer: Column = np.int32(0)
    shoe: Column = np.int32(0)
    void: Column = np.int32(0)
    doubt: Column = np.int32(0)  # why the layout cannot show whether this round was right
    lacks: Column = np.int8(0)  # bits of Lacks
    source: Column = np.int32(0)
    sheet: Column = np.int32(0)
    line: Column = np.int64(0)
    round_id: Column = np.int64(0)
    round_at: Column = np.int64(0)
    round: Column = np.uint8(0)  # its name, as UTF-8
    dealer_at: Column = np.int64(0)
    dealer_cards: Column = np.uint8(0)


@dataclass(frozen=True)
class RoundSet:
    """Whole rounds; or, straight from a reader, runs of rows that may be only parts of rounds."""

    names: Names
    heads: Heads
    first_hand: Ints  # one longer than the rounds
    hands: Hands
    entries: Entries
    sides: SideWagers
    sequences: Sequences | None  # None saves the work where no round came from an event log

    def __len__(self) -> int:
        return len(self.first_hand) - 1

    @property
    def hand_count(self) -> int:
        return int(self.first_hand[-1])

    @cached_property
    def round_of_hand(self) -> Ints:
        return owners(self.first_hand)

    @cached_property
    def hand_of_side(self) -> Ints:
        return owners(self.sides.sides_at)

    @cached_property
    def opens_spot(self) -> Mask:
        """For each hand, whether it is its bettor's first: the one that holds the original bet."""
        return changes(self.round_of_hand, self.hands.seat, self.hands.spot)

    @property
    def from_events(self) -> Mask:
        return np.diff(self.sequences.events_at) > 0 if self.sequences else np.zeros(len(self), bool)

    def sum_by_round(self, of_hands: Column) -> Ints:
        sums: Ints = np.diff(offsets_of(of_hands)[self.first_hand])
        return sums

    def with_heads(self, **columns: Column) -> Self:
        return replace(self, heads=self.heads._replace(**columns))

    def with_ids(self) -> Self:
        heads, labels = self.heads, self.names.labels
        offset = np.where(heads.utc_offset == NO_OFFSET, 0, heads.utc_offset)
        hashes = labels.hashes(heads.table), heads.round_key, labels.hashes(heads.shoe)
        return self.with_heads(round_id=round_ids(heads.written, offset, heads.timed, *hashes))

    def regrouped(self, rounds: Ints, first_hand: Ints, rows: Ints) -> "RoundSet":
        """These of its hands, under the heads of these of its rounds."""
        hands, entries, sides = (taken(part, rows) for part in self._of_hands)
        sequences = self.sequences and taken(self.sequences, rounds)
        return RoundSet(self.names, taken(self.heads, rounds), first_hand, hands, entries, sides, sequences)

    def take(self, rounds: Column) -> "RoundSet":
        rounds = np.asarray(rounds, np.int64)
        if is_run(rounds):
            return self.between(int(rounds[0]), int(rounds[-1]) + 1)
        rows, first_hand = members(self.first_hand, rounds)
        return self.regrouped(rounds, first_hand, rows)

    def where(self, keep: Mask) -> "RoundSet":
        return self.take(np.flatnonzero(keep))

    def between(self, start: int, stop: int) -> "RoundSet":
        if stop - start == len(self):
            return self
        first, end = self.first_hand[start], self.first_hand[stop]
        hands, entries, sides = (sliced(part, first, end) for part in self._of_hands)
        first_hand = self.first_hand[start : stop + 1] - first
        sequences = self.sequences and sliced(self.sequences, start, stop)
        return RoundSet(self.names, sliced(self.heads, start, stop), first_hand, hands, entries, sides, sequences)

    def copied(self) -> "RoundSet":
        """With columns of its own, so that a few rounds do not hold a larger set in memory."""
        return self._joining([self])

    @property
    def _of_hands(self) -> tuple[Column, ...]:
        return self.hands, self.entries, self.sides

    @classmethod
    def empty(cls, names: Names) -> Self:
        of_hands = filled(Hands, 0), filled(Entries, 0), filled(SideWagers, 0)
        return cls(names, filled(Heads, 0), offsets_of([]), *of_hands, None)

    @classmethod
    def together(cls, parts: Sequence["RoundSet"]) -> "RoundSet":
        """At least one part, all numbered by the same names."""
        parts = list(filter(len, parts)) or parts[:1]
        return parts[0] if len(parts) == 1 else cls._joining(parts)

    @classmethod
    def _joining(cls, parts: Sequence["RoundSet"]) -> "RoundSet":
        heads, first_hand = joined([part.heads for part in parts]), joined_offsets([part.first_hand for part in parts])
        hands, entries, sides = map(joined, zip(*(part._of_hands for part in parts), strict=True))
        sequences = None
        if any(part.sequences for part in parts):
            sequences = joined([part.sequences or filled(Sequences, len(part)) for part in parts])
        return cls(parts[0].names, heads, first_hand, hands, entries, sides, sequences)
