"""All that a Cheat strategy or rule file imports."""

from bluffsim.sim.engine.chance import Dice
from bluffsim.sim.engine.house import DRAW
from bluffsim.sim.engine.house import NO_ONE as NOBODY
from bluffsim.sim.engine.rule_counters import Counters
from bluffsim.sim.engine.seats import Seats
from bluffsim.sim.games.cheat.block import OUT, PILE, STOCK
from bluffsim.sim.games.cheat.by_hand import make_cards, make_view
from bluffsim.sim.games.cheat.cards import ACE, JACK, JOKER, KING, NO_CARDS, PASS, QUEEN, Cards, Play, Ranks, lay
from bluffsim.sim.games.cheat.table import Table
from bluffsim.sim.games.cheat.view import Move, PastTurn, Player, Rules, View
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
    "Move",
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
