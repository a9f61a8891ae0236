"""Reads a typed function in numba's IR as a list of operations, for `allowlist`, `repairs` and `guards`.

numba has one type for a `float` and an `np.float64`, though they round, add and mix with `float32` in different ways.
So each operand also has an `Origin`: whether, in plain Python, it would be Python's number or numpy's.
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

from bluffsim.sim.compiler.dict_type import Entries

DESUGAR_PREFIX = "bluffsim.sim.compiler.desugar."  # polyfills are tested to agree, so the allowlist skips them
LIST_TYPES = "__list_types__"  # a global with the tuple types that a program's module-level lists are compiled as
NO_NUMPY = "__no_numpy__"  # a global that is true in each function of a program that never meets one of numpy's values

_GIVE_PYTHONS = {bool, float, int, len, range, operator.not_, operator.is_, operator.is_not, operator.contains, ".item"}
_GIVE_PYTHONS |= {function for function in vars(math).values() if callable(function)}
_GIVE_FLOATS = {*_GIVE_PYTHONS - {".item"}, operator.truediv, np.float64, np.exp, np.linspace, np.log, np.sqrt, np.tanh}
_KEEP_ORIGIN = {"abs", "divmod", "max", "min", "pow", "round"}  # by name, since polyfills cannot be imported here
_KEEP_ORIGIN |= {"as_array", "homogeneous", "plain", "unwrap_optional", "value_or_default"}
_KEEP_FLAGS = {*_KEEP_ORIGIN - {"abs", "divmod", "pow", "round"}, "and_", "getitem", "iter", "or_", "xor"}
_MIXED_TUPLES = (types.Tuple, types.NamedTuple)
_MUTABLE = (types.Array, types.List, types.Set, types.BaseTuple)  # a global list is compiled as a tuple


class Origin(Flag):
    PYTHON = auto()
    NUMPY = auto()
    EITHER = PYTHON | NUMPY


class Operand(NamedTuple):
    typ: Any  # without `Optional`
    origin: Origin
    variable: Any  # None for a part of an index, or of `*arguments`


class Operation(NamedTuple):
    """A call, an operator or an index. Its key is a function, or a name such as ".append" with the owner first."""

    key: Any
    operands: list[Operand]
    keywords: dict[str, Operand]
    result: Any  # its type
    index_variable: Any = None  # holds the whole index, which `operands` splits by axis

    @property
    def arg_types(self) -> list[Any]:
        return [operand.typ for operand in self.operands]


def non_optional(typ: Any) -> Any:
    """Return the type inside an `Optional`, or any other type as it is."""
    return typ.type if isinstance(typ, types.Optional) else typ


def dtype_of(typ: Any) -> Any:
    """Return the type of an array's items, or the type of a number."""
    return typ.dtype if isinstance(typ, types.Array) else types.unliteral(typ)


def parts_of(typ: Any) -> list[Any]:
    """Return the types of the values that a type holds or yields."""
    if isinstance(typ, types.BaseTuple):
        return list(typ)
    fields = getattr(typ, "members", {}).values() if hasattr(typ, "class_info") else ()
    names = ("dtype", "value_type", "yield_type", "first_type", "type")
    return [*fields, *(getattr(typ, name) for name in names if hasattr(typ, name))]


def is_game_type(typ: Any) -> bool:
    """Return whether a type is a view, or one of the values that a view holds, such as `Cards`."""
    return hasattr(typ, "python_class") or (isinstance(typ, types.BaseNamedTuple) and typ.name.startswith("View("))


def module_of(function: object) -> str:
    return "numpy" if isinstance(function, np.ufunc) else str(getattr(function, "__module__", ""))


