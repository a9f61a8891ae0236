"""A strategy's function with all that it reaches: its helpers, and the globals and arrays that they read.

numba freezes globals when it compiles, so all of these make up the identity under which compiled code is kept.
"""

import builtins
import dis
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from numba import njit
from numba.extending import is_jitted

from bluffsim.sim.jit.cache import digest
from bluffsim.sim.jit.strict import CHECKED, StrictCompiler

_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "numba", "scipy", "pandas"}
_LONGEST_TUPLE = 1000  # numba's limit


class Program:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function: FunctionType = undecorated(function)
        self._package = (self.function.__module__ or "").partition(".")[0]
        self._helpers: list[FunctionType] = []
        self._data: list[object] = []
        self._visit(self.function, set(), set())
        self.codes = codes = [code for helper in self._helpers for code in _nested(helper.__code__)]
        self.files = {code.co_filename for code in codes}
        self.names = frozenset(name for code in codes for name in _names(code))
        """Every global, attribute and string that it mentions: a field of the view that is not here is never read."""
        self.key = digest(self._data, [_compiled_form(code) for code in codes])
        """Changes whenever the compiled code would."""
        self.fingerprint = digest(self._data, [_source(helper) for helper in self._helpers])
        """Like `key`, but the same under any version of Python, so that it can be stored."""

    @property
    def prints_at(self) -> tuple[str, int] | None:
        """The file and line of its first `print` or `breakpoint`."""
        for code in self.codes:
            for step in dis.get_instructions(code):
                if step.opname == "LOAD_GLOBAL" and step.argval in ("print", "breakpoint") and step.positions:
                    return code.co_filename, step.positions.lineno or code.co_firstlineno
        return None

    def outside(self) -> Iterator[object]:
        """Everything that it reaches by a global name and dots, such as `np.random.rand`."""
        for helper in self._helpers:
            reached, thing = _reached(helper), None
            for step in (step for code in _nested(helper.__code__) for step in dis.get_instructions(code)):
                if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                    thing = reached.get(step.argval)
                elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(thing, ModuleType):
                    thing = getattr(thing, step.argval, None)
                else:
                    thing = None
                yield thing

    def _is_ours(self, thing: object) -> bool:
        """Whether a function, module or class is the author's own, and so is part of the strategy."""
        if isinstance(thing, FunctionType):
            name, file = thing.__module__ or "", thing.__code__.co_filename
        elif isinstance(thing, ModuleType):
            name, file = thing.__name__, getattr(thing, "__file__", None) or ""
        elif isinstance(thing, type):
            name = thing.__module__
            file = getattr(sys.modules.get(name), "__file__", None) or ""
        else:
            return False
        package = name.partition(".")[0]
        if package == "bluffsim":
            return name.startswith("bluffsim.strategies.")
        return package == self._package or not (file.startswith(_INSTALLED) or (package in _LIBRARIES and not file))

    def _visit(self, thing: Any, names: set[str], visited: set[object]) -> None:
        thing = undecorated(thing)
        if thing is self.function or (isinstance(thing, FunctionType) and self._is_ours(thing)):
            if thing not in self._helpers:
                self._helpers.append(thing)
                mentioned = {name for code in _nested(thing.__code__) for name in code.co_names}
                # A decision's own defaults are its parameters, which are passed at run time.
                defaults = () if thing is self.function else (thing.__defaults__, thing.__kwdefaults__)
                for reached in (*_reached(thing).values(), defaults):
                    self._visit(reached, mentioned, set())
            self._data.append(self._helpers.index(thing))
        elif isinstance(thing, ModuleType):
            if not self._is_ours(thing):
                self._data.append(thing.__name__)
            elif id(thing) not in visited:
                for name in sorted(names & vars(thing).keys()):
                    self._visit(vars(thing)[name], names, visited | {id(thing)})
        elif isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            self._data.append((str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).hexdigest()))
        elif isinstance(thing, list | tuple | dict) and id(thing) not in visited:
            self._data.append((type(thing).__name__, getattr(thing, "_fields", None), len(thing)))
            for item in thing.items() if isinstance(thing, dict) else thing:
                self._visit(item, names, visited | {id(thing)})
        elif isinstance(thing, Enum):
            self._visit((thing.name, thing.value), names, visited)
        elif id(thing) not in visited and (parts := self._parts(thing)) is not None:
            self._visit(parts, names, visited | {id(thing)})
        elif callable(thing):
            self._data.append((getattr(thing, "__name__", type(thing).__name__), getattr(thing, "_fields", None)))
        else:
            self._data.append(_constant(thing))

    def _parts(self, thing: Any) -> object:
        """What a class, an object or a wrapped function of the author's is made of."""
        if isinstance(thing, partial):
            return thing.func, thing.args, thing.keywords
        if isinstance(thing, property):
            return thing.fget
        if isinstance(thing, type) and self._is_ours(thing):
            members = {name: member for name, member in vars(thing).items() if not name.startswith("_")}
            return thing.__name__, getattr(thing, "_fields", None), getattr(thing, "_field_defaults", None), members
        if self._is_ours(type(thing)) or isinstance(thing, SimpleNamespace):
            return type(thing), getattr(thing, "__dict__", None)
        wrapped = getattr(thing, "__wrapped__", None) if callable(thing) else None
        return wrapped if self._is_ours(wrapped) else None

    def jitted(self, tag: str) -> Any:
        """A copy for numba, in which the helpers are compiled too. `tag` keeps its symbols apart from all others."""
        return self._copy(self.function, tag, set(), {})

    def _copy(self, thing: Any, tag: str, names: set[str], copies: dict[object, Any]) -> Any:
        thing = undecorated(thing)
        if isinstance(thing, FunctionType) and thing in self._helpers:
            return copies[thing] if thing in copies else self._copy_function(thing, tag, copies)
        if isinstance(thing, ModuleType) and self._is_ours(thing):
            key = (thing, frozenset(names))
            if key not in copies:
                copies[key] = ModuleType(thing.__name__)
                for name in names & vars(thing).keys():
                    setattr(copies[key], name, self._copy(vars(thing)[name], tag, names, copies))
            return copies[key]
        if type(thing) in (list, tuple):  # numba reads no global list; in an array, `+` and `*` would mean other things
            items = [self._copy(item, tag, names, copies) for item in _alike(thing)]
            return tuple(items) if len(items) <= _LONGEST_TUPLE else thing
        return thing.copy() if isinstance(thing, np.ndarray) else thing

    def _copy_function(self, function: FunctionType, tag: str, copies: dict[object, Any]) -> Any:
        code = function.__code__
        defaults = [p.default for p in inspect.signature(function, follow_wrapped=False).parameters.values()]
        code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        scope: dict[str, Any] = {"__name__": __name__, "__builtins__": vars(builtins)}
        cells = {name: CellType() for name in code.co_freevars}
        given = tuple(self._copy(one, tag, set(), copies) for one in defaults if one is not inspect.Parameter.empty)
        copy = FunctionType(code, scope, function.__name__, given, tuple(cells.values()))
        copy.__qualname__ = f"{function.__name__}_{len(copies)}_{tag}"
        built_in = (function.__module__ or "").startswith("bluffsim.strategies.")
        copies[function] = njit(**CHECKED, **({} if built_in else {"pipeline_class": StrictCompiler}))(copy)
        mentioned = {name for inner in _nested(code) for name in inner.co_names}
        for name, reached in _reached(function).items():
            if name in cells:
                cells[name].cell_contents = self._copy(reached, tag, mentioned, copies)
            else:
                scope[name] = self._copy(reached, tag, mentioned, copies)
        return copies[function]


