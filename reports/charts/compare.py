"""The chart of a comparison: the ranking, and each strategy alone against each other."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm
from matplotlib.figure import Figure

from bluffsim.analyses.compare import Comparison
from bluffsim.reports import charts
from bluffsim.reports.compare import MARKS, about, finding
from bluffsim.reports.wording import percent

_COLOURS = LinearSegmentedColormap.from_list("edge", [charts.ORANGE, "#F7F7F7", charts.BLUE])


def draw(comparison: Comparison) -> Figure:
    table, ruleset = comparison.ranking, comparison.setup.ruleset
    side = max(0.42 * len(table), 2.8)
    figure = Figure(figsize=(8.5 + side, 2.2 + side))
    ranking, matrix = figure.subplots(1, 2, width_ratios=[4, side + 0.8])
    rows: list[Any] = list(table.itertuples())
    names = [f"{row.strategy} ({row.rank}{'=' * bool(row.tied_with)})" for row in rows]
    charts.dots(ranking, names, table[["win_rate", "low", "high"]], comparison.fair_share)
    ranking.set_ylim(len(table) - 0.5, -0.5)
    ranking.set_title(charts.label(finding(comparison).rstrip("."), 44))
    fair = percent(comparison.fair_share)
    ranking.set_xlabel(f"games won per seat at mixed tables, with 95% intervals\n(dashed: the fair share, {fair})")
    _matrix(matrix, comparison)
    key = "= tied. + more than its fair share of the finished games, − less. * over 1% unfinished."
    setting = f"{ruleset.name}, {ruleset.rules.players} players: {about(comparison)}."
    charts.caption(figure, setting, key, *ruleset.rules.assumptions())
    return figure


def _matrix(axes: Axes, comparison: Comparison) -> None:
    names, players = list(comparison.matrix.index), comparison.setup.ruleset.rules.players
    # The colour is the share of finished games, so that a table that stalls does not look like a defeat.
    shares = np.full((len(names), len(names)), np.nan)
    rows: list[Any] = list(comparison.matchups.itertuples())
    for row in rows:
        y, x = names.index(row.strategy), names.index(row.against)
        shares[y, x] = row.win_rate / (row.fair_share * players) if row.fair_share else 1 / players
        text = f"{'*' * (row.Index in comparison.stalling.index)}{row.win_rate * 100:.0f}{MARKS[row.verdict]}"
        colour = "white" if shares[y, x] > 0.75 + 0.25 / players else "black"
        axes.text(x, y, text, ha="center", va="center", fontsize=8 if len(names) > 6 else 10, color=colour)
    axes.imshow(shares, cmap=_COLOURS, norm=TwoSlopeNorm(1 / players, 0, 1), aspect="auto")
    labels = [charts.label(name, 24) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), labels)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set(xlabel="at a table of", ylabel="one of")
    cycle = comparison.cycles[0] if comparison.cycles else None
    title = f"Alone against a table, % won{': ' + ' beats '.join([*cycle, cycle[0]]) if cycle else ''}"
    axes.set_title(charts.label(title, max(40, 5 * len(names))))
