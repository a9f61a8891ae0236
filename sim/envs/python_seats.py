"""Lets strategies and rule files that run as plain Python take part in an `EnvPool`'s games.

Machine code moves those games in and out of one block. It calls back to this module, which first fetches the Python
state of the game that is then in the block.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.jit import ENTRY_TYPE
from bluffsim.sim.engine.policy.external_policy import ObsBatch
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout import Rollout, decisions_of
from bluffsim.sim.engine.views.view_encoder import is_waiting


class PythonSeats:
    """Installs a Python callback in place of the strategy loop of every decision that is not compiled."""

    def __init__(self, rollouts: Sequence[Rollout], batch: ObsBatch, memories: NDArray[np.float64]) -> None:
        """`memories` has a row for each game, which holds all its seats' `view.memory`."""
        self.error: BaseException | None = None  # raised by a strategy, since machine code cannot pass it on
        self._memories, self._obs_buffer = memories, batch.obs_buffer
        self._callbacks: list[Callable[[int], int]] = []
        self.games: dict[int, Any] = {}
        for rollout in rollouts:
            rollout.python.games, rollout.python.slot = self.games, lambda: self._obs_buffer.first_row
            self._callbacks.append(callback := ENTRY_TYPE(partial(self._decide, rollout)))
            for seat, bot in enumerate(rollout.bots):
                for index, name in decisions_of(rollout.ruleset):
                    if bot and not bot.decision_fns[name].compiled:
                        rollout.block.strategy_loops[seat, index] = int.from_bytes(bytes(callback), sys.byteorder)

    def forget(self, games: Iterable[int]) -> None:
        """Drop the Python state of some games, which are about to be dealt afresh."""
        for game in games if self.games else ():
            self.games.pop(game, None)

    @contextmanager
    def memory_in(self, rollout: Rollout) -> Iterator[None]:
        """Lend the memories of the game that is being played to a rollout, where plain Python looks for them."""
        memory = self._memories[self._obs_buffer.first_row]
        rollout.memories.flat[:] = memory
        yield
        memory[:] = rollout.memories.flat

    def _decide(self, rollout: Rollout, address: int) -> bool:
        """Answer the block's open question, and return whether that failed."""
        t = rollout.block
        try:
            if is_waiting(t, 0):
                rollout.seed, rollout.deals = t.seed % 2**64, range(t.first_deal, t.first_deal + 1)
                rollout.view_decoder.request.views[t.who[0]] = 0  # this seat's last view was of another game
                with self.memory_in(rollout):
                    (question := Question(rollout, t.who[0])).answer(question.ask_python())
        except BaseException as error:
            self.error = error
            return True
        return False
