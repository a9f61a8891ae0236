"""Writes results for other programs to read: strict JSON, and CSV in which a spreadsheet finds no formula."""

import json
from math import inf, isfinite
from typing import Any

import pandas as pd

from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.util.text import printable

_ONE_LINE_KEYS = ("checkpoint", "shown")
_FORMULA_STARTS = ("=", "+", "-", "@")


def as_data(value: object) -> object:
    """Convert one of a result's attributes to data that JSON can hold."""
    if isinstance(value, pd.DataFrame):
        return records(value)
    if isinstance(value, dict):
        return {key: _null_if_missing(item) for key, item in value.items()}
    return as_data(value._asdict()) if isinstance(value, Estimate) else value


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table as a list of rows, with None for a missing or infinite figure."""
    return [{str(key): _null_if_missing(value) for key, value in row.items()} for row in frame.to_dict("records")]


def _null_if_missing(value: Any) -> Any:
    return None if value is pd.NA or (isinstance(value, float) and not isfinite(value)) else value


def as_json(data: dict[str, Any]) -> str:
    """Return indented JSON, except that each key which only bluffsim reads takes one line."""
    members = []
    for key, value in data.items():
        text = json.dumps(value, indent=None if key in _ONE_LINE_KEYS else 2, allow_nan=False)
        members.append(f"{json.dumps(key)}: {text}".replace("\n", "\n  "))
    return "{\n  " + ",\n  ".join(members) + "\n}\n"


def as_csv(frame: pd.DataFrame, *, header: bool = True) -> str:
    """Return a table as CSV, with control characters escaped and an apostrophe before any would-be formula."""
    safe = frame.rename(columns=_escape_cell)
    for name, column in safe.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            safe[name] = column.map(_escape_cell, na_action="ignore")
        elif not pd.api.types.is_numeric_dtype(column):
            safe[name] = column.astype(object).map(_escape_cell)
        elif pd.api.types.is_float_dtype(column):  # a bound that too few games cannot give is empty, as in JSON
            safe[name] = column.mask(column.abs() == inf)
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def _escape_cell(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    text = printable(cell).replace("\n", "\\n")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
