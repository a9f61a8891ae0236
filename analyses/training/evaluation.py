"""Measures a learned player on deals that it did not train on, and decides whether it is weak.

`learn` fills in an `Evaluation`. The balance report and the first use of `learned` call `measured`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import hypot, sqrt

import pandas as pd

from bluffsim.analyses.run import Run, RunJob, seldom_won
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.scheduling.tournament import Challenge
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training.habits import COLUMNS, habits_of
from bluffsim.analyses.training.ppo import TrainState
from bluffsim.analyses.training.trainer import DEFAULT_SEED, Trainer, TrainingBudget, full_budget
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.strategies.learned.player import LearnedPlayer
from bluffsim.strategies.loading.loader import load_all
from bluffsim.strategies.loading.reading import roster
from bluffsim.strategies.loading.strategy_like import LADDER

WEAK_GAIN = 0.05  # a challenger that gains more shows a player to be weak
_MANY_UNFINISHED = 0.1  # a share of games

_CHALLENGER_SHARE, _MIN_ROUNDS = 0.25, 4  # of the player's rounds, up to those of full training
_TURNS_PER_ROUND, _MIN_TURNS, _MAX_TURNS = 1000, 20_000, 500_000  # per matchup; brief training, brief evaluation
_MAIN, _MINOR = 4, 0.25  # multiples of those turns: for the figures behind a verdict, and for each point of a curve
_TURNS_PER_WATCHED_DECISION, _MIN_WATCHED = 40, 2500
_PILOT_DEALS, _MIN_DEALS = 2, 10
_PYTHON_SLOWNESS = 100


@dataclass(frozen=True)
class Matchup:
    """The result of one strategy, taking each seat in turn, at a table of another."""

    games: int
    wins: Estimate
    unfinished: Estimate
    drawn: Estimate
    beaten: Estimate  # the share of the others that it finished ahead of, if the players play for place

    def gain(self, table: Run) -> Estimate:
        """Return the win rate minus the fair share at `table`, where the opponent has every seat.

        Where the players play for place, it is the share of the others beaten, minus the half that is fair.
        """
        unwon, for_place = table.unfinished + table.drawn, table.setup.ruleset.rules.plays_for_place
        error = intervals.margin(intervals.wilson(unwon, table.games)) / (2 if for_place else len(table.line_up))
        if table.wins.shared and not for_place:  # the number of winners varies too
            error = intervals.Z * _winners_deviation(table) / len(table.line_up) / table.games**0.5
        value, low, high = self.beaten if for_place else self.wins
        gain = value - ((1 - unwon / table.games) / 2 if for_place else table.fair_share)
        return Estimate(gain, gain - hypot(value - low, error), gain + hypot(high - value, error))


def _winners_deviation(table: Run) -> float:
    """Return the standard deviation of the number of seats that win a game."""
    wins = sum(table.wins.counts)
    squares = wins + sum(seats.bit_count() * (seats.bit_count() - 1) * n for seats, n in table.wins.shared.items())
    return sqrt(max(squares / table.games - (wins / table.games) ** 2, 0))


def play_matchups(
    ruleset: Ruleset, pairs: Sequence[tuple[Bot, Bot]], seed: int, turns: float, runner: Runner
) -> list[Matchup]:
    """Play the first bot of each pair at a table of the second, for about `turns` turns.

    A pilot on other deals converts the turns into a number of games.
    """
    pilots = [Challenge.of(ruleset, one, [others], seed, range(_PILOT_DEALS)) for one, others in pairs]
    runner.progress.expect(sum(pilot.games for pilot in pilots))
    jobs = []
    for pilot, tally in zip(pilots, runner.tally_each([(pilot, pilot.units) for pilot in pilots]), strict=True):
        slowness = _PYTHON_SLOWNESS if pilot.matches[0].in_python else 1
        deals = max(int(turns / slowness * _PILOT_DEALS / tally.sums["turns"][0]), _MIN_DEALS)
        jobs.append(Challenge(pilot.schedule, range(_PILOT_DEALS, _PILOT_DEALS + deals)))
    runner.progress.expect(sum(job.games for job in jobs))
    outcomes = ("wins", "unfinished", "drawn", "beaten")
    return [
        Matchup(job.games, *(intervals.share(tally.moments(name)) or Estimate(0, 0, 0) for name in outcomes))
        for job, tally in zip(jobs, runner.tally_each([(job, job.units) for job in jobs]), strict=True)
    ]


def self_play_run(ruleset: Ruleset, bot: Bot, seed: int, turns: float, runner: Runner) -> Run:
    """Return a run of about `turns` turns, with the bot in every seat."""
    players = ruleset.rules.players
    games = _MIN_DEALS * players
    job = RunJob(Schedule.of(ruleset, [bot] * players, seed))
    slowness = _PYTHON_SLOWNESS if job.matches[0].in_python else 1
    lengths = runner.tally(job, range(games)).histogram("turns")
    games = max(int(turns / slowness / intervals.mean(lengths)[0].value), games)
    runner.progress.expect(games)
    return Run(Setup.of(ruleset, [bot], seed), (0,) * players, False, runner.tally(job, range(games)))


def _baseline(ruleset: Ruleset) -> str:
    """Return the name of the opponent of a learning curve."""
    return ruleset.game.default_strategy if ruleset.game.is_file else LADDER[-1]


@dataclass(frozen=True)
class CurvePoint:
    """One point of a learning curve: the player's strength after `games` games of training."""

    games: int
    opponent: str
    alone: Estimate  # the player's win rate at a table of the opponent
    opponent_alone: Estimate | None  # the opponent's at a table of the player


