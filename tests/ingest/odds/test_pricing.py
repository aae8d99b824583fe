import random

import numpy as np
import pytest
from pytest import approx

from ingest.odds import pricing
from ingest.odds.pricing import PER_CENT, UNKNOWN, Ending, Played, price
from ingest.odds.shoe import CARDS
from ingest.odds.strategy import play_values

BET = 10_000
NO_SIDE_BETS = np.zeros((1, 1, 2))


def hand(cards, up, ending=Ending.STAND, **others):
    codes = [UNKNOWN if card == "?" else CARDS.index(card) for card in (up, *cards.split())]
    row = dict.fromkeys(Played._fields, 0) | {"first_hand": True, "seat_hands": 1, "bet": BET, "side": [0]}
    stake = 2 * BET if ending == Ending.DOUBLE else BET
    return row | {"up": codes[0], "cards": codes[1:], "ending": ending, "stake": stake} | others


def split(up, *hands, **others):
    return [hand(cards, up, first_hand=not n, seat_hands=len(hands), **others) for n, cards in enumerate(hands)]


def played(rows):
    columns = {name: [row[name] for row in rows] for name in Played._fields}
    counts = [len(cards) for cards in columns["cards"]]
    columns |= {"card_count": counts, "first_card": np.cumsum([0, *counts[:-1]])}
    columns["cards"] = [card for cards in columns["cards"] for card in cards]
    types = dict.fromkeys(Played._fields, np.int64) | {"rules": np.int32}
    types |= dict.fromkeys(("up", "seat_hands", "card_count", "ending", "cards"), np.int8)
    types |= dict.fromkeys(("dealer_blackjack", "first_hand", "behind"), bool)
    return Played(**{name: np.array(column, types[name]) for name, column in columns.items()})


def priced(game, *rows):
    """(mistakes in bets, decisions, errors), over all the rows."""
    prices = price(played(rows), [game], NO_SIDE_BETS)
    return prices.mistakes.sum() / PER_CENT / BET, prices.decisions.sum(), prices.errors.sum()


def cost(game, cards, up, play, **how):
    values = play_values(game, cards, up, **how)
    return max(values.values()) - values[play]


def test_theoretical_is_each_wager_at_its_own_edge(odds):
    game = odds()
    rows = [hand("T 9", "7", tip=500, promo=2500, side=[200]), *split("6", "8 T", "8 9"), hand("T 9", "7", rules=-1)]
    prices = price(played(rows), [game], np.array([[[0.06, 20.0]]]))
    first = game.edge * BET + game.tip_edge * 500 - game.coupon_cost * 2500 + 0.06 * 200
    assert prices.theoretical.tolist() == [round(first * PER_CENT), round(game.edge * BET * PER_CENT), 0, 0]
    assert prices.variance.tolist() == [20 * 200**2, 0, 0, 0]


def test_a_tip_on_a_later_split_hand_is_priced_on_its_pair_and_up_card(odds):
    later = [split(up, "8 T", "8 9", tip=BET)[1] for up in "6T"]
    against_six, against_ten = price(played(later), [odds()], NO_SIDE_BETS).theoretical / PER_CENT / BET
    assert against_six < 0 < 0.2 < against_ten


def test_each_hand_is_priced_under_its_own_rules(odds):
    games = [odds(), odds(surrender="late"), odds()]
    prices = price(played([hand("T 6 T", "T", rules=n) for n in range(3)]), games, np.zeros((3, 1, 2)))
    assert prices.mistakes / PER_CENT / BET == approx([0, cost(games[1], [10, 6], 10, "hit"), 0], abs=1e-6)


def test_the_best_plays_cost_nothing(odds):
    assert priced(odds(), hand("5 3 4 7", "9")) == (0, 3, 0)
    assert priced(odds(), hand("6 5 2", "6", Ending.DOUBLE)) == (0, 1, 0)
    assert priced(odds(), *split("6", "8 T", "8 9", "8 K")) == (0, 5, 0)
    assert priced(odds(), *split("6", "A 2", "A A")) == (0, 1, 0)
    assert priced(odds(), hand("A K", "9")) == (0, 0, 0)


def test_every_decision_on_a_hand_is_priced(odds):
    given_up = cost(odds(), [6, 5], 10, "hit") + cost(odds(), [6, 5, 2], 10, "stand")
    assert priced(odds(), hand("6 5 2", "K")) == approx((given_up, 2, 2), abs=1e-6)


