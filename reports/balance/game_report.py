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
        lines = list(self.section.warnings)
        for candidate in self.section.candidates:
            level, share = candidate.most_tied
            lines += often_tied(share, f" of {candidate.name}" + (f" among {level} bots" if level else ""))
        return lines

    def table(self, name: str) -> pd.DataFrame:
        return tables.frame(self.section, self.report_data.rows[name])
