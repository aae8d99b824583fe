"""ingest, imports, reaudit, verify and backup, as a user runs them."""

import json
from decimal import Decimal

import duckdb
import pytest

import pitwatch

HEADER = "table,round,time,dealer,seat,bet,cards,actions,dealer_cards,net\n"
WIN = "BJ01,1,2026-03-16T21:00:00,D1,1,25,TS QH,stand,9D TC,25\n"
SIX_TO_FIVE = "BJ01,2,2026-03-16T21:01:00,D1,1,25,AS KH,,8D TC,30\n"


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.csv").write_text(HEADER + WIN + SIX_TO_FIVE)
    return tmp_path / "log.csv"


@pytest.fixture
def db(tmp_path, log):
    pitwatch.ingest(log, tmp_path / "pitwatch.duckdb")
    return tmp_path / "pitwatch.duckdb"


def test_ingest_exits_with_1_for_a_conflict_or_a_rejection_and_not_for_a_finding(cli, log):
    first = cli("ingest", "log.csv", "--format", "json")
    counts = {
        name: json.loads(first.stdout)[name] for name in ("rounds", "hands", "duplicates", "conflicts", "rejected")
    }
    assert (first.returncode, counts) == (0, {"rounds": 2, "hands": 2, "duplicates": 0, "conflicts": 0, "rejected": []})

    log.write_text(
        HEADER + WIN + SIX_TO_FIVE.replace(",30", ",37.50") + WIN.replace(",1,2026", ",3,2026").replace("QH", "X")
    )
    second = cli("ingest", "log.csv")
    assert second.returncode == 1
    assert (
        "4 lines = 0 stored + 1 duplicate + 1 conflict + 1 rejected + 0 pending + 1 blank or heading" in second.stdout
    )
    assert "37.50" in second.stdout

    [rejected] = json.loads(cli("imports", "show", 2, "--format", "json").stdout)["rejected"]
    assert (rejected["file"], rejected["line"]) == ("log.csv", 4)


def test_a_file_that_cannot_be_read_gets_one_message_and_holds_up_no_other(cli, log, tmp_path):
    (tmp_path / "empty.csv").touch()
    done = cli("ingest", "empty.csv", "log.csv")
    assert done.returncode == 2 and "empty.csv" in done.stderr and len(done.stderr.splitlines()) == 1
    assert sorted(pitwatch.imports(tmp_path / "pitwatch.duckdb")["status"]) == ["failed", "stored"]


def test_a_correction_needs_a_reason_and_can_be_withdrawn(cli, db, log):
    log.write_text(HEADER + SIX_TO_FIVE.replace(",30", ",37.50"))
    refused = cli("ingest", "log.csv", "--correct")
    assert refused.returncode == 2 and "--reason" in refused.stderr
    assert pitwatch.ingest(log, db, correct=True, reason="keyed wrongly").corrected == 1
    assert pitwatch.findings(db).empty
    assert cli("imports", "withdraw", 2, "--reason", "the first was right").returncode == 0
    assert list(pitwatch.findings(db)["amount"]) == [Decimal("7.50")]


def test_reaudit_shows_what_would_change_first(cli, db, tmp_path):
    (tmp_path / "casino.toml").write_text('[rules.default]\nblackjack_pays = "6:5"\n')
    rehearsal = cli("reaudit", "--config", "casino.toml", "--reason", "6:5 table", "--dry-run")
    assert "underpaid" in rehearsal.stdout and "Nothing was changed" in rehearsal.stdout
    assert len(pitwatch.findings(db)) == 1
    assert cli("reaudit", "--config", "casino.toml", "--reason", "6:5 table", input="").returncode == 0
    assert pitwatch.findings(db).empty and pitwatch.verify(db).ok


def test_verify_exits_with_1_and_names_the_import_while_the_backup_stays_good(cli, db, tmp_path):
    assert cli("backup", "copy.duckdb").returncode == 0
    with duckdb.connect(db) as behind_its_back:
        behind_its_back.execute("UPDATE hand_versions SET net = 3750 WHERE net = 3000")
    done = cli("verify")
    assert done.returncode == 1 and "import 1" in done.stdout
    assert pitwatch.verify(tmp_path / "copy.duckdb").ok


def test_a_missing_database_is_not_made_by_a_question(cli, tmp_path):
    done = cli("findings", "--db", "typo.duckdb")
    assert done.returncode == 2 and "no such database" in done.stderr
    assert not (tmp_path / "typo.duckdb").exists()
