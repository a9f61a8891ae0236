"""A trial plays one set of rules at some tables, a few games at a time, until its goals are met or one is missed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bluffsim.analyses.balance.case import Case, WorkItem
from bluffsim.analyses.rule_search.goals import Goal, GoalResult, Multiplicity, worst
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot

Outcome = Literal["pass", "undecided", "fail", "untried"]


@dataclass(eq=False)
class Trial:
    ruleset: Ruleset
    bots: Sequence[Bot]
    results: list[GoalResult] = field(default_factory=list)  # of each goal at each table
    confirming: bool = False  # whether they are from the fresh deals
    thorough: bool = False  # and whether every goal was pursued, even after a miss

    @property
    def outcome(self) -> Outcome:
        statuses = {reading.status for reading in self.results}
        if not statuses:
            return "untried"
        return "fail" if "missed" in statuses else "undecided" if "open" in statuses else "pass"

    def on(self, column: str) -> GoalResult:
        """A measure, at the table that suits its goals least."""
        return worst(reading for reading in self.results if reading.goal.column == column)

    @property
    def unmet(self) -> list[GoalResult]:
        """Each goal that it misses, at its worst table; and, unless it was dropped early, each that is left open."""
        goals = dict.fromkeys(reading.goal for reading in self.results)
        found = [worst(reading for reading in self.results if reading.goal == goal) for goal in goals]
        return [each for each in found if each.status == "missed" or (each.status == "open" and self.thorough)]

    @property
    def unplayable(self) -> bool:
        """Its games stall, or are seldom won."""
        return any(reading.stalls or reading.unwon for reading in self.results)

    @property
    def shortfall(self) -> float:
        """Its misses added up, each as a share of its limit. If it was dropped early, the least that they may be."""
        most: dict[Goal, float] = {}
        for reading in self.results:
            excess = reading.excess if self.thorough else reading.least_excess
            most[reading.goal] = max(most.get(reading.goal, 0.0), excess)
        return sum(most.values())


@dataclass(eq=False)
class TrialCase:
    """One of a trial's tables."""

    case: Case
    goals: Sequence[Goal]
    results: list[GoalResult] = field(default_factory=list)

    def has(self, status: str) -> bool:
        return any(reading.status == status for reading in self.results)

    def work_items(self, played: int, games: int, casual: Bot, expert: Bot) -> list[WorkItem]:
        """The games that bring it from one look to the next."""
        measures = {goal.measure for goal in self.goals}
        before, after = (self.case.work_items_for(measures, count, casual, expert) for count in (played, games))
        return [new._replace(deals=new.deals[len(old.deals) :]) for old, new in zip(before, after, strict=True)]


def run_trials(
    trials: Sequence[Sequence[TrialCase]],
    looks: Sequence[int],
    caution: Multiplicity,
    play: Callable[[list[TrialCase], int, int], None],
    *,
    final: bool,
    thorough: bool,
) -> None:
    """Look after each of these numbers of games, and stop a trial at its first miss; if `thorough`, at a stall.

    `final` says that no later stage will look again.
    """

    def is_over(trial_cases: Sequence[TrialCase]) -> bool:
        readings = [reading for trial_case in trial_cases for reading in trial_case.results]
        return any(reading.stalls if thorough else reading.status == "missed" for reading in readings)

    playing = [list(trial_cases) for trial_cases in trials]
    for played, games in zip([0, *looks], looks, strict=False):
        tables = [trial_case for trial_cases in playing for trial_case in trial_cases]
        if not tables:
            return
        play(tables, played, games)
        for table in tables:
            table.results = [
                goal.evaluate(table.case, caution, last=final and games == looks[-1]) for goal in table.goals
            ]
        playing = [
            [each for each in trial_cases if each.has("open")] for trial_cases in playing if not is_over(trial_cases)
        ]
