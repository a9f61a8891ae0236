"""Reads a function whose types are known as operations: what each step does, and to what.

numba has one type for a `float` and an `np.float64`, though they round, add and mix with `float32` in different ways.
So each operand also says whose number it may be in plain Python.
"""

import math
import operator
from enum import Flag, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types
from numba.core import ir
from numba.core.ir_utils import get_definition, guard
from numba.extending import is_jitted

DESUGAR_PREFIX = (
    "bluffsim.sim.compiler.desugar."  # the modules of what stands in for Python's own, which is tested to agree
)
NO_NUMPY = "__no_numpy__"  # a global that is true in each function of a program that never meets one of numpy's values

_GIVE_PYTHONS = {bool, float, int, len, range, operator.not_, operator.is_, operator.is_not, operator.contains, ".item"}
_GIVE_PYTHONS |= {function for function in vars(math).values() if callable(function)}
_GIVE_FLOATS = {*_GIVE_PYTHONS - {".item"}, operator.truediv, np.float64, np.exp, np.linspace, np.log, np.sqrt, np.tanh}
_PASS_ON = {
    "abs",
    "homogeneous",
    "as_array",
    "divmod",
    "value_or_default",
    "max",
    "min",
    "plain",
    "pow",
    "round",
    "unwrap_optional",
}
_CHANGEABLE = (types.Array, types.List, types.Set, types.BaseTuple)  # a global list is compiled as a tuple


class Origin(Flag):
    PYTHON = auto()
    NUMPY = auto()
    EITHER = PYTHON | NUMPY


class Operand(NamedTuple):
    kind: Any  # its type where it is not None
    origin: Origin
    variable: Any  # None for a part of an index, or of `*arguments`


class Operation(NamedTuple):
    """A method or an attribute has a key such as ".append", and its owner comes first. Any other key is a function."""

    key: Any
    operands: list[Operand]
    named: dict[str, Operand]
    result: Any  # its type

    @property
    def kinds(self) -> list[Any]:
        return [operand.kind for operand in self.operands]


def non_optional(kind: Any) -> Any:
    """Its type where it is not None."""
    return kind.type if isinstance(kind, types.Optional) else kind


def dtype_of(kind: Any) -> Any:
    """The type of an array's items. A number has its own."""
    return kind.dtype if isinstance(kind, types.Array) else types.unliteral(kind)


def parts_of(kind: Any) -> list[Any]:
    """The types of what it holds or gives."""
    if isinstance(kind, types.BaseTuple):
        return list(kind)
    fields = getattr(kind, "members", {}).values() if hasattr(kind, "class_info") else ()
    names = ("dtype", "value_type", "yield_type", "first_type", "type")
    return [*fields, *(getattr(kind, name) for name in names if hasattr(kind, name))]


def is_a_games(kind: Any) -> bool:
    """A view, or one of the values that it holds, such as `Cards`."""
    return hasattr(kind, "python_class") or (isinstance(kind, types.BaseNamedTuple) and kind.name.startswith("View("))


def module_of(function: object) -> str:
    return "numpy" if isinstance(function, np.ufunc) else str(getattr(function, "__module__", ""))


