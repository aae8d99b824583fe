"""Writes a proposal as a casino file, with the evidence in comments, and as rows."""

from collections.abc import Iterator
from typing import Any, TypedDict

from pydantic import BaseModel

from ingest.config.casino_file import CasinoFile
from ingest.config.editing import with_keys, written
from ingest.config.spelling import as_key, settings, spelled
from ingest.infer.rules.evidence import Certainty, Evidence
from ingest.infer.rules.proposal import Proposal, TableRules
from ingest.rules.house_rules import PRESETS, HouseRules
from ingest.rules.settings import Keys

EVIDENCE_COLUMNS = ("table", "rule", "value", "certainty", "evidence")
_NEEDED_TO_READ = ("casino", "currencies", "layouts")  # the sections that are carried over
_PREFACE = """\
# A casino file proposed from the logs. A log shows what was dealt, not what was allowed:
# compare each rule with the table's posted rules before you rely on it.
# Limits, penetration and burn are not detected."""


class EvidenceJson(TypedDict):
    rule: str
    value: Any
    certainty: Certainty
    evidence: str


class EvidenceRow(EvidenceJson):
    table: str | None


class TableJson(TypedDict):
    table: str | None
    rounds: int
    hands: int
    like: str | None
    rules: Keys  # every rule key
    evidence: list[EvidenceJson]


class ProposalJson(TypedDict):
    tables: list[TableJson]
    rejected: int
    casino_file: str


def evidence_rows(proposal: Proposal) -> list[EvidenceRow]:
    """Lines and paytables are spelled as in a casino file, so that each value fits one cell."""
    rows = [EvidenceRow(table=table.table, **_evidence(item)) for table in proposal.tables for item in table.evidence]
    for row in rows:
        if isinstance(row["value"], list | dict):
            row["value"] = spelled(row["value"])
    return rows


def _evidence(item: Evidence) -> EvidenceJson:
    value: Any = item.value.model_dump() if isinstance(item.value, BaseModel) else item.value
    if item.rule == "bonuses":
        value = [line.model_dump() for line in item.value]
    return EvidenceJson(rule=item.rule, value=value, certainty=item.certainty, evidence=item.evidence)


def as_json(proposal: Proposal) -> ProposalJson:
    tables = [
        TableJson(
            table=table.table,
            rounds=table.rounds,
            hands=table.hands,
            like=table.like,
            rules=table.rules.model_dump(),
            evidence=list(map(_evidence, table.evidence)),
        )
        for table in proposal.tables
    ]
    return ProposalJson(tables=tables, rejected=proposal.rejected, casino_file=as_casino_file(proposal))


def as_casino_file(proposal: Proposal) -> str:
    casino, lines = proposal.casino, [_PREFACE]
    if proposal.rejected:
        lines.append(f"# Rounds that could not be read, and were left out: {proposal.rejected:,}.")
    if kept := {name: keys for name, keys in written(casino.text).items() if name in _NEEDED_TO_READ}:
        lines += ["", with_keys("", kept).strip()]
    alone = len(proposal.tables) == 1 and not casino.tables
    for table in proposal.tables:
        name = "default" if alone or table.table is None else f"table-{table.table}"
        lines += ["", f"[rules.{as_key(name)}]  # {table.rounds:,} rounds, {table.hands:,} hands", *_rules(table)]
        if name != "default":
            entry = {"ids": [table.table], "rules": name, "pit": casino.postings(table.table)[-1].pit}
            lines += ["", "[[tables]]", *settings(entry)]
    if not alone:
        lines += _unseen(casino, {table.table for table in proposal.tables})
    return "\n".join(lines) + "\n"


def _changed(rules: HouseRules, like: str | None = None) -> Keys:
    """Each key that differs from the preset, or from the defaults. Each side bet is a key of its own."""
    start = HouseRules(**PRESETS[like]) if like else HouseRules()
    keys = {key: value for key, value in rules if key != "side_bets" and value != getattr(start, key)}
    return keys | {f"side_bets.{name}": side for name, side in rules.side_bets.items()}


def _line(rule: str, value: Any) -> str:
    key = ".".join(map(as_key, rule.split(".", 1)))
    if rule == "bonuses" and value:
        return "\n".join([f"{key} = [", *(f"    {spelled(line)}," for line in value), "]"])
    return f"{key} = {spelled(value)}"


def _lines(keys: Keys) -> list[str]:
    return [_line(rule, value) for rule, value in keys.items() if value is not None]


def _rules(table: TableRules) -> Iterator[str]:
    """What the log could not tell is set only if the casino file that was given had set it."""
    rest = _changed(table.rules, table.like)
    for item in table.evidence:
        if item.certainty != "unknown":
            rest.pop(item.rule, None)
            line, comment = _line(item.rule, item.value), f"# {item.certainty}: {_comment(item.evidence)}"
            yield f"{comment}\n{line}" if item.key in ("bonuses", "side_bets") else f"{line:<31}  {comment}"
    yield from _lines(rest)
    if unknown := [item for item in table.evidence if item.certainty == "unknown"]:
        yield "# Could not tell:"
    for item in unknown:
        plain = item.value is not None and item.key not in ("bonuses", "side_bets")
        taken = f" (taken as {spelled(item.value)})" if plain else ""
        yield f"#   {_comment(item.rule)}{taken}: {_comment(item.evidence)}"


def _comment(text: str) -> str:
    return spelled(text)[1:-1]


def _unseen(casino: CasinoFile, seen: set[str | None]) -> Iterator[str]:
    """The tables that the logs did not show keep what the given casino file says of them."""
    default = _changed(casino.rule_sets["default"])
    if default and None not in seen:
        yield from ["", "[rules.default]", *_lines(default)]
    for table, postings in casino.tables.items():
        for number, posting in enumerate(postings if table not in seen else [], 1):
            name = f"kept-{table}-{number}"
            yield from ["", f"[rules.{as_key(name)}]  # not in the logs", *_lines(_changed(posting.rules))]
            entry = {"ids": [table], "rules": name, "pit": posting.pit, "audit": posting.audit and None}
            begins = {"from": posting.begins if posting.begins.year > 1 else None}
            yield from ["", "[[tables]]", *settings(entry | begins)]
