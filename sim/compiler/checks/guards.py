"""Emits run-time checks for the rare values, such as NaN, at which numba differs from Python or numpy.

A failed check raises, and the run is then played as Python. `strict` extends the class here.
"""

import math
import operator
from functools import cached_property
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.imputils import impl_ret_borrowed
from numba.extending import overload

from bluffsim.sim.compiler.checks import exact_math
from bluffsim.sim.compiler.checks.forms import ufunc_of
from bluffsim.sim.compiler.checks.operations import Operand, Operation, Origin, TypedFunction, dtype_of, non_optional
from bluffsim.sim.compiler.checks.optionals import NoneLower
from bluffsim.sim.compiler.jit import INTERNAL_OPTIONS, llvm_intrinsic

_BY_ORDER = ["argmax", "argmin", "argsort", "max", "min", "searchsorted", "sort"]
_NEED_NUMBERS = {min, max, set, operator.contains, np.amax, np.amin, np.interp, np.isin, np.median, np.unique}
_NEED_NUMBERS |= {*(getattr(np, name) for name in _BY_ORDER), *(f".{name}" for name in _BY_ORDER)}
_NEED_NUMBERS |= {".add", ".count", ".index", ".remove", ".update"}  # which find a NaN if it is the same object
_CONVERT = {np.array, np.asarray, np.full, np.full_like, np.int64, ".astype", ".fill", operator.setitem}
_WORK_IN_FLOATS = {np.allclose, np.isclose, np.median}  # in numpy, where numba may overflow
_KEEP_INTEGERS = {np.add, np.subtract, np.multiply, np.floor_divide, np.remainder, np.maximum, np.minimum}
_COMPARE = {operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge}
# The largest safe integers. -2**63 cannot be negated, a count must be able to grow, and numpy floors as floats.
_LIMITS: dict[Any, int] = dict.fromkeys((abs, divmod, operator.neg, operator.floordiv, math.gcd), 2**63 - 1)
_LIMITS |= dict.fromkeys((enumerate, round, math.ceil, math.floor), 2**53)


