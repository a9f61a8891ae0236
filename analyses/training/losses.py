"""What each step gained, and the slopes that follow from that. These are the loops that numpy cannot do."""

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.training.network import Floats
from bluffsim.sim.compiler.array_kernels import array_kernel
from bluffsim.sim.compiler.bits import lowest_bit
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS

Ints = NDArray[np.int32]
IN_PROGRESS, TRUNCATED = -3, -4  # beside a game's winner, NOBODY or DRAWN
_CLIP = 0.2


@array_kernel
def softmax(scores: Floats) -> None:
    """Scores become chances."""
    for row in scores:
        best, total = row.max(), np.float32(0)
        for place in range(len(row)):
            row[place] = np.exp(row[place] - best)
            total += row[place]
        for place in range(len(row)):
            row[place] /= total


@array_kernel
def td_lambda_targets(
    judged: Floats,
    standing: Floats,
    first_seat: NDArray[np.int16],
    game: Ints,
    turn: Ints,
    outcomes: Ints,
    bootstrap_weight: float,
    shaping_coef: Floats,
    targets: Floats,
) -> NDArray[np.bool_]:
    """TD(λ) over who wins (Sutton, 1988). Fills in `targets`, and says which positions have one.

    `judged` and `targets` have each seat's chance of winning, counted from `first_seat`, and last that of nobody.
    `trust` is how far the critic's word on the next position is taken over what came of it. `impatience` is the chance,
    in each turn that follows a position, that the game is decided there by the seats' `standing` alone.
    """
    players = standing.shape[1]
    chances, following = np.zeros((len(outcomes), players + 1), np.float32), np.full(len(outcomes), -1)
    known = np.ones(len(game), np.bool_)
    for at in range(len(game) - 1, -1, -1):
        ahead, later, outcome = chances[game[at]], following[game[at]], outcomes[game[at]]
        if later >= 0:
            for _ in range(turn[later] - turn[at]):
                for seat in range(players):
                    ahead[seat] += shaping_coef[at] * (standing[later, seat] - ahead[seat])
                ahead[players] -= shaping_coef[at] * ahead[players]
        elif outcome in (IN_PROGRESS, TRUNCATED):
            known[at] = False
        else:
            ahead[outcome if outcome >= 0 else players] = 1
        for place in range(players + 1):
            seat = (first_seat[at] + place) % players if place < players else place
            targets[at, place] = ahead[seat]
            ahead[seat] += (bootstrap_weight if known[at] else 1) * (judged[at, place] - ahead[seat])
        following[game[at]] = at
    return known


@array_kernel
def policy_gradients(
    scores: Floats,
    legal: NDArray[np.int64],
    options: Ints,
    chosen: Ints,
    chance: Floats,
    weight: Floats,
    gain: Floats,
    pull: Floats,
) -> Floats:
    """Of PPO's clipped loss (Schulman and others, 2017), for each score.

    A step has a row of `scores` and of `legal` for each of its options, and one action of them all was `chosen`. To the
    loss is added c times the divergence (Kullback–Leibler) from other scores, where `pull` is c × (scores − those).
    """
    slopes, flat, pulls, first = np.zeros_like(scores), scores.ravel(), pull.ravel(), 0
    places = np.empty(options.max() * ACTIONS, np.int64)
    odds = np.empty(len(places), scores.dtype)
    for step in range(len(options)):
        taken = first * ACTIONS + chosen[step]
        count, best = 0, np.float64(flat[taken])  # under fast-math, an infinity is undefined
        for row in range(first, first + options[step]):
            actions = legal[row]
            while actions:
                places[count] = row * ACTIONS + lowest_bit(actions)
                best = max(best, flat[places[count]])
                actions, count = actions & actions - 1, count + 1
        total = mean = 0.0
        for n in range(count):
            odds[n] = np.exp(max(flat[places[n]] - best, -30.0))
            total += odds[n]
            mean += odds[n] * pulls[places[n]]
        mean /= total
        ratio = np.exp(flat[taken] - best) / total / chance[step]
        far_enough = ratio > 1 + _CLIP if gain[step] > 0 else ratio < 1 - _CLIP
        push = 0.0 if far_enough else gain[step] * min(ratio, 3.0)
        for n in range(count):
            now = odds[n] / total
            slope = push * (now - (places[n] == taken)) + now * (pulls[places[n]] - mean)
            slopes[places[n] // ACTIONS, places[n] % ACTIONS] = weight[step] * slope
        first += options[step]
    return slopes
