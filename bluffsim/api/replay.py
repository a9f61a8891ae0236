"""Defines `bluffsim.replay`, which narrates one game. The command of the same name calls `find_game`."""

import os
from pathlib import Path

from bluffsim.analyses.replay import check_as_played, checked_replay, lines_of, schedule_of, with_rule_files
from bluffsim.analyses.run import Run
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.api.common.arguments import MAX_GAMES, seat_index, seed_or_drawn
from bluffsim.api.common.options import FixedSeats, LineUp, Players, RotateDealer, Settings, with_shared_options
from bluffsim.api.common.running import running
from bluffsim.reports.results.replay import ReplayResult
from bluffsim.reports.results.run import RunResult
from bluffsim.reports.storage.checkpoints import open_run
from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.errors import InputError
from bluffsim.sim.interactive.narration import Narration
from bluffsim.sim.util.output_guard import check_outputs
from bluffsim.sim.util.parsing import parse_int_in_range
from bluffsim.sim.util.text import quoted
from bluffsim.sim.variant_loader import resolve_variant, ruleset
from bluffsim.strategies.loading.loader import line_up, listed


@with_shared_options
def replay(
    result: RunResult | str | Path | None = None,
    *,
    variant: VariantLike | None = None,
    settings: Settings = None,
    players: Players = None,
    strategy: LineUp = None,
    fixed_seats: FixedSeats = False,
    rotate_dealer: RotateDealer = False,
    seed: int | str | None = None,
    game: int | str | None = None,
    seat: int | str | None = None,
    compile: bool = True,
) -> ReplayResult:
    """Narrate one game of a run, turn by turn: `print(bluffsim.replay(variant="multi-card", seed=1, game=42))`.

    Identify the run by its result, or else by the arguments and seed that `run` was given.

    Args:
        result: The result of `run`, or its file. Your own strategies are not saved, so pass them again as `strategy`.
        variant: As for `run`. With a result, use it only to pass the run's Python rule files again.
        seed: The run's seed. If neither it nor `game` is given, one is chosen at random.
        game: The game's number in the run, counted from 1.
        seat: Show only what this seat could know. By default all hands are shown.
        compile: False runs your own strategies and rules as plain Python, for a debugger.
    """
    narration = find_game(
        result, variant, settings, players, strategy, fixed_seats, rotate_dealer, seed, game, seat, compile
    )
    return ReplayResult(narration, lines_of(narration))


def find_game(
    result: object,
    variant: VariantLike | None,
    settings: Settings,
    players: Players,
    strategy: LineUp,
    fixed_seats: bool,
    rotate_dealer: bool,
    seed: object,
    game: object,
    seat: object,
    compile: bool,
) -> Narration:
    """Return the narration of the game that the arguments of `replay` identify, ready to be played."""
    run = None
    if result is None:
        rules = ruleset("classic" if variant is None else variant, settings, players, compile=compile)
        if seed is None and game is not None:
            raise InputError("To find that game, give the run's seed too (--seed), or the result that it saved.")
        bots = line_up(strategy, rules, compile=compile)
        schedule = Schedule.of(rules, bots, seed_or_drawn(seed), fixed_seats=fixed_seats, rotate_dealer=rotate_dealer)
    else:
        run = _run_of(result)
        fixed = {"set": settings or None, "players": players, "seed": seed}
        for name, value in (
            fixed | {"fixed-seats": fixed_seats or None, "rotate-dealer": rotate_dealer or None}
        ).items():
            if value is not None:
                raise InputError(f"The result already says how its games were played. Leave out --{name}.")
        if variant is not None and not run.setup.ruleset.rules.house_rules:
            raise InputError("The result already says how its games were played. Leave out --variant.")
        game_played = run.setup.ruleset.game
        run = with_rule_files(run, () if variant is None else resolve_variant(variant, game=game_played).house_rules)
        schedule = schedule_of(run, listed(strategy))
    deal = parse_int_in_range(1 if game is None else game, "The game", 1, run.games if run else MAX_GAMES) - 1
    viewer = None if seat is None else seat_index(seat, schedule.ruleset.rules.players)
    match = schedule.matches[deal % len(schedule.matches)]
    with running({"progress": True}) as runner:
        if run:
            check_as_played(run, schedule, runner)
        runner.compile([match], schedule.seed)
    rows = result.rows if isinstance(result, RunResult) else None
    return checked_replay(match, schedule.seed, deal, viewer, compile, rows)


def _run_of(result: object) -> Run:
    if isinstance(result, RunResult):
        check_outputs(result._files())
        return result._run
    if not isinstance(result, str | Path):
        raise InputError(f"Only a result of 'run', or its file, can be replayed, not a {type(result).__name__}.")
    if not (Path(result).suffix or str(result).startswith("~") or os.path.lexists(result)):
        meant = "a game, use --game (game=)" if str(result).isdigit() else "a variant, use --variant (variant=)"
        raise InputError(f"There is no result file {quoted(result)}. To name {meant}.")
    return open_run(result)
