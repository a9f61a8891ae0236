"""Defines the result that `bluffsim.advise` returns, with its printed page and its chart."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.advice.advise import PositionAdvice
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.common import page_parts
from bluffsim.reports.common.position_advice import about_lies, listed
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import charts
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.sim.util.text import counted, quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_OPTIONS = 10


class AdviseResult(Result):
    """How often one player takes each option in a position.

    `options` has a row for each option, with its `chance` and that figure's interval. `chances` has the same chances by
    the answer that a strategy would return, such as `True` or a `Play`. `lie` is how often the claim in question is a
    lie, or None, and `like` says in which positions that was counted. `untyped` has what was not given.
    """

    _command = "advise"

    def __init__(self, advice: PositionAdvice, seed: int) -> None:
        self._advice, position, bot, found = advice, advice.position, advice.adviser.bot, advice.lie_rate
        self._setup = Setup.of(position.ruleset, {each.label: each for each in (bot, *advice.among)}.values(), seed)
        super().__init__(self._setup.to_dict(), self._setup.warnings())
        self.decision: str = position.decision
        self.position: str = position.describe()
        self.player: str = bot.label
        rows = [(option.name, *option.chance) for option in advice.options]
        self.options: pd.DataFrame = pd.DataFrame(rows, columns=["option", "chance", "low", "high"])
        self.exact: bool = not (advice.tries or advice.views)
        self.lying: Estimate | None = advice.lying
        certainty, measured = position.certainty(), found.rate if found else None
        self.lie: Estimate | None = Estimate(*[float(certainty.is_lie)] * 3) if certainty else measured
        self.like: dict[str, str] = found.like if found else {}
        self.like_positions: int = found.positions if found else 0
        self.among: list[str] = [each.label for each in advice.among]
        spreads = [(spread.unknown.label, *spread[1:]) for spread in advice.spreads]
        self.untyped: pd.DataFrame = pd.DataFrame(spreads, columns=["what", "median", "least", "most"])
        self.assumed: list[str] = list(position.assumptions()) if advice.views else []
        if advice.views and advice.adviser.keeps_notes(position.decision):
            self.assumed.append(f"{bot.label} can keep notes during a game, and is asked without any.")
        self._keep_as_json()
        self.chances: dict[Any, float] = {option.answer: option.chance.value for option in advice.options}

    def to_frame(self) -> pd.DataFrame:
        lie = dict(zip(("lie", "lie_low", "lie_high"), self.lie or (), strict=False))
        about: dict[str, Any] = {"decision": self.decision, "position": self.position, "player": self.player}
        return self.options.assign(**about | lie | page_parts.provenance(self._setup))

    def _page(self) -> Page:
        advice = self._advice
        body: Page = [
            Paragraph(self.position, "heading"),
            Paragraph(f"The advice comes from the player {quoted(self.player)}. {advice.adviser.reason}".rstrip()),
            Grid(["option", "how often"], listed(advice.options, _MOST_OPTIONS)),
            *paragraphs(about_lies(advice)),
            *self._basis(),
        ]
        has_intervals = not self.exact or advice.lie_rate is not None
        return page_parts.framed(self._setup, "advice on a position", self.warnings, body, exact=not has_intervals)

    def _basis(self) -> Page:
        advice = self._advice
        if not advice.views:
            how = f"It was asked {advice.tries:,} times, with other luck each time."
            return [Paragraph("Its chances are exact." if self.exact else how, "note")]
        rows = [
            [unknown.label, unknown.option, str(median), f"{least} to {most}" if least < most else "always"]
            for unknown, median, least, most in advice.spreads
        ]
        return [
            Paragraph("What was assumed", "heading"),
            Paragraph(
                f"All that you did not give comes from the {counted(advice.views, 'closest position')} in games among "
                f"{self.among[0]} players (seed {self.seed}). The advice is the average over those."
            ),
            Grid(["not given", "give it with", "typically", "range"], rows, 2),
            *paragraphs(self.assumed),
        ]

    def _draw(self) -> Figure:
        shown = self.options.head(_MOST_OPTIONS)[::-1]
        figure = charts.figure(8, 1.8 + 0.35 * len(shown))
        axes, errors = figure.subplots(), [shown["chance"] - shown["low"], shown["high"] - shown["chance"]]
        axes.barh(range(len(shown)), shown["chance"], xerr=errors, tick_label=[*map(charts.label, shown["option"])])
        axes.set_xlim(0, 1)
        charts.percent_ticks(axes.xaxis)
        charts.title(figure, self.position, 85, 11)
        page_parts.caption(figure, self._setup, f"how often {self.player} takes each option")
        return figure
