"""Turns the choices of a game file or a rule file into the PettingZoo environment's actions and observations.

The spaces must be fixed before any game is played, so they are laid out from the signatures of some trial games. Other
games may bring an option that those never offered. The last two actions reach any such option.
"""

from collections.abc import Mapping, Sequence

from bluffsim.sim.compiler.sequences import LIST
from bluffsim.sim.engine.choices.buffer import LARGEST_NUMBER
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.choices.signature import Signature
from bluffsim.sim.envs.encoding import Features

PILOT_ASKS = 5000  # the choices in those trial games. Changing it changes the spaces that users' policies rely on
_LIST_ROOM = 2  # a list's slice holds this many times the most items that it had in them


class ChoiceEncoding:
    """Has an action for each known option of each choice, numbered from `first`. A `draft` holds the actions so far."""

    def __init__(self, names: Sequence[str], signatures: Mapping[str, Signature], first: int = 0) -> None:
        self._names, self._signatures = names, {name: signatures[name] for name in names if name in signatures}
        known = {
            (name, option): f"{name} {label}"
            for name, signature in self._signatures.items()
            for option, label in sorted(signature.labels.items())
        }
        self.actions = [*known.values(), "take other", "next other"] if names else []
        self._numbers = {key: first + index for index, key in enumerate(known)}
        self._take, self._next = first + len(known), first + len(known) + 1

    def legal(self, question: ChoiceQuestion, draft: Sequence[int]) -> list[int]:
        """Return the actions that may come next."""
        known = {self._numbers.get((question.name, option)) for option in question.numbers}
        others_left = len(self._others(question)) - len(draft)
        return [*sorted(action for action in known if action is not None), *[self._take, self._next][:others_left]]

    def place(self, question: ChoiceQuestion, draft: Sequence[int]) -> int | None:
        """Return the place of the option that the draft takes, or None if it has taken none yet."""
        if draft[-1] == self._next:
            return None
        if draft[-1] == self._take:
            return question.numbers.index(self._others(question)[len(draft) - 1])
        return [self._numbers.get((question.name, option)) for option in question.numbers].index(draft[-1])

    def features(self, question: ChoiceQuestion | None, draft: Sequence[int]) -> Features:
        """Return the choice that is asked, and its facts. All is 0 for the other choices, or if none is asked."""
        if not self._names:
            return {}
        asked = question and question.name
        features: Features = {"choice": ([name == asked for name in self._names], 1)}
        for name, signature in self._signatures.items():
            for key, field in signature.facts.items():
                fact = question.plain_facts[key] if question and name == asked else [] if field.shape == LIST else 0
                if isinstance(fact, list):
                    room = _LIST_ROOM * field.longest
                    features[f"{name}.{key}"] = [*fact[-room:], *[0] * (room - len(fact))], LARGEST_NUMBER
                    features[f"{name}.{key}.length"] = [len(fact)], LARGEST_NUMBER
                else:
                    features[f"{name}.{key}"] = [fact], LARGEST_NUMBER
        on_offer = self._others(question)[len(draft) :][:1] if question else []
        return features | {"other": (on_offer or [0], LARGEST_NUMBER)}

    def _others(self, question: ChoiceQuestion) -> list[int]:
        """Return the options that have no action of their own."""
        return [option for option in dict.fromkeys(question.numbers) if (question.name, option) not in self._numbers]
