"""Shows a solver's advice as a page and as a chart, for the results of `solve` and of an exact `exploit`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bluffsim.analyses.solve import choices, stages
from bluffsim.reports.render import charts
from bluffsim.reports.render.numbers import percent
from bluffsim.reports.render.page import Grid, Page, paragraphs
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.solver_protocol import Advice

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MIN_NAMED_CHANCE = 0.025
_MAX_LABELLED_COLUMNS = 20


def advice_page(advice: Advice) -> Page:
    """Return the tips, a grid for each kind of choice, and a grid of the game's stages."""
    table = stages(advice)
    holds_chances = [pd.api.types.is_float_dtype(table[column]) for column in table]
    rows = [
        [
            "" if pd.isna(cell) else percent(cell, 0) if is_chance else str(cell)
            for cell, is_chance in zip(row, holds_chances, strict=True)
        ]
        for row in table.itertuples(index=False)
    ]
    grids = [
        Grid(
            [str(topic).lower(), "choose"],
            [[str(when), _describe_mix(options)] for when, options in cases.groupby("when", sort=False)],
            2,
        )
        for topic, cases in choices(advice).groupby("topic", sort=False)
    ]
    return [*paragraphs(advice.tips), *grids, Grid([str(name).replace("_", " ") for name in table], rows, 2)]


def _describe_mix(options: pd.DataFrame) -> str:
    """Return a mixed strategy as text, with the likeliest choice first and the rare ones summed as "others"."""
    likeliest = options.sort_values("chance", ascending=False, kind="stable", key=lambda chance: chance.round(2))
    named = likeliest[likeliest["chance"] >= min(_MIN_NAMED_CHANCE, likeliest["chance"].max())]
    parts = [
        f"{choice} ({percent(chance, 0)})" for choice, chance in zip(named["choice"], named["chance"], strict=True)
    ]
    if (rest := 1 - named["chance"].sum()) >= _MIN_NAMED_CHANCE:
        parts.append(f"others ({percent(rest, 0)})")
    return ", ".join(parts)


def draw_advice(advice: Advice, ruleset: Ruleset, title: str, chooser: str) -> Figure:
    """Return a figure with a grid of probabilities for each kind of choice.

    `chooser` completes the caption "how often ...".
    """
    table = choices(advice)
    topics = [(str(topic), _chance_grid(cases)) for topic, cases in table.groupby("topic", sort=False)]
    heights = [len(grid) + 1.0 for _, grid in topics]
    figure = charts.figure(9, 1 + 0.26 * sum(heights) + 0.55 * len(topics))
    panels = figure.subplots(len(topics), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (topic, grid) in zip(panels, topics, strict=True):
        _draw_grid(axes, grid)
        axes.set_title(charts.label(topic))
    charts.title(figure, title)
    about = f"{ruleset.name}: how often {chooser}. {ruleset.rules.sentence()}"
    charts.caption(figure, about, *ruleset.rules.assumptions())
    return figure


def _chance_grid(cases: pd.DataFrame) -> pd.DataFrame:
    grid = cases.pivot(index="when", columns="choice", values="chance")
    return grid.reindex(index=cases["when"].unique(), columns=cases["choice"].unique())


def _draw_grid(axes: Axes, grid: pd.DataFrame) -> None:
    chances = grid.to_numpy()
    axes.imshow(chances, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(
        range(grid.shape[1]),
        [charts.label(name, 80 // grid.shape[1] + 2) for name in grid.columns],
        fontsize=9 if grid.shape[1] <= _MAX_LABELLED_COLUMNS else 6,
    )
    axes.set_yticks(range(grid.shape[0]), map(charts.label, grid.index), fontsize=9)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for row, column in np.argwhere((chances >= 0.005) & (grid.shape[1] <= _MAX_LABELLED_COLUMNS)):
        chance = chances[row, column]
        colour = "white" if chance > 0.6 else "black"
        axes.text(column, row, percent(chance, 0), ha="center", va="center", fontsize=8, color=colour)
