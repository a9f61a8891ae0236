"""A sweep that can be resumed. Its points are played in order, so its result so far is that of its first points."""

from dataclasses import replace
from itertools import islice, takewhile

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.execution.checkpoint import Checkpoint
from bluffsim.analyses.execution.resumable import ResumableJobs, Task
from bluffsim.analyses.setup import Setup, fingerprint
from bluffsim.analyses.sweep import Sweep
from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.util.interrupts import uninterrupted


class ResumableSweep(ResumableJobs[Sweep]):
    too_few_games = "it already holds more than the {asked:,} games a point that are asked for"

    def __init__(self, sweep: Sweep) -> None:
        self.sweep, self._parts, first = sweep, sweep.parts(), sweep.first
        self._parts_added = 0  # to the tallies of their points
        setup = Setup.of(first.ruleset, first.schedule.bots, first.seed)
        points = [_digest_of(case) for case in sweep.cases.values()]
        plan = Checkpoint(setup, sweep.games, rotate_dealer=first.rotate_dealer, vary=sweep.vary, points=points)
        tasks, each = [Task.of(part.job, part.deals) for part in self._parts], len(self._parts) // len(points)
        super().__init__(plan, [tasks[start : start + each] for start in range(0, len(tasks), each)])

    def so_far(self) -> Sweep | None:
        """The points that have all their games, judged. There may be none yet, though some games have been played."""
        if not any(task.played.units for task in self.tasks):
            return None
        done = list(takewhile(lambda group: all(task.is_done for task in group), self.groups))
        tallies = [task.played.tally for group in done for task in group]
        with uninterrupted():
            for (_, _, total), tally in islice(zip(self._parts, tallies, strict=False), self._parts_added, None):
                total += tally
            self._parts_added = len(tallies)
        sweep = replace(self.sweep, cases=dict(islice(self.sweep.cases.items(), len(done))))
        if done:
            sweep.judge()
        return sweep


def _digest_of(case: Case) -> str:
    """A later point may read another deck than the first, or ask a strategy other questions."""
    return digest(
        sorted(case.ruleset.rules.model_dump(mode="json", exclude_defaults=True).items()),
        [fingerprint(case.schedule.bots[index], case.ruleset) for index in case.schedule.seatings[0]],
    )
