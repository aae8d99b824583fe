"""Textbook games to start from, each by what differs from the default rules."""

from ingest.rules.settings import Keys

_EUROPEAN = {"hole_card": "none", "double_on": "9-11"}
_SPANISH_BONUSES = [
    {"total": 21, "count": 5, "pays": "3:2"},
    {"total": 21, "count": 6, "pays": "2:1"},
    {"total": 21, "count": [7, 30], "pays": "3:1"},
    {"cards": "6 7 8", "pays": "3:2"},
    {"cards": "6 7 8", "suited": True, "pays": "2:1"},
    {"cards": "6S 7S 8S", "pays": "3:1"},
    {"cards": "7 7 7", "pays": "3:2"},
    {"cards": "7 7 7", "suited": True, "pays": "2:1"},
    {"cards": "7S 7S 7S", "pays": "3:1"},
]

PRESETS: dict[str, Keys] = {
    "las-vegas-strip": {"surrender": "late"},
    "downtown": {"decks": 2, "dealer_hits_soft_17": True},
    "reno": {"decks": 1, "dealer_hits_soft_17": True, "double_on": "10-11", "double_after_split": False},
    "atlantic-city": {"decks": 8, "max_hands": 2},
    "european": _EUROPEAN,
    "england": _EUROPEAN | {"max_hands": 2, "insurance": "blackjack-only"},
    "caribbean": {"split_aces": False, "double_on": "9-11"},
    "fairground": {"dealer_wins_ties": True},
    "free-bet": {
        "dealer_hits_soft_17": True,
        "dealer_22": "pushes",
        "free_double": "9-11",
        "free_split": "except-tens",
        "resplit_aces": True,
    },
    "spanish-21": {
        "deck": "spanish",
        "player_21_wins": True,
        "tied_blackjack": "wins",
        "surrender": "late",
        "double_any_cards": True,
        "rescue": True,
        "resplit_aces": True,
        "hit_split_aces": True,
        "bonuses": _SPANISH_BONUSES,
        "bonus_after_split": True,
    },
    "double-exposure": {
        "hole_card": "exposed",
        "dealer_hits_soft_17": True,
        "blackjack_pays": "1:1",
        "dealer_wins_ties": True,
        "tied_blackjack": "wins",
        "double_on": "9-11",
        "insurance": "none",
    },
    "switch": {"switch": True, "dealer_hits_soft_17": True, "blackjack_pays": "1:1", "dealer_22": "pushes"},
}
