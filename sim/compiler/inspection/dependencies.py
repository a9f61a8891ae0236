"""Finds everything that a function depends on: its helpers, and the globals and arrays that they read.

`Program` makes its fingerprint and its cache key from these, and the engine uses them to find a strategy's state.
"""

import dis
import hashlib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import _lru_cache_wrapper, cached_property, lru_cache, partial
from numbers import Number
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from numba.core.typing.templates import builtin_registry
from numba.extending import is_jitted

from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.compiler.inspection import origins
from bluffsim.sim.compiler.inspection.objects import (
    class_options,
    fields_of,
    in_set_order,
    is_mapping,
    is_named_tuple,
    members_of,
)

_MAX_INSTALLED_HELPERS = 100  # code that needs more was not written for numba


class Dependencies:
    """The helpers and data that a function depends on, within the user's own code and the built-in strategies."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self._package = (function.__module__ or "").partition(".")[0]
        self.helpers: list[FunctionType] = []
        self.data: list[object] = []
        self._visit(function, set(), set())
        self.codes = [code for helper in self.helpers for code in nested_codes(helper.__code__)]
        self.names = frozenset(name for code in self.codes for name in _names(code))

    def is_own(self, obj: object) -> bool:
        """Return whether a function, module or class is the user's own, or belongs to a built-in strategy."""
        if (origin := origins.origin(obj)) is None:
            return False
        package = origin[0].partition(".")[0]
        if package == "bluffsim":
            return origin[0].startswith("bluffsim.strategies.")
        return package == self._package or not origins.is_library(*origin)

    def follows(self, obj: object) -> bool:
        return self.is_own(obj)

    def _read_by(self, helper: FunctionType) -> list[Any]:
        return [*referenced_values(helper).values(), *getattr(helper, "made_of", ())]

    def _visit(self, obj: Any, names: set[str], visited: set[object]) -> None:
        obj = undecorated(obj)
        if obj is self.function or (isinstance(obj, FunctionType) and self.follows(obj)):
            if obj not in self.helpers:
                self.helpers.append(obj)
                # A decision's own defaults are its parameters, which are passed at run time.
                defaults = () if obj is self.function else (obj.__defaults__, obj.__kwdefaults__)
                for dependency in (*self._read_by(obj), defaults):
                    self._visit(dependency, referenced_names(obj), set())
            self.data.append(self.helpers.index(obj))
        elif isinstance(obj, ModuleType):
            if not self.follows(obj):
                self.data.append(obj.__name__)
            elif id(obj) not in visited:
                for name in sorted(names & vars(obj).keys()):
                    self._visit(vars(obj)[name], names, visited | {id(obj)})
        elif isinstance(obj, np.ndarray) and not obj.dtype.hasobject:
            self.data.append((str(obj.dtype), obj.shape, hashlib.sha256(obj.tobytes()).hexdigest()))
        elif isinstance(obj, list | tuple | dict) and id(obj) not in visited:
            self.data.append((type(obj).__name__, getattr(obj, "_fields", None), len(obj)))
            for item in obj.items() if isinstance(obj, dict) else obj:
                self._visit(item, names, visited | {id(obj)})
        elif isinstance(obj, Enum):
            self._visit((obj.name, obj.value), names, visited)
        elif id(obj) not in visited and (parts := self._parts(obj)) is not None:
            self._visit(parts, names, visited | {id(obj)})
        elif callable(obj):
            self.data.append((getattr(obj, "__name__", type(obj).__name__), getattr(obj, "_fields", None)))
        else:
            self.data.append(_constant(obj))

    def _parts(self, obj: Any) -> object:
        """Return what a user's class, object or wrapped function is made of, or None for anything else."""
        if isinstance(obj, partial):
            return obj.func, obj.args, obj.keywords
        if isinstance(obj, property):
            return obj.fget
        if isinstance(obj, type) and self.follows(obj):
            members = {name: member for name, member in vars(obj).items() if not name.startswith("_")}
            return obj.__name__, getattr(obj, "_fields", None), getattr(obj, "_field_defaults", None), members
        if self.follows(type(obj)) or isinstance(obj, SimpleNamespace):
            return type(obj), getattr(obj, "__dict__", None)
        wrapped = getattr(obj, "__wrapped__", None) if callable(obj) else None
        return wrapped if self.follows(wrapped) else None


