"""What the page's tables are made of: cells of text, each with its interval in small print."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.balance.perfect_play import PerfectPlay
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import figure_and_interval, in_cell

Heading = str | tuple[str, str]  # it may have small print too


class Cell(NamedTuple):
    text: str
    small: str = ""
    tone: str = ""  # a verdict, or "words" for what is not a figure
    flipped: bool = False


@dataclass(frozen=True)
class PageTable:
    name: str  # of the table that its CSV holds
    caption: str
    headings: Sequence[Heading]
    rows: Sequence[tuple[str, Sequence[Cell]]]
    folded: bool = False
    glosses: Mapping[str, str] = field(default_factory=dict)  # small print under a row's name

    @property
    def columns(self) -> list[tuple[str, str]]:
        return [(heading, "") if isinstance(heading, str) else heading for heading in self.headings]


NOTHING = Cell("–")


def figure(estimate: Estimate | None, unit: str, *, signed: bool = False) -> Cell:
    return Cell(*figure_and_interval(estimate, unit, signed=signed)) if estimate else NOTHING


def measure(case: Case, name: str) -> Cell:
    _, unit, of = MEASURES[name]
    return figure(estimate, unit) if (estimate := of(case)) else Cell(phrases.unmeasured(name))


def verdict(case: Case | PerfectPlay, *, flipped: bool = False) -> Cell:
    if isinstance(case, Case) and case.seldom_won:
        return Cell(case.verdict, f"{case.unwon[1].value:.0%} of games", case.verdict, flipped)
    if isinstance(case, Case) and not case.is_trusted:
        return Cell(in_cell(case.lead, "points"), "no verdict: weak or unmeasured bots", "undecided")
    return Cell(case.verdict, in_cell(case.lead, "points"), case.verdict, flipped)


def noted(cell: Cell, note: str) -> Cell:
    return cell._replace(small=", ".join(filter(None, (cell.small, note))))
