"""Adapts to each opponent: calls those who have been caught lying, and bluffs more the less the others call.

It starts each game with a prior for how often people lie and call, and updates it from each player's record.
"""

from typing import Annotated

from bluffsim.cheat import Between, Chance, Play, View
from bluffsim.strategies.cheat import regular
from bluffsim.strategies.cheat.helpers.odds import copies_elsewhere, must_call, worth_calling

Patience = Annotated[float, Between(0.1, 50)]  # how many observations the prior is worth


def play(view: View, calling: Chance = 0.1, patience: Patience = 4.0, daring: Chance = 0.6) -> Play:
    unchallenged = 1.0
    for other in view.opponents:
        unchallenged *= 1 - (other.calls + calling * patience) / (other.chances + patience)
        if view.rules.only_next_calls:
            break
    nerve = daring * unchallenged * unchallenged
    return regular.play(view, 2 * nerve, nerve / 2, nerve / 4, nerve / 4, 8.0)


def doubt(
    view: View,
    lying: Chance = 0.4,
    patience: Patience = 4.0,
    caution: Annotated[float, Between(0, 20)] = 2.0,  # the odds of a lie that a call needs, with no pile
    pile_fear: Annotated[float, Between(0, 5)] = 0.6,  # the extra odds needed for each card in the pile
) -> bool:
    record = (view.mover.caught + lying * patience) / (view.mover.called + patience)
    # The record is of a typical claim, which needs about a third of the cards that I cannot see.
    weight = 3 * view.count / max(copies_elsewhere(view), 1)
    lie = record * weight / max(record * weight + 1 - record, 1e-9)
    return must_call(view) or worth_calling(view, lie, caution, pile_fear)
