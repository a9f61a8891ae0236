"""How soon each rank is likely to fall to me, when the claims wander as the rules let them."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from bluffsim.cheat import View

MAX_PLAYERS = 10
FADE = 0.7  # what a turn counts for beside the one before it


def _prospects(up: bool, down: bool, stays: bool, passing: bool, players: int) -> NDArray[np.float64]:
    """For each of my next turns, the chance that I may claim the rank that is 0 to 12 above my claim of now."""
    steps = [step for step, legal in ((1, up), (-1, down), (0, stays or not (up or down))) if legal]
    may = sum((np.roll(np.eye(13), step, axis=1) for step in steps), np.zeros((13, 13)))
    moves = (may / len(steps) + passing * np.eye(13)) / (1 + passing)
    others = np.linalg.matrix_power(moves, players - 1)
    last, turns = np.eye(13)[0], []
    for _ in range(13):
        turns.append(last @ others @ may)
        last = last @ others @ moves
    return np.array(turns)


_PROSPECTS = np.array(
    [
        [_prospects(up, down, stays, passing, max(players, 1)) for players in range(MAX_PLAYERS + 1)]
        for up, down, stays, passing in product((False, True), repeat=4)
    ]
)
# Each is indexed by `course(view)`, the number of players, and how far a rank is above the one that I claim now.
NEXT_TURN = _PROSPECTS[:, :, 0].copy()
SOON = (1 - FADE) * np.einsum("cptr,t->cpr", _PROSPECTS, FADE ** np.arange(13))
LAST_FIRST = np.argsort(SOON.round(12), axis=-1, kind="stable")  # those distances, from the least use to the most


def forecast_index(view: View) -> int:
    rules = view.rules
    return 8 * rules.goes_up + 4 * rules.goes_down + 2 * rules.stays + rules.passing
