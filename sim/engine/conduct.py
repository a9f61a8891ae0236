"""What a user's function has been found to do that a result should warn of, and a watch on it as plain Python."""

import pickle
import random
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from bluffsim.sim.jit.program import Program
from bluffsim.sim.jit.state import State
from bluffsim.sim.roles import STRATEGY, Role
from bluffsim.sim.text import quoted

_FIRST_CALLS, _GROWTH = 32, 1.1  # each of the first calls is watched, and then ever fewer
_FREE_SECONDS, _SHARE = 0.5, 0.1  # of the time, at most: its data may be large

UNREPEATABLE = "so the seed will not repeat this result"


class Conduct:
    """One for each function that is loaded, whatever its parameters. A note completes `Way.author`."""

    def __init__(self, examined: bool = False) -> None:
        self.examined = examined  # by `agreement.py`
        self.when_compiled: list[str] = []
        self._notes: dict[str, None] = {}
        self._state: State | None = None
        self._role = STRATEGY
        self._calls = self._looked_at = self._draws = 0
        self._started = self._spent = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker examines nothing again, and watches for itself."""
        return Conduct, (True,)

    def note(self, *notes: str) -> None:
        self._notes |= dict.fromkeys(notes)

    def notes(self, compiled: bool) -> list[str]:
        if self._looked_at < self._calls and (self._affordable() or not self._looked_at):
            self._look()
        return [*self._notes, *(self.when_compiled if compiled else ())]

    def is_due(self) -> bool:
        """Counts a call in plain Python, and says whether to make it through `watch`."""
        self._calls += 1
        return self._calls <= _FIRST_CALLS or self._calls > self._looked_at * _GROWTH

    def watch(self, program: Program, role: Role, call: Callable[[], Any]) -> Any:
        """Nothing is asked twice, since a strategy may print, or spend money."""
        if self._calls == 1:
            self._started, self._role = time.monotonic(), role
            self._state = State(program.own)
            self._spent = time.monotonic() - self._started
        if not self._affordable():
            return call()
        before = _generators()
        answer = call()
        self._draws += _generators() != before
        if self._draws == 2:  # once may be another thread's doing
            self.note(f"draws from Python's or numpy's own random numbers, {UNREPEATABLE}. Use {role.dice}.")
        self._look()
        return answer

    def _affordable(self) -> bool:
        return self._spent < _FREE_SECONDS + _SHARE * (time.monotonic() - self._started)

    def _look(self) -> None:
        started, self._looked_at = time.monotonic(), self._calls
        if self._state and (name := self._state.changed()):
            self._state = None
            self.note(
                f"changes {quoted(name)} as it plays, which all its seats and games share. If it goes by that, it may "
                "know cards that it should not, and a replay, a row of decisions or a resumed run may go "
                f"otherwise. Keep what changes in {self._role.memory}{self._role.or_else}."
            )
        self._spent += time.monotonic() - started


def _generators() -> object:
    return random.getstate(), pickle.dumps(np.random.get_state(legacy=False))
