"""A person in a seat. Each game's `person.py` has an `ask(question, person)` for the answers that aren't yes or no."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from bluffsim.sim.engine.question import Question
from bluffsim.sim.errors import InputError
from bluffsim.sim.rules.game import Game
from bluffsim.sim.text import quoted

T = TypeVar("T")


@dataclass(frozen=True)
class Person:
    read: Callable[[str], str]  # a prompt -> what was typed
    correct: Callable[[str], None]  # says what was wrong with it

    def answer(self, question: Question, game: Game) -> Any:
        if question.decision.returns is bool:
            return self.choose(question.decision.prompt, {"yes": True, "no": False})
        return game.module("person").ask(question, self)

    def write(self, prompt: str, understand: Callable[[str], T]) -> T:
        """Ask until `understand` raises no InputError."""
        while True:
            try:
                return understand(self.read(prompt).strip())
            except InputError as slip:
                self.correct(str(slip))

    def choose(self, prompt: str, choices: Mapping[str, T]) -> T:
        """One of the choices, or the start of just one, in either case. A lone choice needs no asking."""
        if len(choices) == 1:
            return next(iter(choices.values()))

        def understand(typed: str) -> T:
            word = typed.casefold()
            found = [name for name in choices if name.casefold() == word]
            found = found or [name for name in choices if name.casefold().startswith(word) and not word.isdigit()]
            if len(found) != 1:
                slip = f"{quoted(typed)} will not do. " if word not in ("", "?", "help") else ""
                raise InputError(f"{slip}Type one of: {', '.join(choices)}.")
            return choices[found[0]]

        return self.write(f"{prompt} [{'/'.join(choices)}]", understand)
