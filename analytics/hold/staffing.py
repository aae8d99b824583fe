"""When to open or close a table, or raise its minimum, and what that is worth after the dealer's cost."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import count, groupby
from statistics import fmean
from typing import TypedDict

from analytics.casino import Casino
from analytics.hold.alerted import WITHOUT_SUSPECTS, without_suspects
from analytics.hold.assumptions import USUAL, Assumptions, Estimate, to_the_cent
from analytics.hold.limits import barred_bets, least_bets
from analytics.hold.pace import Pace, PaceRow, floor_pace
from analytics.hold.slices import BAND, WEEKDAYS
from analytics.hold.table_moves import Hour, Moves
from analytics.scope import Scope
from ingest.errors import PitwatchError
from ingest.model.money import from_cents, to_cents
from ingest.warehouse.stored import stored_rule_sets

ACTIONS = {"open": "Open another table", "close": "Close a table", "raise": "Raise the minimum"}
_STEPS = (100, 150, 250, 500)  # the usual minimums are these, times a power of ten


class Advice(TypedDict):
    """One action over a run of hours. Money is what it adds in one such stretch, and so in a week."""

    pit: str | None
    rules: str
    weekday: str
    from_hour: int
    to_hour: int  # not included
    action: str
    minimum: Decimal | None  # the new one
    tables: float
    seats_filled: float
    value: Decimal
    low: Decimal
    high: Decimal


ADVICE_FIELDS = tuple(Advice.__annotations__)


class Game(TypedDict):
    """Tables that players can move between: those of one pit with the same rules and limits."""

    pit: str | None
    rules: str
    minimum: Decimal
    next_minimum: Decimal | None
    expected_per_hand: Decimal
    second_table_from: int | None  # the fewest players for whom two tables earn more than one; None if it never pays


class Staffing(TypedDict):
    headline: str
    advice: list[Advice]  # what gains over the whole of its range, best first
    hours: list[Advice]  # every action in every hour, whether it pays or not
    games: list[Game]
    pace: list[PaceRow]
    assumes: list[str]


def staffing(casino: Casino, scope: Scope, assumed: Assumptions = USUAL) -> Staffing:
    if scope.dealer or scope.player:
        raise PitwatchError("tables are opened and closed for everyone at them; leave out the dealer and the player")
    with casino.one_look():
        pace, hours = floor_pace(casino, scope), _hours(casino, scope)
        games = _games(casino, scope, hours, pace, assumed)
        limits = {key[1]: (to_cents(least), None) for key, game in games.items() if (least := game["next_minimum"])}
        barred = barred_bets(casino, scope, limits, "pit, rule_set, gaming_day, hour(time)")
        first_hour = casino.file.casino.gaming_day_starts.hour
    moves = Moves(pace, max((hour.most_seats for hour in hours), default=0), barred)
    alike = defaultdict(list)
    for hour in hours:
        alike[hour.pit or "", hour.rule_set, hour.gaming_day.weekday(), (hour.hour - first_hour) % 24].append(hour)
    choices = [_choices(days, games[days[0][:2]], moves, assumed) for _, days in sorted(alike.items())]
    advice = sorted(
        _runs([max(sure, key=lambda row: row["value"]) for rows in choices if (sure := _sure(rows, moves.capacity))]),
        key=lambda row: -row["value"],
    )
    return Staffing(
        headline=_headline(advice, bool(hours)),
        advice=advice,
        hours=[row for rows in choices for row in rows],
        games=list(games.values()),
        pace=list(pace.rows),
        assumes=_assumes(assumed, pace, moves.capacity) if hours else [],
    )


def _hours(casino: Casino, scope: Scope) -> list[Hour]:
    where, parameters = scope.where()
    return casino.store.records(
        Hour,
        f"""SELECT pit, rule_set, gaming_day, hour(hour) AS hour, count(DISTINCT "table") AS tables,
                   sum(seconds) AS seconds, sum(seats * seconds) / sum(seconds) AS seats, max(seats) AS most_seats,
                   sum(seats * rounds) AS hands, sum(theoretical + mistakes) AS expected,
                   sum(edge * judged_bet + mistakes) AS of_main_bets
            FROM {without_suspects(casino, scope, ["hour"])}
            JOIN (SELECT rule_set, edge FROM rule_sets) USING (rule_set)
            WHERE {where} AND hour IS NOT NULL AND seconds > 0 AND seats > 0 AND judged_bet > 0
            GROUP BY pit, rule_set, gaming_day, hour(hour) ORDER BY ALL""",
        parameters,
    )


def _games(
    casino: Casino, scope: Scope, hours: Sequence[Hour], pace: Pace, assumed: Assumptions
) -> dict[tuple[str | None, int], Game]:
    games, rule_sets = {}, stored_rule_sets(casino.store)
    for (pit, rule_set), own in groupby(hours, lambda hour: hour[:2]):
        rules, played = rule_sets[rule_set].rules, list(own)
        least = to_cents(rules.min_bet) if rules.min_bet else casino.once(least_bets, scope)[rule_set]
        following = from_cents(
            next(step * 10**power for power in count() for step in _STEPS if step * 10**power > least)
        )
        a_hand = sum(hour.expected for hour in played) / sum(hour.hands for hour in played)
        gains = {
            seats: a_hand * seats * 3600 / pace.seconds(seats) * (assumed.played(pace.ratio(seats, seats / 2)) - 1)
            for seats in range(2, len(pace.rows) + 1)
        }
        games[pit, rule_set] = Game(
            pit=pit,
            rules=rule_sets[rule_set].name,
            minimum=from_cents(least),
            next_minimum=None if rules.max_bet and following > rules.max_bet else following,
            expected_per_hand=to_the_cent(a_hand),
            second_table_from=next(
                (seats for seats, gain in gains.items() if gain > to_cents(assumed.dealer_cost)), None
            ),
        )
    return games


def _estimate(days: Sequence[Hour], price: Callable[[Hour, Assumptions], float], assumed: Assumptions) -> Estimate:
    """The average over the days. The range is widened by how far those days differ."""
    value, low, high = assumed.ranged(lambda each: fmean(price(day, each) for day in days), guessed=False)
    squares = sum((price(day, assumed) - value) ** 2 for day in days)
    doubt = BAND * (squares / max(len(days) - 1, 1) / len(days)) ** 0.5
    return Estimate(value, low - doubt, high + doubt)


def _choices(days: Sequence[Hour], game: Game, moves: Moves, assumed: Assumptions) -> list[Advice]:
    """Each action, for one hour of the week."""
    actions = {"open": moves.opening, "close": moves.closing} | (
        {"raise": moves.raising} if game["next_minimum"] else {}
    )
    estimates = {action: _estimate(days, price, assumed) for action, price in actions.items()}
    return [
        Advice(
            pit=game["pit"],
            rules=game["rules"],
            weekday=WEEKDAYS[days[0].gaming_day.weekday()],
            from_hour=days[0].hour,
            to_hour=(days[0].hour + 1) % 24,
            action=action,
            minimum=game["next_minimum"] if action == "raise" else None,
            tables=fmean(day.tables for day in days),
            seats_filled=fmean(day.seats for day in days),
            value=to_the_cent(value),
            low=to_the_cent(low),
            high=to_the_cent(high),
        )
        for action, (value, low, high) in estimates.items()
    ]


def _sure(choices: Sequence[Advice], capacity: int) -> list[Advice]:
    return [
        row for row in choices if row["low"] > 0 and (row["action"] != "raise" or 2 * row["seats_filled"] >= capacity)
    ]


def _runs(hours: Sequence[Advice]) -> Iterator[Advice]:
    """Hours that follow each other with the same advice, as one."""
    runs: list[list[Advice]] = []
    for row in hours:
        last = runs[-1][-1] if runs else None
        if last and _subject(last) == _subject(row) and last["to_hour"] == row["from_hour"]:
            runs[-1].append(row)
        else:
            runs.append([row])
    for run in runs:
        yield {
            **run[0],
            "to_hour": run[-1]["to_hour"],
            "tables": fmean(row["tables"] for row in run),
            "seats_filled": fmean(row["seats_filled"] for row in run),
            "value": sum((row["value"] for row in run), Decimal(0)),
            "low": sum((row["low"] for row in run), Decimal(0)),
            "high": sum((row["high"] for row in run), Decimal(0)),
        }


def _subject(row: Advice) -> tuple[object, ...]:
    return row["pit"], row["rules"], row["weekday"], row["action"], row["minimum"]


def _headline(advice: Sequence[Advice], timed: bool) -> str:
    if not timed:
        return "There are no timed, judged rounds here, so opening and closing tables cannot be priced."
    if not advice:
        return "No change to the tables or their minimums gains over the whole of its range."
    value, low, high = map(sum, zip(*((row["value"], row["low"], row["high"]) for row in advice), strict=True))
    return f"These changes would add about {value:,} a week (from {low:,} to {high:,}), after the dealers' cost."


def _assumes(assumed: Assumptions, pace: Pace, capacity: int) -> list[str]:
    return [
        f"An open table costs {assumed.dealer_cost:,} an hour, and seats {capacity}, the most seen. {pace.in_words()}",
        f"Win is what the rules and the players' skill should bring. Luck plays no part. {WITHOUT_SUSPECTS}",
        "Players spread evenly over the tables of one pit, rules and limits. Closing the last of those loses its play.",
        assumed.of_walking_away("those whose table closes or whose bet a new minimum bars"),
        assumed.of_extra_play(),
        "A log cannot know who found no seat, or which tables stood open and empty, so neither is counted.",
        "The range also allows for how the same hour differed from week to week.",
        "Only what gains over the whole range is advised, and a higher minimum only where half the seats are filled.",
    ]
