"""Runs a learned player's policy network, a small quantised multilayer perceptron, and samples its actions.

A decision is made in *steps*. In each step, the game's `learner.py` describes one or more *options*, each as a row of
features and a set of legal actions, and the network picks one action of one option. A feature is a byte, and a row is
written eight features at a time, as 64-bit words. `strategy_loop.py` gives the learner an `Actor` to do this with.
"""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from bluffsim.sim.compiler.bits import lowest_bit
from bluffsim.sim.compiler.dense_layer import dense_layer
from bluffsim.sim.compiler.jit import address_of, kernel, numbers_at, record_at, shared
from bluffsim.sim.compiler.values import private_fields, value
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.record import Array1D, Array2D, Record, array_of
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.policy.obs_buffer import (
    ACTIONS,
    PendingDecision,
    bytes_at,
    external_action,
    is_observed,
    obs_buffer_at,
)
from bluffsim.sim.engine.policy.rollout_buffer import (
    MAX_OPTIONS,
    MAX_ROW_WORDS,
    record_position,
    record_step,
    rollout_buffer_at,
)

# Saved players depend on all of these.
HIDDEN = 64
WEIGHT_BITS, UNIT_BITS = 11, 8  # the fractional bits of a weight, and of an activation
_LOGIT_BITS = 6  # logits are in base 2, and the softmax resolves them to 1/64
_EXP2 = np.round(2.0 ** (24 - np.arange(1 << _LOGIT_BITS) / (1 << _LOGIT_BITS))).astype(np.int64)

_first_layer = dense_layer(HIDDEN, WEIGHT_BITS - UNIT_BITS)
_second_layer = dense_layer(HIDDEN, WEIGHT_BITS)
_last_layer = dense_layer(ACTIONS)


class PolicyNet(Record):
    """The weights of one policy head, in the layout that `dense_layer` takes."""

    weights_1: Annotated[Array1D, array_of("i2", 8 * MAX_ROW_WORDS * HIDDEN)]
    weights_2: Annotated[Array1D, array_of("i2", HIDDEN * HIDDEN)]
    weights_3: Annotated[Array1D, array_of("i2", HIDDEN * ACTIONS)]
    biases_1: Annotated[Array1D, array_of("i4", HIDDEN)]
    biases_2: Annotated[Array1D, array_of("i4", HIDDEN)]
    biases_3: Annotated[Array1D, array_of("i4", ACTIONS)]
    features: int
    head: int  # the index of this network among its player's
    rollout_buffer: int  # an address during training, and otherwise 0
    obs_buffer: int  # an address if an external policy chooses in place of the network, and otherwise 0


class Workspace(PendingDecision):
    """Scratch space for evaluating a network. It is on the stack, so each thread has its own."""

    inputs: Annotated[Array1D, array_of("i2", 8 * MAX_ROW_WORDS)]
    first: Annotated[Array1D, array_of("i2", HIDDEN)]
    second: Annotated[Array1D, array_of("i2", HIDDEN)]
    logits: Annotated[Array2D, array_of("i4", MAX_OPTIONS, ACTIONS)]


net_at: Callable[[int], PolicyNet] = record_at(PolicyNet.layout)
workspace_at: Callable[[int], Workspace] = record_at(Workspace.layout)
words_at: Callable[[int], Array1D] = numbers_at(np.int64)


@value
class Actor:
    """The interface to the network that a learned player's functions get beside the view. It holds no game state."""

    _net: int
    _workspace: int

    def add_option(self, legal: int) -> Any:
        """Add an option to this step, and return the row for its features. `legal` has a bit for each legal action."""
        workspace = workspace_at(private_fields(self)[1])
        workspace.legal[workspace.options] = legal
        workspace.options += 1
        return _row(workspace, workspace.options - 1)

    def needs_features(self) -> bool:
        """Return whether the newest option's features will be read. Writing them regardless does no harm."""
        net, workspace = private_fields(self)
        return not net_at(net).obs_buffer or is_observed(obs_buffer_at(net_at(net).obs_buffer), workspace_at(workspace))

    def choose(self, dice: Dice) -> tuple[int, int]:
        """End the step, and return the chosen option, counted from 0, and the chosen action."""
        net, workspace = private_fields(self)
        return divmod(_choose(net_at(net), workspace_at(workspace), dice.random()), ACTIONS)


