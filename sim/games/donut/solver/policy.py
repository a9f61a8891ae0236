"""A policy for both seats, as whole-number weights."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.solver.book import Book, Floats
from bluffsim.sim.games.donut.solver.duel import Duel

GRAIN = 4000  # rounding chances to this many parts costs about 0.0001 of exploitability


@dataclass(frozen=True)
class SeatPolicy:
    book: Book
    weights: NDArray[np.uint16]  # the seat's own table for each situation in turn

    @classmethod
    def rounded(cls, book: Book, tables: Floats) -> Self:
        parts = [np.rint(book.own(tables, at).ravel() * GRAIN).astype(np.uint16) for at in range(len(book.situations))]
        return cls(book, np.concatenate(parts))

    def by_situation(self) -> Iterator[NDArray[np.uint16]]:
        start = 0
        for shape in self.book.own_shapes():
            yield self.weights[start : start + math.prod(shape)].reshape(shape)
            start += math.prod(shape)

    def tables(self) -> Floats:
        """Chances, laid out as the book says. The opponent's are left at 0."""
        tables = self.book.new_tables()
        for at, weights in enumerate(self.by_situation()):
            self.book.own(tables, at)[:] = weights / weights.sum(axis=-2, keepdims=True, dtype=np.float32)
        return tables


@dataclass(frozen=True)
class Policy:
    rules: DonutRules  # that it was solved for
    duel: Duel
    seats: tuple[SeatPolicy, SeatPolicy]
