"""Runs a learned player's functions as plain Python, so that it can be asked about a view that no game is showing.

`interactive/chances.py` uses it. The functions are the ones that are compiled for games, and only the `Actor` differs.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.policy.external_policy import ExternalPolicy, ObsBatch
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS, SpaceSpec
from bluffsim.sim.engine.policy.policy_net import PolicyNet, chances_in_python
from bluffsim.sim.engine.policy.rollout_buffer import MAX_ROW_WORDS
from bluffsim.sim.util.branches import draw_index

Features = NDArray[np.uint8]  # a row for each option of a step
Choice = tuple[int, int]  # an option, and one of its actions


class PythonActor(ABC):
    """Makes one decision about one view, any number of times. It keeps each step's features for the next time."""

    def __init__(self, function: Callable[..., Any], view: Any) -> None:
        self._function, self._first_row = function, [0] * MAX_ROW_WORDS
        function.describe_first_option(view, self._first_row)  # type: ignore[attr-defined]
        self._steps: dict[tuple[Choice, ...], tuple[Features, list[Choice]]] = {}  # by the choices that lead to each
        self._taken: tuple[Choice, ...] = ()
        self._options: list[tuple[list[int], int]] = []

    def decide(self, view: Any) -> Any:
        """Return the answer for the same view with other `dice`."""
        self._taken, self._options = (), []
        return self._function(view, self)

    def add_option(self, legal: int) -> list[int]:
        row = [0] * MAX_ROW_WORDS if self._taken or self._options else self._first_row
        self._options.append((row, legal))
        return row

    def needs_features(self) -> bool:
        return self._taken not in self._steps

    def choose(self, dice: Any) -> Choice:
        if self._taken not in self._steps:
            words = np.array([[int(word) % 2**64 for word in row] for row, _ in self._options], "<u8")
            masks = enumerate(legal for _, legal in self._options)
            legal = [(option, action) for option, mask in masks for action in range(ACTIONS) if mask >> action & 1]
            self._steps[self._taken] = words.view(np.uint8), legal
        features, legal = self._steps[self._taken]
        choice = self._pick(features, legal, dice)
        self._taken, self._options = (*self._taken, choice), []
        return choice

    @abstractmethod
    def _pick(self, features: Features, legal: Sequence[Choice], dice: Any) -> Choice: ...


class NetworkActor(PythonActor):
    def __init__(self, function: Callable[..., Any], view: Any, net: PolicyNet) -> None:
        super().__init__(function, view)
        self._net, self._chances = net, dict[tuple[Choice, ...], list[float]]()

    def _pick(self, features: Features, legal: Sequence[Choice], dice: Any) -> Choice:
        if self._taken not in self._chances:
            self._chances[self._taken] = chances_in_python(self._net, features, legal)
        return legal[draw_index(dice, self._chances[self._taken])]


class ExternalActor(PythonActor):
    """Asks an external policy, with the observations and masks that `obs_buffer.py` would write."""

    def __init__(
        self, function: Callable[..., Any], view: Any, policy: ExternalPolicy, spec: SpaceSpec, decision: int
    ) -> None:
        super().__init__(function, view)
        self._policy, self._batch, self._decision = policy, ObsBatch(spec, 1), decision
        self._head = next(head for head in spec.heads if decision in head.decisions)

    def _pick(self, features: Features, legal: Sequence[Choice], dice: Any) -> Choice:
        first, option = self._batch.space_spec.first_option, 0
        if len(features) > 1:
            option = self._ask(features[0], range(first, first + len(features)), dice, is_picking=True) - first
        actions = {self._head.numbers[action]: action for owner, action in legal if owner == option}
        number = self._ask(features[option], list(actions), dice) if len(actions) > 1 else min(actions)
        return option, actions[number]

    def _ask(self, row: Features, legal: Sequence[int], dice: Any, is_picking: bool = False) -> int:
        batch, part = self._batch, self._head.features
        batch.observations[0], batch.masks[0], batch.steps[0], batch.luck[0] = 0, False, 0, dice.random()
        batch.observations[0, [self._decision, *[batch.space_spec.picking] * is_picking]] = 1
        batch.observations[0, part], batch.masks[0, legal] = row[: part.stop - part.start], True
        self._policy.answer(batch, np.zeros(1, np.intp), lambda row: "asked for advice")
        return int(batch.taken[0, 0])
