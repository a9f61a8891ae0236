"""The list of what gives the same answer compiled as in plain Python, or else raises. Anything else is noted.

`forms` says how to read an entry. A property test builds programs from each one, and compares both ways.
"""

import operator
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.utils import INPLACE_BINOPS_TO_OPERATORS, OPERATORS_TO_BUILTINS
from numba.extending import is_jitted

from bluffsim.sim.compiler.checks.forms import KINDS, Form, has_numpys_type, is_narrow, parse, ufunc_of
from bluffsim.sim.compiler.checks.operations import (
    DESUGAR_PREFIX,
    Operation,
    Origin,
    Typed,
    dtype_of,
    is_a_games,
    module_of,
    parts_of,
)

Note = tuple[str, str, int]  # what is not known to agree and what to write for speed, a file, and a line

_ARITHMETIC, _ORDER = "+ - * / % **", "== != < <= > >="
# Each key is one or more forms, and each word of its value goes in place of the braces.
_TABLE = {
    # Numbers
    "stored {} stored": f"{_ARITHMETIC} // {_ORDER}",
    "whole {} whole": "<< >>",
    "bits {} bits": "& | ^",
    "{}operand": "- +",
    "~{}": "int flags ints",
    "abs(operand); int(stored); float(stored); float(infinity); round(whole); round(real); round(number, whole)": "",
    "{}(number, number)": "divmod pow min max",
    "{}(number, number, number); {}(number, number, number, number)": "min max",
    "math.{}(number)": """acos asin atan ceil cos cosh degrees erf erfc exp expm1 fabs floor gamma isfinite isinf isnan
        lgamma log log10 log1p log2 radians sin sinh sqrt tan tanh""",
    "math.trunc(fraction)": "",
    "math.{}(number, number)": "hypot pow",
    "math.{}(whole, whole)": "comb gcd",
    # Any value
    "simple {} simple": _ORDER,
    "anything {} none; none {} anything; table {} none; member {} member; truth {} truth": "is",
    "anything is not none; none is not anything; table is not none; member is not member; truth is not truth": "",
    "anything {} none": "== !=",
    "bool(anything); not anything": "",
    # Text
    "text + text; text in text; text[int]; text[slice]; len(text); str(text); str(int); text.join(simples)": "",
    "text.{}(text)": "endswith startswith",
    # Loops
    "range(whole); range(whole, whole); range(whole, whole, whole); int in range": "",
    "{}(items)": "enumerate iter list",
    "enumerate(items, int); next(iterator)": "",
    "zip(items); zip(items, items); zip(items, items, items); zip(items, items, items, items)": "",
    "{}(simples); {}(set)": "all any max min set",
    "sum(numbers); sum(numbers, number); sum(wholes)": "",
    "len({})": "list tuple set dict range table",
    "slice(end); slice(end, end); slice(end, end, end)": "",
    # Lists and tuples
    "list(); list[whole]; list[small]; list[slice]; list[whole] = item; list[slice] = alike; del list[place]": "",
    "list + list; list += alike; list * whole; list *= whole; whole * list; item in list": "",
    "list.{}()": "clear copy pop reverse sort",
    "list.{}(item)": "append count index remove",
    "list.extend(more); list.insert(int, item); list.pop(int)": "",
    "tuple[whole]; tuple[small]; tuple[slice]; tuple + tuple; simple in tuple; tuple.index(item); tuple(tuple)": "",
    # Sets and dicts
    "set(); item in set": "",
    "set.{}()": "clear copy",
    "set.{}(item)": "add discard remove",
    "set.{}(alike)": "difference intersection isdisjoint issubset issuperset union update",
    "set {} alike": f"& | - ^ &= |= -= {_ORDER}",
    "set.update(more)": "",
    "dict(); dict[item]; dict[item] = value; del dict[item]; item in dict": "",
    "dict.{}()": "clear copy items keys values",
    "dict.{}(item); dict.{}(item, value)": "get pop",
    # Making arrays
    "np.{}(shape); np.{}(shape, dtype); np.{}(shape, dtype=dtype)": "empty ones zeros",
    "np.{}_like(array); np.{}_like(array, dtype=dtype)": "empty ones zeros",
    "np.full(shape, number); np.full(shape, number, dtype); np.full(shape, number, dtype=dtype)": "",
    "np.full_like(array, number); np.eye(size); np.identity(size)": "",
    "np.arange(size); np.arange(size, size); np.arange(size, size, size); np.arange(size, dtype=dtype)": "",
    "np.linspace(number, number, size)": "",
    "np.{}(numbers); np.{}(table); np.{}(table, dtype); np.{}(table, dtype=dtype)": "asarray",
    "np.array(numbers); np.array(numbers, dtype); np.array(numbers, dtype=dtype)": "",
    "np.{}(stored)": "bool_ float32 float64 int64",
    "table.astype(dtype); np.copy(table); numpys.item()": "",
    "np.{}(vectors); np.{}(matrices)": "column_stack concatenate hstack stack vstack",
    "np.concatenate(matrices, axis=axis); np.stack(vectors, axis=axis); np.append(vector, wide)": "",
    # Items and shapes of arrays
    "table.{}": "T dtype flat ndim shape size",
    "table.{}()": "copy flatten item transpose",
    "np.{}(table)": "flip shape size transpose",
    "contiguous.ravel(); np.ravel(contiguous); np.expand_dims(table, axis)": "",
    "contiguous.reshape(shape); contiguous.reshape(size, size); contiguous.reshape(size, size, size)": "",
    "np.reshape(contiguous, shape)": "",
    "table[{}]; array[{}] = operand": "place small places mask",
    "plane[place, place]; grid[place, place] = operand; cube[place, place]; cube[place, place, place]": "",
    "cube[place, place, place] = number; hypercube[place, place, place, place]": "",
    "grid[place, places]; grid[places, place]; array[slice] = numbers; array.fill(number)": "",
    "vector[none, slice]; vector[slice, none]; np.ndenumerate(table)": "",
    "flat[int]; flat[int] = number; number in vector": "",
    "vector.take(places); np.take(vector, places); np.take(vector, int); np.delete(vector, int)": "",
    "np.roll(vector, size); np.repeat(vector, size); vector.repeat(size); np.diag(matrix)": "",
    # Arithmetic on arrays
    "operand {} operand": f"{_ARITHMETIC} {_ORDER}",
    "reals {} operand": "+= -= *= /= %= **=",
    "integers // integers; ints //= integers; np.floor_divide(integers, integers)": "",
    "flags {} bits; ints {} bits": "&= |= ^=",
    "np.{}(operand)": """abs arctan ceil cos cosh exp exp2 expm1 fabs floor isfinite isinf isnan log log10 log1p log2
        logical_not negative rint sign sin sinh sqrt square tan tanh trunc""",
    "np.{}(operand, operand)": """add divide equal greater greater_equal less less_equal
        maximum minimum mod multiply not_equal power subtract""",
    "np.where(flags, wide, wide); np.where(array); np.outer(vector, vector); np.diff(vector)": "",
    "np.{}(wide, wide)": "allclose array_equal isclose logical_and logical_or logical_xor",
    "np.interp(number, vector, vector); np.isin(vector, vector)": "",
    # Totals and order
    "np.{}(array); array.{}()": "all any argmax argmin cumprod cumsum max mean min nonzero prod std sum var",
    "np.{}(grid, axis=axis); grid.{}(axis=axis); np.{}(grid, axis); grid.{}(axis)": "argmax argmin sum",
    "np.{}(array)": "amax amin argwhere count_nonzero flatnonzero",
    "np.{}(vector)": "average median sort unique",
    "np.average(vector, weights=vector); np.linalg.norm(vector); np.bincount(places)": "",
    "np.bincount(places, minlength=size); np.searchsorted(vector, number)": "",
    "vector.sort(); vector.argsort(kind=stable); np.argsort(vector, kind=stable)": "",
}
FORMS = [
    form.replace("{}", word)
    for forms, words in _TABLE.items()
    for form in forms.split("; ")
    for word in words.split() or [""]
]

