"""Brings stored rounds back as the model's columns, with the rules that they were judged under."""

import json
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.config.casino_file import CasinoFile, Posting, parse_casino_file
from ingest.config.clock import Times
from ingest.errors import PitwatchError
from ingest.logs.events.carry import LastRound
from ingest.model.arrow import Array, numbers
from ingest.model.columns import Column, filled, offsets_of
from ingest.model.hands import Noted, place_keys
from ingest.model.moments import DAY
from ingest.model.sequences import sequence_records
from ingest.model.tables import Arrays, Tables, plain_columns, rounds_from
from ingest.model.verdicts import Charges, Placings, Settled, Settlements, Status
from ingest.rounds.days import RuleSet
from ingest.rounds.judging import Judged, judge_under
from ingest.rules.house_rules import HouseRules
from ingest.warehouse.sequence_text import read_sequences
from ingest.warehouse.store import Parameters, Store, TableDay

CURRENT = "round_versions ANTI JOIN superseded USING (version)"
AMONG_TABLE_DAYS = '("table", gaming_day) IN (SELECT ("table", gaming_day) FROM table_days_wanted)'
_STATUSES = pa.array([status.word for status in Status])


@dataclass(frozen=True)
class Confined:
    """Some days or tables of the record. With none named, it is all of it."""

    first_day: date | None = None
    last_day: date | None = None
    tables: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.first_day and self.last_day and self.last_day < self.first_day:
            raise PitwatchError(f"the period ends on {self.last_day}, before it begins on {self.first_day}")

    def __bool__(self) -> bool:
        return bool(self.first_day or self.last_day or self.tables)

    @property
    def days(self) -> str:
        return f"gaming_day BETWEEN '{self.first_day or date.min}' AND '{self.last_day or date.max}'"

    @property
    def where(self) -> str:
        """A condition that takes the parameters `given`."""
        return self.days + (' AND list_contains($only_tables, "table")' if self.tables else "")

    @property
    def given(self) -> dict[str, list[str]]:
        return {"only_tables": list(self.tables)} if self.tables else {}

    def check_tables(self, store: Store) -> None:
        """With a mistyped name, nothing would be looked at, and so nothing found."""
        known = """SELECT EXISTS (FROM day_digests WHERE "table" = $1)
                       OR EXISTS (FROM ledger_versions WHERE "table" = $1)"""
        for table in self.tables:
            if not store.value(known, [table]):
                raise PitwatchError(f"there are no rounds or ledger rows of table {table!r}")


def choosing(store: Store, table_days: Iterable[TableDay]) -> AbstractContextManager[None]:
    """Makes `among` mean these."""
    tables, days = zip(*table_days, strict=True)
    return store.lent(table_days_wanted=pa.table({"table": tables, "gaming_day": days}))


def among(table_days: Collection[TableDay]) -> str:
    """The dates let DuckDB skip most of a table; the join then keeps only what is wanted."""
    days = [day for _, day in table_days]
    return f"gaming_day BETWEEN '{min(days)}' AND '{max(days)}' AND {AMONG_TABLE_DAYS}"


def stored_sizes(store: Store, only: Confined) -> dict[TableDay, int]:
    """The hands ever written to each table-day."""
    listed = store.execute(
        f"""SELECT "table", gaming_day, sum(rows) FROM day_digests WHERE holds = 'hand_versions' AND {only.where}
            GROUP BY ALL""",
        only.given,
    )
    return {(table, day): hands for table, day, hands in listed.fetchall()}


