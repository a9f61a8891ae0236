"""Estimates with their uncertainty. Intervals are 95% unless a wider `z` is given."""

from collections import Counter
from math import ceil, comb, hypot, inf, sqrt
from statistics import NormalDist
from typing import NamedTuple

from bluffsim.sim.engine.jobs.moments import Moments

ALPHA = 0.05
_ENOUGH_UNITS = 30  # to trust a variance measured from them


def z_for(alpha: float) -> float:
    """The multiple of a standard error that is passed, on either side, with chance `alpha`."""
    return -NormalDist().inv_cdf(alpha / 2)


Z = z_for(ALPHA)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)


def sign(estimate: Estimate) -> int:
    """1 if it is shown to be above zero, -1 if below, and 0 if its interval holds zero."""
    return 1 if estimate.low > 0 else -1 if estimate.high < 0 else 0


def negated(estimate: Estimate) -> Estimate:
    """A gain as a loss. Subtracting keeps 0.0 from becoming -0.0."""
    return Estimate(0 - estimate.value, 0 - estimate.high, 0 - estimate.low)


def margin(estimate: Estimate) -> float:
    """The furthest that the truth may lie from the value."""
    return max(estimate.high - estimate.value, estimate.value - estimate.low)


def wilson(successes: float, trials: float, z: float = Z) -> Estimate:
    """For independent trials. With none, anything is possible."""
    if trials == 0:
        return Estimate(0.0, 0.0, 1.0)
    rate, spread = successes / trials, z * z / trials
    middle = (rate + spread / 2) / (1 + spread)
    half = sqrt(spread * rate * (1 - rate) + spread * spread / 4) / (1 + spread)
    return Estimate(rate, min(max(middle - half, 0.0), rate), max(min(middle + half, 1.0), rate))


def trials_for(margin: float, z: float = Z) -> int:
    """Enough for an interval within ± `margin` whatever the rate, so that the number is fixed before any is seen."""
    return ceil((z / (2 * margin)) ** 2)


def share(moments: Moments, z: float = Z) -> Estimate | None:
    """A part of a whole whose trials come in clusters, such as the lies among a game's plays. None if it had none.

    This is Wilson's interval for the number of independent trials that would vary as much. Where the variance
    cannot be measured, each cluster counts as one trial, which is the most that it could vary.
    """
    units, part, whole, part_squared, product, whole_squared = moments
    if whole == 0:
        return None
    scatter = part_squared * whole**2 - 2 * product * part * whole + whole_squared * part**2
    trials = whole**2 / whole_squared
    if scatter > 0 and trials >= _ENOUGH_UNITS and min(part, whole - part) >= _ENOUGH_UNITS:
        trials = part * (whole - part) * whole**2 / scatter * (units - 1) / units
    return wilson(part / whole * trials, trials, z)._replace(value=part / whole)


def difference(moments: Moments) -> tuple[float, float]:
    """The mean by which the first number exceeds the second in the same unit, and its standard error."""
    units, first, second, first_squared, product, second_squared = moments
    total, squares = first - second, first_squared - 2 * product + second_squared
    return total / units, sqrt((squares * units - total**2) / (units * units * (units - 1))) if units > 1 else inf


def gap(more: int, fewer: int, trials: int, z: float = Z) -> Estimate:
    """Between the shares of two outcomes of the same trials. Half a trial is added to each cell (Agresti and Min)."""
    a, b, n = more + 0.5, fewer + 0.5, trials + 2
    middle, half = (a - b) / n, z * sqrt(a + b - (a - b) ** 2 / n) / n
    return Estimate((more - fewer) / trials, max(middle - half, -1.0), min(middle + half, 1.0))


def apart(least: Estimate, most: Estimate, among: int) -> bool:
    """Whether the extremes of so many estimates differ. Among many, luck alone sets two 95% intervals apart."""
    error = hypot(least.high - least.value, most.value - most.low) / Z
    return least.high < most.low and most.value - least.value > z_for(ALPHA / comb(among, 2)) * error


def mean(histogram: Counter[int], least: float = 0.0) -> tuple[Estimate, float]:
    """The mean of counts that are never under `least`, with its interval; and the standard deviation."""
    n, total = histogram.total(), sum(value * count for value, count in histogram.items())
    squares = sum(value * value * count for value, count in histogram.items())
    deviation = sqrt((squares * n - total**2) / (n * max(n - 1, 1)))
    half = Z * deviation / sqrt(n)
    if n < _ENOUGH_UNITS:  # a few that happen to be alike don't show that the next would be
        from scipy.special import stdtrit

        half = float(stdtrit(n - 1, 1 - ALPHA / 2)) * deviation / sqrt(n) if deviation else inf
    return Estimate(total / n, max(total / n - half, least), total / n + half), deviation


def percentile(histogram: Counter[int], percent: float) -> int:
    """The least value that this percentage of all are no greater than."""
    needed, reached = percent * histogram.total(), 0
    for value in sorted(histogram):
        reached += 100 * histogram[value]
        if reached >= needed:
            return value
    raise ValueError("an empty histogram has no percentile")
