"""Keeps the roll-ups and the detectors' tallies in step with the record, one table's day at a time."""

import copy
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from analytics.derived.play_rollups import ROLLUPS, rolled_up
from analytics.derived.tallies.stays import link_stays
from analytics.derived.tallies.tally import TALLIES, tallied
from analytics.derived.tray_rollups import roll_up_trays
from ingest.config.casino_file import CasinoFile
from ingest.importing.day_keeper import BATCH_HANDS, batches_of
from ingest.model.names import Names, Players
from ingest.model.verdicts import Charges, Settled
from ingest.rounds.days import TableDays
from ingest.runtime.ahead import beside
from ingest.warehouse.store import Change, Store, TableDay
from ingest.warehouse.stored import (
    AMONG_TABLE_DAYS,
    Confined,
    among,
    charges_from,
    choosing,
    load_rounds,
    parts_of,
    stored_rule_sets,
    stored_sizes,
)

OF_ROUNDS = (*ROLLUPS, *TALLIES)
OF_TRAYS = ("ledger_rollups", "tray_rollups")
_COUNTING = """finding_records ANTI JOIN superseded USING (version) ANTI JOIN retracted_findings USING (record)
               ANTI JOIN cleared_findings USING (id)"""
_Part = tuple[set[TableDay], Settled, Charges]


class Rebuilder:
    """The `Deriver` of one change."""

    def __init__(self, change: Change) -> None:
        self.change, self.store = change, change.store
        self._tables: set[str] = set()
        self._in_play: set[TableDay] | None = None  # known for sure only once every table's latest day is

    def forget(self, table_days: Collection[TableDay]) -> None:
        self._tables.update(table for table, _ in table_days)
        _delete(self.store, OF_ROUNDS, table_days)

    def work_out(self, days: TableDays, closing: bool) -> Callable[[], None]:
        rows = rolled_up(days) | tallied(days, days.last_of_each_table() if closing else self._in_play or set())

        def store() -> None:
            self._tables.update(rows["table_days"]["table"].to_pylist())
            for table, new in rows.items():
                self.change.write(table, new)

        return store

    def outdated(self) -> set[TableDay]:
        """No count is kept of a shoe that may still be in play: a table's last, even if it began the day before."""
        if not self._tables:
            return set()
        found = self.store.execute(
            """SELECT "table", gaming_day, bool_or(in_play), NOT bool_or(opens_shoe),
                      gaming_day = max(gaming_day) OVER (PARTITION BY "table") AS latest
               FROM table_days WHERE list_contains(?, "table") GROUP BY "table", gaming_day
               QUALIFY latest OR bool_or(in_play)""",
            [sorted(self._tables)],
        ).fetchall()
        self._in_play = {(table, day) for table, day, _, _, latest in found if latest}
        self._in_play |= {(table, day - timedelta(1)) for table, day, _, goes_on, latest in found if latest and goes_on}
        return self._in_play ^ {(table, day) for table, day, in_play, _, _ in found if in_play}

    def finish(self, file: CasinoFile, rebuilt: set[TableDay]) -> None:
        """After the rounds' own roll-ups, which the trays are set against."""
        if rebuilt:
            link_stays(self.store, sorted({table for table, _ in rebuilt}), min(day for _, day in rebuilt))
        if touched := self.change.touched | rebuilt:
            rebuild_trays(self.store, file, touched)


def rolled_up_again(
    store: Store, sizes: Mapping[TableDay, int], names: Names
) -> Iterator[tuple[set[TableDay], dict[str, pa.Table]]]:
    """Batches of these table-days, each with its roll-ups' rows. One is summed while the next is read."""
    rule_sets, empty = stored_rule_sets(store), {table: store.shaped(table, []) for table in ROLLUPS}

    def loaded() -> Iterator[_Part]:
        for batch in batches_of(sizes, BATCH_HANDS):
            for _, part in parts_of(store, batch, sum(sizes[each] for each in batch), BATCH_HANDS):
                with choosing(store, batch):
                    stored = load_rounds(store, where := f"{among(batch)} AND {part}")
                    charges = charges_from(store, store.arrow(f"FROM {_COUNTING} WHERE {where}"))
                yield batch, replace(stored, rounds=replace(stored.rounds, names=names)), charges

    def summed(part: _Part) -> tuple[set[TableDay], dict[str, pa.Table]]:
        batch, stored, charges = part
        days = TableDays.of(stored, rule_sets)
        return batch, rolled_up(days.with_charges(charges)) if len(days) else empty

    for batch, own in groupby(beside(summed, loaded()), itemgetter(0)):
        parts = [rows for _, rows in own]
        yield batch, {table: pa.concat_tables(store.shaped(table, rows[table]) for rows in parts) for table in ROLLUPS}


def rebuild_renamed(store: Store, player: str) -> None:
    """Odd cents are shared out among a table's players in order of name, so a new name moves some."""
    names = copy.copy(store.names)  # other threads must not see the new name before it is committed
    names.players = Players(dict(store.execute("SELECT player_id, player FROM player_names").fetchall()), {})
    played = store.execute('SELECT DISTINCT "table", gaming_day FROM player_rollups WHERE player = ?', [player])
    table_days, sizes = played.fetchall(), stored_sizes(store, Confined())
    for batch, rows in rolled_up_again(store, {each: sizes[each] for each in table_days}, names):
        _delete(store, ["player_rollups"], batch)
        store.insert("player_rollups", rows["player_rollups"])


def rebuild_trays(store: Store, file: CasinoFile, table_days: Collection[TableDay]) -> None:
    _delete(store, OF_TRAYS, table_days)
    period = {"first": min(day for _, day in table_days), "last": max(day for _, day in table_days)}
    with choosing(store, table_days):
        where = f"gaming_day BETWEEN $first AND $last AND {AMONG_TABLE_DAYS}"
        roll_up_trays(store, file, {table for table, _ in table_days}, where, period)


def _delete(store: Store, tables: Collection[str], table_days: Collection[TableDay]) -> None:
    with choosing(store, table_days):
        store.execute(";".join(f"DELETE FROM {table} WHERE {among(table_days)}" for table in tables))
