"""Writes one row for each game, as games are played, to memory, a CSV file or a Parquet file.

`run` and `compare` use it for `--rows`, and use `write_table` for `--decisions`.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bluffsim.analyses.scheduling.game_rows import MAX_GAME_ROWS
from bluffsim.reports.render.formats import as_csv
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.util.files import Draft, check_writable, write_file
from bluffsim.sim.util.output_guard import check_outputs, untracked_reads
from bluffsim.sim.util.text import quoted

MAX_PARQUET_ROWS = 10**9  # the file's index stays in memory until the end
_ROW_GROUP = 131_072
_ROWS_COMPARED = 1000  # at each end, to recognise a file as this run's


class RowSink(ABC):
    """A destination for rows. It touches no file before the first rows come, so a failed start destroys nothing."""

    @staticmethod
    def encode(frame: pd.DataFrame) -> Any:
        """Encode rows as a piece for `write`.

        It runs on the worker that played the games, whose version of pandas may differ, so the piece holds no pandas
        object.
        """
        return {name: _encode_column(column) for name, column in frame.items()}

    def resume(self, games: int, replay: Callable[[range], list[Any]]) -> int:
        """Return how many of the first `games` already have their rows here, when a run is resumed.

        `replay` plays a range of games again and returns their pieces, to compare with what is stored.
        """
        return 0

    @abstractmethod
    def write(self, piece: Any) -> None: ...

    def close(self) -> None:  # noqa: B027
        pass

    def frame(self) -> pd.DataFrame | None:
        """Return the rows if they were kept in memory."""
        return None


def _encode_column(column: "pd.Series[Any]") -> tuple[Any, ...]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "names", column.cat.codes.to_numpy(), list(column.cat.categories)
    if isinstance(column.array, pd.arrays.IntegerArray):
        return "gaps", column.to_numpy(column.array.dtype.type, na_value=0), column.isna().to_numpy()
    return "numbers", column.to_numpy()


def _decode(piece: dict[str, tuple[Any, ...]]) -> pd.DataFrame:
    makers: dict[str, Any] = {"names": pd.Categorical.from_codes, "gaps": pd.arrays.IntegerArray, "numbers": np.asarray}
    return pd.DataFrame({name: makers[kind](*parts) for name, (kind, *parts) in piece.items()})


def row_sink(rows: object, games: int) -> RowSink | None:
    """Return the sink for the `rows` option, which is a file's name, true for memory, or false for no rows."""
    if isinstance(rows, str | Path):
        path = table_path(rows, "rows file")
        if not _is_parquet(path):
            return _Csv(path)
        if games > MAX_PARQUET_ROWS:
            raise InputError(f"A Parquet file takes the rows of at most {MAX_PARQUET_ROWS:,} games, not {games:,}.")
        return _Parquet(path)
    if rows and games > MAX_GAME_ROWS:
        raise InputError(
            f"Rows are kept in memory for at most {MAX_GAME_ROWS:,} games, not {games:,}. "
            "Stream them to a file: rows='games.parquet'."
        )
    return _Memory() if rows else None


def table_path(path: str | Path, what: str) -> Path:
    """Return the checked path of a CSV or Parquet file to write. `what` names the file in an error."""
    if Path(path).suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"The {what} {quoted(path)} cannot be written: its name must end in .csv or .parquet.")
    if _is_parquet(path) and not find_spec("pyarrow"):
        raise InputError("Parquet needs pyarrow, which is missing. Use .csv, or install it with: pip install pyarrow")
    return check_writable(path, what)


def write_table(path: Path, frame: pd.DataFrame) -> None:
    if _is_parquet(path):  # a column has one type there, but one game's claims may be numbers and animals
        mixed = frame.columns[frame.dtypes == np.dtype(object)]
        write_file(path, frame.astype(dict.fromkeys(mixed, "string")).to_parquet(index=False))
    else:
        write_file(path, as_csv(frame).encode(errors="backslashreplace"))


