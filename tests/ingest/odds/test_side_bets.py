import pytest
from pytest import approx

from ingest.odds.shoe import CARDS
from ingest.odds.side_bets import side_bet_odds
from ingest.rules.house_rules import SIDE_GAMES, SideBet

RUNS = [set("A23456789TJQKA"[low : low + 3]) for low in range(12)]


def made(game, *facts):
    return {name for name, fact in zip(SIDE_GAMES[game], facts, strict=True) if fact}


def pairs(first, second, up, blackjack):
    a, b = CARDS[first], CARDS[second]
    return made("perfect-pairs", a == b, a[0] == b[0] and (a[1] in "HD") == (b[1] in "HD"), a[0] == b[0])


def poker(first, second, up, blackjack):
    ranks, suits = ({CARDS[card][part] for card in (first, second, up)} for part in (0, 1))
    trips, straight, flush = len(ranks) == 1, ranks in RUNS, len(suits) == 1
    return made("21+3", trips and flush, straight and flush, trips, straight, flush)


def ladies(first, second, up, blackjack):
    a, b = CARDS[first], CARDS[second]
    twenty, queens = {a[0], b[0]} <= set("TJQK") or {a[0], b[0]} == set("A9"), a == b == "QH"
    return made("lucky-ladies", queens and blackjack, queens, twenty and a == b, twenty and a[1] == b[1], twenty)


@pytest.mark.parametrize(
    ("game", "hands_made", "pays", "six", "eight"),
    [
        ("perfect-pairs", pairs, (25, 12, 6), 6.11, 4.10),
        ("21+3", poker, (9, 9, 9, 9, 9), 3.24, 2.74),
        ("21+3", poker, (100, 40, 30, 10, 5), 4.62, 3.70),
        ("lucky-ladies", ladies, (1000, 125, 19, 9, 4), 24.71, 24.05),
    ],
)
def test_usual_paytables_have_their_published_edges(game, hands_made, pays, six, eight):
    bet = SideBet(game=game, pays=dict(zip(SIDE_GAMES[game], pays, strict=True)))
    assert [round(100 * side_bet_odds(bet, decks, hands_made)[0], 2) for decks in (6, 8)] == [six, eight]


def test_a_hand_that_is_not_paid_falls_to_a_lower_one_or_loses():
    wins = 11 / 311  # a perfect pair is also a coloured one; a mixed pair is not
    edge, variance = side_bet_odds(SideBet(game="perfect-pairs", pays={"coloured": 12}), 6, pairs)
    assert edge == approx(1 - 13 * wins)
    assert variance == approx(13**2 * wins * (1 - wins))


def test_one_deck_has_no_perfect_pairs():
    assert side_bet_odds(SideBet(game="perfect-pairs", pays={"perfect": 25}), 1, pairs) == approx((1, 0), abs=1e-9)
