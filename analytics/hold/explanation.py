"""Why hold was what it was, in words."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TypedDict

from analytics.casino import Casino
from analytics.completeness.spans import Period
from analytics.hold.alerted import Bearing, bearing, lead_in
from analytics.hold.bridge import HoldRow, hold
from analytics.hold.causes import EXPECTED, PARTS, Cause, causes_of, in_words, points
from analytics.hold.periods import base_period
from analytics.hold.slices import BAND, NO_DROP, has_drop, ledger_where, play_source
from analytics.paging import listed
from analytics.scope import Scope

FEW = 0.01  # of the hands: so few void ones, with no money on them, need no remark
SLIGHT = Decimal("0.0005")  # of the drop or the bet
_MATCHED = "$drop $ledger_win $theoretical $player_mistakes $dealer_errors $luck $tray_differences $luck_sd z"


class BridgePart(TypedDict):
    part: str
    amount: Decimal
    points: float | None


class AlertedPart(Bearing):
    points: float | None


class Expected(TypedDict):
    """By the rules and the players' skill, where a suspect's plays are no mistakes."""

    win: Decimal
    hold: float | None
    low: float | None
    high: float | None


class Explanation(TypedDict):
    headline: str  # opens with the alerts
    figure: str  # the rest of it
    reasons: list[str]
    notes: list[str]
    total: HoldRow | None
    parts: list[BridgePart]
    expected_hold: float | None
    hold_low: float | None
    hold_high: float | None
    expected: Expected
    alerts: list[AlertedPart]
    causes: list[Cause]


class _Matched(TypedDict):
    """The sums over the shifts that have both hands and a ledger row."""

    drop: Decimal
    ledger_win: Decimal
    theoretical: Decimal
    player_mistakes: Decimal
    dealer_errors: Decimal
    luck: Decimal
    tray_differences: Decimal
    luck_sd: Decimal
    z: float | None


def percent(fraction: float | None, places: int = 1) -> str | None:
    return None if fraction is None else f"{round(100 * fraction, places) + 0:,.{places}f}%"


def explain(casino: Casino, scope: Scope, base: Period | None = None) -> Explanation:
    """`parts` add up to the ledger's win, in the shifts that have hands too; with no such shift, to the hands' win."""
    with casino.one_look():
        total = next(iter(hold(casino, scope, ())), None)
        alerts = bearing(casino, scope) if total and total["alerts"] else []
        due = total["theoretical"] + total["player_mistakes"] if total else Decimal("0.00")
        answer = Explanation(
            headline="",
            figure="There are no hands and no ledger here.",
            reasons=[],
            notes=_missing(casino, scope, total) if total else [],
            total=total,
            parts=[],
            expected_hold=None,
            hold_low=None,
            hold_high=None,
            expected=Expected(win=due - sum(alert["mistakes"] for alert in alerts), hold=None, low=None, high=None),
            alerts=[{**alert, "points": None} for alert in alerts],
            causes=[],
        )
        if total is None:
            pass
        elif total["hold"] is not None and (matched := _matched(casino, scope)):
            _tell_hold(answer, total, matched)
            answer["reasons"] += _against_base(casino, scope, base)
        elif total["hold"] is not None:
            answer["figure"] = f"{_hold_was(total)}. No hands go with that ledger, so it cannot be explained."
        elif total["hands"]:
            _tell_win(answer, total)
        else:
            answer["figure"] = f"The ledger shows a win of {total['ledger_win']:,}, with no drop and no hands."
    answer["headline"] = f"{lead_in(alerts)} {answer['figure']}".lstrip()
    return answer


def _matched(casino: Casino, scope: Scope) -> _Matched | None:
    where, parameters = ledger_where(scope)
    sql = f"""
        SELECT sum("drop") AS "drop", sum(ledger_win) AS ledger_win, sum(theoretical) AS theoretical,
               sum(mistakes) AS player_mistakes, sum(dealer_errors) AS dealer_errors, sum(luck) AS luck,
               sum(ledger_win - win) AS tray_differences, round(sqrt(sum(variance)))::HUGEINT AS luck_sd,
               sum(luck - unjudged_win) / sqrt(nullif(sum(variance), 0)) AS z
        FROM (SELECT *, win - theoretical - mistakes - dealer_errors AS luck FROM tray_rollups)
        WHERE {where} AND win IS NOT NULL AND ledger_win IS NOT NULL HAVING sum("drop") > 0"""
    return next(iter(listed(casino.store, sql, parameters, _MATCHED, "1")), None)


def _hold_was(total: HoldRow) -> str:
    return f"Hold was {percent(total['hold'])}"


def _divide(answer: Explanation, row: HoldRow | _Matched, whole: Decimal, z: float, in_ledger: bool) -> str:
    """Fills in the parts and the causes, and gives the causes in words."""
    parts = {part: amount for part in PARTS if isinstance(amount := row.get(part), Decimal)}
    alerts = answer["alerts"]
    for alert in alerts:
        alert["points"] = points(alert["in_ledger" if in_ledger else "amount"], whole)
    answer["parts"] = [
        BridgePart(part=part, amount=amount, points=points(amount, whole)) for part, amount in parts.items()
    ]
    causes = answer["causes"] = causes_of(parts, whole, alerts, in_ledger)
    luck = next((cause["amount"] for cause in causes if cause["cause"] == "luck"), Decimal(0))
    gap = sum((cause["amount"] for cause in causes[len(EXPECTED) :]), Decimal(0))
    return in_words(causes, gap, _z_of_the_rest(z, row["luck_sd"], row["luck"] - luck, alerts), in_ledger)


def _z_of_the_rest(z: float, sd: Decimal, claimed: Decimal, alerts: Sequence[Bearing]) -> float | None:
    """None if an alert has an unknown part in what is left."""
    if any(alert["estimated"] and alert["amount"] is None for alert in alerts):
        return None
    if not claimed:
        return z
    variance = float(sd) ** 2 - sum(alert["variance"] for alert in alerts) / 100**2
    return (z * float(sd) - float(claimed)) / variance**0.5 if variance > 0 else None


def _tell_hold(answer: Explanation, total: HoldRow, matched: _Matched) -> None:
    drop = matched["drop"]
    answer["reasons"] = [f"The ledger shows a win of {total['ledger_win']:,} on a drop of {total['drop']:,}."]
    if matched["z"] is None:
        answer["figure"] = f"{_hold_was(total)}. No round was judged, so it cannot be explained."
        return
    suspect = sum((alert["mistakes_in_ledger"] for alert in answer["alerts"]), Decimal(0))
    mistakes = matched["player_mistakes"] - suspect
    expected = float((matched["theoretical"] + mistakes) / drop)
    swing, opening = BAND * float(matched["luck_sd"] / drop), _hold_was(total)
    if (drop, matched["ledger_win"]) != (total["drop"], total["ledger_win"]):
        opening += f", and {percent(float(matched['ledger_win'] / drop))} in the shifts that have hands"
    causes = _divide(answer, matched, drop, matched["z"], in_ledger=True)
    answer["figure"] = f"{opening}, against {percent(expected)} expected: {causes}."
    answer["reasons"] += [
        f"The rules should win {points(matched['theoretical'], drop):,.1f} points of hold, and players' mistakes "
        f"another {points(mistakes, drop):,.1f}.{_no_mistakes(suspect, drop)}",
        f"On this much play, luck alone leaves hold between {percent(expected - swing)} and "
        f"{percent(expected + swing)}, 19 times in 20.",
    ]
    answer["expected"].update({"hold": expected, "low": expected - swing, "high": expected + swing})
    with_all = float((matched["theoretical"] + matched["player_mistakes"]) / drop)
    answer["expected_hold"], answer["hold_low"], answer["hold_high"] = with_all, with_all - swing, with_all + swing


def _no_mistakes(suspect: Decimal, whole: Decimal) -> str:
    """Why the bridge's own column is larger, where it is by enough to see."""
    said = f" The bridge counts {suspect:,} more as mistakes, but those are the plays of someone under alert."
    return said * (abs(suspect) > whole * SLIGHT)


