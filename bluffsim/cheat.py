"""All that a Cheat strategy or rule file imports."""

from bluffsim.sim.engine.chance import Dice
from bluffsim.sim.engine.house import DRAW
from bluffsim.sim.engine.house import NO_ONE as NOBODY
from bluffsim.sim.engine.rule_counters import Counters
from bluffsim.sim.games.cheat.block import OUT, PILE, STOCK
from bluffsim.sim.games.cheat.by_hand import make_cards, make_view
from bluffsim.sim.games.cheat.cards import ACE, JACK, JOKER, KING, NO_CARDS, PASS, QUEEN, Cards, Play, Ranks, lay
from bluffsim.sim.games.cheat.table import Table
from bluffsim.sim.games.cheat.view import Player, Rules, View
from bluffsim.sim.rules.parameter import Between, Chance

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
    "Play",
    "Player",
    "Ranks",
    "Rules",
    "Table",
    "View",
    "lay",
    "make_cards",
    "make_view",
]
