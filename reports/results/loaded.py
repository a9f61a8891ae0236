"""Defines the result that `bluffsim.load` returns for a command whose own result class cannot be rebuilt from JSON.

A partial sweep is one too.
"""

from copy import deepcopy
from typing import TYPE_CHECKING, Any

import pandas as pd

from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.common.result import Result
from bluffsim.reports.render import page
from bluffsim.reports.storage import pages
from bluffsim.sim.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class SavedResult(Result):
    """A result read from its JSON. Each key is an attribute, and a list of records becomes a DataFrame."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self._blocks, frame = pages.from_data(data["shown"])
        self._frame = self._with_flags(frame)

    def _with_flags(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the table with varied flags as booleans, since some saved sweeps hold them as text."""
        varied = [name for name in self._data.get("vary", ()) if name in table]
        flags = [name for name in varied if table[name].isin(["true", "false"]).all()]
        return table.assign(**{name: table[name] == "true" for name in flags})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._data:
            raise AttributeError(f"This saved result has no {name!r}.")
        value = self._data[name]
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            return self._with_flags(pages.table({key: [row.get(key) for row in value] for key in value[0]}))
        return Estimate(**value) if isinstance(value, dict) and value.keys() == set(Estimate._fields) else value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._data]

    def to_dict(self) -> dict[str, Any]:
        return deepcopy(self._data)

    def to_frame(self) -> pd.DataFrame:
        return self._frame.copy()

    def _page(self) -> page.Page:
        return self._blocks

    def _draw(self) -> "Figure":
        raise InputError("This result holds its tables but no chart. Repeat its command with its seed and --chart.")

    def _repr_html_(self) -> str:
        return page.as_html(self._blocks)
