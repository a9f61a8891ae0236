"""Runs a learned player's policy network, a small quantised multilayer perceptron, and samples its actions.

A decision is made in *steps*. A step offers one or more *options*, each a row of features with a set of legal actions,
and the network picks one action of one option. `actor.py` is how a learned player's functions ask for that.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from bluffsim.sim.compiler.bits import lowest_bit
from bluffsim.sim.compiler.dense_layer import GROUP, dense_layer, widen
from bluffsim.sim.compiler.jit import kernel, record_at, shared
from bluffsim.sim.engine.batch.record import Array1D, Array2D, Record, array_of
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS, PendingDecision
from bluffsim.sim.engine.policy.rollout_buffer import MAX_OPTIONS, MAX_ROW_WORDS

MAX_HIDDEN = 64
BATCH = 32  # how many games the network takes at once
# Saved players depend on all of these.
WEIGHT_BITS, UNIT_BITS = 11, 8  # the fractional bits of a weight, and of an activation
_LOGIT_BITS = 6  # logits are in base 2, and the softmax resolves them to 1/64
_EXP2 = np.round(2.0 ** (24 - np.arange(1 << _LOGIT_BITS) / (1 << _LOGIT_BITS))).astype(np.int64)

_first_layer = dense_layer(WEIGHT_BITS - UNIT_BITS)
_second_layer = dense_layer(WEIGHT_BITS)
_last_layer = dense_layer()


class PolicyNet(Record):
    """The weights of one policy head, in the layout that `dense_layer` takes."""

    weights_1: Annotated[Array1D, array_of("i2", 8 * MAX_ROW_WORDS * MAX_HIDDEN)]
    weights_2: Annotated[Array1D, array_of("i2", MAX_HIDDEN * MAX_HIDDEN)]
    weights_3: Annotated[Array1D, array_of("i2", MAX_HIDDEN * ACTIONS)]
    biases_1: Annotated[Array1D, array_of("i4", MAX_HIDDEN)]
    biases_2: Annotated[Array1D, array_of("i4", MAX_HIDDEN)]
    biases_3: Annotated[Array1D, array_of("i4", ACTIONS)]
    features: int  # it reads this many from the start of a row
    first_units: int
    second_units: int
    head: int  # the index of this network among its player's
    rollout_buffer: int  # an address during training, and otherwise 0
    obs_buffer: int  # an address if an external policy chooses in place of the network, and otherwise 0


class Workspace(PendingDecision):
    """Scratch space for one call of a strategy loop. It is on the stack, so each thread has its own."""

    # The activations of each layer. The first rows are for a step's options, and the rest for a batch of games.
    inputs: Annotated[Array2D, array_of("i2", MAX_OPTIONS + BATCH, 8 * MAX_ROW_WORDS)]
    first: Annotated[Array2D, array_of("i2", MAX_OPTIONS + BATCH, MAX_HIDDEN)]
    second: Annotated[Array2D, array_of("i2", MAX_OPTIONS + BATCH, MAX_HIDDEN)]
    logits: Annotated[Array2D, array_of("i4", MAX_OPTIONS + BATCH, ACTIONS)]
    odds: Annotated[Array1D, array_of("i8", MAX_OPTIONS * ACTIONS)]  # of one step's legal actions, cumulative
    places: Annotated[Array1D, array_of("i4", MAX_OPTIONS * ACTIONS)]

    columns: int  # the address of the first options' features, by word and then by lane
    wanted: int  # the address of a flag for each lane: whether those are there
    lanes: int
    lane: int
    is_first_step: bool  # whether the step in progress has its first option in `columns`
    batch_row: int  # where the logits of that option are
    batch_end: int


net_at: Callable[[int], PolicyNet] = record_at(PolicyNet.layout)
workspace_at: Callable[[int], Workspace] = record_at(Workspace.layout)


@shared
def set_inputs(net: PolicyNet, workspace: Any, row: int, words: int, stride: int) -> None:
    """Copy a row of features to the network's inputs. Its `words` start at that address, `stride` words apart."""
    widen(words, stride, net.features // 8, workspace.inputs[row].ctypes.data)


@kernel
def forward(net: PolicyNet, workspace: Workspace, start: int, stop: int) -> None:
    """Run the network on these rows of its inputs, and leave their logits in `workspace.logits`."""
    rows, first, second = (start, stop), net.first_units, net.second_units
    _first_layer(workspace.inputs, rows, net.features, net.weights_1, net.biases_1, first, workspace.first)
    _second_layer(workspace.first, rows, first, net.weights_2, net.biases_2, second, workspace.second)
    _last_layer(workspace.second, rows, second, net.weights_3, net.biases_3, ACTIONS, workspace.logits)


@shared
def sample(workspace: Workspace, first_row: int, luck: float) -> tuple[int, float]:
    """Sample from the softmax over the step's legal actions, and return `option * ACTIONS + action` and its chance.

    The first option's logits are in `first_row`, and each other's in the row of its own number.
    """
    odds, places, count, best = workspace.odds, workspace.places, 0, -(2**31)
    for option in range(workspace.options):
        actions, row = workspace.legal[option], option if option else first_row
        while actions:
            action = lowest_bit(actions)
            odds[count], places[count] = workspace.logits[row, action], option * ACTIONS + action
            best, count, actions = max(best, odds[count]), count + 1, actions & actions - 1
    total = 0
    for n in range(count):
        behind = best - odds[n] >> WEIGHT_BITS + UNIT_BITS - _LOGIT_BITS
        total += _EXP2[behind & len(_EXP2) - 1] >> min(behind >> _LOGIT_BITS, 63)
        odds[n] = total
    point, chosen = int(luck * total), 0
    for n in range(count):  # counting has no branch to mispredict
        chosen += odds[n] <= point
    return places[chosen], (odds[chosen] - (odds[chosen - 1] if chosen else 0)) / total


def chances_in_python(net: PolicyNet, features: Any, legal: Sequence[tuple[int, int]]) -> list[float]:
    """Return the chance that `forward` and `sample` give each legal option and action, from each option's features."""
    units = features[:, : net.features].astype(np.int64)
    layers = ((net.first_units, WEIGHT_BITS - UNIT_BITS), (net.second_units, WEIGHT_BITS), (ACTIONS, None))
    for number, (width, shift) in enumerate(layers, 1):
        weights, biases = (np.asarray(getattr(net, f"{part}_{number}")) for part in ("weights", "biases"))
        paired = weights[: units.shape[1] * width].reshape(width // GROUP, -1, GROUP, 2)
        sums = units @ paired.transpose(1, 3, 0, 2).reshape(-1, width) + biases[:width]
        units = sums if shift is None else np.clip(sums >> shift, 0, 2**15 - 1)
    logits = units[tuple(zip(*legal, strict=True))]
    behind = logits.max() - logits >> WEIGHT_BITS + UNIT_BITS - _LOGIT_BITS
    odds = _EXP2[behind & len(_EXP2) - 1] >> np.minimum(behind >> _LOGIT_BITS, 63)
    chances: list[float] = (odds / odds.sum()).tolist()
    return chances
