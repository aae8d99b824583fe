"""Makes one round of two versions of it, and says where they contradict each other."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

from ingest.model.cards import TEN, UNKNOWN, Action, could_be, suit_of
from ingest.model.hands import side_key
from ingest.model.marks import Result
from ingest.model.money import OWN_CURRENCY, Tender
from ingest.model.records import Hand, Head, Round, SideWager
from ingest.rounds.event_versions import Told, sequence_of_both
from ingest.rounds.tidying import RECORDED, SHARED, by_spot, content, spelled_cards, splits

R = TypeVar("R", Head, Hand)
_DIFFER: Any = object()


class Merged(NamedTuple):
    round: Round
    differences: list[str]  # where the two versions contradict each other
    extended: bool  # the second records something that the first does not


def merge(first: Round, second: Round) -> Merged:
    """Both versions as one. Where they contradict each other, the result has the second's value."""
    differences: list[str] = []
    if first.head.sequence or second.head.sequence:
        head, hands = _merge_with_events(first, second, differences)
    else:
        head, hands = _merge_rows(first, second, differences)
    extended = head != first.head or list(map(content, hands)) != list(map(content, first.hands))
    return Merged(Round(head, hands), differences, extended)


def left_out(first: Round, second: Round) -> list[str]:
    """What the first version records and the second does not, such as "seat 4" or "seat 2 insurance"."""
    gone = [name for name in ("dealer", "shoe", "void") if getattr(first.head, name) and not getattr(second.head, name)]
    theirs = by_spot(second.hands)
    for place, hands in by_spot(first.hands).items():
        label, others = _label(*place), theirs.get(place, [])
        if len(others) < len(hands):
            gone.append(f"{label}{' hand ' + str(len(hands)) if others else ''}")
        for hand, other in zip(hands, others, strict=False):
            names = ("player", "stake", "insurance", "tip", "promo", "adjustment", "result", "free")
            gone += [f"{label} {name}" for name in names if getattr(hand, name) and getattr(other, name) is None]
            made = {side_key(side.name) for side in other.side_bets or ()}
            gone += [
                f"{label} side bet {side.name}" for side in hand.side_bets or () if side_key(side.name) not in made
            ]
    return list(dict.fromkeys(gone))


def _label(seat: int, spot: int) -> str:
    return f"seat {seat}" + (f" spot {spot}" if spot > 1 else "")


def _merge_rows(first: Round, second: Round, differences: list[str]) -> Round:
    head = _combined(first.head, second.head, SHARED, "", differences)
    spots, offered = by_spot(first.hands), by_spot(second.hands)
    for seat, spot in sorted(spots | offered):
        old, new, label = spots.get((seat, spot), []), offered.get((seat, spot), []), _label(seat, spot)
        if spot > 1:
            spots[seat, spot] = _merge_behind(old, new, spots.get((seat, 1), []), label, differences)
        else:
            spots[seat, spot] = _merge_spot(old, new, label, differences)
    return Round(head, [hand for spot in sorted(spots) for hand in spots[spot]])


def _merge_behind(
    old: list[Hand], new: list[Hand], seated: list[Hand], label: str, differences: list[str]
) -> list[Hand]:
    """The seat decides, whatever a row behind it says."""
    if old:
        new = [row._replace(actions=None) if _has_twin(row, old) else row for row in new]
    ours, theirs = _as_seated(old, seated), _as_seated(new, seated)
    if ours is not None and theirs is not None:
        return _merge_spot(ours, theirs, label, differences, lined_up=True)
    seat_is_unfinished = not seated or splits(seated) >= len(seated)
    if seat_is_unfinished and old and not any(row.numbered or _has_twin(row, old) for row in new):
        return old + [row._replace(hand=old[-1].hand + row.hand) for row in new]
    return _merge_spot(old, new, label, differences)


def _as_seated(rows: list[Hand], seated: list[Hand]) -> list[Hand] | None:
    """Rows behind a split seat, numbered by their cards. None if the cards cannot tell, or need not."""
    numbers = {hand.cards: hand.hand for hand in seated}
    if not 1 < len(numbers) == len(seated) or any(row.numbered or row.cards not in numbers for row in rows):
        return None
    return sorted((row._replace(hand=numbers[row.cards]) for row in rows), key=lambda row: row.hand)


def _has_twin(row: Hand, held: list[Hand]) -> bool:
    if row.numbered and held[0].numbered:
        return any(other.hand == row.hand for other in held)
    return any(_agreed("cards", other.cards, row.cards) is not _DIFFER and other.splits == row.splits for other in held)


