"""The rows that an event log's rounds come to, one for each hand, and their way into the model."""

import numpy as np
import pyarrow as pa

from ingest.model.arrow import in_one_piece, numbers
from ingest.model.cards import Action
from ingest.model.columns import Column, changes, offsets_of, taken
from ingest.model.events import Sequences
from ingest.model.hands import Noted
from ingest.model.money import Tender
from ingest.model.names import Names
from ingest.model.records import SideWager
from ingest.model.rounds import RoundSet
from ingest.model.tables import Arrays, Tables, rounds_from

_AMOUNTS = ("bet", "stake", "net", "insurance", "insurance_net", "tip", "tip_net", "promo", "adjustment")
ROWS = pa.schema(
    {
        **dict.fromkeys(("round", "seat", "spot", "hand", "source", "line", "span", "tender", *_AMOUNTS), pa.int64()),
        **dict.fromkeys(("player", "problem"), pa.string()),
        **dict.fromkeys(("cards", "actions"), pa.binary()),
        "second_card": pa.uint8(),
        "side_bets": pa.list_(pa.struct({"name": pa.string(), "bet": pa.int64(), "net": pa.int64()})),
    }
)


def rows_of(length: int, columns: dict[str, Column]) -> pa.Table:
    """A column left out is null, and a single value stands for all rows."""

    def column(field: pa.Field) -> pa.Array:
        given = columns.get(field.name)
        if given is None:
            return pa.nulls(length, field.type)
        if isinstance(given, bytes | int):
            return pa.repeat(pa.scalar(given, field.type), length)
        return given.cast(field.type) if isinstance(given, pa.Array | pa.ChunkedArray) else pa.array(given, field.type)

    return pa.Table.from_arrays([column(field) for field in ROWS], schema=ROWS)


def as_rounds(
    rows: pa.Table, heads: Arrays, sequences: Sequences, tenders: list[Tender | None], names: Names
) -> RoundSet:
    """A row's `round` is its place among the `heads` and `sequences`, and its `tender` is a place in `tenders`."""
    round_ = numbers(rows["round"])
    firsts = np.flatnonzero(changes(round_))
    heads = {name: column.take(round_[firsts]) for name, column in heads.items()}
    heads["line"] = pa.array(np.minimum.reduceat(numbers(rows["line"]), firsts))
    names.labels.numbered(heads["table"])  # first, as the tables' numbers order the rounds
    hands = {name: rows[name] for name in ROWS.names} | {
        "noted": pa.repeat(pa.scalar(Noted.HAND_NUMBER.value, pa.int8()), len(rows)),
        "actions": rows["actions"].fill_null(bytes([Action.NOT_LOGGED])),
    }
    if tenders:
        used = in_one_piece(rows["tender"]).dictionary_encode()
        numbered = names.tenders.numbers(tenders[place] for place in used.dictionary.to_pylist())
        hands["currency"] = pa.array(numbered).take(used.indices)
    sides = in_one_piece(rows["side_bets"])
    sides_at = offsets_of(numbers(sides.value_lengths()))
    tables = Tables(heads, hands, dict(zip(SideWager._fields, sides.flatten().flatten(), strict=True)))
    return rounds_from(tables, np.append(firsts, len(rows)), sides_at, taken(sequences, round_[firsts]), names)