class _UserCode(Dependencies):
    """The dependencies without bluffsim's own code, which counts only by name.

    One of bluffsim's functions that wraps a user's class or data counts as its `made_of`, or else as what it encloses.
    """

    def is_own(self, obj: object) -> bool:
        module, _ = origins.origin(obj) or ("", "")
        return not module.startswith("bluffsim.") and super().is_own(obj)

    def _read_by(self, helper: FunctionType) -> list[Any]:
        if not _is_built_in(helper):
            return super()._read_by(helper)
        return list(getattr(helper, "made_of", [cell.cell_contents for cell in helper.__closure__ or ()]))


def fingerprint(function: FunctionType) -> str:
    """Return a digest of the user's code and data that a function depends on, the same under any version of Python.

    Saved results hold it, so a change in how it is made needs a new `FINGERPRINT_VERSION` in `analyses/setup.py`.
    """
    dependencies = _UserCode(function)
    return digest(dependencies.data, [_source(helper) for helper in dependencies.helpers if not _is_built_in(helper)])


def _is_built_in(function: FunctionType) -> bool:
    """Return whether a function was written in bluffsim. A wrapper's `__module__` is that of what it wraps."""
    return str(function.__globals__.get("__name__")).startswith("bluffsim.")


class FrozenDependencies(Dependencies):
    """Everything that numba would capture as a compile-time constant, including what installed modules hold."""

    hidden = False  # whether numba would capture something that cannot be inspected
    uses_numpy = False

    def __init__(self, function: FunctionType) -> None:
        self.classes: list[type] = []
        super().__init__(function)

    @property
    def key(self) -> str:
        return digest(self.data, [_compiled_form(code) for code in self.codes])

    def follows(self, obj: object) -> bool:
        if self.is_own(obj):
            return True
        if (origin := origins.origin(obj)) is None or origins.is_core_library(*origin):
            return False
        if isinstance(obj, type):
            return issubclass(obj, tuple | Enum)
        if isinstance(obj, FunctionType) and obj not in self.helpers:
            within = sum(not self.is_own(helper) for helper in self.helpers) < _MAX_INSTALLED_HELPERS
            self.hidden |= not within
            return within
        return True

    def has_overload(self, obj: object) -> bool:
        """Return whether a library has registered a separate numba implementation for this object."""
        origin = origins.origin(obj)
        if origin is None or origins.is_core_library(*origin) or (isinstance(obj, FunctionType) and self.is_own(obj)):
            return False
        return any(obj is known for known, _ in builtin_registry.globals)

    def _visit(self, obj: Any, names: set[str], visited: set[object]) -> None:
        plain = undecorated(obj)
        module = obj.__name__ if isinstance(obj, ModuleType) else str(getattr(obj, "__module__", ""))
        self.uses_numpy |= module.startswith("numpy") or isinstance(obj, np.ndarray | np.generic | np.ufunc)
        if isinstance(plain, ModuleType) and not self.follows(plain):
            self._visit_constants(plain, names, visited)
        elif isinstance(plain, ModuleType):
            self.hidden |= "__getattr__" in vars(plain)
        else:  # such as a jitclass, an intrinsic or a vectorised function
            self.hidden |= type(plain).__module__.startswith("numba.") or self.has_overload(plain)
        if is_jitted(obj) and not self.is_own(plain):
            self.data.append(kept_options(obj))
        if id(obj) not in visited and (parts := self._all_parts(obj)) is not None:
            self._visit(parts, names, visited | {id(obj)})
        else:
            super()._visit(obj, names, visited)

    def _all_parts(self, obj: Any) -> object:
        """Return every part of an object that can be built into compiled code. A fingerprint leaves some out."""
        if isinstance(obj, type) and self.is_data(obj):
            if obj in self.classes:
                return "class", self.classes.index(obj)
            self.classes.append(obj)
            return [base.__name__ for base in obj.__mro__], class_options(obj), members_of(obj)
        if self.is_data(type(obj)) and not isinstance(obj, type):
            return type(obj), fields_of(obj)
        if isinstance(obj, classmethod | staticmethod | MethodType):
            return type(obj).__name__, obj.__func__, getattr(obj, "__self__", None)
        if isinstance(obj, cached_property):
            return obj.func
        if isinstance(obj, set | frozenset):
            return "set", in_set_order(obj)
        return dict(obj) if is_mapping(obj) and not isinstance(obj, dict) else None

    def is_data(self, cls: type) -> bool:
        """Return whether compiled code can read the fields and methods of this class's instances."""
        return cls is SimpleNamespace or issubclass(cls, Enum) or is_named_tuple(cls) or self.follows(cls)

    def _visit_constants(self, module: ModuleType, names: set[str], visited: set[object]) -> None:
        """Visit the constants of a module that is not followed, such as `scipy.constants.golden`."""
        for name in sorted(names & vars(module).keys()):
            member = vars(module)[name]
            if isinstance(member, Number | str | np.ndarray):
                self._visit(member, names, visited)
            elif isinstance(member, ModuleType) and member.__name__.startswith(f"{module.__name__}."):
                self._visit_constants(member, names, visited)