class Typed:
    def __init__(self, function: Any, typemap: Any, is_outermost: bool = False) -> None:
        """The outermost function is the one that the engine calls, with Python's own numbers."""
        self._function, self._typemap, self._is_outermost = function, typemap, is_outermost
        self.steps = [step for block in function.blocks.values() for step in block.body]

    @classmethod
    def of(cls, state: Any) -> "Typed":
        """The function that a compiler pass is given."""
        return cls(state.func_ir, state.typemap, is_outermost=not len(state.typingctx.callstack))

    def kind(self, variable: Any) -> Any:
        return non_optional(self._typemap[variable.name])

    def source(self, variable: Any) -> Any:
        """The expression that it gets its value from, if there is only one."""
        return guard(get_definition, self._function, variable) if variable else None

    def origin(self, variable: Any) -> Origin:
        return self._origins.get(variable.name, Origin(0))

    def callee(self, variable: Any) -> Any:
        """The global that is called to give it its value, if one is."""
        source = self.source(variable)
        found = self.source(source.func) if getattr(source, "op", "") == "call" else None
        return found if isinstance(found, ir.Global) else None

    def has_a_float(self, variable: Any, asked: frozenset[str] = frozenset()) -> bool:
        """Whether in Python it is sure to be a float, or to hold one. Compiled, a whole number may have become one."""
        if variable is None or variable.name in asked:
            return variable is not None
        kind, source, asked = self.kind(variable), self.source(variable), asked | {variable.name}
        if is_a_games(kind) or not _holds_floats(kind):
            return is_a_games(kind)
        if isinstance(source, ir.Const | ir.Global):  # a global list has had its whole numbers made floats
            return not isinstance(source.value, tuple)
        if not isinstance(source, ir.Expr):
            return self._is_outermost
        if operation := self.operation(ir.Assign(source, variable, variable.loc)):
            return self.gives_a_float(operation, asked)
        if source.op == "build_list" and not source.items:
            appends = [each.operands for each in map(self.operation, self.steps) if each and each.key == ".append"]
            items = [item for owner, item in appends if owner.variable and self.source(owner.variable) is source]
            return all(self.has_a_float(item.variable, asked) for item in items)
        parts = [self.has_a_float(each, asked) for each in source.list_vars()]
        return all(parts) if source.op == "phi" else source.op == "getattr" or any(parts)

    def gives_a_float(self, operation: Operation, asked: frozenset[str] = frozenset()) -> bool:
        """The same for a result that is compiled as one."""
        key, given = operation.key, [*operation.operands, *operation.named.values()]
        floats = [each for each in given if _holds_floats(each.kind)]
        if key in _GIVE_FLOATS or any(
            is_a_games(each.kind) or isinstance(each.kind, types.DTypeSpec) for each in given
        ):
            return True
        if is_jitted(key) or not given:
            return False
        if key in (operator.getitem, iter, max, min) or isinstance(key, str):  # which may be any one of several
            return all(
                isinstance(each.kind, types.Array | types.Float) and self.has_a_float(each.variable, asked)
                for each in floats
            )
        return not floats or any(self.has_a_float(each.variable, asked) for each in floats)

    def operation(self, step: Any) -> Operation | None:
        """None for a step that only moves values about."""
        return self._read(step, self._origins)

    def _read(self, step: Any, origins: dict[str, Origin]) -> Operation | None:
        def operand(variable: Any) -> Operand:
            return Operand(self.kind(variable), origins.get(variable.name, Origin(0)), variable)

        def parts(whole: Operand) -> list[Operand]:
            return [Operand(non_optional(kind), whole.origin, None) for kind in whole.kind]

        def indexed(key: Any, owner: Any, at: Any, *value: Any) -> Operation:
            variable = at.index if isinstance(at.index, ir.Var) else at.index_var
            index = operand(variable) if variable else Operand(typeof(at.index), Origin.PYTHON, None)
            by_axis = isinstance(self.kind(owner), types.Array) and isinstance(index.kind, types.BaseTuple)
            given = [operand(owner), *(parts(index) if by_axis else [index]), *map(operand, value)]
            return Operation(key, given, {}, result)

        result = self.kind(step.target) if isinstance(step, ir.Assign) else types.none
        if isinstance(step, ir.SetItem | ir.StaticSetItem):
            return indexed(operator.setitem, step.target, step, step.value)
        if isinstance(step, ir.DelItem):
            return indexed(operator.delitem, step.target, step)
        match expr := getattr(step, "value", None):
            case ir.Expr(op="getitem" | "static_getitem"):
                return indexed(operator.getitem, expr.value, expr)
            case ir.Expr(op="binop" | "inplace_binop"):
                is_plain = expr.op == "inplace_binop" and not isinstance(self.kind(expr.lhs), _CHANGEABLE)
                key = expr.immutable_fn if is_plain else expr.fn
                return Operation(key, [operand(expr.lhs), operand(expr.rhs)], {}, result)
            case ir.Expr(op="unary"):
                return Operation(expr.fn, [operand(expr.value)], {}, result)
            case ir.Expr(op="getiter" | "exhaust_iter"):
                return Operation(iter, [operand(expr.value)], {}, result)
            case ir.Expr(op="getattr") if not isinstance(result, types.BoundFunction):
                is_global = isinstance(self.kind(expr.value), types.Module)
                return None if is_global else Operation(f".{expr.attr}", [operand(expr.value)], {}, result)
            case ir.Expr(op="call"):
                given = [*map(operand, expr.args), *(parts(operand(expr.vararg)) if expr.vararg else ())]
                named = {name: operand(variable) for name, variable in expr.kws}
                if isinstance(callee := self.kind(expr.func), types.BoundFunction):
                    owner = Operand(non_optional(callee.this), Origin.EITHER, self._owner(expr.func))
                    return Operation(f".{method_name(callee)}", [owner, *given], named, result)
                return Operation(_function_of(callee), given, named, result)
        return None

    def _owner(self, method: Any) -> Any:
        source = self.source(method)
        return source.value if getattr(source, "op", "") == "getattr" else None

    @cached_property
    def _origins(self) -> dict[str, Origin]:
        has_arrays = any(isinstance(non_optional(kind), types.Array) for kind in self._typemap.values())
        if self._function.func_id.func.__globals__.get(NO_NUMPY) and not has_arrays:
            return dict.fromkeys(self._typemap, Origin.PYTHON)
        origins: dict[str, Origin] = {}
        while True:
            before = dict(origins)
            for step in (step for step in self.steps if isinstance(step, ir.Assign)):
                origins[step.target.name] = origins.get(step.target.name, Origin(0)) | self._origin(step, origins)
            if origins == before:
                return origins

    def _origin(self, step: Any, origins: dict[str, Origin]) -> Origin:
        """Of a number, or of the numbers that something holds."""
        kind, value = self.kind(step.target), step.value
        if isinstance(kind, types.Array):
            return Origin.NUMPY
        if isinstance(value, ir.Const) or is_a_games(kind) or (isinstance(value, ir.Arg) and self._is_outermost):
            return Origin.PYTHON
        if isinstance(value, ir.Global | ir.FreeVar):
            return _origin_of(value.value)
        if isinstance(value, ir.Arg) or isinstance(kind, types.List | types.Set | types.DictType):
            return Origin.EITHER
        joined = Origin(0)
        for variable in [value] if isinstance(value, ir.Var) else value.list_vars():
            joined |= Origin(0) if _is_code(self.kind(variable)) else origins.get(variable.name, Origin(0))
        if (operation := self._read(step, origins)) is None:
            return Origin.PYTHON if getattr(value, "op", "") == "getattr" else joined
        key, first = operation.key, next(iter(operation.kinds), None)
        if key in _GIVE_PYTHONS or is_a_games(first) or key in (".shape", ".size", ".ndim"):
            return Origin.PYTHON
        if module_of(key).startswith("numpy") or (isinstance(key, str) and isinstance(first, types.Array)):
            return Origin.NUMPY
        if value.op in ("binop", "inplace_binop") and all(map(_is_a_number, operation.kinds)):
            each = [operand.origin for operand in operation.operands]
            return Origin(0) if not all(each) else Origin.NUMPY if Origin.NUMPY in each else joined
        if key is operator.getitem:
            return operation.operands[0].origin
        return joined if value.op != "call" or getattr(key, "__name__", "") in _PASS_ON else Origin.EITHER


def method_name(method: Any) -> str:
    key = method.typing_key
    return str(key[1] if isinstance(key, tuple) else key).rpartition(".")[2]


def _function_of(callee: Any) -> Any:
    if isinstance(callee, types.Dispatcher):
        return callee.dispatcher
    if isinstance(callee, types.NumberClass):
        return np.dtype(str(callee.instance_type)).type
    return getattr(callee, "typing_key", callee)


def _origin_of(constant: object) -> Origin:
    if not isinstance(constant, tuple):
        return Origin.NUMPY if isinstance(constant, np.generic | np.ndarray) else Origin.PYTHON
    origins = set(map(_origin_of, constant))
    return origins.pop() if len(origins) == 1 else Origin.EITHER


def _holds_floats(kind: Any) -> bool:
    return isinstance(kind, types.Float) or any(map(_holds_floats, parts_of(kind)))


def _is_code(kind: Any) -> bool:
    return isinstance(kind, types.Callable)


def _is_a_number(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean)
