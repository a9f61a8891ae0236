"""A dense layer for the engine's policy networks, in integers so that it gives the same result on every CPU.

It is written with LLVM's portable vectors, in the one pattern that compiles to a pairwise multiply-and-add. It takes
several rows at once, so that each weight is loaded once for all of them.
"""

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from bluffsim.sim.compiler.backend.optimiser import registers_of
from bluffsim.sim.compiler.jit import llvm_intrinsic
from bluffsim.sim.compiler.vectors import LONG, load_vector, shuffled, store_vector

GROUP = 32  # a layer's outputs are a multiple of this
_SHORT = ir.IntType(16)
_VECTOR = 16  # sums
_SUMS_IN_REGISTERS = 8  # enough to hide the latency of an addition, and few enough for AVX2


def dense_layer(shift: int | None = None) -> Callable[[Any, tuple[int, int], int, Any, Any, int, Any], None]:
    """Return a compiled function `(inputs, rows, count, weights, biases, width, results)`.

    `inputs` and `results` are 2-D arrays of a record, and `rows` is a start and a stop. Each row has `count` inputs of
    16 bits, which is a multiple of 8, and gets `width` results. The weights have 16 bits, and are laid out as `[group
    of outputs, pair of inputs, output, 2]`. The biases and the sums have 32. With a `shift`, each result is its sum
    shifted right and clipped to between 0 and the largest 16-bit integer.
    """

    @llvm_intrinsic
    def apply(_: Any, inputs: Any, rows: Any, count: Any, weights: Any, biases: Any, width: Any, results: Any) -> Any:
        def generate(context: Any, build: Any, signature: Any, args: Any) -> Any:
            xs, ws, bs, ys = (context.make_array(signature.args[n])(context, build, args[n]).data for n in (0, 3, 4, 6))
            (begin, end), count, width, number = cgutils.unpack_tuple(build, args[1]), args[2], args[5], args[2].type
            at_once = _SUMS_IN_REGISTERS * registers_of(context.codegen()).bits // (32 * GROUP)
            whole = build.add(begin, build.and_(build.sub(end, begin), number(-at_once)))
            with cgutils.for_range_slice(build, number(0), width, number(GROUP)) as (first, _):
                group = build.gep(ws, [build.mul(first, count)]), build.gep(bs, [first])
                for start, stop, tile in ((begin, whole, at_once), (whole, end, 1)):
                    with cgutils.for_range_slice(build, start, stop, number(tile)) as (row, _):
                        places = [build.add(row, number(n)) for n in range(tile)]
                        tile_xs = [build.gep(xs, [build.mul(at, number(inputs.shape[1]))]) for at in places]
                        for at, sums in zip(places, _sums(build, tile_xs, count, *group, at_once // tile), strict=True):
                            outputs = build.gep(ys, [build.add(build.mul(at, number(results.shape[1])), first)])
                            for n, total in enumerate(sums):
                                result = total if shift is None else _rectified(build, total, shift)
                                store_vector(build, result, outputs, n * _VECTOR)
            return context.get_dummy_value()

        whole = types.int64
        return types.none(inputs, types.UniTuple(whole, 2), whole, weights, biases, whole, results), generate

    return apply


@llvm_intrinsic
def _widen(_: Any, source: Any, stride: Any, words: Any, target: Any) -> Any:
    def generate(context: Any, build: Any, signature: Any, args: Any) -> Any:
        xs, ys = build.inttoptr(args[0], cgutils.voidptr_t), build.inttoptr(args[3], _SHORT.as_pointer())
        with cgutils.for_range(build, args[2]) as loop:
            at = build.mul(loop.index, loop.index.type(8))
            eight = load_vector(build, xs, build.mul(at, args[1]), 8)
            store_vector(build, build.zext(eight, ir.VectorType(_SHORT, 8)), ys, at)
        return context.get_dummy_value()

    return types.none(*[types.int64] * 4), generate


widen: Callable[[int, int, int, int], None] = _widen
"""Given `(source, stride, words, target)`, copy the bytes of some 64-bit words, `stride` apart, to 16-bit inputs."""


def _sums(build: Any, rows: list[Any], count: Any, weights: Any, biases: Any, parts: int) -> list[list[Any]]:
    """Return the vectors of each row's sums for one group of outputs. Each is added up in so many separate parts."""
    vectors, zero = range(GROUP // _VECTOR), ir.Constant(ir.VectorType(LONG, _VECTOR), None)
    pairs = ir.VectorType(LONG, 2 * _VECTOR)
    sums = {
        (row, vector, part): cgutils.alloca_once_value(
            build, zero if part else load_vector(build, biases, vector * _VECTOR, _VECTOR)
        )
        for row, vector, part in product(range(len(rows)), vectors, range(parts))
    }
    with cgutils.for_range_slice(build, count.type(0), count, count.type(2 * parts)) as (first, _):
        for (row, vector, part), total in sums.items():
            at = build.add(first, first.type(2 * part))
            pair = shuffled(build, load_vector(build, rows[row], at, 2), [0, 1] * _VECTOR)
            place = build.add(build.mul(at, at.type(GROUP)), at.type(2 * _VECTOR * vector))
            weight = load_vector(build, weights, place, 2 * _VECTOR)
            products = build.mul(build.sext(weight, pairs), build.sext(pair, pairs))
            even, odd = (shuffled(build, products, range(start, 2 * _VECTOR, 2)) for start in (0, 1))
            build.store(build.add(build.load(total), build.add(even, odd)), total)
    return [
        [reduce(build.add, [build.load(sums[row, vector, part]) for part in range(parts)]) for vector in vectors]
        for row in range(len(rows))
    ]


def _rectified(build: Any, sums: Any, shift: int) -> Any:
    down, low, high = (ir.Constant(sums.type, [number] * _VECTOR) for number in (shift, 0, 2**15 - 1))
    sums = build.ashr(sums, down)
    sums = build.select(build.icmp_signed("<", sums, low), low, sums)
    sums = build.select(build.icmp_signed(">", sums, high), high, sums)
    return build.trunc(sums, ir.VectorType(_SHORT, _VECTOR))
