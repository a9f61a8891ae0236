"""Plays as a strong player does: plans how to empty its hand, counts cards, and calls when a lie is likely.

It plays its cards as `planner` does. It remembers what it put in the pile and what it saw the mover pick up, and
calls when a lie is likely enough to justify the risk of taking the pile.
"""

from typing import Annotated

from bluffsim.cheat import NO_CARDS, Between, Chance, View
from bluffsim.strategies.cheat.helpers.odds import lie_chance, must_call, worth_calling
from bluffsim.strategies.cheat.helpers.ruts import lets_it_go

BASE = "planner"


def doubt(
    view: View,
    bluffing: Chance = 0.1,  # how often it assumes that others lie by choice
    caution: Annotated[float, Between(0, 20)] = 9.0,  # the odds of a lie that a call needs, with no pile
    pile_fear: Annotated[float, Between(0, 5)] = 1.5,  # the extra odds needed for each card in the pile
) -> bool:
    calls = must_call(view) or worth_calling(view, lie_chance(view, NO_CARDS, bluffing), caution, pile_fear)
    return calls and not lets_it_go(view)
