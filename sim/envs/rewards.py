"""Turns the outcome of a game into the rewards that both environments give."""

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.core.settings import BaseRules


def rewards_for(
    rules: BaseRules, winners: NDArray[np.integer], places: NDArray[np.integer] | None
) -> NDArray[np.float64]:
    """Return the rewards, by seat and game, for winners and places as `GameRows` holds them.

    A seat gets the share of its opponents that it beat, less the share that beat it, so a game's rewards add up to 0.
    Only winning beats anybody, unless the rules play for place.
    """
    if places is None or not rules.plays_for_place:
        places = np.where(winners == np.arange(rules.players)[:, None] if places is None else places == 1, 1, 2)
    beaten: NDArray[np.float64] = np.sign(places[:, None] - places).sum(axis=0) / (rules.players - 1)
    return beaten
