"""Whether the tray agrees with the hands, and each opener with the closer before it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from analytics.hold.slices import ledger_where
from analytics.paging import EVERYTHING, Listing, Paging, listed
from analytics.scope import Scope
from ingest.logs.rows import Row

if TYPE_CHECKING:
    from analytics.casino import Casino

FIELDS = "table day shift pit status hands $win $ledger_win $difference $drop import_id line"
OPENER_FIELDS = (
    "table day shift pit status $opener $previous_closer $difference previous_day previous_shift import_id line"
)
_ORDER = 'day, "table", position'


def _trays(scope: Scope) -> tuple[str, dict[str, Any]]:
    where, parameters = ledger_where(scope)
    sql = f"""
        SELECT *, gaming_day AS day, ledger_win - win AS difference,
               CASE WHEN win IS NULL AND ledger_win = 0 AND "drop" = 0 THEN 'agrees'  -- the table stood idle
                    WHEN win IS NULL THEN 'ledger-only' WHEN ledger_win IS NULL THEN 'hands-only'
                    WHEN ledger_win = win THEN 'agrees' ELSE 'differs' END AS status
        FROM tray_rollups WHERE {where}"""
    return sql, parameters


def _openers(scope: Scope) -> tuple[str, dict[str, Any]]:
    """The closer before may lie outside the scope. Play between the two, with no ledger, explains a difference."""
    where, parameters = ledger_where(scope)
    period, _ = ledger_where(replace(scope, shift=None, pit=None))
    earlier = "gaming_day < $first_day" if scope.first_day else "false"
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
        SELECT *, CASE WHEN EXISTS (
            SELECT 1 FROM tray_rollups t WHERE t."table" = c."table" AND t.ledger_win IS NULL
            AND t.gaming_day BETWEEN c.previous_day AND c.day
            AND (t.gaming_day > c.previous_day OR t.position > c.previous_position)
            AND (t.gaming_day < c.day OR t.position < c.position)
        ) THEN 'ledger-gap' ELSE 'differs' END FROM compared c WHERE difference <> 0"""
    return sql, parameters


def _listed(casino: "Casino", query: tuple[str, dict[str, Any]], fields: str, only: bool, paging: Paging) -> Listing:
    sql, parameters = query
    if not only:
        return listed(casino.store, sql, parameters, fields, _ORDER, paging)
    worst_first = f"status <> 'differs', abs(difference) DESC NULLS LAST, {_ORDER}"
    return listed(casino.store, f"FROM ({sql}) WHERE status <> 'agrees'", parameters, fields, worst_first, paging)


def reconciliation(casino: "Casino", scope: Scope, exceptions: bool = False, paging: Paging = EVERYTHING) -> Listing:
    """Each table and shift. `difference` is the ledger's win less the hands', so a short tray is negative."""
    return _listed(casino, _trays(scope), FIELDS, exceptions, paging)


def openers(casino: "Casino", scope: Scope, exceptions: bool = False, paging: Paging = EVERYTHING) -> Listing:
    """Each opener that has a closer before it. `difference` is the opener less that closer."""
    return _listed(casino, _openers(scope), OPENER_FIELDS, exceptions, paging)


def tally(casino: "Casino", scope: Scope) -> Row:
    """How many shifts reconcile and how many do not."""
    trays, parameters = _trays(scope)
    statuses = ("agrees", "differs", "ledger-only", "hands-only")
    sql = f"""
        SELECT {", ".join(f"count(*) FILTER (status = '{name}') AS {name.replace('-', '_')}" for name in statuses)},
               coalesce(sum(difference), 0) AS difference,
               (SELECT count(*) FROM ({_openers(scope)[0]}) WHERE status = 'differs') AS openers_differ
        FROM ({trays})"""
    fields = "agrees differs ledger_only hands_only $difference openers_differ"
    return listed(casino.store, sql, parameters, fields, "1")[0]


def summary(counts: Row) -> str:
    """A tally in words."""
    compared = counts["agrees"] + counts["differs"]
    if not compared + counts["ledger_only"]:
        return "There is no table ledger to set against the hands. Import one to reconcile the trays."
    said = [f"The tray agrees with the hands in {counts['agrees']:,} of {compared:,} table shifts."] if compared else []
    if counts["differs"] and (net := counts["difference"]):
        said.append(f"In all it is {abs(net):,} {'short' if net < 0 else 'over'}.")
    others = {
        "ledger_only": "Shifts with a ledger row and no hands",
        "hands_only": "Shifts with hands and no ledger row",
        "openers_differ": "Openers that differ from the closer before",
    }
    said += [f"{words}: {counts[name]:,}." for name, words in others.items() if counts[name]]
    return " ".join(said if counts["openers_differ"] else [*said, "No opener differs from the closer before it."])
