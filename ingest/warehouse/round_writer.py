"""Appends settled rounds and their findings to the record, in blocks of one table's day."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa

from ingest.config.casino_file import Posting
from ingest.model.arrow import nullable, numbers
from ingest.model.columns import NONE, Column, Ints, changes, group_of
from ingest.model.hands import Noted
from ingest.model.moments import day_at
from ingest.model.tables import tables_of
from ingest.model.verdicts import Settled, Status
from ingest.rounds.days import RuleSet
from ingest.rounds.findings import Finding
from ingest.rounds.odds_cache import cached_odds
from ingest.warehouse.digests import block_digests
from ingest.warehouse.sequence_text import sequence_texts
from ingest.warehouse.store import Change, TableDay
from ingest.warehouse.stored import rules_as_text, stored_rule_sets

_ABOUT_ROUND = ("version", "table", "round", "time", "gaming_day", "shift", "pit", "rule_set", "dealer")
_OF_FINDING = (
    *("id", "round_id", "code", "severity", "seat", "spot", "hand", "wager", "amount", "outstanding", "currency"),
    *("message", "sheet", "line"),
)
_STATUSES = pa.array([status.word for status in Status])


class RoundWriter:
    def __init__(self, change: Change) -> None:
        self.change, self.store = change, change.store
        [(self.next_version, self._next_record, self._next_block)] = self.store.execute(
            """SELECT 1 + greatest(0, (SELECT max(version) FROM round_versions), (SELECT max(version) FROM superseded),
                                   (SELECT max(version) FROM ledger_versions)),
                      1 + greatest(0, (SELECT max(record) FROM finding_records),
                                   (SELECT max(record) FROM retracted_findings)),
                      1 + coalesce((SELECT max(block) FROM day_digests), 0)"""
        ).fetchall()
        self.rule_sets = stored_rule_sets(self.store)
        self._numbers: dict[tuple[str, bool, str], int] = {}
        for number, each in self.rule_sets.items():
            self._numbers.setdefault((each.name, each.audit, each.rules.identity), number)

    def versions(self, count: int) -> Ints:
        self.next_version += count
        return np.arange(self.next_version - count, self.next_version)

    def rule_set(self, posting: Posting) -> int:
        """Its number in `rule_sets`. Keys at their defaults are no part of a rule set's identity."""
        key = posting.name, posting.audit, posting.rules.identity
        if key not in self._numbers:
            number = self._numbers[key] = len(self.rule_sets) + 1
            odds = cached_odds(posting.rules) if posting.audit else None
            figures = {name: getattr(odds, name) for name in ("edge", "sd", "covariance") if odds}
            self.rule_sets[number] = RuleSet(posting.name, posting.audit, posting.rules, **figures)
            row = {"rule_set": number, "name": posting.name, "audit": posting.audit}
            self.change.add("rule_sets", [row | figures | {"rules": rules_as_text(posting.rules)}])
        return self._numbers[key]

    def first_alike(self, numbers: Column) -> Column:
        """Rule sets that differ only in keys at their defaults are one, under the first of their numbers."""
        first = {n: self._numbers[each.name, each.audit, each.rules.identity] for n, each in self.rule_sets.items()}
        return np.array([first.get(number, 0) for number in range(max(first) + 1)]).take(numbers)

    def write(self, settled: Settled, made_by: Column | None = None) -> None:
        """The rounds have their versions and rule sets. `made_by` is each one's change, if it is not this one."""
        rounds, placed, settlements = settled.rounds, settled.placings, settled.settlements
        heads, hands, sides = tables_of(rounds)
        self.name_all(rounds.entries.player, rounds.hands.currency)
        made_by = np.full(len(rounds), self.change.id) if made_by is None else made_by
        block = self._blocks(made_by, rounds.heads.table, placed.gaming_day)
        rows = self._placed(settled) | dict(heads) | {"change": made_by, "block": block, "import_id": heads["source"]}
        rows["sequence"] = sequence_texts(rounds)
        of_hand, of_side = rounds.round_of_hand, rounds.hand_of_side
        keys = {"block": block, "version": placed.version, "gaming_day": placed.gaming_day}
        keys = {name: column.take(of_hand) for name, column in keys.items()}
        of_hands = dict(hands) | keys | {name: getattr(settlements, name) for name in settlements._fields[:-3]}
        of_hands |= {name: nullable(of_hands[name], of_hands[name] != NONE) for name in ("owed", "owed_up_to")}
        of_hands |= {"import_id": hands["source"], "player_id": hands["player"], "tender": hands["currency"]}
        of_hands["noted"] = numbers(hands["noted"]) | rounds.hands.unchecked * np.int8(Noted.UNCHECKED)
        keys |= {name: getattr(rounds.hands, name) for name in ("seat", "spot", "hand")}
        of_sides = dict(sides) | {name: column.take(of_side) for name, column in keys.items()}
        of_sides |= {"theoretical": settlements.side_theoretical, "variance": settlements.side_variance}
        about = pa.table({name: rows[name] for name in ("block", "change", "table", "gaming_day")})
        about = about.take(np.flatnonzero(changes(block)))
        for table, columns in (("round_versions", rows), ("hand_versions", of_hands), ("side_versions", of_sides)):
            self._write_blocks(table, pa.table(columns), about)

    def _placed(self, settled: Settled) -> dict[str, Any]:
        placed, labels = settled.placings, settled.rounds.names.labels
        return {
            **{name: getattr(placed, name) for name in ("version", "rule_set", "countable")},
            **{name: pa.array(getattr(placed, name), pa.timestamp("us")) for name in ("time", "instant")},
            **{name: labels.texts(getattr(placed, name)) for name in ("shift", "pit")},
            **{name: nullable(getattr(placed, name), getattr(placed, name) != 0) for name in ("lineage", "by_import")},
            "gaming_day": pa.array(placed.gaming_day, pa.date32()),
            "status": _STATUSES.take(placed.status),
        }

    def findings_table(self, findings: Sequence[Finding], settled: Settled, of_shoe: bool) -> pa.Table:
        """Rows for `finding_records`, but for their numbers. Each finding counts from the `settled` rounds."""
        places, of_finding = np.unique([finding.round for finding in findings], return_inverse=True)
        some = settled.take(places.astype(np.int64))
        about = self._placed(some) | dict(tables_of(some.rounds).heads)
        own: dict[str, Any] = {name: list(map(attrgetter(name), findings)) for name in _OF_FINDING}
        players = settled.rounds.names.players.numbers(finding.player for finding in findings)
        own |= {
            "import_id": [finding.source for finding in findings],
            "player_id": nullable(players, players != 0),
            "original_amount": [None if f.original_amount is None else f"{f.original_amount:f}" for f in findings],
            "of_shoe": pa.repeat(of_shoe, len(findings)),
        }
        return pa.table({name: pa.array(about[name]).take(of_finding) for name in _ABOUT_ROUND} | own)

    def add_findings(self, rows: pa.Table) -> pa.Table:
        """Gives them as stored. A row may bring its own `change` and `record`."""
        if "record" not in rows.column_names:
            rows = rows.append_column("record", pa.array(np.arange(len(rows)) + self._next_record))
            rows = rows.append_column("change", pa.repeat(self.change.id, len(rows)))
            self._next_record += len(rows)
        tables, days = self.store.names.labels.numbered(rows["table"]), numbers(rows["gaming_day"].cast(pa.int32()))
        order = np.lexsort((days, tables, numbers(rows["change"])))
        rows = rows.take(order)
        block = self._blocks(numbers(rows["change"]), tables[order], days[order])
        rows = self.store.shaped("finding_records", rows.append_column("block", pa.array(block)))
        about = rows.select(["block", "change", "table", "gaming_day"]).take(np.flatnonzero(changes(block)))
        self._write_blocks("finding_records", rows, about)
        return rows

    def _blocks(self, *keys: Column) -> Ints:
        block: Ints = group_of(changes(*keys)) + self._next_block
        self._next_block = int(block.max(initial=self._next_block - 1)) + 1
        return block

    def _write_blocks(self, table: str, rows: pa.Table, about: pa.Table) -> None:
        """`about` has a row for each block. An upgrade writes the blocks of earlier changes, and restates them."""
        if not len(rows):
            return
        rows = self.store.shaped(table, rows)
        blocks, counts, digests = zip(*block_digests(rows), strict=True)
        about = about.take(np.array(blocks) - about["block"][0].as_py())
        for name, column in (("holds", [table] * len(blocks)), ("rows", counts), ("sha256", digests)):
            about = about.append_column(name, pa.array(column))
        self.change.write(table, rows)
        (self.change.add if about["change"][0].as_py() == self.change.id else self.change.write)("day_digests", about)

    def name_all(self, players: Column, tenders: Column) -> None:
        """Stores what these numbers stand for, unless that is done."""
        names = self.store.names
        new = self._unnamed("player_names", "player_id", players)
        self.change.add("player_names", pa.table({"player_id": new, "player": names.players.texts(new)}))
        for number in self._unnamed("tenders", "tender", tenders).tolist():
            if tender := names.tenders[number]:
                times, over = map(str, tender.cents_each.as_integer_ratio())
                row = {"tender": number, "currency": tender.code, "decimals": tender.decimals}
                self.change.add("tenders", [row | {"rate": f"{tender.rate:f}", "times": times, "over": over}])

    def _unnamed(self, table: str, key: str, used: Column) -> Ints:
        if key not in self.store.named:  # a transaction was rolled back
            self.store.named[key] = set(numbers(self.store.arrow(f"SELECT {key} FROM {table}")[key]).tolist())
        new = set(np.flatnonzero(np.bincount(used)).tolist() if used.any() else ()) - self.store.named[key] - {0}
        self.store.named[key] |= new
        return np.array(sorted(new), np.int64)


def table_days_of(settled: Settled) -> dict[TableDay, int]:
    """Each with its number of hands."""
    rounds, days, counts = settled.rounds, settled.placings.gaming_day, dict[TableDay, int]()
    starts = np.flatnonzero(changes(rounds.heads.table, days))
    keys, of_run = np.unique(rounds.heads.table[starts].astype(np.int64) << 32 | days[starts], return_inverse=True)
    hands = np.bincount(of_run, np.diff(rounds.first_hand[starts], append=rounds.hand_count))
    for key, count in zip(keys.tolist(), hands.tolist(), strict=True):
        counts[rounds.names.labels[key >> 32] or "", day_at(key & 2**32 - 1)] = int(count)
    return counts
