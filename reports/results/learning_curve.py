"""Draws the chart of `learn`: the player's strength as it trained, and the two figures by which it stops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.training.evaluation import CurvePoint
from bluffsim.analyses.training.practice import Stage
from bluffsim.reports.render import charts
from bluffsim.strategies.learned.evidence import MAX_IMPROVEMENT

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def learning_curve(curve: Sequence[CurvePoint], stages: Sequence[Stage], fair_share: float, finding: str) -> Figure:
    heights = [2, 1, 1] if any(stage.improvement for stage in stages) else [1]
    figure = charts.figure(7.5, 2.9 + 1.5 * len(heights))
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
    strength, *others = panels.ravel()
    charts.title(figure, finding, 70)
    _draw_strength(strength, curve, fair_share)
    if others:
        _draw_stages(others[0], others[1], stages)
    panels[-1, 0].set_xlabel("training games")
    charts.thousands_ticks(strength.xaxis)
    return figure


def _draw_strength(axes: Axes, curve: Sequence[CurvePoint], fair_share: float) -> None:
    other = curve[0].opponent if curve else ""
    _line(axes, {point.games: point.alone for point in curve}, f"the player, alone against {other}", 0)
    _line(axes, {point.games: point.opponent_alone for point in curve}, f"{other}, alone against the player", 1)
    axes.axhline(fair_share, label="a fair share", **charts.REFERENCE)
    axes.set(ylabel="games won", ylim=(0, None))
    charts.percent_ticks(axes.yaxis)
    axes.legend()


def _draw_stages(gains: Axes, seats: Axes, stages: Sequence[Stage]) -> None:
    _line(gains, {stage.games: stage.improvement for stage in stages}, "", 2, scale=100)
    gains.axhline(100 * MAX_IMPROVEMENT, **charts.REFERENCE)
    gains.set(ylabel="points", ylim=(min(gains.get_ylim()[0], 0), None))
    gains.set_title(
        "Its gain over itself with half the practice (above the line: still improving)", loc="left", size=10
    )
    _line(seats, {stage.games: stage.seat_advantage for stage in stages}, "", 3, scale=100)
    seats.set(ylabel="points", ylim=(0, 1.15 * seats.get_ylim()[1]))
    seats.set_title("Seat advantage: the best seat's win rate minus the worst's", loc="left", size=10)


def _line(axes: Axes, by_games: dict[int, Estimate | None], name: str, style: int, scale: int = 1) -> None:
    if known := {games: estimate for games, estimate in by_games.items() if estimate}:
        values, errors = charts.with_errors(known.values(), scale)
        axes.errorbar(
            list(known), values, errors, label=charts.label(name, 50), capsize=2, **charts.series_style(style)
        )
