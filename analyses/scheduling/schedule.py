"""`Schedule`, which says which games are played. A game is a deal and a seating.

The analyses' jobs give it a range of deals, and get the engine's rows back.
"""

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
    """Some bots, their seatings and a seed. The unit of work is a deal.

    The seatings take the deals in turn; or, with `shared_deals`, every seating plays every deal.
    """

    ruleset: Ruleset
    bots: tuple[Bot, ...]  # the distinct bots, which a seating refers to by index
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
        """Return the schedule of a line-up that has a bot for each seat.

        Seats that hold the same object are one strategy.
        """
        if fixed_seats and rotate_dealer:
            raise InputError("--fixed-seats keeps the first turn in one place, and --rotate-dealer moves it. Drop one.")
        line_up = _split_by_handicap(line_up, ruleset) if rotate_dealer else line_up
        bots = {id(bot): bot for bot in line_up}
        seating = tuple(list(bots).index(id(bot)) for bot in line_up)
        seatings = (seating,) if fixed_seats else rotations(seating) if rotate_dealer else balanced(seating)
        schedule = cls(ruleset, tuple(bots.values()), seatings, seed, shared_deals, rotate_dealer)
        if rotate_dealer:
            schedule.matches  # noqa: B018 - rejects or trains now any bot that cannot play some seating's rules
        return schedule

    @cached_property
    def matches(self) -> list[Match]:
        return [self._match(place, seating) for place, seating in enumerate(self.seatings)]

    def _match(self, place: int, seating: Seating) -> Match:
        bots = [self.bots[index] for index in seating]
        ruleset = self.ruleset.starting_with(place) if self.rotate_dealer and place else self.ruleset
        try:
            return Match(ruleset, bots if ruleset is self.ruleset else reseated(bots, ruleset))
        except IncompatibleError as error:
            raise IncompatibleError(
                f"--rotate-dealer moves {join_words(ruleset.rules.given_by_seat())} round. {error}"
            ) from None

    @property
    def games_per_unit(self) -> int:
        return len(self.seatings) if self.shared_deals else 1

    def deals(self, seating: int, units: range) -> range:
        """Return those of the deals in `units` that this seating plays."""
        count = len(self.seatings)
        return units if self.shared_deals else units[(seating - units.start) % count :: count]

    def play(self, units: range, *, pooled: bool = False) -> dict[int, GameRows]:
        """Play these deals, and return the rows of each seating that has any, by its index."""
        dealt = ((seating, self.deals(seating, units)) for seating in range(len(self.seatings)))
        return {
            seating: self.matches[seating].play(self.seed, deals, pooled=pooled) for seating, deals in dealt if deals
        }


def _split_by_handicap(line_up: Sequence[Bot], ruleset: Ruleset) -> list[Bot]:
    """Return the line-up with separate bots for players who share a strategy but not a handicap, and so a chance."""
    by_seat = ruleset.rules.given_by_seat().values()
    handicaps: dict[int, set[tuple[object, ...]]] = {id(bot): set() for bot in line_up}
    for place, bot in enumerate(line_up):
        handicaps[id(bot)].add(tuple(values[place] for values in by_seat))
    return [bot.numbered(place) if len(handicaps[id(bot)]) > 1 else bot for place, bot in enumerate(line_up, 1)]
