"""Sums and sums of products over a chunk's rows: the hot part of a tally."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.jit import cache
from bluffsim.sim.jit.bits import as_int32, as_int64
from bluffsim.sim.jit.compiler import entry, kernel, numbers_at, scratch
from bluffsim.sim.jit.lane_loops import side_by_side

Columns = Iterable[NDArray[Any]]
"""Each has an entry for each unit, or is a stack of such columns. A unit's number is the sum of all its entries."""

_STRIP = 512  # units at a time, so that a column that several pairs share is still in the cache
_SUMS = 6  # the five sums of a pair, and a bound on its entries


class Moments(NamedTuple):
    """Of two numbers observed in each of some independent units: enough for a ratio or a difference, and its error."""

    units: int = 0
    first: int = 0
    second: int = 0
    first_squared: int = 0
    product: int = 0
    second_squared: int = 0


def moments_of(pairs: Sequence[tuple[Columns, Columns]]) -> list[Moments]:
    """For several pairs of numbers over the same units, in one pass."""
    stacks = [[[_as_stack(columns) for columns in side] for side in pair] for pair in pairs]
    (units,) = {stack.shape[1] for pair in stacks for side in pair for stack in side}
    sums, words = np.zeros((len(pairs), _SUMS), np.int64), list[int]()
    for side in (side for pair in stacks for side in pair):
        words += [len(side), *(word for stack in side for word in (stack.ctypes.data, len(stack), stack.strides[0]))]
    request = np.array([units, len(pairs), sums.ctypes.data, *words], np.int64)
    entry(cache.digest(cache.sources(), "moments"), lambda: _add_moments).call(request.ctypes.data)
    found = []
    for pair, (*totals, entries) in zip(stacks, sums.tolist(), strict=True):
        largest = entries * max(sum(map(len, side)) for side in pair)
        fits = 0 <= largest < 2**31 and largest**2 * units < 2**63
        found.append(Moments(units, *totals) if fits else _in_python(units, *pair))
    return found


def _as_stack(columns: NDArray[Any]) -> NDArray[np.int32]:
    stack = np.atleast_2d(np.asarray(columns, np.int32))
    return stack if stack.strides[1] == stack.itemsize else np.ascontiguousarray(stack)


def _in_python(units: int, first: Columns, second: Columns) -> Moments:
    """Slow, but nothing overflows."""
    zeros = np.zeros(units, object)
    a, b = (sum((stack.astype(object).sum(axis=0) for stack in side), zeros) for side in (first, second))
    return Moments(units, a.sum(), b.sum(), (a * a).sum(), (a * b).sum(), (b * b).sum())


_words_at, _column_at, _room = numbers_at(np.int64), numbers_at(np.int32), scratch(np.int32, _STRIP)


def _add_moments(address: int) -> int:
    request, first, second = _words_at(address), _room(), _room()
    for start in range(0, request[0], _STRIP):
        units, word = min(_STRIP, request[0] - start), 3
        for pair in range(request[1]):
            sums = _words_at(request[2] + 8 * _SUMS * pair)
            word = _add_side(first, sums, request, word, start, units)
            word = _add_side(second, sums, request, word, start, units)
            a = b = aa = ab = bb = 0
            for i in range(units):
                x, y = as_int64(first[i]), as_int64(second[i])
                a, b, aa, ab, bb = a + x, b + y, aa + x * x, ab + x * y, bb + y * y
            for place, total in enumerate((a, b, aa, ab, bb)):
                sums[place] += total
    return 0


@kernel
def _add_side(total: Any, sums: Any, request: Any, word: int, start: int, units: int) -> int:
    """Adds up the stacks that are listed from `request[word]`, and says where the next list starts."""
    bound, end = as_int32(0), word + 1 + 3 * request[word]
    for i in side_by_side(units):
        total[i] = 0
    for stack in range(word + 1, end, 3):
        for column in range(request[stack + 1]):
            entries = _column_at(request[stack] + column * request[stack + 2] + 4 * start)
            for i in side_by_side(units):
                total[i] += entries[i]
                bound = as_int32(bound | abs(entries[i]))
    sums[_SUMS - 1] |= bound
    return as_int64(end)
