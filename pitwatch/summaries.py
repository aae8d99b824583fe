"""An audit and a receipt, in words."""

from collections import Counter
from collections.abc import Sequence, Sized
from dataclasses import asdict, fields
from decimal import Decimal
from typing import TYPE_CHECKING

from analytics.words import counted
from ingest.importing.receipt import Difference, Lines, Receipt
from ingest.model.records import Rejected
from ingest.rounds.audit import AuditReport
from ingest.rounds.unchecked import NotChecked
from pitwatch.effect_text import print_effect
from pitwatch.terminal import print_table, say

if TYPE_CHECKING:
    from analytics.record.imports import ImportDetail

FIRST_FEW = 20
FIRST_ALERTS = 5


def print_audit(report: AuditReport, everything: bool) -> None:
    most = None if everything else FIRST_FEW
    for hint in report.hints:
        say(hint, fg="yellow", bold=True)
        say()
    say(
        f"{counted(report.rounds, 'round')}, {counted(report.hands, 'hand')}. "
        + (f"Bet {report.bet:,}; house win {report.win:,}." if report.bet or report.win else "No money was read.")
    )
    if report.findings:
        say(
            f"{counted(len(report.findings), 'finding')}: "
            f"overpaid {report.overpaid:,}, underpaid {report.underpaid:,}"
            f"{f', unsettled {report.unsettled:,}' if report.unsettled else ''}.",
            bold=True,
        )
        for code, count in Counter(finding["code"] for finding in report.findings).most_common():
            say(f"  {count:>7,}  {code}")
        say()
        files = ("file",) if len({finding["file"] for finding in report.findings}) > 1 else ()
        print_table(report.findings[:most], (*files, "line", "table", "round", "time", "dealer", "code", "message"))
        _say_rest(report.findings, most, "--all, --format csv or --format json lists every one")
    elif report.rounds:
        say("No findings.", bold=True)
    print_rejected(report.rejected, most)
    _print_limits(report.unchecked, report.ignored_columns, report.notes)


def print_stored_receipt(stored: "ImportDetail") -> None:
    """In full. The record has some fields that a receipt lacks, and lacks its effect."""
    own = {each.name: stored.get(each.name) for each in fields(Receipt) if each.name in stored}
    print_receipt(Receipt(**own | {"lines": Lines(**stored["lines"])}), most=None)  # type: ignore[arg-type]


def print_receipt(receipt: Receipt, most: int | None = FIRST_FEW) -> None:
    layout = f", layout {receipt.layout}" if receipt.layout else ""
    title = "Dry run" if receipt.effect else f"Import {receipt.import_id}"
    say(f"{title}: {receipt.file} ({receipt.kind}{layout})", bold=True)
    _print_counts(receipt)
    if receipt.effect:
        print_effect(receipt.effect)
        say("Nothing was stored.", bold=True)
    _print_alerts(receipt)
    whole = "--format json" if receipt.effect else f"`pitwatch imports show {receipt.import_id}`"
    if receipt.differences:
        say()
        say("Differences from what was stored:", bold=True)
        for each in receipt.differences[:most]:
            what = f"round {each['round']}" if each["round"] else f"{each['gaming_day']} {each['shift'] or 'whole day'}"
            say(f"  {_place(each)}: {each['table']} {what}: {each['difference']}")
        _say_rest(receipt.differences, most, f"{whole} lists every one")
    print_rejected(receipt.rejected, most, f"{whole} lists every one")
    _print_limits(receipt.unchecked, receipt.ignored_columns, receipt.notes)
    say()


def _print_counts(receipt: Receipt) -> None:
    unit, stored = "row" if receipt.kind == "ledger" else "round", "Would store" if receipt.effect else "Stored"
    lines = asdict(receipt.lines)
    if not any(lines[name] for name in ("stored", "duplicate", "conflict", "pending")) and not receipt.rounds:
        why = f"every {unit} was rejected" if receipt.rejected else f"the file gave no {unit}"
        say(f"Nothing was judged or stored: {why}.", fg="yellow", bold=True)
    elif unit == "row":
        say(f"{stored} {counted(receipt.ledger_rows, 'new ledger row')}.")
    else:
        new = counted(receipt.rounds, "new round"), counted(receipt.hands, "hand")
        unsettled = f"; unsettled {Decimal(receipt.unsettled):,}" if Decimal(receipt.unsettled) else ""
        say(f"{stored} {new[0]} and {new[1]}, with {counted(receipt.findings, 'finding')}{unsettled}.")
    for count, words in (
        (receipt.duplicates, "already stored"),
        (receipt.extended, "extended with more than was stored"),
        (receipt.corrected, "corrected; the earlier versions are kept"),
        (receipt.conflicts, "in conflict with what is stored, which stands; see `ingest --correct` and --replace"),
        (receipt.pending, "pending until the rest arrives"),
    ):
        if count:
            say(f"{counted(count, unit)} {words}.")
    total = counted(lines.pop("total"), "line")
    say(f"{total} = " + " + ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in lines.items()) + ".")


def _print_alerts(receipt: Receipt) -> None:
    if receipt.alerts:
        say(f"{'Would raise' if receipt.effect else 'Raised'} {counted(receipt.alerts_total, 'alert')}:", bold=True)
        for alert in receipt.alerts[:FIRST_ALERTS]:
            again = " (new evidence)" * (alert["event"] in ("new-evidence", "reopened"))
            say(f"  {alert['severity']:<6}  {alert['id']}  {alert['title']}{again}")
        if (more := receipt.alerts_total - FIRST_ALERTS) > 0:
            say(f"  and {more:,} more; `pitwatch queue` lists them.")


def print_rejected(
    rejected: Sequence[Rejected], most: int | None, whole: str = "--all lists every one", err: bool = False
) -> None:
    if rejected:
        say(err=err)
        sizes = [len(rejection["lines"]) for rejection in rejected]
        say(f"Rejected ({counted(sum(sizes), 'line')}, for {counted(len(rejected), 'fault')}):", err=err, bold=True)
        for rejection, size in zip(rejected[:most], sizes, strict=False):
            others = f" (with {counted(size - 1, 'more line')})" * (size > 1)
            say(f"  {_place(rejection)}: {rejection['reason']}{others}", err=err)
        _say_rest(rejected, most, whole)


def _place(row: Rejected | Difference) -> str:
    return f"{row['file']}" + (f", sheet {row['sheet']}" if row["sheet"] else "") + f", line {row['line']}"


def _say_rest(rows: Sized, most: int | None, whole: str) -> None:
    if most and len(rows) > most:
        say(f"... and {len(rows) - most:,} more; {whole}.")


def _print_limits(unchecked: Sequence[NotChecked], ignored: Sequence[str], notes: Sequence[str]) -> None:
    if unchecked:
        say()
        say("Not checked:", bold=True)
        for each in unchecked:
            say(f"  {each['reason']} ({counted(each['rounds'], 'round')})")
    if ignored:
        say(f"Ignored columns: {', '.join(ignored)}.")
    for note in notes:
        say(note, fg="yellow")
