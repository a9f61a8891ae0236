"""Operations on bits that are one instruction when compiled, and give the same answer in Python."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from bluffsim.sim.jit.compiler import compiled_as, primitive, shared


@primitive
def _popcount(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@primitive
def _leading_zeros(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctlz(args[0], cgutils.false_bit)


@primitive
def either(context: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no` for kernels. Both sides are read first, so a lane loop keeps free of branches."""
    kind = context.unify_pairs(types.unliteral(yes), types.unliteral(no))
    return kind(types.boolean, kind, kind), lambda context, builder, signature, args: builder.select(*args)


@compiled_as(lambda bits: _popcount(bits))
def count_bits(bits: int) -> int:
    return bits.bit_count()


@compiled_as(lambda bits: 63 - _leading_zeros(bits))
def highest_bit(bits: int) -> int:
    """The place of the highest bit set; -1 if there is none."""
    return int(bits).bit_length() - 1  # it may be one of numpy's, which has no such method


@shared
def lowest_bit(bits: int) -> int:
    """The place of the lowest bit set; -1 if there is none."""
    return highest_bit(bits & -bits)


@shared
def nth_bit(bits: int, n: int, possible: int) -> int:
    """The place of the bit set that has `n` others below it. A binary search, since a loop would not vectorise.

    `possible` has every bit that could be set. It is the same in all lanes, so a short set can skip two steps.
    """
    place = 0
    if possible >> 16:
        for width in (32, 16):
            bits, n, place = _halve(bits, n, place, width)
    for width in (8, 4, 2, 1):
        bits, n, place = _halve(bits, n, place, width)
    return place


@shared
def _halve(bits: int, n: int, place: int, width: int) -> tuple[int, int, int]:
    lower = count_bits(bits & (1 << width) - 1)
    return (bits >> width, n - lower, place + width) if n >= lower else (bits, n, place)


@compiled_as(lambda number: np.uint32(number))
def wrap32(number: int) -> int:
    return number & 0xFFFFFFFF


@compiled_as(lambda number: np.int32(number))
def as_int32(number: int) -> int:
    return number


@compiled_as(lambda number: np.int64(number))
def as_int64(number: int) -> int:
    return number