@dataclass
class Evaluation:
    """The measurements of a player. They are filled in one at a time, so that Ctrl-C loses only the rest."""

    ruleset: Ruleset
    state: TrainState
    against: Sequence[Bot]
    seed: int
    curve: list[CurvePoint] = field(default_factory=list)
    own: Run | None = None  # the player in every seat
    tables: dict[str, Run] = field(default_factory=dict)  # each of `against` in every seat
    alone: dict[str, Matchup] = field(default_factory=dict)  # the player at a table of each opponent
    visited: dict[str, Matchup] = field(default_factory=dict)  # each opponent at a table of the player
    habits: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=COLUMNS))
    challenger: TrainState | None = None
    challenge: Matchup | None = None

    def run(self, snapshots: Sequence[TrainState], runner: Runner, *, briefly: bool = False) -> None:
        """Take every measurement but the challenger's. `snapshots` are earlier states, for the learning curve.

        `briefly` plays few games, and only with strategies that are likely to be compiled already.
        """
        ruleset, bot, seed = self.ruleset, self.state.player.bot, self.seed
        turns = _MIN_TURNS if briefly else self._turns
        runner.progress.begin("Measuring")
        self.own = self_play_run(ruleset, bot, seed, _MAIN * turns, runner)
        watched = max(turns // _TURNS_PER_WATCHED_DECISION, _MIN_WATCHED)
        self.habits = habits_of(ruleset, bot, self.against or [bot], seed, watched)
        self.tables = {
            other.label: self_play_run(ruleset, other, seed, _MAIN * turns, runner) for other in self.against
        }
        self._play_against(self.against, _MAIN * turns, runner)
        self._extend_curve([*snapshots, self.state], _MINOR * turns, runner)
        names = [_baseline(ruleset)] if briefly else roster(ruleset.game)
        self._play_against(load_all([name for name in names if name not in self.alone], ruleset), turns, runner)

    def train_challenger(self, threads: int | None, runner: Runner) -> None:
        """Train a copy of the player against a table of the player, and measure how it does there."""
        ruleset, player = self.ruleset, self.state.player
        rounds = max(_CHALLENGER_SHARE * min(self.state.rounds, full_budget(ruleset).rounds), _MIN_ROUNDS)
        runner.progress.begin("A challenger is learning")
        start = TrainState(player, self.state.critic, stage=1)
        trainer = Trainer(ruleset, start, [player.bot], self.seed, TrainingBudget(rounds=rounds))
        challenger = trainer.train(threads, runner.progress)
        pair = challenger.player.bot, player.bot
        [self.challenge] = play_matchups(ruleset, [pair], self.seed, _MAIN * self._turns, runner)
        self.challenger = challenger

    @property
    def _turns(self) -> int:
        return min(max(_TURNS_PER_ROUND * self.state.rounds, _MIN_TURNS), _MAX_TURNS)

    def _play_against(self, others: Sequence[Bot], turns: float, runner: Runner) -> None:
        bot = self.state.player.bot
        pairs = [pair for other in others for pair in ((bot, other), (other, bot))]
        played = play_matchups(self.ruleset, pairs, self.seed, turns, runner)
        for other, alone, visited in zip(others, played[::2], played[1::2], strict=True):
            self.visited[other.label], self.alone[other.label] = visited, alone

    def _extend_curve(self, snapshots: Sequence[TrainState], turns: float, runner: Runner) -> None:
        other = self.against[0] if self.against else load_all([_baseline(self.ruleset)], self.ruleset)[0]
        known = {point.games for point in self.curve}
        new = {state.games: state.player.bot for state in snapshots if state.games not in known}
        alone = play_matchups(self.ruleset, [(bot, other) for bot in new.values()], self.seed, turns, runner)
        pairs = [] if self.against else [(other, bot) for bot in new.values()]
        visited = iter(matchup.wins for matchup in play_matchups(self.ruleset, pairs, self.seed, turns, runner))
        for games, matchup in zip(new, alone, strict=True):
            self.curve.append(CurvePoint(games, other.label, matchup.wins, next(visited, None)))

    @property
    def challengers_gain(self) -> Estimate | None:
        return self.challenge.gain(self.own) if self.challenge and self.own else None

    @property
    def gains(self) -> dict[str, Estimate]:
        """The player's gain over a fair share at each table that it trained against."""
        return {name: self.alone[name].gain(table) for name, table in self.tables.items() if name in self.alone}

    def stalls_with(self, name: str) -> bool:
        """Return whether many games are unfinished in either matchup with this opponent."""
        return max(self.alone[name].unfinished.value, self.visited[name].unfinished.value) > _MANY_UNFINISHED

    @property
    def beaten_by(self) -> list[str]:
        """The opponents that are shown to gain at the player's table, allowing for how many were tried, best first."""
        widening = intervals.z_for(intervals.ALPHA / max(len(self.visited), 1)) / intervals.Z
        gains = {name: matchup.gain(self.own) for name, matchup in self.visited.items() if self.own}
        shown = [name for name, gain in gains.items() if gain.value > (gain.value - gain.low) * widening]
        return sorted(shown, key=lambda name: -gains[name].value)

    @property
    def is_exploited(self) -> bool:
        """Whether the challenger is shown to gain, and gains more than `WEAK_GAIN`."""
        gain = self.challengers_gain
        return gain is not None and gain.low > 0 and gain.value > WEAK_GAIN

    @property
    def challenger_failed(self) -> bool:
        """Whether the challenger ended clearly worse than the copy it began as, and so says nothing of the player."""
        gain = self.challengers_gain
        return gain is not None and gain.high < 0 and gain.value < -WEAK_GAIN

    @property
    def is_weak(self) -> bool | None:
        """Whether the player is weak, or None if the measurements so far cannot say.

        Where most games have no winner nobody can gain much, so a lack of gains does not vouch for a player there.
        """
        if self.against:
            if not self.gains:
                return None
            return any(intervals.sign(gain) <= 0 for gain in self.gains.values()) or (
                None if self.seldom_won else False
            )
        if self.beaten_by or self.is_exploited:
            return True
        return None if self.challenge is None or self.challenger_failed or self.seldom_won else False

    @property
    def player(self) -> LearnedPlayer:
        """The player, marked as weak or not. Beating the tables that it trained against does not mark it as strong."""
        return replace(self.state.player, is_weak=(self.is_weak or None) if self.against else self.is_weak)

    @property
    def _unwon(self) -> list[tuple[Estimate, Estimate]]:
        """The unfinished and the drawn share at each table that the player trained at."""
        if self.against:
            return [(self.alone[name].unfinished, self.alone[name].drawn) for name in self.gains]
        return [(self.own.unfinished_share, self.own.drawn_share)] if self.own else []

    @property
    def seldom_won(self) -> bool:
        return any(seldom_won(*shares) for shares in self._unwon)

    @property
    def mostly_unfinished(self) -> bool:
        return any(seldom_won(unfinished) for unfinished, _ in self._unwon)


def measured(state: TrainState, threads: int | None, runner: Runner) -> LearnedPlayer:
    """Return a self-play player, marked as weak or not. The cheaper tests come first, and a failure ends them."""
    for briefly in (True, False):
        evaluation = Evaluation(state.player.ruleset, state, [], DEFAULT_SEED)
        evaluation.run([], runner, briefly=briefly)
        if evaluation.is_weak or evaluation.seldom_won:
            return evaluation.player
    evaluation.train_challenger(threads, runner)
    return evaluation.player