_MOVES = {"build_list", "build_map", "build_set", "build_tuple", "cast", "getattr", "iternext", "null", "phi", "undef"}
_MOVES |= {"make_function", "pair_first", "pair_second"}
_STATEMENTS = (ir.Assign, ir.Terminator, ir.Del, ir.PopBlock)
_WRITES = {operator.setitem, operator.delitem, *INPLACE_BINOPS_TO_OPERATORS.values()}
_WRITES |= {".add", ".append", ".clear", ".discard", ".extend", ".fill", ".insert", ".pop", ".remove", ".reverse"}
_WRITES |= {".sort", ".update"}

_SET_ORDER = "A set has another order when compiled. Write sorted(...) round it."
_NARROW = "numpy's {} is widened differently when compiled. Convert it with int(...), float(...) or .astype(np.{}64)."
_FLAGS = "numpy works on truth values in another way than compiled code does. Write int(a) + int(b), or .astype(int)."
_OUTLIVES = "Compiled code cannot change what outlives the call. Change a copy of it."
_MIXED = "In Python this array may be one of whole numbers, which drops a fraction. Make it with dtype=float."
_DICT_KEYS = "Compiled code may tell these keys of a dict apart in another way. Key it by whole numbers or texts."
_ADVICE = {
    "argsort": "argsort() may order ties differently when compiled. Write argsort(kind='stable').",
    "averaged": "statistics.mean() drops the fraction of numpy's whole numbers. Write statistics.fmean().",
    "exception_check": "'try' catches other errors when compiled. Test for the error with an 'if' first.",
    **dict.fromkeys(("is_", "is_not"), "'is' may give another answer when compiled. Compare with == or !=."),
}
_ADVICE |= dict.fromkeys(("end_try_block", "exception_match", "mark_try_block"), _ADVICE["exception_check"])


