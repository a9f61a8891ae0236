"""`Wins`, the wins of each seat in games that several may win together, with the teams and gaps that follow.

`Run` makes one from its tally, and the findings and verdicts on seats read it. Seats count from 0.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import comb

from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate

_TEAM_WINS = 30  # with fewer, two seats may have won only together by chance


@dataclass(frozen=True)
class Wins:
    counts: Sequence[int]
    games: int
    shared: Mapping[int, int] = field(default_factory=dict)
    """The number of games that each set of two or more seats won together. Bit n of a key stands for seat n."""

    @property
    def games_won(self) -> int:
        return sum(self.counts) - sum((seats.bit_count() - 1) * games for seats, games in self.shared.items())

    @property
    def fair_share(self) -> float:
        """The win rate of one seat if all wins were shared equally."""
        return (1 - (self.games - sum(self.counts)) / self.games) / len(self.counts)

    def apart(self, one: int, other: int) -> tuple[int, int]:
        """Return the games that one seat won without the other, and those that the other won without it."""
        both = sum(games for seats, games in self.shared.items() if seats >> one & seats >> other & 1)
        return (0, 0) if one == other else (self.counts[one] - both, self.counts[other] - both)

    @cached_property
    def sides(self) -> list[tuple[int, ...]]:
        """The seats in groups that always won together. A seat that is in no team is a group of one."""
        return list(dict.fromkeys(map(self.side_of, range(len(self.counts)))))

    def side_of(self, seat: int) -> tuple[int, ...]:
        """Return a seat's team, itself included."""
        if self.counts[seat] < _TEAM_WINS:
            return (seat,)
        return tuple(other for other in range(len(self.counts)) if self.apart(seat, other) == (0, 0))

    @property
    def teams(self) -> list[tuple[int, ...]]:
        return [side for side in self.sides if len(side) > 1]

    @property
    def best(self) -> int:
        return self.counts.index(max(self.counts))

    @property
    def worst(self) -> int:
        return self.counts.index(min(self.counts))

    def gap(self, one: int, other: int, z: float = intervals.Z) -> Estimate:
        """Return one seat's win rate minus the other's."""
        return intervals.gap(*self.apart(one, other), self.games, z)

    def widest_gap(self, looks: int = 1) -> Estimate:
        """Return the best seat's win rate minus the worst's. The interval allows for every pair of sides, and look."""
        return self.gap(
            self.best, self.worst, intervals.z_for(intervals.ALPHA / (comb(len(self.sides), 2) or 1) / looks)
        )
