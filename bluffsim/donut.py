"""All that a Dog Hat Donut strategy imports."""

from bluffsim.sim.engine.bot import Between, Chance
from bluffsim.sim.engine.chance import Dice
from bluffsim.sim.games.donut.by_hand import make_cards, make_view
from bluffsim.sim.games.donut.cards import (
    ANIMAL,
    BOWTIE,
    CLOTHING,
    DONUT,
    GLASSES,
    HAT,
    HIGHER,
    LIE,
    LOWER,
    NOTHING,
    NUMBER,
    SAME,
    TRUE,
    Answers,
    Card,
    Cards,
    Claim,
    Claims,
)
from bluffsim.sim.games.donut.view import Player, Responses, Rules, Turn, View

__all__ = [
    "ANIMAL",
    "BOWTIE",
    "CLOTHING",
    "DONUT",
    "GLASSES",
    "HAT",
    "HIGHER",
    "LIE",
    "LOWER",
    "NOTHING",
    "NUMBER",
    "SAME",
    "TRUE",
    "Answers",
    "Between",
    "Card",
    "Cards",
    "Chance",
    "Claim",
    "Claims",
    "Dice",
    "Player",
    "Responses",
    "Rules",
    "Turn",
    "View",
    "make_cards",
    "make_view",
]