class _Found:
    """numba compiles on one thread at a time."""

    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.fixed: dict[Any, str] = {}  # the type of each container that must not be changed, and why
        self.changes: list[tuple[Any, str, int]] = []  # the type of each that is changed, and where


_found = _Found()


@contextmanager
def recording_unknown() -> Iterator[list[Note]]:
    """The list fills with whatever is compiled within and is not known to agree."""
    global _found
    _found = _Found()
    notes: list[Note] = []
    try:
        yield notes
    finally:  # a note may say more than the error of a compile that fails after it
        changes = [(_found.fixed[kind], file, line) for kind, file, line in _found.changes if kind in _found.fixed]
        notes += dict.fromkeys([*_found.notes, *changes])


@register_pass(mutates_CFG=False, analysis_only=True)
class NoteUnknown(AnalysisPass):  # type: ignore[misc]
    _name = "bluffsim_note_unknown"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        if state.func_id.modname.startswith(DESUGAR_PREFIX):
            return False
        function = Typed.of(state)
        for step in function.steps:
            operation, place = function.operation(step), (step.loc.filename, step.loc.line)
            if text := _unknown(function, operation) if operation else _unknown_move(function, step):
                _found.notes.append((text, *place))
            if operation:
                _follow_changes(function, operation, *place)
        return False


@cache
def _forms() -> dict[Any, list[Form]]:
    found = defaultdict(list)
    for form in map(parse, FORMS):
        found[form.key].append(form)
    return dict(found)


def _unknown(function: Typed, operation: Operation) -> str | None:
    if operation.key in _WRITES and _is_frozen(operation.kinds[0]):
        return _OUTLIVES
    if _is_ours(operation):
        return None
    if operation.key in (max, min) and _widens_a_flag(
        function, [each.variable for each in operation.operands], operation.result
    ):
        return _FLAGS
    is_listed = any(form.covers(operation) for form in _forms().get(operation.key, ()))
    if is_listed and ufunc_of(operation.key) and dtype_of(operation.result) == types.float64:
        small = [kind for kind in map(dtype_of, operation.kinds) if is_narrow(kind) and kind != types.float32]
        floats = [each.variable for each in operation.operands if each.kind == types.float64]
        if small and not all(map(function.has_a_float, floats)):
            return _narrow(small[0])
    return None if is_listed and has_numpys_type(operation) else _advice(operation, is_listed)


def _is_ours(operation: Operation) -> bool:
    """Whether it runs code of bluffsim's, or code of the author's that is itself held to the list."""
    key, kinds = operation.key, operation.kinds
    if is_jitted(key):
        return bool(key.targetoptions.get("boundscheck"))
    if isinstance(key, types.RecursiveCall | types.NamedTupleClass | types.ExceptionClass):
        return True
    if getattr(key, "__name__", "") == "averaged":
        return kinds[0] == types.float64 or Origin.NUMPY not in operation.operands[0].origin
    if module_of(key).startswith("bluffsim."):  # `listed` takes a set for `sorted`, where a key may leave ties
        return not (key.__name__ == "listed" and isinstance(kinds[0], types.Set))
    if isinstance(key, str):
        return is_a_games(kinds[0]) or hasattr(kinds[0], "class_info") or isinstance(kinds[0], types.BaseNamedTuple)
    is_an_operator = key in (len, reversed) or (
        module_of(key) == "_operator" and key not in (operator.is_, operator.is_not)
    )
    owners = kinds[:1] if key in (operator.getitem, operator.setitem, operator.contains) else kinds
    return is_an_operator and any(map(_has_our_operators, owners))


def _has_our_operators(kind: Any) -> bool:
    return hasattr(kind, "python_class") or (
        hasattr(kind, "class_info") and not isinstance(kind, types.BaseTuple | types.Integer)
    )


