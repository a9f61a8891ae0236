"""The public names that a Dog Hat Donut strategy or rule file imports."""

from bluffsim.sim.core.parameter import Between, Chance
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.batch.seats import Seats
from bluffsim.sim.engine.hooks.dispatch import DRAW
from bluffsim.sim.engine.hooks.dispatch import NO_ONE as NOBODY
from bluffsim.sim.engine.hooks.outcome import Outcome
from bluffsim.sim.engine.hooks.rule_counters import Counters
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
from bluffsim.sim.games.donut.interactive.view_builder import make_cards, make_view
from bluffsim.sim.games.donut.table import Table
from bluffsim.sim.games.donut.view import Lives, PastTurn, Player, Responses, Rules, SeenCards, Turn, View

__all__ = [
    "ANIMAL",
    "BOWTIE",
    "CLOTHING",
    "DONUT",
    "DRAW",
    "GLASSES",
    "HAT",
    "HIGHER",
    "LIE",
    "LOWER",
    "NOBODY",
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
    "Counters",
    "Dice",
    "Lives",
    "Outcome",
    "PastTurn",
    "Player",
    "Responses",
    "Rules",
    "Seats",
    "SeenCards",
    "Table",
    "Turn",
    "View",
    "make_cards",
    "make_view",
]
