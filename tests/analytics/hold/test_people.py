import json
from decimal import Decimal

import pytest

from analytics.hold.bridge import hold
from analytics.hold.people import dealers, players
from analytics.scope import Scope


def at(clock, **hand):
    return {"time": f"2026-03-16T{clock}", "round": clock} | hand


def test_a_dealers_pace_leaves_out_breaks_and_allows_for_occupancy(casino, deal):
    clocks = ("10:00:00", "10:00:30", "10:01:00", "12:00:00")
    deal(*(at(clock, seat=seat) for clock in clocks for seat in (1, 2)), at("10:00:00", spot=2, player="P9"))
    [dealer] = dealers(casino, Scope())
    assert (dealer["rounds"], dealer["occupancy"], dealer["rounds_per_hour"]) == (4, 2, 120)
    assert (dealer["usual_rounds_per_hour"], dealer["pace"]) == pytest.approx((139, 120 / 139))
    two_seats = players(casino, Scope())[0]
    assert (two_seats["hands"], two_seats["rounds"], two_seats["hours"]) == (8, 4, pytest.approx(120 / 3600, abs=1e-4))


def test_overpaid_and_underpaid_are_shown_apart(casino, deal):
    deal({"net": 130}, {"net": 70, "player": "P2"}, {}, {}, {"void": "misdeal", "net": 0}, {"dealer": "D2"})
    first, second = dealers(casino, Scope())
    assert (first["overpaid"], first["underpaid"], first["errors_per_1000"], first["voids"]) == (30, 30, 500, 1)
    assert (second["errors"], second["overpaid"], second["rounds_per_hour"]) == (0, 0, None)
    [to_one] = dealers(casino, Scope(player="P2"))
    assert (to_one["hands"], to_one["overpayments"], to_one["underpayments"]) == (1, 0, 1)


def test_a_table_that_plays_other_rules_counts_against_no_dealer(demo, sample):
    key = json.loads((sample / "answer-key.json").read_text())
    [table] = [story["table"] for story in key["stories"] if story["kind"] == "wrong-rules"]
    there = [finding for finding in key["findings"] if finding["table"] == table]
    # It pays 6:5, which can only underpay; the dealer who colludes there only overpays.
    of_rules = [Decimal(finding["amount"]) for finding in there if finding["code"] == "underpaid"]
    rows = dealers(demo, Scope(table=table))
    assert sum(row["absorbed"] for row in rows) == len(of_rules)
    assert sum(row["errors"] for row in rows) == len(there) - len(of_rules)
    [bridge] = hold(demo, Scope(table=table), ())
    assert bridge["underpaid"] - sum(row["underpaid"] for row in rows) == sum(of_rules)


def test_a_players_theoretical_loss_reflects_their_skill(casino, deal):
    bust = {"player": "P2", "cards": "KS QH 5D", "actions": "hit", "net": -100}
    deal(*[{}] * 49, {"bet": 125, "net": 125}, *[{"player": "P2"}] * 45, *[bust] * 5, {"player": "P3"}, {"player": ""})
    expert, poor, unknown = players(casino, Scope())
    assert (expert["skill"], expert["grade"], expert["average_bet"]) == (1, "expert", Decimal("100.50"))
    assert expert["adjusted_theoretical"] == expert["theoretical"]
    assert (poor["skill"], poor["grade"]) == (0.9, "poor")
    assert float(poor["adjusted_theoretical"]) == pytest.approx(5000 * 0.004 + 5 * 141, abs=10)
    assert unknown["grade"] is None


def test_a_log_with_no_actions_rates_nobodys_skill(casino, deal):
    deal({}, without=("actions",))
    [player] = players(casino, Scope())
    assert (player["skill"], player["grade"], player["player_mistakes"]) == (None, None, 0)
