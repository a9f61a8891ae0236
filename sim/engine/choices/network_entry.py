"""Lets a learned player's network make a choice: it turns the facts into features, and its actions into an option.

A network has 32 actions, and a choice may have any options. So an action picks a *group* of options, those between two
edges. If several are left, further steps narrow them down by value. `strategies/learned/choice_layout.py` decides on
the edges and the features, and one piece of machine code serves every layout.
"""

from collections import namedtuple
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from bluffsim.sim.compiler import cache, calls
from bluffsim.sim.compiler.diagnostics import compile_or_raise
from bluffsim.sim.compiler.jit import (
    EntryPoint,
    address_of,
    entry_point,
    kernel,
    record_at,
    shared,
    stack_array,
    stack_record,
)
from bluffsim.sim.compiler.values import numba_type
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.batch.block import DECISIONS, Block
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.record import Array1D, Array2D, array_of
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.choices.buffer import OPTIONS_SLOT, ChoiceBuffer, buffer_at
from bluffsim.sim.engine.choices.usual_view import package_of, reader_scope, usual_fields
from bluffsim.sim.engine.policy.actor import Actor
from bluffsim.sim.engine.policy.features import Row, one_hot8, words_at
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS, bytes_at
from bluffsim.sim.engine.policy.policy_net import PolicyNet, Workspace
from bluffsim.sim.engine.policy.rollout_buffer import (
    CHOICE_WORDS,
    MAX_ROW_WORDS,
    RolloutBuffer,
    new_position,
    rollout_buffer_at,
)

# Saved players depend on all of these.
SEAT, STEP, FIRST_ACTION, LENGTH, COUNTS, AMOUNT, ONE_HOT = range(7)  # the kinds of reading
STEP_FEATURES = 3  # the number of earlier steps, and the first and the latest of their actions
AMOUNT_STEPS = 64  # the most that the expected range of a fact is cut into
_ROOM_BELOW, _ROOM_ABOVE = 32, 255 - 32 - AMOUNT_STEPS  # in a byte, for amounts outside that range
_MAX_COUNT = 127

_SLOTS = OPTIONS_SLOT + 1


class ChoiceNet(PolicyNet):
    """A network, and the layout of its features. A *reading* turns one part of a choice into a few features."""

    readings: Annotated[Array2D, array_of("i8", 8 * MAX_ROW_WORDS, 4)]  # kind, slot, item from the end, first feature
    reading_count: int
    view_words: int  # at the start of the row, for the usual view of a built-in game
    # By slot. A number is in the bucket of the last edge that does not exceed it, or else in the first.
    edges: Annotated[Any, array_of("f8", _SLOTS, ACTIONS)]
    buckets: Annotated[Array1D, array_of("i8", _SLOTS)]
    unit: Annotated[Any, array_of("f8", _SLOTS)]  # one step of an amount
    # In a game file, the critic's row has a flag for each decision, and then for each seat a part for each decision.
    critic_header_words: int
    critic_seat_words: int
    critic_part_start: int
    critic_part_words: int


_net_at: Callable[[int], ChoiceNet] = record_at(ChoiceNet.layout)
_new_workspace = stack_record(Workspace.layout)
_room_for_dice = stack_array(np.uint32, 1)


# Only our own names are ever filled in.
_VIEW_WRITER = """
def write_view_{key}(t, i, seat, actor):
    return attempt(True, (View({fields}), actor))[0]
"""


def network_entry(block: type[Block], fn: DecisionFn, on_compile: Callable[[], None] | None = None) -> EntryPoint:
    """Return the code that makes the open choice with the seat's network, and returns the option's place.

    `fn` writes the features of the seat's usual view, in a game that has one.
    """
    key = cache.digest(cache.sources(package_of(block)), "network choice", fn.program.key)
    return entry_point(key, lambda: _build(block, fn, key), on_compile)


