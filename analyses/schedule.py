"""Which games are played: a game is a deal and a seating."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bluffsim.analyses.seatings import Seating, balanced
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.sitting import Rows
from bluffsim.sim.engine.table import Table
from bluffsim.sim.rules.variants import Ruleset


@dataclass(frozen=True)
class Schedule:
    """The unit is a deal. It is played in one seating, the next in turn, or with `shared_deals` in all of them."""

    ruleset: Ruleset
    bots: tuple[Bot, ...]  # each once
    seatings: tuple[Seating, ...]
    seed: int
    shared_deals: bool = False

    @classmethod
    def of(
        cls,
        ruleset: Ruleset,
        line_up: Sequence[Bot],
        seed: int,
        *,
        fixed_seats: bool = False,
        shared_deals: bool = False,
    ) -> "Schedule":
        """From a bot for each seat. Seats that hold the same object are one strategy."""
        bots = {id(bot): bot for bot in line_up}
        seating = tuple(list(bots).index(id(bot)) for bot in line_up)
        return cls(ruleset, tuple(bots.values()), (seating,) if fixed_seats else balanced(seating), seed, shared_deals)

    @cached_property
    def tables(self) -> list[Table]:
        return [Table(self.ruleset, [self.bots[index] for index in seating]) for seating in self.seatings]

    @property
    def games_per_unit(self) -> int:
        return len(self.seatings) if self.shared_deals else 1

    def own_uncompiled(self) -> "Schedule":
        return replace(self, ruleset=self.ruleset.uncompiled(), bots=tuple(bot.own_uncompiled() for bot in self.bots))

    def deals(self, seating: int, units: range) -> range:
        """Those of the units that this seating plays."""
        count = len(self.seatings)
        return units if self.shared_deals else units[(seating - units.start) % count :: count]

    def play(self, units: range) -> dict[int, Rows]:
        """The rows of each seating that has any of these deals."""
        dealt = ((seating, self.deals(seating, units)) for seating in range(len(self.seatings)))
        return {seating: self.tables[seating].play(self.seed, deals) for seating, deals in dealt if deals}
