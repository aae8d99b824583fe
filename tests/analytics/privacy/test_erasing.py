import gzip
import itertools
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from analytics.alerts.decisions import update_alert
from analytics.alerts.queue import list_alerts
from analytics.cases.working import Work, open_case
from analytics.privacy.erasing import erase
from analytics.record.backups import backup
from analytics.record.evidence import verify
from analytics.record.imports import import_detail
from analytics.service.inbox import Inbox
from analytics.service.restoring import restore
from analytics.service.service import Service
from analytics.users.access_log import record
from ingest.config.casino_file import parse_casino_file
from ingest.errors import PitwatchError
from ingest.logs.layouts.dialect import Options
from pitwatch.cli import cli
from tests.ingest.logs.events.smart_table import text_of, won

NAME = "Kowalczyk7"


def players(casino):
    return casino.store.execute("SELECT player, count(*) FROM hands GROUP BY ALL ORDER BY 1").fetchall()


def test_the_name_goes_from_every_table_and_from_the_files_bytes(casino, take, log, source_of, holders):
    first = log((16, 1, NAME, -25), (16, 2, "P2", -25), (16, 3, NAME, 0))
    take(casino, first, f"{NAME}_visit.csv")
    take(casino, gzip.compress(first.encode()), "again.csv.gz")
    take(casino, log((16, 2, NAME, -25), (16, 4, NAME, NAME)), "conflict-and-rejection.csv")
    take(casino, log((16, 1, "P3", -25)), correct=True, reason=f"It was not {NAME.lower()} at seat 1")
    casino.withdraw(take(casino, log((16, 5, NAME, -25))).import_id, "A test feed")
    take(casino, log((16, 6, "P2", 0)).replace("net\n", "net,void\n").replace(",0\n", f",0,{NAME} walked off\n"))
    [mispay] = list_alerts(casino, kind="mispay")
    update_alert(casino, mispay["id"], "ann", status="confirmed", note=f"Spoke to {NAME}.")
    record(casino, "ann", "export", f"GET /players/{NAME}?format=csv")
    before = verify(casino)

    preview = erase(casino, NAME, "A request", "ann", apply=False)
    assert (preview.hands, preview.sources, casino.revision) == (3, [1, 2, 3, 5, 6], before.changes)
    assert erase(casino, NAME, f"{NAME} asked", "ann").applied
    assert holders(casino, NAME) == []
    assert players(casino) == [("P2", 2), ("P3", 1), ("anon-1", 1)]
    assert source_of(casino, 1) == source_of(casino, 2) == first.replace(NAME, "anon-1")
    after = verify(casino, before.head)
    assert after.ok, after.problems
    assert "erased a player, now anon-1" in after.removals[0].message and "anon-1 asked" in after.removals[0].message
    assert "already erased" in erase(casino, NAME, "Twice", "ann").headline

    casino.withdraw(1, "It reads the other sources again")
    assert players(casino) == [("P2", 2), ("P3", 1), ("anon-1", 1)] and verify(casino).ok
    casino.store.execute("UPDATE changes SET reason = 'Something else' WHERE kind = 'correction'")
    assert not verify(casino).ok


def test_a_player_who_is_a_number_leaves_the_bets_alone(casino, take, log, source_of):
    take(casino, log((16, 25, "25", -25), (16, 26, "125", 0)))
    assert erase(casino, "25", "A request", "ann").alias == "990000001"
    assert source_of(casino, 1) == log((16, 25, "990000001", -25), (16, 26, "125", 0))
    assert verify(casino).ok


def test_a_decided_alert_stays_decided(demo, sample, take, holders):
    story = next(
        each for each in json.loads((sample / "answer-key.json").read_text())["stories"] if each["kind"] == "collusion"
    )
    [alert] = list_alerts(demo, kind="collusion")
    update_alert(demo, alert["id"], "ann", status="confirmed", note="Seen on video")
    totals = demo.store.rows("SELECT count(*), sum(win) FROM hands")
    erase(demo, story["player"], "A request", "ann")
    assert holders(demo, story["player"]) == []
    with demo.decide("review", "ann") as change:
        change.add("superseded", [{"version": -1}])
        change.touch(
            demo.store.execute(
                'SELECT DISTINCT "table", gaming_day FROM now_hands WHERE player = ?', ["anon-1"]
            ).fetchall()
        )
    [after] = list_alerts(demo, kind="collusion", status="all")
    assert (after["id"], after["status"], after["player"], after["stands"]) == (
        alert["id"],
        "confirmed",
        "anon-1",
        True,
    )
    assert demo.store.rows("SELECT count(*), sum(win) FROM hands") == totals


