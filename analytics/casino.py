"""One property's open database, as every question sees it."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Self, TypeVar
from zoneinfo import ZoneInfo

from ingest.config.casino_file import CasinoFile
from ingest.warehouse.store import Store
from ingest.warehouse.stored import stored_casino_file

T = TypeVar("T")


class _Look(threading.local):
    answers: dict[Hashable, Any] | None = None


class Casino:
    def __init__(self, path: Path | str, create: bool = False) -> None:
        self.store = Store(Path(path), create)
        self.changed = threading.Event()  # set after each change to the rounds or the ledger
        self._look = _Look()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @contextmanager
    def one_look(self) -> Iterator[None]:
        """One view of the data, in which `once` repeats no work. It joins an outer one. Write nothing inside it."""
        outer = self._look.answers
        self._look.answers = {} if outer is None else outer
        try:
            with self.store.transaction():
                yield
        finally:
            self._look.answers = outer

    def once(self, question: Callable[..., T], *arguments: Hashable) -> T:
        """`question(self, *arguments)`. Inside `one_look` the answer is shared: do not alter it."""
        answers = {} if self._look.answers is None else self._look.answers
        if (question, arguments) not in answers:
            answers[question, arguments] = question(self, *arguments)
        found: T = answers[question, arguments]
        return found

    @property
    def file(self) -> CasinoFile:
        """The casino file in force."""
        return self.once(Casino._stored_file)

    def _stored_file(self) -> CasinoFile:
        return stored_casino_file(self.store)

    @property
    def local_now(self) -> datetime:
        """The time on the casino's own clock."""
        return datetime.now(ZoneInfo(self.file.casino.timezone)).replace(tzinfo=None, microsecond=0)

    @property
    def revision(self) -> int:
        """Goes up with every change to the record."""
        return int(self.store.value("SELECT coalesce(max(id), 0) FROM changes"))
