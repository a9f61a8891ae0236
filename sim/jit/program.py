"""A strategy's function with all that it reaches: what a result remembers it by, and a copy of it for numba.

numba freezes globals when it compiles, so all of them make up the identity under which compiled code is kept.
"""

import dis
import inspect
import secrets
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

from numba import njit

from bluffsim.sim.jit.cache import digest
from bluffsim.sim.jit.copies import Copies
from bluffsim.sim.jit.everyday.source import definition
from bluffsim.sim.jit.origins import is_bluffsims
from bluffsim.sim.jit.reach import Frozen, Reach, fingerprint, nested, reached, undecorated

Place = tuple[str, int]  # a file and a line


class Program:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function: FunctionType = undecorated(function)
        self.own = Reach(self.function)
        self.codes, self.fingerprint = self.own.codes, fingerprint(self.function)
        self.files = {code.co_filename for code in self.codes}
        self.is_bluffsims = is_bluffsims(self.function)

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
        lost = [not (is_bluffsims(helper) or definition(helper.__code__)) for helper in self.frozen.helpers]
        return secrets.token_hex(12) if self.frozen.hidden else digest(self.frozen.key, lost)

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

    def copies(self, tag: str, unrolls: bool = False) -> Copies:
        """Of it and its helpers, for numba. `tag` keeps their symbols apart from all others."""
        return Copies(self.frozen, f"{tag}_unrolled" if unrolls else tag, unrolls)


_FILLERS = {"EXTENDED_ARG", "PRECALL", "PUSH_NULL"}  # which of them stand between a name and its call varies


def arguments_of(function: FunctionType) -> list[inspect.Parameter]:
    """From Python 3.14, an annotation may name what does not exist. It is then a `ForwardRef`."""
    lenient: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        lenient["annotation_format"] = Format.FORWARDREF
    return list(inspect.signature(function, follow_wrapped=False, **lenient).parameters.values())


def decorated(function: FunctionType) -> Any:
    return njit(function)
