"""The macros for numpy, `math`, `statistics` and `bisect`. Importing this module registers them, as `calls` does."""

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


def _call(polyfill: Any, em: GeneratorInliner, *args: Node) -> Node:
    held = [em.hold(em.value(argument)) for argument in args]
    return em.call_of(em.refer(polyfill), *held)


@macro_for(math.factorial)
@macro_for(math.perm)
def _permutations(em: GeneratorInliner, n: Node, k: Node | None = None, /) -> Node:
    n = em.hold(em.value(n))
    return _call(numeric.permutations, em, n, k or n)


@macro_for(math.log)
def _log(em: GeneratorInliner, number: Node, base: Node, /) -> Node:
    return em.code("log(number) / log(base)", log=math.log, number=em.hold(em.value(number)), base=em.value(base))


@macro_for(math.isclose)
def _is_close(
    em: GeneratorInliner, a: Node, b: Node, *, rel_tol: Node | None = None, abs_tol: Node | None = None
) -> Node:
    return _call(numeric.is_close, em, a, b, rel_tol or em.code("1e-9"), abs_tol or em.code("0.0"))


@macro_for(np.clip)
def clip(
    em: GeneratorInliner,
    a: Node,
    a_min: Node | None = None,
    a_max: Node | None = None,
    *,
    min: Node | None = None,
    max: Node | None = None,
) -> Node | None:
    """Expand to `maximum` and `minimum`. numba's `clip` keeps the array's dtype, so it drops a bound's fraction."""
    bounds = {np.maximum: a_min or min, np.minimum: a_max or max}
    limits = {limit: bound for limit, bound in bounds.items() if bound and em.value_of(bound) is not None}
    if not limits:
        return None
    clipped, *held = (em.hold(_as_operand(em, operand)) for operand in (a, *limits.values()))
    for limit, bound in zip(limits, held, strict=True):
        clipped = em.call_of(em.refer(limit), clipped, bound)
    return clipped


def _as_operand(em: GeneratorInliner, node: Node) -> Node:
    return em.value(node) if type(em.value_of(node)) in (int, float) else _call(numeric.as_array, em, node)


@macro_for(np.round)
@macro_for(np.around)
def _round(em: GeneratorInliner, a: Node, decimals: Node | None = None) -> Node:
    return _call(exact_math.round_as_numpy, em, _as_operand(em, a), decimals or em.code("0"))


@macro_for(np.dot)
@macro_for(np.matmul)
def dot(em: GeneratorInliner, a: Node, b: Node) -> Node:
    return _call(numeric.dot, em, a, b)


@macro_for(np.inner)
def _inner(em: GeneratorInliner, a: Node, b: Node, /) -> Node:
    return _call(numeric.inner, em, a, b)


@macro_for(np.concatenate, np.concatenate)
@macro_for(np.hstack, np.hstack)
@macro_for(np.vstack, np.vstack)
@macro_for(np.stack, np.stack)
def _joined(function: Any, em: GeneratorInliner, arrays: Node, /, *others: Node, **kwargs: Node) -> Node | None:
    """Pass the arrays in a tuple, since numba takes no list of them."""
    if not isinstance(arrays, ast.List | ast.Tuple) or has_star(arrays.elts):
        return None
    parts = [em.hold(_call(numeric.as_array, em, part)) for part in arrays.elts]
    return _call_numpy(function, em, em.tuple_of([*parts]), others, kwargs)


def _call_numpy(function: Any, em: GeneratorInliner, first: Node, others: Any, kwargs: dict[str, Node]) -> Node:
    return em.value(em.call_of(em.refer(function), first, *others, **kwargs))


@macro_for(statistics.mean)
def _mean(em: GeneratorInliner, data: Node) -> Node:
    generator = em.generator(data)
    return _float_mean(em, em.collect(lambda: em.code("averaged(item)", averaged=numeric.averaged, item=generator())))


@macro_for(statistics.fmean)
def _float_mean(em: GeneratorInliner, data: Node) -> Node:
    return em.code("exact_sum(items) / len(items)", exact_sum=numeric.exact_sum, items=em.listed(data))


@macro_for(math.fsum)
def _exact_sum(em: GeneratorInliner, items: Node, /) -> Node:
    return em.code("exact_sum(items)", exact_sum=numeric.exact_sum, items=em.listed(items))


@macro_for(statistics.median)
def _median(em: GeneratorInliner, data: Node) -> Node:
    return _call(numeric.median, em, em.listed(data))


@macro_for(bisect.bisect_left, "False")
@macro_for(bisect.bisect_right, "True")
def _bisect(to_the_right: str, em: GeneratorInliner, a: Node, x: Node) -> Node:
    return _call(numeric.bisected, em, em.items(a), x, em.code(to_the_right))


@macro_for(np.array)
def _array(em: GeneratorInliner, object: Node, dtype: Node | None = None) -> Node:
    return _call(numeric.array, em, object, dtype or em.code("None"))


@macro_for(np.fromiter)
def _from_iter(em: GeneratorInliner, iter: Node, dtype: Node) -> Node:
    return _array(em, em.listed(iter), dtype)


def _on_array(function: Any, em: GeneratorInliner, first: Node, /, *others: Node, **kwargs: Node) -> Node:
    """Convert the first argument to an array, since most of numba's numpy functions take no list."""
    if function in numeric.ALONG and [*kwargs] == ["axis"] and not others:
        return _call(numeric.ALONG[function], em, _call(numeric.as_array, em, first), kwargs["axis"])
    return _call_numpy(function, em, em.hold(_call(numeric.as_array, em, first)), others, kwargs)


def _along(function: Any, em: GeneratorInliner, table: Node, /, axis: Node) -> Node:
    return _call(numeric.ALONG[function], em, table, axis)


for _function in (np.asarray, *(getattr(np, name) for name in _TAKE_A_LIST.split())):
    macro_for(_function, _function)(_on_array)
METHOD_MACROS |= {function.__name__: partial(_along, function) for function in numeric.ALONG}
METHOD_MACROS |= {
    "dot": dot,
    "clip": clip,
    "round": _round,
    "tolist": lambda em, array: _call(numeric.to_list, em, array),
}
