"""Changes the steps of a function that numba would get wrong for the types that they turn out to have."""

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
from bluffsim.sim.compiler.checks.operations import Operand, Operation, Origin, Typed, dtype_of, module_of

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
    """Whether it changed anything, so that the types must be found again."""
    function = Typed.of(state)
    steps = [(block, step, function.operation(step)) for block in state.func_ir.blocks.values() for step in block.body]
    for mend in (_widen, _repair):  # the second must not see a `float32` that the first turns into a float
        changes = [mend(_Editor(function, block, step), operation) for block, step, operation in steps if operation]
        if any(changes):
            state.func_ir._definitions = build_definitions(state.func_ir.blocks)
            return True
    return False


class _Editor:
    def __init__(self, function: Typed, block: Any, step: Any) -> None:
        self.function, self._block, self.step = function, block, step

    def call(self, callee: Callable[..., Any], *given: Any) -> Any:
        return ir.Expr.call(
            self.ahead(ir.Global(callee.__name__, callee, self.step.loc)), list(given), (), self.step.loc
        )

    def ahead(self, value: Any) -> Any:
        """A new variable, which gets this value just before the step."""
        variable = self._block.scope.redefine("$repair", self.step.loc)
        place = next(place for place, each in enumerate(self._block.body) if each is self.step)
        self._block.body.insert(place, ir.Assign(value, variable, self.step.loc))
        return variable

    def convert(self, operand: Operand, convert: Callable[..., Any]) -> None:
        replace_vars_stmt(self.step, {operand.variable.name: self.ahead(self.call(convert, operand.variable))})
        if self.step.value.op in ("binop", "inplace_binop"):
            self.step.value.static_lhs = self.step.value.static_rhs = ir.UNDEFINED


def _widen(editor: _Editor, operation: Operation) -> bool:
    """numba keeps the width of a number through `int()`, `float()` and the functions of `math`."""
    if operation.key not in (int, float) and module_of(operation.key) != "math":
        return False
    narrow = [
        each for each in operation.operands if is_narrow(each.kind) and KINDS["stored"](each.kind) and each.variable
    ]
    for operand in narrow:
        editor.convert(operand, np.float64 if isinstance(operand.kind, types.Float) else np.int64)
    return bool(narrow)


def _repair(editor: _Editor, operation: Operation) -> bool:
    step, operands = editor.step, operation.operands
    if operation.key is operator.setitem and _widen_counts(editor.function, operation):
        return True
    if operation.key in _WRITES and _may_overlap(editor.function, operation):
        _copy_first(editor, operation)
        return True
    if operation.key is np.average and [*operation.named] == ["weights"]:
        given = [*operands, operation.named["weights"]]
        if len(given) == 2 and all(KINDS["vector"](each.kind) for each in given):
            step.value = editor.call(exact_math.array_average, *(each.variable for each in given))
            return True
    if operation.named or not all(operand.variable for operand in operands):
        return False
    if twin := _twin(operation):
        step.value = editor.call(twin, *(operand.variable for operand in operands))
        return True
    conversions = [(operand, convert) for operand in operands if (convert := _conversion(operation, operand))]
    for operand, convert in conversions:
        editor.convert(operand, convert)
    return bool(conversions)


def _twin(operation: Operation) -> Any:
    """The function of ours that does it as Python or numpy would."""
    key, operands, kinds = operation.key, operation.operands, operation.kinds
    if key is round and len(kinds) == 2 and KINDS["number"](kinds[0]) and KINDS["whole"](kinds[1]):
        return _ROUND[operands[0].origin]
    if key in _TOTALS and len(kinds) == 1 and KINDS["array"](kinds[0]):
        return _TOTALS[key] if isinstance(dtype_of(operation.result), types.Float) else None
    if (
        key is sum
        and isinstance(kinds[0], types.IterableType)
        and (KINDS["numbers"](kinds[0]) or KINDS["wholes"](kinds[0]))
    ):
        return (
            exact_math.sum_exactly
            if exact_math.COMPENSATES and operands[0].origin != Origin.NUMPY
            else exact_math.sum_plainly
        )
    return exact_math.add_plainly if key is exact_math.add_exactly and operands[2].origin == Origin.NUMPY else None


def _conversion(operation: Operation, operand: Operand) -> Any:
    """The type that Python or numpy gives this operand first."""
    key, kind = operation.key, types.unliteral(operand.kind)
    if ufunc_of(key) and types.float32 in map(dtype_of, operation.kinds):
        return np.float32 if kind in (types.int64, types.float64) and operand.origin == Origin.PYTHON else None
    if key in _POWERS and operation.result == types.float64 and kind == types.int64:  # numba would multiply it out
        return np.float64 if operand is operation.operands[1] else None
    return None


def _may_overlap(function: Typed, operation: Operation) -> bool:
    """numpy reads all of one array before it writes to another, as `rows -= rows[0]` needs."""
    target, value = operation.operands[0], operation.operands[-1]
    if not all(isinstance(side.kind, types.Array) and side.kind.mutable for side in (target, value)):
        return False
    is_a_copy = getattr(function.callee(value.variable), "value", None) in (np.copy, exact_math.copy_for)
    is_new = is_a_copy or getattr(function.source(value.variable), "op", "") == "binop"
    return target.kind.dtype == value.kind.dtype and not is_new


def _copy_first(editor: _Editor, operation: Operation) -> None:
    step, (target, *indexes, value) = editor.step, operation.operands
    if isinstance(step, ir.Assign):
        step.value.rhs = editor.ahead(editor.call(np.copy, value.variable))
    else:
        rows_are_whole = not any(isinstance(index.kind, types.SliceType) for index in indexes[:-1])
        is_stepped = not rows_are_whole or any(
            getattr(index.kind, "has_step", False) or isinstance(index.kind, types.Array) for index in indexes
        )
        flag = editor.ahead(ir.Const(is_stepped, step.loc))
        step.value = editor.ahead(editor.call(exact_math.copy_for, value.variable, target.variable, flag))


def _widen_counts(function: Typed, operation: Operation) -> bool:
    """A `Counter` that is given a fraction is made with floats."""
    maker = function.callee(operation.operands[0].variable)
    if maker and hasattr(maker.value, "with_floats") and isinstance(operation.kinds[-1], types.Float):
        maker.value = maker.value.with_floats
        return True
    return False
