"""How a game describes itself to everything above `sim/`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal

from bluffsim.sim.rules.settings import Rules

# What a seat can be barred from, to measure its worth: lying by choice, and calling another's bluff.
HANDICAPS = ("lying", "calling")
LYING, CALLING = range(2)


@dataclass(frozen=True)
class Variant:
    summary: str
    settings: Mapping[str, object] = field(default_factory=dict)
    printed: bool = True  # the default report covers it


GAMES = "games"  # as a rate's whole: the number of games


@dataclass(frozen=True)
class Rate:
    """Some counters over some others.

    Topics: how a strategy `plays`, how games `end`, what `costs` a player, and the `use` of the rule in `setting`.
    """

    name: str
    label: str
    topic: Literal["plays", "end", "costs", "use"]
    part: tuple[str, ...]
    whole: tuple[str, ...]
    setting: str = ""


@dataclass(frozen=True)
class Game:
    name: str  # of its sub-package here and in strategies/, and of the module that strategy authors import
    title: str
    rules: type[Rules]
    variants: Mapping[str, Variant]
    rates: tuple[Rate, ...]
    usual_players: range
    seconds_per_turn: float
    printed_minutes: tuple[int, int] | None = None
    idle_counter: str | None = None  # of the turns played after the first player is out
    solvable: bool = False  # it has a `solver` sub-package, and `_policy.py` among its strategies

    def module(self, name: str) -> Any:
        """One of its sub-package's, such as `story`. They need numba, so each is imported when it is first wanted."""
        return import_module(f"bluffsim.sim.games.{self.name}.{name}")

    def counters_under(self, rules: Rules) -> tuple[str, ...]:
        return rules.counters()

    def rates_under(self, rules: Rules) -> list[Rate]:
        """The rates that these rules give a meaning, without the counters that they leave at zero."""
        kept = {*self.counters_under(rules), GAMES}
        found = []
        for rate in self.rates:
            part, whole = (tuple(name for name in names if name in kept) for names in (rate.part, rate.whole))
            if part and whole:
                found.append(Rate(rate.name, rate.label, rate.topic, part, whole, rate.setting))
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return game_named, (self.name,)


def game_named(name: str) -> Game:
    game: Game = import_module(f"bluffsim.sim.games.{name}").GAME
    return game
