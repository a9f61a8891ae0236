"""Defines `bluffsim.compare`, which ranks strategies. The command of the same name calls it."""

from collections.abc import Sequence
from contextlib import closing
from typing import Unpack

from bluffsim.analyses.execution.compare import ResumableComparison
from bluffsim.analyses.execution.resumable import replay_rows
from bluffsim.analyses.scheduling.tournament import Tournament, load_competitors
from bluffsim.api.common.arguments import decision_games, game_count, seed_or_drawn
from bluffsim.api.common.options import (
    Players,
    PlayOptions,
    RowOptions,
    SaveOptions,
    Settings,
    Variant,
    with_shared_options,
)
from bluffsim.api.common.running import finishing_rows, in_steps, listing_decisions, plays_in_python, running, sink_for
from bluffsim.reports.checkpointer import Checkpointer
from bluffsim.reports.results.compare import CompareResult
from bluffsim.reports.storage.checkpoints import compare_checkpoint, compare_in
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import listed
from bluffsim.strategies.loading.strategy_like import StrategyLike

GAMES, GAMES_IN_PYTHON = 200_000, 5000
_DEFAULT_PLAYERS = 4


class Options(PlayOptions, SaveOptions, RowOptions): ...


@with_shared_options
def compare(
    *strategies: StrategyLike | Sequence[StrategyLike],
    variant: Variant = "classic",
    settings: Settings = None,
    players: Players = None,
    roster: bool = False,
    games: int | float | str | None = None,
    **options: Unpack[Options],
) -> CompareResult:
    """Rank strategies by their win rates on the same deals, and play each one against a table of each other one.

    `rows` and `decisions` cover only the games of the ranking.

    Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `result` covers the games played so far.

    Args:
        strategies: From 2 to 20 names, `.py` files, functions or `Strategy`s, or a list of them. With none, every
            built-in strategy is compared.
        roster: Include every built-in strategy too.
        games: The number of games for the ranking, rounded up so that each deal is played in every seating. The
            matchups take as many again. By default 200,000, fewer above four players, and 5,000 if your code runs as
            plain Python.
    """
    rules = ruleset(variant, settings, players, compile=options["compile"])
    checkpointer = Checkpointer(options["out"], options["resume"], options["overwrite"], options["progress"])
    earlier = checkpointer.earlier_as(compare_in)
    default = GAMES * _DEFAULT_PLAYERS**2 // max(rules.rules.players, _DEFAULT_PLAYERS) ** 2
    count = game_count(games, earlier.games if earlier else default)
    logged_games = decision_games(options["decisions"])
    sink = sink_for(options["rows"], count)
    specs = [spec for group in strategies for spec in listed(group)]
    bots = load_competitors(specs, rules, with_roster=roster, compile=options["compile"])
    seed = seed_or_drawn(options["seed"], earlier.setup.seed if earlier else None)
    matches = [Match(rules, [bot] * rules.rules.players) for bot in bots]
    if plays_in_python(matches, seed, options) and games is None and not earlier:
        count = GAMES_IN_PYTHON
    tournament = Tournament(rules, bots, seed, count)
    work = ResumableComparison(tournament)
    if earlier:
        checkpointer.refuse(work.restore(earlier))

    def so_far() -> CompareResult | None:
        return CompareResult(played, compare_checkpoint(work.checkpoint)) if (played := work.so_far()) else None

    result = checkpointer.run(in_steps(work, options), so_far)
    with finishing_rows(result):
        if sink:
            with running(options) as runner, closing(sink):
                replay_rows(runner, tournament.game_rows(sink.encode), sink.write)
            result.rows = sink.frame()
        if logged_games:
            with listing_decisions(
                min(logged_games, sum(round_.games for round_ in tournament.rounds)), options
            ) as progress:
                result.decisions = tournament.decision_rows(logged_games, result.warnings.append, result.rows, progress)
    return result