def _merge_with_events(first: Round, second: Round, differences: list[str]) -> Round:
    """An event log that stopped sooner says nothing that the other version lacks, so its rows give way."""
    old, new = Told.of(first.head), Told.of(second.head)
    if old.gives_way_to(new):
        head, hands = _in_place_of(first, second, old.pending)
    elif new.gives_way_to(old):
        head, hands = first.head._replace(shoe=first.head.shoe or second.head.shoe), first.hands
    else:
        head, hands = _merge_rows(*_with_one_up_card(first, second), differences)
        if not differences and old.contradicts(new):
            differences.append("the events are not the same, or not in the same order")
    return Round(head._replace(sequence=sequence_of_both(old, new, head.source, bool(differences))), hands)


def _in_place_of(shorter: Round, fuller: Round, was_pending: bool) -> Round:
    """What only a hand log added to the shorter version is kept."""
    shared = {name: value for name in SHARED if (value := getattr(fuller.head, name)) or was_pending}
    head = shorter.head._replace(**shared)._replace(shoe=fuller.head.shoe or shorter.head.shoe)
    hands = {} if was_pending else {(row.seat, row.spot, row.hand): row for row in shorter.hands}
    for row in fuller.hands:
        before = hands.get(key := (row.seat, row.spot, row.hand), row)
        hands[key] = before._replace(**{name: value for name in RECORDED if (value := getattr(row, name)) is not None})
    return Round(head, [hands[key] for key in sorted(hands)])


def _with_one_up_card(first: Round, second: Round) -> tuple[Round, Round]:
    """An event log gives the dealer's cards as they were dealt, which may be hole card first."""
    if _agreed("dealer_cards", first.head.dealer_cards, second.head.dealer_cards) is not _DIFFER:
        return first, second
    events, other = (second, first) if second.head.sequence else (first, second)
    cards = events.head.dealer_cards
    turned = Round(events.head._replace(dealer_cards=cards[1::-1] + cards[2:]), events.hands)
    if _agreed("dealer_cards", turned.head.dealer_cards, other.head.dealer_cards) is _DIFFER:
        return first, second
    return (first, turned) if events is second else (turned, second)


def _merge_spot(
    old: list[Hand], new: list[Hand], label: str, differences: list[str], lined_up: bool = False
) -> list[Hand]:
    if not (old and new):
        return old or new
    lone, fuller = sorted((old, new), key=len)
    if len(lone) == 1 < len(fuller) and _sums_up(lone[0], fuller):
        return fuller
    if not (lined_up or (old[0].numbered and new[0].numbered)):
        old, new = _lined_up(old, new)
    hands = {row.hand: row for row in old}
    if _same_sum(old, new):
        new = [row._replace(net=hands[row.hand].net if _all_netted(old) else row.net) for row in new]
        hands = {number: row._replace(net=None) for number, row in hands.items()}
    before = len(differences)
    for row in new:
        where = f"{label} hand {row.hand} " if len(old) + len(new) > 2 else f"{label} "
        twin = hands.get(row.hand)
        hands[row.hand] = _combined(twin, row, RECORDED, where, differences) if twin else row
    contradicted = len(differences) > before
    if contradicted and len(new) < len(old) and not splits(new) and new[0].hand == 1:
        return new  # by the second version, the seat never split
    return [hands[number] for number in sorted(hands)]


def _sums_up(row: Hand, hands: list[Hand]) -> bool:
    """Whether a back-bettor's one row, which does not show if a split was followed, is these hands as a sum."""
    total = hands[0]._replace(net=sum(hand.net or 0 for hand in hands))
    agrees = all(_agreed(name, getattr(row, name), getattr(total, name)) is not _DIFFER for name in RECORDED)
    return row.spot > 1 and row.actions is None and agrees


def _all_netted(rows: list[Hand]) -> bool:
    return all(row.net is not None for row in rows)


def _same_sum(old: list[Hand], new: list[Hand]) -> bool:
    """One version gives a split seat's result as a sum, and the other hand by hand."""
    same_hands = [row.hand for row in old] == [row.hand for row in new]
    sums = {sum(row.net or 0 for row in rows) for rows in (old, new)}
    return same_hands and _all_netted(old) != _all_netted(new) and len(sums) == 1


