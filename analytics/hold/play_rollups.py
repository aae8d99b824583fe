"""Sums rounds, hands and findings into the floor's and the players' roll-ups."""

from collections.abc import Mapping
from datetime import date

from ingest.odds.pricing import PER_CENT
from ingest.warehouse.store import Store

USUAL_PACE = (209, 139, 105, 84, 70, 60, 52)  # rounds an hour with 1 to 7 seats in play (Kilby)
BREAK = 300  # seconds: a longer wait for the next round is not dealing
# How far a tip bet and a coupon swing, against a main bet of their size on the same cards.
TIP_SWING, COUPON_SWING = 0.85, 0.43

_KEYS = 'gaming_day, shift, "table", pit, rule_set, dealer'
_SAME_CELL = " AND ".join(f"c.{key} IS NOT DISTINCT FROM x.{key}" for key in _KEYS.split(", "))
_COUNTED = "hands judged_hands checked_hands unpriced_hands bets bet judged_bet win unjudged_win".split()  # noqa: SIM905
_SUMMED = [*_COUNTED, "theoretical", "mistakes", "overpaid", "underpaid"]


def _sums(names: list[str]) -> str:
    return ", ".join(f"sum({name}) AS {name}" for name in names)


def _in_cents(name: str) -> str:
    """Rounds the running total, not each row, so that a table's day is never more than half a cent out."""
    running = f"sum({name}) OVER so_far"
    return f"round({running} / {PER_CENT}) - round(({running} - {name}) / {PER_CENT}) AS {name}"


_SWING = f"(opening_bet + {TIP_SWING}::DOUBLE * coalesce(tip, 0) + {COUPON_SWING}::DOUBLE * coalesce(promo, 0))"
_HANDS = "(SELECT * FROM hand_versions WHERE gaming_day BETWEEN $first AND $last)"

# Each step is a temporary table. A cell is one row of floor_rollups.
_STEPS = {
    "cells": f"""
        SELECT c.*, row_number() OVER (ORDER BY {_KEYS})::INTEGER AS cell,
               dense_rank() OVER (ORDER BY gaming_day, "table")::INTEGER AS table_day, name AS rules,
               coalesce(sd * sd - covariance, 0) AS own, coalesce(covariance, 0) AS shared
        FROM (SELECT DISTINCT {_KEYS} FROM now_rounds WHERE {{touched}}) c JOIN rule_sets USING (rule_set)""",
    # A round lasts until the next. One before a break is taken to last as long as its table's others that day.
    "dealt": f"""
        WITH waits AS MATERIALIZED (
            SELECT version, cell, table_day, time, timed, status = 'judged' AS judged, status = 'void' AS void,
                   (lead(epoch_us(instant)) OVER (PARTITION BY table_day ORDER BY instant, version)
                    - epoch_us(instant)) / 1e6 AS wait
            FROM (SELECT * FROM now_rounds WHERE gaming_day BETWEEN $first AND $last) x JOIN cells c ON {_SAME_CELL}
        ),
        usual AS (
            SELECT table_day, avg(wait) AS usual FROM waits WHERE timed AND wait <= {BREAK} GROUP BY ALL HAVING usual > 0
        )
        SELECT version, cell, time, timed, judged, void,
               CASE WHEN timed AND usual > 0 THEN if(wait <= {BREAK}, wait, usual) END AS seconds
        FROM waits LEFT JOIN usual USING (table_day)""",
    # What each player has riding on each round.
    "riding": f"""
        SELECT version, player, sum({_SWING}) AS swing, sum((spot = 1 AND hand = 1)::INTEGER)::INTEGER AS seats
        FROM {_HANDS} GROUP BY ALL""",
    # Bets on one seat share its own cards too, which adds twice the product of each pair.
    "behind": f"""
        WITH backed AS MATERIALIZED (
            SELECT version, seat, player, {_SWING} AS swing FROM {_HANDS}
            WHERE version IN (SELECT version FROM {_HANDS} WHERE spot > 1)
        ),
        pairs AS (
            SELECT version, player, grouping(player) = 1 AS everyone, sum(swing) ** 2 - sum(swing * swing) AS pairs
            FROM backed GROUP BY GROUPING SETS ((version, seat), (version, seat, player))
        )
        SELECT cell, player, everyone, sum(pairs) AS pairs FROM pairs JOIN dealt USING (version) WHERE judged GROUP BY ALL""",
    "found": """
        SELECT cell, player, count(*) AS findings, count(seat) AS on_hands,
               sum(outstanding) FILTER (code = 'overpaid') AS overpaid,
               sum(outstanding) FILTER (code = 'underpaid') AS underpaid
        FROM (SELECT * FROM now_findings WHERE gaming_day BETWEEN $first AND $last) JOIN dealt USING (version)
        GROUP BY ALL""",
    "played": f"""
        WITH kinds AS (
            SELECT cell, player, judged, count(*) AS hands, sum((gaps = 0)::INTEGER) AS whole, count(actions) AS priced,
                   sum((opening_bet > 0)::INTEGER) AS bets, sum(opening_bet) AS bet, sum(win) AS win,
                   sum(theoretical) AS theoretical, sum(mistakes) AS mistakes, sum(decisions) AS decisions,
                   sum(errors) AS errors, sum({_SWING} * {_SWING}) AS squares, sum(side_variance) AS side_variance
            FROM {_HANDS} JOIN dealt USING (version) GROUP BY ALL
        ),
        sums AS (
            SELECT cell, player, {_sums(["hands", "bets", "bet", "win", "theoretical", "mistakes", "decisions", "errors"])},
                   sum(if(judged, hands, 0)) AS judged_hands, sum(if(judged, whole, 0)) AS checked_hands,
                   sum(if(judged, hands - priced, 0)) AS unpriced_hands, sum(if(judged, bet, 0)) AS judged_bet,
                   sum(if(judged, 0, win)) AS unjudged_win, sum(if(judged, squares, 0)) AS squares,
                   sum(side_variance) AS side_variance
            FROM kinds GROUP BY cell, player
        )
        SELECT s.* REPLACE ({_in_cents("theoretical")}, {_in_cents("mistakes")}), coalesce(on_hands, 0) AS findings,
               coalesce(overpaid, 0) AS overpaid, coalesce(underpaid, 0) AS underpaid,
               own * squares + side_variance AS variance_alone
        FROM sums s JOIN cells USING (cell) LEFT JOIN found f ON f.cell = s.cell AND f.player IS NOT DISTINCT FROM s.player
        WINDOW so_far AS (PARTITION BY table_day ORDER BY s.cell, s.player ROWS UNBOUNDED PRECEDING)""",
}

