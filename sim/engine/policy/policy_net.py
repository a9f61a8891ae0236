"""How a learned player chooses: a small network of whole numbers, asked about rows of features.

A decision is made in *steps*. In each, the game's `learner.py` describes one or more options, each as a row of
features with the actions that are legal there, and the network picks one action of one option. A feature is a byte, and
a row is written eight at a time, as words.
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
WEIGHT_BITS, UNIT_BITS = 11, 8  # after the binary point: of a weight, and of a hidden unit
_STEP_BITS = 6  # an action's score is how many times its chance is doubled, in 64ths
_ODDS = np.round(2.0 ** (24 - np.arange(1 << _STEP_BITS) / (1 << _STEP_BITS))).astype(np.int64)

_first_layer = dense_layer(HIDDEN, WEIGHT_BITS - UNIT_BITS)
_second_layer = dense_layer(HIDDEN, WEIGHT_BITS)
_last_layer = dense_layer(ACTIONS)


class PolicyNet(Record):
    """One network, as `layer` takes it."""

    weights_1: Annotated[Array1D, array_of("i2", 8 * MAX_ROW_WORDS * HIDDEN)]
    weights_2: Annotated[Array1D, array_of("i2", HIDDEN * HIDDEN)]
    weights_3: Annotated[Array1D, array_of("i2", HIDDEN * ACTIONS)]
    biases_1: Annotated[Array1D, array_of("i4", HIDDEN)]
    biases_2: Annotated[Array1D, array_of("i4", HIDDEN)]
    biases_3: Annotated[Array1D, array_of("i4", ACTIONS)]
    features: int
    head: int  # which of its player's networks it is
    rollout_buffer: int  # the address of one, while it practises
    obs_buffer: int  # the address of one, if a policy outside chooses in its place


class Workspace(PendingDecision):
    """Room to think. Each thread has its own."""

    inputs: Annotated[Array1D, array_of("i2", 8 * MAX_ROW_WORDS)]
    first: Annotated[Array1D, array_of("i2", HIDDEN)]
    second: Annotated[Array1D, array_of("i2", HIDDEN)]
    scores: Annotated[Array2D, array_of("i4", MAX_OPTIONS, ACTIONS)]


net_at: Callable[[int], PolicyNet] = record_at(PolicyNet.layout)
workspace_at: Callable[[int], Workspace] = record_at(Workspace.layout)
words_at: Callable[[int], Array1D] = numbers_at(np.int64)


@value
class Actor:
    """What a learned player's decisions get beside the view. It holds nothing of the table."""

    _net: int
    _workspace: int

    def add_option(self, legal: int) -> Any:
        """Add an option to this step, with a bit for each action that is legal. Gives the row to describe it in."""
        workspace = workspace_at(private_fields(self)[1])
        workspace.legal[workspace.options] = legal
        workspace.options += 1
        return _row(workspace, workspace.options - 1)

    def needs_features(self) -> bool:
        """Whether the newest option needs describing. It does no harm to describe one that does not."""
        net, workspace = private_fields(self)
        return not net_at(net).obs_buffer or is_observed(obs_buffer_at(net_at(net).obs_buffer), workspace_at(workspace))

    def choose(self, dice: Dice) -> tuple[int, int]:
        """End the step. Gives one of its options, counted from 0, and an action."""
        net, workspace = private_fields(self)
        return divmod(_choose(net_at(net), workspace_at(workspace), dice.random()), ACTIONS)


def actor_factory(survey: Callable[[Any, int, Any, Any], tuple[int, int]]) -> Callable[..., Actor]:
    """A compiled function that gives a seat its mind for one decision. In practice, it notes the position first."""

    @shared
    def mind_for(t: Block, lane: int, seat: int, asked: bool, workspace: Workspace) -> Actor:
        net = t.nets[t.player, t.decision]
        workspace.options = 0
        if asked and net_at(net).rollout_buffer:
            buffer = rollout_buffer_at(net_at(net).rollout_buffer)
            at, new = record_position(buffer, t, lane)
            workspace.position, workspace.seat = at, seat
            if new:
                buffer.first_seat[at], buffer.table_words = survey(t, lane, buffer.table[at], buffer.standing[at])
        if net_at(net).obs_buffer:
            workspace.row, workspace.decision, workspace.actions_used = (
                obs_buffer_at(net_at(net).obs_buffer).first_row + lane,
                t.decision,
                0,
            )
        return Actor(net, address_of(workspace))

    return mind_for


@shared
def _row(workspace: Any, option: int) -> Array1D:
    return words_at(workspace.rows[option].ctypes.data)


@kernel
def _choose(net: PolicyNet, workspace: Workspace, luck: float) -> int:
    if net.obs_buffer:
        told = external_action(obs_buffer_at(net.obs_buffer), workspace, net.head, net.features, luck)
        workspace.options = 0
        return told
    legal = workspace.legal[0]
    if workspace.options == 1 and legal & legal - 1 == 0:  # there is no choice
        workspace.options = 0
        return lowest_bit(legal)
    best = -(2**31)
    for option in range(workspace.options):
        _score(net, workspace, option)
        actions = workspace.legal[option]
        while actions:
            best = max(best, workspace.scores[option, lowest_bit(actions)])
            actions &= actions - 1
    total = 0
    for option in range(workspace.options):
        actions = workspace.legal[option]
        while actions:
            action = lowest_bit(actions)
            behind = best - workspace.scores[option, action] >> WEIGHT_BITS + UNIT_BITS - _STEP_BITS
            workspace.scores[option, action] = _ODDS[behind & len(_ODDS) - 1] >> min(behind >> _STEP_BITS, 63)
            total += workspace.scores[option, action]
            actions &= actions - 1
    left, option, action, actions = int(luck * total), 0, 0, legal
    while left >= 0:
        if not actions:
            option += 1
            actions = workspace.legal[option]
        action = lowest_bit(actions)
        left -= workspace.scores[option, action]
        actions &= actions - 1
    if net.rollout_buffer:
        chosen, chance = option * ACTIONS + action, workspace.scores[option, action] / total
        record_step(rollout_buffer_at(net.rollout_buffer), workspace, net.head, net.features // 8, chosen, chance)
    workspace.options = 0
    return option * ACTIONS + action


@shared
def _score(net: PolicyNet, workspace: Any, option: int) -> None:
    row = bytes_at(workspace.rows[option].ctypes.data)
    for feature in range(net.features):
        workspace.inputs[feature] = row[feature]
    _first_layer(workspace.inputs, net.features, net.weights_1, net.biases_1, workspace.first)
    _second_layer(workspace.first, HIDDEN, net.weights_2, net.biases_2, workspace.second)
    _last_layer(workspace.second, HIDDEN, net.weights_3, net.biases_3, workspace.scores[option])
