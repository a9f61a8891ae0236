"""Defines `bluffsim.explain`, which makes a strategy's crib sheet. The command of the same name calls it."""

from pathlib import Path
from typing import Unpack

from bluffsim.analyses.explain import explanation
from bluffsim.analyses.setup import Setup
from bluffsim.api.common.arguments import search_budget, seed_or_drawn
from bluffsim.api.common.options import Minutes, Players, PlayOptions, Settings, Variant, with_shared_options
from bluffsim.api.common.running import plays_in_python, running
from bluffsim.reports.results.explain import ExplainResult, bot_path
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.util.output_guard import guard_outputs
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import listed, load_all
from bluffsim.strategies.loading.strategy_like import StrategyLike


@with_shared_options
def explain(
    strategy: StrategyLike,
    *,
    variant: Variant = "classic",
    settings: Settings = None,
    players: Players = None,
    against: StrategyLike | None = None,
    bot: str | Path | None = None,
    games: int | float | str | None = None,
    minutes: Minutes = None,
    **options: Unpack[PlayOptions],
) -> ExplainResult:
    """Describe how `strategy` plays in at most ten if-then rules, and measure what following them wins.

    The rules are things that the strategy is seen to do, chosen to win as much of what it wins as they can. Ctrl-C
    during that choice returns the best sheet so far.

    Args:
        strategy: A name, a `.py` file, a learned player's file, a function or a `Strategy`.
        against: The opponent at whose table the rules are chosen. By default regular, or random for a game file.
        bot: Also write the rules to this `.py` file, as a strategy. An existing file is replaced only if it is such a
            file, and unedited.
        games: The budget in games, 2M by default. A long game, or one with a slow player, uses more of it.
    """
    with guard_outputs(bot=bot):
        if bot is not None:
            bot_path(bot)
        rules = ruleset(variant, settings, players, compile=options["compile"])
        if not rules.rules.decisions():
            raise InputError(f"{rules.game.title} never calls table.ask, so there is no play to explain.")
        budget, seed = search_budget(games, minutes, explanation.GAMES), seed_or_drawn(options["seed"])
        if len(listed(against)) > 1:
            raise InputError("A crib sheet is made for a table of one strategy, so give `against` only one.")
        bots = load_all([strategy, *listed(against)], rules, compile=options["compile"])
        plays_in_python([Match(rules, [each] * rules.rules.players) for each in bots], seed, options)
        with running(options) as runner:
            sheet = explanation.explain(rules, bots[0], seed, runner, budget, bots[1:])
        result = ExplainResult(Setup.of(rules, bots, seed), sheet)
        if bot is not None:
            try:
                result.save_bot(bot)
            except (InputError, RunError) as error:
                failure = RunError(str(error))
                failure.result = result  # so that the sheet is still printed
                raise failure from None
        return result
