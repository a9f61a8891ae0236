"""A learned player's measured habits, in sentences and in a table."""

from bisect import bisect
from itertools import groupby

import pandas as pd

from bluffsim.reports.common import page_parts
from bluffsim.reports.render.numbers import with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.sim.util.text import join_words

_HOW_OFTEN = ["almost never", "seldom", "sometimes", "often", "usually", "almost always"]
_BETWEEN = [0.03, 0.15, 0.4, 0.65, 0.93]


def sentences(habits: pd.DataFrame) -> list[str]:
    """One for each habit, with its cases from the commonest down."""
    told = []
    for wording, cases in habits.groupby("wording", sort=False):
        ranked = cases.sort_values("rate", ascending=False, kind="stable")
        alike = groupby(zip(ranked["rate"], ranked["case"], strict=True), lambda case: bisect(_BETWEEN, case[0]))
        (often, first), *rest = ((_HOW_OFTEN[level], join_words(words for _, words in group)) for level, group in alike)
        told.append("; ".join([f"{str(wording).format(often)} {first}", *map(" ".join, rest)]) + ".")
    return told


def section(habits: pd.DataFrame) -> Page:
    told = paragraphs(sentences(habits))
    return [Paragraph("How it plays", "heading"), *told, _grid(habits)] if told else []


def _grid(habits: pd.DataFrame) -> Grid:
    leads = habits["habit"].mask(habits["habit"].duplicated(), "")
    rates = map(with_interval, page_parts.estimates(habits, "rate"))
    return Grid(["as measured", "", "how often"], list(map(list, zip(leads, habits["case"], rates, strict=True))), 2)
