"""The operators and methods of `dict_type.Dict`. `polyfills` imports this module to register them."""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any

from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import impl_ret_borrowed
from numba.core.registry import cpu_target
from numba.extending import overload_method

from bluffsim.sim.compiler.desugar.runtime.overloads import STRICT_OPTIONS, polyfill_by_type, register_overload
from bluffsim.sim.compiler.dict_type import Dict, DictView, Entries
from bluffsim.sim.compiler.jit import llvm_intrinsic

KEEPS_ITS_TYPES = (
    "a dict keeps one type of key and one of value, which are whole numbers if the function that makes it puts "
    "nothing in: fill it there, as in dict.fromkeys(keys, 0.0)"
)


@polyfill_by_type
def _find(keys: Any, key: Any) -> Any:
    """Return the position of a key, or -1."""

    def search(keys: Any, key: Any) -> Any:
        for position in range(len(keys)):
            if keys[position] == key:
                return position
        return -1

    def search_as_seat(keys: Any, key: Any) -> Any:
        if 0 < key <= len(keys) and keys[key - 1] == key:
            return key - 1
        for position in range(len(keys)):
            if keys[position] == key:
                return position
        return -1

    return search_as_seat if isinstance(key, types.Integer) else search


def _get_item(table: Any, key: Any) -> Any:
    position = _find(table.all_keys, key)
    if position < 0:
        raise KeyError
    return table.all_values[position]


def _set_item(table: Any, key: Any, value: Any) -> None:
    position = _find(table.all_keys, key)
    if position >= 0:
        table.all_values[position] = value
    else:
        table.all_keys.append(key)
        table.all_values.append(value)


def _delete_item(table: Any, key: Any) -> None:
    position = _find(table.all_keys, key)
    if position < 0:
        raise KeyError
    table.all_keys.pop(position)
    table.all_values.pop(position)
    table.removals[0] += 1


def _view_contains(view: Any, wanted: Any) -> bool:
    for item in view:  # noqa: SIM110
        if item == wanted:
            return True
    return False


def _choose_set_item(table: Any, key: Any, value: Any) -> Any:
    if not isinstance(table, Dict):
        return None
    unify = cpu_target.typing_context.unify_pairs
    if unify(table.key_type, key) != table.key_type or unify(table.value_type, value) != table.value_type:
        raise TypingError(KEEPS_ITS_TYPES)
    return _set_item


def _operator(function: Any, cls: type, body: Callable[..., Any]) -> None:
    register_overload(function, lambda *arg_types: body if arg_types and isinstance(arg_types[0], cls) else None)


register_overload(operator.setitem, _choose_set_item)
_operator(operator.getitem, Dict, _get_item)
_operator(operator.delitem, Dict, _delete_item)
_operator(operator.contains, Dict, lambda table, key: _find(table.all_keys, key) >= 0)
_operator(operator.contains, DictView, _view_contains)
_operator(len, Entries, lambda table: len(table.all_keys))
_operator(bool, Entries, lambda table: len(table.all_keys) > 0)


def _method(body: Callable[..., Any]) -> Callable[..., Any]:
    choose = wraps(body)(lambda *arg_types, **kwargs: body)
    overload_method(Dict, body.__name__, strict=False, jit_options=STRICT_OPTIONS)(choose)
    return body


@_method
def get(table: Any, key: Any, default: Any = None) -> Any:
    position = _find(table.all_keys, key)
    return table.all_values[position] if position >= 0 else default


@_method
def setdefault(table: Any, key: Any, default: Any) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


@_method
def clear(table: Any) -> None:
    table.removals[0] += len(table)
    del table.all_keys[:]
    del table.all_values[:]


@_method
def copy(table: Any) -> Any:
    result = {}
    for key, value in table.items():
        result[key] = value
    return result


@_method
def update(table: Any, other: Any) -> None:
    for key, value in other.items():
        table[key] = value


@overload_method(Dict, "pop", strict=False, jit_options=STRICT_OPTIONS)  # type: ignore[untyped-decorator]
def _choose_pop(table: Any, key: Any, default: Any = ...) -> Any:
    def pop(table: Any, key: Any, default: Any = ...) -> Any:
        value = table[key]
        del table[key]
        return value

    def pop_or_default(table: Any, key: Any, default: Any = ...) -> Any:
        return table.pop(key) if key in table else default

    return pop if default is ... or isinstance(default, types.Omitted) else pop_or_default


def _add_view(part: str) -> None:
    @llvm_intrinsic
    def view(_: Any, table: Any) -> Any:
        typ = DictView(table.key_type, table.value_type, part)
        return typ(table), lambda context, builder, _, args: impl_ret_borrowed(context, builder, typ, args[0])

    overload_method(Dict, part, jit_options=STRICT_OPTIONS)(lambda table: lambda table: view(table))


for _part in ("keys", "values", "items"):
    _add_view(_part)
