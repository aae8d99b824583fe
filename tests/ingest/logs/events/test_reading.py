import json

import pytest

from ingest.errors import PitwatchError
from ingest.logs.events import lines, rounds
from ingest.logs.layouts.dialect import Options
from tests.ingest.logs.events.smart_table import audited, codes, events, read, reasons, text_of, won

SPLIT = "round 1; bet 1 10; deal 1:8S D:6C 1:8H D:TD; split 1;"


def shown(log, *names):
    return [tuple(row[name] for name in names) for row in read(log)[0]]


def test_a_round_becomes_the_rows_of_a_hand_log():
    [row], _ = read("""
        shuffle red; burn; round 007 dealer=D17; bet 2 25 player=P204; bet 2 5 wager=pairs; bet 2 1 wager=tip
        bet 2 10 wager=promo; deal 2:5S D:AD 2:6H D:7C; bet 2 12.50 wager=insurance; double 2 amount=20; deal 2:10H
        settle 2 55; settle 2 -12.50 wager=insurance; settle 2 -5 wager=pairs; settle 2 1 wager=tip; settle 2 -2
    """)
    assert row.items() >= {
        "table": "BJ01", "round": "007", "dealer": "D17", "shoe": "red", "dealer_cards": "AD 7C", "seat": 2, "spot": 1,
        "hand": 1, "player": "P204", "bet": 2500, "stake": 4500, "cards": "5S 6H TH", "actions": "double", "net": 5500,
        "insurance": 1250, "insurance_net": -1250, "tip": 100, "tip_net": 100, "promo": 1000, "adjustment": -200,
        "side_bets": (("pairs", 500, -500),), "line": 4, "problem": None,
    }.items()  # fmt: skip


def test_tables_may_interleave():
    pairs = zip(events(won(1) + won(2), "A"), events(won(5, 3) + won(6, 4), "B"), strict=True)
    log = [event for pair in pairs for event in pair]
    assert sorted(shown(log, "table", "round", "seat")) == [("A", "1", 1), ("A", "2", 1), ("B", "5", 3), ("B", "6", 4)]


def test_a_repeated_bet_replaces_the_earlier_and_nothing_withdraws_it():
    log = "round 1; bet 1 5; bet 2 5; bet 1 10; bet 2 0; deal 1:T D:T 1:9 D:7; stand 1; settle 1 10"
    assert shown(log, "seat", "bet") == [(1, 1000)]
    assert codes(log) == []


@pytest.mark.parametrize(
    ("play", "hands"),
    [
        ("deal 1:3; double 1; deal 1:T 1:9; stand 1", [("8S 3 T", "split double"), ("8H 9", "stand")]),
        ("deal 1:3 1:9; hit 1; deal 1:7; stand 1; stand 1", [("8S 3 7", "split hit stand"), ("8H 9", "stand")]),
        ("deal 1:5 1:2; hit 1; deal 1:T; hit 1; deal 1:9", [("8S 5 T", "split hit"), ("8H 2 9", "hit")]),
        ("deal 1:T 1:2; hit 1; deal 1:9", [("8S T", "split"), ("8H 2 9", "hit")]),
        ("deal 1:2; hit 1; deal 1:4 1:3; hit 1; deal 1:9", [("8S 2 4", "split hit"), ("8H 3 9", "hit")]),
        ("deal 1:8D; split 1; deal 1:T 1:9 1:J", [("8S T", "split split"), ("8D 9", ""), ("8H J", "")]),
        ("deal 1:T 1:8D; split 1; deal 1:9 1:J", [("8S T", "split"), ("8H 9", "split"), ("8D J", "")]),
        ("deal 1:9/2 1:T/1; stand 1 hand=1; stand 1 hand=2", [("8S T", "split stand"), ("8H 9", "stand")]),
    ],
)
def test_a_split_is_followed_with_or_without_hand_numbers(play, hands):
    assert shown(SPLIT + play, "cards", "actions") == hands


def test_a_split_settled_with_no_hand_numbers_is_compared_as_a_sum():
    play = SPLIT + "deal 1:T; stand 1; deal 1:A; stand 1; deal D:2;"  # 18 pushes and 19 wins
    assert codes(play + "settle 1 0; settle 1 10") == codes(play + "settle 1 10; settle 1 0") == []
    assert codes(play + "settle 1 10;" + won(2)) == codes(play + "settle 1 10 hand=2; settle 1 0") == []
    [finding] = audited(play + "settle 1 10; settle 1 10").findings
    assert (finding["code"], finding["hand"], finding["amount"]) == ("overpaid", 1, 10)


