"""The resumable work of `run`. Its games are played in order, so a partial result is that of its first games."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, Protocol

import pandas as pd

from bluffsim.analyses.execution.checkpoint import Checkpoint, Played
from bluffsim.analyses.execution.resumable import ResumableJobs, Task, replay_rows
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.scheduling.game_rows import RowsJob
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.setup import Setup
from bluffsim.sim.engine.jobs.runner import Runner


class Sink(Protocol):
    """A destination for the games' rows. `RowSink` in `reports/render/row_files.py` says what each method does."""

    def encode(self, frame: pd.DataFrame) -> Any: ...
    def resume(self, games: int, replay: Callable[[range], list[Any]]) -> int: ...
    def write(self, piece: Any) -> None: ...
    def close(self) -> None: ...


class ResumableRun(ResumableJobs[Run]):
    too_few_games = "it already holds {held:,} games, and only {asked:,} are asked for"

    def __init__(self, schedule: Schedule, games: int, fixed_seats: bool, sink: Sink | None) -> None:
        self._schedule, self._sink, self._task = schedule, sink, Task.of(RunJob(schedule), range(games))
        setup = Setup.of(schedule.ruleset, schedule.bots, schedule.seed)
        plan = Checkpoint(setup, games, (), schedule.seatings[0], bool(fixed_seats), schedule.rotate_dealer)
        super().__init__(plan, [[self._task]])

    def play(self, runner: Runner) -> Iterator[bool]:
        if (sink := self._sink) is None:
            yield from super().play(runner)
            return
        self._verify_saved_games(runner)
        with closing(sink):
            job, counted = RowsJob(self._schedule, sink.encode), self._task.played.units
            written = sink.resume(counted, lambda units: runner.tally(job, units).rows)
            replay_rows(runner, [(job, range(written, counted))], sink.write)  # counted, but their rows are missing
            self._task.job = RowsJob(self._schedule, sink.encode, RunJob(self._schedule).count)
            yield from self._play_remaining(runner, sink.write)

    def so_far(self) -> Run | None:
        plan, played = self.plan, self._task.played
        run = Run(
            plan.setup, plan.line_up, plan.fixed_seats, played.tally, plan.games, played.probe, plan.rotate_dealer
        )
        return run if played.units else None


def checkpoint_of(run: Run) -> Checkpoint:
    played = Played(run.games, run.tally, run.probe)
    return Checkpoint(run.setup, run.planned, [[played]], run.line_up, run.fixed_seats, run.rotate_dealer)
