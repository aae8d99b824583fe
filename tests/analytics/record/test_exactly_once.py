import json
import random
from collections import Counter
from datetime import date, datetime
from decimal import Decimal

import pytest

from analytics.record.evidence import verify
from analytics.record.imports import import_detail, list_imports, source_file, source_lines
from ingest.errors import PitwatchError
from ingest.rounds import spool
from ingest.warehouse import sources

HEADER = "table,round,time,dealer,shoe,seat,hand,player,bet,cards,actions,dealer_cards,net\n"
WIN = "BJ01,1,2026-03-16T21:00:00,D1,9,1,1,P1,25,TS QH,stand,9D TC,25\n"
BUST = "BJ01,1,2026-03-16T21:00:00,D1,9,2,1,P2,10,TH 6S KD,hit,9D TC,-10\n"
SHORT = "BJ01,2,2026-03-16T21:01:00,D1,9,1,1,P1,25,AS KH,,8D TC,25\n"  # a blackjack is owed 37.50
SPLIT = [
    "BJ01,3,2026-03-16T21:02:00,D1,9,1,1,P1,25,8S TD,split stand,7D TC,25\n",
    "BJ01,3,2026-03-16T21:02:00,D1,9,1,2,P1,25,8H 9C,stand,7D TC,0\n",
]
LEDGER = "table,gaming_day,shift,opener,closer,fills,credits,drop\n"
PACIFIC = '[casino]\ntimezone = "America/Los_Angeles"\ngaming_day_starts = "06:00"\n'
PACIFIC += 'shifts = { day = "06:00", swing = "14:00", grave = "22:00" }\n'


def held(casino):
    [row] = casino.store.rows(
        "SELECT count(DISTINCT round_id) AS r, count(*) AS h, coalesce(sum(win), 0) AS w FROM hands"
    )
    return row["r"], row["h"], row["w"]


def codes(casino):
    return [row["code"] for row in casino.store.rows("SELECT code FROM findings ORDER BY time")]


def adds_up(receipt):
    total, *parts = vars(receipt.lines).values()
    return total == sum(parts)


def test_the_receipt_accounts_for_every_line(casino, take):
    take(casino, HEADER + WIN + SHORT)
    bad = "BJ01,4,2026-03-16T21:03:00,D1,9,1,1,P1,12.505,TS QH,stand,9D TC,25\n"
    new = WIN.replace("BJ01", "BJ02")
    receipt = take(casino, HEADER + WIN + "\n" + SHORT.replace(",25\n", ",37.50\n") + SPLIT[0] + bad + new + new)
    assert vars(receipt.lines) == {
        **{"total": 8, "stored": 1, "duplicate": 2, "conflict": 1},
        **{"rejected": 1, "pending": 1, "blank_or_heading": 2},
    }
    assert (receipt.rounds, receipt.hands, receipt.duplicates, receipt.conflicts, receipt.pending) == (1, 1, 1, 1, 1)
    kept = import_detail(casino, 2)
    assert [(each["line"], "12.505" in each["reason"]) for each in kept["rejected"]] == [(6, True)]
    assert [(each["line"], each["difference"]) for each in kept["differences"]] == [
        (4, "seat 1 net was 25.00, now 37.50")
    ]
    assert kept["lines"] == vars(receipt.lines)


def test_the_same_file_adds_nothing_even_after_the_time_zone_is_set(casino, take):
    log = HEADER + WIN + SHORT.replace("21:01:00", "21:01:00Z")
    take(casino, log)
    again = take(casino, log, config=PACIFIC)
    assert (again.rounds, again.duplicates, again.conflicts) == (0, 2, 0)
    assert "pitwatch reaudit" in again.notes[0]


def test_an_export_with_offsets_repeats_one_in_local_time(casino, take):
    take(casino, HEADER + WIN, config=PACIFIC)
    for written in ("2026-03-17T04:00:00Z", "2026-03-16T21:00:00-07:00", "2026-03-16T21:09:00"):
        assert take(casino, HEADER + WIN.replace("2026-03-16T21:00:00", written)).duplicates == 1


