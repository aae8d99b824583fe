"""The open or confirmed alerts that bear on a figure, and the part of its swing that each accounts for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from typing import Literal, TypedDict

import pyarrow as pa

from analytics.casino import Casino
from analytics.hold.slices import OF_LUCK, has_drop, play_source
from analytics.paging import listed
from analytics.scope import Scope
from analytics.words import counted
from ingest.config.alerts import KINDS

Part = Literal["luck", "dealer_errors", "tray_differences"]

OF_PLAYERS = ("false-shuffle", "card-foreknowledge", "hole-card-play", "team-play", "card-counter")
# What each kind is called as a cause.
CAUSES = {
    "collusion": "Favours to one player",
    "false-shuffle": "Play on suspect shuffles",
    "card-foreknowledge": "Suspected card foreknowledge",
    "hole-card-play": "Suspected hole-card play",
    "team-play": "Suspected team play",
    "card-counter": "Suspected counting",
    "wrong-rules": "Wrong rules",
    "missing-cards": "Missing cards",
    "ledger-variance": "Tray differences",
    "error-prone-dealer": "An error-prone dealer",
    "log-gap": "Rounds not logged",
    "mispay": "Large mispays",
}
LIVE = "stands AND status IN ('open', 'acknowledged', 'confirmed')"
_RANK = f"list_position({list(KINDS)}, kind)"
_ROLES: tuple[Literal["dealer", "player"], ...] = ("dealer", "player")
_PLACE = 'gaming_day, shift, "table", pit'
_DURING = "gaming_day BETWEEN first_day AND last_day"


class Bearing(TypedDict):
    id: str
    kind: str
    status: str
    title: str
    table: str | None
    dealer: str | None
    player: str | None
    part: Part  # of the bridge, where its money lies
    amount: Decimal | None  # of the house's win in the scope; None if it cannot be told
    estimated: bool
    in_ledger: Decimal | None  # the same, in the shifts that have both hands and a ledger row
    mistakes: Decimal  # the part of `amount` that the bridge counts as a suspect's mistakes, and not in `part`
    mistakes_in_ledger: Decimal
    variance: float  # of the hands that it takes out of luck, in cents squared
    message: str


# Each query gives claims: the money that an alert accounts for, by place, dealer and player.
# Money that two alerts could claim goes to the one that comes first in the queue.

# All that a named player won or lost beyond the rules' edge, on the alert's days. The plays of someone who knows a card
# look like mistakes, so those are claimed too.
_OF_A_PLAYER = f"""
    SELECT {_PLACE}, rules, r.dealer, r.player, id, 'luck' AS part, false AS estimated,
           place = min(place) OVER (PARTITION BY {_PLACE}, rule_set, r.dealer, r.player) AS own,
           if(own, {OF_LUCK} + mistakes, NULL) AS amount, if(own, mistakes, 0) AS mistakes,
           if(own, variance, 0) AS variance
    FROM player_rollups r JOIN (SELECT *, unnest(list_append(others, player)) AS named FROM live) a
      ON r.player = named AND {_DURING}
    WHERE kind IN {OF_PLAYERS} AND (kind <> 'false-shuffle' OR a.dealer IS NULL OR a.dealer = r.dealer)"""
# The alert's own estimate, spread over the bets that it concerns and that the query above has left.
_SPREAD = f"""
    SELECT {_PLACE}, rules, r.dealer, r.player, id, 'luck' AS part, true AS estimated,
           if(kind = 'missing-cards', 1, -1) * a.amount::DOUBLE * judged_bet
               / sum(judged_bet) OVER (PARTITION BY id) AS amount,
           if(kind = 'hole-card-play' AND place = min(place) FILTER (kind = 'hole-card-play')
              OVER (PARTITION BY {_PLACE}, rule_set, r.dealer, r.player), mistakes, 0) AS mistakes
    FROM (FROM player_rollups ANTI JOIN ({_OF_A_PLAYER}) USING (gaming_day, "table", player)) r
    JOIN (SELECT *, unnest(tables) AS at_table FROM live) a ON "table" = at_table AND {_DURING}
    WHERE (kind = 'missing-cards' OR kind IN {OF_PLAYERS} AND a.player IS NULL) AND judged_bet > 0
      AND (seat IS NULL OR r.player IS NULL) AND (kind <> 'false-shuffle' OR a.dealer IS NULL OR a.dealer = r.dealer)"""
_OF_MISPAYS = f"""
    SELECT {_PLACE}, name AS rules, dealer, player, id, 'dealer_errors' AS part, false AS estimated,
           CASE code WHEN 'underpaid' THEN outstanding WHEN 'overpaid' THEN -outstanding ELSE 0 END AS amount
    FROM (
        SELECT f.* EXCLUDE id, a.id, place FROM found f JOIN live a ON a.id = alert_id
        UNION ALL BY NAME
        SELECT f.* EXCLUDE id, a.id, place
        FROM (FROM found ANTI JOIN cleared_findings USING (id) WHERE NOT absorbed) f
        JOIN live a ON a.dealer = f.dealer AND {_DURING}
        WHERE kind = 'error-prone-dealer' AND code IN ('overpaid', 'underpaid') OR kind = 'collusion'
          AND code = 'overpaid' AND a.player IS NOT DISTINCT FROM f.player AND coalesce(a.seat = f.seat, true)
    ) JOIN (SELECT rule_set, name FROM rule_sets) USING (rule_set)
    QUALIFY place = min(place) OVER (PARTITION BY record)"""
_FOUND = f"""
    SELECT {_PLACE}, rule_set, dealer, player, seat, id, record, code, outstanding, absorbed, alert_id
    FROM alerted_findings"""
_OF_TRAYS = f"""
    SELECT {_PLACE}, id, 'tray_differences' AS part, false AS estimated, ledger_win - win AS amount
    FROM tray_rollups JOIN (SELECT *, unnest(tables) AS at_table FROM live) ON "table" = at_table AND {_DURING}
    WHERE kind IN ('ledger-variance', 'log-gap') AND ledger_win <> win
      AND (shift IS NULL OR len(shifts) = 0 OR list_contains(shifts, shift))
    QUALIFY place = min(place) OVER (PARTITION BY {_PLACE})"""
_NO_CLAIMS = """
    SELECT gaming_day, shift, "table", pit, rules, dealer, player, '' AS id, '' AS part, false AS estimated,
           0::DOUBLE AS amount, mistakes, variance
    FROM player_rollups WHERE false"""


@contextmanager
def claims(casino: Casino, scope: Scope) -> Iterator[str | None]:
    """The name of a table of the scope's claims, or None if it has none. Do not ask for it inside itself."""
    with casino.one_look():
        found = casino.once(_claims, scope)
        with casino.store.lent(**({"claims": found} if found else {})):
            yield "claims" if found else None


