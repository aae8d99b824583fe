"""Opens a log of any format and layout, and yields its rows."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from ingest.config.casino_file import CasinoFile
from ingest.config.layouts import Layout
from ingest.errors import PitwatchError, StorageError
from ingest.logs.advice import Advice, ReadingError
from ingest.logs.events.carry import Earlier
from ingest.logs.events.notation import PROBLEM
from ingest.logs.events.reader import EventReader
from ingest.logs.formats.sources import Source
from ingest.logs.hand_log import read_hands
from ingest.logs.layouts.attempt import Attempt
from ingest.logs.layouts.choosing import chosen, reads_well
from ingest.logs.layouts.columns import Form
from ingest.logs.layouts.dialect import Dialect, Options
from ingest.logs.layouts.fifty_million import FIFTY_MILLION, as_hand_log
from ingest.logs.layouts.sheets import Sheet, Tally
from ingest.logs.layouts.vocabulary import in_our_words
from ingest.logs.ledger import LedgerRow, ledger_rows
from ingest.logs.limits import MAX_BAD_ROWS
from ingest.logs.values.amounts import Currency
from ingest.model.columns import Ints
from ingest.model.names import Names
from ingest.model.rounds import RoundSet
from ingest.runtime.progress import Progress, silent


class LogReader:
    def __init__(
        self,
        source: Source,
        casino: CasinoFile,
        options: Options,
        currency: Currency,
        storing: bool,
        whole: Source | None = None,
    ) -> None:
        """A log that will be stored needs a table and a date, from its columns or from `options`.

        If `source` is only the end of a file, the `whole` file settles its date order and decimal mark.
        """
        self.whole = whole or source
        self.source, self.casino, self.options, self.currency, self.storing = source, casino, options, currency, storing
        self.layout_name: str | None = None  # known once `kind` is
        self._dialects: dict[str | None, Dialect] = {}
        self._good = self._bad = 0

    @cached_property
    def attempt(self) -> Attempt:
        attempt = chosen(self.source, self.whole, self.casino.layouts, self.options)
        sheet = None if attempt.is_own_event_log else attempt.first_sheet()
        self.layout_name = attempt.name or (sheet.form.layout if sheet else self._plain_form(attempt).layout)
        return attempt

    @property
    def tally(self) -> Tally:
        return self.attempt.tally

    @property
    def kind(self) -> str:
        """Told by content: "hand log", "event log" or "ledger"."""
        return "event log" if self.attempt.is_own_event_log else self.tally.kind or "hand log"

    @property
    def options_as_read(self) -> Options:
        """With the layout that was used, written out, so that the file can be read the same way later."""
        layouts, name = self.attempt.layouts, self.layout_name
        if name is None:
            return self.options
        return replace(self.options, layout=name, definition=layouts[name].model_dump_json(exclude_defaults=True))

    def sheets(self) -> Iterator[Sheet]:
        """The records as text under our column names. An event log in our own JSON Lines has none."""
        for sheet in self.attempt.sheets():
            sheet = as_hand_log(sheet) if sheet.form is FIFTY_MILLION else sheet
            self.tally.columns.update(sheet.columns)
            sheet = in_our_words(sheet, self._dialect(sheet.form), self.tally)
            self._check_place_and_time(sheet)
            yield sheet
            self._count(sheet)

    def ledger_rows(self) -> Iterator[LedgerRow]:
        self._expect("ledger")
        for sheet in self.sheets():
            yield from ledger_rows(sheet, self._dialect(sheet.form))
        self._close_tally()

    def rounds(
        self, number: int, names: Names, progress: Progress = silent, earlier: Earlier | None = None
    ) -> Iterator[RoundSet]:
        """Runs of rows, marked with this file's `number`. `earlier` is where an event log's last file stopped."""
        if self.kind == "event log":
            parts = self._event_rounds(number, names, earlier)
        else:
            self._expect("hand log")
            sheets = (sheet for sheet in self.sheets() if len(sheet.lines))
            parts = (read_hands(sheet, self._dialect(sheet.form), number, names) for sheet in sheets)
        for part in parts:
            progress(f"Reading {self.source.name}", self.source.read_so_far[0], self.source.size)
            yield part
        self._close_tally()

    def _event_rounds(self, number: int, names: Names, earlier: Earlier | None) -> Iterator[RoundSet]:
        attempt, dialect = self.attempt, self._dialect(self._plain_form(self.attempt), self.layout_name)
        if attempt.is_own_event_log:
            return EventReader(attempt.source, number, names, dialect, self.tally, earlier).rounds()
        return self._events_of_sheets(number, names, dialect, earlier)

    def _events_of_sheets(
        self, number: int, names: Names, dialect: Dialect, earlier: Earlier | None
    ) -> Iterator[RoundSet]:
        """One line may hold many events or none, so the receipt counts events as its lines."""
        events, given = Tally(), map(_as_events, self.sheets())
        yield from EventReader(self.source, number, names, dialect, events, earlier, given).rounds()
        self.tally.lines, self.tally.skipped = events.lines + self.tally.skipped, events.skipped + self.tally.skipped

    def _count(self, sheet: Sheet) -> None:
        self._good += len(sheet.lines) - len(sheet.problems)
        self._bad += len(sheet.problems)
        if sheet.problems and self._bad > max(MAX_BAD_ROWS, self._good):
            row = min(sheet.problems)
            raise PitwatchError(
                f"{self.source.name}: most rows cannot be read, such as line {sheet.lines[row]}: {sheet.problems[row]}"
            )

    def _close_tally(self) -> None:
        self.tally.note_unused()
        for codec, sample in self.attempt.source.decoding:
            self.tally.note(
                f"{self.source.name} is not Unicode, and was read as {codec.replace('cp125', 'Windows-125')}, as in "
                f"\u201c{sample}\u201d. If that looks wrong, name the encoding {Advice.ENCODING}."
            )

    def _expect(self, kind: str) -> None:
        if self.kind != kind:
            self.attempt.close()
            raise PitwatchError(f"{self.source.name}: is a {self.kind}, not a {kind}")

    @staticmethod
    def _plain_form(attempt: Attempt) -> Form:
        return next(form for form in attempt.forms if attempt.name or not form.declared)

    def _dialect(self, form: Form, name: str | None = None) -> Dialect:
        name = name or form.layout
        if name not in self._dialects:
            layout = self.attempt.layouts[name] if name else Layout()
            self._dialects[name] = Dialect(
                self.source.name,
                self.casino,
                replace(self.options, table=self.options.table or layout.table),
                layout,
                self.currency,
                lambda: self.attempt.again().sheets(),
                self.attempt.semicolons,
            )
        return self._dialects[name]

    def _check_place_and_time(self, sheet: Sheet) -> None:
        """An audit can do without them only in a layout that is known to have none."""
        dialect = self._dialect(sheet.form)
        known = sheet.form is FIFTY_MILLION or sheet.form.declared or dialect.layout.reshapes
        if sheet.form.kind != "hand log" or (known and not self.storing):
            return
        lacks = {}
        if "table" not in sheet.columns and not dialect.options.table:
            lacks["table"] = Advice.TABLE
        if "time" not in sheet.columns and "date" not in sheet.columns and not self.options.date:
            lacks["time"] = Advice.DATE
        if lacks:
            raise ReadingError(
                f"{self.source.name}: the log has no {' or '.join(lacks)} column; "
                f"give {' and '.join(map(str, lacks.values()))}",
                next(iter(lacks.values())).option,
            )


def _as_events(sheet: Sheet) -> tuple[bytes, Ints]:
    """As the JSON Lines of our own event log, with each line's place in the file."""
    rows = pa.table({name: column.dictionary_decode() for name, column in sheet.columns.items()}).to_pylist()
    for row, cause in sheet.problems.items():
        rows[row][PROBLEM] = cause
    lines = (json.dumps({key: text for key, text in row.items() if text}, ensure_ascii=False) for row in rows)
    return "".join(f"{line}\n" for line in lines).encode(), sheet.lines


@dataclass(frozen=True)
class Fit:
    """Whether a file reads as it is, or by a known layout. If not, `why` says what stopped it."""

    reads: bool
    kind: str | None = None
    layout: str | None = None
    why: str | None = None


def fit_of(source: Source, casino: CasinoFile, options: Options) -> Fit:
    """Judged by the file's first rows."""
    reader = LogReader(source, casino, options, Currency(None), storing=True)
    try:
        with closing(reader.attempt) as attempt:
            if not reads_well(attempt, slips=2):
                why = f"{source.name}: its first rows cannot be read as they are"
                return Fit(False, reader.kind, reader.layout_name, why)
            if not attempt.is_own_event_log:
                next(reader.sheets(), None)
    except StorageError:
        raise
    except PitwatchError as error:
        return Fit(False, why=str(error))
    return Fit(True, reader.kind, reader.layout_name)
