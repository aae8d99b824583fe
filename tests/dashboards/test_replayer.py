"""One round of each kind, from odd_floor/."""

import re

import pytest
from playwright.sync_api import expect


@pytest.fixture
def replay(analyst, id_of):
    return lambda number: analyst.get(f"/api/rounds/{id_of(number)}").json


def money_of(round_):
    return [(w["seat"], w["spot"], w["hand"], w["wager"], w["paid"], w["owed"]) for w in round_["wagers"]]


def faults_of(round_):
    return {finding["code"]: round_["steps"][finding["step"]]["text"] for finding in round_["findings"]}


def lying(place):
    return " ".join(card["card"] for card in place["cards"] if card["until"] is None)


def test_a_split_with_a_double_insurance_and_a_side_bet(replay):
    round_ = replay(1)
    assert sorted(money_of(round_)) == [
        (2, 1, 1, "insurance", "-12.50", "-12.50"),
        (2, 1, 1, "main", "25.00", "50.00"),
        (2, 1, 1, "pairs", "30.00", "30.00"),
        (2, 1, 2, "main", "0.00", "0.00"),
        (5, 1, 1, "main", "150.00", "150.00"),
    ]
    assert faults_of(round_) == {"underpaid": "Seat 2, hand 1: wins 25.00"}
    assert (round_["time"], round_["zone"]) == ("2026-06-01T21:01:00", "BST")
    assert [line["line"] for line in round_["sources"][0]["lines"]] == [1, 2, 3, 4]
    assert round_["sources"][0]["lines"][1]["text"].startswith("BJ01,1,2026-06-01T21:01:00,Ann")


@pytest.mark.parametrize("number", [1, 3, 4, 5, 6, 7, 8, 9, 21, 22])
def test_the_steps_leave_each_hand_as_it_was_logged(replay, number):
    round_ = replay(number)
    drawn = [(seat["seat"], lying(place)) for seat in round_["felt"]["seats"] for place in seat["hands"]]
    assert drawn == [(hand["seat"], " ".join(hand["cards"])) for hand in round_["hands"]]


@pytest.mark.parametrize(
    ("number", "faults"),
    [
        (2, {"dealer-overdrew": "The dealer draws 3♣: 21", "underpaid": "Seat 1: loses 50.00"}),
        (8, {"illegal-hit": "Seat 1, hand 4, hits and gets 2♥: 25, bust"}),
        (21, {"late-bet": "Seat 2 changes the bet to 50.00"}),
        (22, {"deal-order": "10♥ to seat 2", "out-of-turn": "Seat 2 stands"}),
    ],
)
def test_a_finding_marks_the_step_that_shows_it(replay, number, faults):
    assert faults_of(replay(number)) == faults


def test_someone_betting_behind_shares_the_cards_and_follows_the_double(replay):
    round_ = replay(3)
    assert (3, 2, 1, "main", "20.00", "20.00") in money_of(round_)
    [place] = round_["felt"]["seats"][0]["hands"]
    assert [chips["amount"] for chips in place["chips"] if chips["spot"] == 2] == ["10.00", "20.00"]


@pytest.mark.parametrize(
    ("number", "words", "cards_that_do_not_count"),
    [
        (2, "Draws to 16", 1),
        (4, "The reason given: card &lt;b&gt;exposed&lt;/b&gt;", 0),
        (6, "Partly checked", 0),
        (7, 'aria-label="Seat 12"', 0),
        (9, "This round is incomplete", 0),
        (15, "plays another game", 0),
        (23, "This round was voided", 0),
        (24, "This round is incomplete", 0),
    ],
)
def test_the_page_says_what_was_judged(analyst, id_of, number, words, cards_that_do_not_count):
    page = analyst.get(f"/rounds/{id_of(number)}").text
    assert words in page
    assert page.count("which does not count") == cards_that_do_not_count


def test_neighbours_pass_over_a_pending_round_and_a_closed_table(replay):
    assert (replay(1)["previous"], replay(1)["next"]["round"]) == (None, "2")
    assert (replay(8)["next"]["round"], replay(10)["previous"]["round"], replay(10)["next"]) == ("10", "8", None)


def test_a_corrected_round_keeps_its_earlier_version(app_on, own_odd, take, id_of):
    analyst = app_on(own_odd).test_client()
    log = "table,round,time,shoe,seat,bet,cards,dealer_cards,net\nBJ01,10,2026-06-03T01:30:00,3,1,10,AS KH,TD 8C,15\n"
    take(own_odd, log, correct=True, reason="the video")
    round_ = analyst.get(f"/api/rounds/{id_of(10)}").json
    first, second = round_["versions"]
    assert (first["current"], second["current"], second["reason"]) == (False, True, "the video")
    assert faults_of(round_) == {"overpaid": "Seat 1: wins 15.00"}
    assert "This is an earlier version" in analyst.get(f"/rounds/{id_of(10)}?version={first['version']}").text


def test_from_a_finding_to_its_round_and_through_it_by_buttons_and_keys(app_on, odd, serve, page):
    page.goto(f"{serve(app_on(odd))}/findings")
    page.get_by_text("but drew 3C").click()
    caption, cards = page.locator(".caption"), page.locator(".playing-card:visible")
    expect(caption).to_have_text("The dealer draws 3♣: 21 · Dealer overdrew")
    expect(cards).to_have_count(6)

    page.keyboard.press("ArrowLeft")
    expect(caption).to_have_text("The dealer draws 2♠: 18")
    expect(cards).to_have_count(5)
    expect(page.locator(".flag:visible")).to_have_count(0)
    page.keyboard.press("Home")
    page.keyboard.press("ArrowLeft")
    expect(caption).to_have_text("The bets are placed")
    expect(cards).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("img", name="a card face down")).to_be_visible()

    page.get_by_role("button", name="Step on").click()
    expect(caption).to_have_text("Seat 1 stands on 19")
    page.get_by_role("button", name="Last step").click()
    expect(page.locator(".flag:visible")).to_have_text(["Dealer overdrew", "Underpaid 100.00"])
    page.get_by_role("button", name="Step back").click()
    page.get_by_role("button", name="Step back").click()
    page.get_by_role("button", name="Play").click()
    expect(caption).to_have_text(re.compile("Dealer overdrew"))
    expect(page.get_by_role("button", name="Play")).to_be_visible()  # it stops at a fault

    page.keyboard.press("/")
    page.keyboard.press("Home")
    expect(caption).to_have_text(re.compile("Dealer overdrew"))  # the keys are the search box's now
    page.get_by_role("link", name="Round after").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Round 3 at BJ01")