def test_a_shoe_that_logs_no_actions_is_read_like_a_hand_log_without_them():
    report = audited("round 1; bet 1 10; deal 1:5 D:T 1:6 D:7 1:9; settle 1 20")
    assert (report.findings, report.rejected) == ([], [])
    assert any("no actions" in reason for reason in reasons(report))


@pytest.mark.parametrize(
    "write",
    [
        lambda event: json.dumps(event, separators=(",", ":")),
        lambda event: json.dumps(event, separators=(" , ", " : ")) + "  ",
        lambda event: json.dumps(dict(reversed(event.items()))) + "\r",
        lambda event: json.dumps({key.title(): value for key, value in event.items()}),
        lambda event: json.dumps({"meta": {"time": 1, "table": "X", "round": 2}} | event),
        lambda event: json.dumps(event | {"note": 'a "time": "b", c', "tags": [1, 2]}),
        lambda event: json.dumps(dict.fromkeys(("round", "hand", "spot", "wager", "amount")) | event),
        lambda event: json.dumps(event).replace("BJ01", r"\u0042J01"),
        lambda event: json.dumps(event).replace('"10"', "10.0").replace('"1"', "1"),
        lambda event: "\n" + json.dumps(event) + "\n \t",
    ],
)
def test_any_way_of_writing_the_json_reads_the_same(write):
    names = ("table", "round", "written", "dealer", "bet", "cards", "actions", "net", "problem")
    assert shown(list(map(write, events(won(1)))), *names) == shown(won(1), *names)


def test_amounts_never_pass_through_a_float():
    log = text_of(won(1)).replace('"amount": "10"', '"amount": 99999999999.99').replace('"net": "10"', '"net": 0.29')
    assert shown(log, "bet", "net") == [(9_999_999_999_999, 29)]


def test_names_keep_any_character():
    name = 'a,b;c|d%2C "é"\\'
    log = [event | {"table": name, "player": name, "dealer": name} for event in events(won(1))]
    assert shown(log, "table", "player", "dealer") == [(name, name, name)]
    assert codes(log) == []


def test_unknown_keys_are_named_and_cost_no_more_parsing(monkeypatch):
    log = [event | {"serial": number} for number, event in enumerate(events("".join(map(won, range(50)))))]
    parsed, members_of = [], lines.members_of
    monkeypatch.setattr(lines, "members_of", lambda line: parsed.append(line) or members_of(line))
    assert list(read(log)[1].ignored_columns) == ["serial"]
    assert len(parsed) < 40


def test_a_log_with_no_table_takes_the_one_given():
    log = [{key: value for key, value in event.items() if key != "table"} for event in events(won(1))]
    assert [row["table"] for row in read(log, Options(table="T9"))[0]] == ["T9"]
    assert {row["problem"] for row in read(log)[0]} == {"table is missing"}


def test_other_dates_in_the_file_settle_day_and_month():
    log = text_of(won(1)).replace("2026-03-16T", "02/03/2026 ") + text_of(won(2)).replace("2026-03-16T", "16/03/2026 ")
    first, second = shown(log, "written")
    assert second[0] - first[0] == 14 * 86_400 * 10**6


def test_a_json_list_is_refused_plainly():
    with pytest.raises(PitwatchError, match="one JSON object on each line"):
        read(json.dumps(events(won(1))))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ({"event": "teleport"}, "unknown event 'teleport'"),
        ({}, "event is missing"),
        ({"event": "card", "to": 4, "card": "5S"}, "a card for seat 4, which has no bet"),
        ({"event": "card", "to": 1, "card": "1X"}, "card '1X' is not a card"),
        ({"event": "card", "to": "floor", "card": "5S"}, "neither a seat number nor"),
        ({"event": "card", "to": 1}, "the card event has no card"),
        ({"event": "card", "to": 1, "card": "5S", "hand": 2}, "seat 1 has no hand 2"),
        ({"event": "action", "seat": 4, "action": "hit"}, "an action for seat 4, which has no bet"),
        ({"event": "action", "seat": 1, "action": "juggle"}, "unknown action"),
        ({"event": "action", "seat": 1, "action": "split"}, "splits a hand that does not have two cards"),
        ({"event": "bet", "seat": 100, "amount": 5}, "seat '100' is not a whole number"),
        ({"event": "bet", "seat": 1, "amount": -5}, "below zero"),
        ({"event": "bet", "seat": 1, "amount": 12.505}, "more than two decimal places"),
        ({"event": "bet", "seat": 1, "amount": True}, "is not an amount"),
        ({"event": "bet", "seat": 4, "amount": 5, "wager": "pairs"}, "which has no main bet"),
        ({"event": "settle", "seat": 4, "net": 5}, "a settlement for seat 4, which has no main bet"),
        ({"event": "settle", "seat": 1, "net": 5, "wager": "tip"}, "which has no tip bet"),
        ({"event": "burn", "time": "soon"}, "time 'soon' is not a date and time"),
        ({"event": "burn", "time": None}, "time is missing"),
        ('{"time": "2026-03-16T21:00:20", "table": "BJ01", "event": "ca', "not valid JSON"),
        ("garbage", "not valid JSON"),
        ("[1, 2]", "not a JSON object"),
    ],
)
def test_a_broken_line_rejects_its_round_alone(line, reason):
    log = events(won(1) + won(2) + won(3))
    log.insert(11, line if isinstance(line, str) else {"time": log[10]["time"], "table": "BJ01"} | line)
    report = audited(log)
    [rejection] = report.rejected
    assert rejection["line"] == 12
    assert reason in rejection["reason"]
    assert (report.rounds, report.findings) == (2, [])
    assert sum(row["span"] for row in read(log)[0] if row["problem"]) == 9


