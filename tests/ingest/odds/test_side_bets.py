import pytest
from pytest import approx

from ingest.odds.side_bets import side_bet_odds
from ingest.rules.house_rules import SIDE_GAMES, SideBet


@pytest.mark.parametrize(
    ("game", "pays", "six", "eight"),
    [
        ("perfect-pairs", (25, 12, 6), 6.11, 4.10),
        ("21+3", (9, 9, 9, 9, 9), 3.24, 2.74),
        ("21+3", (100, 40, 30, 10, 5), 4.62, 3.70),
        ("lucky-ladies", (1000, 125, 19, 9, 4), 24.71, 24.05),
    ],
)
def test_usual_paytables_have_their_published_edges(game, pays, six, eight):
    bet = SideBet(game=game, pays=dict(zip(SIDE_GAMES[game], pays, strict=True)))
    assert [round(100 * side_bet_odds(bet, decks)[0], 2) for decks in (6, 8)] == [six, eight]


def test_a_hand_that_is_not_paid_falls_to_a_lower_one_or_loses():
    wins = 11 / 311  # a perfect pair is also a coloured one; a mixed pair is not
    edge, variance = side_bet_odds(SideBet(game="perfect-pairs", pays={"coloured": 12}), 6)
    assert edge == approx(1 - 13 * wins)
    assert variance == approx(13**2 * wins * (1 - wins))


def test_one_deck_has_no_perfect_pairs():
    assert side_bet_odds(SideBet(game="perfect-pairs", pays={"perfect": 25}), 1) == approx((1, 0), abs=1e-9)
