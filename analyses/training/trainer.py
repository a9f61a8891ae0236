"""`Trainer`, which runs rounds of PPO until a budget of time, games or rounds is spent.

`learn`, `exploit --learn`, `report --learn` and the first use of `learned` all train through it.
"""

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
_SNAPSHOT_AT = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, inf)  # shares of the budget
_ENOUGH = 0.5  # the share of the full budget after which a player counts as fully trained
_WARM_RESTART = 0.5  # resuming sets the schedule back to this at most, so that the player can still change


@dataclass(frozen=True)
class TrainingBudget:
    """The limits on training, which stops at the first one reached."""

    seconds: float = inf
    games: float = inf
    rounds: float = inf


def full_budget(ruleset: Ruleset) -> TrainingBudget:
    return TrainingBudget(rounds=learner_of(ruleset.game).hyperparams.rounds)


def default_trainer(ruleset: Ruleset, seed: int = DEFAULT_SEED) -> "Trainer":
    """Return the trainer of `learned`. Its budget is in rounds, so a machine trains the same player every time."""
    return Trainer(ruleset, initial_state(ruleset), [], seed, full_budget(ruleset))


def is_fully_trained(state: TrainState) -> bool:
    """Return whether a player has trained for enough rounds to become `learned`."""
    return state.rounds >= _ENOUGH * full_budget(state.player.ruleset).rounds


def starting_state(ruleset: Ruleset, against: Sequence[Bot]) -> TrainState:
    """Return the state to train from: against fixed opponents a shipped player, if any, and else an untrained one.

    A player from the cache is never used, as it would make a seed's result vary.
    """
    player = model_store.shipped(ruleset) if against else None
    return TrainState(player, stage=1) if player else initial_state(ruleset)


class Trainer:
    """Trains from `start`, by self-play or against tables of `against`. `handicap` names a move that is barred."""

    def __init__(
        self,
        ruleset: Ruleset,
        start: TrainState,
        against: Sequence[Bot],
        seed: int,
        budget: TrainingBudget,
        handicap: str = "",
    ) -> None:
        self._ppo = PPO(ruleset, start, against, seed, handicap)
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

    def steps(self, threads: int | None, progress: Progress) -> Iterator[None]:
        """Train, yielding after every round. The clock starts after the first round, which may compile."""
        first, budget, started = min(self._start.stage, _WARM_RESTART), self._budget, None
        # The matrices are too small to share out, and the number of threads could change a sum's last digit.
        with closing(ThreadPool(threads)) as pool, threadpool_limits(1, "blas"):
            matches = [collector.match for collector in self._ppo.collectors]
            pool.run_all([partial(prepare, matches, progress.compiling)])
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
