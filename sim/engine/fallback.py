"""Tracks whether a user's strategy or rule file runs compiled, or has fallen back to plain Python, and why.

The loaders create a `UserCode`. `Match.compile` and `jobs/verification.py` may make it fall back.
"""

from collections.abc import Sequence
from functools import cached_property
from types import FunctionType
from typing import Any

from bluffsim.sim.compiler.diagnostics import CompileError, Problem
from bluffsim.sim.engine.isolation.seat_state import InitialState
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import printable


class UserCode:
    """The state that all the functions of one strategy or rule file share, whatever their parameters.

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
        """If the code has fallen back, print why on stderr, once. With `require_compile`, raise instead."""
        if self.problems and require_compile:
            raise CompileError(self.author, self.problems)
        if self.problems and not self._is_announced:
            self._is_announced = True
            print_stderr(printable(CompileError(self.author, self.problems).in_one_line()))

    def __getstate__(self) -> dict[str, Any]:
        """Send a worker the outcome, marked as announced so that the worker does not print it again."""
        return vars(self) | {"_is_announced": True, "verified": set()}
