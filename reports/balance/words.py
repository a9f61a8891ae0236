"""The balance measures in words and in cells. Shared by the report and the sweep."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil, floor, isfinite, log10
from typing import NamedTuple

from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.balance.plan import Candidate, Check, Section
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.wording import percent, span
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.rules.settings import READING
from bluffsim.sim.text import listing


def places(estimate: Estimate, most: int = 2) -> int:
    """Enough decimals to show the first digit of the margin."""
    margin = (estimate.high - estimate.low) / 2
    return min(max(-floor(log10(margin)), 1), most) if 0 < margin < float("inf") else 1


def number(value: float, decimals: int = 1, *, signed: bool = False) -> str:
    if not isfinite(value):
        return "?"
    text = f"{abs(value):,.{decimals}f}"
    return text if not text.strip("0.") else f"−{text}" if value < 0 else f"{'+' * signed}{text}"


def bounds(estimate: Estimate, decimals: int = 1) -> str:
    low, high = (number(part, decimals) for part in estimate[1:])
    return f"{low}{' to ' if estimate.low < 0 else '–'}{high}"


def points(estimate: Estimate, *, signed: bool = False) -> str:
    """`8.1 points (7.8–8.4)`."""
    scaled = estimate.scaled(100)
    return f"{number(scaled.value, signed=signed)} points ({bounds(scaled)})"


def share(estimate: Estimate) -> str:
    """`25.0% (24.8–25.2%)`."""
    return "{} ({})".format(*in_unit(estimate, "%"))


def in_unit(estimate: Estimate, unit: str, *, signed: bool = False) -> tuple[str, str]:
    """A figure and its interval, for a cell."""
    if unit == "%":
        value, low, high = estimate
        decimals = 2 if min(value, 1 - value) < 0.001 or high - low < 0.001 else 1
        step = 10 ** -(2 + (2 if high - low < 0.001 else 1))  # bounds are rounded outwards
        if value < 0.00005:
            return "0%" if value == 0 else "nearly 0%", f"under {ceil(high / step) * step * 100:g}%"
        if value > 0.99995:
            return "100%" if value == 1 else "nearly 100%", f"over {floor(low / step) * step * 100:g}%"
        return percent(value, decimals), span(low, high, decimals)
    scaled = estimate.scaled(100 if unit == "points" else 1)
    whole = unit == "turns" and all(isinstance(part, int) for part in estimate)
    decimals = 0 if whole else 1 if unit in ("points", "minutes") else places(scaled)
    return number(scaled.value, decimals, signed=signed), bounds(scaled, decimals)


def measured(name: str, estimate: Estimate | None) -> tuple[str, str]:
    if estimate is None:
        return "untested" if name in ("bluffing", "calling") else "–", ""
    return in_unit(estimate, MEASURES[name].unit)


def minutes(value: float) -> str:
    """As one would say it."""
    return f"{value:,.0f}" if value >= 9.5 else f"{value:.1f}".removesuffix(".0")


def tolerance(fraction: float) -> str:
    return f"{fraction * 100:g} point{'s' * (fraction != 0.01)}"


def table_of(bots: Sequence[Bot], players: int | None = None) -> str:
    """`regular players`, or `1 expert and 3 casual players`."""
    counts = Counter(bot.label for bot in bots)
    if len(counts) == 1:
        return f"{bots[0].label} players"
    if players is None:
        return f"{listing(counts)} players"
    counts[bots[-1].label] += players - len(bots)
    return f"{listing(f'{count} {label}' for label, count in counts.items())} players"


class Finding(NamedTuple):
    topic: str
    headline: str  # with no full stop, for it is also a title
    detail: str


def either(choices: Iterable[object]) -> str:
    """`a, b or c`."""
    *most, last = map(str, choices)
    return f"{', '.join(most)} or {last}" if most else last


def named(section: Section, names: Sequence[str], joiner: str = "and") -> str:
    """Some of a section's variants, in the fewest words."""
    others = [candidate.name for candidate in section.candidates if candidate.name not in names]
    if not names:
        return "none"
    if len(names) > 3 and len(others) <= 2:
        every = "all variants" if joiner == "and" else "any variant"
        return f"{every} but {listing(others)}" if others else every
    return listing(names) if joiner == "and" else either(names)


def agree(names: Sequence[object], one: str, several: str) -> str:
    return one if len(names) == 1 else several


def focus(section: Section) -> str:
    """The number of players that the findings are about."""
    return f"{either(sorted({candidate.focus.players for candidate in section.candidates}))} players"


def reading(candidate: Candidate, check: Check) -> str:
    """In the rules' own words: the clauses of their sentence that the check changes."""
    before, after = (
        re.split(r", (?![^(]*\))(?!\w+ and )", case.ruleset.rules.sentence().replace(READING, "").rstrip("."))
        for case in (candidate.focus, check.case)
    )
    return ", ".join(clause for clause in after if clause not in before) or check.label
