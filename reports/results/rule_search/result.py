"""Defines the result that `bluffsim.sweep` returns when it is given goals, with its printed page and its chart."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.rule_search import tables
from bluffsim.analyses.rule_search.candidates import RuleCandidate
from bluffsim.analyses.rule_search.goals import Goal
from bluffsim.analyses.rule_search.search import RuleSearch
from bluffsim.analyses.rule_use import unused_rule_warnings
from bluffsim.analyses.seat_figures import MEASURE_PREFIX, WIN_RATE
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.common import page_parts
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import charts, numbers
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.reports.results.rule_search import sentences
from bluffsim.reports.results.rule_search.best_rules import BestRulesFile
from bluffsim.reports.results.sweep import ROTATING, SweepResult
from bluffsim.sim.util.text import command_line, counted, join_words, quoted
from bluffsim.strategies.loading.strategy_like import LADDER

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_LISTED = 10  # of those that pass at one table size
_PANELS_ACROSS = 3


class SearchResult(SweepResult):
    """The rules that a search tried against its goals.

    `table` has a row for each candidate and table size, `best` has the rows that were chosen, and `figures` has every
    measurement.
    """

    def __init__(self, search: RuleSearch, best_rules: BestRulesFile | None) -> None:
        basis = search.setup.to_dict() | {"assumptions": sentences.assumptions(search)}
        Result.__init__(self, basis, _warnings(search))
        self._search, self._best_rules = search, best_rules
        self.want: list[str] = [goal.text for goal in search.asked]
        self.games, self.partial = search.games, search.partial
        self.table = tables.candidates(search)
        self.best: pd.DataFrame = self.table[self.table["best"]].reset_index(drop=True)
        self.figures: pd.DataFrame = tables.figures(search)
        self._keep_as_json(
            vary={axis.name: list(axis.values) for axis in search.grid.axes},
            players=list(search.sizes),
            line_up=[bot.label for bot in search.grid.bots],
            tolerance=search.tolerance,
            pace=search.pace,
            rotate_dealer=search.rotate_dealer,
            best_file=str(best_rules.path) if best_rules and best_rules.is_written else None,
        )

    def to_frame(self) -> pd.DataFrame:
        about = page_parts.provenance(self._search.setup) | {"assumptions": " ".join(self.assumptions)}
        about |= {"partial": True} if self.partial else {}
        return self.table.assign(**{key: value for key, value in about.items() if key not in self.table})

    def _page(self) -> Page:
        search = self._search
        notes = [
            " ".join([sentences.confirmed(search), *sentences.method(search)]),
            *search.left_out,
            *self.assumptions,
        ]
        start = search.given
        return [
            Paragraph(f"{start.name}: rules that meet {sentences.goals(search)}, seed {search.seed}", "heading"),
            Paragraph(f"Before any change: {start.rules.sentence()}"),
            *paragraphs([*page_parts.who_plays_what(search.grid.bots), *([ROTATING] if search.rotate_dealer else [])]),
            *paragraphs(self.warnings, "warning"),
            Paragraph(f"{sentences.finding(search)}."),
            *_passing(search),
            *_nearest(search),
            *_undecided(search),
            *(_written(self._best_rules) if self._best_rules else []),
            *paragraphs(dict.fromkeys([*notes, *page_parts.footnotes(search.setup)]), "note"),
        ]

    def _draw(self) -> Figure:
        search, goals = self._search, _shown_goals(self._search)
        across = min(len(goals), _PANELS_ACROSS)
        down = -(-len(goals) // across)
        figure = charts.figure(max(4 * across, 7), 1.6 + 3 * down)
        panels = figure.subplots(down, across, squeeze=False).flat
        for goal, axes in zip(goals, panels, strict=False):
            _draw_goal(axes, search, goal)
        for axes in panels:
            axes.set_visible(False)
        if (legend := figure.axes[0].get_legend_handles_labels())[1][1:]:
            figure.legend(*legend, loc="outside right center")
        charts.title(figure, sentences.finding(search), int(figure.get_figwidth() * 9.5))
        chosen = "; ".join(
            f"with {players}, {sentences.changes(candidate)}"
            for players, candidate in sorted(_plotted_candidates(search).items())
        )
        about = f"{search.given.name}, seed {search.seed}. The best or nearest rules: {chosen or 'none'}."
        basis = [sentences.confirmed(search), *page_parts.who_plays_what(search.grid.bots), *self.assumptions]
        charts.caption(figure, about, *basis, "Goals are shaded; intervals are 95%.")
        return figure


def _warnings(search: RuleSearch) -> list[str]:
    """Return the warnings.

    Those about rules cover only the chosen ones, as a search tries many that nobody would play.
    """
    warnings = [line for candidate in search.best.values() for line in candidate.ruleset.rules.warnings()]
    for players, case in search.watched.items():
        where = f" of the {'best' if players in search.solved else 'nearest'} rules for {players} players"
        warnings[:0] = unused_rule_warnings(case.ruleset, [case.run.tally], where)
    if search.partial:
        tried = sum(bool(trial.results) for trial in search.trials)
        progress = f"{tried:,} of {counted(len(search.trials), 'candidate')} were judged, the fewest changes first"
        warnings.insert(0, f"This result is partial: {progress}.")
    return list(
        dict.fromkeys([*warnings, *sentences.overlooked(search), *search.grid.ambiguities, *search.strategy_warnings])
    )


def _shown_goals(search: RuleSearch) -> list[Goal]:
    """Return one goal for each measure that the user asked about."""
    return [goal for goal in search.measured if not goal.implied]


def _heading(goal: Goal) -> str:
    if goal.player:
        return goal.player if goal.measure == WIN_RATE else goal.label
    if goal.measure.startswith(MEASURE_PREFIX):
        return goal.label
    return goal.measure.replace("_", " ") + (" (points)" if goal.unit == "points" else "")


def _passing(search: RuleSearch) -> Page:
    goals, rows, hidden = _shown_goals(search), [], 0
    for players in search.solved:
        passing, best = search.passing(players), search.best[players]
        listed = [best if candidate.trial is best.trial else candidate for candidate in passing[:_MAX_LISTED]]
        listed += [] if best in listed else [best]
        hidden += len(passing) - len(listed)
        for candidate in listed:
            figures = [
                numbers.in_cell(estimate, goal.unit)
                for goal in goals
                if (estimate := candidate.trial.on(goal.column).estimate)
            ]
            rows.append([str(players), "best" if candidate is best else "", sentences.changes(candidate), *figures])
    if not rows:
        return []
    more = [f"{hidden:,} more pass, with as many changes or more: see --format csv, or result.table."] if hidden else []
    if any(search.best[players].rank > search.passing(players)[0].rank for players in search.solved):
        more.append("The best is not always the first: one set of rules is kept for as many table sizes as it suits.")
    return [
        Paragraph("These pass, the fewest changes first", "heading"),
        Grid(["players", "", "changes", *map(_heading, goals)], rows, 3),
        *paragraphs(more),
    ]


def _nearest(search: RuleSearch) -> Page:
    nearest = [candidate for players in search.sizes for candidate in search.nearest(players)]
    rows = [
        [str(candidate.players), sentences.changes(candidate), sentences.misses(candidate.trial)]
        for candidate in nearest
    ]
    grid = Grid(["players", "changes", "what it misses"], rows, 3)
    return [Paragraph("The nearest, where none passes", "heading"), grid] if rows else []


def _undecided(search: RuleSearch) -> Page:
    count = sum(trial.outcome == "undecided" for trial in search.trials)
    text = f"{counted(count, 'candidate')} {'is' if count == 1 else 'are'} undecided: more --games may settle that."
    return [Paragraph(text)] if count else []


def _written(best_rules: BestRulesFile) -> Page:
    search, name = best_rules.search, quoted(best_rules.path)
    if not best_rules.is_written:
        why = "the search was not finished" if search.partial else "no candidate passes"
        return [Paragraph(f"{name} was not written, as {why}.", "warning")]
    unsolved = search.unsolved
    caveat = f" With {join_words(unsolved, 'or')} players they miss a goal, as the file says." if unsolved else ""
    return [
        Paragraph(f"The best rules are in {name}.{caveat} For all their figures:"),
        Paragraph(command_line(_report_command(best_rules)), "code"),
    ]


def _report_command(best_rules: BestRulesFile) -> list[str]:
    """Return a `report` command with the search's own criteria, so that the report cannot contradict this page."""
    search = best_rules.search
    command = ["bluffsim", "report", "--variant", str(best_rules.path), "--players", ",".join(map(str, search.sizes))]
    if search.real_table or search.grid.bots[0].label != search.given.game.default_strategy:
        command += [part for bot in search.grid.bots for part in ("--strategy", bot.argument)]
    if search.rotate_dealer:
        command.append("--rotate-dealer")
    if search.pace != search.given.game.seconds_per_turn:
        command += ["--pace", f"{search.pace:.12g}"]
    lengths = [goal for goal in search.asked if goal.measure == "minutes_median"]
    low, high = max([0, *(goal.low for goal in lengths)]), min([inf, *(goal.high for goal in lengths)])
    if low < high < inf:
        command += ["--within", f"{low:.12g}..{high:.12g}".removeprefix("0..")]
    return [*command, "--tolerance", f"{search.tolerance * 100:.12g}", "--out", "report"]


