"""A dense layer for the engine's policy networks, in integers so that it gives the same result on every CPU.

It is written with LLVM's portable vectors, in the one pattern that compiles to a pairwise multiply-and-add.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from bluffsim.sim.compiler.jit import llvm_intrinsic

_SHORT, _LONG = ir.IntType(16), ir.IntType(32)
_AT_ONCE = 16  # outputs
_SUMS, _PAIRS = ir.VectorType(_LONG, _AT_ONCE), ir.VectorType(_LONG, 2 * _AT_ONCE)


def dense_layer(outputs: int, shift: int | None = None) -> Callable[[Any, int, Any, Any, Any], None]:
    """Return a compiled function `(inputs, count, weights, biases, results)`, where all but `count` are arrays.

    The inputs have 16 bits, and their count is even. The weights have 16 bits, and are laid out as `[pair of inputs,
    output, 2]`. The biases and the sums have 32. With a `shift`, each result is its sum shifted right and clipped to
    between 0 and the largest 16-bit integer.
    """

    @llvm_intrinsic
    def apply(_: Any, inputs: Any, count: Any, weights: Any, biases: Any, results: Any) -> Any:
        def generate(context: Any, build: Any, signature: Any, args: Any) -> Any:
            typed_args = zip(signature.args, args, strict=True)
            xs, ws, bs, ys = (context.make_array(k)(context, build, a).data for k, a in typed_args if k != types.int64)
            groups = range(0, outputs, _AT_ONCE)
            sums = [cgutils.alloca_once_value(build, build.load(_at(build, bs, n, _SUMS), align=4)) for n in groups]
            with cgutils.for_range(build, build.lshr(args[1], args[1].type(1))) as loop:
                pair = build.load(_at(build, xs, build.shl(loop.index, loop.index.type(1)), _shorts(2)), align=2)
                repeated = build.sext(_shuffle(build, pair, [0, 1] * _AT_ONCE), _PAIRS)
                row = build.gep(ws, [build.mul(loop.index, loop.index.type(2 * outputs))])
                for first, total in zip(groups, sums, strict=True):
                    weight = build.load(_at(build, row, 2 * first, _shorts(2 * _AT_ONCE)), align=2)
                    products = build.mul(build.sext(weight, _PAIRS), repeated)
                    even, odd = (_shuffle(build, products, range(start, 2 * _AT_ONCE, 2)) for start in (0, 1))
                    build.store(build.add(build.load(total), build.add(even, odd)), total)
            for first, total in zip(groups, sums, strict=True):
                result = build.load(total) if shift is None else _rectified(build, build.load(total), shift)
                build.store(result, _at(build, ys, first, result.type), align=2)
            return context.get_dummy_value()

        return types.none(inputs, types.int64, weights, biases, results), generate

    return apply


def _shorts(count: int) -> Any:
    return ir.VectorType(_SHORT, count)


def _at(build: Any, numbers: Any, index: Any, typ: Any) -> Any:
    return build.bitcast(build.gep(numbers, [_LONG(index) if isinstance(index, int) else index]), typ.as_pointer())


def _shuffle(build: Any, vector: Any, indexes: Any) -> Any:
    return build.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_LONG, len(indexes)), list(indexes)))


def _rectified(build: Any, sums: Any, shift: int) -> Any:
    down, low, high = (ir.Constant(_SUMS, [number] * _AT_ONCE) for number in (shift, 0, 2**15 - 1))
    sums = build.ashr(sums, down)
    sums = build.select(build.icmp_signed("<", sums, low), low, sums)
    return build.trunc(build.select(build.icmp_signed(">", sums, high), high, sums), _shorts(_AT_ONCE))
