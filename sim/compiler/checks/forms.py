"""The language of the list in `known`. A form is a line of Python in which each variable names a kind of value."""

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

Test = Callable[[Any], bool]  # of a type

_WIDE = (types.boolean, types.int64, types.float64)
_UNARY = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert, ast.Not: operator.not_}
_BINARY = BINOPS_TO_OPERATORS | INPLACE_BINOPS_TO_OPERATORS
_SIGNS: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "//": np.floor_divide}
_SIGNS |= {"%": np.remainder, "**": np.power, "&": np.bitwise_and, "|": np.bitwise_or, "^": np.bitwise_xor}
_UFUNCS: dict[Any, Any] = {_BINARY[sign + suffix]: ufunc for sign, ufunc in _SIGNS.items() for suffix in ("", "=")}
_UFUNCS |= {operator.neg: np.negative, operator.pos: np.positive, abs: np.absolute, pow: np.power}
_UFUNCS |= dict.fromkeys((operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge), np.equal)


def is_narrow(kind: Any) -> bool:
    """A number of fewer than 64 bits, or with no sign. numba widens these where numpy does not."""
    return isinstance(kind, types.Number) and _plain(kind) not in _WIDE


def _plain(kind: Any) -> Any:
    """A member of an `IntEnum` is a whole number."""
    kind = types.unliteral(non_optional(kind))
    return types.int64 if isinstance(kind, types.Integer) and hasattr(kind, "class_info") else kind


def _one_of(*wanted: Any) -> Test:
    return lambda kind: _plain(kind) in wanted


def _a(*classes: type) -> Test:
    return lambda kind: isinstance(types.unliteral(kind), classes)


def _array(*dtypes: Any, axes: tuple[int, ...] = (1, 2, 3, 4)) -> Test:
    return lambda kind: isinstance(kind, types.Array) and kind.ndim in axes and kind.dtype in dtypes


def _either(*tests: Test) -> Test:
    return lambda kind: any(test(kind) for test in tests)


def _tuple_of(test: Test) -> Test:
    return lambda kind: isinstance(kind, types.BaseTuple) and all(map(test, kind))


def _item_of(kind: Any) -> Any:
    return kind.iterator_type.yield_type if isinstance(kind, types.IterableType) else None


def _items(test: Test) -> Test:
    """In an order that Python would give too."""
    return _either(_tuple_of(test), lambda kind: not isinstance(kind, types.Set) and test(_item_of(kind)))


def _is_simple(kind: Any) -> bool:
    """A number, a text, None, a member of an enum, or a tuple or a list of these."""
    if isinstance(kind := _plain(kind), types.BaseTuple | types.List):
        return all(map(_is_simple, kind if isinstance(kind, types.BaseTuple) else [kind.dtype]))
    is_ours = hasattr(kind, "class_info") or hasattr(kind, "python_class")
    return is_ours or kind in (*_WIDE, types.unicode_type, types.none)


def _is_a_key(kind: Any) -> bool:
    """numba's dict compares the bytes of its keys, which tells 0.0 from -0.0, and may see the gap beside a flag."""
    if isinstance(kind, types.BaseTuple):
        return all(_is_a_key(part) and part != types.boolean for part in kind)
    return _is_simple(kind) and not isinstance(kind, types.Float | types.Optional)


_INT, _NUMBER, _REAL = _one_of(types.int64), _one_of(*_WIDE), _one_of(*_WIDE, types.float32)
_REALS = (types.int64, types.float64, types.float32)
_STORED = (*_REALS, types.boolean, types.int8, types.int16, types.int32, types.uint8, types.uint16, types.uint32)
_DTYPE = _a(types.NumberClass, types.DType)

KINDS: dict[str, Test] = {
    "anything": lambda kind: not isinstance(kind, types.Array),
    "none": _a(types.NoneType),
    "member": lambda kind: hasattr(kind, "class_info") and isinstance(kind, types.Integer | types.EnumMember),
    "text": _a(types.UnicodeType),
    "stable": lambda kind: getattr(kind, "literal_value", None) == "mergesort",
    "infinity": lambda kind: getattr(kind, "literal_value", None) in ("inf", "-inf"),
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
    "small": _one_of(*(kind for kind in _STORED if isinstance(kind, types.Integer))),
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
    "contiguous": lambda kind: _array(*_STORED)(kind) and kind.layout == "C",
    "flat": _a(types.NumpyFlatType),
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
    "dtype": lambda kind: _DTYPE(kind) and kind.dtype in (*_REALS, types.boolean),
    "slice": _a(types.SliceType),
    "end": _either(_INT, _a(types.NoneType)),
    "place": _either(_INT, _a(types.SliceType)),
    # Python's containers
    "list": _a(types.List),
    "tuple": _a(types.BaseTuple),
    "set": lambda kind: isinstance(kind, types.Set) and _is_simple(kind.dtype),
    "dict": lambda kind: isinstance(kind, types.DictType) and _is_a_key(kind.key_type),
    "range": _a(types.RangeType),
    "iterator": _a(types.IteratorType),
    "items": _items(lambda kind: kind is not None),
    "numbers": _items(_NUMBER),
    "simples": _items(_either(_is_simple, _one_of(*_STORED))),
    "wholes": lambda kind: isinstance(kind, types.Set) and _INT(kind.dtype),
}


