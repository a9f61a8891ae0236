"""A person in a seat. Each game's `prompts.py` has an `ask(question, person)`, and a `HINT` of what may be typed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import quoted

T = TypeVar("T")

YES_OR_NO = {"yes": True, "no": False}


@dataclass(frozen=True)
class Prompter:
    read: Callable[[str], str]  # a prompt -> what was typed
    correct: Callable[[str], None]  # says what was wrong with it
    said_ahead: dict[str, Any] = field(default_factory=dict)  # by decision, answers given before it was asked

    def ask_text(self, prompt: str, understand: Callable[[str], T]) -> T:
        """Ask until `understand` raises no InputError."""
        while True:
            try:
                return understand(self.read(prompt).strip())
            except InputError as slip:
                self.correct(str(slip))

    def choose(self, prompt: str, choices: Mapping[str, T]) -> T:
        """A lone choice needs no asking."""
        if len(choices) == 1:
            return next(iter(choices.values()))
        return self.ask_text(offer(prompt, choices), lambda typed: chosen(typed, choices))


def offer(prompt: str, choices: Mapping[str, Any]) -> str:
    return f"{prompt} [{'/'.join(choices)}]"


def matching_choices(typed: str, choices: Mapping[str, Any]) -> list[str]:
    """The choice that was typed, in either case, or else all that start so."""
    word = typed.casefold()
    whole = [name for name in choices if name.casefold() == word]
    return whole or [name for name in choices if word and name.casefold().startswith(word) and not word.isdigit()]


def chosen(typed: str, choices: Mapping[str, T], otherwise: str = "") -> T:
    """`otherwise` is a sentence on what else would do."""
    if len(found := matching_choices(typed, choices)) != 1:
        slip = f"{quoted(typed)} will not do. " if typed.casefold() not in ("", "?", "help") else ""
        raise InputError(f"{slip}Type one of: {', '.join(choices)}. {otherwise}".rstrip())
    return choices[found[0]]
