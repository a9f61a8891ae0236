"""A trial plays one set of rules at some tables, a few games at a time, until its goals are met or one is missed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bluffsim.analyses.balance.case import Case, Part
from bluffsim.analyses.want.goals import Caution, Goal, Reading, worst
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.rules.variants import Ruleset

Outcome = Literal["pass", "undecided", "fail", "untried"]


@dataclass(eq=False)
class Trial:
    ruleset: Ruleset
    bots: Sequence[Bot]
    readings: list[Reading] = field(default_factory=list)  # of each goal at each table
    confirming: bool = False  # whether they are from the fresh deals
    thorough: bool = False  # and whether every goal was pursued, even after a miss

    @property
    def outcome(self) -> Outcome:
        statuses = {reading.status for reading in self.readings}
        if not statuses:
            return "untried"
        return "fail" if "missed" in statuses else "undecided" if "open" in statuses else "pass"

    def on(self, column: str) -> Reading:
        """A measure, at the table that suits its goals least."""
        return worst(reading for reading in self.readings if reading.goal.column == column)

    @property
    def unmet(self) -> list[Reading]:
        """Each goal that it misses, at its worst table; and, unless it was dropped early, each that is left open."""
        goals = dict.fromkeys(reading.goal for reading in self.readings)
        found = [worst(reading for reading in self.readings if reading.goal == goal) for goal in goals]
        return [each for each in found if each.status == "missed" or (each.status == "open" and self.thorough)]

    @property
    def unplayable(self) -> bool:
        """Its games stall, or are seldom won."""
        return any(reading.stalls or reading.unwon for reading in self.readings)

    @property
    def shortfall(self) -> float:
        """Its misses added up, each as a share of its limit. If it was dropped early, the least that they may be."""
        most: dict[Goal, float] = {}
        for reading in self.readings:
            excess = reading.excess if self.thorough else reading.least_excess
            most[reading.goal] = max(most.get(reading.goal, 0.0), excess)
        return sum(most.values())


@dataclass(eq=False)
class Hearing:
    """One of a trial's tables."""

    case: Case
    goals: Sequence[Goal]
    readings: list[Reading] = field(default_factory=list)

    def has(self, status: str) -> bool:
        return any(reading.status == status for reading in self.readings)

    def parts(self, played: int, games: int, casual: Bot, expert: Bot) -> list[Part]:
        """The games that bring it from one look to the next."""
        measures = {goal.measure for goal in self.goals}
        before, after = (self.case.parts_for(measures, count, casual, expert) for count in (played, games))
        return [new._replace(deals=new.deals[len(old.deals) :]) for old, new in zip(before, after, strict=True)]


def hear(
    trials: Sequence[Sequence[Hearing]],
    looks: Sequence[int],
    caution: Caution,
    play: Callable[[list[Hearing], int, int], None],
    *,
    final: bool,
    thorough: bool,
) -> None:
    """Look after each of these numbers of games, and stop a trial at its first miss; if `thorough`, at a stall.

    `final` says that no later stage will look again.
    """

    def is_over(hearings: Sequence[Hearing]) -> bool:
        readings = [reading for hearing in hearings for reading in hearing.readings]
        return any(reading.stalls if thorough else reading.status == "missed" for reading in readings)

    playing = [list(hearings) for hearings in trials]
    for played, games in zip([0, *looks], looks, strict=False):
        tables = [hearing for hearings in playing for hearing in hearings]
        if not tables:
            return
        play(tables, played, games)
        for table in tables:
            table.readings = [goal.read(table.case, caution, last=final and games == looks[-1]) for goal in table.goals]
        playing = [[each for each in hearings if each.has("open")] for hearings in playing if not is_over(hearings)]
