"""Defines the result that `bluffsim.report` returns, which prints a summary and writes the report's folder."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.balance.evidence import tables
from bluffsim.analyses.balance.study import Study
from bluffsim.reports.balance import commands, crib_sheets, folder, plots, terminal, website
from bluffsim.reports.balance.front_matter import FrontMatter
from bluffsim.reports.balance.game_report import GameReport
from bluffsim.reports.balance.inputs import Inputs
from bluffsim.reports.common import phrases
from bluffsim.reports.common.result import Result
from bluffsim.reports.render.page import Page, paragraphs
from bluffsim.sim.util.output_guard import guard_outputs
from bluffsim.sim.version import VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ReportResult(Result):
    """A balance report: its `findings`, its `scorecard` and its other `tables`. `write` makes the web page.

    Rates and points are fractions, and the `low` and `high` columns bound their 95% confidence intervals.
    `crib_sheets` has a record for each variant whose learned player holds, with the rules that describe its play.
    """

    _command = "report"

    def __init__(self, study: Study, front_matter: FrontMatter) -> None:
        candidates = study.candidates
        basis: dict[str, object] = {
            "version": VERSION,
            "variant": [candidate.name for candidate in candidates],
            "rules": {c.name: c.focus.ruleset.rules.model_dump(mode="json") for c in candidates},
            "assumptions": [line for section in study.sections for line in section.assumptions],
            "seed": study.request.seed,
        }
        if people := {bot.person: bot.spec for section in study.sections for bot in section.bots if bot.person}:
            basis["names"] = people
        basis |= {key: text for key, text in (("title", front_matter.title), ("note", front_matter.note)) if text}
        self._game_reports = [GameReport(section, study.tolerance) for section in study.sections]
        warnings = (line for each in self._game_reports for line in (*each.warnings, *each.section.untrusted_checks()))
        super().__init__(basis, [*phrases.cautions(study), *warnings])
        self._study, self._front_matter = study, front_matter
        self.partial: bool = study.partial
        self.crib_sheets: list[dict[str, Any]] = crib_sheets.as_data(study.sections)
        command = commands.reproduce(study, replace(front_matter, inputs=Inputs()))  # with the paths as typed
        self._keep_as_json(tolerance=study.tolerance, reproduce=command, findings=self.findings)
        self._keys |= self.tables  # each is a key of its own

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The page's tables by name. Each has the rows of every game in the report."""
        return {
            name: pd.concat([game_report.table(name) for game_report in self._game_reports], ignore_index=True)
            for name in tables.NAMES
        }

    @property
    def scorecard(self) -> pd.DataFrame:
        """The summary table, with a row for each variant and number of players."""
        return self.tables["scorecard"]

    @property
    def findings(self) -> dict[str, list[str]]:
        """The report's conclusions in plain sentences, listed by game. The first three of each are its answer."""
        return {
            game_report.section.title: list(map(str, game_report.findings.values()))
            for game_report in self._game_reports
        }

    def write(self, out: str | Path) -> None:
        """Write `index.html` in the folder `out`, with each table, chart and input file beside it.

        If that fails, the folder is left as it was.
        """
        with guard_outputs(self._inputs, out=out):
            files = website.files(self._study, self._game_reports, self._front_matter, self.to_json())
            folder.write_folder(out, self._front_matter.inputs.copies(out, files) | files)

    def to_frame(self) -> pd.DataFrame:
        return self.scorecard

    def _page(self) -> Page:
        study = self._study
        last = ", in first place and in last" if any(section.judges_last for section in study.sections) else ""
        note = (
            f"Seat advantage is the best seat's win rate minus the worst seat's{last}. Fair means at most "
            f"{phrases.tolerance(study.tolerance)}. A point is one win in 100 games. The page has every 95% "
            f"interval. Seed {self.seed}."
        )
        return [
            *paragraphs(filter(None, [self._front_matter.title]), "heading"),
            *paragraphs(filter(None, [self._front_matter.note])),
            *paragraphs(phrases.cautions(study), "warning"),
            *(block for game_report in self._game_reports for block in terminal.summary(game_report)),
            *paragraphs([*study.notes, note], "note"),
        ]

    def _draw(self) -> "Figure":
        return plots.overview(self._game_reports)
