"""Small overlapping files go through the inbox. The service is killed at random during the first half, and left
running through the second, to show whether its memory grows."""

import json
import random
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

import pitwatch
from benchmarks.floors import casino_file, dealt
from benchmarks.running import PITWATCH, Service, run, serving

FILES, NEW_ROUNDS, OVERLAP, AT_ONCE = 2_000, 20, 3, 50


class Feed:
    def __init__(self, inbox: Path, files: int) -> None:
        self.inbox, self.sent = inbox, 0
        self.header, *lines = (dealt() / "hands.csv").read_text().splitlines(True)
        grouped = groupby(lines, lambda line: tuple(line.split(",")[:2]))
        self.rounds = [(name, list(rows)) for name, rows in grouped][: files * NEW_ROUNDS]

    def send(self) -> None:
        for number in range(self.sent, self.sent + AT_ONCE):
            some = self.rounds[max(0, number * NEW_ROUNDS - OVERLAP) : (number + 1) * NEW_ROUNDS]
            (self.inbox / f"{number:05}.csv").write_text(self.header + "".join(row for _, rows in some for row in rows))
        self.sent += AT_ONCE


def _catch_up(db: Path, service: Service, feed: Feed) -> None:
    while pitwatch.imports(db)["file"].nunique() < feed.sent:
        if service.process.poll() is not None:
            raise RuntimeError("the service stopped by itself")
        time.sleep(2)


def main(files: int = FILES) -> None:
    with tempfile.TemporaryDirectory() as inbox, tempfile.TemporaryDirectory() as folder:
        db, feed, chance = Path(folder, "soak.duckdb"), Feed(Path(inbox), files), random.Random(1)
        serve = ("serve", "--db", db, "--inbox", inbox, "--config", casino_file())
        kills, memory, began = 0, [], time.perf_counter()
        while feed.sent < files // 2:
            with serving(*serve) as service:
                _catch_up(db, service, feed)
                feed.send()
                time.sleep(chance.uniform(3, 7))
                service.process.kill()
                kills += 1
        with serving(*serve) as service:
            while feed.sent < files:
                feed.send()
                _catch_up(db, service, feed)
                memory.append(service.memory_mb)
            stored = pitwatch.hands(db).groupby(["table", "round"]).size().to_dict()
            imports = len(pitwatch.imports(db))
        if stored != {name: len(rows) for name, rows in feed.rounds}:
            raise RuntimeError("the stored rounds are not the ones that were sent")
        changes = json.loads(run(*PITWATCH, "verify", "--db", db, "--format", "json").output)["changes"]
    print(f"{files:,} files, {imports:,} imports and {kills} kills in {time.perf_counter() - began:.0f} s")
    print(f"Exactly the {len(stored):,} rounds that were sent are stored, and the chain's {changes:,} links verify")
    print(f"MB in memory after each {AT_ONCE} files of the second half:", *memory)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
