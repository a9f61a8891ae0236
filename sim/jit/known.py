"""What is known to give the same answers compiled as in plain Python, but for a float's last digit.

Whatever else a user's function does is compiled all the same, and noted.
"""

import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.ir_utils import get_definition, guard

Note = tuple[str, str, int]  # what is not known to agree and what to write for speed, a file, and a line

OURS = "bluffsim.sim.jit.everyday."  # the modules of what stands in for Python's own, which is tested to agree
_NUMPY = """all allclose amax amin any append arange argmax argmin argwhere array array_equal asarray ascontiguousarray
    average bincount clip column_stack concatenate copy count_nonzero cumprod cumsum delete diag diff dot empty
    empty_like expand_dims eye flatnonzero flip full full_like hstack identity interp isclose isin linspace max mean
    median min ndenumerate ndindex nonzero ones ones_like outer prod ravel repeat reshape roll searchsorted shape size
    sort stack std sum take trace transpose unique var vstack where zeros zeros_like"""
_FUNCTIONS = {
    *(abs, all, any, bool, divmod, enumerate, filter, float, int, iter, len, list, map, max, min, next, pow, range),
    *(reversed, set, slice, sum, tuple, zip, np.linalg.norm),
    *(getattr(np, name) for name in _NUMPY.split()),
    *(function for function in vars(np).values() if isinstance(function, np.ufunc)),
    *(function for module in (math, operator) for function in vars(module).values() if callable(function)),
}
_METHODS = {
    types.Array: """all any argmax argmin astype clip copy cumprod cumsum dot fill flatten item max mean min nonzero
        prod ravel repeat reshape std sum take transpose var""",
    types.List: "append clear copy count extend index insert pop remove reverse",
    types.Set: "add clear copy difference discard intersection isdisjoint issubset issuperset remove union update",
    types.DictType: "clear copy get items keys pop values",
    types.BaseTuple: "index",
    types.Number: "item",
    types.UnicodeType: "endswith join startswith",
}
_ARRAY_FACTS = {"T", "dtype", "flat", "ndim", "shape", "size"}
_TAKE_A_SET = {all, any, bool, len, max, min, set, sorted, sum}  # in any order
_KEEP_THE_WIDTH = {abs, divmod, pow, sum, np.diff, np.outer}  # as numpy's ufuncs do; numba widens to 64 bits
_COMPARISONS = {operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge, operator.contains}
_NO_WIDER = {*_COMPARISONS, operator.not_, operator.and_, operator.or_, operator.xor}
_FROZEN = (ir.Global, ir.FreeVar)
_OUTLIVES = "Compiled code cannot change an array that outlives the call. Change a copy of it."
_STABLE = ("mergesort", "stable")
_SMALL_NUMBERS = "Small and unsigned whole numbers overflow differently when compiled. Use np.int64."
_SET_ORDER = "A set has another order when compiled. Write sorted(...) round it."
_UNLISTED = "{} is not known to give Python's answer when compiled. Write it with a loop and arithmetic."

_notes: list[Note] = []  # numba compiles on one thread at a time


@contextmanager
def noting() -> Iterator[list[Note]]:
    """The list fills with whatever is compiled within and is not known to agree."""
    _notes.clear()
    found: list[Note] = []
    yield found
    found += dict.fromkeys(_notes)


@register_pass(mutates_CFG=False, analysis_only=True)
class NoteUnknown(AnalysisPass):  # type: ignore[misc]
    _name = "bluffsim_note_unknown"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = _Typed(state)
        for step in function.steps:
            if (what := function.unknown(step)) and not state.func_id.modname.startswith(OURS):
                _notes.append((what, step.loc.filename, step.loc.line))
        return False


