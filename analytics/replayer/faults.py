"""Which step of a round each finding is about, and which house rules bear on it."""

from typing import TypedDict

from analytics.casino import Casino
from analytics.replayer.felt import Felt, Mark, Place
from analytics.replayer.records import Held, SeatedHand, Step
from analytics.rounds.findings import StoredFinding
from analytics.rounds.shoes import dealt_around
from ingest.model.cards import encode_cards
from ingest.model.hands import side_key
from ingest.rounds.judging import Judged
from ingest.rounds.shoe_checks import IMPOSSIBLE_CARD, as_dealt, follow
from ingest.rules.house_rules import HouseRules
from ingest.rules.line_words import side_bet_in_words
from ingest.rules.shoes import counts_towards
from ingest.rules.wording.plain_words import Rule, describe

_TOPICS = {
    "Dealer": ("dealer-overdrew", "dealer-stood-early", "dealer-needless-draw", "tie"),
    "Hole card": ("missed-peek", "deal-order"),
    "Switching": ("illegal-switch", "switched"),
    "Hitting": ("illegal-hit", "charlie", "twenty-one"),
    "Doubling": ("illegal-double", "rescue", "free-double"),
    "Splitting": ("illegal-split", "split"),
    "Surrender": ("illegal-surrender", "surrender"),
    "Insurance": ("illegal-insurance", "late-insurance", "insurance"),
    "Order of play": ("out-of-turn",),
    "Limits": ("bet-outside-limits",),
    "Shoe": ("impossible-card", "past-cut-card", "no-burn"),
    "Blackjack": ("blackjack",),
    "Rounding": ("blackjack", "surrender", "bonus"),
    "Bonuses": ("bonus",),
}
_PAYOUTS = {
    "live": "The higher total wins, and pays even money on its whole stake. 21 after a split is not a blackjack.",
    "bust": "A hand that busts loses its whole stake, even if the dealer busts too.",
    "even-money": "Even money pays 1:1, whatever the dealer then turns over.",
    "free": "House money wins like a bet, and costs nothing when it loses.",
}
_ACTIONS = {
    "illegal-double": ("double",),
    "illegal-surrender": ("surrender", "cash-out"),
    "illegal-switch": ("switch",),
}


class PostedRule(TypedDict):
    topic: str
    words: str


def card_too_many(casino: Casino, judged: Judged) -> int | None:
    """The count that went over in one round's shoe, as ShoeVerdicts gives it."""
    round_id = int(judged.rounds.heads.round_id[0])
    around = dealt_around(casino, round_id)
    dealt = around.dealt if around else as_dealt(judged)
    over = (each for each in follow(dealt).breaches if each.code == IMPOSSIBLE_CARD)
    return next((each.seen for each in over if dealt.round_id[each.round] == round_id), None)


def _steps(places: list[Place], *marks: Mark) -> list[int]:
    return [place.marks[mark] for place in places for mark in marks if mark in place.marks]