@pytest.mark.parametrize(("old", "new"), [("T21:00", "T21:11"), ("D1,9", "D1,10"), ("03-16", "03-17")])
def test_a_round_number_may_come_round_again(casino, take, old, new):
    take(casino, HEADER + WIN)
    assert take(casino, HEADER + WIN.replace(old, new)).rounds == 1


def test_the_first_version_stands_until_it_is_corrected(casino, take):
    fixed = HEADER + SHORT.replace(",25\n", ",37.50\n")
    take(casino, HEADER + SHORT)
    assert take(casino, fixed).conflicts == 1
    assert (held(casino), codes(casino)) == ((1, 1, -25), ["underpaid"])
    with pytest.raises(PitwatchError, match="needs a reason"):
        take(casino, fixed, correct=True)

    receipt = take(casino, fixed, correct=True, reason="The export dropped the odd chips")
    assert (receipt.rounds, receipt.conflicts, receipt.corrected) == (0, 0, 1)
    assert (held(casino), codes(casino)) == ((1, 1, Decimal("-37.50")), [])
    assert casino.store.value("SELECT list(net ORDER BY version) FROM hand_versions") == [2500, 3750]

    casino.withdraw(receipt.import_id, "The video shows 25")
    assert (held(casino), codes(casino)) == ((1, 1, -25), ["underpaid"])
    assert verify(casino).ok


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_split_divided_between_files_waits_for_the_rest(casino, take, order):
    first = take(casino, HEADER + SPLIT[order[0]])
    assert (first.rounds, first.pending, first.rejected, held(casino)) == (0, 1, [], (0, 0, 0))
    second = take(casino, HEADER + SPLIT[order[1]])
    assert (second.rounds, second.hands, second.pending) == (1, 2, 0)
    assert (held(casino), codes(casino)) == ((1, 2, -25), [])


def test_a_round_divided_by_seat_is_judged_as_a_whole(casino, take):
    drew = [row.replace("9D TC", "9D 4C 6H") for row in (BUST, WIN)]
    take(casino, HEADER + drew[0])
    assert codes(casino) == ["dealer-needless-draw"]
    receipt = take(casino, HEADER + drew[1])
    assert (receipt.rounds, receipt.hands, receipt.extended, receipt.duplicates) == (0, 1, 1, 0)
    assert (held(casino), codes(casino)) == ((1, 2, -15), [])


def test_a_withdrawal_keeps_what_other_files_also_hold(casino, take):
    take(casino, HEADER + WIN + SHORT)
    take(casino, HEADER + WIN + BUST)
    result = casino.withdraw(1, "Another property's file")
    assert (result["removed"], result["kept"]) == (1, 1)
    assert (held(casino), codes(casino)) == ((1, 2, -15), [])
    with pytest.raises(PitwatchError, match="already withdrawn"):
        casino.withdraw(1, "Again")
    casino.withdraw(2, "So was this")
    assert held(casino) == (0, 0, 0)
    assert [row["status"] for row in list_imports(casino)] == ["withdrawn", "withdrawn"]
    assert take(casino, HEADER + WIN + SHORT).rounds == 2
    assert verify(casino).ok


def test_a_shoe_is_checked_across_files_in_any_order(casino, take):
    def dealt(number, cards):
        dealer = {1: "9D TD", 2: "9H TH"}[number]
        return HEADER + f"BJ01,{number},2026-03-16T21:0{number}:00,D1,9,1,1,P1,10,{cards},stand,{dealer},10\n"

    take(casino, dealt(2, "KS QS"), config="[rules.default]\ndecks = 1\n")
    assert codes(casino) == []
    take(casino, dealt(1, "KS JS"))
    assert casino.store.rows("SELECT code, round FROM findings") == [{"code": "impossible-card", "round": "2"}]
    casino.withdraw(2, "Wrong table")
    assert codes(casino) == []


