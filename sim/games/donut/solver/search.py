"""Improves both seats' policies until neither can be exploited by much. The solver calls `improve`.

Each seat runs CFR on its own infosets, against an opponent with perfect recall. What can still be exploited has two
causes: too few steps (`slack`), and too few plans (`shortfall`). Plans are added until the goal is within reach.
"""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Literal, NamedTuple

import numpy as np

from bluffsim.sim.games.donut.solver.cfr.infosets import MAX_CELLS, Floats, Infosets
from bluffsim.sim.games.donut.solver.cfr.public_states import PublicState
from bluffsim.sim.games.donut.solver.cfr.reach import propagate_reach
from bluffsim.sim.games.donut.solver.cfr.refine import inherit, refine
from bluffsim.sim.games.donut.solver.cfr.regrets import NOBODY, OPPONENT, SEAT, add_to_average, update_regrets
from bluffsim.sim.games.donut.solver.cfr.response import best_response
from bluffsim.sim.games.donut.solver.cfr.tables import normalise
from bluffsim.sim.games.donut.solver.policy import SeatPolicy

GOOD, FINE = 0.005, 0.0003  # without a target: reach GOOD, and go on towards FINE while that is quick
QUICK = 3e9  # cells × steps: about twenty seconds of one core
STEPS = 40  # between measurements, at least
STEPS_TO_SETTLE = 200  # after new plans
SHORTFALL_SHARE = 0.82  # under this share of the goal, more steps reach it sooner than more plans would
WARM_START = 20  # the age, in steps, of inherited regrets
INHERITED_SCALE = np.float32(0.2)  # a new plan gets few of the old one's games, which full regrets would swamp


class SeatSolution(NamedTuple):
    guarantee: float  # the least that the policy wins, whoever it plays
    policy: SeatPolicy


