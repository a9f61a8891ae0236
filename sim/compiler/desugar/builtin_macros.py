"""The macros that expand calls of Python's built-ins and standard library. `calls` looks them up in `MACROS`.

A macro takes the emitter, `em`, and then the nodes of the arguments, under the signature of the function that it
replaces. It returns the expression for the result. If it returns None, it has emitted nothing, and the call is left to
numba.
"""

import ast
import collections
import functools
import heapq
import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from numba.core.utils import BINOPS_TO_OPERATORS

from bluffsim.sim.compiler.checks import exact_math
from bluffsim.sim.compiler.desugar.generators import GeneratorInliner, InlineGenerator
from bluffsim.sim.compiler.desugar.runtime import polyfills
from bluffsim.sim.compiler.desugar.runtime.sorting import sort_by

Node = ast.expr
Macro = Callable[..., Node | None]
R = TypeVar("R", bound=Macro)

MACROS: dict[Any, Macro] = {}
METHOD_MACROS: dict[str, Macro] = {}  # which take the object first


def macro_for(function: Any, *bound: Any) -> Callable[[R], R]:
    """Return a decorator that registers a macro for `function`. `bound` are passed to it before the emitter."""

    def register(macro: R) -> R:
        MACROS[function] = functools.partial(macro, *bound)
        return macro

    return register


@macro_for(list)
def _list(em: GeneratorInliner, items: Node, /) -> Node | None:
    return em.collect(em.generator(items))  # numba's own `list` is a call that LLVM leaves out of line


@macro_for(tuple)
def _tuple(em: GeneratorInliner, items: Node, /) -> Node | None:
    return em.code(
        "frozen(items)", frozen=polyfills.frozen, items=em.listed(items) if em.is_lazy(items) else em.value(items)
    )


@macro_for(set)
@macro_for(frozenset)
def _set(em: GeneratorInliner, items: Node, /) -> Node:
    return em.code("set(items)", items=em.listed(items) if em.is_lazy(items) else em.items(items))


@macro_for(dict)
def _dict(em: GeneratorInliner, items: Node | None = None, /) -> Node:
    if items is None:
        return em.code("{}")
    is_an_iterator = isinstance(items, ast.Call) and any(em.value_of(items.func) is cls for cls in (zip, enumerate))
    if not is_an_iterator and not em.is_lazy(items):
        items = em.hold(em.code("pairs_of(items)", pairs_of=polyfills.pairs_of, items=em.items(items)))
    return as_dict(em, em.generator(items))


def as_dict(em: GeneratorInliner, pairs: InlineGenerator) -> Node:
    table = em.variable(em.code("{}"))
    with em.for_each(pairs) as pair:
        em.emit("if len(pair) != 2: raise ValueError\ntable[pair[0]] = pair[1]", table=table, pair=pair)
    return table


@macro_for(zip, zip)
@macro_for(enumerate, enumerate)
def _zip_or_enumerate(
    function: Any, em: GeneratorInliner, *parts: Node, strict: Node | None = None, start: Node | None = None
) -> Node:
    sequences = [em.hold(em.items(part)) for part in (*parts, *([start] if start else []))]
    if strict:
        with em.block(em.branch(em.truth(strict)).body):
            for other in sequences[1:]:
                em.emit("if len(first) != len(other): raise ValueError", first=sequences[0], other=other)
    return em.call_of(em.refer(function), *sequences)


@macro_for(sum, "+", "0")
@macro_for(math.prod, "*", "1")
def _total(sign: str, identity: str, em: GeneratorInliner, items: Node, /, start: Node | None = None) -> Node | None:
    if sign == "+" and not em.is_lazy(items) and not start:
        return em.code("sum(items)", items=em.items(items))
    generator, total = em.generator(items), em.variable(em.value(start) if start else em.code(identity))
    if sign == "+" and exact_math.COMPENSATES:
        names = {"total": total, "lost": em.variable(em.code("0"))}
        with em.for_each(generator) as item:
            em.emit("total, lost = add(total, lost, item)", **names, add=exact_math.add_exactly, item=item)
        return em.code("settled(total, lost)", **names, settled=exact_math.settled)
    with em.for_each(generator) as item:
        em.emit(f"total = total {sign} item", total=total, item=item)
    return total


@macro_for(any, True)
@macro_for(all, False)
def _any_or_all(wanted: bool, em: GeneratorInliner, items: Node, /) -> Node | None:
    if not em.is_lazy(items) and not em.constants.unrolls:
        return None
    generator, answer = em.generator(items), em.variable(em.code(f"{not wanted}"))
    with em.for_each(generator) as item:
        em.emit(f"if {'' if wanted else 'not'} item: answer = {wanted}; break", item=item, answer=answer)
    return answer


@macro_for(next)
def _next(em: GeneratorInliner, items: Node, default: Node | None = None, /) -> Node | None:
    if not em.is_lazy(items) and not default:
        return None
    generator, first = em.generator(items), em.new()
    fallback = default and em.hold(em.value(default))
    with em.for_each(generator) as item:
        em.emit("first = item; break", first=first, item=item)
        outermost = em.loops[0]
    with em.block(outermost.orelse):
        em.emit("first = fallback" if default else "raise ValueError", first=first, fallback=fallback)
    return first


