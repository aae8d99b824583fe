"""Whether the tray agrees with the hands, and each opener with the closer before it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any, Literal, NamedTuple, TypedDict

from analytics.casino import Casino
from analytics.completeness.gaps import Symptom, gaps_of
from analytics.hold.slices import ledger_where
from analytics.paging import EVERYTHING, Listing, Paging, listed
from analytics.scope import Scope

FIELDS = "table day shift pit status hands $win $ledger_win $difference $drop import_id line log_gap"
OPENER_FIELDS = (
    "table day shift pit status $opener $previous_closer $difference previous_day previous_shift import_id line"
)
_ORDER = 'day, "table", position'
_EXPLAINED = """list_contains($explained::TEXT[], concat_ws(chr(31), "table", gaming_day, shift))"""


class Tray(TypedDict):
    table: str
    day: date
    shift: str | None
    pit: str | None
    status: Literal["agrees", "differs", "ledger-only", "hands-only", "unchecked"]
    hands: int | None
    win: Decimal | None
    ledger_win: Decimal | None
    difference: Decimal | None
    drop: Decimal | None
    import_id: int | None
    line: int | None
    log_gap: bool  # a gap in the log accounts for it


class Opener(TypedDict):
    table: str
    day: date
    shift: str | None
    pit: str | None
    status: Literal["agrees", "differs", "ledger-gap"]
    opener: Decimal
    previous_closer: Decimal
    difference: Decimal
    previous_day: date
    previous_shift: str | None
    import_id: int
    line: int


class Tally(TypedDict):
    agrees: int
    differs: int
    ledger_only: int
    hands_only: int
    unchecked: int
    difference: Decimal
    openers_differ: int
    in_log_gaps: int  # of those that differ
    openers_after_gaps: int  # not among `openers_differ`


class _Query(NamedTuple):
    sql: str
    parameters: dict[str, object]


def _symptoms(casino: Casino, scope: Scope) -> list[Symptom]:
    period = scope.first_day or date.min, scope.last_day or date.max
    return [symptom for gap in casino.once(gaps_of, period) for symptom in gap.symptoms]


def _keys(symptoms: Collection[Symptom], of_openers: bool) -> list[str]:
    own = [each for each in symptoms if (each.kind == "opener") == of_openers]
    return ["\x1f".join(filter(None, (each.table, str(each.day), each.shift))) for each in own]


def _trays(scope: Scope, symptoms: Collection[Symptom]) -> _Query:
    where, parameters = ledger_where(scope)
    sql = f"""
        SELECT *, gaming_day AS day, ledger_win - win AS difference, {_EXPLAINED} AS log_gap,
               CASE WHEN win IS NULL AND hands IS NOT NULL THEN 'unchecked'  -- the log has only part of the money
                    WHEN win IS NULL AND ledger_win = 0 AND "drop" = 0 THEN 'agrees'  -- the table stood idle
                    WHEN win IS NULL THEN 'ledger-only' WHEN ledger_win IS NULL THEN 'hands-only'
                    WHEN ledger_win = win THEN 'agrees' ELSE 'differs' END AS status
        FROM tray_rollups WHERE {where}"""
    return _Query(sql, {**parameters, "explained": _keys(symptoms, False)})


def _openers(scope: Scope, symptoms: Collection[Symptom], tables: list[str] | None = None) -> _Query:
    """The closer before may lie outside the scope. Play between the two, with no ledger, explains a difference."""
    where, parameters = ledger_where(scope)
    period, _ = ledger_where(replace(scope, shift=None, pit=None))
    earlier = "gaming_day < $first_day" if scope.first_day else "false"
    if tables is not None:
        period, earlier = (f'{each} AND "table" IN (SELECT unnest($tables))' for each in (period, earlier))
        parameters = {**parameters, "tables": tables}
    last_days = f'SELECT "table", max(gaming_day) AS gaming_day FROM ledger_rollups WHERE {earlier} GROUP BY ALL'
    sql = f"""
        WITH paired AS (
            SELECT *, gaming_day AS day, lag(closer) OVER turn AS previous_closer,
                   lag(gaming_day) OVER turn AS previous_day, lag(shift) OVER turn AS previous_shift,
                   lag(position) OVER turn AS previous_position
            FROM (FROM ledger_rollups WHERE {period}
                  UNION ALL FROM ledger_rollups SEMI JOIN ({last_days}) USING ("table", gaming_day))
            WINDOW turn AS (PARTITION BY "table" ORDER BY gaming_day, position)
        ),
        compared AS (SELECT *, opener - previous_closer AS difference FROM paired WHERE {where})
        SELECT *, 'agrees' AS status FROM compared WHERE difference = 0
        UNION ALL
        SELECT *, CASE WHEN {_EXPLAINED} OR EXISTS (
            SELECT 1 FROM tray_rollups t WHERE t."table" = c."table" AND t.ledger_win IS NULL
            AND t.gaming_day BETWEEN c.previous_day AND c.day
            AND (t.gaming_day > c.previous_day OR t.position > c.previous_position)
            AND (t.gaming_day < c.day OR t.position < c.position)
        ) THEN 'ledger-gap' ELSE 'differs' END FROM compared c WHERE difference <> 0"""
    return _Query(sql, {**parameters, "explained": _keys(symptoms, True)})


def _listed(casino: Casino, query: _Query, fields: str, only: bool, paging: Paging) -> Listing[Any]:
    if not only:
        return listed(casino.store, *query, fields, _ORDER, paging)
    worst_first = f"status <> 'differs', abs(difference) DESC NULLS LAST, {_ORDER}"
    sql = f"FROM ({query.sql}) WHERE status <> 'agrees'"
    return listed(casino.store, sql, query.parameters, fields, worst_first, paging)


def reconciliation(
    casino: Casino, scope: Scope, exceptions: bool = False, paging: Paging = EVERYTHING
) -> Listing[Tray]:
    """Each table and shift. `difference` is the ledger's win less the hands', so a short tray is negative."""
    return _listed(casino, _trays(scope, _symptoms(casino, scope)), FIELDS, exceptions, paging)


def openers(casino: Casino, scope: Scope, exceptions: bool = False, paging: Paging = EVERYTHING) -> Listing[Opener]:
    """Each opener that has a closer before it. `difference` is the opener less that closer."""
    return _listed(casino, _openers(scope, _symptoms(casino, scope)), OPENER_FIELDS, exceptions, paging)


def odd_openers(casino: Casino, since: date, tables: list[str], symptoms: Collection[Symptom]) -> Listing[Opener]:
    """Those that differ, for a caller that has already worked out the gaps."""
    return _listed(casino, _openers(Scope(since), symptoms, tables), OPENER_FIELDS, True, EVERYTHING)


def tally(casino: Casino, scope: Scope) -> Tally:
    """How many shifts reconcile and how many do not."""
    symptoms = _symptoms(casino, scope)
    trays = _trays(scope, symptoms)
    statuses = ("agrees", "differs", "ledger-only", "hands-only", "unchecked")
    sql = f"""
        SELECT {", ".join(f"count(*) FILTER (status = '{name}') AS {name.replace('-', '_')}" for name in statuses)},
               money(coalesce(sum(difference), 0)) AS difference, 0 AS openers_differ,
               count(*) FILTER (log_gap AND status = 'differs') AS in_log_gaps, 0 AS openers_after_gaps
        FROM ({trays.sql})"""
    [counts] = casino.store.records(Tally, sql, trays.parameters)
    opened = _openers(scope, symptoms)
    [(counts["openers_differ"], counts["openers_after_gaps"])] = casino.store.execute(
        f"SELECT count(*) FILTER (status = 'differs'), count(*) FILTER (status = 'ledger-gap') FROM ({opened.sql})",
        opened.parameters,
    ).fetchall()
    return counts


def summary(counts: Tally) -> str:
    """A tally in words."""
    compared = counts["agrees"] + counts["differs"]
    if not compared + counts["ledger_only"] + counts["unchecked"]:
        return "There is no table ledger to set against the hands. Import one to reconcile the trays."
    said = [f"The tray agrees with the hands in {counts['agrees']:,} of {compared:,} table shifts."] if compared else []
    if counts["differs"] and (net := counts["difference"]):
        said.append(f"In all it is {abs(net):,} {'short' if net < 0 else 'over'}.")
    others = {
        "Shifts that differ where the log has a gap": counts["in_log_gaps"],
        "Shifts with a ledger row and no hands": counts["ledger_only"],
        "Shifts with hands and no ledger row": counts["hands_only"],
        "Shifts that cannot be checked, as the log lacks some seats or some money": counts["unchecked"],
        "Openers that differ from the closer before": counts["openers_differ"],
        "Openers that cannot be checked, as play before them has no ledger row": counts["openers_after_gaps"],
    }
    said += [f"{words}: {count:,}." for words, count in others.items() if count]
    if not counts["openers_differ"] and not counts["openers_after_gaps"]:
        said.append("No opener differs from the closer before it.")
    return " ".join(said)