class _Typed:
    """One function, once its types are known. Each method names what is not known to agree, or gives None."""

    def __init__(self, state: Any) -> None:
        self._state = state
        self.steps = [step for block in state.func_ir.blocks.values() for step in block.body]
        keys = [kind.typing_key for kind in state.typemap.values() if isinstance(kind, types.Function)]
        self._uses_numpy = any(isinstance(key, np.ufunc) or _module(key).startswith("numpy") for key in keys)

    def _type(self, variable: Any) -> Any:
        kind = self._state.typemap[variable.name]
        return kind.type if isinstance(kind, types.Optional) else kind

    def unknown(self, step: Any) -> str | None:
        if isinstance(step, ir.SetItem | ir.StaticSetItem):
            return self._write(step.target)
        expr = getattr(step, "value", None)
        if not isinstance(expr, ir.Expr):
            return None
        if expr.op == "call":
            return self._call(expr, self._type(expr.func))
        if expr.op == "inplace_binop":
            return self._write(expr.lhs) or self._operation(expr.immutable_fn, [expr.lhs, expr.rhs])
        if expr.op in ("binop", "unary"):
            return self._operation(expr.fn, expr.list_vars())
        if expr.op == "exhaust_iter" and isinstance(self._type(expr.value), types.Set):
            return _SET_ORDER
        if expr.op == "getattr" and isinstance(self._type(expr.value), types.Array):
            is_method = isinstance(self._type(step.target), types.BoundFunction)
            return None if is_method or expr.attr in _ARRAY_FACTS else _UNLISTED.format(f"An array's {expr.attr}")
        return None

    def _operation(self, function: Any, operands: list[Any]) -> str | None:
        kinds = [self._type(operand) for operand in operands]
        if function in (operator.is_, operator.is_not):
            members = all(hasattr(kind, "blueprint") for kind in kinds)
            return (
                None
                if members or any(isinstance(kind, types.NoneType | types.EnumMember) for kind in kinds)
                else "'is' may give another answer when compiled. Compare with == or !=."
            )
        truths = all(isinstance(kind, types.Boolean) for kind in kinds)
        if function in (operator.add, operator.sub) and truths and self._uses_numpy:
            return "numpy adds truth values in another way than compiled code does. Write int(a) + int(b)."
        return _SMALL_NUMBERS if function not in _NO_WIDER and any(map(self._stays_small, operands)) else None

    def _stays_small(self, variable: Any) -> bool:
        """numba keeps the type through `int()`, and Python does not."""
        source = guard(get_definition, self._state.func_ir, variable)
        is_int = getattr(source, "op", "") == "call" and getattr(self._type(source.func), "typing_key", None) is int
        return _is_small(self._type(variable)) and not is_int

    def _call(self, expr: Any, callee: Any) -> str | None:
        given = [*expr.args, *(variable for _, variable in expr.kws)]
        if isinstance(callee, types.BoundFunction):
            return self._method(expr, callee, given)
        if isinstance(callee, types.Dispatcher):
            return None if callee.dispatcher.targetoptions.get("boundscheck") else _UNLISTED.format("This call")
        if isinstance(callee, types.NumberClass):
            return _SMALL_NUMBERS if _is_small(callee.instance_type) else None
        if isinstance(callee, types.RecursiveCall | types.NamedTupleClass | types.ExceptionClass):
            return None
        function, kinds = getattr(callee, "typing_key", None), [self._type(variable) for variable in given]
        name, module = getattr(function, "__name__", "an outside function"), _module(function)
        if module.startswith("bluffsim."):  # `listed` takes a set for `sorted`, where a key may leave ties
            return _SET_ORDER if name == "listed" and isinstance(kinds[0], types.Set) else None
        if module == "numba.core.unsafe.eh":
            return "'try' catches other errors when compiled. Test for the error with an 'if' first."
        if function not in _TAKE_A_SET and any(isinstance(kind, types.Set) for kind in kinds):
            return _SET_ORDER
        if (function in _KEEP_THE_WIDTH or isinstance(function, np.ufunc)) and any(map(self._stays_small, given)):
            return _SMALL_NUMBERS
        if function in (round, np.round, np.around):
            return (
                "round() to decimal places may differ when compiled. Write round(10 * x)." if len(given) > 1 else None
            )
        if function in (sorted, np.argsort):
            return self._sort(name, expr, given)
        if function is str and all(isinstance(kind, types.Integer | types.UnicodeType) for kind in kinds):
            return None
        return None if function in _FUNCTIONS else _UNLISTED.format(f"{name}()")

    def _method(self, expr: Any, callee: Any, given: list[Any]) -> str | None:
        owner, key = types.unliteral(callee.this), callee.typing_key
        name = key[1] if isinstance(key, tuple) else str(key).rpartition(".")[2]
        if hasattr(owner, "python_class") or hasattr(owner, "blueprint"):
            return None
        method = guard(get_definition, self._state.func_ir, expr.func)
        if name in ("sort", "fill") and isinstance(method, ir.Expr) and (what := self._write(method.value)):
            return what
        if name in ("sort", "argsort"):
            return self._sort(name, expr, given)
        if not isinstance(owner, types.Set) and any(isinstance(self._type(each), types.Set) for each in given):
            return _SET_ORDER
        known = any(isinstance(owner, kind) and name in names.split() for kind, names in _METHODS.items())
        return None if known else _UNLISTED.format(f"{name}()")

    def _sort(self, name: str, expr: Any, given: list[Any]) -> str | None:
        """numba's sorts are not stable. That shows only where equal things can be told apart."""
        if name == "argsort":
            stable = any(getattr(self._type(variable), "literal_value", None) in _STABLE for variable in given)
            return None if stable else "argsort() may order ties differently when compiled. Add kind='stable'."
        return _UNLISTED.format(f"{name}(key=...)") if "key" in dict(expr.kws) else None

    def _write(self, target: Any) -> str | None:
        """numba lets a function write to an array that is a default, or in a global tuple, though that is frozen."""
        if not isinstance(self._type(target), types.Array):
            return None
        source = guard(get_definition, self._state.func_ir, target)
        while getattr(source, "op", "") in ("getitem", "static_getitem", "getattr", "exhaust_iter"):
            source = guard(get_definition, self._state.func_ir, source.value)
        is_default = isinstance(source, ir.Arg) and isinstance(self._state.args[source.index], types.Omitted)
        return _OUTLIVES if is_default or isinstance(source, _FROZEN) else None


def _module(function: object) -> str:
    return str(getattr(function, "__module__", ""))


def _is_small(kind: Any) -> bool:
    kind = kind.dtype if isinstance(kind, types.Array | types.List | types.UniTuple) else kind
    return isinstance(kind, types.Integer) and (kind.bitwidth < 32 or not kind.signed)
