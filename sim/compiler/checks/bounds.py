"""Keeps a user's compiled code within its own memory, where numba's bounds checks do not.

`clones` compiles a library's `@njit` functions with only these checks. `optionals` extends them for a user's code.
"""

import operator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.cpu import CPUTargetOptions
from numba.core.lowering import Lower
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NativeLowering
from numba.np.arrayobj import make_array_flat_cls

from bluffsim.sim.compiler.backend.patching import patched
from bluffsim.sim.compiler.jit import INTERNAL_OPTIONS

# Python's error model and bounds checks: `5 // 0` and a bad index must raise, as they do uncompiled.
CHECKED_OPTIONS = {"error_model": "python", "boundscheck": True, "forceinline": True, "_nrt": True, **INTERNAL_OPTIONS}


def inherited_bounds_checks() -> AbstractContextManager[None]:
    """Make numba's versions of numpy's functions inherit their caller's bounds checks. They have none otherwise."""
    original = CPUTargetOptions.finalize

    def finalize(self: Any, flags: Any, options: dict[str, Any]) -> None:
        original(self, flags, options)
        if options.get("boundscheck") is None and (callers := ConfigStack()):
            flags.boundscheck = callers.top().boundscheck

    return patched(CPUTargetOptions, finalize=finalize)


class BoundedLower(Lower):  # type: ignore[misc]
    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not isinstance(self._type(value), types.NumpyFlatType):
            return super().lower_getitem(resty, expr, value, index, signature)
        signature = signature.return_type(self._type(value), types.intp)
        args = self.loadvar(value.name), self._flat_index(value, index)
        item = self.context.get_function(operator.getitem, signature)(self.builder, args)
        return self.context.cast(self.builder, item, signature.return_type, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        if not isinstance(flat := self._type(target_var), types.NumpyFlatType):
            return super().lower_setitem(target_var, index_var, value_var, signature)
        typ = flat.array_type.dtype
        args = self.loadvar(target_var.name), self._flat_index(target_var, index_var), self._as(value_var, typ)
        return self.context.get_function(operator.setitem, types.none(flat, types.intp, typ))(self.builder, args)

    def _flat_index(self, flat: Any, index: Any) -> Any:
        """Return a checked index of `array.flat`. numba neither checks one, nor counts a negative one from the end."""
        build, typ = self.builder, self._type(flat)
        array = make_array_flat_cls(typ)(self.context, build, value=self.loadvar(flat.name)).array
        size = self.context.make_array(typ.array_type)(self.context, build, value=array).nitems
        position = self._as(index, types.intp)
        position = build.select(cgutils.is_neg_int(build, position), build.add(position, size), position)
        self._fail_unless(build.icmp_unsigned("<", position, size), IndexError)
        return position

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "inplace_binop":
            self._check_broadcast([expr.rhs], expr.lhs)
        return super().lower_expr(resty, expr)

    def lower_call(self, resty: Any, expr: Any) -> Any:
        function, args = self._callee(expr), [*expr.args, *(variable for _, variable in expr.kws)]
        if isinstance(function, np.ufunc):
            for output in args[function.nin :]:
                self._check_broadcast(args, output)
        result = super().lower_call(resty, expr)
        if function in (np.empty, np.empty_like):
            array = self.context.make_array(resty)(self.context, self.builder, result)
            cgutils.memset(self.builder, array.data, self.builder.mul(array.itemsize, array.nitems), 0)
        elif function in (np.lib.stride_tricks.as_strided, np.frombuffer):
            for source in (variable for variable in args if isinstance(self._type(variable), types.Array)):
                self._require(_lies_within, (resty, result), self._typed(source))
        return result

    def _check_broadcast(self, inputs: list[Any], output: Any) -> None:
        """Emit a check that the inputs broadcast to the output, since numba reads as many items as the output has."""
        for source in inputs:
            if all(isinstance(self._type(side), types.Array) and self._type(side).ndim for side in (source, output)):
                self._require(_broadcasts_to, self._typed(source), self._typed(output))

    def _require(self, test: Any, *args: tuple[Any, Any]) -> None:
        arg_types, values = zip(*args, strict=True)
        self._fail_unless(
            self.context.compile_internal(self.builder, test, types.boolean(*arg_types), values), ValueError
        )

    def _callee(self, expr: Any) -> Any:
        callee = self._type(expr.func)
        return callee.typing_key if isinstance(callee, types.Function) else None

    def _type(self, variable: Any) -> Any:
        return self.typeof(variable.name)

    def _typed(self, variable: Any) -> tuple[Any, Any]:
        return self._type(variable), self.loadvar(variable.name)

    def _as(self, variable: Any, typ: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self._type(variable), typ)

    def _fail_unless(self, condition: Any, error: type[Exception] = ArithmeticError) -> None:
        """Emit code that raises unless `condition` holds. Users never see the error: Python repeats the call."""
        with self.builder.if_then(self.builder.not_(condition), likely=False):
            self.return_exception(error)


def _broadcasts_to(source: Any, output: Any) -> bool:
    for axis in range(1, source.ndim + 1):
        if axis > output.ndim or source.shape[-axis] not in (1, output.shape[-axis]):
            return False
    return True


def _lies_within(part: Any, whole: Any) -> bool:
    below = np.int64(part.ctypes.data) - np.int64(whole.ctypes.data)  # the bytes to spare at each end
    above = whole.itemsize - part.itemsize - below
    for axis in range(whole.ndim):
        span = (whole.shape[axis] - 1) * whole.strides[axis]
        below, above = below - min(span, 0), above + max(span, 0)
    for axis in range(part.ndim):
        span = (part.shape[axis] - 1) * part.strides[axis]
        below, above = below + min(span, 0), above - max(span, 0)
    return bool(part.size == 0 or (whole.size > 0 and min(part.shape) > 0 and below >= 0 and above >= 0))


@register_pass(mutates_CFG=True, analysis_only=False)
class _BoundedLowering(NativeLowering):  # type: ignore[misc]
    _name = "bluffsim_bounded_lowering"
    lowering_class = BoundedLower


class BoundedCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [
            (_BoundedLowering if stage is NativeLowering else stage, name) for stage, name in passes.passes
        ]
        passes.finalize()
        return [passes]
