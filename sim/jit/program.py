"""A strategy's function with all that it reaches: what a result remembers it by, and a copy of it for numba.

numba freezes globals when it compiles, so all of them make up the identity under which compiled code is kept.
"""

import builtins
import dis
import inspect
import secrets
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import njit
from numba.extending import is_jitted

from bluffsim.sim.jit.bounds import CHECKED, BoundedCompiler
from bluffsim.sim.jit.origins import was_library
from bluffsim.sim.jit.reach import Frozen, Reach, kept_options, mentioned, nested, reached, undecorated
from bluffsim.sim.jit.settings import jit
from bluffsim.sim.jit.strict import StrictCompiler

Place = tuple[str, int]  # a file and a line

_LONGEST_TUPLE = 1000  # numba's limit


class Program:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function: FunctionType = undecorated(function)
        self.own = Reach(self.function)
        self.codes, self.fingerprint = self.own.codes, self.own.fingerprint
        self.files = {code.co_filename for code in self.codes}
        self.is_bluffsims = _is_bluffsims(self.function)

    @cached_property
    def former_fingerprint(self) -> str:
        """The first release took a library that was installed in an unusual place for part of the strategy."""
        return Reach(self.function, was_library).fingerprint if self.own.disputed else self.fingerprint

    @cached_property
    def frozen(self) -> Frozen:
        """Only compiled code needs this, and it may lead far into a library."""
        return Frozen(self.function)

    @property
    def names(self) -> frozenset[str]:
        """Every global, attribute and string that it mentions: a field of the view that is not here is never read."""
        return self.frozen.names

    @cached_property
    def key(self) -> str:
        """Changes whenever the compiled code would. If that cannot be told, it is new each time."""
        return secrets.token_hex(12) if self.frozen.hidden else self.frozen.key

    @property
    def prints_at(self) -> Place | None:
        """Its first `print` or `breakpoint`."""
        for code in self.codes:
            for step in dis.get_instructions(code):
                if step.opname == "LOAD_GLOBAL" and step.argval in ("print", "breakpoint") and step.positions:
                    return code.co_filename, step.positions.lineno or code.co_firstlineno
        return None

    @cached_property
    def places(self) -> list[Place]:
        """Of each instruction. Two programs with one key have the same instructions, though their lines may differ."""
        codes = self.frozen.codes
        return [(code.co_filename, line or 0) for code in codes for line, *_ in code.co_positions()]

    def place_of(self, file: str, line: int) -> int:
        return self.places.index((file, line)) if (file, line) in self.places else 0

    def outside(self) -> Iterator[tuple[object, bool, Place]]:
        """All that it reaches by a global name and dots, such as `np.random.rand`, and whether it calls that bare."""
        for helper in self.own.helpers:
            known = reached(helper)
            for code in nested(helper.__code__):
                steps = [step for step in dis.get_instructions(code) if step.opname not in _FILLERS]
                thing = None
                for step, following in zip(steps, steps[1:], strict=False):  # noqa: RUF007
                    if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                        thing = known.get(step.argval)
                    elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(thing, ModuleType | type):
                        thing = getattr(thing, step.argval, None)
                    else:
                        thing = None
                        continue
                    line = (step.positions and step.positions.lineno) or code.co_firstlineno
                    yield thing, (following.opname, following.arg) == ("CALL", 0), (code.co_filename, line)

    def jitted(self, tag: str) -> Any:
        """A copy for numba, in which the helpers are compiled too. `tag` keeps its symbols apart from all others."""
        return self._copy(self.function, tag, set(), {})

    def _copy(self, given: Any, tag: str, names: set[str], copies: dict[object, Any]) -> Any:
        thing = undecorated(given)
        if isinstance(thing, FunctionType) and thing in self.frozen.helpers and not self.frozen.has_twin(thing):
            return copies[thing] if thing in copies else self._copy_function(given, tag, copies)
        if isinstance(thing, ModuleType) and self.frozen.follows(thing):
            key = (thing, frozenset(names))
            if key not in copies:
                copies[key] = ModuleType(thing.__name__)
                for name in names & vars(thing).keys():
                    setattr(copies[key], name, self._copy(vars(thing)[name], tag, names, copies))
                if "__getattr__" in vars(thing):
                    copies[key].__getattr__ = partial(getattr, thing)
            return copies[key]
        if type(thing) in (list, tuple):  # numba reads no global list; in an array, `+` and `*` would mean other things
            items = [self._copy(item, tag, names, copies) for item in _alike(thing)]
            return tuple(items) if len(items) <= _LONGEST_TUPLE else thing
        return thing.copy() if isinstance(thing, np.ndarray) else given

    def _copy_function(self, given: Any, tag: str, copies: dict[object, Any]) -> Any:
        function = undecorated(given)
        code = function.__code__
        defaults = [p.default for p in arguments_of(function)]
        code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        scope: dict[str, Any] = {"__name__": __name__, "__builtins__": vars(builtins)}
        cells = {name: CellType() for name in code.co_freevars}
        kept = tuple(self._copy(one, tag, set(), copies) for one in defaults if one is not inspect.Parameter.empty)
        copy = FunctionType(code, scope, function.__name__, kept, tuple(cells.values()))
        copy.__qualname__ = f"{function.__name__}_{len(copies)}_{tag}"
        if _is_bluffsims(function):
            copies[function] = jit(copy, **CHECKED)
        elif is_jitted(given) and not self.own.is_own(function):  # written for numba, and never plain Python
            copies[function] = jit(copy, BoundedCompiler, **CHECKED | kept_options(given))
        else:
            copies[function] = jit(copy, StrictCompiler, **CHECKED)
        for name, thing in reached(function).items():
            if name in cells:
                cells[name].cell_contents = self._copy(thing, tag, mentioned(function), copies)
            else:
                scope[name] = self._copy(thing, tag, mentioned(function), copies)
        return copies[function]


_FILLERS = {"EXTENDED_ARG", "PRECALL", "PUSH_NULL"}  # which of them stand between a name and its call varies


def _is_bluffsims(function: FunctionType) -> bool:
    return (function.__module__ or "").startswith("bluffsim.")


def arguments_of(function: FunctionType) -> list[inspect.Parameter]:
    """From Python 3.14, an annotation may name what does not exist. It is then a `ForwardRef`."""
    lenient: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        lenient["annotation_format"] = Format.FORWARDREF
    return list(inspect.signature(function, follow_wrapped=False, **lenient).parameters.values())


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
