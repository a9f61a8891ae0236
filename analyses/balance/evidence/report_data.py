"""One game's tables, for findings to make their claims of. What makes a variant a poor choice is settled here."""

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


class ReportData:
    def __init__(self, section: Section) -> None:
        self.section = section
        self.rows = {name: tables.rows(section, name) for name in tables.TABLES}

    def _all(self, table: str, column: str) -> Assertion:
        return Assertion.of(TableCell(table, place, column, row) for place, row in enumerate(self.rows[table]))

    def everywhere(self, table: str, column: str) -> Assertion:
        """With every number of players, but never from a learned player that is weak or unmeasured."""
        return self._all(table, column).where(trusted=True)

    def untrusted(self, table: str) -> Assertion:
        """The rows that no finding may rest on."""
        return self._all(table, "trusted").equal(False)

    def figures(self, table: str, column: str) -> Assertion:
        """At each variant's focus."""
        focuses = {(candidate.name, candidate.focus.players) for candidate in self.section.candidates}
        return self.everywhere(table, column).keep(lambda figure: figure.at in focuses)

    def score(self, column: str) -> Assertion:
        return self.figures("scorecard", column)

    @cached_property
    def stalling(self) -> Assertion:
        """Their figures say little, and would win for the wrong reason."""
        return self.score("unfinished").over(0.5)

    def seldom_won(self, rows: Assertion) -> Assertion:
        """Those of these rows whose games mostly have no winner."""
        return rows.keep(lambda figure: figure.row["unfinished"] + figure.row["drawn"] > MOST)

    def playable(self, column: str, table: str = "scorecard") -> Assertion:
        return self.figures(table, column).not_at(self.stalling)

    def levels(self, column: str) -> Assertion:
        return self.figures("checks", column).where(kind="skill")

    def top(self, column: str) -> Assertion:
        """At the highest level of skill that each table was checked at, with any number of players."""
        tops = {figure.at: figure.value for figure in self._all("scorecard", "top_level")}
        levels = self.everywhere("checks", column).where(kind="skill")
        return levels.keep(lambda figure: figure.row["check"] == tops[figure.at])

    @property
    def minutes(self) -> tuple[float, float]:
        """What a game should take. Only a time that the user chose makes one too short."""
        case = self.section.first
        printed = case.ruleset.game.printed_minutes
        return case.within or (0, printed[1] if printed else LONG_GAME)

    def drawbacks(self, rows: Assertion) -> list["Drawback"]:
        """Of the card tables of these rows, the worst kind first. Perfect play has no such figures."""
        least, most = self.minutes
        unwon = rows.beside("unfinished").over(MANY_UNFINISHED), rows.beside("drawn").over(MANY_DRAWN)
        found = {
            "unfinished": unwon[0],
            "drawn": unwon[1],
            "left out": rows.beside("no_turn").over(OFTEN_LEFT_OUT),
            "long": rows.beside("minutes_median").over(most),
            "drags": rows.beside("minutes_p90").over(2 * most),
            "short": rows.beside("minutes_median").under(least),
            "wait": rows.beside("wait_minutes").over(LONG_WAIT),
        }
        return [Drawback(kind, claim) for kind, claim in found.items() if claim]

    def sound(self, rows: Assertion, *checks: Assertion) -> Assertion:
        """Those with no drawback, nor any in these checks of their tables."""
        drawbacks = (drawback for each in (rows, *checks) for drawback in self.drawbacks(each))
        return rows.not_at(figure for drawback in drawbacks for figure in drawback.claim)


class Drawback(NamedTuple):
    kind: str
    claim: Assertion
