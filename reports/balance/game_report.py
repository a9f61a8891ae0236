"""Computes one game's part of a report once, for the page, the charts and the result: its tables and its findings."""

import pandas as pd

from bluffsim.analyses.balance.candidate import Section
from bluffsim.analyses.balance.evidence import tables
from bluffsim.analyses.balance.evidence.report_data import ReportData
from bluffsim.reports.balance.findings import POINTS, findings
from bluffsim.reports.common.page_parts import often_tied


class GameReport:
    def __init__(self, section: Section, tolerance: float) -> None:
        self.section, self.tolerance, self.report_data = section, tolerance, ReportData(section)
        self.findings = findings(self.report_data, tolerance)
        self.answer = dict(list(self.findings.items())[:POINTS])

    @property
    def warnings(self) -> list[str]:
        """The warnings that no finding repeats."""
        lines = list(self.section.table_warnings)
        for candidate in self.section.candidates:
            level, case = candidate.most_tied
            who = f"{case.players} {level} bots" if level else f"{case.players} players"
            lines += often_tied(case.run.won_by_all, f" of {candidate.name} among {who}")
        return lines

    def table(self, name: str) -> pd.DataFrame:
        return tables.frame(self.section, self.report_data.rows[name])
