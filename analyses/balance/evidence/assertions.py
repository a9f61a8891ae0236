"""What a finding may claim of a report's tables. A claim is made from their rows alone, and keeps the rows it rests on.

Where it picks some figures out of many, its test allows for how many there were (Bonferroni).
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from math import isnan
from typing import Any, Literal

from bluffsim.analyses.balance.evidence.tables import Row
from bluffsim.analyses.stats.intervals import ALPHA, Estimate, Z, apart, z_for

AssertionKind = Literal["stand", "equal", "unmeasured", "least", "most", "over", "under", "shown over", "shown under"]


@dataclass(frozen=True)
class TableCell:
    """One cell of a table."""

    table: str
    place: int  # of its row, among those of its game
    column: str
    row: Row = field(compare=False, repr=False)

    @property
    def variant(self) -> str:
        return str(self.row["variant"])

    @property
    def players(self) -> int:
        return int(self.row["players"])

    @property
    def at(self) -> tuple[str, int]:
        """The card table that it is about."""
        return self.variant, self.players

    @property
    def value(self) -> Any:
        return self.row.get(self.column)

    @property
    def measured(self) -> bool:
        return self.value is not None and not (isinstance(self.value, float) and isnan(self.value))

    @property
    def estimate(self) -> Estimate:
        start = f"{self.column}_" if f"{self.column}_low" in self.row else ""
        return Estimate(self.value, self.row[f"{start}low"], self.row[f"{start}high"])


@dataclass(frozen=True)
class Assertion:
    """That these figures just `stand` in the tables; or that they are the least, say, `among` some others."""

    figures: tuple[TableCell, ...]
    kind: AssertionKind = "stand"
    among: tuple[TableCell, ...] = ()
    bound: Any = None  # what they equal, or are over or under

    @classmethod
    def of(cls, figures: Iterable[TableCell]) -> "Assertion":
        return cls(tuple(figures))

    def __iter__(self) -> Iterator[TableCell]:
        return iter(self.figures)

    def __len__(self) -> int:
        return len(self.figures)

    @property
    def first(self) -> TableCell:
        return self.figures[0]

    @property
    def variants(self) -> list[str]:
        return list(dict.fromkeys(figure.variant for figure in self))

    # Fewer figures, of which the same is claimed.

    def keep(self, wanted: Callable[[TableCell], object]) -> "Assertion":
        return replace(self, figures=tuple(filter(wanted, self)))

    def where(self, **cells: object) -> "Assertion":
        return self.keep(lambda figure: all(figure.row.get(column) == cell for column, cell in cells.items()))

    def at(self, others: Iterable[TableCell]) -> "Assertion":
        """Those about the same card tables."""
        tables = {figure.at for figure in others}
        return self.keep(lambda figure: figure.at in tables)

    def not_at(self, others: Iterable[TableCell]) -> "Assertion":
        tables = {figure.at for figure in others}
        return self.keep(lambda figure: figure.at not in tables)

    @property
    def measured(self) -> "Assertion":
        return self.keep(lambda figure: figure.measured)

    # New claims.

    def beside(self, column: str) -> "Assertion":
        """Another cell of each row."""
        return Assertion.of(replace(figure, column=column) for figure in self)

    def unmeasured(self) -> "Assertion":
        return Assertion(tuple(figure for figure in self if not figure.measured), "unmeasured", self.figures)

    def equal(self, *values: object) -> "Assertion":
        return self._those("equal", values, lambda figure: figure.value in values)

    def over(self, bound: float) -> "Assertion":
        return self._those("over", bound, lambda figure: figure.value > bound)

    def under(self, bound: float) -> "Assertion":
        return self._those("under", bound, lambda figure: figure.value < bound)

    def shown_over(self, bound: float = 0) -> "Assertion":
        return self._those("shown over", bound, lambda figure: self._widened(figure).low > bound)

    def shown_under(self, bound: float = 0) -> "Assertion":
        return self._those("shown under", bound, lambda figure: self._widened(figure).high < bound)

    def least(self) -> "Assertion":
        """The least first, and then those that cannot be told from it."""
        return self._end("least", sorted(self.measured, key=lambda figure: figure.value))

    def most(self) -> "Assertion":
        return self._end("most", sorted(self.measured, key=lambda figure: -figure.value))

    @property
    def alone(self) -> "Assertion":
        """Its first figure."""
        return replace(self, figures=self.figures[:1])

    @property
    def stands_out(self) -> bool:
        """Of an end: whether some figure is shown to differ from it."""
        return 0 < len(self) < len(self.among)

    def _those(self, kind: AssertionKind, bound: object, holds: Callable[[TableCell], bool]) -> "Assertion":
        among = self.measured.figures
        return Assertion(tuple(filter(holds, among)), kind, among, bound)

    def _end(self, kind: AssertionKind, ranked: list[TableCell]) -> "Assertion":
        level = [each for each in ranked if each is ranked[0] or not differ(ranked[0], each, len(ranked))]
        return Assertion(tuple(level), kind, tuple(ranked))

    def _widened(self, figure: TableCell) -> Estimate:
        (value, low, high), wider = figure.estimate, z_for(ALPHA / len(self.measured)) / Z
        return Estimate(value, value - wider * (value - low), value + wider * (high - value))


def differ(one: TableCell, other: TableCell, among: int = 2) -> bool:
    """Whether that is shown, allowing for having picked the pair from so many."""
    return apart(min(one.estimate, other.estimate), max(one.estimate, other.estimate), max(among, 2))