class SeatSolver:
    """The state of CFR for one seat: its infosets, its regrets and the sums for its average policy."""

    def __init__(self, states: Sequence[PublicState], seat: int) -> None:
        self.infosets = Infosets(states, seat)
        self.regrets = self.infosets.new_tables()
        self.work = self.age = self.growths = 0
        self.wins = self.slack = 0.0  # against its own opponent's tables, and how much less against a best response
        self.finely, self.can_grow = False, True
        self._start()

    @property
    def cost(self) -> int:
        """The cost of one step, in cells."""
        return self.infosets.cells + 3000 * len(self.infosets.states) + 10_000

    @property
    def steps_to_take(self) -> int:
        return max(STEPS, self.steps // 5)

    def advance(self, stop: Callable[[], bool]) -> SeatSolution:
        """Take some steps, then return the average policy since plans were last added, with its guarantee."""
        for _ in range(self.steps_to_take):
            self._step()
            if stop():
                break
        infosets, average = self.infosets, self._average()
        update_regrets(infosets.layout, average, self.regrets, self.values, *self.reach, NOBODY, np.float32(1))
        first_wins = float(infosets.by_card(self.values, 0).mean())
        policy = SeatPolicy.rounded(infosets, average)
        del average
        guarantee = 1 - best_response(infosets, policy.tables())
        self.wins = 1 - first_wins if infosets.seat else first_wins
        self.slack = self.wins - guarantee
        return SeatSolution(guarantee, policy)

    def is_ready_to_grow(self, shortfall: float) -> bool:
        """Return whether to add plans now. A rough policy can place the first, but later ones need a settled one."""
        return self.can_grow and self.slack < shortfall * max(3 * 0.7**self.growths, 0.5)

    def grow(self) -> None:
        """Add plans, and start them from the regrets of those that they were split from."""
        infosets, average = self.infosets, self._average()
        extra = min(infosets.cells, int(1800 * math.sqrt(infosets.cells)), MAX_CELLS - infosets.cells)
        larger, parents = refine(infosets, average, extra, self.finely)
        if not self.finely and larger.cells - infosets.cells < extra / 4:
            self.finely = True
            larger, parents = refine(infosets, average, extra, self.finely)
        self.can_grow, self.growths = larger.cells < 0.9 * MAX_CELLS, self.growths + 1
        if larger.cells > infosets.cells:
            del average, self.tables, self.sums
            self.infosets, self.regrets, self.age = larger, inherit(infosets, self.regrets, larger, parents), WARM_START
            self.regrets *= INHERITED_SCALE
            self._start()

    def _start(self) -> None:
        infosets = self.infosets
        self.tables, self.sums, self.values = infosets.new_tables(), infosets.new_tables(), infosets.new_by_card()
        self.reach, self.steps = (infosets.new_by_card(), infosets.new_by_node()), 0
        normalise(infosets.layout, self.regrets, self.tables)

    def _step(self) -> None:
        layout, tables = self.infosets.layout, self.tables
        self.steps, self.age, self.work = self.steps + 1, self.age + 1, self.work + self.cost
        keep = np.float32(1 / (1 + self.age**-1.5))
        propagate_reach(layout, tables, *self.reach, False)
        # The opponent's average only guides the search, so a sample of it will do.
        add_to_average(layout, tables, self.reach[0], self.sums, np.float32(self.steps**2), self.steps % 3 == 0)
        update_regrets(layout, tables, self.regrets, self.values, *self.reach, OPPONENT, keep)
        propagate_reach(layout, tables, *self.reach, True)
        update_regrets(layout, tables, self.regrets, self.values, *self.reach, SEAT, keep)

    def _average(self) -> Floats:
        average = self.infosets.new_tables()
        normalise(self.infosets.layout, self.sums, average)
        return average


def improve(
    states: Sequence[PublicState],
    target: float | None,
    seconds: float,
    threads: int,
    report: Callable[[float], None],
    enough: Callable[[float, float, int], bool] = lambda low, high, work: False,
) -> tuple[SeatSolution, SeatSolution, Literal["target", "time", "interrupted"]]:
    """Return the best solution found for each seat, and why the search stopped.

    Unless time runs short, the result depends on neither the clock nor the threads. `enough` may stop the search
    sooner, given the bounds on seat 1's chance and the work done, in cells × steps.
    """
    solvers = [SeatSolver(states, seat) for seat in range(2)]
    deadline, interrupted = time.monotonic() + seconds, Event()

    def stop() -> bool:
        return interrupted.is_set() or time.monotonic() > deadline

    def work(solver: SeatSolver, grow: bool) -> SeatSolution:
        if grow:
            solver.grow()
        return solver.advance(stop)

    best: list[SeatSolution] = []
    futures: list[Future[SeatSolution]] = []
    growing, pool = [False, False], ThreadPoolExecutor(min(threads, 2))
    try:
        while True:
            began, steps = time.monotonic(), max(solver.steps_to_take for solver in solvers)
            futures = [pool.submit(work, *pair) for pair in zip(solvers, growing, strict=True)]
            newest = [future.result() for future in futures]
            best = [
                max(pair, key=lambda solution: solution.guarantee) for pair in zip(best or newest, newest, strict=True)
            ]
            report(exploitability := (1 - best[0].guarantee - best[1].guarantee) / 2)
            will_do = enough(best[0].guarantee, 1 - best[1].guarantee, sum(solver.work for solver in solvers))
            if will_do or exploitability <= _goal(solvers, target, 0) or stop():
                return best[0], best[1], "time" if exploitability > (target or GOOD) else "target"
            shortfall = (1 - solvers[0].wins - solvers[1].wins) / 2
            has_time = time.monotonic() + (time.monotonic() - began) / steps * STEPS_TO_SETTLE < deadline
            wanted = has_time and shortfall > SHORTFALL_SHARE * _goal(solvers, target, 2 * STEPS_TO_SETTLE)
            growing = [wanted and solver.is_ready_to_grow(shortfall) for solver in solvers]
    except KeyboardInterrupt:
        interrupted.set()
        if not best and (not futures or all(solver.steps < 2 for solver in solvers)):  # it may still be compiling
            raise
        best = best or [future.result() for future in futures]  # the first steps, measured now
        return best[0], best[1], "interrupted"
    finally:
        interrupted.set()
        pool.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C is prompt


def _goal(solvers: list[SeatSolver], target: float | None, steps_ahead: int) -> float:
    quick = sum(solver.work + steps_ahead * solver.cost for solver in solvers) < QUICK
    return target or (FINE if quick else GOOD)
