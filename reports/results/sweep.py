"""Defines the result that `bluffsim.sweep` returns, with its printed page and its chart.

The chart has lines if one thing was varied, and is a heat map if two were.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bluffsim.analyses import sweep_measures
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.measures import Measure
from bluffsim.analyses.execution.sweep import ResumableSweep
from bluffsim.analyses.seat_figures import LAST, MEAN_PLACE, OPTIONS, WIN_RATE, own_measures
from bluffsim.analyses.stats.intervals import Estimate, margin
from bluffsim.analyses.sweep import Sweep
from bluffsim.analyses.sweep_axes import Axis
from bluffsim.analyses.sweep_grid import Point
from bluffsim.analyses.sweep_measures import LAST_LEAD, PERSONAL
from bluffsim.reports.common import page_parts, phrases, seat_tables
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
    OPTIONS: "options in a choice",
}
_PLACE_HEADINGS = {LAST: "How often each is last", MEAN_PLACE: "Mean place"}
_AXIS_LABELS = {WIN_RATE: "games won per seat (%)", LAST: "games in last place per seat (%)", MEAN_PLACE: "mean place"}


class SweepResult(Result):
    """The balance measures at each point of a sweep, where a point is one combination of the varied values.

    `table` has a row for each point and measure. Rates are fractions, and the `low` and `high` columns bound 95%
    confidence intervals.
    """

    _command = "sweep"

    def __init__(self, sweep: Sweep, measure: str | None, checkpoint: dict[str, Any]) -> None:
        super().__init__(sweep.first.run.setup.to_dict() | {"assumptions": sweep.assumptions}, sweep.warnings)
        self._sweep, self._measure = sweep, measure or sweep.most_changed()
        self._findings = dict.fromkeys([self._measure, measure or sweep.usual_measure])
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
        players = (
            line for point, case in sweep.cases.items() for line in identities(case.bots, f" at {sweep.where(point)}")
        )
        footnotes = dict.fromkeys([_note(sweep), *players, *sweep.assumptions, *page_parts.footnotes(first.run.setup)])
        sentences = [*(f"{_finding(sweep, measure)}." for measure in self._findings), *_seldom_won(sweep)]
        return [
            Paragraph(f"{first.ruleset.name} by {varied}: {_about(sweep)}", "heading"),
            Paragraph(f"The rules in the first row: {first.ruleset.rules.sentence()}"),
            *paragraphs([*page_parts.who_plays_what(first.bots), *([ROTATING] if first.rotate_dealer else [])]),
            *paragraphs(self.warnings, "warning"),
            Paragraph(" ".join(dict.fromkeys(sentences))),
            *paragraphs(_teams(sweep)),
            *_grids(sweep),
            *paragraphs(footnotes, "note"),
        ]

    def _draw(self) -> Figure:
        sweep, measure = self._sweep, self._measure
        figure = _draw_lines(sweep, measure) if len(sweep.axes) == 1 else _draw_grid(sweep, measure)
        title = ". ".join([_finding(sweep, measure), *_seldom_won(sweep)]).removesuffix(".")
        charts.title(figure, title, int(figure.get_figwidth() * 9.5))
        notes = [*page_parts.who_plays_what(sweep.first.bots), *sweep.assumptions]
        charts.caption(figure, f"{sweep.first.ruleset.name}: {_about(sweep)}. Intervals are 95%.", *notes)
        return figure


def result_so_far(work: ResumableSweep, measure: str | None) -> Result | None:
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


def _note(sweep: Sweep) -> str:
    last = ", as is the gap in being last where players play for place" if _judges_last(sweep) else ""
    gains = (
        "Gains are in percentage points of win rate: what an expert gains among casual players, and what a player "
        "would lose by never bluffing or never calling. "
    )
    return (
        "Seat advantage is the best seat's win rate minus the worst's, and fair means that it is at most "
        f"{phrases.tolerance(sweep.tolerance)}{last}. Minutes are at {sweep.first.pace:g} seconds a turn. "
        f"{gains if 'skill' in sweep.measure_names else ''}Verdicts are corrected for the number of values tried, so "
        "one can be undecided even though its interval excludes the limit."
    )


def _judges_last(sweep: Sweep) -> bool:
    return any(case.run.judges_last for case in sweep.cases.values())


def _teams(sweep: Sweep) -> list[str]:
    teams = {point: case.run.wins.teams for point, case in sweep.cases.items()}
    if all(sides == sweep.first.run.wins.teams for sides in teams.values()):
        return seat_tables.teams(sweep.first.run.wins.teams)
    return [line for point, sides in teams.items() for line in seat_tables.teams(sides, f" at {sweep.where(point)}")]


def _lookup_measure(sweep: Sweep, measure: str) -> Measure:
    if measure not in PERSONAL:
        return sweep_measures.lookup(measure)
    label, unit = PERSONAL[measure]
    label = f"win rate of {sweep.subject}" if measure == WIN_RATE else f"{label} for {sweep.subject}"
    return Measure(label, unit, lambda case: sweep_measures.by_player(case, measure)[sweep.subject])


def _finding(sweep: Sweep, measure: str) -> str:
    if not all(case.is_trusted for case in sweep.cases.values()):
        return page_parts.NO_VERDICT
    (label, unit, _), estimates = _lookup_measure(sweep, measure), sweep.comparable(measure)
    label = f"share of {label}" if measure in ("unfinished", "drawn") else label

    def at(point: Point) -> str:
        figure, _ = figure_and_interval(estimates[point], unit)
        return f"{figure} at {sweep.where(point)}" if unit in ("", "%") else f"{figure} {unit} at {sweep.where(point)}"

    if not estimates:
        return f"The {label} could not be measured at any point"
    if len(estimates) == 1:
        return f"The {label} is {at(*estimates)}"
    if ends := sweep.clear_ends(measure):
        return f"The {label} runs from {at(ends[0])} to {at(ends[1])}"
    return f"These games show no clear change in the {label}"


def _seldom_won(sweep: Sweep) -> list[str]:
    stalled = sum(case.seldom_won and case.is_trusted for case in sweep.cases.values())
    return [f"At {counted(stalled, 'point')} most games have no winner."] if stalled else []


def _series(sweep: Sweep, figure: str, *, of_players: bool) -> dict[str, list[Estimate | None]]:
    """Return a figure at every point for each player, or else for each seat. It is None where there is none."""
    cases = sweep.cases.values()
    if of_players:
        by_player = [sweep_measures.by_player(case, figure) for case in cases]
        return {name: [point.get(name) for point in by_player] for name in sweep.players}
    by_seat = zip_longest(*(sweep_measures.by_seat(case, figure) for case in cases))
    return {f"seat {seat}": list(line) for seat, line in enumerate(by_seat, 1)}


def _grids(sweep: Sweep) -> Page:
    names, cases = [axis.name for axis in sweep.axes], list(sweep.cases.values())

    def grid(columns: Sequence[tuple[str, Sequence[str]]], text_columns: int = 0) -> Grid:
        rows = [[*map(str, point), *(cells[row] for _, cells in columns)] for row, point in enumerate(sweep.cases)]
        return Grid([*names, *(heading for heading, _ in columns)], rows, len(names) + text_columns)

    def of_each(figure: str, more: Mapping[str, Sequence[Estimate]]) -> list[Grid]:
        """Return a grid of a figure by player, if they differ, and one by seat that has `more` columns."""
        tables = [_series(sweep, figure, of_players=True)] if len(sweep.players) > 1 else []
        tables.append(_series(sweep, figure, of_players=False) | {name: [*line] for name, line in more.items()})
        unit = PERSONAL[figure][1]
        return [
            grid([(who, [with_interval(cell, unit) if cell else "" for cell in line]) for who, line in lines.items()])
            for lines in tables
        ]

    def column(heading: str, name: str) -> tuple[str, list[str]]:
        unit, estimates = sweep_measures.lookup(name).unit, sweep.estimates(name).values()
        return heading, [numbers.in_cell(cell, unit) if cell else phrases.unmeasured(name) for cell in estimates]

    headings = ["verdict", "seat advantage", "unfinished", "median turns", "90% within", "median minutes"]
    verdicts: list[tuple[str, Sequence[str]]] = list(
        zip(headings, zip(*map(_verdict, cases), strict=True), strict=True)
    )
    if _judges_last(sweep):
        verdicts.insert(2, column("gap in being last", LAST_LEAD))
    draws = {"drawn": [case.run.drawn_share for case in cases]} if any(case.run.drawn for case in cases) else {}
    page: list[Grid | Paragraph] = [*of_each(WIN_RATE, draws), grid(verdicts, 1)]
    for group in (_HEADINGS, own_measures(sweep.first.ruleset)):
        if columns := [column(heading, name) for name, heading in group.items() if name in sweep.measure_names]:
            page.append(grid(columns))
    if any(case.run.figures.ranks_losers for case in cases):
        for figure, heading in _PLACE_HEADINGS.items():
            page += [Paragraph(heading, "heading"), *of_each(figure, {})]
    return page


def _verdict(case: Case) -> list[str]:
    median, (unfinished, _) = case.turns(50), figure_and_interval(case.run.unfinished_share, "%")
    lengths = [f"{median.value:,}", f"{case.turns(90).value:,}", numbers.number(case.minutes(median).value)]
    return [case.verdict if case.is_trusted else "none", numbers.in_cell(case.lead, "points"), unfinished, *lengths]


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
    shown = measure if measure in PERSONAL else LAST if measure == LAST_LEAD else WIN_RATE
    mirrored = measure == WIN_RATE and len(sweep.players) == 2  # the first panel already shows both
    series = _series(sweep, shown, of_players=len(sweep.players) > 1 and not mirrored)
    if shown == WIN_RATE and any(case.run.drawn for case in cases):
        series["drawn"] = [case.run.drawn_share for case in cases]
    handles = [_draw_line(wins, axis, line, PERSONAL[shown][1], index) for index, line in enumerate(series.values())]
    wins.legend(handles, [charts.label(name, 20) for name in series], loc="center left", bbox_to_anchor=(1, 0.5))
    wins.set_ylabel(_AXIS_LABELS[shown])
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
