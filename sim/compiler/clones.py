"""Makes the clones that numba compiles in place of a program's functions, modules and data. `Program` calls it.

A user's functions are desugared on the way, and each clone gets the pipeline that suits its source.
"""

import builtins
import dis
from contextlib import suppress
from functools import partial
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from numba import typeof
from numba.extending import is_jitted

from bluffsim.sim.compiler.backend.numba_config import jit
from bluffsim.sim.compiler.checks.bounds import CHECKED_OPTIONS, BoundedCompiler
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
        self._clones: dict[object, Any] = {}
        self._constants = Constants(frozen, tag, lambda obj: self.of(obj, frozen.names), unrolls)
        self.problems: list[Problem] = []  # from desugaring; each fails the compile if it is reached
        self.table_problems: list[Problem] = []  # these fail it in any case
        self.lost: list[FunctionType] = []  # those whose source was not found, and so were not rewritten

    def of(self, original: Any, names: frozenset[str] = frozenset()) -> Any:
        """Return the clone of a function, a module or a value. Of a module, only these names are cloned."""
        obj = uncached(undecorated(original))
        if isinstance(obj, staticmethod) or (isinstance(obj, MethodType) and isinstance(obj.__self__, type)):
            obj = uncached(obj.__func__)
        if isinstance(obj, FunctionType) and obj in self._frozen.helpers and not self._frozen.has_overload(obj):
            key = original if isinstance(original, staticmethod | MethodType) else obj
            if key not in self._clones:
                self._clone_function(original, obj, key)
            if uncached(original) is not original:
                self._clones[key].is_cached = True  # plain Python would keep a change to what it returns
            return self._clones[key]
        if isinstance(obj, ModuleType) and self._frozen.follows(obj):
            if (obj, names) not in self._clones:
                copy = self._clones[obj, names] = ModuleType(obj.__name__)
                for name in names & vars(obj).keys():
                    setattr(copy, name, self.of(vars(obj)[name], names))
                if "__getattr__" in vars(obj):
                    vars(copy)["__getattr__"] = partial(getattr, obj)
            return self._clones[obj, names]
        if type(obj) in (list, tuple):  # numba reads no global list; in an array, `+` and `*` would mean other things
            items = tuple(self.of(item, names) for item in _uniform(obj))
            if type(obj) is list:
                with suppress(ValueError):  # numba has no type for some item
                    self._constants.list_types.add(typeof(items))
            return items if len(items) <= LONGEST_TUPLE else obj
        if isinstance(obj, np.ndarray):  # numba would let it be changed, if it is a default or is in a tuple
            original = obj.copy()
            original.flags.writeable = False
        return original

    def _clone_function(self, original: Any, function: FunctionType, key: object) -> None:
        def register(copy: FunctionType) -> None:
            copy.__qualname__ = f"{function.__name__}_{len(self._clones)}_{self._tag}"
            if is_bluffsims(function):
                self._clones[key] = jit(copy, **CHECKED_OPTIONS)
            elif is_for_numba:
                self._clones[key] = jit(copy, BoundedCompiler, **CHECKED_OPTIONS | kept_options(original))
            else:
                self._clones[key] = jit(copy, StrictCompiler, **CHECKED_OPTIONS)

        is_for_numba = is_jitted(original) and not self._frozen.is_own(function)  # and never plain Python
        if not is_bluffsims(function) and not is_for_numba:
            if tree := definition(function.__code__):
                if self._table_calls:
                    self.table_problems += self._table_calls.rewrite(function, tree)
                problems = rewrite(function, tree, original, self._constants, register)
                self.problems += problems
                return
            self.lost.append(function)
        code, names = function.__code__, frozenset(referenced_names(function))
        code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        scope: dict[str, Any] = {"__name__": __name__, "__builtins__": vars(builtins)}
        scope |= self._constants.globals_for_checks
        cells = {name: CellType() for name in code.co_freevars}
        defaults = tuple(map(self.of, defaults_of(function).values()))
        register(FunctionType(code, scope, function.__name__, defaults, tuple(cells.values())))
        for name, obj in referenced_values(function).items():
            if name in cells:
                cells[name].cell_contents = self.of(obj, names)
            else:
                scope[name] = self.of(obj, names)

    def prints(self) -> list[tuple[str, int]]:
        """Return where functions that were not desugared use `print` or `breakpoint`. numba would compile `print`."""
        instructions = (
            (code, instruction)
            for function in self.lost
            for code in nested_codes(function.__code__)
            for instruction in dis.get_instructions(code)
        )
        return [
            (code.co_filename, (instruction.positions and instruction.positions.lineno) or code.co_firstlineno)
            for code, instruction in instructions
            if instruction.opname == "LOAD_GLOBAL" and instruction.argval in ("print", "breakpoint")
        ]


def _uniform(items: Any, floats: bool = False) -> Any:
    """Return a list's numbers, at any depth, as floats if one is. Only a tuple of one type takes a variable index."""

    def leaves(obj: Any) -> list[Any]:
        return [leaf for item in obj for leaf in leaves(item)] if type(obj) in (list, tuple) else [obj]

    all_leaves = leaves(items)
    if type(items) is list and all(isinstance(leaf, int | float) for leaf in all_leaves):
        floats |= any(isinstance(leaf, float) for leaf in all_leaves)
    if not floats:
        return list(items)
    return [_uniform(one, True) if type(one) is list else float(one) if type(one) is int else one for one in items]
