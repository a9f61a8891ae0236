"""Defines the result that `bluffsim.tune` returns, with its printed page and its chart."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.rule_use import unused_rule_warnings
from bluffsim.analyses.run import seldom_won
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.tuning.search_space import changes
from bluffsim.analyses.tuning.tune import Tuning
from bluffsim.reports.common import page_parts
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import charts
from bluffsim.reports.render.numbers import percent, points, with_interval
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.sim.util.text import command_line, counted, format_value, join_words

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class TuneResult(Result):
    """The best parameter values that `tune` found, and what they gain on games that the search did not use.

    `strategy` names the tuned strategy, to pass as `strategy=`, and `values` holds the changed parameters. `before`,
    `after` and `gain` each have a `value` and the `low` and `high` bounds of its 95% confidence interval.
    """

    _command = "tune"

    def __init__(self, tuning: Tuning, typed: bool) -> None:
        """`typed` says whether the strategy was given as text or a path, and so can be named on a command line."""
        super().__init__(tuning.setup.to_dict(), _warnings(tuning))
        self._tuning, self._typed = tuning, typed
        self.strategy: str = tuning.tuned.named(tuning.start.person).argument
        self.values: dict[str, float] = changes(tuning.tuned, tuning.start)
        self.before: Estimate = tuning.holdout.win_rate(1)
        self.after: Estimate = tuning.holdout.win_rate(0)
        self.gain: Estimate = tuning.gain
        self.parameters: pd.DataFrame = tuning.parameters
        self.history = pd.DataFrame(tuning.history, columns=["games", "win_rate"])
        self.games: int = tuning.games
        self.stopped_by: str = tuning.stop
        self._keep_as_json(
            start=tuning.start.label,
            against=[opponent.label for opponent in tuning.setup.strategies[1:]],
            fresh_games=tuning.holdout.games,
            unfinished_before=tuning.unfinished_before,
            unfinished_after=tuning.unfinished_after,
            drawn_before=tuning.holdout.drawn(1),
            drawn_after=tuning.holdout.drawn(0),
        )

    def to_frame(self) -> pd.DataFrame:
        rows: list[tuple[Any, ...]] = [(name, None, *figure) for name, figure in self._keys_holding(Estimate).items()]
        rows += [("value", row.parameter, row.after, None, None) for row in self.parameters.itertuples()]
        rows += [("worth", name, *worth) for name, worth in self._tuning.ablations.items()]
        frame = pd.DataFrame(rows, columns=["measure", "parameter", "value", "low", "high"]).astype({"value": float})
        return frame.assign(strategy=self.strategy, **page_parts.provenance(self._tuning.setup))

    def _page(self) -> Page:
        tuning = self._tuning
        fresh, before = counted(tuning.holdout.games, "fresh game"), with_interval(self.before)
        if tuning.changed:
            wins = f"On {fresh} each, it wins {before} before tuning and {with_interval(self.after)} after."
        else:
            wins = f"On {fresh}, it wins {before}."
        body: list[Paragraph | Grid] = [_parameters(tuning), Paragraph(wins), Paragraph(f"{_finding(tuning)}.")]
        body += page_parts.draws(tuning.holdout.drawn(1), tuning.holdout.drawn(0), "before tuning", "after tuning")
        if tuning.changed:
            paste = command_line(["--strategy", self.strategy]) if self._typed else f"parameters={self.values}"
            body.append(Paragraph(paste, "code"))
            if self._typed and not tuning.start.person:
                short = f"For a short label in other results, put a name before it: tuned={tuning.start.name}:…"
                body.append(Paragraph(short, "note"))
        if guessed := [dimension.name for dimension in tuning.dimensions if dimension.guessed]:
            guess = f"No range is given for {join_words(guessed)}, so one was guessed. Set it with --parameter."
            body.append(Paragraph(guess, "note"))
        body.append(Paragraph("It may do worse against other strategies, and better values may exist.", "note"))
        return page_parts.framed(tuning.setup, _about(tuning), self.warnings, body)

    def _draw(self) -> Figure:
        tuning, figure = self._tuning, charts.figure(10, 3.8)
        rates, history = figure.subplots(1, 2)
        charts.dots(rates, ["before tuning", "after tuning"], [self.before, self.after])
        rates.set_title(charts.label(_finding(tuning), 46))
        rates.set_xlabel("fresh games won, with 95% intervals")
        history.plot(self.history["games"], self.history["win_rate"], marker=".")
        history.axhline(self.before.value, **charts.REFERENCE)
        history.set_title("The search")
        history.set(xlabel="games played (dashed: before tuning)", ylabel="win rate of the values being tried")
        charts.thousands_ticks(history.xaxis)
        charts.percent_ticks(history.yaxis)
        page_parts.caption(figure, tuning.setup, _about(tuning))
        return figure


def _about(tuning: Tuning) -> str:
    opponents = join_words(opponent.label for opponent in tuning.setup.strategies[1:])
    tables = "a table" if len(tuning.setup.strategies) == 2 else "a table each"
    games = counted(tuning.games, "game")
    return f"{tuning.start.label} against {tables} of {opponents}, {games}, seed {tuning.setup.seed}"


def _finding(tuning: Tuning) -> str:
    if not tuning.shown and seldom_won(tuning.unfinished_after, tuning.holdout.drawn(0)):
        return "Most games have no winner, so they say little of which values are better"
    if not tuning.changed:
        return "The search found no better values"
    if tuning.shown:
        return f"Tuning gains {points(tuning.gain)}"
    return f"The fresh games show no gain: {points(tuning.gain)}"


def _warnings(tuning: Tuning) -> list[str]:
    warnings = unused_rule_warnings(tuning.setup.ruleset, [tuning.holdout.tally])
    warnings += [
        *tuning.setup.warnings(),
        *page_parts.STOPPED[tuning.stop],
        *page_parts.mostly_drawn(tuning.holdout.drawn(0)),
    ]
    if tuning.many_unfinished:
        before, after = percent(tuning.unfinished_before.value), percent(tuning.unfinished_after.value)
        warnings.append(f"Games cut off unfinished count as not won: {before} before tuning, and {after} after.")
    return warnings


def _parameters(tuning: Tuning) -> Grid:
    def shown(value: float) -> str:
        return format_value(value).removesuffix(".0")

    rows = []
    for dimension in tuning.dimensions:
        before, after = dimension.parameter.value, tuning.tuned.parameters[dimension.name].value
        searched = "either" if dimension.parameter.kind is bool else f"{dimension.low:g} to {dimension.high:g}"
        lost = points(tuning.ablations[dimension.name]) if dimension.name in tuning.ablations else ""
        rows.append([dimension.name, searched, shown(before), "" if after == before else shown(after), lost])
    return Grid(["parameter", "range searched", "original", "tuned", "win rate lost if reverted"], rows)
