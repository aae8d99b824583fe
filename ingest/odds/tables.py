"""The odds of several rule sets, laid end to end for a compiled walk."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.odds.analysis import Odds
from ingest.odds.hands import BUSTED
from ingest.odds.shoe import Counts, Flags, Floats


class Tables(NamedTuple):
    """As in `Odds`. The first group has one row for each rule set, and the second one for each hand of any set."""

    edge: Floats
    tip_edge: Floats
    coupon_cost: Floats
    max_hands: Counts
    early_surrender: Flags
    peeks: Flags
    spares_extra_bets: Flags
    kind: NDArray[np.int32]
    empty: Counts
    split_tip: Floats
    split_hand: Floats
    split_card: Counts

    total: NDArray[np.int32]
    values: Floats
    blackjack: Floats
    after: NDArray[np.int32]


def tables_of(odds: Sequence[Odds]) -> Tables:
    distinct = list(dict.fromkeys(odds))  # rule sets that differ only in limits and the like share one
    sizes = [len(game.total) for game in distinct]
    first_row = dict(zip(distinct, np.cumsum([0, *sizes[:-1]]), strict=True))
    after = np.full((sum(sizes), max(game.after.shape[1] for game in distinct)), BUSTED, np.int32)
    for game, row in first_row.items():
        hands, kinds = game.after.shape
        after[row : row + hands, :kinds] = np.where(game.after == BUSTED, BUSTED, game.after + row)

    by_set = Tables._fields[: Tables._fields.index("empty")]
    return Tables(
        **{name: np.array([getattr(game, name) for game in odds]) for name in by_set},
        # Widened, since numba would work in 32 bits where plain Python works in 64.
        split_tip=np.array([game.split_tip for game in odds], np.float64),
        split_hand=np.array([game.split_hand for game in odds], np.float64),
        empty=np.array([game.empty + first_row[game] for game in odds], np.int64),
        split_card=np.array([game.split_card + first_row[game] for game in odds], np.int64),
        total=np.concatenate([game.total for game in distinct]),
        values=np.concatenate([game.values for game in distinct], dtype=np.float64),
        blackjack=np.concatenate([game.blackjack for game in distinct], dtype=np.float64),
        after=after,
    )
