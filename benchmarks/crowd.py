"""Ten people browse, each opening a page about once a second, while the service takes in a large log."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

from benchmarks import pages
from benchmarks.floors import FOLDER, hand_log, ledger
from benchmarks.imports import HANDS, ingest
from benchmarks.running import PITWATCH, remove_database, run, serving

PEOPLE, HELD = 10, 3_000_000


def browse(address: str, floor: pages.Floor, seed: int, done: threading.Event) -> list[float]:
    """An error page raises, and so ends the benchmark."""
    chance, waits = random.Random(seed), []
    routes = [route for route in floor.routes if not route.startswith("/api")]
    choices = [
        page
        for route in routes
        for query in pages.QUERIES.get(route, [""])
        for every_day in (False, True)
        for page in pages.addresses(floor, route, query, every_day, 20)
    ]
    while not done.wait(chance.uniform(0.5, 1.5)):
        began = time.perf_counter()
        with urlopen(address + chance.choice(choices)) as page:
            page.read()
        waits.append(time.perf_counter() - began)
    return waits


def spread(waits: list[float]) -> str:
    waits = sorted(waits)
    median, high = waits[len(waits) // 2], waits[len(waits) * 95 // 100]
    return f"median {median:.2f} s, 95th percentile {high:.2f} s, longest {waits[-1]:.2f} s"


def main() -> None:
    db, log, done = FOLDER / "crowd.duckdb", hand_log(HANDS), threading.Event()
    ingest(hand_log(HELD), HELD, db)
    run(*PITWATCH, "ingest", ledger(HELD), "--db", db)
    floor = pages.survey(db)
    with serving("serve", "--db", db) as service, ThreadPoolExecutor(PEOPLE) as people:
        browsing = [people.submit(browse, service.address, floor, seed, done) for seed in range(PEOPLE)]
        try:
            took = run(*PITWATCH, "ingest", log, "--db", db).seconds
        finally:
            done.set()
        waits, held = [wait for person in browsing for wait in person.result()], service.memory_mb
    remove_database(db)
    print(f"A log of {HANDS:,} hands, {HELD:,} of them already stored, took {took:.0f} s")
    print(f"The service then held {held:,} MB")
    print(f"{len(waits)} pages, no error: {spread(waits)}")