def _lined_up(old: list[Hand], new: list[Hand]) -> tuple[list[Hand], list[Hand]]:
    """With no hand numbers to go by, pair hands by their cards, and take the rest as more hands of a split."""
    free, numbers = list(old), {}
    in_part = splits(old) + splits(new) > 0 and not len(old) == len(new) > 1
    for place, row in enumerate(new):
        twins = [other for other in free if _agreed("cards", other.cards, row.cards) is not _DIFFER]
        if in_part:  # two hands of a split may have the same cards, and only the word `split` to tell them apart
            twins = [other for other in twins if _same_play(other, row, whole=max(len(old), len(new)) > 1)]
        if twins:
            twin = next((other for other in twins if content(other) == content(row)), twins[0])
            free.remove(twin)
            numbers[place] = twin.hand
    strangers = [row for place, row in enumerate(new) if place not in numbers]
    total = len(old) + len(strangers)
    both_begin_it = splits(old[:1]) and splits(new[:1]) and len(old) > 1 and len(new) > 1
    if strangers and not both_begin_it and splits([*old, *strangers]) + 1 >= total:
        if splits(strangers) and not splits(old):  # the later hands arrived first
            old = [row._replace(hand=row.hand + len(strangers)) for row in old]
            numbers = {place: number + len(strangers) for place, number in numbers.items()}
        spare = [number for number in range(1, total + 1) if number not in {row.hand for row in old}]
    else:
        spare = [row.hand for row in free] + list(range(old[-1].hand + 1, old[-1].hand + total))
    lined = [row._replace(hand=numbers.get(place) or spare.pop(0)) for place, row in enumerate(new)]
    return old, sorted(lined, key=lambda row: row.hand)


def _same_play(old: Hand, new: Hand, whole: bool) -> bool:
    """Once a version has several of the seat's rows, its `split` words are optional, as in any log."""
    if old.actions is None or new.actions is None:
        return True
    return _agreed("actions", old.actions, new.actions) is not _DIFFER and (whole or old.splits == new.splits)


def _combined(old: R, new: R, names: Iterable[str], where: str, differences: list[str]) -> R:
    """A contradicted row takes the new one's file and line too."""
    values, before = {}, len(differences)
    for name in names:
        values[name] = _agreed(name, getattr(old, name), getattr(new, name))
        if values[name] is _DIFFER:
            differences.append(f"{where}{name} was {_shown(old, name)}, now {_shown(new, name)}")
            values[name] = getattr(new, name)
    if len(differences) > before:
        values |= {"source": new.source, "sheet": new.sheet, "line": new.line}
    return old._replace(**values)


def _shown(record: Head | Hand, name: str) -> str:
    value, tender = getattr(record, name), getattr(record, "currency", None)
    spell = (tender.denomination if tender else OWN_CURRENCY).spell
    if name == "currency":
        return value.code if value else "the casino's own"
    if name == "actions":
        return repr(" ".join(Action(action).name.lower().replace("_", "-") for action in value))
    if name.endswith(("cards", "card")):
        return repr(spelled_cards(value if isinstance(value, bytes) else bytes([value])))
    if name == "side_bets":
        return ", ".join(
            f"{name} {spell(bet)} netting {'?' if net is None else spell(net)}" for name, bet, net in value
        )
    if name == "result":
        return Result(value).word
    return spell(value) if isinstance(value, int) else repr(value)


def _agreed(name: str, old: Any, new: Any) -> Any:
    """The fuller of two values that do not contradict each other, or else _DIFFER."""
    if name == "currency":  # an amount is converted once, so another rate for it is no contradiction
        return old if _code(old) == _code(new) else _DIFFER
    if old == new or new is None or (name == "bet" and not new):
        return old
    if old is None or (name == "bet" and not old):
        return new
    if name in ("cards", "dealer_cards"):
        return _fuller_cards(old, new, up_card_will_do=name == "dealer_cards")
    if name == "actions":  # split words and a closing stand are optional
        plays = [each.removesuffix(bytes([Action.STAND])).replace(bytes([Action.SPLIT]), b"") for each in (old, new)]
        return old if plays[0] == plays[1] else _DIFFER
    return _all_side_bets(old, new) if name == "side_bets" else _DIFFER


def _code(tender: Tender | None) -> object:
    return tender and tender.denomination


def _all_side_bets(old: tuple[SideWager, ...], new: tuple[SideWager, ...]) -> Any:
    sides = {side_key(side.name): side for side in old}
    for side in new:
        twin = sides.get(side_key(side.name), side)
        both = SideWager(twin.name, _agreed("amount", twin.bet, side.bet), _agreed("amount", twin.net, side.net))
        if _DIFFER in both:
            return _DIFFER
        sides[side_key(side.name)] = both
    return tuple(sorted(sides.values()))


def _fuller_cards(old: bytes, new: bytes, up_card_will_do: bool) -> Any:
    if len(old) != len(new) and min(len(old), len(new)) > up_card_will_do:
        return _DIFFER
    cards = bytearray(max(old, new, key=len))
    for place, pair in enumerate(zip(old, new, strict=False)):
        vague, full = sorted(pair, key=lambda card: (suit_of(card) > 0, card != UNKNOWN, card != TEN))
        if not could_be(vague, full):
            return _DIFFER
        cards[place] = full
    return bytes(cards)
