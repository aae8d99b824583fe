"""The tables, and the rules that each has played."""

from datetime import date, datetime
from typing import TypedDict, cast

from analytics.casino import Casino
from analytics.hold.bridge import HoldRow, hold
from analytics.reviews.history import LogErrors, log_errors
from analytics.scope import Scope
from analytics.summaries.overview import Freshness, Glance, at_a_glance, freshness
from analytics.summaries.watched import Blind, blind_spots
from ingest.config.casino_file import Posting
from ingest.rules.house_rules import HouseRules
from ingest.rules.wording.plain_words import describe, summary
from ingest.warehouse.stored import rules_from, stored_rule_sets


class TableRow(HoldRow, Freshness):  # type: ignore[misc]
    """A table that was idle in the period has None for each figure."""


class RuleChange(TypedDict):
    topic: str
    was: str | None
    now: str | None


class RuleInWords(TypedDict):
    topic: str
    words: str


class Posted(TypedDict):
    name: str
    pit: str | None
    audit: bool
    begins: datetime | None
    summary: str
    edge: float | None
    rules: list[RuleInWords]


class RulesPlayed(TypedDict):
    name: str
    audit: bool
    edge: float | None
    first_day: date
    last_day: date
    rounds: int
    summary: str
    changes: list[RuleChange]


class TableDetail(Glance):
    table: str
    blind_spots: list[Blind]
    log_errors: LogErrors | None
    latest: Freshness | None
    posted: Posted  # what the casino file says now
    coming: list[Posted]  # and what it says for later
    history: list[RulesPlayed]
    days: list[HoldRow]


def tables(casino: Casino, scope: Scope) -> list[TableRow]:
    """Each table's row of `hold`, with its pit, rules and latest data. One idle in the period has no figures."""
    figures = hold(casino, scope, ("table",))
    played = {row["table"]: row for row in figures}
    idle = dict.fromkeys(figures.columns)
    listed = [cast(TableRow, {**played.get(row["table"], idle), **row}) for row in freshness(casino, scope)]
    everyone = not (scope.dealer or scope.player)
    return sorted((row for row in listed if everyone or row["table"] in played), key=lambda row: row["table"])


def _changes(before: HouseRules | None, after: HouseRules) -> list[RuleChange]:
    if before is None:
        return []
    old, new = dict(describe(before)), dict(describe(after))
    topics = [topic for topic in old | new if old.get(topic) != new.get(topic)]
    return [{"topic": topic, "was": old.get(topic), "now": new.get(topic)} for topic in topics]


def _posted(casino: Casino, posting: Posting) -> Posted:
    alike = (each for each in stored_rule_sets(casino.store).values() if each.rules.identity == posting.rules.identity)
    edge = next((each.edge for each in alike if each.sd), None)
    return {
        "name": posting.name,
        "pit": posting.pit,
        "audit": posting.audit,
        "begins": None if posting.begins == datetime.min else posting.begins,
        "summary": summary(posting.rules),
        "edge": edge if posting.audit else None,
        "rules": [RuleInWords(topic=rule.topic, words=rule.words) for rule in describe(posting.rules)]
        if posting.audit
        else [],
    }


def rule_history(casino: Casino, table: str) -> list[RulesPlayed]:
    """Each stretch of rounds that was judged under one rule set, oldest first, with what changed."""
    stretches = casino.store.execute(
        """WITH marked AS (
               SELECT *, rule_set IS DISTINCT FROM lag(rule_set) OVER (ORDER BY first_time, rule_set) AS changed
               FROM floor_rollups WHERE "table" = ?
           ), stretches AS (
               SELECT rule_set, min(gaming_day) AS first_day, max(gaming_day) AS last_day, min(first_time) AS began,
                      sum(rounds) AS rounds
               FROM (SELECT *, sum(changed::INTEGER) OVER (ORDER BY first_time, rule_set) AS stretch FROM marked)
               GROUP BY stretch, rule_set
           )
           SELECT name, audit, rules, edge, first_day, last_day, rounds
           FROM stretches JOIN rule_sets USING (rule_set) ORDER BY began""",
        [table],
    )
    history, before = [], None
    for name, audit, text, edge, first_day, last_day, rounds in stretches.fetchall():
        rules = rules_from(text)
        history.append(
            RulesPlayed(
                name=name,
                audit=audit,
                edge=edge,
                first_day=first_day,
                last_day=last_day,
                rounds=rounds,
                summary=summary(rules),
                changes=_changes(before, rules),
            )
        )
        before = rules
    return history


def table_detail(casino: Casino, scope: Scope) -> TableDetail | None:
    """For `scope.table`."""
    file, name = casino.file, scope.table or ""
    latest = freshness(casino, Scope(table=name))
    if not latest and name not in file.tables:
        return None
    now = casino.local_now
    postings = file.postings(name)
    begun = [posting for posting in postings if posting.begins <= now] or postings[:1]
    with casino.one_look():
        return {
            "table": name,
            **at_a_glance(casino, scope),
            "blind_spots": blind_spots(casino, scope, begun[-1]),
            "log_errors": next(iter(log_errors(casino, scope)), None),
            "latest": latest[0] if latest else None,
            "posted": _posted(casino, begun[-1]),
            "coming": [_posted(casino, posting) for posting in postings[len(begun) :]],
            "history": rule_history(casino, name),
            "days": hold(casino, scope, ("day",)),
        }
