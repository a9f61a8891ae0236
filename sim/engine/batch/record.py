"""Defines `Record`, a class whose annotations lay out memory, so that kernels, Python and mypy see the same fields.

The block, and every other structure that Python shares with compiled code, is a record.
"""

import itertools
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Protocol, get_args, get_origin, get_type_hints, overload

import numpy as np

LANES = 256
COLUMN_LENGTH = LANES + 32  # without the padding, all of one lane's values would compete for the same cache sets
CACHE_LINE = 64  # bytes; a vector that straddles two costs double


class Array1D(Protocol):
    def __getitem__(self, place: int, /) -> int: ...
    def __setitem__(self, place: int, number: int, /) -> None: ...


class Array2D(Protocol):
    """A 2-D array of integers. Only compiled code can index it by row alone."""

    @overload
    def __getitem__(self, row: int, /) -> Array1D: ...
    @overload
    def __getitem__(self, place: tuple[int, int], /) -> int: ...
    def __setitem__(self, place: tuple[int, int], number: int, /) -> None: ...
    def __len__(self) -> int: ...


class Array3D(Protocol):
    @overload
    def __getitem__(self, stack: int, /) -> Array2D: ...
    @overload
    def __getitem__(self, row: tuple[int, int], /) -> Array1D: ...
    @overload
    def __getitem__(self, place: tuple[int, int, int], /) -> int: ...
    def __setitem__(self, place: tuple[int, int, int], number: float, /) -> None: ...


def array_of(kind: str, *shape: int) -> np.dtype[Any]:
    """Return the dtype for a field's annotation, as in `Annotated[Array2D, array_of("i8", SEATS, COLUMN_LENGTH)]`.

    A field whose last dimension is `COLUMN_LENGTH` has an entry for each lane.
    """
    return np.dtype((kind, shape))


def rounded_up(number: int, step: int) -> int:
    return -(-number // step) * step


class Record:
    """A C-like struct. In Python, its fields read as plain numbers, so the same function runs compiled or not."""

    layout: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        cls.layout = _layout({name: _dtype(hint) for name, hint in hints.items() if get_origin(hint) is not ClassVar})
        for name in cls.layout.names or ():
            setattr(cls, name, _field(cls, name))

    def __init__(self, memory: Any = None) -> None:
        if memory is None:
            raw = np.zeros(self.layout.itemsize + CACHE_LINE, np.uint8)
            memory = raw[-raw.ctypes.data % CACHE_LINE :][: self.layout.itemsize].view(self.layout)
        self.memory, self.address = memory, int(memory.ctypes.data)
        self._scalars = _Scalars(memory)


class _Scalars(dict[str, Any]):
    """The memory of each number in a record, which is found on first use. Most of a block is never read in Python."""

    def __init__(self, memory: Any) -> None:
        self._memory = memory

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, self._memory[name].data)


def nested(fields: Mapping[str, type]) -> np.dtype[Any]:
    """Return the dtype, for use in `Annotated`, of a record of numbers and bools that lies within another record."""
    record: type[Record] = type("Nested", (Record,), {"__annotations__": dict(fields)})
    return np.dtype(record.layout, metadata={"record": record})


def _dtype(hint: Any) -> np.dtype[Any]:
    kind: np.dtype[Any] = get_args(hint)[1] if get_origin(hint) is Annotated else np.dtype(hint)
    return kind


def _field(cls: type[Record], name: str) -> Any:
    """Return the descriptor of a field: a number, an array or a nested record."""

    def write(record: Record, number: float) -> None:
        record._scalars[name][0] = number

    def view(record: Record) -> Any:
        return kind.metadata["record"](record.memory[name]) if kind.names else record.memory[name][0].data

    kind: Any = cls.layout[name]
    if not (kind.shape or kind.names):
        return property(lambda record: record._scalars[name][0], write)
    (descriptor := cached_property(view)).__set_name__(cls, name)
    return descriptor


def _layout(declared: Mapping[str, np.dtype[Any]]) -> np.dtype[Any]:
    """Return a dtype with the shared fields first, and then the columns, grouped by width and shape.

    Each group also gets an overlapping field, such as `i4_stacks`, through which `drop_lane` moves all its columns.
    """
    columns = {name: kind for name, kind in declared.items() if kind.shape[-1:] == (COLUMN_LENGTH,)}
    head = np.dtype([(name, kind) for name, kind in declared.items() if name not in columns], align=True)
    fields = {name: (field[0], field[1]) for name, field in (head.fields or {}).items()}
    offset = rounded_up(head.itemsize, CACHE_LINE)
    for stacked, width in itertools.product((False, True), ("i8", "i4", "i2")):
        start = offset
        for name, kind in columns.items():
            if (kind.ndim > 1) == stacked and kind.base == np.dtype(width):
                fields[name], offset = (kind, offset), offset + kind.itemsize
        if rows := (offset - start) // array_of(width, COLUMN_LENGTH).itemsize:
            fields[f"{width}_{'stacks' if stacked else 'columns'}"] = (array_of(width, rows, COLUMN_LENGTH), start)
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": offset}, align=True)
