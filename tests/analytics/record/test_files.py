"""Where the database is, and who can read what lies beside it."""

import os
import shutil
import stat

import pytest
from click.testing import CliRunner

import pitwatch
from analytics.record.backups import backup
from analytics.service.service import Service
from analytics.users import tokens
from ingest.warehouse import file_modes, formats
from pitwatch.cli import cli


@pytest.mark.parametrize("mode", [0o600, 0o640])
def test_every_file_beside_the_database_has_its_mode(empty_db, tmp_path, monkeypatch, mode):
    monkeypatch.setattr(file_modes, "_umasks", [])  # other tests' databases may be open
    db, usual = shutil.copy(empty_db, tmp_path / "db"), os.umask(0o022)
    db.chmod(mode)
    try:
        with Service(db) as casino:
            backup(casino, tmp_path / "copy")
            tokens.add_token(casino, "shoes", "ann", "feed")
            modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()}
    finally:
        assert os.umask(usual) == 0o022
    assert modes == dict.fromkeys(("db", "db.wal", "db.journal", "copy"), mode)


def test_a_tilde_is_the_home_folder(empty_db, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy(empty_db, tmp_path / "db")
    pitwatch.backup("~/copy", "~/db")
    pitwatch.restore("~/copy", "~/restored")
    assert (tmp_path / "restored").exists() and pitwatch.verify("~/restored").ok
    assert CliRunner().invoke(cli, ["verify", "--db=~/restored"]).output.startswith("Verified")


@pytest.mark.parametrize(
    ("cores", "asked", "threads", "megabytes"),
    [
        (1, "", 1, 320),
        (2, "", 2, 320),
        (32, "", 8, 1280),
        (32, "500MB", 3, 500),
        (2, "4GB", 2, 4000),
        (32, "64MB", 1, 64),
    ],
)
def test_each_of_duckdbs_threads_has_its_share_of_memory(
    empty_db, tmp_path, monkeypatch, cores, asked, threads, megabytes
):
    monkeypatch.setitem(formats._SETTINGS, "threads", str(cores))  # as DuckDB would on such a machine
    monkeypatch.setenv("PITWATCH_MEMORY", asked)
    with formats.attach(shutil.copy(empty_db, tmp_path / "db")) as connection:
        settings = "SELECT current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit')) / 1e6"
        assert connection.execute(settings).fetchone() == (threads, pytest.approx(megabytes, rel=0.1))


def test_a_service_has_twice_the_memory_and_keeps_it_when_the_file_is_opened_again(casino, monkeypatch):
    monkeypatch.delenv("PITWATCH_MEMORY", raising=False)
    store, limit = casino.store, "SELECT parse_formatted_bytes(current_setting('memory_limit'))"
    usual = store.value(limit)
    store.make_room_to_serve()
    assert store.value(limit) == pytest.approx(2 * usual, rel=0.1)  # DuckDB rounds what it shows
    with store.closed():
        pass
    assert store.value(limit) == pytest.approx(2 * usual, rel=0.1)
