"""Tables of how soon I am likely to be able to claim each rank, if the claims are a random walk within the rules.

`planning.py` and `hand_value.py` read them.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from bluffsim.cheat import View

MAX_PLAYERS = 10
DISCOUNT = 0.7  # the weight of a turn, relative to the one before it


def _claim_chances(up: bool, down: bool, stays: bool, passing: bool, players: int) -> NDArray[np.float64]:
    """Return, for each of my next 13 turns, the chance that I may claim the rank 0 to 12 above my present claim."""
    steps = [step for step, legal in ((1, up), (-1, down), (0, stays or not (up or down))) if legal]
    may = sum((np.roll(np.eye(13), step, axis=1) for step in steps), np.zeros((13, 13)))
    moves = (may / len(steps) + passing * np.eye(13)) / (1 + passing)
    others = np.linalg.matrix_power(moves, players - 1)
    last, turns = np.eye(13)[0], []
    for _ in range(13):
        turns.append(last @ others @ may)
        last = last @ others @ moves
    return np.array(turns)


_CLAIM_CHANCES = np.array(
    [
        [_claim_chances(up, down, stays, passing, max(players, 1)) for players in range(MAX_PLAYERS + 1)]
        for up, down, stays, passing in product((False, True), repeat=4)
    ]
)
# Each is indexed by `forecast_index(view)`, the number of players, and how far a rank is above my claim.
NEXT_TURN = _CLAIM_CHANCES[:, :, 0].copy()
SOON = (1 - DISCOUNT) * np.einsum("cptr,t->cpr", _CLAIM_CHANCES, DISCOUNT ** np.arange(13))
# Those distances, from the least use to the most, packed four bits each so that one look-up gives them all.
LAST_FIRST = np.argsort(SOON.round(12), axis=-1, kind="stable") @ 16 ** np.arange(13)


def forecast_index(view: View) -> int:
    rules = view.rules
    return 8 * rules.goes_up + 4 * rules.goes_down + 2 * rules.stays + rules.passing
