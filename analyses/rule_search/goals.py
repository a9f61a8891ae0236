"""`Goal`, a range that some measure must lie in, and the test of whether a case's games meet it.

`goal_parser.py` makes goals, and `trial.py` evaluates them at each look as met, missed or still open.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf, sqrt
from typing import Literal, NamedTuple

from bluffsim.analyses import sweep_measures
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import ALPHA, Estimate, Z, wilson, z_for
from bluffsim.analyses.stats.verdicts import Evidence, Verdict, verdicts
from bluffsim.analyses.sweep_measures import PERSONAL

FAIR, EVERY_SEAT = "fair", "every seat"
_PERCENTILES = {"median": 50, "p90": 90}  # by the end of a measure's name
_PLACES = 9  # so that 15 turns of 20 seconds are exactly 5 minutes

Status = Literal["met", "open", "missed"]
_STATUSES: tuple[Status, ...] = ("missed", "open", "met")  # the worst first


class Multiplicity(NamedTuple):
    """The Bonferroni factors by which the error rate is divided, for calling a goal met and for calling it missed."""

    met: int
    missed: int


def described(measure: str) -> tuple[str, str]:
    """Return the label and the unit of a measure that a goal can be about."""
    return PERSONAL.get(measure) or sweep_measures.lookup(measure)[:2]


@dataclass(frozen=True)
class Goal:
    text: str  # as `--want` takes it
    measure: str
    low: float = -inf
    high: float = inf
    above: bool = False  # whether `low` itself is excluded
    below: bool = False  # whether `high` itself is excluded
    player: str = ""
    implied: bool = False  # nobody asked for it: it keeps out rules whose games stall or are mostly drawn
    of_seats: bool = False  # whether `player` is `seat 2`, say, or EVERY_SEAT

    @property
    def unit(self) -> str:
        return described(self.measure)[1]

    @property
    def label(self) -> str:
        label = described(self.measure)[0]
        return f"{self.player}'s {label}" if self.player else label

    @property
    def column(self) -> str:
        return f"{self.measure}_{self.player}" if self.player else self.measure

    @property
    def by_count(self) -> bool:
        """Whether the goal is finally judged by the observed value. No number of games can prove "never"."""
        return self.implied or (self.unit == "%" and (self.high == 0 or self.low == 1))

    def too_low(self, value: float) -> bool:
        value = round(value, _PLACES)
        return value <= self.low if self.above else value < self.low

    def too_high(self, value: float) -> bool:
        value = round(value, _PLACES)
        return value >= self.high if self.below else value > self.high

    def holds(self, value: float) -> bool:
        return not self.too_low(value) and not self.too_high(value)

    def excess(self, lowest: float, highest: float) -> float:
        """Return the least by which a value between these two misses the goal, as a share of the limit.

        It is negative if the value may be within the goal.
        """
        scale = 0.01 if self.unit in ("%", "points") else 1  # in place of a limit of zero
        sides = ((self.low, self.low - highest), (self.high, lowest - self.high))
        return max((over / (abs(limit) or scale) for limit, over in sides if abs(limit) < inf), default=-1)

    def evaluate(self, case: Case, multiplicity: Multiplicity, *, last: bool) -> "GoalResult":
        """Return what the case's games say of this goal. `last` says that no more games will be played."""
        estimates = self._estimates(case)
        multiplicity = multiplicity._replace(missed=multiplicity.missed * len(estimates))  # any one can miss it
        label = case.bots[0].label if len(set(map(id, case.bots))) == 1 else ""
        return worst(
            GoalResult(
                self,
                label,
                case.run.games,
                estimate,
                self._status(case, estimate, multiplicity, last) if estimate else "open",
            )
            for estimate in estimates
        )

    def _estimates(self, case: Case) -> list[Estimate | None]:
        """Return the figures that must all meet the goal. A player has several if their seats' handicaps differ."""
        if self.text == FAIR and case.run.judges_last:
            return [max(case.lead, case.last_lead or case.lead)]
        if not self.player:
            return [sweep_measures.lookup(self.measure).of(case)]
        if self.of_seats:
            seats = enumerate(sweep_measures.by_seat(case, self.measure), 1)
            return [figure for seat, figure in seats if self.player in (f"seat {seat}", EVERY_SEAT)]
        figures = sweep_measures.by_player(case, self.measure)
        if self.player in figures:
            return [figures[self.player]]
        return [figure for label, figure in figures.items() if label.rpartition(" #")[0] == self.player]

    def _status(self, case: Case, estimate: Estimate, multiplicity: Multiplicity, last: bool) -> Status:
        if self.measure == "seat_lead":
            return self._seat_status(case, multiplicity)
        lowest, highest = self._bounds(case, estimate, multiplicity.missed)
        if self.too_high(lowest) or self.too_low(highest):
            return "missed"
        if all(map(self.holds, self._bounds(case, estimate, multiplicity.met))):
            return "met"
        if self.by_count and last:
            return "met" if self.holds(estimate.value) else "missed"
        return "open"

    def _seat_status(self, case: Case, multiplicity: Multiplicity) -> Status:
        """Judge the seat advantage by the test behind a report's verdict, so that `fair` means the same here."""

        def verdict(tolerance: float, among: int) -> Verdict:
            evidence, run = Evidence(tolerance, among), case.run
            if self.text == FAIR:
                run.test_fairness(evidence)
            else:
                evidence.look(run.wins.counts, run.games, run.drawn, run.wins.shared)
            return verdicts([evidence])[0]

        low = max(self.low, 10**-_PLACES) if self.above else self.low  # the test needs a limit between 0 and 1
        sides = [(limit, wanted) for limit, wanted in ((low, "unfair"), (self.high, "fair")) if 0 < limit < 1]
        if any(verdict(limit, multiplicity.missed) not in (wanted, "undecided") for limit, wanted in sides):
            return "missed"
        return "met" if all(verdict(limit, multiplicity.met) == wanted for limit, wanted in sides) else "open"

    def _bounds(self, case: Case, estimate: Estimate, among: int) -> tuple[float, float]:
        """Return the ends of a 95% interval, widened for `among` tests."""
        z, (value, low, high) = z_for(ALPHA / among), estimate
        if percent := _PERCENTILES.get(self.measure.rpartition("_")[2]):  # its interval may have no width to stretch
            lengths = case.run.tally.histogram("turns")
            margin = z * sqrt(percent * (100 - percent) / lengths.total())
            turn = case.pace / 60 if self.unit == "minutes" else 1
            low = intervals.percentile(lengths, percent - margin) * turn if percent > margin else 0
            return low, intervals.percentile(lengths, percent + margin) * turn if percent + margin < 100 else inf
        if self.unit == "%" and not self.player:  # a rare event's bound grows faster than z
            bound = high if value < 0.5 else low
            trials = Z * Z * bound * (1 - bound) / (bound - value) ** 2
            return wilson(value * trials, trials, z)[1:]
        return value - (value - low) * z / Z, value + (high - value) * z / Z


