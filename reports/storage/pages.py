"""Stores a result's page and tidy table in its JSON, so that `load` can show any command's result again."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from bluffsim.reports.render.formats import records
from bluffsim.reports.render.page import Grid, Page, Paragraph, Tone
from bluffsim.reports.storage import result_file


class _Paragraph(result_file.SavedModel):
    text: str
    tone: Tone


class _Grid(result_file.SavedModel):
    headings: Annotated[list[str], Field(min_length=1)]
    rows: list[list[str]]
    text_columns: int


class _Shown(result_file.SavedModel):
    page: list[_Paragraph | _Grid]
    table: dict[str, list[Any]]


def as_data(page: Page, frame: pd.DataFrame) -> dict[str, Any]:
    rows = records(frame)
    blocks = [asdict(block) if isinstance(block, Paragraph) else _grid_data(block) for block in page]
    return {"page": blocks, "table": {name: [row[name] for row in rows] for name in map(str, frame.columns)}}


def _grid_data(grid: Grid) -> dict[str, Any]:
    return {"headings": list(grid.headings), "rows": list(map(list, grid.rows)), "text_columns": grid.text_columns}


def from_data(data: object) -> tuple[Page, pd.DataFrame]:
    shown = _Shown.model_validate(data)
    page = [Paragraph(**dict(block)) if isinstance(block, _Paragraph) else Grid(**dict(block)) for block in shown.page]
    if any(len(row) != len(block.headings) for block in page if isinstance(block, Grid) for row in block.rows):
        raise ValueError("a table's rows are not as long as its headings")
    return page, table(shown.table)


def table(columns: Mapping[str, list[Any]]) -> pd.DataFrame:
    """Return a DataFrame of columns that were read from JSON."""
    return pd.DataFrame({name: _column(cells) for name, cells in columns.items()})


def _column(cells: list[Any]) -> "pd.Series[Any]":
    """Return a column in which integers stay integers even if some cells are missing."""
    kinds = set(map(type, cells))
    if kinds == {int, type(None)}:
        return pd.Series(cells, dtype="Int64")
    return pd.Series(cells, dtype=object if len(kinds - {type(None)}) > 1 else None)
