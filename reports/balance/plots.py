"""Draws the report's charts, for its page and for `ReportResult.chart`.

They are narrow enough to read on a phone, and each title states the finding.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bluffsim.analyses.balance import measures
from bluffsim.analyses.balance.candidate import LEVELS, PRACTICE, Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.balance.game_report import GameReport
from bluffsim.reports.balance.page_tables import skill_gains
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
_LEVELS_ROW = 0.34


def _names(section: Section) -> list[str]:
    """Return the variants' names, with spaces after the separators of a long one so that it can wrap there."""
    names = [candidate.name for candidate in section.candidates]
    return [re.sub(r"[:,+](?! )", r"\g<0> ", name) if len(name) > _NAME_WIDTH else name for name in names]


def _height(section: Section, row: float) -> float:
    lines = max(charts.label(name, _NAME_WIDTH).count("\n") + 1 for name in _names(section))
    return 2.3 + 0.2 * len(section.assumptions) + max(len(section.candidates), 2) * max(row, 0.17 * lines + 0.1)


def _map_width(section: Section) -> float:
    return WIDTH + max(len(section.counts) - 5, 0) * 0.65


def _frame(canvas: Canvas, section: Section, title: str, about: str) -> Axes:
    """Give a canvas its title and caption, and return its axes."""
    canvas.set_label(title)  # the page uses it as the picture's alt text
    charts.title(canvas, title, 44, size=11)
    partial = " (partial)" if section.partial else ""
    charts.caption(canvas, f"{section.title}{partial}, {about}.", *who_plays_what(section.bots), *section.assumptions)
    return canvas.subplots()


def _about(section: Section) -> str:
    if section.mixed:
        return phrases.table_of(section.bots, section.focus)
    return f"{phrases.focus_counts(section)} {phrases.table_of(section.bots)}"


def _rows(axes: Axes, section: Section, label: str) -> None:
    """Format axes that have one shaded or plain row for each variant, with `label` on the horizontal axis."""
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
    """Plot several series of fractions as percentages, with their intervals and a row for each variant."""
    handles = []
    for index, estimates in enumerate(series.values()):
        values, errors = charts.with_errors(estimates, 100)
        rows = np.arange(len(estimates)) + (index - (len(series) - 1) / 2) * min(0.25, 0.75 / len(series))
        style = charts.series_style(index)
        handles.append(axes.errorbar(values, rows, xerr=errors, linestyle="none", markersize=4.5, **style)[0])
    _legend(axes, handles, list(series))


def _mark_even_shares(axes: Axes, cases: Sequence[Case]) -> None:
    """Mark the even share in each row. It differs between rows, since a game may have no winner or several."""
    for row, case in enumerate(cases):
        share = 100 * case.run.fair_share
        axes.plot([share, share], [row - 0.5, row + 0.5], zorder=1, **charts.REFERENCE)


def _overall(section: Section) -> str:
    counts, among = Counter(case.verdict for case in section.headline), f"Among {phrases.table_of(section.bots)}"
    (verdict, top_count), *others = counts.most_common()
    if not others:
        tables = {1: "the table is", 2: "both tables are"}.get(top_count, f"all {top_count} tables are")
        return f"{among}, {tables} {verdict}"
    parts = [
        f"{top_count} {'is' if top_count == 1 else 'are'} {verdict}",
        *(f"{count} {other}" for other, count in others),
    ]
    return f"{among}, of {counts.total()} tables {join_words(parts)}"


