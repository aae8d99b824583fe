"""Takes the rounds of one file, or of several that share none, into the record, each exactly once."""

from collections.abc import Mapping

import numpy as np

from ingest.config.casino_file import CasinoFile
from ingest.config.clock import Clock
from ingest.importing.day_keeper import DayKeeper
from ingest.importing.delivery import PURGED, Account, Conflict, Delivery
from ingest.importing.matching import Twins, find_twins, still_stored
from ingest.importing.revising import Revision, as_json, revised
from ingest.model.columns import Column, Ints, Mask
from ingest.model.moments import day_at
from ingest.model.money import from_cents
from ingest.model.records import Rejection, Round, records_of, rounds_of
from ingest.model.rounds import RoundSet
from ingest.model.verdicts import Settled, Status
from ingest.rounds.judging import Judged, judge_rounds
from ingest.rounds.repeats import plain_repeats
from ingest.rounds.settling import Verdict, verdict_on
from ingest.rounds.unchecked import count_unchecked
from ingest.warehouse.sequence_text import sequence_texts

MERGED_AT_ONCE = 20_000


class RoundIntake:
    def __init__(
        self,
        keeper: DayKeeper,
        casino: CasinoFile,
        accounts: Mapping[int, Account],
        said: Delivery,
        leave_before: int = 0,
    ) -> None:
        """`accounts` go by import. Rounds with versions numbered below `leave_before` are left alone."""
        self.keeper, self.casino, self.accounts, self.said = keeper, casino, accounts, said
        self.clock, self.store, self.leave_before = Clock(casino.casino), keeper.store, leave_before
        self.first_version = keeper.writer.next_version
        self.met_twins, self.first_kept = (
            False,
            self.store.value("SELECT max(before_day) - DATE '1970-01-01' FROM purges"),
        )

    def take(self, judged: Judged, verdict: Verdict | None = None) -> None:
        """`verdict` saves work if it was made ahead, and none of the rounds turns out to be known."""
        if not len(judged.rounds):
            return
        days, source = self.clock.gaming_days(judged.times), judged.rounds.heads.source
        if self.first_kept and (purged := days < self.first_kept).any():
            for head, hands in records_of(judged.rounds.where(purged)):
                self.accounts[head.source].rejections.append(Rejection.of(head, hands, hands[0], PURGED))
            self.take(judge_rounds(judged.rounds.where(~purged), self.casino))
            return
        for number, account in self.accounts.items():
            if len(own := days[source == number]):
                account.receipt.covers(day_at(own.min()), day_at(own.max()))
        if self.leave_before and (left := still_stored(self.store, judged, self.leave_before)).any():
            self.take(judge_rounds(judged.rounds.where(~left), self.casino))
            return
        twins = None
        if self.keeper.may_hold(judged.rounds, days, self.first_version):
            twins = find_twins(self.store, judged, self.first_version, self.said.correcting)
        self.met_twins = twins is not None
        if twins:
            self._meet(twins, judged.netted.take(twins.places))
            if len(twins.places) == len(judged.rounds):
                return
            fresh = np.setdiff1d(np.arange(len(judged.rounds)), twins.places)
            judged, verdict = judge_rounds(judged.netted.take(fresh), self.casino), None
        rounds, whole = judged.rounds, ~judged.incomplete
        self._count(rounds.heads.source, rounds=whole, hands=np.diff(rounds.first_hand) * whole)
        self._write(verdict or verdict_on(judged, self.clock), rounds.heads.source, _lines(rounds))

    def _count(self, by: Column, **counts: Column) -> None:
        """Adds each round's counts to the receipt of its import. `lines_stored` means `lines.stored`."""
        imports, own = (by[:1], 0 * by) if len(self.accounts) == 1 else np.unique(by, return_inverse=True)
        for name, values in counts.items():
            for number, total in zip(imports.tolist(), np.bincount(own, values).tolist(), strict=True):
                receipt = self.accounts[number].receipt
                holder, name_there = (receipt.lines, name[6:]) if name.startswith("lines_") else (receipt, name)
                setattr(holder, name_there, getattr(holder, name_there) + int(total))

    def _write(self, verdict: Verdict, by: Column, lines: Ints, lineage: Column = 0) -> None:
        waiting, settled = verdict.judged.incomplete, verdict.settled
        found = np.bincount([finding.round for finding in verdict.findings], minlength=len(by))
        self._count(by, pending=waiting, lines_pending=lines * waiting, lines_stored=lines * ~waiting, findings=found)
        count_unchecked(verdict.judged, by, {number: account.unchecked for number, account in self.accounts.items()})
        for finding in verdict.findings:
            if finding.code == "unsettled-wager":
                self.accounts[by[finding.round]].receipt.unsettled += from_cents(finding.amount or 0)
        keys = np.column_stack([by, settled.rounds.heads.table, settled.placings.gaming_day])
        for number, table, day in keys[np.append(True, np.diff(keys, axis=0).any(axis=1))].tolist():
            self.accounts[number].table_days.add((settled.rounds.names.labels[table] or "", day_at(day)))
        lineage = settled.placings.lineage + lineage
        self.keeper.write(verdict._replace(settled=settled.with_placings(by_import=by, lineage=lineage)))

    def _meet(self, twins: Twins, arriving: RoundSet) -> None:
        by, lines, stored = arriving.heads.source, _lines(arriving), twins.stored
        # A correction takes the file's time. Otherwise only a run of rounds under another clock is a conflict.
        retimed = twins.shift != 0 if self.said.correcting else twins.moved
        left_alone = stored.placings.version < self.leave_before
        done = (plain_repeats(stored.rounds, arriving) & ~retimed) | left_alone
        self._count(by, known=np.ones(len(by)))
        self._count_repeats(stored, by, lines, done)
        rest = np.flatnonzero(~done)
        for start in range(0, len(rest), MERGED_AT_ONCE):
            some = rest[start : start + MERGED_AT_ONCE]
            self._revise(stored.take(some), arriving.take(some), retimed[some])

    def _count_repeats(self, stored: Settled, by: Column, lines: Ints, which: Mask) -> None:
        waiting = stored.placings.status == Status.PENDING.value
        counted, held = which & ~waiting, which & waiting
        self._count(by, duplicates=counted, pending=held, lines_duplicate=lines * counted, lines_pending=lines * held)

    def _revise(self, stored: Settled, arriving: RoundSet, retimed: Mask) -> None:
        by, lines, said = arriving.heads.source, _lines(arriving), self.said
        offered = records_of(arriving)
        pairs = zip(records_of(stored.rounds), offered, retimed.tolist(), strict=True)
        revisions = [revised(*pair, said.replacing) for pair in pairs]
        differing = np.array([bool(each.differences) for each in revisions])
        extending = np.array([each.extended for each in revisions]) & ~differing
        self._count_repeats(stored, by, lines, ~differing & ~extending)
        texts = sequence_texts(arriving).to_pylist() if differing.any() else []
        if not said.correcting:
            for place in np.flatnonzero(differing).tolist():
                round_id = stored.rounds.heads.round_id[place]
                self._note_conflict(stored, place, offered[place], texts[place], revisions[place], round_id)
            self._count(by, conflicts=differing, lines_conflict=lines * differing)
        chosen, judged = self._sound(np.flatnonzero(extending | (differing & said.correcting)), revisions, offered)
        for (head, _), revision in zip(offered, revisions, strict=True):
            if said.correcting and revision.kept:
                self.accounts[head.source].kept.append(f"{head.table} round {head.round}: {', '.join(revision.kept)}")
        if not len(chosen):
            return
        for place, round_id in zip(chosen.tolist(), judged.rounds.heads.round_id.tolist(), strict=True):
            if differing[place]:
                self._note_conflict(stored, place, offered[place], texts[place], revisions[place], round_id)
        stored = stored.take(chosen)
        lineage = stored.lineages
        self._count_revised(stored, lineage, judged, by[chosen], differing[chosen])
        self.keeper.supersede(stored)
        self._write(verdict_on(judged, self.clock), by[chosen], lines[chosen], lineage)

    def _sound(self, chosen: Ints, revisions: list[Revision], offered: list[Round]) -> tuple[Ints, Judged]:
        """Those of the chosen revisions that can be judged. The rest are rejected."""
        rounds = rounds_of([revisions[place].round for place in chosen], self.store.names)
        # A corrected round gets the id that it would have had in the first place.
        judged = judge_rounds(rounds.with_ids() if self.said.correcting else rounds, self.casino)
        if not judged.unsound.any():
            return chosen, judged
        for place, rejection in zip(chosen[judged.unsound], judged.rejections(judged.unsound), strict=True):
            head, hands = offered[place]
            reason = f"with what is already stored of this round, {rejection.reason}"
            self.accounts[head.source].rejections.append(Rejection.of(head, hands, hands[0], reason))
        return chosen[~judged.unsound], judge_rounds(judged.rounds.where(~judged.unsound), self.casino)

    def _count_revised(self, stored: Settled, lineage: Ints, judged: Judged, by: Column, corrected: Mask) -> None:
        """A round is new once, when it is first whole, even if more rows later hold it up for a while."""
        had, has, whole = np.diff(stored.rounds.first_hand), np.diff(judged.rounds.first_hand), ~judged.incomplete
        for place in np.flatnonzero(stored.placings.status == Status.PENDING.value).tolist():
            had[place] = stored.placings.lineage[place] and self.store.value(
                """SELECT count(*) FROM hand_versions WHERE gaming_day = $day AND version = (
                       SELECT max(version) FROM round_versions
                       WHERE gaming_day = $day AND coalesce(lineage, version) = $lineage AND status <> 'pending'
                         AND coalesce(by_import, 0) NOT IN (SELECT import_id FROM withdrawals))""",
                {"day": day_at(stored.placings.gaming_day[place]), "lineage": int(lineage[place])},
            )
        self._count(
            by,
            rounds=whole & (had == 0),
            hands=np.maximum(has - had, 0) * whole,
            duplicates=whole & ~corrected & (has == had),  # with no new hand, it only fills in a detail
            corrected=corrected,
            extended=whole & (had > 0) & ~corrected,
        )

    def _note_conflict(
        self, stored: Settled, place: int, offered: Round, sequence: str | None, revision: Revision, round_id: int
    ) -> None:
        head, shift = offered.head, stored.rounds.names.labels[stored.placings.shift[place]]
        where = head.sheet, head.line, int(round_id), head.table or "", head.round
        day, why = day_at(stored.placings.gaming_day[place]), "; ".join(revision.differences)
        self.accounts[head.source].conflicts.append(
            Conflict(*where, day, shift, why, self.said.correcting, as_json(offered, sequence))
        )


def _lines(rounds: RoundSet) -> Ints:
    """How many of its file's lines each round accounts for."""
    return rounds.sum_by_round(rounds.entries.span)
