"""Finds the 64-bit words of a block of one lane that a game can change, for whatever saves and restores a game."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.batch.block import SEATS, Block
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH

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
    constant = () if t.rule_files else t.RULE_COLUMNS
    return _word_indices(t.layout, t.players, t.counters_kept, first, unread, constant)


@cache
def _word_indices(
    layout: np.dtype[Any],
    players: int,
    counters: int,
    first: tuple[str, ...],
    unread: tuple[int, ...],
    constant: tuple[str, ...],
) -> tuple[Words, int]:
    early, late = set[int](), set[int]()
    for name, (kind, offset, *_) in (layout.fields or {}).items():
        if name in constant:
            continue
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
