"""Lets strategies and rules that play as plain Python take part in a vector environment's games.

Machine code moves those games in and out of one block. It calls back here, and each call first fetches what Python
keeps for the game that is then in the block.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.outside import Batch
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.scribe import is_waiting
from bluffsim.sim.engine.sitting import Sitting, decisions_of
from bluffsim.sim.jit.compiler import ENTRY_TYPE


class PythonSeats:
    def __init__(self, sittings: Sequence[Sitting], batch: Batch, memories: NDArray[np.float64]) -> None:
        """`memories` has a row for each game, which holds all its seats' `view.memory`."""
        self.error: BaseException | None = None  # raised by a strategy, since machine code cannot pass it on
        self._memories, self._panel = memories, batch.panel
        self._callbacks: list[Callable[[int], int]] = []
        self._games: dict[int, Any] = {}
        for sitting in sittings:
            sitting.python.games, sitting.python.slot = self._games, lambda: self._panel.first_row
            self._callbacks.append(callback := ENTRY_TYPE(partial(self._decide, sitting)))
            for seat, bot in enumerate(sitting.bots):
                for index, name in decisions_of(sitting.ruleset):
                    if bot and not bot.ways[name].compiled:
                        sitting.block.deciders[seat, index] = int.from_bytes(bytes(callback), sys.byteorder)

    def forget(self, games: Iterable[int]) -> None:
        """Drop what is kept for some games, which are about to be dealt afresh."""
        for game in games if self._games else ():
            self._games.pop(game, None)

    def _decide(self, sitting: Sitting, address: int) -> bool:
        """Answer the block's open question, and return whether that failed."""
        t, memory = sitting.block, self._memories[self._panel.first_row]
        try:
            if is_waiting(t, 0):
                sitting.seed, sitting.deals = t.seed % 2**64, range(t.first_deal, t.first_deal + 1)
                sitting.memories.flat[:] = memory
                sitting.viewer.job.views[t.who[0]] = 0  # this seat's last view was of another game
                (question := Question(sitting, t.who[0])).answer(question.ask_python())
                memory[:] = sitting.memories.flat
        except BaseException as error:
            self.error = error
            return True
        return False
