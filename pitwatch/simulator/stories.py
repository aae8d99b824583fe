"""Things that happen on a floor, for the detectors to find."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from pydantic import ValidationError

from ingest.errors import PitwatchError
from ingest.model.money import to_cents
from ingest.rules.house_rules import HouseRules
from ingest.rules.settings import Keys
from pitwatch.simulator.chance import between, pick, shuffled
from pitwatch.simulator.crowd import Party
from pitwatch.simulator.faults import FAULTS
from pitwatch.simulator.hands import ACE, TEN, VALUE
from pitwatch.simulator.innocents import CarelessPlayer, Couple, HunchBettor, LuckyWinner, ProgressionBettor, Wanderer
from pitwatch.simulator.people import BY_THE_COUNT, BY_THE_FIRST_CARD, EXPERT, ON_A_SIGNAL, SOUND
from pitwatch.simulator.shoe import deck_of
from pitwatch.simulator.stage import Stage, Story
from pitwatch.simulator.table import Gap

# The rules that a table can get wrong.
WRONG_RULE_KEYS = (
    "blackjack_pays",
    "dealer_hits_soft_17",
    "dealer_wins_ties",
    "double_on",
    "double_after_split",
    "double_any_cards",
    "max_hands",
    "split_by",
    "split_aces",
    "resplit_aces",
)


@dataclass(frozen=True)
class Collusion(Story):
    """A dealer leaves one in so many of a partner's losing bets."""

    one_in: int = 15
    units: int = 3

    def begin(self, stage: Stage) -> None:
        key = stage.begin("collusion", one_in=self.one_in)
        stage.pair(key, units=self.units, hunches=SOUND).favours = 1 / self.one_in


@dataclass(frozen=True)
class ErrorProneDealer(Story):
    slips: float = 10  # in 1,000 hands

    def begin(self, stage: Stage) -> None:
        key = stage.begin("error-prone-dealer", slips=self.slips)
        dealer = stage.dealer(key)
        dealer.slips, dealer.story = self.slips / 1000, key


@dataclass(frozen=True)
class CardCounter(Story):
    """Counts Hi-Lo. Bets one unit up to a true count of 1, and the whole spread from 4."""

    spread: int = 12
    table: str | None = None

    def begin(self, stage: Stage) -> None:
        def can_be_counted(rules: HouseRules) -> bool:
            room = not (rules.min_bet and rules.max_bet) or rules.min_bet * self.spread <= rules.max_bet
            return rules.shuffle == "shoe" and room

        tables = stage.suitable(self.table, can_be_counted, "card-counter")
        key = stage.begin("card-counter", spread=self.spread)
        stage.regular(key, tables, betting=BY_THE_COUNT, spread=self.spread, hunches=EXPERT)


@dataclass(frozen=True)
class HoleCardPlayer(Story):
    """Follows a dealer who flashes the hole card."""

    seen: float = 0.9  # the share of that dealer's hole cards
    units: int = 3

    def begin(self, stage: Stage) -> None:
        stage.suitable(None, lambda rules: rules.hole_card not in ("none", "exposed"), "hole-card-play")
        key = stage.begin("hole-card-play", seen=self.seen)
        stage.pair(key, units=self.units, hunches=EXPERT).flashes = self.seen


@dataclass(frozen=True)
class WrongRules(Story):
    """A table plays other rules than the casino file says."""

    plays: Keys = field(default_factory=lambda: {"blackjack_pays": "6:5"})
    table: str | None = None

    def begin(self, stage: Stage) -> None:
        if unknown := [name for name in self.plays if name not in WRONG_RULE_KEYS]:
            raise PitwatchError(f"a table cannot get {unknown[0]} wrong; choose from {', '.join(WRONG_RULE_KEYS)}")
        try:
            HouseRules(**self.plays)
        except ValidationError as error:
            first = error.errors()[0]
            raise PitwatchError(f"a table cannot play {first['loc'][0]} = {first['input']!r}") from None
        key = stage.begin("wrong-rules", plays=dict(self.plays))
        stage.table(key, self.table, lambda rules: rules.changed(**self.plays) != rules).other_rules |= self.plays


@dataclass(frozen=True)
class ShortShoe(Story):
    """Every shoe at a table lacks a share of its tens or aces."""

    of: Literal["tens", "aces"] = "tens"
    share: float = 0.125
    table: str | None = None

    def begin(self, stage: Stage) -> None:
        key = stage.begin("missing-cards", of=self.of)
        table = stage.table(key, self.table)
        rules = table.posting_at(stage.day.start).rules
        cards = [card for card in deck_of(rules) * rules.decks if VALUE[card] == {"tens": TEN, "aces": ACE}[self.of]]
        table.missing_cards += tuple(shuffled(stage.chance, cards)[: max(1, round(len(cards) * self.share))])
        key.details["cards"] = sorted(table.missing_cards)


