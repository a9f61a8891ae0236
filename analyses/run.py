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

from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate, wilson
from bluffsim.sim.core.counters import GAMES, Rate
from bluffsim.sim.engine.batch.block import DRAWN
from bluffsim.sim.engine.batch.rows import Column, GameRows
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match

MANY_UNFINISHED = 0.01
MOST = 0.5  # a share of all games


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
            drawn, unfinished, *wins = np.bincount(rows.winner - DRAWN, minlength=schedule.ruleset.rules.players + 2)
            if schedule.ruleset.can_draw:
                tally.add("drawn", [drawn])
            tally.add("games", [len(rows.winner), unfinished])
            tally.add("seat wins", wins)
            bot_by_seat = schedule.seatings[seating]
            bots = range(len(schedule.bots))
            tally.add(
                "strategy wins",
                [sum(won for won, bot in zip(wins, bot_by_seat, strict=True) if bot == n) for n in bots],
            )
            tally.count("turns", rows.turns)
        self._observe_rates(tally, played, tally.sums["games"][0])
        return tally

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
    def fair_share(self) -> float:
        """The win rate of one seat if the games that were won were shared equally."""
        return (1 - (self.unfinished + self.drawn) / self.games) / len(self.line_up)

    @cached_property
    def seats(self) -> pd.DataFrame:
        rows = [(seat, wins, *wilson(wins, self.games)) for seat, wins in enumerate(self.tally.sums["seat wins"], 1)]
        return pd.DataFrame(rows, columns=["seat", "wins", "win_rate", "low", "high"])

    @cached_property
    def strategies(self) -> pd.DataFrame:
        """A row for each strategy, with its win rate per seat taken.

        If one of a strategy's seats wins, its others cannot. So the interval takes a game, not a seat, as one trial.
        """
        rows = []
        for index, (player, wins) in enumerate(
            zip(self.setup.strategies, self.tally.sums["strategy wins"], strict=True)
        ):
            seats = self.line_up.count(index)
            rows.append((player.label, seats, wins, *wilson(wins, self.games).scaled(1 / seats)))
        return pd.DataFrame(rows, columns=["strategy", "seats", "wins", "win_rate", "low", "high"])

    @property
    def seat_gap(self) -> tuple[int, int, Estimate]:
        """The best seat, the worst, and the gap in win rate. The interval allows for picking them from every pair."""
        best, worst, gap = self._gap(self.tally.sums["seat wins"])
        return best + 1, worst + 1, gap

    @property
    def player_gap(self) -> tuple[str, str, Estimate] | None:
        """The labels of the best and the worst player and their gap, or None unless each has exactly one seat."""
        if len(players := self.setup.strategies) < len(self.line_up):
            return None
        best, worst, gap = self._gap(self.tally.sums["strategy wins"])
        return players[best].label, players[worst].label, gap

    def _gap(self, wins: list[int]) -> tuple[int, int, Estimate]:
        z = intervals.z_for(intervals.ALPHA / (len(wins) * (len(wins) - 1) / 2))
        return wins.index(max(wins)), wins.index(min(wins)), intervals.gap(max(wins), min(wins), self.games, z)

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
