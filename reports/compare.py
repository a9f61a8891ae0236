"""The result of `compare`."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.compare import Comparison
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports import wording
from bluffsim.reports.render.formats import records
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.reports.result import Result
from bluffsim.reports.wording import percent, span
from bluffsim.sim.text import counted, listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARKS = {"gains": "+", "loses": "−", "unclear": ""}
_MOST_NAMED = 5  # cycles, pairs or ties, on the page
_WIDTH = 100


class CompareResult(Result):
    """Rates are fractions, and `low` and `high` bound their 95% intervals."""

    _command = "compare"

    def __init__(
        self, comparison: Comparison, rows: pd.DataFrame | None = None, decisions: pd.DataFrame | None = None
    ) -> None:
        super().__init__(comparison.setup.to_dict(), _warnings(comparison))
        self._comparison = comparison
        self.games: int = comparison.games
        self.unfinished: int = comparison.unfinished
        self.unfinished_share: Estimate = comparison.unfinished_share
        self.fair_share: float = comparison.fair_share
        self.ranking: pd.DataFrame = comparison.ranking
        self.matrix: pd.DataFrame = comparison.matrix
        self.matchups: pd.DataFrame = comparison.matchups
        self.cycles: list[list[str]] = comparison.cycles
        self.rates: pd.DataFrame = comparison.rates
        self.rows: pd.DataFrame | None = rows
        self.decisions: pd.DataFrame | None = decisions

    def _keys(self) -> dict[str, Any]:
        comparison = self._comparison
        return {
            "games": comparison.games,
            "deals": comparison.deals,
            "matrix_games": comparison.matrix_games,
            "unfinished": comparison.unfinished,
            "unfinished_share": comparison.unfinished_share._asdict(),
            "fair_share": comparison.fair_share,
            "ranking": records(comparison.ranking),
            "matchups": records(comparison.matchups),
            "cycles": comparison.cycles,
            "mutual": comparison.mutual,
            "rates": records(comparison.rates),
        }

    def to_frame(self) -> pd.DataFrame:
        comparison = self._comparison
        ranking = comparison.ranking.assign(measure="win_rate", tied_with=self.ranking["tied_with"].map("; ".join))
        parts = [
            ranking.rename(columns={"win_rate": "value", "seats": "of"}),
            comparison.matchups.assign(measure="alone").rename(columns={"win_rate": "value", "games": "of"}),
            comparison.rates.rename(columns={"rate": "value"}),
        ]
        columns = ["measure", "strategy", "against", "value", "low", "high", "of", "unfinished", "rank", "tied_with"]
        frame = pd.concat(parts, ignore_index=True)[[*columns, "verdict"]]
        return frame.astype({"rank": "Int64", "unfinished": "Int64"}).assign(**wording.provenance(comparison.setup))

    def _page(self) -> Page:
        comparison, setup = self._comparison, self._comparison.setup
        return [
            Paragraph(f"{setup.ruleset.name}: {about(comparison)}", "heading"),
            Paragraph(setup.ruleset.rules.sentence()),
            *(Paragraph(warning, "warning") for warning in self.warnings),
            _ranking(comparison),
            Paragraph(
                f"{finding(comparison)} Wins are per seat taken, at mixed tables of these strategies; a fair share is "
                f"{percent(comparison.fair_share)}. Unfinished: {wording.with_interval(comparison.unfinished_share)}."
            ),
            *_matrix(comparison),
            *map(Paragraph, _cycles(comparison)),
            _habits(comparison),
            Paragraph("Ties, + and − allow for the number of comparisons made.", "note"),
            *(Paragraph(note, "note") for note in wording.footnotes(setup)),
        ]

    def _draw(self) -> "Figure":
        from bluffsim.reports.charts.compare import draw

        return draw(self._comparison)


def about(comparison: Comparison) -> str:
    games = f"{counted(comparison.games, 'game')} on {counted(comparison.deals, 'deal')}"
    return f"{len(comparison.ranking)} strategies, {games}, seed {comparison.setup.seed}"


def finding(comparison: Comparison) -> str:
    best = comparison.ranking.iloc[0]
    if comparison.unfinished == comparison.games:
        return "No game finished, so nothing can be said of the strategies."
    if not best["tied_with"]:
        return f"{best['strategy']} wins most."
    if len(best["tied_with"]) > 2:
        return f"These games cannot separate {best['strategy']} from {len(best['tied_with'])} others."
    return f"These games cannot separate {best['strategy']} from {listing(best['tied_with'])}."


def _warnings(comparison: Comparison) -> list[str]:
    warnings = comparison.setup.ruleset.rules.warnings()
    if comparison.many_unfinished:
        warnings.append(
            f"{percent(comparison.unfinished_share.value)} of the games at mixed tables were cut off unfinished. "
            "Nobody won them, so a strategy that stalls lowers its own win rate and its table's."
        )
    return warnings


def _some(words: list[str], joiner: str = "; ") -> str:
    more = len(words) - _MOST_NAMED
    return joiner.join(words[:_MOST_NAMED]) + f"{joiner}and {more} more" * (more > 0)


def _ranking(comparison: Comparison) -> Grid:
    ranking: list[Any] = list(comparison.ranking.itertuples())
    places = min(max(wording.decimals(row.low, row.high) for row in ranking), 3)
    rows = [
        [
            f"{row.rank}{'=' * bool(row.tied_with)}",
            row.strategy,
            percent(row.win_rate, places),
            span(row.low, row.high, places),
            _some(row.tied_with, ", "),
        ]
        for row in ranking
    ]
    shown = 5 if any(row.tied_with for row in ranking) else 4
    return Grid(["rank", "strategy", "wins", "95% interval", "tied with"][:shown], [row[:shown] for row in rows], 2)


def _matrix(comparison: Comparison) -> Page:
    names, matchups = comparison.ranking["strategy"].tolist(), comparison.matchups
    longest = max(map(len, names))
    named = longest + sum(max(len(name), 6) + 2 for name in names) <= _WIDTH
    heads = names if named else [chr(ord("A") + place) for place in range(len(names))]
    stalling, places = set(comparison.stalling.index), 1 if named else 0
    records: list[Any] = list(matchups.itertuples())
    cells = {
        (row.strategy, row.against): f"{'*' * (row.Index in stalling)}{row.win_rate * 100:.{places}f}"
        + (MARKS[row.verdict] or "·")
        for row in records
    }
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
    margin = max(max(row.high - row.win_rate, row.win_rate - row.low) for row in records)
    key = (
        f"One of the row's strategy at a table of the column's: % won of {counted(records[0].games, 'game')}, each "
        f"within {margin * 100:.1f} points. + more than its fair share, − less, · not shown to differ."
    )
    stalls = " * Over 1% of the games were unfinished; the fair share is of those that finished." * bool(stalling)
    return [Paragraph("Alone against a table", "heading"), *grids, Paragraph(key + stalls)]


def _cycles(comparison: Comparison) -> list[str]:
    lines = []
    if cycles := [" beats ".join([*cycle, cycle[0]]) for cycle in comparison.cycles]:
        lines.append(f"{'Cycles' if len(cycles) > 1 else 'A cycle'}, which the ranking hides: {_some(cycles)}.")
    elif len(comparison.ranking) > 2:
        lines.append("These games show no cycle, in which A beats B beats C beats A.")
    if comparison.mutual:
        lines.append(f"Each gains at a table of the other: {_some([listing(pair) for pair in comparison.mutual])}.")
    return lines


def _habits(comparison: Comparison) -> Grid:
    def cell(row: Any) -> str:
        if row.of == 0:
            return "never came up"
        return f"{percent(row.rate)} ± {max(row.high - row.rate, row.rate - row.low, 0.001) * 100:.1f}"

    rates = comparison.rates
    rows = [[str(name), *map(cell, group.itertuples())] for name, group in rates.groupby("strategy", sort=False)]
    table = [["how they play", *rates["label"].unique()], *rows]
    if len(table) <= len(table[0]):  # few strategies read better side by side, as `run` has them
        table = [list(column) for column in zip(*table, strict=True)]
    return Grid(table[0], table[1:])
