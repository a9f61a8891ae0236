"""What can go wrong."""

from typing import Any


class InputError(ValueError):
    """Wrong input. The message names the cause; the command line exits 2."""


class IncompatibleError(InputError):
    """Input that is sound, but not for this table: lives for three seats of four, or a policy for other rules."""


class RunError(RuntimeError):
    """A run that could not go on. The command line exits 1."""

    result: Any = None  # of the games played, if they are sound and could not be saved


class StrategyError(RunError):
    """A strategy raised, or made a move that the rules forbid."""


class RuleError(RunError):
    """A rule file raised, or did what cannot be done."""

    cause = ""  # the message, without the game


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, after some games were played. `result` is theirs. The command line prints it and exits 130."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
