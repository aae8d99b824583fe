"""The hand log's columns, and the other names that exports give them."""

import re

ACTIONS = ("hit", "stand", "double", "split", "surrender", "even-money")

# Each column's synonyms, with case, spaces and punctuation dropped. A word with two meanings in the pit is left out:
# "win" may be the house's or the player's, and "total" a bet or a hand.
SYNONYMS = {
    "table": "tableid tablename tableno tablenumber tablenum tablecode tbl",
    "round": "roundid roundno roundnumber roundnum gameid gameno gamenumber",
    "time": "timestamp datetime dateandtime roundtime dealtat timeofday starttime ts",
    "date": "rounddate gamedate",
    "dealer": "dealerid dealername dealerno croupier",
    "shoe": "shoeid shoeno shoenumber",
    "seat": "seatid seatno seatnumber seatnum position box",
    "spot": "spotno spotnumber",
    "hand": "handno handnumber handnum handindex",
    "player": "playerid playername playerno patron patronid",
    "bet": "wager betamount betamt wageramount initialbet originalbet mainbet betsize",
    "stake": "finalbet finalwager finalstake",
    "cards": "playercards playerscards playerhand handcards",
    "actions": "action playeractions decisions decision moves",
    "dealer_cards": "dealerscards dealerhand dealershand",
    "net": "netwin netresult netamount playernet winloss netwinloss",
    "payout": "payoutamount returned",
    "insurance": "insurancebet insuranceamount",
    "insurance_net": "insuranceresult insurancewinloss",
    "tip": "tipbet toke tokebet",
    "tip_net": "tokenet",
    "promo": "matchplay coupon",
    "adjustment": "",
    "void": "voidreason",
    "currency": "ccy currencycode",
}
SIDE_BET = re.compile(r"side_(?P<name>.+?)(?P<net>_net)?")


def is_column(name: str) -> bool:
    return name in SYNONYMS or SIDE_BET.fullmatch(name) is not None
