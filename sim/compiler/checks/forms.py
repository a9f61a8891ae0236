"""The notation of `allowlist`. A form is a line of Python in which each variable names a kind of value in `KINDS`."""

import ast
import builtins
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core.registry import cpu_target
from numba.core.utils import BINOPS_TO_OPERATORS, INPLACE_BINOPS_TO_OPERATORS
from numba.np.numpy_support import as_dtype

from bluffsim.sim.compiler.checks.operations import Operand, Operation, Origin, dtype_of, non_optional
from bluffsim.sim.compiler.dict_type import Dict, DictView

Test = Callable[[Any], bool]  # of a type

_WIDE = (types.boolean, types.int64, types.float64)
_UNARY = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert, ast.Not: operator.not_}
_BINARY = BINOPS_TO_OPERATORS | INPLACE_BINOPS_TO_OPERATORS
_SIGNS: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "//": np.floor_divide}
_SIGNS |= {"%": np.remainder, "**": np.power, "&": np.bitwise_and, "|": np.bitwise_or, "^": np.bitwise_xor}
_UFUNCS: dict[Any, Any] = {_BINARY[sign + suffix]: ufunc for sign, ufunc in _SIGNS.items() for suffix in ("", "=")}
_UFUNCS |= {operator.neg: np.negative, operator.pos: np.positive, abs: np.absolute, pow: np.power}
_UFUNCS |= dict.fromkeys((operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge), np.equal)


def is_narrow(typ: Any) -> bool:
    """Return whether a number is unsigned or has fewer than 64 bits. numba widens these where numpy does not."""
    return isinstance(typ, types.Number) and _plain(typ) not in _WIDE


def _plain(typ: Any) -> Any:
    """Return a type without `Literal` or `Optional`. A member of an `IntEnum` counts as an integer."""
    typ = types.unliteral(non_optional(typ))
    return types.int64 if isinstance(typ, types.Integer) and hasattr(typ, "class_info") else typ


def _one_of(*wanted: Any) -> Test:
    return lambda typ: _plain(typ) in wanted


def _instance_of(*classes: type) -> Test:
    return lambda typ: isinstance(types.unliteral(typ), classes)


def _array(*dtypes: Any, axes: tuple[int, ...] = (1, 2, 3, 4)) -> Test:
    return lambda typ: isinstance(typ, types.Array) and typ.ndim in axes and typ.dtype in dtypes


def _either(*tests: Test) -> Test:
    return lambda typ: any(test(typ) for test in tests)


def _tuple_of(test: Test) -> Test:
    return lambda typ: isinstance(typ, types.BaseTuple) and all(map(test, typ))


def _item_of(typ: Any) -> Any:
    typ = types.unliteral(typ)
    return typ.iterator_type.yield_type if isinstance(typ, types.IterableType) else None


def _items(test: Test) -> Test:
    """Return a test for an iterable whose items pass `test`, and come in the same order as in Python."""
    return _either(_tuple_of(test), lambda typ: not isinstance(typ, types.Set) and test(_item_of(typ)))


def _is_simple(typ: Any) -> bool:
    """Return whether a type is a number, a string, None, one of our classes, or a tuple or a list of these."""
    if isinstance(typ := _plain(typ), types.BaseTuple | types.List):
        return all(map(_is_simple, typ if isinstance(typ, types.BaseTuple) else [typ.dtype]))
    is_ours = hasattr(typ, "class_info") or hasattr(typ, "python_class")
    return is_ours or typ in (*_WIDE, types.unicode_type, types.none)


def _is_a_key(typ: Any) -> bool:
    """Return whether a type is safe as a key. Python can hash it, and finds it by `==` alone, unlike a NaN."""
    if isinstance(typ, types.BaseTuple):
        return all(map(_is_a_key, typ))
    is_hashable = not isinstance(typ, types.List) and not hasattr(typ, "members")
    return _is_simple(typ) and is_hashable and not isinstance(typ, types.Float | types.Optional)


_INT, _NUMBER, _REAL = _one_of(types.int64), _one_of(*_WIDE), _one_of(*_WIDE, types.float32)
_REALS = (types.int64, types.float64, types.float32)
_STORED = (*_REALS, types.boolean, types.int8, types.int16, types.int32, types.uint8, types.uint16, types.uint32)
_DTYPE = _instance_of(types.NumberClass, types.DType)

