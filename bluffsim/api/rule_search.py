"""Searches for rules that meet some goals. `bluffsim.sweep` calls it when it is given `want`."""

from collections.abc import Mapping
from pathlib import Path

from bluffsim.analyses.rule_search.search import RuleSearch
from bluffsim.api.common.arguments import game_count, pace_seconds, player_counts, seed_or_drawn, tolerance_share
from bluffsim.api.common.options import LineUp, PlayOptions, SaveOptions, Settings, Variant, VerdictOptions
from bluffsim.api.common.running import plays_in_python, running
from bluffsim.reports.checkpointer import Checkpointer
from bluffsim.reports.results.rule_search.best_rules import BestRulesFile, best_rules_path
from bluffsim.reports.results.rule_search.result import SearchResult
from bluffsim.reports.storage import result_file
from bluffsim.sim.core.variants import settings_given
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import InputError, Interrupted, RunError
from bluffsim.sim.util.files import write_file
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.sim.util.output_guard import check_outputs, guard_outputs
from bluffsim.sim.util.parsing import normalise_keys
from bluffsim.sim.util.text import quoted
from bluffsim.sim.variant_loader import resolve_variant

GAMES, GAMES_IN_PYTHON = 200_000, 1000


class Options(VerdictOptions, PlayOptions, SaveOptions): ...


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
    fixed, varied = settings_given(settings), normalise_keys(vary, ["players"])
    sizes = [size for size in (players, fixed.pop("players", None), varied.pop("players", None)) if size is not None]
    if len({tuple(player_counts(size)) for size in sizes}) > 1:
        raise InputError("The numbers of players are given twice, and differ. Give them once, as in --players 2-6.")
    out = Checkpointer(options["out"], False, options["overwrite"], options["progress"]).path
    path = None if best is None else best_rules_path(best)
    with guard_outputs(best=best):
        search = RuleSearch.of(
            resolve_variant(variant, compile=options["compile"]),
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
        best_rules = BestRulesFile.of(search, path) if path else None
        check_outputs()
        matches = (Match(trial.ruleset, trial.bots) for trial in search.trials)
        if plays_in_python(matches, search.seed, options) and games is None:
            search.games = GAMES_IN_PYTHON
        try:
            with running(options) as runner:
                search.play(runner)
        except KeyboardInterrupt:
            if not any(trial.results for trial in search.trials):
                raise
            raise _interrupted(SearchResult(search, best_rules), out) from None
        with uninterrupted():
            return _write_outputs(search, best_rules, out)


def _write_outputs(search: RuleSearch, best_rules: BestRulesFile | None, out: Path | None) -> SearchResult:
    """Write the rule file and then the result, so that the result names the rule file only if it was written."""
    result, failure = SearchResult(search, best_rules), None
    try:
        if best_rules and best_rules.is_written:
            result_file.check_replaceable(best_rules.path)  # it may have been edited during the search
            write_file(best_rules.path, best_rules.text().encode())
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
    result.save(file := result_file.free_name(out))
    return Interrupted(f"Interrupted. The result so far is in {quoted(file)}.", result)