def _claims(casino: Casino, scope: Scope) -> pa.Table | None:
    live = casino.store.arrow(
        f"""SELECT id, kind, dealer, player, others, seat, tables, shifts, first_day, last_day, amount,
                   row_number() OVER (ORDER BY {_RANK}, id) AS place
            FROM now_alerts WHERE {LIVE} AND kind IN {tuple(CAUSES)} AND test <> 'opener'
              AND (kind <> 'mispay' OR severity = 'high' OR status = 'confirmed')
              AND last_day >= ? AND first_day <= ?""",
        [scope.first_day or date.min, scope.last_day or date.max],
    )
    if not len(live):
        return None
    kinds = set(live["kind"].to_pylist())
    unrated = set(live.filter(live["player"].is_null())["kind"].to_pylist())
    needed = {
        _OF_A_PLAYER: kinds.intersection(OF_PLAYERS),
        _SPREAD: unrated.intersection(("missing-cards", *OF_PLAYERS)),
        _OF_MISPAYS: kinds & {"wrong-rules", "collusion", "error-prone-dealer", "mispay"},
        _OF_TRAYS: has_drop(scope) and kinds & {"ledger-variance", "log-gap"},
    }
    parts = [_NO_CLAIMS, *(sql for sql, wanted in needed.items() if wanted)]
    where, parameters = scope.where()
    with casino.store.lent(live_alerts=live):
        return casino.store.arrow(
            f"""WITH live AS MATERIALIZED (FROM live_alerts), found AS ({_FOUND} WHERE {where})
                SELECT * FROM (
                    SELECT {_PLACE}, rules, dealer, player, id, part, estimated, amount::DOUBLE AS amount, variance,
                           coalesce(mistakes, 0) AS mistakes
                    FROM ({" UNION ALL BY NAME ".join(f"({part})" for part in parts)}) WHERE {where}
                ) JOIN (SELECT id, kind, place FROM live) USING (id)""",
            parameters,
        )


def bearing(casino: Casino, scope: Scope) -> list[Bearing]:
    """Largest first, after any that name the scope's own player or dealer. Their amounts never overlap."""
    with claims(casino, scope) as claimed:
        if claimed is None:
            return []
        sql = f"""
            SELECT * FROM (
                SELECT id, min(part) AS part, min(place) AS place, bool_or(estimated) AS estimated,
                       round(sum(amount))::HUGEINT AS amount, coalesce(sum(variance), 0) AS variance,
                       round(sum(if(counted, amount, 0 * amount)))::HUGEINT AS in_ledger,
                       sum(mistakes) AS mistakes, sum(if(counted, mistakes, 0)) AS mistakes_in_ledger
                FROM (SELECT *, EXISTS (
                          FROM tray_rollups t WHERE t."table" = c."table" AND t.gaming_day = c.gaming_day
                          AND coalesce(t.shift = c.shift, true) AND t.win IS NOT NULL AND t.ledger_win IS NOT NULL
                      ) AS counted FROM {claimed} c)
                GROUP BY id
            ) JOIN (SELECT id, kind, status, title, "table", dealer, player FROM now_alerts) USING (id)"""
        fields = "id kind status title table dealer player part $amount estimated variance"
        fields += " $in_ledger $mistakes $mistakes_in_ledger"
        order = "amount IS NULL AND NOT estimated, abs(amount) DESC NULLS FIRST, place"
        alerts: list[Bearing] = list(listed(casino.store, sql, {}, fields, order))
    for alert in alerts:
        alert["message"] = _in_words(alert)
    return sorted(
        alerts, key=lambda alert: not any(alert[role] == getattr(scope, role) for role in _ROLES if alert[role])
    )