def _unknown_move(function: Typed, step: Any) -> str | None:
    expr = getattr(step, "value", None)
    if not isinstance(step, _STATEMENTS) or (isinstance(expr, ir.Expr) and expr.op not in _MOVES):
        return "This line is not known to do what Python does when compiled. Write it with loops and arithmetic."
    if getattr(expr, "op", "") == "build_map" and not KINDS["dict"](function.kind(step.target)):
        return _DICT_KEYS
    if (
        isinstance(expr, ir.Expr)
        and expr.op == "phi"
        and _widens_a_flag(function, expr.list_vars(), function.kind(step.target))
    ):
        return _FLAGS
    if isinstance(expr, ir.Expr) and expr.op in ("phi", "build_list", "build_set"):
        kinds = {types.unliteral(function.kind(variable)) for variable in expr.list_vars()} - {types.none}
        return next((_narrow(kind) for kind in kinds if is_narrow(kind) and len(kinds) > 1), None)
    return None


def _widens_a_flag(function: Typed, variables: list[Any], result: Any) -> bool:
    """Compiled, one of numpy's truth values becomes a number where the two mix, and then adds as a number does."""
    flags = [each for each in variables if each and function.kind(each) == types.boolean]
    return isinstance(result, types.Number) and any(Origin.NUMPY in function.origin(each) for each in flags)


def _advice(operation: Operation, is_listed: bool) -> str:
    key, kinds = operation.key, [*operation.kinds, *(operand.kind for operand in operation.named.values())]
    name = key[1:] if isinstance(key, str) else getattr(key, "__name__", "This function")
    dtypes = [getattr(kind, "dtype", kind) for kind in kinds]
    if name in _ADVICE:
        return _ADVICE[name]
    if name in ("enumerate", "iter", "list", "listed", "pop", "sum", "zip") and any(
        isinstance(kind, types.Set) for kind in kinds
    ):
        return _SET_ORDER
    if any(isinstance(kind, types.DictType) and not KINDS["dict"](kind) for kind in kinds):
        return _DICT_KEYS
    if narrow := next(filter(is_narrow, dtypes), None):
        return _narrow(narrow)
    if is_listed and types.boolean in dtypes:
        return _FLAGS
    what = f"'{OPERATORS_TO_BUILTINS[key]}'" if key in OPERATORS_TO_BUILTINS else f"{name}()"
    what = "An index" if key in (operator.getitem, operator.setitem) else what
    how = " with these arguments" if key in _forms() else ""
    return f"{what} is not known to give Python's answer when compiled{how}. Write it with loops and arithmetic."


def _narrow(kind: Any) -> str:
    return _NARROW.format(kind, "int" if isinstance(kind, types.Integer) else "float")


def _containers_in(kind: Any) -> list[Any]:
    """Those that can be changed, from the outermost in. An array stands for its views too."""
    if isinstance(kind, types.Array | types.NumpyFlatType):
        return [(np.ndarray, getattr(kind, "array_type", kind).dtype)]
    can_change = isinstance(kind, types.List | types.Set | types.DictType | types.IterableType) and not is_a_games(kind)
    return [
        *([types.unliteral(kind)] if can_change else ()),
        *(each for part in parts_of(kind) for each in _containers_in(part)),
    ]


def _follow_changes(function: Typed, operation: Operation, file: str, line: int) -> None:
    """What one function makes, another may change. They are matched by type, once all are compiled."""
    if getattr(operation.key, "is_cached", False):
        _found.fixed |= dict.fromkeys(_containers_in(operation.result), _OUTLIVES)
    if _is_an_array_of_floats(operation.result) and not any(map(_is_an_array_of_floats, operation.kinds)):
        if not is_jitted(operation.key) and not function.gives_a_float(operation):
            _found.fixed[_MIXED] = _MIXED
    elif operation.key in _WRITES:
        kind, _, variable = operation.operands[0]
        is_new = variable and getattr(function.source(variable), "op", "") in ("binop", "build_list", "build_map")
        if not is_new and getattr(function.callee(variable), "value", None) not in (np.empty, np.ones, np.zeros):
            _found.changes += [(each, file, line) for each in _containers_in(kind)[:1]]
        if _is_an_array_of_floats(getattr(kind, "array_type", kind)) and not function.has_a_float(variable):
            _found.changes.append((_MIXED, file, line))


def _is_an_array_of_floats(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.dtype == types.float64


def _is_frozen(kind: Any) -> bool:
    """A global array or a default is compiled as one that cannot be changed, and a global list as a tuple."""
    kind = getattr(kind, "array_type", kind)
    return isinstance(kind, types.BaseTuple) or (isinstance(kind, types.Array) and not kind.mutable)
