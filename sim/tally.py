"""What games are reduced to: whole numbers that add, so that no result depends on how the games were divided."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim import cache
from bluffsim.sim.bits import as_int32, as_int64
from bluffsim.sim.compiler import entry, kernel, numbers_at, scratch

Columns = Iterable[NDArray[Any]]
_STRIP = 512


class Moments(NamedTuple):
    """Of two numbers observed in each of some independent units: enough for a ratio or a difference, and its error."""

    units: int = 0
    first: int = 0
    second: int = 0
    first_squared: int = 0
    product: int = 0
    second_squared: int = 0


@dataclass
class Tally:
    """Python's integers, so no total overflows. JSON holds it as it is."""

    sums: dict[str, list[int]] = field(default_factory=dict)
    histograms: dict[str, Counter[int]] = field(default_factory=dict)
    rows: list[Any] = field(default_factory=list)  # pieces of a table, in order, if a job was asked to keep them

    def __iadd__(self, other: "Tally") -> Self:
        for name, numbers in other.sums.items():
            self.add(name, numbers)
        for name, histogram in other.histograms.items():
            self.histograms.setdefault(name, Counter()).update(histogram)
        self.rows += other.rows
        return self

    def add(self, name: str, numbers: Iterable[Any]) -> None:
        self.sums[name] = [old + int(new) for old, new in zip_longest(self.sums.get(name, ()), numbers, fillvalue=0)]

    def count(self, name: str, values: NDArray[Any]) -> None:
        """Add whole numbers, none below -1, to a histogram."""
        counts = np.bincount(values + 1)
        found = np.flatnonzero(counts)
        histogram = dict(zip((found - 1).tolist(), counts[found].tolist(), strict=True))
        self.histograms.setdefault(name, Counter()).update(histogram)

    def observe(self, name: str, first: Columns, second: Columns) -> None:
        """Each is some columns with an entry for each unit. A unit's two numbers are the sums of its entries."""
        self.add(name, _moments(_as_int32(first), _as_int32(second)))

    def moments(self, name: str) -> Moments:
        return Moments(*self.sums.get(name, ()))

    def histogram(self, name: str) -> Counter[int]:
        return self.histograms.get(name, Counter())


def _as_int32(columns: Columns) -> list[NDArray[np.int32]]:
    return [np.ascontiguousarray(column, np.int32) for column in columns]


def _moments(first: Sequence[NDArray[np.int32]], second: Sequence[NDArray[np.int32]]) -> Moments:
    (units,) = {len(column) for column in (*first, *second)}
    addresses = [column.ctypes.data for column in (*first, *second)]
    request = np.array([units, 0, 0, 0, 0, 0, len(first), len(second), *addresses])
    largest = entry(cache.digest(cache.sources(), "moments"), lambda: _add_moments).call(request.ctypes.data)
    if largest < 2**31 and largest**2 * units < 2**63:
        return Moments(*request[:6].tolist())
    a, b = (sum((column.astype(object) for column in columns), np.zeros(units, object)) for columns in (first, second))
    return Moments(units, a.sum(), b.sum(), a @ a, a @ b, b @ b)


_words_at, _column_at, _room = numbers_at(np.int64), numbers_at(np.int32), scratch(np.int64, _STRIP)


@kernel
def _add_columns(total: Any, request: Any, first: int, columns: int, start: int, units: int) -> None:
    for i in range(units):
        total[i] = 0
    for column in range(columns):
        entries = _column_at(request[first + column] + 4 * start)
        for i in range(units):
            total[i] += entries[i]


def _add_moments(address: int) -> int:
    """Fills in the request's moments, a strip at a time so as to stay in the cache. Gives a bound on any number."""
    request, first, second = _words_at(address), _room(), _room()
    a = b = aa = ab = bb = largest = 0
    for start in range(0, request[0], _STRIP):
        units = min(_STRIP, request[0] - start)
        _add_columns(first, request, 8, request[6], start, units)
        _add_columns(second, request, 8 + request[6], request[7], start, units)
        for i in range(units):
            x, y = as_int64(as_int32(first[i])), as_int64(as_int32(second[i]))  # 32-bit products are faster
            a, b, aa, ab, bb = a + x, b + y, aa + x * x, ab + x * y, bb + y * y
            largest |= abs(first[i]) | abs(second[i])
    request[1], request[2], request[3], request[4], request[5] = a, b, aa, ab, bb
    return largest
