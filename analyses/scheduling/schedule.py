"""Which games are played: a game is a deal and a seating."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bluffsim.analyses.scheduling.seatings import Seating, balanced, rotations
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.util.text import join_words
from bluffsim.strategies.loading.loader import reseated


@dataclass(frozen=True)
class Schedule:
    """The unit is a deal. It is played in one seating, the next in turn, or with `shared_deals` in all of them."""

    ruleset: Ruleset
    bots: tuple[Bot, ...]  # each once
    seatings: tuple[Seating, ...]
    seed: int
    shared_deals: bool = False
    rotate_dealer: bool = False  # then seating n starts with player n, and has rules of its own if any go by seat

    @classmethod
    def of(
        cls,
        ruleset: Ruleset,
        line_up: Sequence[Bot],
        seed: int,
        *,
        fixed_seats: bool = False,
        shared_deals: bool = False,
        rotate_dealer: bool = False,
    ) -> "Schedule":
        """From a bot for each seat. Seats that hold the same object are one strategy."""
        if fixed_seats and rotate_dealer:
            raise InputError("--fixed-seats keeps the first turn in one place, and --rotate-dealer moves it. Drop one.")
        line_up = _told_apart(line_up, ruleset) if rotate_dealer else line_up
        bots = {id(bot): bot for bot in line_up}
        seating = tuple(list(bots).index(id(bot)) for bot in line_up)
        seatings = (seating,) if fixed_seats else rotations(seating) if rotate_dealer else balanced(seating)
        schedule = cls(ruleset, tuple(bots.values()), seatings, seed, shared_deals, rotate_dealer)
        if rotate_dealer:
            schedule.matches  # noqa: B018 - whoever cannot play some seating's rules is refused, or learned, now
        return schedule

    @cached_property
    def matches(self) -> list[Match]:
        return [self._match(place, seating) for place, seating in enumerate(self.seatings)]

    def _match(self, place: int, seating: Seating) -> Match:
        bots = [self.bots[index] for index in seating]
        ruleset = self.ruleset.starting_with(place) if self.rotate_dealer and place else self.ruleset
        try:
            return Match(ruleset, bots if ruleset is self.ruleset else reseated(bots, ruleset))
        except IncompatibleError as misfit:
            raise IncompatibleError(
                f"--rotate-dealer moves {join_words(ruleset.rules.given_by_seat())} round. {misfit}"
            ) from None

    @property
    def games_per_unit(self) -> int:
        return len(self.seatings) if self.shared_deals else 1

    def deals(self, seating: int, units: range) -> range:
        """Those of the units that this seating plays."""
        count = len(self.seatings)
        return units if self.shared_deals else units[(seating - units.start) % count :: count]

    def play(self, units: range, *, pooled: bool = False) -> dict[int, GameRows]:
        """The rows of each seating that has any of these deals."""
        dealt = ((seating, self.deals(seating, units)) for seating in range(len(self.seatings)))
        return {
            seating: self.matches[seating].play(self.seed, deals, pooled=pooled) for seating, deals in dealt if deals
        }


def _told_apart(line_up: Sequence[Bot], ruleset: Ruleset) -> list[Bot]:
    """Players who share a strategy but not a handicap have different chances, so each is counted alone."""
    by_seat = ruleset.rules.given_by_seat().values()
    handicaps: dict[int, set[tuple[object, ...]]] = {id(bot): set() for bot in line_up}
    for place, bot in enumerate(line_up):
        handicaps[id(bot)].add(tuple(values[place] for values in by_seat))
    return [bot.numbered(place) if len(handicaps[id(bot)]) > 1 else bot for place, bot in enumerate(line_up, 1)]
