"""How fast `pitwatch ingest` takes a simulated event log, from the command's start to its end."""

import json
import tempfile
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks.floors import FOLDER, START
from benchmarks.running import PITWATCH, run
from pitwatch.simulator import Plan, simulate

TABLES, DAYS, REPEATS = 24, 2, 5


def event_log() -> tuple[Path, Path]:
    """Two days of 24 tables are dealt once, then repeated on later days. Gives the log and its casino file."""
    folder = FOLDER / "events"
    log = folder / "repeated.jsonl"
    if not log.exists():
        simulate(Plan(seed=1, days=DAYS, tables=TABLES, start=START, events="all"), folder)
        dealt, draft = (folder / "events.jsonl").read_bytes(), log.with_suffix(".draft")
        with draft.open("wb") as file:
            for repeat in range(REPEATS):
                file.write(_later(dealt, repeat * (DAYS + 1)))
        draft.rename(log)
    return log, folder / "casino.toml"


def _later(log: bytes, days: int) -> bytes:
    def stamp(day: date) -> bytes:
        return f'"time":"{day}'.encode()

    for day in (START + timedelta(number) for number in reversed(range(DAYS + 1))):
        log = log.replace(stamp(day), stamp(day + timedelta(days)))
    return log


class _Ingested(NamedTuple):
    seconds: float
    cpu_seconds: float
    rounds: int
    hands: int


def _ingest(log: Path, config: Path) -> _Ingested:
    with tempfile.TemporaryDirectory() as folder:
        done = run(*PITWATCH, "ingest", log, "--config", config, "--db", f"{folder}/events.duckdb", "--format", "json")
    receipt = json.loads(done.output)
    return _Ingested(done.seconds, done.cpu_seconds, receipt["rounds"], receipt["hands"])


def measure() -> dict[str, float]:
    """The better of two runs, since the first may have to compile the engine."""
    log, config = event_log()
    with log.open("rb") as file:
        events = sum(1 for _ in file)
    seconds, cpu, rounds, hands = min(_ingest(log, config) for _ in range(2))
    dealt = json.loads((log.parent / "answer-key.json").read_text())["totals"]["events.jsonl"]
    if (rounds, hands) != (dealt["rounds"] * REPEATS, dealt["hands"] * REPEATS):
        raise RuntimeError(f"stored {rounds:,} rounds of the {dealt['rounds'] * REPEATS:,} dealt")
    return {
        "events": events,
        "rounds": rounds,
        "seconds": round(seconds, 2),
        "events_per_second": round(events / seconds),
        "events_per_cpu_second": round(events / cpu),
    }


def main() -> None:
    print(json.dumps(measure(), indent=2))


if __name__ == "__main__":
    main()
