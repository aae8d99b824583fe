"""The stored text is under the digests. The expected texts follow docs/event-log.md."""

from dataclasses import replace

import pyarrow as pa

from ingest.config.casino_file import CasinoFile
from ingest.logs.layouts.dialect import Options
from ingest.logs.reading import LogReader
from ingest.logs.values.amounts import Currency
from ingest.model.events import Event, Kind, Left, ShoeState, Standing, Step
from ingest.model.money import Denomination
from ingest.model.names import Names
from ingest.model.records import records_of, rounds_of
from ingest.model.rounds import RoundSet
from ingest.warehouse.sequence_text import read_sequences, sequence_texts
from tests.ingest.logs.events.smart_table import source_of, won

NINE_PM = 1773694800_000_000
TEXTS = [
    "5,+ AS ?,1,c|h|7|0,,,,,D%2C1;1,2,,a%3Bb,250,%7C%25,3,EUR,2,1.1;7,,,T;10,,,foreign"
    "|9,-3600|0 5 -2 0|8 1 -7 2|3*1 4*2",
    None,
    ",+,0,s|p|0|0;3,1,2,even-money;4,1,,main,0,,,,2,1|-7,|0 1000 0|1 1 1|",
]


def read(script):
    reader = LogReader(source_of(script), CasinoFile(), Options(), Currency(None), storing=True)
    return RoundSet.together(list(reader.rounds(1, Names())))


def test_a_round_is_stored_as_the_manual_says():
    events = "0,,,,,D1;1,1,,main,1000;2,1,1,T;2,,,T;2,1,1,9;2,,,7;3,1,1,stand;4,1,,main,1000"
    assert sequence_texts(read(f"shuffle; burn KH; {won(1)}")).to_pylist() == [
        f"{NINE_PM},+ KH,0,|w|1|{events}|{NINE_PM + 4_000_000},|0{' 2000' * 7}|3{' 1' * 7}|"
    ]


def test_a_stored_text_comes_back_to_the_byte_through_columns_and_records():
    rounds = read(won(1) + won(2) + won(3))
    rounds = replace(rounds, sequences=read_sequences(pa.array(TEXTS), rounds.names))
    assert sequence_texts(rounds).to_pylist() == TEXTS
    records = records_of(rounds)
    assert sequence_texts(rounds_of(records, Names())).to_pylist() == TEXTS

    sequence = records[0].head.sequence.from_file(6)
    assert sequence[:3] == (ShoeState(5, bytes([0x11, 0]), True, Left.AT_THE_CUT), Standing.PARTIAL, 7)
    bet = Event(Kind.BET, 2, 0, "a;b", 250, "|%", 3, money=Denomination("EUR", 2), rate="1.1")
    assert sequence.steps[1] == Step(bet, 5009, -3600, 4, 9)
    assert [(step.source, step.line) for step in sequence.steps] == [(3, 8), (4, 9), (4, 2), (6, 4)]
