"""Which alerts a pattern explains. They are one item of the short queue with it, and are decided with it."""

from collections.abc import Collection

from analytics.alerts.shapes import WAITING
from analytics.casino import Casino
from ingest.config.alerts import KINDS

_SAME_DAYS = "a.first_day <= p.last_day AND a.last_day >= p.first_day"
_AT_ITS_TABLES = 'list_contains(p.tables, a."table")'
_SAME_SHIFT = "(len(p.shifts) = 0 OR len(a.shifts) = 0 OR list_has_any(p.shifts, a.shifts))"
# For each kind of pattern `p`, the alerts `a` of the same days that it explains.
_EXPLAINS = {
    "collusion": "(p.id, a.id) IN (SELECT (pattern, alert_id) FROM favours)",
    "false-shuffle": "a.kind = 'card-foreknowledge' AND a.player = p.player",
    "team-play": "a.kind = 'card-counter' AND a.player = p.player",
    "missing-cards": f"a.test = 'luck-band' AND {_AT_ITS_TABLES}",
    "error-prone-dealer": "a.test = 'findings' AND a.dealer = p.dealer AND a.id NOT IN (FROM stray_cards)",
    "log-gap": f"p.test <> 'conflicts' AND a.test = 'tray' AND {_AT_ITS_TABLES} AND {_SAME_SHIFT}",
}
_SQL = f"""
    WITH patterns AS MATERIALIZED (
        SELECT id, kind, test, dealer, player, seat, tables, shifts, first_day, last_day FROM now_alerts
        WHERE stands AND kind IN {tuple(_EXPLAINS)}
          AND (status IN {WAITING} OR id IN (SELECT unnest($patterns::TEXT[])))
    ), favours AS (
        SELECT DISTINCT p.id AS pattern, alert_id FROM patterns p JOIN alerted_findings f USING (dealer)
        WHERE p.kind = 'collusion' AND code = 'overpaid' AND gaming_day BETWEEN first_day AND last_day
          AND f.player IS NOT DISTINCT FROM p.player
          AND (p.player IS NOT NULL OR f.seat = p.seat AND list_contains(tables, f."table"))
    ), stray_cards AS (
        SELECT alert_id FROM alerted_findings WHERE code = 'impossible-card'
    )
    SELECT a.id, arg_min(p.id, (list_position({list(KINDS)}, p.kind), p.id)) AS gravest
    FROM patterns p JOIN alert_records a ON a.stands AND {_SAME_DAYS}
    WHERE CASE p.kind {" ".join(f"WHEN '{kind}' THEN {test}" for kind, test in _EXPLAINS.items())} END
    GROUP BY a.id HAVING list_contains($patterns::TEXT[], gravest)"""


def explained_by(casino: Casino, patterns: Collection[str]) -> dict[str, str]:
    """Each alert that one of these patterns explains, with that pattern's id. It goes to the gravest that waits."""
    return dict(casino.store.execute(_SQL, {"patterns": list(patterns)}).fetchall()) if patterns else {}


def is_pattern(kind: str) -> bool:
    return kind in _EXPLAINS
