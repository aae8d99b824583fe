"""Rebuilds the tallies of the table-days that a change touched, a bounded batch at a time."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pyarrow as pa

from analytics.alerts.signals import TableDay, as_table
from analytics.alerts.tallies.counting import bet_spreads, counts_of
from analytics.alerts.tallies.numbering import numbered_in_turn, round_gaps
from analytics.alerts.tallies.play import LONGEST_PAUSE, Play, Rounds, as_lists, changes
from analytics.alerts.tallies.stints import stints
from ingest.rounds.shoe_runs import LONGEST_SHOE
from ingest.warehouse.store import Store

BATCH_HANDS = 300_000
CARD_CODES = 80
OF_PEOPLE = ("stints", "bet_spreads", "telling_hands", "mispay_marks", "stay_ends")
TALLIES = ("table_days", "round_gaps", "dealer_days", *OF_PEOPLE)


def keep_tallies(store: Store, touched: set[TableDay]) -> set[TableDay]:
    """Gives the table-days rebuilt: those touched, and any whose last shoe has finished or come back into play."""
    sizes = _hands_by_table_day(store, touched)
    in_play = _in_play(store, sizes)
    stored = store.execute("""SELECT "table", gaming_day FROM table_days WHERE in_play""").fetchall()
    tables = {table for table, _ in touched}
    rebuilt = touched | ({(table, day) for table, day in stored if table in tables} ^ in_play)
    _rebuild(store, rebuilt, sizes, in_play)
    _link_stays(store, sorted(tables), min(day for _, day in rebuilt))
    return rebuilt


def _hands_by_table_day(store: Store, touched: set[TableDay]) -> dict[TableDay, int]:
    found = store.execute(
        """SELECT "table", gaming_day, sum(hands) FROM floor_rollups WHERE list_contains(?, "table") GROUP BY ALL""",
        [list({table for table, _ in touched})],
    )
    return {(table, day): hands for table, day, hands in found.fetchall()}


def _in_play(store: Store, sizes: dict[TableDay, int]) -> set[TableDay]:
    """Each table's latest day; and the day before, if the latest has only gone on with that day's last shoe."""
    latest = dict(sorted(sizes))
    in_play = set(latest.items())
    if not latest:
        return in_play
    with store.lent(latest=as_table(in_play)):
        unfinished = store.execute(
            f"""SELECT "table", min(r.gaming_day) FROM now_rounds r JOIN latest l USING ("table")
                WHERE r.gaming_day >= ?::DATE - 1 AND r.gaming_day >= l.gaming_day - 1
                GROUP BY ALL
                HAVING count(DISTINCT r.gaming_day) = 2
                   AND count(DISTINCT shoe) FILTER (r.gaming_day = l.gaming_day) = 1
                   AND arg_max(shoe, instant) = arg_max(shoe, instant) FILTER (r.gaming_day < l.gaming_day)
                   AND epoch_us(max(instant)) - epoch_us(max(instant) FILTER (r.gaming_day < l.gaming_day))
                       < {LONGEST_SHOE}""",
            [min(latest.values())],
        ).fetchall()
    return in_play | set(unfinished)


def _batches(table_days: set[TableDay], sizes: dict[TableDay, int]) -> Iterator[list[TableDay]]:
    batch: list[TableDay] = []
    hands = 0
    for table_day in sorted(table_days & sizes.keys(), key=lambda pair: pair[::-1]):
        batch.append(table_day)
        hands += sizes[table_day]
        if hands >= BATCH_HANDS:
            yield batch
            batch, hands = [], 0
    if batch:
        yield batch


def _rebuild(store: Store, table_days: set[TableDay], sizes: dict[TableDay, int], in_play: set[TableDay]) -> None:
    since = min(day for _, day in table_days)
    with store.lent(stale=as_table(table_days)):
        for name in TALLIES:
            store.execute(
                f"""DELETE FROM {name} t USING stale s
                    WHERE t.gaming_day >= '{since}' AND t.gaming_day = s.gaming_day AND t."table" = s."table" """
            )
    for batch in _batches(table_days, sizes):
        rounds = Rounds(store, batch)
        unfinished = np.array([table_day in in_play for table_day in sorted(batch)])
        store.insert("table_days", _table_days(rounds, unfinished))
        store.insert("round_gaps", round_gaps(rounds))
        if rounds.judged.any():
            play = Play(store, rounds)
            _keep_stints(store, play)
            spreads, telling = bet_spreads(play, counts_of(rounds, unfinished))
            store.insert("bet_spreads", spreads)
            store.insert("telling_hands", telling)
            store.insert("stay_ends", _stay_ends(play))
            _mark_mispays(store, play)


def _table_days(rounds: Rounds, in_play: np.ndarray) -> pa.Table:
    first, last = np.flatnonzero(rounds.opens_day), np.flatnonzero(rounds.closes_day)
    at, unnumbered = rounds.shown_at, ~numbered_in_turn(rounds)
    cards = [
        np.bincount(rounds.shown[at[a] : at[z + 1]], minlength=CARD_CODES) for a, z in zip(first, last, strict=True)
    ]
    return rounds.rows(
        first,
        in_play=in_play[rounds.table_day[first]],
        first_time=rounds.heads["time"].take(first),
        last_time=rounds.heads["time"].take(last),
        first_number=pa.array(rounds.number[first], mask=unnumbered),
        last_number=pa.array(rounds.number[last], mask=unnumbered),
        first_round=rounds.round_id[first],
        cards=as_lists(np.array(cards)),
    )


def _keep_stints(store: Store, play: Play) -> None:
    rows, telling = stints(play)
    store.insert("stints", rows)
    store.insert("telling_hands", telling)
    rounds = play.rounds
    first = np.flatnonzero(changes(rounds.table_day, rounds.dealer))
    by_round = {
        "rounds": rounds.judged,
        "hands": np.bincount(play.round, minlength=len(rounds)),
        "losers": np.bincount(play.round[play.loses], minlength=len(rounds)),
    }
    sums = {name: np.add.reduceat(values, first, dtype=np.int64) for name, values in by_round.items()}
    with store.lent(spells=rounds.rows(first, "dealer", **sums)):
        store.execute(
            """INSERT INTO dealer_days SELECT "table", gaming_day, dealer, sum(rounds), sum(hands), sum(losers)
               FROM spells WHERE hands > 0 GROUP BY ALL"""
        )


def _stay_ends(play: Play) -> pa.Table:
    rounds = play.rounds
    judged = np.flatnonzero(rounds.judged)
    opens = changes(rounds.table_day[judged])
    first = play.round[play.firsts]
    last = play.round[np.append(play.firsts[1:], len(play.round)) - 1]
    at_start, at_end = np.isin(first, judged[opens]), np.isin(last, judged[np.roll(opens, -1)])
    stays = np.flatnonzero(play.unrated[play.firsts] & (at_start | at_end))
    return play.rows(
        play.firsts[stays],
        place=play.place_at_table[play.firsts[stays]],
        opens=pa.array(rounds.instant[first[stays]], mask=~at_start[stays]),
        closes=pa.array(rounds.instant[last[stays]], mask=~at_end[stays]),
    )


def _mark_mispays(store: Store, play: Play) -> None:
    mispays = store.arrow(
        f"""SELECT record, version, seat, spot, hand, wager, code, amount FROM now_findings
            WHERE {play.rounds.days} AND code IN ('overpaid', 'underpaid')"""
    )
    hands = play.hands_of(mispays["version"])
    own = {name: play.column(name, hands) for name in ("spot", "hand", "owed", "bet")}
    with store.lent(mispays=mispays, mispaid=play.rows(hands, "version", **own)):
        store.execute(
            """INSERT INTO mispay_marks
               SELECT "table", gaming_day, person, stay, record,
                      CASE WHEN wager <> 'main' THEN wager WHEN code = 'overpaid' AND amount = -owed THEN 'left'
                           WHEN owed > bet AND owed < 2 * bet THEN 'blackjack' WHEN owed = 0 THEN 'push'
                               ELSE 'other' END
               FROM mispays JOIN mispaid USING (version, seat, spot, hand)"""
        )


def _link_stays(store: Store, tables: list[str], since: date) -> None:
    """An unrated player who sits through the end of a gaming day is one person."""
    ends = store.execute(
        """SELECT "table", place, gaming_day, stay, person, opens, closes FROM stay_ends
           WHERE gaming_day >= ?::DATE - 1 AND list_contains(?, "table") ORDER BY gaming_day, opens NULLS LAST""",
        [since, tables],
    ).fetchall()
    sitting: dict[tuple[str, int], tuple[int, int]] = {}
    moved = []
    for table, place, day, stay, stored, opens, closes in ends:
        person = stored if day < since else stay
        if opens is not None and (before := sitting.get((table, place))) and opens - before[1] <= LONGEST_PAUSE:
            person = before[0]
        if closes is not None:
            sitting[table, place] = person, closes
        if person != stored:
            moved.append({"stay": stay, "person": person})
    if moved:
        with store.lent(moved=pa.Table.from_pylist(moved)):
            for name in OF_PEOPLE:
                store.execute(
                    f"""UPDATE {name} t SET person = m.person FROM moved m
                        WHERE t.stay = m.stay AND gaming_day >= '{since}'"""
                )