_PLAYERS = f"""
    INSERT INTO player_rollups BY NAME
    WITH sat AS (
        SELECT cell, player, count(*) AS rounds, coalesce(sum(seconds), 0) AS seconds, min(time) AS first_time,
               max(time) AS last_time, sum(if(judged, swing * swing, 0)) AS squares
        FROM riding JOIN dealt USING (version) GROUP BY ALL
    )
    SELECT {_KEYS}, rules, p.player, rounds, seconds, first_time, last_time, decisions, errors, findings,
           {", ".join(_SUMMED)}, variance_alone + own * coalesce(pairs, 0) + shared * s.squares AS variance
    FROM played p JOIN cells USING (cell) JOIN sat s ON s.cell = p.cell AND s.player IS NOT DISTINCT FROM p.player
    LEFT JOIN (SELECT * FROM behind WHERE NOT everyone) b ON b.cell = p.cell AND b.player IS NOT DISTINCT FROM p.player
    ORDER BY p.cell"""

_FLOOR = f"""
    INSERT INTO floor_rollups BY NAME
    WITH of_rounds AS (
        SELECT cell, count(*) AS rounds, count_if(void) AS voids, count_if(judged) AS judged_rounds,
               count_if(NOT timed) AS untimed_rounds, coalesce(sum(seats), 0) AS seats, count(seconds) AS paced_rounds,
               coalesce(sum(seconds), 0) AS seconds, min(time) AS first_time, max(time) AS last_time,
               sum(if(seconds IS NULL, 0, 3600 / {list(USUAL_PACE)}[least(greatest(seats, 1), {len(USUAL_PACE)})::INTEGER]))
                   AS usual_seconds,
               coalesce(sum(if(judged, swing * swing, 0)), 0) AS squares
        FROM dealt LEFT JOIN (SELECT version, sum(swing) AS swing, sum(seats) AS seats FROM riding GROUP BY ALL) USING (version)
        GROUP BY ALL
    )
    SELECT {_KEYS}, rules, r.* EXCLUDE (cell, squares), {", ".join(f"coalesce({n}, 0) AS {n}" for n in _SUMMED)},
           coalesce(findings, 0) AS findings,
           coalesce(variance_alone, 0) + own * coalesce(pairs, 0) + shared * squares AS variance
    FROM of_rounds r JOIN cells USING (cell)
    LEFT JOIN (SELECT cell, {_sums([*_SUMMED, "variance_alone"])} FROM played GROUP BY ALL) USING (cell)
    LEFT JOIN (SELECT cell, sum(findings) AS findings FROM found GROUP BY ALL) USING (cell)
    LEFT JOIN (SELECT * FROM behind WHERE everyone) USING (cell)
    ORDER BY cell"""


def roll_up_play(store: Store, touched: str, period: Mapping[str, date]) -> None:
    """`touched` is an SQL condition on table and gaming day, which may use the `period`'s parameters."""
    for name, sql in _STEPS.items():
        store.execute(f"CREATE TEMP TABLE {name} AS {sql.format(touched=touched)}", period)
    store.execute(_PLAYERS)
    store.execute(_FLOOR)
    for name in _STEPS:
        store.execute(f"DROP TABLE temp.{name}")
