"""Compiles a strategy's function, which is about one game, into a loop over a block's lanes that can be vectorised.

`Match.compile` builds the loops, and `batch/lanes.py` calls them by address. `rule_loop.py` shares the caching here.
"""

from collections import namedtuple
from collections.abc import Callable
from typing import Any, get_type_hints

import numpy as np

from bluffsim.sim.compiler import cache, calls
from bluffsim.sim.compiler.bits import either
from bluffsim.sim.compiler.desugar.table_calls import TableCalls
from bluffsim.sim.compiler.diagnostics import CompileError, Problem, check_returns, compile_or_raise
from bluffsim.sim.compiler.jit import (
    NO_INNER_VECTORS,
    UNSWITCHING,
    EntryPoint,
    LlvmOptions,
    address_of,
    array_at,
    compile_entry,
    entry_point,
    record_at,
    shifted,
    stack_array,
    stack_record,
)
from bluffsim.sim.compiler.lane_loops import lane_range
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.compiler.source_lines import recording_scalar_lines
from bluffsim.sim.compiler.values import numba_type
from bluffsim.sim.core.game import Game
from bluffsim.sim.engine.batch import lanes, rng
from bluffsim.sim.engine.batch.block import DECISIONS
from bluffsim.sim.engine.batch.game_kernels import Decision, GameKernels
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH, LANES
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.hooks.dispatch import RuleStep
from bluffsim.sim.engine.policy import actor
from bluffsim.sim.engine.policy.features import Row
from bluffsim.sim.engine.policy.policy_net import Workspace
from bluffsim.sim.engine.policy.rollout_buffer import MAX_ROW_WORDS

RAISED = -1  # the `fault` for an exception; a decision's own reasons count from 1
CASTS: dict[type, str] = {float: "np.float64", int: "np.int64", bool: "bool"}

# No text of a user's is ever put into this template. The view holds just the fields that the strategy mentions.
# Answers go to the stack first: then LLVM knows that no store changes the block, and keeps the rules in registers.
_LOOP = """
def decide_in_every_lane(address):
    t = block_at(address)
    width, position = {width}, dice_buffer()
    asked, faults = flag_buffer(), flag_buffer()
    {words} = {buffers}
    {setup}
    for i in {lanes}(width):
        seat = seat_asked(t, i)
        stream = seat * DECISIONS + {index}
        position[0] = rng.position(t, i, t.turns[i], stream)
        view = View({fields})
        asked[i] = is_asked(t, t.who[i])
        answered, answer = attempt(asked[i] != 0, (view, {arguments}))
        {word_slots} = encoded = words(answer)
        faults[i] = (fault(t, i, seat, *encoded) != 0) if answered else RAISED
    faulty = False
    for i in lane_range(width):
        t.fault[i] = either(asked[i], faults[i], 0)
        faulty |= t.fault[i] != 0
        {stores}
    return faulty
"""
# For a learned player, this comes first. `policy/actor.py` says why.
_DESCRIBE = """workspace, columns, wanted = new_workspace(), feature_buffer(), flag_buffer()
    for i in lane_range(width):
        wanted[i] = is_asked(t, t.who[i])
    start_block(t, workspace, address_of(columns), address_of(wanted))
    for i in lane_range(width):
        seat = seat_asked(t, i)
        faults[i] = describe(wanted[i] != 0, (FirstView({fields}), Row(shifted(columns, i), COLUMN_LENGTH)))[0]"""
_SCOPE = {
    "__name__": __name__,
    "COLUMN_LENGTH": COLUMN_LENGTH,
    "Row": Row,
    "actor_for": actor.actor_for,
    "address_of": address_of,
    "feature_buffer": stack_array(np.int64, MAX_ROW_WORDS * COLUMN_LENGTH),
    "shifted": shifted,
    "start_block": actor.start_block,
    "DECISIONS": DECISIONS,
    "LANES": LANES,
    "RAISED": RAISED,
    "array_at": array_at,
    "rng": rng,
    "either": either,
    "memory_address": lanes.memory_address,
    "np": np,
    "dice_buffer": stack_array(np.uint32, 1),
    "flag_buffer": stack_array(np.int16, LANES),
    "new_workspace": stack_record(Workspace.layout),
    "lane_range": lane_range,
}
_SPECIAL_FIELDS = {
    "luck": "rng.fraction(rng.draw(t, i, t.turns[i], stream))",
    "dice": "rng.Dice(position, t.key_high[i])",
    "memory": "array_at(memory_address(t, i, seat), MEMORY)",
}


def cache_key(game: Game, index: int | str, fn: DecisionFn) -> str:
    """Return the key of a function's machine code. Parameters are read at run time, so their values are left out."""
    kinds = [parameter.kind.__name__ for parameter in fn.parameters]
    programs = [program.key for program in (fn.program, fn.first_option) if program]
    return cache.digest(cache.sources(game.name), index, programs, kinds, fn.memory_size, fn.one_lane)


def strategy_loop_entry(
    game: Game, index: int, fn: DecisionFn, on_compile: Callable[[], None] | None = None
) -> EntryPoint:
    """Return the compiled loop for one decision, or raise `CompileError`."""
    key, options = cache_key(game, index, fn), NO_INNER_VECTORS if fn.first_option else UNSWITCHING
    options = () if fn.one_lane else options
    return cached_loop_entry(key, fn, lambda: _build(GameKernels.of(game), index, fn, key), on_compile, options)


