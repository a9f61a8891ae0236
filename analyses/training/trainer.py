"""`Trainer`, which runs rounds of PPO until a budget of time, games or rounds is spent.

That is one stage of `practice.py`, or the training of a challenger.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from math import inf
from statistics import median

from bluffsim.analyses.training.ppo import PPO, STEADY_ROUND, TrainState, initial_state
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.jobs.runner import Progress, ThreadPool
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LearnedPlayer, learner_of
from bluffsim.strategies.learned.transfer import softened, transferred

DEFAULT_SEED = 1  # of `learned`
_SNAPSHOT_AT = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, inf)  # shares of the budget
_TRANSFER_STAGE = 0.25  # where on the schedule a player from other rules starts
_ROUNDS_TO_TIME = 8
_WARM_RESTART = 0.5  # resuming sets the schedule back to this at most, so that the player can still change


@dataclass(frozen=True)
class TrainingBudget:
    """The limits on training, which stops at the first one reached."""

    seconds: float = inf
    games: float = inf
    rounds: float = inf


def first_rounds(ruleset: Ruleset) -> int:
    """Return the rounds in the first stage of practice. Every other length of training is a multiple of this."""
    return learner_of(ruleset.game).hyperparams(ruleset.rules).rounds


def starting_state(ruleset: Ruleset, against: Sequence[Bot] = ()) -> TrainState:
    """Return the state to train from: the shipped player of the nearest rules, or else an untrained one.

    Self-play under rules that have a shipped player starts untrained, so that it gives a second opinion. A player from
    the cache is never used, as it would make a seed's result vary.
    """
    if (nearest := model_store.nearest(ruleset)) is None or (model_store.shipped(ruleset) and not against):
        return initial_state(ruleset)
    return state_from(nearest, ruleset)


def state_from(player: LearnedPlayer, ruleset: Ruleset) -> TrainState:
    """Return the state in which a player starts to train afresh under these rules, which need not be its own."""
    start = transferred(player, initial_state(ruleset).player)
    if player.ruleset.rules.plays_as(ruleset.rules):
        return TrainState(start, stage=1, origin=player.name)
    return TrainState(softened(start), stage=_TRANSFER_STAGE, origin=player.name)


class Trainer:
    """Trains from `start`, by self-play or against tables of `against`.

    `handicap` names a move that is barred, and `rate` multiplies the learning rate.
    """

    def __init__(
        self,
        ruleset: Ruleset,
        start: TrainState,
        against: Sequence[Bot],
        seed: int,
        budget: TrainingBudget,
        handicap: str = "",
        rate: float = 1,
    ) -> None:
        self._ppo = PPO(ruleset, start, against, seed, handicap, rate)
        self._start, self._budget = start, budget
        self.fraction_done = 0.0  # of the budget
        self.snapshots: list[TrainState] = []  # for a learning curve

    @property
    def state(self) -> TrainState:
        return self._ppo.state

    @property
    def rounds(self) -> int:
        return self.state.rounds - self._start.rounds

    @property
    def games(self) -> int:
        return self.state.games - self._start.games

    @property
    def ran_out_of_time(self) -> bool:
        """Whether time was the limit that ended the training. If so, the seed will not repeat it."""
        return self.games < self._budget.games and self.rounds < self._budget.rounds

    def compile(self, threads: int | None, progress: Progress) -> None:
        with closing(ThreadPool(threads)) as pool:
            matches = [collector.match for collector in self._ppo.collectors]
            pool.run_all([partial(prepare, matches, progress.compiling)])

    def steps(self, threads: int | None, progress: Progress) -> Iterator[None]:
        """Train, yielding after every round. The clock starts after the first round, which may compile."""
        first, budget, started = min(self._start.stage, _WARM_RESTART), self._budget, None
        self.compile(threads, progress)
        with closing(ThreadPool(threads)) as pool:
            progress.expect(1)
            while self.fraction_done < 1:
                if self.fraction_done >= _SNAPSHOT_AT[len(self.snapshots)]:
                    self.snapshots.append(replace(self.state, critic=None))
                self._ppo.train_round(first + (1 - first) * self.fraction_done, pool)
                started = started or time.monotonic()
                seconds = time.monotonic() - started
                done = min(max(seconds / budget.seconds, self.games / budget.games, self.rounds / budget.rounds), 1)
                progress.advance(done - self.fraction_done)
                self.fraction_done = done
                yield

    def train(self, threads: int | None, progress: Progress) -> TrainState:
        """Train until the budget is spent, and return the final state."""
        for _ in self.steps(threads, progress):
            pass
        return self.state


def seconds_per_round(start: TrainState, against: Sequence[Bot], threads: int | None, progress: Progress) -> float:
    """Time a few rounds of training. A round is a fixed number of positions, so a game's variants are alike."""
    ruleset, budget = start.player.ruleset, TrainingBudget(rounds=_ROUNDS_TO_TIME + 1)
    training = Trainer(ruleset, replace(start, rounds=max(start.rounds, STEADY_ROUND)), against, DEFAULT_SEED, budget)
    training.compile(threads, progress)
    ends = [time.monotonic() for _ in training.steps(threads, Progress())]
    return median(end - begin for begin, end in pairwise(ends))  # some early rounds also refit the networks
