"""Why hold was what it was, in words."""

from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from analytics.hold.bridge import hold
from analytics.hold.periods import base_period
from analytics.hold.slices import BAND, NO_DROP, has_drop, ledger_where, play_source
from analytics.paging import listed
from analytics.scope import Scope
from ingest.logs.rows import Row

if TYPE_CHECKING:
    from analytics.casino import Casino

PARTS = {
    "theoretical": "Theoretical",
    "player_mistakes": "Player mistakes",
    "dealer_errors": "Dealer errors",
    "luck": "Luck",
    "tray_differences": "Tray differences",
}
FEW = 0.01  # of the hands: so few void ones, with no money on them, need no remark
RARE = 3.29  # standard deviations that chance passes once in a thousand times

_MATCHED = "$drop $ledger_win $theoretical $player_mistakes $dealer_errors $luck $tray_differences $luck_sd z"


def percent(fraction: float | None, places: int = 1) -> str | None:
    return None if fraction is None else f"{round(100 * fraction, places) + 0:,.{places}f}%"


def explain(casino: "Casino", scope: Scope) -> Row:
    """`parts` add up to the ledger's win, in the shifts that have hands too; with no such shift, to the hands' win."""
    with casino.store.transaction():
        total = next(iter(hold(casino, scope, ())), None)
        answer: Row = {"headline": "There are no hands and no ledger here.", "reasons": [], "notes": [], "total": total}
        answer |= {"parts": [], "expected_hold": None, "hold_low": None, "hold_high": None}
        if total is None:
            return answer
        matched = _matched(casino, scope) if total["hold"] is not None else None
        if matched:
            answer |= _of_hold(total, matched)
            answer["reasons"] += _against_base(casino, scope)
        elif total["hold"] is not None:
            answer["headline"] = f"{_hold_was(total)}. No hands go with that ledger, so it cannot be explained."
        elif total["hands"]:
            answer |= _of_win(total)
        else:
            answer["headline"] = f"The ledger shows a win of {total['ledger_win']:,}, with no drop and no hands."
        return answer | {"notes": _missing(casino, scope, total)}


def _matched(casino: "Casino", scope: Scope) -> Row | None:
    where, parameters = ledger_where(scope)
    sql = f"""
        SELECT sum("drop") AS "drop", sum(ledger_win) AS ledger_win, sum(theoretical) AS theoretical,
               sum(mistakes) AS player_mistakes, sum(dealer_errors) AS dealer_errors, sum(luck) AS luck,
               sum(ledger_win - win) AS tray_differences, round(sqrt(sum(variance)))::HUGEINT AS luck_sd,
               sum(luck - unjudged_win) / sqrt(nullif(sum(variance), 0)) AS z
        FROM (SELECT *, win - theoretical - mistakes - dealer_errors AS luck FROM tray_rollups)
        WHERE {where} AND win IS NOT NULL AND ledger_win IS NOT NULL HAVING sum("drop") > 0"""
    return next(iter(listed(casino.store, sql, parameters, _MATCHED, "1")), None)


def _hold_was(total: Row) -> str:
    return f"Hold was {percent(total['hold'])}"


def _parts(row: Row, whole: Decimal) -> list[Row]:
    amounts = {part: row[part] for part in PARTS if part in row}
    return [
        {"part": part, "amount": amount, "points": float(100 * amount / whole) if whole > 0 else None}
        for part, amount in amounts.items()
    ]


def _of_hold(total: Row, matched: Row) -> Row:
    drop, parts = matched["drop"], _parts(matched, matched["drop"])
    sums = f"The ledger shows a win of {total['ledger_win']:,} on a drop of {total['drop']:,}."
    if matched["z"] is None:
        return {"headline": f"{_hold_was(total)}. No round was judged, so it cannot be explained.", "reasons": [sums]}
    expected = float((matched["theoretical"] + matched["player_mistakes"]) / drop)
    swing, held = BAND * float(matched["luck_sd"] / drop), float(matched["ledger_win"] / drop)
    opening = _hold_was(total)
    if (drop, matched["ledger_win"]) != (total["drop"], total["ledger_win"]):
        opening += f", and {percent(held)} in the shifts that have hands"
    points = {part["part"]: part["points"] for part in parts}
    reasons = [
        sums,
        f"The rules should win {points['theoretical']:,.1f} points of hold, and players' mistakes another "
        f"{points['player_mistakes']:,.1f}.",
        f"On this much play, luck alone leaves hold between {percent(expected - swing)} and "
        f"{percent(expected + swing)}, 19 times in 20.",
    ]
    causes = _causes(parts, held - expected, matched["z"])
    return {
        "headline": f"{opening}, against {percent(expected)} expected: {causes}.",
        "reasons": reasons,
        "parts": parts,
        "expected_hold": expected,
        "hold_low": expected - swing,
        "hold_high": expected + swing,
    }


