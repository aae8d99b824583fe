"""What can be said of many sets of cards at once, in the words of a paytable's lines."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ingest.model.cards import ACE, DIAMONDS, HEARTS, KING, RANKS, TEN, encode_cards, name_of
from ingest.model.columns import Column, Mask
from ingest.rules.lines import ends_of
from ingest.rules.settings import Keys

CardRows = NDArray[np.uint8]  # [hand, place], filled out with zeros

MOST_CARDS = 30  # the top of a count that means "or more"
_NAMED_SETS = 12  # the commonest that are tried as a line's `cards`
_SHAPES: tuple[Keys, ...] = (
    {"suited": True},
    {"coloured": True},
    *({"of_a_kind": least} for least in (2, 3, 4)),
    {"pairs": 2},
    {"straight": True},
    {"dealer_blackjack": True},
)
_MATCHES: tuple[Keys, ...] = tuple({name: least} for name in ("matches", "suited_matches") for least in (1, 2))


class Facts:
    """A suit that the log leaves out matches nothing."""

    def __init__(self, cards: CardRows, dealer: CardRows, shares_up_card: bool = False) -> None:
        self.cards, self.up, self.own = cards, dealer[:, 0], cards[:, int(shares_up_card) :]
        self.ranks, self.suits, self.held = cards & 15, cards >> 4, cards > 0
        self.dealer_blackjack = (np.sort(np.minimum(dealer[:, :2] & 15, TEN), axis=1) == (ACE, TEN)).all(axis=1)
        self.count = self.held.sum(axis=1)
        points = np.minimum(self.ranks, TEN).sum(axis=1, dtype=np.int64)
        self.total = points + 10 * ((self.ranks == ACE).any(axis=1) & (points <= 11))
        self.by_rank = (self.ranks[:, :, None] == np.arange(ACE, KING + 1)).sum(axis=1)

    def hold(self, conditions: Keys) -> Mask:
        found = np.ones(len(self.cards), bool)
        for name, wanted in conditions.items():
            if name in ("total", "count"):
                found &= np.isin(getattr(self, name), range(ends_of(wanted)[0], ends_of(wanted)[1] + 1))
            elif name in ("cards", "up"):
                found &= self._are(encode_cards(wanted)) if name == "cards" else self._shows(encode_cards(wanted)[0])
            else:
                found &= getattr(self, name) == wanted if isinstance(wanted, bool) else getattr(self, name) >= wanted
        return found

    def guesses(self, among: Mask, may_match: bool) -> Iterator[Keys]:
        """Single conditions that some of these hands meet, the likelier first."""
        totals, counts = np.unique(self.total[among]).tolist(), np.unique(self.count[among]).tolist()
        yield from _SHAPES
        yield {"total": (22, 26)}
        yield from ({"total": total} for total in totals)
        yield from ({"count": count} for least in counts for count in ((least, MOST_CARDS), least))
        yield {"total": (totals[0], totals[-1])}
        short = self.cards[among & (self.count <= 4)].tolist()
        for spell in (lambda card: RANKS[card & 15], name_of):
            sets = Counter(" ".join(map(spell, sorted(filter(None, row), key=lambda c: (c & 15, c)))) for row in short)
            yield from ({"cards": cards} for cards, _ in sets.most_common(_NAMED_SETS))
        yield from _MATCHES if may_match else ()
        yield from ({"up": RANKS[rank]} for rank in np.unique(self.up[among] & 15))

    def _are(self, named: bytes) -> Mask:
        found: Mask = (self.by_rank == np.bincount([card & 15 for card in named], minlength=KING + 1)[ACE:]).all(axis=1)
        for card in set(named):
            found &= (self.cards == card).sum(axis=1) >= named.count(card) * (card > 15)
        return found

    def _shows(self, card: int) -> Mask:
        shows: Mask = (self.up if card > 15 else self.up & 15) == card
        return shows

    def _all_alike(self, kinds: Column) -> Column:
        return ((kinds == kinds[:, :1]) & (self.suits > 0) | ~self.held).all(axis=1)

    @cached_property
    def suited(self) -> Column:
        return self._all_alike(self.suits)

    @cached_property
    def coloured(self) -> Column:
        return self._all_alike(np.isin(self.suits, (HEARTS, DIAMONDS)))

    @cached_property
    def of_a_kind(self) -> Column:
        return self.by_rank.max(axis=1)

    @cached_property
    def pairs(self) -> Column:
        return (self.by_rank // 2).sum(axis=1)

    @cached_property
    def straight(self) -> Column:
        def runs(held: Column) -> Column:
            return KING - held[:, ::-1].argmax(axis=1) - held.argmax(axis=1) == self.count

        return (self.of_a_kind == 1) & (runs(self.by_rank > 0) | runs(np.roll(self.by_rank > 0, -1, axis=1)))

    @cached_property
    def matches(self) -> Column:
        return (self.own & 15 == self.up[:, None] & 15).sum(axis=1)

    @cached_property
    def suited_matches(self) -> Column:
        return ((self.own == self.up[:, None]) & (self.own > 15)).sum(axis=1)