class GuardedLower(NoneLower):
    @cached_property
    def _function(self) -> TypedFunction:
        return TypedFunction(self.func_ir, self.fndesc.typemap, not len(self.context.typing_context.callstack))

    def lower_inst(self, inst: Any) -> None:
        if operation := self._function.operation(inst):
            if isinstance(operation.key, str) and inst.value.op == "call":  # by now only the method may hold its owner
                operation.operands[0] = operation.operands[0]._replace(variable=inst.value.func)
            operands = [operand for operand in operation.operands if operand.variable]
            self._guard_floats(operation, operands)
            self._guard_integers(operation, operands)
            self._guard_arrays(operation, operands)
        elif isinstance(inst, ir.Assign):
            self._guard_move(inst.value, self._function.type_of(inst.target))
        super().lower_inst(inst)
        if operation and isinstance(inst, ir.Assign):
            self._guard_lost_integers(operation, inst.target)
        if operation and _is_indexed_by_an_array(operation) and operation.arg_types[0].ndim > 1:
            items = inst.target  # with no item to copy, numba checks no index
            self._check(_has_items, Operand(self._function.type_of(items), Origin.NUMPY, items))

    def _guard_lost_integers(self, operation: Operation, target: Any) -> None:
        """Where Python may compute with integers and compiled code uses floats, check that floats hold them exactly."""
        dtypes = [dtype_of(typ) for typ in operation.arg_types]
        if ufunc_of(operation.key) not in _KEEP_INTEGERS or types.int64 not in dtypes:
            is_conversion = getattr(operation.key, "__name__", "") in ("array", "as_array", "homogeneous")
            if is_conversion and dtypes and isinstance(dtypes[0], types.Tuple) and types.int64 in dtypes[0].types:
                self._check_not_rounded(target)
        elif dtype_of(operation.result) == types.float64 and not self._function.gives_a_float(operation):
            for variable in (*(operand.variable for operand in operation.operands if operand.variable), target):
                self._check_not_rounded(variable)

    def _check_not_rounded(self, variable: Any) -> None:
        typ = self._function.type_of(variable)
        if isinstance(typ, types.Number):  # with no call, so that a loop still vectorises
            number = self._as(variable, types.float64)
            is_special = self.builder.not_(self._under(number, math.inf))
            self._fail_unless(self.builder.or_(self._under(number, 2.0**53), is_special))
        elif getattr(typ, "dtype", None) in (types.int64, types.float64):
            self._check(_are_not_rounded, Operand(typ, Origin.NUMPY, variable))

    def _guard_move(self, value: Any, typ: Any) -> None:
        how = "cast" if isinstance(value, ir.Var) else getattr(value, "op", "")
        if how in ("build_list", "cast") and getattr(typ, "dtype", typ) == types.float64:
            self._check_exact([value] if isinstance(value, ir.Var) else value.list_vars())

    def _check_exact(self, variables: list[Any]) -> None:
        """Emit a check that each integer that is about to become a float is one that a float holds exactly."""
        for variable in variables:
            if self._type(variable) == types.int64:
                self._fail_unless(self._is_within(self._as(variable, types.int64), 2**53))

    def _guard_floats(self, operation: Operation, operands: list[Operand]) -> None:
        key, arg_types = operation.key, operation.arg_types
        stored_as = (
            getattr(arg_types[0], "array_type", arg_types[0])
            if key in (operator.setitem, ".fill")
            else operation.result
        )
        if key in _NEED_NUMBERS or (key in _COMPARE and isinstance(arg_types[0], types.List | types.BaseTuple)):
            self._check_under(operands[key in (operator.contains, ".add") :], math.nan)
        elif key in _CONVERT and isinstance(dtype_of(stored_as), types.Integer):
            self._check_under(operands, 2.0**63)
        elif key is np.linspace:
            self._check_under(operands, math.inf)
        elif ufunc_of(key) is np.power and isinstance(arg_types[0], types.Array):
            self._check_under(operands[:1], math.inf)  # numpy takes ** 0.5 as a square root, which differs at -inf

    def _guard_integers(self, operation: Operation, operands: list[Operand]) -> None:
        key, build = operation.key, self.builder
        for operand in (side for side in operands if key in _LIMITS and side.typ == types.int64):
            self._fail_unless(self._is_within(self._as(operand.variable, types.int64), _LIMITS[key]))
        if key is np.float64 or (key in (min, max) and operation.result == types.float64):
            self._check_exact([operand.variable for operand in operands])
        if key in (".append", ".insert", operator.setitem) and isinstance(items := operation.arg_types[0], types.List):
            self._check_exact([operands[-1].variable] if items.dtype == types.float64 else [])
        if key is operator.truediv and all(isinstance(side.typ, types.Integer | types.Boolean) for side in operands):
            for number in (self._as(side.variable, types.int64) for side in operands):  # Python rounds only once
                is_small = self._is_within(number, 2**53)
                is_round = build.icmp_unsigned("==", build.and_(number, number.type(1023)), number.type(0))
                self._fail_unless(build.or_(is_small, is_round))
        if key in _COMPARE and {self._type(side.variable) for side in operands} == {types.int64, types.float64}:
            first, second = (self._as(side.variable, types.float64) for side in operands)  # which may make them equal
            self._fail_unless(build.or_(build.fcmp_unordered("!=", first, second), self._under(first, 2.0**53)))

    def _guard_arrays(self, operation: Operation, operands: list[Operand]) -> None:
        key, arg_types, result = operation.key, operation.arg_types, operation.result
        if key is operator.setitem and _is_indexed_by_an_array(operation) and len(operands) == len(arg_types):
            self._check(_are_apart, *operands[:2])  # the index would change as it is read
        if key in _WORK_IN_FLOATS or (ufunc_of(key) is np.floor_divide and isinstance(result, types.Array)):
            for operand in (side for side in operands if dtype_of(side.typ) == types.int64):
                self._check(_fit_in_floats, operand)
        is_modulo = key is np.remainder or (ufunc_of(key) is np.remainder and isinstance(result, types.Array))
        if is_modulo and dtype_of(arg_types[0]) == dtype_of(result) == types.int64:
            self._check(_can_be_negated, operands[0])  # -2**63 % -1 would crash the process
        is_a_power = key is np.power or (ufunc_of(key) is np.power and isinstance(result, types.Array))
        if is_a_power and isinstance(dtype_of(result), types.Integer):
            self._check(_is_a_small_power, *operands)
        elif _is_indexed_by_an_array(operation) and len(operands) > 1 and dtype_of(arg_types[1]) == types.boolean:
            self._check(_are_as_long, *operands[:2])
        elif key in _TESTS and isinstance(arg_types[key is np.interp], types.Array):
            self._check(_TESTS[key], operands[key is np.interp])

    def _check(self, test: Any, *operands: Operand) -> None:
        arg_types = [types.unliteral(operand.typ) for operand in operands]
        values = [self._loaded(operand) for operand in operands]
        casts = (
            self.context.cast(self.builder, value, held, typ)
            for (held, value), typ in zip(values, arg_types, strict=True)
        )
        self._require(test, *zip(arg_types, casts, strict=True))

    def _loaded(self, operand: Operand) -> tuple[Any, Any]:
        typ, value = self._typed(operand.variable)
        return typ.this if isinstance(typ, types.BoundFunction) else typ, value

    def _check_under(self, operands: list[Operand], bound: float) -> None:
        """Emit a check that each float in the operands is under `bound` in size. If that is NaN, only a NaN fails."""
        for typ, value in map(self._loaded, operands):
            if typ == types.float64:  # with no call, so that a loop still vectorises
                is_a_number = self.builder.fcmp_ordered("==", value, value)
                self._fail_unless(is_a_number if math.isnan(bound) else self._under(value, bound))
            elif _has_floats(typ):
                self._require(
                    _all_under, (typ, value), (types.float64, self.context.get_constant(types.float64, bound))
                )

    def _is_within(self, number: Any, limit: int) -> Any:
        above = self.builder.icmp_signed(">=", number, number.type(-limit))
        return self.builder.and_(above, self.builder.icmp_signed("<=", number, number.type(limit)))

    def _under(self, number: Any, bound: float) -> Any:
        above = self.builder.fcmp_ordered(">", number, number.type(-bound))
        return self.builder.and_(above, self.builder.fcmp_ordered("<", number, number.type(bound)))


