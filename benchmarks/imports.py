"""A whole `pitwatch ingest` against DuckDB's bare load of the same file. Each time is the median of three runs."""

import json
import sys
from pathlib import Path

from benchmarks.floors import FOLDER, casino_file, hand_log
from benchmarks.running import PITWATCH, Run, remove_database, run

HANDS, RUNS = 10_000_000, 3
_BARE = """
import duckdb, sys
with duckdb.connect(sys.argv[2]) as connection:
    connection.execute("CREATE TABLE hands AS FROM read_csv(?)", [sys.argv[1]])
"""


def bare_load(log: Path) -> Run:
    remove_database(db := FOLDER / "bare.duckdb")
    try:
        return run(sys.executable, "-c", _BARE, log, db)
    finally:
        remove_database(db)


def ingest(log: Path, hands: int, db: Path = FOLDER / "scratch.duckdb") -> Run:
    remove_database(db)
    done = run(*PITWATCH, "ingest", log, "--config", casino_file(), "--db", db, "--format", "json")
    if (stored := json.loads(done.output)["hands"]) < hands:
        raise RuntimeError(f"stored {stored:,} of {hands:,} hands")
    return done


def audit(log: Path) -> Run:
    return run(*PITWATCH, "audit", log, "--config", casino_file(), "--format", "json", allowed=(1,))


def main(hands: int = HANDS) -> None:
    ingest(hand_log(300_000), 300_000)  # so that no run pays for compiling
    jobs = {
        "DuckDB's bare load": lambda: bare_load(hand_log(hands)),
        "ingest": lambda: ingest(hand_log(hands), hands),
        "audit": lambda: audit(hand_log(hands)),
        "ingest, Parquet": lambda: ingest(hand_log(hands, "parquet"), hands),
        "ingest, rows in random order": lambda: ingest(hand_log(hands, "shuffled"), hands),
        "ingest, semicolons and decimal commas": lambda: ingest(hand_log(hands, "semicolons"), hands),
    }
    print(f"{hands:,} hands, {hand_log(hands).stat().st_size / 1e6:,.0f} MB of CSV")
    rounds = [[job() for job in jobs.values()] for _ in range(RUNS)]  # in turn, so that a slow spell slows them all
    middle = [sorted(runs)[RUNS // 2] for runs in zip(*rounds, strict=True)]
    for name, done in zip(jobs, middle, strict=True):
        ratio = done.seconds / middle[0].seconds
        print(f"{name:38}{done.seconds:6.1f} s{ratio:6.2f} x{done.cpu_seconds:7.1f} CPU-s{done.peak_gb:6.2f} GB")
    remove_database(FOLDER / "scratch.duckdb")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
