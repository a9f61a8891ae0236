"""Draws heat maps with figures in their cells, for `compare`, `sweep` and the balance report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bluffsim.reports.render import charts

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage


def diverging(colours: Sequence[str], low: float, middle: float, high: float) -> dict[str, Any]:
    """Return the arguments of `imshow` or `heat_map` for a scale with three colours at these three values."""
    from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm

    return {"cmap": LinearSegmentedColormap.from_list("diverging", colours), "norm": TwoSlopeNorm(middle, low, high)}


def heat_map(axes: Axes, rows: Sequence[object], columns: Sequence[object], values: Any, **scale: Any) -> AxesImage:
    """Draw a labelled heat map of `values`, in which NaN is a grey cell, and return its image."""
    image = axes.imshow(values, aspect="auto", interpolation="none", **scale)
    image.set_cmap(image.get_cmap().with_extremes(bad="#EFEFEF"))
    for axis, names, width in ((axes.yaxis, rows, 18), (axes.xaxis, columns, 12)):
        step = -(-len(names) // (25 if axis is axes.yaxis else 12))
        axis.set_ticks(range(0, len(names), step), [charts.label(name, width) for name in names[::step]])
        axis.set_ticks(np.arange(1, len(names)) - 0.5, minor=True)
    axes.grid(which="minor", color="white", linewidth=2 if max(len(rows), len(columns)) <= 25 else 0)
    axes.tick_params(which="both", length=0)
    axes.spines[:].set_visible(False)
    return image


def write_cell(image: AxesImage, row: int, column: int, figure: str, small_print: str) -> None:
    """Write a figure and its small print in a cell, in black or white to contrast with the cell's colour."""
    values: Any = image.get_array()
    red, green, blue, _ = image.to_rgba(values[row : row + 1, column])[0]
    style: dict[str, Any] = {"color": "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.5 else "#111111"}
    style |= {"ha": "center", "textcoords": "offset points", "annotation_clip": False}
    for text, rise, font in ((figure, 1.5, {"weight": "bold", "size": 9.5}), (small_print, -9, {"size": 7.5})):
        image.axes.annotate(text, (column, row), (0, rise), **style | font).set_in_layout(False)
