"""Defines `bluffsim.run`, which plays one variant many times. The command of the same name calls it."""

from dataclasses import replace
from typing import Unpack

from bluffsim.analyses.execution.run import ResumableRun, checkpoint_of
from bluffsim.analyses.scheduling.decision_rows import decision_rows
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.api.common.arguments import (
    decision_games,
    game_count,
    games_for,
    pace_seconds,
    seed_or_drawn,
    within_minutes,
)
from bluffsim.api.common.options import (
    FixedSeats,
    LineUp,
    Pace,
    Players,
    PlayOptions,
    RotateDealer,
    RowOptions,
    SaveOptions,
    Settings,
    Variant,
    Within,
    with_shared_options,
)
from bluffsim.api.common.running import finishing_rows, in_steps, listing_decisions, plays_in_python, sink_for
from bluffsim.reports.checkpointer import Checkpointer
from bluffsim.reports.results.run import RunResult
from bluffsim.reports.storage.checkpoints import run_in
from bluffsim.sim.errors import Interrupted
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

GAMES, GAMES_IN_PYTHON = 1_000_000, 10_000


class Options(PlayOptions, SaveOptions, RowOptions): ...


@with_shared_options
def run(
    variant: Variant = "classic",
    *,
    settings: Settings = None,
    players: Players = None,
    strategy: LineUp = None,
    fixed_seats: FixedSeats = False,
    rotate_dealer: RotateDealer = False,
    games: int | float | str | None = None,
    precision: float | str | None = None,
    pace: Pace = None,
    within: Within = None,
    **options: Unpack[Options],
) -> RunResult:
    """Play one variant many times, and measure who wins, how long games last and how the players behave.

    Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `result` covers the games played so far.

    Args:
        games: The number of games. A million by default, or 10,000 if your code runs as plain Python.
        precision: Instead of `games`, play enough that every win rate's 95% confidence interval is within ± this.
    """
    rules = ruleset(variant, settings, players, compile=options["compile"])
    checkpointer = Checkpointer(options["out"], options["resume"], options["overwrite"], options["progress"])
    earlier = checkpointer.earlier_as(run_in)
    default = earlier.planned if earlier else GAMES
    count = game_count(games, default) if precision is None else games_for(precision, games)
    seconds = pace_seconds(pace) or (earlier.pace if earlier else None)
    minutes = within_minutes(within) or (earlier.within if earlier else None)
    logged_games = decision_games(options["decisions"])
    sink = sink_for(options["rows"], count)
    seed = seed_or_drawn(options["seed"], earlier.setup.seed if earlier else None)
    bots = line_up(strategy, rules, compile=options["compile"])
    schedule = Schedule.of(rules, bots, seed, fixed_seats=fixed_seats, rotate_dealer=rotate_dealer)
    if plays_in_python(schedule.matches, seed, options) and games is None and precision is None and not earlier:
        count = GAMES_IN_PYTHON
    logged_games = min(logged_games, count)
    work = ResumableRun(schedule, count, fixed_seats, sink)
    if earlier:
        checkpointer.refuse(work.restore(checkpoint_of(earlier)))

    def so_far() -> RunResult | None:
        return RunResult(replace(played, chosen_pace=seconds, within=minutes)) if (played := work.so_far()) else None

    try:
        result = checkpointer.run(in_steps(work, options), so_far)
    except Interrupted as stop:
        stop.result.rows = sink.frame() if sink else None
        raise
    with finishing_rows(result):
        result.rows = sink.frame() if sink else None
        if logged_games:
            with listing_decisions(logged_games, options) as progress:
                result.decisions = decision_rows(
                    schedule, logged_games, result.warnings.append, result.rows, 0, progress
                )
    return result
