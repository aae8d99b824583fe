"""Finds the one different rule that explains a table's findings, so that they are held against nobody."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ingest.config.spelling import settings
from ingest.infer.rules.games import GAME, game_of
from ingest.infer.rules.play import Mask, Play
from ingest.infer.rules.questions import ALLOWANCES, PROCEDURES, Question
from ingest.infer.rules.shoes import cards_per_shoe, fewest_decks, impossible_cards
from ingest.infer.rules.trial import Weighing, part_of, rejudged, trials_by_table
from ingest.model.columns import Column, Ints, offsets_of, taken
from ingest.rounds.findings import Finding, findings_of
from ingest.rounds.judging import Judged
from ingest.rounds.shoe_checks import as_dealt
from ingest.rules.settings import Keys
from ingest.rules.wording.plain_words import summary

LEAST_ROUNDS = 3
SAMPLE_ROUNDS = 100  # of those with findings, and again of those without


@dataclass(frozen=True)
class WrongRule:
    table: str
    keys: Keys  # what the table really plays
    posted: str  # what the casino file says, as it spells it
    finding_ids: frozenset[str]  # the findings that vanish under `keys`
    rounds: int  # that fit only `keys`
    contrary: int  # that fit only the posted rule; estimated from a sample where many bear on it

    @property
    def setting(self) -> str:
        return " and ".join(settings({"like": game} if (game := game_of(self.keys)) else self.keys))

    @property
    def merit(self) -> float:
        """A whole game must explain plainly more than one of its rules does."""
        return len(self.finding_ids) * (0.8 if game_of(self.keys) else 1)

    @property
    def message(self) -> str:
        return (
            f"{f'Table {self.table}' if self.table else 'The table'} plays {self.setting}, but the casino file says "
            f"{self.posted}. {self.rounds:,} rounds fit only that rule, and {self.contrary:,} only the posted one."
        )


class Found(NamedTuple):
    """Findings in columns. None needs its sentence, which is most of the cost of one."""

    round: Ints  # its place in the rounds that were judged
    id: Column
    code: Column
    player: Column  # its number; 0 for none

    @classmethod
    def of(cls, judged: Judged, found: Sequence[Finding]) -> "Found":
        return cls(
            np.array([finding.round for finding in found], np.int64),
            np.array([finding.id for finding in found], object),
            np.array([finding.code for finding in found], object),
            judged.rounds.names.players.numbers(finding.player for finding in found),
        )


def wrong_rules(judged: Judged, found: Sequence[Finding] | Found, share: float = 0) -> list[WrongRule]:
    """The rule that explains most comes first, and no finding is in two.

    A rule is tried only if it could explain more than `share` of all the findings.
    """
    found = found if isinstance(found, Found) else Found.of(judged, found)
    if len(found.id) < LEAST_ROUNDS:
        return []
    inquiry = _Inquiry(judged, found, share)
    rules: list[WrongRule] = []
    explained: set[str] = set()
    for rule in sorted([*inquiry.of_play(), *inquiry.of_shoes()], key=lambda rule: -rule.merit):
        if len(own := rule.finding_ids - explained) >= max(LEAST_ROUNDS, len(rule.finding_ids) / 2):
            rules.append(WrongRule(rule.table, rule.keys, rule.posted, own, rule.rounds, rule.contrary))
            explained |= own
    return rules


class _Inquiry:
    """Each table is weighed by itself, but all are judged together: a call of the engine costs more than its rounds."""

    def __init__(self, judged: Judged, found: Found, share: float) -> None:
        self.judged, self.found, self.least = judged, found, share * len(found.id)
        self.findings = np.bincount(found.round, minlength=len(judged.rounds))
        self.tables = judged.rounds.heads.table
        self.hands = np.bincount(self.tables, np.diff(judged.rounds.first_hand))

    @cached_property
    def _by_table(self) -> Ints:
        """The rounds, in the order that samples take them: their ids are hashes, so the lowest are a fair sample."""
        return np.lexsort((self.judged.rounds.heads.round_id, self.tables))

    @cached_property
    def _play(self) -> Play:
        return Play(self.judged)

    @cached_property
    def _of_play(self) -> Mask:
        """The findings that are not of a shoe."""
        return (self.found.code != "impossible-card") & (self.found.code != "past-cut-card")

    def _at(self, tables: Collection[int]) -> Mask:
        chosen = np.zeros(len(self.hands), bool)
        chosen[list(tables)] = True
        return chosen.take(self.tables)

    def of_play(self) -> Iterator[WrongRule]:
        # Only the rounds with findings are looked at first, so that a large and honest log costs next to nothing.
        flagged = np.flatnonzero(self.findings)
        if 2 * len(flagged) > len(self.findings):
            flagged, play = np.arange(len(self.findings)), self._play
        else:
            play = Play(part_of(self.judged, flagged))
        for question in (*PROCEDURES, *ALLOWANCES, GAME):
            bearing = np.zeros(len(self.findings), bool)
            bearing[flagged[question.bears_on(play) & play.sound]] = True
            if self.findings[bearing].sum() > self.least:
                yield from self._ask(question, bearing & (self.findings > 0))

    def _ask(self, question: Question, flagged: Mask) -> Iterator[WrongRule]:
        least = np.maximum(LEAST_ROUNDS, question.least_use * self.hands)
        enough = np.flatnonzero(np.bincount(self.tables[flagged], minlength=len(least)) >= least)
        # Does another value clear enough of a table's flagged rounds to be worth a look at the rest?
        promising = [
            table
            for table, trial in self._trials(question, enough.tolist(), flagged).items()
            if any(trial.fit_only(answer, trial.standing) >= least[table] for answer in trial.answers[1:])
        ]
        if not promising:
            return
        others = question.bears_on(self._play) & self._play.sound & ~flagged
        chosen: dict[str, tuple[Keys, dict[int, int]]] = {}
        for table, trial in self._trials(question, promising, flagged, others).items():
            if (best := trial.best(LEAST_ROUNDS, int(self.hands[table]))).keys:
                chosen.setdefault(repr(best.keys), (best.keys, {}))[1][table] = trial.fit_only(trial.standing, best)
        for keys, contrary in chosen.values():
            cleared = self._cleared(flagged & self._at(contrary), keys)
            at = self.tables[self.found.round[cleared]]
            for table in contrary:
                if len(own := cleared[at == table]) and not self._one_person_accounts_for(own, table):
                    yield self._rule(keys, own, contrary[table])

    def _trials(self, question: Question, tables: Sequence[int], *groups: Mask) -> dict[int, Weighing]:
        """On a sample of each group of rounds at each table."""
        if not tables:
            return {}
        wanted, samples, weights = self._at(tables), [], []
        for group in groups:
            rounds = self._by_table[(group & wanted).take(self._by_table)]
            at = self.tables[rounds]
            sizes = np.bincount(at)
            kept = np.arange(len(rounds)) - offsets_of(sizes)[at] < SAMPLE_ROUNDS
            samples.append(rounds[kept])
            weights.append(np.maximum(sizes / SAMPLE_ROUNDS, 1)[at[kept]])
        rounds = np.concatenate(samples)
        order = np.lexsort((rounds, self.tables[rounds]))
        return trials_by_table(question, part_of(self.judged, rounds[order]), np.concatenate(weights)[order])

    def _cleared(self, flagged: Mask, keys: Keys) -> Ints:
        """The findings on these rounds that vanish under the keys."""
        left = {finding.id for finding in findings_of(rejudged(part_of(self.judged, np.flatnonzero(flagged)), keys))}
        # An event log's order of play has findings of its own, which judging again neither finds nor clears.
        of_events = self.judged.rounds.from_events
        if (flagged & of_events).any():
            of_rules = {
                finding.id for finding in findings_of(part_of(self.judged, np.flatnonzero(flagged & of_events)))
            }
            left |= set(self.found.id[(flagged & of_events)[self.found.round]]) - of_rules
        among = np.flatnonzero(flagged.take(self.found.round) & self._of_play)
        return among.compress([name not in left for name in self.found.id[among]])

    def _one_person_accounts_for(self, cleared: Ints, table: int) -> bool:
        """A habit of one dealer, or a favour to one player, is no house rule."""
        rounds, places = self.judged.rounds, np.unique(self.found.round[cleared])
        dealer, own = _commonest(rounds.heads.dealer[places])
        if own < 0.9 * len(places):
            return False
        here = self.tables == table
        if _no_accident((rounds.heads.dealer[here] == dealer).mean(), own):
            return True
        player, own = _commonest(self.found.player[cleared])
        if not player or own < 0.9 * len(cleared):
            return False
        return _no_accident((rounds.entries.player[here[rounds.round_of_hand]] == player).mean(), len(places))

    def of_shoes(self) -> Iterator[WrongRule]:
        impossible = np.flatnonzero(self.found.code == "impossible-card")
        if len(impossible) <= max(self.least, LEAST_ROUNDS - 1):
            return
        at, all_dealt = self.tables[self.found.round[impossible]], as_dealt(self.judged)
        for table in np.flatnonzero(np.bincount(at) >= LEAST_ROUNDS):
            own, dealt = impossible[at == table], taken(all_dealt, np.flatnonzero(self.tables == table))
            shoes = len(cards_per_shoe(dealt))
            # Too few decks in the casino file trips nearly every shoe. A few shoes with extra cards are a real alarm.
            if not shoes or len(own) < 0.6 * shoes:
                continue
            decks = fewest_decks(dealt)
            if decks in (3, 5, 7):  # no table deals these, so cards were added
                continue
            keys: Keys = {"decks": decks} if decks else {"shuffle": "continuous"}
            left = impossible_cards(dealt, decks=decks) if decks else impossible_cards(dealt, continuous=1)
            round_ids = self.judged.rounds.heads.round_id[self.found.round[own]].tolist()
            if len(cleared := own[[round_id not in left for round_id in round_ids]]):
                yield self._rule(keys, cleared, 0)

    def _rule(self, keys: Keys, cleared: Ints, contrary: int) -> WrongRule:
        batch, places = self.judged.batch, np.unique(self.found.round[cleared])
        posted = batch.rule_sets[batch.rounds.rule_set[places[-1]]]
        return WrongRule(
            self.judged.rounds.names.labels[self.tables[places[-1]]] or "",
            keys,
            summary(posted) if game_of(keys) else " and ".join(settings({key: getattr(posted, key) for key in keys})),
            frozenset(self.found.id[cleared]),
            len(places),
            contrary,
        )


def _commonest(values: Column) -> tuple[int, int]:
    distinct, times = np.unique(values, return_counts=True)
    return int(distinct[times.argmax()]), int(times.max())


def _no_accident(share: float, times: int) -> bool:
    """Whether someone with this share of the play would seldom get every one of so many by chance."""
    return bool(share**times < 0.05)
