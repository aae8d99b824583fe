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
    split_tip: NDArray[np.float32]
    split_hand: NDArray[np.float32]
    empty: Counts
    split_card: Counts

    total: NDArray[np.int32]
    values: NDArray[np.float32]
    blackjack: NDArray[np.float32]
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
        empty=np.array([game.empty + first_row[game] for game in odds], np.int64),
        split_card=np.array([game.split_card + first_row[game] for game in odds], np.int64),
        total=np.concatenate([game.total for game in distinct]),
        values=np.concatenate([game.values for game in distinct]),
        blackjack=np.concatenate([game.blackjack for game in distinct]),
        after=after,
    )
