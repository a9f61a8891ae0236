"""One user's strategy or rule file, and whether it plays compiled or as plain Python."""

from collections.abc import Sequence
from functools import cached_property
from types import FunctionType
from typing import Any

from bluffsim.sim.compiler.diagnostics import CompileError, Problem
from bluffsim.sim.engine.isolation.seat_state import InitialState
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import printable


class UserCode:
    """All of a strategy's functions share one of these, whatever their parameters, and so do a rule's.

    They fall back to Python together, because compiled code would not see what the others change in a global.
    """

    def __init__(self, author: str, functions: Sequence[FunctionType]) -> None:
        self.author = author  # the start of a sentence, as in "The strategy 'bot.py'"
        self.problems: list[Problem] = []  # why it plays as plain Python, if it has fallen back
        self.has_compiled = False
        self.verified: set[object] = set()  # the rules and parameters under which it was compared with plain Python
        self.seconds_verifying = 0.0
        self.first_verified_at: float | None = None
        self._functions, self._is_announced = functions, False

    @cached_property
    def initial_state(self) -> InitialState:
        return InitialState(self.author, self._functions)

    def fall_back(self, problems: Sequence[Problem]) -> None:
        """Play as plain Python from now on."""
        self.problems, self.has_compiled = [*self.problems, *problems], False

    def announce(self, require_compile: bool = False) -> None:
        """If it has fallen back, say why on stderr, once; or raise, if it was required to compile."""
        if self.problems and require_compile:
            raise CompileError(self.author, self.problems)
        if self.problems and not self._is_announced:
            self._is_announced = True
            print_stderr(printable(CompileError(self.author, self.problems).in_one_line()))

    def __getstate__(self) -> dict[str, Any]:
        """A worker is told the outcome, and says nothing again."""
        return vars(self) | {"_is_announced": True, "verified": set()}
