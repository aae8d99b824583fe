"""The way between the records of `ingest.model.events` and its columns."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ingest.model.arrow import numbers
from ingest.model.cards import RANKS, SUITS, Action, card_of, name_of
from ingest.model.columns import NONE, Column, Ints, filled, members, offsets_of
from ingest.model.events import (
    OF_EVENT,
    Event,
    EventSequence,
    Kind,
    Left,
    Sequences,
    ShoeState,
    Standing,
    Step,
)
from ingest.model.money import OWN_CURRENCY
from ingest.model.names import Names

_PACKED = np.dtype([(name, Sequences._field_defaults[name].dtype) for name in OF_EVENT])
_ACTION_WORDS = {action.value: action.name.lower().replace("_", "-") for action in Action}
_ACTIONS = {word: action for action, word in _ACTION_WORDS.items()}
_CARDS = {name_of(card_of(rank, suit)): card_of(rank, suit) for rank in range(len(RANKS)) for suit in range(len(SUITS))}
_KINDS = tuple(Kind)
_WITH_CARD = (Kind.CARD, Kind.BURN)


def event_columns(distinct: Sequence[Event], which: Column, names: Names) -> dict[str, Column]:
    """The columns `OF_EVENT`, for events given by their places in `distinct`."""
    word, monies = names.event_words.number, names.event_monies

    def packed(event: Event) -> tuple[int, ...]:
        kind, seat, hand, what, amount, name, spot, _, money, rate = event
        if kind in _WITH_CARD:
            thing = _CARDS[what], 0, 0
        else:
            thing = (0, _ACTIONS[what], 0) if kind is Kind.ACTION else (0, 0, word(what or None))
        stated = monies.number((money, rate)) if rate or money != OWN_CURRENCY else 0
        return kind, seat, spot, hand, *thing, word(name or None), NONE if amount is None else amount, stated

    rows, which = np.array(list(map(packed, distinct)), _PACKED), which.astype(np.intp, copy=False)
    return {name: np.ascontiguousarray(rows[name]).take(which) for name in OF_EVENT}


def distinct_events(sequences: Sequences, names: Names) -> tuple[list[Event], Column]:
    """Most events are alike. Gives each distinct one, and every event's place among those."""
    packed = np.empty(len(sequences.kind), _PACKED)
    for name in OF_EVENT:
        packed[name] = getattr(sequences, name)
    keys = pa.Array.from_buffers(pa.binary(_PACKED.itemsize), len(packed), [None, pa.py_buffer(packed.view(np.uint8))])
    keys = keys.dictionary_encode()
    words, monies, events = names.event_words.values, names.event_monies.values, []
    for row in np.frombuffer(keys.dictionary.buffers()[1], _PACKED, len(keys.dictionary)).tolist():
        kind, seat, spot, hand, card, action, wager, named, amount, money = row
        what = name_of(card) if kind in _WITH_CARD else _ACTION_WORDS[action] if action else words[wager] or ""
        amount, stated = None if amount == NONE else amount, monies[money] or (OWN_CURRENCY, "")
        events.append(Event(_KINDS[kind], seat, hand, what, amount, words[named] or "", spot, "", *stated))
    return events, numbers(keys.indices)


def shoe_columns(distinct: Sequence[ShoeState], which: Ints) -> dict[str, Column]:
    """For rounds whose states are given by their places in `distinct`."""
    values = [(state.shuffled, state.burned is not None, state.cut_card_out, state.left) for state in distinct]
    shuffled, after_shuffle, cut_card_out, left = np.array(values, np.int64).reshape(-1, 4).take(which, axis=0).T
    burned = [state.burned or b"" for state in distinct]
    places, burned_at = members(offsets_of(list(map(len, burned))), which)
    return {
        **{"shuffled": shuffled, "after_shuffle": after_shuffle, "cut_card_out": cut_card_out, "left": left},
        **{"burned_at": burned_at, "burned": np.frombuffer(b"".join(burned), np.uint8).take(places)},
    }


def sequence_records(sequences: Sequences, names: Names) -> list[EventSequence | None]:
    if not len(sequences.kind):
        return [None] * len(sequences.standing)
    distinct, which = distinct_events(sequences, names)
    offsets = np.repeat(sequences.utc_offset, np.diff(sequences.events_at)).tolist()
    columns = [distinct[place] for place in which.tolist()], sequences.written.tolist()
    places = sequences.source.tolist(), sequences.line.tolist()
    steps = tuple(map(Step, *columns, [None if offset == NONE else offset for offset in offsets], *places))
    bounds, standings, habits = (getattr(sequences, name).tolist() for name in ("events_at", "standing", "habits"))
    return [
        EventSequence(shoe, Standing(standing), shown, steps[start:end]) if start < end else None
        for shoe, standing, shown, (start, end) in zip(
            _shoe_states(sequences), standings, habits, pairwise(bounds), strict=True
        )
    ]


def _shoe_states(sequences: Sequences) -> list[ShoeState]:
    columns = sequences.shuffled, sequences.after_shuffle, sequences.cut_card_out, sequences.left
    burned, bounds = sequences.burned.tobytes(), pairwise(sequences.burned_at.tolist())
    return [
        ShoeState(shuffled, burned[start:end] if after_shuffle else None, cut_card_out, Left(left))
        for (start, end), shuffled, after_shuffle, cut_card_out, left in zip(
            bounds, *(column.tolist() for column in columns), strict=True
        )
    ]


def sequences_of(records: Sequence[EventSequence | None], names: Names) -> Sequences:
    steps = [step for record in records if record for step in record.steps]
    offsets = [record.steps[0].utc_offset if record else None for record in records]
    distinct: dict[Event, int] = {}
    which = np.array([distinct.setdefault(step.event, len(distinct)) for step in steps], np.intp)
    return filled(
        Sequences,
        len(records),
        standing=[record.standing if record else 0 for record in records],
        habits=[record.habits if record else 0 for record in records],
        utc_offset=[NONE if offset is None else offset for offset in offsets],
        **shoe_columns([record.shoe if record else ShoeState() for record in records], np.arange(len(records))),
        events_at=offsets_of([len(record.steps) if record else 0 for record in records]),
        **event_columns(list(distinct), which, names),
        **{name: [getattr(step, name) for step in steps] for name in ("written", "source", "line")},
    )
