"""Queries over one game's tables, which the findings turn into sentences, and what counts as a variant's drawback."""

from functools import cached_property
from typing import NamedTuple

from bluffsim.analyses.balance.candidate import Section
from bluffsim.analyses.balance.evidence import tables
from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell
from bluffsim.analyses.run import MANY_UNFINISHED, MOST

OFTEN_LEFT_OUT = 0.05  # of games
LONG_WAIT = 5  # minutes
LONG_GAME = 20  # minutes, if neither the user nor the box gives a time
MANY_DRAWN = 0.5
LONG_ENDING = 0.5  # the share of all turns that the last two players take, above which they drag


class ReportData:
    """The rows of one section's tables. A query returns one column's cells as an `Assertion`."""

    def __init__(self, section: Section) -> None:
        self.section = section
        self.rows = {name: tables.rows(section, name) for name in tables.NAMES}

    def every_row(self, table: str, column: str) -> Assertion:
        """Return a whole column. A finding that uses the cells of a player that does not hold must say so."""
        return Assertion.of(TableCell(table, place, column, row) for place, row in enumerate(self.rows[table]))

    def everywhere(self, table: str, column: str) -> Assertion:
        """Return the cells at every number of players, except those of a learned player that does not hold."""
        return self.every_row(table, column).where(trusted=True)

    def untrusted(self, table: str) -> Assertion:
        """Return the rows that no finding may rest on."""
        return self.every_row(table, "trusted").equal(False)

    def figures(self, table: str, column: str) -> Assertion:
        """Return the trusted cells at each variant's focus."""
        focuses = {(candidate.name, candidate.focus.players) for candidate in self.section.candidates}
        return self.everywhere(table, column).keep(lambda cell: cell.at in focuses)

    def score(self, column: str) -> Assertion:
        return self.figures("scorecard", column)

    @cached_property
    def stalling(self) -> Assertion:
        """The variants whose games are mostly unfinished. Their figures would rank well for the wrong reason."""
        return self.score("unfinished").over(0.5)

    def seldom_won(self, rows: Assertion) -> Assertion:
        """Keep those of these rows whose games mostly have no winner."""
        return rows.keep(lambda cell: cell.row["unfinished"] + cell.row["drawn"] > MOST)

    def playable(self, column: str, table: str = "scorecard") -> Assertion:
        """Return the cells at each variant's focus, leaving out the variants that stall."""
        return self.figures(table, column).not_at(self.stalling)

    def won(self, rows: Assertion) -> Assertion:
        """Return the seat advantages of those of these rows in which most games have a winner."""
        return rows.beside("verdict").equal("fair", "unfair", "undecided").advantages()

    def levels(self, column: str) -> Assertion:
        """Return the cells of the checks at each level of skill, at each variant's focus."""
        return self.figures("checks", column).where(kind="skill")

    def top(self, column: str) -> Assertion:
        """Return the cells of each case's check at its highest level of skill, at every number of players."""
        tops = {cell.at: cell.value for cell in self.every_row("scorecard", "top_level")}
        levels = self.everywhere("checks", column).where(kind="skill")
        return levels.keep(lambda cell: cell.row["check"] == tops[cell.at])

    @property
    def minutes(self) -> tuple[float, float]:
        """The minimum and maximum minutes that a game should take. The minimum is 0 unless the user chose one."""
        case = self.section.first
        printed = case.ruleset.game.printed_minutes
        return case.within or (0, printed[1] if printed else LONG_GAME)

    def drawbacks(self, rows: Assertion) -> list["Drawback"]:
        """Return the drawbacks that these rows show, the worst kind first. Perfect play has no such figures."""
        shortest, longest = self.minutes
        unwon = rows.beside("unfinished").over(MANY_UNFINISHED), rows.beside("drawn").over(MANY_DRAWN)
        by_kind = {
            "unfinished": unwon[0],
            "drawn": unwon[1],
            "left out": rows.beside("no_turn").over(OFTEN_LEFT_OUT),
            "long": rows.beside("minutes_median").over(longest),
            "drags": rows.beside("minutes_p90").over(2 * longest),
            "short": rows.beside("minutes_median").under(shortest),
            "wait": rows.beside("wait_minutes").over(LONG_WAIT),
        }
        return [Drawback(kind, assertion) for kind, assertion in by_kind.items() if assertion]

    def sound(self, rows: Assertion, *checks: Assertion) -> Assertion:
        """Keep the rows that have no drawback, either themselves or in these checks of their cases."""
        drawbacks = (drawback for assertion in (rows, *checks) for drawback in self.drawbacks(assertion))
        return rows.not_at(cell for drawback in drawbacks for cell in drawback.claim)


class Drawback(NamedTuple):
    kind: str
    claim: Assertion
