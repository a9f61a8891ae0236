"""Calls strategies and rule files as plain Python, each with its own state for the game in progress.

A `Rollout` owns one `PythonCalls`. The state itself is managed by `isolation/`.
"""

from collections.abc import Callable
from typing import Any

from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.isolation.seat_state import InitialState, SeatState


class PythonCalls:
    """Makes the Python calls for one block, which has one lane whenever plain Python plays."""

    def __init__(self, t: Block, shares: bool, is_trial: bool, *, isolates_all: bool = False) -> None:
        """If seats are to share large data, `check_unchanged` must be called before their games are counted.

        With `isolates_all`, even code that compiles is given its own state, as a game may be run several times over.
        """
        self._isolates_all = isolates_all
        self._t, self._shares, self._is_trial = t, shares, is_trial
        self._used: dict[int, InitialState] = {}
        # By slot: the deal in progress, and each owner's state in it. A copy of the game must take this along.
        self.games: dict[int, tuple[int, dict[str, SeatState]]] = {}
        self.slot: Callable[[], int] = lambda: 0  # replaced by whoever moves several games through the block

    def function(self, owner: str, fn: DecisionFn) -> Callable[..., Any]:
        """Return the function to call for a seat or a rule file, which `owner` tells apart from the others."""
        user = fn.user
        if not user or (user.has_compiled and not self._isolates_all):
            return fn.function
        if not (fn.is_method or user.initial_state.variables(self._is_trial) or user.initial_state.scan.may_draw):
            return fn.function
        t, initial = self._t, self._used.setdefault(id(user), user.initial_state)

        def isolated(*arguments: Any) -> Any:
            deal, slot = t.first_deal + t.game[0] * t.deal_step, self.slot()
            if slot not in self.games or self.games[slot][0] != deal:
                self.games[slot] = deal, {}
            if (state := (states := self.games[slot][1]).get(owner)) is None:
                state = states[owner] = SeatState(initial, f"{t.seed} {deal} {owner}", self._shares, self._is_trial)
            return (
                state.call(fn.function, *arguments, state.objects)
                if fn.is_method
                else state.call(fn.function, *arguments)
            )

        return isolated

    def forget(self, owner: str) -> None:
        """Drop an owner's state in the current game, so that its next call starts afresh."""
        for _, states in self.games.values():
            states.pop(owner, None)

    def check_unchanged(self) -> None:
        for initial in self._used.values():
            initial.check_unchanged()