def _is_indexed_by_an_array(operation: Operation) -> bool:
    if operation.key not in (operator.getitem, operator.setitem) or not isinstance(operation.arg_types[0], types.Array):
        return False
    indexes = operation.arg_types[1 : -1 if operation.key is operator.setitem else None]
    return any(isinstance(typ, types.Array) for typ in indexes)


def _has_floats(typ: Any) -> bool:
    if isinstance(typ := non_optional(typ), types.BaseTuple):
        return any(map(_has_floats, typ))
    is_a_container = isinstance(typ, types.IterableType) and not isinstance(typ, types.IteratorType | types.UnicodeType)
    return _has_floats(typ.iterator_type.yield_type) if is_a_container else isinstance(typ, types.Float)


def _all_under(value: Any, bound: float) -> Any:
    return _is_under(value, bound)


def _is_under(value: Any, bound: Any) -> Any:
    def all_items(value: Any, bound: float) -> bool:
        for item in value:  # noqa: SIM110
            if not _is_under(item, bound):
                return False
        return True

    if not _has_floats(value):
        return lambda value, bound: True
    if isinstance(value, types.Optional):
        return lambda value, bound: value is None or _is_under(_unwrapped(value), bound)
    if isinstance(value, types.Float):
        return lambda value, bound: value == value and not abs(value) >= bound
    if isinstance(value, types.BaseTuple):
        return lambda value, bound: _is_under(value[0], bound) and _is_under(value[1:], bound)
    return all_items


overload(_is_under, strict=False, jit_options=INTERNAL_OPTIONS)(_is_under)


@llvm_intrinsic
def _unwrapped(_: Any, maybe: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return impl_ret_borrowed(context, builder, maybe.type, context.cast(builder, args[0], maybe, maybe.type))

    return maybe.type(maybe), generate


def _is_a_small_power(bases: Any, powers: Any) -> Any:
    """Return whether integer powers are safe. numpy rejects a negative one, and numba computes them as floats."""
    return np.all(np.asarray((powers >= 0) & (powers < 64) & (np.abs(bases + 0.0) ** (powers + 0.0) < 2.0**53)))


def _fit_in_floats(integers: Any) -> Any:
    return np.all(np.asarray(np.abs(integers + 0.0) < 2.0**53))


def _are_not_rounded(numbers: Any) -> Any:
    sizes = np.abs(np.asarray(numbers) + 0.0)
    return not np.any((sizes >= 2.0**53) & (sizes < math.inf))


def _can_be_negated(integers: Any) -> Any:
    return np.all(np.asarray(integers >= -(2**63 - 1)))


def _are_apart(items: Any, index: Any) -> Any:
    return exact_math.are_apart(items, index)


def _are_as_long(items: Any, mask: Any) -> bool:
    return len(items) == len(mask)


def _has_items(items: Any) -> Any:
    return items.size > 0


def _is_sorted(items: Any) -> bool:
    for position in range(1, len(items)):  # noqa: SIM110
        if items[position] < items[position - 1]:
            return False
    return True


def _has_no_negative(items: Any) -> Any:
    return np.all(items >= 0)


_TESTS: dict[Any, Any] = {
    np.bincount: _has_no_negative,
    np.interp: _is_sorted,
    np.median: _has_items,
    np.searchsorted: _is_sorted,
}
_TESTS |= dict.fromkeys((np.reshape, ".reshape"), _has_items)