def _build(block: type[Block], fn: DecisionFn, key: str) -> Callable[[int], int]:
    block_at, game = record_at(block.layout), games().get(package_of(block))
    write_view = _view_writer(block, fn, key) if game else _write_no_view
    record_position = _position_recorder(GameKernels.of(game).critic_features) if game else _record_latest_facts

    def choose_option(address: int) -> int:
        t, position, workspace = block_at(address), _room_for_dice(), _new_workspace()
        choice = buffer_at(t.choices)
        if choice.lengths[OPTIONS_SLOT] == 1:
            return 0
        net = _net_at(choice.nets[choice.seat, choice.choice])
        actor = Actor(address_of(net), address_of(workspace))
        position[0], workspace.options, workspace.is_first_step = choice.position, 0, False
        if not write_view(t, choice.lane, choice.seat, actor):
            return -1
        _write_features(choice, net, workspace, 0, 0, 0)
        if net.rollout_buffer:
            buffer = rollout_buffer_at(net.rollout_buffer)
            workspace.position = new_position(buffer, t, choice.lane, DECISIONS + choice.choice)
            workspace.seat = choice.seat
            if workspace.position >= 0:
                record_position(t, choice, net, workspace, buffer)
        return _choose(choice, net, workspace, actor, Dice(position, choice.key))

    return choose_option


def _view_writer(block: type[Block], fn: DecisionFn, key: str) -> Callable[..., bool]:
    fields = usual_fields(block, fn.program.names)
    view = namedtuple("View", fields)  # type: ignore[misc]
    given = calls.tuple_type(view, [kind for _, kind in fields.values()]), numba_type(Actor)
    compiled = compile_or_raise(fn.program, key, given, fn.author, view, fn.role)
    scope: dict[str, Any] = reader_scope(block) | {"__name__": __name__, "np": np, "View": view}
    scope["attempt"] = calls.try_caller(compiled, numba_type(type(None)))
    exec(_VIEW_WRITER.format(key=key, fields="".join(f"{reading}, " for reading, _ in fields.values())), scope)
    writer: Callable[..., bool] = shared(scope[f"write_view_{key}"])
    return writer


@shared
def _write_no_view(t: Block, i: int, seat: int, actor: Actor) -> bool:
    return True


