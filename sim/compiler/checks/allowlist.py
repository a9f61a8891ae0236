"""The operations that, when compiled, give Python's answer or raise, and the pass that reports any other operation.

`strict` runs the pass, and `diagnostics` collects what it reports. `forms` says how to read an entry. A property test
builds programs from every entry, and compares their compiled results with Python's.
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
    Operand,
    Operation,
    Origin,
    TypedFunction,
    dtype_of,
    is_game_type,
    module_of,
    parts_of,
)
from bluffsim.sim.compiler.dict_type import Dict

Note = tuple[str, str, int]  # the advice, a file and a line

_ARITHMETIC, _ORDER = "+ - * / % **", "== != < <= > >="
# Each key is one or more forms, and each word of its value goes in place of the braces.
_TABLE = {
    # Numbers
    "stored {} stored": f"{_ARITHMETIC} // {_ORDER}",
    "whole {} whole": "<< >>",
    "bits {} bits": "& | ^",
    "{}operand": "- +",
    "~{}": "int flags ints",
    "abs(operand); int(stored); float(stored); float(infinity); round(number, whole)": "",
    "round({})": "whole fraction",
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
    "range(whole); range(whole, whole); range(whole, whole, whole); int in range; range[place]": "",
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
    "dict[item]; dict[item] = value; del dict[item]; item in dict": "",
    "dict.{}()": "clear copy items keys values",
    "dict.{}(item); dict.{}(item, value)": "get pop",
    "dict.setdefault(item, value); dict.update(alike); len(entries); item in entries": "",
    # Making arrays
    "np.{}(shape); np.{}(shape, dtype); np.{}(shape, dtype=dtype)": "empty ones zeros",
    "np.{}_like(array); np.{}_like(array, dtype=dtype)": "empty ones zeros",
    "np.full(shape, number); np.full(shape, number, dtype); np.full(shape, number, dtype=dtype)": "",
    "np.full_like(array, number); np.eye(size); np.identity(size)": "",
    "np.arange(size); np.arange(size, size); np.arange(size, size, size); np.arange(size, dtype=counting)": "",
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
        logical_not negative rint sin sinh sqrt square tan tanh trunc""",
    "np.sign({})": "real reals",
    "np.{}(operand, operand)": """add divide equal greater greater_equal less less_equal
        maximum minimum mod multiply not_equal power subtract""",
    "np.where(flags, wide, wide); np.where(array); np.outer(vector, vector); np.diff(vector)": "",
    "np.{}(wide, wide)": "allclose array_equal isclose logical_and logical_or logical_xor",
    "np.interp(int, vector, vector); np.interp(fraction, vector, vector); np.isin(vector, vector)": "",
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
_WRITES |= {".setdefault", ".sort", ".update"}

_SET_ORDER = "A set has another order when compiled. Write sorted(...) round it, with no key, since a key may tie."
_NARROW = "numpy's {} is widened differently when compiled. Convert it with int(...), float(...) or .astype(np.{}64)."
_FLAGS = "numpy works on truth values in another way than compiled code does. Write int(a) + int(b), or .astype(int)."
_HIDDEN_FLAG = "In Python this may be True or False, and compiled it is always a number. Write int(...) round it."
_MAYBE_WHOLE = "In Python this may be a whole number, which numpy treats in another way. Write float(...) round it."
_GLOBAL_LIST = "A module-level list is compiled as a tuple. Compare list(...) of it, or index by np.array(...) of it."
OUTLIVES = "Compiled code cannot change what outlives the call. Change a copy of it."
_MIXED = "In Python this array may be one of whole numbers, which drops a fraction. Make it with dtype=float."
_DICT_KEYS = "Compiled code may tell these keys of a dict apart in another way. Key it by whole numbers or texts."
_ADVICE = {
    "argsort": "argsort() may order ties differently when compiled. Write argsort(kind='stable').",
    "averaged": "statistics.mean() drops the fraction of numpy's whole numbers. Write statistics.fmean().",
    "str": "str() and f-strings compile only for whole numbers and strings, except inside a call of table.say.",
    "exception_check": "'try' catches other errors when compiled. Test for the error with an 'if' first.",
    **dict.fromkeys(("is_", "is_not"), "'is' may give another answer when compiled. Compare with == or !=."),
}
_ADVICE |= dict.fromkeys(("end_try_block", "exception_match", "mark_try_block"), _ADVICE["exception_check"])


