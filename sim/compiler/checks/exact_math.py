"""Compiled versions of Python's and numpy's functions, where numba's round differently. `repairs` swaps them in."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS

COMPENSATES = sys.version_info >= (3, 12)  # whether `sum` adds back what each addition of floats rounds away
_POWERS = np.array([float(10**places) for places in range(23)])  # all that a float holds exactly
_BLOCK, _LANES = 128, 8  # of numpy's pairwise sum

_compiled: Callable[[Callable[..., Any]], Callable[..., Any]] = register_jitable(**CHECKED_OPTIONS)


def _by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    overload(choose, strict=False, jit_options=CHECKED_OPTIONS)(choose)
    return choose


@_compiled
def _halves(number: float) -> tuple[float, float]:
    """Split a float into two of 26 bits that add up to it, so that their products are exact."""
    scaled = number * (2.0**27 + 1)
    high = scaled - (scaled - number)
    return high, number - high


@_compiled
def _round_to_tens(number: Any, places: int) -> Any:
    if not (-(2**53) < number < 2**53 and places >= -15):
        raise OverflowError
    unit = 10**-places
    times, rest = divmod(abs(number), unit)
    size = (times + (2 * rest > unit or (2 * rest == unit and times % 2 == 1))) * unit
    return size if number >= 0 else -size


def _round_float(number: float, places: int) -> Any:
    if places < 0:
        return _round_to_tens(number, places)
    power = _POWERS[places]
    scaled = number * power
    if not abs(scaled) < 2.0**54:  # it has no digit so far down
        return number
    if abs(scaled) >= 2.0**52:
        raise OverflowError
    (a, b), (c, d) = _halves(number), _halves(power)
    lost, nearest = ((a * c - scaled) + a * d + b * c) + b * d, np.rint(scaled)
    if abs(scaled - nearest) == 0.5 and lost != 0:  # only the product's rounding made it a tie
        nearest = np.floor(scaled) + (lost > 0)
    return nearest / power


@_by_type
def round_as_python(number: Any, places: Any) -> Any:
    """Round by the float's exact value, as Python does: 0.35 is stored as a little less, so it rounds down."""
    if isinstance(number, types.Float):
        return lambda number, places: _rounded(number, places + 0)
    return lambda number, places: number + 0 if places >= 0 else _round_to_tens(number + 0, places)


_rounded = _compiled(_round_float)


@_by_type
def round_as_numpy(number: Any, places: Any) -> Any:
    def scaled(number: Any, places: Any) -> Any:
        power = _POWERS[abs(places)]
        return np.rint(number * power) / power if places >= 0 else np.rint(number / power) * power

    if getattr(number, "dtype", number) == types.float64:
        return scaled
    return (lambda number, places: round_as_python(number, places)) if isinstance(number, types.Integer) else None


@_compiled
def round_as_both(number: Any, places: int) -> Any:
    """Round a number that may be Python's or numpy's, and raise if the two would differ."""
    rounded = round_as_python(number, places)
    if rounded != round_as_numpy(number, places):
        raise ArithmeticError
    return rounded


@_by_type
def add_plainly(total: Any, lost: Any, item: Any) -> Any:
    """Do one step of `sum`, and return the new total with the rounding error so far, which it leaves unchanged."""

    def integers(total: Any, lost: Any, item: Any) -> Any:
        if (item > 0 and total > 2**63 - 1 - item) or (item < 0 and total < -(2**63 - 1) - item):
            raise OverflowError
        return total + item, lost

    are_integers = all(isinstance(typ, types.Integer | types.Boolean) for typ in (total, item))
    return integers if are_integers else lambda total, lost, item: (total + item, lost)


@_by_type
def add_exactly(total: Any, lost: Any, item: Any) -> Any:
    """Do one step of `sum` with the compensation that Python has used for its own floats since 3.12."""

    def floats(total: Any, lost: Any, item: Any) -> Any:
        after = total + item
        return after, lost + ((total - after) + item if abs(total) >= abs(item) else (item - after) + total)

    return floats if item == types.float64 else lambda total, lost, item: add_plainly(total, lost, item)


