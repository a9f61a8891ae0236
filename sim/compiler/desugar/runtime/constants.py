"""Builds the global data that a program reads into its machine code: dicts, sets, enums, and objects with methods.

`clones` makes one `Constants` for each program, and the rewriter asks it for types and readers.
"""

import collections
import dataclasses
import itertools
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, typeof, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.cpython.unicode import compile_time_get_string_data
from numba.extending import is_jitted, overload_attribute

from bluffsim.sim.compiler.backend.numba_config import jit
from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS
from bluffsim.sim.compiler.checks.operations import LIST_TYPES, NO_NUMPY
from bluffsim.sim.compiler.checks.strict import StrictCompiler
from bluffsim.sim.compiler.desugar.runtime import containers
from bluffsim.sim.compiler.desugar.runtime.class_types import (
    OPERATORS,
    ClassInfo,
    HasFields,
    OpaqueType,
    code_of,
    coded,
    field_reader,
)
from bluffsim.sim.compiler.desugar.runtime.overloads import STRICT_OPTIONS, register_overload
from bluffsim.sim.compiler.inspection.dependencies import FrozenDependencies, uncached
from bluffsim.sim.compiler.inspection.objects import fields_of, in_set_order, is_mapping, is_named_tuple, members_of
from bluffsim.sim.compiler.jit import llvm_intrinsic

LONGEST_TUPLE = 1000  # numba's limit
_SEVERAL = OpaqueType("values of several types")
_ARRAYS_OF_A_VIEW = {"counts", "memory"}
_NOT_OPERATORS = {
    "__init__",
    "__new__",
    "__post_init__",
    "__call__",
    "__enter__",
    "__exit__",
}  # which no operator calls


