"""Draws the report's charts, for its page and for `ReportResult.chart`.

They are narrow enough to read on a phone. On the page, a finding is the caption of each.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.candidate import LEVELS, Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.evidence.comparison import skill_gains
from bluffsim.analyses.balance.perfect_play import PERFECT
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.balance import names
from bluffsim.reports.balance.game_report import GameReport
from bluffsim.reports.common import phrases
from bluffsim.reports.common.page_parts import who_plays_what
from bluffsim.reports.render import charts, heat_maps
from bluffsim.reports.render.numbers import figure_and_interval
from bluffsim.sim.util.text import join_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

    Canvas = Figure | SubFigure

WIDTH = 4.9  # inches
_FAIR_TO_UNFAIR = ["#5BA7D6", "#FBF7EF", "#B84A00"]
_MARKS = {"fair": "✓", "unfair": "✗", "undecided": "?"}
_NAME_WIDTH = 18
_SHADE = "#F4F4F2"  # of every second row
# Levels of skill darken as they rise, in colours and shapes that no seat has.
_LEVEL_STYLES = {
    level: {"color": colour, "marker": marker}
    for level, colour, marker in [
        ("random", "#9A9A9A", "x"),
        ("novice", "#9467BD", "p"),
        ("casual", "#9A9A9A", "x"),
        ("regular", "#A683CC", "<"),
        ("expert", "#6A3D9A", ">"),
        ("learned", "#2A0A4A", "*"),
        (PERFECT, "#000000", "d"),
    ]
}


def _names(section: Section) -> list[str]:
    """Return the variants' names, with spaces after the separators of a long one so that it can wrap there."""
    shown = [names.short(section, candidate.name) for candidate in section.candidates]
    return [re.sub(r"[:,+](?! )", r"\g<0> ", name) if len(name) > _NAME_WIDTH else name for name in shown]


def _height(section: Section, row: float) -> float:
    lines = max(charts.label(name, _NAME_WIDTH).count("\n") + 1 for name in _names(section))
    return 2.3 + 0.2 * len(section.assumptions) + max(len(section.candidates), 2) * max(row, 0.17 * lines + 0.1)


def _map_width(section: Section) -> float:
    return WIDTH + max(len(section.counts) - 5, 0) * 0.65


def _frame(canvas: Canvas, section: Section, title: str, about: str) -> Axes:
    """Give a canvas its title and caption, and return its axes."""
    canvas.set_label(title)  # the page uses it as the picture's alt text
    charts.title(canvas, title, 44, size=11)
    basis = f"{section.title}{' (partial)' if section.partial else ''}, {about}."
    charts.caption(canvas, basis, *who_plays_what(section.bots), *map(names.for_readers, section.assumptions))
    return canvas.subplots()


def _about(section: Section) -> str:
    return f"{names.focus(section)}, {names.reported(section)}"


def _rows(axes: Axes, section: Section, label: str, rows: Sequence[str] = ()) -> None:
    """Format axes that have a shaded or plain row for each variant, or for each of `rows`. `label` goes below."""
    rows = rows or _names(section)
    count = len(rows)
    axes.set_yticks(range(count), [charts.label(name, _NAME_WIDTH) for name in rows])
    axes.set_ylim(count - 0.5, -0.5)
    for row in range(0, count, 2):
        axes.axhspan(row - 0.5, row + 0.5, color=_SHADE, linewidth=0, zorder=0)
    if np.ptp(axes.get_xlim()) < 1e-6:  # nothing was drawn
        axes.set_xlim(0, 10)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=6)
    axes.set_axisbelow(True)
    axes.grid(axis="x", color="#DDDDDD", linewidth=0.6)
    axes.set_xlabel(charts.label(label, 40), fontsize=9)


