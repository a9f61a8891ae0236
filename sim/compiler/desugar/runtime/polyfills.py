"""What rewritten code calls where numba lacks one of Python's or numpy's ways. None of it runs as Python."""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import impl_ret_borrowed

from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS
from bluffsim.sim.compiler.checks.operations import non_optional
from bluffsim.sim.compiler.checks.strict import SET_ORDER
from bluffsim.sim.compiler.desugar.runtime.class_types import HasFields, IntEnumMemberType, constructor
from bluffsim.sim.compiler.desugar.runtime.containers import (
    CONST_DICT,
    CONST_LIST,
    LONG_TUPLE,
    PAIRS,
    Collection,
    counter,
    default_dict,
    long_tuple,
)
from bluffsim.sim.compiler.desugar.runtime.overloads import polyfill, polyfill_by_type, register_overload
from bluffsim.sim.compiler.desugar.runtime.sorting import sort_by
from bluffsim.sim.compiler.jit import llvm_intrinsic

ALREADY_REFUSED = "this was refused as it was rewritten"
NUMBERS = (types.Number, types.Boolean)


@llvm_intrinsic
def refused(_: Any) -> Any:
    """In place of what cannot be compiled, so that numba goes on to find what else cannot."""
    raise TypingError(ALREADY_REFUSED)


