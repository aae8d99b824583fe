from datetime import date
from decimal import Decimal

import pytest

from analytics.alerts.decisions import Decision, decide_many, update_alert
from analytics.alerts.queue import alert_detail, alerts_raised, list_alerts
from analytics.alerts.short_queue import queue_item, short_queue, undecided
from analytics.record.evidence import verify
from analytics.scope import Scope
from analytics.users.access_log import access_log
from ingest.errors import PitwatchError
from ingest.refusals import StaleError

LEFT = {"cards": "K 8", "net": 0}  # 18 loses to 19, and the bet was left
SHORTED = {"net": 5}
SHIFTS = '[casino]\nshifts = { night = "00:00", day = "08:00" }'
LATER = LEFT | {"time": "2026-03-16T10:00:00", "table": "T3"}


@pytest.fixture
def floor(deal):
    """Three small alerts in the night shift, one in the day shift, and one large one."""
    night = LEFT | {"round": 1}, SHORTED | {"round": 2}, LEFT | {"round": 1, "table": "T2", "dealer": "D2", "bet": 30}
    deal(*night, LATER | {"round": 1, "dealer": "D3"}, LATER | {"round": 2, "dealer": "D4", "bet": 1000}, config=SHIFTS)


def test_the_remainder_is_one_item_for_each_shift_and_large_money_stands_alone(casino, floor):
    items = short_queue(casino)
    assert [(item["kind"], item["shift"], item["alerts"], item["amount"]) for item in items] == [
        ("mispay", None, 1, 1000),
        ("shift", "day", 1, 10),
        ("shift", "night", 3, 45),
    ]
    assert sorted(name for item in items for name in item["alert_ids"]) == sorted(a["id"] for a in list_alerts(casino))
    assert undecided(casino, date(2026, 3, 16)) == (5, items)
    assert undecided(casino, date(2026, 3, 17)) == (0, [])


def test_a_shifts_item_names_its_worst_alert_although_that_has_no_amount(casino, deal):
    deal(LEFT | {"round": 1}, {"round": 2, "cards": "KS KS"}, config="[rules.default]\ndecks = 1")
    [item] = short_queue(casino)
    assert item["summary"].startswith("2 alerts at 1 table. The worst: Impossible card at T1")


def test_many_are_decided_at_once_in_one_link_of_the_chain(casino, floor):
    large, day, night = short_queue(casino)
    before = casino.revision
    done = decide_many(casino, [night["id"][:6], large["id"]], "ann", Decision("dismissed", note="Coached"))
    assert sorted(done["decided"]) == sorted([*night["alert_ids"], large["id"]])
    assert [item["id"] for item in short_queue(casino)] == [day["id"]]
    assert casino.revision == before + 1 and verify(casino).ok
    assert access_log(casino, "ann")[0]["detail"] == f"alert {', '.join(sorted(done['decided']))}: dismissed"


def test_a_decision_on_many_is_all_or_nothing(casino, floor):
    ids, before = [item["id"] for item in short_queue(casino)], casino.revision
    for message, names, decision in (
        ("needs a reason", ids, Decision("confirmed")),
        ("no alert", [*ids, "ffffffffffff"], Decision("acknowledged")),
        ("on one alert", ids, Decision(recovered=5)),
        ("choose from 1", [], Decision("acknowledged")),
    ):
        with pytest.raises(PitwatchError, match=message):
            decide_many(casino, names, "ann", decision)
    assert casino.revision == before


def test_an_item_seen_under_a_filter_decides_only_what_was_seen(casino, floor):
    scope = Scope(table="T2")
    [item] = short_queue(casino, scope)
    decide_many(casino, [item["id"]], "ann", Decision("dismissed", note="Coached"), scope=scope)
    assert {alert["table"] for alert in queue_item(casino, item["id"])["members"]} == {"T1"}


def test_what_came_after_the_look_is_left_waiting(casino, floor, deal):
    night = short_queue(casino)[-1]
    deal(LEFT | {"round": 3, "dealer": "D9"})
    done = decide_many(casino, [night["id"]], "ann", Decision("dismissed", note="Coached"), night["version"])
    assert sorted(done["decided"]) == sorted(night["alert_ids"])
    assert [alert_detail(casino, name)["dealer"] for name in done["left"]] == ["D9"]


def test_a_stale_decision_is_refused_and_says_what_changed(casino, floor):
    large, day, _ = short_queue(casino)
    decide_many(casino, [large["id"], day["id"]], "ann", Decision("confirmed", note="Seen on video"))
    attempts = (
        lambda: update_alert(casino, large["id"], "bo", "acknowledged", version=large["version"]),
        lambda: decide_many(casino, [large["id"]], "bo", Decision("dismissed", note="No"), large["version"]),
        lambda: decide_many(casino, [day["id"]], "bo", Decision("dismissed", note="No"), day["version"]),
    )
    for attempt in attempts:
        with pytest.raises(StaleError) as refused:
            attempt()
        assert "ann confirmed" in refused.value.changes[0] and "Seen on video" in refused.value.changes[0]
    assert list_alerts(casino, status="confirmed").total == 2


