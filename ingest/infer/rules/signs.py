"""Rules that change no payout, and show only in which cards come out and in how the hands are played."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ingest.infer.rules.evidence import Evidence, counted
from ingest.infer.rules.play import Play
from ingest.model.cards import TEN
from ingest.model.columns import Column
from ingest.rules.house_rules import HouseRules
from ingest.rules.order import Breach, Procedure, check_order

LEAST_TENS = 40  # ten-value cards; a standard deck shows no ten spot among so many once in 100,000
LEAST_BEATEN = 5
LEAST_TURNS = 10
_SURE = 4.5  # standard deviations


def signs_in(play: Play) -> Iterator[tuple[str, Column]]:
    """Counts for each round, by name."""
    rounds, by_round = play.judged.batch.rounds, play.judged.rounds.sum_by_round
    for name, ranks in (("cards", range(1, 14)), ("ten spots", [TEN]), ("faces", range(TEN + 1, 14))):
        held = play.cards.how_many(np.isin(play.hands.cards & 15, ranks)) * play.seated
        yield name, by_round(held) + play.dealer.how_many(np.isin(rounds.dealer_cards & 15, ranks))
    pat = play.chosen & play.hard(17, 19) & (play.pair == 0) & ~play.in_round(play.dealer.blackjack)
    beaten = play.cards.points < play.in_round(play.dealer.two_card_total)
    for name, hands in (("beaten", pat & beaten), ("not beaten", pat & ~beaten)):
        yield name, by_round(hands & ~play.surrendered)
        yield f"{name} and drew", by_round(hands & (play.cards.count > 2))
    if order := play.judged.order:
        in_events = np.isin(np.arange(len(play.sound)), order.rounds)

        def out_of_turn(**keys: str) -> Column:
            procedure = Procedure.of(
                [each.changed(**keys) for each in play.judged.batch.rule_sets], rounds.rule_set[order.rounds]
            )
            breached = order.events.round[check_order(order.events, procedure).breach == Breach.OUT_OF_TURN]
            return np.isin(np.arange(len(play.sound)), order.rounds[breached])

        anyway = out_of_turn(order_of_play="any", split_dealing="any")
        yield "order_of_play", in_events & (by_round(play.seated & (play.hands.hand == 1)) > 1) & ~play.dealer.blackjack
        yield "order_of_play broken", out_of_turn(order_of_play="seats", split_dealing="any") & ~anyway
        yield "split_dealing", in_events & play.rounds_with(play.split)
        yield "split_dealing broken", out_of_turn(order_of_play="any", split_dealing="in-turn") & ~anyway


def deck_shown(signs: Counter[str], rules: HouseRules) -> Evidence:
    spots, faces, cards = signs["ten spots"], signs["faces"], signs["cards"]
    if faces and spots + faces >= LEAST_TENS:
        seen = f"{spots:,} of {spots + faces:,} ten-value cards were ten spots"
        return Evidence("deck", "spanish" if spots < 0.02 * faces else "standard", "shown", seen)
    seen = f"{spots + faces:,} of {counted(cards, 'card')} were worth ten"
    far = [
        abs(spots + faces - share * cards) > _SURE * (share * (1 - share) * cards) ** 0.5 for share in (1 / 4, 4 / 13)
    ]
    if far[0] != far[1] and spots + faces > cards / 5:
        return Evidence("deck", "standard" if far[0] else "spanish", "likely", seen)
    return Evidence("deck", rules.deck, "unknown", seen)


def exposure_shown(signs: Counter[str], rules: HouseRules) -> Evidence | None:
    """Only someone who sees both of the dealer's cards draws to a hard 17 just when it is beaten."""
    beaten, drew = signs["beaten"], signs["beaten and drew"]
    seen = f"of {beaten:,} hard 17s to 19s that the dealer's two cards beat, {drew:,} took a card"
    if beaten >= LEAST_BEATEN and 2 * drew > beaten and 10 * signs["not beaten and drew"] < signs["not beaten"]:
        return Evidence("hole_card", "exposed", "likely", f"{seen}, and next to no others did")
    if rules.hole_card == "exposed" and beaten >= 4 * LEAST_BEATEN and 10 * drew < beaten:
        return Evidence("hole_card", "peek", "likely", seen)
    return None


def order_shown(signs: Counter[str]) -> Iterator[Evidence]:
    """From an event log. An order that is broken one time in ten is no rule."""
    for key, strict, rounds, broken in (
        ("order_of_play", "seats", "with several seats", "a seat played before its turn"),
        ("split_dealing", "in-turn", "with a split", "a later hand got a card before an earlier one was finished"),
    ):
        times, chances = signs[f"{key} broken"], signs[key]
        seen = f"{broken} in {times:,} of {counted(chances, 'round')} {rounds}"
        if times >= max(3, chances / 10):
            yield Evidence(key, "any", "shown", seen)
        elif chances:
            yield Evidence(
                key, strict, "likely" if chances >= LEAST_TURNS and 20 * times < chances else "unknown", seen
            )
