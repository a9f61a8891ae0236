"""Finds where the best seat's advantage comes from: which part of a game, and which reading of the rules.

`study.py` measures it for each focus case that is unfair.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.balance.case import Case, WorkItem
from bluffsim.analyses.balance.measures import measures_of
from bluffsim.analyses.scheduling.schedule import Schedule
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate, wilson
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match

_QUARTERS = (25, 50, 75)


class AdvantageSource(NamedTuple):
    """An event, such as leading after the first lap, and the share of games in which each of the two seats has it."""

    kind: Literal["first lap", "first out", "length", "reading", "unlearned reading"]
    what: str
    best: Estimate | None = None  # these three are None for an unlearned reading
    worst: Estimate | None = None
    gap: Estimate | None = None
    turns: int | None = None  # for a length, its maximum
    games: Estimate | None = None  # for a length, the share of games that have it
    case: Case | None = None  # for a reading, the case that plays it

    @property
    def lead(self) -> Estimate | None:
        """The seat advantage under a reading, whichever seat is then best. It is None unless most games are won."""
        case = self.case
        return case.lead if case and 2 * case.run.wins.games_won > case.run.games else None


@dataclass(frozen=True)
class SeatAdvantageJob:
    """Counts how often each of two seats leads after the first lap, is out first, and wins a game of each length."""

    schedule: Schedule
    seats: tuple[int, int]  # from 0
    cuts: tuple[int, ...]  # the maximum turns of each length but the last
    games_per_unit = 1

    @property
    def matches(self) -> Sequence[Match]:
        return self.schedule.matches

    def __call__(self, units: range) -> Tally:
        schedule, tally = self.schedule, Tally()
        players, idle = schedule.ruleset.rules.players, schedule.ruleset.game.idle_counter

        def add(name: str, by_seat: NDArray[np.bool_]) -> None:
            one, other = by_seat[list(self.seats)]
            tally.add(name, [one.sum(), other.sum(), (one & other).sum()])

        for seating, match in enumerate(schedule.matches):
            if deals := schedule.deals(seating, units):
                rows = match.play(schedule.seed, deals, half_times=np.full(len(deals), players, np.int32))
                lengths = np.searchsorted(self.cuts, rows.turns)
                tally.add("lengths", np.bincount(lengths, minlength=len(self.cuts) + 1))
                add("first lap", rows.half_time_leader == np.arange(players)[:, None])
                for length in range(len(self.cuts) + 1):
                    add(f"length {length}", rows.won(players) & (lengths == length))
                if idle and players > 2:
                    add("first out", rows.counts[idle] > 0)
        return tally


@dataclass(eq=False)
class SeatAdvantage:
    """The sources of the seat advantage in an unfair case."""

    case: Case
    readings: dict[str, Case]  # the same players under other readings; learned players have learned each
    unlearned: Sequence[str] = ()  # the readings that have no learned player who holds
    tally: Tally = field(default_factory=Tally)

    @property
    def _cuts(self) -> tuple[int, ...]:
        """The quartiles of the games' length, which split the games into ranges."""
        longest = max(self.case.run.tally.histogram("turns"))
        return tuple(sorted({int(self.case.turns(percent).value) for percent in _QUARTERS} - {longest}))

    @property
    def _seats(self) -> tuple[int, int]:
        return self.case.best_seat - 1, self.case.worst_seat - 1

    def work_item(self, deals: range) -> WorkItem:
        return WorkItem(SeatAdvantageJob(self.case.schedule, self._seats, self._cuts), deals, self.tally)

    def sources(self) -> Iterator[AdvantageSource]:
        sums, cuts = self.tally.sums, self._cuts
        games = sum(sums["lengths"])
        if "lead_changes" in measures_of(self.case.ruleset):
            yield AdvantageSource("first lap", "is ahead once all have had a turn", *_shares(games, *sums["first lap"]))
        if "first out" in sums:
            yield AdvantageSource("first out", "is the first out", *_shares(games, *sums["first out"]))
        for length, (after, last) in enumerate(zip([0, *cuts], [*cuts, None], strict=True)):
            shares = _shares(games, *sums[f"length {length}"])
            yield AdvantageSource(
                "length", _wins_label(after, last), *shares, last, wilson(sums["lengths"][length], games)
            )
        for label, case in self.readings.items():
            best, worst = (wilson(case.wins[seat], case.run.games) for seat in self._seats)
            yield AdvantageSource("reading", label, best, worst, case.run.wins.gap(*self._seats), case=case)
        yield from (AdvantageSource("unlearned reading", label) for label in self.unlearned)


def _shares(games: int, best: int, worst: int, both: int) -> tuple[Estimate, Estimate, Estimate]:
    return wilson(best, games), wilson(worst, games), intervals.gap(best - both, worst - both, games)


def _wins_label(after: int, last: int | None) -> str:
    if last is None:
        return f"wins after turn {after}" if after else "wins"
    if not after:
        return f"wins by turn {last}"
    return f"wins in turn {last}" if last == after + 1 else f"wins in turns {after + 1} to {last}"
