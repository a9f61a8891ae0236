"""Finds the variables that a user's functions could use to carry something from one call to the next.

They are globals, class attributes, closure cells, default arguments and attributes of functions. `seat_state.py` gives
each seat its own copy of them.
"""

import ast
import dis
import gc
import io
import pickle
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum, EnumType
from functools import _lru_cache_wrapper, cached_property, partial
from hashlib import sha1
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from bluffsim.sim.compiler.desugar.source import definition
from bluffsim.sim.compiler.inspection import origins
from bluffsim.sim.compiler.inspection.dependencies import nested_codes, undecorated
from bluffsim.sim.engine.isolation.seeding import GENERATOR_TYPES, GLOBAL_GENERATORS

ATOMS = (type(None), bool, int, float, complex, str, bytes, range, np.generic, Enum)
_CODE = (FunctionType, ModuleType, type)
_DESCRIPTORS = (classmethod, staticmethod, property, cached_property)
_CONTAINERS = ("builtins", "collections")
_RECORDING_METHODS = {"add", "append", "appendleft", "extend", "update"}
_BY_STRING = {"globals", "setattr", "vars"}  # code that uses one of these can assign any name that it spells


class _Unset(Enum):
    UNSET = "unset"


UNSET = _Unset.UNSET


class Variable(NamedTuple):
    owner: Any  # a class, a function, a cell, or an object whose attributes are a module's globals
    attribute: str
    name: str  # as the user's code spells it

    def read(self) -> Any:
        if isinstance(self.owner, type):  # without inheritance or descriptors
            return vars(self.owner).get(self.attribute, UNSET)
        try:
            return getattr(self.owner, self.attribute)
        except (AttributeError, ValueError):  # the second is for an empty cell
            return UNSET

    def swap(self, value: Any) -> Any:
        """Assign a value, and return the one that it replaces."""
        if (old := self.read()) is value:
            return old
        if value is UNSET:
            delattr(self.owner, self.attribute)
        else:
            setattr(self.owner, self.attribute, value)
        return old


class _Globals:
    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names


class Contents(NamedTuple):
    """A summary of what a value holds, at any depth."""

    mutable: set[int]  # the ids of the objects in it that can change
    cost: int  # of a deep copy, in about microseconds


