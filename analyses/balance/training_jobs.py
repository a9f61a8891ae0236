"""Trains the players that a report needs, when `study.py` asks: with `--learn`, or for a game that has no ladder.

Each ruleset gets a self-play player if it has none, stored or given by the user. Each focus also gets rivals, which
train against that player while barred from bluffing or from calling, if the game has those moves.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bluffsim.analyses.balance.case import UNBARRED, Case
from bluffsim.analyses.training import trainer
from bluffsim.analyses.training.challengers import best_response
from bluffsim.analyses.training.evaluation import trained_to_hold
from bluffsim.analyses.training.ppo import TrainState, initial_state
from bluffsim.analyses.training.practice import USUAL, Practice
from bluffsim.analyses.training.trainer import DEFAULT_SEED, Trainer, TrainingBudget
from bluffsim.sim.core.game import HANDICAPS
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Progress, Runner, ThreadPool
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.evidence import Evidence
from bluffsim.strategies.learned.player import LEARNED, Layers, LearnedPlayer

# Any rival gains by training against the table. So a handicap's cost is measured against a rival without one.
RIVALS = (UNBARRED, *HANDICAPS)
_RIVALS_SHARE = 0.5  # of the first stage of practice
NOVICE_SHARE = 0.02  # of the same

Announce = Callable[[int, float], None]  # is told the number of players to train, and the estimated seconds
Trained = tuple[Sequence[Layers], Evidence | None]


@dataclass(frozen=True)
class TrainingJob:
    """One player to train. As a job it has one unit, whose only row is the player's networks and evidence."""

    ruleset: Ruleset
    rival: str = ""  # one of RIVALS, if it learns against a table of the `learned` player
    learned: LearnedPlayer | None = None  # to start from

    games_per_unit = 1

    @property
    def rounds(self) -> int:
        """The rounds that a rival trains for, or that a player is expected to need."""
        return max(int((_RIVALS_SHARE if self.rival else USUAL) * trainer.first_rounds(self.ruleset)), 1)

    @property
    def start(self) -> TrainState:
        return trainer.state_from(self.learned, self.ruleset) if self.learned else trainer.starting_state(self.ruleset)

    @property
    def matches(self) -> Sequence[Match]:
        return [Match(self.ruleset, [self.start.player.bot] * self.ruleset.rules.players)]

    def train(self, runner: Runner) -> Trained:
        start, threads = self.start, runner.pool.size
        if not self.rival:
            player = trained_to_hold(Practice(start, DEFAULT_SEED), threads, runner)
            return player.networks, player.evidence
        handicap = "" if self.rival == UNBARRED else self.rival
        rival = best_response(start, start.player.bot, DEFAULT_SEED, self.rounds, threads, runner, handicap)
        return rival.player.networks, None

    def __call__(self, units: range) -> Tally:
        with Runner(ThreadPool(1)) as runner:
            return Tally(rows=[self.train(runner)])

    def store(self, trained: Trained) -> None:
        player = replace(self.start.player, networks=trained[0], evidence=trained[1])
        if self.rival and self.learned:
            model_store.store_rival(self.learned, self.rival, player)
        else:
            model_store.store(player, as_learned=True)


def _as_rival(bot: Bot, kind: str) -> Bot:
    return bot if kind == UNBARRED else bot.barred_from(kind)


def train_missing(
    cases: Sequence[Case],
    with_rivals: Sequence[Case],
    given: Sequence[LearnedPlayer],
    runner: Runner,
    announce: Announce,
) -> None:
    """Train, evaluate and store the learned players that these cases lack, and the rivals of some.

    A stored player with no evidence, as from an earlier release, is trained on.
    """
    tables, focuses = _distinct(cases), _distinct(with_rivals)
    found = [(rules, model_store.best_for(rules, given)) for rules in tables]
    players = [TrainingJob(rules, learned=player) for rules, player in found if not (player and player.evidence)]
    rivals = _rivals(focuses, given)
    if players or rivals:
        announce(len(players) + len(rivals), _estimated_seconds(players, rivals, runner))
        _train_all(players, runner)
        _train_all(_rivals(focuses, given), runner)  # now each has its player
        runner.progress.begin("Playing")


