"""The steps that `tune.py` and `exploit.py` share: a CMA-ES search, pruning its result, and a test on fresh deals."""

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

_STEP_SIZES = (0.25, 0.08, 0.025, 0.008)  # to start from, as shares of each dimension's range
_GENERATIONS = 30
_GROWTH = 1.05  # of the deals from one generation to the next, as the candidates grow more alike
_QUICK_GENERATION = 30_000  # games
_MIN_GAMES = 200  # for a candidate, unless the budget would then not last a few generations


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
        """Search until `budget` games are spent. A generation's candidates share their deals, which are always new."""
        evaluator, size = self.evaluator, max(8 + int(3 * log(len(self.dimensions))), 10)
        began, end = evaluator.spent, inf if evaluator.budget.endless else evaluator.spent + budget
        allowance = budget * (_GROWTH - 1) / (_GROWTH**_GENERATIONS - 1)
        allowance = max(allowance, min(_MIN_GAMES * size, budget / 8))
        evolution = self._evolution(size, self._initial_step_size(size, min(allowance, _QUICK_GENERATION)))
        while evaluator.spent + allowance / 2 < end or not self.history:
            # However large the budget, the first generations are quick, so that there soon is a best so far.
            share = min(allowance, max(_QUICK_GENERATION, (evaluator.spent - began) / 5))
            deals, positions = evaluator.deals_for(share, size), evolution.ask()
            wins = evaluator.wins([self._bot_at(position) for position in positions], evaluator.deal(deals))
            with warnings.catch_warnings(action="ignore"):  # cma warns when every candidate wins alike
                evolution.tell(positions, [-float(won) for won in wins])
            self.best = self._bot_at(evolution.result.xfavorite)
            self.history.append((evaluator.games, sum(wins) / (size * deals * evaluator.games_per_deal)))
            allowance *= _GROWTH if share == allowance else 1

    def _initial_step_size(self, size: int, budget: float) -> float:
        """Return the largest step at which the better candidates match the start. A tuned strategy needs small ones."""
        deals = self.evaluator.deal(self.evaluator.deals_for(budget, size))
        (start,) = self.evaluator.wins([self.start], deals)
        for step_size in _STEP_SIZES[:-1]:
            wins = self.evaluator.wins(
                [self._bot_at(position) for position in self._evolution(size, step_size).ask()], deals
            )
            if sorted(wins)[-size // 4] >= start - sqrt(start):
                return step_size
        return _STEP_SIZES[-1]

    def _evolution(self, size: int, step_size: float) -> Any:
        with warnings.catch_warnings(action="ignore"):
            import cma

        rng, values = np.random.default_rng([self.evaluator.seed, self.evaluator.dealt]), self.start.parameters
        # cma needs two dimensions, so a lone one gets an idle one beside it.
        idle = [0.5] if len(self.dimensions) == 1 else []
        options = {
            "bounds": [0, 1],
            "popsize": size,
            "minstd": [0.3 / dimension.steps if dimension.steps else step_size / 25 for dimension in self.dimensions]
            + [0.0] * len(idle),
            "randn": lambda *shape: rng.standard_normal(shape),
            "seed": np.nan,  # leaves numpy's global generator alone
            "verbose": -9,
        }
        first = [dimension.position(values[dimension.name].value) for dimension in self.dimensions]
        return cma.CMAEvolutionStrategy(first + idle, step_size, options)

    def _bot_at(self, position: Sequence[float]) -> Bot:
        """Return the bot at a point of the unit cube, labelled with its values so that a failure can be repeated."""
        values = {dimension.name: dimension.value(at) for dimension, at in zip(self.dimensions, position, strict=False)}
        return relabelled(self.start.set_to(values), self.start)


def _without(bot: Bot, name: str, base: Bot) -> Bot:
    """Return the bot with one change reverted. It is rebuilt from `base`, whose decisions may differ on one name."""
    others = {other: value for other, value in changes(bot, base).items() if other != name}
    return replace(bot, decision_fns=base.set_to(others).decision_fns)


def simplified(evaluator: Evaluator, bot: Bot, base: Bot, budget: float) -> list[Bot]:
    """Return two simpler bots: one without the changes that win no games, and one without those that do nothing.

    A parameter that does nothing drifts in a search, and would clutter the result. The first test is noisy, so the
    caller gets both to choose from.
    """
    without_inert = _pruned(evaluator, bot, base, budget / 3, lambda without, with_it: without == with_it)
    return [
        _pruned(evaluator, without_inert, base, budget * 2 / 3, lambda without, with_it: without[0] >= with_it[0]),
        without_inert,
    ]


def _pruned(evaluator: Evaluator, bot: Bot, base: Bot, budget: float, needless: Callable[[Score, Score], bool]) -> Bot:
    """Try reverting each change in turn, on the same deals, and return the bot without the `needless` ones."""
    changed = changes(bot, base)
    deals = evaluator.deal(evaluator.deals_for(budget, len(changed) + 1))

    def score(candidate: Bot) -> Score:
        turns = evaluator.turns
        return evaluator.wins([candidate], deals)[0], evaluator.turns - turns

    current = score(bot)
    for name in changed:
        if needless(without := score(reverted := _without(bot, name, base)), current):
            bot, current = reverted, without
    return bot


def ablations(evaluator: Evaluator, bot: Bot, base: Bot, budget: float) -> dict[str, Estimate]:
    """Return the win rate lost when each change alone is reverted. The intervals allow for the number of changes."""
    if not (changed := changes(bot, base)):
        return {}
    bots = [bot, *(_without(bot, name, base) for name in changed)]
    holdout = Holdout(evaluator.compare(bots, evaluator.deals_for(budget, len(bots))))
    z = intervals.z_for(intervals.ALPHA / len(changed))
    return {name: holdout.lead_over(place, z) for place, name in enumerate(changed, 1)}


@dataclass(frozen=True)
class Holdout:
    """The results of some challengers on the same fresh deals. `place` is a challenger's index."""

    tally: Tally

    @property
    def games(self) -> int:
        """The number of games that each challenger played."""
        return self.tally.moments("wins 0").second

    def win_rate(self, place: int) -> Estimate:
        return self._share(f"wins {place}")

    def unfinished(self, place: int) -> Estimate:
        return self._share(f"unfinished {place}")

    def drawn(self, place: int) -> Estimate | None:
        """Return the share of a challenger's games that were drawn, or None if the rules allow no draw."""
        return intervals.share(self.tally.moments(f"drawn {place}"))

    def lead_over(self, place: int, z: float = intervals.Z) -> Estimate:
        """Return the first challenger's win rate minus this one's."""
        moments = self.tally.moments(f"lead {place}")
        return paired.lead(moments, self.games // moments.units, z)

    def _share(self, name: str) -> Estimate:
        return intervals.share(self.tally.moments(name)) or Estimate(0, 0, 1)


class StopState:
    """Records why a search stopped, so that it can still finish with the best that it had found."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.reason: StopReason = "games"

    @contextmanager
    def may_stop(self) -> Iterator[None]:
        """Catch the deadline or a first Ctrl-C within the block, and record it as the reason."""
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
        """Test the bots on fresh deals, briefly if Ctrl-C came earlier. If it comes now, the deals so far count."""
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
