"""The seats' chances under perfect play, which a report adds as a check where the game's solver is quick."""

from dataclasses import dataclass

from bluffsim.analyses.solve import solver_for
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.stats.verdicts import Verdict
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.solver_protocol import NotSolvableError

PERFECT = "perfect"


@dataclass(frozen=True)
class PerfectPlay:
    """The seats of a solved two-player game. It reads like a `Case`, but its bounds are proved and not sampled."""

    first_seat: Estimate  # its chance of winning
    tolerance: float

    @classmethod
    def of(cls, ruleset: Ruleset, tolerance: float) -> "PerfectPlay | None":
        """Return the seats' chances under these rules, or None if the solver does not cover them."""
        try:
            low, high = solver_for(ruleset).quick_bounds(ruleset.rules, ((1 - tolerance) / 2, (1 + tolerance) / 2))
        except NotSolvableError:
            return None
        return cls(Estimate((low + high) / 2, low, high), tolerance)

    @property
    def best_seat(self) -> int:
        return 1 if self.first_seat.value >= 0.5 else 2

    @property
    def worst_seat(self) -> int:
        return 3 - self.best_seat

    @property
    def best_chance(self) -> Estimate:
        value, low, high = self.first_seat
        return self.first_seat if self.best_seat == 1 else Estimate(1 - value, 1 - high, 1 - low)

    @property
    def lead(self) -> Estimate:
        return Estimate(*(max(2 * chance - 1, 0.0) for chance in self.best_chance))

    judged_lead = lead  # of two players, the loser is last

    @property
    def verdict(self) -> Verdict:
        if self.lead.low > self.tolerance:
            return "unfair"
        return "fair" if self.lead.high <= self.tolerance else "undecided"
