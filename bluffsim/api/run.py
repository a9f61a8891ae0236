"""`bluffsim.run`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from bluffsim.analyses.rows import MOST_DECISION_GAMES, MOST_GAME_ROWS, decision_rows, game_rows
from bluffsim.analyses.run import Run, RunJob
from bluffsim.analyses.schedule import Schedule
from bluffsim.analyses.setup import Setup
from bluffsim.api.arguments import game_count, running, seed_or_drawn, whole_number
from bluffsim.reports.run import RunResult
from bluffsim.sim.errors import InputError
from bluffsim.sim.variants import ruleset
from bluffsim.strategies.loader import line_up
from bluffsim.strategies.spec import Spec

GAMES, GAMES_UNCOMPILED = 1_000_000, 200


def run(
    variant: str | Path = "classic",
    *,
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    strategy: Spec | Sequence[Spec] | None = None,
    games: int | float | str | None = None,
    seed: int | str | None = None,
    fixed_seats: bool = False,
    compile: bool = True,
    rows: bool = False,
    decisions: int = 0,
    threads: int | str | None = None,
    scheduler: object = None,
    progress: bool = True,
) -> RunResult:
    """Play one variant many times, and say who wins, how long it takes and how they play.

    Args:
        variant: a name, names joined by `+`, or a TOML rule file; then optionally `:key=value,…`.
        settings: override the variant's, as in `{"passing": True}`.
        players: how many play.
        strategy: a name, a `.py` file, a function or a `Strategy`; or a list, whose last fills the remaining seats.
        games: exactly this many. A million by default, or 200 if not compiled.
        seed: drawn if left out; `result.seed` has it.
        fixed_seats: keep a mixed line-up in the order given, instead of moving it round the table.
        compile: if false, your own strategies run as plain Python, with the same result.
        rows: also give `result.rows`, a row for each game.
        decisions: also give `result.decisions`, a row for each decision of this many games.
        threads: all cores by default. It never changes the result.
        progress: say on stderr what compiles, and show a bar.
    """
    rules = ruleset(variant, settings, players)
    count = game_count((GAMES if compile else GAMES_UNCOMPILED) if games is None else games)
    studied = min(whole_number(decisions, "The number of games with decision rows", 0, MOST_DECISION_GAMES), count)
    if rows and count > MOST_GAME_ROWS:
        raise InputError(f"Rows are kept in memory for at most {MOST_GAME_ROWS:,} games, not {count:,}.")
    seated = line_up(strategy, rules, compile=compile)
    schedule = Schedule.of(rules, seated, seed_or_drawn(seed), fixed_seats=fixed_seats)
    with running(threads, progress, scheduler) as runner:
        runner.progress.expect(count)
        tally = runner.add_up(RunJob(schedule), range(count))
    figures = Run(Setup.of(rules, schedule.bots, schedule.seed), schedule.seatings[0], fixed_seats, tally, count)
    return RunResult(
        figures,
        game_rows(schedule, range(count)) if rows else None,
        decision_rows(schedule, studied) if studied else None,
    )
