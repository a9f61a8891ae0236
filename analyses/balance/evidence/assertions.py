"""`Assertion`, a statement about some cells of a report's tables, which keeps the rows that it rests on.

The findings in `reports/balance/findings/` are made from these alone. Where an assertion picks some cells out of many,
its test allows for how many there were (Bonferroni).
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from math import isnan
from typing import Any, Literal

from bluffsim.analyses.balance.evidence.tables import Row
from bluffsim.analyses.stats.intervals import Estimate, apart, widened

AssertionKind = Literal["stand", "equal", "unmeasured", "least", "most", "over", "under", "shown over", "shown under"]


@dataclass(frozen=True)
class TableCell:
    """One cell of a report's table, with its row."""

    table: str
    place: int  # the index of its row, among those of its game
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
        """The variant and the number of players that the cell is about."""
        return self.variant, self.players

    @property
    def value(self) -> Any:
        return self.row.get(self.column)

    @property
    def measured(self) -> bool:
        return self.value is not None and not (isinstance(self.value, float) and isnan(self.value))

    @property
    def estimate(self) -> Estimate:
        prefix = f"{self.column}_" if f"{self.column}_low" in self.row else ""
        return Estimate(self.value, self.row[f"{prefix}low"], self.row[f"{prefix}high"])


@dataclass(frozen=True)
class Assertion:
    """Some cells, and what is asserted of them: that they are, say, the `least` of those in `among`.

    The kind `stand` asserts only that they are in the tables.
    """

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
        return list(dict.fromkeys(cell.variant for cell in self))

    # These return fewer cells, of which the same is asserted.

    def keep(self, wanted: Callable[[TableCell], object]) -> "Assertion":
        return replace(self, figures=tuple(filter(wanted, self)))

    def where(self, **values: object) -> "Assertion":
        return self.keep(lambda cell: all(cell.row.get(column) == value for column, value in values.items()))

    def at(self, others: Iterable[TableCell]) -> "Assertion":
        """Keep the cells that are about the same variant and number of players as one of `others`."""
        tables = {cell.at for cell in others}
        return self.keep(lambda cell: cell.at in tables)

    def not_at(self, others: Iterable[TableCell]) -> "Assertion":
        tables = {cell.at for cell in others}
        return self.keep(lambda cell: cell.at not in tables)

    @property
    def measured(self) -> "Assertion":
        return self.keep(lambda cell: cell.measured)

    # These return new assertions.

    def beside(self, column: str) -> "Assertion":
        """Return another column's cell from each row."""
        return Assertion.of(replace(cell, column=column) for cell in self)

    def advantages(self) -> "Assertion":
        """Return each row's seat advantage: in last place, where that is judged and is the wider, or else in wins."""
        wins, lasts = self.beside("seat_lead"), self.beside("last_lead")
        pairs = zip(wins, lasts, strict=True)
        return Assertion.of(last if last.measured and last.value > win.value else win for win, last in pairs)

    def unmeasured(self) -> "Assertion":
        return Assertion(tuple(cell for cell in self if not cell.measured), "unmeasured", self.figures)

    def equal(self, *values: object) -> "Assertion":
        return self._select("equal", values, lambda cell: cell.value in values)

    def over(self, bound: float) -> "Assertion":
        return self._select("over", bound, lambda cell: cell.value > bound)

    def under(self, bound: float) -> "Assertion":
        return self._select("under", bound, lambda cell: cell.value < bound)

    def shown_over(self, bound: float = 0) -> "Assertion":
        """Select the cells whose intervals lie above the bound, once widened for the number of cells."""
        return self._select("shown over", bound, lambda cell: self._widened(cell).low > bound)

    def shown_under(self, bound: float = 0) -> "Assertion":
        return self._select("shown under", bound, lambda cell: self._widened(cell).high < bound)

    def least(self) -> "Assertion":
        """Select the smallest cell, followed by those that cannot be told from it."""
        return self._extreme("least", sorted(self.measured, key=lambda cell: cell.value))

    def most(self) -> "Assertion":
        return self._extreme("most", sorted(self.measured, key=lambda cell: -cell.value))

    @property
    def alone(self) -> "Assertion":
        """The same assertion of the first cell only."""
        return replace(self, figures=self.figures[:1])

    @property
    def stands_out(self) -> bool:
        """For `least` or `most`, whether some other cell is shown to differ from the extreme."""
        return 0 < len(self) < len(self.among)

    def _select(self, kind: AssertionKind, bound: object, holds: Callable[[TableCell], bool]) -> "Assertion":
        among = self.measured.figures
        return Assertion(tuple(filter(holds, among)), kind, among, bound)

    def _extreme(self, kind: AssertionKind, ranked: list[TableCell]) -> "Assertion":
        level = [cell for cell in ranked if cell is ranked[0] or not differ(ranked[0], cell, len(ranked))]
        return Assertion(tuple(level), kind, tuple(ranked))

    def _widened(self, cell: TableCell) -> Estimate:
        return widened(cell.estimate, len(self.measured))


def differ(one: TableCell, other: TableCell, among: int = 2) -> bool:
    """Return whether two cells are shown to differ, allowing for having picked the pair from `among` cells."""
    return apart(min(one.estimate, other.estimate), max(one.estimate, other.estimate), max(among, 2))
