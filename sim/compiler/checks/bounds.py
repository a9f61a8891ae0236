"""Keeps a strategy's compiled code to its own memory, where numba's bounds checks do not."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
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

from bluffsim.sim.compiler.jit import INTERNAL_OPTIONS

# Python's error model and bounds checks: `5 // 0` and a bad index must raise, as they do uncompiled.
CHECKED_OPTIONS = {"error_model": "python", "boundscheck": True, "forceinline": True, "_nrt": True, **INTERNAL_OPTIONS}


@contextmanager
def inherited_bounds_checks() -> Iterator[None]:
    """numba's versions of numpy's functions check no index, unless they inherit that from their caller, as here."""
    usual = CPUTargetOptions.finalize

    def finalize(self: Any, flags: Any, options: dict[str, Any]) -> None:
        usual(self, flags, options)
        if options.get("boundscheck") is None and (callers := ConfigStack()):
            flags.boundscheck = callers.top().boundscheck

    CPUTargetOptions.finalize = finalize
    try:
        yield
    finally:
        CPUTargetOptions.finalize = usual


class BoundedLower(Lower):  # type: ignore[misc]
    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not isinstance(self._type(value), types.NumpyFlatType):
            return super().lower_getitem(resty, expr, value, index, signature)
        signature = signature.return_type(self._type(value), types.intp)
        given = self.loadvar(value.name), self._flat_place(value, index)
        item = self.context.get_function(operator.getitem, signature)(self.builder, given)
        return self.context.cast(self.builder, item, signature.return_type, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        if not isinstance(flat := self._type(target_var), types.NumpyFlatType):
            return super().lower_setitem(target_var, index_var, value_var, signature)
        kind = flat.array_type.dtype
        given = self.loadvar(target_var.name), self._flat_place(target_var, index_var), self._as(value_var, kind)
        return self.context.get_function(operator.setitem, types.none(flat, types.intp, kind))(self.builder, given)

    def _flat_place(self, flat: Any, index: Any) -> Any:
        """numba neither checks an index of `array.flat`, nor counts a negative one from the end."""
        build, kind = self.builder, self._type(flat)
        array = make_array_flat_cls(kind)(self.context, build, value=self.loadvar(flat.name)).array
        size = self.context.make_array(kind.array_type)(self.context, build, value=array).nitems
        place = self._as(index, types.intp)
        place = build.select(cgutils.is_neg_int(build, place), build.add(place, size), place)
        self._fail_unless(build.icmp_unsigned("<", place, size), IndexError)
        return place

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "inplace_binop":
            self._fit([expr.rhs], expr.lhs)
        return super().lower_expr(resty, expr)

    def lower_call(self, resty: Any, expr: Any) -> Any:
        function, given = self._callee(expr), [*expr.args, *(variable for _, variable in expr.kws)]
        if isinstance(function, np.ufunc):
            for output in given[function.nin :]:
                self._fit(given, output)
        result = super().lower_call(resty, expr)
        if function in (np.empty, np.empty_like):
            array = self.context.make_array(resty)(self.context, self.builder, result)
            cgutils.memset(self.builder, array.data, self.builder.mul(array.itemsize, array.nitems), 0)
        elif function in (np.lib.stride_tricks.as_strided, np.frombuffer):
            for source in (variable for variable in given if isinstance(self._type(variable), types.Array)):
                self._require(_lies_within, (resty, result), self._typed(source))
        return result

    def _fit(self, inputs: list[Any], output: Any) -> None:
        """With `a += b`, or an array for the result, numba reads as many items of each input as that has room for."""
        for each in inputs:
            if all(isinstance(self._type(side), types.Array) and self._type(side).ndim for side in (each, output)):
                self._require(_spreads_over, self._typed(each), self._typed(output))

    def _require(self, test: Any, *given: tuple[Any, Any]) -> None:
        kinds, values = zip(*given, strict=True)
        self._fail_unless(self.context.compile_internal(self.builder, test, types.boolean(*kinds), values), ValueError)

    def _callee(self, expr: Any) -> Any:
        callee = self._type(expr.func)
        return callee.typing_key if isinstance(callee, types.Function) else None

    def _type(self, variable: Any) -> Any:
        return self.typeof(variable.name)

    def _typed(self, variable: Any) -> tuple[Any, Any]:
        return self._type(variable), self.loadvar(variable.name)

    def _as(self, variable: Any, kind: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self._type(variable), kind)

    def _fail_unless(self, fine: Any, error: type[Exception] = ArithmeticError) -> None:
        """The class is never seen: Python is asked the same question, to say what went wrong."""
        with self.builder.if_then(self.builder.not_(fine), likely=False):
            self.return_exception(error)


def _spreads_over(given: Any, output: Any) -> bool:
    for axis in range(1, given.ndim + 1):
        if axis > output.ndim or given.shape[-axis] not in (1, output.shape[-axis]):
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
        passes.passes = [(_BoundedLowering if step is NativeLowering else step, name) for step, name in passes.passes]
        passes.finalize()
        return [passes]
