"""Runs one stage of the work on another thread, a step ahead of the next."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def ahead(items: Iterable[T]) -> Iterator[Iterator[T]]:
    """The first item is begun at once, and each later one while the caller has the one before. No item may be None."""
    source = iter(items)
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, source, None)

        def handed_over() -> Iterator[T]:
            nonlocal coming
            while (item := coming.result()) is not None:
                coming = thread.submit(next, source, None)
                yield item
                del item

        yield handed_over()