def undecorated(thing: Any) -> Any:
    """Without the `@njit` that an author may have put on it."""
    return thing.py_func if is_jitted(thing) else thing


def decorated(function: FunctionType) -> Any:
    return njit(function)


def _alike(items: Any, floats: bool = False) -> Any:
    """`[1, 0.5]` as floats, and so a table with a float anywhere: only a tuple of one type takes any index."""

    def leaves(thing: Any) -> list[Any]:
        return [leaf for item in thing for leaf in leaves(item)] if type(thing) in (list, tuple) else [thing]

    found = leaves(items)
    if type(items) is list and all(isinstance(leaf, int | float) for leaf in found):
        floats |= any(isinstance(leaf, float) for leaf in found)
    return [
        _alike(item, floats) if floats and type(item) is list else float(item) if floats and type(item) is int else item
        for item in items
    ]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _names(code: CodeType) -> list[str]:
    return [*code.co_names, *(text for text in code.co_consts if isinstance(text, str) and text.isidentifier())]


def _reached(function: FunctionType) -> dict[str, Any]:
    """The globals and enclosed variables that a function reads."""
    steps = (step for code in _nested(function.__code__) for step in dis.get_instructions(code))
    loaded = sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"})
    found = {name: function.__globals__[name] for name in loaded if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            found[name] = cell.cell_contents
    return found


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
        return [_compiled_form(code) for code in _nested(function.__code__)]
