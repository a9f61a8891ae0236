"""What all charts share: colours, type and saving. No pyplot, so no window opens and nothing global changes."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import PercentFormatter

from bluffsim.sim.text import printable

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, YELLOW, BLACK = COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442", "#000000"),
)
GREY = "#666666"

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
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
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        yield


def label(text: object, width: int = 1000) -> str:
    """Text for matplotlib, wrapped. Two `$` in a user's name would otherwise make it mathematics."""
    return textwrap.fill(printable(text), width, break_on_hyphens=False).replace("$", r"\$")


def caption(figure: Figure, *sentences: str) -> None:
    """Small print under a figure: what it rests on."""
    text = label(" ".join(sentences), int(figure.get_figwidth() * 16))
    figure.supxlabel(text, x=0.01, ha="left", fontsize=8, color=GREY)


def dots(axes: Axes, names: Sequence[object], estimates: Any, reference: float | None = None) -> None:
    """Rates with their intervals, one a row from the top. `estimates` has the columns value, low and high."""
    value, low, high = np.asarray(estimates, float).T
    rows = np.arange(len(names))
    axes.errorbar(value, rows, xerr=np.abs([value - low, high - value]), fmt="o", color=BLUE, capsize=3)
    axes.set_yticks(rows, [label(name, 24) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.9)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.locator_params(axis="x", nbins=5)
    axes.margins(x=0.15)
    axes.grid(axis="x", alpha=0.25)
    if reference is not None:
        axes.axvline(reference, color=GREY, linestyle="--", linewidth=1, zorder=0)


def render(figure: Figure, kind: str) -> bytes:
    """`kind` is png or svg."""
    with styled():
        figure.savefig(stream := io.BytesIO(), format=kind, metadata={"Date": None} if kind == "svg" else None)
    return stream.getvalue()
