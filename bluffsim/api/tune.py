"""Defines `bluffsim.tune`, which optimises a strategy's parameters. The command of the same name calls it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from bluffsim.analyses.tuning import tune as analysis
from bluffsim.analyses.tuning.evaluator import Evaluator
from bluffsim.api.common.arguments import search_budget, seed_or_drawn
from bluffsim.api.common.options import Minutes, Players, PlayOptions, Settings, Variant, with_shared_options
from bluffsim.api.common.running import plays_in_python, running
from bluffsim.reports.results.tune import TuneResult
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import listed, load, load_all, split_player_name
from bluffsim.strategies.loading.reading import check_tunable
from bluffsim.strategies.loading.strategy_like import StrategyLike

GAMES, GAMES_IN_PYTHON = 2_000_000, 10_000


@with_shared_options
def tune(
    strategy: StrategyLike,
    *,
    against: StrategyLike | Sequence[StrategyLike] | None = None,
    variant: Variant = "classic",
    settings: Settings = None,
    players: Players = None,
    parameters: str | Sequence[str] | Mapping[str, tuple[float, float] | None] | None = None,
    games: int | float | str | None = None,
    minutes: Minutes = None,
    **options: Unpack[PlayOptions],
) -> TuneResult:
    """Search for the parameters with which a strategy wins most, and measure the gain on fresh deals.

    Ctrl-C returns the best found so far.

    Args:
        strategy: A name, a `.py` file, a function or a `Strategy`. The search starts from its values.
        against: The strategy in the other seats; `regular` by default, or `random` in a game file. With a list, there
            is a table of each.
        parameters: Search only these: `["nerve", "fear=0..5"]` or `{"nerve": None, "fear": (0, 5)}`.
        games: The search's budget in games, of which a long game uses more. By default 2M, or 10,000 in plain Python.
    """
    rules = ruleset(variant, settings, players, compile=options["compile"])
    budget = search_budget(games, minutes, GAMES)
    seed = seed_or_drawn(options["seed"])
    check_tunable(spec := split_player_name(strategy, rules.game)[1])
    bot = load(strategy, rules, compile=options["compile"])
    opponents = load_all(listed(against) or [rules.game.default_strategy], rules, compile=options["compile"])
    dimensions = analysis.dimensions_to_tune(bot, rules, parameters)
    if plays_in_python([Match(rules, [player] * rules.rules.players) for player in (bot, *opponents)], seed, options):
        budget = search_budget(games, minutes, GAMES_IN_PYTHON)
    with running(options) as runner:
        tuning = analysis.tune(Evaluator(rules, opponents, seed, runner, budget), bot, dimensions)
    return TuneResult(tuning, typed=isinstance(spec, str | Path))
