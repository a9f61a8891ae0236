"""What rewritten code calls where numba lacks one of the ways of numpy, `math` or `statistics`."""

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
def array(given: Any, dtype: Any) -> Any:
    """numba's `np.array` takes only numbers, in lists and tuples."""
    if isinstance(given, types.Array):
        return (lambda given, dtype: given.copy()) if dtype == types.none else lambda given, dtype: given.astype(dtype)
    if isinstance(given, types.List | types.UniTuple) and isinstance(given.dtype, types.Array):
        return lambda given, dtype: array(_stacked(given), dtype)
    if isinstance(given, Collection) and isinstance(given.iterator_type.yield_type, Collection):
        return lambda given, dtype: np.array([listed(row) for row in given], dtype)
    if isinstance(given, Collection | types.RangeType):
        return lambda given, dtype: np.array(listed(given), dtype)
    return lambda given, dtype: np.array(given, dtype)


@polyfill
def _stacked(rows: Any) -> Any:
    table = np.empty((len(rows),) + rows[0].shape, rows[0].dtype)  # noqa: RUF005
    for place, row in enumerate(rows):
        if row.shape != rows[0].shape:
            raise ValueError
        table[place] = row
    return table


@polyfill_by_type
def as_array(given: Any) -> Any:
    """Most of numba's numpy takes no list."""
    is_sequence = isinstance(given, Collection | types.RangeType | types.List | types.BaseTuple)
    return (lambda given: array(given, None)) if is_sequence else lambda given: plain(given)


def matmul(first: Any, second: Any) -> Any:
    """numba multiplies only floats of one width. numpy widens both sides to the type of the result."""
    if not all(isinstance(kind, types.Array) for kind in (first, second)):
        return None
    wide = from_dtype(np.result_type(as_dtype(first.dtype), as_dtype(second.dtype)))
    if isinstance(wide, types.Integer) and wide.bitwidth == 64 and first.ndim == 1 and second.ndim <= 2:
        return _whole_product if second.ndim == 1 else lambda first, second: matmul(second.T, first)
    if isinstance(wide, types.Integer) and wide.bitwidth == 64 and (first.ndim, second.ndim) == (2, 1):
        return lambda first, second: np.array([matmul(row, second) for row in first])

    def product(first: Any, second: Any) -> Any:
        if first.shape[-1] != len(second):  # which numba does not check of an empty array
            raise ValueError
        return np.asarray(first, wide) @ np.asarray(second, wide)

    return product


def _whole_product(first: Any, second: Any) -> Any:
    if len(first) != len(second):
        raise ValueError
    return (first * second).sum()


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
def to_list(given: Any) -> Any:
    return (lambda given: listed(given)) if getattr(given, "ndim", 0) == 1 else None


@polyfill
def exact_sum(items: list[Any]) -> float:
    """With what each addition rounds away added back."""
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
    """Marks an item of `statistics.mean` for `known`, since that gives its answer in the type of its items."""
    return item


@polyfill
def median(given: Any) -> Any:
    items = in_order(given, False)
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
    """`function(table, axis)`, for those that numba has only with no axis."""

    def rows(table: Any, axis: Any) -> Any:
        if axis < -2 or axis > 1 or table.size == 0:
            raise IndexError
        return np.array([function(row) for row in table]) if axis % 2 else np.array([function(row) for row in table.T])

    rows.__qualname__ = f"along_{function.__name__}"  # its symbol
    return polyfill_by_type(lambda table, axis: rows if getattr(table, "ndim", 0) == 2 else None)


ALONG = {function: along(function) for function in (np.max, np.amax, np.min, np.amin, np.mean, np.std, np.any, np.all)}