def _effect(amount: Decimal, estimated: bool) -> str:
    size = f"{'about ' * estimated}{abs(amount):,}"
    return f"took {size} off the house's win" if amount < 0 else f"added {size} to the house's win"


def _in_words(alert: Bearing) -> str:
    said = f"{'Confirmed' if alert['status'] == 'confirmed' else 'Open'} {alert['kind']} alert: {alert['title']}."
    if alert["amount"] is None:
        if alert["estimated"]:
            return f"{said} How much of the swing it accounts for cannot be worked out."
        return f"{said} Its hands are counted under another alert about the same player."
    if not alert["amount"]:
        return f"{said} On balance it moved no money here."
    what = "Against the rules' edge, those hands" if alert["part"] == "luck" and not alert["estimated"] else "That"
    return f"{said} {what} {_effect(alert['amount'], alert['estimated'])}."


def lead_in(alerts: Sequence[Bearing]) -> str:
    """What to say before a figure: the largest alert, and the others in sum. Empty if there are none."""
    if len(alerts) < 2:
        return "".join(alert["message"] for alert in alerts)
    first, *others = alerts
    more = f"{counted(len(others), 'more alert')} {'bear' if others[1:] else 'bears'} on this"
    ways = ([each for each in others if sign * (each["amount"] or 0) > 0] for sign in (-1, 1))
    effects = [
        _effect(sum((each["amount"] or Decimal(0) for each in own), Decimal(0)), any(each["estimated"] for each in own))
        for own in ways
        if own
    ]
    if len(effects) > 1:
        more += f": some {effects[0]}, and others {effects[1]}"
    elif effects:
        more += f", and {effects[0]}"
    return f"{first['message']} {more}."


def bearing_on(casino: Casino, scope: Scope, role: Literal["dealer", "player"]) -> list[Bearing]:
    """Those that name a dealer or a player, to go before a list that rates them."""
    return [alert for alert in bearing(casino, scope) if alert[role]]


def naming(role: Literal["dealer", "player"]) -> str:
    """SQL for the gravest alert that names each person. It holds on any day: a cheat's other visits are suspect too."""
    kinds = ("collusion", *OF_PLAYERS) if role == "player" else ("collusion", "false-shuffle", "error-prone-dealer")
    names = "list_append(others, player)" if role == "player" else "[dealer]"
    return f"""(
        SELECT name AS {role}, first(kind ORDER BY {_RANK}, id) AS alert, first(id ORDER BY {_RANK}, id) AS alert_id
        FROM (SELECT id, kind, unnest({names}) AS name FROM now_alerts WHERE {LIVE} AND kind IN {kinds})
        WHERE name IS NOT NULL GROUP BY ALL)"""


WITHOUT_SUSPECTS = "The plays of anyone whom an open or confirmed alert names are not counted as mistakes."


def _any_suspect(casino: Casino) -> bool:
    return bool(casino.store.value(f"SELECT count(*) FROM now_alerts WHERE {LIVE} AND kind IN {OF_PLAYERS}"))


def without_suspects(casino: Casino, scope: Scope, keys: Sequence[str] = ()) -> str:
    """`play_source` less the suspects' mistakes, taken evenly from each dealer's shift at a table.

    It is right only for the scope's rows, and takes the scope's parameters.
    """
    rollups = play_source(scope, keys)
    if not casino.once(_any_suspect):
        return rollups
    whole, whose = (
        (rollups, "hash(dealer, player)") if rollups == "player_rollups" else ("floor_rollups", "hash(dealer)")
    )
    where, _ = scope.where(without=("pit",))  # a table may change its pit during a shift
    stint = f'gaming_day, shift, "table", {whose} AS whose'
    return f"""(
        WITH named AS (SELECT kind, tables, first_day, last_day, unnest(list_append(others, player)) AS name
                       FROM now_alerts WHERE {LIVE} AND kind IN {OF_PLAYERS}),
        suspect AS (
            SELECT {stint}, sum(mistakes) AS theirs FROM player_rollups r SEMI JOIN named
            ON r.player IS NOT DISTINCT FROM name
              AND (name IS NOT NULL OR kind = 'hole-card-play' AND list_contains(tables, "table") AND {_DURING})
            WHERE {where} GROUP BY ALL),
        shares AS (
            SELECT gaming_day, shift, "table", whose, min(theirs) / nullif(sum(mistakes), 0) AS share
            FROM (SELECT {stint}, mistakes FROM {whole} WHERE {where})
            JOIN suspect USING (gaming_day, shift, "table", whose) GROUP BY ALL)
        SELECT * EXCLUDE (whose, share) REPLACE (round(mistakes * (1 - coalesce(share, 0)))::BIGINT AS mistakes)
        FROM (SELECT *, {whose} AS whose FROM {rollups})
        LEFT JOIN shares USING (gaming_day, shift, "table", whose))"""
