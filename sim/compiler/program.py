"""A user's function with all of its dependencies, as the loaders of strategies and rule files hand it to the compiler.

A program has a fingerprint, which results store, and a cache key. numba captures globals as constants when it compiles,
so the cache key covers all of them.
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
        """The dependencies that compiling captures.

        They are found only on demand, since they may go deep into a library.
        """
        return FrozenDependencies(self.function)

    @property
    def names(self) -> frozenset[str]:
        """Every global, attribute and string that the code mentions.

        A field of the view that is not here is never read.
        """
        return self.frozen.names

    @cached_property
    def key(self) -> str:
        """A cache key that changes whenever the compiled code would. If some dependency is hidden, it is random."""
        lost = [not (is_bluffsims(helper) or definition(helper.__code__)) for helper in self.frozen.helpers]
        return secrets.token_hex(12) if self.frozen.hidden else digest(self.frozen.key, lost)

    def problem(self, cause: str) -> tuple[str, str, int]:
        """Return a problem with the function as a whole, placed at its first line."""
        return cause, self.function.__code__.co_filename, self.function.__code__.co_firstlineno

    @property
    def lines(self) -> list[Place]:
        """The file and line of each instruction, which can differ between two programs that have the same key."""
        return [(code.co_filename, line or 0) for code in self.frozen.codes for line, *_ in code.co_positions()]

    def clones(self, tag: str, unrolls: bool = False, table_calls: TableCalls | None = None) -> Clones:
        """Return a maker of clones of the function and its helpers. `tag` makes their symbols unique."""
        return Clones(self.frozen, f"{tag}_unrolled" if unrolls else tag, unrolls, table_calls)


def arguments_of(function: FunctionType) -> list[inspect.Parameter]:
    """Return a function's parameters. From Python 3.14, an annotation with an undefined name is a `ForwardRef`."""
    lenient: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        lenient["annotation_format"] = Format.FORWARDREF
    return list(inspect.signature(function, follow_wrapped=False, **lenient).parameters.values())


def decorated(function: FunctionType) -> Any:
    return njit(function)
