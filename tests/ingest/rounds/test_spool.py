"""A long log gives the same rounds whether it is stored as it is read, or sorted first."""

from datetime import datetime, timedelta

import pytest

from analytics.derived import rebuild
from analytics.record.evidence import verify
from analytics.service import service
from ingest.importing import day_keeper
from ingest.logs.formats import text
from ingest.rounds import spool
from ingest.warehouse import store

HEADER = "table,round,time,seat,bet,cards,actions,dealer_cards,net\n"
ROUNDS = 900


def row(number, seat):
    """Seat 2 is logged four minutes late, so that a round's rows fall either side of midnight."""
    time = datetime(2026, 3, 16) + timedelta(minutes=7 * number + 4 * (seat - 1))
    return f"BJ01,{number},{time.isoformat()},{seat},10,T Q,stand,9 T,10\n"


def faster(row):
    table, number, time, rest = row.split(",", 3)
    since = (datetime.fromisoformat(time) - datetime(2026, 3, 16)) / 5
    return f"{table},{number},{(datetime(2026, 3, 16) + since).isoformat()},{rest}"


IN_ORDER = sorted((row(number, seat) for number in range(ROUNDS) for seat in (1, 2)), key=lambda r: r.split(",")[2])
LOGS = {
    "in order": (IN_ORDER, False),
    "one date far ahead": ([*IN_ORDER[:500], row(0, 1).replace("2026", "2099"), *IN_ORDER[500:]], False),
    "all on one day, which no window can hold": ([faster(row) for row in IN_ORDER[::-1]], True),
    "backwards": (IN_ORDER[::-1], True),
    "an early row in the middle": ([*IN_ORDER[1:1200], IN_ORDER[0], *IN_ORDER[1200:]], True),
    "an early row at the end": ([*IN_ORDER[1:], IN_ORDER[0]], True),
}


@pytest.mark.parametrize("name", LOGS)
def test_every_round_is_stored_whole_and_once(casino, take, monkeypatch, name):
    rows, needs_sorting = LOGS[name]
    sorted_first, spill = [], spool.Spool._spill
    monkeypatch.setattr(spool.Spool, "_spill", lambda self: sorted_first.append(spill(self)))
    monkeypatch.setattr(service, "SMALL_FILE", 0)
    monkeypatch.setattr(spool, "WINDOW_ROWS", 400)
    for module in (day_keeper, rebuild):
        monkeypatch.setattr(module, "BATCH_HANDS", 700)
    monkeypatch.setattr(text, "BLOCK_BYTES", 8_000)
    monkeypatch.setattr(store, "ROW_GROUP", 150)
    receipt = take(casino, HEADER + "".join(rows))
    expected = ROUNDS + len(rows) - len(IN_ORDER)
    assert (receipt.import_id, receipt.rounds, receipt.hands, receipt.rejected) == (1, expected, len(rows), [])
    assert casino.store.value("SELECT count(*) FROM round_versions") == expected
    assert bool(sorted_first) == needs_sorting
    assert verify(casino).ok
