"""Messages that the clock calls for: the daily digest, and tables whose logs have gone quiet."""

from datetime import date, datetime, time, timedelta

from analytics.alerts.short_queue import short_queue
from analytics.casino import Casino
from analytics.completeness.silence import silent_tables
from analytics.completeness.spans import gaming_day
from analytics.completeness.statement import completeness
from analytics.notifications.outbox import link, message, queue, was_queued
from analytics.scope import Scope
from analytics.words import capitalised, counted

MOST_LISTED = 10
OLD_NEWS = timedelta(days=7)  # a table that has been silent this long has not just gone quiet


def queue_bulletins(casino: Casino, now: datetime | None = None) -> None:
    """Queues whatever is due at `now`, local time, and was not queued before."""
    now = now or casino.local_now
    with casino.store.transaction():
        _queue_digest(casino, now)
        _queue_quiet_tables(casino, now)


def digest(casino: Casino, day: date) -> dict[str, str]:
    """One gaming day's play and what it lacks, and all that waits for a decision."""
    [(rounds, hands, win, findings, overpaid, underpaid)] = casino.store.execute(
        """SELECT sum(rounds), sum(hands), money(sum(win)), sum(findings), money(sum(overpaid)), money(sum(underpaid))
           FROM floor_rollups WHERE gaming_day = ?""",
        [day],
    ).fetchall()
    lines = ["No round of this day has arrived."]
    if rounds:
        result = f"the house {'lost' if win < 0 else 'won'} {abs(win):,}"
        lines = [
            f"{counted(rounds, 'round')} and {counted(hands, 'hand')}; {result}.",
            f"{counted(findings, 'finding')}: {overpaid:,} overpaid and {underpaid:,} underpaid.",
            *(f"Missing: {gap}" for gap in completeness(casino, Scope(day, day)).missing[:MOST_LISTED]),
        ]
    items = short_queue(casino)
    lines.append(f"Waiting for a decision: {len(items):,}." if items else "Nothing waits for a decision.")
    lines += [f"{capitalised(item['severity'])}: {item['title']}" for item in items[:MOST_LISTED]]
    lines += [f"And {len(items) - MOST_LISTED:,} more."] * (len(items) > MOST_LISTED)
    return message(casino, f"daily digest for {day}", lines + link(casino, "/queue"))


def _queue_digest(casino: Casino, now: datetime) -> None:
    settings = casino.file.notifications
    if now.time() < time.fromisoformat(settings.digest_at):
        return
    sent_at = datetime.combine(now, time.fromisoformat(settings.digest_at))
    day = gaming_day(casino.file.casino, sent_at) - timedelta(1)  # the latest that had ended
    names = {name: f"digest-{day}-{name}" for name, channel in settings.channels.items() if channel.digest}
    if due := {channel: name for channel, name in names.items() if not was_queued(casino, name)}:
        body = digest(casino, day)
        for channel, name in due.items():
            queue(casino, channel, {name: body})


def _queue_quiet_tables(casino: Casino, now: datetime) -> None:
    settings = casino.file.notifications
    channels = [name for name, channel in settings.channels.items() if channel.quiet_tables]
    if not (channels and settings.quiet_minutes):
        return
    told = set(casino.store.execute('SELECT "table", last_time FROM quiet_notices').fetchall())
    silent = silent_tables(casino, now, settings.quiet_minutes)
    quiet = [each for each in silent if (each.table, each.last_time) not in told and now - each.last_time < OLD_NEWS]
    if quiet:
        casino.store.insert("quiet_notices", [each._asdict() for each in quiet])
        title = f"{quiet[0].table} has" if len(quiet) == 1 else f"{len(quiet):,} tables have"
        lines = [each.message for each in quiet[:MOST_LISTED]]
        lines += [f"And {len(quiet) - MOST_LISTED:,} more."] * (len(quiet) > MOST_LISTED)
        body = message(casino, f"{title} gone quiet", lines + link(casino, "/status"))
        for channel in channels:
            queue(casino, channel, {f"quiet-{now:%Y%m%d-%H%M%S}-{channel}": body})
