"""The chart of a sweep: lines for one thing varied, a heat map for two."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bluffsim.analyses.axes import Axis
from bluffsim.analyses.balance import measures
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.sweep import Sweep
from bluffsim.reports import charts
from bluffsim.reports.balance import words
from bluffsim.reports.charts import heat
from bluffsim.reports.sweep import about, estimates, finding, label_and_unit

_MARKERS = "os^DvP<X>*"
_COLOURS = [colour for colour in charts.COLOURS if colour != charts.YELLOW]  # too faint for a line
_MOST_WRITTEN = 15  # cells a side that have room for their figures


def draw(sweep: Sweep, measure: str) -> Figure:
    figure = _lines(sweep, measure) if len(sweep.axes) == 1 else _grid(sweep, measure)
    title = charts.label(finding(sweep, measure).rstrip("."), int(figure.get_figwidth() * 9.5))
    figure.suptitle(title, x=0.01, ha="left", fontweight="bold", fontsize=12)
    charts.caption(figure, f"{sweep.first.ruleset.name}: {about(sweep)}. Intervals are 95%.", *sweep.assumptions)
    return figure


def _scale(unit: str) -> int:
    return 100 if unit in ("%", "points") else 1


def _lines(sweep: Sweep, measure: str) -> Figure:
    figure, (axis,), cases = Figure(figsize=(10, 4.4)), sweep.axes, list(sweep.cases.values())
    chosen, wins = figure.subplots(1, 2)
    label, unit = label_and_unit(sweep, measure)
    _line(chosen, axis, list(estimates(sweep, measure).values()), _scale(unit), 0)
    chosen.set_ylabel(charts.label(label + f" ({unit})" * bool(unit), 40))
    if measure == "seat_lead":
        chosen.axhline(sweep.tolerance * 100, color=charts.GREY, linestyle="--", linewidth=1, label="tolerance")
        chosen.set_ylim(bottom=0)
        chosen.legend()
    series: dict[str, list[Estimate | None]]
    mirrored = measure == "win_rate" and len(sweep.first.chances) == 2  # the first panel already tells of both
    if len(sweep.first.chances) > 1 and not mirrored:
        series = {name: [case.chances[name] for case in cases] for name in sweep.first.chances}
    else:
        seats = [dict(enumerate(measures.seat_chances(case), 1)) for case in cases]
        series = {f"seat {seat}": [each.get(seat) for each in seats] for seat in max(seats, key=len)}
    handles = [_line(wins, axis, line, 100, place) for place, line in enumerate(series.values())]
    wins.legend(handles, [charts.label(name, 20) for name in series], loc="center left", bbox_to_anchor=(1, 0.5))
    wins.set_ylabel("games won per seat (%)")
    return figure


def _line(axes: Axes, axis: Axis, line: list[Estimate | None], scale: int, place: int) -> mpl.container.Container:
    x = np.array(axis.values if axis.numeric else range(len(axis.values)), float)
    order = np.argsort(x)
    value, low, high = np.array([measures.parts(estimate) for estimate in line], float)[order].T * scale
    drawn = axes.errorbar(
        x[order],
        value,
        np.abs([value - low, high - value]),
        color=_COLOURS[place % len(_COLOURS)],
        marker=_MARKERS[place % len(_MARKERS)] if len(x) <= 40 else "",
        markersize=5,
        capsize=2 * (len(x) <= 40),
        linestyle="-" if axis.numeric else ":",
    )
    if not axis.numeric:
        names = [charts.label(value, 24) for value in axis.values]
        crowded = len("".join(names)) > 30
        axes.set_xticks(x, names, rotation=35 * crowded, ha="right" if crowded else "center")
        axes.set_xlim(-0.5, len(x) - 0.5)
    elif all(isinstance(value, int) for value in axis.values):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_xlabel(charts.label(axis.name, 40))
    axes.grid(axis="y", alpha=0.25)
    return drawn


def _grid(sweep: Sweep, measure: str) -> Figure:
    (down, across), found = sweep.axes, estimates(sweep, measure)
    label, unit = label_and_unit(sweep, measure)
    rows, columns = len(down.values), len(across.values)
    figure = Figure(figsize=(min(max(3 + 0.85 * columns, 7), 16), min(max(2.2 + 0.5 * rows, 3.8), 10)))
    axes = figure.subplots()
    for point, case in sweep.cases.items():
        if measure == "seat_lead" and case.verdict == "mostly unfinished":
            found[point] = None
    values = np.array([measures.parts(each)[0] for each in found.values()]).reshape(rows, columns) * _scale(unit)
    image = heat.heat_map(axes, down.values, across.values, values, mpl.colormaps["cividis"], Normalize())
    written = max(rows, columns) <= _MOST_WRITTEN
    for place, estimate in enumerate(found.values() if written else ()):
        missing = ("–", "unfinished") if measure == "seat_lead" else words.measured(measure, None)
        heat.write_cell(image, *divmod(place, columns), *(words.in_unit(estimate, unit) if estimate else missing))
    widest = max(((each.high - each.low) / 2 * _scale(unit) for each in found.values() if each), default=0)
    margin = f", each within ± {widest:.2g}" * (not written)
    figure.colorbar(image, label=charts.label(label + f" ({unit})" * bool(unit) + margin, 32))
    axes.set_ylabel(charts.label(down.name, 30))
    axes.set_xlabel(charts.label(across.name, 50))
    return figure
