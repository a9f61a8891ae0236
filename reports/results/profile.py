"""Defines the result that `bluffsim.profile` returns, with its printed page and its chart."""

from __future__ import annotations

import linecache
from typing import TYPE_CHECKING

import pandas as pd

from bluffsim.analyses.profile import PYTHON, ROUNDS, SCALAR, Profile
from bluffsim.analyses.setup import Setup
from bluffsim.reports.common import page_parts
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import charts
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.sim.compiler.diagnostics import as_sentence

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_REPLAYED = (
    "Some games, such as game {game:,} of seed {seed}, are played again as plain Python, which is far slower. Compiled "
    "code met a value that it cannot handle as Python does, such as a whole number of over 64 bits."
)
_CHOICES = "A choice that a game file or a rule file asks for is at its fastest when compiled, one game at a time."
_HEADINGS = {PYTHON: "These lines keep it from compiling", SCALAR: "These lines keep it from being vectorised"}


class ProfileResult(Result):
    """How fast a strategy plays, and why.

    `times` has the nanoseconds for a turn, with the strategy in every seat and then the game's default strategy.
    `decisions` says how each decision `runs`, and `lines` has each line that keeps one from running in a faster way.
    """

    _command = "profile"

    def __init__(self, profile: Profile, seed: int) -> None:
        self._setup = Setup.of(profile.ruleset, profile.bots, seed)
        replayed = (
            [] if profile.replayed_deal is None else [_REPLAYED.format(game=profile.replayed_deal + 1, seed=seed)]
        )
        super().__init__(self._setup.to_dict(), [*self._setup.warnings(), *replayed])
        times = [(bot.label, *each.scaled(1e9)) for bot, each in zip(profile.bots, profile.seconds, strict=True)]
        self.times: pd.DataFrame = pd.DataFrame(times, columns=["strategy", "nanoseconds", "fastest", "slowest"])
        decisions = [each[:3] for each in profile.decisions]
        self.decisions: pd.DataFrame = pd.DataFrame(decisions, columns=["decision", "strategy", "runs"])
        lines = dict.fromkeys(
            (file, line, linecache.getline(file, line).strip(), as_sentence(cause), each.runs)
            for each in profile.decisions
            for cause, file, line in each.problems
        )
        self.lines: pd.DataFrame = pd.DataFrame(sorted(lines), columns=["file", "line", "code", "cause", "runs"])
        self._keep_as_json()

    def to_frame(self) -> pd.DataFrame:
        about = {"nanoseconds": self.times["nanoseconds"][0], **page_parts.provenance(self._setup)}
        return self.decisions.assign(**about)

    def _page(self) -> Page:
        times = [[name, f"{usual:,.1f} ({low:,.1f}–{high:,.1f})"] for name, usual, low, high in self.times.to_numpy()]
        body: list[Paragraph | Grid] = [
            Grid(["strategy (in every seat)", "nanoseconds a turn"], times),
            Paragraph(f"Each is the median of {ROUNDS} rounds on one core, with the fastest and the slowest.", "note"),
        ]
        for runs, lines in self.lines.groupby("runs"):
            body.append(Paragraph(_HEADINGS[str(runs)], "heading"))
            for file, line, code, cause, _ in lines.to_numpy():
                body += [Paragraph(f"{file}, line {line}. {cause}"), *([Paragraph(code, "code")] if code else [])]
        body.append(Grid(["decision", "made by", "runs"], self.decisions.to_numpy().tolist(), 3))
        if self._setup.ruleset.rules.choices:
            body.append(Paragraph(_CHOICES, "note"))
        return page_parts.framed(self._setup, "a strategy's speed", self.warnings, body, exact=True)

    def _draw(self) -> Figure:
        shown, figure = self.times[::-1], charts.figure(8, 2.6)
        axes, usual = figure.subplots(), shown["nanoseconds"]
        errors, labels = [usual - shown["fastest"], shown["slowest"] - usual], [*map(charts.label, shown["strategy"])]
        bars = axes.barh(range(len(shown)), usual, xerr=errors, tick_label=labels)
        axes.bar_label(bars, [f"{each:,.1f}" for each in usual], padding=4)
        axes.margins(x=0.12)
        charts.title(figure, "Nanoseconds for a turn, with one strategy in every seat", 85, 11)
        page_parts.caption(figure, self._setup, f"the median and the range of {ROUNDS} rounds")
        return figure