class _Recording:
    """Collects the results of the pass over one program. One global is enough, since numba compiles under a lock."""

    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.fixed: dict[Any, str] = {}  # the type of each container that must not be changed, and why
        self.changes: list[tuple[Any, str, int]] = []  # the type of each that is changed, and where


_recording = _Recording()


@contextmanager
def recording_unknown() -> Iterator[list[Note]]:
    """Yield a list which, on exit, holds a note for each unlisted operation that was compiled inside the `with`."""
    global _recording
    _recording = _Recording()
    notes: list[Note] = []
    try:
        yield notes
    finally:  # a note may say more than the error of a compile that fails after it
        changes = [
            (_recording.fixed[typ], file, line) for typ, file, line in _recording.changes if typ in _recording.fixed
        ]
        notes += dict.fromkeys([*_recording.notes, *changes])


@register_pass(mutates_CFG=False, analysis_only=True)
class NoteUnknown(AnalysisPass):  # type: ignore[misc]
    _name = "bluffsim_note_unknown"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        if state.func_id.modname.startswith(DESUGAR_PREFIX):
            return False
        function = TypedFunction.of(state)
        for stmt in function.statements:
            operation, position = function.operation(stmt), (stmt.loc.filename, stmt.loc.line)
            if text := _check_operation(function, operation) if operation else _check_move(function, stmt):
                _recording.notes.append((text, *position))
            if operation:
                _record_writes(function, operation, *position)
        return False


@cache
def _forms() -> dict[Any, list[Form]]:
    by_key = defaultdict(list)
    for form in map(parse, FORMS):
        by_key[form.key].append(form)
    return dict(by_key)


def _check_operation(function: TypedFunction, operation: Operation) -> str | None:
    """Return the advice for an operation that is not known to agree with Python, or None if it is."""
    if operation.key in _WRITES and _is_frozen(operation.arg_types[0]):
        return OUTLIVES
    if _misreads_a_flag(function, operation):
        return _HIDDEN_FLAG
    if _misreads_a_list(function, operation):
        return _GLOBAL_LIST
    if _is_ours(operation):
        return None
    variables, owner = [operand.variable for operand in operation.operands], next(iter(operation.arg_types), None)
    if operation.key in (max, min) and _widens_a_flag(function, variables, operation.result):
        return _FLAGS
    if operation.key in _WRITES and isinstance(owner, types.List) and _widens_a_flag(function, variables[-1:], owner):
        return _FLAGS
    is_listed = any(form.covers(operation) for form in _forms().get(operation.key, ()))
    if is_listed and ufunc_of(operation.key) and dtype_of(operation.result) == types.float64:
        small = [typ for typ in map(dtype_of, operation.arg_types) if is_narrow(typ) and typ != types.float32]
        floats = [operand.variable for operand in operation.operands if operand.typ == types.float64]
        if not all(map(function.has_a_float, floats)):
            if small:
                return _narrow(small[0])
            if ufunc_of(operation.key) in (np.power, np.remainder) and any(map(_is_numpys_integer, operation.operands)):
                return _MAYBE_WHOLE
    return None if is_listed and has_numpys_type(operation) else _advice(operation, is_listed)


def _is_numpys_integer(operand: Operand) -> bool:
    return operand.origin == Origin.NUMPY and isinstance(dtype_of(operand.typ), types.Integer | types.Boolean)


