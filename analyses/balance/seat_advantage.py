"""Finds where the best seat's advantage comes from: which part of a game, and which reading of the rules.

`study.py` measures it for each focus case that is unfair.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from bluffsim.analyses.balance.case import Case, WorkItem
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate, wilson
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match

_QUARTERS = (25, 50, 75)


class AdvantageSource(NamedTuple):
    """An event, such as leading after the first lap, and the share of games in which each of the two seats has it."""

    kind: Literal["first lap", "first out", "length", "reading"]
    what: str
    best: Estimate
    worst: Estimate
    gap: Estimate
    turns: int | None = None  # for a length, its maximum
    games: Estimate | None = None  # for a length, the share of games that have it
    case: Case | None = None  # for a reading, the case that plays it

    @property
    def lead(self) -> Estimate | None:
        """The seat advantage under a reading, whichever seat is then best. It is None unless most games are won."""
        case = self.case
        return case.lead if case and 2 * sum(case.wins) > case.run.games else None


@dataclass(frozen=True)
class SeatAdvantageJob:
    """Counts, by seat, who leads after the first lap, who is out first, and who wins the games of each length."""

    schedule: Schedule
    cuts: tuple[int, ...]  # the maximum turns of each length but the last
    games_per_unit = 1

    @property
    def matches(self) -> Sequence[Match]:
        return self.schedule.matches

    def __call__(self, units: range) -> Tally:
        schedule, tally = self.schedule, Tally()
        players, idle = schedule.ruleset.rules.players, schedule.ruleset.game.idle_counter

        def by_seat(seats: np.ndarray) -> np.ndarray:
            return np.bincount(seats[seats >= 0], minlength=players)

        for seating, match in enumerate(schedule.matches):
            if deals := schedule.deals(seating, units):
                rows = match.play(schedule.seed, deals, half_times=np.full(len(deals), players, np.int32))
                lengths = np.searchsorted(self.cuts, rows.turns)
                tally.add("lengths", np.bincount(lengths, minlength=len(self.cuts) + 1))
                tally.add("first lap", by_seat(rows.half_time_leader))
                for length in range(len(self.cuts) + 1):
                    tally.add(f"length {length}", by_seat(rows.winner[lengths == length]))
                if idle and players > 2:
                    tally.add("first out", (rows.counts[idle] > 0).sum(axis=1))
        return tally


@dataclass(eq=False)
class SeatAdvantage:
    """The sources of the seat advantage in an unfair case."""

    case: Case
    readings: dict[str, Case]  # the same players under other readings
    tally: Tally = field(default_factory=Tally)

    @property
    def _cuts(self) -> tuple[int, ...]:
        """The quartiles of the games' length, which split the games into ranges."""
        longest = max(self.case.run.tally.histogram("turns"))
        return tuple(sorted({int(self.case.turns(percent).value) for percent in _QUARTERS} - {longest}))

    def work_item(self, deals: range) -> WorkItem:
        return WorkItem(SeatAdvantageJob(self.case.schedule, self._cuts), deals, self.tally)

    def sources(self) -> Iterator[AdvantageSource]:
        sums, cuts = self.tally.sums, self._cuts
        games = sum(sums["lengths"])
        yield AdvantageSource("first lap", "leads alone after the first lap", *self._shares(sums["first lap"], games))
        if "first out" in sums:
            yield AdvantageSource("first out", "is the first out", *self._shares(sums["first out"], games))
        for length, (after, last) in enumerate(zip([0, *cuts], [*cuts, None], strict=True)):
            shares = self._shares(sums[f"length {length}"], games)
            yield AdvantageSource(
                "length", _wins_label(after, last), *shares, last, wilson(sums["lengths"][length], games)
            )
        for label, case in self.readings.items():
            yield AdvantageSource("reading", label, *self._shares(case.wins, case.run.games), case=case)

    def _shares(self, counts: Sequence[int], games: int) -> tuple[Estimate, Estimate, Estimate]:
        best, worst = counts[self.case.best_seat - 1], counts[self.case.worst_seat - 1]
        return wilson(best, games), wilson(worst, games), intervals.gap(best, worst, games)


def _wins_label(after: int, last: int | None) -> str:
    if last is None:
        return f"wins after turn {after}" if after else "wins"
    if not after:
        return f"wins by turn {last}"
    return f"wins in turn {last}" if last == after + 1 else f"wins in turns {after + 1} to {last}"
