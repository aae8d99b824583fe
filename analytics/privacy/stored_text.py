"""Finds a player's name in the text of every table. Tables are found by their columns, so a new one is covered too."""

from collections import defaultdict
from contextlib import ExitStack
from typing import NamedTuple

import pyarrow as pa

from analytics.privacy.renaming import Renaming
from ingest.model.events import Event, Kind
from ingest.warehouse.sequence_text import as_stored, with_names
from ingest.warehouse.store import Change, Store
from ingest.warehouse.verification import IN_BLOCKS, restating, restating_blocks, reword_links

_LEFT_ALONE = ("users", "api_tokens", "casino_files", "rule_sets", "alert_settings", "erasures", "restatements")
_NOT_PLAYERS = (
    *("who", "sent_by", "assignee", "table", "tables", "dealer", "round", "shoe", "shift", "pit"),
    *("id", "alert_id", "kind", "code", "status", "severity", "piece", "sha256", "head", "digests"),
)
_PLAYERS = ("player", "others", "forerunner")
_COLUMNS = """
SELECT table_name, list(column_name) AS columns,
       list(column_name) FILTER (data_type = 'VARCHAR') AS texts,
       list(column_name) FILTER (data_type = 'VARCHAR[]') AS lists
FROM duckdb_columns() JOIN duckdb_tables() USING (database_name, schema_name, table_name)
WHERE database_name = current_database() GROUP BY ALL ORDER BY 1
"""
_OWN_ALERTS = "SELECT id FROM alert_records WHERE player = $name OR list_contains(others, $name)"
# Rows that are about the player, in which even a name such as 17 can stand by itself.
_ABOUT = {
    ("alert_records", "title"): f"id IN ({_OWN_ALERTS})",
    ("alert_records", "message"): f"id IN ({_OWN_ALERTS})",
    ("alert_history", "note"): f"alert_id IN ({_OWN_ALERTS})",
    ("alert_outbox", "body"): "contains(body, $name)",
    ("review_records", "note"): "id IN (SELECT id FROM now_findings WHERE player = $name)",
    ("case_subjects", "name"): "kind = 'player' AND name = $name",
    **dict.fromkeys(
        (("case_history", "title"), ("case_history", "note")),
        "case_id IN (SELECT case_id FROM case_subjects WHERE kind = 'player' AND name = $name)",
    ),
}


class TableShape(NamedTuple):
    table_name: str
    columns: list[str]
    texts: list[str] | None
    lists: list[str] | None


class Rewording(NamedTuple):
    table: str
    column: str
    rows: dict[int, str | list[str]]  # the new value, by rowid


def table_shapes(store: Store) -> list[TableShape]:
    return store.records(TableShape, _COLUMNS)


def find_rewordings(store: Store, renaming: Renaming) -> list[Rewording]:
    found = []
    for shape in table_shapes(store):
        for column in [] if shape.table_name in _LEFT_ALONE else (shape.texts or []) + (shape.lists or []):
            if column not in _NOT_PLAYERS and (rows := _reworded(store, renaming, shape, column)):
                found.append(Rewording(shape.table_name, column, rows))
    return found


def reword(change: Change, rewordings: list[Rewording]) -> None:
    store, by_table = change.store, defaultdict(list)
    chained = {shape.table_name for shape in table_shapes(store) if "change" in shape.columns}
    for each in rewordings:
        by_table[each.table].append(each)
    for table, own in by_table.items():
        # In one statement, because DuckDB gives a row a new number when one of its lists changes.
        rows = sorted({row for each in own for row in each.rows})
        values = {f"new_{each.column}": [each.rows.get(row) for row in rows] for each in own}
        settings = ", ".join(f'"{each.column}" = coalesce("new_{each.column}", "{each.column}")' for each in own)
        with store.lent(reworded=pa.table({"place": rows, **values})), ExitStack() as vouching:
            theirs = f"FROM {table} JOIN reworded ON {table}.rowid = reworded.place"
            if table == "changes":
                reword_links(change, dict(store.execute(f"SELECT id, new_reason {theirs}").fetchall()))
                continue
            if table in IN_BLOCKS:
                blocks = store.value(f"SELECT list(DISTINCT block) {theirs}")
                vouching.enter_context(restating_blocks(change, table, blocks))
            elif table in chained:
                vouching.enter_context(restating(change, table))
            store.execute(f"UPDATE {table} SET {settings} FROM reworded WHERE {table}.rowid = reworded.place")


def _reworded(store: Store, renaming: Renaming, shape: TableShape, column: str) -> dict[int, str | list[str]]:
    listed = column in (shape.lists or ())
    text = f"""array_to_string("{column}", ' ')""" if listed else f'"{column}"'
    needles = sorted({needle.decode(errors="ignore").lower() for needle in renaming.needles if _is_text(needle)})
    needles += [as_stored(renaming.name).lower()] * (column == "sequence")
    holds = " OR ".join(f"contains(lower({text}), $needles[{at + 1}])" for at in range(len(needles)))
    about = _ABOUT.get((shape.table_name, column), "$name IS NULL")
    rows = store.execute(
        f'SELECT rowid, "{column}", {about} FROM {shape.table_name} WHERE {holds}',
        {"name": renaming.name, "needles": needles},
    ).fetchall()

    def in_event(event: Event) -> str:
        if event.kind is Kind.VOID:
            return renaming.in_sentence(event.name)
        return renaming.alias if event.kind is Kind.BET and event.name == renaming.name else event.name

    def renamed(value: str, about_player: bool) -> str:
        if column == "sequence":
            return with_names(value, in_event)
        if column in _PLAYERS:
            return renaming.alias if value == renaming.name else value
        return renaming.in_stored_text(value, about_player)

    found = {}
    for row, before, about_player in rows:
        after = [each and renamed(each, about_player) for each in before] if listed else renamed(before, about_player)
        if after != before:
            found[row] = after
    return found


def _is_text(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
