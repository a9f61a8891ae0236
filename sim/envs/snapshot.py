"""Copies the game in a block of one lane out as 64-bit words, and back into another block.

The PettingZoo environment uses it to copy and pickle itself, and `EnvPool` to suspend its games.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.batch.words import Words, mutable_word_indices, words_of
from bluffsim.sim.engine.rollout import Rollout


@dataclass(frozen=True)
class Snapshot:
    """The words of a game that have changed since before the deal.

    It holds no address, so it can be restored in another process.
    """

    changes: list[tuple[NDArray[np.intp], Any]]  # for each of `_arrays`, the changed indices and their values

    @staticmethod
    def start(rollout: Rollout) -> Words:
        """Return the baseline that `of` compares with. Call this before anything is played."""
        return words_of(rollout.block)[mutable_word_indices(rollout.block)[0]]

    @classmethod
    def of(cls, rollout: Rollout, start: Words) -> "Snapshot":
        places = mutable_word_indices(rollout.block)[0]
        block, rows, *zeroed = arrays = _arrays(rollout)
        changed = [places[block[places] != start], np.arange(len(rows)), *(np.flatnonzero(a != 0) for a in zeroed)]
        return cls([(where, array[where]) for where, array in zip(changed, arrays, strict=True)])

    def restore(self, rollout: Rollout) -> None:
        """Write the game into a rollout of the same match, seed and deal, in which nothing has been played."""
        for (indices, values), array in zip(self.changes, _arrays(rollout), strict=True):
            array[indices] = values


def _arrays(rollout: Rollout) -> list[NDArray[Any]]:
    zeroed: list[NDArray[Any]] = [rollout.memories, *rollout.logs]
    return [words_of(rollout.block), rollout.row_buffer.ravel(), *(array.ravel().view(np.uint32) for array in zeroed)]