def test_a_broken_round_line_spares_the_round_before():
    log = list(map(json.dumps, events(won(1) + won(2) + won(3))))
    log[8] = log[8][:-8]
    report = audited(log)
    assert ([rejection["line"] for rejection in report.rejected], report.rounds) == ([9], 2)


def test_a_missing_round_event_does_not_run_two_rounds_together():
    report = audited(won(1) + won(2, 3).removeprefix("round 2;") + won(3))
    assert (len(report.rejected), report.rounds, report.findings) == (1, 1, [])


def test_cards_that_the_actions_do_not_account_for_are_a_misdeal():
    report = audited(won(1) + "round 2; bet 1 10; deal 1:5 D:T 1:6 D:7 1:9; settle 1 10")
    assert (report.rejected, report.win, [found["code"] for found in report.findings]) == ([], -20, ["misdeal"])
    assert report.hints[0].startswith("Check the log first: 1 of its 2 rounds has a misdeal.")


def test_a_log_that_opens_mid_round_resumes_at_the_next():
    report = audited(events(won(1) + won(2))[4:])
    assert [(each["line"], each["reason"]) for each in report.rejected] == [(1, rounds.NO_START)]
    assert report.rounds == 1


def test_whichever_line_is_garbled_nobody_is_accused():
    script = "shuffle 1; burn;" + won(1) + "cut-card; shuffle 2; burn;"
    script += "round 2; bet 1 10; deal 1:T D:T 1:8 D:4; stand 1; deal D:3; settle 1 10;" + won(3)
    log = [event for pair in zip(events(script, "A"), events(script, "B"), strict=True) for event in pair]
    for place in range(0, len(log), 2):
        report = audited([*log[:place], "#garbled#", *log[place + 1 :]], rules="burn = 1")
        assert report.findings == [], place
        assert place + 1 in [rejection["line"] for rejection in report.rejected]
        assert report.rounds >= 3


def test_a_garbled_line_casts_no_doubt_on_the_rounds_after_it():
    twice = "bet 1 10; deal 1:TS D:TH 1:9C D:7D; stand 1; settle 1 10;"  # one deck has each of these once
    short = "round 4; bet 1 10; deal 1:5S D:TD 1:6S D:7C; hit 1; stand 1; settle 1 -10;"
    log = events(won(1) + f"shuffle 2; round 2; {twice} round 3; {twice} {short}")
    report = audited([*log[:3], "#garbled#", *log[4:]], rules="decks = 1")
    assert [rejection["line"] for rejection in report.rejected] == [4]
    assert {(found["round"], found["code"]) for found in report.findings} == {
        ("3", "impossible-card"),
        ("4", "misdeal"),
    }
    assert not any("could not be read" in found["message"] for found in report.findings)


def test_a_round_without_end_is_rejected(monkeypatch):
    monkeypatch.setattr(rounds, "MAX_ROUND_EVENTS", 20)
    report = audited(won(1) + "burn;" * 20 + won(2))
    assert "more than 20 events" in report.rejected[0]["reason"]
    assert report.rounds == 1


@pytest.mark.parametrize("play", ["", "bet 1 10;", "bet 1 10; deal 1:T 2:5;", "bet 1 10; deal D:T 1:5; settle 1 0;"])
def test_a_void_round_is_kept_with_its_reason_and_not_judged(casino, take, play):
    receipt = take(casino, text_of(won(1) + f"round 2 dealer=D9; {play} void misdeal"))
    assert (receipt.rounds, receipt.findings, receipt.rejected, receipt.pending) == (2, 0, [], 0)
    voids = casino.store.rows("SELECT dealer, void FROM rounds WHERE status = 'void'")
    assert voids == [{"dealer": "D9", "void": "misdeal"}]


def test_a_round_with_no_bets_is_no_round():
    assert shown(won(1) + "round 2; shuffle 5;" + won(3), "round", "shoe") == [("1", None), ("3", "5")]