def _causes(parts: list[Row], gap: float, z: float) -> str:
    """What moved hold from expectation: first whatever pushed it furthest the way that it went."""
    causes = [part for part in parts[2:] if abs(part["points"]) >= 0.05 or part["part"] == "luck"]
    causes.sort(key=lambda part: part["points"] * (1 if gap < 0 else -1))
    said = [
        f"{PARTS[part['part']].lower()} {moved(part['amount'])} {abs(part['points']):,.1f} points"
        + (f" ({chance_of(z)})" if part["part"] == "luck" else "")
        for part in causes
    ]
    return " and ".join(filter(None, [", ".join(said[:-1]), said[-1]]))


def moved(amount: Decimal) -> str:
    return "cost" if amount < 0 else "added"


def chance_of(z: float) -> str:
    if abs(z) <= BAND:
        return "an ordinary swing"
    return "an unusual swing" if abs(z) <= RARE else "a swing that chance rarely gives"


def _of_win(total: Row) -> Row:
    won = f"The house {'lost' if total['win'] < 0 else 'won'} {abs(total['win']):,} on {total['bet']:,} bet"
    rate = f"Win over amount bet was {percent(total['win_over_bet'], 2)}. That is not hold, which is win over drop."
    reasons = [rate] if total["bet"] else []
    if total["z"] is None:
        return {"headline": f"{won}. No round was judged, so it cannot be explained.", "reasons": reasons}
    expected, swing = total["theoretical"] + total["player_mistakes"], round(total["luck_sd"] * Decimal(str(BAND)), 2)
    causes = [f"luck {moved(total['luck'])} {abs(total['luck']):,} ({chance_of(total['z'])})"]
    if errors := total["dealer_errors"]:
        causes.insert(abs(errors) < abs(total["luck"]), f"dealer errors {moved(errors)} {abs(errors):,}")
    reasons += [
        f"The rules should win {total['theoretical']:,}, and players' mistakes another {total['player_mistakes']:,}.",
        f"On this much play, luck alone moves the win by up to {swing:,} either way, 19 times in 20.",
    ]
    headline = f"{won}, against an expected win of {expected:,}: {' and '.join(causes)}."
    return {"headline": headline, "reasons": reasons, "parts": _parts(total, total["bet"])}


def _against_base(casino: "Casino", scope: Scope) -> list[str]:
    """Expectation itself moves, when players bring more chips than they play or play longer on the same."""
    if scope.first_day is None:
        return []
    first, last = base_period(casino, scope.first_day)
    scope = replace(scope, first_day=first, last_day=last)
    base = _matched(casino, scope)
    if base is None or base["z"] is None:
        return []
    held, expected = (
        percent(float(amount / base["drop"]))
        for amount in (base["ledger_win"], base["theoretical"] + base["player_mistakes"])
    )
    return [
        f"The base period, {first} to {last}, held {held} against {expected} expected. Expectation moves with the "
        "rules, the players' skill, and how much they bet for what they buy in."
    ]


def _missing(casino: "Casino", scope: Scope, total: Row) -> list[str]:
    """What the figures leave out."""
    where, parameters = scope.where()
    played = "sum(hands - judged_hands), sum(unpriced_hands)"
    [(unjudged, unpriced)] = casino.store.execute(
        f"SELECT {played} FROM {play_source(scope)} WHERE {where}", parameters
    ).fetchall()
    notes = _missing_from_ledger(casino, scope, total)
    if total["unjudged_win"] or (unjudged or 0) > FEW * total["hands"]:
        money = f" Their win of {total['unjudged_win']:,} is in luck, and left out of z." * bool(total["unjudged_win"])
        notes.append(f"Hands that were void or not judged, and so have no theoretical: {unjudged:,}.{money}")
    if unpriced:
        notes.append(f"Hands with no actions in the log, whose players' mistakes count as luck: {unpriced:,}.")
    return notes


def _missing_from_ledger(casino: "Casino", scope: Scope, total: Row) -> list[str]:
    if not has_drop(scope):
        return [NO_DROP]
    notes = []
    if scope.shift:
        where, parameters = replace(scope, shift=None).where()
        if count := casino.store.value(
            f"SELECT count(*) FROM ledger_rollups WHERE {where} AND shift IS NULL", parameters
        ):
            notes.append(f"Ledger rows for a whole day, which belong to no one shift and are left out: {count:,}.")
    if total["drop"] is None:
        return notes or ["Hold needs the drop, and there is no table ledger for this play. Import one to see hold."]
    where, parameters = scope.where()
    [(hands_only, ledger_only)] = casino.store.execute(
        f"""SELECT count(*) FILTER (ledger_win IS NULL),
                   count(*) FILTER (win IS NULL AND (ledger_win, "drop") <> (0, 0))
            FROM tray_rollups WHERE {where}""",
        parameters,
    ).fetchall()
    if total["hold"] is None:
        notes.append("The ledger shows no drop, so there is no hold.")
    if hands_only:
        notes.append(f"Table shifts with hands and no ledger row, which are left out of hold: {hands_only:,}.")
    if ledger_only:
        notes.append(f"Table shifts with a ledger row and no hands, which are left out of the bridge: {ledger_only:,}.")
    return notes
