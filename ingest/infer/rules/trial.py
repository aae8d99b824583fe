"""Judges the same rounds again under other rules, with the one engine, and weighs which fit better."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
from pydantic import ValidationError

from ingest.infer.rules.play import Play
from ingest.infer.rules.questions import Question
from ingest.model.columns import Column, Ints, members, offsets_of, taken
from ingest.model.rounds import RoundSet
from ingest.rounds.judging import Judged
from ingest.rules.batch import Batch, SideBets, Verdicts
from ingest.rules.engine import judge
from ingest.rules.rulebook import paytable_numbers
from ingest.rules.settings import Keys


class Answer(NamedTuple):
    keys: Keys  # empty for the rules as they stand
    faults: Column  # how much is wrong with each round under them


def rejudged(judged: Judged, keys: Keys) -> Judged:
    if not keys:
        return judged
    batch = judged.batch._replace(rule_sets=[rules.changed(**keys) for rules in judged.batch.rule_sets])
    return replace(judged, batch=batch, verdicts=judge(batch))


def part_of(judged: Judged, rounds: Column) -> Judged:
    """Some of the rounds, with the verdicts that they have. No rule that is tried bears on an event log's order."""
    rounds = np.asarray(rounds, np.int64)
    rows, first_hand = members(judged.rounds.first_hand, rounds)
    batch, verdicts = judged.batch, judged.verdicts
    used, rule_set = np.unique(batch.rounds.rule_set[rounds], return_inverse=True)
    sides, side_bets = _side_bets_of(batch, rounds, first_hand, used.tolist())
    part = Batch(
        taken(batch.rounds, rounds)._replace(first_hand=first_hand, rule_set=rule_set),
        taken(batch.hands, rows),
        side_bets,
        [batch.rule_sets[number] for number in used],
        batch.currencies,
    )
    return replace(
        judged,
        rounds=judged.rounds.take(rounds),
        times=taken(judged.times, rounds),
        postings=[judged.postings[number] for number in used],
        batch=part,
        verdicts=Verdicts(
            taken(verdicts.rounds, rounds), taken(verdicts.hands, rows), taken(verdicts.side_bets, sides)
        ),
        side_names=[judged.side_names[side] for side in sides.tolist()],
        order=None,
    )


def _side_bets_of(batch: Batch, rounds: Ints, first_hand: Ints, used: list[int]) -> tuple[Ints, SideBets]:
    """Their places in the whole batch, and the bets as numbered in a part that has only the rule sets `used`."""
    sides, starts = members(offsets_of(np.bincount(batch.side_bets.round, minlength=len(batch.rounds.judged))), rounds)
    bets, round_ = taken(batch.side_bets, sides), np.repeat(np.arange(len(rounds)), np.diff(starts))
    before = paytable_numbers(batch.rule_sets)
    renumbered = np.full(len(before) + 1, -1)  # the spare last place is for a bet with no paytable
    for (rule_set, name), number in paytable_numbers([batch.rule_sets[number] for number in used]).items():
        renumbered[before[used[rule_set], name]] = number
    hand = bets.hand - batch.rounds.first_hand[bets.round] + first_hand[round_]
    return sides, bets._replace(
        round=round_.astype(bets.round.dtype), hand=hand.astype(bets.hand.dtype), paytable=renumbered[bets.paytable]
    )


def sample(rounds: RoundSet, among: Column, most: int) -> Column:
    """Round ids are hashes, so the lowest are a fair sample, and the same one whatever the order of the rows."""
    among = np.flatnonzero(among)
    return np.sort(among[np.argsort(rounds.heads.round_id[among])[:most]])


