"""The report's charts. They are narrow, so that a phone can read them, and each title states the finding."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.case import LADDER, Case
from bluffsim.analyses.balance.plan import Section
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.balance import fairness, findings, phrases
from bluffsim.reports.render import charts, heat
from bluffsim.reports.render.numbers import figure_and_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

    Canvas = Figure | SubFigure

WIDTH = 4.9  # inches
_FAIR_TO_UNFAIR = ["#5BA7D6", "#FBF7EF", "#B84A00"]
_MARKS = {"fair": "✓", "unfair": "✗", "undecided": "?"}
_NAME_WIDTH = 18


def _names(section: Section) -> list[str]:
    """A long one gets spaces, so that it wraps at its joints."""
    names = [candidate.name for candidate in section.candidates]
    return [re.sub(r"[:,+](?! )", r"\g<0> ", name) if len(name) > _NAME_WIDTH else name for name in names]


def _height(section: Section, row: float) -> float:
    lines = max(charts.label(name, _NAME_WIDTH).count("\n") + 1 for name in _names(section))
    return 2.1 + 0.15 * len(section.assumptions) + max(len(section.candidates), 2) * max(row, 0.17 * lines + 0.1)


def _map_width(section: Section) -> float:
    return WIDTH + max(len(section.counts) - 5, 0) * 0.65


def _frame(canvas: Canvas, section: Section, title: str, about: str) -> Axes:
    canvas.set_label(title)  # the page gives it to those who cannot see the picture
    charts.title(canvas, title, 44, size=11)
    partial = " (partial)" if section.partial else ""
    charts.caption(canvas, f"{section.game.title}{partial}, {about}.", *section.assumptions)
    return canvas.subplots()


def _about(section: Section) -> str:
    if section.mixed:
        return phrases.table_of(section.bots, section.focus)
    return f"{phrases.focus_counts(section)} {phrases.table_of(section.bots)}"


def _rows(axes: Axes, section: Section, label: str) -> None:
    count = len(section.candidates)
    axes.set_yticks(range(count), [charts.label(name, _NAME_WIDTH) for name in _names(section)])
    axes.set_ylim(count - 0.5, -0.5)
    for row in range(0, count, 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#F4F4F2", linewidth=0, zorder=0)
    if np.ptp(axes.get_xlim()) < 1e-6:  # nothing was drawn
        axes.set_xlim(0, 10)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=6)
    axes.set_axisbelow(True)
    axes.grid(axis="x", color="#DDDDDD", linewidth=0.6)
    axes.set_xlabel(charts.label(label, 40), fontsize=9)


def _legend(axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    labels = [charts.label(name, 20) for name in names]
    columns = max(min(len(labels), 50 // (max(map(len, labels)) + 4)), 1)
    style: dict[str, Any] = {"fontsize": 9, "handletextpad": 0.3, "columnspacing": 0.9, "handlelength": 1.2}
    axes.legend(handles, labels, loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, borderaxespad=0.1, **style)


def _dots(axes: Axes, series: Mapping[str, Sequence[Estimate | None]]) -> None:
    """In points or per cent, with intervals."""
    handles = []
    for place, estimates in enumerate(series.values()):
        values, errors = charts.with_errors(estimates, 100)
        rows = np.arange(len(estimates)) + (place - (len(series) - 1) / 2) * min(0.25, 0.75 / len(series))
        style = charts.series_style(place)
        handles.append(axes.errorbar(values, rows, xerr=errors, linestyle="none", markersize=4.5, **style)[0])
    _legend(axes, handles, list(series))


def _mark(axes: Axes, at: float) -> None:
    axes.axvline(at, zorder=1, **charts.REFERENCE)


def _mark_even_shares(axes: Axes, cases: Sequence[Case]) -> None:
    """In each row, since drawn games are nobody's."""
    for row, case in enumerate(cases):
        share = 100 * (1 - case.run.drawn_share.value) / case.players
        axes.plot([share, share], [row - 0.5, row + 0.5], zorder=1, **charts.REFERENCE)


def fairness_map(canvas: Canvas, section: Section, tolerance: float) -> None:
    about = f"{phrases.table_of(section.bots)}. ✓ fair, ✗ unfair, ? undecided; tolerance {phrases.tolerance(tolerance)}"
    axes = _frame(canvas, section, fairness.overall(section), about)
    grid = [[candidate.cases.get(count) for count in section.counts] for candidate in section.candidates]
    leads = np.array([[c.lead.value if c and c.verdict in _MARKS else np.nan for c in row] for row in grid])
    scale = heat.diverging(_FAIR_TO_UNFAIR, 0, tolerance, 4 * tolerance)
    image = heat.heat_map(axes, _names(section), section.counts, leads, **scale)
    for row, cases in enumerate(grid):
        for column, case in enumerate(cases):
            if case and case.verdict in _MARKS:
                lead, interval = figure_and_interval(case.lead, "points")
                heat.write_cell(image, row, column, f"{_MARKS[case.verdict]} {lead}", interval)
            elif case:
                outcome, share = case.unwon
                heat.write_cell(image, row, column, f"{share.value:.0%}", outcome)
    axes.set_xlabel("number of players", fontsize=9)
    axes.set_title("best seat’s lead over the worst, in points", fontsize=9, fontweight="normal", loc="right")


def _seats(canvas: Canvas, section: Section, tolerance: float) -> None:
    axes = _frame(canvas, section, fairness.seats(section).headline, f"{_about(section)}. Dashed: an even share")
    cases = [candidate.focus for candidate in section.candidates]
    _dots(axes, measures.chances_by_seat(cases))
    _mark_even_shares(axes, cases)
    _rows(axes, section, "games won (%)")


