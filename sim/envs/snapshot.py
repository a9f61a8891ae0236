"""Copies the game in a block of one lane out as 64-bit words, and back into another block.

The PettingZoo environment uses it to copy and pickle itself, and `EnvPool` to suspend its games.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.batch.block import SEATS, Block
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH
from bluffsim.sim.engine.rollout import Rollout

Words = NDArray[np.int64]
_WORD = 8


def words_of(t: Block) -> Words:
    words: Words = t.memory.view(np.int64)
    return words


def mutable_word_indices(t: Block, first: tuple[str, ...] = (), unread: tuple[int, ...] = ()) -> tuple[Words, int]:
    """Return the indices of the block's words that a game can change, and the length of their leading group.

    The leading group has the scalars that the lanes share, and the columns named in `first`. The counters whose indices
    are in `unread` are left out.
    """
    return _word_indices(t.layout, t.players, t.counters_kept, first, unread)


@cache
def _word_indices(
    layout: np.dtype[Any], players: int, counters: int, first: tuple[str, ...], unread: tuple[int, ...]
) -> tuple[Words, int]:
    early, late = set[int](), set[int]()
    for name, (kind, offset, *_) in (layout.fields or {}).items():
        if not kind.shape and not kind.names:
            early.add(offset // _WORD)
        elif name == "counters":
            late.update(range(offset // _WORD, offset // _WORD + counters))
        elif kind.shape[-1:] == (COLUMN_LENGTH,) and not name.endswith(("_columns", "_stacks")):
            starts = np.arange(offset, offset + kind.itemsize, COLUMN_LENGTH * kind.base.itemsize).reshape(
                kind.shape[:-1]
            )
            used = starts[np.ix_(*(range(players if size == SEATS else size) for size in kind.shape[:-1]))]
            used = np.delete(used, unread, axis=0) if name == "counts" and unread else used
            (early if name in first else late).update(np.ravel(used // _WORD).tolist())
    return np.array([*sorted(early), *sorted(late)], np.int64), len(early)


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
