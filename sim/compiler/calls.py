"""Compiles a user's function for given argument types, and calls it from the engine's strategy and rule loops."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils

from bluffsim.sim.compiler.backend.lists import pooled_lists
from bluffsim.sim.compiler.backend.numba_config import jit
from bluffsim.sim.compiler.backend.sets import bit_sets
from bluffsim.sim.compiler.checks.bounds import inherited_bounds_checks
from bluffsim.sim.compiler.jit import INLINE_OPTIONS, llvm_intrinsic

FLOATS = types.float64[::1]


@cache
def inlined(function: Callable[..., Any]) -> Any:
    """Return a compiled form of a function, such as a lambda, with the options that `shared` uses."""
    return jit(getattr(function, "compiled", function), **INLINE_OPTIONS)


def _compiled_reader(reader: Callable[..., Any], layout: np.dtype[Any], *others: Any) -> Any:
    arg_types = (from_dtype(layout), types.int64, *others)
    inlined(reader).compile(arg_types)
    return inlined(reader).overloads[arg_types]


def reader_type(reader: Callable[..., Any], layout: np.dtype[Any]) -> Any:
    """Return the numba type of `reader(block, lane, seat)`."""
    return _compiled_reader(reader, layout, types.int64).signature.return_type


def try_reader(reader: Callable[..., Any], layout: np.dtype[Any], *others: Any) -> Any:
    """Return `try_caller` of a function that takes a block, a lane, and arguments of these other numba types."""
    compiled = _compiled_reader(reader, layout, *others)
    return try_caller(compiled, compiled.signature.return_type)


def tuple_type(named_tuple: type, fields: Sequence[Any]) -> Any:
    return types.BaseTuple.from_types(fields, named_tuple)


def compiled_for(function: Any, arguments: tuple[Any, ...]) -> Any:
    """Compile a function for these argument types, with bounds checks, and return numba's compile result."""
    with warnings.catch_warnings(action="ignore"), inherited_bounds_checks(), pooled_lists(), bit_sets():
        function.compile(arguments)
    return function.overloads[arguments]


def try_caller(compiled: Any, answer_type: Any) -> Any:
    """Return an intrinsic `attempt(ask, arguments) -> (answered, answer)`, which calls `compiled` if `ask` is true.

    An exception only makes `answered` false, so the calling loop has one exit.
    """
    returned = compiled.signature.return_type
    payload = returned.type if isinstance(returned, types.Optional) else returned

    @llvm_intrinsic
    def attempt(_: Any, ask: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            context.add_linking_libs([compiled.library])
            answered = cgutils.alloca_once_value(builder, cgutils.false_bit)
            answer = cgutils.alloca_once_value(builder, context.get_constant_undef(answer_type))
            with builder.if_then(args[0]):
                values = cgutils.unpack_tuple(builder, args[1])
                status, result = context.call_internal_no_propagate(
                    builder, compiled.fndesc, compiled.signature, values
                )
                failed = status.is_error if answer_type == types.none else builder.or_(status.is_error, status.is_none)
                with builder.if_then(builder.not_(failed)):
                    builder.store(cgutils.true_bit, answered)
                    builder.store(context.cast(builder, result, payload, answer_type), answer)
            return context.make_tuple(builder, signature.return_type, [builder.load(answered), builder.load(answer)])

        arguments_type = types.BaseTuple.from_types(compiled.signature.args)
        return types.BaseTuple.from_types([types.boolean, answer_type])(types.boolean, arguments_type), generate

    return attempt
