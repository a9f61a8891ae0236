"""Searching a strategy's parameters with CMA-ES, and measuring what was found on fresh deals."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import inf, log, sqrt
from typing import Any, Literal

import numpy as np

from bluffsim.analyses.stats import intervals, paired
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.tuning.evaluator import Evaluator, OutOfTime
from bluffsim.analyses.tuning.search_space import Dimension, changes, relabelled
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.tally import Tally

StopReason = Literal["games", "time", "interrupted"]
Score = tuple[int, int]  # wins, and turns played

_SPREADS = (0.25, 0.08, 0.025, 0.008)  # to start from, as shares of each knob's range
_GENERATIONS = 30
_GROWTH = 1.05  # of the deals from one generation to the next, as the candidates grow more alike
_QUICK_GENERATION = 30_000  # games
_FEWEST_GAMES = 200  # for a candidate, unless the budget would then not last a few generations


@dataclass
class CmaSearch:
    """One run of CMA-ES. `best` is the centre of its population, which luck moves less than any one candidate."""

    evaluator: Evaluator
    start: Bot
    dimensions: Sequence[Dimension]
    best: Bot = field(init=False)
    history: list[tuple[int, float]] = field(default_factory=list)  # games so far, and a generation's mean win rate

    def __post_init__(self) -> None:
        self.best = self.start

    def run(self, budget: float) -> None:
        """All candidates of a generation play the same deals, and each generation new ones."""
        evaluator, size = self.evaluator, max(8 + int(3 * log(len(self.dimensions))), 10)
        began, end = evaluator.spent, inf if evaluator.budget.endless else evaluator.spent + budget
        allowance = budget * (_GROWTH - 1) / (_GROWTH**_GENERATIONS - 1)
        allowance = max(allowance, min(_FEWEST_GAMES * size, budget / 8))
        strategy = self._evolution(size, self._spread(size, min(allowance, _QUICK_GENERATION)))
        while evaluator.spent + allowance / 2 < end or not self.history:
            # However large the budget, the first generations are quick, so that there soon is a best so far.
            share = min(allowance, max(_QUICK_GENERATION, (evaluator.spent - began) / 5))
            deals, positions = evaluator.deals_for(share, size), strategy.ask()
            wins = evaluator.wins([self._at(position) for position in positions], evaluator.deal(deals))
            with warnings.catch_warnings(action="ignore"):  # cma warns when every candidate wins alike
                strategy.tell(positions, [-float(won) for won in wins])
            self.best = self._at(strategy.result.xfavorite)
            self.history.append((evaluator.games, sum(wins) / (size * deals * evaluator.games_per_deal)))
            allowance *= _GROWTH if share == allowance else 1

    def _spread(self, size: int, budget: float) -> float:
        """The widest at which the better candidates keep up with the start. A tuned strategy needs small steps."""
        deals = self.evaluator.deal(self.evaluator.deals_for(budget, size))
        (start,) = self.evaluator.wins([self.start], deals)
        for spread in _SPREADS[:-1]:
            wins = self.evaluator.wins([self._at(position) for position in self._evolution(size, spread).ask()], deals)
            if sorted(wins)[-size // 4] >= start - sqrt(start):
                return spread
        return _SPREADS[-1]

    def _evolution(self, size: int, spread: float) -> Any:
        with warnings.catch_warnings(action="ignore"):
            import cma

        dice, values = np.random.default_rng([self.evaluator.seed, self.evaluator.dealt]), self.start.parameters
        # cma needs two dimensions, so a lone knob gets an idle one beside it.
        idle = [0.5] if len(self.dimensions) == 1 else []
        options = {
            "bounds": [0, 1],
            "popsize": size,
            "minstd": [0.3 / dimension.steps if dimension.steps else spread / 25 for dimension in self.dimensions]
            + [0.0] * len(idle),
            "randn": lambda *shape: dice.standard_normal(shape),
            "seed": np.nan,  # leaves numpy's global generator alone
            "verbose": -9,
        }
        first = [dimension.position(values[dimension.name].value) for dimension in self.dimensions]
        return cma.CMAEvolutionStrategy(first + idle, spread, options)

    def _at(self, position: Sequence[float]) -> Bot:
        """Labelled with its values, so that a failure can be repeated."""
        values = {dimension.name: dimension.value(at) for dimension, at in zip(self.dimensions, position, strict=False)}
        return relabelled(self.start.set_to(values), self.start)


def _without(bot: Bot, name: str, plain: Bot) -> Bot:
    """Made afresh from `plain`, where two decisions may have different values under one name."""
    others = {other: value for other, value in changes(bot, plain).items() if other != name}
    return replace(bot, decision_fns=plain.set_to(others).decision_fns)


def simplified(evaluator: Evaluator, bot: Bot, plain: Bot, budget: float) -> list[Bot]:
    """Without the changes that win no games; and, since that is judged with noise, without only those that do nothing.

    What does nothing drifts in a search, and would clutter the result.
    """
    tidy = _put_back(evaluator, bot, plain, budget / 3, lambda without, with_it: without == with_it)
    return [_put_back(evaluator, tidy, plain, budget * 2 / 3, lambda without, with_it: without[0] >= with_it[0]), tidy]


def _put_back(
    evaluator: Evaluator, bot: Bot, plain: Bot, budget: float, needless: Callable[[Score, Score], bool]
) -> Bot:
    """Each change in turn, on the same deals."""
    changed = changes(bot, plain)
    deals = evaluator.deal(evaluator.deals_for(budget, len(changed) + 1))

    def score(candidate: Bot) -> Score:
        turns = evaluator.turns
        return evaluator.wins([candidate], deals)[0], evaluator.turns - turns

    standing = score(bot)
    for name in changed:
        if needless(without := score(leaner := _without(bot, name, plain)), standing):
            bot, standing = leaner, without
    return bot


def ablations(evaluator: Evaluator, bot: Bot, plain: Bot, budget: float) -> dict[str, Estimate]:
    """What is lost when each change alone is put back. The intervals allow for the number of changes."""
    if not (changed := changes(bot, plain)):
        return {}
    bots = [bot, *(_without(bot, name, plain) for name in changed)]
    trial = Holdout(evaluator.compare(bots, evaluator.deals_for(budget, len(bots))))
    z = intervals.z_for(intervals.ALPHA / len(changed))
    return {name: trial.lead_over(place, z) for place, name in enumerate(changed, 1)}


@dataclass(frozen=True)
class Holdout:
    """Some challengers' games on the same deals."""

    tally: Tally

    @property
    def games(self) -> int:
        """Of each."""
        return self.tally.moments("wins 0").second

    def win_rate(self, place: int) -> Estimate:
        return self._share(f"wins {place}")

    def unfinished(self, place: int) -> Estimate:
        return self._share(f"unfinished {place}")

    def drawn(self, place: int) -> Estimate | None:
        """None where no game can be."""
        return intervals.share(self.tally.moments(f"drawn {place}"))

    def lead_over(self, place: int, z: float = intervals.Z) -> Estimate:
        """The first challenger's."""
        moments = self.tally.moments(f"lead {place}")
        return paired.lead(moments, self.games // moments.units, z)

    def _share(self, name: str) -> Estimate:
        return intervals.share(self.tally.moments(name)) or Estimate(0, 0, 1)


class StopState:
    """Why a search stopped. What it had found by then stands."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.reason: StopReason = "games"

    @contextmanager
    def may_stop(self) -> Iterator[None]:
        try:
            yield
        except OutOfTime:
            self.reason = "time"
        except KeyboardInterrupt:
            if self.reason == "interrupted":
                raise
            self.reason = "interrupted"
        self._evaluator.deadline = inf

    def holdout(self, bots: Sequence[Bot], budget: float) -> Holdout:
        """On fresh deals. After Ctrl-C it is brief; and if Ctrl-C comes now, the deals played so far count."""
        tally, brief = Tally(), self.reason == "interrupted"
        deals = self._evaluator.deals_for(
            min(budget, self._evaluator.spent / 10, 20_000) if brief else budget, len(bots)
        )
        try:
            self._evaluator.compare(bots, deals, tally)
        except KeyboardInterrupt:
            if brief:
                raise
            self.reason = "interrupted"
        return Holdout(tally) if tally.sums else self.holdout(bots, budget)
