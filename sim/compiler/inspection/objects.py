"""What an author's class and its objects are made of. The cache key and the compiler must read just the same things."""

import dataclasses
from collections.abc import Mapping, Set
from enum import Enum
from functools import cached_property
from numbers import Integral
from types import MappingProxyType, MemberDescriptorType
from typing import Any

from numpy.lib.npyio import NpzFile

from bluffsim.sim.compiler.inspection import origins

_NO_BEARING = {"__repr__", "__str__", "__format__", "__hash__", "__annotate__", "__annotate_func__"}


def is_mapping(thing: object) -> bool:
    """But for an author's own kind of dict, which may do anything."""
    plain_dict = isinstance(thing, dict) and type(thing).__module__ in ("builtins", "collections")
    return plain_dict or isinstance(thing, MappingProxyType | NpzFile)


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


def in_set_order(things: Set[Any]) -> list[Any]:
    """Whole numbers come in one order in every run. Others need not, and compiled code does not loop over those."""
    return list(things) if all(isinstance(thing, Integral) for thing in things) else sorted(things, key=repr)


def fields_of(thing: Any) -> dict[str, Any]:
    """What the object itself holds, in its `__dict__`, its slots or its tuple."""
    if isinstance(thing, Enum):
        own = {name: field for name, field in vars(thing).items() if not _is_machinery(name)}
        return {"name": thing.name, "value": thing.value, **own}
    if is_named_tuple(type(thing)):
        return dict(zip(thing._fields, thing, strict=True))
    members = (each for cls in type(thing).__mro__ for each in vars(cls).items())
    slots = [name for name, member in members if isinstance(member, MemberDescriptorType) and name[:2] != "__"]
    fields = {name: getattr(thing, name) for name in slots if hasattr(thing, name)} | getattr(thing, "__dict__", {})
    return {
        name: each for name, each in fields.items() if not isinstance(getattr(type(thing), name, None), cached_property)
    }


def members_of(cls: type) -> dict[str, Any]:
    """The methods, properties and constants that an author wrote, in the class or its bases."""
    found: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        if not origins.is_core_library(*origins.origin(base) or ("", "")):
            found |= {name: member for name, member in vars(base).items() if _is_written(name, member)}
    return {name: member for name, member in found.items() if name not in getattr(cls, "_fields", ())}


def class_options(cls: type) -> object:
    """What decides how its objects are made and compared, and is written in no method."""
    if dataclasses.is_dataclass(cls):
        fields = dataclasses.fields(cls)
        about = [(f.name, f.default, f.default_factory, f.init, f.compare, f.kw_only) for f in fields]
        return repr(cls.__dataclass_params__), about  # type: ignore[attr-defined]
    members: Mapping[str, Any] = getattr(cls, "__members__", {})
    return getattr(cls, "_fields", None), getattr(cls, "_field_defaults", None), dict(members)


def _is_machinery(name: str) -> bool:
    return name.startswith("_") and name.endswith("_")


def _is_written(name: str, member: Any) -> bool:
    function = getattr(member, "__func__", None) or getattr(member, "fget", None) or member
    if code := getattr(function, "__code__", None):  # dataclasses, named tuples and enums add their own
        made = code.co_filename == "<string>" or origins.is_core_library(function.__module__ or "", code.co_filename)
        return name not in _NO_BEARING and not (made and name.startswith("_"))
    return not (_is_machinery(name) or name.startswith(("_field", "_abc_")) or isinstance(member, MemberDescriptorType))
