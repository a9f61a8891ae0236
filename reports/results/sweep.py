"""Defines the result that `bluffsim.sweep` returns, with its printed page and its chart.

The chart has lines if one thing was varied, and is a heat map if two were.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import MEASURES, Measure
from bluffsim.analyses.execution.sweep import ResumableSweep
from bluffsim.analyses.stats.intervals import Estimate, margin
from bluffsim.analyses.sweep import Sweep
from bluffsim.analyses.sweep_axes import Axis
from bluffsim.analyses.sweep_grid import Point
from bluffsim.reports.common import page_parts, phrases
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import charts, heat_maps, numbers
from bluffsim.reports.render.numbers import figure_and_interval, with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.reports.results.loaded import SavedResult
from bluffsim.reports.storage import pages, result_file
from bluffsim.reports.storage.checkpoints import sweep_checkpoint
from bluffsim.sim.util.text import counted, join_words
from bluffsim.strategies.learned.player import identities

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ROTATING = "The players sit in the order given, and take turns to start. A per-seat setting stays with its player."
_MAX_MARKED = 40  # points on a line beyond which markers would overlap
_MAX_WRITTEN = 15  # cells on a side beyond which figures would not fit
_HEADINGS = {
    "skill": "expert gains",
    "bluffing": "bluffing gains",
    "calling": "calling gains",
    "lead_changes": "changes of leader",
    "comebacks": "half-time leader loses",
}


class SweepResult(Result):
    """The balance measures at each point of a sweep, where a point is one combination of the varied values.

    `table` has a row for each point and measure. Rates are fractions, and the `low` and `high` columns bound 95%
    confidence intervals.
    """

    _command = "sweep"

    def __init__(self, sweep: Sweep, measure: str, checkpoint: dict[str, Any]) -> None:
        super().__init__(sweep.first.run.setup.to_dict() | {"assumptions": sweep.assumptions}, sweep.warnings)
        self._sweep, self._measure = sweep, measure
        self.games: int = sweep.games
        self.partial: bool = False
        self.table: pd.DataFrame = sweep.table
        self._keep_as_json(
            vary=sweep.vary,
            line_up=[bot.label for bot in sweep.first.bots],
            tolerance=sweep.tolerance,
            pace=sweep.first.pace,
            rotate_dealer=sweep.first.rotate_dealer,
            checkpoint=checkpoint,
        )

    def to_frame(self) -> pd.DataFrame:
        sweep = self._sweep
        about = {"games": sweep.games, **page_parts.provenance(sweep.first.run.setup)}
        about["assumptions"] = " ".join(self.assumptions)
        return self.table.assign(**{key: value for key, value in about.items() if key not in self.table})

    def _page(self) -> Page:
        sweep = self._sweep
        first, varied = sweep.first, join_words(axis.name for axis in sweep.axes)
        note = (
            "Seat advantage is the best seat's win rate minus the worst's, and fair means that it is at most "
            f"{phrases.tolerance(sweep.tolerance)}. Minutes are at {first.pace:g} seconds a turn. Gains are in "
            "percentage points of win rate: what an expert gains among casual players, and what a player would lose "
            "by never bluffing or never calling. Verdicts are corrected for the number of values tried, so one can be "
            "undecided even though its interval excludes the limit."
        )
        players = (
            line for point, case in sweep.cases.items() for line in identities(case.bots, f" at {sweep.where(point)}")
        )
        footnotes = dict.fromkeys([note, *players, *sweep.assumptions, *page_parts.footnotes(first.run.setup)])
        return [
            Paragraph(f"{first.ruleset.name} by {varied}: {_about(sweep)}", "heading"),
            Paragraph(f"The rules in the first row: {first.ruleset.rules.sentence()}"),
            *paragraphs([*page_parts.who_plays_what(first.bots), *([ROTATING] if first.rotate_dealer else [])]),
            *paragraphs(self.warnings, "warning"),
            Paragraph(f"{_finding(sweep, self._measure)}."),
            *_grids(sweep),
            *paragraphs(footnotes, "note"),
        ]

    def _draw(self) -> Figure:
        sweep, measure = self._sweep, self._measure
        figure = _draw_lines(sweep, measure) if len(sweep.axes) == 1 else _draw_grid(sweep, measure)
        charts.title(figure, _finding(sweep, measure), int(figure.get_figwidth() * 9.5))
        notes = [*page_parts.who_plays_what(sweep.first.bots), *sweep.assumptions]
        charts.caption(figure, f"{sweep.first.ruleset.name}: {_about(sweep)}. Intervals are 95%.", *notes)
        return figure


def result_so_far(work: ResumableSweep, measure: str) -> Result | None:
    """Return the result of a sweep in progress, or None if it has nothing to save yet.

    Until every point is finished, it is a `SavedResult` that shows the finished points and holds the checkpoint.
    """
    if (finished := work.so_far()) is None:
        return None
    planned, checkpoint = work.sweep, sweep_checkpoint(work.checkpoint)
    if len(finished.cases) == len(planned.cases):
        return SweepResult(finished, measure, checkpoint)
    warning = f"This result is partial: {len(finished.cases):,} of {len(planned.cases):,} points have all their games."
    keys = work.plan.setup.to_dict()
    keys |= {"rotate_dealer": planned.first.rotate_dealer}
    keys |= {"vary": planned.vary, "games": planned.games, "table": [], "checkpoint": checkpoint}
    page, frame, warnings = [], pd.DataFrame(), []
    if finished.cases:
        result = SweepResult(finished, measure, checkpoint)
        keys, page, frame, warnings = result.to_dict(), list(result._page()), result.to_frame(), result.warnings
    page.insert(1, Paragraph(warning, "warning"))
    keys |= {"command": "sweep", "partial": True, "warnings": [warning, *warnings]}
    keys["shown"] = pages.as_data(page, frame.assign(partial=True))
    return SavedResult(result_file.with_checksum(keys))


def _about(sweep: Sweep) -> str:
    return f"{counted(sweep.games, 'game')} a point, {phrases.table_of(sweep.first.bots)}, seed {sweep.first.seed}"


def _lookup_measure(sweep: Sweep, measure: str) -> Measure:
    if measure == "win_rate":
        return Measure(f"win rate of {sweep.subject}", "%", lambda case: case.chances[sweep.subject])
    return MEASURES[measure]


def _finding(sweep: Sweep, measure: str) -> str:
    if not all(case.is_trusted for case in sweep.cases.values()):
        return page_parts.NO_VERDICT
    (label, unit, _), estimates = _lookup_measure(sweep, measure), sweep.comparable(measure)

    def at(point: Point) -> str:
        figure, _ = figure_and_interval(estimates[point], unit)
        return f"{figure} at {sweep.where(point)}" if unit in ("", "%") else f"{figure} {unit} at {sweep.where(point)}"

    if not estimates:
        finding = f"The {label} could not be measured at any point"
    elif len(estimates) == 1:
        finding = f"The {label} is {at(*estimates)}"
    elif ends := sweep.clear_ends(measure):
        finding = f"The {label} runs from {at(ends[0])} to {at(ends[1])}"
    else:
        finding = f"These games show no clear change in the {label}"
    stalled = sum(case.seldom_won for case in sweep.cases.values())
    return f"{finding}. At {counted(stalled, 'point')} most games have no winner" if stalled else finding


def _grids(sweep: Sweep) -> list[Grid]:
    names, seats = [axis.name for axis in sweep.axes], max(case.players for case in sweep.cases.values())
    draws, players = any(case.run.drawn for case in sweep.cases.values()), sweep.players

    def grid(headings: Iterable[str], cells: Callable[[Case], Iterable[str]], text_columns: int = 0) -> Grid:
        rows = [[*map(str, point), *cells(case)] for point, case in sweep.cases.items()]
        return Grid([*names, *headings], rows, len(names) + text_columns)

    def by_seat(case: Case) -> list[str]:
        drawn = [with_interval(case.run.drawn_share)] if draws else []
        return [*map(with_interval, measures.seat_chances(case)), *[""] * (seats - case.players), *drawn]

    def by_player(case: Case) -> list[str]:
        chances = case.chances
        return [with_interval(chances[name]) if name in chances else "" for name in players]

    grids = [
        grid([*(f"seat {seat + 1}" for seat in range(seats)), *(["drawn"] if draws else [])], by_seat),
        grid(["verdict", "seat advantage", "unfinished", "median turns", "90% within", "median minutes"], _verdict, 1),
        grid(_HEADINGS.values(), _other_measures),
    ]
    return [grid(players, by_player), *grids] if len(players) > 1 else grids


def _verdict(case: Case) -> list[str]:
    median, (unfinished, _) = case.turns(50), figure_and_interval(case.run.unfinished_share, "%")
    lengths = [f"{median.value:,}", f"{case.turns(90).value:,}", numbers.number(case.minutes(median).value)]
    return [case.verdict if case.is_trusted else "none", numbers.in_cell(case.lead, "points"), unfinished, *lengths]


def _other_measures(case: Case) -> list[str]:
    figures = measures.figures(case)
    return [
        numbers.in_cell(estimate, MEASURES[name].unit) if (estimate := figures[name]) else phrases.unmeasured(name)
        for name in _HEADINGS
    ]


def _axis_label(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def _draw_lines(sweep: Sweep, measure: str) -> Figure:
    figure, (axis,), cases = charts.figure(10, 4.4), sweep.axes, list(sweep.cases.values())
    chosen, wins = figure.subplots(1, 2)
    label, unit, _ = _lookup_measure(sweep, measure)
    _draw_line(chosen, axis, list(sweep.estimates(measure).values()), unit, 0)
    chosen.set_ylabel(charts.label(_axis_label(label, unit), 40))
    if measure == "seat_lead":
        chosen.axhline(sweep.tolerance * 100, label="tolerance", **charts.REFERENCE)
        chosen.set_ylim(bottom=0)
        chosen.legend()
    series: dict[str, list[Estimate | None]]
    mirrored = measure == "win_rate" and len(sweep.players) == 2  # the first panel already shows both
    if len(sweep.players) > 1 and not mirrored:
        series = {name: [case.chances.get(name) for case in cases] for name in sweep.players}
    else:
        series = measures.chances_by_seat(cases)
    if any(case.run.drawn for case in cases):
        series["drawn"] = [case.run.drawn_share for case in cases]
    handles = [_draw_line(wins, axis, line, "%", index) for index, line in enumerate(series.values())]
    wins.legend(handles, [charts.label(name, 20) for name in series], loc="center left", bbox_to_anchor=(1, 0.5))
    wins.set_ylabel("games won per seat (%)")
    return figure


def _draw_line(axes: Axes, axis: Axis, line: Sequence[Estimate | None], unit: str, index: int) -> object:
    x = np.array(axis.values if axis.numeric else range(len(axis.values)), float)
    order = np.argsort(x)
    values, errors = charts.with_errors([line[i] for i in order], numbers.scale(unit))
    style = charts.series_style(index) | ({"capsize": 2} if len(x) <= _MAX_MARKED else {"marker": ""})
    handle = axes.errorbar(x[order], values, errors, markersize=5, linestyle="-" if axis.numeric else ":", **style)
    if not axis.numeric:
        names = [charts.label(value, 24) for value in axis.values]
        crowded = len("".join(names)) > 30
        axes.set_xticks(x, names, rotation=35 if crowded else 0, ha="right" if crowded else "center")
        axes.set_xlim(-0.5, len(x) - 0.5)
    elif all(isinstance(value, int) for value in axis.values):
        charts.whole_ticks(axes.xaxis)
    axes.set_xlabel(charts.label(axis.name, 40))
    axes.grid(axis="y", alpha=0.25)
    return handle


def _draw_grid(sweep: Sweep, measure: str) -> Figure:
    (down, across), (label, unit, _), estimates = sweep.axes, _lookup_measure(sweep, measure), sweep.comparable(measure)
    rows, columns, scale = len(down.values), len(across.values), numbers.scale(unit)
    figure = charts.figure(min(max(3 + 0.85 * columns, 7), 16), min(max(2.2 + 0.5 * rows, 3.8), 10))
    axes = figure.subplots()
    values, _ = charts.with_errors(map(estimates.get, sweep.cases), scale)
    image = heat_maps.heat_map(axes, down.values, across.values, values.reshape(rows, columns), cmap="cividis")
    key = _axis_label(label, unit)
    if max(rows, columns) <= _MAX_WRITTEN:
        for index, (point, case) in enumerate(sweep.cases.items()):
            missing = ("–", case.unwon[0]) if point in sweep.set_aside(measure) else (phrases.unmeasured(measure), "")
            cell = figure_and_interval(estimates[point], unit) if point in estimates else missing
            heat_maps.write_cell(image, *divmod(index, columns), *cell)
    elif estimates:
        widest = scale * max(map(margin, estimates.values()))
        key += f", each within {numbers.at_most(widest)}" if np.isfinite(widest) else ", from too few games"
    figure.colorbar(image, label=charts.label(key, 32))
    axes.set_ylabel(charts.label(down.name, 30))
    axes.set_xlabel(charts.label(across.name, 50))
    return figure
