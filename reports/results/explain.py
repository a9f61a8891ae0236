"""Defines the result that `bluffsim.explain` returns, with its printed page and its chart."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bluffsim.analyses.explain.explanation import CribSheet
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.common import crib_sheet, page_parts
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import charts
from bluffsim.reports.render.page import Page, Paragraph
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.files import check_writable, read_text, write_file
from bluffsim.sim.util.output_guard import guard_outputs, untracked_reads
from bluffsim.sim.util.text import counted, quoted
from bluffsim.strategies.crib.source import is_unedited

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ExplainResult(Result):
    """A crib sheet: at most ten if-then rules that describe how `strategy` plays, and what following them wins.

    `sheet` has a row for each rule, with its worth. `matches` has what the sheet and the strategy each win at a table
    of each opponent. `win_rate` and `edge_kept` are the sheet's at the first of those, `opponent`; `edge_kept` is None
    unless the strategy is shown to win more than a fair share there. `source` is the strategy file that was played.
    """

    _command = "explain"

    def __init__(self, setup: Setup, sheet: CribSheet) -> None:
        super().__init__(setup.to_dict(), [*setup.warnings(), *page_parts.STOPPED[sheet.stopped_by]])
        self._setup, self._sheet = setup, sheet
        self.strategy: str = sheet.strategy
        self.opponent: str = sheet.tables[0].opponent
        self.win_rate: Estimate = sheet.tables[0].sheet
        self.edge_kept: Estimate | None = sheet.tables[0].kept
        self.sheet: pd.DataFrame = crib_sheet.rules_frame(sheet)
        self.matches: pd.DataFrame = crib_sheet.tables_frame(sheet)
        shares = [(section.decision, *section.agreement) for section in sheet.sections if section.agreement]
        self.agreement: pd.DataFrame = pd.DataFrame(shares, columns=["decision", "rate", "low", "high"])
        self.source: str = sheet.source
        self.games: int = sheet.games
        self.stopped_by: str = sheet.stopped_by
        self._keep_as_json()

    def save_bot(self, path: str | Path) -> None:
        """Write the sheet's strategy file. An existing file is replaced only if it is such a file, and unedited."""
        with guard_outputs(self._inputs, bot=path):
            write_file(bot_path(path), self.source.encode())

    def to_frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(crib_sheet.figures(self._sheet), columns=["measure", "subject", "value", "low", "high"])
        return frame.assign(strategy=self.strategy, **page_parts.provenance(self._setup))

    def _about(self) -> str:
        return f"a crib sheet for {self.strategy}, {counted(self.games, 'game')}, seed {self.seed}"

    def _page(self) -> Page:
        hint = Paragraph("The figures are those of the strategy file that --bot FILE.py writes.", "note")
        return page_parts.framed(self._setup, self._about(), self.warnings, [*crib_sheet.page(self._sheet), hint])

    def _draw(self) -> Figure:
        rules, matches = self.sheet, self.matches
        figure = charts.figure(12, max(4.2, 1.8 + 0.6 * len(rules)))
        worths, wins = figure.subplots(1, 2)
        if len(rules):
            charts.dots(worths, rules["number"].tolist(), page_parts.estimates(rules, "worth"), 0)
        labels = [charts.label(f"{row.number}. {row.rule}", 60) for row in rules.itertuples()]
        worths.set_yticks(range(len(rules)), labels, fontsize=8)
        worths.set(title="What each rule is worth", xlabel="win rate lost without it")
        names = [
            f"{'the sheet' if row.who == 'sheet' else self.strategy} among {row.opponent}"
            for row in matches.itertuples()
        ]
        charts.dots(wins, names, page_parts.estimates(matches, "win_rate"), self._sheet.tables[0].fair_share)
        wins.set(title="What the sheet wins", xlabel="fresh games won")
        page_parts.caption(figure, self._setup, self._about(), "With 95% intervals.")
        return figure


@untracked_reads()
def bot_path(path: str | Path) -> Path:
    """Return where a sheet's strategy file goes. Raise `InputError` if writing it there would fail or lose work."""
    file = check_writable(path, "strategy file")
    if file.suffix.lower() != ".py":
        raise InputError(f"The name of a strategy file ends in .py, but {quoted(path)} does not.")
    if file.exists() and not is_unedited(read_text(file, "strategy file")):
        raise InputError(
            f"{quoted(path)} exists, and is not an unedited file from `explain`. Choose another name, or move it."
        )
    return file
