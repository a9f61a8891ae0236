"""Views as numbers and answers as numbered actions. Each game's `encoding.py` has the `Encoding` for it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.policy.features import as_feature

NO, YES = range(2)  # the first two actions of every game

Features = dict[str, tuple[Sequence[float], float]]  # under each name: some numbers from 0 up, and their bound


class Encoding(ABC):
    """An answer may take several actions. Those taken so far are its `draft`."""

    private_columns: tuple[str, ...]  # the block's columns that hold something for the seat asked alone

    def __init__(self, ruleset: Ruleset) -> None:
        self.rules: Any = ruleset.rules
        self.actions = ["no", "yes", *self._actions()]

    @abstractmethod
    def _actions(self) -> Iterable[str]:
        """The names of those after `NO` and `YES`."""

    @abstractmethod
    def sample(self) -> Any:
        """Any view under these rules."""

    @abstractmethod
    def features(self, view: Any, draft: Sequence[int]) -> Features:
        """Made of the view alone, so they hold nothing that the seat cannot know."""

    @abstractmethod
    def legal(self, decision: str, view: Any, draft: Sequence[int]) -> list[int]:
        """For a decision that is not a yes or a no."""

    @abstractmethod
    def answer(self, decision: str, view: Any, draft: Sequence[int]) -> Any:
        """None until the draft is whole."""

    @property
    @abstractmethod
    def last_turn(self) -> int:
        """A game that goes on after it is cut off."""

    @abstractmethod
    def hidden(self, t: Any, seats: Sequence[int]) -> Features:
        """What no view holds, of the first game of a block, with the seats in this order. For a critic alone."""

    def unread_counts(self, names_read: frozenset[str]) -> tuple[int, ...]:
        """Those of the game's counters that change nothing in it, if the strategies mention only these names."""
        return ()

    def counters(self, view: Any) -> Features:
        """Only where a rule file keeps any."""
        numbers = [as_feature(view.counters[n] if view.counters else 0) for n in range(self.rules.rule_counters)]
        return {"counters": (numbers, 127)} if numbers else {}


def one_hot(place: int, size: int) -> list[bool]:
    return [index == place for index in range(size)]
