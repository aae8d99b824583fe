"""Makes a database file, opens one, and brings an older format up to date."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import duckdb

from ingest.errors import PitwatchError

FORMAT = 1
# MIGRATIONS[n] is the SQL that turns format n into n + 1. schema/ always describes the newest.
MIGRATIONS: dict[int, str] = {}

STORAGE = "STORAGE_VERSION 'v2.0.0'"  # so that a later DuckDB does not choose a layout that this one cannot read
_SETTINGS = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "memory_limit": os.environ.get("PITWATCH_MEMORY", "320MB"),
    "write_buffer_row_group_count": "1",
}
VIEWS = "SELECT view_name, sql FROM duckdb_views() WHERE database_name = current_database()"


class BusyError(PitwatchError):
    """Another process has the file."""


def connect(path: Path, create: bool) -> duckdb.DuckDBPyConnection:
    if not path.exists():
        if not create:
            raise PitwatchError(f"{path}: there is no such database; `pitwatch ingest LOG --db FILE` makes one")
        _create(path)
    try:
        # ATTACH, because connect() would also take a CSV or SQLite file, and shares what it opens within a process.
        connection = duckdb.connect(config=dict(_SETTINGS))
        connection.execute(f"SET temp_directory = {quoted(f'{path}.tmp')}")
        connection.execute(f"ATTACH {quoted(str(path))} AS pit (TYPE duckdb); USE pit")
    except duckdb.Error as error:
        if any(sign in str(error) for sign in ("set lock", "already open", "another process", "already attached")):
            raise BusyError(f"{path}: another program has the database open") from None
        raise PitwatchError(f"{path}: cannot be opened as a Pitwatch database: {first_line(error)}") from None
    try:
        _migrate(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def first_line(error: Exception) -> str:
    return str(error).split("\n")[0].split("Error: ", 1)[-1]


def schema() -> str:
    return "\n".join(file.read_text("utf-8") for file in sorted((Path(__file__).parent / "schema").glob("*.sql")))


def views_of_format() -> set[tuple[str, str]]:
    """Each view's name and definition in a new database."""
    with duckdb.connect(config=dict(_SETTINGS)) as connection:
        connection.execute(f"ATTACH ':memory:' AS pit; USE pit; {schema()}")
        return set(connection.execute(VIEWS).fetchall())


def _create(path: Path) -> None:
    """Built aside and linked into place, so that a kill or a rival never leaves half a schema."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.new")
    try:
        with duckdb.connect(config=dict(_SETTINGS)) as connection:
            connection.execute(f"ATTACH {quoted(str(draft))} AS pit ({STORAGE}); USE pit")
            connection.execute(f"BEGIN; {schema()}; INSERT INTO meta VALUES ({FORMAT}); COMMIT; CHECKPOINT pit")
        draft.chmod(0o600)
        with suppress(FileExistsError):
            try:
                os.link(draft, path)
            except OSError:  # a rival was first, or the file system has no links
                if not path.exists():
                    draft.rename(path)
    except (duckdb.IOException, OSError) as error:
        raise PitwatchError(f"{path}: cannot make the database: {first_line(error)}") from None
    finally:
        draft.unlink(missing_ok=True)


def _migrate(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    try:
        [(found,)] = connection.execute("SELECT format FROM meta").fetchall()
    except (duckdb.Error, ValueError):
        raise PitwatchError(f"{path}: is a DuckDB file, but not a Pitwatch database") from None
    if found > FORMAT:
        raise PitwatchError(
            f"{path}: was written by a newer Pitwatch (format {found}; this one reads up to {FORMAT}). Upgrade Pitwatch"
        )
    for number in range(found, FORMAT):
        try:
            connection.execute(f"BEGIN; {MIGRATIONS[number]}; UPDATE meta SET format = {number + 1}; COMMIT")
        except duckdb.Error as error:
            raise PitwatchError(f"{path}: cannot be upgraded from format {number}: {first_line(error)}") from None
