"""Defines the exceptions that bluffsim raises. The command line turns each into a message and an exit code."""

from typing import Any


class InputError(ValueError):
    """The input is wrong. The message names the cause, and the command line exits with 2."""


class IncompatibleError(InputError):
    """The input is valid, but not for these rules: lives for three seats of four, or a policy for another deck."""


class RunError(RuntimeError):
    """A run could not go on. The command line exits with 1."""

    result: Any = None  # the result of the games played, if it is valid but could not be saved


class StrategyError(RunError):
    """A strategy raised, or made a move that the rules forbid."""


class RuleError(RunError):
    """A rule file raised, or asked for something impossible."""

    cause = ""  # the message, without the part that says which game it was


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came after some games were played. The command line prints their `result` and exits with 130."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
