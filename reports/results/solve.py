"""Defines the result that `bluffsim.solve` returns, with its printed page and its chart."""

from __future__ import annotations

from math import ceil, floor
from typing import TYPE_CHECKING

import pandas as pd

from bluffsim.analyses.setup import Setup
from bluffsim.analyses.solve import Solution, choices, stages
from bluffsim.reports.common import page_parts
from bluffsim.reports.common.advice import advice_page, draw_advice
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import formats
from bluffsim.reports.render.numbers import percent
from bluffsim.reports.render.page import Page, Paragraph

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OUT_OF_TIME = "Time ran out before the target was reached. Allow more --minutes for a closer answer."
_PARTIAL = (
    "This result is partial: the search was interrupted. The bounds hold, but the policy and the advice are only as "
    "good as the exploitability says."
)


class SolveResult(Result):
    """A near-optimal policy for a two-player game, with advice on how to play it.

    `value` is seat 1's chance of winning when the policy plays itself. Under perfect play that chance lies between
    `low` and `high`. `save` also writes the policy, so the file can be used as `strategy="policy.json"`. `seed` is None
    unless one was given.
    """

    _command = "solve"
    _rebuilt = True

    def __init__(self, solution: Solution, seed: int | None) -> None:
        self._solution, solved = solution, solution.solved
        self._setup = Setup(solution.ruleset, (), seed or 0)
        super().__init__(self._setup.to_dict() | {"seed": seed}, solution.ruleset.rules.warnings())
        if solved.out_of_time:
            self.warnings.append(_OUT_OF_TIME)
        if solved.interrupted:
            self.warnings.insert(0, _PARTIAL)
        self.partial: bool = solved.interrupted
        self.value: float = solved.value
        self.low: float = solved.low
        self.high: float = solved.high
        self.exploitability: float = solution.exploitability
        self.stopped_by: str = "interrupted" if solved.interrupted else "time" if solved.out_of_time else "target"
        self.tips: list[str] = solved.advice.tips
        self.stages: pd.DataFrame = stages(solved.advice)
        self.choices: pd.DataFrame = choices(solved.advice)
        self._keep_as_json()

    def to_frame(self) -> pd.DataFrame:
        about = page_parts.provenance(self._setup) | {"seed": self.seed, "partial": self.partial}
        return self.choices.assign(**self._keys_holding(float) | about)

    def _saved_json(self) -> str:
        """Return the JSON with the policy added, which makes the file usable as a strategy."""
        policy = self._solution.solved.policy()
        return formats.as_json(self.to_dict() | ({"policy": policy} if policy else {}))

    def _page(self) -> Page:
        body: Page = [
            Paragraph(f"{_finding(self._solution)}.", "heading"),
            Paragraph(
                f"The policy found wins {percent(self.value, 2)} in seat 1 against itself. Its exploitability is "
                f"{self.exploitability:.4f}: a player who knows it and remembers everything gains "
                f"{self.exploitability * 100:.2f} points, averaged over the two seats."
            ),
            Paragraph("How to play", "heading"),
            *advice_page(self._solution.solved.advice),
            Paragraph(
                "The advice is an average over the policy's games against itself, and other probabilities may do as "
                "well. --out FILE saves the whole policy, for --strategy FILE.",
                "note",
            ),
        ]
        about = "on the way to perfect play" if self.partial else "perfect play"
        return page_parts.framed(self._setup, about, self.warnings, body, exact=True)

    def _draw(self) -> Figure:
        solution, chooser = self._solution, "the policy makes each choice against itself"
        title = _finding(solution) + (" (partial)" if self.partial else "")
        return draw_advice(solution.solved.advice, solution.ruleset, title, chooser)


def _finding(solution: Solution) -> str:
    """Return the bounds on the game's value in a sentence, rounded outwards so that they still hold."""
    low, high = floor(solution.solved.low * 10**4) / 10**4, ceil(solution.solved.high * 10**4) / 10**4
    return f"Under perfect play seat 1 wins between {percent(max(low, 0), 2)} and {percent(min(high, 1), 2)} of games"
