"""The chart of a solution: a grid of chances for each kind of choice."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bluffsim.analyses.solve import Solution, choices
from bluffsim.reports import charts
from bluffsim.reports.solve import finding
from bluffsim.sim.engine.solver import Advice
from bluffsim.sim.rules.variants import Ruleset

_MOST_LABELLED = 20  # columns


def draw(solution: Solution) -> Figure:
    chooser = "the policy makes each choice against itself"
    return draw_advice(solution.solved.advice, solution.ruleset, finding(solution), chooser)


def draw_advice(advice: Advice, ruleset: Ruleset, title: str, chooser: str) -> Figure:
    table = choices(advice)
    topics = [(str(topic), _grid(cases)) for topic, cases in table.groupby("topic", sort=False)]
    heights = [len(grid) + 1.0 for _, grid in topics]
    figure = Figure(figsize=(9, 1 + 0.26 * sum(heights) + 0.55 * len(topics)))
    panels = figure.subplots(len(topics), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (topic, grid) in zip(panels, topics, strict=True):
        _shade(axes, grid)
        axes.set_title(charts.label(topic))
    figure.suptitle(charts.label(title), x=0.01, ha="left", fontweight="bold")
    about = f"{ruleset.name}: how often {chooser}. {ruleset.rules.sentence()}"
    charts.caption(figure, about, *ruleset.rules.assumptions())
    return figure


def _grid(cases: pd.DataFrame) -> pd.DataFrame:
    grid = cases.pivot(index="when", columns="choice", values="chance")
    return grid.reindex(index=cases["when"].unique(), columns=cases["choice"].unique())


def _shade(axes: Axes, grid: pd.DataFrame) -> None:
    chances = grid.to_numpy()
    axes.imshow(chances, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(
        range(grid.shape[1]),
        [charts.label(name, 80 // grid.shape[1] + 2) for name in grid.columns],
        fontsize=9 if grid.shape[1] <= _MOST_LABELLED else 6,
    )
    axes.set_yticks(range(grid.shape[0]), map(charts.label, grid.index), fontsize=9)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for row, column in np.argwhere((chances >= 0.005) & (grid.shape[1] <= _MOST_LABELLED)):
        chance = chances[row, column]
        axes.text(
            column,
            row,
            f"{chance:.0%}",
            ha="center",
            va="center",
            fontsize=8,
            color="white" if chance > 0.6 else "black",
        )
