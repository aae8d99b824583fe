"""The rules engine on one core, and a small log's first audit. Run it with `python -m benchmarks.engine`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np

from ingest.audit import audit
from ingest.casino_file import read_casino_file
from ingest.logs.dialect import Options
from ingest.logs.sources import sources_in
from ingest.odds.analysis import odds_of
from ingest.odds.pricing import price
from ingest.rounds.judging import Judged, judge_rounds
from ingest.rounds.spool import WINDOW_ROWS
from ingest.rules.engine import judge
from ingest.rules.house_rules import HouseRules

SAMPLE = Path(__file__).parent.parent / "sample_data"
SMALL_LOG_HANDS = 1_000
REPEATS = 7


def measure() -> dict[str, float]:
    """The engine's figures are CPU time, and the best of several runs. The audit's is wall-clock, start-up included."""
    batch, verdicts = (judged := _full_batch()).batch, judged.verdicts
    hands, odds = len(batch.hands.bet), [odds_of(rules) for rules in batch.rule_sets]
    return {
        "hands_in_batch": hands,
        "judged_hands_per_second": round(hands / _cpu_seconds(lambda: judge(batch))),
        "priced_hands_per_second": round(hands / _cpu_seconds(lambda: price(batch, verdicts, odds))),
        "edge_seconds": round(_cpu_seconds(lambda: odds_of(HouseRules())), 2),
        "small_audit_seconds": round(_first_audit(), 2),
    }


def _full_batch() -> Judged:
    """The sample floor's rounds, side bets and all, repeated up to the size in which large logs are judged."""
    casino, seen = read_casino_file(SAMPLE / "casino.toml"), list[Judged]()
    audit(sources_in(SAMPLE / "hands.csv"), casino, Options(), observe=lambda judged, _: seen.append(judged))
    rounds = max((judged.rounds for judged in seen), key=len)
    return judge_rounds(rounds.take(np.tile(np.arange(len(rounds)), WINDOW_ROWS // len(rounds.hands))), casino)


def _cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def _first_audit() -> float:
    """With empty caches, as on the day of installing."""
    with tempfile.TemporaryDirectory() as folder, (SAMPLE / "hands.csv").open("rb") as sample:
        log = Path(folder) / "small.csv"
        log.write_bytes(b"".join(islice(sample, SMALL_LOG_HANDS + 1)))
        command = [sys.executable, "-m", "pitwatch", "audit", str(log), "--config", str(SAMPLE / "casino.toml")]
        caches = {"NUMBA_CACHE_DIR": folder, "PITWATCH_CACHE": folder}
        began = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | caches)
        seconds = time.perf_counter() - began
    if not done.stdout:
        raise RuntimeError(done.stderr)
    return seconds


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