class Scan:
    """Finds the variables that some functions reach in the user's own code and data.

    `variables` can carry state between calls. `logs` are containers that the code adds to but never reads.
    """

    def __init__(self, functions: Sequence[FunctionType]) -> None:
        self.uncopied: dict[int, Any] = {}  # by id: what cannot be copied, such as an open file
        self.special: dict[int, Any] = {}  # by id: generators, caches and methods, which `deepcopy` would get wrong
        self.may_draw = False  # whether they may use the global random number generators
        self.may_use_numpy = False
        self.numba_functions: list[FunctionType] = []  # the user's own, under `@njit`
        self._packages = {(function.__module__ or "").partition(".")[0] for function in functions} - {"bluffsim"}
        self._code: dict[int, Any] = {}
        self._namespaces: dict[int, Any] = {}  # the user's modules, classes and functions, by the id of each
        self._variables: dict[tuple[int, str], tuple[Variable, Contents]] = {}
        self._names, self._assigned, self._read = set[str](), set[str](), set[str]()
        for function in functions:
            self._add_code(function, is_root=True)
        self._add_attributes()
        self.variables, self.logs = self._stateful_variables()

    def _add_attributes(self) -> None:
        """Add each attribute that the code names, repeatedly, since an attribute may hold code that names more."""
        size = None
        while size != (size := (len(self._names), len(self._namespaces))):
            for key, owner in list(self._namespaces.items()):
                for name in sorted((self._names & vars(owner).keys()) | self._assigned):
                    if not name.startswith("__"):
                        self._add(key, Variable(owner, name, name))

    def _stateful_variables(self) -> tuple[list[Variable], list[Variable]]:
        """Return the variables that can change, as two lists: those that the code reads, and write-only logs."""
        stateful = [pair for pair in self._variables.values() if pair[1].mutable or pair[0].name in self._assigned]
        read = set[int]().union(*(contents.mutable for variable, contents in stateful if not self._is_log(variable)))
        kinds: tuple[list[Variable], list[Variable]] = [], []
        for variable, contents in stateful:
            kinds[self._is_log(variable) and not contents.mutable & read].append(variable)
        return kinds

    def _is_log(self, variable: Variable) -> bool:
        value = variable.read()
        is_plain = value is UNSET or type(value).__module__ in (*_CONTAINERS, "numpy")
        return is_plain and variable.name not in self._read

    def _add(self, key: int, variable: Variable) -> None:
        if (key, variable.attribute) not in self._variables:
            self._variables[key, variable.attribute] = variable, Contents(set(), 0)  # its value may lead back to it
            self._variables[key, variable.attribute] = variable, self.contents(variable.read())

    def is_own(self, code: object) -> bool:
        """Return whether a function, class or module is the user's, and not a library's."""
        module, file = origins.origin(code) or ("", "")
        if isinstance(code, FunctionType):  # a decorator's wrapper takes the `__module__` of what it wraps
            module = str(code.__globals__.get("__name__"))
        return module.partition(".")[0] in self._packages or not origins.is_library(module, file)

    def _add_code(self, code: Any, is_root: bool = False) -> None:
        if id(code) in self._code:
            return
        self._code[id(code)] = code
        if made_of := isinstance(code, FunctionType) and vars(code).get("made_of"):  # our wrapper round a class
            self._add_code(made_of[0])
        elif not (is_root or self.is_own(code)):
            self._add_library((origins.origin(code) or ("",))[0])
            if isinstance(code, FunctionType) and hasattr(code, "__wrapped__"):  # a library's decorator
                self.contents([code.__wrapped__, *getattr(code, "registry", {}).values()])
        elif isinstance(code, FunctionType):
            self._add_function(code)
        elif isinstance(code, ModuleType):
            self._namespaces[id(vars(code))] = _Globals(vars(code))
        else:
            if not isinstance(code, EnumType):
                self._namespaces[id(code)] = code
            members = [member for member in vars(code).values() if isinstance(member, (FunctionType, *_DESCRIPTORS))]
            self.contents([*members, *code.__bases__])

    def _add_library(self, module: str) -> None:
        """Note that the code uses a library. An unknown one, such as scipy, may draw from the global generators."""
        is_known = module.partition(".")[0] in (*sys.stdlib_module_names, "bluffsim", "numba", "numpy")
        self.may_draw |= not is_known or module.startswith(("random", "numpy.random"))
        self.may_use_numpy |= not is_known or module.startswith("numpy")

    def _add_import(self, name: str) -> None:
        """Add a module that a function imports as it runs."""
        with suppress(Exception):  # the function will report it
            spec = find_spec(name.partition(".")[0])
            if spec and spec.origin and not origins.is_library(name, spec.origin):
                self._add_code(import_module(name))
        self._add_library(name)

    def _add_function(self, function: FunctionType) -> None:
        codes, used = list(nested_codes(function.__code__)), set[str]()
        names = {name for code in codes for name in code.co_names}
        strings = {
            constant
            for code in codes
            for constant in code.co_consts
            if isinstance(constant, str) and constant.isidentifier()
        }
        for before, instruction in (pair for code in codes for pair in pairwise(dis.get_instructions(code))):
            action, _, place = instruction.opname.partition("_")
            if place == "GLOBAL":
                used.add(instruction.argval)
            if action in ("STORE", "DELETE") and place in ("GLOBAL", "DEREF", "ATTR"):
                self._assigned |= set() if (place, before.argval) == ("ATTR", "self") else {instruction.argval}
            if instruction.opname == "IMPORT_NAME":
                self._add_import(instruction.argval)
        self.may_draw |= names_random(function)
        if names & _BY_STRING:
            used, self._assigned = used | strings, self._assigned | strings
        self._names |= names | strings
        self._read |= {name for name in names if re.match(r"_[^_].*__", name)}  # as `self.__held` is compiled
        self._read |= strings | _names_read(function)
        self._namespaces[id(function)] = function
        for name in sorted(used):
            self._add(id(function.__globals__), Variable(_Globals(function.__globals__), name, name))
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            self._add(id(cell), Variable(cell, "cell_contents", name))
        for attribute in ("__defaults__", "__kwdefaults__"):
            self._read.add(name := f"a default of {function.__name__}()")
            self._add(id(function), Variable(function, attribute, name))

    def contents(self, value: Any) -> Contents:
        """Go through a value, and take note of the code and the special objects in it."""
        mutable, seen, cost, waiting = set[int](), dict[int, Any](), 0, [value]
        while waiting:
            obj, cost = waiting.pop(), cost + 1
            if isinstance(obj, ATOMS) or id(obj) in seen:
                continue
            seen[id(obj)] = obj
            parts, is_mutable, size = self._parts(obj)
            waiting += parts
            cost += size // 1000
            if is_mutable:
                mutable.add(id(obj))
        return Contents(mutable, cost)

    def _parts(self, obj: Any) -> tuple[list[Any], bool, int]:
        """Return what an object holds, whether it can itself change, and the bytes of any data that it keeps."""
        receiver = getattr(obj, "__self__", None) if callable(obj) and not isinstance(obj, _CODE) else None
        if isinstance(obj, _CODE):
            self.uncopied[id(obj)] = obj
            self._add_code(obj)
        elif any(part is generator for part in (obj, receiver) for generator in GLOBAL_GENERATORS):
            self.may_draw, self.uncopied[id(obj)] = True, obj
            self._add_library(type(receiver or obj).__module__)
        elif undecorated(obj) is not obj:
            self.uncopied[id(obj)] = obj
            self.numba_functions += [undecorated(obj)] if self.is_own(undecorated(obj)) else []
        elif isinstance(obj, (*GENERATOR_TYPES, _lru_cache_wrapper)):
            self.special[id(obj)] = obj
            return [getattr(obj, "__wrapped__", None)], True, 0
        elif isinstance(obj, BuiltinMethodType):
            if not isinstance(receiver, (*ATOMS, *_CODE)):
                self.special[id(obj)] = obj
                return [receiver], False, 0
        elif isinstance(obj, cached_property):
            return [obj.func], False, 0
        elif type(obj) in (tuple, frozenset) or isinstance(obj, (MethodType, *_DESCRIPTORS[:-1])):
            return [part for part in gc.get_referents(obj) if part is not getattr(obj, "__dict__", None)], False, 0
        elif isinstance(obj, np.ndarray):
            return list(obj.flat) if obj.dtype.hasobject else [], True, obj.nbytes
        elif self.is_own(type(obj)) or isinstance(obj, (dict, list, set, tuple, partial, SimpleNamespace)):
            return [type(obj), *gc.get_referents(obj)], True, 0
        else:
            return self._parts_of_library_object(obj)
        return [], False, 0

    def _parts_of_library_object(self, obj: Any) -> tuple[list[Any], bool, int]:
        self._add_library(type(obj).__module__)
        if _is_hashed_by_value(type(obj)):  # so it is a constant, such as a path
            self.uncopied[id(obj)] = obj
            return [], False, 0
        with suppress(Exception):  # its own pickling may raise anything
            (pickler := _Pickler(stream := io.BytesIO(), self)).dump(obj)
            parts = gc.get_referents(obj) if type(obj).__module__ in _CONTAINERS else []
            return [*parts, *pickler.left_out], True, stream.tell()
        self.uncopied[id(obj)] = obj
        return [], False, 0

    def digest(self, value: object) -> bytes:
        """Return a digest that changes whenever anything in the value does."""
        hashed = sha1()
        _Pickler(SimpleNamespace(write=hashed.update), self).dump(value)
        return hashed.digest()

    def iterators(self) -> Iterator[Any]:
        """Yield the iterators that cannot be copied, such as a generator expression."""
        return (obj for obj in self.uncopied.values() if isinstance(obj, Iterator) and not hasattr(obj, "write"))