@macro_for(min, "<")
@macro_for(max, ">")
def _min_or_max(
    sign: str, em: GeneratorInliner, items: Node, /, *others: Node, key: Node | None = None, default: Node | None = None
) -> Node | None:
    """Expand `min` or `max`. Of several items that tie, the first wins, as in Python."""
    if others:
        if key is None and not any(isinstance(argument, ast.Tuple) for argument in (items, *others)):
            return None
        items = em.tuple_of([items, *others])
    elif not (key or default or em.is_lazy(items)):
        return em.code("best(items)", best=max if sign == ">" else min, items=em.items(items))
    generator, key_of = em.generator(items), em.function(key)
    fallback = default and em.hold(em.value(default))
    names = {"found": em.variable(em.code("False")), "best": em.new(), "best_score": em.new()}
    with em.for_each(generator) as item:
        score = em.hold(key_of(item))
        take = "best = item; best_score = score"
        em.emit(
            f"if not found: found = True; {take}\nelif score {sign} best_score: {take}", **names, item=item, score=score
        )
    if fallback:
        return em.variable(em.code("best if found else fallback", **names, fallback=fallback))
    em.emit("if not found: raise ValueError", **names)
    return names["best"]


@macro_for(sorted)
def _sorted(em: GeneratorInliner, items: Node, /, *, key: Node | None = None, reverse: Node | None = None) -> Node:
    source = em.generator(items) if em.is_lazy(items) else em.hold(em.items(items))
    key_of, backwards = em.function(key), _backwards(em, reverse)
    result = em.collect(source) if callable(source) else source
    if key is None:
        return em.code("in_order(items, backwards)", in_order=polyfills.in_order, items=result, backwards=backwards)
    result = em.variable(em.code("listed(items)", listed=polyfills.listed, items=result))
    _sort(em, result, key_of, backwards)
    return result


def sort_in_place(
    em: GeneratorInliner, items: Node, /, *, key: Node | None = None, reverse: Node | None = None
) -> Node | None:
    if not (key or reverse):  # it may be an array, and without a key a stable sort is not needed
        return None
    _sort(em, em.hold(em.value(items)), em.function(key), _backwards(em, reverse))
    return em.code("None")


def _backwards(em: GeneratorInliner, reverse: Node | None) -> Node:
    return em.hold(em.code("bool(reverse)", reverse=em.value(reverse)) if reverse else em.code("False"))


def _sort(em: GeneratorInliner, items: Node, key_of: Callable[..., Node], backwards: Node) -> None:
    generator = em.generator(items)
    keys = em.collect(lambda: key_of(generator()))
    em.emit("sort_by(items, keys, backwards)", sort_by=sort_by, items=items, keys=keys, backwards=backwards)


@macro_for(heapq.nlargest, "True")
@macro_for(heapq.nsmallest, "False")
def _top_n(reverse: str, em: GeneratorInliner, n: Node, iterable: Node, key: Node | None = None) -> Node:
    count = em.hold(em.value(n))
    return em.code(
        "items[: max(count, 0)]", items=_sorted(em, iterable, key=key, reverse=em.code(reverse)), count=count
    )


@macro_for(functools.reduce)
def _reduce(em: GeneratorInliner, function: Node, items: Node, initial: Node | None = None, /) -> Node:
    combine, generator = em.function(function), em.generator(items)
    result, begun = em.variable(em.value(initial)) if initial else em.new(), em.variable(em.code(f"{bool(initial)}"))
    with em.for_each(generator) as item:
        if not initial:
            em.emit("if not begun: begun = True; result = item; continue", begun=begun, result=result, item=item)
        em.emit("result = combined", result=result, combined=combine(result, item))
    em.emit("if not begun: raise ValueError", begun=begun)
    return result


@macro_for(collections.Counter)
def _counter(em: GeneratorInliner, items: Node | None = None, /) -> Node:
    """Expand `Counter`. One that starts empty has integer keys, since nothing shows their type."""
    if not items:
        return em.code("no_counts()", no_counts=polyfills.no_counts)
    source = em.listed(items) if em.is_lazy(items) else em.items(items)
    return em.code("counted(items)", counted=polyfills.counted, items=source)


@macro_for(collections.defaultdict)
def _default_dict(em: GeneratorInliner, make: Node, /) -> Node:
    makers = {int: polyfills.no_totals, float: vars(polyfills.no_totals)["with_floats"], list: polyfills.no_lists}
    if maker := next((makers[cls] for cls in makers if cls is em.value_of(make)), None):
        return em.code("make()", make=maker)
    return em.refuse("a compiled defaultdict holds int, float or list: write a dict that starts with all its keys")


def _operator(sign: str, em: GeneratorInliner, first: Node, second: Node, /) -> Node:
    return em.value(em.code(f"first {sign} second", first=first, second=second))


for _sign, _function in BINOPS_TO_OPERATORS.items():  # so that `operator.add` is checked as `+` is
    if _function is not operator.contains:
        macro_for(_function, _sign)(_operator)


@macro_for(operator.neg)
def _negative(em: GeneratorInliner, number: Node, /) -> Node:
    return em.code("-number", number=em.value(number))


def extend(em: GeneratorInliner, items: Node, more: Node, /) -> Node | None:
    if not em.is_lazy(more):
        return None
    items = em.hold(em.value(items))
    with em.for_each(em.generator(more)) as item:
        em.emit("items.append(item)", items=items, item=item)
    return em.code("None")


METHOD_MACROS |= {"sort": sort_in_place, "extend": extend}
