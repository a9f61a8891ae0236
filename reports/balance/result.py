"""The result of `report`."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bluffsim.analyses.balance import tables
from bluffsim.analyses.balance.plan import Section
from bluffsim.analyses.balance.study import Study
from bluffsim.reports.balance import commands, drawings, findings, folder, phrases, sheets, website
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.reports.result import Result
from bluffsim.sim.guard import guarded
from bluffsim.sim.version import VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ReportResult(Result):
    """Rates and points are fractions, and `low` and `high` bound their 95% intervals."""

    _command = "report"

    def __init__(self, study: Study) -> None:
        candidates = [candidate for section in study.sections for candidate in section.candidates]
        basis = {
            "version": VERSION,
            "variant": [candidate.name for candidate in candidates],
            "rules": {each.name: each.focus.ruleset.rules.model_dump(mode="json") for each in candidates},
            "assumptions": [line for section in study.sections for line in section.assumptions],
            "seed": study.request.seed,
        }
        warnings = (line for section in study.sections for line in section.warnings)
        super().__init__(basis, [*phrases.partial(study), *warnings])
        self._study = study
        self.partial: bool = study.partial
        self._keep_as_json(tolerance=study.tolerance, reproduce=commands.reproduce(study), findings=self.findings)
        self._keys |= self.tables  # each is a key of its own

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each of the page's tables by name, with both games in one."""
        return {
            name: pd.concat([tables.table(section, name) for section in self._study.sections], ignore_index=True)
            for name in tables.TABLES
        }

    @property
    def scorecard(self) -> pd.DataFrame:
        """A row for each variant and number of players."""
        return self.tables["scorecard"]

    @property
    def findings(self) -> dict[str, list[str]]:
        """For each game, in plain sentences."""
        return {
            section.game.title: [f"{found.headline}. {found.detail}" for found in findings.findings(section)]
            for section in self._study.sections
        }

    def write(self, out: str | Path) -> None:
        """Write `index.html` in this folder, with each table and chart beside it: all of them or none."""
        with guarded(self._inputs, out=out):
            folder.write_folder(out, website.files(self._study, self.to_json()))

    def to_frame(self) -> pd.DataFrame:
        return self.scorecard

    def _page(self) -> Page:
        study = self._study
        note = (
            f"Fair means that the best seat leads the worst by at most {phrases.tolerance(study.tolerance)}. Skill, "
            f"bluffing and calling are in points of win chance. The page has every 95% interval. "
            f"Seed {self.seed}."
        )
        return [
            *paragraphs(phrases.partial(study), "warning"),
            *(block for section in study.sections for block in _section(section)),
            *paragraphs([*study.notes, note], "note"),
        ]

    def _draw(self) -> "Figure":
        return drawings.overview(self._study.sections, self._study.tolerance)


def _section(section: Section) -> Page:
    card = sheets.scorecard(section)
    kept = [place for place, (heading, _) in enumerate(card.columns) if heading not in ("Long game", "Lead changes")]
    rows = [[name, *(cells[at].text for at in kept)] for name, cells in card.rows]
    for row, candidate in zip(rows, section.candidates, strict=True):
        if candidate.flips:
            row[1] += ", flips"
    return [
        Paragraph(f"{section.game.title}, with {phrases.table_of(section.bots, section.focus)}", "heading"),
        Grid(
            ["", "what we found"], [[topic, f"{line}. {more}"] for topic, line, more in findings.findings(section)], 2
        ),
        Grid([phrases.focus(section), *(card.columns[at][0].lower() for at in kept)], rows, 2),
        *paragraphs(section.warnings, "warning"),
        *paragraphs([*section.notes, *section.assumptions], "note"),
    ]
