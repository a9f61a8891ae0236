"""What every result can do: be read, be shown in a notebook, and be written in each format."""

from __future__ import annotations

import base64
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from bluffsim.reports.render import charts, formats, page
from bluffsim.reports.storage import pages, result_file
from bluffsim.sim.util.files import chart_path, check_writable, write_file
from bluffsim.sim.util.output_guard import files_read, guard_outputs
from bluffsim.sim.util.streams import for_stdout
from bluffsim.sim.version import FORMAT
from bluffsim.strategies.learned import model_store

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")


class Result(ABC):
    """A command's result sets its attributes, calls `_keep_as_json`, and gives a table, a page and a chart."""

    _command: str
    _rebuilt = False  # whether `load` makes it again from its own keys, and so needs no copy of its page
    _inputs: Collection[str] = ()  # the files that its command read, over which it is never written
    _loaded_from: str | None = None

    def __init__(self, basis: Mapping[str, Any], warnings: Iterable[str]) -> None:
        """`basis` is what the figures rest on: the keys of `Setup.to_dict`."""
        self._keys: dict[str, Any] = {"format": FORMAT, "command": self._command, **basis}
        self.variant: Any = basis["variant"]  # a name; a report has a list of them
        self.rules: dict[str, Any] = basis["rules"]
        self.assumptions: list[str] = basis["assumptions"]
        self.seed: int = basis["seed"]
        self.warnings: list[str] = list(warnings)
        self._inputs = files_read()

    def _files(self) -> list[str]:
        return [*self._inputs, *filter(None, [self._loaded_from])]

    def _keep_as_json(self, **more: object) -> None:
        """Make a key of each public attribute so far, and of each of `more`. Later attributes are for Python only."""
        self._keys |= {name: value for name, value in vars(self).items() if not name.startswith("_")} | more

    def _keys_holding(self, kind: type[T]) -> dict[str, T]:
        return {name: value for name, value in self._keys.items() if isinstance(value, kind)}

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """One tidy table: what `--format csv` prints."""

    @abstractmethod
    def _page(self) -> page.Page: ...

    @abstractmethod
    def _draw(self) -> Figure:
        """Called within `charts.styled()`."""

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        keys = {name: formats.as_data(value) for name, value in self._keys.items()}
        return result_file.with_checksum(
            keys if self._rebuilt else keys | {"shown": pages.as_data(self._page(), self.to_frame())}
        )

    def to_json(self) -> str:
        return formats.as_json(self.to_dict())

    def to_csv(self) -> str:
        return formats.as_csv(self.to_frame())

    def to_markdown(self) -> str:
        return page.as_markdown(self._page())

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the JSON, whole or not at all. Only with `overwrite` does it replace anything but a finished result."""
        file = check_writable(path, "result file")
        with guard_outputs(self._inputs, out=path):  # going back to the file that it was loaded from loses nothing
            if not overwrite and file.exists():
                result_file.check_replaceable(file, command=self.to_dict()["command"])
                model_store.rescue(file)
            write_file(file, self._saved_json().encode())

    def _saved_json(self) -> str:
        return self.to_json()

    def chart(self, path: str | Path | None = None) -> Figure:
        """A matplotlib figure. With a path that ends in .png or .svg, it is saved too."""
        file = None if path is None else chart_path(path)
        with charts.styled():
            figure = self._draw()
            if file:
                with guard_outputs(self._files(), chart=path):
                    result_file.check_replaceable(file)
                    write_file(file, charts.render(figure, file.suffix[1:].lower()))
        return figure

    def _text(self) -> str:
        return page.as_text(self._page()).rstrip()

    def __repr__(self) -> str:
        return for_stdout(self._text())

    def __str__(self) -> str:
        """It may be printed to a file in Windows-1252, which has all of our characters but the minus sign."""
        return repr(self).replace("−", "-")

    def _repr_html_(self) -> str:
        figure = self.chart()
        with charts.styled():
            picture, width = base64.b64encode(charts.render(figure, "png")).decode(), figure.get_figwidth()
        image = f'<img alt="chart" style="max-width:100%;width:{width:.1f}in" src="data:image/png;base64,{picture}">'
        return page.as_html(self._page()) + image
