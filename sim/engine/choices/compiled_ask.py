"""`table.ask` and `table.measure` in compiled code. Whatever is wrong only raises here, and plain Python says why."""

from typing import Any

from bluffsim.sim.compiler.jit import call_entry, shared
from bluffsim.sim.compiler.sequences import FLAG, LIST, NUMBER, allocating, by_shape, for_each_pair
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.choices.buffer import (
    EVENLY,
    LARGEST_NUMBER,
    MAX_NUMBERS,
    MAX_OPTIONS,
    NOT_COMPILED,
    OPTIONS_SLOT,
    ChoiceBuffer,
    add_measure,
    buffer_at,
    luck_of,
    open_choice,
    signature_part,
)
from bluffsim.sim.engine.hooks.rule_table import index_of


@shared
def _put(buffer: ChoiceBuffer, number: float) -> None:
    if buffer.used == MAX_NUMBERS or not abs(number) < LARGEST_NUMBER:
        raise ValueError
    buffer.numbers[buffer.used] = number
    buffer.used += 1


def _scalar_writer(shape: int) -> Any:
    def write(value: Any, slot: int, buffer: ChoiceBuffer) -> int:
        buffer.starts[slot], buffer.lengths[slot] = buffer.used, 1
        _put(buffer, value + 0.0)
        return signature_part(slot, shape)

    return write


def _write_list(values: Any, slot: int, buffer: ChoiceBuffer) -> int:
    buffer.starts[slot], buffer.lengths[slot] = buffer.used, len(values)
    for value in values:
        _put(buffer, value + 0.0)
    return signature_part(slot, LIST)


_write = by_shape(
    flag=_scalar_writer(FLAG),
    whole=_scalar_writer(NUMBER),
    fraction=_scalar_writer(NUMBER),
    sequence=_write_list,
    range=_write_list,
)
_write_facts = for_each_pair(_write)
_option_at = by_shape(
    sequence=lambda options, place: options[place], range=lambda options, place: options.start + place * options.step
)
_as_option = by_shape(flag=lambda option: option, whole=lambda option: option)


@allocating
def ask(t: Block, lane: int, seat: int, choice: int, names: int, options: Any, facts: Any) -> Any:
    """Return the option that a seat, counted from 0, chooses. `facts` has a (slot, value) pair for each."""
    buffer = buffer_at(t.choices)
    open_choice(t, buffer, lane, seat, choice)
    signature = 1 + names + _write_facts(facts, buffer)
    buffer.signatures[choice] = buffer.signatures[choice] or signature
    if signature != buffer.signatures[choice] or not 0 < len(options) <= MAX_OPTIONS:
        raise ValueError
    strategy = buffer.strategies[seat, choice]
    if strategy == EVENLY:
        place = int(luck_of(buffer) * len(options))
    else:
        _write(options, OPTIONS_SLOT, buffer)
        place = -1 if strategy == NOT_COMPILED else call_entry(strategy, t)
    if place < 0:
        buffer.failed = True
        raise ValueError
    return _as_option(_option_at(options, place))


@allocating
def measure(t: Block, lane: int, number: int, value: Any, seat: Any) -> None:
    column = t.players if seat is None else index_of(t, seat)
    if not add_measure(t, buffer_at(t.choices), lane, number, column, value + 0.0):
        raise ValueError
