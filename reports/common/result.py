"""Defines `Result`, the base class that lets every command's result be printed, shown in a notebook and saved."""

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
    """What a command measured. Print it, convert it with the `to_` methods, `save` it or `chart` it.

    A subclass sets its attributes, calls `_keep_as_json`, and implements `to_frame`, `_page` and `_draw`.
    """

    _command: str
    _rebuilt = False  # whether `load` rebuilds it from its keys, so that its JSON needs no copy of the page
    _inputs: Collection[str] = ()  # the files that its command read, which saving must never overwrite
    _loaded_from: str | None = None

    def __init__(self, basis: Mapping[str, Any], warnings: Iterable[str]) -> None:
        """`basis` holds the rules, players and seed that the figures rest on, as `Setup.to_dict` returns them."""
        self._keys: dict[str, Any] = {"format": FORMAT, "command": self._command, **basis}
        self.variant: Any = basis["variant"]  # a name; a report has a list of them
        self.rules: dict[str, Any] = basis["rules"]
        self.assumptions: list[str] = basis["assumptions"]
        self.seed: int = basis["seed"]
        self.warnings: list[str] = list(warnings)
        self._inputs = files_read()

    def _files(self) -> list[str]:
        """Return the files that a chart or another output must not overwrite."""
        return [*self._inputs, *filter(None, [self._loaded_from])]

    def _keep_as_json(self, **more: object) -> None:
        """Add the public attributes set so far, and `more`, to the JSON. Later attributes are for Python only."""
        self._keys |= {name: value for name, value in vars(self).items() if not name.startswith("_")} | more

    def _keys_holding(self, kind: type[T]) -> dict[str, T]:
        return {name: value for name, value in self._keys.items() if isinstance(value, kind)}

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Return the figures as one tidy table, which is what `--format csv` prints."""

    @abstractmethod
    def _page(self) -> page.Page:
        """Return the paragraphs and grids that are printed."""

    @abstractmethod
    def _draw(self) -> Figure:
        """Return the chart. The caller has entered `charts.styled()`."""

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `--format json` prints."""
        keys = {name: formats.as_data(value) for name, value in self._keys.items()}
        return result_file.with_checksum(
            keys if self._rebuilt else keys | {"shown": pages.as_data(self._page(), self.to_frame())}
        )

    def to_json(self) -> str:
        """Return the text that `--format json` prints."""
        return formats.as_json(self.to_dict())

    def to_csv(self) -> str:
        """Return the text that `--format csv` prints."""
        return formats.as_csv(self.to_frame())

    def to_markdown(self) -> str:
        """Return the printed page as Markdown."""
        return page.as_markdown(self._page())

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the result to a JSON file, atomically, for `bluffsim.load` to read.

        An existing file is replaced only if it is a finished result, or if `overwrite` is true.
        """
        file = check_writable(path, "result file")
        with guard_outputs(self._inputs, out=path):  # going back to the file that it was loaded from loses nothing
            if not overwrite and file.exists():
                result_file.check_replaceable(file, command=self.to_dict()["command"])
                model_store.rescue(file)
            write_file(file, self._saved_json().encode())

    def _saved_json(self) -> str:
        return self.to_json()

    def chart(self, path: str | Path | None = None) -> Figure:
        """Return the chart as a matplotlib figure, and also save it if given a path that ends in .png or .svg."""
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
        """Return the text with hyphens for minus signs, the one character of ours that Windows-1252 files lack."""
        return repr(self).replace("−", "-")

    def _repr_html_(self) -> str:
        figure = self.chart()
        with charts.styled():
            picture, width = base64.b64encode(charts.render(figure, "png")).decode(), figure.get_figwidth()
        image = f'<img alt="chart" style="max-width:100%;width:{width:.1f}in" src="data:image/png;base64,{picture}">'
        return page.as_html(self._page()) + image