class Faults:
    def __init__(
        self, steps: list[Step], felt: Felt, hands: list[SeatedHand], dealer: Held, rules: HouseRules, over: int | None
    ) -> None:
        """`over` comes from `card_too_many`."""
        self._felt, self._dealer, self._rules, self._over, self._last = felt, dealer, rules, over, len(steps) - 1
        self._hands: dict[tuple[int | None, int | None], SeatedHand] = {(h["seat"], h["hand"]): h for h in hands}
        self._posted = describe(rules)
        self._raised: dict[tuple[str, int | None, int | None], int] = {}
        for number, step in enumerate(steps):
            for move in step["moves"]:
                if fault := move.get("fault"):
                    self._raised.setdefault((fault, None, None), number)
                    self._raised.setdefault((fault, move["seat"], move["spot"]), number)

    def rules_at_issue(self, finding: StoredFinding) -> list[PostedRule]:
        """The table's own rules that the finding turns on, in plain words."""
        hand, matters, rules = self._hands.get((finding["seat"], finding["hand"])), {finding["code"]}, self._rules
        wager = finding["wager"] or "main"
        if finding["code"] in ("overpaid", "underpaid", "wrong-result"):
            if wager not in ("main", "tip", "insurance"):
                sides = (
                    side_bet_in_words(*side) for side in rules.side_bets.items() if side_key(side[0]) == side_key(wager)
                )
                return [PostedRule(topic="Side bets", words=words) for words in sides]
            matters = {"insurance"} if wager == "insurance" or not hand else self._bearing_on_pay(hand)
        elif finding["code"] == "illegal-hit" and (finding["seat"], 2) in self._hands:
            matters.add("split")
        posted = [rule for rule in self._posted if matters & set(_TOPICS.get(rule.topic, ()))]
        payouts = Rule("Payouts", " ".join(words for name, words in _PAYOUTS.items() if name in matters))
        return [PostedRule(topic=topic, words=words) for topic, words in (*posted, payouts) if words]

    def _bearing_on_pay(self, hand: SeatedHand) -> set[str]:
        rules, live = self._rules, hand["ending"] == "live"
        pushed_by_22 = rules.dealer_22 == "pushes" and self._dealer["total"] == "22"
        matters = {
            hand["ending"]: True,
            "tie": live and (rules.dealer_wins_ties or pushed_by_22),
            "free": bool(hand["free"]),
            "switched": hand["switched"] and hand["total"] == "21",
        }
        return {name for name, bears in matters.items() if bears}

    def step_of(self, finding: StoredFinding) -> int:
        """An event log names the step for faults of timing. A finding about the whole round goes on the first."""
        raised = self._raised.get((finding["code"], finding["seat"], finding["spot"]))
        return raised if raised is not None else [*self._candidates(finding), self._last if finding["wager"] else 0][0]

    def _candidates(self, finding: StoredFinding) -> list[int]:
        """The steps that could show it, best first."""
        felt, dealer, hand = self._felt, self._dealer, self._hands.get((finding["seat"], finding["hand"]))
        spot, seat = finding["spot"], felt.seats.get(finding["seat"] or 0, [])
        own, everyone = [felt.place(finding["seat"], finding["hand"])], [p for ps in felt.seats.values() for p in ps]
        match finding["code"]:
            case "overpaid" | "underpaid" | "wrong-result":
                return _steps(own + seat, ("settle", finding["wager"] or "main", spot))
            case "unexplained-adjustment":
                return _steps(own + seat, ("settle", "adjustment", spot))
            case "misdeal":
                last = [step for mark, step in own[0].marks.items() if mark[0] in ("card", "action")]
                return sorted(last, reverse=True) or [min(1, self._last)]
            case "illegal-hit":
                return _steps(own, ("card", hand["counted"] if hand else None))
            case "illegal-double" | "illegal-surrender" | "illegal-switch":
                return _steps(own, *(("action", action) for action in _ACTIONS[finding["code"]]))
            case "illegal-split":
                return sorted(_steps(seat, ("action", "split")), reverse=True)
            case "illegal-insurance":
                return _steps(seat, ("bet", "insurance", spot), ("action", "even-money"))
            case "bet-outside-limits":
                return _steps(seat, ("bet", "main", spot))
            case "dealer-overdrew":
                return _steps([felt.dealer], ("card", dealer["counted"]))
            case "dealer-stood-early":
                return _steps([felt.dealer], ("card", len(dealer["cards"]) - 1))
            case "dealer-needless-draw":
                return _steps([felt.dealer], ("card", 2))
            case "missed-peek":
                return sorted(_steps(everyone, ("played",)))
            case "impossible-card" if self._over:
                cards = [card for place in (*everyone, felt.dealer) for card in place.cards if not card["face_down"]]
                alike = (card["since"] for card in cards if counts_towards(encode_cards(card["card"])[0], self._over))
                return sorted(alike, reverse=True)
        return []
