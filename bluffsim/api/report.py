"""`bluffsim.report`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bluffsim.analyses.balance.plan import Request
from bluffsim.analyses.balance.study import Study
from bluffsim.api.arguments import game_count, running, seed_or_drawn
from bluffsim.api.balance import pace_seconds, player_count, player_counts, settings_given, tolerance_share
from bluffsim.reports.balance.folder import check_folder
from bluffsim.reports.balance.result import ReportResult
from bluffsim.reports.balance.website import file_names
from bluffsim.strategies.loading.loader import listed
from bluffsim.strategies.loading.spec import Spec

GAMES_UNCOMPILED = 100


def report(
    variant: str | Path | Sequence[str | Path] | None = None,
    *,
    out: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    players: int | str | Iterable[int] | None = None,
    focus: int | str | None = None,
    strategy: Spec | Sequence[Spec] | None = None,
    games: int | float | str | None = None,
    tolerance: float | str = 5,
    pace: float | str | None = None,
    exploit: bool = False,
    seed: int | str | None = None,
    compile: bool = True,
    threads: int | str | None = None,
    scheduler: object = None,
    progress: bool = True,
) -> ReportResult:
    """Say which rules to play, with how many, and why.

    Args:
        variant: one or a list, as for `run`. Each is compared with the first. By default, the printed ones.
        out: a folder for `index.html` and its tables and charts. `result.write(out)` does the same later.
        settings: override those of every variant whose game has them.
        players: a number, a list or a range; by default the game's usual ones, or one for each strategy given.
        focus: the number of players that the findings and checks are about; four, or the nearest covered.
        strategy: one replaces the default players. Several describe a real table.
        games: at each table. From 10,000 up, a table whose verdict is open plays up to 27 times as many.
        tolerance: the most points by which the best seat may lead the worst in a fair game.
        pace: seconds a turn; the game's own by default.
        exploit: also search each variant for a strategy that dominates it. Slow.
        seed: drawn if left out; `result.seed` has it.
        compile: if false, your own strategies run as plain Python, by default on 100 games at each table.
        threads: all cores by default. It never changes the result.
        scheduler: play on a Dask cluster: "local", an address or a `Client`.
        progress: say on stderr what compiles, and show a bar.
    """
    request = Request(
        listed(variant),
        settings_given(settings),
        player_counts(players),
        None if focus is None else player_count(focus, "The focus"),
        listed(strategy),
        seed_or_drawn(seed),
        pace_seconds(pace),
        exploit,
        compile,
    )
    games = GAMES_UNCOMPILED if games is None and not compile else games
    study = Study.of(request, tolerance_share(tolerance), None if games is None else game_count(games))
    if out is not None:
        check_folder(out, file_names(study))
    with running(threads, progress, scheduler) as runner:
        study.play(runner)
    result = ReportResult(study)
    if out is not None:
        result.write(out)
    return result
