"""One table through a gaming day: who is there, which rounds go wrong, and what is written down."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from ingest.config.casino_file import Posting
from ingest.model.money import from_cents
from ingest.rules.settings import Keys
from pitwatch.simulator.answer_key import AnswerKey, ExpectedFinding, StoryKey
from pitwatch.simulator.chance import pick, seeded
from pitwatch.simulator.clock import HOUR, MINUTE, Clock, GamingDay
from pitwatch.simulator.dealing import Round
from pitwatch.simulator.faults import FAULTS, ORDINARY_SLIPS
from pitwatch.simulator.game import Game
from pitwatch.simulator.irregular import IrregularRound
from pitwatch.simulator.logs import EVENTS, Heading, Log
from pitwatch.simulator.mispays import Favour
from pitwatch.simulator.people import ALWAYS, Dealer, Stay
from pitwatch.simulator.shoe import Shoe
from pitwatch.simulator.tray import Tray

ROUNDS_AN_HOUR = (209, 139, 105, 84, 70, 60, 52)  # with 1 to 7 seats in play (Kilby)
VOIDS = 1 / 2500  # of rounds


class Stint(NamedTuple):
    table: "Table"
    start: int
    end: int
    dealer: Dealer


@dataclass
class Gap:
    """Rounds that are dealt and never logged."""

    rounds: range
    story: StoryKey


class Table:
    def __init__(self, table_id: str, postings: list[Posting], clock: Clock, logs: list[Log], key: AnswerKey) -> None:
        self.id, self.clock, self.logs, self.key = table_id, clock, logs, key
        self.has_events = any(log.name == EVENTS for log in logs)
        self.postings = {0 if p.begins == datetime.min else clock.moment(p.begins): p for p in postings}
        self.chance = seeded(key.seed, f"table {table_id}")
        self.shoe = Shoe(self.chance)
        self.posting: Posting | None = None
        self.now = self.rounds = self.hands = 0
        self.present: list[Stay] = []
        # What stories have done to this table.
        self.other_rules: Keys = {}
        self.missing_cards: tuple[str, ...] = ()
        self.faults_due: list[str] = []
        self.gaps: list[Gap] = []
        self.tray = Tray(table_id, Game(postings[-1].rules).min_bet)

    def posting_at(self, moment: int) -> Posting:
        return self.postings[max((begins for begins in self.postings if begins <= moment), default=0)]

    def deal_day(self, day: GamingDay, stints: list[Stint], stays: list[Stay]) -> None:
        self.posting = None  # new cards every day
        stays = sorted(stays, key=lambda stay: stay.seat)
        spans: list[Stint | Stay] = [*stints, *stays]
        changes = {*day.shifts, *self.postings, *(span.start for span in spans), *(span.end for span in spans)}
        for start, end in pairwise(sorted(changes)):
            if start in day.shifts and self.tray.is_open:
                self.tray.close(self.present)
            seated = [stay for stay in stays if stay.start <= start < stay.end]
            self.now = max(self.now, start)
            if seated and self.now < end:
                self._post_rules()
                if not self.tray.is_open:
                    self.tray.open(day.date, day.shifts[max(begins for begins in day.shifts if begins <= start)])
                self._seat(seated)
                dealer = next(stint.dealer for stint in stints if stint.start <= start < stint.end)
                self._deal_until(end, dealer, seated)
                self.tray.restock()
        if self.tray.is_open:
            self._seat([])
            self.tray.close([])
        self.present = []

    def _post_rules(self) -> None:
        posting = self.posting_at(self.now)
        if posting is not self.posting:
            self.posting, self.is_audited = posting, posting.audit
            self.game = self.posted = Game(posting.rules)
            if self.other_rules:
                self.game = Game(posting.rules.changed(**self.other_rules))
                self.game.offers_even_money &= self.posted.offers_even_money
            self.shoe.load(posting.rules, self.missing_cards)

    def _seat(self, seated: list[Stay]) -> None:
        present = [person for stay in seated for person in (stay, stay.backer) if person]
        for stay in self.present:
            if stay not in present:
                self.tray.see_off(stay)
        for stay in present:
            if stay not in self.present:
                self.tray.welcome(stay, stay.usual_bet(self.game))
        self.present = present

    def _deal_until(self, end: int, dealer: Dealer, seated: list[Stay]) -> None:
        chance = self.chance
        partners = [stay for stay in seated if stay.player is dealer.partner]
        restless = list(dict.fromkeys(stay.player for stay in seated if stay.player.joins != ALWAYS))
        while self.now < end:
            for player in restless:
                player.join_or_sit_out(self.shoe, chance)
            playing = [stay for stay in seated if not stay.player.sits_out]
            if not playing:
                self.now += MINUTE
                continue
            for place, stay in enumerate(playing):
                stay.place = place
            for stay in partners:
                stay.sees_hole_card = self.game.has_hole_card and chance() < dealer.flashes
            self.shoe.to_keep = dealer.keeps if partners and dealer.false_shuffles else 0
            shoe_before = self.shoe.number
            round_, cause = self._next_round(dealer, playing, bool(partners))
            try:
                round_.deal()
            except IndexError:
                if self.shoe.cards:
                    raise
                self.shoe.withdrawn = True  # the cards ran out, so the round is dealt afresh from a new shoe
                continue
            if self.shoe.kept and self.shoe.number != shoe_before:
                self._note_false_shuffle(dealer)
            self.rounds += 1
            pace = HOUR / ROUNDS_AN_HOUR[len(playing) - 1]
            seconds = int(pace * (0.75 + chance() / 2) + 0.5)
            heading = Heading(self.id, self.rounds, self.now, seconds, self.clock.stamp(self.now), dealer.id)
            self._record(heading, round_, dealer, cause)
            self.now += seconds
        for stay in partners:
            stay.sees_hole_card = False

    def _note_false_shuffle(self, dealer: Dealer) -> None:
        dealer.false_shuffles -= 1
        if dealer.partner and dealer.partner.story:
            dealer.partner.story.details["shoes"] += 1

    def _next_round(self, dealer: Dealer, seated: list[Stay], with_partner: bool) -> tuple[Round, str]:
        """The round to deal, and the name of what may go wrong in it."""
        chance = self.chance
        if chance() < dealer.slips * len(seated):
            dealer.distracted = True
        if with_partner and chance() < dealer.favours:
            return Favour(self.game, self.shoe, seated, self.posted, dealer), "collusion"
        if dealer.distracted:
            cause = pick(chance, ORDINARY_SLIPS)
        elif self.faults_due:
            cause = pick(chance, self.faults_due)
        else:
            cause = "void" if chance() < VOIDS else ""
        if cause and self._can_show(cause):
            return FAULTS[cause](self.game, self.shoe, seated, self.posted, dealer), cause
        if self.game is not self.posted:
            return IrregularRound(self.game, self.shoe, seated, self.posted, dealer), ""
        return Round(self.game, self.shoe, seated), ""

    def _can_show(self, fault: str) -> bool:
        unposted_cut = fault == "past-cut-card" and self.game.rules.penetration is None
        needs_events = FAULTS[fault].needs_events or unposted_cut
        return (self.has_events or not needs_events) and not self._gap_at(self.rounds + 1)

    def _gap_at(self, number: int) -> Gap | None:
        return next((gap for gap in self.gaps if number in gap.rounds), None)

    def _record(self, heading: Heading, round_: Round, dealer: Dealer, cause: str) -> None:
        gap = self._gap_at(heading.number) if self.gaps else None
        hands = win = 0
        bettors = [person for stay in round_.seated for person in (stay, stay.backer) if person]
        for stay, spot in zip(round_.seated if round_.void else bettors, round_.spots, strict=True):
            net = 0
            for hand in spot.hands:
                net += hand.net + hand.adjustment
                hands += 1
            for wager in spot.wagers:
                net += wager.net
            win -= net
            stay.take_result(spot, net)
            if stay.chips < spot.bet and stay.end > heading.moment + heading.seconds:
                self.tray.sell_chips(stay, stay.usual_bet(self.game))
            if stay.player.story and not gap:
                stay.player.story.count(len(spot.hands), heading.time, dealer.id)
        self.tray.chips += win
        if gap:
            gap.story.details["missing_rounds"] += 1
            gap.story.details["missing_win"] += from_cents(win)
            self.shoe.trusted = False
            return
        self.hands += hands
        for log in self.logs:
            log.add(heading, round_)
            log.count(hands, win, bool(round_.void))
        if dealer.story:
            dealer.story.count(hands, heading.time, dealer.id)
        if isinstance(round_, IrregularRound):
            self._expect(heading, round_, cause)

    def _expect(self, heading: Heading, round_: IrregularRound, cause: str) -> None:
        if round_.planted and cause != "collusion":
            if round_.dealt_by.distracted:
                round_.dealt_by.distracted = False
            elif cause in self.faults_due:
                self.faults_due.remove(cause)
        for breach in round_.breaches if self.is_audited else ():
            spot = breach.spot
            finding = ExpectedFinding(
                table=self.id,
                round=str(heading.number),
                time=heading.time,
                dealer=heading.dealer,
                code=breach.code,
                seat=spot.seat if spot else None,
                spot=spot.number if spot else None,
                hand=breach.hand,
                player=(spot.player or None) if spot else None,
                wager=breach.wager,
                amount=None if breach.amount is None else from_cents(breach.amount),
                corrected=breach.corrected,
                cause=cause if round_.planted and not breach.of_wrong_rules else "wrong-rules",
                logs=(EVENTS,) if breach.events_only else tuple(log.name for log in self.logs),
            )
            self.key.findings.append(finding)
