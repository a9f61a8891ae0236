"""Presents the crib sheets of a report's learned players, on its page and in its data."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from bluffsim.analyses.balance.candidate import Section
from bluffsim.reports.common import crib_sheet
from bluffsim.reports.render.formats import records
from bluffsim.reports.render.page import Grid


class Crib(NamedTuple):
    name: str  # of the variant
    finding: str
    terms: str
    grids: list[Grid]
    legend: str


def for_page(section: Section) -> list[Crib]:
    return [
        Crib(
            candidate.name,
            crib_sheet.finding(sheet),
            crib_sheet.terms(sheet),
            [*crib_sheet.rule_grids(sheet), crib_sheet.wins_grid(sheet)],
            crib_sheet.legend(sheet),
        )
        for candidate in section.candidates
        if (sheet := candidate.crib_sheet)
    ]


def as_table(section: Section) -> pd.DataFrame:
    """Return every figure of a game's sheets, with a row for each."""
    rows = [(each.name, *row) for each in section.candidates for row in crib_sheet.figures(each.crib_sheet)]
    return pd.DataFrame(rows, columns=["variant", "measure", "subject", "value", "low", "high"])


def as_data(sections: Iterable[Section]) -> list[dict[str, Any]]:
    """Return a record for each sheet, with the keys that `explain` gives it."""
    return [
        {
            "variant": candidate.name,
            "players": candidate.focus.players,
            "sheet": records(crib_sheet.rules_frame(sheet)),
            "matches": records(crib_sheet.tables_frame(sheet)),
            "source": sheet.source,
        }
        for section in sections
        for candidate in section.candidates
        if (sheet := candidate.crib_sheet)
    ]
