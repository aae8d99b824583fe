"""pitwatch search"""

from pathlib import Path

import click

from pitwatch.flags import db_flag, format_flag
from pitwatch.terminal import print_data, print_table, say

BRIEF = ("time", "table", "round", "dealer", "hands", "bet", "win", "findings", "round_id")


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=40, metavar="N", help="The most of each kind to list.")
@db_flag
@format_flag
def search(words: tuple[str, ...], limit: int, db: Path, form: str) -> None:
    """Find a round, table, dealer or player, as in `pitwatch search table 3 seat 2 last night`."""
    from analytics.rounds.lists import COLUMNS
    from analytics.search import lookup
    from analytics.service.handover import ask

    found = ask(db, lookup.search, " ".join(words), limit)
    if form != "text":
        return print_data(form, found, found["rounds"], COLUMNS)
    if found["reading"]:
        say(lookup.in_words(found["reading"]))
    for kind in ("tables", "dealers", "players", "alerts", "rounds"):
        if rows := found[kind]:
            total = found["totals"][kind]
            say(
                kind.capitalize() + (f": {len(rows):,} of {total:,}; --limit shows more" * (total > len(rows))),
                bold=True,
            )
            print_table(rows, BRIEF if kind == "rounds" else ("name", "hands", "last_day", "id", "title"))
    if not any(found["totals"].values()):
        say("Nothing was found.")
    return None