KINDS: dict[str, Test] = {
    "anything": lambda typ: not isinstance(typ, types.Array),
    "none": _instance_of(types.NoneType),
    "member": lambda typ: hasattr(typ, "class_info") and isinstance(typ, types.Integer | types.EnumMember),
    "text": _instance_of(types.UnicodeType),
    "stable": lambda typ: getattr(typ, "literal_value", None) == "mergesort",
    "infinity": lambda typ: getattr(typ, "literal_value", None) in ("inf", "-inf"),
    "simple": _is_simple,
    # Numbers
    "int": _INT,
    "truth": _one_of(types.boolean),
    "whole": _one_of(types.int64, types.boolean),
    "fraction": _one_of(types.float64),
    "number": _NUMBER,
    "real": _REAL,
    "stored": _one_of(*_STORED),  # an item of any array
    "numpys": _one_of(*_STORED),  # and sure to be one
    "small": _one_of(*(typ for typ in _STORED if isinstance(typ, types.Integer))),
    # Arrays
    "flags": _array(types.boolean),
    "ints": _array(types.int64),
    "bits": _either(_one_of(types.int64, types.boolean), _array(types.int64, types.boolean)),
    "integers": _either(_INT, _array(types.int64)),
    "reals": _array(*_REALS),
    "array": _array(*_REALS, types.boolean),
    "operand": _either(_one_of(*_STORED), _array(*_STORED)),
    "wide": _either(_NUMBER, _array(*_WIDE)),
    "table": _array(*_STORED),
    "contiguous": lambda typ: _array(*_STORED)(typ) and typ.layout == "C",
    "flat": _instance_of(types.NumpyFlatType),
    "vector": _array(types.int64, types.float64, axes=(1,)),
    "matrix": _array(types.int64, types.float64, axes=(2,)),
    "grid": _array(*_WIDE, axes=(2,)),
    "plane": _array(*_STORED, axes=(2,)),
    "cube": _array(*_STORED, axes=(3, 4)),
    "hypercube": _array(*_STORED, axes=(4,)),
    "places": _array(types.int64, axes=(1,)),
    "mask": _array(types.boolean, axes=(1,)),
    "vectors": _tuple_of(_array(*_WIDE, axes=(1,))),
    "matrices": _tuple_of(_array(*_WIDE, axes=(2,))),
    "size": _INT,
    "axis": _INT,
    "shape": _either(_INT, _tuple_of(_INT)),
    "dtype": lambda typ: _DTYPE(typ) and typ.dtype in (*_REALS, types.boolean),
    "counting": lambda typ: _DTYPE(typ) and typ.dtype in _REALS,  # a dtype other than bool
    "slice": _instance_of(types.SliceType),
    "end": _either(_INT, _instance_of(types.NoneType)),
    "place": _either(_INT, _instance_of(types.SliceType)),
    # Python's containers
    "list": _instance_of(types.List),
    "tuple": _instance_of(types.BaseTuple),
    "set": lambda typ: isinstance(typ, types.Set) and _is_simple(typ.dtype),
    "dict": lambda typ: isinstance(typ, Dict) and _is_a_key(typ.key_type),
    "entries": _instance_of(DictView),
    "range": _instance_of(types.RangeType),
    "iterator": _instance_of(types.IteratorType),
    "items": _items(lambda typ: typ is not None),
    "numbers": _items(_NUMBER),
    "simples": _items(_either(_is_simple, _one_of(*_STORED))),
    "wholes": lambda typ: isinstance(typ, types.Set) and _INT(typ.dtype),
}


def _held_by(typ: Any) -> Any:
    return _item_of(typ), getattr(typ, "value_type", None)


def _fits(typ: Any, wanted: Any) -> bool:
    if wanted is None or typ is None:
        return False
    typ, plain = _plain(typ), _plain(wanted)
    return typ == plain or (_is_simple(typ) and _plain(cpu_target.typing_context.unify_pairs(typ, wanted)) == plain)


# These are given the type of the container too, and say whether it can hold the value without changing it.
HELD: dict[str, Callable[[Any, Any], bool]] = {
    "item": lambda typ, owner: _fits(typ, _item_of(owner)),
    "more": lambda typ, owner: KINDS["items"](typ) and _fits(_item_of(typ), _item_of(owner)),
    "value": lambda typ, owner: _fits(typ, getattr(owner, "value_type", None)),
    "alike": lambda typ, owner: type(typ) is type(owner) and _held_by(typ) == _held_by(owner),
}


