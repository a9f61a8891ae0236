"""A run under way. Its games are played in order, so its result so far is that of its first games."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, Protocol

import pandas as pd

from bluffsim.analyses.resume.checkpoint import Played, check_same_play, differences, play_on, replay_rows
from bluffsim.analyses.rows import RowsJob
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.schedule import Schedule
from bluffsim.analyses.setup import Setup
from bluffsim.sim.engine.runner import Runner
from bluffsim.sim.text import quoted


class Sink(Protocol):
    """Where the rows go. `RowSink` in `reports/` says what each method does."""

    def encode(self, frame: pd.DataFrame) -> Any: ...
    def carry_on(self, games: int, replay: Callable[[range], list[Any]]) -> int: ...
    def write(self, piece: Any) -> None: ...
    def close(self) -> None: ...


class RunUnderWay:
    def __init__(self, schedule: Schedule, games: int, fixed_seats: bool) -> None:
        self.schedule, self.games, self.fixed_seats = schedule, games, fixed_seats
        self.setup = Setup.of(schedule.ruleset, schedule.bots, schedule.seed)
        self.line_up = schedule.seatings[0]
        self.played = Played()

    def restore(self, earlier: Run) -> list[str]:
        """Take up the saved games, unless there are differences, which it gives."""
        if earlier.rotate_dealer != self.schedule.rotate_dealer and len({*self.line_up, *earlier.line_up}) > 1:
            return [f"it was played {'with' if earlier.rotate_dealer else 'without'} --rotate-dealer"]
        if found := differences(earlier.setup, self.setup) or self._other_plan(earlier):
            return found
        self.played = Played(earlier.games, earlier.tally, earlier.probe)
        return []

    def _other_plan(self, earlier: Run) -> list[str]:
        found = []
        if earlier.line_up != self.line_up:
            labels = (quoted(earlier.setup.strategies[index].label) for index in earlier.line_up)
            found.append(f"the line-up was {', '.join(labels)}")
        if earlier.fixed_seats != bool(self.fixed_seats) and len(set(self.line_up)) > 1:
            found.append(f"it was played {'with' if earlier.fixed_seats else 'without'} --fixed-seats")
        if earlier.games > self.games:
            found.append(f"it already holds {earlier.games:,} games, and only {self.games:,} are asked for")
        return found

    def play(self, runner: Runner, sink: Sink | None) -> Iterator[None]:
        job = RunJob(self.schedule)
        check_same_play(runner, [job], [self.played])
        if sink is None:
            yield from play_on(runner, [(job, self.games)], [self.played])
            return
        with closing(sink):
            self._fill_in_rows(runner, sink)
            with_rows = RowsJob(self.schedule, sink.encode, job.count)
            yield from play_on(runner, [(with_rows, self.games)], [self.played], sink.write)

    def _fill_in_rows(self, runner: Runner, sink: Sink) -> None:
        """Games that were counted earlier, but whose rows are missing, are played again."""
        job, counted = RowsJob(self.schedule, sink.encode), self.played.units
        written = sink.carry_on(counted, lambda units: runner.add_up(job, units).rows)
        replay_rows(runner, [(job, range(written, counted))], sink.write)

    def so_far(self) -> Run | None:
        if not self.played.units:
            return None
        played, rotates = self.played, self.schedule.rotate_dealer
        return Run(self.setup, self.line_up, self.fixed_seats, played.tally, self.games, played.probe, rotates)
