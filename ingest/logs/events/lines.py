"""Turns blocks of JSON lines into a stream of events. A line that cannot be read becomes an event with a problem."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.logs.events.cutting import HOLE, Cut, Values, cut_lines, ending_of
from ingest.logs.events.notation import BLANK, KEYS, EventNotation, Members, broken, kind_of
from ingest.logs.events.stream import NO_TABLE, Stream
from ingest.logs.formats.records import read_line, safe_text
from ingest.logs.layouts.dialect import Dialect
from ingest.logs.layouts.sheets import Tally, shown
from ingest.logs.limits import MAX_COLUMNS
from ingest.logs.values.notation import read_labels
from ingest.logs.values.times import read_plain_iso
from ingest.model.arrow import numbers
from ingest.model.columns import NONE, Column, Ints, Mask
from ingest.model.events import Event, Kind
from ingest.model.moments import NO_DATE

VARYING = ("time", "table", "round")
MOST_REMEMBERED = 300_000
_ENDINGS = {key: ending_of(key) for key in VARYING}


def members_of(line: bytes) -> tuple[Members, str | None]:
    """Whatever members a line shows, and why it is not a JSON object."""
    record = read_line(0, line.decode().rstrip("\n"))
    return {key.lower(): value for key, value in record.fields.items()}, record.problem


class LineReader:
    def __init__(self, dialect: Dialect, source: int, tally: Tally) -> None:
        self.dialect, self.source, self.tally = dialect, source, tally
        self.notation = EventNotation(dialect)
        self.tables: dict[str, int] = {}
        self._seen: dict[bytes, Event | None] = {}
        self._latest = NO_DATE

    def read(self, block: bytes, lines: Ints | None = None) -> Stream:
        """The block ends in a newline. Without `lines`, they are numbered on from the block before."""
        for text in block[:20_000].split(b"\n")[:-1][:20]:
            self._note_keys(*members_of(text))
        cut = cut_lines(block, VARYING, self._dropped())
        if len(self._seen) > MOST_REMEMBERED:
            self._seen.clear()
        known = [self._event_in(rest) for rest in cut.rests.dictionary.to_pylist()]
        event = numbers(cut.rests.indices).astype(np.int64)
        unsure = cut.unsure | np.array([each is None for each in known])[event]
        distinct = [each or BLANK for each in known]
        values = self._parse_whole(block, cut, np.flatnonzero(unsure), distinct, event)

        count, first = len(event), self.tally.lines + 1
        causes: dict[int, str] = {}
        written, offset = self._times(values["time"], causes)
        opens = np.array([each.kind is Kind.ROUND for each in distinct])[event]
        table, names = self._tables(values["table"], causes), _round_names(values["round"], opens, causes)
        blank = np.array([each is BLANK for each in distinct])[event]
        for line, cause in causes.items():
            if not blank[line] and not distinct[event[line]].problem:
                distinct.append(broken(distinct[event[line]].kind, cause))
                event[line] = len(distinct) - 1
        self.tally.lines += count
        self.tally.skipped += int(blank.sum())
        place = (
            np.full(count, self.source),
            np.arange(first, first + count) if lines is None else lines,
            np.ones(count, np.int64),
        )
        stream = Stream(distinct, event, table, names, written, offset, *place)
        return stream.take(~blank) if blank.any() else stream

    def _note_keys(self, members: Members, problem: str | None) -> None:
        if not problem and not KEYS.issuperset(members) and len(self.tally.ignored_columns) < MAX_COLUMNS:
            self.tally.ignored_columns.update({safe_text(key): None for key in members if key not in KEYS})

    def _dropped(self) -> list[str]:
        """Keys of no use, such as a serial number, which would make every line a new one."""
        ours = set(map(ending_of, KEYS))
        return [key for key in self.tally.ignored_columns if ending_of(key) not in ours][:20]

    def _event_in(self, rest: bytes) -> Event | None:
        """None unless the holes are just where the line's own time, table and round stood."""
        if rest not in self._seen:
            members, problem = members_of(rest)
            fits = all(members.get(key) == (HOLE if end in rest else None) for key, end in _ENDINGS.items())
            self._note_keys(members, problem)
            read = self.notation.read(members) if members and fits and not problem else None
            self._seen[rest] = read if rest.strip() else BLANK
        return self._seen[rest]

    def _parse_whole(
        self, block: bytes, cut: Cut, lines: Ints, distinct: list[Event], event: Ints
    ) -> dict[str, Values]:
        texts: dict[str, list[str]] = {key: [] for key in VARYING}
        places: dict[Event, int] = {}
        for line in lines.tolist():
            text = block[cut.starts[line] : cut.starts[line + 1]]
            members, problem = members_of(text)
            self._note_keys(members, problem)
            if problem:
                read = broken(kind_of(members), problem)
            else:
                read = self.notation.read(members) if b"{" in text else BLANK
            event[line] = places.setdefault(read, len(distinct) + len(places))
            for key in VARYING:
                texts[key].append(safe_text(members.get(key)))
        distinct += places
        return {key: _with(cut.values[key], lines, texts[key]) for key in VARYING}

    def _times(self, values: Values, causes: dict[int, str]) -> tuple[Ints, Ints]:
        """A line with no readable time is given that of the line before, to place its rejection."""
        written, offset = np.full((2, len(values.texts)), NONE)
        left = np.flatnonzero(np.bincount(values.of_line, minlength=len(written)))
        filled = left[numbers(pc.binary_length(values.texts))[left] > 0]
        if plain := read_plain_iso(values.texts.take(filled)):
            written[filled], offset[filled] = numbers(plain[0]), numbers(plain[1].cast(pa.int64()), NONE)
        left, blamed = left[written[left] == NONE], {}
        for place, text in zip(left.tolist(), values.texts.take(left).to_pylist(), strict=True):
            try:
                written[place], offset[place] = self._moment(text.strip())
            except ValueError as error:
                blamed[place] = f"time {shown(text)} {error}" if text else "time is missing"
        _blame(values, blamed, causes)
        which = values.of_line
        if blamed:
            which = which[np.maximum.accumulate(np.where(written[which] == NONE, 0, np.arange(len(which))))]
            written[written == NONE] = self._latest
        self._latest = written[which[-1]]
        return written[which], offset[which]

    def _moment(self, text: str) -> tuple[int, int]:
        day, clock, offset = self.dialect.times.read(text)
        if day is None or clock is None:
            raise ValueError("needs both a date and a time of day")
        return day + clock, NONE if offset is None else offset

    def _tables(self, values: Values, causes: dict[int, str]) -> Ints:
        labels, bad = read_labels(values.texts, False)
        names, codes, blamed = labels.to_pylist(), np.full(len(labels), NO_TABLE), {}
        for place in np.flatnonzero(np.bincount(values.of_line)).tolist():
            name = names[place] or self.dialect.options.table
            if place in bad or not name:
                blamed[place] = f"table {shown(name)} {bad[place]}" if name else "table is missing"
            else:
                codes[place] = self.tables.setdefault(name, len(self.tables))
        _blame(values, blamed, causes)
        return codes[values.of_line]


def _with(values: Values, lines: Ints, texts: list[str]) -> Values:
    more = pa.array(texts, pa.string()).dictionary_encode()
    values.of_line[lines] = len(values.texts) + numbers(more.indices)
    return Values(pa.concat_arrays([values.texts, more.dictionary]), values.of_line)


def _round_names(values: Values, opens: Mask, causes: dict[int, str]) -> Column:
    lines = np.flatnonzero(opens)
    labels, bad = read_labels(values.texts.take(values.of_line[lines]), False)
    names = np.full(len(opens), None, object)
    names[lines] = labels.to_numpy(zero_copy_only=False)
    for place in {*bad, *pc.indices_nonzero(labels.is_null()).to_pylist()}:
        causes[lines[place]] = f"round {bad[place]}" if place in bad else "the round event has no round"
        names[lines[place]] = None
    return names


def _blame(values: Values, blamed: dict[int, str], causes: dict[int, str]) -> None:
    if blamed:
        for line in np.flatnonzero(np.isin(values.of_line, list(blamed))).tolist():
            causes[line] = blamed[values.of_line[line]]
