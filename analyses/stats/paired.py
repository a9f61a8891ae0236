"""Paired tests of strategies that played the same deals. A deal with all its seatings is one observation.

`compare`, the tuning searches and the fairness verdicts use them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import erfc, inf, sqrt
from typing import TypeVar

from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import ALPHA, Estimate
from bluffsim.sim.engine.jobs.moments import Moments
from bluffsim.sim.engine.jobs.tally import Tally

Key = TypeVar("Key")


def p_value(moments: Moments) -> float:
    """Return the two-sided p-value of the hypothesis that the paired numbers have the same mean.

    The variance is measured about 0, as in McNemar's test, so a few deals that all went one way prove nothing.
    """
    squares = moments.first_squared - 2 * moments.product + moments.second_squared
    return erfc(abs(moments.first - moments.second) / sqrt(2 * squares)) if squares else 1.0


def holm(p_values: Mapping[Key, float], alpha: float = ALPHA) -> set[Key]:
    """Return the keys that Holm's method finds significant, at the family-wise error rate `alpha`."""
    significant: set[Key] = set()
    for key in sorted(p_values, key=p_values.__getitem__):
        if p_values[key] * (len(p_values) - len(significant)) > alpha:
            break
        significant.add(key)
    return significant


def lead(moments: Moments, most: int, z: float = intervals.Z) -> Estimate:
    """Return the mean paired difference as a share of `most`, the largest that either number can be in a deal.

    Two pseudo-deals, one in each direction, widen the interval, so that it is never empty.
    """
    units, total = moments.units, moments.first - moments.second
    squares = moments.first_squared - 2 * moments.product + moments.second_squared + 2 * most**2
    value, half = total / units / most, z * sqrt(squares - total**2 / (units + 2)) / units / most
    return Estimate(value, max(value - half, -1.0), min(value + half, 1.0))


@dataclass(frozen=True)
class Rounds:
    """The tallies of equal rounds, each on its own deals and with its own draw of who shares a table.

    A figure must allow for the luck of that draw too. So its uncertainty is computed once from the variance between
    deals and once from that between rounds, and the larger is used.
    """

    tallies: Sequence[Tally]
    drawn: bool = False  # whether these are a sample of the possible rounds, so that one alone supports no figure

    @property
    def _too_few(self) -> bool:
        return self.drawn and len(self.tallies) == 1

    def by_deal(self, name: str) -> Moments:
        """Return the moments of a count over the deals of all rounds."""
        return Moments(*map(sum, zip(*(tally.moments(name) for tally in self.tallies), strict=True)))

    def share(self, name: str) -> Estimate | None:
        """Return a proportion with the wider of its two intervals, or None if it has no trials."""
        estimate = self._widened(name, intervals.share(self.by_deal(name)))
        return estimate and Estimate(estimate.value, max(estimate.low, 0.0), min(estimate.high, 1.0))

    def mean(self, name: str, scale: int = 1, may_be_flags: bool = True) -> Estimate | None:
        """Return what `intervals.ratio` does, with the wider of its two intervals."""
        return self._widened(name, intervals.ratio(self.by_deal(name), scale, may_be_flags), scale)

    def _widened(self, name: str, estimate: Estimate | None, scale: int = 1) -> Estimate | None:
        if estimate is None or len(self.tallies) == 1:
            return Estimate(estimate.value, -inf, inf) if estimate and self._too_few else estimate
        from scipy.special import stdtrit

        (value, low, high), critical = estimate, float(stdtrit(len(self.tallies) - 1, 1 - ALPHA / 2))
        half = critical * self._error(name, value * scale) / (self.by_deal(name).second * scale)
        return Estimate(value, min(low, value - half), max(high, value + half))

    def p_value(self, name: str) -> float:
        """Return the larger of the two p-values for a paired difference."""
        total = self.by_deal(name)
        if len(self.tallies) == 1 or not (error := self._error(name, 1)):
            return 1.0 if self._too_few else p_value(total)
        from scipy.special import stdtr

        return max(p_value(total), 2 * float(stdtr(len(self.tallies) - 1, -abs(total.first - total.second) / error)))

    def _error(self, name: str, weight: float) -> float:
        """Return the standard error, between rounds, of the total of first minus `weight` times second."""
        gaps = [tally.moments(name).first - weight * tally.moments(name).second for tally in self.tallies]
        mean = sum(gaps) / len(gaps)
        return sqrt(sum((gap - mean) ** 2 for gap in gaps) * len(gaps) / (len(gaps) - 1))
