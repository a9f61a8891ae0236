"""Builds the parts of a page that `run` and `compare` share: places, results by seat and the user's own measures.

Each function returns nothing for a game that lacks what it shows.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from bluffsim.analyses.seat_figures import LAST, MEAN_PLACE, NO_ESTIMATE, WIN_RATE, Scope, SeatFigures, own_measures
from bluffsim.analyses.stats.intervals import margin
from bluffsim.reports.common import page_parts
from bluffsim.reports.render import numbers
from bluffsim.reports.render.numbers import with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.sim.util.text import join_words

_BY_SEAT_COLUMNS = {
    WIN_RATE: ["win_rate", "low", "high"],
    LAST: ["last_rate", "last_low", "last_high"],
    MEAN_PLACE: ["mean_place", "mean_place_low", "mean_place_high"],
}


def seats_named(side: Sequence[int]) -> str:
    """Return `seat 1` or `seats 1 and 3`, given seats that count from 0."""
    return f"seat{'s' if side[1:] else ''} {join_words(seat + 1 for seat in side)}"


def teams(sides: Sequence[Sequence[int]], where: str = "") -> list[str]:
    """Return a sentence that names the teams, given their seats from 0."""
    return [f"Teams{where}, which always won together: {'; '.join(map(seats_named, sides))}."] if sides else []


def _name(figures: SeatFigures, scope: Scope) -> str:
    return seats_named([scope.seat or 0]) if scope.strategy is None else figures.setup.strategies[scope.strategy].label


def places(figures: SeatFigures, scopes: Sequence[Scope]) -> Page:
    if not figures.ranks_losers:
        return []
    rows = [
        [
            _name(figures, scope),
            with_interval(figures.estimate(LAST, scope) or NO_ESTIMATE),
            with_interval(figures.estimate(MEAN_PLACE, scope) or NO_ESTIMATE, ""),
        ]
        for scope in scopes
    ]
    return [Grid(["who", "last", "mean place"], rows)]


def measures(figures: SeatFigures, scopes: Sequence[Scope]) -> Page:
    """Return a grid of the means of the user's measures, and the mean number of options in a choice."""
    rows = []
    for figure, name in own_measures(figures.setup.ruleset).items():
        rows.append([name, "all", with_interval(figures.estimate(figure, Scope()) or NO_ESTIMATE, "")])
        rows += [
            ["", _name(figures, scope), with_interval(mean, "")]
            for scope in scopes
            if (mean := figures.estimate(figure, scope))
        ]
    options = [Paragraph(f"Options in a choice: mean {with_interval(figures.options, '')}.")] if figures.options else []
    return [*options, *([Grid(["measure", "who", "mean"], rows, 2)] if rows else [])]


def wins_by_seat(table: pd.DataFrame) -> Page:
    """Return a grid of each player's win rate in each seat, unless there is one player or nobody changes seat."""
    if table["strategy"].nunique() < 2 or table["seat"].is_unique:
        return []
    rates = page_parts.estimates(table, "win_rate")
    decimals, seats = numbers.column_places(rates), sorted(set(table["seat"]))
    cells = {
        (strategy, seat): numbers.percent(rate.value, decimals)
        for strategy, seat, rate in zip(table["strategy"], table["seat"], rates, strict=True)
    }
    rows = [[name, *(cells.get((name, seat), "") for seat in seats)] for name in dict.fromkeys(table["strategy"])]
    widest = numbers.at_most(100 * max(map(margin, rates)))
    return [
        Grid(["wins by seat", *(f"seat {seat}" for seat in seats)], rows),
        Paragraph(f"Each win rate by seat is within {widest} points."),
    ]


def by_seat_rows(table: pd.DataFrame) -> list[tuple[Any, ...]]:
    """Return the results by seat as rows of a tidy table: name, seat, strategy, value and interval."""
    return [
        (f"{figure}_by_seat", *row)
        for figure, columns in _BY_SEAT_COLUMNS.items()
        if columns[0] in table and table["strategy"].nunique() > 1
        for row in table[["seat", "strategy", *columns]].itertuples(index=False)
    ]
