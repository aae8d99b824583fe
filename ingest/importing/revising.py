"""Decides what a round that is already stored becomes when a file gives it again."""

import json
from datetime import timedelta, timezone
from typing import NamedTuple

from ingest.model.cards import Action
from ingest.model.moments import moment_at
from ingest.model.records import Hand, Head, Round
from ingest.rounds.merging import left_out, merge
from ingest.rounds.tidying import RECORDED, spelled_cards


class Revision(NamedTuple):
    round: Round  # as it would be, if the file is taken at its word
    differences: list[str]  # where the file contradicts what is stored
    extended: bool  # the file records something more
    kept: list[str]  # what the file leaves out, and the round keeps


def revised(stored: Round, offered: Round, retimed: bool, replacing: bool) -> Revision:
    round_, differences, extended = merge(stored, offered)
    absent = left_out(stored, offered)
    if retimed:
        differences.insert(0, f"time was {_time(stored.head)}, now {_time(offered.head)}")
        clock = {name: getattr(offered.head, name) for name in ("written", "utc_offset", "timed")}
        round_ = round_._replace(head=round_.head._replace(**clock))
    if not replacing:
        return Revision(round_, differences, extended, absent)
    differences += [f"{what} is gone" for what in absent]
    if not differences and (merge(offered, stored).extended or stored.head.lacks != offered.head.lacks):
        differences.append("the file records less of it")
    return Revision(offered, differences, extended, [])


def _time(head: Head) -> str:
    moment = moment_at(head.written)
    if head.utc_offset is not None:
        moment = moment.replace(tzinfo=timezone(timedelta(seconds=head.utc_offset)))
    return moment.isoformat(" ") if head.timed else str(moment.date())


def as_json(offered: Round, sequence: str | None) -> str:
    """The whole of a version that was not taken, for the record. `sequence` is its events as they are stored."""
    head = _recorded(offered.head, tuple(name for name in Head._fields if name != "round_id"))
    if sequence:
        head["sequence"] = sequence
    hands = [_recorded(hand, ("seat", "spot", "hand", *RECORDED, "line")) for hand in offered.hands]
    return json.dumps(head | {"hands": hands}, default=str)


def _recorded(record: Head | Hand, names: tuple[str, ...]) -> dict[str, object]:
    values = {name: value for name in names if (value := getattr(record, name)) is not None}
    for name in values.keys() & {"cards", "dealer_cards"}:
        values[name] = spelled_cards(values[name])
    if "actions" in values:
        values["actions"] = " ".join(Action(each).name.lower().replace("_", "-") for each in values["actions"])
    return values
