"""`bluffsim.sweep`, when it is given goals."""

from collections.abc import Mapping
from pathlib import Path

from bluffsim.analyses.want.search import Search
from bluffsim.api.arguments import game_count, pace_seconds, player_counts, seed_or_drawn, tolerance_share
from bluffsim.api.options import Judging, LineUp, Playing, Saving, Settings, Variant
from bluffsim.api.running import plays_in_python, running
from bluffsim.reports import saved
from bluffsim.reports.checkpointer import Checkpointer
from bluffsim.reports.want.edition import Edition, edition_path
from bluffsim.reports.want.result import SearchResult
from bluffsim.sim.engine.table import Table
from bluffsim.sim.errors import InputError, Interrupted, RunError
from bluffsim.sim.files import write_file
from bluffsim.sim.guard import check_outputs, guarded
from bluffsim.sim.interrupts import uninterrupted
from bluffsim.sim.rules.variants import settings_given
from bluffsim.sim.text import quoted
from bluffsim.sim.typed import keyed
from bluffsim.sim.variant_loader import recipe

GAMES, GAMES_IN_PYTHON = 200_000, 1000


class Options(Judging, Playing, Saving): ...


def find_rules(
    variant: Variant,
    vary: Mapping[str, object],
    want: object,
    best: str | Path | None,
    settings: Settings,
    players: object,
    strategy: LineUp,
    rotate_dealer: bool,
    games: object,
    options: Options,
) -> SearchResult:
    if options["resume"]:
        raise InputError("A search with --want cannot be resumed. Leave out --resume; its seed repeats it.")
    if not isinstance(vary, Mapping):
        raise InputError(f"What to vary is a dict such as {{'lives': range(2, 6)}}, not {quoted(vary)}.")
    fixed, varied = settings_given(settings), keyed(vary, ["players"])
    sizes = [each for each in (players, fixed.pop("players", None), varied.pop("players", None)) if each is not None]
    if len({tuple(player_counts(each)) for each in sizes}) > 1:
        raise InputError("The numbers of players are given twice, and differ. Give them once, as in --players 2-6.")
    out = Checkpointer(options["out"], False, options["overwrite"], options["progress"]).path
    path = None if best is None else edition_path(best)
    with guarded(best=best):
        search = Search.of(
            recipe(variant, compile=options["compile"]),
            varied,
            want,
            fixed,
            player_counts(sizes[0]) if sizes else [],
            strategy,
            games=game_count(games, GAMES),
            seed=seed_or_drawn(options["seed"]),
            tolerance=tolerance_share(options["tolerance"]),
            pace=pace_seconds(options["pace"]),
            rotate_dealer=rotate_dealer,
            compile=options["compile"],
        )
        edition = Edition.of(search, path) if path else None
        check_outputs()
        tables = (Table(trial.ruleset, trial.bots) for trial in search.trials)
        if plays_in_python(tables, search.seed, options) and games is None:
            search.games = GAMES_IN_PYTHON
        try:
            with running(options) as runner:
                search.play(runner)
        except KeyboardInterrupt:
            if not any(trial.readings for trial in search.trials):
                raise
            raise _interrupted(SearchResult(search, edition), out) from None
        with uninterrupted():
            return _written(search, edition, out)


def _written(search: Search, edition: Edition | None, out: Path | None) -> SearchResult:
    """The rule file goes first, so that the result names it only if it was written."""
    result, failure = SearchResult(search, edition), None
    try:
        if edition and edition.is_written:
            saved.check_replaceable(edition.path)  # it may have been edited during the search
            write_file(edition.path, edition.text().encode())
    except (InputError, RunError) as error:
        result, failure = SearchResult(search, None), RunError(str(error))
    try:
        if out:
            write_file(out, result.to_json().encode())
    except RunError as error:
        failure = failure or error
    if failure:
        failure.result = result
        raise failure
    return result


def _interrupted(result: SearchResult, out: Path | None) -> Interrupted:
    if out is None:
        return Interrupted("Interrupted.", result)
    result.save(file := saved.free_name(out))
    return Interrupted(f"Interrupted. The result so far is in {quoted(file)}.", result)
