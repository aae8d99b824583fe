"""A round's events as the one short text that the record keeps of them. docs/event-log.md describes the form.

The digests cover this text, so it must never change by a byte.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.model.arrow import Array, in_one_piece, nullable, numbers
from ingest.model.cards import encode_cards, names_of
from ingest.model.columns import NONE, Column, Ints, filled, joined, offsets_of, taken
from ingest.model.events import MILLISECOND, OWN_FILE, Event, Kind, Left, Sequences, ShoeState, Standing
from ingest.model.money import OWN_CURRENCY, Denomination
from ingest.model.names import Names
from ingest.model.rounds import RoundSet
from ingest.model.sequences import distinct_events, event_columns, shoe_columns

_PARTS = 8
_ESCAPES = str.maketrans({char: f"%{ord(char):02X}" for char in "%,;|"})
_STANDINGS = {Standing.WHOLE: "w", Standing.PENDING: "p", Standing.PARTIAL: "h"}
_STANDING_LETTERS = pa.array([None, *map(_STANDINGS.get, Standing)])
_LEFT = ("", "c", "s")  # by Left


def sequence_texts(rounds: RoundSet) -> pa.Array:
    """Null for a round from a hand log."""
    sequences, logged = rounds.sequences, rounds.from_events
    if sequences is None or not logged.any():
        return pa.nulls(len(rounds), pa.string())
    sequences = taken(sequences, np.flatnonzero(logged))
    at, firsts, offset = sequences.events_at, sequences.events_at[:-1], sequences.utc_offset
    distinct, which = distinct_events(sequences, rounds.names)
    waits, lines = np.diff(sequences.written, prepend=0) // MILLISECOND, np.diff(sequences.line, prepend=0)
    waits[firsts], lines[firsts] = 0, sequences.line[firsts]
    texts = pc.binary_join_element_wise(
        _shoe_texts(sequences),
        _STANDING_LETTERS.take(sequences.standing),
        _digits(sequences.habits),
        _listed(pa.array(map(_token_of, distinct), pa.string()).take(which), at, ";"),
        pc.binary_join_element_wise(_digits(sequences.written[firsts]), _digits(offset, offset != NONE), ","),
        _listed(_digits(waits), at, " "),
        _listed(_digits(lines), at, " "),
        _files_texts(sequences),
        "|",
    )
    return texts if logged.all() else texts.take(nullable(np.cumsum(logged) - 1, logged))


def read_sequences(stored: Array, names: Names) -> Sequences | None:
    """None if no round has one."""
    if stored.null_count == len(stored):
        return None
    parts = pc.split_pattern(in_one_piece(stored.drop_null()), "|").flatten()
    shoes, standings, habits, events, starts, waits, lines, files = (
        parts.take(np.arange(place, len(parts), _PARTS)) for place in range(_PARTS)
    )
    events, shoes = pc.split_pattern(events, ";"), shoes.dictionary_encode()
    at, tokens = numbers(events.offsets).astype(np.int64), events.flatten().dictionary_encode()
    began, offset = (pc.list_element(pc.split_pattern(starts, ","), place) for place in (0, 1))
    sequences = filled(
        Sequences,
        len(events),
        standing=numbers(pc.index_in(standings, _STANDING_LETTERS)),
        habits=numbers(habits.cast(pa.int8())),
        utc_offset=numbers(pc.if_else(pc.equal(offset, ""), None, offset).cast(pa.int64()), NONE),
        **shoe_columns(list(map(_shoe_of, shoes.dictionary.to_pylist())), numbers(shoes.indices)),
        events_at=at,
        **event_columns(list(map(_event_of, tokens.dictionary.to_pylist())), numbers(tokens.indices), names),
        written=np.repeat(numbers(began.cast(pa.int64())), np.diff(at)) + _running(waits, at) * MILLISECOND,
        source=_sources(files, at),
        line=_running(lines, at),
    )
    if not stored.null_count:
        return sequences
    logged = numbers(stored.is_valid())
    return taken(joined([filled(Sequences, 1), sequences]), np.cumsum(logged) * logged)


def with_names(text: str, name_for: Callable[[Event], str]) -> str:
    """One stored text, with each event's name as `name_for` gives it."""
    shoe, standing, habits, events, *rest = text.split("|")
    renamed = (event._replace(name=name_for(event)) for event in map(_event_of, events.split(";")))
    return "|".join((shoe, standing, habits, ";".join(map(_token_of, renamed)), *rest))


