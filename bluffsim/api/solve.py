"""`bluffsim.solve`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from bluffsim.analyses.solve import Solution, check_solvable
from bluffsim.api.arguments import number, seconds_in, seed_or_drawn, thread_count
from bluffsim.reports.render.progress import solving
from bluffsim.reports.solve import SolveResult
from bluffsim.sim.errors import InputError
from bluffsim.sim.rules.variants import Ruleset, ruleset

MINUTES = 4.5


def solve(
    variant: str | Path = "number-bluff",
    *,
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    target: float | str | None = None,
    minutes: float | str | None = None,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: bool = True,
) -> SolveResult:
    """Work out perfect play for two, and how far the answer can be from it.

    Args:
        variant: a name, names joined by `+`, or a TOML rule file; then optionally `:key=value,…`.
        settings: override the variant's, as in `{"lives": 2}`.
        players: 2, which is the default here.
        target: stop at this exploitability. By default 0.005, or less where that is quick.
        minutes: stop after about this long, with the best so far. 4.5 by default.
        seed: only recorded, as the solver draws no random numbers.
        threads: two are used at most. Unless time runs out, it never changes the result.
        progress: on a terminal, show the exploitability so far.
    """
    rules = _for_two(variant, settings, players)
    wanted = None if target is None else number(target, "The target", 0.0002, 0.5)
    seconds = seconds_in(MINUTES if minutes is None else minutes)
    cores, recorded = thread_count(threads) or os.cpu_count() or 1, None if seed is None else seed_or_drawn(seed)
    solver = check_solvable(rules)
    with solving(progress) as report:
        solved = solver.solve(rules.rules, wanted, seconds, cores, report)
    return SolveResult(Solution(rules, solved), recorded)


def _for_two(variant: str | Path, settings: Mapping[str, object] | None, players: int | str | None) -> Ruleset:
    """Two players, unless another number was asked for, which is then refused by name."""
    if players is not None or (isinstance(settings, Mapping) and "players" in settings):
        return ruleset(variant, settings, players)
    with suppress(InputError):  # lives=3/2, say, fits no default table
        if "players" in (given := ruleset(variant, settings)).rules.model_fields_set:
            return given
    return ruleset(variant, settings, 2)