@pytest.mark.parametrize(
    ("written", "local", "day", "shift"),
    [
        ("2026-03-08T12:59:00Z", datetime(2026, 3, 8, 5, 59), date(2026, 3, 7), "grave"),  # clocks went forward
        ("2026-03-08T13:00:00Z", datetime(2026, 3, 8, 6, 0), date(2026, 3, 8), "day"),
        ("2026-11-01T13:59:00Z", datetime(2026, 11, 1, 5, 59), date(2026, 10, 31), "grave"),  # and back
        ("2026-11-01T14:00:00Z", datetime(2026, 11, 1, 6, 0), date(2026, 11, 1), "day"),
    ],
)
def test_gaming_day_and_shift_follow_the_local_clock(casino, take, written, local, day, shift):
    take(casino, HEADER + WIN.replace("2026-03-16T21:00:00", written), config=PACIFIC)
    assert casino.store.execute("SELECT time, gaming_day, shift FROM rounds").fetchall() == [(local, day, shift)]


def test_one_database_is_one_currency(casino, take):
    take(casino, HEADER + WIN.replace(",25,", ",€25,"))
    assert "another currency" in take(casino, HEADER + SHORT.replace(",25,", ",$25,")).rejected[0]["reason"]
    with pytest.raises(PitwatchError, match="another database"):
        take(casino, HEADER + SHORT, config='[casino]\ncurrency = "USD"')


def test_an_unreadable_file_is_a_failed_import(casino, take):
    receipt = take(casino, "table,round\nBJ01,1\n")
    assert "log.csv" in receipt.error
    assert [row["status"] for row in list_imports(casino)] == ["failed"]


def test_a_ledger_is_taken_exactly_once(casino, take):
    def drop():
        return casino.store.value("SELECT coalesce(sum(statistical_drop), 0) FROM now_ledger")

    day, swing = "BJ01,2026-03-16,day,500,400,0,0,200\n", "BJ01,2026-03-16,swing,400,400,0,0,50\n"
    assert take(casino, LEDGER + day + day).ledger_rows == 1
    second = take(casino, LEDGER + day.replace(",200", ",300") + swing + "BJ01,2026-03-16,,500,400,0,0,250\n")
    assert (second.ledger_rows, second.conflicts, adds_up(second), drop()) == (1, 2, True, 25000)
    assert second.differences[0]["difference"] == "drop was 200.00, now 300.00"
    take(casino, LEDGER + day.replace(",200", ",300"), correct=True, reason="Recount")
    assert drop() == 35000
    casino.withdraw(3, "The first count was right")
    assert drop() == 25000


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_source_is_kept_byte_for_byte(casino, take, monkeypatch, ending):
    monkeypatch.setattr(sources, "PIECE_BYTES", 97)
    lines = [HEADER[:-1]] + [WIN[:-1].replace("BJ01", f"Tisch ä{number}") for number in range(30)]
    data = ending.join(lines).encode()
    take(casino, data)
    assert b"".join(source_file(casino, 1)) == data
    assert source_lines(casino, 1, range(1, 40)) == dict(enumerate(lines, 1))
    assert [source_lines(casino, 1, [number])[number] for number in range(1, 32)] == lines


def test_overlapping_shuffled_exports_end_as_the_answer_key_says(casino, take, sample, monkeypatch):
    monkeypatch.setattr(spool, "WINDOW_ROWS", 5_000)
    header, *rows = (sample / "hands.csv").read_text().splitlines(True)
    key, chance, receipts = json.loads((sample / "answer-key.json").read_text()), random.Random(1), []
    cuts = [0, *sorted(chance.sample(range(len(rows)), 3)), len(rows)]
    for part in chance.sample(range(4), 4):
        some = rows[max(0, cuts[part] - 301) : cuts[part + 1]]
        log = header + "".join(chance.sample(some, len(some)))
        receipts.append(take(casino, log, config=(sample / "casino.toml").read_text()))
    totals = key["totals"]["hands.csv"]
    assert held(casino) == (totals["rounds"], totals["hands"], Decimal(totals["win"]))
    assert (sum(each.rounds for each in receipts), sum(each.hands for each in receipts)) == held(casino)[:2]
    assert all(adds_up(each) and not each.conflicts and not each.rejected for each in receipts)
    assert Counter(codes(casino)) == Counter(each["code"] for each in key["findings"] if "hands.csv" in each["logs"])
