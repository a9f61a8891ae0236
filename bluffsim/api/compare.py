"""`bluffsim.compare`."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from bluffsim.analyses.compare import play_tournament
from bluffsim.analyses.resume.checkpoint import replay_rows
from bluffsim.analyses.tournament import MOST_STRATEGIES, Tournament
from bluffsim.api.arguments import decision_games, game_count, running, seed_or_drawn
from bluffsim.reports.compare import CompareResult
from bluffsim.reports.render.row_files import row_sink
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import InputError
from bluffsim.sim.rules.variants import Ruleset, ruleset
from bluffsim.strategies.loading import loader
from bluffsim.strategies.loading.spec import Spec

GAMES, GAMES_UNCOMPILED = 200_000, 300
_USUAL_PLAYERS = 4


def compare(
    *strategies: Spec | Sequence[Spec],
    variant: str | Path = "classic",
    settings: Mapping[str, object] | None = None,
    players: int | str | None = None,
    roster: bool = False,
    games: int | float | str | None = None,
    seed: int | str | None = None,
    compile: bool = True,
    rows: bool | str | Path | None = False,
    decisions: int = 0,
    threads: int | str | None = None,
    scheduler: object = None,
    progress: bool = True,
) -> CompareResult:
    """Rank some strategies on the same deals, and say who beats whom.

    Args:
        strategies: from 2 to 20 names, `.py` files, functions or `Strategy`s, or a list. With none, the whole roster.
        variant: a name, names joined by `+`, or a TOML rule file; then optionally `:key=value,…`.
        settings: override the variant's, as in `{"passing": True}`.
        players: how many play.
        roster: enter every built-in strategy too.
        games: for the ranking, rounded up to whole deals; the matrix takes as many again. By default 200,000, fewer
            above four players, and 300 if not compiled.
        seed: drawn if left out; `result.seed` has it.
        compile: if false, your own strategies run as plain Python, with the same result.
        rows: also give `result.rows`, a row for each game of the ranking; or a .csv or .parquet file for them.
        decisions: also give `result.decisions`, a row for each decision of this many games.
        threads: all cores by default. It never changes the result.
        scheduler: play on Dask: "local", an address or a `Client`. It never changes the result.
        progress: say on stderr what compiles, and show a bar.
    """
    rules = ruleset(variant, settings, players)
    usual = GAMES * _USUAL_PLAYERS**2 // max(rules.rules.players, _USUAL_PLAYERS) ** 2
    count = game_count((usual if compile else GAMES_UNCOMPILED) if games is None else games)
    studied = decision_games(decisions)
    sink = row_sink(rows, count)
    specs = [spec for given in strategies for spec in loader.listed(given)]
    if roster or not specs:
        specs += [name for name in loader.roster(rules.game) if name not in specs]
    tournament = Tournament(rules, _entrants(specs, rules, compile), seed_or_drawn(seed), count)
    with running(threads, progress, scheduler) as runner:
        comparison = play_tournament(tournament, runner)
        if sink:
            with closing(sink):
                replay_rows(runner, tournament.game_rows(sink.encode), sink.write)
    return CompareResult(
        comparison, sink.frame() if sink else None, tournament.decision_rows(studied) if studied else None
    )


def _entrants(specs: Sequence[Spec], rules: Ruleset, compile: bool) -> tuple[Bot, ...]:
    """A strategy given twice enters twice."""
    if len(specs) > MOST_STRATEGIES:
        raise InputError(f"At most {MOST_STRATEGIES} strategies can be compared at once, not {len(specs)}.")
    bots = loader.load_all(specs, rules, compile=compile)
    if len(bots) < 2:
        raise InputError("It takes two strategies to compare. Name another, or add --roster for all the built-in ones.")
    return tuple(
        replace(bot, label=f"{bot.label} #{place + 1}") if any(bot is other for other in bots[:place]) else bot
        for place, bot in enumerate(bots)
    )
