"""Counts cards, and calls when a lie is likely enough to justify the risk of taking the pile.

It remembers what it put in the pile and what it saw go into each hand, and from that works out how likely the mover
was to hold the cards claimed. It plays its cards as `regular` does.
"""

from typing import Annotated

from bluffsim.cheat import NO_CARDS, Between, Chance, View
from bluffsim.strategies.cheat.helpers.odds import lie_chance, must_call, worth_calling

BASE = "regular"


def doubt(
    view: View,
    bluffing: Chance = 0.1,  # how often it assumes that others lie by choice
    caution: Annotated[float, Between(0, 20)] = 3.0,  # the odds of a lie that a call needs, with no pile
    pile_fear: Annotated[float, Between(0, 5)] = 1.0,  # the extra odds needed for each card in the pile
) -> bool:
    if must_call(view):
        return True
    placed = NO_CARDS
    for other in view.opponents:
        if other.seat != view.mover.seat:
            placed += other.seen & view.unseen - placed
    return worth_calling(view, lie_chance(view, placed, bluffing), caution, pile_fear)
