"""Findings grouped by table, dealer, code and gaming day."""

from itertools import groupby

from analytics.alerts.signals import Review, Signal, Watch, cited, subject_of
from analytics.alerts.wording import counted
from ingest.logs.rows import Row
from ingest.rules.catalogue import CODES
from ingest.rules.money import spell, to_cents

TEST = "findings"
MISPAYS = ("overpaid", "underpaid")


def review(watch: Watch) -> Review:
    findings = watch.store.rows(
        f"""SELECT alert_id, id, round_id, code, severity, "table", round, time, gaming_day, shift, dealer, seat,
            player,
                   amount, outstanding, message
            FROM alerted_findings WHERE {watch.where} AND NOT absorbed ORDER BY alert_id, time, id"""
    )
    groups = groupby(findings, lambda row: row["alert_id"])
    return Review(TEST, watch.subjects(), [_signal(watch, list(group)) for _, group in groups])


def _signal(watch: Watch, findings: list[Row]) -> Signal:
    first = findings[0]
    code, table, dealer, day = (first[name] for name in ("code", "table", "dealer", "gaming_day"))
    amount = None if first["amount"] is None else sum(row["outstanding"] for row in findings)
    put_right = sum(row["amount"] - row["outstanding"] for row in findings if row["amount"])
    where = f"at {table}" + ("" if dealer is None else f" with dealer {dealer}")
    money = (f", {spell(amount)} in all" if amount else "") + (f"; {spell(put_right)} put right" if put_right else "")
    title = f"{CODES[code].title} {where}: {counted(len(findings), 'finding')}{money}"
    if code in MISPAYS:
        limits = {"high": watch.settings.high_amount, "medium": watch.settings.medium_amount}
        severity = next((name for name, least in limits.items() if (amount or 0) >= to_cents(least)), "low")
    else:
        severity = "medium" if code == "impossible-card" else "low"
    players = {row["player"] for row in findings}
    return Signal(
        id=first["alert_id"],
        kind="mispay" if code in MISPAYS else "procedure",
        test=TEST,
        subject=subject_of(table, day),
        title=title,
        message=f"{title}, on {day}. {'The first was round' if findings[1:] else 'Round'} {first['round']}: "
        + first["message"],
        first_day=day,
        last_day=day,
        severity=severity,
        table=table,
        dealer=dealer,
        player=first["player"] if len(players) == 1 else None,
        shifts={row["shift"] for row in findings},
        amount=amount,
        rounds=[cited(row) for row in findings],
    )
