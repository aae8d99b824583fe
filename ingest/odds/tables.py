"""The odds of several rule sets, laid end to end for a compiled walk."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.odds.analysis import Odds
from ingest.odds.hands import BUSTED, Play
from ingest.odds.shoe import Floats

BLACKJACK, TOTAL = len(Play), len(Play) + 1  # the columns of `Tables.values` after the plays


class Tables(NamedTuple):
    """Few arrays, because compiled code copies each one's description at every call."""

    games: Any  # [rule set]: records with the fields of `Odds` that are not by hand
    after: NDArray[np.int32]  # [hand, kind]
    values: Floats  # [hand, up, column]

    def for_plain_python(self) -> "Tables":
        """Which reads dictionaries far faster than records."""
        return self._replace(
            games=[dict(zip(self.games.dtype.names, game, strict=True)) for game in self.games.tolist()]
        )


def tables_of(odds: Sequence[Odds]) -> Tables:
    """Floats are widened, since numba would work in 32 bits where plain Python works in 64."""
    distinct = list(dict.fromkeys(odds))  # rule sets that differ only in limits and the like may share one
    sizes = [len(game.total) for game in distinct]
    first_row = dict(zip(distinct, np.cumsum([0, *sizes[:-1]]), strict=True))
    after = np.full((sum(sizes), max(game.after.shape[1] for game in distinct)), BUSTED, np.int32)
    values = np.empty((sum(sizes), 10, TOTAL + 1))
    for game, row in first_row.items():
        rows, kinds = slice(row, row + len(game.total)), game.after.shape[1]
        after[rows, :kinds] = np.where(game.after == BUSTED, BUSTED, game.after + row)
        values[rows, :, : len(Play)] = game.values
        values[rows, :, BLACKJACK], values[rows, :, TOTAL] = game.blackjack, game.total[:, None]

    types = {
        np.float64: ("edge", "tip_edge", "coupon_cost", "split_tip", "split_hand"),
        np.int64: ("max_hands", "empty", "split_card", "kind"),
        np.uint8: ("early_surrender", "peeks", "spares_extra_bets"),  # numba has no arrays of bool in records
    }
    layout = [(name, kind, np.shape(getattr(odds[0], name))) for kind, names in types.items() for name in names]
    games = np.array([tuple(getattr(game, name) for name, *_ in layout) for game in odds], np.dtype(layout, align=True))
    for name in ("empty", "split_card"):
        games[name].T[...] += [first_row[game] for game in odds]
    return Tables(games, after, values)
