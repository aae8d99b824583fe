"""Files into the record: read, judge, store."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import NamedTuple

from ingest.config.casino_file import CasinoFile
from ingest.errors import PitwatchError, StorageError
from ingest.importing.day_keeper import DayKeeper
from ingest.importing.delivery import Account, Delivery, UnreadableError
from ingest.importing.growing import sha256_of
from ingest.importing.ledger_intake import LedgerIntake
from ingest.importing.receipt import Receipt
from ingest.importing.round_intake import RoundIntake
from ingest.logs.reading import LogReader
from ingest.logs.values.amounts import Currency
from ingest.model.records import Rejection
from ingest.model.rounds import RoundSet
from ingest.rounds.assembly import assemble
from ingest.rounds.judging import Judged, judge_rounds
from ingest.rounds.settling import Verdict, verdict_on
from ingest.rounds.spool import Spool, Window
from ingest.runtime.ahead import ahead
from ingest.runtime.progress import Progress
from ingest.warehouse.sources import keeping_source
from ingest.warehouse.store import Change, Store
from ingest.warehouse.stored import last_event_round

MOST_KEPT_NAMED = 10


@dataclass
class Import:
    """One file, from its opening to its receipt."""

    delivery: Delivery
    reader: LogReader
    account: Account

    @classmethod
    def of(cls, delivery: Delivery, import_id: int, casino: CasinoFile, currency: Currency) -> "Import":
        source = delivery.tail.of(delivery.source) if delivery.tail else delivery.source
        reader = LogReader(source, casino, delivery.options, currency, storing=True, whole=delivery.source)
        return cls(delivery, reader, Account(Receipt(import_id, delivery.source.name)))

    @property
    def receipt(self) -> Receipt:
        return self.account.receipt

    @property
    def other_half(self) -> Delivery | None:
        """Of a workbook that holds both hands and a ledger."""
        kind, options = self.reader.tally.other_kind, self.delivery.options
        return replace(self.delivery, options=replace(options, kind=kind), who=None) if kind else None


class _Batch(NamedTuple):
    judged: Judged
    verdict: Verdict | None
    rejections: list[Rejection]
    repeated: dict[int, int]
    closing: bool


def import_file(keeper: DayKeeper, delivery: Delivery, casino: CasinoFile, progress: Progress) -> Import:
    store, change = keeper.store, keeper.change
    file = Import.of(delivery, next_import(store), casino, Currency(casino.casino.currency or currency_of(store)))
    try:
        sha256 = change.closing.enter_context(keeping_source(change, file.receipt.import_id, delivery.source))
        take_in(keeper, file, casino, progress)
        file.receipt.sha256 = sha256.result()
    except StorageError:
        raise
    except PitwatchError as error:
        raise UnreadableError(str(error)) from None
    return file


def take_in(keeper: DayKeeper, file: Import, casino: CasinoFile, progress: Progress, leave_before: int = 0) -> None:
    number, reader, store = file.receipt.import_id, file.reader, keeper.store
    if reader.kind == "ledger":
        LedgerIntake(keeper.writer, file.account, file.delivery, leave_before).take(reader.ledger_rows())
        return
    intake = RoundIntake(keeper, casino, {number: file.account}, file.delivery, leave_before)
    spool = Spool(intake.clock, store.names)
    parts = reader.rounds(number, store.names, progress, partial(last_event_round, store))
    # An event log's reader asks the database, so it stays on this thread. Its rounds are never quite in order either.
    if file.delivery.trust_order and reader.kind == "hand log":
        with ahead(parts, 2) as read:
            _take_windows(intake, spool.passing(read), spool, progress)
    else:
        spool.fill(parts)
        _take_windows(intake, spool.windows(), spool, progress)


def _take_windows(intake: RoundIntake, windows: Iterable[Window], spool: Spool, progress: Progress) -> None:
    done = 0
    with ahead(map(partial(_judged, intake=intake), windows), 3) as batches:
        for batch in batches:
            _take_batch(intake, batch)
            done += batch.judged.rounds.hand_count
            if spool.rows:  # or else the reader is still at work, and shows the progress
                progress("Judging and storing", min(done, spool.rows), spool.rows)


def take_whole(intake: RoundIntake, parts: RoundSet) -> None:
    """As one window, on this thread."""
    _take_batch(intake, _judged(Window(parts, None, closing=True), intake))


def _judged(window: Window, intake: RoundIntake) -> _Batch:
    rounds, rejections, repeated = assemble(window.parts, intake.clock, window.wanted)
    judged = judge_rounds(rounds, intake.casino)
    if judged.unsound.any():
        rejections += judged.rejections(judged.unsound)
        judged = judge_rounds(rounds.where(~judged.unsound), intake.casino)
    # While a file repeats what is stored, it probably will again, and a verdict made ahead would be wasted.
    verdict = verdict_on(judged, intake.clock) if len(judged.rounds) and not intake.met_twins else None
    return _Batch(judged, verdict, rejections, repeated, window.closing)


def _take_batch(intake: RoundIntake, batch: _Batch) -> None:
    for rejection in batch.rejections:
        intake.accounts[rejection.source].rejections.append(rejection)
    for number, lines in batch.repeated.items():
        intake.accounts[number].receipt.lines.duplicate += lines
    intake.keeper.change.hold_back()
    intake.take(batch.judged, batch.verdict)
    intake.keeper.catch_up(batch.closing)


def close_account(change: Change, file: Import) -> None:
    """Completes the receipt, and stores the file's rejections and conflicts."""
    account, receipt = file.account, file.receipt
    unchecked, rejections, conflicts = account.unchecked, account.rejections, account.conflicts
    tally, tail = file.reader.tally, file.delivery.tail
    already_read = tail.lines_left_out if tail else 0
    receipt.kind, receipt.layout = file.reader.kind, file.reader.layout_name
    receipt.lines.total, receipt.lines.blank_or_heading = tally.lines - already_read, tally.skipped - already_read
    receipt.lines.rejected = sum(rejection.span for rejection in rejections)
    receipt.ignored_columns, receipt.unchecked = list(tally.ignored_columns), unchecked.listed(lambda _: receipt.file)
    receipt.notes = [*filter(None, [unchecked.blame, _kept_note(account.kept)]), *tally.notes]
    own = {"import_id": receipt.import_id}
    for listed in (rejections, conflicts):
        listed.sort(key=lambda each: (each.sheet or "", each.line))
    change.add("rejections", [each._asdict() | own | {"lines": json.dumps(each.lines)} for each in rejections])
    change.add("conflicts", [conflict._asdict() | own for conflict in conflicts])
    change.days.update(conflict.gaming_day for conflict in conflicts)
    if rejections:
        change.days.update(day for day in (receipt.first_day, receipt.last_day) if day)
    file.account.table_days |= {(conflict.table, conflict.gaming_day) for conflict in conflicts}
    receipt.rejected = [rejection.shown(receipt.file) for rejection in rejections]
    receipt.differences = [conflict.shown(receipt.file) for conflict in conflicts]