def test_a_later_file_does_not_bring_the_name_back(casino, take, log, holders, tmp_path, monkeypatch):
    monkeypatch.setattr("analytics.service.inbox.time", SimpleNamespace(monotonic=itertools.count(0, 5).__next__))
    (folder := tmp_path / "inbox").mkdir()
    hands = [(16, 1, NAME, -25), (16, 2, "Nowak8", -25), (16, 3, "P2", -25), (16, 4, NAME, -25)]

    def look(count):
        (folder / "day.csv").write_text(log(*hands[:count]))
        Inbox(casino, folder, Options(), threading.Event()).look()

    look(1)
    look(2)
    for name in (NAME, "Nowak8"):
        erase(casino, name, "A request", "ann")
    look(2)
    look(3)
    look(4)
    assert casino.store.value("SELECT count(*) FROM imports") == 4
    assert take(casino, log(*hands), dry_run=True).duplicates == 4
    again = take(casino, log(*hands))
    assert (again.duplicates, again.conflicts) == (4, 0) and "was erased" in again.notes[-1]
    assert import_detail(casino, again.import_id)["notes"] == again.notes
    assert players(casino) == [("P2", 1), ("anon-1", 2), ("anon-2", 1)]
    assert holders(casino, NAME) == holders(casino, "Nowak8") == [] and verify(casino).ok


def test_an_open_case_and_the_retention_period_stop_it(casino, take, log):
    take(casino, log((16, 1, NAME, -25), (16, 2, "P2", -25)))
    open_case(casino, "ann", Work(title="Late bets", add={"player": [NAME]}))
    with pytest.raises(PitwatchError, match=r"Case 1 \(Late bets\) is open"):
        erase(casino, NAME, "A request", "ann")
    days = abs(date.today() - date(2026, 3, 16)).days + 10
    casino.adopt(parse_casino_file(f"[retention]\ndays = {days}"), "ann")
    assert "retention period" in erase(casino, "P2", "A request", "ann", apply=False).refusals[0]
    with pytest.raises(PitwatchError, match="no player 'P9'"):
        erase(casino, "P9", "A request", "ann")
    assert players(casino) == [(NAME, 1), ("P2", 1)]


def test_it_does_not_pass_off_tampering_as_its_own_work(casino, take, log):
    take(casino, log((16, 1, NAME, -25), (16, 2, "P2", -25)))
    casino.store.execute("UPDATE player_names SET player = 'P3' WHERE player = 'P2'")
    with pytest.raises(PitwatchError, match="does not verify"):
        erase(casino, NAME, "A request", "ann")


def test_the_command_asks_first_and_a_restore_erases_again(empty_db, tmp_path, take, log, holders):
    (folder := tmp_path / "live").mkdir()
    with Service(db := shutil.copy(empty_db, folder / "pit.duckdb")) as casino:
        take(casino, log((16, 1, NAME, -25)))
        backup(casino, tmp_path / "backup.duckdb")

    def run(*flags, answer=None):
        return CliRunner().invoke(cli, ["erase", "--player", NAME, "--reason", "A request", "--db", db, *flags], answer)

    assert "give --yes" in str(run().exception)
    declined = run(answer="n\n").output
    assert "1 hand" in declined and "backup.duckdb" in declined and "Nothing was changed" in declined
    assert json.loads(run("--yes", "--format", "json").stdout)["applied"]
    db.unlink()
    assert restore(tmp_path / "backup.duckdb", db, "it").erased_again == ["anon-1"]
    with Service(db) as casino:
        assert holders(casino, NAME) == [] and verify(casino).ok


def test_other_threads_go_on_reading_and_writing(casino, take, log):
    take(casino, log((16, 1, NAME, -25)))
    done = threading.Event()

    def visit():
        visits = 0
        while not done.wait(0.02):
            record(casino, "ann", "login")
            visits += 1
        return visits

    with ThreadPoolExecutor(1) as thread:
        visiting = thread.submit(visit)
        try:
            erase(casino, NAME, "A request", "ann")
        finally:
            done.set()
    assert visiting.result() == casino.store.value("SELECT count(*) FROM access_log") > 0


def test_an_alias_that_sorts_elsewhere_leaves_the_totals_and_verifies_to_the_cent(casino, take, log):
    take(casino, log(*((16, number, f"P{number}", -25) for number in range(1, 10))))
    figures = "SELECT sum(theoretical), count(DISTINCT theoretical) FROM player_rollups"
    [(total, distinct)] = casino.store.execute(figures).fetchall()
    assert distinct > 1  # the odd cents fall on some and not on others
    erase(casino, "P1", "A request", "ann")
    assert casino.store.value(figures) == total
    assert verify(casino).ok
    casino.store.execute("UPDATE player_rollups SET theoretical = theoretical + 1 WHERE player = 'P2'")
    assert not verify(casino).ok


def test_the_name_goes_from_a_rounds_stored_events(casino, take, holders):
    log = text_of(won(1).replace("bet 1 10", f"bet 1 10 player={NAME}") + f"round 2; bet 1 5; void {NAME}")
    take(casino, log, "events.jsonl")
    before = verify(casino)
    erase(casino, NAME, "A request", "ann")
    assert holders(casino, NAME) == []
    assert verify(casino, before.head).ok
    assert take(casino, log.replace(NAME, "anon-1"), "again.jsonl").duplicates == 2
