"""All that a game file, or a strategy for one, imports. docs/reference/game-files.md describes it."""

from bluffsim.sim.core.parameter import Between, Chance
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.choices.question import View
from bluffsim.sim.engine.hooks.dispatch import DRAW
from bluffsim.sim.games.scripted.table import Table

__all__ = ["DRAW", "Between", "Chance", "Dice", "Table", "View"]
