"""Copies for numba of all that a program reaches. An author's functions are rewritten on the way."""

import builtins
import dis
from functools import partial
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from bluffsim.sim.compiler.backend.numba_config import jit
from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS, BoundedCompiler
from bluffsim.sim.compiler.checks.operations import NO_NUMPY
from bluffsim.sim.compiler.checks.strict import StrictCompiler
from bluffsim.sim.compiler.desugar.functions import Problem, rewrite
from bluffsim.sim.compiler.desugar.runtime.constants import LONGEST_TUPLE, Constants
from bluffsim.sim.compiler.desugar.source import definition
from bluffsim.sim.compiler.desugar.table_calls import TableCalls
from bluffsim.sim.compiler.inspection.dependencies import (
    FrozenDependencies,
    defaults_of,
    kept_options,
    nested_codes,
    referenced_names,
    referenced_values,
    uncached,
    undecorated,
)
from bluffsim.sim.compiler.inspection.origins import is_bluffsims


class Clones:
    def __init__(self, frozen: FrozenDependencies, tag: str, unrolls: bool, table_calls: TableCalls | None) -> None:
        self._frozen, self._tag, self._table_calls = frozen, tag, table_calls
        self._made: dict[object, Any] = {}
        self._constants = Constants(frozen, tag, lambda thing: self.of(thing, frozen.names), unrolls)
        self.problems: list[Problem] = []  # that rewriting has met. Each fails the compile, if that gets to it
        self.table_problems: list[Problem] = []  # these fail it in any case
        self.lost: list[FunctionType] = []  # those whose source was not found, and so were not rewritten

    def of(self, given: Any, names: frozenset[str] = frozenset()) -> Any:
        """Of a module, only these names are copied."""
        thing = uncached(undecorated(given))
        if isinstance(thing, staticmethod) or (isinstance(thing, MethodType) and isinstance(thing.__self__, type)):
            thing = uncached(thing.__func__)
        if isinstance(thing, FunctionType) and thing in self._frozen.helpers and not self._frozen.has_overload(thing):
            key = given if isinstance(given, staticmethod | MethodType) else thing
            if key not in self._made:
                self._copy_function(given, thing, key)
            if uncached(given) is not given:
                self._made[key].is_cached = True  # plain Python would keep a change to what it returns
            return self._made[key]
        if isinstance(thing, ModuleType) and self._frozen.follows(thing):
            if (thing, names) not in self._made:
                copy = self._made[thing, names] = ModuleType(thing.__name__)
                for name in names & vars(thing).keys():
                    setattr(copy, name, self.of(vars(thing)[name], names))
                if "__getattr__" in vars(thing):
                    vars(copy)["__getattr__"] = partial(getattr, thing)
            return self._made[thing, names]
        if type(thing) in (list, tuple):  # numba reads no global list; in an array, `+` and `*` would mean other things
            items = [self.of(item, names) for item in _alike(thing)]
            return tuple(items) if len(items) <= LONGEST_TUPLE else thing
        if isinstance(thing, np.ndarray):  # numba would let it be changed, if it is a default or is in a tuple
            given = thing.copy()
            given.flags.writeable = False
        return given

    def _copy_function(self, given: Any, function: FunctionType, key: object) -> None:
        def keep(copy: FunctionType) -> None:
            copy.__qualname__ = f"{function.__name__}_{len(self._made)}_{self._tag}"
            if is_bluffsims(function):
                self._made[key] = jit(copy, **CHECKED_OPTIONS)
            elif is_for_numba:
                self._made[key] = jit(copy, BoundedCompiler, **CHECKED_OPTIONS | kept_options(given))
            else:
                self._made[key] = jit(copy, StrictCompiler, **CHECKED_OPTIONS)

        is_for_numba = is_jitted(given) and not self._frozen.is_own(function)  # and never plain Python
        if not is_bluffsims(function) and not is_for_numba:
            if tree := definition(function.__code__):
                if self._table_calls:
                    self.table_problems += self._table_calls.rewrite(function, tree)
                problems = rewrite(function, tree, given, self._constants, keep)
                self.problems += problems
                return
            self.lost.append(function)
        code, names = function.__code__, frozenset(referenced_names(function))
        code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        scope: dict[str, Any] = {"__name__": __name__, "__builtins__": vars(builtins)}
        scope[NO_NUMPY] = not self._constants.meets_numpy
        cells = {name: CellType() for name in code.co_freevars}
        defaults = tuple(map(self.of, defaults_of(function).values()))
        keep(FunctionType(code, scope, function.__name__, defaults, tuple(cells.values())))
        for name, thing in referenced_values(function).items():
            if name in cells:
                cells[name].cell_contents = self.of(thing, names)
            else:
                scope[name] = self.of(thing, names)

    def prints(self) -> list[tuple[str, int]]:
        """Where a function that was not rewritten has `print` or `breakpoint`. numba would take the first."""
        steps = (
            (code, step)
            for each in self.lost
            for code in nested_codes(each.__code__)
            for step in dis.get_instructions(code)
        )
        return [
            (code.co_filename, (step.positions and step.positions.lineno) or code.co_firstlineno)
            for code, step in steps
            if step.opname == "LOAD_GLOBAL" and step.argval in ("print", "breakpoint")
        ]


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