def as_stored(name: str) -> str:
    """As it stands in a stored text."""
    return name.translate(_ESCAPES)


def _digits(values: Column, present: Column | None = None) -> pa.Array:
    if present is None:
        return pa.array(values).cast(pa.string())
    return nullable(values, present).cast(pa.string()).fill_null("")


def _listed(texts: pa.Array, at: Ints, between: str) -> pa.Array:
    return pc.binary_join(pa.ListArray.from_arrays(at.astype(np.int32), texts), between)


def _running(steps: pa.Array, at: Ints) -> Ints:
    """From each round's numbers, each written as a step from the one before."""
    sums = offsets_of(numbers(pc.split_pattern(steps, " ").flatten().cast(pa.int64())))
    running: Ints = sums[1:] - np.repeat(sums[at[:-1]], np.diff(at))
    return running


def _shoe_texts(sequences: Sequences) -> pa.Array:
    burned, cards, at = [""] * len(sequences.left), sequences.burned.tobytes(), sequences.burned_at
    for number in np.flatnonzero(sequences.after_shuffle).tolist():
        burned[number] = f"+ {names_of(cards[at[number] : at[number + 1]])}".rstrip()
    shuffled, cut = _digits(sequences.shuffled, sequences.shuffled != 0), _digits(sequences.cut_card_out.view(np.int8))
    return pc.binary_join_element_wise(shuffled, pa.array(burned), cut, pa.array(_LEFT).take(sequences.left), ",")


def _shoe_of(text: str) -> ShoeState:
    shuffled, burned, cut, left = text.split(",")
    cards = encode_cards(burned.removeprefix("+")) if burned else None
    return ShoeState(int(shuffled or 0), cards, cut == "1", Left(_LEFT.index(left)))


def _files_texts(sequences: Sequences) -> pa.Array:
    """Runs such as "3*12" for the first events; the rest are from the round's own file."""
    texts, at = [""] * len(sequences.left), sequences.events_at
    for number in np.flatnonzero(sequences.source[at[:-1]] != OWN_FILE).tolist():
        runs = groupby(sequences.source[at[number] : at[number + 1]].tolist())
        texts[number] = " ".join(f"{source}*{len(list(run))}" for source, run in runs if source != OWN_FILE)
    return pa.array(texts)


def _sources(files: pa.Array, at: Ints) -> Column:
    sources, named = np.full(at[-1], OWN_FILE, np.int32), np.flatnonzero(numbers(pc.binary_length(files)))
    for start, text in zip(at[named].tolist(), files.take(named).to_pylist(), strict=True):
        listed = np.repeat(*np.array([run.split("*") for run in text.split()], np.int64).T)
        sources[start : start + len(listed)] = listed
    return sources


@lru_cache(2**16)
def _token_of(event: Event) -> str:
    kind, seat, hand, what, amount, name, spot, _, money, rate = event
    what, name = as_stored(what), as_stored(name)
    cents = "" if amount is None else amount
    tender = f"{money.code},{money.decimals},{rate}" if money != OWN_CURRENCY or rate else ""
    return f"{kind:d},{seat or ''},{hand or ''},{what},{cents},{name},{spot if spot > 1 else ''},{tender}".rstrip(",")


@lru_cache(2**16)
def _event_of(token: str) -> Event:
    kind, seat, hand, what, amount, name, spot, code, decimals, rate = f"{token},,,,,,,,,".split(",")[:10]
    cents = int(amount) if amount else None
    event = Event(Kind(int(kind)), int(seat or 0), int(hand or 0), unquote(what), cents, unquote(name), int(spot or 1))
    return event._replace(money=Denomination(code, int(decimals)), rate=rate) if decimals else event
