"""The work of `bluffsim.tune`: finds better parameters for one strategy against some opponents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bluffsim.analyses.run import MANY_UNFINISHED
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.intervals import Estimate, sign
from bluffsim.analyses.tuning.cma_search import CmaSearch, Holdout, StopReason, StopState, ablations, simplified
from bluffsim.analyses.tuning.evaluator import Evaluator
from bluffsim.analyses.tuning.search_space import Bounds, Dimension, changes, dimensions_of, relabelled
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import range_ends
from bluffsim.sim.util.text import quoted
from bluffsim.strategies.loading.loader import listed

# Shares of the budget.
_SEARCH, _SIMPLIFY, _PLAY_OFF, _HOLDOUT, _ABLATIONS = 0.65, 0.07, 0.05, 0.15, 0.08


@dataclass(frozen=True)
class Tuning:
    setup: Setup  # the strategy as given, and then the opponents
    start: Bot
    tuned: Bot
    dimensions: Sequence[Dimension]
    holdout: Holdout  # of the tuned strategy and the given one, on fresh deals
    ablations: dict[str, Estimate]
    history: list[tuple[int, float]]
    games: int
    stop: StopReason

    @property
    def changed(self) -> bool:
        return bool(changes(self.tuned, self.start))

    @property
    def gain(self) -> Estimate:
        return self.holdout.lead_over(1) if self.changed else Estimate(0.0, 0.0, 0.0)

    @property
    def shown(self) -> bool:
        """Whether the fresh games show a gain."""
        return sign(self.gain) > 0

    @property
    def unfinished_before(self) -> Estimate:
        return self.holdout.unfinished(1)

    @property
    def unfinished_after(self) -> Estimate:
        return self.holdout.unfinished(0)

    @property
    def many_unfinished(self) -> bool:
        return max(self.unfinished_before.value, self.unfinished_after.value) > MANY_UNFINISHED

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """A row for each parameter searched. `worth` is the win rate lost when that one change is reverted."""
        rows = [
            (
                *(dimension.name, dimension.parameter.value, self.tuned.parameters[dimension.name].value),
                *(dimension.low, dimension.high, dimension.guessed, *self.ablations.get(dimension.name, (np.nan,) * 3)),
            )
            for dimension in self.dimensions
        ]
        columns = ["parameter", "before", "after", "least", "most", "range_guessed", "worth", "low", "high"]
        return pd.DataFrame(rows, columns=columns, dtype=object).infer_objects()


def dimensions_to_tune(bot: Bot, ruleset: Ruleset, parameters: object) -> list[Dimension]:
    """Return the dimensions to search, or raise `InputError` if there are none.

    `parameters` narrows the search, as in `["nerve", "fear=0..5"]` or `{"nerve": None, "fear": (0, 5)}`.
    """
    if dimensions := dimensions_of(bot, ruleset, _chosen(parameters)):
        return dimensions
    raise InputError(
        f"The strategy {quoted(bot.name)} has no parameter to tune in {ruleset.name}. A parameter is a keyword "
        "default of one of its decisions, such as `nerve: Chance = 0.3`."
    )


def _chosen(parameters: Any) -> dict[str, Bounds | None]:
    """Return each named parameter's range, if any. The ends stay as typed, and the parameter itself checks them."""
    pairs = parameters.items() if isinstance(parameters, Mapping) else map(_split, listed(parameters))
    chosen: dict[str, Any] = {}
    for name, bounds in pairs:
        if bounds is not None and not (isinstance(bounds, list | tuple) and len(bounds) == 2):
            raise InputError(f"The range of {quoted(name)} must have two ends, as in {name}=0..5.")
        chosen[str(name)] = bounds and (bounds[0], bounds[1])
    return chosen


def _split(typed: object) -> tuple[str, Sequence[str] | None]:
    name, equals, bounds = str(typed).partition("=")
    if (ends := range_ends(bounds)) and ends[2] is None:
        return name.strip(), ends[:2]
    return name.strip(), bounds.split("..") if equals else None


def tune(evaluator: Evaluator, start: Bot, dimensions: Sequence[Dimension]) -> Tuning:
    """Search from `start`, drop the needless changes, and measure the result on fresh deals."""
    evaluator.prepare([start])
    evaluator.allow(_SEARCH)
    search, stopping = CmaSearch(evaluator, start, dimensions), StopState(evaluator)
    budget, ablated = evaluator.budget.games, {}
    with stopping.may_stop():
        search.run(budget * _SEARCH)
    if stopping.reason == "interrupted" and not search.history:
        raise KeyboardInterrupt
    tuned, budget = search.best, budget if stopping.reason == "games" else evaluator.spent / _SEARCH
    if stopping.reason != "interrupted":
        with stopping.may_stop():
            entered = [start, *simplified(evaluator, tuned, start, budget * _SIMPLIFY)]
            tuned = entered[evaluator.order(entered, budget * _PLAY_OFF)[0]]
            ablated = ablations(evaluator, tuned, start, budget * _ABLATIONS)
    holdout = stopping.holdout([tuned, start], budget * _HOLDOUT)
    setup = Setup.of(evaluator.ruleset, [start, *evaluator.opponents], evaluator.seed)
    return Tuning(
        setup,
        start,
        relabelled(tuned, start),
        dimensions,
        holdout,
        ablated,
        search.history,
        evaluator.games,
        stopping.reason,
    )
