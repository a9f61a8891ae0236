"""A course of learning: rounds of practice, until the time is up or enough games are played."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from threadpoolctl import threadpool_limits

from bluffsim.analyses.training.ppo import PPO, TrainState, initial_state
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.jobs.runner import Progress, ThreadPool
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import learner_of

DEFAULT_SEED = 1  # of `learned`
_MILESTONES = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, inf)  # shares of the course
_ENOUGH = 0.5  # of a full course
_REFRESHER = 0.5  # the stage that a player which is further on goes back to, so that it can still change


@dataclass(frozen=True)
class TrainingBudget:
    """Learning stops at the first of these."""

    seconds: float = inf
    games: float = inf
    rounds: float = inf


def full_budget(ruleset: Ruleset) -> TrainingBudget:
    return TrainingBudget(rounds=learner_of(ruleset.game).hyperparams.rounds)


def default_trainer(ruleset: Ruleset, seed: int = DEFAULT_SEED) -> "Trainer":
    """What `learned` has. It is counted in rounds, so a machine learns the same player every time."""
    return Trainer(ruleset, initial_state(ruleset), [], seed, full_budget(ruleset))


def is_fully_trained(state: TrainState) -> bool:
    """Whether it has had practice enough to be `learned`."""
    return state.rounds >= _ENOUGH * full_budget(state.player.ruleset).rounds


def starting_state(ruleset: Ruleset, against: Sequence[Bot]) -> TrainState:
    """Against a fixed table, a shipped player is a head start. One from the cache would make a seed's result vary."""
    player = model_store.shipped(ruleset) if against else None
    return TrainState(player, stage=1) if player else initial_state(ruleset)


class Trainer:
    def __init__(
        self,
        ruleset: Ruleset,
        start: TrainState,
        against: Sequence[Bot],
        seed: int,
        training_budget: TrainingBudget,
        handicap: str = "",
    ) -> None:
        self._ppo, self._start, self._training_budget = (
            PPO(ruleset, start, against, seed, handicap),
            start,
            training_budget,
        )
        self.fraction_done = 0.0  # the share of it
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
        """Once it is over. If so, the seed will not repeat it."""
        return self.games < self._training_budget.games and self.rounds < self._training_budget.rounds

    def steps(self, threads: int | None, progress: Progress) -> Iterator[None]:
        """It yields after every round. The clock starts after the first, which may compile."""
        first, training_budget, started = min(self._start.stage, _REFRESHER), self._training_budget, None
        # The matrices are too small to share out, and the number of threads could change a sum's last digit.
        with closing(ThreadPool(threads)) as pool, threadpool_limits(1, "blas"):
            matches = [collector.match for collector in self._ppo.collectors]
            pool.run_all([partial(prepare, matches, progress.compiling)])
            progress.expect(1)
            while self.fraction_done < 1:
                if self.fraction_done >= _MILESTONES[len(self.snapshots)]:
                    self.snapshots.append(replace(self.state, critic=None))
                self._ppo.train_round(first + (1 - first) * self.fraction_done, pool)
                started = started or time.monotonic()
                seconds = time.monotonic() - started
                done = min(
                    max(
                        seconds / training_budget.seconds,
                        self.games / training_budget.games,
                        self.rounds / training_budget.rounds,
                    ),
                    1,
                )
                progress.advance(done - self.fraction_done)
                self.fraction_done = done
                yield

    def train(self, threads: int | None, progress: Progress) -> TrainState:
        for _ in self.steps(threads, progress):
            pass
        return self.state
