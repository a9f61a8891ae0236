"""The two matrix products of training a network, in floating point, for inputs that are mostly zero.

Most features and most activations are zero, so both products skip those. The order of each sum is the same on
every CPU. All the arrays are contiguous, and a row of `inputs` has a multiple of 8 bytes or floats.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from bluffsim.sim.compiler.jit import llvm_intrinsic
from bluffsim.sim.compiler.vectors import load_vector, repeated, store_vector

WIDTHS = (32, 64)  # the numbers of outputs that a layer may have


@llvm_intrinsic
def _multiply(_: Any, inputs: Any, weights: Any, biases: Any, floor: Any, outputs: Any) -> Any:
    def generate(context: Any, build: Any, signature: Any, args: Any) -> Any:
        xs, ws, bs, ys = (context.make_array(signature.args[n])(context, build, args[n]) for n in (0, 1, 2, 4))
        for width in WIDTHS:
            with _each_row(build, xs, ys, width) as (row, count, output):
                total = cgutils.alloca_once_value(build, load_vector(build, bs.data, 0, width))
                with _each_nonzero(build, row, count, width) as (at, number):
                    # An addition has half the latency of a fused multiply-add, and each sum waits for the last.
                    term = build.fmul(number, load_vector(build, ws.data, at, width))
                    build.store(build.fadd(build.load(total), term), total)
                sums, least = build.load(total), repeated(build, args[3], width)
                store_vector(build, build.select(build.fcmp_ordered(">", sums, least), sums, least), output, 0)
        return context.get_dummy_value()

    return types.none(inputs, weights, biases, types.float32, outputs), generate


@llvm_intrinsic
def _add_outer_products(_: Any, inputs: Any, gradients: Any, totals: Any) -> Any:
    def generate(context: Any, build: Any, signature: Any, args: Any) -> Any:
        xs, gs, ts = (context.make_array(k)(context, build, a) for k, a in zip(signature.args, args, strict=True))
        for width in WIDTHS:
            with _each_row(build, xs, gs, width) as (row, count, gradient_row):
                gradient = load_vector(build, gradient_row, 0, width)
                with _each_nonzero(build, row, count, width) as (at, number):
                    total = build.fadd(load_vector(build, ts.data, at, width), build.fmul(number, gradient))
                    store_vector(build, total, ts.data, at)
        return context.get_dummy_value()

    return types.none(inputs, gradients, totals), generate


multiply: Callable[[Any, Any, Any, float, Any], None] = _multiply
"""Given `(inputs, weights, biases, floor, outputs)`, set `outputs` to `maximum(inputs @ weights + biases, floor)`."""
add_outer_products: Callable[[Any, Any, Any], None] = _add_outer_products
"""Given `(inputs, gradients, totals)`, add `inputs.T @ gradients` to `totals`."""


@contextmanager
def _each_row(build: Any, inputs: Any, outputs: Any, width: int) -> Iterator[tuple[Any, Any, Any]]:
    """Loop over the rows if `outputs` has this width. Yield the row of inputs, its length and the row of outputs."""
    rows, count = cgutils.unpack_tuple(build, inputs.shape)
    fits = build.icmp_signed("==", build.extract_value(outputs.shape, 1), count.type(width))
    with build.if_then(fits), cgutils.for_range(build, rows) as loop:
        output = build.gep(outputs.data, [build.mul(loop.index, count.type(width))])
        yield build.gep(inputs.data, [build.mul(loop.index, count)]), count, output


@contextmanager
def _each_nonzero(build: Any, row: Any, count: Any, width: int) -> Iterator[tuple[Any, Any]]:
    """Loop over the inputs that are not zero. Yield each one's index times `width`, and a vector of its value."""
    number, is_float = count.type, row.type.pointee == ir.FloatType()
    with cgutils.for_range_slice(build, number(0), count, number(64)) as (start, _):
        mask, left = cgutils.alloca_once_value(build, number(0)), build.sub(count, start)
        length = build.select(build.icmp_signed("<", left, number(64)), left, number(64))
        with cgutils.for_range_slice(build, number(0), length, number(8)) as (offset, _):
            eight = load_vector(build, row, build.add(start, offset), 8)
            flags = (build.fcmp_unordered if is_float else build.icmp_unsigned)("!=", eight, eight.type(None))
            bits = build.zext(build.bitcast(flags, ir.IntType(8)), number)
            build.store(build.or_(build.load(mask), build.shl(bits, offset)), mask)
        test, body, end = (build.append_basic_block(name) for name in ("test", "body", "end"))
        build.branch(test)
        build.position_at_end(test)
        build.cbranch(build.icmp_unsigned("!=", bits := build.load(mask), number(0)), body, end)
        build.position_at_end(body)
        build.store(build.and_(bits, build.sub(bits, number(1))), mask)
        at = build.add(start, build.cttz(bits, cgutils.true_bit))
        value = build.load(build.gep(row, [at]))
        value = value if is_float else build.uitofp(value, ir.FloatType())
        yield build.mul(at, number(width)), repeated(build, value, width)
        build.branch(test)
        build.position_at_end(end)
