"""Every released format opens whole. tests/fixtures/make.py says what each fixture holds."""

import errno
import gzip
import os
import shutil
import subprocess
import sys
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest

import pitwatch
from analytics.record.evidence import verify
from analytics.record.imports import source_lines
from analytics.scope import Scope
from analytics.service.service import Service
from analytics.settings.suspected_rules import suspected_rules
from analytics.summaries.tables import table_detail
from analytics.users.accounts import find_user, password_fits
from dashboards.app import create_app
from ingest.warehouse import migration
from ingest.warehouse.formats import FORMAT, attach

FIXTURES = Path(__file__).parents[2] / "fixtures"
COLUMNS = """SELECT table_name, column_name, data_type, is_nullable FROM duckdb_columns()
             WHERE database_name = current_database() ORDER BY ALL"""


RELEASED = sorted(int(file.name.split(".")[0][7:]) for file in FIXTURES.glob("format-*"))
upgraded_only = pytest.mark.parametrize("released", [each for each in RELEASED if each < FORMAT], indirect=True)


@pytest.fixture(params=RELEASED, ids="format {}".format)
def released(request, tmp_path):
    path = tmp_path / "released.duckdb"
    path.write_bytes(gzip.decompress((FIXTURES / f"format-{request.param}.duckdb.gz").read_bytes()))
    return path


def test_a_released_database_opens_whole(released, tmp_path):
    assert pitwatch.verify(released).ok
    assert list(pitwatch.hands(released)["net"]) == [25, Decimal("37.50"), 20]
    findings = pitwatch.findings(released)
    assert list(findings["code"]) == ["overpaid", "late-bet"] and findings["amount"][0] == 50
    assert list(pitwatch.imports(released)["status"]) == ["stored", "stored", "withdrawn", "stored", "stored"]
    assert [row["line"] for row in pitwatch.receipt(1, released)["rejected"]] == [5]

    [hold] = pitwatch.hold(released, table="BJ01").to_dict("records")
    assert (hold["win"], hold["ledger_win"], hold["drop"]) == (Decimal("-62.50"), Decimal("-62.50"), 500)
    [alert] = pitwatch.alerts(released, status="confirmed")["id"]
    assert "seen on video" in [entry["note"] for entry in pitwatch.alert(alert, released)["history"]]
    pitwatch.fetch_report(1, tmp_path / "again.csv", released)
    assert pitwatch.verify(released, report=tmp_path / "again.csv").ok

    with Service(released) as casino:
        assert casino.file.casino.timezone == "Europe/Paris"
        assert source_lines(casino, 1, [2])[2].endswith("TS 7H,stand,9D TC,25")
        assert password_fits(find_user(casino, "admin"), "fixture password")
        assert 0 < table_detail(casino, Scope(table="BJ01"))["posted"]["edge"] < 0.01
        assert create_app(casino).test_client().get("/healthz").status_code == 200


def test_a_released_database_carries_on(released, take):
    log = (
        "table,round,time,dealer,shoe,seat,hand,player,bet,cards,actions,dealer_cards,net\n"
        "BJ01,1,2026-03-16T21:00:00,D1,9,1,1,P1,25,TS 7H,stand,9D TC,25\n"
        "BJ01,3,2026-03-16T21:02:00,D1,9,1,2,P1,25,8H 9C,stand,7D TC,0\n"
    )
    with Service(released) as casino:
        receipt = take(casino, log)
    assert (receipt.duplicates, receipt.rounds, receipt.hands) == (1, 1, 2)
    assert pitwatch.verify(released).ok


def test_a_released_backup_is_restored_with_no_word_of_its_scratch_copy(released, tmp_path, caplog):
    content = released.read_bytes()
    pitwatch.restore(released, tmp_path / "restored")
    assert (released.read_bytes() == content, caplog.text, list(tmp_path.glob("*format-1"))) == (True, "", [])
    assert len(pitwatch.hands(tmp_path / "restored")) == 3


