"""`bluffsim.compare`."""

from collections.abc import Sequence
from contextlib import closing
from typing import Unpack

from bluffsim.analyses.compare import play_tournament
from bluffsim.analyses.resume.checkpoint import replay_rows
from bluffsim.analyses.tournament import Tournament, entrants
from bluffsim.api.arguments import decision_games, game_count, seed_or_drawn
from bluffsim.api.options import Players, Playing, Rows, Settings, Variant, with_shared_options
from bluffsim.api.running import running
from bluffsim.reports.compare import CompareResult
from bluffsim.reports.render.row_files import row_sink
from bluffsim.sim.rules.variants import ruleset
from bluffsim.strategies.loading.loader import listed
from bluffsim.strategies.loading.spec import Spec

GAMES, GAMES_UNCOMPILED = 200_000, 300
_USUAL_PLAYERS = 4


class Options(Playing, Rows): ...


@with_shared_options
def compare(
    *strategies: Spec | Sequence[Spec],
    variant: Variant = "classic",
    settings: Settings = None,
    players: Players = None,
    roster: bool = False,
    games: int | float | str | None = None,
    **options: Unpack[Options],
) -> CompareResult:
    """Rank some strategies on the same deals, and say who beats whom. Any rows are those of the ranking's games.

    Args:
        strategies: From 2 to 20 names, `.py` files, functions or `Strategy`s, or a list. With none, the whole roster.
        roster: Enter every built-in strategy too.
        games: For the ranking, rounded up to whole deals; the matrix takes as many again. By default 200,000, fewer
            above four players, and 300 if not compiled.
    """
    rules = ruleset(variant, settings, players)
    usual = GAMES * _USUAL_PLAYERS**2 // max(rules.rules.players, _USUAL_PLAYERS) ** 2
    count = game_count(games, usual if options["compile"] else GAMES_UNCOMPILED)
    studied = decision_games(options["decisions"])
    sink = row_sink(options["rows"], count)
    specs = [spec for given in strategies for spec in listed(given)]
    bots = entrants(specs, rules, with_roster=roster, compile=options["compile"])
    tournament = Tournament(rules, bots, seed_or_drawn(options["seed"]), count)
    with running(options) as runner:
        comparison = play_tournament(tournament, runner)
        if sink:
            with closing(sink):
                replay_rows(runner, tournament.game_rows(sink.encode), sink.write)
    return CompareResult(
        comparison, sink.frame() if sink else None, tournament.decision_rows(studied) if studied else None
    )