class TypedFunction:
    """A function in numba's IR, with its inferred types."""

    def __init__(self, function: Any, typemap: Any, is_outermost: bool = False) -> None:
        """The outermost function is the one that the engine calls, so its arguments are Python's numbers."""
        self._function, self._typemap, self._is_outermost = function, typemap, is_outermost
        self.statements = [stmt for block in function.blocks.values() for stmt in block.body]

    @classmethod
    def of(cls, state: Any) -> "TypedFunction":
        """Return the function that a compiler pass is working on."""
        return cls(state.func_ir, state.typemap, is_outermost=not len(state.typingctx.callstack))

    def type_of(self, variable: Any) -> Any:
        return non_optional(self._typemap[variable.name])

    def source(self, variable: Any) -> Any:
        """Return the expression that defines a variable, or None if there are several."""
        return guard(get_definition, self._function, variable) if variable else None

    def origin(self, variable: Any) -> Origin:
        return self._origins.get(variable.name, Origin(0))

    def callee(self, variable: Any) -> Any:
        """Return the global function whose call defines a variable, or None."""
        source = self.source(variable)
        function = self.source(source.func) if getattr(source, "op", "") == "call" else None
        return function if isinstance(function, ir.Global) else None

    def has_a_float(self, variable: Any, visited: frozenset[str] = frozenset()) -> bool:
        """Return whether a variable is sure to be or hold a float in Python, where a compiled float may be an int."""
        if variable is None or variable.name in visited:
            return variable is not None
        typ, source, visited = self.type_of(variable), self.source(variable), visited | {variable.name}
        if is_game_type(typ) or not _holds_floats(typ):
            return is_game_type(typ)
        if isinstance(source, ir.Const | ir.Global):  # a global list has had its whole numbers made floats
            return not isinstance(source.value, tuple)
        if not isinstance(source, ir.Expr):
            return self._is_outermost and source is not None
        if operation := self.operation(ir.Assign(source, variable, variable.loc)):
            return self.gives_a_float(operation, visited)
        if source.op == "build_list" and not source.items:
            appends = [
                other.operands for other in map(self.operation, self.statements) if other and other.key == ".append"
            ]
            items = [item for owner, item in appends if owner.variable and self.source(owner.variable) is source]
            return all(self.has_a_float(item.variable, visited) for item in items)
        parts = [self.has_a_float(other, visited) for other in source.list_vars()]
        return all(parts) if source.op == "phi" else source.op == "getattr" or any(parts)

    def gives_a_float(self, operation: Operation, visited: frozenset[str] = frozenset()) -> bool:
        """Return whether an operation whose compiled result is a float is sure to give one in Python too."""
        key, args = operation.key, [*operation.operands, *operation.keywords.values()]
        floats = [operand for operand in args if _holds_floats(operand.typ)]
        if key in _GIVE_FLOATS or any(
            is_game_type(operand.typ) or isinstance(operand.typ, types.DTypeSpec) for operand in args
        ):
            return True
        if is_jitted(key) or not args:
            return False
        if key in (operator.getitem, iter, max, min) or isinstance(key, str):  # which may be any one of several
            return all(
                isinstance(operand.typ, types.Array | types.Float) and self.has_a_float(operand.variable, visited)
                for operand in floats
            )
        return not floats or any(self.has_a_float(operand.variable, visited) for operand in floats)

    def hides_a_flag(self, variable: Any, visited: frozenset[str] = frozenset()) -> bool:
        """Return whether a compiled number may be True or False in Python, as far as this function shows."""
        source = self.source(variable)
        if not isinstance(source, ir.Expr) or variable.name in visited or self.type_of(variable) == types.boolean:
            return False
        operation = self.operation(ir.Assign(source, variable, variable.loc))
        if operation and getattr(operation.key, "__name__", "") not in _KEEP_FLAGS:
            return False
        parts = [source.value] if operation and operation.key is operator.getitem else source.list_vars()
        if operation and operation.key is operator.getitem and isinstance(operation.arg_types[0], _MIXED_TUPLES):
            return False  # each item keeps its own type
        visited |= {variable.name}
        return any(self.type_of(part) == types.boolean or self.hides_a_flag(part, visited) for part in parts)

    def may_be_a_global_list(self, variable: Any) -> bool:
        """Return whether a compiled tuple may be a list in Python. Only its type shows this, once it is passed on."""
        source, list_types = self.source(variable), self._function.func_id.func.__globals__.get(LIST_TYPES, ())
        is_literal = isinstance(source, ir.Const) or getattr(source, "op", "") == "build_tuple"
        return bool(variable) and not is_literal and types.unliteral(self.type_of(variable)) in list_types

    def operation(self, stmt: Any) -> Operation | None:
        """Return the operation that a statement performs, or None if it only moves values."""
        return self._read(stmt, self._origins)

    def _read(self, stmt: Any, origins: dict[str, Origin]) -> Operation | None:
        def operand(variable: Any) -> Operand:
            return Operand(self.type_of(variable), origins.get(variable.name, Origin(0)), variable)

        def parts(whole: Operand) -> list[Operand]:
            return [Operand(non_optional(typ), whole.origin, None) for typ in whole.typ]

        def indexed(key: Any, owner: Any, at: Any, *value: Any) -> Operation:
            variable = at.index if isinstance(at.index, ir.Var) else at.index_var
            index = operand(variable) if variable else Operand(typeof(at.index), Origin.PYTHON, None)
            by_axis = isinstance(self.type_of(owner), types.Array) and isinstance(index.typ, types.BaseTuple)
            args = [operand(owner), *(parts(index) if by_axis else [index]), *map(operand, value)]
            return Operation(key, args, {}, result, variable)

        result = self.type_of(stmt.target) if isinstance(stmt, ir.Assign) else types.none
        if isinstance(stmt, ir.SetItem | ir.StaticSetItem):
            return indexed(operator.setitem, stmt.target, stmt, stmt.value)
        if isinstance(stmt, ir.DelItem):
            return indexed(operator.delitem, stmt.target, stmt)
        match expr := getattr(stmt, "value", None):
            case ir.Expr(op="getitem" | "static_getitem"):
                return indexed(operator.getitem, expr.value, expr)
            case ir.Expr(op="binop" | "inplace_binop"):
                is_plain = expr.op == "inplace_binop" and not isinstance(self.type_of(expr.lhs), _MUTABLE)
                key = expr.immutable_fn if is_plain else expr.fn
                return Operation(key, [operand(expr.lhs), operand(expr.rhs)], {}, result)
            case ir.Expr(op="unary"):
                return Operation(expr.fn, [operand(expr.value)], {}, result)
            case ir.Expr(op="getiter" | "exhaust_iter"):
                return Operation(iter, [operand(expr.value)], {}, result)
            case ir.Expr(op="getattr") if not isinstance(result, types.BoundFunction):
                is_global = isinstance(self.type_of(expr.value), types.Module)
                return None if is_global else Operation(f".{expr.attr}", [operand(expr.value)], {}, result)
            case ir.Expr(op="call"):
                args = [*map(operand, expr.args), *(parts(operand(expr.vararg)) if expr.vararg else ())]
                keywords = {name: operand(variable) for name, variable in expr.kws}
                if isinstance(callee := self.type_of(expr.func), types.BoundFunction):
                    owner = Operand(non_optional(callee.this), Origin.EITHER, self._owner(expr.func))
                    return Operation(f".{method_name(callee)}", [owner, *args], keywords, result)
                return Operation(_function_of(callee), args, keywords, result)
        return None

    def _owner(self, method: Any) -> Any:
        source = self.source(method)
        return source.value if getattr(source, "op", "") == "getattr" else None

    @cached_property
    def _origins(self) -> dict[str, Origin]:
        has_arrays = any(isinstance(non_optional(typ), types.Array) for typ in self._typemap.values())
        if self._function.func_id.func.__globals__.get(NO_NUMPY) and not has_arrays:
            return dict.fromkeys(self._typemap, Origin.PYTHON)
        origins: dict[str, Origin] = {}
        while True:
            before = dict(origins)
            for stmt in (stmt for stmt in self.statements if isinstance(stmt, ir.Assign)):
                origins[stmt.target.name] = origins.get(stmt.target.name, Origin(0)) | self._origin(stmt, origins)
            if origins == before:
                return origins

    def _origin(self, stmt: Any, origins: dict[str, Origin]) -> Origin:
        """Return the origin of the number that a statement assigns, or of the numbers that the value holds."""
        typ, value = self.type_of(stmt.target), stmt.value
        if isinstance(typ, types.Array):
            return Origin.NUMPY
        if isinstance(value, ir.Const) or is_game_type(typ) or (isinstance(value, ir.Arg) and self._is_outermost):
            return Origin.PYTHON
        if isinstance(value, ir.Global | ir.FreeVar):
            return _origin_of(value.value)
        if isinstance(value, ir.Arg) or isinstance(typ, types.List | types.Set | Entries):
            return Origin.EITHER
        joined = Origin(0)
        for variable in [value] if isinstance(value, ir.Var) else value.list_vars():
            joined |= Origin(0) if _is_code(self.type_of(variable)) else origins.get(variable.name, Origin(0))
        if (operation := self._read(stmt, origins)) is None:
            return Origin.PYTHON if getattr(value, "op", "") == "getattr" else joined
        key, first = operation.key, next(iter(operation.arg_types), None)
        if key in _GIVE_PYTHONS or is_game_type(first) or key in (".shape", ".size", ".ndim"):
            return Origin.PYTHON
        if module_of(key).startswith("numpy") or (isinstance(key, str) and isinstance(first, types.Array)):
            return Origin.NUMPY
        if value.op in ("binop", "inplace_binop") and all(map(_is_a_number, operation.arg_types)):
            sides = [operand.origin for operand in operation.operands]
            return Origin(0) if not all(sides) else Origin.NUMPY if Origin.NUMPY in sides else joined
        if key is operator.getitem:
            return operation.operands[0].origin
        return joined if value.op != "call" or getattr(key, "__name__", "") in _KEEP_ORIGIN else Origin.EITHER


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


def _holds_floats(typ: Any) -> bool:
    return isinstance(typ, types.Float) or any(map(_holds_floats, parts_of(typ)))


def _is_code(typ: Any) -> bool:
    return isinstance(typ, types.Callable)


def _is_a_number(typ: Any) -> bool:
    return isinstance(typ, types.Number | types.Boolean)
