"""All that a function reaches: its helpers, and the globals and arrays that they read."""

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

_MAX_INSTALLED_HELPERS = 100  # what needs more is no code for numba


class Dependencies:
    """What a function reaches, as far as its author's own code and the built-in strategies go."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self._package = (function.__module__ or "").partition(".")[0]
        self.helpers: list[FunctionType] = []
        self.data: list[object] = []
        self._visit(function, set(), set())
        self.codes = [code for helper in self.helpers for code in nested_codes(helper.__code__)]
        self.names = frozenset(name for code in self.codes for name in _names(code))

    def is_own(self, thing: object) -> bool:
        """Whether a function, module or class is the author's own, and so is part of the strategy."""
        if (found := origins.origin(thing)) is None:
            return False
        package = found[0].partition(".")[0]
        if package == "bluffsim":
            return found[0].startswith("bluffsim.strategies.")
        return package == self._package or not origins.is_library(*found)

    def follows(self, thing: object) -> bool:
        return self.is_own(thing)

    def _read_by(self, helper: FunctionType) -> list[Any]:
        return [*referenced_values(helper).values(), *getattr(helper, "made_of", ())]

    def _visit(self, thing: Any, names: set[str], visited: set[object]) -> None:
        thing = undecorated(thing)
        if thing is self.function or (isinstance(thing, FunctionType) and self.follows(thing)):
            if thing not in self.helpers:
                self.helpers.append(thing)
                # A decision's own defaults are its parameters, which are passed at run time.
                defaults = () if thing is self.function else (thing.__defaults__, thing.__kwdefaults__)
                for each in (*self._read_by(thing), defaults):
                    self._visit(each, referenced_names(thing), set())
            self.data.append(self.helpers.index(thing))
        elif isinstance(thing, ModuleType):
            if not self.follows(thing):
                self.data.append(thing.__name__)
            elif id(thing) not in visited:
                for name in sorted(names & vars(thing).keys()):
                    self._visit(vars(thing)[name], names, visited | {id(thing)})
        elif isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            self.data.append((str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).hexdigest()))
        elif isinstance(thing, list | tuple | dict) and id(thing) not in visited:
            self.data.append((type(thing).__name__, getattr(thing, "_fields", None), len(thing)))
            for item in thing.items() if isinstance(thing, dict) else thing:
                self._visit(item, names, visited | {id(thing)})
        elif isinstance(thing, Enum):
            self._visit((thing.name, thing.value), names, visited)
        elif id(thing) not in visited and (parts := self._parts(thing)) is not None:
            self._visit(parts, names, visited | {id(thing)})
        elif callable(thing):
            self.data.append((getattr(thing, "__name__", type(thing).__name__), getattr(thing, "_fields", None)))
        else:
            self.data.append(_constant(thing))

    def _parts(self, thing: Any) -> object:
        """What a class, an object or a wrapped function of the author's is made of."""
        if isinstance(thing, partial):
            return thing.func, thing.args, thing.keywords
        if isinstance(thing, property):
            return thing.fget
        if isinstance(thing, type) and self.follows(thing):
            members = {name: member for name, member in vars(thing).items() if not name.startswith("_")}
            return thing.__name__, getattr(thing, "_fields", None), getattr(thing, "_field_defaults", None), members
        if self.follows(type(thing)) or isinstance(thing, SimpleNamespace):
            return type(thing), getattr(thing, "__dict__", None)
        wrapped = getattr(thing, "__wrapped__", None) if callable(thing) else None
        return wrapped if self.follows(wrapped) else None


class _UserCode(Dependencies):
    """The same without bluffsim's code, which counts by name.

    One of bluffsim's functions that wraps a user's class or data counts as its `made_of`, or else as what it encloses.
    """

    def is_own(self, thing: object) -> bool:
        module, _ = origins.origin(thing) or ("", "")
        return not module.startswith("bluffsim.") and super().is_own(thing)

    def _read_by(self, helper: FunctionType) -> list[Any]:
        if not _is_built_in(helper):
            return super()._read_by(helper)
        return list(getattr(helper, "made_of", [cell.cell_contents for cell in helper.__closure__ or ()]))


def fingerprint(function: FunctionType) -> str:
    """A digest of the user's code and data that a function reaches, which is the same under any version of Python.

    Saved results hold it, so a change in how it is made needs a new `FINGERPRINT_VERSION` in `analyses/setup.py`.
    """
    found = _UserCode(function)
    return digest(found.data, [_source(helper) for helper in found.helpers if not _is_built_in(helper)])


def _is_built_in(function: FunctionType) -> bool:
    """Judged by where it was written, since a wrapper takes the `__module__` of what it wraps."""
    return str(function.__globals__.get("__name__")).startswith("bluffsim.")