class Constants:
    """Types and lays out one program's constants. `copy` returns the clone that numba compiles for a value."""

    def __init__(self, frozen: FrozenDependencies, tag: str, copy: Callable[[Any], Any], unrolls: bool) -> None:
        self.frozen, self._tag, self.copy = frozen, tag, copy
        self.unrolls = unrolls  # whether to assume that tuples mix types, which only a failed compile shows
        cpu_target.typing_context.refresh()  # until it first compiles, it knows none of Python's functions
        self._meets_numpy = bool(frozen.names & _ARRAYS_OF_A_VIEW) or frozen.uses_numpy
        self.list_types: set[Any] = set()  # of the tuples that `copy` has made from lists
        self._numbers = itertools.count()
        self._class_infos: dict[type, ClassInfo | None] = {}

    @property
    def globals_for_checks(self) -> dict[str, Any]:
        """The globals through which each cloned function tells `checks/` about its program."""
        return {NO_NUMPY: not self._meets_numpy, LIST_TYPES: self.list_types}

    def reader(self, obj: Any, typ: Any = None) -> Callable[[], Any]:
        """Return a compiled function that returns `obj`. A global will not do: numba compares those in Python."""
        typ = typ or self.type_of([obj])

        @llvm_intrinsic
        def read(_: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
                data = _Data(context, builder.module).of(typ, obj)
                return context.data_model_manager[typ].from_data(builder, data)

            return typ(), generate

        return read

    def is_usable(self, obj: Any) -> bool:
        return not isinstance(self.type_of([obj]), OpaqueType)

    def type_of(self, objects: Sequence[Any]) -> Any:
        """Return one numba type that can hold all of these values, or an `OpaqueType` if there is none."""
        not_none = [obj for obj in objects if obj is not None]
        if not not_none:
            return types.none if objects else types.int64
        if len(not_none) < len(objects):
            return typ if isinstance(typ := self.type_of(not_none), OpaqueType) else types.Optional(typ)
        classes = {type(obj) for obj in objects}
        if classes == {tuple} and len(sizes := {len(obj) for obj in objects}) == 1 and max(sizes) <= LONGEST_TUPLE:
            return types.BaseTuple.from_types([self.type_of(column) for column in zip(*objects, strict=True)])
        if classes <= {list, tuple, range}:
            return self._items(containers.CONST_LIST, [item for obj in objects for item in obj])
        if classes <= {set, frozenset}:
            return self._items(containers.CONST_SET, [item for obj in objects for item in obj])
        if all(map(is_mapping, objects)):
            return self._mapping(objects)
        if len(classes) == 1 and not isinstance(objects[0], Enum) and (class_info := self.class_info(type(objects[0]))):
            fields = [fields_of(obj) for obj in objects]
            shared = [name for name in fields[0] if all(name in instance_fields for instance_fields in fields)]
            return class_info.instance_type(
                {name: self.type_of([instance_fields[name] for instance_fields in fields]) for name in shared}
            )
        return cpu_target.typing_context.unify_types(*{self._scalar_type(obj) for obj in objects}) or _SEVERAL

    def _scalar_type(self, obj: Any) -> Any:
        if isinstance(obj, Enum) and (class_info := self.class_info(type(obj))):
            return class_info.instance_type({})
        if type(obj) is int and -(2**63) <= obj < 2**63:
            return types.int64
        with suppress(ValueError, NotImplementedError):  # numba has no type for it
            if type(obj) is np.ndarray and not obj.dtype.hasobject:
                return types.Array(from_dtype(obj.dtype), obj.ndim, "C", readonly=True)
            if type(obj) in (bool, float, str) or isinstance(obj, np.bool_ | np.integer | np.float32 | np.float64):
                return typeof(obj)
            if type(obj).__module__.startswith("bluffsim.") and not hasattr(obj, "deck"):  # a deck is an address
                return typeof(obj)
        return OpaqueType("a function" if callable(obj) else type(obj).__name__)

    def _items(self, class_info: ClassInfo, items: list[Any]) -> Any:
        item = self.type_of(items)
        return (
            item
            if isinstance(item, OpaqueType)
            else class_info.instance_type({"first": types.CPointer(item), "size": types.int64})
        )

    def _mapping(self, objects: Sequence[Any]) -> Any:
        classes = {type(obj) for obj in objects}
        if collections.defaultdict in classes:  # reading a missing key would change it
            return OpaqueType("defaultdict")
        keys, values = [key for obj in objects for key in obj], [obj[key] for obj in objects for key in obj]
        fields = {"all_keys": self.type_of([keys]), "all_values": self.type_of([values])}
        if isinstance(fields["all_keys"], OpaqueType):
            return OpaqueType("a dict with keys of several types")
        if collections.Counter in classes:
            return containers.COUNTER.instance_type(fields) if len(classes) == 1 else _SEVERAL
        fields["order"] = self.type_of([[0]]) if _has_order(self.type_of(keys)) else types.none
        if len({type(value) for value in values}) > 1 or isinstance(fields["all_values"], OpaqueType):
            shared = [key for key in objects[0] if type(key) is str and all(key in obj for obj in objects)]
            texts = {text for code in self.frozen.codes for text in code.co_consts if isinstance(text, str)}
            named = (key for key in shared if key in texts)
            fields |= {repr(key): self.type_of([obj[key] for obj in objects]) for key in named}
        return containers.CONST_DICT.instance_type(fields)

    def class_info(self, cls: type) -> ClassInfo | None:
        """Return the `ClassInfo` of a class, or None if compiled code could not behave as its instances do."""
        if cls not in self._class_infos:
            special = {name for name in members_of(cls) if name[:2] == name[-2:] == "__"} - _NOT_OPERATORS
            if issubclass(cls, Enum) or is_named_tuple(cls):  # numba's own operators would come first
                fits = not special
            else:
                bases = (base for base in cls.__mro__[:-1] if base.__module__ not in ("abc", "typing"))
                fits = cls is SimpleNamespace or all(map(self.frozen.follows, bases))
                fits &= not special & {"__getattr__", "__getattribute__"}
            self._class_infos[cls] = ClassInfo(cls, f"{self._tag}{next(self._numbers)}") if fits else None
            if class_info := self._class_infos[cls]:
                self._add_members(class_info)
        return self._class_infos[cls]

    def method_finder(self, name: str, otherwise: FunctionType) -> Callable[[Any], Any]:
        """Return a compiled function that returns an object's method as a plain function, or else `otherwise`."""
        otherwise.__qualname__ = f"{name}_{self._tag}_{next(self._numbers)}"
        native = jit(otherwise, StrictCompiler, **CHECKED_OPTIONS)

        @llvm_intrinsic
        def find(_: Any, typ: Any) -> Any:
            if typ == types.none:  # as `best = None` is, until numba comes to its other values
                return None
            class_info = getattr(typ.type if isinstance(typ, types.Optional) else typ, "class_info", None)
            method = members_of(class_info.cls).get(name) if class_info else None
            method = (
                MethodType(method.__func__, class_info.cls)
                if class_info and isinstance(method, classmethod)
                else method
            )
            function = self.copy(method) if is_jitted(self.copy(method)) else native
            return types.Dispatcher(function)(typ), lambda context, builder, signature, args: context.get_dummy_value()

        return find

    def _add_members(self, class_info: ClassInfo) -> None:
        cls = class_info.cls
        fields = {field.name for field in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else set()
        for name, member in members_of(cls).items():
            is_method = isinstance(uncached(member), FunctionType | classmethod | staticmethod)
            if name in OPERATORS:
                class_info.operators[name] = partial(self._body, member)
            elif name in self.frozen.names - fields and not is_method:
                for type_class in class_info.type_classes:
                    self._add_attribute(type_class, name, member)
        if issubclass(cls, Enum):
            self._add_fields_of_members(class_info)

    def _add_attribute(self, type_class: Any, name: str, member: Any) -> None:
        """Register a property, or a class constant, which an instance's field of the same name overrides."""

        def getter(typ: Any) -> Any:
            if isinstance(member, property | cached_property):
                return self._body(member.fget if isinstance(member, property) else member.func)
            if name in getattr(typ, "members", ()):
                return field_reader(name)
            read = self.reader(member)
            return lambda instance: read()

        overload_attribute(type_class, name, strict=False, jit_options=STRICT_OPTIONS)(getter)

    def _body(self, method: Any) -> Any:
        return self.copy(method).py_func

    def _add_fields_of_members(self, class_info: ClassInfo) -> None:
        """Register the attributes of an enum's members, such as `value` and `name`, as lookup tables."""
        (type_class,), members = class_info.type_classes, class_info.cls.__members__.values()

        def getter(table: dict[int, Any], typ: Any) -> Any:
            read = self.reader(table)
            return lambda member: read()[coded(member)]

        for name in self.frozen.names & {name for member in members for name in fields_of(member)}:
            table = {code_of(member): getattr(member, name) for member in members if hasattr(member, name)}
            overload_attribute(type_class, name, strict=False, jit_options=STRICT_OPTIONS)(
                lambda typ, t=table: getter(t, typ)
            )
        if issubclass(class_info.cls, str):
            self._equal_to_text(type_class, self.reader({code_of(member): member.value for member in members}))
        if not issubclass(class_info.cls, int):
            truths = {code_of(member): bool(member) for member in members}
            register_overload(bool, lambda typ: getter(truths, typ) if isinstance(typ, type_class) else None)

    def _equal_to_text(self, type_class: type, read: Any) -> None:
        """Register `==` and `!=` between strings and the members of an enum that extends `str`."""

        def choose(compare: Any, first: Any, second: Any) -> Any:
            if isinstance(first, type_class) and types.unliteral(second) == types.unicode_type:
                return lambda member, text: compare(read()[coded(member)], text)
            if isinstance(second, type_class) and types.unliteral(first) == types.unicode_type:
                return lambda text, member: compare(text, read()[coded(member)])
            return None

        for compare in (operator.eq, operator.ne):
            register_overload(compare, partial(choose, compare))


def _has_order(typ: Any) -> bool:
    if isinstance(typ, types.BaseTuple):
        return all(map(_has_order, typ))
    return isinstance(typ, types.Integer | types.Float | types.Boolean | types.UnicodeType)


class _Data:
    """Lays out constants in an LLVM module, in the form in which numba holds each type in memory."""

    def __init__(self, context: Any, module: Any) -> None:
        self._context, self._module = context, module

    def of(self, typ: Any, obj: Any) -> Any:
        data_type = self._context.get_data_type(typ)
        if isinstance(typ, types.Optional):
            return data_type(None) if obj is None else data_type([self.of(typ.type, obj), 1])
        if isinstance(typ, OpaqueType | types.NoneType):
            return data_type(None)
        if isinstance(typ, types.Float):
            return data_type(float(obj))
        if isinstance(typ, types.Integer | types.Boolean | types.EnumMember):
            return data_type(code_of(obj) if isinstance(obj, Enum) else int(obj))
        if isinstance(typ, types.CPointer):
            items = [self.of(typ.dtype, item) for item in obj]
            return self._address(ir.ArrayType(data_type.pointee, len(items))(items), data_type)
        if isinstance(typ, types.Array):
            array = np.array(obj, order="C")
            data = self._address(cgutils.make_bytearray(array.tobytes()), data_type.elements[4])
            return data_type([None, None, array.size, array.itemsize, data, list(array.shape), list(array.strides)])
        if isinstance(typ, types.UnicodeType):
            text, length, width, is_ascii, _ = compile_time_get_string_data(obj)
            data = self._address(cgutils.make_bytearray(text), data_type.elements[0])
            return data_type([data, length, width, is_ascii, -1, None, None])
        return data_type([self.of(*part) for part in self._parts(typ, obj)])

    def _parts(self, typ: Any, obj: Any) -> list[tuple[Any, Any]]:
        if isinstance(typ, types.BaseTuple):
            return list(zip(typ, obj, strict=True))
        if not isinstance(typ, HasFields):  # one of the games' own values
            model = self._context.data_model_manager[typ]
            return list(zip(model._members, vars(obj).values(), strict=True))
        if not isinstance(typ, containers.Collection):
            fields = fields_of(obj)
        elif is_mapping(obj):
            keys = list(obj)
            fields = {repr(key): obj[key] for key in keys}
            fields |= {"all_keys": keys, "all_values": [obj[key] for key in keys], "order": None}
            if typ.members.get("order", types.none) != types.none:
                fields["order"] = sorted(range(len(keys)), key=keys.__getitem__)
        else:
            fields = {"first": in_set_order(obj) if isinstance(obj, set | frozenset) else obj, "size": len(obj)}
        return [(member, fields[name]) for name, member in typ.members.items()]

    def _address(self, constant: Any, pointer: Any) -> Any:
        variable = cgutils.global_constant(self._module, self._module.get_unique_name("constant"), constant)
        variable.align = 64
        return variable.bitcast(pointer)
