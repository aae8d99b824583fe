"""Makes a database file, and opens one."""

import os
from contextlib import suppress
from pathlib import Path

import duckdb

from ingest.errors import PitwatchError, is_disk_full, storage_error
from ingest.warehouse.definitions import edition, refresh_definitions, schema
from ingest.warehouse.file_modes import draft_of

FORMAT = 2  # schema/ describes it; migration.py brings an older file up to it
STORAGE = "STORAGE_VERSION 'v2.0.0'"  # so that a later DuckDB does not choose a layout that this one cannot read
MEMORY_A_THREAD, MOST_THREADS = 160_000_000, 8
MOST_IN_LOG = "64MB"  # at the default, a busy floor's every commit rewrites the ends of all the tables
# All that an answer or a digest depends on is set here, so that another default in a later DuckDB changes nothing.
_SETTINGS = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "write_buffer_row_group_count": "1",
    "checkpoint_threshold": MOST_IN_LOG,
    "preserve_insertion_order": "true",
    "default_order": "ascending",
    "default_null_order": "nulls_last",
    "default_collation": "",
    "integer_division": "false",
    "arrow_large_buffer_size": "false",
    "produce_arrow_string_view": "false",
    "arrow_lossless_conversion": "false",
}


class BusyError(PitwatchError):
    """Another process has the file."""


class OutdatedError(PitwatchError):
    """The file is of an older format, and must be upgraded first."""


def attach(path: Path, options: str = "TYPE duckdb") -> duckdb.DuckDBPyConnection:
    """ATTACH, because connect() would also take a CSV or SQLite file, and shares what it opens within a process."""
    connection = duckdb.connect(config=dict(_SETTINGS))
    share_machine(connection)
    try:
        connection.execute(f"SET temp_directory = {quoted(f'{path}.tmp')}")
        connection.execute(f"ATTACH {quoted(str(path))} AS pit ({options}); USE pit")
    except duckdb.Error as error:
        if any(sign in str(error) for sign in ("set lock", "already open", "another process", "already attached")):
            raise BusyError(f"{path}: another program has the database open") from None
        if is_disk_full(error):
            raise storage_error(path, error) from None
        raise PitwatchError(f"{path}: cannot be opened as a Pitwatch database: {first_line(error)}") from None
    return connection


def share_machine(connection: duckdb.DuckDBPyConnection, serving: bool = False) -> None:
    """Each thread needs memory of its own, so neither is ever set without the other."""
    memory, threads = _memory_and_threads(connection, serving)
    connection.execute(f"SET threads = {threads}; SET memory_limit = '{memory}B'")


def _memory_and_threads(connection: duckdb.DuckDBPyConnection, serving: bool) -> tuple[int, int]:
    [(cores,)] = connection.execute("SELECT current_setting('threads')").fetchall()
    if not (asked := os.environ.get("PITWATCH_MEMORY")):
        threads = min(cores, MOST_THREADS)
        # A service reads the latest days again and again. With room to keep them, it takes a tenth more posts.
        return max(2, threads) * MEMORY_A_THREAD * (2 if serving else 1), threads
    try:
        [(memory,)] = connection.execute("SELECT parse_formatted_bytes(?)", [asked]).fetchall()
    except duckdb.Error:
        raise PitwatchError(f"PITWATCH_MEMORY should be a size, such as 2GB, not {asked!r}") from None
    return memory, max(1, min(cores, memory // MEMORY_A_THREAD))


def connect(path: Path, create: bool) -> duckdb.DuckDBPyConnection:
    if not path.exists():
        if not create:
            raise PitwatchError(f"{path}: there is no such database; `pitwatch ingest LOG --db FILE` makes one")
        _create(path)
    connection = attach(path)
    try:
        if (found := format_of(connection, path)) < FORMAT:
            raise OutdatedError(f"{path}: is of format {found}, and must be upgraded to format {FORMAT}")
        refresh_definitions(connection)
    except BaseException as error:
        connection.close()
        if isinstance(error, duckdb.Error):
            raise storage_error(path, error) from None
        raise
    return connection


def format_of(connection: duckdb.DuckDBPyConnection, path: Path) -> int:
    try:
        [(found,)] = connection.execute("SELECT format FROM meta").fetchall()
    except (duckdb.Error, ValueError):
        raise PitwatchError(f"{path}: is a DuckDB file, but not a Pitwatch database") from None
    if found > FORMAT:
        raise PitwatchError(
            f"{path}: was written by a newer Pitwatch (format {found}; this one reads up to {FORMAT}). Upgrade Pitwatch"
        )
    return int(found)


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def first_line(error: Exception) -> str:
    return str(error).split("\n")[0].split("Error: ", 1)[-1]


def write_empty(file: Path) -> None:
    with duckdb.connect(config=dict(_SETTINGS)) as connection:
        connection.execute(f"ATTACH {quoted(str(file))} AS pit ({STORAGE}); USE pit")
        file.chmod(0o600)
        stamp = f"INSERT INTO meta VALUES ({FORMAT}, '{edition()}')"
        connection.execute(f"BEGIN; {schema()}; {stamp}; COMMIT; CHECKPOINT pit")


def _create(path: Path) -> None:
    """Built aside and linked into place, so that a kill or a rival never leaves half a schema."""
    try:
        with draft_of(path) as draft:
            write_empty(draft)
            with suppress(FileExistsError):
                try:
                    os.link(draft, path)
                except OSError:  # a rival was first, or the file system has no links
                    if not path.exists():
                        draft.rename(path)
    except (duckdb.Error, OSError) as error:
        if is_disk_full(error):
            raise storage_error(path, error) from None
        raise PitwatchError(f"{path}: cannot make the database: {first_line(error)}") from None
