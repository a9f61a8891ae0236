"""Formats numbers and confidence intervals for every page and chart, as in `25.0% (24.8–25.2%)`.

An interval is shown by its bounds. Unlike a ± margin, they suit a lopsided interval and cannot seem to pass 0 or 100%.
There are just enough decimals to show the margin's first digit. A unit is "%" or "points" (both held as fractions),
another word, or empty.
"""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from math import ceil, floor, isfinite, isnan, log10

from bluffsim.analyses.stats.intervals import Estimate

_MAX_PLACES = 6
_MAX_PLACES_ONE_SIDED = 2  # for an event that never happened, "under 0.01%" says enough


def scale(unit: str) -> int:
    """Return the factor that turns a stored value into the number shown in this unit."""
    return 100 if unit in ("%", "points") else 1


def percent(rate: float, places: int = 1) -> str:
    return f"{rate * 100:.{places}f}%"


def number(value: float, places: int = 1, *, signed: bool = False) -> str:
    text = f"{abs(value):,.{places}f}"
    if round(value, places) < 0:
        return f"−{text}"
    return f"+{text}" if signed and round(value, places) > 0 else text


def at_most(bound: float) -> str:
    """Format an upper bound to two significant digits, rounded up so that it still holds."""
    return f"{Context(prec=2, rounding=ROUND_CEILING).create_decimal(str(bound)):f}"


def with_interval(estimate: Estimate, unit: str = "%", *, signed: bool = False) -> str:
    """Format an estimate for a sentence: `25.0% (24.8–25.2%)`, `0% (under 0.01%)` or `1.2 turns (−0.3 to 2.7)`."""
    if unit in ("%", ""):
        return in_cell(estimate, unit, signed=signed)
    figure, interval = figure_and_interval(estimate, unit, signed=signed)
    return f"{figure} {unit} ({interval})"


def points(estimate: Estimate) -> str:
    return with_interval(estimate, "points")


def in_cell(estimate: Estimate, unit: str, *, signed: bool = False) -> str:
    """Format an estimate for a table whose heading names the unit."""
    if isnan(estimate.value):
        return "never came up"
    figure, interval = figure_and_interval(estimate, unit, signed=signed)
    return f"{figure} ({interval})"


def figure_and_interval(
    estimate: Estimate, unit: str, *, signed: bool = False, places: int | None = None
) -> tuple[str, str]:
    """Return an estimate's value and its interval as separate texts."""
    places = _places(estimate, unit) if places is None else places
    value, low, high = estimate.scaled(scale(unit))
    if unit == "%" and estimate.value in (0, 1):
        return _all_or_nothing(value, high - low, min(places, _MAX_PLACES_ONE_SIDED))
    suffix = "%" if unit == "%" else ""
    figure = number(value, places, signed=signed) + suffix
    if not isfinite(high - low):
        return figure, "too few games"
    separator = " to " if round(low, places) < 0 else "–"
    return figure, f"{number(low, places)}{separator}{number(high, places)}{suffix}"


def column_places(shares: Sequence[Estimate]) -> int:
    """Return the number of decimals for a column of rates, which is that of its widest interval."""
    return min(_places(share, "%") for share in shares)


def _places(estimate: Estimate, unit: str) -> int:
    if unit != "%" and isinstance(estimate.value, int) and isinstance(estimate.low, int):  # a percentile of whole turns
        return 0
    value, low, high = estimate.scaled(scale(unit))
    margin = (high - low) / 2
    places = max(-floor(log10(margin)), 1) if margin > 0 and isfinite(margin) else 1
    while unit == "%" and 0 < value < 100 and round(value, places) in (0, 100):  # a rare event must not read as 0%
        places += 1
    return min(places, _MAX_PLACES)


def _all_or_nothing(value: float, width: float, places: int) -> tuple[str, str]:
    """Format a rate of exactly 0 or 100%. Its one bound is rounded outwards, so that it still holds."""
    width = ceil(width * 10**places) / 10**places
    return ("0%", f"under {width:g}%") if value == 0 else ("100%", f"over {100 - width:g}%")
