"""Upgrades a database of format 1. The new file is built beside the old, and takes its place only once it is whole.

The chain keeps every old link, so old heads and reports still verify. Rounds, hands and findings change their shape:
they are checked against their old digests first, and one new link then vouches for them as they are now.
"""

import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from ingest.errors import PitwatchError, is_disk_full, storage_error
from ingest.model.arrow import in_one_piece, nullable, numbers
from ingest.model.columns import members, offsets_of
from ingest.model.hands import Noted
from ingest.model.tables import encoded_cards
from ingest.model.verdicts import Settled
from ingest.rounds.pricing import prices_of
from ingest.runtime.progress import Progress
from ingest.warehouse.file_modes import copy_mode, private_like
from ingest.warehouse.formats import FORMAT, attach, first_line, format_of, write_empty
from ingest.warehouse.round_writer import RoundWriter
from ingest.warehouse.store import Change, Store
from ingest.warehouse.stored import judge_as_stored, settled_from
from ingest.warehouse.verification import differences, digests_in, linked_digests, restate

ROUNDS_AT_ONCE = 60_000
_RESHAPED = ("round_versions", "hand_versions", "finding_records")
_STEP = "Upgrading the database"
_SIDES = pa.schema({"name": pa.string(), "bet": pa.int64(), "net": pa.int64()})
Old = duckdb.DuckDBPyConnection


def upgrade(path: Path, derived: Collection[str], rebuild: Callable[[Change], None], progress: Progress) -> Path | None:
    """Gives where the old file is kept; None if another program upgraded it first. `rebuild` fills `derived`."""
    path = path.resolve()
    draft = path.with_name(f"{path.name}.upgrading")
    with private_like(path), closing(attach(path)) as old:  # which keeps every other program out
        if format_of(old, path) == FORMAT:
            return None
        try:
            _remove(draft)  # left by an upgrade that was killed
            old.execute("CHECKPOINT pit")
            write_empty(draft)
            with closing(Store(draft)) as store:
                _copy_unchanged(old, store, {*derived, *_RESHAPED, "meta"}, progress)
                with store.change("upgrade", "pitwatch", f"from format 1 to format {FORMAT}") as change:
                    _reshape(old, change, progress)
                    rebuild(change)
                store.execute("CHECKPOINT pit")
            return _swap(old, path, draft)
        except (duckdb.Error, OSError, PitwatchError) as error:
            if is_disk_full(error):
                raise storage_error(f"{path}: cannot be upgraded, and is unchanged", OSError(28, "")) from None
            raise PitwatchError(f"{path}: cannot be upgraded, and is unchanged: {first_line(error)}") from None
        finally:
            _remove(draft)


def _remove(draft: Path) -> None:
    for file in (draft, Path(f"{draft}.wal")):
        file.unlink(missing_ok=True)
    shutil.rmtree(f"{draft}.tmp", ignore_errors=True)


def _swap(old: Old, path: Path, draft: Path) -> Path:
    """At every moment the database's name leads to one whole file or the other."""
    names = (path.with_name(f"{path.name}.format-1{f'-{number}' if number > 1 else ''}") for number in count(1))
    kept = next(name for name in names if not name.exists() or name.samefile(path))
    copy_mode(path, draft)
    if os.name == "nt":  # which cannot replace an open file, nor lets anyone else do so
        old.close()
    with suppress(FileExistsError):
        try:
            os.link(path, kept)
        except OSError:
            if not kept.exists():  # the file system has no links
                shutil.copy2(path, kept)
    draft.replace(path)
    return kept


def _copy_unchanged(old: Old, store: Store, others: Collection[str], progress: Progress) -> None:
    """Someone's own tables and views stay in the old file."""
    listing = "SELECT table_name FROM duckdb_tables() WHERE database_name = 'pit' AND schema_name = 'main'"
    tables = {name for (name,) in set(old.execute(listing).fetchall()) & set(store.execute(listing).fetchall())}
    for done, table in enumerate(tables_left := sorted(tables - set(others))):
        progress(f"{_STEP}: copying", done, len(tables_left))
        for batch in old.sql(f"FROM {table}").to_arrow_reader(64 if table in ("pieces", "report_records") else 122_880):
            store.insert(table, pa.Table.from_batches([batch]))
    store.execute("SELECT max(nextval('access_log_ids')) FROM range((SELECT coalesce(max(id), 0) FROM access_log))")


