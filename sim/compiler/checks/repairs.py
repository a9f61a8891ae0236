"""Rewrites operations that numba would get wrong for their inferred types. `strict` runs it after type inference."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.ir_utils import build_definitions, replace_vars_stmt
from numba.core.utils import INPLACE_BINOPS_TO_OPERATORS

from bluffsim.sim.compiler.checks import exact_math
from bluffsim.sim.compiler.checks.forms import KINDS, is_narrow, ufunc_of
from bluffsim.sim.compiler.checks.operations import Operand, Operation, Origin, TypedFunction, dtype_of, module_of

_ROUND = {
    Origin.PYTHON: exact_math.round_as_python,
    Origin.NUMPY: exact_math.round_as_numpy,
    Origin.EITHER: exact_math.round_as_both,
}
_TOTALS = {
    key: getattr(exact_math, f"array_{name}")
    for name in ("mean", "std", "sum", "var")
    for key in (getattr(np, name), f".{name}")
}
_TOTALS |= {np.average: exact_math.array_mean, np.linalg.norm: exact_math.array_norm}
_WRITES = {operator.setitem, *INPLACE_BINOPS_TO_OPERATORS.values()}
_POWERS = (operator.pow, pow, math.pow)


def repair(state: Any) -> bool:
    """Apply one round of repairs, and return whether anything changed, so that types must be inferred again."""
    function = TypedFunction.of(state)
    statements = [
        (block, stmt, function.operation(stmt)) for block in state.func_ir.blocks.values() for stmt in block.body
    ]
    for mend in (_widen, _repair):  # the second must not see a `float32` that the first turns into a float
        changes = [
            mend(_Editor(function, block, stmt), operation) for block, stmt, operation in statements if operation
        ]
        if any(changes):
            state.func_ir._definitions = build_definitions(state.func_ir.blocks)
            return True
    return False


class _Editor:
    def __init__(self, function: TypedFunction, block: Any, stmt: Any) -> None:
        self.function, self._block, self.step = function, block, stmt

    def call(self, callee: Callable[..., Any], *args: Any) -> Any:
        return ir.Expr.call(
            self.ahead(ir.Global(callee.__name__, callee, self.step.loc)), list(args), (), self.step.loc
        )

    def ahead(self, value: Any) -> Any:
        """Return a new variable, which is assigned this value just before the statement."""
        variable = self._block.scope.redefine("$repair", self.step.loc)
        position = next(position for position, other in enumerate(self._block.body) if other is self.step)
        self._block.body.insert(position, ir.Assign(value, variable, self.step.loc))
        return variable

    def convert(self, operand: Operand, convert: Callable[..., Any]) -> None:
        replace_vars_stmt(self.step, {operand.variable.name: self.ahead(self.call(convert, operand.variable))})
        if self.step.value.op in ("binop", "inplace_binop"):
            self.step.value.static_lhs = self.step.value.static_rhs = ir.UNDEFINED


def _widen(editor: _Editor, operation: Operation) -> bool:
    """Widen narrow arguments of `int()`, `float()` and the functions of `math`, whose width numba would keep."""
    if operation.key not in (int, float) and module_of(operation.key) != "math":
        return False
    narrow = [
        argument
        for argument in operation.operands
        if is_narrow(argument.typ) and KINDS["stored"](argument.typ) and argument.variable
    ]
    for operand in narrow:
        editor.convert(operand, np.float64 if isinstance(operand.typ, types.Float) else np.int64)
    return bool(narrow)


def _repair(editor: _Editor, operation: Operation) -> bool:
    stmt, operands = editor.step, operation.operands
    if operation.key is operator.setitem and _widen_counts(editor.function, operation):
        return True
    if operation.key in _WRITES and _may_overlap(editor.function, operation):
        _copy_first(editor, operation)
        return True
    if operation.key is np.average and [*operation.keywords] == ["weights"]:
        args = [*operands, operation.keywords["weights"]]
        if len(args) == 2 and all(KINDS["vector"](argument.typ) for argument in args):
            stmt.value = editor.call(exact_math.array_average, *(argument.variable for argument in args))
            return True
    if operation.keywords or not all(operand.variable for operand in operands):
        return False
    if replacement := _replacement(operation):
        stmt.value = editor.call(replacement, *(operand.variable for operand in operands))
        return True
    conversions = [(operand, convert) for operand in operands if (convert := _conversion(operation, operand))]
    for operand, convert in conversions:
        editor.convert(operand, convert)
    return bool(conversions)


def _replacement(operation: Operation) -> Any:
    """Return the function of `exact_math` that replaces an operation, or None."""
    key, operands, arg_types = operation.key, operation.operands, operation.arg_types
    if key is round and len(arg_types) == 2 and KINDS["number"](arg_types[0]) and KINDS["whole"](arg_types[1]):
        return _ROUND[operands[0].origin]
    if key in _TOTALS and len(arg_types) == 1 and KINDS["array"](arg_types[0]):
        return _TOTALS[key] if isinstance(dtype_of(operation.result), types.Float) else None
    if (
        key is sum
        and isinstance(arg_types[0], types.IterableType)
        and (KINDS["numbers"](arg_types[0]) or KINDS["wholes"](arg_types[0]))
    ):
        return (
            exact_math.sum_exactly
            if exact_math.COMPENSATES and operands[0].origin != Origin.NUMPY
            else exact_math.sum_plainly
        )
    return exact_math.add_plainly if key is exact_math.add_exactly and operands[2].origin == Origin.NUMPY else None


def _conversion(operation: Operation, operand: Operand) -> Any:
    """Return the type to which Python or numpy first converts this operand, or None."""
    key, typ = operation.key, types.unliteral(operand.typ)
    if ufunc_of(key) and types.float32 in map(dtype_of, operation.arg_types):
        return np.float32 if typ in (types.int64, types.float64) and operand.origin == Origin.PYTHON else None
    if key == ".update" and isinstance(operation.arg_types[0], types.Set) and not hasattr(typ, "dtype"):
        return list if isinstance(typ, types.IterableType) else None  # such as cards, which numba cannot add
    if key in _POWERS and operation.result == types.float64 and typ == types.int64:  # numba would multiply it out
        return np.float64 if operand is operation.operands[1] else None
    return None


def _may_overlap(function: TypedFunction, operation: Operation) -> bool:
    """Return whether a write may overlap its source, as in `rows -= rows[0]`, where numpy reads everything first."""
    target, value = operation.operands[0], operation.operands[-1]
    if not all(isinstance(side.typ, types.Array) and side.typ.mutable for side in (target, value)):
        return False
    is_a_copy = getattr(function.callee(value.variable), "value", None) in (np.copy, exact_math.copy_for)
    is_new = is_a_copy or getattr(function.source(value.variable), "op", "") == "binop"
    return target.typ.dtype == value.typ.dtype and not is_new


def _copy_first(editor: _Editor, operation: Operation) -> None:
    stmt, (target, *indexes, value) = editor.step, operation.operands
    if isinstance(stmt, ir.Assign):
        stmt.value.rhs = editor.ahead(editor.call(np.copy, value.variable))
    else:
        rows_are_whole = not any(isinstance(index.typ, types.SliceType) for index in indexes[:-1])
        is_stepped = not rows_are_whole or any(
            getattr(index.typ, "has_step", False) or isinstance(index.typ, types.Array) for index in indexes
        )
        flag = editor.ahead(ir.Const(is_stepped, stmt.loc))
        stmt.value = editor.ahead(editor.call(exact_math.copy_for, value.variable, target.variable, flag))


def _widen_counts(function: TypedFunction, operation: Operation) -> bool:
    """Make a `Counter` hold floats if a float is stored in it, and return whether that was done."""
    maker = function.callee(operation.operands[0].variable)
    if maker and hasattr(maker.value, "with_floats") and isinstance(operation.arg_types[-1], types.Float):
        maker.value = maker.value.with_floats
        return True
    return False
