"""One table's play, and what it should win under other rules. Money is cents."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from analytics.casino import Casino
from analytics.hold.alerted import without_suspects
from analytics.hold.assumptions import GUESS_DOUBT, Assumptions
from analytics.hold.limits import Barred, Limits, barred_bets
from analytics.hold.pace import Pace, floor_pace
from analytics.hold.shuffles import Seen, Shuffling, shuffles_seen, shuffling
from analytics.hold.slices import OWN_WAGERS
from analytics.scope import Scope
from ingest.model.money import to_cents
from ingest.rounds.odds_cache import cached_odds, cached_side_odds
from ingest.rules.house_rules import ODDS_KEYS, HouseRules
from ingest.warehouse.stored import rules_from

USUAL_SIDE_BET_SHARE = 0.05
_LIMITS, _SHUFFLING = ("min_bet", "max_bet"), ("shuffle", "penetration")


class Played(NamedTuple):
    table: str
    rule_set: int
    name: str
    edge: float
    bet: int  # the judged main bets
    mistakes: int
    rounds: int
    seats: int  # summed over the rounds
    seconds: float


class Floor:
    """What the trials need from the database. Each part is read only if a change calls for it."""

    def __init__(self, casino: Casino, scope: Scope) -> None:
        self.casino, self.scope, self.store = casino, scope, casino.store
        self.where, self.parameters = scope.where()
        self.played = self.store.records(
            Played,
            f"""SELECT "table", rule_set, name, edge, bet, mistakes, rounds, seats, seconds FROM (
                    SELECT "table", rule_set, sum(judged_bet) AS bet, sum(rounds) AS rounds, sum(seconds) AS seconds,
                           sum(mistakes) AS mistakes, sum({"rounds" if scope.player else "seats"}) AS seats
                    FROM {without_suspects(casino, scope)} WHERE {self.where} AND judged_bet > 0 GROUP BY ALL
                ) JOIN rule_sets USING (rule_set) ORDER BY "table", name, rule_set""",
            self.parameters,
        )
        used = {played.rule_set for played in self.played}
        stored = self.store.execute("SELECT rule_set, rules FROM rule_sets").fetchall()
        self.rules = {number: rules_from(text) for number, text in stored if number in used}
        self.barred: dict[tuple[object, ...], Barred] = {}

    def read_for(self, new_rules: Mapping[int, HouseRules]) -> None:
        limits = {number: _tighter(self.rules[number], new_rules[number]) for number in self.rules.keys() & new_rules}
        limits = {number: pair for number, pair in limits.items() if any(pair)}
        self.barred = barred_bets(self.casino, self.scope, limits, '"table", rule_set')

    @cached_property
    def pace(self) -> Pace:
        return floor_pace(self.casino, self.scope)

    @cached_property
    def shuffles(self) -> dict[tuple[str, int], Seen]:
        return shuffles_seen(self.casino, self.scope)

    @cached_property
    def side_bets(self) -> dict[tuple[str, int, str], int]:
        """The money on each, by table, rule set and name in lower case."""
        if self.scope.player:
            return {}
        sql = f"""SELECT "table", rule_set, lower(wager), sum(bet) FROM wager_rollups WHERE {self.where} GROUP BY ALL"""
        return {
            (table, number, name): bet
            for table, number, name, bet in self.store.execute(sql, self.parameters).fetchall()
        }

    @cached_property
    def side_bet_share(self) -> float | None:
        """What one side bet takes, over the main bets, wherever on the floor one is played."""
        where, parameters = Scope(self.scope.first_day, self.scope.last_day).where()
        share: float | None = self.store.value(
            f"""WITH sums AS (SELECT rule_set, wager, sum(bet) AS bet FROM wager_rollups WHERE {where} GROUP BY ALL)
                SELECT sum(side.bet) / nullif(sum(main.bet), 0) FROM sums side JOIN sums main USING (rule_set)
                WHERE side.wager NOT IN {OWN_WAGERS} AND main.wager = 'main'""",
            parameters,
        )
        return share


def _tighter(old: HouseRules, new: HouseRules) -> Limits:
    """The new limits, where they bar bets that the old ones took."""
    least = new.min_bet if new.min_bet and new.min_bet > (old.min_bet or 0) else None
    most = new.max_bet if new.max_bet and not (old.max_bet and old.max_bet <= new.max_bet) else None
    return (to_cents(least) if least else None), (to_cents(most) if most else None)


class Trial:
    """Side bets count unless the main game's rules are all that change; then what those do to them is `knock_on`."""

    def __init__(self, floor: Floor, played: Played, new: HouseRules, assumed: Assumptions) -> None:
        self.floor, self.played, self.old, self.new = floor, played, floor.rules[played.rule_set], new
        self.unpriced: list[str] = []
        self.assumes = [
            "Edges are for the best play. Players' mistakes are taken to cost them the same share of a bet."
        ]
        changed = [key for key in HouseRules.model_fields if getattr(self.old, key) != getattr(new, key)]
        self.new_edge = self._edge(changed)
        self.prices_something = self.new_edge != played.edge
        self.barred: Barred | None = None
        self.shuffling: Shuffling | None = None
        self.sides_before = self.sides_after = self.new_sides = self.knock_on = 0.0
        self.new_sides_guessed = assumed.side_bet_share is None
        others = [key for key in changed if key in (*_LIMITS, *_SHUFFLING, "side_bets")]
        if others and floor.scope.player:
            self.unpriced += [f"{key} is priced for a whole table, not for one player." for key in others]
            return
        self._try_limits(assumed)
        if set(_SHUFFLING).intersection(changed):
            self._try_shuffling(assumed)
        if changed:
            self._try_side_bets(assumed, count=bool(others))

    @property
    def before(self) -> float:
        return self.played.edge * self.played.bet + self.sides_before

    def after(self, assumed: Assumptions) -> float:
        main = others = assumed.played(self.shuffling.pace(assumed)) if self.shuffling else 1.0
        if self.barred:
            of_main, of_others = self.barred.after(self.played.seats / self.played.rounds, self.floor.pace, assumed)
            main, others = main * of_main, others * of_others
        edge = self.new_edge + (self.shuffling.edge if self.shuffling else 0)
        new_sides = self.new_sides * (assumed.guesses if self.new_sides_guessed else 1)
        of_mistakes = (main - 1) * self.played.mistakes
        return main * edge * self.played.bet + of_mistakes + others * (self.sides_after + new_sides)

    def _edge(self, changed: list[str]) -> float:
        of_game = [key for key in changed if key not in (*_LIMITS, *_SHUFFLING, "side_bets")]
        edge = self.played.edge
        if set(ODDS_KEYS).intersection(of_game):
            odds = cached_odds(self.new)
            if odds.has_jackpot:
                self.unpriced.append("A bonus pays a jackpot, so the game's edge cannot be worked out.")
                return edge
            self.assumes += [odds.caveat] if odds.caveat else []
            if abs(odds.edge - edge) > 1e-9:
                edge, of_game = odds.edge, [key for key in of_game if key not in ODDS_KEYS]
        self.unpriced += [
            f"{key} is not in the odds of best play, or leaves them as they are. What else it does, a log cannot show."
            for key in of_game
        ]
        return edge

    def _try_limits(self, assumed: Assumptions) -> None:
        for key, tighter in zip(_LIMITS, _tighter(self.old, self.new), strict=True):
            if getattr(self.old, key) != getattr(self.new, key) and not tighter:
                self.unpriced.append(
                    f"A looser {key} cannot be priced: a log does not show the bets that were not made."
                )
        self.barred = self.floor.barred.get((self.played.table, self.played.rule_set))
        if self.barred:
            self.prices_something = True
            stay = "The rest bet the new limit."
            self.assumes += [f"{assumed.of_walking_away('those whose bet the new limits bar')} {stay}"]
            self.assumes += [self.floor.pace.in_words(), assumed.of_extra_play()]

    def _try_shuffling(self, assumed: Assumptions) -> None:
        played, old, new = self.played, self.old, self.new
        if old.shuffle == new.shuffle == "continuous":
            self.unpriced.append("penetration means nothing with a continuous shuffler, which has no cut card.")
        elif not played.seconds:
            self.unpriced.append(
                "A shuffler or a cut is priced by the time saved, and the log does not time its rounds."
            )
        else:
            seen = self.floor.shuffles.get((played.table, played.rule_set), Seen(0, None))
            self.shuffling = shuffling(old, new, seen, played.seats + played.rounds, played.seconds, assumed)
            self.prices_something = True
            self.assumes += [*self.shuffling.said, assumed.of_extra_play()]
            self.assumes += ["What a machine costs, what counters take, and who dislikes the change are left out."]

    def _try_side_bets(self, assumed: Assumptions, count: bool) -> None:
        old, new = self.old.side_bets, self.new.side_bets
        before = after = 0.0
        for name in old | new:
            bet = self.floor.side_bets.get((self.played.table, self.played.rule_set, name.lower()), 0)
            altered = old.get(name) != new.get(name)
            if name in old and not bet:
                self.unpriced += [f"The log shows no money on the side bet {name}, so it has no price."] * altered
                continue
            was = cached_side_odds(self.old, name).edge if name in old else 0.0
            now = cached_side_odds(self.new, name).edge if name in new else 0.0
            if was is None or now is None:
                self.unpriced += [f"The side bet {name} pays a jackpot, so its edge cannot be worked out."] * altered
                continue
            before, after = before + was * bet, after + now * bet
            self.prices_something |= altered
            if name not in old:
                self._add_side_bet(name, now, assumed)
            elif altered:
                then = (
                    f"goes from an edge of {was:.2%} to {now:.2%}, on the same bets"
                    if name in new
                    else "is taken off, and its money is not bet elsewhere"
                )
                self.assumes.append(f"The side bet {name} {then}.")
            if altered and now < 0:
                self.assumes.append(f"The side bet {name} would favour the players, who may then bet far more on it.")
        if count:
            self.sides_before, self.sides_after = before, after
        else:
            self.knock_on = after - before

    def _add_side_bet(self, name: str, edge: float, assumed: Assumptions) -> None:
        share, why = assumed.side_bet_share, ""
        if share is None:
            share = self.floor.side_bet_share or USUAL_SIDE_BET_SHARE
            like = ", as the floor's others do" if self.floor.side_bet_share else ""
            why = f"{like} ({share * (1 - GUESS_DOUBT):.1%} to {share * (1 + GUESS_DOUBT):.1%} for the range)"
        self.new_sides += share * self.played.bet * edge
        self.assumes.append(
            f"A log cannot know who would play a new side bet. {name} has an edge of {edge:.2%}, and is taken to draw "
            f"{share:.1%} of the main bets{why}, without slowing the game or drawing money from other bets."
        )
