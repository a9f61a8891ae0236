"""How a learned player chooses: a small network of whole numbers, asked about rows of features.

A decision is made in *steps*. In each, the game's `_learner.py` describes one or more options, each as a row of
features with the actions that are legal there, and the network picks one action of one option. A feature is a byte, and
a row is written eight at a time, as words.
"""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from bluffsim.sim.engine.block import Block
from bluffsim.sim.engine.chance import Dice
from bluffsim.sim.engine.notebook import MOST_OPTIONS, WORDS, note_step, notebook_at, open_position
from bluffsim.sim.engine.panel import ACTIONS, Told, as_told, bytes_at, is_shown, panel_at
from bluffsim.sim.engine.record import Numbers, Record, Stack, stored
from bluffsim.sim.jit.bits import lowest_bit
from bluffsim.sim.jit.compiler import address_of, kernel, numbers_at, record_at, shared
from bluffsim.sim.jit.layers import layer
from bluffsim.sim.jit.values import hidden, value

# Saved players depend on all of these.
HIDDEN = 64
WEIGHT_BITS, UNIT_BITS = 11, 8  # after the binary point: of a weight, and of a hidden unit
_STEP_BITS = 6  # an action's score is how many times its chance is doubled, in 64ths
_ODDS = np.round(2.0 ** (24 - np.arange(1 << _STEP_BITS) / (1 << _STEP_BITS))).astype(np.int64)

_first_layer = layer(HIDDEN, WEIGHT_BITS - UNIT_BITS)
_second_layer = layer(HIDDEN, WEIGHT_BITS)
_last_layer = layer(ACTIONS)


class Net(Record):
    """One network, as `layer` takes it."""

    weights_1: Annotated[Numbers, stored("i2", 8 * WORDS * HIDDEN)]
    weights_2: Annotated[Numbers, stored("i2", HIDDEN * HIDDEN)]
    weights_3: Annotated[Numbers, stored("i2", HIDDEN * ACTIONS)]
    biases_1: Annotated[Numbers, stored("i4", HIDDEN)]
    biases_2: Annotated[Numbers, stored("i4", HIDDEN)]
    biases_3: Annotated[Numbers, stored("i4", ACTIONS)]
    features: int
    skill: int  # which of its player's networks it is
    notebook: int  # the address of one, while it practises
    panel: int  # the address of one, if a policy outside chooses in its place


class Desk(Told):
    """Room to think. Each thread has its own."""

    inputs: Annotated[Numbers, stored("i2", 8 * WORDS)]
    first: Annotated[Numbers, stored("i2", HIDDEN)]
    second: Annotated[Numbers, stored("i2", HIDDEN)]
    scores: Annotated[Stack, stored("i4", MOST_OPTIONS, ACTIONS)]


net_at: Callable[[int], Net] = record_at(Net.layout)
desk_at: Callable[[int], Desk] = record_at(Desk.layout)
words_at: Callable[[int], Numbers] = numbers_at(np.int64)


@value
class Mind:
    """What a learned player's decisions get beside the view. It holds nothing of the table."""

    _net: int
    _desk: int

    def option(self, legal: int) -> Any:
        """Add an option to this step, with a bit for each action that is legal. Gives the row to describe it in."""
        desk = desk_at(hidden(self)[1])
        desk.legal[desk.options] = legal
        desk.options += 1
        return _row(desk, desk.options - 1)

    def looks(self) -> bool:
        """Whether the newest option needs describing. It does no harm to describe one that does not."""
        net, desk = hidden(self)
        return not net_at(net).panel or is_shown(panel_at(net_at(net).panel), desk_at(desk))

    def choose(self, dice: Dice) -> tuple[int, int]:
        """End the step. Gives one of its options, counted from 0, and an action."""
        net, desk = hidden(self)
        return divmod(_choose(net_at(net), desk_at(desk), dice.random()), ACTIONS)


def opener(survey: Callable[[Any, int, Any, Any], tuple[int, int]]) -> Callable[..., Mind]:
    """A compiled function that gives a seat its mind for one decision. In practice, it notes the position first."""

    @shared
    def mind_for(t: Block, lane: int, seat: int, asked: bool, desk: Desk) -> Mind:
        net = t.nets[t.player, t.decision]
        desk.options = 0
        if asked and net_at(net).notebook:
            book = notebook_at(net_at(net).notebook)
            at, new = open_position(book, t, lane)
            desk.position, desk.seat = at, seat
            if new:
                book.first_seat[at], book.table_words = survey(t, lane, book.table[at], book.standing[at])
        if net_at(net).panel:
            desk.row, desk.decision, desk.told = panel_at(net_at(net).panel).first_row + lane, t.decision, 0
        return Mind(net, address_of(desk))

    return mind_for


@shared
def _row(desk: Any, option: int) -> Numbers:
    return words_at(desk.rows[option].ctypes.data)


@kernel
def _choose(net: Net, desk: Desk, luck: float) -> int:
    if net.panel:
        told = as_told(panel_at(net.panel), desk, net.skill, net.features, luck)
        desk.options = 0
        return told
    legal = desk.legal[0]
    if desk.options == 1 and legal & legal - 1 == 0:  # there is no choice
        desk.options = 0
        return lowest_bit(legal)
    best = -(2**31)
    for option in range(desk.options):
        _score(net, desk, option)
        actions = desk.legal[option]
        while actions:
            best = max(best, desk.scores[option, lowest_bit(actions)])
            actions &= actions - 1
    total = 0
    for option in range(desk.options):
        actions = desk.legal[option]
        while actions:
            action = lowest_bit(actions)
            behind = best - desk.scores[option, action] >> WEIGHT_BITS + UNIT_BITS - _STEP_BITS
            desk.scores[option, action] = _ODDS[behind & len(_ODDS) - 1] >> min(behind >> _STEP_BITS, 63)
            total += desk.scores[option, action]
            actions &= actions - 1
    left, option, action, actions = int(luck * total), 0, 0, legal
    while left >= 0:
        if not actions:
            option += 1
            actions = desk.legal[option]
        action = lowest_bit(actions)
        left -= desk.scores[option, action]
        actions &= actions - 1
    if net.notebook:
        chosen, chance = option * ACTIONS + action, desk.scores[option, action] / total
        note_step(notebook_at(net.notebook), desk, net.skill, net.features // 8, chosen, chance)
    desk.options = 0
    return option * ACTIONS + action


@shared
def _score(net: Net, desk: Any, option: int) -> None:
    row = bytes_at(desk.rows[option].ctypes.data)
    for feature in range(net.features):
        desk.inputs[feature] = row[feature]
    _first_layer(desk.inputs, net.features, net.weights_1, net.biases_1, desk.first)
    _second_layer(desk.first, HIDDEN, net.weights_2, net.biases_2, desk.second)
    _last_layer(desk.second, HIDDEN, net.weights_3, net.biases_3, desk.scores[option])
