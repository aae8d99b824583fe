"""Proposes a table's bonuses and its side bets' paytables from what they were paid."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, get_args

import numpy as np
from pydantic import ValidationError

from ingest.infer.rules.evidence import Evidence, counted
from ingest.infer.rules.facts import Facts
from ingest.infer.rules.lines import LEAST_WINS, UNPAID, Odds, learn_lines, misfits, paid_by
from ingest.infer.rules.payouts import Payouts
from ingest.model.columns import Mask
from ingest.model.hands import side_key
from ingest.rules.house_rules import HouseRules
from ingest.rules.lines import Line
from ingest.rules.side_games import GAMES, On, SideBet

LEAST_SIDE_WINS = 4
_MISFITS = 0.1  # of a side bet's wins, the bets that a paytable may fail to explain


class Paytable(NamedTuple):
    side: SideBet
    wins: int  # that it explains
    misfits: int  # bets that it does not
    unseen: tuple[str, ...] = ()  # a named game's hands that nobody made, which are given their usual odds


def bonuses_shown(hands: Payouts, rules: HouseRules) -> Iterator[Evidence]:
    """A standing line stays unless most of the hands that made it were paid something else, or its fellows were."""
    facts, whole = Facts(hands.cards, hands.dealer), ~hands.split
    ace_and_ten = (facts.count == 2) & (facts.total == 21) & whole
    usual = np.ones(len(whole))
    for blackjacks in (ace_and_ten & hands.switched, ace_and_ten & ~hands.switched):
        usual[blackjacks] = max(_commonest(hands.odds[blackjacks]), 1)
    odds = np.where(hands.odds > usual, hands.odds, UNPAID)
    kept = [line for line in rules.bonuses if not _is_contradicted(line, rules.bonuses, facts, odds, whole)]
    was_paid = whole & (paid_by(kept, facts) > usual) & ~misfits(kept, facts, odds)
    if len(rules.bonuses) - len(kept) > 1 and not was_paid.any():  # the rare lines of a paytable that is not this one
        kept = []
    lines = (*kept, *learn_lines(Facts(hands.cards[whole], hands.dealer[whole]), odds[whole], kept))

    owed, wrong = paid_by(lines, facts), misfits(lines, facts, odds)
    made = ~(owed <= usual)  # a jackpot too
    paid, unpaid, unexplained = (
        int((some & whole).sum()) for some in (made & ~wrong, made & wrong, (odds > 0) & ~made)
    )
    notes = [f"{counted(paid, 'hand')} won by these lines" if lines else "no bonus was paid"]
    notes += [f"{unpaid:,} that made one did not"] * bool(unpaid)
    notes += [f"{counted(unexplained, 'hand')} won more than usual by no line"] * bool(unexplained)
    if unseen := sum(not facts.hold(line.conditions).any() for line in lines):
        notes.append(f"no hand made {unseen} of the lines")
    if lines != rules.bonuses or paid >= LEAST_WINS:
        yield Evidence(
            "bonuses", lines, "shown" if len(kept) == len(lines) and not unseen else "likely", "; ".join(notes)
        )
    elif lines:
        yield Evidence("bonuses", lines, "unknown", "; ".join(notes))
    if lines:
        paid, unpaid = (int((some & made & hands.split).sum()) for some in (~wrong, wrong))
        sure = max(paid, unpaid) >= max(LEAST_WINS, 4 * min(paid, unpaid))
        seen = f"of {counted(paid + unpaid, 'split hand')} that made a bonus, {paid:,} were paid it"
        yield Evidence("bonus_after_split", paid > unpaid, "shown" if sure else "unknown", seen)


def _is_contradicted(line: Line, lines: Sequence[Line], facts: Facts, odds: Odds, among: Mask) -> bool:
    if line.odds is None or line.odds <= 1:  # what it pays cannot be told from any other win
        return False
    own = among & facts.hold(line.conditions) & (paid_by(lines, facts) == float(line.odds))
    wrong = int((own & ~np.isclose(odds, float(line.odds))).sum())
    return wrong >= LEAST_WINS and 2 * wrong > own.sum()


def _commonest(odds: Odds) -> float:
    values, counts = np.unique(odds, return_counts=True)
    return float(values[counts.argmax()]) if len(odds) else UNPAID


def side_bets_shown(bets: Mapping[str, Payouts], rules: HouseRules) -> Iterator[Evidence]:
    names, unknown = {side_key(name): name for name in rules.side_bets}, []
    for logged in sorted(bets):
        name = names.get(side_key(logged), logged)
        if found := _paytable_of(bets[logged], rules.side_bets.get(name), rules.switch):
            yield _described(name, found, rules.side_bets.get(name))
        elif name in rules.side_bets:
            yield Evidence(f"side_bets.{name}", rules.side_bets[name], "unknown", "too few wins fit any one paytable")
        else:
            unknown.append(name)
    if unknown:
        seen = f"the log has {', '.join(unknown)}, with too few wins that fit any one paytable; each needs its own"
        yield Evidence("side_bets", None, "unknown", seen)


def _described(name: str, found: Paytable, standing: SideBet | None) -> Evidence:
    seen = f"it fits {counted(found.wins, 'win')}" + f", and not {counted(found.misfits, 'bet')}" * bool(found.misfits)
    if found.unseen:
        seen += f"; nobody made {', '.join(found.unseen)}, so those are the usual odds"
    elif found.side.lines and found.side is not standing:
        seen += "; a line that was paid once or never is missing"
    sure = found.side is standing or (found.side.game and not found.unseen)
    return Evidence(f"side_bets.{name}", found.side, "shown" if sure else "likely", seen)


def _paytable_of(bets: Payouts, standing: SideBet | None, switch: bool) -> Paytable | None:
    """The standing paytable if it fits, or else a named game, or else lines. None if the wins are too few to tell."""
    views = {on: _view(bets, on) for on in get_args(On) if switch or on != "both-seats"}

    def tried(side: SideBet, unseen: tuple[str, ...] = ()) -> Paytable:
        facts, odds = views[side.cards_of]
        wrong = misfits(side.paytable, facts, odds)
        return Paytable(side, int((~wrong & (odds > UNPAID)).sum()), int(wrong.sum()), unseen)

    def fits(found: Paytable) -> bool:
        return found.wins >= LEAST_SIDE_WINS and found.misfits <= _MISFITS * found.wins + 1

    def written() -> Iterator[Paytable]:
        for on, (facts, odds) in views.items():
            if lines := learn_lines(facts, odds, may_match=on in ("seat", "seat+up")):
                yield tried(SideBet(on=on, lines=tuple(lines)))

    found = [tried(standing)] if standing and standing.cards_of in views else []
    if not (found and found[0].misfits < LEAST_WINS):
        named = [
            tried(*game) for name in GAMES if GAMES[name].on in views for game in _named(name, *views[GAMES[name].on])
        ]
        found += sorted(named, key=_unusual_odds)
        if not any(fits(each) and each.misfits < LEAST_WINS for each in found):
            found += written()
    # Of two that fit about as well, the earlier is the plainer.
    fitting = list(filter(fits, found))
    least = min((each.misfits for each in fitting), default=0)
    return next((each for each in fitting if each.misfits < least + (LEAST_WINS if each.side is standing else 1)), None)


def _view(bets: Payouts, on: On) -> tuple[Facts, Odds]:
    """The cards that count for a bet on them, where the log shows them all."""
    dealer = bets.dealer
    cards = {
        "seat": bets.cards[:, :2],
        "seat+up": np.column_stack([dealer[:, 0], bets.cards[:, :2]]),
        "both-seats": bets.cards[:, :4],
        "dealer": dealer,
    }[on]
    known = (cards[:, :2] if on == "dealer" else cards).all(axis=1) | ((on == "dealer") & (bets.odds == UNPAID))
    return Facts(cards[known], dealer[known], on in ("seat+up", "dealer")), bets.odds[known]


def _named(name: str, facts: Facts, odds: Odds) -> Iterator[tuple[SideBet, tuple[str, ...]]]:
    """The game with each hand at what it was mostly paid, if any was; and the hands that nobody made."""
    game, left, paid = GAMES[name], np.ones(len(odds), bool), {}
    for _, conditions in game.together:
        left &= ~facts.hold(conditions)
    for hand, (_, conditions) in game.hands.items():
        made = left & facts.hold(conditions)
        left &= ~made
        paid[hand] = _commonest(odds[made]) if made.any() else None
    if any(paid.values()):
        pays = {
            hand: game.usual[hand] if x is None else round(Decimal(x), 2) for hand, x in paid.items() if x != UNPAID
        }
        try:
            yield SideBet(game=name, pays=pays), tuple(hand for hand in paid if paid[hand] is None)
        except ValidationError:  # odds that no paytable has
            return


def _unusual_odds(found: Paytable) -> tuple[int, int]:
    usual = GAMES[str(found.side.game)].usual
    return sum((found.side.pays or {}).get(hand) != odds for hand, odds in usual.items()), len(found.unseen)
