"""Sorts events by table. An unreadable line that names no table may belong to any round that was under way."""

import numpy as np

from ingest.logs.events.stream import NO_TABLE, Stream
from ingest.model.events import Event, Kind
from ingest.rules.events import opens_run


def by_table(held: list[Stream], new: Stream, source: int) -> Stream:
    """Such a line breaks its neighbours' round if they agree on a table. Each other table notes that it was lost."""
    stream = Stream.joining([*held, new])
    lost = np.flatnonzero(stream.table == NO_TABLE)
    if len(lost) and len(named := np.flatnonzero(stream.table != NO_TABLE)):
        after = np.searchsorted(named, lost)
        before, after = (stream.table[named.take(side, mode="clip")] for side in (after - 1, after))
        stream.table[lost] = np.where(before == after, before, NO_TABLE)
    tables = stream.table - NO_TABLE
    order = np.argsort(tables.astype(np.min_scalar_type(tables.max())), kind="stable")  # narrow numbers sort far faster
    lines, stream = stream.line[lost], stream.take(order)
    if not len(lost):
        return stream

    line = np.where(stream.source == source, stream.line, 0)
    next_line = np.where(np.roll(opens_run(stream.table), -1), lines[-1] + 1, np.roll(line, -1))
    first_lost = np.append(lines, np.iinfo(np.int64).max)[np.searchsorted(lines, line, "right")]
    gaps = np.flatnonzero((first_lost < next_line) & (stream.table != NO_TABLE) & (stream.kind != Kind.LOST))
    zeros = np.zeros(len(gaps), np.int64)
    notes = stream.take(gaps)._replace(
        distinct=[Event(Kind.LOST)], event=zeros, source=zeros + source, line=first_lost[gaps], span=zeros
    )
    places = np.concatenate([np.arange(len(line)), gaps])
    return Stream.joining([stream, notes]).take(np.argsort(places, kind="stable"))
