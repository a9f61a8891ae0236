"""Defines the result that `bluffsim.run` returns, with its printed page and its chart."""

from __future__ import annotations

from math import ceil, floor
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bluffsim.analyses.rule_use import unused_rule_warnings
from bluffsim.analyses.run import Run
from bluffsim.analyses.seat_figures import LAST, NO_ESTIMATE, OPTIONS
from bluffsim.analyses.stats.intervals import Estimate, sign
from bluffsim.reports.common import page_parts, seat_tables
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import charts, numbers
from bluffsim.reports.render.numbers import percent, with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.reports.storage.checkpoints import run_checkpoint
from bluffsim.sim.util.text import counted, join_words, plural
from bluffsim.strategies.learned.player import LEARNED, has_caveat

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TOPICS = {"end": "Games", "costs": "Losses", "use": "Optional rules"}
_MAX_BARS = 60
_MANY_IN_A_RUT = 0.05


class RunResult(Result):
    """The win rates, game lengths and habits that `run` measured.

    `seats`, `strategies`, `by_seat`, `rates` and `measures` are DataFrames. Rates are fractions, and the `low` and
    `high` columns bound their 95% confidence intervals. `teams` lists the groups of seats that always won together.
    """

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
        self.by_seat: pd.DataFrame = run.by_seat
        self.teams: list[list[int]] = run.teams
        self.turns: dict[str, float] = run.turns
        self.pace: float = run.pace
        self.minutes: dict[str, float] = run.minutes
        self.within: tuple[float, float] | None = run.within
        self.within_share: Estimate | None = run.within and run.share_within(run.within, run.pace)
        self.rotate_dealer: bool = bool(run.rotate_dealer)
        self.rates: pd.DataFrame = run.rates
        self.measures: pd.DataFrame = run.figures.measures(run.scopes)
        self.options: Estimate | None = run.figures.options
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
            ("pace", None, None, run.pace, None, None),
            ("minutes_mean", None, None, *run.mean_turns.scaled(run.pace / 60)),
            *((f"minutes_{name}", None, None, run.minutes[name], None, None) for name in ("median", "p90")),
        ]
        if run.within and self.within_share:
            rows += [
                ("within_least_minutes", None, None, run.within[0], None, None),
                ("within_most_minutes", None, None, run.within[1], None, None),
                ("within_share", None, None, *self.within_share),
            ]
        rows += [(OPTIONS, None, None, *self.options)] if self.options else []
        rows += [*run.figures.rows(run.scopes), *seat_tables.by_seat_rows(run.by_seat)]
        frame = pd.DataFrame(rows, columns=["measure", "seat", "strategy", "value", "low", "high"])
        return frame.astype({"seat": "Int64"}).assign(
            games=run.games, partial=run.partial, **page_parts.provenance(run.setup)
        )

    def _page(self) -> Page:
        run = self._run
        scopes = run.scopes if len(run.strategies) > 1 else run.scopes[:-1]  # a lone strategy's figures are the table's
        habits = page_parts.habits(run.rates[run.rates["topic"] == "plays"], list(run.strategies["strategy"]))
        body: Page = [
            *paragraphs(_handicaps(run)),
            _wins(run),
            *paragraphs(seat_tables.teams(run.wins.teams)),
            Paragraph(" ".join(f"{finding}." for finding in _findings(run))),
            *seat_tables.wins_by_seat(run.by_seat),
            *seat_tables.places(run.figures, scopes),
            *paragraphs(f"{finding}." for finding in _last_place_finding(run)),
            Paragraph(_length(run)),
            Paragraph(_time(run)),
            *seat_tables.measures(run.figures, scopes),
            *([habits] if habits.rows else []),
            *_table_rates(run),
        ]
        return page_parts.framed(
            run.setup, f"{counted(run.games, 'game')}, {_describe_players(run)}", self.warnings, body
        )

    def _draw(self) -> Figure:
        run = self._run
        names, rates = [f"seat {seat}" for seat in run.seats["seat"]], page_parts.estimates(run.seats, "win_rate")
        if mixed := len(run.strategies) > 1:
            names += list(run.strategies["strategy"])
            rates += page_parts.estimates(run.strategies, "win_rate")
        rows = len(names)
        if run.drawn:
            names, rates = [*names, "drawn"], [*rates, run.drawn_share]
        last_place = _last_place_finding(run) if run.judges_last else []
        figure = charts.figure(14 if last_place else 10, max(4.2, 2 + 0.36 * len(names)))
        wins, *lasts, lengths = figure.subplots(1, 2 + len(last_place))
        for axes, finding in zip(lasts, last_place, strict=True):
            chances = [run.figures.estimate(LAST, scope) or NO_ESTIMATE for scope in run.scopes[:rows]]
            charts.dots(axes, names[:rows], chances)
            axes.set_title(charts.label(finding, 40), pad=35)
            axes.set_xlabel("games in last place per seat, with 95% intervals")
        charts.dots(wins, names, rates, run.fair_share)
        if mixed:
            wins.axhline(len(run.seats) - 0.5, color="#CCCCCC", linewidth=1)
        if run.drawn:
            wins.axhline(rows - 0.5, color="#CCCCCC", linewidth=1)
        wins.set_title(charts.label(_findings(run)[0], 46), pad=35)  # level with the title over the minutes
        wins.set_xlabel(f"games won per seat, with 95% intervals\n(dashed: the fair share, {percent(run.fair_share)})")
        _draw_lengths(lengths, run)
        planned = f" of {run.planned:,} (partial)" if run.partial else ""
        page_parts.caption(
            figure, run.setup, f"{counted(run.games, 'game')}{planned}, {_describe_players(run)}", *_handicaps(run)
        )
        return figure


