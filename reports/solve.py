"""The result of `solve`."""

from math import ceil, floor
from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.setup import Setup
from bluffsim.analyses.solve import Solution, choices, stages
from bluffsim.reports import wording
from bluffsim.reports.render import formats
from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.reports.result import Result
from bluffsim.reports.wording import percent
from bluffsim.sim.engine.solver import Advice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WORTH_A_MENTION = 0.025
_LATE = "Time ran out before the target was reached. Allow more --minutes for a closer answer."


class SolveResult(Result):
    """`value` is seat 1's chance when the policy plays itself. Perfect play gives one from `low` to `high`.

    `save` writes the policy too, so the file can be seated: `strategy="policy.json"`. `seed` is None unless given.
    """

    _command = "solve"
    _rebuilt = True

    def __init__(self, solution: Solution, seed: int | None) -> None:
        self._solution, solved = solution, solution.solved
        self._setup = Setup(solution.ruleset, (), seed or 0)
        warnings = [*solution.ruleset.rules.warnings(), *[_LATE] * solved.out_of_time]
        super().__init__(self._setup.to_dict() | {"seed": seed}, warnings)
        self.value: float = solved.value
        self.low: float = solved.low
        self.high: float = solved.high
        self.exploitability: float = solution.exploitability
        self.stopped_by: str = "time" if solved.out_of_time else "target"
        self.tips: list[str] = solved.advice.tips
        self.stages: pd.DataFrame = stages(solved.advice)
        self.choices: pd.DataFrame = choices(solved.advice)

    def _keys(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("value", "low", "high", "exploitability", "stopped_by")}
        advice = {"tips": self.tips, "stages": formats.records(self.stages), "choices": formats.records(self.choices)}
        return figures | advice

    def to_frame(self) -> pd.DataFrame:
        figures = {name: getattr(self, name) for name in ("value", "low", "high", "exploitability")}
        return self.choices.assign(**figures, **wording.provenance(self._setup) | {"seed": self.seed})

    def _saved_json(self) -> str:
        """With one more key, which makes the file a strategy."""
        policy = self._solution.solved.policy()
        return formats.as_json(self.to_dict() | ({"policy": policy} if policy else {}))

    def _page(self) -> Page:
        ruleset = self._solution.ruleset
        return [
            Paragraph(f"{ruleset.name}: perfect play", "heading"),
            Paragraph(ruleset.rules.sentence()),
            *(Paragraph(warning, "warning") for warning in self.warnings),
            Paragraph(f"{finding(self._solution)}.", "heading"),
            Paragraph(
                f"The policy found wins {percent(self.value, 2)} in seat 1 against itself. Its exploitability is "
                f"{self.exploitability:.4f}: a player who knows it and remembers everything gains "
                f"{self.exploitability * 100:.2f} points, averaged over the two seats."
            ),
            Paragraph("How to play", "heading"),
            *advice_page(self._solution.solved.advice),
            Paragraph(
                "The advice is an average over the policy's games against itself, and other mixes may do as well. "
                "--out FILE saves the whole policy, for --strategy FILE.",
                "note",
            ),
            *(Paragraph(note, "note") for note in wording.footnotes(self._setup, exact=True)),
        ]

    def _draw(self) -> "Figure":
        from bluffsim.reports.charts.solve import draw

        return draw(self._solution)


def finding(solution: Solution) -> str:
    """The bounds are rounded outwards, so that they still hold."""
    low, high = floor(solution.solved.low * 10**4) / 10**4, ceil(solution.solved.high * 10**4) / 10**4
    return f"Under perfect play seat 1 wins between {percent(max(low, 0), 2)} and {percent(min(high, 1), 2)} of games"


def advice_page(advice: Advice) -> Page:
    table = stages(advice)
    chances = [pd.api.types.is_float_dtype(table[column]) for column in table]
    rows = [
        [
            "" if pd.isna(cell) else percent(cell, 0) if chance else str(cell)
            for cell, chance in zip(row, chances, strict=True)
        ]
        for row in table.itertuples(index=False)
    ]
    grids = [
        Grid(
            [str(topic).lower(), "choose"],
            [[str(when), _mix(made)] for when, made in cases.groupby("when", sort=False)],
            2,
        )
        for topic, cases in choices(advice).groupby("topic", sort=False)
    ]
    return [*map(Paragraph, advice.tips), *grids, Grid([str(name).replace("_", " ") for name in table], rows, 2)]


def _mix(made: pd.DataFrame) -> str:
    likeliest = made.sort_values("chance", ascending=False, kind="stable", key=lambda chance: chance.round(2))
    named = likeliest[likeliest["chance"] >= min(_WORTH_A_MENTION, likeliest["chance"].max())]
    parts = [
        f"{choice} ({percent(chance, 0)})" for choice, chance in zip(named["choice"], named["chance"], strict=True)
    ]
    rest = 1 - named["chance"].sum()
    return ", ".join(parts + [f"others ({percent(rest, 0)})"] * bool(rest >= _WORTH_A_MENTION))
