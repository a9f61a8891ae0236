"""The numba type of a dict that a user's code makes, and how to build one and loop over it.

It is a list of keys and a list of values, in the order of insertion. Unlike numba's own dict it can hold lists, and for
the few items that a game keeps it is quicker to compile and to run. `desugar/runtime/dicts.py` has its methods.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, impl_ret_borrowed, iternext_impl, lower_builtin
from numba.cpython.listobj import ListInstance, build_list
from numba.extending import make_attribute_wrapper, models, register_model

_COUNT = types.List(types.int64)


class Entries(types.IterableType):  # type: ignore[misc]
    """A dict, or what its `keys`, `values` or `items` returns. All four share the same lists."""

    def __init__(self, key_type: Any, value_type: Any, part: str = "keys") -> None:
        # `removals` holds one number. A loop reads it to notice that a key has been replaced by another.
        self.lists = {"all_keys": types.List(key_type), "all_values": types.List(value_type), "removals": _COUNT}
        self.part = part
        super().__init__(f"{type(self).__name__}[{key_type}, {value_type}, {part}]")

    @property
    def key(self) -> object:
        return (*self.lists.values(), self.part)

    @property
    def yielded(self) -> list[str]:
        """The names of the lists from which a loop takes its items."""
        return ["all_keys", "all_values"] if self.part == "items" else [f"all_{self.part}"]

    @property
    def iterator_type(self) -> Any:
        items = [self.lists[name].dtype for name in self.yielded]
        return _Iterator(self, types.BaseTuple.from_types(items) if self.part == "items" else items[0])


class Dict(Entries):
    def __init__(self, key_type: Any, value_type: Any) -> None:
        self.key_type, self.value_type = types.unliteral(key_type), types.unliteral(value_type)
        super().__init__(self.key_type, self.value_type)


class DictView(Entries):
    pass


class _Iterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, over: Entries, item: Any) -> None:
        self.over = over
        super().__init__(f"iter({over})", item)

    @property
    def key(self) -> object:
        return self.over


for _cls in (Dict, DictView):
    register_model(_cls)(lambda manager, typ: models.StructModel(manager, typ, list(typ.lists.items())))
    for _name in ("all_keys", "all_values", "removals"):
        make_attribute_wrapper(_cls, _name, _name)


@register_model(_Iterator)  # type: ignore[untyped-decorator]
def _iterator_model(manager: Any, typ: Any) -> Any:
    fields = [("over", typ.over), ("changes", types.int64), ("position", types.EphemeralPointer(types.int64))]
    return models.StructModel(manager, typ, fields)


def build_empty(context: Any, builder: Any, typ: Dict) -> Any:
    """Emit the code for `{}`."""
    table = context.make_helper(builder, typ)
    for name, list_type in typ.lists.items():
        items = [context.get_constant(types.int64, 0)] if name == "removals" else []
        setattr(table, name, build_list(context, builder, list_type, items))
    return table._getvalue()


def _lists(context: Any, builder: Any, typ: Entries, value: Any) -> dict[str, Any]:
    table = context.make_helper(builder, typ, value=value)
    return {name: ListInstance(context, builder, typ.lists[name], getattr(table, name)) for name in typ.lists}


def _changes(builder: Any, lists: dict[str, Any]) -> Any:
    """Emit the count of insertions and removals so far."""
    size = lists["all_keys"].size
    removals = lists["removals"].getitem(size.type(0))
    return builder.add(size, builder.add(removals, removals))


@lower_builtin("getiter", Entries)  # type: ignore[untyped-decorator]
def _start_loop(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    loop = context.make_helper(builder, signature.return_type)
    loop.over, loop.position = args[0], cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    loop.changes = _changes(builder, _lists(context, builder, signature.args[0], args[0]))
    return impl_ret_borrowed(context, builder, signature.return_type, loop._getvalue())


@lower_builtin("iternext", _Iterator)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.BORROWED)  # type: ignore[untyped-decorator]
def _continue_loop(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    (typ,) = signature.args
    loop = context.make_helper(builder, typ, value=args[0])
    lists, position = _lists(context, builder, typ.over, loop.over), builder.load(loop.position)
    with builder.if_then(builder.icmp_signed("!=", _changes(builder, lists), loop.changes), likely=False):
        context.call_conv.return_user_exc(builder, RuntimeError)
    result.set_valid(more := builder.icmp_signed("<", position, lists["all_keys"].size))
    with builder.if_then(more):
        items = [lists[name].getitem(position) for name in typ.over.yielded]
        result.yield_(context.make_tuple(builder, typ.yield_type, items) if len(items) > 1 else items[0])
        builder.store(builder.add(position, position.type(1)), loop.position)