def parts_of(store: Store, table_days: Collection[TableDay], hands: int, most: int) -> list[tuple[int, str]]:
    """Numbered conditions that each pick about `most` of these hands. A log with no times can put millions in a day."""
    if hands <= most:
        return [(0, "true")]
    with choosing(store, table_days):
        ends = store.value(
            f"SELECT quantile_disc(version, ?) FROM {CURRENT} WHERE {among(table_days)}",
            [np.linspace(0, 1, hands // most + 2)[1:-1].tolist()],
        )
    bounds = pairwise([0, *sorted(set(ends or ())), 2**62])
    return list(enumerate(f"version > {start} AND version <= {end}" for start, end in bounds))


def load_rounds(store: Store, where: str, parameters: Parameters = (), current: bool = True) -> Settled:
    """In order of version, pending rounds too. Each one's `source` is its import."""
    heads = store.arrow(f"FROM {CURRENT if current else 'round_versions'} WHERE {where}", parameters)
    versions, theirs = numbers(heads["version"]), "false"
    if (np.diff(versions) < 0).any():
        heads, versions = heads.take(np.argsort(versions)), np.sort(versions)
    if len(versions):
        first, last = pc.min_max(heads["gaming_day"]).as_py().values()
        theirs = f"version BETWEEN {versions[0]} AND {versions[-1]} AND gaming_day BETWEEN '{first}' AND '{last}'"
        theirs += " AND version IN (FROM wanted)" if versions[-1] - versions[0] >= len(versions) else ""
    with store.lent(wanted=heads.select(["version"])):
        hands, sides = (store.arrow(f"FROM {table} WHERE {theirs}") for table in ("hand_versions", "side_versions"))
    return settled_from(store, heads, hands, sides)


def settled_from(store: Store, heads: pa.Table, hands: pa.Table, sides: pa.Table) -> Settled:
    """From rows of the three tables. The heads are in order of version."""
    names, versions = store.names, numbers(heads["version"])
    (hands, hand_keys), (sides, side_keys) = _in_order(hands), _in_order(sides)
    first_hand = np.append(np.searchsorted(numbers(hands["version"]), versions), len(hands))
    sides_at = offsets_of(np.bincount(np.searchsorted(hand_keys, side_keys), minlength=len(hands)))
    of_heads, of_hands, of_sides = map(_as_model, (heads, hands, sides))
    noted = numbers(hands["noted"])
    of_hands |= {"unchecked": pa.array(noted & Noted.UNCHECKED != 0), "noted": pa.array(noted & ~Noted.UNCHECKED.value)}
    sequences = read_sequences(heads["sequence"], names)
    rounds = rounds_from(Tables(of_heads, of_hands, of_sides), first_hand, sides_at, sequences, names)
    placed = plain_columns(Placings, of_heads) | {name: names.labels.numbered(heads[name]) for name in ("shift", "pit")}
    placings = filled(Placings, len(heads), status=numbers(pc.index_in(heads["status"], _STATUSES)), **placed)
    prices = {f"side_{name}": numbers(sides[name]) for name in ("theoretical", "variance")}
    settlements = filled(Settlements, len(hands), sides_at=sides_at, **plain_columns(Settlements, of_hands), **prices)
    return Settled(rounds, placings, settlements)


def _in_order(rows: pa.Table) -> tuple[pa.Table, Column]:
    keys = place_keys(*(numbers(rows[name]) for name in ("version", "seat", "spot", "hand")))
    if not (keys[1:] < keys[:-1]).any():
        return rows, keys
    order = np.argsort(keys, kind="stable")
    return rows.take(order), keys[order]


def _as_model(rows: pa.Table) -> dict[str, Array]:
    renamed = {"import_id": "source", "player_id": "player", "tender": "currency"}
    whole = {"time": pa.int64(), "instant": pa.int64(), "gaming_day": pa.int32()}
    return {renamed.get(n, n): rows[n].cast(whole[n]) if n in whole else rows[n] for n in rows.column_names}


def charges_from(store: Store, findings: pa.Table) -> Charges:
    """From rows of `finding_records`."""
    given: Arrays = _as_model(findings.select([name for name in findings.column_names if name != "currency"]))
    labels = {name: store.names.labels.numbered(findings[name]) for name in ("code", "wager")}
    ids = np.frombuffer(bytes.fromhex("".join(findings["id"].to_pylist())), ">u8")
    return filled(Charges, len(findings), id=ids, **labels, **plain_columns(Charges, given))


def last_event_round(store: Store, table: str, written: int) -> LastRound | None:
    """Where a table's event log had got to by then, for a file that carries on from another."""
    found = store.arrow(
        f"""SELECT sequence, shoe, round, written, import_id AS source FROM {CURRENT}
            WHERE written BETWEEN ? AND ? AND "table" = ? AND sequence IS NOT NULL
            ORDER BY written DESC, version DESC LIMIT 1""",
        [written - 2 * DAY, written, table],
    )
    if not (sequences := read_sequences(found["sequence"], store.names)):
        return None
    [row], [sequence] = found.to_pylist(), sequence_records(sequences, store.names)
    return LastRound(**row | {"sequence": sequence})


@lru_cache(maxsize=16)
def _parsed(text: str) -> CasinoFile:
    return parse_casino_file(text, "the stored casino file")


def stored_casino_file(store: Store, as_of_change: int | None = None) -> CasinoFile:
    until = "" if as_of_change is None else f"WHERE change <= {as_of_change:d}"
    text = store.value(f"SELECT arg_max(text, change) FROM casino_files {until}")
    return _parsed(text or "")


@lru_cache(maxsize=256)
def rules_from(text: str) -> HouseRules:
    """The `rules` column of `rule_sets`."""
    return HouseRules(**json.loads(text, parse_float=Decimal))


def rules_as_text(rules: HouseRules) -> str:
    """Every key, so that a later change to a default cannot change what a round was judged under."""
    return json.dumps(rules.model_dump(mode="json", exclude_none=True), sort_keys=True)


def stored_rule_sets(store: Store) -> dict[int, RuleSet]:
    figures = ", ".join(f"coalesce({name}, 0)" for name in ("edge", "sd", "covariance"))
    listed = store.execute(f"SELECT rule_set, name, audit, rules, {figures} FROM rule_sets ORDER BY 1").fetchall()
    return {number: RuleSet(name, audit, rules_from(rules), *odds) for number, name, audit, rules, *odds in listed}


def stored_postings(store: Store) -> dict[int, Posting]:
    """By `rule_set`. The pit is kept with each round instead."""
    return {
        number: Posting(each.name, each.rules, None, each.audit) for number, each in stored_rule_sets(store).items()
    }


def judge_as_stored(store: Store, stored: Settled) -> Judged:
    """Judge loaded rounds again under the rules that they were stored with."""
    postings, placed = stored_postings(store), stored.placings
    used, rule_set = np.unique(placed.rule_set, return_inverse=True)
    times = Times(placed.instant, placed.time, placed.time)
    return judge_under(stored.rounds, times, [postings[number] for number in used.tolist()], rule_set)
