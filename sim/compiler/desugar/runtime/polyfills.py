"""Polyfills for the parts of Python that numba lacks. Desugared code calls them, and they never run as Python."""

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
from bluffsim.sim.compiler.desugar.runtime import dicts  # noqa: F401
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
from bluffsim.sim.compiler.dict_type import Dict, Entries
from bluffsim.sim.compiler.jit import llvm_intrinsic

ALREADY_REFUSED = "this was refused as it was rewritten"
NUMBERS = (types.Number, types.Boolean)


@llvm_intrinsic
def refused(_: Any) -> Any:
    """Fail to compile. This replaces unsupported code, so that numba goes on and finds the other errors too."""
    raise TypingError(ALREADY_REFUSED)


def _cast(source: Any, target: Any, *others: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return impl_ret_borrowed(context, builder, target, context.cast(builder, args[0], source, target))

    return target(source, *others), generate


def _is_mixed(items: Any) -> bool:
    is_users_tuple = isinstance(items, types.NamedTuple) and isinstance(items, HasFields)
    return (type(items) is types.Tuple or is_users_tuple) and len(items) > 0


@llvm_intrinsic
def homogeneous(context: Any, items: Any) -> Any:
    """Convert `(1, 0.5)` to floats, since only a tuple of one type can be looped over or take a variable index."""
    if not (_is_mixed(items) and (item := context.unify_types(*map(types.unliteral, items)))):
        return _cast(items, items)
    target = types.UniTuple(item, len(items))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = zip(cgutils.unpack_tuple(builder, args[0], len(items)), items, strict=True)
        made = context.make_tuple(builder, target, [context.cast(builder, *part, item) for part in parts])
        return impl_ret_borrowed(context, builder, target, made)

    return target(items), generate


@llvm_intrinsic
def plain(_: Any, source: Any) -> Any:
    """Convert an `IntEnum`'s member to an integer, since numba's numpy functions know only its own types."""
    return _cast(source, types.int64 if isinstance(source, IntEnumMemberType) else source)


@llvm_intrinsic
def unwrap_optional(_: Any, maybe: Any) -> Any:
    """Return an optional value as its inner type. A variable that is only None so far is left to be typed later."""
    return None if maybe == types.none else _cast(maybe, non_optional(maybe))


@llvm_intrinsic
def value_or_default(_: Any, source: Any, default: Any) -> Any:
    """Return `default` if the argument is `...`, which replaces each default that is too complex for numba."""
    is_omitted = isinstance(source, types.EllipsisType | types.Omitted)
    typ = default if is_omitted else source
    return typ(source, default), lambda context, builder, _, args: impl_ret_borrowed(
        context, builder, typ, args[is_omitted]
    )


def listed(items: Any) -> list[Any]:
    """Return a new list of the items. A set is accepted too, and its order may differ from Python's."""
    result = []
    for item in homogeneous(items):
        result.append(item)
    return result


register_overload(listed, lambda items: listed, CHECKED_OPTIONS)


def in_order(items: Any, reverse: Any) -> list[Any]:
    """Implement `sorted` without a key."""
    result = listed(items)
    sort_by(result, result, reverse)
    return result


register_overload(in_order, lambda *arg_types: in_order, CHECKED_OPTIONS)


@polyfill_by_type
def indexable(items: Any) -> Any:
    """Return the argument of `reversed` as something that can be indexed by position."""
    by_key = isinstance(items, Collection) and items.class_info not in (CONST_LIST, LONG_TUPLE)
    is_iterable_only = isinstance(items, types.RangeType | Entries | types.SimpleIterableType)
    return (lambda items: listed(items)) if by_key or is_iterable_only else lambda items: items


@polyfill_by_type
def frozen(items: Any) -> Any:
    """Implement `tuple(items)`."""

    if isinstance(items, types.Set):
        raise TypingError(SET_ORDER)
    if type(items) in (types.Tuple, types.UniTuple):
        return lambda items: items
    return lambda items: long_tuple((listed(items),))


@polyfill_by_type
def pairs_of(source: Any) -> Any:
    """Return the pairs that `dict(source)` takes."""
    is_mapping = isinstance(source, Dict) or {"all_keys", "all_values"} <= getattr(source, "members", {}).keys()
    has_items = is_mapping and getattr(source, "class_info", None) is not PAIRS
    return (lambda source: source.items()) if has_items else lambda source: source


def dict_maker(keys: list[Any], only_read: bool) -> Callable[..., Any]:
    """Return a polyfill that builds a dict literal with these keys. One that is only read may mix its values' types."""
    has_string_keys = all(type(key) is str for key in keys)
    lookup = constructor(CONST_DICT, ["all_keys", "all_values", "order", *(map(repr, keys) if has_string_keys else ())])

    def changeable(keys: Any, values: Any) -> Any:
        table = {}
        for position, value in enumerate(values):
            table[keys[position]] = value
        return table

    def make(keys: Any, values: Any) -> Any:
        if not only_read and len({types.unliteral(typ) for typ in values}) == 1:
            return changeable
        if has_string_keys:
            return lambda keys, values: lookup((keys, homogeneous(values), None) + values)  # noqa: RUF005
        return lambda keys, values: lookup((keys, homogeneous(values), None))

    return polyfill_by_type(make)


def _with_float_variant(make: Callable[[Any], Callable[..., Any]]) -> Callable[..., Any]:
    """Return a polyfill that makes integer counts. `repairs` swaps in its `with_floats` if they need fractions."""
    integers, floats = make(0), make(0.0)
    floats.__qualname__ += "_with_floats"  # its symbol
    vars(integers)["with_floats"] = polyfill(floats)
    return polyfill(integers)


def _counter(zero: Any) -> Callable[..., Any]:
    def counted(items: Any) -> Any:
        result = listed(_ordered_only(items))
        counts = counter((result[:0], [zero][:0]))
        for item in result:
            counts[item] += 1
        return counts

    return counted


@polyfill_by_type
def _ordered_only(items: Any) -> Any:
    """Return `items`, but fail to compile for a set or a mapping."""
    return None if _is_hashed(items) else lambda items: items


counted = _with_float_variant(_counter)
no_counts = _with_float_variant(lambda zero: lambda: counter(([0][:0], [zero][:0])))
no_totals = _with_float_variant(lambda zero: lambda: default_dict(([0][:0], [zero][:0])))
no_lists = polyfill(lambda: default_dict(([0][:0], [[0]][:0])))


def _is_hashed(items: Any) -> bool:
    by_key = isinstance(items, Collection) and items.class_info not in (CONST_LIST, LONG_TUPLE, PAIRS)
    return by_key or isinstance(items, types.Set | Dict)


@polyfill_by_type
def set_order(items: Any) -> Any:
    """Return the items of `set(items)` in the order of CPython's hash table, which for integers never varies."""

    def ordered(source: Any) -> list[int]:
        items = listed(source)
        table, filled = [-1] * 8, 0  # each slot holds the position of an item
        for position in range(len(items)):
            filled += _put(table, items, position)
            if filled * 5 >= (len(table) - 1) * 3:
                old, size = table, 8
                while size <= filled * (2 if filled > 50000 else 4):
                    size *= 2
                table = [-1] * size
                for entry in old:
                    if entry >= 0:
                        _put(table, items, entry)
        return [items[taken] for taken in table if taken >= 0]

    has_integers = isinstance(items, types.IterableType) and isinstance(items.iterator_type.yield_type, types.Integer)
    return ordered if has_integers and not _is_hashed(items) else lambda items: set(items)


@polyfill
def _put(table: list[int], items: list[int], position: int) -> bool:
    """Insert `items[position]` in the hash table, probing as CPython does, and return whether it is new."""
    item, mask = items[position], len(table) - 1
    perturb = hash(item + 0)
    start = perturb & mask
    while True:
        for slot in range(start, start + 10 if start + 9 <= mask else start + 1):
            if table[slot] < 0:
                table[slot] = position
                return True
            if items[table[slot]] == item:
                return False
        perturb = perturb >> 5 & 2**59 - 1  # as if it had no sign
        start = (start * 5 + 1 + perturb) & mask


@polyfill
def combinations(items: list[Any], size: int) -> list[Any]:
    if size < 0:
        raise ValueError
    positions, result, moving = list(range(size)), [], 0 if size <= len(items) else -1
    while moving >= 0:
        result.append(frozen([items[position] for position in positions]))
        moving = size - 1
        while moving >= 0 and positions[moving] == len(items) - size + moving:
            moving -= 1
        if moving >= 0:
            positions[moving:] = list(range(positions[moving] + 1, positions[moving] + 1 + size - moving))
    return result


def _mixed_item(items: Any, index: Any) -> Any:
    numbers = _is_mixed(items) and all(isinstance(typ, NUMBERS) for typ in items)
    return (lambda items, index: homogeneous(items)[index]) if numbers and isinstance(index, types.Integer) else None


def _slice(items: Any, index: Any) -> Any:
    """Slice a value that is a tuple in plain Python and has no public fields, such as `view.opponents`."""
    cls = getattr(items, "python_class", None)
    is_tuple = cls and not hasattr(cls, "_slice") and all(name[0] == "_" for name in cls.__annotations__)
    return (lambda items, index: listed(items)[index]) if is_tuple and isinstance(index, types.SliceType) else None


def _maybe_item(items: Any, index: Any) -> Any:
    is_optional_index = isinstance(items, types.Array) and isinstance(index, types.Optional)
    return (lambda items, index: items[unwrap_optional(index)]) if is_optional_index else None


def _range_item(numbers: Any, index: Any) -> Any:
    def item(numbers: Any, index: Any) -> Any:
        if index < -len(numbers) or index >= len(numbers):
            raise IndexError
        return numbers.start + numbers.step * (index if index >= 0 else index + len(numbers))

    def part(numbers: Any, index: Any) -> Any:
        start, stop, step = index.indices(len(numbers))
        return range(numbers.start + numbers.step * start, numbers.start + numbers.step * stop, numbers.step * step)

    if not isinstance(numbers, types.RangeType):
        return None
    return item if isinstance(index, types.Integer) else part if isinstance(index, types.SliceType) else None


def _repeated(items: Any, times: Any) -> Any:
    is_a_flag = isinstance(items, types.List) and isinstance(times, types.Boolean)
    return (lambda items, times: items * int(times)) if is_a_flag else None


def _float(source: Any) -> Any:
    if isinstance(source, types.Array):
        return (lambda source: source.item() + 0.0) if source.ndim == 0 else None
    is_unknown_to_numba = isinstance(source, types.Boolean | types.Optional | IntEnumMemberType)
    return (lambda source: unwrap_optional(source) + 0.0) if is_unknown_to_numba else None


for _choose in (_mixed_item, _slice, _maybe_item, _range_item):
    register_overload(operator.getitem, _choose)
register_overload(operator.mul, _repeated)
register_overload(float, _float)
register_overload(
    bool, lambda typ: (lambda source: bool(unwrap_optional(source))) if isinstance(typ, types.Optional) else None
)
