"""How each function of Python's or numpy's is written out. A recipe takes its arguments' nodes as the function would.

One that gives None has written nothing, and leaves the call to numba.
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
from bluffsim.sim.compiler.desugar.generators import GeneratorInliner, Stream
from bluffsim.sim.compiler.desugar.runtime import polyfills
from bluffsim.sim.compiler.desugar.runtime.sorting import sort_by
from bluffsim.sim.compiler.inspection.objects import is_mapping

Node = ast.expr
Macro = Callable[..., Node | None]
R = TypeVar("R", bound=Macro)

MACROS: dict[Any, Macro] = {}
METHOD_MACROS: dict[str, Macro] = {}  # which take the object first


def macro_for(function: Any, *first: Any) -> Callable[[R], R]:
    """`first` tell a recipe which of several functions it is for."""

    def keep(macro: R) -> R:
        MACROS[function] = functools.partial(macro, *first)
        return macro

    return keep


@macro_for(list)
def _list(w: GeneratorInliner, items: Node, /) -> Node | None:
    if w.is_set(items):
        return w.collect(w.stream(items))
    return w.listed(items) if w.is_lazy(items) else w.code("list(items)", items=w.items(items))


@macro_for(tuple)
def _tuple(w: GeneratorInliner, items: Node, /) -> Node | None:
    return w.code(
        "frozen(items)", frozen=polyfills.frozen, items=w.listed(items) if w.is_lazy(items) else w.value(items)
    )


@macro_for(set)
@macro_for(frozenset)
def _set(w: GeneratorInliner, items: Node, /) -> Node:
    return w.code("set(items)", items=w.listed(items) if w.is_lazy(items) else w.items(items))


@macro_for(dict)
def _dict(w: GeneratorInliner, items: Node, /) -> Node | None:
    if is_mapping(w.value_of(items)):  # a copy, which may be changed
        return as_dict(w, w.stream(w.code("table.items()", table=items)))
    is_zip = isinstance(items, ast.Call) and w.value_of(items.func) is zip
    return as_dict(w, w.stream(items)) if w.is_lazy(items) or is_zip else None


def as_dict(w: GeneratorInliner, pairs: Stream) -> Node:
    found = w.variable(w.code("{}"))
    with w.each(pairs) as pair:
        w.emit("found[pair[0]] = pair[1]", found=found, pair=pair)
    return found


@macro_for(zip, zip)
@macro_for(enumerate, enumerate)
def _side_by_side(
    function: Any, w: GeneratorInliner, *parts: Node, strict: Node | None = None, start: Node | None = None
) -> Node:
    given = [w.hold(w.items(part)) for part in (*parts, *([start] if start else []))]
    if strict:
        with w.block(w.branch(w.truth(strict)).body):
            for other in given[1:]:
                w.emit("if len(first) != len(other): raise ValueError", first=given[0], other=other)
    return w.call_of(w.refer(function), *given)


@macro_for(sum, "+", "0")
@macro_for(math.prod, "*", "1")
def _total(sign: str, none: str, w: GeneratorInliner, items: Node, /, start: Node | None = None) -> Node | None:
    if sign == "+" and not w.is_lazy(items) and not start:
        return w.code("sum(items)", items=w.items(items))
    stream, total = w.stream(items), w.variable(w.value(start) if start else w.code(none))
    if sign == "+" and exact_math.COMPENSATES:
        names = {"total": total, "lost": w.variable(w.code("0"))}
        with w.each(stream) as item:
            w.emit("total, lost = add(total, lost, item)", **names, add=exact_math.add_exactly, item=item)
        return w.code("settled(total, lost)", **names, settled=exact_math.settled)
    with w.each(stream) as item:
        w.emit(f"total = total {sign} item", total=total, item=item)
    return total


@macro_for(any, True)
@macro_for(all, False)
def _search(wanted: bool, w: GeneratorInliner, items: Node, /) -> Node | None:
    if not w.is_lazy(items) and not w.constants.unrolls:
        return None
    stream, answer = w.stream(items), w.variable(w.code(f"{not wanted}"))
    with w.each(stream) as item:
        w.emit(f"if {'' if wanted else 'not'} item: answer = {wanted}; break", item=item, answer=answer)
    return answer


@macro_for(next)
def _next(w: GeneratorInliner, items: Node, default: Node | None = None, /) -> Node | None:
    if not w.is_lazy(items) and not default:
        return None
    stream, first = w.stream(items), w.new()
    fallback = default and w.hold(w.value(default))
    with w.each(stream) as item:
        w.emit("first = item; break", first=first, item=item)
        outermost = w.loops[0]
    with w.block(outermost.orelse):
        w.emit("first = fallback" if default else "raise ValueError", first=first, fallback=fallback)
    return first


@macro_for(min, "<")
@macro_for(max, ">")
def _best(
    sign: str, w: GeneratorInliner, items: Node, /, *others: Node, key: Node | None = None, default: Node | None = None
) -> Node | None:
    """Of several that tie, the first."""
    if others:
        if key is None and not any(isinstance(each, ast.Tuple) for each in (items, *others)):
            return None
        items = w.tuple_of([items, *others])
    elif not (key or default or w.is_lazy(items)):
        return w.code("best(items)", best=max if sign == ">" else min, items=w.items(items))
    stream, judge = w.stream(items), w.function(key)
    fallback = default and w.hold(w.value(default))
    names = {"found": w.variable(w.code("False")), "best": w.new(), "highest": w.new()}
    with w.each(stream) as item:
        worth = w.hold(judge(item))
        take = "best = item; highest = worth"
        w.emit(
            f"if not found: found = True; {take}\nelif worth {sign} highest: {take}", **names, item=item, worth=worth
        )
    if fallback:
        return w.variable(w.code("best if found else fallback", **names, fallback=fallback))
    w.emit("if not found: raise ValueError", **names)
    return names["best"]


@macro_for(sorted)
def _sorted(w: GeneratorInliner, items: Node, /, *, key: Node | None = None, reverse: Node | None = None) -> Node:
    source = w.stream(items) if w.is_lazy(items) else w.hold(w.items(items))
    judge, backwards = w.function(key), _backwards(w, reverse)
    found = w.collect(source) if callable(source) else source
    if key is None:
        return w.code("in_order(found, backwards)", in_order=polyfills.in_order, found=found, backwards=backwards)
    found = w.variable(w.code("listed(found)", listed=polyfills.listed, found=found))
    _sort(w, found, judge, backwards)
    return found


def sort_in_place(
    w: GeneratorInliner, items: Node, /, *, key: Node | None = None, reverse: Node | None = None
) -> Node | None:
    if not (key or reverse):  # it may be an array, and what is equal cannot be told apart
        return None
    _sort(w, w.hold(w.value(items)), w.function(key), _backwards(w, reverse))
    return w.code("None")


def _backwards(w: GeneratorInliner, reverse: Node | None) -> Node:
    return w.hold(w.code("bool(reverse)", reverse=w.value(reverse)) if reverse else w.code("False"))


def _sort(w: GeneratorInliner, items: Node, judge: Callable[..., Node], backwards: Node) -> None:
    each = w.stream(items)
    keys = w.collect(lambda: judge(each()))
    w.emit("sort_by(items, keys, backwards)", sort_by=sort_by, items=items, keys=keys, backwards=backwards)


@macro_for(heapq.nlargest, "True")
@macro_for(heapq.nsmallest, "False")
def _first_few(reverse: str, w: GeneratorInliner, n: Node, iterable: Node, key: Node | None = None) -> Node:
    count = w.hold(w.value(n))
    return w.code("items[: max(count, 0)]", items=_sorted(w, iterable, key=key, reverse=w.code(reverse)), count=count)


@macro_for(functools.reduce)
def _reduce(w: GeneratorInliner, function: Node, items: Node, initial: Node | None = None, /) -> Node:
    combine, stream = w.function(function), w.stream(items)
    result, begun = w.variable(w.value(initial)) if initial else w.new(), w.variable(w.code(f"{bool(initial)}"))
    with w.each(stream) as item:
        if not initial:
            w.emit("if not begun: begun = True; result = item; continue", begun=begun, result=result, item=item)
        w.emit("result = combined", result=result, combined=combine(result, item))
    w.emit("if not begun: raise ValueError", begun=begun)
    return result


@macro_for(collections.Counter)
def _counter(w: GeneratorInliner, items: Node | None = None, /) -> Node:
    """With no items to tell the type of its keys, they are whole numbers."""
    if not items:
        return w.code("no_counts()", no_counts=polyfills.no_counts)
    given = w.listed(items) if w.is_lazy(items) else w.items(items)
    return w.code("counted(given)", counted=polyfills.counted, given=given)


@macro_for(collections.defaultdict)
def _default_dict(w: GeneratorInliner, make: Node, /) -> Node:
    if w.value_of(make) not in (int, float):
        return w.refuse("a compiled defaultdict holds int or float: for lists, index a list of lists")
    return w.code(
        "make()", make=polyfills.no_totals if w.value_of(make) is int else vars(polyfills.no_totals)["with_floats"]
    )


def _operator(sign: str, w: GeneratorInliner, first: Node, second: Node, /) -> Node:
    return w.value(w.code(f"first {sign} second", first=first, second=second))


for _sign, _function in BINOPS_TO_OPERATORS.items():  # so that each gets the checks that its sign does
    if _function is not operator.contains:
        macro_for(_function, _sign)(_operator)


@macro_for(operator.neg)
def _negative(w: GeneratorInliner, number: Node, /) -> Node:
    return w.code("-number", number=w.value(number))


def extend(w: GeneratorInliner, items: Node, more: Node, /) -> Node | None:
    if not w.is_lazy(more):
        return None
    items = w.hold(w.value(items))
    with w.each(w.stream(more)) as item:
        w.emit("items.append(item)", items=items, item=item)
    return w.code("None")


METHOD_MACROS |= {"sort": sort_in_place, "extend": extend}
