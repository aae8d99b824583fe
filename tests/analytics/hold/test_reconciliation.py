from datetime import date

from analytics.hold.reconciliation import openers, reconciliation, summary, tally
from analytics.scope import Scope

SWING, GRAVE = {"time": "2026-03-16T15:00:00"}, {"time": "2026-03-17T05:00:00"}


def statuses(rows):
    return [(row["day"].day, row["shift"], row["status"], row["difference"]) for row in rows]


def test_each_shift_agrees_differs_or_has_one_side(casino, deal, count):
    deal({}, SWING, GRAVE)
    tomorrow = {"gaming_day": "2026-03-17", "opener": 4775}
    count(
        {"shift": "Day", "closer": 4900},
        {"shift": "swing", "opener": 4900, "closer": 4775},
        tomorrow | {"closer": 4775, "drop": 40},
        tomorrow | {"shift": "swing", "closer": 4775},
    )
    assert statuses(reconciliation(casino, Scope())) == [
        (16, "day", "agrees", 0),
        (16, "swing", "differs", -25),
        (16, "grave", "hands-only", None),
        (17, "day", "ledger-only", None),
        (17, "swing", "agrees", None),  # open, and idle
    ]
    assert [row["status"] for row in reconciliation(casino, Scope(), True)] == ["differs", "hands-only", "ledger-only"]
    assert "in 2 of 3 table shifts. In all it is 25.00 short." in summary(tally(casino, Scope()))
    assert reconciliation(casino, Scope(dealer="D1")) == []


def test_a_whole_day_or_unknown_shifts_are_compared_over_the_day(casino, deal, count):
    deal({}, SWING, {"table": "T2"}, {"table": "T2"} | GRAVE)
    second = {"table": "T2", "shift": "b", "closer": 4950}
    count({"shift": "", "closer": 4800}, second, second | {"shift": "a", "opener": 4950, "closer": 4800})
    assert statuses(reconciliation(casino, Scope())) == [(16, None, "agrees", 0)] * 2
    assert statuses(openers(casino, Scope())) == [(16, "a", "agrees", 0)]


def test_an_opener_is_set_against_the_closer_before_it_even_outside_the_filters(casino, count):
    later = {"gaming_day": "2026-03-20", "opener": 4500}
    count(
        later, {"shift": "grave", "opener": 5200}, {"shift": "swing", "closer": 5200}, {}, {"table": "T2", "opener": 1}
    )
    assert statuses(openers(casino, Scope())) == [
        (16, "swing", "agrees", 0),
        (16, "grave", "agrees", 0),
        (20, "day", "differs", -500),
    ]
    [row] = openers(casino, Scope(first_day=date(2026, 3, 20), shift="day", table="T1"))
    assert (row["previous_day"].day, row["previous_shift"], row["previous_closer"]) == (16, "grave", 5000)
    assert tally(casino, Scope())["openers_differ"] == 1


def test_play_with_no_ledger_row_between_explains_an_opener(casino, deal, count):
    deal(SWING)
    count({}, {"shift": "grave", "opener": 4900}, {"gaming_day": "2026-03-17", "opener": 4999})
    assert statuses(openers(casino, Scope())) == [(16, "grave", "ledger-gap", -100), (17, "day", "differs", -1)]