def relearned(case: Case, rules: Ruleset, given: Sequence[LearnedPlayer]) -> Case | None:
    """Return an unplayed case of learned players under other rules, or None unless those have a player that holds.

    A player that has not learned the new rules keeps the habits of the old, so its games say nothing about them.
    """
    player = model_store.best_for(rules, given)
    return case.with_changes(rules, [replace(player.bot, label=LEARNED)]) if player and player.holds else None


def _threads(runner: Runner) -> int | None:
    return runner.pool.size if isinstance(runner.pool, ThreadPool) else None


def novice(rules: Ruleset, runner: Runner) -> Bot:
    """Train a player for a few rounds, and store it so that it can be seated by its name."""
    budget = TrainingBudget(rounds=max(round(NOVICE_SHARE * trainer.first_rounds(rules)), 1))
    player = Trainer(rules, initial_state(rules), [], DEFAULT_SEED, budget).train(_threads(runner), Progress()).player
    model_store.store(player)
    return player.unchecked_bot  # it stands for a beginner, so being weak is no reason to distrust it


def seat_rivals(case: Case, given: Sequence[LearnedPlayer]) -> None:
    """Give a case of learned players the rivals that `train_missing` stored, if all of them are there."""
    if learned := model_store.best_for(case.ruleset, given):
        rivals = {kind: model_store.rival_of(learned, kind) for kind in RIVALS}
        if all(rivals.values()):
            case.adapted = {kind: _as_rival(rival.bot, kind) for kind, rival in rivals.items() if rival}


def _distinct(cases: Sequence[Case]) -> list[Ruleset]:
    """Return the cases' rulesets, with only one of any that play the same."""
    distinct: list[Ruleset] = []
    for ruleset in (case.ruleset for case in cases if case.has_fixed_rules):
        if not any(ruleset.rules.plays_as(other.rules) for other in distinct):
            distinct.append(ruleset)
    return distinct


def _rivals(rulesets: Sequence[Ruleset], given: Sequence[LearnedPlayer]) -> list[TrainingJob]:
    """Return a job for each rival that the model store lacks."""
    jobs = []
    for rules in rulesets:
        learned = model_store.best_for(rules, given)
        missing = [kind for kind in RIVALS if not (learned and model_store.rival_of(learned, kind))]
        jobs += [TrainingJob(rules, kind, learned) for kind in missing]
    return jobs


def _train_all(jobs: Sequence[TrainingJob], runner: Runner) -> None:
    """Train and store the players: locally one at a time on every thread, or on a cluster one to each worker."""
    if isinstance(runner.pool, ThreadPool):
        for job in jobs:
            job.matches[0].compile(runner.progress.compiling)
            job.store(job.train(runner))
    else:
        runner.progress.begin("Training")
        runner.progress.expect(len(jobs))
        own_runner = Runner(runner.pool, runner.progress)  # so that these long units don't shrink the games' chunks
        for index, _, tally in own_runner.chunks([(job, range(1)) for job in jobs]):
            jobs[index].store(*tally.rows)


def _estimated_seconds(players: Sequence[TrainingJob], rivals: Sequence[TrainingJob], runner: Runner) -> float:
    """Estimate the training time from a few rounds."""
    here = isinstance(runner.pool, ThreadPool)
    workers, threads = (1, runner.pool.size) if here else (runner.pool.size, 1)
    samples = {(job.ruleset.game.name, bool(job.rival)): job for job in (*players, *rivals)}
    paces = {kind: _seconds_per_round(job, threads, runner.progress) for kind, job in samples.items()}
    stages = [
        [job.rounds * paces[job.ruleset.game.name, bool(job.rival)] for job in stage] for stage in (players, rivals)
    ]
    return sum(max(sum(stage) / workers, *stage) for stage in stages if stage)


def _seconds_per_round(job: TrainingJob, threads: int, progress: Progress) -> float:
    start = job.start
    return trainer.seconds_per_round(start, [start.player.bot] if job.rival else [], threads, progress)