def _describe_players(run: Run) -> str:
    labels = [record.label for record in run.setup.strategies]
    if len(labels) == 1:
        players = f"{labels[0]} in every seat"
    elif run.rotate_dealer:
        players = f"{join_words(labels[index] for index in run.line_up)} in that order, starting in turn"
    elif run.fixed_seats:
        players = f"{join_words(labels[index] for index in run.line_up)} in that order"
    else:
        seats = {
            record.label: run.line_up.count(index) for index, record in enumerate(run.setup.strategies) if record.person
        }
        names = (f"{label} ({seats[label]} seats)" if seats.get(label, 1) > 1 else label for label in labels)
        players = f"{join_words(names)} changing seats"
    return f"{players}, seed {run.setup.seed}"


def _handicaps(run: Run) -> list[str]:
    """Return notes on whether a per-seat setting follows the seat or the player, which the rules do not say."""
    by_seat, labels = (
        run.setup.ruleset.rules.given_by_seat(),
        [run.setup.strategies[index].label for index in run.line_up],
    )
    if run.rotate_dealer:
        notes = [
            f"The setting {name} stays with the player: {join_words(map('{} has {}'.format, labels, values))}."
            for name, values in by_seat.items()
        ]
        if notes and any(record.spec == LEARNED for record in run.setup.strategies):
            notes.append("Each seating has a learned player of its own. The one named is the first seating's.")
        return notes
    if len(run.setup.names) > 1 and not run.fixed_seats:
        return [
            f"The setting {name} stays with the seat. --rotate-dealer keeps it with the player." for name in by_seat
        ]
    return []


def _findings(run: Run) -> list[str]:
    """Return the main conclusions. With named players or a rotating dealer, the one about the players is first."""
    if has_caveat(run.setup.warnings()):
        return [page_parts.NO_VERDICT]
    compares_players = (run.rotate_dealer or run.setup.names) and not run.fixed_seats
    if not (compares_players and run.player_gap and run.fair_share):
        return [_seat_finding(run)]
    best, worst, gap = run.player_gap
    if sign(gap) > 0:
        return [f"{best} wins more than {worst} by {numbers.points(gap)}", _seat_finding(run)]
    if run.seldom_won:
        return ["Most games have no winner, so they say little of the players"]
    bound = numbers.at_most(gap.high * 100)
    return [f"These games show no player to be ahead: the gap is under {bound} points", _seat_finding(run)]


def _seat_finding(run: Run) -> str:
    wins, gap = run.wins, run.seat_gap[2]
    if run.unfinished == run.games:
        return "No game finished, so nothing can be said of the seats"
    if run.unfinished + run.drawn == run.games:
        return "No game was won, so nothing can be said of the seats"
    if len(wins.sides) == 1:
        return "All the seats win or lose together"
    if run.seldom_won and not run.seats_differ:
        return "Most games have no winner, so they say little of the seats"
    if not run.seats_differ:
        bound = numbers.at_most(gap.high * 100)
        side = "side" if wins.teams else "seat"
        return f"These games show no {side} to be better than another: the gap is under {bound} points"
    together = (
        ", which is the effect of seat and strategy together" if run.fixed_seats and len(run.strategies) > 1 else ""
    )
    best, worst = wins.side_of(wins.best), wins.side_of(wins.worst)
    leads = f"{seat_tables.seats_named(best).capitalize()} {'win' if best[1:] else 'wins'}"
    return f"{leads} more than {seat_tables.seats_named(worst)} by {numbers.points(gap)}{together}"


def _last_place_finding(run: Run) -> list[str]:
    lasts = run.lasts
    if not (run.figures.ranks_losers and any(lasts.counts)) or run.seldom_won or has_caveat(run.setup.warnings()):
        return []
    if sign(gap := lasts.widest_gap()) > 0:
        return [f"Seat {lasts.best + 1} is last more often than seat {lasts.worst + 1} by {numbers.points(gap)}"]
    bound = numbers.at_most(gap.high * 100)
    return [f"These games show no seat to be last more often than another: the gap is under {bound} points"]