def _misreads_a_flag(function: TypedFunction, operation: Operation) -> bool:
    """Return whether Python would give another answer if an operand that is compiled as a number were True or False."""
    key, operands, name = operation.key, operation.operands, getattr(operation.key, "__name__", "")
    if key in (operator.getitem, operator.setitem) and isinstance(operands[0].typ, types.Array):
        return function.hides_a_flag(operation.index_variable)
    if name in ("add_exactly", "add_plainly"):  # one step of `sum`
        key, operands = operator.add, operands[::2]
    hidden = [operand for operand in operands if function.hides_a_flag(operand.variable)]
    if hidden and name in ("array", "as_array"):  # one item that is surely a number makes an array of numbers
        source = function.source(hidden[0].variable)
        items = source.items if source.op in ("build_list", "build_tuple") else ()
        return all(function.type_of(item) == types.boolean or function.hides_a_flag(item) for item in items)
    is_numpys = any(Origin.NUMPY in operand.origin for operand in operands)
    if ufunc_of(key) not in (None, np.equal) and (is_numpys or ufunc_of(key) is key):
        return bool(hidden) and all(operand in hidden or dtype_of(operand.typ) == types.boolean for operand in operands)
    return bool(hidden) and (key is str or (name == "averaged" and is_numpys))


def _misreads_a_list(function: TypedFunction, operation: Operation) -> bool:
    """Return whether a module-level list, which is compiled as a tuple, may be used where the two differ."""
    if operation.key in (operator.eq, operator.ne):
        return any(function.may_be_a_global_list(operand.variable) for operand in operation.operands)
    is_array_index = operation.index_variable and isinstance(operation.arg_types[0], types.Array)
    return bool(is_array_index) and function.may_be_a_global_list(operation.index_variable)


def _is_ours(operation: Operation) -> bool:
    """Return whether an operation runs bluffsim's code, or a user's function that is itself checked."""
    key, arg_types = operation.key, operation.arg_types
    if is_jitted(key):
        return bool(key.targetoptions.get("boundscheck"))
    if isinstance(key, types.RecursiveCall | types.NamedTupleClass | types.ExceptionClass):
        return True
    if getattr(key, "__name__", "") == "averaged":
        return arg_types[0] == types.float64 or Origin.NUMPY not in operation.operands[0].origin
    if module_of(key).startswith("bluffsim."):  # `listed` takes a set for `sorted`, where a key may leave ties
        return not (key.__name__ == "listed" and isinstance(arg_types[0], types.Set))
    if isinstance(key, str):
        return (
            is_game_type(arg_types[0])
            or hasattr(arg_types[0], "class_info")
            or isinstance(arg_types[0], types.BaseNamedTuple)
        )
    is_an_operator = key in (len, reversed) or (
        module_of(key) == "_operator" and key not in (operator.is_, operator.is_not)
    )
    owners = arg_types[:1] if key in (operator.getitem, operator.setitem, operator.contains) else arg_types
    return is_an_operator and any(map(_has_our_operators, owners))


def _has_our_operators(typ: Any) -> bool:
    return hasattr(typ, "python_class") or (
        hasattr(typ, "class_info") and not isinstance(typ, types.BaseTuple | types.Integer)
    )


def _check_move(function: TypedFunction, stmt: Any) -> str | None:
    """Return the advice for a statement that only moves values and is not known to agree, or else None."""
    expr = getattr(stmt, "value", None)
    if not isinstance(stmt, _STATEMENTS) or (isinstance(expr, ir.Expr) and expr.op not in _MOVES):
        return "This line is not known to do what Python does when compiled. Write it with loops and arithmetic."
    if getattr(expr, "op", "") == "build_map" and not KINDS["dict"](function.type_of(stmt.target)):
        return _DICT_KEYS
    if isinstance(expr, ir.Expr) and expr.op in ("phi", "build_list", "build_set"):
        if _widens_a_flag(function, expr.list_vars(), function.type_of(stmt.target)):
            return _FLAGS
        arg_types = {types.unliteral(function.type_of(variable)) for variable in expr.list_vars()} - {types.none}
        return next((_narrow(typ) for typ in arg_types if is_narrow(typ) and len(arg_types) > 1), None)
    return None


