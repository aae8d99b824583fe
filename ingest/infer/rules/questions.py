"""Each rule that a log can give away: the rounds that bear on it, and the values that it may have."""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ingest.infer.rules.play import Mask, Play
from ingest.model.cards import ACE, TEN
from ingest.model.marks import Lacks
from ingest.model.money import from_cents
from ingest.rules.settings import Keys

_CHIPS = ("0.05", "0.10", "0.25", "0.50", "1.00", "2.50", "5.00")


class Question(NamedTuple):
    key: str
    bears_on: Callable[[Play], Mask]  # every round whose verdict the rule can change, and few others
    answers: Callable[[Play], Sequence[Keys]]  # of two that fit equally well, the earlier is taken
    # Rounds that speak against these rule keys although the engine has no fault to find in them.
    speaks_against: Callable[[Play, Keys], Mask] | None = None
    agreement: float = 0.8  # the share of the telling rounds that another value must fit
    # A rule that only allows something is never contradicted. Used less often than this per hand, it is a slip.
    least_use: float = 0
    # The few rounds that tell most. They are sampled apart, so that the rest cannot crowd them out.
    rare: Callable[[Play], Mask] = lambda play: np.zeros(len(play.sound), bool)


def _either(key: str, *values: Any) -> Callable[[Play], Sequence[Keys]]:
    return lambda _: [{key: value} for value in values or (False, True)]


def _allowance(key: str, hands: Callable[[Play], Mask], *values: Any, least_use: float = 3e-4) -> Question:
    return Question(key, lambda play: play.rounds_with(hands(play)), _either(key, *values), least_use=least_use)


def _payouts(play: Play) -> list[Keys]:
    """The usual odds, and any others that the log keeps paying."""
    paid = play.blackjack & (play.net > 0) & (play.hands.bet > 0)
    seen = Counter(map(Fraction, play.net[paid].tolist(), play.hands.bet[paid].tolist()))
    odd = [f"{r.numerator}:{r.denominator}" for r, _ in seen.most_common(2) if r.denominator <= 10 and r <= 5]
    return [{"blackjack_pays": odds} for odds in dict.fromkeys(["3:2", "6:5", "7:5", "1:1", "2:1", *odd])]


def _chips(play: Play) -> list[Keys]:
    rounded = [{"chip": Decimal(chip), "rounding": way} for chip in _CHIPS for way in ("down", "up")]
    return [{"chip": Decimal("0.01")}, *rounded]


def _small_change(play: Play) -> Mask:
    return (play.hands.tip > 0) | (play.hands.bet % 500 != 0)


def _hole_cards(play: Play) -> list[Keys]:
    """Only a round with no live hand shows whether a hole card is dealt at all."""
    shown = play.dealer.count[play.dealer_left_short]
    unpeeked = "none" if (shown == 1).sum() > (shown == 2).sum() else "no-peek"
    takes = [{}, {"dealer_blackjack_takes": "all"}, {"dealer_blackjack_takes": "original"}]
    return [{"hole_card": "peek"}, *({"hole_card": way} | keys for way in ("peek-ace", unpeeked) for keys in takes)]


def _stopped_by_a_peek(play: Play, rules: Keys) -> Mask:
    under_ace, under_ten = rules["hole_card"] not in ("no-peek", "none"), rules["hole_card"] in ("peek", "exposed")
    return (play.stopped_by_blackjack(ACE) & (not under_ace)) | (play.stopped_by_blackjack(TEN) & (not under_ten))


def _may_finish_for_a_bet(play: Play) -> Mask:
    return play.unknown_side_bet & play.none_live & (play.dealer.count > 2) & ~play.lacks(Lacks.OTHER_SEATS)


def _paid_for(play: Play) -> Mask:
    """A double that the log says was the player's own money."""
    return play.doubled_on(two_cards=True) & (play.hands.free == 0)


def _made_21(play: Play) -> Mask:
    return play.rounds_with((play.cards.total == 21) & ~play.blackjack)


def _bets(play: Play) -> Any:
    return play.hands.bet[play.seated & (play.hands.bet > 0) & (play.hands.currency == 0)]


def _outside_limits(play: Play) -> Mask:
    rules, rule_set = play.judged.batch.rule_sets, play.in_round(play.judged.batch.rounds.rule_set)
    least = np.array([float(each.min_bet or 0) * 100 for each in rules])[rule_set]
    most = np.array([float(each.max_bet or "inf") * 100 for each in rules])[rule_set]
    return play.rounds_with((play.hands.bet < least) | (play.hands.bet > most))


def _limits(key: str, extreme: Callable[..., Any]) -> Question:
    def answers(play: Play) -> list[Keys]:
        return [{key: from_cents(int(extreme(bets)))}] if len(bets := _bets(play)) else []

    return Question(key, _outside_limits, answers, least_use=0.05)