def _legend(axes: Axes, handles: Sequence[Any], series: Sequence[str]) -> None:
    labels = [charts.label(name, 20) for name in series]
    columns = max(min(len(labels), 50 // (max(map(len, labels)) + 4)), 1)
    style: dict[str, Any] = {"fontsize": 9, "handletextpad": 0.3, "columnspacing": 0.9, "handlelength": 1.2}
    axes.legend(handles, labels, loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, borderaxespad=0.1, **style)


def _dots(axes: Axes, series: Mapping[str, Sequence[Estimate | None]]) -> None:
    """Plot several series of fractions as percentages, with their intervals and a row for each variant."""
    handles = []
    for index, (name, estimates) in enumerate(series.items()):
        values, errors = charts.with_errors(estimates, 100)
        rows = np.arange(len(estimates)) + (index - (len(series) - 1) / 2) * min(0.25, 0.75 / len(series))
        style = _LEVEL_STYLES[name] if series.keys() <= _LEVEL_STYLES.keys() else charts.series_style(index)
        handles.append(axes.errorbar(values, rows, xerr=errors, linestyle="none", markersize=5.5, **style)[0])
    _legend(axes, handles, list(series))


def _mark_even_shares(axes: Axes, cases: Sequence[Case]) -> None:
    """Mark the even share in each row. It differs between rows, since a game may have no winner or several."""
    for row, case in enumerate(cases):
        share = 100 * case.run.fair_share
        axes.plot([share, share], [row - 0.5, row + 0.5], zorder=1, **charts.REFERENCE)


def fairness_map(canvas: Canvas, game_report: GameReport) -> None:
    """Draw a heat map of the seat advantage for each variant and number of players."""
    section, tolerance = game_report.section, game_report.tolerance
    about = f"{names.reported(section)}. ✓ fair (at most {phrases.tolerance(tolerance)}), ✗\xa0unfair, ?\xa0undecided"
    about += ". The advantage is in first or last place, whichever is wider" if section.judges_last else ""
    axes = _frame(canvas, section, "Seat advantage (points) by number of players", about)
    grid = [[candidate.cases.get(count) for count in section.counts] for candidate in section.candidates]
    advantages = np.array([[c.judged_lead.value if c and c.verdict in _MARKS else np.nan for c in row] for row in grid])
    scale = heat_maps.diverging(_FAIR_TO_UNFAIR, 0, tolerance, 4 * tolerance)
    image = heat_maps.heat_map(axes, _names(section), section.counts, advantages, **scale)
    for row, cases in enumerate(grid):
        for column, case in enumerate(cases):
            if case and case.verdict in _MARKS:
                mark = _MARKS[case.verdict if case.is_trusted else "undecided"]
                advantage, interval = figure_and_interval(case.judged_lead, "points")
                heat_maps.write_cell(image, row, column, f"{mark} {advantage}", interval)
            elif case:
                outcome, share = case.unwon
                heat_maps.write_cell(image, row, column, f"{share.value:.0%}", outcome)
    axes.set_xlabel("number of players", fontsize=9)
    axes.tick_params(axis="x", labeltop=len(grid) > 3)


def _seats(canvas: Canvas, game_report: GameReport) -> None:
    """Draw each seat's wins in each variant. A lone game file gets a row for each level of skill instead."""
    section = game_report.section
    cases, about, rows = [candidate.focus for candidate in section.candidates], _about(section), []
    levels = {level: case for level, case in section.candidates[0].levels().items() if isinstance(case, Case)}
    if section.practises and len(cases) == 1 and cases[0] in levels.values():
        cases, about, rows = list(levels.values()), names.focus(section), [f"{level} bots" for level in levels]
    axes = _frame(canvas, section, "Wins by seat", f"{about}. Dashed: an even share")
    _dots(axes, measures.chances_by_seat(cases))
    _mark_even_shares(axes, cases)
    _rows(axes, section, "games won (%)", rows)


def _levels(canvas: Canvas, game_report: GameReport) -> None:
    """Draw the seat advantage at each level of skill. A variant has no mark for a level that it lacks."""
    section = game_report.section
    about = f"{names.focus(section)}, equally skilled. Left of the dashed line is fair"
    about += ". The advantage is in first or last place, whichever is wider" if section.judges_last else ""
    axes = _frame(canvas, section, "Seat advantage by level of skill", about)
    _by_level(axes, section, LEVELS, lambda case: case.judged_lead if case.verdict in _MARKS else None)
    axes.axvline(game_report.tolerance * 100, zorder=1, **charts.REFERENCE)
    axes.set_xlim(left=0)
    _rows(axes, section, "seat advantage (points)")


def _by_level(axes: Axes, section: Section, levels: Sequence[str], figure: Callable[[Any], Estimate | None]) -> None:
    """Plot a figure for each of these levels that any variant has, and name those that a variant lacks."""
    tables = [candidate.levels() for candidate in section.candidates]
    shown = [level for level in levels if any(level in cases for cases in tables)]
    _dots(axes, {level: [figure(cases[level]) if level in cases else None for cases in tables] for level in shown})
    for row, cases in enumerate(tables):
        if missing := [level for level in shown if level not in cases]:
            _note(axes, row + 0.33, f"{join_words(missing)}: not known")


def _chances(canvas: Canvas, game_report: GameReport) -> None:
    section = game_report.section
    chances = [candidate.focus.chances for candidate in section.candidates]
    axes = _frame(canvas, section, "Wins by player", f"{names.focus(section)}. Dashed: an even share")
    _dots(axes, {label: [by_player.get(label) for by_player in chances] for table in chances for label in table})
    _mark_even_shares(axes, [candidate.focus for candidate in section.candidates])
    axes.set_xlim(left=0)
    _rows(axes, section, "each player’s chance of winning (%)")


def _length(canvas: Canvas, game_report: GameReport) -> None:
    section = game_report.section
    cases = [candidate.focus for candidate in section.candidates]
    wanted = section.first.within or section.game.printed_minutes
    shaded = f". Shaded: the {'chosen' if section.first.within else 'printed'} time" if wanted else ""
    about = f"{_about(section)}, {cases[0].pace:g} seconds a turn{shaded}"
    axes = _frame(canvas, section, "Length of a game", about)
    bars = []
    for share, colour in ((90, "#A9D3EC"), (50, charts.BLUE)):
        # A length that stands at the cap would dwarf the rest.
        lengths = [None if case.run.cut_off(share) else case.minutes(case.turns(share)) for case in cases]
        bars.append(_bars(axes, lengths, colour))
    for row, case in enumerate(cases):
        if case.run.cut_off(90):
            _note(axes, row, f"{case.run.unfinished_share.value:.0%} unfinished")
    if wanted:
        axes.axvspan(*wanted, color=charts.ORANGE, alpha=0.16, linewidth=0, zorder=1)
    _legend(axes, bars[::-1], ["half end by", "nine in ten end by"])
    axes.set_xlim(left=0)
    _rows(axes, section, "minutes")


def _note(axes: Axes, row: float, text: str) -> None:
    style: dict[str, Any] = {"ha": "right", "va": "center", "fontsize": 8, "color": charts.GREY, "zorder": 3}
    backing = {"facecolor": "white" if round(row) % 2 else _SHADE, "linewidth": 0, "pad": 1}  # it hides the grid
    axes.text(0.98, row, text, transform=axes.get_yaxis_transform(), bbox=backing, **style)


def _bars(axes: Axes, estimates: Sequence[Estimate | None], colour: str) -> object:
    """Draw horizontal bars with their intervals, and return one of them for a legend."""
    values, errors = charts.with_errors(estimates)
    return axes.barh(range(len(values)), values, 0.55, xerr=errors, color=colour, zorder=2, error_kw={"lw": 1})[0]


def _skill(canvas: Canvas, game_report: GameReport) -> None:
    section = game_report.section
    axes = _frame(canvas, section, "What a better player gains", f"{names.focus(section)}: one bot among weaker ones")
    gains = [skill_gains(candidate.focus) for candidate in section.candidates]
    _dots(
        axes, {" among ".join(reversed(pair)): [each.get(pair) for each in gains] for pairs in gains for pair in pairs}
    )
    axes.axvline(0, color="#222222", linewidth=0.8)
    _rows(axes, section, "gain in win rate (points)")


def _worth(name: str, canvas: Canvas, game_report: GameReport) -> None:
    section = game_report.section
    axes = _frame(canvas, section, f"What {name} is worth", f"{names.focus(section)}, equally skilled")
    _by_level(axes, section, [level for level in LEVELS if level != PERFECT], partial(measures.worth, name=name))
    axes.axvline(0, color="#222222", linewidth=0.8)
    _rows(axes, section, f"win rate lost without {name} (points)")


# The function that draws each chart, and the height in inches that it needs for each variant.
CHARTS: dict[str, tuple[Callable[[Canvas, GameReport], None], float]] = {
    "chances": (_chances, 0.42),
    "fairness": (fairness_map, 0.42),
    "seats": (_seats, 0.42),
    "checks": (_levels, 0.42),
    "length": (_length, 0.28),
    "skill": (_skill, 0.34),
    **{name: (partial(_worth, name), 0.42) for name in measures.WORTHS},
}


def names_for(section: Section) -> list[str]:
    """Return the names of the charts that this game and these players have."""
    has = {"chances": section.mixed, "skill": any(case.skill_pairs for case in section.headline)}
    has |= {name: section.has(name) for name in measures.WORTHS}
    return [name for name in CHARTS if has.get(name, True)]


def draw(name: str, game_report: GameReport) -> Figure:
    """Return the chart of this name. Call it within `charts.styled()`."""
    (painter, row), section = CHARTS[name], game_report.section
    figure = charts.figure(_map_width(section) if name == "fairness" else WIDTH, _height(section, row))
    painter(figure, game_report)
    return figure


def overview(game_reports: Sequence[GameReport]) -> Figure:
    """Return a figure with each game's fairness heat map, side by side."""
    sections = [game_report.section for game_report in game_reports]
    width, height = max(map(_map_width, sections)), max(_height(section, 0.42) for section in sections)
    figure = charts.figure(width * len(sections), height)
    for canvas, game_report in zip(figure.subfigures(1, len(sections), squeeze=False)[0], game_reports, strict=True):
        fairness_map(canvas, game_report)
    return figure