def _widens_a_flag(function: TypedFunction, variables: list[Any], result: Any) -> bool:
    """Return whether a numpy bool is merged with a number. Compiled, it would then add as a number does."""
    flags = [variable for variable in variables if variable and function.type_of(variable) == types.boolean]
    item = result.dtype if isinstance(result, types.List | types.Set) else result
    return isinstance(item, types.Number) and any(Origin.NUMPY in function.origin(variable) for variable in flags)


def _advice(operation: Operation, is_listed: bool) -> str:
    key, arg_types = operation.key, [*operation.arg_types, *(operand.typ for operand in operation.keywords.values())]
    name = key[1:] if isinstance(key, str) else getattr(key, "__name__", "This function")
    dtypes = [getattr(typ, "dtype", typ) for typ in arg_types]
    if name in _ADVICE:
        return _ADVICE[name]
    if name in ("enumerate", "iter", "list", "listed", "pop", "sum", "zip") and any(
        isinstance(typ, types.Set) for typ in arg_types
    ):
        return _SET_ORDER
    if any(isinstance(typ, Dict) and not KINDS["dict"](typ) for typ in arg_types):
        return _DICT_KEYS
    if narrow := next(filter(is_narrow, dtypes), None):
        return _narrow(narrow)
    if is_listed and types.boolean in dtypes:
        return _FLAGS
    what = f"'{OPERATORS_TO_BUILTINS[key]}'" if key in OPERATORS_TO_BUILTINS else f"{name}()"
    what = "An index" if key in (operator.getitem, operator.setitem) else what
    how = " with these arguments" if key in _forms() else ""
    return f"{what} is not known to give Python's answer when compiled{how}. Write it with loops and arithmetic."


def _narrow(typ: Any) -> str:
    return _NARROW.format(typ, "int" if isinstance(typ, types.Integer) else "float")


def _containers_in(typ: Any) -> list[Any]:
    """Return the mutable containers in a type, outermost first. An array is keyed by dtype, to match its views."""
    if isinstance(typ, types.Array | types.NumpyFlatType):
        return [(np.ndarray, getattr(typ, "array_type", typ).dtype)]
    can_change = isinstance(typ, types.IterableType) and not is_game_type(typ)
    return [
        *([types.unliteral(typ)] if can_change else ()),
        *(inner for part in parts_of(typ) for inner in _containers_in(part)),
    ]


def _record_writes(function: TypedFunction, operation: Operation, file: str, line: int) -> None:
    """Record containers that must not change, and writes to containers.

    One function may write to what another made, so the two are matched by type once all are compiled.
    """
    if getattr(operation.key, "is_cached", False):
        _recording.fixed |= dict.fromkeys(_containers_in(operation.result), OUTLIVES)
    if _is_an_array_of_floats(operation.result) and not any(map(_is_an_array_of_floats, operation.arg_types)):
        if not is_jitted(operation.key) and not function.gives_a_float(operation):
            _recording.fixed[_MIXED] = _MIXED
    elif operation.key in _WRITES:
        typ, _, variable = operation.operands[0]
        is_new = variable and getattr(function.source(variable), "op", "") in ("binop", "build_list", "build_map")
        if not is_new and getattr(function.callee(variable), "value", None) not in (np.empty, np.ones, np.zeros):
            _recording.changes += [(container, file, line) for container in _containers_in(typ)[:1]]
        if _is_an_array_of_floats(getattr(typ, "array_type", typ)) and not function.has_a_float(variable):
            _recording.changes.append((_MIXED, file, line))


def _is_an_array_of_floats(typ: Any) -> bool:
    return isinstance(typ, types.Array) and typ.dtype == types.float64


def _is_frozen(typ: Any) -> bool:
    """Return whether a type is that of a global or a default, which compiles to a read-only array or a tuple."""
    typ = getattr(typ, "array_type", typ)
    return isinstance(typ, types.BaseTuple) or (isinstance(typ, types.Array) and not typ.mutable)
