"""Figures as people read them: no more digits than the interval supports."""

from decimal import ROUND_CEILING, Context
from math import ceil, floor, log10
from typing import Any

from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.rules.settings import legend
from bluffsim.sim.text import listing


def decimals(low: float, high: float) -> int:
    """For a percentage: enough to show the first digit of its margin."""
    return min(max(-floor(log10(max((high - low) * 50, 1e-9))), 1), 4)


def percent(rate: float, places: int = 1) -> str:
    return f"{rate * 100:.{places}f}%"


def span(low: float, high: float, places: int | None = None) -> str:
    """An interval, as `24.9–25.1%`."""
    places = decimals(low, high) if places is None else places
    return f"{low * 100:.{places}f}{' to ' if low < 0 else '–'}{percent(high, places)}"


def with_interval(estimate: Estimate) -> str:
    """`25.0% ± 0.1`, or where the interval is lopsided, `0.0% (0.0–3.7%)`."""
    value, low, high = estimate
    if value != value:
        return "never came up"
    places = min(decimals(low, high), 2)
    below, above, step = value - low, high - value, 10**-places / 100
    if value in (0, 1):
        bound = ceil(max(below, above) / step) * step
        return f"0% (under {percent(bound, places)})" if value == 0 else f"100% (over {percent(1 - bound, places)})"
    if max(below, above) > 1.25 * min(below, above) or min(value, 1 - value) < step:
        return f"{percent(value, decimals(low, high))} ({span(low, high)})"
    return f"{percent(value, places)} ± {max(below, above, step) * 100:.{places}f}"


def rate_in(row: Any) -> str:
    """Of a row of a result's `rates`."""
    return with_interval(Estimate(row.rate, row.low, row.high))


def at_most(bound: float) -> str:
    """To two digits, rounded up so that it still holds."""
    return f"{Context(prec=2, rounding=ROUND_CEILING).create_decimal(str(bound)):f}"


def points(estimate: Estimate) -> str:
    """A difference of rates, as `1.2 points (1.1 to 1.3)`."""
    value, low, high = (f"{part * 100:.{decimals(*estimate[1:])}f}" for part in estimate)
    return f"{value} points ({low} to {high})"


def footnotes(setup: Setup, *, exact: bool = False) -> list[str]:
    """What a reader must know to weigh any result: the bases of users' strategies, and what is assumed."""
    rules = setup.ruleset.rules
    return [*bases(setup), *rules.assumptions(), "Intervals are 95%. " * (not exact) + f"{legend(rules.sentence())}."]


def bases(setup: Setup) -> list[str]:
    notes = []
    for entrant in setup.strategies:
        if entrant.inherited and not entrant.built_in:
            owners = dict.fromkeys(entrant.inherited.values())
            parts = [
                f"{listing(d for d, by in entrant.inherited.items() if by == owner)} from {owner}" for owner in owners
            ]
            notes.append(f"{entrant.label} takes {'; '.join(parts)}.")
    return notes


def provenance(setup: Setup) -> dict[str, Any]:
    """Columns for a CSV, which travels without its page."""
    ruleset = setup.ruleset
    assumed = " ".join(ruleset.rules.assumptions())
    return {"variant": ruleset.name, "players": ruleset.rules.players, "seed": setup.seed, "assumptions": assumed}
