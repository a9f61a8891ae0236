"""The figures of `run`: who wins with one line-up, how long the games take, and how each strategy plays.

`RunJob` plays games into a tally, and `Run` reads the figures from it. Most other analyses build on the two.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bluffsim.analyses import seat_figures
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.scheduling.seatings import Seating
from bluffsim.analyses.seat_figures import OPTIONS, WIN_RATE, Scope, SeatFigures
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate, wilson
from bluffsim.analyses.stats.paired import Rounds
from bluffsim.analyses.stats.verdicts import Evidence
from bluffsim.analyses.stats.wins import Wins
from bluffsim.sim.core.counters import GAMES, Rate
from bluffsim.sim.engine.batch.block import DRAWN, NOBODY
from bluffsim.sim.engine.batch.rows import Column, GameRows
from bluffsim.sim.engine.jobs.moments import Moments
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.strategies.loading.strategy_like import LADDER

MANY_UNFINISHED = 0.01
MOST = 0.5  # a share of all games
_SHARED, _SHARED_BY_PLAYER = "shared wins", "shared wins by player"  # the second has the seats sorted by strategy


def seldom_won(*unwon: Estimate | None) -> bool:
    """Return whether these shares (unfinished, drawn) add up to most games. All players and seats then look alike."""
    return sum(share.value for share in unwon if share) > MOST


@dataclass(frozen=True)
class RunJob:
    """Plays a schedule's games into a tally.

    Every game has a deal of its own, so games are independent, and a seat's wins are binomial.
    """

    schedule: Schedule
    games_per_unit = 1

    @property
    def matches(self) -> Sequence[Match]:
        return self.schedule.matches

    def __call__(self, units: range) -> Tally:
        return self.count(self.schedule.play(units, pooled=len(self.schedule.bots) == 1))

    def count(self, played: dict[int, GameRows]) -> Tally:
        """Return the tally of some games, given their rows by seating."""
        schedule, tally = self.schedule, Tally()
        for seating, rows in played.items():
            if schedule.ruleset.can_draw:
                tally.add("drawn", [np.count_nonzero(rows.winner == DRAWN)])
            tally.add("games", [len(rows.winner), np.count_nonzero(rows.winner == NOBODY)])
            tally.count("turns", rows.turns)
            self._count_wins(tally, rows, schedule.seatings[seating])
            seat_figures.observe_games(tally, rows, self._scopes(schedule.seatings[seating]))
        self._observe_rates(tally, played, tally.sums["games"][0])
        return tally

    def _count_wins(self, tally: Tally, rows: GameRows, seating: Seating) -> None:
        won, games, by_strategy = rows.won(len(seating)), len(rows.winner), [0] * len(self.schedule.bots)
        wins = [int(np.count_nonzero(of_seat)) for of_seat in won]
        for seat, (bot, count) in enumerate(zip(seating, wins, strict=True)):
            by_strategy[bot] += count
            if len(by_strategy) > 1:
                tally.add(Scope(bot, seat).key(WIN_RATE), Moments(games, count, games, count, count, games))
        tally.add("seat wins", wins)
        tally.add("strategy wins", by_strategy)
        if rows.places is not None:
            shared = won[:, np.flatnonzero(won.view(np.int8).sum(axis=0, dtype=np.int8) > 1)]
            bits = 1 << np.arange(len(seating))
            tally.count(_SHARED, bits @ shared)
            tally.count(_SHARED_BY_PLAYER, bits @ shared[np.argsort(seating, kind="stable")])

    def _scopes(self, seating: Seating) -> dict[Scope, list[int]]:
        """Return the seats that make up each scope at this seating."""
        scopes: dict[Scope, list[int]] = {}
        for seat, bot in enumerate(seating):
            for scope in (Scope(seat=seat), Scope(bot), *([Scope(bot, seat)] if any(seating) else [])):
                scopes.setdefault(scope, []).append(seat)
        return scopes

    def _observe_rates(self, tally: Tally, played: dict[int, GameRows], games: int) -> None:
        """Add the moments of each rate to the tally: by strategy for how they play, and otherwise for the table."""
        schedule, ruleset = self.schedule, self.schedule.ruleset
        counts, sorted_bots = self._by_strategy(played), sorted(schedule.seatings[0])
        counts[GAMES] = np.ones((1, games), np.int32)
        seats_by_bot = [
            slice(bisect_left(sorted_bots, bot), bisect_right(sorted_bots, bot)) for bot in range(len(schedule.bots))
        ]
        pairs = {}
        for rate in ruleset.game.rates_under(ruleset.rules):
            by_strategy = {f"{rate.name} {bot}": seats for bot, seats in enumerate(seats_by_bot)}
            for name, seats in (by_strategy if rate.topic == "plays" else {rate.name: slice(None)}).items():
                pairs[name] = [counts[key][seats] for key in rate.part], [counts[key][seats] for key in rate.whole]
        if seat_figures.has_options(ruleset):
            pairs[Scope().key(OPTIONS)] = [counts[OPTIONS]], [counts["choices"]]
        tally.observe_each(pairs)

    def _by_strategy(self, played: dict[int, GameRows]) -> dict[str, Column]:
        """Return each counter as an array of seats by games, with the seats sorted by their strategy."""
        if len(self.schedule.bots) == 1:
            return dict(played[0].counts)
        orders = {seating: np.argsort(self.schedule.seatings[seating], kind="stable") for seating in played}
        names = self.schedule.ruleset.counters
        return {name: np.hstack([rows.counts[name][orders[at]] for at, rows in played.items()]) for name in names}


@dataclass(frozen=True)
class Run:
    """The figures of a run. They follow from its tally alone, so a saved run gives the same."""

    setup: Setup
    line_up: tuple[int, ...]  # for each seat, the index of its strategy in `setup`
    fixed_seats: bool
    tally: Tally
    planned: int = 0  # games; more than were played if the run is unfinished
    probe: str = ""  # a digest of the first games' tally; see `Played` in execution/checkpoint.py
    rotate_dealer: bool = False
    chosen_pace: float | None = None
    within: tuple[float, float] | None = None  # the minimum and maximum minutes, if the share between is wanted

    @property
    def partial(self) -> bool:
        return self.games < self.planned

    @property
    def games(self) -> int:
        return self.tally.sums["games"][0]

    @property
    def unfinished(self) -> int:
        return self.tally.sums["games"][1]

    @property
    def unfinished_share(self) -> Estimate:
        return wilson(self.unfinished, self.games)

    @property
    def many_unfinished(self) -> bool:
        return self.unfinished_share.value > MANY_UNFINISHED

    @property
    def drawn(self) -> int:
        return sum(self.tally.sums.get("drawn", ()))

    @property
    def drawn_share(self) -> Estimate:
        return wilson(self.drawn, self.games)

    @property
    def seldom_won(self) -> bool:
        return seldom_won(self.unfinished_share, self.drawn_share)

    @property
    def wins(self) -> Wins:
        return Wins(self.tally.sums["seat wins"], self.games, self.tally.histogram(_SHARED))

    @property
    def lasts(self) -> Wins:
        """How often each seat was last, held as if that were a win: its `best` is the seat that is last most often."""
        return Wins([self.figures.times_last(scope) for scope in self._seat_scopes], self.games)

    @property
    def in_a_rut(self) -> Estimate | None:
        """The share of games that outlasted the ladder's patience, if any player here makes a decision as it does."""
        patience, players = self.setup.ruleset.game.patience, self.setup.strategies
        if not patience or not any({player.name, *player.inherited.values()} & set(LADDER) for player in players):
            return None
        return wilson(sum(n for turns, n in self.tally.histogram("turns").items() if turns > patience), self.games)

    @property
    def judges_last(self) -> bool:
        """Whether fairness looks at last place as well as first."""
        return self.setup.ruleset.rules.plays_for_place

    def test_fairness(self, evidence: Evidence) -> None:
        """Take one look at these games in a sequential test of the seats."""
        wins = self.wins
        evidence.look(wins.counts, self.games, self.drawn, wins.shared, self.lasts.counts if self.judges_last else ())

    @property
    def fair_share(self) -> float:
        return self.wins.fair_share

    @property
    def won_by_all(self) -> Estimate:
        """The share of games that every seat won together."""
        return wilson(self.wins.shared.get(2 ** len(self.line_up) - 1, 0), self.games)

    @property
    def teams(self) -> list[list[int]]:
        """The groups of seats, counted from 1, that always won together."""
        return [[seat + 1 for seat in team] for team in self.wins.teams]

    @property
    def figures(self) -> SeatFigures:
        return SeatFigures(self.setup, Rounds([self.tally]))

    @property
    def _seat_scopes(self) -> list[Scope]:
        return [Scope(seat=seat) for seat in range(len(self.line_up))]

    @property
    def _strategy_scopes(self) -> list[Scope]:
        return list(map(Scope, range(len(self.setup.strategies))))

    @property
    def scopes(self) -> list[Scope]:
        """Each seat, and then each strategy."""
        return [*self._seat_scopes, *self._strategy_scopes]

    @cached_property
    def seats(self) -> pd.DataFrame:
        rows = [(seat, wins, *wilson(wins, self.games)) for seat, wins in enumerate(self.wins.counts, 1)]
        table = pd.DataFrame(rows, columns=["seat", "wins", "win_rate", "low", "high"])
        return self.figures.with_places(table, self._seat_scopes)

    @cached_property
    def strategies(self) -> pd.DataFrame:
        """A row for each strategy, with its win rate per seat taken."""
        rows = [
            (player.label, self.line_up.count(index), wins, *self._win_rate(index, wins))
            for index, (player, wins) in enumerate(
                zip(self.setup.strategies, self.tally.sums["strategy wins"], strict=True)
            )
        ]
        table = pd.DataFrame(rows, columns=["strategy", "seats", "wins", "win_rate", "low", "high"])
        return self.figures.with_places(table, self._strategy_scopes)

    def _win_rate(self, strategy: int, wins: int) -> Estimate:
        """Return a strategy's win rate per seat. Its seats' wins are not independent, so a game is one trial."""
        seats, games = self.line_up.count(strategy), self.games
        own = sum(1 << place for place, bot in enumerate(sorted(self.line_up)) if bot == strategy)
        shared = [((won & own).bit_count(), count) for won, count in self.tally.histogram(_SHARED_BY_PLAYER).items()]
        squares = wins + sum(winners * (winners - 1) * count for winners, count in shared)
        moments = Moments(games, wins, seats * games, squares, seats * wins, seats * seats * games)
        return (squares > wins and intervals.share(moments)) or wilson(wins, games).scaled(1 / seats)

    @cached_property
    def by_seat(self) -> pd.DataFrame:
        """A row for each strategy in each seat that it took. Some results of earlier releases have none."""
        if len(players := self.setup.strategies) > 1:
            return self.figures.by_seat(range(len(players)))
        table = self.seats.assign(strategy=players[0].label, games=self.games)
        return table[["strategy", "seat", "games", *self.seats.columns[1:]]]

    @property
    def seat_gap(self) -> tuple[int, int, Estimate]:
        """The best seat, the worst, and the gap in win rate. The interval allows for picking them from every pair."""
        return self.wins.best + 1, self.wins.worst + 1, self.wins.widest_gap()

    @property
    def player_gap(self) -> tuple[str, str, Estimate] | None:
        """The labels of the best and the worst player and their gap, or None unless each has exactly one seat."""
        if len(players := self.setup.strategies) < len(self.line_up):
            return None
        wins = Wins(self.tally.sums["strategy wins"], self.games, self.tally.histogram(_SHARED_BY_PLAYER))
        return players[wins.best].label, players[wins.worst].label, wins.widest_gap()

    @property
    def seats_differ(self) -> bool:
        """Whether the games show some seat to be better than another."""
        return intervals.sign(self.seat_gap[2]) > 0

    @property
    def mean_turns(self) -> Estimate:
        return Estimate(self.turns["mean"], self.turns["low"], self.turns["high"])

    def cut_off(self, percent: int) -> bool:
        """Return whether this percentile of length falls on an unfinished game, and so is the cap and too low."""
        return 100 * self.unfinished > (100 - percent) * self.games

    @cached_property
    def turns(self) -> dict[str, float]:
        """Statistics of the games' length in turns. An unfinished game counts as long as the cap."""
        histogram = self.tally.histogram("turns")
        mean, deviation = intervals.mean(histogram, least=1.0)
        median, p90 = intervals.percentile(histogram, 50), intervals.percentile(histogram, 90)
        return {"mean": mean.value, "low": mean.low, "high": mean.high, "sd": deviation, "median": median, "p90": p90}

    @property
    def pace(self) -> float:
        """The seconds that a turn takes at a real table."""
        return float(self.chosen_pace or self.setup.ruleset.game.seconds_per_turn)

    @property
    def minutes(self) -> dict[str, float]:
        return {name: turns * self.pace / 60 for name, turns in self.turns.items()}

    def share_within(self, minutes: tuple[float, float], pace: float) -> Estimate:
        """Return the share of all games whose length is in this range of minutes. An unfinished game is outside it."""
        ended = self.tally.histogram("turns").copy()
        ended[max(ended)] -= self.unfinished
        shortest, longest = (round(60 * end / pace, 9) for end in minutes)  # so that an exact fit counts
        return wilson(sum(games for turns, games in ended.items() if shortest <= turns <= longest), self.games)

    @cached_property
    def lengths(self) -> pd.DataFrame:
        return pd.DataFrame(sorted(self.tally.histogram("turns").items()), columns=["turns", "games"])

    @cached_property
    def rates(self) -> pd.DataFrame:
        """Each strategy's behaviour statistics, and the table's rates of how games end. What never came up is NaN."""
        ruleset, rows = self.setup.ruleset, []
        for rate in ruleset.game.rates_under(ruleset.rules):
            if rate.topic == "plays":
                rows += [self._rate(rate, f"{rate.name} {n}", bot.label) for n, bot in enumerate(self.setup.strategies)]
            else:
                rows.append(self._rate(rate, rate.name, None))
        return pd.DataFrame(
            rows, columns=["topic", "measure", "label", "strategy", "count", "of", "rate", "low", "high"]
        )

    def _rate(self, rate: Rate, key: str, strategy: str | None) -> tuple[Any, ...]:
        moments = self.tally.moments(key)
        estimate = intervals.share(moments) or (np.nan,) * 3
        return rate.topic, rate.name, rate.label, strategy, moments.first, moments.second, *estimate
