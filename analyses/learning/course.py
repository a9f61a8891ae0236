"""A course of learning: rounds of practice, until the time is up or enough games are played."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from threadpoolctl import threadpool_limits

from bluffsim.analyses.learning.pupil import Attainment, Pupil, beginner
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.preparation import prepare
from bluffsim.sim.engine.runner import Progress, Threads
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.strategies.loading import shelf
from bluffsim.strategies.loading.learned import learner_of

USUAL_SEED = 1  # of `learned`
_MILESTONES = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, inf)  # shares of the course
_ENOUGH = 0.5  # of a full course
_REFRESHER = 0.5  # the stage that a player which is further on goes back to, so that it can still change


@dataclass(frozen=True)
class Effort:
    """Learning stops at the first of these."""

    seconds: float = inf
    games: float = inf
    rounds: float = inf


def full_effort(ruleset: Ruleset) -> Effort:
    return Effort(rounds=learner_of(ruleset.game).temper.rounds)


def full_course(ruleset: Ruleset, seed: int = USUAL_SEED) -> "Course":
    """What `learned` has. It is counted in rounds, so a machine learns the same player every time."""
    return Course(ruleset, beginner(ruleset), [], seed, full_effort(ruleset))


def has_practised_enough(attained: Attainment) -> bool:
    """Whether it has had practice enough to be `learned`."""
    return attained.rounds >= _ENOUGH * full_effort(attained.player.ruleset).rounds


def first_footing(ruleset: Ruleset, against: Sequence[Bot]) -> Attainment:
    """Against a fixed table, a shipped player is a head start. One from the cache would make a seed's result vary."""
    player = shelf.shipped(ruleset) if against else None
    return Attainment(player, stage=1) if player else beginner(ruleset)


class Course:
    def __init__(
        self, ruleset: Ruleset, start: Attainment, against: Sequence[Bot], seed: int, effort: Effort, handicap: str = ""
    ) -> None:
        self._pupil, self._start, self._effort = Pupil(ruleset, start, against, seed, handicap), start, effort
        self.done = 0.0  # the share of it
        self.milestones: list[Attainment] = []  # for a learning curve

    @property
    def attained(self) -> Attainment:
        return self._pupil.attained

    @property
    def rounds(self) -> int:
        return self.attained.rounds - self._start.rounds

    @property
    def games(self) -> int:
        return self.attained.games - self._start.games

    @property
    def ran_out_of_time(self) -> bool:
        """Once it is over. If so, the seed will not repeat it."""
        return self.games < self._effort.games and self.rounds < self._effort.rounds

    def steps(self, threads: int | None, progress: Progress) -> Iterator[None]:
        """It yields after every round. The clock starts after the first, which may compile."""
        first, effort, started = min(self._start.stage, _REFRESHER), self._effort, None
        # The matrices are too small to share out, and the number of threads could change a sum's last digit.
        with closing(Threads(threads)) as pool, threadpool_limits(1, "blas"):
            tables = [practice.table for practice in self._pupil.practices]
            pool.do_all([partial(prepare, tables, progress.compiling)])
            progress.expect(1)
            while self.done < 1:
                if self.done >= _MILESTONES[len(self.milestones)]:
                    self.milestones.append(replace(self.attained, critic=None))
                self._pupil.take_round(first + (1 - first) * self.done, pool)
                started = started or time.monotonic()
                seconds = time.monotonic() - started
                done = min(max(seconds / effort.seconds, self.games / effort.games, self.rounds / effort.rounds), 1)
                progress.advance(done - self.done)
                self.done = done
                yield

    def take(self, threads: int | None, progress: Progress) -> Attainment:
        for _ in self.steps(threads, progress):
            pass
        return self.attained
