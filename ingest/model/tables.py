"""Rounds as Arrow tables, with names spelled out and null for what was not recorded: how the database takes them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.model.arrow import Array, blobs, buffers_of, in_one_piece, nullable, numbers
from ingest.model.cards import RANKS, SUITS, card_of, encode_actions
from ingest.model.columns import NONE, Column, Ints, filled, members, offsets_of
from ingest.model.events import Sequences
from ingest.model.hands import Entries, Hands, Noted, SideWagers
from ingest.model.ids import hashed
from ingest.model.names import Names
from ingest.model.rounds import NO_OFFSET, Heads, RoundSet

Arrays = Mapping[str, Array]
_LABELS = ("table", "dealer", "shoe", "void", "doubt", "sheet")
_NOTED = {name: Noted[name.upper()].value for name in ("insurance", "tip", "promo", "adjustment")}
_RANK_OF, _SUIT_OF = np.zeros((2, 256), np.uint8)
_RANK_OF[list(RANKS.encode())] = range(len(RANKS))
_SUIT_OF[list(SUITS.encode())] = [card_of(0, suit) for suit in range(len(SUITS))]
_CARD_OF = np.bitwise_or.outer(_RANK_OF, _SUIT_OF).ravel()  # by a rank's letter and the one after it


class Tables(NamedTuple):
    """Players and tenders stay numbers, and cards and actions stay bytes."""

    heads: Arrays
    hands: Arrays
    sides: Arrays


def encoded_cards(spelled: Array) -> tuple[Ints, Column]:
    """From such as "8S T ?". Ranks and suits share no letter, so a rank starts a card and its suit may follow."""
    at, text = buffers_of(spelled)
    is_rank = np.logical_and.reduce([text != mark for mark in SUITS.encode()])  # the first mark is a space
    ranks, before = np.flatnonzero(is_rank), np.zeros(len(text) + 1, np.int32)
    np.cumsum(is_rank, dtype=np.int32, out=before[1:])
    letters = text.take(ranks, mode="clip").astype(np.uint16) << 8 | text.take(ranks + 1, mode="clip")
    return before.take(at).astype(np.int64), _CARD_OF.take(letters, mode="clip")


def encoded_actions(spelled: Array) -> tuple[Ints, Column]:
    """From such as "split hit". Null is an action too: NOT_LOGGED."""
    distinct = in_one_piece(spelled).dictionary_encode(null_encoding="encode")
    encoded = [encode_actions(text) for text in distinct.dictionary.to_pylist()]
    places, at = members(offsets_of(list(map(len, encoded))), numbers(distinct.indices).astype(np.int64))
    return at, np.frombuffer(b"".join(encoded), np.uint8).take(places)


def last_numbers(names: Array) -> Ints:
    """The digits that each name ends with, or -1."""
    if not pc.all(pc.ascii_is_decimal(names)).as_py() or pc.max(pc.binary_length(names)).as_py() > 18:
        names = pc.struct_field(pc.extract_regex(names, "(?P<digits>[0-9]{1,18})$"), "digits")
    found: Ints = numbers(names.cast(pa.int64()), -1)
    return found


def heads_from(given: Arrays, names: Names) -> Heads:
    """A column that is left out was not recorded."""
    round_at, round_ = buffers_of(given["round"])
    columns = plain_columns(Heads, given) | {
        name: names.labels.numbered(given[name]) for name in _LABELS if name in given
    }
    columns |= {"round_key": hashed(round_at, round_), "number": last_numbers(given["round"])}
    columns["dealer_at"], columns["dealer_cards"] = _bytes(given["dealer_cards"])
    return filled(Heads, len(round_at) - 1, round_at=round_at, round=round_, **columns)


def rounds_from(
    tables: Tables, first_hand: Ints, sides_at: Ints, sequences: Sequences | None, names: Names
) -> RoundSet:
    """Cards, actions and players may be spelled out."""
    given, count = tables.hands, int(first_hand[-1])
    hands, entries = plain_columns(Hands, given), plain_columns(Entries, given)
    hands["cards_at"], hands["cards"] = _bytes(given["cards"])
    actions = given["actions"]
    hands["actions_at"], hands["actions"] = buffers_of(actions) if _is_binary(actions) else encoded_actions(actions)
    entries |= {name: names.labels.numbered(given[name]) for name in ("sheet", "problem") if name in given}
    if "player" not in entries:
        entries["player"] = names.players.numbered(given["player"])
    for name, bit in _NOTED.items():
        if name in given and given[name].null_count < count:
            entries["noted"] = entries.get("noted", 0) | numbers(given[name].is_valid()) * np.int8(bit)
    sides = plain_columns(SideWagers, tables.sides) | {"name": names.labels.numbered(tables.sides["name"])}
    parts = filled(Hands, count, **hands), filled(Entries, count, **entries)
    heads = heads_from(tables.heads, names)
    return RoundSet(names, heads, first_hand, *parts, filled(SideWagers, count, sides_at=sides_at, **sides), sequences)


def plain_columns(shape: Any, given: Arrays) -> dict[str, Column]:
    """The columns that are numbers already."""
    return {
        name: numbers(column, default.item())
        for name, default in shape._field_defaults.items()
        if (column := given.get(name)) is not None and pa.types.is_primitive(column.type) and column.type != pa.null()
    }


def _is_binary(column: Array) -> bool:
    return bool(column.type == pa.binary())


def _bytes(cards: Array) -> tuple[Ints, Column]:
    return buffers_of(cards) if _is_binary(cards) else encoded_cards(cards)


def tables_of(rounds: RoundSet) -> Tables:
    heads, hands, entries, sides, labels = rounds.heads, rounds.hands, rounds.entries, rounds.sides, rounds.names.labels
    of_heads = {
        **{name: labels.texts(getattr(heads, name)) for name in _LABELS},
        **{name: pa.array(getattr(heads, name)) for name in ("written", "timed", "source", "line", "round_id")},
        "round": blobs(heads.round_at, heads.round).view(pa.string()),
        "utc_offset": nullable(heads.utc_offset, heads.utc_offset != NO_OFFSET),
        "lacks": _unless(heads.lacks, 0),
        "dealer_cards": blobs(heads.dealer_at, heads.dealer_cards),
    }
    amounts = hands._asdict() | {"adjustment": entries.adjustment}
    of_hands = {
        **{name: pa.array(amounts[name]) for name in ("seat", "spot", "hand", "bet", "is_payout", "unchecked")},
        **{name: _unless(amounts[name], NONE) for name in ("net", "insurance_net", "tip_net", "free")},
        **{name: _unless(amounts[name], 0) for name in ("stake", "result", "currency")},
        **{name: nullable(amounts[name], entries.noted & bit != 0) for name, bit in _NOTED.items()},
        **{name: _unless(getattr(entries, name), 0) for name in ("player", "second_card")},
        **{name: pa.array(getattr(entries, name)) for name in ("source", "line", "span")},
        **{name: labels.texts(getattr(entries, name)) for name in ("sheet", "problem")},
        "noted": pa.array(entries.noted & np.int8(~sum(_NOTED.values()))),  # a null says the rest
        "cards": blobs(hands.cards_at, hands.cards),
        "actions": blobs(hands.actions_at, hands.actions),
    }
    of_sides = {"name": labels.texts(sides.name), "bet": pa.array(sides.bet), "net": _unless(sides.net, NONE)}
    return Tables(of_heads, of_hands, of_sides)


def _unless(values: Column, empty: int) -> pa.Array:
    return nullable(values, values != empty)
