"""Defines `Game`, by which a game describes itself to the layers above `sim/`. Each built-in game exports a `GAME`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from bluffsim.sim.core.counters import CounterRegistry, Rate
from bluffsim.sim.core.settings import BaseRules

# What a seat can be barred from, to measure what that is worth: lying by choice, and calling another's bluff.
HANDICAPS = ("lying", "calling")
LYING, CALLING = range(2)

_import_once = cache(import_module)


@dataclass(frozen=True)
class Variant:
    """A named set of settings that is built into a game."""

    summary: str
    settings: Mapping[str, object] = field(default_factory=dict)
    printed: bool = True  # whether it is in the printed rules, and so in the default report


@dataclass(frozen=True)
class Game:
    name: str  # as results store it. For a built-in game, it is also the module that strategy authors import
    title: str
    rules: type[BaseRules]
    variants: Mapping[str, Variant]
    counters: CounterRegistry[Any]
    usual_players: Sequence[int]
    seconds_per_turn: float
    printed_minutes: tuple[int, int] | None = None
    idle_counter: str | None = None  # the counter of the turns played after the first player is out
    solvable: bool = False  # it has a `solver` sub-package, and `solved.py` among its strategies
    default_strategy: str = "regular"
    patience: int = 0  # the turns after which the ladder changes its ways to end a game, if it ever does

    is_file: ClassVar[bool] = False  # whether a user's game file defines it: see game_file.py

    @property
    def package(self) -> str:
        """The name of its sub-package in `sim/games/` and in `strategies/`. All game files share one."""
        return "scripted" if self.is_file else self.name

    @property
    def rates(self) -> list[Rate]:
        return self.counters.rates

    def module(self, name: str) -> Any:
        """Import a module of the game's sub-package. These need numba, so each is imported when it is first used."""
        return _import_once(f"bluffsim.sim.games.{self.package}.{name}")

    def rates_under(self, rules: BaseRules) -> list[Rate]:
        return self.counters.rates_under(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return game_named, (self.name,)


def game_named(name: str) -> Game:
    game: Game = import_module(f"bluffsim.sim.games.{name}").GAME
    return game
