"""`bluffsim.sweep`."""

from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import cast

from bluffsim.analyses.balance.measures import measures_of
from bluffsim.analyses.resume.under_way import SweepUnderWay
from bluffsim.analyses.sweep import Sweep
from bluffsim.api.arguments import game_count, running, seed_or_drawn
from bluffsim.api.balance import pace_seconds, settings_given, tolerance_share
from bluffsim.api.keeping import Keeper
from bluffsim.reports.saved.checkpoints import restore, sweep_in
from bluffsim.reports.sweep import SweepResult, result_so_far
from bluffsim.sim.errors import InputError
from bluffsim.sim.text import nearest, quoted
from bluffsim.strategies.loading.spec import Spec

GAMES, GAMES_UNCOMPILED = 100_000, 100


def sweep(
    variant: str | Path = "classic",
    *,
    vary: Mapping[str, object],
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    strategy: Spec | Sequence[Spec] | None = None,
    games: int | float | str | None = None,
    seed: int | str | None = None,
    measure: str | None = None,
    tolerance: float | str = 5,
    pace: float | str | None = None,
    compile: bool = True,
    out: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int | str | None = None,
    scheduler: object = None,
    progress: bool = True,
) -> SweepResult:
    """Try one or two settings or strategy parameters over some values, all on the same deals.

    Args:
        variant: a name, names joined by `+`, or a TOML rule file; then optionally `:key=value,…`.
        vary: one or two names, each with a list or a range: `{"lives": range(1, 6), "recall": "0..1:0.25"}`.
            A name is a setting, a parameter of the first strategy that has it, or `strategy.parameter`.
        settings: override the variant's at every point.
        players: how many play, unless that is varied.
        strategy: as for `run`. Give the same one twice to vary one player against its own kind.
        games: at each point; 100,000 by default, or 100 if not compiled.
        seed: drawn if left out; `result.seed` has it.
        measure: what the finding and the chart are about. By default `win_rate` for a parameter that is varied
            against other strategies, and else `seat_lead`.
        tolerance: the most points by which the best seat may lead the worst in a fair game.
        pace: seconds a turn; the game's own by default.
        compile: if false, your own strategies run as plain Python, with the same result.
        out: a JSON file, which is saved every few seconds and at the end.
        resume: carry on from `out`, or extend it. A seed or a number of games left out is the file's.
        overwrite: start again, even if `out` holds an unfinished sweep.
        threads: all cores by default. It never changes the result.
        scheduler: play on a Dask cluster: "local", an address or a `Client`.
        progress: say on stderr what compiles, and show a bar.
    """
    fixed = settings_given(settings)
    if players is not None and str(fixed.setdefault("players", players)) != str(players):
        raise InputError(f"The number of players is given twice, as {players} and as {fixed['players']}.")
    keeper = Keeper(out, resume, overwrite, progress)
    earlier = sweep_in(keeper.earlier, keeper.path) if keeper.path and keeper.earlier else None
    usual = GAMES if compile else GAMES_UNCOMPILED
    planned = Sweep.of(
        variant,
        vary,
        fixed,
        strategy,
        games=game_count((earlier.games if earlier else usual) if games is None else games),
        seed=earlier.seed if earlier and seed is None else seed_or_drawn(seed),
        tolerance=tolerance_share(tolerance),
        pace=pace_seconds(pace),
        compile=compile,
    )
    known = ["win_rate", *measures_of(planned.first.ruleset.game)]
    measure = measure or ("win_rate" if planned.varied_strategy else "seat_lead")
    if measure not in known:
        raise InputError(f"There is no measure {quoted(measure)} for this game. {nearest(str(measure), known)}")
    under_way = SweepUnderWay(planned)
    if earlier and keeper.path:
        keeper.refuse(restore(under_way, earlier, keeper.path))

    def steps() -> Generator[None, None, None]:
        with running(threads, progress, scheduler) as runner:
            yield from under_way.play(runner)

    return cast(SweepResult, keeper.follow(steps(), lambda: result_so_far(under_way, measure)))