# How the dealer plays and pays. Every round that bears on one of these is evidence, one way or the other.
PROCEDURES = (
    Question(
        "dealer_always_plays",
        lambda play: play.dealer_left_short | (play.none_live & (play.dealer.count > 2)),
        _either("dealer_always_plays"),
        lambda play, rules: (play.dealer_left_short | _may_finish_for_a_bet(play)) & rules["dealer_always_plays"],
        agreement=0.4,  # a log that lacks other seats has both kinds of round
    ),
    Question("dealer_hits_soft_17", lambda play: play.dealer.reached_soft_17, _either("dealer_hits_soft_17")),
    Question("dealer_22", lambda play: play.dealer.total == 22, _either("dealer_22", "busts", "pushes")),
    Question(
        "free_double",
        lambda play: play.rounds_with(play.doubled_on(two_cards=True) & play.hard(9, 11)),
        _either("free_double", "none", "9-11"),
        lambda play, rules: play.rounds_with(_paid_for(play) & play.hard(9, 11)) & (rules["free_double"] != "none"),
    ),
    Question(
        "free_split",
        lambda play: play.rounds_with(play.split),
        _either("free_split", "none", "except-tens", "all"),
        rare=lambda play: play.rounds_with(play.split_tens),
    ),
    Question(
        "hole_card",
        lambda play: play.dealer.blackjack | play.dealer_left_short,
        _hole_cards,
        _stopped_by_a_peek,
        rare=lambda play: play.dealer.blackjack,
    ),
    Question(
        "dealer_blackjack_takes",
        lambda play: play.dealer.blackjack & play.rounds_with(play.split | (play.cards.count > 2)),
        _either("dealer_blackjack_takes", "all", "original"),
    ),
    Question("blackjack_pays", lambda play: play.rounds_with(play.blackjack), _payouts),
    Question(
        "tied_blackjack",
        lambda play: play.dealer.blackjack & play.rounds_with(play.cards.blackjack & ~play.split),
        _either("tied_blackjack", "pushes", "wins"),
    ),
    Question(  # after what a blackjack pays, on which it rests
        "switched_blackjack",
        lambda play: play.rounds_with(play.switched & play.cards.blackjack & ~play.split),
        _either("switched_blackjack", "21", "blackjack"),
    ),
    Question(
        "chip",
        lambda play: play.rounds_with(play.blackjack | play.surrendered | (play.hands.insurance > 0)),
        _chips,
        rare=lambda play: play.rounds_with((play.blackjack | play.surrendered) & _small_change(play)),
    ),
    Question("dealer_wins_ties", lambda play: play.rounds_with(play.tied), _either("dealer_wins_ties")),
    Question(
        "charlie",
        lambda play: play.rounds_with((play.cards.count >= 5) & (play.cards.total <= 21)),
        _either("charlie", 0, 7, 6, 5),
        rare=lambda play: play.rounds_with((play.cards.count >= 6) & (play.cards.total <= 21)),
    ),
    Question("player_21_wins", _made_21, _either("player_21_wins"), rare=lambda play: play.dealer.total == 21),
)
SURRENDER = _allowance("surrender", lambda play: play.surrendered, "none", "late", "early", least_use=1e-3)
# What players may do. A round can show that something is allowed, but never that it is not.
ALLOWANCES = (
    SURRENDER,
    _allowance("double_on", lambda play: play.doubled & ~play.hard(10, 11), "10-11", "9-11", "hard", "any"),
    _allowance("double_after_split", lambda play: play.doubled & play.split),
    _allowance("double_any_cards", lambda play: play.doubled_on(two_cards=False)),
    _allowance("max_doubles", lambda play: play.doubles > 1, 1, 2, 3),
    _allowance("rescue", lambda play: play.rescued),
    _allowance("switch", lambda play: play.switched),
    _allowance("cash_out", lambda play: play.cashed_out),
    _allowance("double_for_less", lambda play: play.doubled_for_less),
    _allowance("insurance", lambda play: play.hands.insurance > 0, "none", "blackjack-only", "any"),
    _allowance("insurance_for_less", lambda play: play.hands.insurance > 0),
    _allowance("max_hands", lambda play: play.split, 2, 3, 4, 6, 8),
    _allowance("split_by", lambda play: play.split_tens, "rank", "value"),
    _allowance("split_aces", lambda play: play.split_ace),
    _allowance("resplit_aces", lambda play: play.split_ace & (play.seat_hands > 2)),
    _allowance("hit_split_aces", lambda play: play.split_ace & (play.cards.count > 2)),
    _limits("min_bet", np.min),
    _limits("max_bet", np.max),
)
