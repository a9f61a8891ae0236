"""Lists what a user's classes and objects are made of, so that the cache key and the compiler read the same parts."""

import dataclasses
from collections.abc import Mapping, Set
from enum import Enum
from functools import cached_property
from numbers import Integral
from types import MappingProxyType, MemberDescriptorType
from typing import Any

from numpy.lib.npyio import NpzFile

from bluffsim.sim.compiler.inspection import origins

_IGNORED = {"__repr__", "__str__", "__format__", "__hash__", "__annotate__", "__annotate_func__"}


def is_mapping(obj: object) -> bool:
    """Return whether an object is a standard mapping. A user's subclass of dict is not, since it may do anything."""
    plain_dict = isinstance(obj, dict) and type(obj).__module__ in ("builtins", "collections")
    return plain_dict or isinstance(obj, MappingProxyType | NpzFile)


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


def in_set_order(items: Set[Any]) -> list[Any]:
    """Return a set's items in an order that is the same in every run.

    For integers, that is Python's own order. Other items are sorted, and compiled code does not loop over them.
    """
    return list(items) if all(isinstance(obj, Integral) for obj in items) else sorted(items, key=repr)


def fields_of(obj: Any) -> dict[str, Any]:
    """Return the fields that an object itself holds, in its `__dict__`, its slots or its tuple."""
    if isinstance(obj, Enum):
        own = {name: field for name, field in vars(obj).items() if not _is_special_name(name)}
        return {"name": obj.name, "value": obj.value, **own}
    if is_named_tuple(type(obj)):
        return dict(zip(obj._fields, obj, strict=True))
    members = (item for cls in type(obj).__mro__ for item in vars(cls).items())
    slots = [name for name, member in members if isinstance(member, MemberDescriptorType) and name[:2] != "__"]
    fields = {name: getattr(obj, name) for name in slots if hasattr(obj, name)} | getattr(obj, "__dict__", {})
    return {
        name: item for name, item in fields.items() if not isinstance(getattr(type(obj), name, None), cached_property)
    }


def members_of(cls: type) -> dict[str, Any]:
    """Return the methods, properties and constants that a user wrote in a class or its bases."""
    members: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        if not origins.is_core_library(*origins.origin(base) or ("", "")):
            members |= {name: member for name, member in vars(base).items() if _is_written(name, member)}
    return {name: member for name, member in members.items() if name not in getattr(cls, "_fields", ())}


def class_options(cls: type) -> object:
    """Return the settings, written in no method, that decide how a class's instances are made and compared."""
    if dataclasses.is_dataclass(cls):
        fields = dataclasses.fields(cls)
        about = [(f.name, f.default, f.default_factory, f.init, f.compare, f.kw_only) for f in fields]
        return repr(cls.__dataclass_params__), about  # type: ignore[attr-defined]
    members: Mapping[str, Any] = getattr(cls, "__members__", {})
    return getattr(cls, "_fields", None), getattr(cls, "_field_defaults", None), dict(members)


def _is_special_name(name: str) -> bool:
    return name.startswith("_") and name.endswith("_")


def _is_written(name: str, member: Any) -> bool:
    function = getattr(member, "__func__", None) or getattr(member, "fget", None) or member
    if code := getattr(function, "__code__", None):  # dataclasses, named tuples and enums add their own
        is_generated = code.co_filename == "<string>" or origins.is_core_library(
            function.__module__ or "", code.co_filename
        )
        return name not in _IGNORED and not (is_generated and name.startswith("_"))
    return not (
        _is_special_name(name) or name.startswith(("_field", "_abc_")) or isinstance(member, MemberDescriptorType)
    )