def _kept_note(kept: list[str]) -> str | None:
    if not kept:
        return None
    more = f"; and so in {len(kept) - MOST_KEPT_NAMED:,} more" if len(kept) > MOST_KEPT_NAMED else ""
    return (
        f"Kept as stored, because the file leaves them out: {'; '.join(kept[:MOST_KEPT_NAMED])}{more}. "
        "If they should be gone, import the file as a replacement."
    )


def record_import(change: Change, file: Import) -> None:
    as_read = replace(file.delivery, options=file.reader.options_as_read)
    _record(change, as_read, file.receipt, file.reader.currency.name)


def record_failure(change: Change, delivery: Delivery, error: str) -> Receipt:
    sha256 = sha256_of(delivery.source, delivery.source.size)
    _record(
        change, delivery, receipt := Receipt(next_import(change.store), delivery.source.name, sha256, error=error), None
    )
    return receipt


def _record(change: Change, delivery: Delivery, receipt: Receipt, currency: str | None) -> None:
    counts = asdict(replace(receipt, rejected=[], differences=[], effect=None))
    record = {
        name: counts.pop(name) for name in ("import_id", "file", "sha256", "kind", "error", "first_day", "last_day")
    }
    del counts["differences"], counts["effect"], counts["alerts"], counts["alerts_total"]
    record |= {"size": delivery.source.size, "correcting": delivery.correcting, "options": delivery.options_as_text()}
    counts["rejected"] = len(receipt.rejected)
    said = {"currency": currency, "receipt": json.dumps(counts, default=str), "sent_by": delivery.who}
    change.add("import_records", [record | said])


def currency_of(store: Store) -> str | None:
    found: str | None = store.value(
        """SELECT arg_max(currency, import_id) FROM import_records ANTI JOIN withdrawals USING (import_id)
           WHERE error IS NULL"""
    )
    return found


def next_import(store: Store) -> int:
    return int(store.value("SELECT 1 + coalesce(max(import_id), 0) FROM import_records"))
