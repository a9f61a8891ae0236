"""The compiled forms of constant lists, sets and dicts, and of `Counter` and `defaultdict`.

`constants` and `polyfills` create them. numba compiles the methods of the classes here, which never run as Python.
"""

import inspect
from functools import wraps
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import RefType, impl_ret_borrowed, iternext_impl, lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer
from numba.extending import models, overload_method, register_model

from bluffsim.sim.compiler.desugar.runtime.class_types import OPERATORS, ClassInfo, Instance, constructor, read_field
from bluffsim.sim.compiler.desugar.runtime.overloads import STRICT_OPTIONS, polyfill, polyfill_by_type
from bluffsim.sim.compiler.desugar.runtime.sorting import sort_by
from bluffsim.sim.compiler.jit import call_inlined, llvm_intrinsic

FEW_KEYS = 8  # which are quicker to try one by one than to bisect


class Collection(Instance, types.IterableType):  # type: ignore[misc]
    """The numba type of these containers. Each has `len`, and a loop over it reads `nth(0)`, `nth(1)` and so on."""

    @property
    def iterator_type(self) -> Any:
        return _Iterator(self, _item_type(self))


def _item_type(typ: Any) -> Any:
    if not isinstance(typ, Collection):  # a list, or the address of some constants
        return typ.dtype
    items = map(_item_type, typ.members.values())
    return types.BaseTuple.from_types(list(items)) if typ.class_info is PAIRS else next(items)


