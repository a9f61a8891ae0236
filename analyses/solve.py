"""Perfect play and exact best responses, for the rules that a game's solver covers.

`solve`, `exploit` and the balance report reach a game's solver through this module.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.core.variants import Ruleset, games
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.solver_protocol import Advice, BestResponse, NotSolvableError, Solved, Solver
from bluffsim.sim.errors import InputError
from bluffsim.sim.variant_loader import resolve_variant, ruleset


@dataclass(frozen=True)
class Solution:
    ruleset: Ruleset
    solved: Solved

    @property
    def exploitability(self) -> float:
        """The mean of what a best response gains in each seat."""
        return (self.solved.high - self.solved.low) / 2


def rules_for_two(spec: VariantLike, settings: Mapping[str, object] | None, players: int | str | None) -> Ruleset:
    """Return the ruleset for two players, unless another number was asked for. The solver then rejects that."""
    variant = resolve_variant(spec)
    if variant.game.is_file:
        raise InputError(
            f"A game file cannot be solved, but `bluffsim learn` trains a player for {variant.game.title}."
        )
    if players is not None or (isinstance(settings, Mapping) and "players" in settings):
        return ruleset(variant, settings, players)
    with suppress(InputError):  # lives=3/2, say, fits no default table
        if "players" in (named := ruleset(variant, settings)).rules.model_fields_set:
            return named
    return ruleset(variant, settings, 2)


def solver_for(ruleset: Ruleset) -> Solver:
    """Return the game's solver, or raise `NotSolvableError` at once if these rules cannot be solved."""
    if not ruleset.game.solvable:
        titles = " or ".join(game.title for game in games().values() if game.solvable)
        raise NotSolvableError(f"{ruleset.game.title} is far too large to solve. Only two-player {titles} can be.")
    solver: Solver = ruleset.game.module("solver")
    solver.check(ruleset.rules)
    return solver


def check_solvable(ruleset: Ruleset) -> Solver:
    """Return the game's solver, or raise an `InputError` that suggests `exploit` instead."""
    try:
        return solver_for(ruleset)
    except NotSolvableError as error:
        raise InputError(f"{error} `bluffsim exploit STRATEGY` searches for better play under any rules.") from None


def exact_response(ruleset: Ruleset, bot: Bot, report: Callable[[float], None] = lambda share: None) -> BestResponse:
    """Return the most that one player who remembers everything can win against `bot`, from each seat, and how.

    `by_seat` holds exact chances of winning, with no sampling error: their mean less the fair share is what the
    strategy can be exploited by. `advice` sums up the response, and `reports/common/advice.py` shows it. `report` is
    called with the share of the work done: a saved policy takes seconds, a strategy on twelve cards up to a minute.

    It applies where `solve` does, to a saved policy and to any strategy that goes only by the present turn, the
    discards and the lives. The chance of each of its choices is worked out from its own decision functions.

    Raises:
        NotSolvableError: The rules cannot be solved; or the game is too large once every card is kept apart; or the
            strategy reads `memory`, `last_turn` or a player's record, does more with a random number than scale and
            compare it, or fails. The message says which. Search instead, and call the result a lower bound.
    """
    return solver_for(ruleset).best_response(ruleset.rules, bot, report)


def stages(advice: Advice) -> pd.DataFrame:
    return pd.DataFrame(advice.stages)


def choices(advice: Advice) -> pd.DataFrame:
    return pd.DataFrame(advice.choices, columns=["topic", "when", "choice", "chance"])
