"""Memory and time as a log grows to a year of a large floor, and then that database at work."""

import json
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from urllib.request import urlopen

from benchmarks import pages
from benchmarks.floors import FOLDER, hand_log, ledger
from benchmarks.imports import ingest
from benchmarks.running import PITWATCH, run, serving

SIZES = (3_000_000, 10_000_000, 50_000_000)
YEAR = FOLDER / "year.duckdb"


def build(hands: int) -> None:
    done = ingest(hand_log(hands), hands, YEAR)
    size, checked = YEAR.stat().st_size, run(*PITWATCH, "verify", "--db", YEAR)
    print(
        f"{hands:>11,} hands: ingest {done.seconds:.1f} s, {done.peak_gb:.2f} GB; "
        f"verify {checked.seconds:.1f} s, {checked.peak_gb:.2f} GB; {size / hands:.0f} bytes a hand",
        flush=True,
    )
    run(*PITWATCH, "ingest", ledger(hands), "--db", YEAR)


def _with_a_mispay(table: str, day: date) -> str:
    """A thousand hands, one of them a loser that was paid."""
    rows = [
        f"{table},{number},{day}T{10 + number // 60}:{number % 60:02}:00,D1,{seat},P{seat},100,"
        f"T 7,stand,T 9,{100 if (number, seat) == (0, 1) else -100}"
        for number in range(250)
        for seat in range(1, 5)
    ]
    return "\n".join(["table,round,time,dealer,seat,player,bet,cards,actions,dealer_cards,net", *rows, ""])


def seconds_to_an_alert(db: Path, files: int = 5) -> list[float]:
    """From a file landing in the inbox to its alert being served."""
    day, waits = pages.survey(db).last_day - timedelta(1), []
    with tempfile.TemporaryDirectory() as inbox, serving("serve", "--db", db, "--inbox", inbox) as service:
        for _ in range(files):
            table, began = f"NEW{time.time_ns()}", time.perf_counter()
            Path(inbox, f"{table}.csv").write_text(_with_a_mispay(table, day))
            while not _has_alert(service.address, table):
                if time.perf_counter() - began > 120:
                    raise RuntimeError(f"no alert for {table}")
                time.sleep(0.1)
            waits.append(time.perf_counter() - began)
    return waits


def _has_alert(address: str, table: str) -> bool:
    with urlopen(f"{address}/api/alerts?table={table}&kind=mispay") as answer:
        return '"mispay"' in json.dumps(json.load(answer))


def main(*sizes: int) -> None:
    ingest(hand_log(300_000), 300_000, YEAR)  # so that no run pays for compiling
    for hands in sizes or SIZES:
        build(hands)
    pages.main(str(YEAR))
    waits = seconds_to_an_alert(YEAR)
    print(f"1,000 new hands, from the inbox to an alert: {min(waits):.1f} to {max(waits):.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
