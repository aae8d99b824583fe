"""The open database: any thread may read it, and one at a time may add to the record."""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import duckdb
import pyarrow as pa

from ingest.errors import is_disk_full, storage_error
from ingest.model.money import Tender
from ingest.model.names import Names
from ingest.warehouse.digests import FIRST_HEAD, Link, TableDigest, head_after
from ingest.warehouse.file_modes import copy_mode, private_like
from ingest.warehouse.formats import MOST_IN_LOG, connect, share_machine
from ingest.warehouse.loading import Loading

Parameters = Sequence[Any] | Mapping[str, Any]
Rows: TypeAlias = pa.Table | Sequence[Mapping[str, object]]
R = TypeVar("R")
TableDay = tuple[str, date]
ROW_GROUP = 122_880  # DuckDB's
MOST_WAITING = 2**25  # bytes
_STORAGE_FAULTS = (duckdb.IOException, duckdb.FatalException, duckdb.OutOfMemoryException, duckdb.ConnectionException)


def now() -> datetime:
    """UTC to the second, as it is stored."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


@dataclass
class _Loan:
    """DuckDB keeps whatever it is lent until the transaction ends, so it gets this, which can be emptied."""

    table: Any

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        return self.table.__arrow_c_stream__(requested_schema)


class Store:
    """Each thread has its own cursor, so a query made inside a transaction sees what that transaction wrote."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path.expanduser()
        with ExitStack() as opening:
            opening.enter_context(private_like(self.path))
            self._connection = connect(self.path, create)
            self._open = opening.pop_all()
        self._thread = threading.local()
        self._writer, self._naming = threading.RLock(), threading.Lock()
        self._gate, self._busy = threading.RLock(), set[int]()  # shut while the file is closed; who is in a transaction
        self._serving = False
        self.cursors = 0  # how many threads have used it
        self._schemas: dict[str, pa.Schema] = {}
        self._names: Names | None = None
        self.named: dict[str, set[int]] = {}  # the players and tenders whose numbers are known to be stored

    def close(self) -> None:
        self._connection.close()
        self._open.close()

    def make_room_to_serve(self) -> None:
        self._serving = True
        share_machine(self.cursor, serving=True)

    def alone(self) -> AbstractContextManager[bool]:
        """Keeps every other writer out, with no transaction."""
        return self._writer

    @contextmanager
    def closed(self) -> Iterator[None]:
        """Lets go of the file, and opens it again afterwards. Other threads' queries wait meanwhile."""
        with self._writer, self._gate:
            for _ in range(20):  # what is under way gets a few seconds to end
                time.sleep(0.25)
                if not self._busy:
                    break
            with suppress(duckdb.Error):
                self._connection.close()
            try:
                yield
            finally:
                self._connection, self._thread = connect(self.path, False), threading.local()
                share_machine(self._connection, self._serving)
                self.forget_names()

    @property
    def names(self) -> Names:
        """What the numbers in stored rounds stand for. A new name is stored along with the first round that has it."""
        with self._naming:
            if self._names is None:
                players = dict(self.execute("SELECT player_id, player FROM player_names").fetchall())
                listed = self.execute("SELECT tender, currency, decimals, rate FROM tenders").fetchall()
                tenders = {number: Tender(code, places, Decimal(rate)) for number, code, places, rate in listed}
                erased = dict(self.execute("SELECT person, alias FROM erasures").fetchall())
                self._names = Names(players, tenders, erased)
                self.named = {"player_id": set(players), "tender": set(tenders)}
            return self._names

    def forget_names(self) -> None:
        """For whoever has rewritten a name, and is still the only writer."""
        self._names, self.named = None, {}

    @property
    def cursor(self) -> duckdb.DuckDBPyConnection:
        with nullcontext() if threading.get_ident() in self._busy else self._gate:
            thread = self._thread
        if not hasattr(thread, "cursor"):
            thread.cursor = self.new_cursor()
            self.cursors += 1
        cursor: duckdb.DuckDBPyConnection = thread.cursor
        return cursor

    def new_cursor(self) -> duckdb.DuckDBPyConnection:
        cursor = self._connection.cursor()
        cursor.execute("USE pit; SET enable_progress_bar = false")
        return cursor

    def execute(self, sql: str, parameters: Parameters = ()) -> duckdb.DuckDBPyConnection:
        return self.cursor.execute(sql, parameters)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
        result = self.execute(sql, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def records(self, shape: type[R], sql: str, parameters: Parameters = ()) -> list[R]:
        """Each row as a `shape`: a TypedDict, NamedTuple or dataclass whose fields are the query's columns."""
        return [shape(**row) for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first row's first column, or None."""
        found = self.execute(sql, parameters).fetchall()
        return found[0][0] if found else None

    def arrow(self, sql: str, parameters: Parameters = ()) -> pa.Table:
        return self.cursor.sql(sql, params=parameters or None).to_arrow_table()

    @contextmanager
    def lent(self, **tables: pa.Table) -> Iterator[None]:
        """Let this thread's SQL read Arrow tables by name."""
        loans = {name: _Loan(table) for name, table in tables.items()}
        for name, loan in loans.items():
            self.cursor.register(name, loan)
        try:
            yield
        finally:
            for name, loan in loans.items():
                loan.table = None
                with suppress(duckdb.Error):  # a failed transaction refuses even this
                    self.cursor.unregister(name)

    def shaped(self, table: str, rows: Rows) -> pa.Table:
        """The rows with exactly the table's columns and types. A column left out is null."""
        if table not in self._schemas:
            self._schemas[table] = self.arrow(f"SELECT * FROM {table} LIMIT 0").schema
        schema = self._schemas[table]
        if isinstance(rows, pa.Table) and rows.schema == schema:
            return rows
        if not isinstance(rows, pa.Table):
            return pa.Table.from_pylist(list(rows), schema)
        have = set(rows.column_names)
        columns = [rows[f.name] if f.name in have else pa.nulls(len(rows), f.type) for f in schema]
        return pa.Table.from_arrays(columns, schema=schema)  # which casts what needs it

    def insert(self, table: str, rows: Rows) -> None:
        """For a table outside the hash chain. The record is written with `Change.add`."""
        shaped = self.shaped(table, rows)
        if len(shaped):
            used = [name for name in shaped.column_names if shaped[name].null_count < len(shaped)]
            with self.lent(incoming=_whole_groups(shaped.select(used))):
                self.execute(f"INSERT INTO {table} BY NAME SELECT * FROM incoming")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One view of the data, and all of its writes or none. It waits for no writer, and joins an outer one."""
        if threading.get_ident() in self._busy:
            yield
            return
        try:
            with self._gate:
                self._busy.add(threading.get_ident())
            self.execute("BEGIN")
            yield
            self.execute("COMMIT")
        except BaseException as error:
            with suppress(duckdb.Error):
                self.execute("ROLLBACK")
            unfinished = isinstance(error, duckdb.TransactionException) and "Failed to commit" in str(error)
            if unfinished or isinstance(error, _STORAGE_FAULTS) or (isinstance(error, OSError) and is_disk_full(error)):
                raise storage_error(self.path, error) from None
            raise
        finally:
            self._busy.discard(threading.get_ident())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction with no other writer. Never begin one inside `transaction`, whose view may be stale."""
        with self._writer:
            try:
                with self.transaction():
                    yield
            except BaseException:
                self.named = {}
                raise
            copy_mode(self.path, Path(f"{self.path}.wal"))

    @contextmanager
    def change(self, kind: str, who: str, reason: str | None = None) -> Iterator["Change"]:
        """One link of the hash chain. If nothing is added, there is no link."""
        with ExitStack() as afterwards, self.writing():
            latest = self.execute("SELECT id, head FROM changes ORDER BY id DESC LIMIT 1").fetchall()
            last, head = latest[0] if latest else (0, FIRST_HEAD)
            change = Change(self, last + 1, kind, who, reason)
            with change.closing:
                yield change
                change.hold_back()
            change.flush()
            if change.is_large:
                afterwards.enter_context(self._without_log())
            if change.digests:
                link = change.link()
                self.insert("changes", [link._asdict() | {"head": head_after(head, link)}])

    @contextmanager
    def _without_log(self) -> Iterator[None]:
        """Commits straight to the file. DuckDB takes long blobs for a small change, and would write them twice."""
        self.execute("SET checkpoint_threshold = '1MB'")
        try:
            yield
        finally:
            with suppress(duckdb.Error):  # the commit has failed, and will say why
                self.execute(f"SET checkpoint_threshold = '{MOST_IN_LOG}'")


def _whole_groups(rows: pa.Table) -> pa.Table:
    """Each of DuckDB's threads takes one batch, and writes it at once if it fills a row group."""
    groups = [rows.slice(start, ROW_GROUP).combine_chunks() for start in range(0, len(rows), ROW_GROUP)]
    return pa.concat_tables(groups)


class Change:
    """What one transaction adds to the record."""

    def __init__(self, store: Store, number: int, kind: str, who: str, reason: str | None) -> None:
        self.store, self.id, self.kind, self.who, self.reason = store, number, kind, who, reason
        self.made_at = now()
        self.digests: dict[str, TableDigest] = defaultdict(TableDigest)
        self.wrote: set[str] = set()  # the tables that it added to, in blocks or not
        self.days: set[date] = set()  # the gaming days that it bears on
        self.touched: set[TableDay] = set()  # each table and gaming day whose rounds or ledger it changed
        self.closing = ExitStack()  # what ends after all else that the change does, and may still add to it
        self._waiting: dict[str, list[pa.Table]] = defaultdict(list)
        self._singles: dict[str, list[Mapping[str, object]]] = defaultdict(list)  # one costs as much to hash as 200
        self.is_large = False  # it filled a row group
        self._holding = False
        self._loading: Loading | None = None

    def touch(self, table_days: Iterable[TableDay]) -> None:
        self.touched.update(table_days := set(table_days))
        self.days.update(day for _, day in table_days)

    def add(self, table: str, rows: Rows) -> None:
        """Append to a table that has a `change` column. Its other columns must be flat: a list is stored as JSON."""
        if self._holding and not isinstance(rows, pa.Table) and len(rows) == 1:
            self._singles[table] += rows
        else:
            self._add(table, self._singles.pop(table, []))
            self._add(table, rows)

    def _add(self, table: str, rows: Rows) -> None:
        if len(rows):
            shaped = self.store.shaped(table, rows)
            shaped = shaped.set_column(shaped.schema.get_field_index("change"), "change", pa.repeat(self.id, len(rows)))
            self.digests[table].update(shaped)
            self.write(table, shaped)

    def write(self, table: str, rows: Rows) -> None:
        """Insert rows that need no digest of this change's: those of a block, and derived ones."""
        if not len(rows):
            return
        self.wrote.add(table)
        waiting = self._waiting[table]
        waiting.append(self.store.shaped(table, rows))
        if not self._holding or (table == "pieces" and sum(part.nbytes for part in waiting) > MOST_WAITING):
            self._insert(table)
        elif (count := sum(map(len, waiting))) >= ROW_GROUP:
            self.is_large = True
            if not self._loading and self.store.cursors == 1:
                self._loading = Loading(self.store.new_cursor())
                self.closing.callback(self._loading.end)
            if self._loading:
                self._loading.before_a_row_group()
            self._insert(table, count % ROW_GROUP)

    def hold_back(self) -> None:
        """Until `flush`, rows wait to fill whole row groups, which is quicker to write. A query may not see them."""
        self._holding = True

    def flush(self, hold_back: bool = False) -> None:
        for table in list(self._singles):
            self._add(table, self._singles.pop(table))
        self._holding = hold_back
        for table in list(self._waiting):
            self._insert(table)
        if self._loading and not hold_back:
            self._loading.end()

    def _insert(self, table: str, keep: int = 0) -> None:
        rows = pa.concat_tables(self._waiting.pop(table))
        if keep:
            self._waiting[table] = [rows[len(rows) - keep :]]
        self.store.insert(table, rows[: len(rows) - keep])

    def link(self) -> Link:
        digests = json.dumps({table: digest.result() for table, digest in sorted(self.digests.items())})
        days = min(self.days, default=None), max(self.days, default=None)
        return Link(self.id, self.kind, self.made_at, self.who, self.reason, *days, digests)
