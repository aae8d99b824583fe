"""Finds the lines of a paytable from the cards that were paid, and those that were not."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from ingest.infer.rules.facts import Facts
from ingest.model.columns import Mask
from ingest.rules.lines import Line, best_first
from ingest.rules.settings import MAX_RATIO_TERM, Keys

Odds = NDArray[np.float64]  # to 1, for each hand; UNPAID where no line paid it

UNPAID = 0.0
LEAST_WINS = 2  # one may be a slip
MOST_CONDITIONS = 3
_SLIPS = 0.15  # of the hands that a line pays, those that may have been paid less


class _Guess(NamedTuple):
    conditions: Keys
    paid: int  # a bit for each hand that meets them and was paid these odds
    unpaid: int  # and for each that meets them and was paid less

    @property
    def merit(self) -> float:
        return self.paid.bit_count() - 3 * self.unpaid.bit_count() - 0.4 * len(self.conditions)


def as_ratio(odds: float) -> str:
    return "{}:{}".format(*Fraction(odds).limit_denominator(100).as_integer_ratio())


def paid_by(lines: Iterable[Line], facts: Facts) -> Odds:
    """What these lines would have paid. A jackpot is NaN."""
    odds = np.full(len(facts.cards), UNPAID)
    for line in reversed(best_first(lines)):
        odds[facts.hold(line.conditions)] = float(line.odds or np.nan)
    return odds


def misfits(lines: Iterable[Line], facts: Facts, odds: Odds) -> Mask:
    owed = paid_by(lines, facts)
    wrong: Mask = np.where(np.isnan(owed), odds == UNPAID, ~np.isclose(owed, odds))
    return wrong


def learn_lines(facts: Facts, odds: Odds, known: Sequence[Line] = (), may_match: bool = False) -> list[Line]:
    """Lines for the wins that those known do not explain. What pays more may meet a line too: the best is paid."""
    lines: list[Line] = []
    unexplained = misfits(known, facts, odds)
    values, counts = np.unique(odds[unexplained & (odds > UNPAID) & (odds <= MAX_RATIO_TERM)], return_counts=True)
    for pays in values[counts >= LEAST_WINS][::-1].tolist():
        wins = unexplained & (odds == pays)
        while wins.sum() >= LEAST_WINS and (conditions := _best_conditions(facts, wins, odds < pays, may_match)):
            try:
                lines.append(Line(**conditions, pays=as_ratio(pays)))
            except ValidationError:
                break
            wins &= ~facts.hold(conditions)
    return lines


def _best_conditions(facts: Facts, paid: Mask, unpaid: Mask, may_match: bool) -> Keys:
    """The fewest conditions that most of the paid hands meet, and next to none of the others. Empty if none do."""
    singles = []
    for conditions in facts.guesses(paid, may_match):
        meets = facts.hold(conditions)
        singles.append(_Guess(conditions, _bits(meets[paid]), _bits(meets[unpaid])))
    best, open_ = _Guess({}, 0, 0), list(enumerate(singles))
    for size in range(1, MOST_CONDITIONS + 1):
        for _, guess in open_:
            wins, slips = guess.paid.bit_count(), guess.unpaid.bit_count()
            if wins >= LEAST_WINS and slips <= _SLIPS * wins and guess.merit > best.merit:
                best = guess
        open_ = [
            (place, _Guess(guess.conditions | more.conditions, guess.paid & more.paid, guess.unpaid & more.unpaid))
            for last, guess in (open_ if size < MOST_CONDITIONS else ())
            for place, more in enumerate(singles[last + 1 :] if guess.unpaid else (), last + 1)
            if (guess.paid & more.paid).bit_count() > max(best.merit, 1)
            and guess.conditions.keys().isdisjoint(more.conditions)
        ]
    return best.conditions


def _bits(flags: Mask) -> int:
    return int.from_bytes(np.packbits(flags).tobytes())
