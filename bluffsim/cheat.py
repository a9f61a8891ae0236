"""The public names that a Cheat strategy or rule file imports."""

from bluffsim.sim.core.parameter import Between, Chance
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.batch.seats import Seats
from bluffsim.sim.engine.hooks.dispatch import DRAW
from bluffsim.sim.engine.hooks.dispatch import NO_ONE as NOBODY
from bluffsim.sim.engine.hooks.outcome import Outcome
from bluffsim.sim.engine.hooks.rule_counters import Counters
from bluffsim.sim.games.cheat.cards import ACE, JACK, JOKER, KING, NO_CARDS, PASS, QUEEN, Cards, Play, Ranks, lay
from bluffsim.sim.games.cheat.interactive.view_builder import make_cards, make_view
from bluffsim.sim.games.cheat.kernels.block import OUT, PILE, STOCK
from bluffsim.sim.games.cheat.table import Table
from bluffsim.sim.games.cheat.view import Move, PastTurn, Player, Rules, View

__all__ = [
    "ACE",
    "DRAW",
    "JACK",
    "JOKER",
    "KING",
    "NOBODY",
    "NO_CARDS",
    "OUT",
    "PASS",
    "PILE",
    "QUEEN",
    "STOCK",
    "Between",
    "Cards",
    "Chance",
    "Counters",
    "Dice",
    "Move",
    "Outcome",
    "PastTurn",
    "Play",
    "Player",
    "Ranks",
    "Rules",
    "Seats",
    "Table",
    "View",
    "lay",
    "make_cards",
    "make_view",
]
