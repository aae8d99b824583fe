import pytest

from analytics.hold.what_if import what_if
from analytics.scope import Scope
from ingest.errors import PitwatchError

CONFIG = """
[rules.short]
blackjack_pays = "6:5"
[[tables]]
ids = ["T2"]
rules = "short"
"""
# An unmatched blackjack at six decks, times the 0.3 of a bet that 6:5 keeps back.
SIX_TO_FIVE = 0.3 * (2 * 24 * 96 / (312 * 311)) * (1 - 2 * 23 * 95 / (310 * 309))


def test_the_change_is_the_difference_in_edge_on_the_bets_that_were_judged(casino, deal):
    big = {"bet": 10000, "net": 10000}
    deal(big, big | {"table": "T2"}, big | {"void": "misdeal", "net": 0}, config=CONFIG)
    for rows in (what_if(casino, Scope(), "short"), what_if(casino, Scope(), changes={"blackjack_pays": "6:5"})):
        assert [float(row["change"]) for row in rows] == pytest.approx([10000 * SIX_TO_FIVE, 0], abs=0.01)
    [back] = what_if(casino, Scope(table="T2"), "default")
    assert float(back["change"]) == pytest.approx(-10000 * SIX_TO_FIVE, abs=0.01)


@pytest.mark.parametrize(
    ("rules", "changes", "message"),
    [(None, None, "name a rule set"), ("renno", None, "did you mean reno"), (None, {"decks": 12}, "decks")],
)
def test_a_slip_is_named_even_with_no_bets(casino, rules, changes, message):
    with pytest.raises(PitwatchError, match=message):
        what_if(casino, Scope(), rules, changes)
