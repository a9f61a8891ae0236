"""A strategy's function with all that it reaches: what a result remembers it by, and a copy of it for numba.

numba freezes globals when it compiles, so all of them make up the identity under which compiled code is kept.
"""

import inspect
import secrets
import sys
from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any

from numba import njit

from bluffsim.sim.compiler.cache import digest
from bluffsim.sim.compiler.clones import Clones
from bluffsim.sim.compiler.desugar.source import definition
from bluffsim.sim.compiler.desugar.table_calls import TableCalls
from bluffsim.sim.compiler.inspection.dependencies import Dependencies, FrozenDependencies, fingerprint, undecorated
from bluffsim.sim.compiler.inspection.origins import is_bluffsims

Place = tuple[str, int]  # a file and a line


class Program:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function: FunctionType = undecorated(function)
        self.own = Dependencies(self.function)
        self.codes, self.fingerprint = self.own.codes, fingerprint(self.function)
        self.files = {code.co_filename for code in self.codes}
        self.is_bluffsims = is_bluffsims(self.function)

    @cached_property
    def frozen(self) -> FrozenDependencies:
        """Only compiled code needs this, and it may lead far into a library."""
        return FrozenDependencies(self.function)

    @property
    def names(self) -> frozenset[str]:
        """Every global, attribute and string that it mentions: a field of the view that is not here is never read."""
        return self.frozen.names

    @cached_property
    def key(self) -> str:
        """Changes whenever the compiled code would. If that cannot be told, it is new each time."""
        lost = [not (is_bluffsims(helper) or definition(helper.__code__)) for helper in self.frozen.helpers]
        return secrets.token_hex(12) if self.frozen.hidden else digest(self.frozen.key, lost)

    def problem(self, cause: str) -> tuple[str, str, int]:
        """Return a problem with the function as a whole, placed at its first line."""
        return cause, self.function.__code__.co_filename, self.function.__code__.co_firstlineno

    @property
    def lines(self) -> list[Place]:
        """Where each instruction is. Two programs with one key have the same instructions, but maybe on other lines."""
        return [(code.co_filename, line or 0) for code in self.frozen.codes for line, *_ in code.co_positions()]

    def clones(self, tag: str, unrolls: bool = False, table_calls: TableCalls | None = None) -> Clones:
        """Of it and its helpers, for numba. `tag` keeps their symbols apart from all others."""
        return Clones(self.frozen, f"{tag}_unrolled" if unrolls else tag, unrolls, table_calls)


def arguments_of(function: FunctionType) -> list[inspect.Parameter]:
    """From Python 3.14, an annotation may name what does not exist. It is then a `ForwardRef`."""
    lenient: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        lenient["annotation_format"] = Format.FORWARDREF
    return list(inspect.signature(function, follow_wrapped=False, **lenient).parameters.values())


def decorated(function: FunctionType) -> Any:
    return njit(function)
