"""Defines the tables of the report's page and their cells, which `page_tables.py` fills and the templates render."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isnan
from typing import NamedTuple

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.evidence.tables import mastery
from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.balance.perfect_play import PerfectPlay
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.common import phrases
from bluffsim.reports.render.numbers import figure_and_interval, in_cell, number

ROUNDS_TO_ZERO = 0.0005  # a gain, as a fraction

Heading = str | tuple[str, str]  # a text, or a text and its small print


class Cell(NamedTuple):
    text: str
    small: str = ""
    tone: str = ""  # a verdict, or "words" for what is not a figure
    flipped: bool = False  # whether this check reverses the reported verdict
    note: str = ""  # a second line of small print
    drawback: str = ""  # the worst of the case that a verdict is about
    minutes: str = ""  # for a drawback of length, how long
    length: str = ""  # of a typical game, where that is no drawback


@dataclass(frozen=True)
class PageTable:
    name: str  # the name of the data table, and so of its CSV file
    caption: str
    headings: Sequence[Heading]
    rows: Sequence[tuple[str, Sequence[Cell]]]
    folded: bool = False
    glosses: Mapping[str, str] = field(default_factory=dict)  # small print under a row's name
    corner: str = "Variant"  # the heading of the rows' names

    @property
    def columns(self) -> list[tuple[str, str]]:
        return [(heading, "") if isinstance(heading, str) else heading for heading in self.headings]


NOTHING = Cell("–")
NOT_KNOWN = Cell("not known", tone="unknown")  # at a level of skill that a variant lacks


def figure(estimate: Estimate | None, unit: str, *, signed: bool = False, places: int | None = None) -> Cell:
    """Return a cell with an estimate's value, and its interval in small print."""
    if estimate and unit == "%" and estimate.value == 0:
        return Cell("none seen", figure_and_interval(estimate, unit, places=places)[1])
    return Cell(*figure_and_interval(estimate, unit, signed=signed, places=places)) if estimate else NOTHING


def measure(case: Case, name: str) -> Cell:
    _, unit, estimate_of = MEASURES[name]
    return figure(estimate, unit) if (estimate := estimate_of(case)) else Cell(phrases.unmeasured(name))


def verdict(case: Case | PerfectPlay, *, flipped: bool = False) -> Cell:
    """Return a cell with a case's fairness verdict, and its seat advantage in small print."""
    if isinstance(case, Case) and case.seldom_won and case.is_trusted:
        return Cell(case.verdict, f"{case.unwon[1].value:.0%} of games", case.verdict, flipped)
    advantage = in_cell(case.judged_lead, "points") + ("" if case.judged_lead == case.lead else " in last place")
    if isinstance(case, PerfectPlay):
        return Cell(case.verdict, advantage, case.verdict, flipped)
    evidence = mastery(case)
    gain = evidence["challenger_gain"]
    note = "" if isnan(gain) else f"rival gains {number(100 * gain)}" if gain >= ROUNDS_TO_ZERO else "rival: no gain"
    if not case.is_trusted:
        return Cell("unsettled" if evidence["unsettled"] else "not known", advantage, "unknown", note=note)
    return Cell(case.verdict, advantage + (", unsettled" if evidence["unsettled"] else ""), case.verdict, flipped, note)


def timed(cell: Cell, case: Case | PerfectPlay) -> Cell:
    """Return a verdict's cell with the length of a typical game, where that is known."""
    if isinstance(case, PerfectPlay) or not case.is_trusted or case.run.cut_off(50):
        return cell
    return cell._replace(length=f"{phrases.minutes(case.minutes(case.turns(50)).value)} min a game")


def percentile(case: Case, share: int) -> Cell:
    turns = case.turns(share)
    over = "over " if case.run.cut_off(share) else ""
    return Cell(f"{over}{phrases.minutes(case.minutes(turns).value)} min", f"{turns.value:,} turns")


def wait(case: Case) -> Cell:
    """Return a cell with the longest wait, rounded as a length is, since the pace is only an estimate."""
    turns = case.longest_wait
    return Cell(f"{phrases.minutes(case.minutes(turns).value)} min", f"{turns.value:.1f} turns") if turns else NOTHING


def noted(cell: Cell, note: str) -> Cell:
    """Return the cell with a note added to its small print."""
    return cell._replace(small=", ".join(filter(None, (cell.small, note))))
