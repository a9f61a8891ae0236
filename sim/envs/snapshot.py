"""The game in a block of one lane, as some words that can be taken out of it and put into another."""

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
    """Of the words that a game can change, but for the counts that are `unread`.

    So many come first: what the lanes share, and the columns named.
    """
    return _places(t.layout, t.players, t.counters_kept, first, unread)


@cache
def _places(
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
    """Only what has changed since the deal, so it holds no address, and serves in another process."""

    changes: list[tuple[NDArray[np.intp], Any]]  # for each of `_arrays`: some places, and what they hold

    @staticmethod
    def start(rollout: Rollout) -> Words:
        """To be taken before anything is played."""
        return words_of(rollout.block)[mutable_word_indices(rollout.block)[0]]

    @classmethod
    def of(cls, rollout: Rollout, start: Words) -> "Snapshot":
        places = mutable_word_indices(rollout.block)[0]
        block, rows, *zeroed = arrays = _arrays(rollout)
        changed = [places[block[places] != start], np.arange(len(rows)), *(np.flatnonzero(a != 0) for a in zeroed)]
        return cls([(where, array[where]) for where, array in zip(changed, arrays, strict=True)])

    def restore(self, rollout: Rollout) -> None:
        """At the same table, seed and deal, where nothing has been played."""
        for (where, held), array in zip(self.changes, _arrays(rollout), strict=True):
            array[where] = held


def _arrays(rollout: Rollout) -> list[NDArray[Any]]:
    zeroed: list[NDArray[Any]] = [rollout.memories, *rollout.logs]
    return [words_of(rollout.block), rollout.row_buffer.ravel(), *(array.ravel().view(np.uint32) for array in zeroed)]