def _reshape(old: Old, change: Change, progress: Progress) -> None:
    recorded, faults = linked_digests(old), []
    for done, table in enumerate(_RESHAPED):
        progress(f"{_STEP}: checking", done, len(_RESHAPED))
        faults += [(table, fault) for fault in differences(table, recorded[table], digests_in(old, table))]
    noted = {"rows": 0, "sha256": ""}
    change.add("restatements", [noted | {"of_change": own, "of_table": t, "fault": why} for t, (own, why) in faults])
    writer = RoundWriter(change)
    [(last,)] = old.execute("SELECT coalesce(max(version), 0) FROM round_versions").fetchall()
    lineages = old.sql(_LINEAGES).to_arrow_table() if old.execute("FROM superseded LIMIT 1").fetchall() else None
    change.hold_back()
    for start in range(0, last + 1, ROUNDS_AT_ONCE):
        progress(f"{_STEP}: rounds", start, last)
        _move_rounds(old, writer, f"version BETWEEN {start} AND {start + ROUNDS_AT_ONCE - 1}", lineages)
    for findings in _findings(old, writer):
        writer.add_findings(findings)
    change.flush()
    restate(change, "day_digests", {})
    # A database with no rounds gets its link too, so that the upgrade is on record.
    change.add("restatements", [noted | {"of_change": 0, "of_table": "day_digests"}])


_LINEAGES = """
SELECT round_id, min(version) AS lineage FROM round_versions
WHERE round_id IN (SELECT round_id FROM round_versions SEMI JOIN superseded USING (version)) GROUP BY ALL ORDER BY 1
"""


def _move_rounds(old: Old, writer: RoundWriter, these: str, lineages: pa.Table | None) -> None:
    heads = old.sql(
        f"""SELECT * EXCLUDE (shown), octet_length(shown) > 0 AS countable FROM round_versions
            WHERE {these} ORDER BY version"""
    ).to_arrow_table()
    if not len(heads):
        return
    hands = old.sql(
        f"""SELECT * EXCLUDE (numbered), (numbered::INTEGER * {Noted.HAND_NUMBER:d})::TINYINT AS noted
            FROM hand_versions WHERE {these} AND version IN (SELECT version FROM round_versions WHERE {these})"""
    ).to_arrow_table()
    at, cards = encoded_cards(hands["second_card"])
    second = nullable(np.append(cards, np.uint8(0))[at[:-1]], np.diff(at) > 0)
    hands = hands.set_column(hands.schema.get_field_index("second_card"), "second_card", second)
    settled = settled_from(writer.store, heads, hands.drop_columns("side_variance"), _side_bets(hands))
    settled = _with_side_prices(writer.store, settled)
    if lineages is not None and len(lineages):
        ids, round_id = numbers(lineages["round_id"]), settled.rounds.heads.round_id
        place = np.minimum(np.searchsorted(ids, round_id), len(ids) - 1)
        first = numbers(lineages["lineage"])[place]
        settled = settled.with_placings(
            lineage=first * ((ids[place] == round_id) & (first != settled.placings.version))
        )
    made_by = numbers(heads["change"])
    order = np.lexsort((settled.placings.gaming_day, settled.rounds.heads.table, made_by))
    writer.write(settled.take(order), made_by[order])


def _side_bets(hands: pa.Table) -> pa.Table:
    """Format 1 kept a hand's side bets as JSON, and their variance as one sum, which goes on the first."""
    hands = hands.filter(hands["side_bets"].is_valid())
    distinct = in_one_piece(hands["side_bets"]).dictionary_encode()
    parsed = [sorted(json.loads(text or "{}").items()) for text in distinct.dictionary.to_pylist()]
    wagers = [{"name": name, "bet": bet, "net": net} for sides in parsed for name, (bet, net) in sides]
    which, at = members(offsets_of(list(map(len, parsed))), numbers(distinct.indices))
    rows = pa.Table.from_pylist(wagers, _SIDES).take(which)
    for name in ("version", "seat", "spot", "hand"):
        rows = rows.append_column(name, pa.array(np.repeat(numbers(hands[name]), np.diff(at))))
    variance = np.zeros(len(rows))
    variance[at[:-1]] = numbers(hands["side_variance"])
    return rows.append_column("variance", pa.array(variance)).append_column("theoretical", pa.repeat(0, len(rows)))


def _with_side_prices(store: Store, settled: Settled) -> Settled:
    """Format 1 did not keep a side bet's part of its hand's theoretical win."""
    with_sides = settled.rounds.sum_by_round(np.diff(settled.rounds.sides.sides_at)) > 0
    if not with_sides.any():
        return settled
    judged = judge_as_stored(store, settled.where(with_sides))
    theoretical = prices_of(judged.batch, judged.verdicts).side_theoretical
    return replace(settled, settlements=settled.settlements._replace(side_theoretical=theoretical))


def _findings(old: Old, writer: RoundWriter) -> Iterator[pa.Table]:
    for batch in filter(len, old.sql("FROM finding_records").to_arrow_reader(ROUNDS_AT_ONCE)):
        players = writer.store.names.players.numbered(batch["player"])
        writer.name_all(players, players[:0])
        yield pa.Table.from_batches([batch]).append_column("player_id", nullable(players, players != 0))
