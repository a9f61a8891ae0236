"""`report --learn`: a player for each table that has none, and rivals that learn to do without bluffing or calling."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bluffsim.analyses.balance.candidate import Candidate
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

# A rival gains by studying the table, barred or not. So what a bar costs is measured against one that is not barred.
RIVALS = (UNBARRED, *HANDICAPS)
_RIVALS_SHARE = 0.25  # of a full course
_TRIAL_GAMES_A_ROUND = 20  # to see whether a rival has improved at all
_ROUNDS_TO_TIME = 6


@dataclass(frozen=True)
class TrainingJob:
    """One player to learn. As a job, it has one unit, whose only row is the player's networks."""

    ruleset: Ruleset
    rounds: int
    rival: str = ""  # one of RIVALS, if it learns against a table of the `learned` player
    learned: Sequence[Layers] = ()

    @property
    def games_per_unit(self) -> int:
        """Progress is counted in rounds."""
        return self.rounds

    @property
    def _start(self) -> TrainState:
        return (
            TrainState(LearnedPlayer(self.ruleset, self.learned), stage=1)
            if self.learned
            else initial_state(self.ruleset)
        )

    @property
    def matches(self) -> Sequence[Match]:
        return [Match(self.ruleset, [self._start.player.bot] * self.ruleset.rules.players)]

    def trainer(self) -> Trainer:
        against, handicap = [self._start.player.bot] if self.rival else [], "" if self.rival == UNBARRED else self.rival
        return Trainer(self.ruleset, self._start, against, DEFAULT_SEED, TrainingBudget(rounds=self.rounds), handicap)

    def train(self, threads: int, progress: Progress) -> Sequence[Layers]:
        training_jobs = self.trainer()
        for _ in training_jobs.steps(threads, Progress()):
            progress.advance(1)
        player = training_jobs.state.player
        return self.learned if self.rival and not self._has_improved(player) else player.networks

    def _has_improved(self, player: LearnedPlayer) -> bool:
        """In long games, a short course can leave it worse than it began."""
        learned = self._start.player.bot
        schedule = Schedule.of(self.ruleset, [learned] * self.ruleset.rules.players, DEFAULT_SEED)
        job = SwapJob(schedule, {"wins": (_as_rival(player.bot, self.rival),)}, (_as_rival(learned, self.rival),))
        _, before, after, *_ = job(range(_TRIAL_GAMES_A_ROUND * self.rounds)).sums["wins"]
        return after >= before

    def __call__(self, units: range) -> Tally:
        return Tally(rows=[self.train(1, Progress())])

    def store(self, networks: Sequence[Layers]) -> None:
        player = LearnedPlayer(self.ruleset, networks)
        if self.rival:
            model_store.store_rival(self._start.player, self.rival, player)
        else:
            model_store.store(player, as_learned=True)


def _as_rival(bot: Bot, kind: str) -> Bot:
    return bot if kind == UNBARRED else bot.barred_from(kind)


def train_missing(candidates: Sequence[Candidate], runner: Runner, announce: Callable[[int, float], None]) -> None:
    """`announce` hears first how many players there are to learn, and in about how many seconds."""
    tables = _distinct([case for candidate in candidates for case in candidate.cases.values()])
    players = [TrainingJob(rules, _full(rules)) for rules in tables if not model_store.found_for(rules)]
    focuses = _distinct([candidate.focus for candidate in candidates])
    if training_jobs := [*players, *_rivals(focuses)]:
        runner.progress.begin("Training")
        announce(len(training_jobs), _seconds(players, _rivals(focuses), runner))
        runner.progress.expect(sum(training_job.rounds for training_job in training_jobs))
        _take_all(players, runner)
        _take_all(_rivals(focuses), runner)  # now each has its player
    for rules in tables:
        _measure(rules, runner)
    runner.progress.begin("Playing")


def _measure(rules: Ruleset, runner: Runner) -> None:
    """The cache's player for these rules, unless that has been done. No finding rests on it until then."""
    if not model_store.shipped(rules) and (player := model_store.found_for(rules)) and player.is_weak is None:
        state = TrainState(LearnedPlayer(rules, player.networks), rounds=_full(rules), stage=1)
        threads = runner.pool.size if isinstance(runner.pool, ThreadPool) else None
        model_store.store(measured(state, threads, runner), as_learned=True)


def seat_rivals(case: Case) -> None:
    """At a table of learned players, once `teach` is done."""
    if learned := model_store.found_for(case.ruleset):
        rivals = {kind: model_store.rival_of(learned, kind) for kind in RIVALS}
        if all(rivals.values()):
            case.adapted = {kind: _as_rival(rival.bot, kind) for kind, rival in rivals.items() if rival}


def _full(ruleset: Ruleset) -> int:
    return int(trainer.full_budget(ruleset).rounds)


def _distinct(cases: Sequence[Case]) -> list[Ruleset]:
    found: list[Ruleset] = []
    for each in (case.ruleset for case in cases if case.has_fixed_rules):
        if not any(each.rules.plays_as(other.rules) for other in found):
            found.append(each)
    return found


def _rivals(rulesets: Sequence[Ruleset]) -> list[TrainingJob]:
    """Those that are missing."""
    training_jobs = []
    for rules in rulesets:
        learned, rounds = model_store.found_for(rules), max(int(_RIVALS_SHARE * _full(rules)), 1)
        missing = [kind for kind in RIVALS if not (learned and model_store.rival_of(learned, kind))]
        training_jobs += [TrainingJob(rules, rounds, kind, learned.networks if learned else ()) for kind in missing]
    return training_jobs


def _take_all(training_jobs: Sequence[TrainingJob], runner: Runner) -> None:
    """Here, one at a time on every thread. On a cluster, one to each worker."""
    if isinstance(runner.pool, ThreadPool):
        for training_job in training_jobs:
            training_job.matches[0].compile(runner.progress.compiling)
            training_job.store(training_job.train(runner.pool.size, runner.progress))
    else:
        apart = Runner(runner.pool, runner.progress)  # so that these long units don't shrink the games' chunks
        for index, _, tally in apart.chunks([(training_job, range(1)) for training_job in training_jobs]):
            training_jobs[index].store(*tally.rows)


def _seconds(players: Sequence[TrainingJob], rivals: Sequence[TrainingJob], runner: Runner) -> float:
    """A round is a number of choices, so it takes much the same time in all of a game's variants."""
    here = isinstance(runner.pool, ThreadPool)
    workers, threads = (1, runner.pool.size) if here else (runner.pool.size, 1)
    samples = {
        (training_job.ruleset.game.name, bool(training_job.rival)): training_job for training_job in (*players, *rivals)
    }
    paces = {kind: _seconds_a_round(training_job, threads, runner.progress) for kind, training_job in samples.items()}
    stages = [
        [each.rounds * paces[each.ruleset.game.name, bool(each.rival)] for each in stage] for stage in (players, rivals)
    ]
    return sum(max(sum(stage) / workers, *stage) for stage in stages if stage)


def _seconds_a_round(training_job: TrainingJob, threads: int, progress: Progress) -> float:
    training_job.matches[0].compile(progress.compiling)
    ends = [
        time.monotonic() for _ in replace(training_job, rounds=_ROUNDS_TO_TIME + 1).trainer().steps(threads, Progress())
    ]
    return (ends[-1] - ends[0]) / _ROUNDS_TO_TIME