def actor_factory(critic_features: Callable[[Any, int, Any, Any], tuple[int, int]]) -> Callable[..., Actor]:
    """Return a compiled function that makes a seat's `Actor` for one decision.

    During training, that function first records the game's state for the critic.
    """

    @shared
    def actor_for(t: Block, lane: int, seat: int, asked: bool, workspace: Workspace) -> Actor:
        net = t.nets[t.player, t.decision]
        workspace.options = 0
        if asked and net_at(net).rollout_buffer:
            buffer = rollout_buffer_at(net_at(net).rollout_buffer)
            at, new = record_position(buffer, t, lane)
            workspace.position, workspace.seat = at, seat
            if new:
                row, scores = buffer.table[at], buffer.scores[at]
                buffer.first_seat[at], words = critic_features(t, lane, row, scores)
                buffer.table_words = words + buffer.choice_words
                for word in range(words, buffer.table_words):
                    row[word] = 0
        if net_at(net).obs_buffer:
            workspace.row = obs_buffer_at(net_at(net).obs_buffer).first_row + lane
            workspace.decision, workspace.actions_used = t.decision, 0
        return Actor(net, address_of(workspace))

    return actor_for


@shared
def _row(workspace: Any, option: int) -> Array1D:
    return words_at(workspace.rows[option].ctypes.data)


@kernel
def _choose(net: PolicyNet, workspace: Workspace, uniform: float) -> int:
    """Sample from the softmax over the legal actions of all the options, and return `option * ACTIONS + action`."""
    if net.obs_buffer:
        external = external_action(obs_buffer_at(net.obs_buffer), workspace, net.head, net.features, uniform)
        workspace.options = 0
        return external
    legal = workspace.legal[0]
    if workspace.options == 1 and legal & legal - 1 == 0:  # there is no choice
        workspace.options = 0
        return lowest_bit(legal)
    best = -(2**31)
    for option in range(workspace.options):
        _forward(net, workspace, option)
        actions = workspace.legal[option]
        while actions:
            best = max(best, workspace.logits[option, lowest_bit(actions)])
            actions &= actions - 1
    total = 0
    for option in range(workspace.options):
        actions = workspace.legal[option]
        while actions:
            action = lowest_bit(actions)
            behind = best - workspace.logits[option, action] >> WEIGHT_BITS + UNIT_BITS - _LOGIT_BITS
            workspace.logits[option, action] = _EXP2[behind & len(_EXP2) - 1] >> min(behind >> _LOGIT_BITS, 63)
            total += workspace.logits[option, action]
            actions &= actions - 1
    left, option, action, actions = int(uniform * total), 0, 0, legal
    while left >= 0:
        if not actions:
            option += 1
            actions = workspace.legal[option]
        action = lowest_bit(actions)
        left -= workspace.logits[option, action]
        actions &= actions - 1
    if net.rollout_buffer:
        chosen, chance = option * ACTIONS + action, workspace.logits[option, action] / total
        record_step(rollout_buffer_at(net.rollout_buffer), workspace, net.head, net.features // 8, chosen, chance)
    workspace.options = 0
    return option * ACTIONS + action


@shared
def _forward(net: PolicyNet, workspace: Any, option: int) -> None:
    """Run the network on one option's features, and leave its logits in `workspace.logits`."""
    row = bytes_at(workspace.rows[option].ctypes.data)
    for feature in range(net.features):
        workspace.inputs[feature] = row[feature]
    _first_layer(workspace.inputs, net.features, net.weights_1, net.biases_1, workspace.first)
    _second_layer(workspace.first, HIDDEN, net.weights_2, net.biases_2, workspace.second)
    _last_layer(workspace.second, HIDDEN, net.weights_3, net.biases_3, workspace.logits[option])
