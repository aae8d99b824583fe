"""Names as numbers. A reader numbers each distinct text once, and words come back only where a person reads them."""

import threading
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import PitwatchError
from ingest.model.arrow import Array, buffers_of, in_one_piece, numbers
from ingest.model.columns import Column
from ingest.model.events import WAGERS
from ingest.model.ids import hashed
from ingest.model.money import OWN_CURRENCY, Denomination, Tender

T = TypeVar("T")


class Numbering(Generic[T]):
    """Gives each distinct value a number, from 1, for good. 0 stands for none. Any thread may use it."""

    def __init__(self, known: Mapping[int, T] | None = None) -> None:
        known = known or {}
        self.values: list[T | None] = [known.get(number) for number in range(max(known, default=0) + 1)]
        self._numbers: dict[T | None, int] = {value: number for number, value in known.items()} | {None: 0}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, number: int) -> T | None:
        return self.values[number]

    def number(self, value: T | None) -> int:
        if (found := self._numbers.get(value)) is not None:
            return found
        with self._lock:
            if value not in self._numbers:
                self.values.append(value)
                self._numbers[value] = len(self.values) - 1
            return self._numbers[value]

    def numbers(self, values: Iterable[T | None]) -> Column:
        return np.fromiter(map(self.number, values), np.int32)


class Lexicon(Numbering[str]):
    """A numbering of texts, a column at a time."""

    def __init__(self, known: Mapping[int, str] | None = None) -> None:
        super().__init__(known)
        self._texts, self._hashes, self._ranks = pa.array([], pa.string()), np.zeros(0, np.uint64), np.zeros(0, int)

    def numbered(self, texts: Array) -> Column:
        if texts.null_count == len(texts):
            return np.zeros(len(texts), np.int32)
        distinct = in_one_piece(texts).dictionary_encode(null_encoding="encode")
        return self.numbers(distinct.dictionary.to_pylist()).take(numbers(distinct.indices))

    def texts(self, numbered: Column) -> pa.Array:
        return self._all_texts().take(numbered) if numbered.any() else pa.nulls(len(numbered), pa.string())

    def hashes(self, numbered: Column) -> Column:
        """Unlike the numbers, these are the same in every database."""
        self._all_texts()
        return self._hashes.take(numbered)

    def ranks(self, numbered: Column) -> Column:
        """Numbers that sort as the texts do, with none last."""
        texts, ranks = self._all_texts(), self._ranks
        if len(ranks) < len(texts):
            ranks = np.empty(len(texts), np.int64)
            ranks[numbers(pc.sort_indices(texts))] = np.arange(len(texts))
            self._ranks = ranks
        return ranks.take(numbered)

    def _all_texts(self) -> pa.Array:
        with self._lock:
            if new := self.values[len(self._texts) :]:
                more = pa.array(new, pa.string())
                self._hashes = np.append(self._hashes, hashed(*buffers_of(more)))
                self._texts = pa.concat_arrays([self._texts, more])
            return self._texts


class ErasedNameError(PitwatchError):
    """A log names a player who was erased. The name is kept out of the message, which may be stored."""

    def __init__(self, name: str, alias: str) -> None:
        super().__init__(f"it names an erased player, now {alias}, and the name could not be taken out of it")
        self.name, self.alias = name, alias


def person_of(name: str) -> int:
    """The hash that a player's tallies and alerts go by."""
    return int(hashed(*buffers_of(pa.array([name], pa.string()))).astype(np.int64)[0])


class Players(Lexicon):
    """An erased player keeps their hash under the alias, so that their alerts keep their ids."""

    def __init__(self, known: Mapping[int, str] | None, aliases: Mapping[int, str]) -> None:
        super().__init__(known)
        self._aliases = aliases

    def number(self, value: str | None) -> int:
        if self._aliases and value not in self._numbers and (alias := self._aliases.get(person_of(value or ""))):
            raise ErasedNameError(value or "", alias)
        return super().number(value)

    def hashes(self, numbered: Column) -> Column:
        self._all_texts()
        with self._lock:
            for person, alias in self._aliases.items():
                if self._numbers.get(alias, len(self._hashes)) < len(self._hashes):
                    self._hashes[self._numbers[alias]] = person % 2**64
            return self._hashes.take(numbered)


class Names:
    """What the numbers in a set of rounds stand for. Players are numbered apart, so that one can be erased."""

    def __init__(
        self,
        players: Mapping[int, str] | None = None,
        tenders: Mapping[int, Tender] | None = None,
        erased: Mapping[int, str] | None = None,
    ) -> None:
        """`erased` gives each erased player's alias, by the hash of their name."""
        self.labels = Lexicon()  # tables, dealers, shoes, shifts, pits, wagers, sheets and reasons
        self.players = Players(players, erased or {})
        self.tenders = Numbering(tenders)
        self.event_words = Numbering(dict(enumerate(WAGERS, 1)))  # the wagers and names that events give
        self.event_monies = Numbering[tuple[Denomination, str]]()  # the currencies, each with its rate as written

    @property
    def denominations(self) -> list[Denomination]:
        return [tender.denomination if tender else OWN_CURRENCY for tender in self.tenders.values]

    def in_cents(self, amounts: Column, tenders: Column) -> Column:
        """Amounts, each in its own tender, in the casino's currency. NONE must have been taken out."""
        if not tenders.any():
            return amounts
        cents = amounts.copy()
        foreign = np.flatnonzero(tenders)
        foreign = foreign[np.argsort(tenders[foreign], kind="stable")]
        for rows in np.split(foreign, np.flatnonzero(np.diff(tenders[foreign])) + 1):
            if tender := self.tenders[tenders[rows[0]]]:
                cents[rows] = tender.in_cents(amounts[rows])
        return cents
