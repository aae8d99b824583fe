"""Says how a player or the dealer broke procedure, as a pit boss would."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ingest.model.cards import Action, best_total_of, name_of, names_of, total_in_words
from ingest.rules.batch import Ending, Fault
from ingest.rules.house_rules import DOUBLE_ON, limits
from ingest.rules.wording.seen import PlayersHand, Terms


class Breach(NamedTuple):
    """A hand that broke a rule."""

    hand: PlayersHand
    cards: bytes
    actions: bytes
    up: int
    insurance: int
    unordered: bool  # the log sorts its cards
    terms: Terms

    @property
    def kept(self) -> bytes:
        return self.cards[: self.hand.counted]

    @property
    def before_doubles(self) -> list[bytes]:
        """The cards that it held at each double."""
        draws = [action for action in self.actions if action in (Action.HIT, Action.DOUBLE)][: len(self.kept) - 2]
        held = [self.cards[: 2 + place] for place, action in enumerate(draws) if action == Action.DOUBLE]
        return held or [self.kept[:-1]]


def _extra_cards(it: Breach) -> str:
    if it.unordered:
        return f"a card after the hand was over, in whatever order {names_of(it.cards)} came"
    extra = it.cards[it.hand.counted :]
    those = "That card does" if len(extra) == 1 else "Those cards do"
    return f"{names_of(extra)} after {_why_over(it)}. {those} not count"


def _why_over(it: Breach) -> str:
    hand = it.hand
    if hand.stake > hand.bet:
        return "the one card that a double gets"
    if hand.split_aces and not it.terms.rules.hit_split_aces:
        return "the one card that a split ace gets"
    return {
        Ending.BUST: f"busting with {hand.total}",
        Ending.SURRENDER: "surrendering",
        Ending.EVEN_MONEY: "taking even money",
        Ending.CASH_OUT: "cashing out",
        Ending.CHARLIE: "making a charlie",
        Ending.UNKNOWN: "the hand was over",
    }.get(Ending(hand.ending), "making 21" if hand.total == 21 else f"standing on {total_in_words(it.kept)}")


def _wrong_total(it: Breach) -> str:
    allowed = DOUBLE_ON[it.terms.rules.double_on].replace("any", "a")
    allowed += ", or soft 19 or 20," * it.terms.rules.double_soft_19_20
    totals = "another total" if it.unordered else " and then ".join(map(total_in_words, it.before_doubles))
    return f"on {totals}, where only {allowed} may double"


def _wrong_amount(it: Breach) -> str:
    hand, spell = it.hand, it.terms.spell
    return f"a bet of {spell(hand.bet)} to {spell(hand.stake)}, not {spell(hand.bet << len(it.before_doubles))}"


def _too_many_hands(it: Breach) -> str:
    most = it.terms.rules.max_hands
    return f"to {it.hand.hands} hands, where the most is {most}" if most > 1 else "at a table that allows no split"


def _wrong_insurance(it: Breach) -> str:
    than_half = "more" if 2 * it.insurance > it.hand.bet else "less"
    spell = it.terms.spell
    return f"insurance of {spell(it.insurance)} on a bet of {spell(it.hand.bet)}, which is {than_half} than half"


def outside_limits(bet: int, terms: Terms) -> str:
    return f"bet {terms.spell(bet)} at a table that takes bets of {limits(terms.rules)}"


def _misdealt(it: Breach) -> str:
    cards, due = it.cards, 2 + it.actions.count(Action.HIT) + it.actions.count(Action.DOUBLE)
    if len(cards) < 2:
        held = f"only one card ({names_of(cards)})" if cards else "no cards"
    else:
        actions = " ".join(Action(action).name.lower().replace("_", "-") for action in it.actions) or "none"
        held = f"{len(cards)} cards ({names_of(cards)}), but its actions ({actions}) call for {due}"
    return f"{held}. Its money counts, and is unchecked"


class _Sentence(NamedTuple):
    code: str
    of_the_seat: bool  # and not of one of its hands
    verb: str
    clauses: dict[Fault, str | Callable[[Breach], str]]


_SENTENCES = (
    _Sentence("misdeal", False, "has", {Fault.MISDEAL: _misdealt}),
    _Sentence("illegal-hit", False, "was dealt", {Fault.HIT_WHEN_OVER: _extra_cards}),
    _Sentence(
        "illegal-double",
        False,
        "doubled",
        {
            Fault.DOUBLE_TOTAL: _wrong_total,
            Fault.DOUBLE_CARDS: lambda it: (
                f"on {len(it.before_doubles[0])} cards, where a double must be on the first two"
            ),
            Fault.DOUBLE_AMOUNT: _wrong_amount,
            Fault.DOUBLE_AFTER_SPLIT: "after a split, which this table does not allow",
            Fault.DOUBLE_NOT_FREE: lambda it: (
                f"with {it.terms.spell(it.hand.free)} of the house's money, "
                "which is more than this table offers that hand"
            ),
        },
    ),
    _Sentence(
        "illegal-surrender",
        False,
        "",
        {
            Fault.SURRENDER_NOT_OFFERED: "surrendered at a table that offers no surrender",
            Fault.SURRENDER_TOO_LATE: "surrendered too late: it must be the first decision on an unsplit hand",
            Fault.RESCUE_AFTER_BUST: "was rescued after its double had bust",
            Fault.CASH_OUT: lambda it: (
                "cashed out " + ("after busting" if it.hand.total > 21 else "at a table that offers no cash-out")
            ),
        },
    ),
    _Sentence(
        "illegal-split",
        True,
        "split",
        {
            Fault.SPLIT_NO_PAIR: lambda it: f"cards that are not of the same {it.terms.rules.split_by}",
            Fault.SPLIT_AFTER_HIT: "after taking a card",
            Fault.SPLIT_TOO_OFTEN: _too_many_hands,
            Fault.SPLIT_ACES: "aces, which this table does not allow",
            Fault.SPLIT_ACES_AGAIN: "aces a second time, which this table does not allow",
            Fault.SPLIT_UNEQUAL: "with unequal bets",
            Fault.SPLIT_NOT_FREE: "with the house's money, which this table does not offer that hand",
        },
    ),
    _Sentence(
        "illegal-switch",
        True,
        "switched cards with the next seat",
        {
            Fault.SWITCH_NOT_OFFERED: "at a table that offers no switch",
            Fault.SWITCH_UNEQUAL: "although their bets were unequal",
            Fault.SWITCH_TOO_LATE: "after a card had been drawn",
        },
    ),
    _Sentence(
        "illegal-insurance",
        True,
        "took",
        {
            Fault.INSURANCE_NOT_OFFERED: lambda it: (
                "insurance, which this table "
                + ("does not offer" if it.terms.rules.insurance == "none" else "offers only to a blackjack")
            ),
            Fault.INSURANCE_NO_ACE: lambda it: (
                "insurance with " + ("no ace up" if it.unordered else f"{name_of(it.up)} up, not an ace")
            ),
            Fault.INSURANCE_AMOUNT: _wrong_insurance,
            Fault.EVEN_MONEY: "even money, which needs a blackjack, an ace up and a 3:2 table that offers insurance",
        },
    ),
    _Sentence(
        "bet-outside-limits", True, "", {Fault.BET_OUTSIDE_LIMITS: lambda it: outside_limits(it.hand.bet, it.terms)}
    ),
)
# The bits of Fault that each code stands for.
HAND_FAULTS = {sentence.code: sum(sentence.clauses) for sentence in _SENTENCES}
_BY_BITS = [(HAND_FAULTS[sentence.code], sentence) for sentence in _SENTENCES]


def hand_faults(faults: int, it: Breach) -> Iterator[tuple[str, bool, str]]:
    """Each code that a hand earned, whether it is the whole seat's, and the sentence that follows the bettor's name."""
    for bits, (code, of_the_seat, verb, clauses) in _BY_BITS:
        if faults & bits:
            said = [
                clause if isinstance(clause, str) else clause(it) for bit, clause in clauses.items() if faults & bit
            ]
            if faults & bits == Fault.DOUBLE_NOT_FREE and it.hand.stake == it.hand.bet:
                verb = "played"
            yield code, of_the_seat, f"{verb} {'; and '.join(said)}.".lstrip()


def dealer_faults(faults: int, cards: bytes, counted: int, unordered: bool) -> Iterator[tuple[str, str]]:
    kept = cards[:counted]
    held = f"{total_in_words(kept)} ({names_of(kept)})"
    if faults & Fault.OVERDREW and unordered:
        yield "dealer-overdrew", f"The dealer drew after having to stand, in whatever order {names_of(cards)} came."
    elif faults & Fault.OVERDREW:
        why = " This table stands on soft 17." if total_in_words(kept) == "soft 17" else ""
        stopped = "had bust with" if best_total_of(kept) > 21 else "had to stand on"
        yield "dealer-overdrew", f"The dealer {stopped} {held}, but drew {names_of(cards[counted:])}.{why}"
    if faults & Fault.STOOD_EARLY:
        why = " This table hits soft 17." if best_total_of(kept) == 17 else ""
        stopped = f"stopped at {held}" if len(kept) > 1 else f"took no card after the up card ({names_of(kept)})"
        yield "dealer-stood-early", f"The dealer {stopped} while a wager hung on the next card.{why}"
    if faults & Fault.NEEDLESS_DRAW:
        yield "dealer-needless-draw", f"The dealer drew to {held} although no hand was live."
    if faults & Fault.MISSED_PEEK:
        yield "missed-peek", f"The dealer had blackjack ({names_of(kept)}), yet let a hand hit, double or split."
