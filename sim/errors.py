"""What can go wrong, and how a message points at the right spelling."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """Wrong input. The message names the cause; the command line exits 2."""


class RunError(RuntimeError):
    """A run that could not go on. The command line exits 1."""

    result: Any = None  # of the games played, if they are sound and could not be saved


class StrategyError(RunError):
    """A strategy raised, or made a move that the rules forbid."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, after some games were played. `result` is theirs. The command line prints it and exits 130."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


def nearest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a misspelt word: the closest choice, else all of them."""
    by_lower = {choice.lower(): choice for choice in choices}
    begun = [choice for choice in by_lower if len(word) > 2 and choice.startswith(word.lower())]
    if close := get_close_matches(word.lower(), begun, n=1, cutoff=0) or get_close_matches(word.lower(), by_lower, n=1):
        return f"Did you mean '{by_lower[close[0]]}'?"
    return f"The choices are: {', '.join(by_lower.values())}." if by_lower else "There are none."
