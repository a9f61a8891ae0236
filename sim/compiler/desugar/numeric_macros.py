"""The recipes for numpy, `math`, `statistics` and `bisect`. Importing this adds them."""

import ast
import bisect
import math
import statistics
from functools import partial
from typing import Any

import numpy as np

from bluffsim.sim.compiler.checks import exact_math
from bluffsim.sim.compiler.desugar.builtin_macros import METHOD_MACROS, Node, macro_for
from bluffsim.sim.compiler.desugar.generators import GeneratorInliner
from bluffsim.sim.compiler.desugar.runtime import numeric
from bluffsim.sim.compiler.desugar.usage import has_star

NUMPYS_TYPES = {int: np.int64, float: np.float64, bool: np.bool_}  # as a dtype, numba takes none of Python's
_TAKE_A_LIST = """abs absolute all amax amin any argmax argmin argsort average bincount count_nonzero cumprod cumsum
    diff exp flatnonzero log log1p max mean median min nonzero prod sign sort sqrt std sum tanh unique var"""


def _call(stand_in: Any, w: GeneratorInliner, *given: Node) -> Node:
    held = [w.hold(w.value(each)) for each in given]
    return w.call_of(w.refer(stand_in), *held)


@macro_for(math.factorial)
@macro_for(math.perm)
def _permutations(w: GeneratorInliner, n: Node, k: Node | None = None, /) -> Node:
    n = w.hold(w.value(n))
    return _call(numeric.permutations, w, n, k or n)


@macro_for(math.log)
def _log(w: GeneratorInliner, number: Node, base: Node, /) -> Node:
    return w.code("log(number) / log(base)", log=math.log, number=w.hold(w.value(number)), base=w.value(base))


@macro_for(math.isclose)
def _is_close(
    w: GeneratorInliner, a: Node, b: Node, *, rel_tol: Node | None = None, abs_tol: Node | None = None
) -> Node:
    return _call(numeric.is_close, w, a, b, rel_tol or w.code("1e-9"), abs_tol or w.code("0.0"))


@macro_for(np.clip)
def clip(
    w: GeneratorInliner,
    a: Node,
    a_min: Node | None = None,
    a_max: Node | None = None,
    *,
    min: Node | None = None,
    max: Node | None = None,
) -> Node | None:
    """numba's keeps the type of the array, and so drops the fraction of a bound."""
    bounds = {np.maximum: a_min or min, np.minimum: a_max or max}
    given = {limit: bound for limit, bound in bounds.items() if bound and w.value_of(bound) is not None}
    if not given:
        return None
    clipped, *held = (w.hold(_as_operand(w, each)) for each in (a, *given.values()))
    for limit, bound in zip(given, held, strict=True):
        clipped = w.call_of(w.refer(limit), clipped, bound)
    return clipped


def _as_operand(w: GeneratorInliner, given: Node) -> Node:
    return w.value(given) if type(w.value_of(given)) in (int, float) else _call(numeric.as_array, w, given)


@macro_for(np.round)
@macro_for(np.around)
def _round(w: GeneratorInliner, a: Node, decimals: Node | None = None) -> Node:
    return _call(exact_math.round_as_numpy, w, _as_operand(w, a), decimals or w.code("0"))


@macro_for(np.dot)
@macro_for(np.matmul)
def dot(w: GeneratorInliner, a: Node, b: Node) -> Node:
    return _call(numeric.dot, w, a, b)


@macro_for(np.inner)
def _inner(w: GeneratorInliner, a: Node, b: Node, /) -> Node:
    return _call(numeric.inner, w, a, b)


@macro_for(np.concatenate, np.concatenate)
@macro_for(np.hstack, np.hstack)
@macro_for(np.vstack, np.vstack)
@macro_for(np.stack, np.stack)
def _joined(function: Any, w: GeneratorInliner, arrays: Node, /, *others: Node, **named: Node) -> Node | None:
    """numba takes the arrays only in a tuple."""
    if not isinstance(arrays, ast.List | ast.Tuple) or has_star(arrays.elts):
        return None
    parts = [w.hold(_call(numeric.as_array, w, part)) for part in arrays.elts]
    return _with(function, w, w.tuple_of([*parts]), others, named)


def _with(function: Any, w: GeneratorInliner, first: Node, others: Any, named: dict[str, Node]) -> Node:
    return w.value(w.call_of(w.refer(function), first, *others, **named))


@macro_for(statistics.mean)
def _mean(w: GeneratorInliner, data: Node) -> Node:
    each = w.stream(data)
    return _float_mean(w, w.collect(lambda: w.code("averaged(item)", averaged=numeric.averaged, item=each())))


@macro_for(statistics.fmean)
def _float_mean(w: GeneratorInliner, data: Node) -> Node:
    return w.code("exact_sum(items) / len(items)", exact_sum=numeric.exact_sum, items=w.listed(data))


@macro_for(math.fsum)
def _exact_sum(w: GeneratorInliner, items: Node, /) -> Node:
    return w.code("exact_sum(items)", exact_sum=numeric.exact_sum, items=w.listed(items))


@macro_for(statistics.median)
def _median(w: GeneratorInliner, data: Node) -> Node:
    return _call(numeric.median, w, w.listed(data))


@macro_for(bisect.bisect_left, "False")
@macro_for(bisect.bisect_right, "True")
def _bisect(to_the_right: str, w: GeneratorInliner, a: Node, x: Node) -> Node:
    return _call(numeric.bisected, w, w.items(a), x, w.code(to_the_right))


@macro_for(np.array)
def _array(w: GeneratorInliner, object: Node, dtype: Node | None = None) -> Node:
    return _call(numeric.array, w, object, dtype or w.code("None"))


@macro_for(np.fromiter)
def _from_iter(w: GeneratorInliner, iter: Node, dtype: Node) -> Node:
    return _array(w, w.listed(iter), dtype)


def _on_array(function: Any, w: GeneratorInliner, first: Node, /, *others: Node, **named: Node) -> Node:
    if function in numeric.ALONG and [*named] == ["axis"] and not others:
        return _call(numeric.ALONG[function], w, _call(numeric.as_array, w, first), named["axis"])
    return _with(function, w, w.hold(_call(numeric.as_array, w, first)), others, named)


def _along(function: Any, w: GeneratorInliner, table: Node, /, axis: Node) -> Node:
    return _call(numeric.ALONG[function], w, table, axis)


for _function in (np.asarray, *(getattr(np, name) for name in _TAKE_A_LIST.split())):
    macro_for(_function, _function)(_on_array)
METHOD_MACROS |= {function.__name__: partial(_along, function) for function in numeric.ALONG}
METHOD_MACROS |= {
    "dot": dot,
    "clip": clip,
    "round": _round,
    "tolist": lambda w, array: _call(numeric.to_list, w, array),
}