def _tell_win(answer: Explanation, total: HoldRow) -> None:
    won = f"The house {'lost' if total['win'] < 0 else 'won'} {abs(total['win']):,} on {total['bet']:,} bet"
    rate = f"Win over amount bet was {percent(total['win_over_bet'], 2)}. That is not hold, which is win over drop."
    answer["reasons"] = [rate] if total["bet"] else []
    if total["z"] is None:
        answer["figure"] = f"{won}. No round was judged, so it cannot be explained."
        return
    expected, swing = answer["expected"]["win"], round(total["luck_sd"] * Decimal(str(BAND)), 2)
    mistakes = expected - total["theoretical"]
    causes = _divide(answer, total, total["bet"], total["z"], in_ledger=False)
    answer["figure"] = f"{won}, against an expected win of {expected:,}: {causes}."
    answer["reasons"] += [
        f"The rules should win {total['theoretical']:,}, and players' mistakes another {mistakes:,}."
        + _no_mistakes(total["player_mistakes"] - mistakes, total["bet"]),
        f"On this much play, luck alone moves the win by up to {swing:,} either way, 19 times in 20.",
    ]


def _against_base(casino: Casino, scope: Scope, period: Period | None) -> list[str]:
    """Expectation itself moves, when players bring more chips than they play or play longer on the same."""
    if period is None and scope.first_day is not None:
        period = base_period(casino, scope.first_day)
    if period is None:
        return []
    first, last = period
    base = _matched(casino, replace(scope, first_day=first, last_day=last))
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


def _missing(casino: Casino, scope: Scope, total: HoldRow) -> list[str]:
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


def _missing_from_ledger(casino: Casino, scope: Scope, total: HoldRow) -> list[str]:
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
