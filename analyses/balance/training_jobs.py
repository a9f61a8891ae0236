"""Trains the players that a report needs, when `study.py` asks: with `--learn`, or for a game that has no ladder.

Each ruleset gets a self-play player if it has none. Each focus also gets rivals, which train against that player while
barred from bluffing or from calling, if the game has those moves.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bluffsim.analyses.balance.case import UNBARRED, Case
from bluffsim.analyses.balance.jobs import SwapJob
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.training import trainer
from bluffsim.analyses.training.evaluation import measured
from bluffsim.analyses.training.ppo import TrainState, initial_state
from bluffsim.analyses.training.trainer import DEFAULT_SEED, Trainer, TrainingBudget
from bluffsim.sim.core.game import HANDICAPS
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Progress, Runner, ThreadPool
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import Layers, LearnedPlayer

# Any rival gains by training against the table. So a handicap's cost is measured against a rival without one.
RIVALS = (UNBARRED, *HANDICAPS)
_RIVALS_SHARE = 0.25  # of the full training budget
_TEST_GAMES_PER_ROUND = 20  # to see whether a rival has improved at all
_ROUNDS_TO_TIME = 6
NOVICE_SHARE = 0.02  # of the full training budget


@dataclass(frozen=True)
class TrainingJob:
    """One player to train. As a job it has one unit, whose only row is the player's networks."""

    ruleset: Ruleset
    rounds: int
    rival: str = ""  # one of RIVALS, if it learns against a table of the `learned` player
    learned: LearnedPlayer | None = None

    @property
    def games_per_unit(self) -> int:
        """Progress is counted in rounds."""
        return self.rounds

    @property
    def _start(self) -> TrainState:
        if self.learned:
            return TrainState(replace(self.learned, ruleset=self.ruleset, is_weak=None), stage=1)
        return initial_state(self.ruleset)

    @property
    def matches(self) -> Sequence[Match]:
        return [Match(self.ruleset, [self._start.player.bot] * self.ruleset.rules.players)]

    def trainer(self) -> Trainer:
        against, handicap = [self._start.player.bot] if self.rival else [], "" if self.rival == UNBARRED else self.rival
        return Trainer(self.ruleset, self._start, against, DEFAULT_SEED, TrainingBudget(rounds=self.rounds), handicap)

    def train(self, threads: int, progress: Progress) -> Sequence[Layers]:
        training = self.trainer()
        for _ in training.steps(threads, Progress()):
            progress.advance(1)
        player = training.state.player
        return (self._start.player if self.rival and not self._has_improved(player) else player).networks

    def _has_improved(self, player: LearnedPlayer) -> bool:
        """Return whether a rival wins at least as often as it began.

        In long games, brief training can make it worse.
        """
        learned = self._start.player.bot
        schedule = Schedule.of(self.ruleset, [learned] * self.ruleset.rules.players, DEFAULT_SEED)
        job = SwapJob(schedule, {"wins": (_as_rival(player.bot, self.rival),)}, (_as_rival(learned, self.rival),))
        _, before, after, *_ = job(range(_TEST_GAMES_PER_ROUND * self.rounds)).sums["wins"]
        return after >= before

    def __call__(self, units: range) -> Tally:
        return Tally(rows=[self.train(1, Progress())])

    def store(self, networks: Sequence[Layers]) -> None:
        player = replace(self._start.player, networks=networks)
        if self.rival:
            model_store.store_rival(self._start.player, self.rival, player)
        else:
            model_store.store(player, as_learned=True)


def _as_rival(bot: Bot, kind: str) -> Bot:
    return bot if kind == UNBARRED else bot.barred_from(kind)


def train_missing(
    cases: Sequence[Case], with_rivals: Sequence[Case], runner: Runner, announce: Callable[[int, float], None]
) -> None:
    """Train, evaluate and store the learned players that these cases lack, and the rivals of some.

    First `announce` is called with the number of players to train and the estimated seconds.
    """
    tables, focuses = _distinct(cases), _distinct(with_rivals)
    players = [TrainingJob(rules, _full_rounds(rules)) for rules in tables if not model_store.found_for(rules)]
    if jobs := [*players, *_rivals(focuses)]:
        runner.progress.begin("Training")
        announce(len(jobs), _estimated_seconds(players, _rivals(focuses), runner))
        runner.progress.expect(sum(job.rounds for job in jobs))
        _train_all(players, runner)
        _train_all(_rivals(focuses), runner)  # now each has its player
    for rules in tables:
        _measure(rules, runner)
    runner.progress.begin("Playing")


