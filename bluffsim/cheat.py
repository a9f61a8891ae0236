"""All that a Cheat strategy imports."""

from bluffsim.sim.engine.bot import Between, Chance
from bluffsim.sim.engine.chance import Dice
from bluffsim.sim.games.cheat.by_hand import make_cards, make_view
from bluffsim.sim.games.cheat.cards import ACE, JACK, JOKER, KING, NO_CARDS, PASS, QUEEN, Cards, Play, Ranks, lay
from bluffsim.sim.games.cheat.view import Player, Rules, View

__all__ = [
    "ACE",
    "JACK",
    "JOKER",
    "KING",
    "NO_CARDS",
    "PASS",
    "QUEEN",
    "Between",
    "Cards",
    "Chance",
    "Dice",
    "Play",
    "Player",
    "Ranks",
    "Rules",
    "View",
    "lay",
    "make_cards",
    "make_view",
]
