"""`Evidence`: what was measured of a learned player, and whether that shows it to *hold*. It is kept in its file.

A player holds if it has stopped improving and no challenger gains much at its table. `analyses/training/` measures it.
"""

from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, StrictBool

MAX_IMPROVEMENT = 0.01  # that a doubling of practice may bring to a player that has stopped improving
_MAX_LIKELY_IMPROVEMENT = 0.03  # the top of its interval, so that too few games cannot pass for no improvement
MAX_SEAT_SHIFT = 0.03  # by which that doubling may change the gap between two seats
MAX_GAIN = 0.05  # of a challenger at the table of a player that holds


class Gain(NamedTuple):
    """A win rate minus the fair share, with its 95% confidence interval."""

    value: float
    low: float
    high: float


class Evidence(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    rounds: Annotated[int, Field(ge=0)]  # of practice, under these rules
    improvement: Gain | None = None  # at a table of itself with half the practice
    seat_shift: float | None = None  # the largest change since then in the gap between two seats' win rates
    seed_shift: float | None = None  # the same change from a player of another seed; only shipped players have it
    challengers: dict[str, Gain] = {}  # by name, trained and built-in
    is_thorough: StrictBool = False  # whether it had enough practice, tests and won games for a pass to mean something

    @property
    def best_challenger(self) -> tuple[str, Gain] | None:
        return max(self.challengers.items(), key=lambda pair: pair[1].value, default=None)

    @property
    def is_beaten(self) -> bool:
        """Whether some challenger is shown to gain, and gains more than `MAX_GAIN`."""
        return any(gain.low > 0 and gain.value > MAX_GAIN for gain in self.challengers.values())

    @property
    def is_improving(self) -> bool:
        return self.improvement is not None and self.improvement.value > MAX_IMPROVEMENT

    @property
    def has_regressed(self) -> bool:
        """Whether its last doubling of practice left it clearly weaker, as when self-play goes round in a cycle."""
        return self.improvement is not None and self.improvement.high < -_MAX_LIKELY_IMPROVEMENT

    @property
    def seats_are_moving(self) -> bool:
        return self.seat_shift is not None and self.seat_shift > MAX_SEAT_SHIFT

    @property
    def seats_are_unsettled(self) -> bool:
        """Whether the size of a seat's advantage depends on the amount of practice, or on the seed."""
        return max(self.seat_shift or 0, self.seed_shift or 0) > MAX_SEAT_SHIFT

    @property
    def has_settled(self) -> bool:
        """Whether its last doubling of practice changed neither its strength nor the seats' win rates by much."""
        is_precise = self.improvement is not None and self.improvement.high <= _MAX_LIKELY_IMPROVEMENT
        return is_precise and not (self.is_improving or self.has_regressed or self.seats_are_moving)

    @property
    def holds(self) -> bool:
        gains = [gain.value for gain in self.challengers.values()]
        return self.is_thorough and self.has_settled and bool(gains) and max(gains) <= MAX_GAIN

    @property
    def shortcoming(self) -> str:
        """Why the player does not hold, as the predicate of a sentence about it. It is empty if the player holds."""
        if self.is_beaten and self.best_challenger:
            return f"is weak: a challenger gains {100 * self.best_challenger[1].value:.0f} points at its table"
        if self.is_thorough and self.is_improving:
            return "was still improving when its training stopped"
        if self.is_thorough and self.has_regressed:
            return "had got worse with practice when its training stopped"
        if self.is_thorough and self.seats_are_moving:
            return "had not settled on how good each seat is when its training stopped"
        return "" if self.holds else "has had too little training or testing and may be weak"