def _fits(kind: Any, wanted: Any) -> bool:
    if wanted is None or kind is None:
        return False
    kind, plain = _plain(kind), _plain(wanted)
    return kind == plain or (_is_simple(kind) and _plain(cpu_target.typing_context.unify_pairs(kind, wanted)) == plain)


# These are given the type of the container too, and say whether it can hold the value without changing it.
HELD: dict[str, Callable[[Any, Any], bool]] = {
    "item": lambda kind, owner: _fits(kind, _item_of(owner)),
    "more": lambda kind, owner: KINDS["items"](kind) and _fits(_item_of(kind), _item_of(owner)),
    "value": lambda kind, owner: _fits(kind, getattr(owner, "value_type", None)),
    "alike": lambda kind, owner: type(kind) is type(owner) and _item_of(kind) == _item_of(owner),
}


class Form(NamedTuple):
    key: Any  # as an operation's
    kinds: list[str]
    named: dict[str, str]

    def covers(self, operation: Operation) -> bool:
        if len(operation.operands) != len(self.kinds) or operation.named.keys() != self.named.keys():
            return False
        pairs = [*zip(self.kinds, operation.operands, strict=True)]
        pairs += [(name, operation.named[keyword]) for keyword, name in self.named.items()]
        return all(_is_a(name, operand, pairs[0][1].kind) for name, operand in pairs)


def _is_a(name: str, operand: Operand, owner: Any) -> bool:
    if name in ("truth", "whole") and _plain(operand.kind) == types.boolean:  # numpy's is no index, and is not True
        return Origin.NUMPY not in operand.origin
    if name == "numpys" and Origin.PYTHON in operand.origin:
        return False
    return HELD[name](operand.kind, owner) if name in HELD else KINDS[name](operand.kind)


def parse(text: str) -> Form:
    def form(key: Any, *parts: Any, **named: str) -> Form:
        return Form(key, [each.id for part in parts for each in getattr(part, "elts", [part])], named)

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
        case ast.Call(function, given, keywords):
            named = {str(each.arg): ast.unparse(each.value) for each in keywords}
            if isinstance(function, ast.Attribute) and ast.unparse(function.value) in KINDS:
                return form(f".{function.attr}", function.value, *given, **named)
            return form(eval(ast.unparse(function), {"math": math, "np": np, **vars(builtins)}), *given, **named)
    raise ValueError(f"{text!r} is not a form")


def ufunc_of(key: Any) -> Any:
    """What numpy calls for this operator or function, if it is a ufunc."""
    return key if isinstance(key, np.ufunc) else _UFUNCS.get(key)


def has_numpys_type(operation: Operation) -> bool:
    """Whether numba works in the type that numpy would. In numpy, True + True is True, and np.exp(True) a float16."""
    dtypes, ufunc = [_plain(dtype_of(kind)) for kind in operation.kinds], ufunc_of(operation.key)
    is_numpys = ufunc is operation.key or any(Origin.NUMPY in operand.origin for operand in operation.operands)
    if ufunc is None or not is_numpys or not all(dtype in _STORED for dtype in dtypes):
        return True
    if types.float32 in dtypes and any(isinstance(dtype, types.Integer) for dtype in dtypes):
        return False
    readings = map(_readings, dtypes, operation.operands)
    try:
        loops = {ufunc.resolve_dtypes((*given, None)) for given in itertools.product(*readings)}
    except TypeError:  # as `True - True` is
        return False
    is_in_place = operation.key in INPLACE_BINOPS_TO_OPERATORS.values()
    wanted = as_dtype(dtypes[0] if is_in_place else _plain(dtype_of(operation.result)))
    return all(loop[-1] == wanted for loop in loops) and (types.float32 not in dtypes or len(loops) == 1)


def _readings(dtype: Any, operand: Operand) -> list[Any]:
    """To numpy, one of Python's own numbers takes the width of what it meets."""
    is_pythons = Origin.PYTHON in operand.origin and not isinstance(operand.kind, types.Array)
    pythons = [int if dtype == types.int64 else float] if is_pythons and dtype in (types.int64, types.float64) else []
    return pythons if pythons and operand.origin == Origin.PYTHON else [*pythons, as_dtype(dtype)]