def test_splits_and_resplits_are_priced_whether_taken_or_declined(odds):
    game = odds()
    tens = cost(game, [10, 10], 6, "split") + cost(game, [10, 10], 6, "split", after_split=True)
    assert priced(game, *split("6", "T 9", "K 9", "Q 9")) == approx((tens, 5, 2), abs=1e-6)
    declined = cost(game, [8, 8], 6, "stand", after_split=True)
    assert priced(game, *split("6", "8 8", "8 T")) == approx((declined, 3, 1), abs=1e-6)
    assert priced(game, *split("6", "8 8", "8 T", "8 T", "8 T"))[0] == 0  # the seat is full


def test_a_double_for_less_gives_up_part_of_the_double(odds):
    doubling = play_values(odds(), [6, 5], 10)["double"]
    assert priced(odds(), hand("6 5 2", "T", Ending.DOUBLE, stake=BET * 3 // 2))[0] == approx(doubling / 4, abs=1e-6)


def test_a_back_bettor_pays_for_decisions_but_makes_none(odds):
    game = odds()
    assert priced(game, hand("T 2", "9", behind=True)) == approx((cost(game, [10, 2], 9, "stand"), 0, 0), abs=1e-6)
    # Staying on one hand halves a split's gain, or its loss.
    for up in (6, 9):
        half = play_values(game, [8, 8], up)["split"] / 2
        assert priced(game, hand("8 T", str(up), behind=True, seat_hands=2))[0] == approx(half, abs=0.04)


@pytest.mark.parametrize("blackjack", [False, True])
def test_what_is_chosen_before_the_peek_costs_the_same_whatever_it_shows(odds, blackjack):
    insured = hand("T T", "A", insurance=BET // 2, dealer_blackjack=blackjack)
    assert priced(odds(), insured)[0] == approx(0.5 * (1 - 3 * 94 / 309), abs=1e-6)
    even_money = hand("A T", "A", Ending.EVEN_MONEY, dealer_blackjack=blackjack)
    assert priced(odds(), even_money) == approx((1.5 * (1 - 95 / 309) - 1, 1, 1), abs=1e-6)
    early = odds(surrender="early")
    gave_up_twenty = hand("T T", "A", Ending.SURRENDER, dealer_blackjack=blackjack)
    assert priced(early, gave_up_twenty) == approx((cost(early, [10, 10], 1, "surrender"), 1, 1), abs=1e-6)
    played_on = hand("T 7", "A", dealer_blackjack=blackjack)
    assert priced(early, played_on)[0] == approx(cost(early, [10, 7], 1, "stand"), abs=1e-6)


def test_a_dealer_blackjack_ends_the_decisions_only_where_it_was_peeked_at(odds):
    stood_on_five = hand("2 3", "T", dealer_blackjack=True)
    assert priced(odds(), stood_on_five) == (0, 0, 0)
    unpeeked = odds(hole_card="none")
    assert priced(unpeeked, stood_on_five) == approx((cost(unpeeked, [2, 3], 10, "stand"), 1, 1), abs=1e-6)


@pytest.mark.parametrize(
    "row",
    [
        hand("2 3", "9", Ending.UNRECORDED),
        hand("2 ?", "9"),
        hand("2 3", "?"),
        hand("2", "9"),
        hand("2 3", "9", rules=UNKNOWN),
        hand("T T", "9", Ending.SURRENDER),
        hand("T 5", "A", Ending.EVEN_MONEY),
    ],
)
def test_what_is_unknown_void_or_illegal_is_not_priced(odds, row):
    assert priced(odds(), row) == (0, 0, 0)


def test_compiled_and_plain_agree_even_on_nonsense(odds, monkeypatch):
    rng = random.Random(4)
    names = [*CARDS, "?"]
    rows = [
        hand(
            " ".join(rng.choices(names, k=rng.randrange(6))),
            rng.choice(names),
            rng.choice(list(Ending)),
            rules=rng.randrange(-1, 3),
            seat_hands=rng.choice([1, 1, 2, 9]),
            **{flag: rng.random() < 0.5 for flag in ("first_hand", "behind", "dealer_blackjack")},
            **{wager: rng.choice([0, BET, 10**14 - 1]) for wager in ("bet", "stake", "insurance", "tip", "promo")},
        )
        for _ in range(3000)
    ]
    games = [odds(decks=1), odds(surrender="early"), odds(bonuses=[{"cards": "AS TS", "pays": "2:1"}])]
    results = []
    for compiled in (True, False):
        monkeypatch.setattr(pricing, "is_compiled", lambda kernel, answer=compiled: answer)
        results.append(price(played(rows), games, np.zeros((3, 1, 2))))
    for fast, plain in zip(*results, strict=True):
        np.testing.assert_array_equal(fast, plain)
    assert results[0].errors.sum() > 100