class Weighing:
    """How some rounds of one table fit each answer. The first is the rules as they stand."""

    def __init__(self, question: Question, answers: list[Answer], weights: Column) -> None:
        self.question, self.answers, self.standing, self.weights = question, answers, answers[0], weights

    def fit_only(self, answer: Answer, other: Answer) -> int:
        """How many rounds fit one answer better than the other."""
        return round(float(self.weights[answer.faults < other.faults].sum()))

    def best(self, least_rounds: int, hands: int) -> Answer:
        """The standing rules hold until another answer is plainly better. `hands` counts all the table's."""
        best, least = self.standing, max(least_rounds, self.question.least_use * hands)
        for answer in self.answers:
            better, worse = self.fit_only(answer, best), self.fit_only(best, answer)
            enough = least if best is self.standing else least_rounds
            if better >= enough and better >= self.question.agreement * (better + worse):
                best = answer
        return best


class Trial(Weighing):
    """One question put to some rounds of one table. Each round stands for `weights` of them."""

    def __init__(self, question: Question, judged: Judged, weights: Column = 1) -> None:
        self.judged, self.play = judged, Play(judged)
        tried = (_answer(question, self.play, keys) for keys in ({}, *question.answers(self.play)))
        super().__init__(question, list(filter(None, tried)), np.broadcast_to(weights, len(judged.rounds)))


def _answer(question: Question, play: Play, keys: Keys) -> Answer | None:
    """None if the keys change nothing, or cannot go with the other rules."""
    if keys and all(getattr(rules, key) == keys[key] for rules in play.judged.batch.rule_sets for key in keys):
        return None
    try:
        judged = rejudged(play.judged, keys)
    except ValidationError:  # such as a minimum bet above the maximum
        return None
    hands = judged.verdicts.hands
    of_hands = np.bitwise_count(hands.faults).astype(np.int64) + (hands.error != 0) + (hands.tip_error != 0)
    faults = judged.rounds.sum_by_round(of_hands) + np.bitwise_count(judged.verdicts.rounds.faults)
    if question.speaks_against:
        for number, rules in enumerate(judged.batch.rule_sets):
            faults += question.speaks_against(play, dict(rules)) & (judged.batch.rounds.rule_set == number)
    return Answer(keys, faults)


class _PlayOfPart:
    """Stands in for the `Play` of some rounds, which is made only if a question's answers look at it."""

    def __init__(self, judged: Judged, rounds: Ints) -> None:
        self._make = cache(lambda: Play(part_of(judged, rounds)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._make(), name)


def trials_by_table(question: Question, judged: Judged, weights: Column) -> dict[int, Weighing]:
    """What a `Trial` of each table gives. Tables with the same rules are judged together, once for each answer."""
    tables, rule_set = judged.rounds.heads.table, judged.batch.rounds.rule_set
    own = {
        int(tables[rounds[0]]): rounds
        for rounds in np.split(np.arange(len(tables)), np.flatnonzero(np.diff(tables)) + 1)
    }
    asked = {table: [{}, *question.answers(cast(Play, _PlayOfPart(judged, rounds)))] for table, rounds in own.items()}
    alike: dict[tuple[str, bytes], tuple[Keys, list[int]]] = {}
    for table, answers in asked.items():
        played = np.unique(rule_set[own[table]]).tobytes()
        for name, keys in {repr(keys): keys for keys in answers}.items():
            alike.setdefault((name, played), (keys, []))[1].append(table)

    @cache
    def play_at(some: tuple[int, ...]) -> Play:
        return Play(
            judged if len(some) == len(own) else part_of(judged, np.concatenate([own[table] for table in some]))
        )

    faults: dict[tuple[int, str], Ints] = {}
    for (name, _), (keys, some) in alike.items():
        if answer := _answer(question, play_at(tuple(some)), keys):
            ends = np.cumsum([len(own[table]) for table in some[:-1]], dtype=int)
            faults |= {(table, name): part for table, part in zip(some, np.split(answer.faults, ends), strict=True)}
    return {
        table: Weighing(
            question,
            [Answer(keys, faults[table, repr(keys)]) for keys in answers if (table, repr(keys)) in faults],
            weights[own[table]],
        )
        for table, answers in asked.items()
    }
