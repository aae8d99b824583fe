"""Working the queue from the command line and from Python."""

import json
import shutil
from decimal import Decimal

import pytest
from click.testing import CliRunner

import pitwatch
from pitwatch.commands.alerts import alerts


@pytest.fixture
def db(demo_db, tmp_path):
    return shutil.copy(demo_db, tmp_path / "demo.duckdb")


@pytest.fixture
def run(db):
    def run(*arguments):
        result = CliRunner().invoke(alerts, ["--db", str(db), *arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_the_list_as_json_names_the_colluding_pair(cli, db, sample):
    story = json.loads((sample / "answer-key.json").read_text())["stories"][0]
    first = json.loads(cli("alerts", "--db", db, "--format", "json").stdout)[0]
    assert {"id", "kind", "severity", "status", "table", "dealer", "player", "amount", "message"} <= first.keys()
    assert [first[name] for name in ("kind", "dealer", "player")] == ["collusion", story["dealer"], story["player"]]
    assert first["amount"].endswith(".00")


def test_closing_without_a_reason_is_one_clear_error(cli, db):
    result = cli("alerts", "dismiss", pitwatch.alerts(db)["id"][0], "--reason", " ", "--db", db)
    assert result.returncode == 2
    assert result.stderr.strip().endswith("closing an alert needs a reason")


def test_an_alert_is_worked_from_the_command_line(run):
    [alert] = json.loads(run("--kind", "card-counter", "--format", "json"))
    name = alert["id"][:6]
    assert alert["title"] in run()
    assert "Bet against count" in run("show", name)
    assert run("show", name, "--format", "csv").startswith("round_id,table,round,time")
    assert "is acknowledged, assigned to ann" in run("acknowledge", name, "--assignee", "ann")
    run("assign", name, "bo")
    run("note", name, "Backed off")
    assert "200.00 recovered" in run("confirm", name, "--reason", "Seen on video", "--recovered", "200")
    assert alert["id"] not in run()
    assert alert["id"] in run("--status", "confirmed", "--assignee", "bo")
    run("reopen", name)
    history = json.loads(run("dismiss", name, "--reason", "Lawful", "--format", "json"))["history"]
    assert [entry["note"] for entry in history[1:]] == [None, None, "Backed off", "Seen on video", None, "Lawful"]
    assert "Nothing has been announced" in run("deliveries")


def test_an_alert_is_worked_from_python(db):
    [name] = pitwatch.alerts(db, kind="ledger-variance", table="BJ06")["id"]
    assert pitwatch.alert(name, db)["amount"] == Decimal("1500.00")
    with pytest.raises(pitwatch.PitwatchError, match="needs a reason"):
        pitwatch.update_alert(name, db, status="confirmed")
    pitwatch.update_alert(name, db, status="confirmed", note="A fill slip was lost", recovered=Decimal(1500))
    assert list(pitwatch.alerts(db, status="confirmed")["recovered"]) == [1500]
