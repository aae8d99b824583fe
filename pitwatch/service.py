"""What runs beside the dashboard: the handover of commands, the inbox, notifications and other chores."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import duckdb

from analytics.events import log_event
from analytics.notifications.outbox import deliver
from analytics.privacy.compacting import compact_if_owed
from analytics.service.bulletins import queue_bulletins
from analytics.service.chores import ChangeLog, Chore, Recovery, repeat
from analytics.service.handover import answering, open_for_service, whoami
from analytics.service.inbox import LOOK_EVERY, Inbox
from analytics.service.service import Service
from analytics.service.vitals import vitals_of
from ingest.config.casino_file import CasinoFile, read_casino_file
from ingest.errors import PitwatchError
from ingest.logs.layouts.dialect import Options


@contextmanager
def running(
    db: Path,
    config: CasinoFile | Path | None = None,
    inbox: Path | None = None,
    options: Options | None = None,
    meant: bool = False,
) -> Iterator[Service]:
    config = read_casino_file(config) if isinstance(config, Path) else config
    inbox = inbox and inbox.expanduser().absolute()
    if inbox and not inbox.is_dir():
        raise PitwatchError(f"{inbox}: the inbox is not a folder; make it first")
    with open_for_service(db.expanduser()) as casino, answering(casino):
        casino.store.make_room_to_serve()
        stop, log_changes = threading.Event(), ChangeLog(casino)
        if config and (warning := casino.adopt(config, whoami(), meant=meant)):
            log_event("casino-file", logging.WARNING, message=warning)
        chores = [
            Chore("database", Recovery(casino), 0.5),
            Chore("log", log_changes, 0.5),
            Chore("notifications", partial(deliver, casino), 1),
            Chore("digest", partial(queue_bulletins, casino), 15),
            Chore("reports", partial(_issue_scheduled, casino), 60),
            Chore("compaction", partial(compact_if_owed, casino), 600),
        ]
        if inbox:
            vitals_of(casino).inbox = inbox
            chores.append(Chore("inbox", Inbox(casino, inbox, options or Options(), stop).look, LOOK_EVERY))
        threads = [threading.Thread(target=repeat, args=(casino, chore, stop), daemon=True) for chore in chores]
        for thread in threads:
            thread.start()
        try:
            yield casino
        finally:
            stop.set()
            for thread in threads:
                thread.join(10)
            with suppress(duckdb.Error, PitwatchError):
                log_changes()


def _issue_scheduled(casino: Service) -> None:
    from analytics.reports.schedule import issue_due  # slow to import, so it waits for this thread

    issue_due(casino)
