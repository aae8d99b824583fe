from pytest import approx

from ingest.odds.strategy import LEGEND, play_values, strategy_chart

# Basic strategy for six decks, hitting soft 17, with late surrender and doubling after splits.
TEXTBOOK = """
9    H  Dh Dh Dh Dh H  H  H  H  H
11   Dh Dh Dh Dh Dh Dh Dh Dh Dh Dh
12   H  H  S  S  S  H  H  H  H  H
15   S  S  S  S  S  H  H  H  Rh Rh
16   S  S  S  S  S  H  H  Rh Rh Rh
17   S  S  S  S  S  S  S  S  S  Rs
A,2  H  H  H  Dh Dh H  H  H  H  H
A,7  Ds Ds Ds Ds Ds S  S  H  H  H
A,8  S  S  S  S  Ds S  S  S  S  S
4,4  H  H  H  P  P  H  H  H  H  H
5,5  Dh Dh Dh Dh Dh Dh Dh Dh H  H
8,8  P  P  P  P  P  P  P  P  P  Rp
9,9  P  P  P  P  P  S  P  P  S  S
T,T  S  S  S  S  S  S  S  S  S  S
A,A  P  P  P  P  P  P  P  P  P  P
"""


def test_the_chart_is_the_textbook_one(odds):
    chart = strategy_chart(odds(dealer_hits_soft_17=True, surrender="late"))
    rows = chart.hard | chart.soft | chart.pairs
    assert chart.up_cards == list("23456789TA")
    for label, *codes in map(str.split, TEXTBOOK.strip().splitlines()):
        assert rows[label] == codes, label
    assert {code for codes in rows.values() for code in codes} == set(LEGEND)


def test_without_a_hole_card_big_bets_stay_back_against_a_ten(odds):
    chart = strategy_chart(odds(hole_card="none"))
    assert chart.hard["11"][-2:] == ["H", "H"]
    assert chart.pairs["8,8"][-2:] == ["H", "H"]


def test_only_the_plays_on_offer_have_values(odds):
    assert set(play_values(odds(), [8, 8], 6)) == {"stand", "hit", "double", "split"}
    assert set(play_values(odds(), [2, 3, 4], 6)) == {"stand", "hit"}
    assert set(play_values(odds(double_on="9-11"), [1, 8], 6)) == {"stand", "hit"}
    assert set(play_values(odds(), [1, 5], 6, after_split=True)) == {"stand"}
    assert set(play_values(odds(), [5, 1], 6, after_split=True)) == {"stand", "hit", "double"}
    assert set(play_values(odds(resplit_aces=True), [1, 1], 6, after_split=True)) == {"stand", "split"}
    assert set(play_values(odds(max_hands=2), [8, 8], 6, after_split=True)) == {"stand", "hit", "double"}
    assert play_values(odds(), [10, 10, 5], 6) == {}


def test_values_allow_for_what_the_peek_has_shown(odds):
    assert play_values(odds(surrender="late"), [10, 6], 1)["surrender"] == approx(-0.5)
    assert play_values(odds(surrender="early"), [10, 6], 1)["surrender"] == approx(-0.5)
    assert play_values(odds(), [1, 10], 1)["stand"] == approx(1.5)
    assert play_values(odds(hole_card="none"), [1, 10], 1)["stand"] == approx(1.5 * (1 - 95 / 309))
    unpeeked = odds(hole_card="no-peek", surrender="late")
    assert play_values(unpeeked, [10, 6], 1)["surrender"] == approx(-0.5 - 0.5 * 95 / 309)


def test_a_charlie_wins_and_so_does_a_hand_one_short_that_cannot_bust(odds):
    six = odds(decks=8, charlie=6)
    assert play_values(six, [2, 2, 2, 2, 3, 4], 9) == approx({"stand": 1})
    assert play_values(six, [2, 2, 2, 2, 3], 9)["stand"] == approx(1)
    assert play_values(six, [1, 2, 2, 2, 2], 9)["stand"] == approx(1)
    assert play_values(six, [2, 2, 2, 3, 3], 9)["stand"] < 0


def test_hit_21_decides_whether_a_soft_21_may_double_into_a_charlie(odds):
    keys = {"charlie": 5, "double_any_cards": True}
    assert play_values(odds(**keys), [1, 2, 3, 5], 9)["double"] == approx(2)
    assert play_values(odds(**keys, hit_21=False), [1, 2, 3, 5], 9) == approx({"stand": 1})
