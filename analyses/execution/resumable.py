"""Long work that can stop and resume: the one mechanism behind `--out` and `--resume`.

`run`, `compare`, `sweep` and `learn` each make a `Resumable`, and a `Checkpointer` (in `reports/`) saves its result
between steps. The first three play fixed lists of games, and share `ResumableJobs`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, zip_longest
from typing import Any, Generic, TypeVar

from bluffsim.analyses.execution.checkpoint import Checkpoint, Played, probe_of, probe_units, shared_counts
from bluffsim.analyses.execution.differences import plan_differences
from bluffsim.sim.engine.jobs.runner import Job, Runner
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.interrupts import uninterrupted

Saved = TypeVar("Saved")
Figures = TypeVar("Figures")

_FIRST_LAP = 256  # units


class ReplayMismatchError(InputError):
    """The saved games no longer end as they did."""


class Resumable(ABC, Generic[Saved, Figures]):
    """Work that advances in steps, has figures to show after any step, and can continue from what was saved."""

    @abstractmethod
    def restore(self, saved: Saved) -> list[str]:
        """Make `play` continue from `saved`. Return the reasons why it cannot, as clauses for a message, if any."""

    @abstractmethod
    def play(self, runner: Runner) -> Iterator[bool]:
        """Do what is left. After each step, yield whether to save at once instead of when a save is next due."""

    @abstractmethod
    def so_far(self) -> Figures | None:
        """Return the figures of the work done so far, or None if there is nothing to show yet."""


@dataclass
class Task:
    """A job, how many units of it are wanted, and what has been played of them."""

    job: Job
    units: int
    played: Played

    @classmethod
    def of(cls, job: Job, deals: range) -> "Task":
        return cls(job, len(deals), Played(first=deals.start))

    @property
    def is_done(self) -> bool:
        return self.played.units == self.units


class ResumableJobs(Resumable[Checkpoint, Figures]):
    """Plays a fixed list of jobs, a chunk at each step. A subclass lists one command's tasks and makes its figures.

    A checkpoint's tasks are matched by their group and their place in it, so a new kind goes at the end of its group.
    """

    interleaved = False
    """Whether the tasks take turns, in laps that each double what every task has. Otherwise they go in order."""
    too_few_games: str
    """The reason to give if the checkpoint holds games beyond those that are asked for."""

    def __init__(self, plan: Checkpoint, groups: Sequence[list[Task]]) -> None:
        self.plan, self.groups, self.tasks = plan, groups, list(chain(*groups))
        self._saved: list[tuple[Task, Played]] = []
        self._same_code = True

    @property
    def checkpoint(self) -> Checkpoint:
        return replace(self.plan, played=[[task.played for task in group] for group in self.groups])

    def restore(self, saved: Checkpoint) -> list[str]:
        if reasons := plan_differences(saved, self.plan):
            return reasons
        for tasks, earlier in zip(self.groups, saved.played, strict=False):
            for task, played in zip_longest(tasks, earlier):
                if not played or not played.units:
                    continue
                if task and task.played.first == played.first and played.units <= task.units:
                    self._saved.append((task, played))
                elif self.plan.games <= saved.games:  # with more games, a task whose deals have moved starts again
                    return [self.too_few_games.format(held=played.units, begun=saved.games, asked=self.plan.games)]
        self._same_code = saved.fingerprints == self.plan.fingerprints and saved.setup.is_current
        return []

    def play(self, runner: Runner) -> Iterator[bool]:
        self._verify_saved_games(runner)
        yield from self._play_remaining(runner)

    def _verify_saved_games(self, runner: Runner) -> None:
        """Adopt the saved games, or raise `ReplayMismatchError` if they no longer end as they did.

        The first of them are played again, since the engine and the built-in strategies have no fingerprint.
        All are played again if another release saved them, if other counts are kept now, or if the fingerprints could
        not show that the user's code is the same. No step is taken until that is over, so the file stays as it
        was.
        """
        firsts = [range(min(old.units, probe_units(task.job) if old.probe else 1)) for task, old in self._saved]
        tallies = _tallies_of(runner, [(task.job, units) for (task, _), units in zip(self._saved, firsts, strict=True)])
        outdated = []
        for (task, old), units, tally in zip(self._saved, firsts, tallies, strict=True):
            if not old.matches_probe(tally):
                raise ReplayMismatchError
            if shared_counts(tally, old.tally) != tally or not self._same_code:
                outdated.append((task.job, range(units.stop, old.units), old, tally))
        if outdated:
            runner.progress.begin("Playing the saved games again")
            rests = _tallies_of(runner, [(job, units) for job, units, _, _ in outdated])
            for (_, _, old, tally), rest in zip(outdated, rests, strict=True):
                probe = old.probe and probe_of(tally)
                tally += rest
                if shared_counts(tally, old.tally) != old.tally:
                    raise ReplayMismatchError
                old.tally, old.probe = tally, probe
            runner.progress.begin("Playing")
        with uninterrupted():
            for task, old in self._saved:
                task.played = old

    def _play_remaining(self, runner: Runner, write: Callable[[Any], None] = lambda rows: None) -> Iterator[bool]:
        """Play what is left, yielding after every chunk, and passing any rows to `write` in order.

        A probe needs a chunk to end at it, which costs time, so of interleaved tasks only the first has one.
        """
        tasks, stretches = self.tasks, []
        probes = [0 if self.interleaved and place else probe_units(task.job) for place, task in enumerate(tasks)]
        for place, task in enumerate(tasks):
            laps = [_FIRST_LAP << lap for lap in range(task.units.bit_length())] if self.interleaved else []
            marks = [0, *(max(mark, probes[place]) for mark in [0, *laps]), task.units]
            ends = [min(max(mark, task.played.units), task.units) for mark in marks]
            stretches += [(lap, place, range(*pair)) for lap, pair in enumerate(pairwise(ends)) if pair[0] < pair[1]]
        if self.interleaved:
            stretches.sort(key=lambda stretch: stretch[:2])
        runner.tally_each([(task.job, range(0)) for task in tasks])
        yield False  # all is compiled, and the clock for the first save can start
        rest = [(tasks[place].job, units) for _, place, units in stretches]
        for index, chunk, tally in runner.chunks(_announced(runner, rest)):
            place = stretches[index][1]
            played, rows, tally.rows = tasks[place].played, tally.rows, []
            with uninterrupted():
                for piece in rows:
                    write(piece)
                played.tally += tally
                played.units = chunk.stop
                if played.units <= probes[place]:
                    played.probe = probe_of(played.tally)
            yield False


def replay_rows(runner: Runner, work: Sequence[tuple[Job, range]], write: Callable[[Any], None]) -> None:
    """Play games that are already counted again, and pass their rows to `write`."""
    for _, _, tally in runner.chunks(_announced(runner, work)):
        with uninterrupted():
            for piece in tally.rows:
                write(piece)


def _tallies_of(runner: Runner, work: Sequence[tuple[Job, range]]) -> list[Tally]:
    return runner.tally_each(_announced(runner, work))


def _announced(runner: Runner, work: Sequence[tuple[Job, range]]) -> Sequence[tuple[Job, range]]:
    """Add the work to the progress bar's total, and return it."""
    runner.progress.expect(sum(len(units) * job.games_per_unit for job, units in work))
    return work
