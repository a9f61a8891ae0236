"""Estimates with confidence intervals, for every analysis and report. They are 95% unless another `z` is passed."""

from collections import Counter
from math import ceil, comb, hypot, inf, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

from numpy.typing import NDArray

from bluffsim.sim.engine.jobs.moments import Moments

ALPHA = 0.05
_ENOUGH_UNITS = 30  # independent units, before their sample variance is trusted


def z_for(alpha: float) -> float:
    """Return the two-sided critical value of the normal distribution at the significance level `alpha`."""
    return -NormalDist().inv_cdf(alpha / 2)


Z = z_for(ALPHA)


class Estimate(NamedTuple):
    """A value, and the ends of its confidence interval."""

    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)


def sign(estimate: Estimate) -> int:
    """Return 1 if the interval lies above zero, -1 if it lies below, and 0 if it holds zero."""
    return 1 if estimate.low > 0 else -1 if estimate.high < 0 else 0


def negated(estimate: Estimate) -> Estimate:
    """Return the estimate with its sign changed. Subtracting from 0 keeps 0.0 from becoming -0.0."""
    return Estimate(0 - estimate.value, 0 - estimate.high, 0 - estimate.low)


def minus(first: Estimate, second: Estimate) -> Estimate:
    """Return the difference of two independent estimates. For two that share their deals, the interval errs wide."""
    value = first.value - second.value
    down = hypot(first.value - first.low, second.high - second.value)
    return Estimate(value, value - down, value + hypot(first.high - first.value, second.value - second.low))


def widened(estimate: Estimate, among: int) -> Estimate:
    """Return an estimate whose 95% interval is stretched to allow for `among` tests."""
    (value, low, high), factor = estimate, z_for(ALPHA / among) / Z
    return Estimate(value, value - (value - low) * factor, value + (high - value) * factor)


def margin(estimate: Estimate) -> float:
    """Return the distance from the value to the further end of the interval."""
    return max(estimate.high - estimate.value, estimate.value - estimate.low)


def wilson(successes: float, trials: float, z: float = Z) -> Estimate:
    """Return a proportion of independent trials with Wilson's score interval. With no trials, that is 0 to 1."""
    if trials == 0:
        return Estimate(0.0, 0.0, 1.0)
    rate, spread = successes / trials, z * z / trials
    middle = (rate + spread / 2) / (1 + spread)
    half = sqrt(spread * rate * (1 - rate) + spread * spread / 4) / (1 + spread)
    return Estimate(rate, min(max(middle - half, 0.0), rate), max(min(middle + half, 1.0), rate))


def trials_for(margin: float, z: float = Z) -> int:
    """Return how many trials put an interval within ± `margin` at any rate, so that it can be fixed in advance."""
    return ceil((z / (2 * margin)) ** 2)


def share(moments: Moments, z: float = Z) -> Estimate | None:
    """Return a proportion of clustered trials, such as the lies among each game's plays, or None if there are none.

    The interval is Wilson's at the effective sample size: the independent trials that would vary as much. If the
    variance cannot be measured, each cluster counts as one trial, which is the most that it could vary.
    """
    units, part, whole, part_squared, product, whole_squared = moments
    if whole == 0:
        return None
    scatter = part_squared * whole**2 - 2 * product * part * whole + whole_squared * part**2
    trials = whole**2 / whole_squared
    if scatter > 0 and trials >= _ENOUGH_UNITS and min(part, whole - part) >= _ENOUGH_UNITS:
        trials = part * (whole - part) * whole**2 / scatter * (units - 1) / units
    return wilson(part / whole * trials, trials, z)._replace(value=part / whole)


def clustered_share(parts: NDArray[Any], wholes: NDArray[Any]) -> Estimate | None:
    """Return a proportion with its interval, given a part and a whole for each independent unit."""
    sums = (parts.sum(), wholes.sum(), parts @ parts, parts @ wholes, wholes @ wholes)
    return share(Moments(len(parts), *(total.item() for total in sums)))


def ratio(moments: Moments, scale: int = 1, may_be_flags: bool = True) -> Estimate | None:
    """Return the mean of values that come in clusters, given each cluster's sum and count, or None if there are none.

    The sums are in units of 1 / `scale`. The interval is Student's, by the delta method. Values that may be flags get
    that of `share`, which holds for rare events too. The moments alone cannot rule out every other kind of value.
    """
    units, total, count, total_squared, product, count_squared = moments
    if count == 0:
        return None
    if may_be_flags and 0 <= total <= count * scale and total_squared <= product * scale and total % scale == 0:
        return share(Moments(units, total // scale, count, total_squared // scale**2, product // scale, count_squared))
    scatter = total_squared * count**2 - 2 * product * total * count + count_squared * total**2
    clusters = count**2 / count_squared  # in effect; many games may have no value
    error = sqrt(scatter * clusters / (clusters - 1)) / count**2 / scale if clusters > 1 else 0
    value, half = total / (count * scale), _half_width(error, clusters)
    return Estimate(value, value - half, value + half)


def _half_width(error: float, units: float) -> float:
    """Return half the width of a mean's interval, given its standard error and the number of independent units."""
    if units >= _ENOUGH_UNITS:
        return Z * error
    from scipy.special import stdtrit

    # A few equal values don't show that the next would be equal too.
    return float(stdtrit(units - 1, 1 - ALPHA / 2)) * error if error else inf


def difference(moments: Moments) -> tuple[float, float]:
    """Return the mean of the paired differences (first minus second), and its standard error."""
    units, first, second, first_squared, product, second_squared = moments
    total, squares = first - second, first_squared - 2 * product + second_squared
    return total / units, sqrt((squares * units - total**2) / (units * units * (units - 1))) if units > 1 else inf


def gap(more: int, fewer: int, trials: int, z: float = Z) -> Estimate:
    """Return the difference between the shares of two exclusive outcomes of the same trials.

    The interval is Agresti and Min's, which adds half a trial to each cell.
    """
    a, b, n = more + 0.5, fewer + 0.5, trials + 2
    middle, half = (a - b) / n, z * sqrt(a + b - (a - b) ** 2 / n) / n
    return Estimate((more - fewer) / trials, max(middle - half, -1.0), min(middle + half, 1.0))


def apart(lowest: Estimate, highest: Estimate, among: int) -> bool:
    """Return whether the lowest and the highest of `among` estimates differ significantly.

    Among many estimates, luck alone separates two 95% intervals, so the test is corrected for the number of pairs.
    """
    error = hypot(lowest.high - lowest.value, highest.value - highest.low) / Z
    return lowest.high < highest.low and highest.value - lowest.value > z_for(ALPHA / comb(among, 2)) * error


def mean(histogram: Counter[int], least: float = 0.0) -> tuple[Estimate, float]:
    """Return a histogram's mean, with an interval that stops at `least`, and its standard deviation."""
    n, total = histogram.total(), sum(value * count for value, count in histogram.items())
    squares = sum(value * value * count for value, count in histogram.items())
    deviation = sqrt((squares * n - total**2) / (n * max(n - 1, 1)))
    half = _half_width(deviation / sqrt(n), n)
    return Estimate(total / n, max(total / n - half, min(least, total / n)), total / n + half), deviation


def percentile(histogram: Counter[int], percent: float) -> int:
    """Return the smallest value that at least `percent` of a histogram's counts do not exceed."""
    needed, reached = percent * histogram.total(), 0
    for value in sorted(histogram):
        reached += 100 * histogram[value]
        if reached >= needed:
            return value
    raise ValueError("an empty histogram has no percentile")