def fairness_map(canvas: Canvas, game_report: GameReport) -> None:
    """Draw a heat map of the seat advantage for each variant and number of players."""
    section, tolerance = game_report.section, game_report.tolerance
    about = f"{phrases.table_of(section.bots)}. ✓ fair, ✗ unfair, ? undecided; tolerance {phrases.tolerance(tolerance)}"
    title = game_report.title("no verdict") if "no verdict" in game_report.findings else _overall(section)
    axes = _frame(canvas, section, title, about)
    grid = [[candidate.cases.get(count) for count in section.counts] for candidate in section.candidates]
    advantages = np.array([[c.judged_lead.value if c and c.verdict in _MARKS else np.nan for c in row] for row in grid])
    scale = heat_maps.diverging(_FAIR_TO_UNFAIR, 0, tolerance, 4 * tolerance)
    image = heat_maps.heat_map(axes, _names(section), section.counts, advantages, **scale)
    for row, cases in enumerate(grid):
        for column, case in enumerate(cases):
            if case and case.verdict in _MARKS:
                advantage, interval = figure_and_interval(case.judged_lead, "points")
                heat_maps.write_cell(image, row, column, f"{_MARKS[case.verdict]} {advantage}", interval)
            elif case:
                outcome, share = case.unwon
                heat_maps.write_cell(image, row, column, f"{share.value:.0%}", outcome)
    axes.set_xlabel("number of players", fontsize=9)
    where = "in first or last place" if section.judges_last else "over the worst"
    axes.set_title(f"best seat’s lead {where}, in points", fontsize=9, fontweight="normal", loc="right")


def _seats(canvas: Canvas, game_report: GameReport) -> None:
    section = game_report.section
    axes = _frame(canvas, section, game_report.title("seats"), f"{_about(section)}. Dashed: an even share")
    cases = [candidate.focus for candidate in section.candidates]
    _dots(axes, measures.chances_by_seat(cases))
    _mark_even_shares(axes, cases)
    _rows(axes, section, "games won (%)")


def _levels(canvas: Canvas, game_report: GameReport) -> None:
    """Draw the seat advantage at each skill level, with a line for each variant that is named at its end."""
    section = game_report.section
    about = f"{phrases.focus(section)}, all of one level. Dashed: the tolerance"
    about += ". The lead is in first or last place, whichever is wider" if section.judges_last else ""
    axes = _frame(canvas, section, game_report.title("audience"), about)
    tables = [candidate.levels() for candidate in section.candidates]
    levels = [level for level in LEVELS if any(level in cases for cases in tables)]
    ends = []
    for index, cases in enumerate(tables):
        advantages = [
            cases[level].judged_lead if level in cases and cases[level].verdict in _MARKS else None for level in levels
        ]
        values, errors = charts.with_errors(advantages, 100)
        across = np.arange(len(levels)) + (index - (len(tables) - 1) / 2) * min(0.03, 0.25 / len(tables))
        style, known = charts.series_style(index), ~np.isnan(values)
        axes.errorbar(
            across[known], values[known], errors[:, known], markersize=4, linewidth=1.4, elinewidth=0.7, **style
        )
        if known.any():
            ends.append((values[known][-1], across[known][-1], _names(section)[index], style["color"]))
    axes.axhline(game_report.tolerance * 100, zorder=1, **charts.REFERENCE)
    names = [charts.label(PRACTICE[level], 8) for level in levels] if section.practises else levels
    axes.set_xticks(range(len(levels)), names, fontsize=9)
    axes.set_xlim(-0.25, len(levels) - 0.75)
    axes.set_ylim(bottom=0)
    axes.set_yticks([tick for tick in axes.get_yticks() if tick <= axes.get_ylim()[1]])
    axes.set_ylabel("best seat’s lead (points)", fontsize=9)
    _name_lines(axes, sorted(ends), _height(section, _LEVELS_ROW) - 1.7)


def _name_lines(axes: Axes, ends: Sequence[tuple[float, float, str, str]], inches: float) -> None:
    """Write the lines' names in the margin, in the order of their ends, moved apart where they would overlap."""
    top, labels = axes.get_ylim()[1], [charts.label(name, _NAME_WIDTH) for _, _, name, _ in ends]
    heights = [(label.count("\n") + 1.25) * 0.14 / inches for label in labels]
    positions, floor = [], 0.0
    for index, ((value, *_), height) in enumerate(zip(ends, heights, strict=True)):
        floor = max(floor, min(value / top - height / 2, 1 - sum(heights[index:]))) + height
        positions.append(floor - height / 2)
    for (value, across, _, colour), label, position in zip(ends, labels, positions, strict=True):
        line = {"arrowstyle": "-", "color": colour, "linewidth": 0.6, "linestyle": ":", "relpos": (0, 0.5)}
        axes.annotate(
            label,
            (across, value),
            (1.06, position),
            textcoords="axes fraction",
            va="center",
            fontsize=8.5,
            color=colour,
            arrowprops=line if across > axes.get_xlim()[1] - 1 else None,  # never through a level that it lacks
        )


