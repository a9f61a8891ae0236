"""Bit operations for the engine and the games. Most compile to one instruction, and give the same result in Python."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from bluffsim.sim.compiler.jit import compiled_as, llvm_intrinsic, shared
from bluffsim.sim.compiler.simd.ranges import USUALLY_SHORT

T = TypeVar("T")


@llvm_intrinsic
def _popcount(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@llvm_intrinsic
def _leading_zeros(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctlz(args[0], cgutils.false_bit)


@llvm_intrinsic
def _trailing_zeros(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.false_bit)


@llvm_intrinsic
def _select(context: Any, condition: Any, yes: Any, no: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flag, *sides = args
        if not isinstance(sides[0].type, ir.BaseStructType):
            return builder.select(flag, *sides)
        # A value such as `Cards` is selected field by field, since a select of whole structs is not vectorised.
        fields = zip(*(cgutils.unpack_tuple(builder, side, len(side.type)) for side in sides), strict=True)
        return cgutils.make_anonymous_struct(builder, [builder.select(flag, *pair) for pair in fields], sides[0].type)

    typ = context.unify_pairs(types.unliteral(yes), types.unliteral(no))
    return typ(types.boolean, typ, typ), generate


# Our optimiser removes the marker call. Code that numba compiles without that optimiser calls this identity function.
_UNMARKED = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(int)
binding.add_symbol(USUALLY_SHORT, ctypes.cast(_UNMARKED, ctypes.c_void_p).value)


@llvm_intrinsic
def _usually_short(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mark = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(args[0].type, [args[0].type]), USUALLY_SHORT
        )
        for attribute in ("readnone", "nounwind", "willreturn", "speculatable"):
            set.add(mark.attributes, attribute)  # llvmlite knows only the first two
        return builder.call(mark, args)

    return types.int64(types.int64), generate


# These are for kernels alone.
usually_short: Callable[[int], int] = _usually_short
"""Mark a bit set that all lanes share and that seldom needs over 31 bits. Lane loops get a copy for that case."""
either: Callable[[object, T, T], T] = _select
"""Return `yes if condition else no`. Both sides are evaluated first, so a lane loop has no branch."""
as_int16 = cast(Callable[[int], int], np.int16)
"""Convert to 16 bits. A vector holds four times as many such lanes as lanes of 64 bits."""


@compiled_as(lambda number: np.uint32(number))
def wrap32(number: int) -> int:
    return number & 0xFFFFFFFF


@compiled_as(lambda number: np.int32(number))
def as_int32(number: int) -> int:
    return number


@compiled_as(lambda number: np.int64(number))
def as_int64(number: int) -> int:
    return number


@compiled_as(lambda bits: _popcount(bits))
def count_bits(bits: int) -> int:
    return bits.bit_count()


@compiled_as(lambda bits: 63 - _leading_zeros(bits))
def highest_bit(bits: int) -> int:
    """Return the position of the highest set bit, or -1 if there is none."""
    return int(bits).bit_length() - 1  # it may be one of numpy's, which has no such method


@compiled_as(lambda bits: as_int64(wrap32(wrap32(bits + (bits >> 32)) * 0x01010101)) >> 24)
def sum_of_bytes(bits: int) -> int:
    """Return the sum of the bytes, which must be under 256. Compiled, it multiplies in 32 bits, as AVX2 does."""
    return int(bits) * 0x0101010101010101 >> 56 & 255


@compiled_as(lambda bits: _trailing_zeros(bits))
def trailing_zeros(bits: int) -> int:
    """Return the number of zeros below the lowest set bit, or 64. AVX2 counts these far faster than leading zeros."""
    return int(bits & -bits).bit_length() - 1 if bits else 64


@compiled_as(lambda bits: _trailing_zeros(bits) if bits else -1)
def lowest_bit(bits: int) -> int:
    """Return the position of the lowest set bit, or -1 if there is none."""
    return int(bits & -bits).bit_length() - 1


@shared
def has_bit(bits: int, place: int) -> bool:
    return bits >> place & 1 == 1


@shared
def nth_bit(bits: int, n: int, possible: int) -> int:
    """Return the position of the set bit that has `n` others below it.

    This is a binary search, since a loop would not vectorise. `possible` has every bit that could be set. It is the
    same in all lanes, so a short set can skip two steps.
    """
    position = 0
    if possible >> 16:
        for width in (32, 16):
            bits, n, position = _halve(bits, n, position, width)
    for width in (8, 4, 2, 1):
        bits, n, position = _halve(bits, n, position, width)
    return position


@shared
def _halve(bits: int, n: int, position: int, width: int) -> tuple[int, int, int]:
    lower = count_bits(bits & (1 << width) - 1)
    return (bits >> width, n - lower, position + width) if n >= lower else (bits, n, position)
