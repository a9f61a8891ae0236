"""Polyfills for the parts of numpy, `math`, `statistics` and `bisect` that numba lacks. `numeric_macros` calls them."""

import math
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.np.numpy_support import as_dtype

from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS
from bluffsim.sim.compiler.desugar.runtime.containers import Collection
from bluffsim.sim.compiler.desugar.runtime.overloads import polyfill, polyfill_by_type, register_overload
from bluffsim.sim.compiler.desugar.runtime.polyfills import in_order, listed, plain


@polyfill_by_type
def array(source: Any, dtype: Any) -> Any:
    """Implement `np.array` for any sequence. numba's takes only numbers, in lists and tuples."""
    if isinstance(source, types.Array):
        return (
            (lambda source, dtype: source.copy()) if dtype == types.none else lambda source, dtype: source.astype(dtype)
        )
    if isinstance(source, types.List | types.UniTuple) and isinstance(source.dtype, types.Array):
        return lambda source, dtype: array(_stacked(source), dtype)
    if isinstance(source, Collection) and isinstance(source.iterator_type.yield_type, Collection):
        return lambda source, dtype: np.array([listed(row) for row in source], dtype)
    if isinstance(source, Collection | types.RangeType):
        return lambda source, dtype: np.array(listed(source), dtype)
    return lambda source, dtype: np.array(source, dtype)


@polyfill
def _stacked(rows: Any) -> Any:
    table = np.empty((len(rows),) + rows[0].shape, rows[0].dtype)  # noqa: RUF005
    for position, row in enumerate(rows):
        if row.shape != rows[0].shape:
            raise ValueError
        table[position] = row
    return table


@polyfill_by_type
def as_array(source: Any) -> Any:
    """Convert a sequence to an array, and leave anything else alone. Most of numba's numpy takes no list."""
    is_sequence = isinstance(source, Collection | types.RangeType | types.List | types.BaseTuple)
    return (lambda source: array(source, None)) if is_sequence else lambda source: plain(source)


def matmul(first: Any, second: Any) -> Any:
    """Implement `@` by widening both sides to the result's type, as numpy does. numba's needs one float type."""
    if not all(isinstance(typ, types.Array) for typ in (first, second)):
        return None
    wide = from_dtype(np.result_type(as_dtype(first.dtype), as_dtype(second.dtype)))
    if isinstance(wide, types.Integer) and wide.bitwidth == 64 and first.ndim == 1 and second.ndim <= 2:
        return _integer_product if second.ndim == 1 else lambda first, second: matmul(second.T, first)
    if isinstance(wide, types.Integer) and wide.bitwidth == 64 and (first.ndim, second.ndim) == (2, 1):
        return _row_products

    def product(first: Any, second: Any) -> Any:
        if first.shape[-1] != len(second):  # which numba does not check of an empty array
            raise ValueError
        return np.asarray(first, wide) @ np.asarray(second, wide)

    return product


def _integer_product(first: Any, second: Any) -> Any:
    if len(first) != len(second):
        raise ValueError
    return (first * second).sum()


def _row_products(first: Any, second: Any) -> Any:
    if first.shape[1] != len(second):  # there may be no row to find this
        raise ValueError
    return np.array([matmul(row, second) for row in first])


register_overload(matmul, matmul, CHECKED_OPTIONS)


@polyfill
def dot(first: Any, second: Any) -> Any:
    return matmul(as_array(first), as_array(second))


@polyfill
def inner(first: Any, second: Any) -> Any:
    return dot(first, as_array(second).T)


@polyfill
def permutations(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError
    ways = int(k <= n)
    for taken in range(k * ways):
        ways *= n - taken
    return ways


@polyfill
def is_close(first: float, second: float, relative: float, absolute: float) -> bool:
    if first == second or math.isinf(first) or math.isinf(second):
        return first == second
    return abs(first - second) <= max(relative * max(abs(first), abs(second)), absolute)


@polyfill_by_type
def to_list(source: Any) -> Any:
    return (lambda source: listed(source)) if getattr(source, "ndim", 0) == 1 else None


@polyfill
def exact_sum(items: list[Any]) -> float:
    """Return the sum of the items, with the rounding error of each addition added back."""
    total, lost = 0.0, 0.0
    for item in items:
        after = total + item
        lost += (total - after) + item if abs(total) >= abs(item) else (item - after) + total
        total = after
    if not math.isfinite(total):
        raise OverflowError
    return total + lost


@polyfill
def averaged(item: Any) -> Any:
    """Return `item`. This marks it for the allowlist, since the result of `statistics.mean` has its items' type."""
    return item


@polyfill
def median(source: Any) -> Any:
    items = in_order(source, False)
    middle = len(items) // 2
    return items[middle] if len(items) % 2 else (items[middle - 1] + items[middle]) / 2


@polyfill
def bisected(items: Any, wanted: Any, to_the_right: bool) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        is_after = not wanted < items[middle] if to_the_right else items[middle] < wanted
        low, high = (middle + 1, high) if is_after else (low, middle)
    return low


def along(function: Any) -> Any:
    """Return a polyfill for `function(table, axis)`, where numba supports the function only without an axis."""

    def rows(table: Any, axis: Any) -> Any:
        if axis < -2 or axis > 1 or table.size == 0:
            raise IndexError
        return np.array([function(row) for row in table]) if axis % 2 else np.array([function(row) for row in table.T])

    rows.__qualname__ = f"along_{function.__name__}"  # its symbol
    return polyfill_by_type(lambda table, axis: rows if getattr(table, "ndim", 0) == 2 else None)


ALONG = {function: along(function) for function in (np.max, np.amax, np.min, np.amin, np.mean, np.std, np.any, np.all)}
