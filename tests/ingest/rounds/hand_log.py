"""Hand logs written as a few values for each row."""

import csv
import io
from datetime import timedelta

from tests.ingest.logs.events.smart_table import START

# 19 beats 17, with no suits, so that it can be dealt many times from one deck.
WON = {"seat": 1, "bet": 10, "cards": "T 9", "actions": "stand", "dealer_cards": "T 7", "net": 10}


def rows(*hands):
    """Rounds are a minute apart."""
    listed = []
    for hand in hands:
        number = hand.get("round", 1)
        time = (START + timedelta(minutes=number - 1)).isoformat()
        listed.append({"table": "BJ01", "round": number, "time": time, "dealer": "D1"} | WON | hand)
    text = io.StringIO()
    writer = csv.DictWriter(text, {name: None for hand in listed for name in hand}, lineterminator="\n")
    writer.writeheader()
    writer.writerows(listed)
    return text.getvalue()