def _is_parquet(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".parquet"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    check_outputs()
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise RunError(f"The rows file {quoted(path)} could not be written: {cause}.") from None


class _Memory(RowSink):
    def __init__(self) -> None:
        self._frames: list[pd.DataFrame] = []

    def write(self, piece: Any) -> None:
        self._frames.append(_decode(piece))

    def frame(self) -> pd.DataFrame | None:
        return pd.concat(self._frames, ignore_index=True) if self._frames else None


class _Csv(RowSink):
    def __init__(self, path: Path) -> None:
        self._path, self._bytes_written = path, 0

    @staticmethod
    def encode(frame: pd.DataFrame) -> tuple[bytes, bytes]:
        """Return the heading and the lines that `as_csv` would, but several times faster.

        Cells are padded with NUL bytes to one width and joined as arrays, and then the padding is removed.
        """
        ends = [","] * (len(frame.columns) - 1) + ["\n"]
        padded = np.hstack([_cells(column, end) for (_, column), end in zip(frame.items(), ends, strict=True)])
        heading = as_csv(pd.DataFrame([frame.columns]), header=False).encode(errors="backslashreplace")
        return heading, padded.tobytes().replace(b"\0", b"")

    def resume(self, games: int, replay: Callable[[range], list[Any]]) -> int:
        if not self._path.is_file():
            return 0
        with _writing(self._path), untracked_reads(), self._path.open("rb") as stream:
            lines, end = _first_lines(stream, games + 1)
            if lines < 2:
                return 0
            rows = range(lines - 1)
            first, last = replay(rows[:_ROWS_COMPARED]), replay(rows[-_ROWS_COMPARED:])
            start, finish = first[0][0] + b"".join(body for _, body in first), b"".join(body for _, body in last)
            for place, expected in ((0, start), (max(end - len(finish), 0), finish)):
                stream.seek(place)
                if stream.read(len(expected)) != expected:
                    return 0
            os.truncate(self._path, end)  # drop what was written after the last checkpoint
        self._bytes_written = end
        return len(rows)

    def write(self, piece: tuple[bytes, bytes]) -> None:
        heading, lines = piece
        with _writing(self._path), self._path.open("ab" if self._bytes_written else "wb") as stream:
            self._bytes_written += stream.write(lines if self._bytes_written else heading + lines)


def _cells(column: "pd.Series[Any]", end: str) -> NDArray[np.uint8]:
    """Return a padded row of bytes for each cell, with `end` after its text. Each distinct value is formatted once."""
    codes, values = pd.factorize(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        texts = [as_csv(pd.DataFrame([value]), header=False)[:-1] for value in values]
    else:
        texts = list(map(str, values.tolist()))
    encoded = np.array([(text + end).encode(errors="backslashreplace") for text in (*texts, "")])  # code -1: missing
    return encoded[codes].view(np.uint8).reshape(len(codes), -1)


def _first_lines(stream: BinaryIO, max_lines: int) -> tuple[int, int]:
    """Return the number of complete lines, up to `max_lines`, and the offset at which they end."""
    lines = end = 0
    while lines < max_lines and (block := stream.read(1 << 22)):
        if len(breaks := np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))[: max_lines - lines]):
            lines, end = lines + len(breaks), stream.tell() - len(block) + int(breaks[-1]) + 1
    return lines, end


class _Parquet(RowSink):
    """Writes to a temporary file, since Parquet's index comes last. A resumed run writes every row again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._draft: Draft | None = None
        self._writer: Any = None
        self._pending: list[pd.DataFrame] = []

    def write(self, piece: Any) -> None:
        self._pending.append(_decode(piece))
        if sum(map(len, self._pending)) >= _ROW_GROUP:
            self._flush()

    def _flush(self) -> None:
        import pyarrow
        import pyarrow.parquet

        frames, self._pending = self._pending, []
        table = pyarrow.Table.from_pandas(pd.concat(frames), preserve_index=False)
        with _writing(self._path):
            self._draft = self._draft or Draft(self._path)
            writer, self._writer = self._writer or pyarrow.parquet.ParquetWriter(self._draft.path, table.schema), None
            writer.write_table(table)
            self._writer = writer  # one that failed is not closed, which would fail again

    def close(self) -> None:
        try:
            if self._pending:
                self._flush()
            if self._writer and self._draft:
                with _writing(self._path):
                    self._writer.close()
                    self._draft.commit()
        finally:
            if self._draft:
                self._draft.discard()
