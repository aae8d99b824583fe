"""Small files into the record as one batch of rounds, each with its own receipt."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ingest.config.casino_file import CasinoFile
from ingest.errors import PitwatchError, StorageError
from ingest.importing.day_keeper import DayKeeper
from ingest.importing.delivery import Delivery
from ingest.importing.pipeline import Import, currency_of, next_import, take_whole
from ingest.importing.round_intake import RoundIntake
from ingest.logs.values.amounts import Currency
from ingest.model.rounds import RoundSet
from ingest.runtime.progress import silent
from ingest.warehouse.sources import keep_sources
from ingest.warehouse.store import Store
from ingest.warehouse.stored import last_event_round


class Read(NamedTuple):
    """A file's rows, and what they were read under."""

    file: Import
    parts: RoundSet
    casino: CasinoFile
    currency: str | None


def read_ahead(store: Store, delivery: Delivery, casino: CasinoFile) -> Read | None:
    """Outside the transaction. An event log cannot be, since it carries on from the rounds that are stored."""
    return _read(store, delivery, 0, casino, casino.casino.currency or currency_of(store), ("hand log",))


def _read(
    store: Store, delivery: Delivery, number: int, casino: CasinoFile, currency: str | None, kinds: Sequence[str]
) -> Read | None:
    file, names = Import.of(delivery, number, casino, Currency(currency)), store.names
    try:
        if file.reader.kind not in kinds:
            return None
        parts = file.reader.rounds(number, names, silent, partial(last_event_round, store))
        return Read(file, RoundSet.together([RoundSet.empty(names), *parts]), casino, currency)
    except StorageError:
        raise
    except PitwatchError:
        return None


def _numbered(read: Read, number: int) -> Read:
    parts, read.file.receipt.import_id = read.parts, number
    entries = parts.entries._replace(source=np.full_like(parts.entries.source, number))
    parts = replace(parts.with_heads(source=np.full_like(parts.heads.source, number)), entries=entries)
    return read._replace(parts=parts)


def import_together(
    keeper: DayKeeper, files: Sequence[tuple[Delivery, Read | None]], casino: CasinoFile
) -> list[Import | None]:
    """None is a file that must go by itself, afterwards.

    That is one that cannot be read, is a ledger, or may bear on an earlier one of these.
    """
    store, imports, parts = keeper.store, list[Import | None](), list[RoundSet]()
    number, currency = next_import(store), casino.casino.currency or currency_of(store)
    rounds, tables, eventful = set[int](), set[int](), set[int]()
    for delivery, read in files:
        imports.append(None)
        if read and (read.casino.text, read.currency) == (casino.text, currency) and read.parts.names is store.names:
            read = _numbered(read, number)
        elif not (read := _read(store, delivery, number, casino, currency, ("hand log", "event log"))):
            continue
        file, heads = read.file, read.parts.heads
        at = set(np.unique(heads.table).tolist())
        named = set((heads.round_key + heads.table.astype(np.uint64)).tolist())
        of_events = file.reader.kind == "event log"
        if rounds.isdisjoint(named) and at.isdisjoint(tables if of_events else eventful):
            imports[-1], number, currency = file, number + 1, file.reader.currency.name
            parts.append(read.parts)
        rounds |= named
        tables |= at
        eventful |= at if of_events else set()
    if taken := [file for file in imports if file]:
        digests = keep_sources(keeper.change, {file.receipt.import_id: file.delivery.source for file in taken})
        for file in taken:
            file.receipt.sha256 = digests[file.receipt.import_id]
        accounts = {file.receipt.import_id: file.account for file in taken}
        take_whole(RoundIntake(keeper, casino, accounts, taken[0].delivery), RoundSet.together(parts))
    return imports
