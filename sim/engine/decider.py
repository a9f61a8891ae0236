"""Wraps a strategy's function, which is about one game, in a loop over the block that can be vectorised."""

from collections import namedtuple
from collections.abc import Callable
from typing import Any, get_type_hints

import numpy as np

from bluffsim.sim.engine import chance, lanes, mind
from bluffsim.sim.engine.block import DECISIONS
from bluffsim.sim.engine.bot import Way
from bluffsim.sim.engine.house import Step
from bluffsim.sim.engine.interface import Decision, Engine
from bluffsim.sim.engine.record import LANES
from bluffsim.sim.jit import cache, calls
from bluffsim.sim.jit.bits import either
from bluffsim.sim.jit.compile_errors import CompileError, check_returns, compiled_or_refused
from bluffsim.sim.jit.compiler import Entry, array_at, entry, record_at, scratch, scratch_record
from bluffsim.sim.jit.lane_loops import in_lanes
from bluffsim.sim.jit.values import numba_type
from bluffsim.sim.rules.game import Game

RAISED = -1  # in the `fault` column, beside the decision's own reasons
CASTS: dict[type, str] = {float: "np.float64", int: "np.int64", bool: "bool"}

# Only our own names and numbers are ever filled in. The view holds just the fields that the strategy mentions.
# Answers go to the stack first: then LLVM knows that no store changes the block, and keeps the rules in registers.
_LOOP = """
def decide_in_every_lane(address):
    t = block_at(address)
    width, position = min(t.width, LANES), room_for_dice()
    asked, faults = room_for_flags(), room_for_flags()
    {words} = {rooms}
    {parameters}
    for i in in_lanes(width):
        seat = seat_asked(t, i)
        stream = seat * DECISIONS + {index}
        position[0] = chance.position(t, i, t.turns[i], stream)
        view = View({fields})
        asked[i] = is_asked(t, t.who[i])
        answered, answer = attempt(asked[i] != 0, (view, {arguments}))
        {word_slots} = said = words(answer)
        faults[i] = (fault(t, i, seat, *said) != 0) if answered else RAISED
    faulty = False
    for i in in_lanes(width):
        t.fault[i] = either(asked[i], faults[i], 0)
        faulty |= t.fault[i] != 0
        {stores}
    return faulty
"""
_SCOPE = {
    "__name__": __name__,
    "DECISIONS": DECISIONS,
    "LANES": LANES,
    "RAISED": RAISED,
    "array_at": array_at,
    "chance": chance,
    "either": either,
    "memory_address": lanes.memory_address,
    "np": np,
    "room_for_dice": scratch(np.uint32, 1),
    "room_for_flags": scratch(np.int16, LANES),
    "room_to_think": scratch_record(mind.Desk.layout),
    "in_lanes": in_lanes,
}
_SPECIAL_FIELDS = {
    "luck": "chance.fraction(chance.draw(t, i, t.turns[i], stream))",
    "dice": "chance.Dice(position, t.key_high[i])",
    "memory": "array_at(memory_address(t, i, seat), MEMORY)",
}


def key_of(game: Game, index: int | str, way: Way) -> str:
    """Parameters are read at run time, so their values are no part of it."""
    kinds = [parameter.kind.__name__ for parameter in way.parameters]
    return cache.digest(cache.sources(game.name), index, way.program.key, kinds, way.memory_size)


def decider(game: Game, index: int, way: Way, on_compile: Callable[[], None] | None = None) -> Entry:
    """Return the compiled loop for one decision, or raise `CompileError`."""
    key = key_of(game, index, way)
    return loop_or_refusal(key, way, lambda: _build(Engine.of(game), index, way, key), on_compile, unswitch=True)


def loop_or_refusal(
    key: str,
    way: Way,
    build: Callable[[], Callable[[int], int]],
    on_compile: Callable[[], None] | None,
    unswitch: bool = False,
) -> Entry:
    """As `entry`, but a refusal is cached too, since it can take seconds to reach."""

    def refusal_key() -> str:
        return cache.digest(key, way.program.lines)

    def before_compiling() -> None:
        if problems := cache.load(refusal_key()):
            raise CompileError(way.author, problems)
        if on_compile:
            on_compile()

    try:
        return entry(key, build, before_compiling, unswitch=unswitch)
    except CompileError as error:
        cache.save(refusal_key(), error.problems)
        raise


def _build(engine: Engine, index: int, way: Way, key: str) -> Callable[[int], int]:
    decision, hints = engine.decisions[index], get_type_hints(engine.view)
    fields = [name for name in hints if name in way.program.names or name == "turn"]
    view = namedtuple("View", fields)  # type: ignore[misc]
    view_type = calls.tuple_type(view, [_field_type(engine, name, hints[name]) for name in fields])
    others = [parameter.kind for parameter in way.parameters] if way.net is None else [mind.Mind]
    compiled = compiled_way(way, engine.view, (view_type, *map(numba_type, others)), key, decision)
    scope = {
        **_SCOPE,
        **{f"read_{name}": calls.inlined(engine.readers[name]) for name in fields if name in engine.readers},
        "MEMORY": way.memory_size,
        "View": view,
        "block_at": record_at(engine.block.layout),
        "fault": decision.fault,
        "is_asked": engine.is_asked,
        **{f"room_for_{name}": scratch(engine.block.layout[name].base.type, LANES) for name in decision.columns},
        "mind_for": mind.opener(engine.survey),
        "seat_asked": engine.seat_asked,
        "words": decision.words,
        "attempt": calls.attempter(compiled, numba_type(decision.returns)),
    }
    exec(_source(index, decision, way, fields, hints), scope)
    loop: Callable[[int], int] = scope["decide_in_every_lane"]
    return loop


def _source(index: int, decision: Decision, way: Way, fields: list[str], hints: dict[str, Any]) -> str:
    reads = [
        f"{CASTS.get(hints[name], '')}({_SPECIAL_FIELDS.get(name, f'read_{name}(t, i, seat)')})" for name in fields
    ]
    given = [f"p{n} = {CASTS[p.kind]}(t.parameters[t.player, {index}, {n}])" for n, p in enumerate(way.parameters)]
    arguments = "".join(f"p{n}, " for n in range(len(given)))
    if way.net is not None:
        given, arguments = ["desk = room_to_think()"], "mind_for(t, i, seat, asked[i] != 0, desk)"
    return _LOOP.format(
        index=index,
        fields=", ".join(reads),
        parameters="; ".join(given),
        arguments=arguments,
        words="".join(f"new_{name}, " for name in decision.columns),
        rooms="".join(f"room_for_{name}(), " for name in decision.columns),
        word_slots="".join(f"new_{name}[i], " for name in decision.columns),
        stores="; ".join(f"t.{name}[i] = either(asked[i], new_{name}[i], t.{name}[i])" for name in decision.columns),
    )


def _field_type(engine: Engine, name: str, hint: Any) -> Any:
    try:
        return numba_type(hint)
    except KeyError:
        return calls.FLOATS if name == "memory" else calls.type_read(engine.readers[name], engine.block.layout)


def compiled_way(way: Way, first: type, arguments: tuple[Any, ...], key: str, task: Decision | Step) -> Any:
    """`first` is the class of its first argument."""
    compiled = compiled_or_refused(way.program, key, arguments, way.author, first, way.role)
    check_returns(compiled, task.returns, way.author, f"{task.name}() must return {task.expected}")
    return compiled
