"""Computes sums and sums of products over a chunk's rows, in compiled code. It is the hot path of `Tally.observe`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.bits import as_int32, as_int64
from bluffsim.sim.compiler.jit import EntryPoint, entry_point, kernel, numbers_at
from bluffsim.sim.compiler.lane_loops import independent_range

Columns = Iterable[NDArray[Any]]
"""Arrays whose last axis has an entry for each unit. A unit's value is the sum of its entries in all of them."""

_STRIP = 512  # units at a time, so that a column that several pairs share is still in the cache
_SUMS = 5  # the number of sums for each pair


class Moments(NamedTuple):
    """The sums over independent units of two values, their squares and their product.

    They are enough to estimate a ratio or a difference, with its standard error.
    """

    units: int = 0
    first: int = 0
    second: int = 0
    first_squared: int = 0
    product: int = 0
    second_squared: int = 0


def moments_of(pairs: Sequence[tuple[Columns, Columns]]) -> list[Moments]:
    """Return the moments of several pairs of values over the same units, in one pass."""
    matrices = [[[_as_matrix(columns) for columns in side] for side in pair] for pair in pairs]
    (units,) = {matrix.shape[1] for pair in matrices for side in pair for matrix in side}
    sides: dict[tuple[int, ...], int] = {}  # keyed by their columns' addresses, so one that rates share is summed once
    places = [[sides.setdefault(_addresses(side), len(sides)) for side in pair] for pair in matrices]
    totals, bounds = np.empty((len(sides), _STRIP), np.int32), np.zeros(len(sides), np.int64)
    sums = np.zeros((len(pairs), _SUMS), np.int64)
    head = units, len(sides), len(pairs), totals.ctypes.data, bounds.ctypes.data, sums.ctypes.data
    request = np.array([*head, *chain(*((len(side), *side) for side in sides)), *chain(*places)], np.int64)
    moments_entry().call(request.ctypes.data)
    largest = [bound * len(side) for bound, side in zip(bounds.tolist(), sides, strict=True)]
    fits = [0 <= bound < 2**31 and bound**2 * units < 2**63 for bound in largest]
    return [
        Moments(units, *pair_sums) if fits[first] and fits[second] else exact_moments(*pair)
        for pair, (first, second), pair_sums in zip(matrices, places, sums.tolist(), strict=True)
    ]


def moments_entry(on_compile: Callable[[], None] | None = None) -> EntryPoint:
    return entry_point(cache.digest(cache.sources(), "moments"), lambda: _add_moments, on_compile)


def _addresses(side: Sequence[NDArray[np.int32]]) -> tuple[int, ...]:
    starts = ((matrix.ctypes.data, matrix.strides[0], len(matrix)) for matrix in side)
    return tuple(start + step * column for start, step, columns in starts for column in range(columns))


def _as_matrix(columns: NDArray[Any]) -> NDArray[np.int32]:
    matrix = np.atleast_2d(np.asarray(columns, np.int32))
    return matrix if matrix.strides[1] == matrix.itemsize else np.ascontiguousarray(matrix)


def exact_moments(first: Columns, second: Columns) -> Moments:
    """Return the moments of one pair whose values may be of any size. It is slower than `moments_of`."""
    a, b = (sum(np.atleast_2d(columns).sum(axis=0) for columns in side) for side in (first, second))
    ones = np.ones_like(a)
    return Moments(len(ones), *(_dot(*pair) for pair in ((a, ones), (b, ones), (a, a), (a, b), (b, b))))


def _dot(a: Any, b: Any) -> int:
    """Return the exact dot product. Where it could overflow, the larger numbers are split into high and low bits."""
    most_a, most_b = int(np.abs(a).max()), int(np.abs(b).max())
    if most_a * most_b * len(a) < 2**63:
        return int(a @ b)
    if most_a < most_b:
        return _dot(b, a)
    half = most_a.bit_length() // 2
    return (_dot(a >> half, b) << half) + _dot(a & (1 << half) - 1, b)


_words_at, _column_at = numbers_at(np.int64), numbers_at(np.int32)


def _add_moments(address: int) -> int:
    request = _words_at(address)
    totals, bounds = request[3], _words_at(request[4])
    for start in range(0, request[0], _STRIP):
        units, word = min(_STRIP, request[0] - start), 6
        for side in range(request[1]):
            total = _column_at(totals + 4 * _STRIP * side)
            for i in independent_range(units):
                total[i] = 0
            for column in range(request[word]):
                bounds[side] |= _add_column(total, _column_at(request[word + 1 + column] + 4 * start), units)
            word += 1 + request[word]
        for pair in range(request[2]):
            first, second = totals + 4 * _STRIP * request[word], totals + 4 * _STRIP * request[word + 1]
            _add_pair(_words_at(request[5] + 8 * _SUMS * pair), _column_at(first), _column_at(second), units)
            word += 2
    return 0


@kernel
def _add_column(total: Any, entries: Any, units: int) -> int:
    """Add a column to the totals, and return an upper bound on the size of its entries."""
    bound = as_int32(0)
    for i in independent_range(units):
        total[i] += entries[i]
        bound = as_int32(bound | abs(entries[i]))
    return as_int64(bound)


@kernel
def _add_pair(sums: Any, first: Any, second: Any, units: int) -> None:
    a = b = aa = ab = bb = 0
    for i in range(units):
        x, y = as_int64(first[i]), as_int64(second[i])
        a, b, aa, ab, bb = a + x, b + y, aa + x * x, ab + x * y, bb + y * y
    for place, total in enumerate((a, b, aa, ab, bb)):
        sums[place] += total
