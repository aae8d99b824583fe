"""What a wager was owed. A wager that was accepted stands, and is settled as it was played."""

from typing import NamedTuple

from ingest.model.cards import ACE, could_be
from ingest.model.marks import Result
from ingest.rules.batch import Ending, Fault
from ingest.rules.dealer import Dealer
from ingest.rules.replay import Play
from ingest.rules.rulebook import Rules
from ingest.runtime.compiled import jitable

LOSES, PUSHES, WINS = -1, 0, 1


class Owed(NamedTuple):
    """The ends differ when the dealer's hand is short or hidden, and the wager hung on it."""

    low: int
    high: int


class Wager(NamedTuple):
    bet: int
    stake: int
    at_risk: int  # the player's own part of the stake; after a rescue, of the stake before the double
    promo: int
    chip: int
    bonus_wins: int  # with bonus_stakes, the odds of the bonus that the hand made
    bonus_stakes: int
    is_split: bool
    is_original: bool  # the seat's first bet, not one added by a split


@jitable
def chip_for(currency: int, rules: Rules) -> int:
    """The table's chip is of the casino's own currency. Any other is paid to its last decimal place."""
    return int(rules.chip) if currency == 0 else 1


@jitable
def to_chip(amount: int, wins: int, stakes: int, chip: int, rules: Rules) -> int:
    """`amount` times wins over stakes, rounded to the chip."""
    unit = stakes * chip
    return (amount * wins + (unit - 1 if rules.rounding_up else 0)) // unit * chip


@jitable
def blackjack_takes_one_bet(dealer: Dealer, rules: Rules) -> bool:
    return bool(dealer.peeked or rules.dealer_blackjack_takes_original)


@jitable
def against_blackjack(ending: Ending, natural: bool, bonus_stands: bool, rules: Rules) -> int:
    """How a hand fares against a dealer blackjack."""
    if ending == Ending.EVEN_MONEY or (ending == Ending.BONUS and bonus_stands):
        return WINS
    if natural and ending != Ending.SURRENDER:
        return WINS if rules.tied_blackjack_wins else PUSHES
    return LOSES


@jitable
def against_no_blackjack(ending: Ending, total: int, dealer: Dealer, rules: Rules) -> Owed:
    """The worst and the best that a hand can fare when the dealer has no blackjack."""
    if ending == Ending.BUST or ending == Ending.SURRENDER or ending == Ending.RESCUE:
        fares = LOSES
    elif ending != Ending.LIVE:
        fares = WINS
    elif not dealer.finished:
        return Owed(LOSES, WINS)
    elif dealer.total > 21:
        fares = PUSHES if dealer.total == 22 and rules.dealer_22_pushes else WINS
    elif total == dealer.total:
        fares = LOSES if rules.dealer_wins_ties else PUSHES
    else:
        fares = WINS if total > dealer.total else LOSES
    return Owed(fares, fares)


@jitable
def winnings(wager: Wager, ending: Ending, rules: Rules) -> int:
    if ending == Ending.BONUS or ending == Ending.BLACKJACK:
        wins = wager.bonus_wins if ending == Ending.BONUS else rules.blackjack_wins
        stakes = wager.bonus_stakes if ending == Ending.BONUS else rules.blackjack_stakes
        return to_chip(wager.bet, wins, stakes, wager.chip, rules) + wager.promo
    return (wager.bet if ending == Ending.EVEN_MONEY else wager.stake) + wager.promo


@jitable
def loss(wager: Wager, halved: bool, rules: Rules) -> int:
    returned = min(to_chip(wager.at_risk, 1, 2, wager.chip, rules), wager.at_risk) if halved else 0
    return returned - wager.at_risk


@jitable
def owed_against_blackjack(wager: Wager, play: Play, ending: Ending, dealer: Dealer, rules: Rules) -> int:
    fares = against_blackjack(ending, play.natural, dealer.blackjack, rules)
    if fares == WINS:
        return winnings(wager, Ending.BLACKJACK if ending == Ending.BONUS and not dealer.blackjack else ending, rules)
    if (wager.is_split or play.counted > 2) and blackjack_takes_one_bet(dealer, rules):
        return -min(wager.bet, wager.at_risk) if wager.is_original else 0
    return 0 if fares == PUSHES else loss(wager, ending == Ending.SURRENDER and rules.surrender_early, rules)


@jitable
def settle(wager: Wager, play: Play, ending: Ending, dealer: Dealer, rules: Rules) -> Owed:
    low = high = 0
    if not dealer.blackjack:
        worst, best = against_no_blackjack(ending, play.total, dealer, rules)
        # Both are worked out, which is quicker than a branch that the processor cannot foresee.
        won, lost = winnings(wager, ending, rules), loss(wager, ending == Ending.SURRENDER, rules)
        low, high = won * (worst == WINS) + lost * (worst == LOSES), won * (best == WINS) + lost * (best == LOSES)
    if dealer.may_have_blackjack:
        owed = owed_against_blackjack(wager, play, ending, dealer, rules)
        low, high = (owed, owed) if dealer.blackjack else (min(low, owed), max(high, owed))
    return Owed(low, high)


@jitable
def outcomes(play: Play, ending: Ending, dealer: Dealer, rules: Rules) -> Owed:
    """The worst and the best that a hand can fare, whatever money is on it."""
    worst, best = against_no_blackjack(ending, play.total, dealer, rules)
    if dealer.may_have_blackjack:
        fares = against_blackjack(ending, play.natural, dealer.blackjack, rules)
        worst, best = (fares, fares) if dealer.blackjack else (min(worst, fares), max(best, fares))
    return Owed(worst, best)


@jitable
def result_fits(result: int, play: Play, ending: Ending, fares: Owed, returned: bool) -> bool:
    """Whether the cards allow the result that the table called. A bet that is `returned` may be called a push."""
    if result == Result.BUST:
        return play.total > 21
    if result == Result.SURRENDER:
        return ending == Ending.SURRENDER or ending == Ending.RESCUE
    if result == Result.BLACKJACK:
        return play.natural and fares.high == WINS
    called = WINS if result == Result.WIN else LOSES if result == Result.LOSE else PUSHES
    return fares.low <= called <= fares.high or (called == PUSHES and returned)


@jitable
def settle_insurance(insurance: int, dealer: Dealer) -> Owed:
    return Owed(
        2 * insurance if dealer.blackjack else -insurance, 2 * insurance if dealer.may_have_blackjack else -insurance
    )


@jitable
def insurance_faults(insurance: int, bet: int, chip: int, may_hold_blackjack: bool, up: int, rules: Rules) -> int:
    faults = 0
    if rules.insurance_none or not (rules.insurance_any or may_hold_blackjack):
        faults |= Fault.INSURANCE_NOT_OFFERED
    if not could_be(up, ACE):
        faults |= Fault.INSURANCE_NO_ACE
    half = to_chip(bet, 1, 2, chip, rules)
    for_less = rules.insurance_for_less and (2 * insurance < bet or insurance < half)
    if 2 * insurance != bet and insurance != half and not for_less:
        faults |= Fault.INSURANCE_AMOUNT
    return faults


@jitable
def error_in(net: int, owed: Owed) -> int:
    """How far a result lies outside what was owed: above zero is overpaid."""
    return net - owed.high if net > owed.high else min(net - owed.low, 0)
