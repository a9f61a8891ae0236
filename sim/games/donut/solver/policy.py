"""A solved policy for both seats, as integer weights. `search.py` makes it, and `policy_file.py` stores it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.solver.cfr.infosets import Floats, Infosets
from bluffsim.sim.games.donut.solver.cfr.public_states import TwoPlayerGame

GRAIN = 4000  # rounding chances to this many parts costs about 0.0001 of exploitability


@dataclass(frozen=True)
class SeatPolicy:
    infosets: Infosets
    weights: NDArray[np.uint16]  # the seat's own table for each public state in turn

    @classmethod
    def rounded(cls, infosets: Infosets, tables: Floats) -> Self:
        parts = [
            np.rint(infosets.own(tables, index).ravel() * GRAIN).astype(np.uint16)
            for index in range(len(infosets.states))
        ]
        return cls(infosets, np.concatenate(parts))

    def by_state(self) -> Iterator[NDArray[np.uint16]]:
        start = 0
        for shape in self.infosets.own_shapes():
            yield self.weights[start : start + math.prod(shape)].reshape(shape)
            start += math.prod(shape)

    def tables(self) -> Floats:
        """Return the policy's chances in the layout of `Infosets`. The opponent's tables are left at 0."""
        tables = self.infosets.new_tables()
        for index, weights in enumerate(self.by_state()):
            self.infosets.own(tables, index)[:] = weights / weights.sum(axis=-2, keepdims=True, dtype=np.float32)
        return tables


@dataclass(frozen=True)
class SolvedPolicy:
    rules: DonutRules  # the rules that it was solved for
    two_player: TwoPlayerGame
    seats: tuple[SeatPolicy, SeatPolicy]