@_by_type
def settled(total: Any, lost: Any) -> Any:
    if isinstance(lost, types.Float):
        return lambda total, lost: total + lost if math.isfinite(lost) else total
    return lambda total, lost: total


def _summer(add: Callable[..., Any]) -> Callable[..., Any]:
    def total(items: Any, start: Any = 0) -> Any:
        running, lost = start, 0
        for item in items:
            running, lost = add(running, lost, item)
        return settled(running, lost)

    total.__qualname__ = f"sum_{add.__name__}"  # its symbol
    return _compiled(total)


sum_plainly, sum_exactly = _summer(add_plainly), _summer(add_exactly)


@_compiled
def _block_sum(items: Any, start: int, size: int) -> Any:
    total, whole = items.dtype.type(0), size - size % _LANES
    if whole:
        a, b, c, d = items[start], items[start + 1], items[start + 2], items[start + 3]
        e, f, g, h = items[start + 4], items[start + 5], items[start + 6], items[start + 7]
        for at in range(start + _LANES, start + whole, _LANES):
            a, b, c, d = a + items[at], b + items[at + 1], c + items[at + 2], d + items[at + 3]
            e, f, g, h = e + items[at + 4], f + items[at + 5], g + items[at + 6], h + items[at + 7]
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for at in range(start + whole, start + size):
        total += items[at]
    return total


@_compiled
def _pairwise(items: Any) -> Any:
    """Return numpy's pairwise sum, which halves the items down to blocks. A stack replaces the recursion."""
    if len(items) <= _BLOCK:
        return _block_sum(items, 0, len(items))
    total, start, stack = items.dtype.type(0), 0, [(len(items), False, items.dtype.type(0))]
    while stack:
        size, is_half_done, first_half = stack.pop()
        if is_half_done and size:
            stack.append((0, True, total))
            stack.append((size, False, total))
        elif is_half_done:
            total = first_half + total
        elif size <= _BLOCK:
            total, start = _block_sum(items, start, size), start + size
        else:
            half = size // 2 - size // 2 % _LANES
            stack.append((size - half, True, total))
            stack.append((half, False, total))
    return total


@_by_type
def array_sum(items: Any) -> Any:
    if items.ndim == 1:
        return lambda items: _pairwise(items)
    return (lambda items: _pairwise(items.T.ravel())) if items.layout == "F" else lambda items: _pairwise(items.ravel())


@_by_type
def _as_floats(items: Any) -> Any:
    return (lambda items: items) if isinstance(items.dtype, types.Float) else lambda items: items.astype(np.float64)


@_compiled
def array_mean(items: Any) -> Any:
    floats = _as_floats(items)
    return floats.dtype.type(array_sum(floats) / items.size)


@_compiled
def array_var(items: Any) -> Any:
    gaps = _as_floats(items) - array_mean(items)
    return array_mean(gaps * gaps)


@_compiled
def array_std(items: Any) -> Any:
    return np.sqrt(array_var(items))


@_compiled
def array_average(items: Any, weights: Any) -> Any:
    if len(items) != len(weights):
        raise ValueError
    return array_sum(_as_floats(items) * weights) / array_sum(_as_floats(weights))


@_compiled
def array_norm(items: Any) -> Any:
    return np.sqrt(array_sum(items * items))


@_compiled
def copy_for(items: Any, target: Any, is_stepped: bool) -> Any:
    """Return a copy to write into `target`. Raise where numpy, which copies no 1-D source, would garble it."""
    if items.ndim == 1 and (is_stepped or items.strides[0] != target.strides[-1]) and not are_apart(items, target):
        raise ValueError
    return items.copy()


@_compiled
def are_apart(these: Any, those: Any) -> Any:
    (start, end), (first, last) = _extent(these), _extent(those)
    return start > last or first > end


@_compiled
def _extent(items: Any) -> tuple[Any, Any]:
    """Return the addresses of an array's lowest and highest items."""
    low = high = np.int64(items.ctypes.data)
    for axis in range(items.ndim):
        span = (items.shape[axis] - 1) * items.strides[axis]
        low, high = low + min(span, 0), high + max(span, 0)
    return low, high
