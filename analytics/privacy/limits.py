"""What stands in the way of an erasure or a purge, and what neither can reach."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from glob import escape

from analytics.cases.holds import held_by_cases
from analytics.casino import Casino
from analytics.completeness.spans import gaming_day
from analytics.words import counted
from ingest.errors import PitwatchError

MOST_NAMED = 3


@dataclass
class Removing:
    """What an erasure or a purge would do, or did."""

    applied: bool = False
    headline: str = ""
    goes: list[str] = field(default_factory=list)  # in words; empty if there is nothing to do
    refusals: list[str] = field(default_factory=list)  # why it may not be done
    out_of_reach: list[str] = field(default_factory=list)

    def refuse_if_held(self) -> None:
        if self.refusals:
            raise PitwatchError(f"nothing was changed. {' '.join(self.refusals)}")


def kept_from(casino: Casino) -> date | None:
    """The first gaming day of the retention period, if the casino file states one."""
    days, place = casino.file.retention.days, casino.file.casino
    today = gaming_day(place, casino.local_now)
    return today - timedelta(days) if days else None


def against_erasing(casino: Casino, player: str, last_day: date | None) -> list[str]:
    found = [
        f"Case {case.case_id} ({case.title}) is open, and concerns this player. Close it first."
        for case in held_by_cases(casino)
        if player in case.players
    ]
    if last_day and (first_kept := kept_from(casino)) and last_day >= first_kept:
        days = casino.file.retention.days
        found.append(
            f"The player last played on {last_day}, and the retention period is {counted(days, 'day')}. "
            f"They can be erased from {last_day + timedelta(days + 1)}."
        )
    return found


def against_purging(casino: Casino, before: date) -> list[str]:
    found = [
        f"Case {case.case_id} ({case.title}) is open, and needs {case.days[0]}. Close it, or keep that day."
        for case in held_by_cases(casino)
        if case.days and case.days[0] < before
    ]
    if (first_kept := kept_from(casino)) and before > first_kept:
        period = counted(casino.file.retention.days, "day")
        found.append(f"The retention period is {period}, so only the days before {first_kept} can be purged.")
    return found


def out_of_reach(casino: Casino) -> list[str]:
    store, path = casino.store, casino.store.path
    made = [file for (file,) in store.execute("SELECT file FROM backups ORDER BY made_at DESC").fetchall()]
    found = ["Old backups" + (f", such as {named(made)}." if made else ", and any other copy of the database.")]
    endings = (".format-*", ".replaced-*")
    if copies := sorted(str(file) for ending in endings for file in path.parent.glob(escape(path.name) + ending)):
        found.append(f"The database as it was before a migration or a restore: {named(copies)}. Delete these.")
    issued = store.value("SELECT count(*) FROM report_records")
    held = f", and the {issued:,} that the database keeps as they were issued" if issued else ""
    found.append(f"Issued reports, packs and exports that people hold{held}.")
    if attached := store.value("SELECT count(*) FROM case_files"):
        found.append(f"The contents of {counted(attached, 'file')} attached to cases.")
    return [*found, "The original logs, in the inbox or elsewhere; messages already sent; and the service's own log."]


def named(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
