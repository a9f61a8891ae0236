"""Asks a person for decisions, in `bluffsim play`.

Each game's `prompts.py` has an `ask(question, prompter)` that uses this module, a `TIP` that opens the game, and
the `HELP` that lists what may be typed.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import quoted

T = TypeVar("T")

YES_OR_NO = {"yes": True, "no": False}


class Back(Exception):
    """The person takes back the part of an answer that they have given so far."""


@dataclass(frozen=True)
class Prompter:
    """Reads a person's answers, and asks again after a mistake."""

    read: Callable[[str], str]  # a prompt -> what was typed
    correct: Callable[[str], None]  # shows the person what was wrong with an answer
    commands: Mapping[str, Callable[[], None]] = field(default_factory=dict)  # words that any prompt accepts
    early_answers: dict[str, Any] = field(default_factory=dict)  # by decision, answers given before it was asked

    def ask_text(self, prompt: str, parse: Callable[[str], T]) -> T:
        """Ask until `parse` accepts the text without an `InputError`, and return its result.

        A command is looked for last, so that a game's own option of the same name can still be chosen.
        """
        while True:
            typed = self.read(prompt).strip()
            try:
                return parse(typed)
            except InputError as error:
                mistake = str(error)
            if command := self.commands.get(typed.casefold()):
                command()
            else:
                self.correct(mistake)

    def with_way_back(self) -> "Prompter":
        """Return a prompter for the later parts of an answer, at which `back` raises `Back`."""
        return replace(self, commands={**self.commands, "back": _go_back})

    def choose(self, prompt: str, choices: Mapping[str, T]) -> T:
        """Return the value of the choice that the person types. If there is only one choice, do not ask."""
        if len(choices) == 1:
            return next(iter(choices.values()))
        return self.ask_text(offer(prompt, choices), lambda typed: chosen(typed, choices))


def _go_back() -> None:
    raise Back


def offer(prompt: str, choices: Mapping[str, Any]) -> str:
    return f"{prompt} [{'/'.join(choices)}]"


def matching_choices(typed: str, choices: Mapping[str, Any]) -> list[str]:
    """Return the choice that was typed, ignoring case, or else all that start with it. A number must match whole."""
    word = typed.casefold()
    whole = [name for name in choices if name.casefold() == word]
    return whole or [name for name in choices if word and name.casefold().startswith(word) and not word.isdigit()]


def chosen(typed: str, choices: Mapping[str, T], otherwise: str = "") -> T:
    """Return the value of the one choice that matches, or raise `InputError`. `otherwise` is added to the message."""
    if len(matches := matching_choices(typed, choices)) != 1:
        mistake = f"{quoted(typed)} will not do. " if typed else ""
        raise InputError(f"{mistake}Type one of: {', '.join(choices)}. {otherwise}".rstrip())
    return choices[matches[0]]
