"""Rule sets and their exact odds."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ingest.config.casino_file import CasinoFile, read_casino_file, with_changes
from ingest.rules.settings import Keys

if TYPE_CHECKING:
    from analytics.casino import Casino
    from ingest.odds.edge import Edge

File = str | PathLike[str]


def edge(rules: str = "default", config: File | None = None, *, db: File | None = None, **changes: Any) -> "Edge":
    """What `pitwatch edge` prints. `changes` are rule keys, as in `edge("reno", blackjack_pays="6:5")`."""
    return edge_in(casino_file(config, db), rules, changes)


def edge_in(casino: CasinoFile, name: str, changes: Keys) -> "Edge":
    from ingest.odds.edge import edge_of
    from ingest.rounds.odds_cache import cached_odds, cached_side_odds

    rules = with_changes(casino.rules_named(name), changes)
    return edge_of(name, rules, cached_odds(rules), {side: cached_side_odds(rules, side) for side in rules.side_bets})


def casino_file(config: File | None, db: File | None) -> CasinoFile:
    """The one named, or else the one stored in the database, or else the defaults."""
    if config:
        return read_casino_file(Path(config))
    if not db:
        return CasinoFile()
    from analytics.service.handover import ask

    return ask(Path(db), stored_casino_file)


def stored_casino_file(casino: "Casino") -> CasinoFile:
    return casino.file