@kernel
def _choose(choice: ChoiceBuffer, net: ChoiceNet, workspace: Any, actor: Actor, dice: Dice) -> int:
    """Narrow the options down, a step at a time, and return the place of the one that is left."""
    start, count, low, high = choice.starts[OPTIONS_SLOT], choice.lengths[OPTIONS_SLOT], -(2**62), 2**62
    step = first_action = action = workspace.options = 0
    while True:
        place, least, most = 0, high + 1, low
        for n in range(count):
            option = int(choice.numbers[start + n])
            if low <= option <= high:
                place, least, most = n if option < least else place, min(least, option), max(most, option)
        if least == most:
            return place
        width, legal = (most - low) // ACTIONS + 1, 0
        for n in range(count):
            option = int(choice.numbers[start + n])
            if least <= option <= most:
                legal |= 1 << ((option - low) // width if step else _bucket(net, OPTIONS_SLOT, option))
        actor.add_option(legal)
        if step:
            _write_features(choice, net, workspace, step, first_action, action)
        action = actor.choose(dice)[1]
        if step:
            low, high = low + action * width, min(low + (action + 1) * width - 1, most)
        else:
            first_action, edges = action, net.edges[OPTIONS_SLOT]
            low = int(edges[action]) if action else min(int(edges[0]), least)
            high = int(edges[action + 1]) - 1 if action + 1 < net.buckets[OPTIONS_SLOT] else most
            if net.rollout_buffer:
                rollout_buffer_at(net.rollout_buffer).latest_action = one_hot8(action) | action << 56
        step += 1


@shared
def _bucket(net: ChoiceNet, slot: int, number: float) -> int:
    bucket = 0
    for edge in range(1, net.buckets[slot]):
        bucket += net.edges[slot, edge] <= number
    return bucket


@shared
def _amount(net: ChoiceNet, slot: int, number: float) -> int:
    """Return a number as one feature. Outside the expected range it is compressed, so that it stays in order."""
    steps = (number - net.edges[slot, 0]) / net.unit[slot]
    if steps < 0:
        steps = _ROOM_BELOW * steps / (_ROOM_BELOW - steps)
    elif steps > AMOUNT_STEPS:
        steps = AMOUNT_STEPS + _ROOM_ABOVE * (steps - AMOUNT_STEPS) / (steps - AMOUNT_STEPS + _ROOM_ABOVE)
    return int(steps + _ROOM_BELOW + 0.5)


@kernel
def _write_features(
    choice: ChoiceBuffer, net: ChoiceNet, workspace: Any, step: int, first_action: int, action: int
) -> None:
    row = bytes_at(workspace.rows[0].ctypes.data)
    for word in range(net.view_words, net.features // 8):
        workspace.rows[0, word] = 0
    for n in range(net.reading_count):
        kind, slot, item, at = net.readings[n, 0], net.readings[n, 1], net.readings[n, 2], net.readings[n, 3]
        start, length = choice.starts[slot], choice.lengths[slot]
        if kind == SEAT:
            row[at + choice.seat] = 1
        elif kind == STEP:
            row[at], row[at + 1], row[at + 2] = step, first_action, action
        elif kind == FIRST_ACTION:
            row[at + first_action] = step > 0
        elif kind == LENGTH:
            row[at] = min(length, _MAX_COUNT)
        elif kind == COUNTS:
            for place in range(start, start + length):
                feature = at + _bucket(net, slot, choice.numbers[place])
                row[feature] = min(row[feature] + 1, _MAX_COUNT)
        elif kind == AMOUNT:
            row[at] = _amount(net, slot, choice.numbers[start + length - 1 - item]) if item < length else _ROOM_BELOW
        elif item < length:
            row[at + _bucket(net, slot, choice.numbers[start + length - 1 - item])] = 1


def _position_recorder(critic_features: Callable[[Any, int, Any, Any], tuple[int, int]]) -> Callable[..., None]:
    """Return a function that writes the critic's row at a rule's choice: the game's state, and who is asked what."""

    @shared
    def record(t: Block, choice: ChoiceBuffer, net: ChoiceNet, workspace: Any, buffer: Any) -> None:
        at = workspace.position
        row, scores = words_at(buffer.table[at].ctypes.data), words_at(buffer.scores[at].ctypes.data)
        first, words = critic_features(t, choice.lane, Row(row, 1), Row(scores, 1))
        buffer.table[at, words] = one_hot8(choice.choice)
        buffer.table[at, words + 1] = one_hot8((choice.seat + t.players - first) % t.players)
        buffer.first_seat[at], buffer.table_words = first, words + CHOICE_WORDS

    return record


@kernel
def _record_latest_facts(t: Block, choice: ChoiceBuffer, net: ChoiceNet, workspace: Any, buffer: RolloutBuffer) -> None:
    """Write a game file's row for the critic: each seat's latest features and actions, from the seat that chooses."""
    at = workspace.position
    row, header, size = buffer.table[at], net.critic_header_words, net.critic_seat_words
    buffer.first_seat[at], buffer.table_words = choice.seat, header + t.players * size
    for word in range(buffer.table_words):
        row[word] = 0
    row[net.head // 8] = one_hot8(net.head % 8)
    if at and buffer.game[at - 1] == buffer.game[at]:
        for earlier in range(t.players):
            now = (buffer.first_seat[at - 1] + earlier + t.players - choice.seat) % t.players
            for word in range(size):
                row[header + now * size + word] = buffer.table[at - 1, header + earlier * size + word]
            if not earlier and buffer.latest_action_word >= 0:
                row[header + now * size + buffer.latest_action_word] = buffer.latest_action
    buffer.latest_action_word = net.critic_part_start if net.critic_part_words else -1
    for word in range(1, net.critic_part_words):
        row[header + net.critic_part_start + word] = workspace.rows[0, word - 1]
