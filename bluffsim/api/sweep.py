"""Defines `bluffsim.sweep`, which varies settings or parameters. The command of the same name calls it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Unpack, cast

from bluffsim.analyses.execution.sweep import ResumableSweep
from bluffsim.analyses.sweep import Sweep
from bluffsim.api.common.arguments import game_count, pace_seconds, seed_or_drawn, tolerance_share
from bluffsim.api.common.options import LineUp, RotateDealer, Settings, Variant, with_shared_options
from bluffsim.api.common.running import in_steps, plays_in_python
from bluffsim.api.rule_search import Options, find_rules
from bluffsim.reports.checkpointer import Checkpointer
from bluffsim.reports.results.sweep import SweepResult, result_so_far
from bluffsim.reports.storage.checkpoints import sweep_in
from bluffsim.sim.core.variants import settings_given
from bluffsim.sim.errors import InputError

GAMES, GAMES_IN_PYTHON = 100_000, 1000


@with_shared_options
def sweep(
    variant: Variant = "classic",
    *,
    vary: Mapping[str, object] | None = None,
    want: str | Iterable[str] | Mapping[str, object] | None = None,
    best: str | Path | None = None,
    settings: Settings = None,
    players: int | str | Iterable[int] | None = None,
    strategy: LineUp = None,
    rotate_dealer: RotateDealer = False,
    games: int | float | str | None = None,
    measure: str | None = None,
    **options: Unpack[Options],
) -> SweepResult:
    """Measure a game at each value of one or two settings or strategy parameters, on the same deals.

    Give the same strategy twice to vary one player against unchanged copies of it.

    With `want`, vary up to six and search for the rules that meet every goal. `result.table` then has a row for each
    candidate, and `result.best` one for each table size.

    Args:
        vary: One or two names, each with a list or a range: `{"lives": range(1, 6), "recall": "0..1:0.25"}`.
            A name is a setting, a parameter of the first strategy that has it, or `strategy.parameter`.
            `Ann.lives` or `Ann.deal` is one player's handicap, and makes the dealer rotate.
            With `want` and nothing to vary, the rules are judged as they stand.
        want: Goals, on any measure of a report or a player's win rate: `["fair", "minutes=5..15", "Ann>=20%"]`.
        best: With `want`, a .toml file to write the best rules to. It can then be used as a `variant`.
        players: The number of players; 4 by default. With `want`, also a list or a range.
        games: The number of games for each combination of values; 100,000 by default, or 1,000 if your code runs as
            plain Python. With `want`, the most that one candidate plays with one line-up; 200,000 by default.
        measure: The measure to chart and summarise. By default the one that changes most, or `win_rate` for a
            parameter that is varied against other strategies and changes it.
    """
    vary = {} if vary is None else vary
    if want is not None:
        if measure is not None:
            raise InputError("--measure is for a sweep without --want. A search charts the measures of its goals.")
        return find_rules(variant, vary, want, best, settings, players, strategy, rotate_dealer, games, options)
    if best is not None:
        raise InputError("--best needs a goal to judge by, such as --want fair.")
    fixed = settings_given(settings, players)
    checkpointer = Checkpointer(options["out"], options["resume"], options["overwrite"], options["progress"])
    earlier = checkpointer.earlier_as(sweep_in)
    planned = Sweep.of(
        variant,
        vary,
        fixed,
        strategy,
        games=game_count(games, earlier.games if earlier else GAMES),
        seed=seed_or_drawn(options["seed"], earlier.setup.seed if earlier else None),
        tolerance=tolerance_share(options["tolerance"]),
        pace=pace_seconds(options["pace"]),
        rotate_dealer=rotate_dealer,
        compile=options["compile"],
    )
    measure = planned.named_measure(measure) if measure else None
    matches = (case.schedule.matches[0] for case in planned.cases.values())
    if plays_in_python(matches, planned.first.seed, options) and games is None and not earlier:
        planned = replace(planned, games=GAMES_IN_PYTHON)
    work = ResumableSweep(planned)
    if earlier:
        checkpointer.refuse(work.restore(earlier))
    result = checkpointer.run(in_steps(work, options), lambda: result_so_far(work, measure))
    return cast(SweepResult, result)