def _warnings(run: Run) -> list[str]:
    warnings = [*unused_rule_warnings(run.setup.ruleset, [run.tally]), *run.setup.warnings()]
    warnings += [*page_parts.mostly_drawn(run.drawn_share), *page_parts.often_tied(run.won_by_all)]
    if (stuck := run.in_a_rut) and stuck.value >= _MANY_IN_A_RUT:
        warnings.append(
            f"{with_interval(stuck)} of the games went past {run.setup.ruleset.game.patience:,} turns. The built-in "
            "bots then stop calling all but last plays, to end the game, so those lengths rest on their patience."
        )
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
    rates = [*page_parts.estimates(run.seats, "win_rate"), *page_parts.estimates(run.strategies, "win_rate")]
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


def _time(run: Run) -> str:
    mean = with_interval(run.mean_turns.scaled(run.pace / 60), "")
    median, p90 = (numbers.number(run.minutes[name], 1 if run.minutes[name] >= 1 else 2) for name in ("median", "p90"))
    time = f"Minutes, at {_pace(run)}: mean {mean}, median {median}, 90% within {p90}."
    if not run.within:
        return time
    share = with_interval(run.share_within(run.within, run.pace))
    return f"{time} Games that end {_describe_span(*run.within)}: {share}."


def _pace(run: Run) -> str:
    return f"{run.pace:g} {plural('second', run.pace)} a turn"


def _describe_span(low: float, high: float) -> str:
    minutes = f"{high:g} {plural('minute', high)}"
    return f"in {low:g} to {minutes}" if low else f"within {minutes}"


def _table_rates(run: Run) -> list[Paragraph]:
    lines = []
    for topic, title in _TOPICS.items():
        rates = run.rates[run.rates["topic"] == topic]
        named = zip(rates["label"], page_parts.estimates(rates, "rate"), strict=True)
        if parts := [f"{label} {with_interval(rate)}" for label, rate in named]:
            lines.append(Paragraph(f"{title}: {'; '.join(parts)}."))
    return lines


def _draw_lengths(axes: Axes, run: Run) -> None:
    turns, games = run.lengths["turns"].to_numpy(), run.lengths["games"].to_numpy(float, copy=True)
    games[-1] -= run.unfinished  # they all stand at the cap, and get a bar of their own
    # The longest thousandth would squeeze the rest against the axis.
    longest = turns[-1] if run.many_unfinished else turns[np.searchsorted(games.cumsum(), 0.999 * games.sum())]
    # A game mostly ends on a turn that depends on the winner's seat, so bars hold whole laps.
    seats = len(run.seats)
    width = 1 if longest - turns[0] < _MAX_BARS else seats * -(-(longest - turns[0] + 1) // (_MAX_BARS * seats))
    edges = np.arange(turns[0] - 0.5, longest + width, width)
    axes.hist(turns, edges.tolist(), weights=games / run.games, color=charts.BLUE, rwidth=0.9)
    if run.many_unfinished:
        share = run.unfinished_share.value
        axes.bar(longest + width, share, width, color=charts.VERMILION, label=f"unfinished: {percent(share)}")
        axes.set_title(f"{percent(share)} of games were cut off unfinished")
    else:
        axes.set_title(f"Half end within {counted(int(run.turns['median']), 'turn')}, 90% within {run.turns['p90']:,}")
    axes.set_xlabel("turns" if width == 1 else f"turns, in steps of {width}")
    axes.set_ylabel("share of games")
    charts.whole_ticks(axes.xaxis, 7)
    charts.percent_ticks(axes.yaxis)
    _draw_minutes(axes, run)


def _draw_minutes(axes: Axes, run: Run) -> None:
    minutes_per_turn = run.pace / 60
    top = axes.secondary_xaxis(
        "top", functions=(lambda turns: np.multiply(turns, minutes_per_turn), lambda m: np.divide(m, minutes_per_turn))
    )
    top.set_xlabel(f"minutes, at {_pace(run)}")
    if run.within:
        share, limits = percent(run.share_within(run.within, run.pace).value), axes.get_xlim()
        low, high = (end / minutes_per_turn for end in run.within)
        # To the edges of the bars, so that a game that just fits is shaded.
        span = ceil(round(low, 9)) - 0.5, floor(round(high, 9)) + 0.5
        axes.axvspan(
            *span, color=charts.GREEN, alpha=0.15, zorder=0, label=f"{share} end {_describe_span(*run.within)}"
        )
        axes.set_xlim(limits)
    if axes.get_legend_handles_labels()[0]:
        axes.set_ylim(0, axes.get_ylim()[1] * 1.2)  # leave space for the legend
        axes.legend(loc="upper center", fontsize=9)