def kept_options(jitted: Any) -> dict[str, Any]:
    """Return the options of a library's `@njit` that affect its results."""
    return {name: jitted.targetoptions[name] for name in ("error_model", "fastmath") if name in jitted.targetoptions}


def undecorated(obj: Any) -> Any:
    """Return a function without the `@njit` that a user may have put on it."""
    return obj.py_func if is_jitted(obj) else obj


def uncached(obj: Any) -> Any:
    """Return a function without its `functools.cache`. Compiled, recomputing is about as quick as a look-up."""
    return obj.__wrapped__ if isinstance(obj, _lru_cache_wrapper) else obj


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)


def defaults_of(function: FunctionType) -> dict[str, Any]:
    code, positional = function.__code__, function.__defaults__ or ()
    names = code.co_varnames[code.co_argcount - len(positional) : code.co_argcount]
    return dict(zip(names, positional, strict=True)) | (function.__kwdefaults__ or {})


def referenced_names(function: FunctionType) -> set[str]:
    return {name for code in nested_codes(function.__code__) for name in code.co_names}


def referenced_values(function: FunctionType) -> dict[str, Any]:
    """Return the globals and closure variables that a function reads, by name."""
    values = {name: function.__globals__[name] for name in _loaded(function.__code__) if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            values[name] = cell.cell_contents
    return values


@lru_cache(maxsize=1024)
def _loaded(outermost: CodeType) -> list[str]:
    instructions = (instruction for code in nested_codes(outermost) for instruction in dis.get_instructions(code))
    return sorted({instruction.argval for instruction in instructions if instruction.opname == "LOAD_GLOBAL"})


def _names(code: CodeType) -> list[str]:
    return [*code.co_names, *(text for text in code.co_consts if isinstance(text, str) and text.isidentifier())]


def _constant(obj: object) -> object:
    if isinstance(obj, set | frozenset):
        return sorted(map(repr, obj))
    text = repr(obj)
    return type(obj).__name__ if " at 0x" in text else text


def _compiled_form(code: CodeType) -> object:
    constants = [_constant(constant) for constant in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, code.co_exceptiontable, constants


def _source(function: FunctionType) -> object:
    try:
        return [line.rstrip() for line in inspect.getsource(function.__code__).splitlines()]
    except (OSError, TypeError):
        return [_compiled_form(code) for code in nested_codes(function.__code__)]
