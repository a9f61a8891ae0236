"""Describes a learned player's measured habits in sentences and a table, for the results of `learn` and `exploit`."""

from bisect import bisect
from itertools import groupby

import pandas as pd

from bluffsim.reports.common import page_parts
from bluffsim.reports.render.numbers import with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.sim.util.text import join_words

_HOW_OFTEN = ["almost never", "seldom", "sometimes", "often", "usually", "almost always"]
_THRESHOLDS = [0.03, 0.15, 0.4, 0.65, 0.93]  # the rates at which each word gives way to the next


def sentences(habits: pd.DataFrame) -> list[str]:
    """Return a sentence for each habit, which lists its situations in order of how often the player acts so."""
    lines = []
    for wording, cases in habits.groupby("wording", sort=False):
        ranked = cases.sort_values("rate", ascending=False, kind="stable")
        by_frequency = groupby(
            zip(ranked["rate"], ranked["case"], strict=True), lambda case: bisect(_THRESHOLDS, case[0])
        )
        (often, first), *rest = (
            (_HOW_OFTEN[level], join_words(words for _, words in group)) for level, group in by_frequency
        )
        lines.append("; ".join([f"{str(wording).format(often)} {first}", *map(" ".join, rest)]) + ".")
    return lines


def section(habits: pd.DataFrame) -> Page:
    """Return the "How it plays" section of a page, which is empty if no habit was measured."""
    lines = paragraphs(sentences(habits))
    return [Paragraph("How it plays", "heading"), *lines, _grid(habits)] if lines else []


def _grid(habits: pd.DataFrame) -> Grid:
    labels = habits["habit"].mask(habits["habit"].duplicated(), "")
    rates = map(with_interval, page_parts.estimates(habits, "rate"))
    return Grid(
        ["action", "situation", "how often"], list(map(list, zip(labels, habits["case"], rates, strict=True))), 2
    )
