"""How good a learned player is, on deals that it has not practised."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import hypot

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
from bluffsim.strategies.loading.loader import load_all, roster
from bluffsim.strategies.loading.strategy_like import LADDER

BASELINE = LADDER[-1]  # of a learning curve
WEAK_GAIN = 0.05  # a challenger that gains more shows a player to be weak
_OFTEN = 0.1  # of games that are unfinished

_CHALLENGERS_SHARE, _FEWEST_ROUNDS = 0.25, 4  # of the player's rounds, up to those of a full course
_TURNS_A_ROUND, _FEWEST_TURNS, _MAX_TURNS = 1000, 20_000, 500_000  # for each match, so that a short course is brief
_MAIN, _MINOR = 4, 0.25  # times as many: for the figures that a verdict rests on, and for each point of a curve
_TURNS_A_WATCHED_DECISION, _FEWEST_WATCHED = 40, 2500
_PILOT_DEALS, _FEWEST_DEALS = 2, 10
_PYTHON_SLOWNESS = 100


@dataclass(frozen=True)
class Matchup:
    """One player, in each seat in turn, at a table of another."""

    games: int
    wins: Estimate
    unfinished: Estimate
    drawn: Estimate

    def gain(self, table: Run) -> Estimate:
        """Over what a seat wins where all play like the others. It shares the games that are won."""
        doubt = intervals.margin(intervals.wilson(table.unfinished + table.drawn, table.games)) / len(table.line_up)
        value, low, high = self.wins
        gain = value - table.fair_share
        return Estimate(gain, gain - hypot(value - low, doubt), gain + hypot(high - value, doubt))


def play_matchups(
    ruleset: Ruleset, pairs: Sequence[tuple[Bot, Bot]], seed: int, turns: float, runner: Runner
) -> list[Matchup]:
    """Each of about so many turns, which a pilot on other deals makes into a number of games."""
    pilots = [Challenge.of(ruleset, one, [others], seed, range(_PILOT_DEALS)) for one, others in pairs]
    runner.progress.expect(sum(pilot.games for pilot in pilots))
    jobs = []
    for pilot, tally in zip(pilots, runner.tally_each([(pilot, pilot.units) for pilot in pilots]), strict=True):
        slowness = _PYTHON_SLOWNESS if pilot.matches[0].in_python else 1
        deals = max(int(turns / slowness * _PILOT_DEALS / tally.sums["turns"][0]), _FEWEST_DEALS)
        jobs.append(Challenge(pilot.schedule, range(_PILOT_DEALS, _PILOT_DEALS + deals)))
    runner.progress.expect(sum(job.games for job in jobs))
    outcomes = ("wins", "unfinished", "drawn")
    return [
        Matchup(job.games, *(intervals.share(tally.moments(name)) or Estimate(0, 0, 0) for name in outcomes))
        for job, tally in zip(jobs, runner.tally_each([(job, job.units) for job in jobs]), strict=True)
    ]


def self_play_run(ruleset: Ruleset, bot: Bot, seed: int, turns: float, runner: Runner) -> Run:
    """The same strategy in every seat."""
    players = ruleset.rules.players
    games = _FEWEST_DEALS * players
    job = RunJob(Schedule.of(ruleset, [bot] * players, seed))
    slowness = _PYTHON_SLOWNESS if job.matches[0].in_python else 1
    lengths = runner.tally(job, range(games)).histogram("turns")
    games = max(int(turns / slowness / intervals.mean(lengths)[0].value), games)
    runner.progress.expect(games)
    return Run(Setup.of(ruleset, [bot], seed), (0,) * players, False, runner.tally(job, range(games)))


@dataclass(frozen=True)
class CurvePoint:
    """Of a learning curve."""

    games: int
    opponent: str
    alone: Estimate  # the player among them
    opponent_alone: Estimate | None


@dataclass
class Evaluation:
    """It is filled in a part at a time, so that Ctrl-C loses only the rest."""

    ruleset: Ruleset
    state: TrainState
    against: Sequence[Bot]
    seed: int
    curve: list[CurvePoint] = field(default_factory=list)
    own: Run | None = None  # the player in every seat
    tables: dict[str, Run] = field(default_factory=dict)  # each of `against` in every seat
    alone: dict[str, Matchup] = field(default_factory=dict)  # at a table of each opponent
    visited: dict[str, Matchup] = field(default_factory=dict)  # each opponent at a table of it
    habits: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=COLUMNS))
    challenger: TrainState | None = None
    challenge: Matchup | None = None

    def run(self, milestones: Sequence[TrainState], runner: Runner, *, briefly: bool = False) -> None:
        """`briefly` plays few games, and only with strategies that are likely to be compiled already."""
        ruleset, bot, seed = self.ruleset, self.state.player.bot, self.seed
        turns = _FEWEST_TURNS if briefly else self._turns
        runner.progress.begin("Measuring")
        self.own = self_play_run(ruleset, bot, seed, _MAIN * turns, runner)
        watched = max(turns // _TURNS_A_WATCHED_DECISION, _FEWEST_WATCHED)
        self.habits = habits_of(ruleset, bot, self.against or [bot], seed, watched)
        self.tables = {
            other.label: self_play_run(ruleset, other, seed, _MAIN * turns, runner) for other in self.against
        }
        self._meet(self.against, _MAIN * turns, runner)
        self._trace([*milestones, self.state], _MINOR * turns, runner)
        names = [BASELINE] if briefly else roster(ruleset.game)
        self._meet(load_all([name for name in names if name not in self.alone], ruleset), turns, runner)

    def train_challenger(self, threads: int | None, runner: Runner) -> None:
        """It starts as a copy of the player, and learns against a table of it."""
        ruleset, player = self.ruleset, self.state.player
        rounds = max(_CHALLENGERS_SHARE * min(self.state.rounds, full_budget(ruleset).rounds), _FEWEST_ROUNDS)
        runner.progress.begin("A challenger is learning")
        start = TrainState(player, self.state.critic, stage=1)
        learned = Trainer(ruleset, start, [player.bot], self.seed, TrainingBudget(rounds=rounds))
        challenger = learned.train(threads, runner.progress)
        pair = challenger.player.bot, player.bot
        self.challenge, self.challenger = (
            play_matchups(ruleset, [pair], self.seed, _MAIN * self._turns, runner)[0],
            challenger,
        )

    @property
    def _turns(self) -> int:
        return min(max(_TURNS_A_ROUND * self.state.rounds, _FEWEST_TURNS), _MAX_TURNS)

    def _meet(self, others: Sequence[Bot], turns: float, runner: Runner) -> None:
        bot = self.state.player.bot
        pairs = [pair for other in others for pair in ((bot, other), (other, bot))]
        played = play_matchups(self.ruleset, pairs, self.seed, turns, runner)
        for other, alone, visited in zip(others, played[::2], played[1::2], strict=True):
            self.visited[other.label], self.alone[other.label] = visited, alone

    def _trace(self, milestones: Sequence[TrainState], turns: float, runner: Runner) -> None:
        other = self.against[0] if self.against else load_all([BASELINE], self.ruleset)[0]
        known = {point.games for point in self.curve}
        new = {each.games: each.player.bot for each in milestones if each.games not in known}
        alone = play_matchups(self.ruleset, [(bot, other) for bot in new.values()], self.seed, turns, runner)
        pairs = [] if self.against else [(other, bot) for bot in new.values()]
        visited = iter(match.wins for match in play_matchups(self.ruleset, pairs, self.seed, turns, runner))
        for games, match in zip(new, alone, strict=True):
            self.curve.append(CurvePoint(games, other.label, match.wins, next(visited, None)))

    @property
    def challengers_gain(self) -> Estimate | None:
        return self.challenge.gain(self.own) if self.challenge and self.own else None

    @property
    def gains(self) -> dict[str, Estimate]:
        """The player's, at each table that it learned against."""
        return {name: self.alone[name].gain(table) for name, table in self.tables.items() if name in self.alone}

    def stalls_with(self, name: str) -> bool:
        return max(self.alone[name].unfinished.value, self.visited[name].unfinished.value) > _OFTEN

    @property
    def beaten_by(self) -> list[str]:
        """The opponents that are shown to gain at its table, allowing for how many were tried. The best is first."""
        widening = intervals.z_for(intervals.ALPHA / max(len(self.visited), 1)) / intervals.Z
        gains = {name: match.gain(self.own) for name, match in self.visited.items() if self.own}
        shown = [name for name, gain in gains.items() if gain.value > (gain.value - gain.low) * widening]
        return sorted(shown, key=lambda name: -gains[name].value)

    @property
    def is_exploited(self) -> bool:
        gain = self.challengers_gain
        return gain is not None and gain.low > 0 and gain.value > WEAK_GAIN

    @property
    def challenger_failed(self) -> bool:
        """It began as a copy, which gains nothing, and ended clearly worse. So it says nothing of the player."""
        gain = self.challengers_gain
        return gain is not None and gain.high < 0 and gain.value < -WEAK_GAIN

    @property
    def is_weak(self) -> bool | None:
        """None if what was measured does not show it to be, and the rest was not measured.

        Where most games have no winner nobody can gain much, so that alone does not vouch for a player.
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
        """With what is known of its strength. To gain at the tables that it studied shows nothing of others."""
        return replace(self.state.player, is_weak=(self.is_weak or None) if self.against else self.is_weak)

    @property
    def _unwon(self) -> list[tuple[Estimate, Estimate]]:
        """The unfinished and the drawn share at each table that it learned at."""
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
    """A self-play player, with whether it is weak. The cheaper tests come first, and one that it fails is the last."""
    for briefly in (True, False):
        evaluation = Evaluation(state.player.ruleset, state, [], DEFAULT_SEED)
        evaluation.run([], runner, briefly=briefly)
        if evaluation.is_weak or evaluation.seldom_won:
            return evaluation.player
    evaluation.train_challenger(threads, runner)
    return evaluation.player
