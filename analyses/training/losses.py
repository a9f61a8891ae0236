"""The TD(λ) targets and the gradient of PPO's loss, for `collector.py` and `ppo.py`.

These are the loops that numpy cannot vectorise, so they are compiled.
"""

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.training.layers import Floats
from bluffsim.sim.compiler.array_kernels import array_helper, array_kernel
from bluffsim.sim.compiler.bits import lowest_bit
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS

Ints = NDArray[np.int32]
_CLIP = 0.2


@array_helper
def _exp(power: float) -> np.float32:
    """Return e to a power of at most 0, to within a part in a hundred thousand. A library's `exp` costs a call."""
    small = max(np.float32(power), np.float32(-30)) / np.float32(32)
    series = np.float32(1)
    for term in range(8, 0, -1):
        series = np.float32(1) + series * small * np.float32(1 / term)
    for _ in range(5):
        series *= series
    return series


@array_kernel
def softmax(logits: Floats) -> None:
    """Turn each row of logits into probabilities, in place."""
    for row in range(len(logits)):
        best, total = logits[row, 0], np.float32(0)
        for place in range(logits.shape[1]):
            best = max(best, logits[row, place])
        for place in range(logits.shape[1]):
            logits[row, place] = _exp(logits[row, place] - best)
            total += logits[row, place]
        for place in range(logits.shape[1]):
            logits[row, place] /= total


@array_helper
def _seat(first: int, place: int, players: int) -> int:
    return first + place - (players if first + place >= players else 0)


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
    in `heuristic`, which are counted from `first_seat` too.
    """
    players = heuristic.shape[1]
    returns, next_state = np.zeros_like(rewards), np.full(len(rewards), -1)
    has_target = np.ones(len(game), np.bool_)
    for at in range(len(game) - 1, -1, -1):
        its_game = game[at]
        later = next_state[its_game]
        if later >= 0:
            for _ in range(turn[later] - turn[at] if shaping_coef[at] else 0):
                for place in range(players):
                    seat = _seat(first_seat[later], place, players)
                    returns[its_game, seat] += shaping_coef[at] * (heuristic[later, place] - returns[its_game, seat])
                returns[its_game, players] -= shaping_coef[at] * returns[its_game, players]
        elif is_over[its_game]:
            for seat in range(players + 1):
                returns[its_game, seat] = rewards[its_game, seat]
        else:
            has_target[at] = False
        for place in range(players + 1):
            seat = _seat(first_seat[at], place, players) if place < players else place
            targets[at, place] = returns[its_game, seat]
            returns[its_game, seat] += (bootstrap_weight if has_target[at] else 1) * (
                values[at, place] - returns[its_game, seat]
            )
        next_state[its_game] = at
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
            odds[n] = _exp(flat[places[n]] - best)
            total += odds[n]
            mean += odds[n] * penalties[places[n]]
        mean /= total
        ratio = _exp(flat[taken] - best) / total / chance[step]
        clipped = ratio > 1 + _CLIP if advantage[step] > 0 else ratio < 1 - _CLIP
        surrogate = 0.0 if clipped else advantage[step] * min(ratio, 3.0)
        for n in range(count):
            probability = odds[n] / total
            gradient = surrogate * (probability - (places[n] == taken)) + probability * (penalties[places[n]] - mean)
            gradients[places[n] // ACTIONS, places[n] % ACTIONS] = weight[step] * gradient
        first += options[step]
    return gradients
