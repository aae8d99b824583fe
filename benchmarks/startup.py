"""How long a newcomer waits: for help, and for the demo's first page."""

import tempfile
import time
from statistics import median
from urllib.request import urlopen

from benchmarks.running import PITWATCH, run, serving


def first_page(caches: str) -> float:
    began = time.perf_counter()
    with serving("demo", PITWATCH_CACHE=caches, NUMBA_CACHE_DIR=caches) as service, urlopen(service.address) as page:
        page.read()
        return time.perf_counter() - began


def main() -> None:
    print(f"pitwatch --help: {median(run(*PITWATCH, '--help').seconds for _ in range(9)):.2f} s")
    with tempfile.TemporaryDirectory() as caches:
        print(f"demo's first page, with empty caches: {first_page(caches):.1f} s")
        print(f"demo's first page, after that: {first_page(caches):.1f} s")
