"""Figures as people read them. An estimate is always printed as its value and then its bounds: `25.0% (24.8–25.2%)`.

Bounds, unlike a margin, suit a lopsided interval, and cannot seem to pass 0 or 100%. There are just enough decimals to
show the first digit of the margin. A unit is "%", "points" (both held as fractions), another word, or nothing.
"""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from math import ceil, floor, isfinite, isnan, log10

from bluffsim.analyses.stats.intervals import Estimate

_MAX_PLACES = 6
_MAX_PLACES_ONE_SIDED = 2  # of what never happened, "under 0.01%" says enough


def scale(unit: str) -> int:
    return 100 if unit in ("%", "points") else 1


def percent(rate: float, places: int = 1) -> str:
    return f"{rate * 100:.{places}f}%"


def number(value: float, places: int = 1, *, signed: bool = False) -> str:
    text = f"{abs(value):,.{places}f}"
    if round(value, places) < 0:
        return f"−{text}"
    return f"+{text}" if signed and round(value, places) > 0 else text


def at_most(bound: float) -> str:
    """To two digits, rounded up so that it still holds."""
    return f"{Context(prec=2, rounding=ROUND_CEILING).create_decimal(str(bound)):f}"


def with_interval(estimate: Estimate, unit: str = "%", *, signed: bool = False) -> str:
    """For a sentence: `25.0% (24.8–25.2%)`, `0% (under 0.01%)` or `1.2 turns (−0.3 to 2.7)`."""
    if unit in ("%", ""):
        return in_cell(estimate, unit, signed=signed)
    figure, interval = figure_and_interval(estimate, unit, signed=signed)
    return f"{figure} {unit} ({interval})"


def points(estimate: Estimate) -> str:
    return with_interval(estimate, "points")


def in_cell(estimate: Estimate, unit: str, *, signed: bool = False) -> str:
    """For a table whose heading names the unit."""
    if isnan(estimate.value):
        return "never came up"
    figure, interval = figure_and_interval(estimate, unit, signed=signed)
    return f"{figure} ({interval})"


def figure_and_interval(
    estimate: Estimate, unit: str, *, signed: bool = False, places: int | None = None
) -> tuple[str, str]:
    """For a cell that sets the two apart."""
    places = _places(estimate, unit) if places is None else places
    value, low, high = estimate.scaled(scale(unit))
    if unit == "%" and estimate.value in (0, 1):
        return _all_or_nothing(value, high - low, min(places, _MAX_PLACES_ONE_SIDED))
    mark = "%" if unit == "%" else ""
    figure = number(value, places, signed=signed) + mark
    if not isfinite(high - low):
        return figure, "too few games"
    joint = " to " if round(low, places) < 0 else "–"
    return figure, f"{number(low, places)}{joint}{number(high, places)}{mark}"


def column_places(shares: Sequence[Estimate]) -> int:
    """So that a column lines up, all of it has the decimals of its widest interval."""
    return min(_places(share, "%") for share in shares)


def _places(estimate: Estimate, unit: str) -> int:
    if unit != "%" and isinstance(estimate.value, int) and isinstance(estimate.low, int):  # a percentile of whole turns
        return 0
    value, low, high = estimate.scaled(scale(unit))
    margin = (high - low) / 2
    places = max(-floor(log10(margin)), 1) if margin > 0 and isfinite(margin) else 1
    while unit == "%" and 0 < value < 100 and round(value, places) in (0, 100):  # seldom must not read as never
        places += 1
    return min(places, _MAX_PLACES)


def _all_or_nothing(value: float, width: float, places: int) -> tuple[str, str]:
    """The one bound is rounded outwards, so that it still holds."""
    width = ceil(width * 10**places) / 10**places
    return ("0%", f"under {width:g}%") if value == 0 else ("100%", f"over {100 - width:g}%")
