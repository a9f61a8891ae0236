"""Defines the tables of the report's page and their cells, which `page_tables.py` fills and the templates render."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.balance.perfect_play import PerfectPlay
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import figure_and_interval, in_cell

Heading = str | tuple[str, str]  # a text, or a text and its small print


class Cell(NamedTuple):
    text: str
    small: str = ""
    tone: str = ""  # a verdict, or "words" for what is not a figure
    flipped: bool = False  # whether this check reverses the reported verdict


@dataclass(frozen=True)
class PageTable:
    name: str  # the name of the data table, and so of its CSV file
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
    """Return a cell with an estimate's value, and its interval in small print."""
    return Cell(*figure_and_interval(estimate, unit, signed=signed)) if estimate else NOTHING


def measure(case: Case, name: str) -> Cell:
    _, unit, estimate_of = MEASURES[name]
    return figure(estimate, unit) if (estimate := estimate_of(case)) else Cell(phrases.unmeasured(name))


def verdict(case: Case | PerfectPlay, *, flipped: bool = False) -> Cell:
    """Return a cell with a case's fairness verdict, and its seat advantage in small print."""
    if isinstance(case, Case) and case.seldom_won:
        return Cell(case.verdict, f"{case.unwon[1].value:.0%} of games", case.verdict, flipped)
    lead = in_cell(case.judged_lead, "points") + ("" if case.judged_lead == case.lead else " in last place")
    if isinstance(case, Case) and not case.is_trusted:
        return Cell(lead, "no verdict: weak or unmeasured bots", "undecided")
    return Cell(case.verdict, lead, case.verdict, flipped)


def noted(cell: Cell, note: str) -> Cell:
    """Return the cell with a note added to its small print."""
    return cell._replace(small=", ".join(filter(None, (cell.small, note))))
