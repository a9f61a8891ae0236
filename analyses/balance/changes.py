"""What one variant changes against another on the same deals, and whether its rules were used at all.

A report compares each of a game's variants with the first.
"""

from dataclasses import dataclass, field
from itertools import permutations
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.balance.case import Case, WorkItem
from bluffsim.analyses.balance.jobs import ChangeJob
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.engine.jobs.tally import Tally

_ENOUGH_GAMES = 30  # to trust their sample variance


class Use(NamedTuple):
    """How often a rule came into play."""

    setting: str
    label: str
    rate: Estimate | None  # None if even the chance to use it never came up

    @property
    def untested(self) -> bool:
        return self.rate is None or self.rate.value == 0


def uses(case: Case) -> list[Use]:
    """Return how often each of the case's optional rules came into play."""
    rules, rates = case.ruleset.rules, case.rates("use")
    named = [rate for rate in case.ruleset.game.rates_under(rules) if rate.topic == "use"]
    return [Use(rate.setting, rate.label, rates[rate.name]) for rate in named]


@dataclass(frozen=True)
class Change:
    """The paired differences between two cases. Each estimate is `after` minus `before`."""

    before: Case
    after: Case
    tally: Tally = field(default_factory=Tally)

    def work_item(self, games: int) -> WorkItem:
        return WorkItem(ChangeJob(self.before.schedule, self.after.schedule), range(games), self.tally)

    @property
    def settings(self) -> list[str]:
        """The names of the settings and the rule files that differ."""
        return self.before.ruleset.rules.differences(self.after.ruleset.rules)

    @property
    def uses(self) -> list[Use]:
        """How often each rule that differs was used. One that the variant drops is counted where it was in force."""
        by_setting = {use.setting: use for case in (self.before, self.after) for use in uses(case)}
        return [by_setting[name] for name in self.settings if name in by_setting]

    @property
    def untested(self) -> bool:
        """Whether the rules differ, but no game did."""
        return bool(self.settings) and self.differing.value == 0

    @property
    def _together(self) -> NDArray[np.float64]:
        """The deals that had both of two outcomes, indexed by side, outcome, side and outcome. See `ChangeJob`."""
        outcomes = self.after.players + 2
        return np.array(self.tally.sums["together"], float).reshape(2, outcomes, 2, outcomes)

    @property
    def games(self) -> int:
        return self.tally.sums["differ"][1]

    @property
    def differing(self) -> Estimate:
        """The share of deals whose games differed."""
        return intervals.wilson(self.tally.sums["differ"][0], self.games)

    @property
    def turns(self) -> Estimate:
        mean, error = intervals.difference(self.tally.moments("turns"))
        margin = intervals.Z * error if self.games >= _ENOUGH_GAMES else inf
        return Estimate(mean, mean - margin, mean + margin)

    @property
    def unfinished(self) -> Estimate:
        return self._shift(1)

    @property
    def drawn(self) -> Estimate:
        return self._shift(0)

    @property
    def seats(self) -> list[Estimate]:
        return [self._shift(seat) for seat in range(2, self.after.players + 2)]

    def _shift(self, outcome: int) -> Estimate:
        (before, both), (_, after) = self._together[:, outcome, :, outcome]
        return intervals.gap(int(after - both), int(before - both), self.games)

    @property
    def lead(self) -> Estimate:
        """The change in the best seat's advantage over the worst, whichever seats those are on each side."""
        seats, games = np.eye(self.after.players + 2)[2:], self.games
        pairs = np.array([ahead - behind for ahead, behind in permutations(seats, 2)])
        shares = self._together / games
        before, after = (shares[side, :, side].diagonal() for side in range(2))
        # For each pair of seats before (rows) and each after (columns): the change, and its error on shared deals.
        means = (pairs @ after)[None, :] - (pairs @ before)[:, None]
        (first, both), (_, second) = np.einsum("pi,aibj,qj->abpq", pairs, shares, pairs, optimize=True)
        squares = second.diagonal()[None, :] + first.diagonal()[:, None] - 2 * both
        errors = np.sqrt((np.maximum(squares - means**2, 0) + 4 / games) / games)  # the 4 widens it for few games
        margins = intervals.z_for(intervals.ALPHA / len(pairs)) * errors
        value = (pairs @ after).max() - (pairs @ before).max()
        low, high = (means - margins).min(axis=0).max(), (means + margins).max(axis=1).min()
        return Estimate(float(value), max(float(low), -1.0), min(float(high), 1.0))
