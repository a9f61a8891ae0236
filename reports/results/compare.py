"""Defines the result that `bluffsim.compare` returns, with its printed page and its chart."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bluffsim.analyses.compare import Comparison
from bluffsim.analyses.rule_use import unused_rule_warnings
from bluffsim.analyses.run import seldom_won
from bluffsim.analyses.seat_figures import OPTIONS
from bluffsim.analyses.stats.intervals import Estimate, margin
from bluffsim.reports.common import page_parts, seat_tables
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import charts, heat_maps, numbers
from bluffsim.reports.render.numbers import percent, with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.sim.util.text import counted, join_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARKS = {"gains": "+", "loses": "−"}
_MAX_NAMED = 5  # cycles, pairs or ties, on the page
_WIDTH = 100


class CompareResult(Result):
    """The ranking of several strategies, and how each does alone at a table of each other one.

    `ranking`, `by_seat`, `matchups`, `rates` and `measures` are DataFrames. Rates are fractions, and the `low` and
    `high` columns bound their 95% confidence intervals.
    """

    _command = "compare"

    def __init__(self, comparison: Comparison, checkpoint: dict[str, Any] | None = None) -> None:
        super().__init__(comparison.setup.to_dict(), _warnings(comparison))
        self._comparison = comparison
        self.games: int = comparison.games
        self.partial: bool = comparison.partial
        self.unfinished: int = comparison.unfinished
        self.unfinished_share: Estimate = comparison.unfinished_share
        self.drawn: int = comparison.drawn
        self.drawn_share: Estimate = comparison.drawn_share
        self.fair_share: float = comparison.fair_share
        self.ranking: pd.DataFrame = comparison.ranking
        self.by_seat: pd.DataFrame = comparison.by_seat
        self.matchups: pd.DataFrame = comparison.matchups
        self.cycles: list[list[str]] = comparison.cycles
        self.rates: pd.DataFrame = comparison.rates
        self.measures: pd.DataFrame = comparison.figures.measures(comparison.scopes)
        self.options: Estimate | None = comparison.figures.options
        self._keep_as_json(
            deals=comparison.deals,
            matrix_games=comparison.matrix_games,
            mutual=comparison.mutual,
            checkpoint=checkpoint,
        )
        self.matrix: pd.DataFrame = comparison.matrix
        self.rows: pd.DataFrame | None = None
        self.decisions: pd.DataFrame | None = None

    def to_frame(self) -> pd.DataFrame:
        comparison = self._comparison
        ranking = comparison.ranking.assign(measure="win_rate", tied_with=self.ranking["tied_with"].map("; ".join))
        more = [(OPTIONS, None, None, *self.options)] if self.options else []
        more += [*comparison.figures.rows(comparison.scopes), *seat_tables.by_seat_rows(self.by_seat)]
        parts = [
            ranking.rename(columns={"win_rate": "value", "seats": "of"}),
            comparison.matchups.assign(measure="alone").rename(columns={"win_rate": "value", "games": "of"}),
            comparison.rates.rename(columns={"rate": "value"}),
            pd.DataFrame(more, columns=["measure", "seat", "strategy", "value", "low", "high"]),
        ]
        columns = ["measure", "strategy", "against", "value", "low", "high", "of", "unfinished", "rank", "tied_with"]
        drawn = ["drawn"] if "drawn" in ranking else []
        frame = pd.concat([part for part in parts if len(part)], ignore_index=True)[
            [*columns, "verdict", *drawn, "seat"]
        ]
        frame = frame.astype(dict.fromkeys(["rank", "unfinished", "seat", *drawn], "Int64"))
        return frame.assign(**page_parts.provenance(comparison.setup), partial=self.partial)

    def _page(self) -> Page:
        comparison = self._comparison
        drawn = f" Drawn: {with_interval(self.drawn_share)}." if self.drawn else ""
        body: Page = [
            _ranking(comparison),
            Paragraph(
                f"{_finding(comparison)}. Win rates are per seat, at tables that mix these strategies; a fair share "
                f"is {percent(self.fair_share)}. Unfinished: {with_interval(self.unfinished_share)}.{drawn}"
            ),
            *seat_tables.wins_by_seat(self.by_seat),
            *seat_tables.places(comparison.figures, comparison.scopes),
            *_matrix(comparison),
            *paragraphs(_cycles(comparison)),
            *seat_tables.measures(comparison.figures, comparison.scopes),
            *_habits(comparison),
            Paragraph("Ties and the marks + and − are corrected for multiple comparisons.", "note"),
        ]
        return page_parts.framed(comparison.setup, _about(comparison), self.warnings, body)

    def _draw(self) -> Figure:
        comparison, table = self._comparison, self.ranking
        side = max(0.42 * len(table), 2.8)
        figure = charts.figure(8.5 + side, 2.2 + side)
        ranking, matrix = figure.subplots(1, 2, width_ratios=[4, side + 0.8])
        names = [f"{row.strategy!s} ({_rank(row)})" for row in table.itertuples()]
        charts.dots(ranking, names, page_parts.estimates(table, "win_rate"), self.fair_share)
        ranking.set_ylim(len(table) - 0.5, -0.5)
        ranking.set_title(charts.label(_finding(comparison), 44))
        fair = percent(self.fair_share)
        ranking.set_xlabel(f"games won per seat at mixed tables, with 95% intervals\n(dashed: the fair share, {fair})")
        _draw_matrix(matrix, comparison)
        key = [
            *(["A rank with = is tied."] if any(table["tied_with"]) else []),
            "Gains: more than its fair share of the games won. Loses: less. No word: not shown to differ.",
            *(["* Over 1% of the games were unfinished."] if len(comparison.stalling) else []),
        ]
        page_parts.caption(figure, comparison.setup, _about(comparison), *key)
        return figure


def _about(comparison: Comparison) -> str:
    games = f"{counted(comparison.games, 'game')} on {counted(comparison.deals, 'deal')}"
    games += " (partial)" if comparison.partial else ""
    return f"{len(comparison.ranking)} strategies, {games}, seed {comparison.setup.seed}"


def _finding(comparison: Comparison) -> str:
    best = comparison.ranking.iloc[0]
    if comparison.unfinished == comparison.games:
        return "No game finished, so nothing can be said of the strategies"
    if comparison.unfinished + comparison.drawn == comparison.games:
        return "No game was won, so nothing can be said of the strategies"
    if seldom_won(comparison.unfinished_share, comparison.drawn_share):
        rest = "so they say little of the strategies" if best["tied_with"] else f"but {best['strategy']} wins most"
        return f"Most games have no winner, {rest}"
    if not best["tied_with"]:
        return f"{best['strategy']} wins most"
    if len(best["tied_with"]) > 2:
        return f"These games cannot separate {best['strategy']} from {len(best['tied_with'])} others"
    return f"These games cannot separate {best['strategy']} from {join_words(best['tied_with'])}"


def _warnings(comparison: Comparison) -> list[str]:
    warnings = unused_rule_warnings(comparison.setup.ruleset, comparison.challenges.values())
    warnings += [*comparison.setup.warnings(), *page_parts.mostly_drawn(comparison.drawn_share)]
    if comparison.partial:
        warnings.insert(
            0,
            f"This result is partial: the ranking rests on {comparison.games:,} of {comparison.planned:,} games, and "
            f"the matrix on {comparison.matrix_games:,}.",
        )
    if comparison.many_unfinished:
        warnings.append(
            f"{percent(comparison.unfinished_share.value)} of the games at mixed tables were cut off unfinished. "
            "Nobody won them, so a strategy that stalls lowers its own win rate and its table's."
        )
    return warnings


def _first_few(words: list[str], joiner: str = "; ") -> str:
    more = len(words) - _MAX_NAMED
    return joiner.join([*words[:_MAX_NAMED], f"and {more} more"] if more > 0 else words)


def _rank(row: Any) -> str:
    return f"{row.rank}=" if row.tied_with else str(row.rank)


def _ranking(comparison: Comparison) -> Grid:
    ranking: list[Any] = list(comparison.ranking.itertuples())
    rates = page_parts.estimates(comparison.ranking, "win_rate")
    places = numbers.column_places(rates)
    rows = [
        [
            _rank(row),
            row.strategy,
            *numbers.figure_and_interval(rate, "%", places=places),
            _first_few(row.tied_with, ", "),
        ]
        for row, rate in zip(ranking, rates, strict=True)
    ]
    shown = 5 if any(row.tied_with for row in ranking) else 4
    return Grid(["rank", "strategy", "wins", "95% interval", "tied with"][:shown], [row[:shown] for row in rows], 2)


def _matchup(comparison: Comparison, row: Any, places: int) -> str:
    if not row.games:
        return ""
    stalls = "*" if row.Index in comparison.stalling.index else ""
    return f"{stalls}{row.win_rate * 100:.{places}f}{_MARKS.get(row.verdict, '·')}"


def _matrix(comparison: Comparison) -> Page:
    """Return the matchup grid and its key. If the names do not fit, columns get letters and the grid is split."""
    names, matchups = comparison.ranking["strategy"].tolist(), comparison.matchups
    if (played := matchups[matchups["games"] > 0]).empty:
        return [Paragraph("No strategy has yet played alone against a table.")]
    longest = max(map(len, names))
    named = longest + sum(max(len(name), 6) + 2 for name in names) <= _WIDTH
    heads = names if named else [chr(ord("A") + index) for index in range(len(names))]
    records: list[Any] = list(matchups.itertuples())
    cells = {(row.strategy, row.against): _matchup(comparison, row, 1 if named else 0) for row in records}
    across = len(names) if named else max((_WIDTH - min(longest, 30) - 2) // 6, 1)
    blocks = -(-len(names) // across)
    grids = []
    for block in range(blocks):
        columns = slice(block * len(names) // blocks, (block + 1) * len(names) // blocks)
        rows = [
            [name if named else f"{head} {name}", *(cells.get((name, other), "") for other in names[columns])]
            for head, name in zip(heads, names, strict=True)
        ]
        grids.append(Grid(["one of", *heads[columns]], rows))
    widest = numbers.at_most(100 * max(map(margin, page_parts.estimates(played, "win_rate"))))
    fewest, most = played["games"].min(), played["games"].max()
    games = counted(most, "game") if fewest == most else f"{fewest:,} to {most:,} games"
    key = (
        f"One seat plays the row's strategy, and all the others the column's. A cell is the % that the one seat won "
        f"of {games}, each within {widest} points. + means more than its fair share, − less, and · not shown to differ."
    )
    if len(played) < len(matchups):
        key += " A pair with no figure has not played yet."
    if len(comparison.stalling):
        key += " * Over 1% of the games were unfinished; the fair share is of those that finished."
    if "drawn" in matchups and matchups["drawn"].any():
        key += " Drawn games are won by nobody, so each table has its own fair share."
    return [Paragraph("Alone against a table", "heading"), *grids, Paragraph(key)]


def _beats(cycle: list[str]) -> str:
    return " beats ".join([*cycle, cycle[0]])


def _cycles(comparison: Comparison) -> list[str]:
    lines = []
    if cycles := list(map(_beats, comparison.cycles)):
        lines.append(f"{'Cycles' if len(cycles) > 1 else 'A cycle'}, which the ranking hides: {_first_few(cycles)}.")
    elif len(comparison.ranking) > 2 and comparison.matrix_games:
        lines.append("These games show no cycle, in which A beats B beats C beats A.")
    if comparison.mutual:
        pairs = _first_few([join_words(pair) for pair in comparison.mutual])
        lines.append(f"In these pairs, each wins more than its fair share alone against the other: {pairs}.")
    return lines


def _habits(comparison: Comparison) -> Page:
    """Return the habits grid, with a column for each strategy if there are few, and otherwise a row for each."""
    grid = page_parts.habits(comparison.rates, list(comparison.ranking["strategy"]))
    return [grid if len(comparison.ranking) <= len(grid.rows) else grid.transposed()] if grid.rows else []


def _write_cell(axes: Axes, position: tuple[int, int], comparison: Comparison, row: Any, colour: str) -> None:
    """Write a win rate with its verdict as a word under it, since a sign after it would read as "33 or more"."""
    size = 8 if len(comparison.ranking) > 6 else 10
    figure = percent(row.win_rate, 0) + ("*" if row.Index in comparison.stalling.index else "")
    style: dict[str, Any] = {"ha": "center", "textcoords": "offset points", "color": colour, "in_layout": False}
    axes.annotate(figure, position, (0, 0), fontsize=size, weight="bold", **style)
    axes.annotate(row.verdict if row.verdict in _MARKS else "", position, (0, -size), fontsize=size - 1.5, **style)


def _draw_matrix(axes: Axes, comparison: Comparison) -> None:
    names, players = list(comparison.matrix.index), comparison.setup.ruleset.rules.players
    # The colour is the share of games won, so that a table that stalls does not look like a defeat.
    shares = np.full((len(names), len(names)), np.nan)
    rows: list[Any] = list(comparison.matchups.itertuples())
    for row in rows:
        y, x = names.index(row.strategy), names.index(row.against)
        shares[y, x] = row.win_rate / (row.fair_share * players) if row.fair_share else 1 / players
        if row.games:
            colour = "white" if shares[y, x] > 0.75 + 0.25 / players else "black"
            _write_cell(axes, (x, y), comparison, row, colour)
    axes.imshow(
        shares, aspect="auto", **heat_maps.diverging([charts.ORANGE, "#F7F7F7", charts.BLUE], 0, 1 / players, 1)
    )
    labels = [charts.label(name, 24) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), labels)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set(xlabel="at a table of", ylabel="one of")
    cycle = f": {_beats(comparison.cycles[0])}" if comparison.cycles else ""
    axes.set_title(charts.label(f"Alone against a table, % won{cycle}", max(40, 5 * len(names))))
