"""The resumable work of `sweep`. Its points are played in order, so a partial result is that of its first points."""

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
        self.sweep, self._items, first = sweep, sweep.work_items(), sweep.first
        self._items_added = 0  # to the tallies of their points
        setup = Setup.of(first.ruleset, first.schedule.bots, first.seed)
        points = [_digest_of(case) for case in sweep.cases.values()]
        plan = Checkpoint(setup, sweep.games, rotate_dealer=first.rotate_dealer, vary=sweep.vary, points=points)
        tasks, per_point = [Task.of(item.job, item.deals) for item in self._items], len(self._items) // len(points)
        super().__init__(plan, [tasks[start : start + per_point] for start in range(0, len(tasks), per_point)])

    def so_far(self) -> Sweep | None:
        """Return a sweep of the points that have all their games, with verdicts. It may have no points yet."""
        if not any(task.played.units for task in self.tasks):
            return None
        done = list(takewhile(lambda group: all(task.is_done for task in group), self.groups))
        tallies = [task.played.tally for group in done for task in group]
        with uninterrupted():
            for (_, _, total), tally in islice(zip(self._items, tallies, strict=False), self._items_added, None):
                total += tally
            self._items_added = len(tallies)
        sweep = replace(self.sweep, cases=dict(islice(self.sweep.cases.items(), len(done))))
        if done:
            sweep.judge()
        return sweep


def _digest_of(case: Case) -> str:
    """Return a digest of a point's rules and bots. A later point may use another deck, or other decisions."""
    return digest(
        sorted(case.ruleset.rules.model_dump(mode="json", exclude_defaults=True).items()),
        [fingerprint(case.schedule.bots[index], case.ruleset) for index in case.schedule.seatings[0]],
    )