def _cast(given: Any, wanted: Any, *others: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return impl_ret_borrowed(context, builder, wanted, context.cast(builder, args[0], given, wanted))

    return wanted(given, *others), generate


def _is_mixed(items: Any) -> bool:
    is_an_authors = isinstance(items, types.NamedTuple) and isinstance(items, HasFields)
    return (type(items) is types.Tuple or is_an_authors) and len(items) > 0


@llvm_intrinsic
def homogeneous(context: Any, items: Any) -> Any:
    """`(1, 0.5)` as floats: only a tuple of one type can be looped over, or take any index."""
    if not (_is_mixed(items) and (item := context.unify_types(*map(types.unliteral, items)))):
        return _cast(items, items)
    wanted = types.UniTuple(item, len(items))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = zip(cgutils.unpack_tuple(builder, args[0], len(items)), items, strict=True)
        made = context.make_tuple(builder, wanted, [context.cast(builder, *part, item) for part in parts])
        return impl_ret_borrowed(context, builder, wanted, made)

    return wanted(items), generate


@llvm_intrinsic
def plain(_: Any, given: Any) -> Any:
    """A member of an `IntEnum` as its number, since numba's numpy knows only its own types."""
    return _cast(given, types.int64 if isinstance(given, IntEnumMemberType) else given)


@llvm_intrinsic
def unwrap_optional(_: Any, maybe: Any) -> Any:
    """Not None. What starts as None has no such type until numba comes to its other values."""
    return None if maybe == types.none else _cast(maybe, non_optional(maybe))


@llvm_intrinsic
def value_or_default(_: Any, given: Any, default: Any) -> Any:
    """numba takes only plain values as defaults, so any other is replaced by `...`."""
    place = isinstance(given, types.EllipsisType | types.Omitted)
    kind = default if place else given
    return kind(given, default), lambda context, builder, _, args: impl_ret_borrowed(
        context, builder, kind, args[place]
    )


def listed(items: Any) -> list[Any]:
    """A set is taken too, in an order of its own."""
    found = []
    for item in homogeneous(items):
        found.append(item)
    return found


register_overload(listed, lambda items: listed, CHECKED_OPTIONS)


def in_order(items: Any, reverse: Any) -> list[Any]:
    found = listed(items)
    sort_by(found, found.copy(), reverse)
    return found


register_overload(in_order, lambda *kinds: in_order, CHECKED_OPTIONS)


@polyfill_by_type
def indexable(items: Any) -> Any:
    """What `reversed` takes, as something that has its items by their places."""
    by_key = isinstance(items, Collection) and items.class_info not in (CONST_LIST, LONG_TUPLE)
    in_turn = isinstance(items, types.RangeType | types.DictType | types.SimpleIterableType)
    return (lambda items: listed(items)) if by_key or in_turn else lambda items: items


@polyfill_by_type
def frozen(items: Any) -> Any:
    def of_any_length(items: Any) -> Any:
        found = listed(items)
        return long_tuple((found, len(found)))

    if isinstance(items, types.Set):
        raise TypingError(SET_ORDER)
    return (lambda items: items) if type(items) in (types.Tuple, types.UniTuple) else of_any_length


def dict_maker(keys: list[Any], only_read: bool) -> Callable[..., Any]:
    """For a dict that is written out with these keys. numba's is slow, and with values of several types does little."""
    named = all(type(key) is str for key in keys)
    lookup = constructor(CONST_DICT, ["all_keys", "all_values", "order", *(map(repr, keys) if named else ())])

    def changeable(keys: Any, values: Any) -> Any:
        found = {}
        for place, value in enumerate(values):
            found[keys[place]] = value
        return found

    def make(keys: Any, values: Any) -> Any:
        if not only_read and len({types.unliteral(kind) for kind in values}) == 1:
            return changeable
        if named:
            return lambda keys, values: lookup((keys, homogeneous(values), None) + values)  # noqa: RUF005
        return lambda keys, values: lookup((keys, homogeneous(values), None))

    return polyfill_by_type(make)


def _of_wholes_or_floats(make: Callable[[Any], Callable[..., Any]]) -> Callable[..., Any]:
    """What makes counts that start as whole numbers. If one is given a fraction, `repairs` takes `with_floats`."""
    wholes, floats = make(0), make(0.0)
    floats.__qualname__ += "_with_floats"  # its symbol
    vars(wholes)["with_floats"] = polyfill(floats)
    return polyfill(wholes)


def _counter(zero: Any) -> Callable[..., Any]:
    def counted(items: Any) -> Any:
        found = listed(_in_turn(items))
        counts = counter((found[:0], [zero][:0]))
        for item in found:
            counts[item] += 1
        return counts

    return counted


@polyfill_by_type
def _in_turn(items: Any) -> Any:
    return None if _is_hashed(items) else lambda items: items


counted = _of_wholes_or_floats(_counter)
no_counts = _of_wholes_or_floats(lambda zero: lambda: counter(([0][:0], [zero][:0])))
no_totals = _of_wholes_or_floats(lambda zero: lambda: default_dict(([0][:0], [zero][:0])))


def _is_hashed(items: Any) -> bool:
    by_key = isinstance(items, Collection) and items.class_info not in (CONST_LIST, LONG_TUPLE, PAIRS)
    return by_key or isinstance(items, types.Set | types.DictType)


@polyfill_by_type
def set_order(items: Any) -> Any:
    """The items of `set(items)`, in the order of CPython's hash table. For whole numbers, that never varies."""

    def ordered(given: Any) -> list[int]:
        items = listed(given)
        table, filled = [-1] * 8, 0  # the place of an item in each slot
        for place in range(len(items)):
            filled += _put(table, items, place)
            if filled * 5 >= (len(table) - 1) * 3:
                old, size = table, 8
                while size <= filled * (2 if filled > 50000 else 4):
                    size *= 2
                table = [-1] * size
                for each in old:
                    if each >= 0:
                        _put(table, items, each)
        return [items[taken] for taken in table if taken >= 0]

    is_whole = isinstance(items, types.IterableType) and isinstance(items.iterator_type.yield_type, types.Integer)
    return ordered if is_whole and not _is_hashed(items) else lambda items: set(items)


@polyfill
def _put(table: list[int], items: list[int], place: int) -> bool:
    """Whether the item is new."""
    item, mask = items[place], len(table) - 1
    perturb = hash(item + 0)
    start = perturb & mask
    while True:
        for slot in range(start, start + 10 if start + 9 <= mask else start + 1):
            if table[slot] < 0:
                table[slot] = place
                return True
            if items[table[slot]] == item:
                return False
        perturb = perturb >> 5 & 2**59 - 1  # as if it had no sign
        start = (start * 5 + 1 + perturb) & mask


@polyfill
def combinations(items: list[Any], size: int) -> list[Any]:
    if size < 0:
        raise ValueError
    places, found, moving = list(range(size)), [], 0 if size <= len(items) else -1
    while moving >= 0:
        found.append(frozen([items[place] for place in places]))
        moving = size - 1
        while moving >= 0 and places[moving] == len(items) - size + moving:
            moving -= 1
        if moving >= 0:
            places[moving:] = list(range(places[moving] + 1, places[moving] + 1 + size - moving))
    return found


def _mixed_item(items: Any, index: Any) -> Any:
    numbers = _is_mixed(items) and all(isinstance(kind, NUMBERS) for kind in items)
    return (lambda items, index: homogeneous(items)[index]) if numbers and isinstance(index, types.Integer) else None


def _slice(items: Any, index: Any) -> Any:
    """Of `view.opponents`, say, which is a tuple in plain Python, and so has no fields to show."""
    cls = getattr(items, "python_class", None)
    is_tuple = cls and not hasattr(cls, "_slice") and all(name[0] == "_" for name in cls.__annotations__)
    return (lambda items, index: listed(items)[index]) if is_tuple and isinstance(index, types.SliceType) else None


def _maybe_item(items: Any, index: Any) -> Any:
    is_a_place = isinstance(items, types.Array) and isinstance(index, types.Optional)
    return (lambda items, index: items[unwrap_optional(index)]) if is_a_place else None


def _float(given: Any) -> Any:
    if isinstance(given, types.Array):
        return (lambda given: given.item() + 0.0) if given.ndim == 0 else None
    is_unknown_to_numba = isinstance(given, types.Boolean | types.Optional | IntEnumMemberType)
    return (lambda given: unwrap_optional(given) + 0.0) if is_unknown_to_numba else None


for _choose in (_mixed_item, _slice, _maybe_item):
    register_overload(operator.getitem, _choose)
register_overload(float, _float)
register_overload(
    bool, lambda kind: (lambda given: bool(unwrap_optional(given))) if isinstance(kind, types.Optional) else None
)
