"""Results for other programs: strict JSON, and CSV that a spreadsheet will not run."""

import json
from math import inf, isfinite
from typing import Any

import pandas as pd

from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.util.text import printable

_TERSE = ("checkpoint", "shown")
_FORMULA_STARTS = ("=", "+", "-", "@")


def as_data(value: object) -> object:
    """One of a result's fields, as JSON holds it."""
    if isinstance(value, pd.DataFrame):
        return records(value)
    if isinstance(value, dict):
        return {key: _strict(each) for key, each in value.items()}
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
    """Control characters are spelt out, and text that could be taken for a formula gets a leading apostrophe."""
    safe = frame.rename(columns=_defused)
    for name, column in safe.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            safe[name] = column.map(_defused, na_action="ignore")
        elif not pd.api.types.is_numeric_dtype(column):
            safe[name] = column.astype(object).map(_defused)
        elif pd.api.types.is_float_dtype(column):  # a bound that too few games cannot give is empty, as in JSON
            safe[name] = column.mask(column.abs() == inf)
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def _defused(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    text = printable(cell).replace("\n", "\\n")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
