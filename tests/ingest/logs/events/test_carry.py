"""Logs that are cut into files, anywhere."""

from itertools import pairwise

import pytest

from ingest.logs.events.rounds import NO_START
from ingest.rounds.unchecked import PENDING
from tests.ingest.logs.events.smart_table import audited, codes, events, reasons, text_of, won

RULES = "[rules.default]\nburn = 2"
SCRIPT = f"""
    shuffle red; burn; burn; {won(1)} cut-card; {won(2)} shuffle blue; burn; round 3; burn
    bet 1 10; bet 2 10; bet 1 5 wager=tip; deal 1:8S 2:TS D:6C 1:8H 2:9S D:TD; bet 2 20
    split 1; deal 1:T; stand 1; deal 1:A; stand 1; stand 2; deal D:2
    settle 2 30; settle 2 -10; settle 1 10; settle 1 0; settle 1 0 wager=tip; shuffle red; burn; {won(4)}
"""
LOG = events(SCRIPT)
FOUND = [("2", "past-cut-card", False), ("3", "late-bet", False), ("3", "overpaid", True), ("4", "no-burn", False)]


def summary(findings):
    return sorted((found["round"], found["code"], found["corrected"]) for found in findings)


def stored(casino):
    shoes = [row["shoe"] for row in casino.store.rows("SELECT shoe FROM rounds ORDER BY time")]
    win = casino.store.value("SELECT sum(win) FROM hands")
    return summary(casino.store.rows("SELECT * FROM findings")), shoes, win


WHOLE = FOUND, ["red", "red", "blue", "red"], -60


@pytest.mark.parametrize("kept", [1, 2, 5, 7])
def test_an_unsettled_last_round_is_pending_and_no_violation(kept):
    report = audited(events(won(1) + won(2))[: 8 + kept])
    assert (report.rounds, report.findings, report.rejected) == (1, [], [])
    assert reasons(report)[PENDING] == 1


def test_two_files_audit_as_one_wherever_they_are_cut():
    whole = audited(LOG, rules="burn = 2")
    assert summary(whole.findings) == FOUND
    for cut in range(4, len(LOG)):
        report = audited(LOG[:cut], LOG[cut:], rules="burn = 2")
        assert (report.rounds, report.win, report.rejected) == (4, -60, []), cut
        assert sorted(found["id"] for found in report.findings) == sorted(found["id"] for found in whole.findings), cut


def test_a_file_stored_before_its_forerunner_completes_their_round_when_read_again(casino, take):
    log = events(won(1) + won(2))
    earlier, later = text_of(log[:4]), text_of(log[4:])
    assert [(each["line"], each["reason"]) for each in take(casino, later).rejected] == [(1, NO_START)]
    assert take(casino, earlier).pending == 1
    again = take(casino, later)
    assert (again.rounds, again.conflicts, again.rejected) == (1, 0, [])
    assert stored(casino) == ([], [None, None], -20)


def test_a_finding_names_the_file_and_line_of_its_event():
    late = next(place for place, event in enumerate(LOG) if event.get("amount") == "20")
    found = {each["code"]: (each["file"], each["line"]) for each in audited(LOG[: late + 1], LOG[late + 1 :]).findings}
    assert (found["late-bet"], found["overpaid"]) == (("log1", late + 1), ("log2", 8))


def test_a_log_stored_a_few_lines_at_a_time_ends_as_the_whole(casino, take):
    cuts = [0, 4, 12, 21, 31, 42, 44, 47, len(LOG)]
    receipts = [take(casino, text_of(LOG[a:b]), f"{a}.jsonl", RULES) for a, b in pairwise(cuts)]
    assert stored(casino) == WHOLE
    assert [(each.conflicts, each.rejected) for each in receipts] == [(0, [])] * len(receipts)
    assert (sum(each.rounds for each in receipts), sum(each.hands for each in receipts)) == (4, 6)
    assert receipts[0].pending == 1

    again = take(casino, text_of(LOG))
    assert (again.rounds, again.duplicates, again.conflicts, stored(casino)) == (0, 4, 0, WHOLE)


@pytest.mark.parametrize(
    "parts",
    [[(0, 35), (0, None)], [(0, None), (0, 35)], [(0, 40), (30, None)], [(0, None), (42, None)], [(22, None), (0, 45)]],
)
def test_overlapping_files_count_each_event_once(casino, take, parts):
    for start, end in parts:
        receipt = take(casino, text_of(LOG[start:end]), f"{start}-{end}.jsonl", RULES)
        assert (receipt.conflicts, receipt.rejected) == (0, [])
    assert stored(casino) == WHOLE


def test_a_hand_log_completes_a_pending_round_and_the_events_may_still_follow(casino, take):
    log = events("round 1; bet 1 5; deal 1:T; bet 1 10; deal D:T 1:9 D:7; stand 1; settle 1 10")
    rows = "table,round,time,seat,bet,cards,actions,dealer_cards,net\nBJ01,1,2026-03-16T21:00:03,1,10,T 9,,T 7,10\n"
    receipts = [take(casino, text_of(part)) for part in (log[:3], rows, log[3:])]
    assert [(each.pending, each.rounds, each.conflicts) for each in receipts] == [(1, 0, 0), (0, 1, 0), (0, 0, 0)]
    assert casino.store.rows("SELECT code, line FROM findings") == [{"code": "late-bet", "line": 1}]


def test_the_same_round_in_another_order_is_a_conflict(casino, take):
    take(casino, text_of(won(1)))
    assert take(casino, text_of(won(1).replace("1:T D:T", "D:T 1:T"))).conflicts == 1


def test_a_missing_file_is_never_bridged():
    log = events(won(1) + "cut-card; shuffle 2;" + "".join(map(won, range(2, 9))))
    assert codes(log[:9], log[18:]) == codes(log[:9], log[-8:]) == []
    report = audited(log[:8], log[17:])  # round 2's settlement is no adjustment to round 1
    assert (report.findings, len(report.rejected)) == ([], 1)


def test_a_shoe_is_counted_across_files(casino, take):
    round_ = "round {}; bet 1 10; deal 1:AS D:{} 1:9 D:9; stand 1; settle 1 10;"
    log = events("shuffle 1;" + round_.format(1, "TS") + round_.format(2, "TH"))
    assert codes(log[:9], log[9:], rules="decks = 1") == ["impossible-card"]
    for part in log[:9], log[9:]:
        take(casino, text_of(part), config="[rules.default]\ndecks = 1")
    assert casino.store.rows("SELECT code, round FROM findings") == [{"code": "impossible-card", "round": "2"}]


@pytest.mark.parametrize(
    ("between", "found"),
    [("", ["impossible-card"]), ("cut-card;", ["impossible-card", "past-cut-card"]), ("cut-card; shuffle 1;", [])],
)
def test_a_shoe_is_followed_though_its_later_file_was_stored_first(casino, take, between, found):
    round_ = "round {}; bet 1 10; deal 1:AS D:{} 1:9 D:9; stand 1; settle 1 10;"
    log = events("shuffle 1;" + round_.format(1, "TS") + between + round_.format(2, "TH"))
    for part in log[-8:], log[:-8]:
        take(casino, text_of(part), config="[rules.default]\ndecks = 1")
    assert summary(casino.store.rows("SELECT * FROM findings")) == [("2", code, False) for code in found]


def test_a_round_whose_coupon_alone_is_settled_is_still_pending():
    report = audited("round 1; bet 1 10; bet 1 5 wager=promo; deal 1:T D:T 1:T D:7; settle 1 5 wager=promo")
    assert (report.rounds, report.findings, reasons(report)) == (0, [], {PENDING: 1})