def _plotted_candidates(search: RuleSearch) -> dict[int, RuleCandidate]:
    """Return the best candidate for each table size, or else the nearest, even if its games stall."""
    return {players: nearest[0] for players in search.sizes if (nearest := search.nearest(players))} | search.best


def _draw_goal(axes: Axes, search: RuleSearch, goal: Goal) -> None:
    """Plot one goal's measure for the chosen rules at each table size, with a series for each line-up."""
    scale = numbers.scale(goal.unit)
    series: dict[str, dict[int, Estimate | None]] = {}
    for players, candidate in _plotted_candidates(search).items():
        for result in candidate.trial.results:
            if result.goal == goal:
                series.setdefault(result.strategy, {})[players] = result.estimate
    order = [*LADDER, *series]
    for index, (strategy, by_size) in enumerate(sorted(series.items(), key=lambda item: order.index(item[0]))):
        x = [players + 0.12 * (index - (len(series) - 1) / 2) for players in by_size]
        style: dict[str, Any] = charts.series_style(index) | {"linestyle": "", "capsize": 2, "markersize": 5}
        axes.errorbar(x, *charts.with_errors(by_size.values(), scale), label=charts.label(strategy, 20), **style)
    same = [other for other in search.asked if other.column == goal.column]
    low, high = max(other.low for other in same) * scale, min(other.high for other in same) * scale
    for limit in (low, high):
        if abs(limit) < inf:
            axes.axhline(limit, **charts.REFERENCE)
    axes.margins(y=0.15)
    bottom, top = axes.get_ylim()
    axes.axhspan(max(low, bottom), min(high, top), color=charts.GREEN, alpha=0.1, linewidth=0)
    axes.set_ylim(bottom, top)
    axes.set_xticks(search.sizes)
    axes.set_xlim(search.sizes[0] - 0.5, search.sizes[-1] + 0.5)
    axes.set_xlabel("players")
    axes.set_ylabel(charts.label(f"{goal.label} ({goal.unit})" if goal.unit else goal.label, 32))
    axes.set_title(charts.label(join_words(other.text for other in same), 36))
