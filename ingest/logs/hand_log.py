"""Turns a hand log's text cells into numbers, each distinct cell once. A bad cell becomes its row's problem."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from ingest.logs.heads import read_heads
from ingest.logs.layouts.columns import SIDE_BET
from ingest.logs.layouts.dialect import Dialect
from ingest.logs.layouts.sheets import Sheet
from ingest.logs.limits import MAX_SPOT
from ingest.logs.tenders import Amounts
from ingest.logs.values.cards import read_cards
from ingest.logs.values.empty import is_empty
from ingest.logs.values.notation import NOT_BLACKJACK, read_labels, read_position
from ingest.model.arrow import numbers
from ingest.model.cards import Action
from ingest.model.columns import NONE, Column, Ints, filled, members, offsets_of, owners
from ingest.model.hands import Entries, Hands, Noted, SideWagers
from ingest.model.names import Names
from ingest.model.rounds import Heads, RoundSet
from ingest.model.tables import encoded_actions, encoded_cards


def read_hands(sheet: Sheet, dialect: Dialect, source: int, names: Names) -> RoundSet:
    """Each run of rows that agree on their round's columns is given as a round. `source` marks them as this file's."""
    count, labels = len(sheet.lines), names.labels
    heads, first_hand, unread = read_heads(sheet, dialect, source, names)
    amounts = Amounts(sheet, dialect, names, heads, first_hand)
    result = "net" if "net" in sheet.columns else "payout"
    hands = {
        "seat": _cells(sheet, "seat", read_position, np.int8(0)),
        "spot": _cells(sheet, "spot", partial(read_position, most=MAX_SPOT), np.int16(1)),
        "hand": _cells(sheet, "hand", read_position, np.int8(0)),
        **{name: amounts.wagers(name, 0) for name in ("bet", "stake", "promo")},
        "net": amounts.nets(result, NONE) if result == "net" else amounts.wagers(result, NONE),
        "is_payout": result in sheet.columns and result == "payout",
        "free": amounts.wagers("free", NONE),
        "result": _cells(sheet, "result", dialect.read_result, np.int8(0)),
        "unchecked": _cells(sheet, "unchecked", lambda text: int(not is_empty(text)), np.int8(0)),
        "currency": amounts.tenders,
    }
    for name in ("insurance", "tip"):
        hands[name], hands[f"{name}_net"] = _wager_and_net(sheet, name, amounts)
    entries = {
        "player": _players(sheet, names),
        "adjustment": amounts.nets("adjustment", 0),
        "noted": _noted(sheet, hands["hand"]),
        "source": source,
        "sheet": labels.number(sheet.worksheet),
        "line": sheet.lines,
        "span": sheet.spans,
    }
    sides = _side_bets(sheet, amounts, names)
    play, heads = _play(sheet, dialect, names, heads, first_hand, unread)
    played = filled(Hands, count, **hands, **play)
    _require(sheet, played, np.repeat(heads.void, np.diff(first_hand)))
    entered = filled(Entries, count, **entries)
    entered.problem[list(sheet.problems)] = labels.numbers(sheet.problems.values())
    return RoundSet(names, heads, first_hand, played, entered, sides, None)


def _cells(sheet: Sheet, name: str, read: Callable[[str], int | None], empty: np.integer) -> Column:
    if name not in sheet.columns:
        return np.full(len(sheet.lines), empty)
    values = numbers(sheet.distinct(name, read, pa.from_numpy_dtype(empty.dtype)), empty.item())
    return values.take(numbers(sheet.columns[name].indices))


def _players(sheet: Sheet, names: Names) -> Column:
    if "player" not in sheet.columns:
        return 0
    players, causes = read_labels(sheet.columns["player"].dictionary, optional=True)
    sheet.blame_values("player", causes)
    return names.players.numbered(players).take(numbers(sheet.columns["player"].indices))


def _noted(sheet: Sheet, hand: Column) -> Column:
    """An empty cell records that there was no such wager; a missing column records nothing."""
    has: list[str] = [name for name in ("insurance", "tip", "promo", "adjustment") if name in sheet.columns]
    has += ["seat_actions"] if _actions_column(sheet) == "seat_actions" else []
    return (hand > 0) * np.int8(Noted.HAND_NUMBER) | np.int8(sum(Noted[name.upper()] for name in has))


def _actions_column(sheet: Sheet) -> str:
    return "seat_actions" if "seat_actions" in sheet.columns and "actions" not in sheet.columns else "actions"


def _play(
    sheet: Sheet, dialect: Dialect, names: Names, heads: Heads, first_hand: Ints, unread: dict[int, str]
) -> tuple[dict[str, Column], Heads]:
    """Cards and actions. Where nothing is judged, one that cannot be read must not keep the money from counting."""
    apart, column, count = replace(sheet, problems=unread), _actions_column(sheet), len(sheet.lines)
    cards, causes = read_cards(sheet.columns["cards"].dictionary)
    apart.blame_values("cards", causes)
    play = _spread(sheet, "cards", "cards", *encoded_cards(cards))
    if column in sheet.columns:
        actions = apart.distinct(column, dialect.actions.read, pa.string())
        if actions.null_count:  # a double among the known words still says how much of a payout was stake
            actions = apart.distinct(column, partial(dialect.actions.read, skip_unknown=True), pa.string())
        play |= _spread(sheet, column, "actions", *encoded_actions(actions))
    else:
        play |= {"actions_at": np.arange(count + 1), "actions": Action.NOT_LOGGED.value}
    if not unread:
        return play, heads
    excused = (heads.void != 0) | np.isin(heads.table, names.labels.numbers(dialect.casino.other_games))
    round_of_row, doubt = owners(first_hand), heads.doubt.copy()
    for row, cause in unread.items():
        if excused[round_of_row[row]]:
            doubt[round_of_row[row]] = names.labels.number(NOT_BLACKJACK)
        else:
            sheet.problems.setdefault(row, cause)
    return play, heads._replace(doubt=doubt)


def _spread(sheet: Sheet, column: str, field: str, at: Ints, items: Column) -> dict[str, Column]:
    """From the items of each distinct cell, those of each row."""
    places, offsets = members(at, numbers(sheet.columns[column].indices))
    return {f"{field}_at": offsets, field: items.take(places)}


def _wager_and_net(sheet: Sheet, name: str, amounts: Amounts) -> tuple[Ints, Ints]:
    wager, net = amounts.wagers(name, 0), amounts.nets(f"{name}_net", NONE)
    if len(unstaked := np.flatnonzero((net != NONE) & (wager == 0))):
        for row in unstaked[net[unstaked] != 0].tolist():
            sheet.problems.setdefault(row, f"{name}_net has an amount, but there is no {name} bet")
        net[unstaked] = NONE
    return wager, net


def _side_bets(sheet: Sheet, amounts: Amounts, names: Names) -> SideWagers:
    sides = sorted({found["name"] for column in sheet.columns if (found := SIDE_BET.fullmatch(column))})
    if not sides:
        return filled(SideWagers, len(sheet.lines))
    bets, nets = zip(*(_wager_and_net(sheet, f"side_{name}", amounts) for name in sides), strict=True)
    made = [np.flatnonzero(bet) for bet in bets]
    rows = np.concatenate(made)
    order = np.argsort(rows, kind="stable")
    bet, net = (np.concatenate(list(map(np.take, column, made)))[order] for column in (bets, nets))
    name = np.repeat(names.labels.numbers(sides), list(map(len, made)))[order]
    return SideWagers(offsets_of(np.bincount(rows, minlength=len(sheet.lines))), name, bet, net)


def _require(sheet: Sheet, hands: Hands, void: Column) -> None:
    """Only a void round, or a hand with a result and no money, may have no bet."""
    moneyless = (hands.result != 0) & (hands.net == NONE)
    no_wager = (hands.bet == 0) & (hands.promo == 0) & (void == 0) & ~moneyless
    for rows, cause in ((hands.seat == 0, "seat is empty"), (no_wager, "bet is empty or zero")):
        for row in np.flatnonzero(rows).tolist():
            sheet.problems.setdefault(row, cause)
