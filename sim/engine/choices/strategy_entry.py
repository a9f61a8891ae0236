"""Compiles a strategy's function for one choice: it reads the buffer into a view, and returns an option's index."""

from collections import namedtuple
from collections.abc import Callable
from typing import Any

import numpy as np

from bluffsim.sim.compiler import cache, calls
from bluffsim.sim.compiler.diagnostics import CompileError, compile_or_raise
from bluffsim.sim.compiler.jit import EntryPoint, array_at, record_at, shared, stack_array
from bluffsim.sim.compiler.sequences import LIST, allocating, list_type, returns_whole
from bluffsim.sim.compiler.values import numba_type
from bluffsim.sim.engine.batch import lanes, rng
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.choices.buffer import OPTIONS_SLOT, ChoiceBuffer, buffer_at, luck_of
from bluffsim.sim.engine.choices.network_entry import network_entry
from bluffsim.sim.engine.choices.signature import Field, Signature
from bluffsim.sim.engine.choices.usual_view import package_of, reader_scope, usual_fields, usual_names
from bluffsim.sim.engine.strategy_loop import CASTS, cached_loop_entry

# Only our own names and numbers are ever filled in. The view holds just the fields that the strategy mentions.
_SOURCE = """
@allocating
def choose(t):
    buffer, position = buffer_at(t.choices), room_for_dice()
    seat, i = buffer.seat, buffer.lane
    position[0] = buffer.position
    if {exceeds_types}:
        return -1
    answered, answer = attempt(True, (View({fields}), {parameters}))
    return option_index(buffer, answer) if answered else -1

def choose_option(address):
    return choose(block_at(address))
"""
_OWN_FIELDS = {
    "seat": ("seat + 1", numba_type(int)),
    "luck": ("luck_of(buffer)", numba_type(float)),
    "dice": ("rng.Dice(position, buffer.key)", numba_type(rng.Dice)),
    "memory": ("array_at(lanes.memory_address(t, i, seat), MEMORY)", calls.FLOATS),
}


@shared
def option_index(buffer: ChoiceBuffer, answer: int) -> int:
    """Return the index of the first option that equals the answer, or -1."""
    for index in range(buffer.lengths[OPTIONS_SLOT]):
        if buffer.numbers[buffer.starts[OPTIONS_SLOT] + index] == answer:
            return index
    return -1


@shared
def exceeds(buffer: ChoiceBuffer, slot: int, is_flag: bool) -> bool:
    """Return whether a field holds a value that its compiled type, integer or flag, cannot hold."""
    for at in range(buffer.starts[slot], buffer.starts[slot] + buffer.lengths[slot]):
        number = buffer.numbers[at]
        if number != np.floor(number) or (is_flag and number not in (0, 1)):
            return True
    return False


def strategy_entry(
    block: type[Block], name: str, signature: Signature, fn: DecisionFn, on_compile: Callable[[], None] | None = None
) -> EntryPoint:
    """Return the compiled code of a strategy's function, for facts like those seen so far. Raises `CompileError`."""
    if fn.net is not None:
        return network_entry(block, fn, on_compile)
    slots = {key: (slot, fact) for slot, (key, fact) in enumerate(signature.facts.items())}
    slots["options"] = OPTIONS_SLOT, signature.options
    layout = [(key, slot, fact.shape, fact.kind.__name__) for key, (slot, fact) in slots.items()]
    kinds = [parameter.kind.__name__ for parameter in fn.parameters]
    key = cache.digest(cache.sources(package_of(block)), "choice", layout, fn.program.key, kinds, fn.memory_size)
    return cached_loop_entry(key, fn, lambda: _build(block, name, slots, fn, key), on_compile)


def _build(
    block: type[Block], name: str, slots: dict[str, tuple[int, Field]], fn: DecisionFn, key: str
) -> Callable[[int], int]:
    # A fact hides a field of the same name, so that a game may tell a seat its `dice`.
    every = usual_fields(block, fn.program.names) | _OWN_FIELDS
    every |= {fact: _reading(*found) for fact, found in slots.items()}
    fields = {each: every[each] for each in every if each == "seat" or (each in fn.program.names and each[0] != "_")}
    view = namedtuple("View", fields)  # type: ignore[misc]
    given = (
        calls.tuple_type(view, [kind for _, kind in fields.values()]),
        *(numba_type(p.kind) for p in fn.parameters),
    )
    known = dict.fromkeys([*every, *usual_names(block)], object)
    described = type("View", (), {"__annotations__": known})  # for the hint at a misspelt fact
    compiled = compile_or_raise(fn.program, key, given, fn.author, described, fn.role)
    if not returns_whole(compiled):
        raise CompileError(fn.author, [fn.program.problem(f"{name}() must return one of view.options")])
    narrow = [
        (slot, fact.kind is bool) for each, (slot, fact) in slots.items() if each in fields and fact.kind is not float
    ]
    source = _SOURCE.format(
        exceeds_types=" or ".join(f"exceeds(buffer, {slot}, {is_flag})" for slot, is_flag in narrow) or "False",
        fields=", ".join(reading for reading, _ in fields.values()),
        parameters="".join(
            f"{CASTS[parameter.kind]}(buffer.parameters[seat, buffer.choice, {index}]), "
            for index, parameter in enumerate(fn.parameters)
        ),
    )
    helpers = (allocating, array_at, buffer_at, exceeds, lanes, luck_of, np, option_index, rng)
    names = ("allocating", "array_at", "buffer_at", "exceeds", "lanes", "luck_of", "np", "option_index", "rng")
    scope: dict[str, Any] = dict(zip(names, helpers, strict=True)) | {
        **reader_scope(block),
        "__name__": __name__,
        "MEMORY": fn.memory_size,
        "View": view,
        "attempt": calls.try_caller(compiled, numba_type(int)),
        "block_at": record_at(block.layout),
        "room_for_dice": stack_array(np.uint32, 1),
    }
    exec(source.replace("def choose(", f"def choose_{key}(").replace("return choose(", f"return choose_{key}("), scope)
    entry: Callable[[int], int] = scope["choose_option"]
    return entry


def _reading(slot: int, field: Field) -> tuple[str, Any]:
    """Return the source that reads a fact or the options, and its compiled type."""
    cast, start = CASTS[field.kind], f"buffer.starts[{slot}]"
    if field.shape != LIST:
        return f"{cast}(buffer.numbers[{start}])", numba_type(field.kind)
    return f"[{cast}(buffer.numbers[{start} + n]) for n in range(buffer.lengths[{slot}])]", list_type(field.kind)
