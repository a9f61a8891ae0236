"""Compiles, on several cores, what some tables lack. What users wrote is left: only this process can be sure of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from bluffsim.sim.engine.bot import Way
from bluffsim.sim.engine.decider import decider
from bluffsim.sim.engine.follower import enforcer
from bluffsim.sim.engine.moments import adder
from bluffsim.sim.engine.scribe import view_scribe
from bluffsim.sim.engine.sitting import advancer, dealer, decisions_of, driver
from bluffsim.sim.engine.table import Table
from bluffsim.sim.jit.crew import share_out
from bluffsim.sim.jit.program import Program
from bluffsim.sim.rules.game import Game


@dataclass(frozen=True)
class _BuiltIn:
    """A decision, which travels by its function's name."""

    game: Game
    index: int
    way: Way

    def __call__(self, on_compile: Callable[[], None] | None = None) -> None:
        decider(self.game, self.index, self.way, on_compile)

    def __reduce__(self) -> tuple[Any, ...]:
        way = self.way
        return _arrived, (self.game, self.index, way.program.function, way.parameters, way.net)

    @property
    def size(self) -> int:
        return sum(len(code.co_code) for code in self.way.program.frozen.codes)


def _arrived(game: Game, index: int, function: Callable[..., Any], parameters: Any, net: Any) -> _BuiltIn:
    return _BuiltIn(game, index, Way(Program(function), parameters, "", built_in=True, net=net))


def compile_ahead(tables: Iterable[Table], cores: int, tell: Callable[[str], None]) -> None:
    engines: dict[tuple[Callable[..., object], str], Game] = {}
    decisions: dict[tuple[int, Program], _BuiltIn] = {}
    for table in tables:
        game = table.ruleset.game
        needed = {
            advancer: True,
            dealer: True,
            enforcer: table.ruleset.rules.house_rules,
            view_scribe: table.needs_scribe,
        }
        engines |= {(part, game.name): game for part in needed if needed[part]}
        for index, name in decisions_of(table.ruleset):
            ways = (bot.ways[name] for bot in table.bots if bot)
            decisions |= {(index, w.program): _BuiltIn(game, index, w) for w in ways if w.built_in and w.compiled}
    parts = {partial(part, game): game.title for (part, _), game in engines.items()}
    missing = [part for part, title in parts.items() if _is_missing(part, partial(tell, title))]
    lacking = [each for each in decisions.values() if _is_missing(each, partial(tell, each.way.owner))]
    small = [part for part in (adder, driver) if missing and _is_missing(part, lambda: None)]
    share_out([*missing, *sorted(lacking, key=lambda each: -each.size), *small], cores)


class _MissingError(Exception):
    pass


def _is_missing(errand: Callable[[Callable[[], None]], object], tell: Callable[[], None]) -> bool:
    def instead_of_compiling() -> None:
        raise _MissingError

    try:
        errand(instead_of_compiling)
    except _MissingError:
        tell()
        return True
    return False
