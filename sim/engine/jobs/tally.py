"""Defines `Tally`, to which a job reduces its games.

A tally holds only integers that add up, so no result depends on how the games were divided into chunks.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.jobs.moments import Columns, Moments, moments_of


@dataclass
class Tally:
    """Named sums and histograms. They are Python integers, so they cannot overflow, and JSON stores them exactly."""

    sums: dict[str, list[int]] = field(default_factory=dict)
    histograms: dict[str, Counter[int]] = field(default_factory=dict)
    rows: list[Any] = field(default_factory=list)  # pieces of a table, in order, if a job was asked to keep them

    def __iadd__(self, other: "Tally") -> Self:
        for name, numbers in other.sums.items():
            self.add(name, numbers)
        for name, histogram in other.histograms.items():
            self.histograms.setdefault(name, Counter()).update(histogram)
        self.rows += other.rows
        return self

    def add(self, name: str, numbers: Iterable[Any]) -> None:
        self.sums[name] = [old + int(new) for old, new in zip_longest(self.sums.get(name, ()), numbers, fillvalue=0)]

    def count(self, name: str, values: NDArray[Any]) -> None:
        """Add integers to a histogram."""
        present, counts = np.unique(values, return_counts=True)
        histogram = dict(zip(present.tolist(), counts.tolist(), strict=True))
        self.histograms.setdefault(name, Counter()).update(histogram)

    def observe(self, name: str, first: Columns, second: Columns) -> None:
        """Add the moments of two values for each unit, such as a game's lies and its plays."""
        self.observe_each({name: (first, second)})

    def observe_each(self, pairs: Mapping[str, tuple[Columns, Columns]]) -> None:
        """Do as `observe` does for many pairs over the same units, which is faster than one at a time."""
        for name, moments in zip(pairs, moments_of(list(pairs.values())) if pairs else (), strict=True):
            self.add(name, moments)

    def moments(self, name: str) -> Moments:
        return Moments(*self.sums.get(name, ()))

    def histogram(self, name: str) -> Counter[int]:
        return self.histograms.get(name, Counter())
