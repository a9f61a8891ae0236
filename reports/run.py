"""The result of `run`, with its page and its chart."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bluffsim.analyses.run import Run
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports import shared
from bluffsim.reports.render import charts, numbers
from bluffsim.reports.render.numbers import percent, with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.reports.result import Result
from bluffsim.reports.saved.checkpoints import run_checkpoint
from bluffsim.sim.text import counted, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TOPICS = {"end": "Games", "costs": "Losses", "use": "Optional rules"}
_BARS = 60


class RunResult(Result):
    """Rates are fractions, and `low` and `high` bound their 95% intervals."""

    _command = "run"
    _rebuilt = True

    def __init__(self, run: Run) -> None:
        super().__init__(run.setup.to_dict(), _warnings(run))
        self._run = run
        self.games: int = run.games
        self.partial: bool = run.partial
        self.unfinished: int = run.unfinished
        self.unfinished_share: Estimate = run.unfinished_share
        self.drawn: int = run.drawn
        self.drawn_share: Estimate = run.drawn_share
        self.fair_share: float = run.fair_share
        self.seats: pd.DataFrame = run.seats
        self.strategies: pd.DataFrame = run.strategies
        self.turns: dict[str, float] = run.turns
        self.rates: pd.DataFrame = run.rates
        self._keep_as_json(games_planned=max(run.planned, run.games), checkpoint=run_checkpoint(run))
        self.lengths: pd.DataFrame = run.lengths
        self.rows: pd.DataFrame | None = None
        self.decisions: pd.DataFrame | None = None

    def to_frame(self) -> pd.DataFrame:
        run = self._run
        rows: list[tuple[Any, ...]] = [
            *(("win_rate", row.seat, None, row.win_rate, row.low, row.high) for row in run.seats.itertuples()),
            *(("win_rate", None, row.strategy, row.win_rate, row.low, row.high) for row in run.strategies.itertuples()),
            ("unfinished", None, None, *run.unfinished_share),
            *([("drawn", None, None, *run.drawn_share)] if run.setup.ruleset.can_draw else []),
            ("turns_mean", None, None, *run.mean_turns),
            *((f"turns_{name}", None, None, run.turns[name], None, None) for name in ("median", "p90")),
            *((row.measure, None, row.strategy, row.rate, row.low, row.high) for row in run.rates.itertuples()),
        ]
        frame = pd.DataFrame(rows, columns=["measure", "seat", "strategy", "value", "low", "high"])
        return frame.astype({"seat": "Int64"}).assign(
            games=run.games, partial=run.partial, **shared.provenance(run.setup)
        )

    def _page(self) -> Page:
        run = self._run
        body: Page = [
            _wins(run),
            Paragraph(f"{_finding(run)}."),
            Paragraph(_length(run)),
            shared.habits(run.rates[run.rates["topic"] == "plays"], list(run.strategies["strategy"])),
            *_table_rates(run),
        ]
        return shared.framed(run.setup, f"{counted(run.games, 'game')}, {_about(run)}", self.warnings, body)

    def _draw(self) -> Figure:
        run = self._run
        names, rates = [f"seat {seat}" for seat in run.seats["seat"]], shared.estimates(run.seats, "win_rate")
        if mixed := len(run.strategies) > 1:
            names += list(run.strategies["strategy"])
            rates += shared.estimates(run.strategies, "win_rate")
        rows = len(names)
        if run.drawn:
            names, rates = [*names, "drawn"], [*rates, run.drawn_share]
        figure = charts.figure(10, max(3.8, 2 + 0.36 * len(names)))
        wins, lengths = figure.subplots(1, 2)
        charts.dots(wins, names, rates, run.fair_share)
        if mixed:
            wins.axhline(len(run.seats) - 0.5, color="#CCCCCC", linewidth=1)
        if run.drawn:
            wins.axhline(rows - 0.5, color="#CCCCCC", linewidth=1)
        wins.set_title(charts.label(_finding(run), 46))
        wins.set_xlabel(f"games won per seat, with 95% intervals\n(dashed: the fair share, {percent(run.fair_share)})")
        _draw_lengths(lengths, run)
        planned = f" of {run.planned:,} (partial)" if run.partial else ""
        shared.caption(figure, run.setup, f"{counted(run.games, 'game')}{planned}, {_about(run)}")
        return figure


def _about(run: Run) -> str:
    labels = [entrant.label for entrant in run.setup.strategies]
    if len(labels) == 1:
        players = f"{labels[0]} in every seat"
    elif run.fixed_seats:
        players = f"{listing(labels[index] for index in run.line_up)} in that order"
    else:
        players = f"{listing(labels)} changing seats"
    return f"{players}, seed {run.setup.seed}"


def _finding(run: Run) -> str:
    best, worst, lead = run.seat_gap
    if run.unfinished == run.games:
        return "No game finished, so nothing can be said of the seats"
    if run.unfinished + run.drawn == run.games:
        return "No game was won, so nothing can be said of the seats"
    if not run.seats_differ:
        most = numbers.at_most(lead.high * 100)
        return f"These games show no seat to be better than another: the gap is under {most} points"
    together = ", seat and strategy together" if run.fixed_seats and len(run.strategies) > 1 else ""
    return f"Seat {best} leads seat {worst} by {numbers.points(lead)}{together}"


def _warnings(run: Run) -> list[str]:
    warnings = run.setup.warnings()
    if run.partial:
        warnings.insert(0, f"This result is partial: {run.games:,} of {run.planned:,} games have been played.")
    if run.many_unfinished:
        warnings.append(
            f"{percent(run.unfinished_share.value)} of the games were cut off unfinished. Nobody won them, so every "
            "win rate is low, and the lengths are too short. Stalling is often the strategies' doing: try others."
        )
    return warnings


def _wins(run: Run) -> Grid:
    names = [f"seat {seat}" for seat in run.seats["seat"]]
    names += [f"{row.strategy}{'' if row.seats == 1 else ', each seat'}" for row in run.strategies.itertuples()]
    rates = [*shared.estimates(run.seats, "win_rate"), *shared.estimates(run.strategies, "win_rate")]
    places = numbers.column_places(rates)
    rows = [
        [name, *numbers.figure_and_interval(rate, "%", places=places), percent(run.fair_share, places)]
        for name, rate in zip(names, rates, strict=True)
    ]
    if run.drawn:
        rows.append(["nobody: drawn", *numbers.figure_and_interval(run.drawn_share, "%", places=places), ""])
    return Grid(["who", "wins", "95% interval", "fair share"], rows)


def _length(run: Run) -> str:
    turns = run.turns
    mean = with_interval(run.mean_turns, "")
    unfinished = f"{counted(run.unfinished, 'game')}, {with_interval(run.unfinished_share)}"
    drawn = f" Drawn: {counted(run.drawn, 'game')}, {with_interval(run.drawn_share)}." if run.drawn else ""
    lengths = f"mean {mean}, median {turns['median']:,}, 90% within {turns['p90']:,}"
    return f"Turns: {lengths}. Unfinished: {unfinished}.{drawn}"


def _table_rates(run: Run) -> list[Paragraph]:
    lines = []
    for topic, title in _TOPICS.items():
        rates = run.rates[run.rates["topic"] == topic]
        named = zip(rates["label"], shared.estimates(rates, "rate"), strict=True)
        if told := [f"{label} {with_interval(rate)}" for label, rate in named]:
            lines.append(Paragraph(f"{title}: {'; '.join(told)}."))
    return lines


def _draw_lengths(axes: Axes, run: Run) -> None:
    turns, games = run.lengths["turns"].to_numpy(), run.lengths["games"].to_numpy(float, copy=True)
    games[-1] -= run.unfinished  # they all stand at the cap, and get a bar of their own
    # The longest thousandth would squeeze the rest against the axis.
    longest = turns[-1] if run.many_unfinished else turns[np.searchsorted(games.cumsum(), 0.999 * games.sum())]
    # A game mostly ends on a turn that depends on the winner's seat, so bars hold whole laps.
    seats = len(run.seats)
    width = 1 if longest - turns[0] < _BARS else seats * -(-(longest - turns[0] + 1) // (_BARS * seats))
    edges = np.arange(turns[0] - 0.5, longest + width, width)
    axes.hist(turns, edges.tolist(), weights=games / run.games, color=charts.BLUE, rwidth=0.9)
    if run.many_unfinished:
        share = run.unfinished_share.value
        axes.bar(longest + width, share, width, color=charts.VERMILION, label=f"unfinished: {percent(share)}")
        axes.legend(loc="upper center")
        axes.set_title(f"{percent(share)} of games were cut off unfinished")
    else:
        axes.set_title(f"Half end within {counted(int(run.turns['median']), 'turn')}, 90% within {run.turns['p90']:,}")
    axes.set_xlabel("turns" if width == 1 else f"turns, in steps of {width}")
    axes.set_ylabel("share of games")
    charts.whole_ticks(axes.xaxis, 7)
    charts.percent_ticks(axes.yaxis)
