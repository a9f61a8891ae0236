"""`bluffsim.tune`."""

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
from bluffsim.strategies.loading.loader import check_tunable, listed, load, load_all, split_player_name
from bluffsim.strategies.loading.strategy_like import DEFAULT, StrategyLike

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
    """Search a strategy's parameters, and measure the gain on fresh deals. Ctrl-C gives the best so far.

    Args:
        strategy: A name, a `.py` file, a function or a `Strategy`. The search starts from its values.
        against: Who takes the other seats; the default strategy if left out. With a list, a table of each.
        parameters: Search only these: `["nerve", "fear=0..5"]` or `{"nerve": None, "fear": (0, 5)}`.
        games: About this many in all; long games count for more. By default 2M, or 10,000 in plain Python.
    """
    rules = ruleset(variant, settings, players, compile=options["compile"])
    budget = search_budget(games, minutes, GAMES)
    seed = seed_or_drawn(options["seed"])
    check_tunable(spec := split_player_name(strategy, rules.game)[1])
    bot = load(strategy, rules, compile=options["compile"])
    fields = load_all(listed(against) or [DEFAULT], rules, compile=options["compile"])
    dimensions = analysis.dimensions_to_tune(bot, rules, parameters)
    if plays_in_python([Match(rules, [each] * rules.rules.players) for each in (bot, *fields)], seed, options):
        budget = search_budget(games, minutes, GAMES_IN_PYTHON)
    with running(options) as runner:
        tuning = analysis.tune(Evaluator(rules, fields, seed, runner, budget), bot, dimensions)
    return TuneResult(tuning, typed=isinstance(spec, str | Path))
