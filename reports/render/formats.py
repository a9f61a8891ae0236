"""Results for other programs: strict JSON, and CSV that a spreadsheet will not run."""

import json
from math import isfinite
from typing import Any

import pandas as pd

from bluffsim.analyses.stats.intervals import Estimate

_TERSE = ("checkpoint", "shown")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_data(value: object) -> object:
    """One of a result's fields, as JSON holds it."""
    if isinstance(value, pd.DataFrame):
        return records(value)
    return value._asdict() if isinstance(value, Estimate) else value


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A table as JSON holds it: a missing figure is null."""
    return [{str(key): _strict(value) for key, value in row.items()} for row in frame.to_dict("records")]


def _strict(value: Any) -> Any:
    return None if value is pd.NA or (isinstance(value, float) and not isfinite(value)) else value


def as_json(data: dict[str, Any]) -> str:
    """What is there only for bluffsim to read back takes one line."""
    members = []
    for key, value in data.items():
        text = json.dumps(value, indent=None if key in _TERSE else 2, allow_nan=False)
        members.append(f"{json.dumps(key)}: {text}".replace("\n", "\n  "))
    return "{\n  " + ",\n  ".join(members) + "\n}\n"


def as_csv(frame: pd.DataFrame, *, header: bool = True) -> str:
    """Text that could be taken for a formula gets a leading apostrophe."""
    safe = frame.rename(columns=_defused)
    for name, column in safe.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            safe[name] = column.cat.rename_categories(_defused)
        elif not pd.api.types.is_numeric_dtype(column):
            safe[name] = column.astype(object).map(_defused)
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def _defused(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