class Form(NamedTuple):
    key: Any  # as an operation's
    kinds: list[str]
    keywords: dict[str, str]

    def covers(self, operation: Operation) -> bool:
        if len(operation.operands) != len(self.kinds) or operation.keywords.keys() != self.keywords.keys():
            return False
        pairs = [*zip(self.kinds, operation.operands, strict=True)]
        pairs += [(name, operation.keywords[keyword]) for keyword, name in self.keywords.items()]
        return all(_is_a(name, operand, pairs[0][1].typ) for name, operand in pairs)


def _is_a(name: str, operand: Operand, owner: Any) -> bool:
    if name in ("truth", "whole") and _plain(operand.typ) == types.boolean:  # numpy's is no index, and is not True
        return Origin.NUMPY not in operand.origin
    if name == "numpys" and Origin.PYTHON in operand.origin:
        return False
    return HELD[name](operand.typ, owner) if name in HELD else KINDS[name](operand.typ)


def parse(text: str) -> Form:
    def form(key: Any, *parts: Any, **named: str) -> Form:
        return Form(key, [node.id for part in parts for node in getattr(part, "elts", [part])], named)

    (statement,) = ast.parse(text).body
    match statement.value if isinstance(statement, ast.Expr) else statement:
        case ast.Assign([ast.Subscript(owner, index)], value):
            return form(operator.setitem, owner, index, value)
        case ast.Delete([ast.Subscript(owner, index)]):
            return form(operator.delitem, owner, index)
        case ast.Subscript(owner, index):
            return form(operator.getitem, owner, index)
        case ast.Compare(item, [ast.In()], [owner]):
            return form(operator.contains, owner, item)
        case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right) | ast.Compare(left, _, [right]):
            return form(_BINARY[" ".join(text.split()[1:-1])], left, right)
        case ast.UnaryOp(sign, operand):
            return form(_UNARY[type(sign)], operand)
        case ast.Attribute(owner, name):
            return form(f".{name}", owner)
        case ast.Call(function, args, keywords):
            named = {str(node.arg): ast.unparse(node.value) for node in keywords}
            if isinstance(function, ast.Attribute) and ast.unparse(function.value) in KINDS:
                return form(f".{function.attr}", function.value, *args, **named)
            return form(eval(ast.unparse(function), {"math": math, "np": np, **vars(builtins)}), *args, **named)
    raise ValueError(f"{text!r} is not a form")


def ufunc_of(key: Any) -> Any:
    """Return the ufunc that numpy calls for this operator or function, or None."""
    return key if isinstance(key, np.ufunc) else _UFUNCS.get(key)


def has_numpys_type(operation: Operation) -> bool:
    """Return whether numba computes in numpy's type. In numpy, True + True is True, and np.exp(True) a float16."""
    dtypes, ufunc = [_plain(dtype_of(typ)) for typ in operation.arg_types], ufunc_of(operation.key)
    is_numpys = ufunc is operation.key or any(Origin.NUMPY in operand.origin for operand in operation.operands)
    if ufunc is None or not is_numpys or not all(dtype in _STORED for dtype in dtypes):
        return True
    if types.float32 in dtypes and any(isinstance(dtype, types.Integer) for dtype in dtypes):
        return False
    candidates = map(_numpy_types, dtypes, operation.operands)
    try:
        loops = {ufunc.resolve_dtypes((*args, None)) for args in itertools.product(*candidates)}
    except TypeError:  # as `True - True` is
        return False
    is_in_place = operation.key in INPLACE_BINOPS_TO_OPERATORS.values()
    wanted = as_dtype(dtypes[0] if is_in_place else _plain(dtype_of(operation.result)))
    return all(loop[-1] == wanted for loop in loops) and (types.float32 not in dtypes or len(loops) == 1)


def _numpy_types(dtype: Any, operand: Operand) -> list[Any]:
    """Return the types that numpy may see for an operand. A Python number takes the width of the other operand."""
    is_pythons = Origin.PYTHON in operand.origin and not isinstance(operand.typ, types.Array)
    pythons = [int if dtype == types.int64 else float] if is_pythons and dtype in (types.int64, types.float64) else []
    return pythons if pythons and operand.origin == Origin.PYTHON else [*pythons, as_dtype(dtype)]