@dataclass(frozen=True)
class ShortTray(Story):
    """Chips leave the tray during one shift, so that the ledger disagrees with the hands."""

    amount: Decimal | int = 1500
    table: str | None = None

    def begin(self, stage: Stage) -> None:
        key = stage.begin("ledger-variance", what="short-tray", amount=f"{self.amount:.2f}")
        stage.table(key, self.table).tray.taken_in_play.append((to_cents(Decimal(self.amount)), key))


@dataclass(frozen=True)
class ShortOpener(Story):
    """Chips leave the tray between two shifts, so that an opener is less than the closer before it."""

    amount: Decimal | int = 500
    table: str | None = None

    def begin(self, stage: Stage) -> None:
        key = stage.begin("ledger-variance", what="short-opener", amount=f"{self.amount:.2f}")
        stage.table(key, self.table).tray.taken_overnight.append((to_cents(Decimal(self.amount)), key))


@dataclass(frozen=True)
class LogGap(Story):
    """A run of rounds is dealt and not logged. Their money is still in the tray."""

    rounds: int = 25
    table: str | None = None

    def begin(self, stage: Stage) -> None:
        key = stage.begin("log-gap", missing_rounds=0, missing_win=Decimal("0.00"))
        table = stage.table(key, self.table)
        key.details["first_round"] = first = table.rounds + between(stage.chance, 10, 50)
        table.gaps.append(Gap(range(first, first + self.rounds), key))


@dataclass(frozen=True)
class Slip(Story):
    """A fault is planted so many times, each as soon as the cards and the table's rules allow it."""

    fault: str
    times: int = 1
    table: str | None = None

    def begin(self, stage: Stage) -> None:
        if self.fault not in FAULTS:
            raise PitwatchError(f"there is no fault {self.fault!r}; choose from {', '.join(FAULTS)}")
        key = stage.begin("slip", fault=self.fault, times=self.times)
        logged = [table.id for table in stage.tables if table.has_events and FAULTS[self.fault].needs_events]
        table = stage.table(key, self.table or (pick(stage.chance, logged) if logged else None))
        table.faults_due += [self.fault] * self.times


@dataclass(frozen=True)
class TeamPlay(Story):
    """A spotter bets the minimum and counts. A big player joins at a true count of +3, bets flat, and leaves at 0."""

    units: int = 20  # the big player's bet, in table minimums
    hours: float = 4  # a day
    hands: int | None = None  # the big player's, after which the spotter plays alone
    table: str | None = None

    def begin(self, stage: Stage) -> None:
        tables = stage.suitable(self.table, lambda rules: rules.shuffle == "shoe", "team-play")
        key = stage.begin("team-play")
        big = stage.player(key, units=self.units, hunches=EXPERT, joins=ON_A_SIGNAL, most_hands=self.hands)
        big.sits_out = True
        spotter = stage.extra(hunches=EXPERT)
        key.details["spotter"] = spotter.id
        stage.crowd.parties.append(Party([spotter, big], tables, self.hours))


@dataclass(frozen=True)
class FalseShuffle(Story):
    """A dealer leaves a run of the last shoe unshuffled. A partner bets big when it is about to give a ten or ace."""

    cards: int = 40
    shoes: int = 70  # at most
    spread: int = 40

    def begin(self, stage: Stage) -> None:
        stage.suitable(None, lambda rules: rules.shuffle == "shoe", "false-shuffle")
        key = stage.begin("false-shuffle", cards=self.cards, shoes=0)
        dealer = stage.pair(key, hunches=SOUND, betting=BY_THE_FIRST_CARD, spread=self.spread)
        dealer.keeps, dealer.false_shuffles = self.cards, self.shoes


@dataclass(frozen=True)
class CardForeknowledge(Story):
    """Knows some first cards before they are dealt, and bets big on a ten or an ace."""

    known: float = 0.2  # the share of rounds
    spread: int = 40
    table: str | None = None

    def begin(self, stage: Stage) -> None:
        tables = stage.suitable(self.table, lambda _: True, "card-foreknowledge")
        key = stage.begin("card-foreknowledge", known=self.known)
        stage.regular(key, tables, hunches=SOUND, betting=BY_THE_FIRST_CARD, spread=self.spread, foresight=self.known)


def every_story(days: int) -> tuple[Story, ...]:
    """One of each, with the one-off events in the middle of the period."""
    people = Collusion(), ErrorProneDealer(), CardCounter(), HoleCardPlayer()
    one_offs = ShortTray(from_day=days // 2), ShortOpener(from_day=days // 2), LogGap(from_day=days // 2)
    schemes = TeamPlay(), FalseShuffle(), CardForeknowledge()
    honest = CarelessPlayer(), ProgressionBettor(), LuckyWinner(), Wanderer(), Couple(), HunchBettor()
    return (*people, WrongRules(), ShortShoe(), *one_offs, *schemes, *honest)
