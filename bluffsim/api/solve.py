"""Defines `bluffsim.solve`, which solves a two-player game. The command of the same name calls it."""

import os

from bluffsim.analyses.solve import Solution, check_solvable, rules_for_two
from bluffsim.api.common.arguments import seconds_in, seed_or_drawn, target_share, thread_count
from bluffsim.api.common.options import Settings, Variant, with_shared_options
from bluffsim.reports.render.progress import solving
from bluffsim.reports.results.solve import SolveResult
from bluffsim.sim.errors import Interrupted

MINUTES = 4.5


@with_shared_options
def solve(
    variant: Variant = "number-bluff",
    *,
    settings: Settings = None,
    players: int | str | None = None,
    target: float | str | None = None,
    minutes: float | str | None = None,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: bool = True,
) -> SolveResult:
    """Compute a near-optimal policy for a two-player game, with a bound on how far it is from perfect play.

    Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `result` is the best so far.

    Args:
        players: Only 2 can be solved, and that is the default here.
        target: Stop at this exploitability, which is the win chance that a best response to the policy would gain.
            By default 0.005, or less where that is quick to reach.
        minutes: Stop after about this long, with the best so far. 4.5 by default.
        seed: Only recorded, as the solver draws no random numbers.
        threads: The number of threads, of which two at most are used. It changes the result only if time runs out.
        progress: On a terminal, show the exploitability so far.
    """
    rules = rules_for_two(variant, settings, players)
    exploitability = target_share(target)
    seconds = seconds_in(MINUTES if minutes is None else minutes)
    cores = thread_count(threads) or os.cpu_count() or 1
    recorded = None if seed is None else seed_or_drawn(seed)
    solver = check_solvable(rules)
    try:
        with solving(progress) as report:
            solved = solver.solve(rules.rules, exploitability, seconds, cores, report)
    except Interrupted as stop:
        raise Interrupted(str(stop), SolveResult(Solution(rules, stop.result), recorded)) from None
    return SolveResult(Solution(rules, solved), recorded)
