"""The result of `report`."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bluffsim.analyses.balance import tables
from bluffsim.analyses.balance.study import Study
from bluffsim.reports.balance import commands, drawings, folder, phrases, sheets, website
from bluffsim.reports.balance.account import Account
from bluffsim.reports.balance.cover import Cover
from bluffsim.reports.balance.inputs import Inputs
from bluffsim.reports.render.page import Grid, Page, Paragraph, paragraphs
from bluffsim.reports.result import Result
from bluffsim.reports.shared import who_plays_what
from bluffsim.sim.guard import guarded
from bluffsim.sim.version import VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ReportResult(Result):
    """Rates and points are fractions, and `low` and `high` bound their 95% intervals."""

    _command = "report"

    def __init__(self, study: Study, cover: Cover) -> None:
        candidates = study.candidates
        basis: dict[str, object] = {
            "version": VERSION,
            "variant": [candidate.name for candidate in candidates],
            "rules": {each.name: each.focus.ruleset.rules.model_dump(mode="json") for each in candidates},
            "assumptions": [line for section in study.sections for line in section.assumptions],
            "seed": study.request.seed,
        }
        if names := {bot.person: bot.spec for section in study.sections for bot in section.bots if bot.person}:
            basis["names"] = names
        basis |= {key: text for key, text in (("title", cover.title), ("note", cover.note)) if text}
        warnings = (line for section in study.sections for line in section.warnings)
        super().__init__(basis, [*phrases.cautions(study), *warnings])
        self._study, self._cover = study, cover
        self._accounts = [Account(section, study.tolerance) for section in study.sections]
        self.partial: bool = study.partial
        here = commands.reproduce(study, replace(cover, inputs=Inputs()))  # with the paths as they were typed
        self._keep_as_json(tolerance=study.tolerance, reproduce=here, findings=self.findings)
        self._keys |= self.tables  # each is a key of its own

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each of the page's tables by name, with both games in one."""
        return {
            name: pd.concat([account.table(name) for account in self._accounts], ignore_index=True)
            for name in tables.TABLES
        }

    @property
    def scorecard(self) -> pd.DataFrame:
        """A row for each variant and number of players."""
        return self.tables["scorecard"]

    @property
    def findings(self) -> dict[str, list[str]]:
        """For each game, in plain sentences."""
        return {account.section.game.title: list(map(str, account.findings.values())) for account in self._accounts}

    def write(self, out: str | Path) -> None:
        """Write `index.html` in this folder, with each table, chart and input file beside it: all of them or none."""
        with guarded(self._inputs, out=out):
            made = website.files(self._study, self._accounts, self._cover, self.to_json())
            folder.write_folder(out, self._cover.inputs.copies(out, made) | made)

    def to_frame(self) -> pd.DataFrame:
        return self.scorecard

    def _page(self) -> Page:
        study = self._study
        note = (
            f"Fair means that the best seat leads the worst by at most {phrases.tolerance(study.tolerance)}. Skill, "
            f"bluffing and calling are in points of win chance, the last two among self-play bots where there "
            f"are some to trust. The page has every 95% interval. Seed {self.seed}."
        )
        return [
            *paragraphs(filter(None, [self._cover.title]), "heading"),
            *paragraphs(filter(None, [self._cover.note])),
            *paragraphs(phrases.cautions(study), "warning"),
            *(block for account in self._accounts for block in _section(account)),
            *paragraphs([*study.notes, note], "note"),
        ]

    def _draw(self) -> "Figure":
        return drawings.overview(self._accounts)


def _section(account: Account) -> Page:
    section = account.section
    card = sheets.scorecard(section, brief=True)
    found = [[finding.topic, str(finding)] for finding in account.findings.values()]
    rows = [[name, *(cell.text for cell in cells)] for name, cells in card.rows]
    return [
        Paragraph(f"{section.game.title}, with {phrases.table_of(section.bots, section.focus)}", "heading"),
        *paragraphs(who_plays_what(section.bots)),
        Grid(["", "what we found"], found, 2),
        Grid([phrases.focus(section), *(heading.lower() for heading, _ in card.columns)], rows, 3),
        *paragraphs(section.warnings, "warning"),
        *paragraphs([*section.notes, *section.assumptions], "note"),
    ]
