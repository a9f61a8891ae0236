"""Defines `bluffsim.profile`, which says how fast a strategy plays and why. The command of the same name calls it."""

from bluffsim.analyses import profile as analysis
from bluffsim.api.common.arguments import seed_or_drawn
from bluffsim.api.common.options import Players, Settings, Variant, with_shared_options
from bluffsim.reports.render.progress import ProgressBar
from bluffsim.reports.results.profile import ProfileResult
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.strategy_like import StrategyLike


@with_shared_options
def profile(
    strategy: StrategyLike,
    *,
    variant: Variant = "classic",
    settings: Settings = None,
    players: Players = None,
    seed: int | str | None = 0,
    progress: bool = True,
) -> ProfileResult:
    """Time a strategy's turn, and name the lines that keep its decisions from being compiled or vectorised.

    Args:
        strategy: The strategy, which takes every seat.
        seed: The seed of the games that are timed.
        progress: Say on stderr when something is being compiled.
    """
    rules, game_seed = ruleset(variant, settings, players), seed_or_drawn(seed)
    bots = {bot.label: bot for bot in (load(each, rules) for each in (strategy, rules.game.default_strategy))}
    bar = ProgressBar() if progress else Progress()
    return ProfileResult(analysis.profile(rules, list(bots.values()), game_seed, bar.compiling), game_seed)
