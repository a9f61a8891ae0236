"""The chart of a run: win rates with intervals, and the spread of game lengths."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bluffsim.analyses.run import Run
from bluffsim.reports import charts
from bluffsim.reports.run import players, seat_finding
from bluffsim.reports.wording import percent
from bluffsim.sim.text import counted

_BARS = 60


def draw(run: Run) -> Figure:
    mixed, ruleset = len(run.setup.strategies) > 1, run.setup.ruleset
    rows = len(run.seats) + len(run.strategies) * mixed
    figure = Figure(figsize=(10, max(3.8, 2 + 0.36 * rows)))
    wins, lengths = figure.subplots(1, 2)
    names = [f"seat {seat}" for seat in run.seats["seat"]] + list(run.strategies["strategy"]) * mixed
    tables = [run.seats, run.strategies] if mixed else [run.seats]
    charts.dots(wins, names, np.vstack([table[["win_rate", "low", "high"]] for table in tables]), run.fair_share)
    if mixed:
        wins.axhline(len(run.seats) - 0.5, color="#CCCCCC", linewidth=1)
    wins.set_title(charts.label(seat_finding(run).rstrip("."), 46))
    wins.set_xlabel(f"games won per seat, with 95% intervals\n(dashed: the fair share, {percent(run.fair_share)})")
    _lengths(lengths, run)
    games = counted(run.games, "game") + f" of {run.planned:,} (partial)" * run.partial
    about = f"{ruleset.name}, {ruleset.rules.players} players: {games}, {players(run)}"
    charts.caption(figure, f"{about}, seed {run.setup.seed}.", *ruleset.rules.assumptions())
    return figure


def _lengths(axes: Axes, run: Run) -> None:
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
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