@llvm_intrinsic
def _read(_: Any, first: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.unpack_value(builder, first.dtype, builder.gep(args[0], [args[1]]))

    return first.dtype(first, types.int64), generate


class _Items:
    first: Any
    size: int

    def nth(self, position: int) -> Any:
        return _read(self.first, position)

    def __len__(self) -> int:
        return self.size

    def __contains__(self, item: Any) -> Any:
        return _position_of(self, item) >= 0


class ConstSet(_Items):
    """A constant set."""


class ConstList(_Items):
    """A constant list or tuple. Unlike numba's tuples, those of all lengths have one type."""

    def __getitem__(self, index: Any) -> Any:
        return _item_or_slice(self, index)

    def index(self, item: Any) -> Any:
        position = _position_of(self, item)
        if position < 0:
            raise ValueError
        return position

    def count(self, item: Any) -> int:
        total = 0
        for position in range(len(self)):
            total += self.nth(position) == item
        return total


class LongTuple(ConstList):
    """A read-only view of the list `first`: a tuple whose length is unknown at compile time, or a counter's keys."""

    def nth(self, position: int) -> Any:
        return self.first[position]

    def __len__(self) -> int:
        return len(self.first)


class _Mapping:
    all_keys: Any
    all_values: Any
    find: Any

    def nth(self, position: int) -> Any:
        return self.all_keys[position]

    def __len__(self) -> int:
        return len(self.all_keys)

    def __contains__(self, key: Any) -> Any:
        return self.find(key) >= 0

    def get(self, key: Any, default: Any = None) -> Any:
        position = self.find(key)
        return self.all_values[position] if position >= 0 else default

    def keys(self) -> Any:
        return self.all_keys

    def values(self) -> Any:
        return self.all_values

    def items(self) -> Any:
        return _pairs((self.all_keys, self.all_values))


class ConstDict(_Mapping):
    """A constant dict. If its values have several types, each string key is also a field with its own type."""

    order: Any  # the positions of the keys in sorted order, or None if their type has no order

    def find(self, key: Any) -> Any:
        return _search(self.all_keys, self.order, key)

    def __getitem__(self, key: Any) -> Any:
        position = self.find(key)
        if position < 0:
            raise KeyError
        return self.all_values[position]


class _Counts(_Mapping):
    def find(self, key: Any) -> Any:
        return _position_of(self.all_keys, key)

    def keys(self) -> Any:
        return long_tuple((self.all_keys,))

    def values(self) -> Any:
        return long_tuple((self.all_values,))

    def __setitem__(self, key: Any, count: Any) -> None:
        if key != key:  # Python finds not-a-number again if it is the same object
            raise ValueError
        position = self.find(key)
        if position >= 0:
            self.all_values[position] = _as_item_of(self.all_values, count)
        else:
            self.all_keys.append(_as_item_of(self.all_keys, key))
            self.all_values.append(_as_item_of(self.all_values, count))


class Counter(_Counts):
    def __getitem__(self, key: Any) -> Any:
        return self.get(key, 0)

    def total(self) -> Any:
        return sum(self.all_values)

    def most_common(self, n: int = 2**62) -> Any:
        pairs = list(self.items())
        sort_by(pairs, list(self.all_values), True)
        return pairs[: max(n, 0)]


class DefaultDict(_Counts):
    """A `defaultdict` of integers, floats or lists of integers."""

    def __getitem__(self, key: Any) -> Any:
        if key not in self:
            self[key] = _new_item_of(self.all_values)
        return self.all_values[self.find(key)]


class Pairs:
    all_keys: Any
    all_values: Any

    def nth(self, position: int) -> Any:
        return self.all_keys[position], self.all_values[position]

    def __len__(self) -> int:
        return len(self.all_keys)


@polyfill_by_type
def _as_item_of(items: Any, item: Any) -> Any:
    """Return `item` as the list's item type. Raise if that would drop a fraction."""

    def to_integer(items: Any, item: Any) -> int:
        if int(item) != item:
            raise ValueError
        return int(item)

    if isinstance(items.dtype, types.Integer) and isinstance(item, types.Float):
        return to_integer
    fits = cpu_target.typing_context.unify_pairs(items.dtype, item) == items.dtype
    return (lambda items, item: item) if fits else None


@polyfill_by_type
def _new_item_of(items: Any) -> Any:
    return (lambda items: [0][:0]) if isinstance(items.dtype, types.List) else lambda items: 0


@polyfill_by_type
def _nth(items: Any, position: Any) -> Any:
    return (
        (lambda items, position: items.nth(position))
        if isinstance(items, Collection)
        else lambda items, position: items[position]
    )


@polyfill
def _position_of(items: Any, wanted: Any) -> int:
    for position in range(len(items)):
        if _nth(items, position) == wanted:
            return position
    return -1


@polyfill_by_type
def _search(keys: Any, order: Any, key: Any) -> Any:
    """Return the position of `key` in `keys`, or -1. `order` lists the positions in sorted order, or is None."""

    def bisect(keys: Any, order: Any, key: Any) -> Any:
        if len(keys) <= FEW_KEYS:
            return _position_of(keys, key)
        low, high = 0, len(keys) - 1
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if keys.nth(order.nth(middle)) < key else (low, middle)
        return order.nth(low) if keys.nth(order.nth(low)) == key else -1

    in_order = order != types.none and not isinstance(key, types.Optional)
    return bisect if in_order else lambda keys, order, key: _position_of(keys, key)


@polyfill_by_type
def _item_or_slice(row: Any, index: Any) -> Any:
    def item(row: Any, index: Any) -> Any:
        if index < -len(row) or index >= len(row):
            raise IndexError
        return row.nth(index if index >= 0 else index + len(row))

    return (lambda row, index: list(row)[index]) if isinstance(index, types.SliceType) else item


def _always(method: Any) -> Any:
    """Return an overload that always picks `method`. A `partial` fails: numba reads its source to report errors."""
    return wraps(method)(lambda *arg_types, **kwargs: method)


def _container_info(cls: type) -> ClassInfo:
    """Register the methods of a container class with numba, and return its `ClassInfo`."""
    class_info = ClassInfo(cls, "", Collection)
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        choose = _always(method)
        if name in OPERATORS:
            class_info.operators[name] = choose
        else:
            overload_method(class_info.type_classes[0], name, strict=False, jit_options=STRICT_OPTIONS)(choose)
    return class_info


CONST_SET, CONST_LIST, CONST_DICT, COUNTER, DEFAULT_DICT, PAIRS = map(
    _container_info, (ConstSet, ConstList, ConstDict, Counter, DefaultDict, Pairs)
)
long_tuple = constructor(LONG_TUPLE := _container_info(LongTuple), ["first"])
_pairs, counter, default_dict = (
    constructor(info, ["all_keys", "all_values"]) for info in (PAIRS, COUNTER, DEFAULT_DICT)
)


@infer
class _ByName(AbstractTemplate):  # type: ignore[misc]
    """Types an item by its literal key, so `settings["cards"]` is an integer though `settings["nerve"]` is a float."""

    key = "static_getitem"

    def generic(self, args: Any, kwargs: Any) -> Any:
        typ, key = args
        is_field = isinstance(typ, Collection) and isinstance(key, str) and repr(key) in typ.members
        return typ.members[repr(key)](typ, types.literal(key)) if is_field else None


@lower_builtin("static_getitem", Collection, types.StringLiteral)  # type: ignore[untyped-decorator]
def _read_by_name(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if repr(args[1]) not in signature.args[0].members:
        raise NotImplementedError  # numba then tries `__getitem__`
    return read_field(context, builder, signature.args[0], args[0], repr(args[1]))


class _Iterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, over: Any, item: Any) -> None:
        self.over = over
        super().__init__(f"iter({over})", item)

    @property
    def key(self) -> object:
        return self.over  # the name is the same for integers and for the members of any `IntEnum`


@register_model(_Iterator)  # type: ignore[untyped-decorator]
def _iterator_model(manager: Any, typ: Any) -> Any:
    fields = [("over", typ.over), ("size", types.int64), ("position", types.EphemeralPointer(types.int64))]
    return models.StructModel(manager, typ, fields)


def _size(context: Any, builder: Any, typ: Any, collection: Any) -> Any:
    return context.compile_internal(builder, lambda over: len(over), types.int64(typ), [collection])


@lower_builtin("getiter", Collection)  # type: ignore[untyped-decorator]
def _start_loop(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if signature.args[0].class_info is CONST_SET and not isinstance(signature.return_type.yield_type, types.Integer):
        raise TypingError("only a set of whole numbers has the same order in every run: make this one a tuple")
    loop = context.make_helper(builder, signature.return_type)
    loop.over, loop.position = args[0], cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    loop.size = _size(context, builder, signature.args[0], args[0])
    return impl_ret_borrowed(context, builder, signature.return_type, loop._getvalue())


@lower_builtin("iternext", _Iterator)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.NEW)  # type: ignore[untyped-decorator]
def _continue_loop(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    (typ,) = signature.args
    loop = context.make_helper(builder, typ, value=args[0])
    position = builder.load(loop.position)
    with builder.if_then(builder.icmp_signed("!=", _size(context, builder, typ.over, loop.over), loop.size), False):
        context.call_conv.return_user_exc(builder, RuntimeError)  # as Python does when a dict grows during a loop
    result.set_valid(more := builder.icmp_signed("<", position, loop.size))
    with builder.if_then(more):
        nth = typ.yield_type(typ.over, types.int64)
        result.yield_(
            call_inlined(context, builder, lambda over, position: over.nth(position), nth, [loop.over, position])
        )
        builder.store(builder.add(position, position.type(1)), loop.position)