class FrozenDependencies(Dependencies):
    """All that numba would build into the machine code, which includes what installed modules hold."""

    hidden = False  # whether numba would reach something that we cannot see into

    def __init__(self, function: FunctionType) -> None:
        self.classes: list[type] = []
        super().__init__(function)

    @property
    def key(self) -> str:
        return digest(self.data, [_compiled_form(code) for code in self.codes])

    def follows(self, thing: object) -> bool:
        if self.is_own(thing):
            return True
        if (found := origins.origin(thing)) is None or origins.is_core_library(*found):
            return False
        if isinstance(thing, type):
            return issubclass(thing, tuple | Enum)
        if isinstance(thing, FunctionType) and thing not in self.helpers:
            within = sum(not self.is_own(helper) for helper in self.helpers) < _MAX_INSTALLED_HELPERS
            self.hidden |= not within
            return within
        return True

    def has_overload(self, thing: object) -> bool:
        """Whether its library has given numba another body for it."""
        found = origins.origin(thing)
        if found is None or origins.is_core_library(*found) or (isinstance(thing, FunctionType) and self.is_own(thing)):
            return False
        return any(thing is known for known, _ in builtin_registry.globals)

    def _visit(self, thing: Any, names: set[str], visited: set[object]) -> None:
        plain = undecorated(thing)
        if isinstance(plain, ModuleType) and not self.follows(plain):
            self._visit_constants(plain, names, visited)
        elif isinstance(plain, ModuleType):
            self.hidden |= "__getattr__" in vars(plain)
        else:  # such as a jitclass, an intrinsic or a vectorised function
            self.hidden |= type(plain).__module__.startswith("numba.") or self.has_overload(plain)
        if is_jitted(thing) and not self.is_own(plain):
            self.data.append(kept_options(thing))
        if id(thing) not in visited and (parts := self._all_parts(thing)) is not None:
            self._visit(parts, names, visited | {id(thing)})
        else:
            super()._visit(thing, names, visited)

    def _all_parts(self, thing: Any) -> object:
        """All that can be built into compiled code, some of which a fingerprint leaves out."""
        if isinstance(thing, type) and self.is_data(thing):
            if thing in self.classes:
                return "class", self.classes.index(thing)
            self.classes.append(thing)
            return [base.__name__ for base in thing.__mro__], class_options(thing), members_of(thing)
        if self.is_data(type(thing)) and not isinstance(thing, type):
            return type(thing), fields_of(thing)
        if isinstance(thing, classmethod | staticmethod | MethodType):
            return type(thing).__name__, thing.__func__, getattr(thing, "__self__", None)
        if isinstance(thing, cached_property):
            return thing.func
        if isinstance(thing, set | frozenset):
            return "set", in_set_order(thing)
        return dict(thing) if is_mapping(thing) and not isinstance(thing, dict) else None

    def is_data(self, cls: type) -> bool:
        """Whether compiled code can read the fields and methods of this class's objects."""
        return cls is SimpleNamespace or issubclass(cls, Enum) or is_named_tuple(cls) or self.follows(cls)

    def _visit_constants(self, module: ModuleType, names: set[str], visited: set[object]) -> None:
        """Such as `scipy.constants.golden`."""
        for name in sorted(names & vars(module).keys()):
            member = vars(module)[name]
            if isinstance(member, Number | str | np.ndarray):
                self._visit(member, names, visited)
            elif isinstance(member, ModuleType) and member.__name__.startswith(f"{module.__name__}."):
                self._visit_constants(member, names, visited)


def kept_options(jitted: Any) -> dict[str, Any]:
    """Those of a library's `@njit` that decide what it computes."""
    return {name: jitted.targetoptions[name] for name in ("error_model", "fastmath") if name in jitted.targetoptions}


def undecorated(thing: Any) -> Any:
    """Without the `@njit` that an author may have put on it."""
    return thing.py_func if is_jitted(thing) else thing


def uncached(thing: Any) -> Any:
    """Without `functools.cache`. To work an answer out again, compiled, is about as quick as to look it up."""
    return thing.__wrapped__ if isinstance(thing, _lru_cache_wrapper) else thing


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)


def defaults_of(function: FunctionType) -> dict[str, Any]:
    code, by_place = function.__code__, function.__defaults__ or ()
    names = code.co_varnames[code.co_argcount - len(by_place) : code.co_argcount]
    return dict(zip(names, by_place, strict=True)) | (function.__kwdefaults__ or {})


def referenced_names(function: FunctionType) -> set[str]:
    return {name for code in nested_codes(function.__code__) for name in code.co_names}


def referenced_values(function: FunctionType) -> dict[str, Any]:
    """The globals and enclosed variables that a function reads."""
    found = {name: function.__globals__[name] for name in _loaded(function.__code__) if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            found[name] = cell.cell_contents
    return found


@lru_cache(maxsize=1024)
def _loaded(outermost: CodeType) -> list[str]:
    steps = (step for code in nested_codes(outermost) for step in dis.get_instructions(code))
    return sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"})


def _names(code: CodeType) -> list[str]:
    return [*code.co_names, *(text for text in code.co_consts if isinstance(text, str) and text.isidentifier())]


def _constant(thing: object) -> object:
    if isinstance(thing, set | frozenset):
        return sorted(map(repr, thing))
    text = repr(thing)
    return type(thing).__name__ if " at 0x" in text else text


def _compiled_form(code: CodeType) -> object:
    constants = [_constant(constant) for constant in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, code.co_exceptiontable, constants


def _source(function: FunctionType) -> object:
    try:
        return [line.rstrip() for line in inspect.getsource(function.__code__).splitlines()]
    except (OSError, TypeError):
        return [_compiled_form(code) for code in nested_codes(function.__code__)]
