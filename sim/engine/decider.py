"""Wraps a strategy's function, which is about one game, in a loop over the block that LLVM can vectorise."""

import warnings
from collections import namedtuple
from collections.abc import Callable
from typing import Any, get_type_hints

import numpy as np
from numba import from_dtype, njit, types
from numba.core import cgutils

from bluffsim.sim.engine import chance, lanes
from bluffsim.sim.engine.bot import Way
from bluffsim.sim.engine.interface import Decision, Engine
from bluffsim.sim.jit import cache
from bluffsim.sim.jit.bits import either
from bluffsim.sim.jit.compile_errors import check_returns, refusal
from bluffsim.sim.jit.compiler import INLINED, Entry, array_at, entry, primitive, record_at, scratch
from bluffsim.sim.jit.values import numba_type
from bluffsim.sim.rules.game import Game

RAISED = -1  # in the `fault` column, beside the decision's own reasons

# Only our own names and numbers are ever filled in. The view holds just the fields that the strategy mentions.
# Answers go to the stack first: then LLVM knows that no store changes the block, and keeps the rules in registers.
# They are checked in a loop of their own, since two short chains of dependent steps run faster than one long one.
_LOOP = """
def decide_in_every_lane(address):
    t = block_at(address)
    width, position = min(t.width, LANES), room_for_dice()
    who, answered, faults = room_for_flags(), room_for_flags(), room_for_flags()
    {words} = {rooms}
    {parameters}
    for i in range(width):
        seat = seat_asked(t, i)
        stream = seat * DECISIONS + {index}
        position[0] = chance.position(t, i, t.turns[i], stream)
        view = View({fields})
        who[i] = t.who[i]  # a store here stops LLVM from moving the view's loads into the strategy's branches
        answered[i], answer = attempt(is_asked(t, who[i]), (view, {arguments}))
        {word_slots} = words(answer)
    for i in range(width):
        faults[i] = either(answered[i], fault(t, i, seat_asked(t, i), {word_slots}), RAISED)
    lanes, faulty = range(width), False
    for i in lanes:
        asked = is_asked(t, who[i])
        t.fault[i] = either(asked, faults[i], 0)
        faulty |= t.fault[i] != 0
        {stores}
    return faulty
"""
_SPECIAL_FIELDS = {
    "luck": "chance.fraction(chance.draw(t, i, t.turns[i], stream))",
    "dice": "chance.Dice(position, t.key_high[i])",
    "memory": "array_at(memory_address(t, i, seat), MEMORY)",
}


def decider(game: Game, index: int, way: Way, on_compile: Callable[[], None] | None = None) -> Entry:
    """The compiled loop for one decision. Parameters are read at run time, so their values are no part of it."""
    kinds = [parameter.kind.__name__ for parameter in way.parameters]
    key = cache.digest(cache.sources(game.name), index, way.program.key, kinds)
    return entry(key, lambda: _build(Engine.of(game), index, way, key), on_compile, unswitch=True)


def _build(engine: Engine, index: int, way: Way, key: str) -> Callable[[int], int]:
    decision, hints = engine.decisions[index], get_type_hints(engine.view)
    fields = [name for name in hints if name in way.program.names or name == "turn"]
    view = namedtuple("View", fields)  # type: ignore[misc]
    readers = {name: _reader(engine, name) for name in fields if name not in _SPECIAL_FIELDS}
    field_types = [_field_type(engine, hints[name], readers.get(name)) for name in fields]
    arguments = (types.BaseTuple.from_types(field_types, view), *(numba_type(p.kind) for p in way.parameters))
    scope = {
        **vars(lanes),
        **{f"read_{name}": reader for name, reader in readers.items()},
        "__name__": __name__,
        "RAISED": RAISED,
        "View": view,
        "array_at": array_at,
        "block_at": record_at(engine.layout),
        "chance": chance,
        "either": either,
        "fault": decision.fault,
        "is_asked": engine.is_asked,
        "room_for_dice": scratch(np.uint32, 1),
        "room_for_flags": scratch(np.int16, lanes.LANES),
        "room_for_words": scratch(np.int16 if decision.returns is bool else np.int64, lanes.LANES),
        "seat_asked": engine.seat_asked,
        "words": decision.words,
        "attempt": _attempt(_compile(engine, decision, way, arguments, key), numba_type(decision.returns)),
    }
    exec(_source(index, decision, way, fields, hints), scope)
    loop: Callable[[int], int] = scope["decide_in_every_lane"]
    return loop


def _source(index: int, decision: Decision, way: Way, fields: list[str], hints: dict[str, Any]) -> str:
    casts = {float: "np.float64", int: "np.int64", bool: "bool"}
    reads = [
        f"{casts.get(hints[name], '')}({_SPECIAL_FIELDS.get(name, f'read_{name}(t, i, seat)')})" for name in fields
    ]
    given = [f"p{n} = {casts[p.kind]}(t.parameters[t.player, {index}, {n}])" for n, p in enumerate(way.parameters)]
    return _LOOP.format(
        index=index,
        fields=", ".join(reads),
        parameters="; ".join(given),
        arguments="".join(f"p{n}, " for n in range(len(given))),
        words="".join(f"new_{name}, " for name in decision.columns),
        rooms="room_for_words(), " * len(decision.columns),
        word_slots="".join(f"new_{name}[i], " for name in decision.columns),
        stores="; ".join(f"t.{name}[i] = either(asked, new_{name}[i], t.{name}[i])" for name in decision.columns),
    )


_readers: dict[Any, Any] = {}


def _reader(engine: Engine, name: str) -> Any:
    function = engine.readers[name]
    if function not in _readers:
        _readers[function] = njit(**INLINED)(getattr(function, "compiled", function))
    return _readers[function]


def _field_type(engine: Engine, hint: Any, reader: Any) -> Any:
    try:
        return numba_type(hint)
    except KeyError:
        if reader is None:
            return types.float64[::1]  # the memory
    given = (from_dtype(engine.layout), types.int64, types.int64)
    reader.compile(given)
    return reader.overloads[given].signature.return_type


def _compile(engine: Engine, decision: Decision, way: Way, arguments: tuple[Any, ...], key: str) -> Any:
    function = way.program.jitted(key)
    if way.program.prints_at:
        raise refusal(way, engine, None)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            function.compile(arguments)
    except Exception as error:  # numba has no one class for all that it refuses
        raise refusal(way, engine, error) from None
    compiled = function.overloads[arguments]
    check_returns(way, decision, compiled)
    return compiled


def _attempt(compiled: Any, answer_type: Any) -> Any:
    """`attempt(ask, arguments) -> (answered, answer)`. What is raised becomes a value, so the loop has one exit."""
    returned = compiled.signature.return_type
    payload = returned.type if isinstance(returned, types.Optional) else returned

    @primitive
    def attempt(_: Any, ask: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            context.add_linking_libs([compiled.library])
            answered = cgutils.alloca_once_value(builder, cgutils.false_bit)
            answer = cgutils.alloca_once_value(builder, context.get_constant_null(answer_type))
            with builder.if_then(args[0]):
                given = cgutils.unpack_tuple(builder, args[1])
                status, result = context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, given)
                with builder.if_then(builder.not_(builder.or_(status.is_error, status.is_none))):
                    builder.store(cgutils.true_bit, answered)
                    builder.store(context.cast(builder, result, payload, answer_type), answer)
            return context.make_tuple(builder, signature.return_type, [builder.load(answered), builder.load(answer)])

        given = types.BaseTuple.from_types(compiled.signature.args)
        return types.BaseTuple.from_types([types.boolean, answer_type])(types.boolean, given), generate

    return attempt
