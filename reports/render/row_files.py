"""Where the rows of games go as they are played: to memory, to a CSV file or to a Parquet file."""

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
_COMPARED = 1000  # rows at each end, to recognise a file as this run's


class RowSink(ABC):
    """No file is touched before the first rows come, so a run that cannot start destroys nothing."""

    @staticmethod
    def encode(frame: pd.DataFrame) -> Any:
        """Makes a piece for `write`. It runs where the games were played, whose pandas may be another version."""
        return {name: _plain(column) for name, column in frame.items()}

    def carry_on(self, games: int, replay: Callable[[range], list[Any]]) -> int:
        """Of the first games, how many already have their rows here. `replay` gives the pieces for some."""
        return 0

    @abstractmethod
    def write(self, piece: Any) -> None: ...

    def close(self) -> None:  # noqa: B027
        pass

    def frame(self) -> pd.DataFrame | None:
        return None


def _plain(column: "pd.Series[Any]") -> tuple[Any, ...]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "names", column.cat.codes.to_numpy(), list(column.cat.categories)
    if isinstance(column.array, pd.arrays.IntegerArray):
        return "gaps", column.to_numpy(column.array.dtype.type, na_value=0), column.isna().to_numpy()
    return "numbers", column.to_numpy()


def _frame(piece: dict[str, tuple[Any, ...]]) -> pd.DataFrame:
    makers: dict[str, Any] = {"names": pd.Categorical.from_codes, "gaps": pd.arrays.IntegerArray, "numbers": np.asarray}
    return pd.DataFrame({name: makers[kind](*parts) for name, (kind, *parts) in piece.items()})


def row_sink(rows: object, games: int) -> RowSink | None:
    """`rows` is true for memory, or the name of a file."""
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
        self._frames.append(_frame(piece))

    def frame(self) -> pd.DataFrame | None:
        return pd.concat(self._frames, ignore_index=True) if self._frames else None


class _Csv(RowSink):
    def __init__(self, path: Path) -> None:
        self._path, self._kept = path, 0  # bytes

    @staticmethod
    def encode(frame: pd.DataFrame) -> tuple[bytes, bytes]:
        """The heading and the lines of `as_csv`, several times faster: cells are padded, joined, then unpadded."""
        ends = [","] * (len(frame.columns) - 1) + ["\n"]
        padded = np.hstack([_cells(column, end) for (_, column), end in zip(frame.items(), ends, strict=True)])
        return f"{','.join(frame.columns)}\n".encode(), padded.tobytes().replace(b"\0", b"")

    def carry_on(self, games: int, replay: Callable[[range], list[Any]]) -> int:
        if not self._path.is_file():
            return 0
        with _writing(self._path), untracked_reads(), self._path.open("rb") as stream:
            lines, end = _first_lines(stream, games + 1)
            if lines < 2:
                return 0
            rows = range(lines - 1)
            first, last = replay(rows[:_COMPARED]), replay(rows[-_COMPARED:])
            start, finish = first[0][0] + b"".join(body for _, body in first), b"".join(body for _, body in last)
            for place, expected in ((0, start), (max(end - len(finish), 0), finish)):
                stream.seek(place)
                if stream.read(len(expected)) != expected:
                    return 0
            os.truncate(self._path, end)  # what was written after the last checkpoint
        self._kept = end
        return len(rows)

    def write(self, piece: tuple[bytes, bytes]) -> None:
        heading, lines = piece
        with _writing(self._path), self._path.open("ab" if self._kept else "wb") as stream:
            self._kept += stream.write(lines if self._kept else heading + lines)


def _cells(column: "pd.Series[Any]", end: str) -> NDArray[np.uint8]:
    """A row of bytes for each cell. Each distinct value is spelt once."""
    codes, values = pd.factorize(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        texts = [as_csv(pd.DataFrame([value]), header=False)[:-1] for value in values]
    else:
        texts = list(map(str, values.tolist()))
    spelt = np.array([(text + end).encode(errors="backslashreplace") for text in (*texts, "")])  # code -1: missing
    return spelt[codes].view(np.uint8).reshape(len(codes), -1)


def _first_lines(stream: BinaryIO, most: int) -> tuple[int, int]:
    """How many whole lines there are, up to `most`, and where they end."""
    lines = end = 0
    while lines < most and (block := stream.read(1 << 22)):
        if len(breaks := np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))[: most - lines]):
            lines, end = lines + len(breaks), stream.tell() - len(block) + int(breaks[-1]) + 1
    return lines, end


class _Parquet(RowSink):
    """Its index comes last, so it is written as a draft, and a resumed run writes it again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._draft: Draft | None = None
        self._writer: Any = None
        self._waiting: list[pd.DataFrame] = []

    def write(self, piece: Any) -> None:
        self._waiting.append(_frame(piece))
        if sum(map(len, self._waiting)) >= _ROW_GROUP:
            self._flush()

    def _flush(self) -> None:
        import pyarrow
        import pyarrow.parquet

        frames, self._waiting = self._waiting, []
        table = pyarrow.Table.from_pandas(pd.concat(frames), preserve_index=False)
        with _writing(self._path):
            self._draft = self._draft or Draft(self._path)
            writer, self._writer = self._writer or pyarrow.parquet.ParquetWriter(self._draft.path, table.schema), None
            writer.write_table(table)
            self._writer = writer  # one that failed is not closed, which would fail again

    def close(self) -> None:
        try:
            if self._waiting:
                self._flush()
            if self._writer and self._draft:
                with _writing(self._path):
                    self._writer.close()
                    self._draft.commit()
        finally:
            if self._draft:
                self._draft.discard()