def _measure(rules: Ruleset, runner: Runner) -> None:
    """Evaluate the cached player for these rules, unless that has been done. No finding rests on it until then."""
    if not model_store.shipped(rules) and (player := model_store.found_for(rules)) and player.is_weak is None:
        state = TrainState(replace(player, ruleset=rules), rounds=_full_rounds(rules), stage=1)
        model_store.store(measured(state, _threads(runner), runner), as_learned=True)


def _threads(runner: Runner) -> int | None:
    return runner.pool.size if isinstance(runner.pool, ThreadPool) else None


def novice(rules: Ruleset, runner: Runner) -> Bot:
    """Train a player for a small share of the full budget, and store it so that it can be seated by its name."""
    budget = TrainingBudget(rounds=max(round(NOVICE_SHARE * _full_rounds(rules)), 1))
    player = Trainer(rules, initial_state(rules), [], DEFAULT_SEED, budget).train(_threads(runner), Progress()).player
    model_store.store(player)
    return replace(player, is_weak=False).bot  # it stands for a beginner, so being weak is no reason to distrust it


def seat_rivals(case: Case) -> None:
    """Give a case of learned players the rivals that `train_missing` stored, if all of them are there."""
    if learned := model_store.found_for(case.ruleset):
        rivals = {kind: model_store.rival_of(learned, kind) for kind in RIVALS}
        if all(rivals.values()):
            case.adapted = {kind: _as_rival(rival.bot, kind) for kind, rival in rivals.items() if rival}


def _full_rounds(ruleset: Ruleset) -> int:
    return int(trainer.full_budget(ruleset).rounds)


def _distinct(cases: Sequence[Case]) -> list[Ruleset]:
    """Return the cases' rulesets, with only one of any that play the same."""
    distinct: list[Ruleset] = []
    for ruleset in (case.ruleset for case in cases if case.has_fixed_rules):
        if not any(ruleset.rules.plays_as(other.rules) for other in distinct):
            distinct.append(ruleset)
    return distinct


def _rivals(rulesets: Sequence[Ruleset]) -> list[TrainingJob]:
    """Return a job for each rival that the model store lacks."""
    jobs = []
    for rules in rulesets:
        learned, rounds = model_store.found_for(rules), max(int(_RIVALS_SHARE * _full_rounds(rules)), 1)
        missing = [kind for kind in RIVALS if not (learned and model_store.rival_of(learned, kind))]
        jobs += [TrainingJob(rules, rounds, kind, learned) for kind in missing]
    return jobs


def _train_all(jobs: Sequence[TrainingJob], runner: Runner) -> None:
    """Train and store the players: locally one at a time on every thread, or on a cluster one to each worker."""
    if isinstance(runner.pool, ThreadPool):
        for job in jobs:
            job.matches[0].compile(runner.progress.compiling)
            job.store(job.train(runner.pool.size, runner.progress))
    else:
        own_runner = Runner(runner.pool, runner.progress)  # so that these long units don't shrink the games' chunks
        for index, _, tally in own_runner.chunks([(job, range(1)) for job in jobs]):
            jobs[index].store(*tally.rows)


def _estimated_seconds(players: Sequence[TrainingJob], rivals: Sequence[TrainingJob], runner: Runner) -> float:
    """Estimate the training time from a few rounds. A round is a fixed number of choices, so variants are alike."""
    here = isinstance(runner.pool, ThreadPool)
    workers, threads = (1, runner.pool.size) if here else (runner.pool.size, 1)
    samples = {(job.ruleset.game.name, bool(job.rival)): job for job in (*players, *rivals)}
    paces = {kind: _seconds_per_round(job, threads, runner.progress) for kind, job in samples.items()}
    stages = [
        [job.rounds * paces[job.ruleset.game.name, bool(job.rival)] for job in stage] for stage in (players, rivals)
    ]
    return sum(max(sum(stage) / workers, *stage) for stage in stages if stage)


def _seconds_per_round(job: TrainingJob, threads: int, progress: Progress) -> float:
    job.matches[0].compile(progress.compiling)
    ends = [time.monotonic() for _ in replace(job, rounds=_ROUNDS_TO_TIME + 1).trainer().steps(threads, Progress())]
    return (ends[-1] - ends[0]) / _ROUNDS_TO_TIME
