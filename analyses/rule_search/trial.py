"""A trial plays one set of rules at some tables, a few games at a time, until its goals are met or one is missed.

`search.py` runs one for each distinct candidate, first to screen it and then to confirm it.
"""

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
        statuses = {result.status for result in self.results}
        if not statuses:
            return "untried"
        return "fail" if "missed" in statuses else "undecided" if "open" in statuses else "pass"

    def on(self, column: str) -> GoalResult:
        """Return a measure's result at the table where it does worst."""
        return worst(result for result in self.results if result.goal.column == column)

    @property
    def unmet(self) -> list[GoalResult]:
        """Each missed goal at its worst table; and, unless the trial was dropped early, each that is left open."""
        goals = dict.fromkeys(result.goal for result in self.results)
        by_goal = [worst(result for result in self.results if result.goal == goal) for goal in goals]
        return [
            result for result in by_goal if result.status == "missed" or (result.status == "open" and self.thorough)
        ]

    @property
    def unplayable(self) -> bool:
        """Whether its games stall, or are seldom won."""
        return any(result.stalls or result.unwon for result in self.results)

    @property
    def shortfall(self) -> float:
        """The sum of its misses, each as a share of its limit. If it was dropped early, this is a lower bound."""
        largest: dict[Goal, float] = {}
        for result in self.results:
            excess = result.excess if self.thorough else result.least_excess
            largest[result.goal] = max(largest.get(result.goal, 0.0), excess)
        return sum(largest.values())


@dataclass(eq=False)
class TrialCase:
    """One of a trial's tables, with the goals that it is judged on."""

    case: Case
    goals: Sequence[Goal]
    results: list[GoalResult] = field(default_factory=list)

    def has(self, status: str) -> bool:
        return any(result.status == status for result in self.results)

    def work_items(self, played: int, games: int, casual: Bot, expert: Bot) -> list[WorkItem]:
        """Return the work that takes the case from `played` games to `games`."""
        measures = {goal.measure for goal in self.goals}
        before, after = (self.case.work_items_for(measures, count, casual, expert) for count in (played, games))
        return [new._replace(deals=new.deals[len(old.deals) :]) for old, new in zip(before, after, strict=True)]


def run_trials(
    trials: Sequence[Sequence[TrialCase]],
    looks: Sequence[int],
    multiplicity: Multiplicity,
    play: Callable[[list[TrialCase], int, int], None],
    *,
    final: bool,
    thorough: bool,
) -> None:
    """Judge the trials at each number of games in `looks`. Stop one at its first miss or, if `thorough`, at a stall.

    `final` says that no later stage will look again.
    """

    def is_over(trial_cases: Sequence[TrialCase]) -> bool:
        results = [result for trial_case in trial_cases for result in trial_case.results]
        return any(result.stalls if thorough else result.status == "missed" for result in results)

    playing = [list(trial_cases) for trial_cases in trials]
    for played, games in zip([0, *looks], looks, strict=False):
        tables = [trial_case for trial_cases in playing for trial_case in trial_cases]
        if not tables:
            return
        play(tables, played, games)
        for table in tables:
            table.results = [
                goal.evaluate(table.case, multiplicity, last=final and games == looks[-1]) for goal in table.goals
            ]
        playing = [
            [table for table in trial_cases if table.has("open")] for trial_cases in playing if not is_over(trial_cases)
        ]
