"""Defines how the PettingZoo environment turns views into numbers, and numbered actions into answers.

Each built-in game's `encoding.py` implements `Encoding`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.policy.features import as_feature

NO, YES = range(2)  # the first two actions of every game

# Each name has some values and their upper bound. The lower is 0, except that `LARGEST_NUMBER` bounds both ways.
Features = dict[str, tuple[Sequence[float], float]]


class Encoding(ABC):
    """A game's observations and actions. An answer may take several actions, and `draft` holds those taken so far."""

    private_columns: tuple[str, ...]  # the block's columns that only the seat being asked may see

    def __init__(self, ruleset: Ruleset) -> None:
        self.rules: Any = ruleset.rules
        self.actions = ["no", "yes", *self._actions()]

    @abstractmethod
    def _actions(self) -> Iterable[str]:
        """Return the names of the actions after `NO` and `YES`."""

    @abstractmethod
    def sample(self) -> Any:
        """Return any view that is valid under these rules, from which to find the shape of an observation."""

    @abstractmethod
    def features(self, view: Any, draft: Sequence[int]) -> Features:
        """Return an observation. It is made from the view and the draft alone, so it cannot leak hidden state."""

    @abstractmethod
    def legal(self, decision: str, view: Any, draft: Sequence[int]) -> list[int]:
        """Return the actions that may come next, in a decision that is not a yes or a no."""

    @abstractmethod
    def answer(self, decision: str, view: Any, draft: Sequence[int]) -> Any:
        """Return the answer that the draft stands for, or None if the draft is incomplete."""

    @property
    @abstractmethod
    def last_turn(self) -> int:
        """The number of turns after which an unfinished game is cut off."""

    @abstractmethod
    def hidden(self, t: Any, seats: Sequence[int]) -> Features:
        """Return the hidden state of the game in lane 0, with the seats in this order. Only a critic may see it."""

    def unread_counts(self, names_read: frozenset[str]) -> tuple[int, ...]:
        """Return the indices of the counters that cannot affect play if the strategies mention only these names."""
        return ()

    def counters(self, view: Any) -> Features:
        """Return the rule files' counters as features, or nothing if no rule file keeps any."""
        numbers = [as_feature(view.counters[n] if view.counters else 0) for n in range(self.rules.rule_counters)]
        return {"counters": (numbers, 127)} if numbers else {}


def one_hot(place: int, size: int) -> list[bool]:
    return [index == place for index in range(size)]


def flatten(features: Features) -> NDArray[np.float32]:
    return np.array([number for part, _ in features.values() for number in part], np.float32)


def layout(features: Features) -> tuple[dict[str, slice], NDArray[np.float32]]:
    """Return the slice of each named feature in the flat vector, and the upper bound of each element."""
    fields, bounds = {}, list[float]()
    for name, (numbers, bound) in features.items():
        fields[name] = slice(len(bounds), len(bounds) + len(numbers))
        bounds += [bound] * len(numbers)
    return fields, np.array(bounds, np.float32)