def test_recoveries_add_up_and_may_carry_the_casinos_currency(casino, deal):
    deal(LEFT, config='[casino]\ncurrency = "USD"')
    [alert] = list_alerts(casino)
    for amount in ("$600", "USD 1,000.25", 5):
        now = update_alert(casino, alert["id"], "ann", recovered=amount)
    assert now["recovered"] == Decimal("1605.25")
    for wrong in ("€600", "600 chips", "$-5"):
        with pytest.raises(PitwatchError, match="amount recovered"):
            update_alert(casino, alert["id"], "ann", recovered=wrong)
    assert update_alert(casino, alert["id"], "ann", recovered_total="600")["recovered"] == 600


def test_news_is_what_came_after_the_last_look(casino, floor, deal):
    seen = casino.revision
    deal(LEFT | {"round": 3}, LEFT | {"round": 4, "dealer": "D9"})
    news = list_alerts(casino, since=seen, only_news=True)
    assert {alert["dealer"]: alert["news"] for alert in news} == {"D1": "new-evidence", "D9": "new"}
    raised = alerts_raised(casino, casino.revision)
    assert {(each["id"], each["event"] == "raised") for each in raised.alerts} == {
        (a["id"], a["news"] == "new") for a in news
    }
    assert alerts_raised(casino, casino.revision, {("T2", date(2026, 3, 16))}).total == 0


def test_a_pattern_is_decided_and_reopened_with_the_singles_that_it_explains(demo):
    [pair] = [item for item in short_queue(demo) if item["kind"] == "collusion"]
    favours = {row["finding_id"] for row in alert_detail(demo, pair["id"])["rounds"]}
    holding = {
        alert["id"]
        for alert in list_alerts(demo, kind="mispay")
        if favours & {row["finding_id"] for row in alert_detail(demo, alert["id"])["rounds"]}
    }
    assert len(holding) > 1 and set(pair["alert_ids"]) == {pair["id"], *holding}

    kept, before = sorted(holding)[0], list_alerts(demo).total
    update_alert(demo, kept, "bo", "dismissed", note="A misread card")
    closed = update_alert(demo, pair["id"], "ann", "confirmed", note="Seen on video", recovered=600)
    assert set(closed["also_decided"]) == holding - {kept}
    assert list_alerts(demo).total == before - 1 - len(holding)
    assert [alert["recovered"] for alert in closed["explains"]] == [None] * len(holding)

    assert set(update_alert(demo, pair["id"], "ann", "open")["also_decided"]) == holding - {kept}
    assert update_alert(demo, pair["id"], "ann", "dismissed", note="Alone", alone=True)["also_decided"] == []
    assert list_alerts(demo).total == before - 2


def test_confirmed_matters_that_go_on_are_one_item(casino, count):
    count({"closer": 4000}, {"table": "T2", "closer": 4500})
    ids = [item["id"] for item in short_queue(casino)]
    decide_many(casino, ids, "ann", Decision("confirmed", note="Counted again"))
    count({"closer": 3900}, {"table": "T2", "closer": 4400}, correct=True, reason="Counted a third time")
    [item] = short_queue(casino)
    assert (item["kind"], item["severity"], item["amount"], item["alert_ids"]) == ("continuing", "high", 1700, ids)


def test_a_log_full_of_misdeals_names_no_dealer(casino, deal):
    deal(*[{"cards": "K", "actions": ""}] * 4, *[{}] * 30)
    assert [alert["dealer"] for alert in list_alerts(casino, kind="procedure")] == [None]


def test_a_shifts_item_shows_only_what_all_its_alerts_share(casino, floor):
    night = short_queue(casino)[-1]
    assert (night["table"], night["dealer"], night["assignee"], night["status"]) == (None, None, None, "open")
    first, *others = night["alert_ids"]
    decide_many(casino, [first], "ann", Decision("acknowledged", "bob"))
    assert [short_queue(casino)[-1][name] for name in ("assignee", "status")] == [None, "open"]
    decide_many(casino, others, "ann", Decision("acknowledged", "bob"))
    assert [short_queue(casino)[-1][name] for name in ("assignee", "status")] == ["bob", "acknowledged"]


def test_an_answer_is_shared_inside_one_look_and_no_longer(casino, floor):
    with casino.one_look():
        items = casino.once(short_queue)
        with casino.one_look():
            assert casino.once(short_queue) is items
    decide_many(casino, [items[0]["id"]], "ann", Decision("dismissed", note="Coached"))
    with casino.one_look():
        assert casino.once(short_queue) == items[1:]