def _chances(canvas: Canvas, game_report: GameReport) -> None:
    section = game_report.section
    chances = [candidate.focus.chances for candidate in section.candidates]
    axes = _frame(canvas, section, game_report.title("table"), f"{phrases.focus(section)}. Dashed: an even share")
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
    axes = _frame(canvas, section, game_report.title("length"), about)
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
    _legend(axes, bars[::-1], ["half of games", "nine in ten"])
    axes.set_xlim(left=0)
    _rows(axes, section, "minutes")


def _note(axes: Axes, row: int, text: str) -> None:
    transform = axes.get_yaxis_transform()
    axes.text(0.98, row, text, transform=transform, ha="right", va="center", fontsize=8.5, color=charts.GREY, zorder=3)


def _bars(axes: Axes, estimates: Sequence[Estimate | None], colour: str | list[str], scale: int = 1) -> object:
    """Draw horizontal bars with their intervals, and return one of them for a legend."""
    values, errors = charts.with_errors(estimates, scale)
    return axes.barh(range(len(values)), values, 0.55, xerr=errors, color=colour, zorder=2, error_kw={"lw": 1})[0]


def _point_bars(axes: Axes, estimates: Sequence[Estimate | None], colour: str | list[str]) -> None:
    _bars(axes, estimates, colour, 100)
    axes.axvline(0, color="#222222", linewidth=0.8)
    for row, estimate in enumerate(estimates):
        if estimate is None:
            _note(axes, row, "untested")


def _skill(canvas: Canvas, game_report: GameReport) -> None:
    section = game_report.section
    who = "a novice has had a little practice, and a learned player full practice"
    about = f"{phrases.focus(section)}: {who if section.practises else 'one expert, the rest casual'}"
    axes = _frame(canvas, section, game_report.title("skill"), about)
    if section.practises:
        gains = [skill_gains(candidate.focus) for candidate in section.candidates]
        _dots(axes, {pair: [by_pair.get(pair) for by_pair in gains] for pairs in gains for pair in pairs})
        axes.axvline(0, color="#222222", linewidth=0.8)
    else:
        _point_bars(axes, [candidate.focus.skill for candidate in section.candidates], charts.GREEN)
    _rows(axes, section, f"{'one player' if section.practises else 'an expert'}’s gain in win chance (points)")


def _worth(name: str, colour: str, label: str) -> Callable[[Canvas, GameReport], None]:
    def draw(canvas: Canvas, game_report: GameReport) -> None:
        section = game_report.section
        learned = [candidate.trusted_learned for candidate in section.candidates]
        about = f"{phrases.focus_counts(section)} self-play bots" if any(learned) else _about(section)
        if any(learned) and not all(learned):
            about += f". Grey: {phrases.table_of(section.bots)}, where there is none to trust"
        axes = _frame(canvas, section, game_report.title(name), about)
        worths = [
            measures.worth(candidate.trusted_learned or candidate.focus, name) for candidate in section.candidates
        ]
        _point_bars(axes, worths, [colour if case or not any(learned) else "#BBBBBB" for case in learned])
        _rows(axes, section, label)

    return draw


# The function that draws each chart, and the height in inches that it needs for each variant.
CHARTS: dict[str, tuple[Callable[[Canvas, GameReport], None], float]] = {
    "chances": (_chances, 0.42),
    "fairness": (fairness_map, 0.42),
    "seats": (_seats, 0.42),
    "checks": (_levels, _LEVELS_ROW),
    "length": (_length, 0.28),
    "skill": (_skill, 0.34),
    "bluffing": (_worth("bluffing", charts.PURPLE, "points lost by never lying by choice"), 0.28),
    "calling": (_worth("calling", charts.ORANGE, "points lost by never calling"), 0.28),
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
