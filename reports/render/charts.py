"""The colours, fonts and helpers that all charts share. It avoids pyplot, so no window opens and no global changes.

Most runs draw nothing and matplotlib is slow to import, so it is imported only inside functions.
"""

from __future__ import annotations

import io
import re
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.util.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure, SubFigure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, YELLOW, BLACK = COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442", "#000000"),
)
GREY = "#666666"
REFERENCE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}  # a line to compare figures with

_SERIES_COLOURS = [colour for colour in COLOURS if colour != YELLOW]  # too faint for a line
_MARKERS = "osD^vP<X>*"
_MAX_MISSING_GLYPHS = 12  # that a warning lists
_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.hashsalt": "bluffsim",  # so that the same chart is the same file
    "text.parse_math": True,  # `label` relies on it to turn \$ back into $
    "text.usetex": False,
}


@contextmanager
def styled() -> Iterator[None]:
    """Apply bluffsim's chart style, and on exit warn once of any characters that the font lacked."""
    from matplotlib import rc_context
    from matplotlib.rcsetup import cycler

    missing: dict[str, None] = {}
    with rc_context(_STYLE | {"axes.prop_cycle": cycler(color=COLOURS)}), warnings.catch_warnings():
        show = warnings.showwarning

        def collect_glyph(message: Warning | str, *where: Any, **more: Any) -> None:
            if glyph := re.match(r"Glyph (\d+) ", str(message)):
                missing[chr(int(glyph[1]))] = None
            else:
                show(message, *where, **more)

        warnings.filterwarnings("always", r"Glyph \d+ ")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")  # it follows each such glyph
        warnings.showwarning = collect_glyph
        yield
    if letters := [letter for letter in missing if letter.isprintable()]:
        listed = " ".join(letters[:_MAX_MISSING_GLYPHS]) + (" …" if letters[_MAX_MISSING_GLYPHS:] else "")
        print(
            f"Warning: the charts' font lacks {listed}, so a box is drawn for each. Choose other names, or set "
            "font.family in your matplotlibrc to a font that has them.",
            file=sys.stderr,
        )


def figure(width: float, height: float) -> Figure:
    """Return an empty figure of this size in inches. Call it within `styled()`."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height))


def label(text: object, width: int = 1000) -> str:
    """Return text wrapped and escaped for matplotlib, which would read two `$` in a user's name as mathematics."""
    return textwrap.fill(printable(text), width, break_on_hyphens=False).replace("$", r"\$")


def title(figure: Figure | SubFigure, text: str, width: int = 1000, size: int = 12) -> None:
    figure.suptitle(label(text, width), x=0.01, ha="left", fontweight="bold", fontsize=size)


def caption(figure: Figure | SubFigure, *sentences: str) -> None:
    """Write sentences in small print under a figure."""
    inches = figure.bbox.width / figure.dpi
    figure.supxlabel(label(" ".join(sentences), int(inches * 15)), x=0.01, ha="left", fontsize=8, color=GREY)


def percent_ticks(axis: Axis) -> None:
    from matplotlib.ticker import PercentFormatter

    axis.set_major_formatter(PercentFormatter(1))


def whole_ticks(axis: Axis, max_ticks: int = 10) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(max_ticks, integer=True, min_n_ticks=1))


def thousands_ticks(axis: Axis) -> None:
    from matplotlib.ticker import EngFormatter

    axis.set_major_formatter(EngFormatter(sep=""))


def series_style(index: int) -> dict[str, Any]:
    """Return the colour and marker of a series. Series differ in both, so that colour is not the only cue."""
    return {"color": _SERIES_COLOURS[index % len(_SERIES_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def with_errors(estimates: Iterable[Estimate | None], scale: int = 1) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the values and their error bars as matplotlib takes them. A missing estimate leaves a gap."""
    value, low, high = np.array([estimate or (np.nan, np.nan, np.nan) for estimate in estimates], float).T * scale
    errors = np.abs([value - low, high - value])
    return value, np.where(np.isinf(errors), np.nan, errors)  # too few games give no bound


def dots(axes: Axes, names: Sequence[object], rates: Iterable[Estimate], reference: float | None = None) -> None:
    """Plot rates with their intervals, one to a row from the top, with a dashed line at `reference`."""
    values, errors = with_errors(rates)
    rows = np.arange(len(names))
    axes.errorbar(values, rows, xerr=errors, fmt="o", color=BLUE, capsize=3)
    axes.set_yticks(rows, [label(name, 24) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.9)
    percent_ticks(axes.xaxis)
    axes.locator_params(axis="x", nbins=5)
    axes.margins(x=0.15)
    axes.grid(axis="x", alpha=0.25)
    if reference is not None:
        axes.axvline(reference, zorder=0, **REFERENCE)


def render(figure: Figure, kind: str) -> bytes:
    """Return a figure as the bytes of a "png" or "svg" file. Call it within `styled()`."""
    figure.savefig(stream := io.BytesIO(), format=kind, metadata={"Date": None} if kind == "svg" else None)
    return stream.getvalue()
