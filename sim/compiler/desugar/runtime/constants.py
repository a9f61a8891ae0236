"""Builds what a program only reads into its machine code: dicts, sets, enums, and objects with their methods."""

import collections
import dataclasses
import itertools
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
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
from bluffsim.sim.compiler.checks.operations import module_of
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
_MAKERS = {"__init__", "__new__", "__post_init__", "__call__", "__enter__", "__exit__"}  # which no operator calls


class _NumpySearch(FrozenDependencies):
    found = False

    def _visit(self, thing: Any, names: set[str], visited: set[object]) -> None:
        name = thing.__name__ if isinstance(thing, ModuleType) else module_of(thing)
        self.found |= name.startswith("numpy") or isinstance(thing, np.ndarray | np.generic)
        super()._visit(thing, names, visited)


class Constants:
    """Those of one program. `copy` gives the function that numba compiles in place of an author's."""

    def __init__(self, frozen: FrozenDependencies, tag: str, copy: Callable[[Any], Any], unrolls: bool) -> None:
        self.frozen, self._tag, self.copy = frozen, tag, copy
        self.unrolls = unrolls  # whether its tuples are taken to mix types, which only numba can tell
        cpu_target.typing_context.refresh()  # until it first compiles, it knows none of Python's functions
        self.meets_numpy = bool(frozen.names & _ARRAYS_OF_A_VIEW) or _NumpySearch(frozen.function).found
        self._numbers = itertools.count()
        self._blueprints: dict[type, ClassInfo | None] = {}

    def reader(self, thing: Any, kind: Any = None) -> Callable[[], Any]:
        """A compiled function that gives it. A global would do, but numba would compare such as Python objects."""
        kind = kind or self.kind_of([thing])

        @llvm_intrinsic
        def read(_: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
                data = _Data(context, builder.module).of(kind, thing)
                return context.data_model_manager[kind].from_data(builder, data)

            return kind(), generate

        return read

    def is_usable(self, thing: Any) -> bool:
        return not isinstance(self.kind_of([thing]), OpaqueType)

    def kind_of(self, things: Sequence[Any]) -> Any:
        """The one type that holds each of these."""
        some = [thing for thing in things if thing is not None]
        if not some:
            return types.none if things else types.int64
        if len(some) < len(things):
            return kind if isinstance(kind := self.kind_of(some), OpaqueType) else types.Optional(kind)
        classes = {type(thing) for thing in things}
        if classes == {tuple} and len(sizes := {len(thing) for thing in things}) == 1 and max(sizes) <= LONGEST_TUPLE:
            return types.BaseTuple.from_types([self.kind_of(column) for column in zip(*things, strict=True)])
        if classes <= {list, tuple, range}:
            return self._items(containers.CONST_LIST, [item for thing in things for item in thing])
        if classes <= {set, frozenset}:
            return self._items(containers.CONST_SET, [item for thing in things for item in thing])
        if all(map(is_mapping, things)):
            return self._mapping(things)
        if len(classes) == 1 and not isinstance(things[0], Enum) and (class_info := self.class_info(type(things[0]))):
            fields = [fields_of(thing) for thing in things]
            shared = [name for name in fields[0] if all(name in each for each in fields)]
            return class_info.kind({name: self.kind_of([each[name] for each in fields]) for name in shared})
        return cpu_target.typing_context.unify_types(*{self._single(thing) for thing in things}) or _SEVERAL

    def _single(self, thing: Any) -> Any:
        if isinstance(thing, Enum) and (class_info := self.class_info(type(thing))):
            return class_info.kind({})
        if type(thing) is int and -(2**63) <= thing < 2**63:
            return types.int64
        with suppress(ValueError, NotImplementedError):  # numba has no type for it
            if type(thing) is np.ndarray and not thing.dtype.hasobject:
                return types.Array(from_dtype(thing.dtype), thing.ndim, "C", readonly=True)
            if type(thing) in (bool, float, str) or isinstance(thing, np.bool_ | np.integer | np.float32 | np.float64):
                return typeof(thing)
            if type(thing).__module__.startswith("bluffsim.") and not hasattr(thing, "deck"):  # that is an address
                return typeof(thing)
        return OpaqueType("a function" if callable(thing) else type(thing).__name__)

    def _items(self, class_info: ClassInfo, items: list[Any]) -> Any:
        item = self.kind_of(items)
        return (
            item
            if isinstance(item, OpaqueType)
            else class_info.kind({"first": types.CPointer(item), "size": types.int64})
        )

    def _mapping(self, things: Sequence[Any]) -> Any:
        classes = {type(thing) for thing in things}
        if collections.defaultdict in classes:  # to read it is to change it
            return OpaqueType("defaultdict")
        keys, values = [key for thing in things for key in thing], [thing[key] for thing in things for key in thing]
        fields = {"all_keys": self.kind_of([keys]), "all_values": self.kind_of([values])}
        if isinstance(fields["all_keys"], OpaqueType):
            return OpaqueType("a dict with keys of several types")
        if collections.Counter in classes:
            return containers.COUNTER.kind(fields) if len(classes) == 1 else _SEVERAL
        fields["order"] = self.kind_of([[0]]) if _has_order(self.kind_of(keys)) else types.none
        if len({type(value) for value in values}) > 1 or isinstance(fields["all_values"], OpaqueType):
            shared = [key for key in things[0] if type(key) is str and all(key in thing for thing in things)]
            texts = {text for code in self.frozen.codes for text in code.co_consts if isinstance(text, str)}
            named = (key for key in shared if key in texts)
            fields |= {repr(key): self.kind_of([thing[key] for thing in things]) for key in named}
        return containers.CONST_DICT.kind(fields)

    def class_info(self, cls: type) -> ClassInfo | None:
        """None for a class that compiled code could not be true to."""
        if cls not in self._blueprints:
            special = {name for name in members_of(cls) if name[:2] == name[-2:] == "__"} - _MAKERS
            if issubclass(cls, Enum) or is_named_tuple(cls):  # numba's own operators would come first
                fits = not special
            else:
                bases = (base for base in cls.__mro__[:-1] if base.__module__ not in ("abc", "typing"))
                fits = cls is SimpleNamespace or all(map(self.frozen.follows, bases))
                fits &= not special & {"__getattr__", "__getattribute__"}
            self._blueprints[cls] = ClassInfo(cls, f"{self._tag}{next(self._numbers)}") if fits else None
            if class_info := self._blueprints[cls]:
                self._add_members(class_info)
        return self._blueprints[cls]

    def method_finder(self, name: str, otherwise: FunctionType) -> Callable[[Any], Any]:
        """A compiled function that gives an object's method of this name, as a function that takes the object first."""
        otherwise.__qualname__ = f"{name}_{self._tag}_{next(self._numbers)}"
        native = jit(otherwise, StrictCompiler, **CHECKED_OPTIONS)

        @llvm_intrinsic
        def find(_: Any, kind: Any) -> Any:
            if kind == types.none:  # as `best = None` is, until numba comes to its other values
                return None
            class_info = getattr(kind.type if isinstance(kind, types.Optional) else kind, "class_info", None)
            method = members_of(class_info.cls).get(name) if class_info else None
            method = (
                MethodType(method.__func__, class_info.cls)
                if class_info and isinstance(method, classmethod)
                else method
            )
            found = self.copy(method) if is_jitted(self.copy(method)) else native
            return types.Dispatcher(found)(kind), lambda context, builder, signature, args: context.get_dummy_value()

        return find

    def _add_members(self, class_info: ClassInfo) -> None:
        cls = class_info.cls
        fields = {field.name for field in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else set()
        for name, member in members_of(cls).items():
            is_method = isinstance(uncached(member), FunctionType | classmethod | staticmethod)
            if name in OPERATORS:
                class_info.operators[name] = partial(self._body, member)
            elif name in self.frozen.names - fields and not is_method:
                for kind_class in class_info.kind_classes:
                    self._add_attribute(kind_class, name, member)
        if issubclass(cls, Enum):
            self._add_fields_of_members(class_info)

    def _add_attribute(self, kind_class: Any, name: str, member: Any) -> None:
        """A property, or a constant of the class that an object may hide with its own."""

        def getter(kind: Any) -> Any:
            if isinstance(member, property | cached_property):
                return self._body(member.fget if isinstance(member, property) else member.func)
            if name in getattr(kind, "members", ()):
                return field_reader(name)
            read = self.reader(member)
            return lambda instance: read()

        overload_attribute(kind_class, name, strict=False, jit_options=STRICT_OPTIONS)(getter)

    def _body(self, method: Any) -> Any:
        return self.copy(method).py_func

    def _add_fields_of_members(self, class_info: ClassInfo) -> None:
        """Such as `value` and `name`: each is a table, by the member's code."""
        (kind_class,), members = class_info.kind_classes, class_info.cls.__members__.values()

        def getter(table: dict[int, Any], kind: Any) -> Any:
            read = self.reader(table)
            return lambda member: read()[coded(member)]

        for name in self.frozen.names & {name for member in members for name in fields_of(member)}:
            table = {code_of(member): getattr(member, name) for member in members if hasattr(member, name)}
            overload_attribute(kind_class, name, strict=False, jit_options=STRICT_OPTIONS)(
                lambda kind, t=table: getter(t, kind)
            )
        if issubclass(class_info.cls, str):
            self._equal_to_text(kind_class, self.reader({code_of(member): member.value for member in members}))
        if not issubclass(class_info.cls, int):
            truths = {code_of(member): bool(member) for member in members}
            register_overload(bool, lambda kind: getter(truths, kind) if isinstance(kind, kind_class) else None)

    def _equal_to_text(self, kind_class: type, read: Any) -> None:
        """As the members of a `StrEnum` are."""

        def choose(compare: Any, first: Any, second: Any) -> Any:
            if isinstance(first, kind_class) and types.unliteral(second) == types.unicode_type:
                return lambda member, text: compare(read()[coded(member)], text)
            if isinstance(second, kind_class) and types.unliteral(first) == types.unicode_type:
                return lambda text, member: compare(text, read()[coded(member)])
            return None

        for compare in (operator.eq, operator.ne):
            register_overload(compare, partial(choose, compare))


def _has_order(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_has_order, kind))
    return isinstance(kind, types.Integer | types.Float | types.Boolean | types.UnicodeType)


class _Data:
    """Lays constants out in a module, as numba holds each type in memory."""

    def __init__(self, context: Any, module: Any) -> None:
        self._context, self._module = context, module

    def of(self, kind: Any, thing: Any) -> Any:
        held = self._context.get_data_type(kind)
        if isinstance(kind, types.Optional):
            return held(None) if thing is None else held([self.of(kind.type, thing), 1])
        if isinstance(kind, OpaqueType | types.NoneType):
            return held(None)
        if isinstance(kind, types.Float):
            return held(float(thing))
        if isinstance(kind, types.Integer | types.Boolean | types.EnumMember):
            return held(code_of(thing) if isinstance(thing, Enum) else int(thing))
        if isinstance(kind, types.CPointer):
            items = [self.of(kind.dtype, item) for item in thing]
            return self._address(ir.ArrayType(held.pointee, len(items))(items), held)
        if isinstance(kind, types.Array):
            array = np.array(thing, order="C")
            data = self._address(cgutils.make_bytearray(array.tobytes()), held.elements[4])
            return held([None, None, array.size, array.itemsize, data, list(array.shape), list(array.strides)])
        if isinstance(kind, types.UnicodeType):
            text, length, width, is_ascii, _ = compile_time_get_string_data(thing)
            data = self._address(cgutils.make_bytearray(text), held.elements[0])
            return held([data, length, width, is_ascii, -1, None, None])
        return held([self.of(*part) for part in self._parts(kind, thing)])

    def _parts(self, kind: Any, thing: Any) -> list[tuple[Any, Any]]:
        if isinstance(kind, types.BaseTuple):
            return list(zip(kind, thing, strict=True))
        if not isinstance(kind, HasFields):  # one of the games' own values
            model = self._context.data_model_manager[kind]
            return list(zip(model._members, vars(thing).values(), strict=True))
        if not isinstance(kind, containers.Collection):
            fields = fields_of(thing)
        elif is_mapping(thing):
            keys = list(thing)
            fields = {repr(key): thing[key] for key in keys}
            fields |= {"all_keys": keys, "all_values": [thing[key] for key in keys], "order": None}
            if kind.members.get("order", types.none) != types.none:
                fields["order"] = sorted(range(len(keys)), key=keys.__getitem__)
        else:
            fields = {"first": in_set_order(thing) if isinstance(thing, set | frozenset) else thing, "size": len(thing)}
        return [(member, fields[name]) for name, member in kind.members.items()]

    def _address(self, constant: Any, pointer: Any) -> Any:
        place = cgutils.global_constant(self._module, self._module.get_unique_name("constant"), constant)
        place.align = 64
        return place.bitcast(pointer)