def scalar_lines(game: Game, index: int, fn: DecisionFn, on_compile: Callable[[], None]) -> list[Problem]:
    """Return the lines that keep a decision's loop from being vectorised. Finding them takes a compile of its own."""
    key = cache.digest(cache_key(game, index, fn), fn.program.lines, "scalar lines")
    problems: list[Problem] | None = cache.load(key)
    if problems is None:
        on_compile()
        with recording_scalar_lines(fn.program) as problems:
            compile_entry(key, lambda: _build(GameKernels.of(game), index, fn, key), UNSWITCHING)
        cache.save(key, problems)
    return problems


def cached_loop_entry(
    key: str,
    fn: DecisionFn,
    build: Callable[[], Callable[[int], int]],
    on_compile: Callable[[], None] | None,
    options: LlvmOptions = (),
) -> EntryPoint:
    """Return an entry point, as `entry_point` does, but also cache a `CompileError`, which can take seconds to get."""

    def failure_key() -> str:
        return cache.digest(key, fn.program.lines)

    def before_compiling() -> None:
        if problems := cache.load(failure_key()):
            raise CompileError(fn.author, problems)
        if on_compile:
            on_compile()

    try:
        return entry_point(key, build, before_compiling, options)
    except CompileError as error:
        cache.save(failure_key(), error.problems)
        raise


def _build(kernels: GameKernels, index: int, fn: DecisionFn, key: str) -> Callable[[int], int]:
    decision, (view, view_type) = kernels.decisions[index], _view_for(kernels, fn.program)
    others = [parameter.kind for parameter in fn.parameters] if fn.net is None else [actor.Actor]
    compiled = compile_decision_fn(fn, kernels.view, (view_type, *map(numba_type, others)), key, decision)
    scope = {
        **_SCOPE,
        **{f"read_{name}": calls.inlined(reader) for name, reader in kernels.readers.items()},
        "MEMORY": fn.memory_size,
        "View": view,
        "block_at": record_at(kernels.block.layout),
        "fault": decision.fault,
        "is_asked": kernels.is_asked,
        **{f"buffer_for_{name}": stack_array(kernels.block.layout[name].base.type, LANES) for name in decision.columns},
        "seat_asked": kernels.seat_asked,
        "words": decision.encode,
        "attempt": calls.try_caller(compiled, numba_type(decision.returns)),
    }
    setup = [f"p{n} = {CASTS[p.kind]}(t.parameters[t.player, {index}, {n}])" for n, p in enumerate(fn.parameters)]
    arguments = "".join(f"p{n}, " for n in range(len(setup)))
    if describer := fn.first_option:
        scope["FirstView"], first_type = _view_for(kernels, describer)
        given = first_type, numba_type(Row)
        describe = compile_or_raise(describer, f"{key}_first", given, fn.author, kernels.view, fn.role)
        scope["describe"] = calls.try_caller(describe, numba_type(type(None)))
        setup = [_DESCRIBE.format(fields=_readings(kernels, scope["FirstView"]))]
        arguments = "actor_for(t, i, seat, asked[i] != 0, workspace)"
    exec(_source(index, decision, _readings(kernels, view), setup, arguments, fn), scope)
    loop: Callable[[int], int] = scope["decide_in_every_lane"]
    return loop


def _view_for(kernels: GameKernels, program: Program) -> tuple[Any, Any]:
    """Return a named tuple with just the view's fields that a function mentions, and its numba type."""
    hints = get_type_hints(kernels.view)
    fields = [name for name in hints if name in program.names or name == "turn"]
    view = namedtuple("View", fields)  # type: ignore[misc]
    return view, calls.tuple_type(view, [field_type(kernels, name, hints[name]) for name in fields])


def _readings(kernels: GameKernels, view: Any) -> str:
    """Return the source of the arguments that make such a named tuple."""
    hints = get_type_hints(kernels.view)
    reads = {name: _SPECIAL_FIELDS.get(name, f"read_{name}(t, i, seat)") for name in view._fields}
    return ", ".join(f"{CASTS.get(hints[name], '')}({read})" for name, read in reads.items())


def _source(index: int, decision: Decision, fields: str, setup: list[str], arguments: str, fn: DecisionFn) -> str:
    return _LOOP.format(
        index=index,
        lanes="range" if fn.first_option else "lane_range",
        width=1 if fn.one_lane else "min(t.width, LANES)",
        fields=fields,
        setup="; ".join(setup),
        arguments=arguments,
        words="".join(f"new_{name}, " for name in decision.columns),
        buffers="".join(f"buffer_for_{name}(), " for name in decision.columns),
        word_slots="".join(f"new_{name}[i], " for name in decision.columns),
        stores="; ".join(f"t.{name}[i] = either(asked[i], new_{name}[i], t.{name}[i])" for name in decision.columns),
    )


def field_type(kernels: GameKernels, name: str, hint: Any) -> Any:
    try:
        return numba_type(hint)
    except KeyError:
        return calls.FLOATS if name == "memory" else calls.reader_type(kernels.readers[name], kernels.block.layout)


def compile_decision_fn(
    fn: DecisionFn,
    first: type,
    arguments: tuple[Any, ...],
    key: str,
    task: Decision | RuleStep,
    table_calls: TableCalls | None = None,
) -> Any:
    """Compile a function and check its return type. `first` is the class of its first argument, for messages."""
    compiled = compile_or_raise(fn.program, key, arguments, fn.author, first, fn.role, table_calls)
    check_returns(compiled, task.returns, fn.author, f"{task.name}() must return {task.expected}")
    return compiled
