"""The TD(λ) targets and the gradient of PPO's loss, for `collector.py` and `ppo.py`.

These are the loops that numpy cannot vectorise, so they are compiled.
"""

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.training.network import Floats
from bluffsim.sim.compiler.array_kernels import array_kernel
from bluffsim.sim.compiler.bits import lowest_bit
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS

Ints = NDArray[np.int32]
_CLIP = 0.2


@array_kernel
def softmax(logits: Floats) -> None:
    """Turn each row of logits into probabilities, in place."""
    for row in logits:
        best, total = row.max(), np.float32(0)
        for place in range(len(row)):
            row[place] = np.exp(row[place] - best)
            total += row[place]
        for place in range(len(row)):
            row[place] /= total


@array_kernel
def td_lambda_targets(
    values: Floats,
    heuristic: Floats,
    first_seat: NDArray[np.int16],
    game: Ints,
    turn: Ints,
    rewards: Floats,
    is_over: NDArray[np.bool_],
    bootstrap_weight: float,
    shaping_coef: Floats,
    targets: Floats,
) -> NDArray[np.bool_]:
    """Fill `targets` with the TD(λ) targets of the rewards (Sutton, 1988), and return which states have one.

    A row of `values` (the critic's) or `targets` has each seat's expected reward, counted from `first_seat`, and last
    the chance that nobody wins. `rewards` has a row for each game, which counts if it `is_over`. `bootstrap_weight` is
    1 − λ. `shaping_coef` is the chance, in each turn that follows a state, that the game ends there with the rewards
    in `heuristic`.
    """
    players = heuristic.shape[1]
    returns, next_state = np.zeros_like(rewards), np.full(len(rewards), -1)
    has_target = np.ones(len(game), np.bool_)
    for at in range(len(game) - 1, -1, -1):
        ahead, later = returns[game[at]], next_state[game[at]]
        if later >= 0:
            for _ in range(turn[later] - turn[at]):
                for seat in range(players):
                    ahead[seat] += shaping_coef[at] * (heuristic[later, seat] - ahead[seat])
                ahead[players] -= shaping_coef[at] * ahead[players]
        elif is_over[game[at]]:
            for seat in range(players + 1):
                ahead[seat] = rewards[game[at], seat]
        else:
            has_target[at] = False
        for place in range(players + 1):
            seat = (first_seat[at] + place) % players if place < players else place
            targets[at, place] = ahead[seat]
            ahead[seat] += (bootstrap_weight if has_target[at] else 1) * (values[at, place] - ahead[seat])
        next_state[game[at]] = at
    return has_target


@array_kernel
def policy_gradients(
    logits: Floats,
    legal: NDArray[np.int64],
    options: Ints,
    chosen: Ints,
    chance: Floats,
    weight: Floats,
    advantage: Floats,
    regulariser: Floats,
) -> Floats:
    """Return the gradient of PPO's clipped loss (Schulman and others, 2017) with respect to each logit.

    A step has a row of `logits` and of `legal` for each of its options, and one action among them all was `chosen`,
    with probability `chance`. The loss includes c times the Kullback–Leibler divergence from some reference logits,
    where `regulariser` is c × (logits − reference).
    """
    gradients, flat, penalties, first = np.zeros_like(logits), logits.ravel(), regulariser.ravel(), 0
    places = np.empty(options.max() * ACTIONS, np.int64)
    odds = np.empty(len(places), logits.dtype)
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
            mean += odds[n] * penalties[places[n]]
        mean /= total
        ratio = np.exp(flat[taken] - best) / total / chance[step]
        clipped = ratio > 1 + _CLIP if advantage[step] > 0 else ratio < 1 - _CLIP
        surrogate = 0.0 if clipped else advantage[step] * min(ratio, 3.0)
        for n in range(count):
            probability = odds[n] / total
            gradient = surrogate * (probability - (places[n] == taken)) + probability * (penalties[places[n]] - mean)
            gradients[places[n] // ACTIONS, places[n] % ACTIONS] = weight[step] * gradient
        first += options[step]
    return gradients