def _levels(canvas: Canvas, section: Section, tolerance: float) -> None:
    turned = [each.name for each in section.candidates if any(check.kind == "skill" for check in each.flips)]
    title = f"Skill flips the verdict on {phrases.named(section, turned)}" if turned else "Skill flipped no verdict"
    axes = _frame(canvas, section, title, f"{phrases.focus(section)}. Dashed: the tolerance")
    cases = [{check.label: check.case for check in candidate.checks} for candidate in section.candidates]
    _dots(axes, {at: [each[at].lead if each[at].verdict in _MARKS else None for each in cases] for at in LADDER})
    _mark(axes, tolerance * 100)
    axes.set_xlim(left=0)
    _rows(axes, section, "best seat’s lead over the worst (points)")


def _chances(canvas: Canvas, section: Section, tolerance: float) -> None:
    finding, chances = findings.kindness(section), [candidate.focus.chances for candidate in section.candidates]
    assert finding is not None
    axes = _frame(canvas, section, finding.headline, f"{phrases.focus(section)}. Dashed: an even share")
    _dots(axes, {label: [each[label] for each in chances] for label in chances[0]})
    _mark_even_shares(axes, [candidate.focus for candidate in section.candidates])
    axes.set_xlim(left=0)
    _rows(axes, section, "each player’s chance of winning (%)")


def _length(canvas: Canvas, section: Section, tolerance: float) -> None:
    cases, printed = [candidate.focus for candidate in section.candidates], section.game.printed_minutes
    shaded = ". Shaded: the printed time" if printed else ""
    about = f"{_about(section)}, {cases[0].pace:g} seconds a turn{shaded}"
    axes = _frame(canvas, section, findings.length(section).headline, about)
    bars = []
    for share, colour in ((90, "#A9D3EC"), (50, charts.BLUE)):
        # A length that stands at the cap would dwarf the rest.
        lengths = [None if case.run.cut_off(share) else case.minutes(case.turns(share)) for case in cases]
        bars.append(_bars(axes, lengths, colour))
    for row, case in enumerate(cases):
        if case.run.cut_off(90):
            _note(axes, row, f"{case.run.unfinished_share.value:.0%} unfinished")
    if printed:
        axes.axvspan(*printed, color=charts.ORANGE, alpha=0.16, linewidth=0, zorder=1)
    _legend(axes, bars[::-1], ["half of games", "nine in ten"])
    axes.set_xlim(left=0)
    _rows(axes, section, "minutes")


def _note(axes: Axes, row: int, text: str) -> None:
    place = axes.get_yaxis_transform()
    axes.text(0.98, row, text, transform=place, ha="right", va="center", fontsize=8.5, color=charts.GREY, zorder=3)


def _bars(axes: Axes, estimates: Sequence[Estimate | None], colour: str, scale: int = 1) -> object:
    """It gives one of them, for a legend."""
    values, errors = charts.with_errors(estimates, scale)
    return axes.barh(range(len(values)), values, 0.55, xerr=errors, color=colour, zorder=2, error_kw={"lw": 1})[0]


def _point_bars(axes: Axes, estimates: Sequence[Estimate | None], colour: str) -> None:
    _bars(axes, estimates, colour, 100)
    axes.axvline(0, color="#222222", linewidth=0.8)
    for row, estimate in enumerate(estimates):
        if estimate is None:
            _note(axes, row, "untested")


def _skill(canvas: Canvas, section: Section, tolerance: float) -> None:
    axes = _frame(
        canvas, section, findings.skill(section).headline, f"{phrases.focus(section)}: one expert, the rest casual"
    )
    _point_bars(axes, [candidate.focus.swap("skill").gain for candidate in section.candidates], charts.GREEN)
    _rows(axes, section, "an expert’s gain in win chance (points)")


def _worth(name: str, colour: str, label: str) -> Callable[[Canvas, Section, float], None]:
    def draw(canvas: Canvas, section: Section, tolerance: float) -> None:
        axes = _frame(canvas, section, findings.worth(section, name).headline, _about(section))
        _point_bars(axes, [measures.worth(candidate.focus, name) for candidate in section.candidates], colour)
        _rows(axes, section, label)

    return draw


# Each chart's painter, and the inches that it needs for a variant.
CHARTS: dict[str, tuple[Callable[[Canvas, Section, float], None], float]] = {
    "chances": (_chances, 0.42),
    "fairness": (fairness_map, 0.42),
    "seats": (_seats, 0.42),
    "checks": (_levels, 0.34),
    "length": (_length, 0.28),
    "skill": (_skill, 0.28),
    "bluffing": (_worth("bluffing", charts.PURPLE, "points lost by never lying by choice"), 0.28),
    "calling": (_worth("calling", charts.ORANGE, "points lost by never calling"), 0.28),
}


def draw(name: str, section: Section, tolerance: float) -> Figure:
    """Call it within `charts.styled()`."""
    painter, row = CHARTS[name]
    figure = charts.figure(_map_width(section) if name == "fairness" else WIDTH, _height(section, row))
    painter(figure, section, tolerance)
    return figure


def overview(sections: Sequence[Section], tolerance: float) -> Figure:
    """Each game's heat map, side by side."""
    width, height = max(map(_map_width, sections)), max(_height(section, 0.42) for section in sections)
    figure = charts.figure(width * len(sections), height)
    for canvas, section in zip(figure.subfigures(1, len(sections), squeeze=False)[0], sections, strict=True):
        fairness_map(canvas, section, tolerance)
    return figure
