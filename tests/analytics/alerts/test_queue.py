from decimal import Decimal

import pytest

from analytics.alerts.decisions import update_alert
from analytics.alerts.queue import NoSuchAlert, alert_detail, count_alerts, list_alerts
from analytics.record.evidence import verify
from analytics.scope import Scope
from ingest.errors import PitwatchError

LEFT = {"cards": "K 8", "net": 0}


@pytest.fixture
def alert(deal, alerts):
    deal(LEFT)
    return alerts()[0]["id"]


def test_from_open_to_confirmed_with_every_change_kept(casino, alert, alerts):
    update_alert(casino, alert, "ann", "acknowledged", assignee="bo")
    update_alert(casino, alert[:4], "bo", note="Pulled the video")
    assert len(alerts()) == 1
    closed = update_alert(casino, alert, "bo", "confirmed", note="Seen on video", recovered="1,250.50")
    assert [[entry[name] for name in ("who", "status", "assignee", "note")] for entry in closed["history"][1:]] == [
        ["ann", "acknowledged", "bo", None],
        ["bo", "acknowledged", "bo", "Pulled the video"],
        ["bo", "confirmed", "bo", "Seen on video"],
    ]
    assert all(entry["at"] for entry in closed["history"])
    assert not alerts()
    assert count_alerts(casino)["recovered"] == closed["recovered"] == Decimal("1250.50")
    assert verify(casino).ok


def test_a_refused_decision_changes_nothing(casino, alert):
    refusals = {
        "needs a reason": [{"status": "dismissed"}, {"status": "confirmed", "note": " \n"}],
        "no status": [{"status": "lapsed"}],
        "not an amount": [{"recovered": "-5"}, {"recovered": "1.005"}, {"recovered": "1,5"}],
        "at most": [{"note": "x" * 10_001}, {"assignee": 7}],
        "nothing to change": [{}],
    }
    for message, attempts in refusals.items():
        for changes in attempts:
            with pytest.raises(PitwatchError, match=message):
                update_alert(casino, alert, "ann", **changes)
    with pytest.raises(NoSuchAlert):
        update_alert(casino, "%", "ann", "acknowledged")
    assert len(alert_detail(casino, alert)["history"]) == 1


def test_an_alert_keeps_its_id_and_its_owner_as_evidence_grows(casino, alert, deal, alerts):
    update_alert(casino, alert, "ann", "acknowledged", assignee="bo")
    deal(LEFT | {"bet": 500})
    [grown] = alerts()
    assert [grown[name] for name in ("id", "status", "assignee", "amount")] == [alert, "acknowledged", "bo", 510]


def test_only_new_evidence_reopens_a_closed_alert(casino, alert, deal, alerts):
    update_alert(casino, alert, "ann", "dismissed", "bo", "A one-off")
    deal(LEFT | {"round": 1})
    deal({"round": 2})
    casino.reaudit(None, "a routine check")
    assert not alerts()
    deal(LEFT | {"round": 3})
    reopened = alert_detail(casino, alert)
    assert (reopened["status"], reopened["assignee"], reopened["amount"]) == ("open", "bo", 20)
    assert [entry["action"] for entry in reopened["history"]] == ["raised", "decided", "reopened"]


def test_an_alert_lapses_with_its_evidence_and_returns_with_it(casino, alert, deal):
    casino.withdraw(1, "sent twice")
    assert alert_detail(casino, alert)["status"] == "lapsed"
    with pytest.raises(PitwatchError, match="no longer stands"):
        update_alert(casino, alert, "ann", "acknowledged")
    deal(LEFT | {"round": 1})
    assert [entry["status"] for entry in alert_detail(casino, alert)["history"]] == ["open", "lapsed", "open"]


def test_a_decision_outlives_its_evidence(casino, alert):
    update_alert(casino, alert, "ann", "confirmed", note="Seen on video")
    casino.withdraw(1, "sent twice")
    after = alert_detail(casino, alert)
    assert (after["status"], after["stands"]) == ("confirmed", False)


def test_the_queue_is_ranked_and_filtered(casino, deal):
    deal(LEFT, LEFT | {"dealer": "D2", "bet": 50}, LEFT | {"dealer": "D3", "bet": 300})
    deal(LEFT | {"table": "T2", "bet": 1000}, day=18)

    def amounts(**filters):
        return [alert["amount"] for alert in list_alerts(casino, Scope.of(**filters))]

    assert [alert["severity"] for alert in list_alerts(casino)] == ["high", "medium", "low", "low"]
    assert amounts() == [1000, 300, 50, 10]
    assert amounts(dealer="D1") == [1000, 10]
    assert amounts(table="T2") == amounts(first_day="2026-03-17") == [1000]
    with pytest.raises(PitwatchError, match="choose from collusion"):
        list_alerts(casino, kind="cheat")