@upgraded_only
def test_a_wrong_rule_that_was_found_before_the_upgrade_can_be_adopted(released):
    with closing(attach(released)) as old:
        old.execute(
            """INSERT INTO explained_findings BY NAME
               SELECT "table", gaming_day AS week, record, 'chip = 5 and rounding = "up"' AS setting, '' AS posted,
                      0 AS contrary FROM now_findings WHERE code = 'overpaid'"""
        )
    with Service(released) as casino:
        assert [rule.keys for rule in suspected_rules(casino)] == [{"chip": 5, "rounding": "up"}]


def test_a_released_database_ends_with_the_schema_of_a_new_one(released, casino):
    with Service(released) as upgraded:
        assert upgraded.store.rows(COLUMNS) == casino.store.rows(COLUMNS)


def test_old_heads_ids_and_versions_are_still_there(released):
    with duckdb.connect(released, read_only=True) as old:
        heads = old.execute("SELECT head FROM changes").fetchall()
        asked = ("FROM findings", "FROM hands", "FROM rounds", "FROM users", "FROM now_alerts", "FROM alert_history")
        before = [old.sql(f"{sql} ORDER BY ALL").to_arrow_table() for sql in asked]
        versions = old.execute("SELECT version, round_id, change FROM round_versions ORDER BY 1").fetchall()
    with Service(released) as casino:
        assert all(verify(casino, head).head_found for (head,) in heads[:: len(heads) - 1])
        for sql, was in zip(asked, before, strict=True):
            now = casino.store.arrow(sql).select(was.column_names)
            assert sorted(now.to_pylist(), key=str) == sorted(was.to_pylist(), key=str)
        held = casino.store.execute("SELECT version, round_id, change FROM round_versions ORDER BY 1").fetchall()
        assert held == versions
        assert casino.reaudit(None, "nothing has changed").changed == 0
        casino.withdraw(2, "the correction was the mistake")
    assert list(pitwatch.hands(released)["net"]) == [25, 25, 20]


@upgraded_only
def test_an_upgrade_keeps_the_old_file(released):
    original = released.read_bytes()
    Service(released).close()
    assert Path(f"{released}.format-1").read_bytes() == original


KILLED = """
import os, sys
from analytics.service.service import Service
Service(sys.argv[1], progress=lambda step, *_: step.endswith("hold") and os._exit(9))
"""


@upgraded_only
def test_an_upgrade_that_is_killed_or_runs_out_of_disk_changes_nothing(released, monkeypatch):
    original = released.read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED, released], cwd=FIXTURES.parents[1]).returncode == 9
    assert released.read_bytes() == original

    def no_room(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(pitwatch.PitwatchError, match="unchanged: the disk is full"):
        patch.setattr(migration, "_move_rounds", no_room)
        Service(released)
    assert (released.read_bytes(), list(released.parent.iterdir())) == (original, [released])
    assert pitwatch.verify(released).ok


@upgraded_only
def test_an_upgrade_does_not_launder_what_was_tampered_with(released):
    with duckdb.connect(released) as old:
        old.execute("UPDATE hand_versions SET net = -2500 WHERE net = 2500 AND change = 2")
    [problem] = pitwatch.verify(released).problems
    assert problem["message"] == "import 1 (hands.csv): hands were changed"


def test_a_newer_file_is_refused_and_left_as_it_is(empty_db, tmp_path):
    db = Path(shutil.copy(empty_db, tmp_path))
    with duckdb.connect(db) as connection:
        connection.execute("UPDATE meta SET format = format + 1")
    before = db.read_bytes()
    with pytest.raises(pitwatch.PitwatchError, match="newer Pitwatch"):
        Service(db)
    assert db.read_bytes() == before


def test_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / "log.csv").write_text("table,round\nBJ01,1\n")
    duckdb.connect(tmp_path / "other.duckdb").close()
    for name in ("log.csv", "other.duckdb"):
        with pytest.raises(pitwatch.PitwatchError, match="a Pitwatch database"):
            Service(tmp_path / name, create=True)