class _Pickler(pickle.Pickler):
    """Pickles only data and leaves code out, so that a user's classes need not be importable."""

    def __init__(self, stream: Any, scan: Scan) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._scan = scan
        self.left_out: list[Any] = []  # what was left out, and any generators, which need care when copied

    def reducer_override(self, obj: Any) -> Any:
        is_data = not isinstance(obj, (*_CODE, _lru_cache_wrapper)) and id(obj) not in self._scan.uncopied
        if not is_data or isinstance(obj, GENERATOR_TYPES):
            self.left_out.append(obj)
        if not is_data:
            return NotImplemented if obj is str else (str, ())
        return NotImplemented


def names_random(function: FunctionType) -> bool:
    """Return whether a function uses the name `random` anywhere but in `dice.random`."""
    pairs = (pair for code in nested_codes(function.__code__) for pair in pairwise(dis.get_instructions(code)))
    return any(instruction.argval == "random" and before.argval != "dice" for before, instruction in pairs)


def _is_hashed_by_value(cls: Any) -> bool:
    return cls.__hash__ is not None and cls.__hash__ is not object.__hash__


def _names_read(function: FunctionType) -> set[str]:
    """Return the variables and attributes that a function reads, other than to store or to append something there."""
    if (tree := definition(function.__code__)) is None:
        return {name for code in nested_codes(function.__code__) for name in (*code.co_names, *code.co_freevars)}
    written: list[Any] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            written.append(node.value)
        elif isinstance(node, ast.Expr) and _method_called(node.value) in _RECORDING_METHODS:
            written.append(node.value.func.value)  # type: ignore[attr-defined]
    for node in written:  # as in `log[seat].append(...)` and `log.setdefault(seat, []).append(...)`
        if isinstance(node, ast.Subscript):
            written.append(node.value)
        elif _method_called(node) == "setdefault":
            written.append(node.func.value)
    loads = [node for node in ast.walk(tree) if isinstance(getattr(node, "ctx", None), ast.Load)]
    return {getattr(node, "id", getattr(node, "attr", "")) for node in loads if node not in written}


def _method_called(node: ast.AST) -> str | None:
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else None
