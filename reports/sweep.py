"""The result of `sweep`."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import MEASURES
from bluffsim.analyses.stats.intervals import Estimate, apart
from bluffsim.analyses.sweep import Point, Sweep
from bluffsim.reports import wording
from bluffsim.reports.balance import words
from bluffsim.reports.render.formats import records
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.reports.result import Result
from bluffsim.sim.text import counted, listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEADINGS = {
    "skill": "expert gains",
    "bluffing": "bluffing",
    "calling": "calling",
    "lead_changes": "lead changes",
    "comebacks": "half-time leader loses",
}


class SweepResult(Result):
    """`table` has a row for each point and measure. Rates are fractions, and `low` and `high` bound 95% intervals."""

    _command = "sweep"

    def __init__(self, sweep: Sweep, measure: str, checkpoint: dict[str, Any]) -> None:
        super().__init__(sweep.first.run.setup.to_dict() | {"assumptions": sweep.assumptions}, sweep.warnings)
        self._sweep, self._measure, self._checkpoint = sweep, measure, checkpoint
        self.games: int = sweep.games
        self.partial: bool = False
        self.table: pd.DataFrame = sweep.table

    def _keys(self) -> dict[str, Any]:
        sweep = self._sweep
        return {
            "vary": {axis.name: list(axis.values) for axis in sweep.axes},
            "line_up": [bot.label for bot in sweep.first.bots],
            "games": sweep.games,
            "tolerance": sweep.tolerance,
            "pace": sweep.first.pace,
            "table": records(self.table),
            "partial": self.partial,
            "checkpoint": self._checkpoint,
        }

    def to_frame(self) -> pd.DataFrame:
        sweep = self._sweep
        about = {"games": sweep.games, **wording.provenance(sweep.first.run.setup)}
        about["assumptions"] = " ".join(self.assumptions)
        return self.table.assign(**{key: value for key, value in about.items() if key not in self.table})

    def _page(self) -> Page:
        sweep = self._sweep
        first, varied = sweep.first, listing(axis.name for axis in sweep.axes)
        note = (
            f"Fair means that the best seat leads the worst by at most {words.tolerance(sweep.tolerance)}. Minutes "
            f"are at {first.pace:g} seconds a turn. An expert's gain at a casual table, and what a player loses "
            "without bluffing or calling, are in points of win chance. ± is a 95% interval. A verdict also allows "
            "for how many values were tried, so it can be undecided though its interval misses the limit."
        )
        footnotes = dict.fromkeys([*sweep.assumptions, *wording.footnotes(first.run.setup)])
        return [
            Paragraph(f"{first.ruleset.name} by {varied}: {about(sweep)}", "heading"),
            Paragraph(f"At the first point: {first.ruleset.rules.sentence()}"),
            *(Paragraph(warning, "warning") for warning in self.warnings),
            Paragraph(finding(sweep, self._measure)),
            *_grids(sweep),
            Paragraph(note, "note"),
            *(Paragraph(line, "note") for line in footnotes),
        ]

    def _draw(self) -> "Figure":
        from bluffsim.reports.charts.sweep import draw

        return draw(self._sweep, self._measure)


def about(sweep: Sweep) -> str:
    return f"{counted(sweep.games, 'game')} a point, {words.table_of(sweep.first.bots)}, seed {sweep.first.seed}"


def label_and_unit(sweep: Sweep, measure: str) -> tuple[str, str]:
    return (f"win rate of {_subject(sweep)}", "%") if measure == "win_rate" else MEASURES[measure]


def _subject(sweep: Sweep) -> str:
    return sweep.varied_strategy or sweep.first.bots[0].label


def estimates(sweep: Sweep, measure: str) -> dict[Point, Estimate | None]:
    if measure == "win_rate":
        return {point: case.chances[_subject(sweep)] for point, case in sweep.cases.items()}
    return {point: measures.figures(case)[measure] for point, case in sweep.cases.items()}


def finding(sweep: Sweep, measure: str) -> str:
    label, unit = label_and_unit(sweep, measure)
    found = {point: estimate for point, estimate in estimates(sweep, measure).items() if estimate}
    stalled = [point for point in found if sweep.cases[point].verdict == "mostly unfinished"]
    aside = ""
    if measure == "seat_lead" and stalled:  # nobody leads where nobody wins
        found = {point: estimate for point, estimate in found.items() if point not in stalled}
        aside = f" At {counted(len(stalled), 'point')} most games don't finish."
    if not found:
        return f"The {label} could not be measured at any point.{aside}"

    def at(point: Point) -> str:
        return f"{words.in_unit(found[point], unit)[0]}{f' {unit}' * (unit not in ('', '%'))} at {sweep.where(point)}"

    least, most = min(found, key=found.__getitem__), max(found, key=found.__getitem__)
    if len(found) == 1:
        return f"The {label} is {at(least)}.{aside}"
    if not apart(found[least], found[most], among=len(found)):
        return f"These games show no clear change in the {label}.{aside}"
    return f"The {label} runs from {at(least)} to {at(most)}.{aside}"


def _grids(sweep: Sweep) -> list[Grid]:
    names, seats = [axis.name for axis in sweep.axes], max(case.players for case in sweep.cases.values())
    strategies = list(sweep.first.chances) if len(sweep.first.chances) > 1 else []
    wins, lengths, rest = [], [], []
    for point, case in sweep.cases.items():
        where, found = list(map(str, point)), measures.figures(case)
        chances = [_margin(chance, "%") for chance in measures.seat_chances(case)]
        wins.append([*where, *chances, *[""] * (seats - case.players)])
        lengths.append([*where, case.verdict, _margin(case.lead, "points"), *_length(case)])
        rest.append([*where, *(_margin(found[name], MEASURES[name].unit, name) for name in _HEADINGS)])
    by_strategy = [
        [*map(str, point), *(_margin(case.chances[label], "%") for label in strategies)]
        for point, case in sweep.cases.items()
    ]
    verdicts = [*names, "verdict", "seat lead", "unfinished", "median turns", "90% within", "median minutes"]
    return [
        *([Grid([*names, *strategies], by_strategy, len(names))] if strategies else []),
        Grid([*names, *(f"seat {seat + 1}" for seat in range(seats))], wins, len(names)),
        Grid(verdicts, lengths, len(names) + 1),
        Grid([*names, *_HEADINGS.values()], rest, len(names)),
    ]


def _length(case: Case) -> list[str]:
    median, unfinished = case.turns(50), words.in_unit(case.run.unfinished_share, "%")[0]
    return [unfinished, f"{median.value:,}", f"{case.turns(90).value:,}", words.number(case.minutes(median).value)]


def _margin(estimate: Estimate | None, unit: str, name: str = "") -> str:
    if estimate is None:
        return words.measured(name, None)[0]
    value, low, high = scaled = estimate.scaled(100 if unit in ("%", "points") else 1)
    decimals = 1 if unit else words.places(scaled)
    margin = max(value - low, high - value, 10**-decimals)
    return f"{words.number(value, decimals)}{'%' * (unit == '%')} ± {words.number(margin, decimals)}"