class GoalResult(NamedTuple):
    """What the games at one table say of one goal."""

    goal: Goal
    strategy: str  # of every player; empty at a mixed table
    games: int
    estimate: Estimate | None  # None if it could not be measured
    status: Status

    @property
    def excess(self) -> float:
        """By how much the estimate misses the goal, as a share of the limit. It is 1 if the estimate says nothing."""
        if self.estimate is None or self.unwon:
            return 1.0
        return self.goal.excess(self.estimate.value, self.estimate.value)

    @property
    def least_excess(self) -> float:
        """The smallest `excess` of any value in the estimate's interval."""
        return self.goal.excess(*self.estimate[1:]) if self.estimate and not self.unwon else 1.0

    @property
    def stalls(self) -> bool:
        """Whether too many games are unfinished, or most are drawn."""
        too_many = self.estimate is not None and self.goal.too_high(self.estimate.value)
        return (self.goal.implied or self.goal.measure == "unfinished") and self.status == "missed" and too_many

    @property
    def unwon(self) -> bool:
        """Whether the seats are close only since most games have no winner."""
        return self.status == "missed" and self.estimate is not None and self.goal.holds(self.estimate.value)


def worst(results: Iterable[GoalResult]) -> GoalResult:
    """Return the result with the worst status, and among those the largest excess."""
    return min(results, key=lambda result: (_STATUSES.index(result.status), -result.excess))
