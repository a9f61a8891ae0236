"""Compiles one function of a rule file, which is about one game, into a loop over the lanes that its step concerns.

`Match.compile` builds the loops, and `rule_runner.py` attaches them to a block.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from bluffsim.sim.compiler import cache, calls
from bluffsim.sim.compiler.desugar.table_calls import TableCalls
from bluffsim.sim.compiler.jit import EntryPoint, address_of, entry_point, record_at, shared, stack_array
from bluffsim.sim.compiler.values import numba_type
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.house_rule import MAX_RULE_FILES
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch import rng
from bluffsim.sim.engine.batch.block import SEATS, Block
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.choices.buffer import begin_rule_call, buffer_at
from bluffsim.sim.engine.hooks.dispatch import Hooks
from bluffsim.sim.engine.strategy_loop import CASTS, cache_key, cached_loop_entry, compile_decision_fn

_STREAMS_PER_FILE = (rng.STREAMS - rng.RULE_STREAMS) // MAX_RULE_FILES

# No text of a user's is ever put into this template. A step that takes a seat reads it from `t.answers`.
_LOOP = """
def run_in_every_lane(address):
    t, position = block_at(address), dice_buffer()
    {settings}
    for at in range(t.hook_lane_count):
        lane, seat = t.hook_lanes[at], {seat}
        position[0], key = dice_for(t, lane, seat)
        {begin_call}
        table = Table(address_of(t), lane, {index}, rng.Dice(position, key))
        answered, answer = attempt(True, (table, {arguments}))
        if not answered:
            break
        t.answers[at], t.answered = {word}, at + 1
    return 0
"""


@shared
def dice_for(t: Block, lane: int, seat: int) -> tuple[int, int]:
    """Return the position and the key of a step's dice. They are its own stream, so no other draw is affected."""
    number = t.rule_streams[t.rule_step]
    stream = rng.RULE_STREAMS + t.rule_file * _STREAMS_PER_FILE + number % _STREAMS_PER_FILE
    # A step beyond the file's streams shares one, under a key that no seat has.
    key = t.key_high[lane] + rng.spread(seat + number // _STREAMS_PER_FILE * (SEATS + 1))
    return rng.position(t, lane, t.turns[lane], stream), key


def hooks_entry(game: Game, on_compile: Callable[[], None] | None = None) -> EntryPoint:
    return entry_point(cache.digest(cache.sources(game.name), "hooks"), lambda: Hooks.of(game).dispatch, on_compile)


def rule_loop_entry(
    ruleset: Ruleset, name: str, fn: DecisionFn, on_compile: Callable[[], None] | None = None
) -> EntryPoint:
    """Return the compiled loop for one step, or raise `CompileError`."""
    game, rules = ruleset.game, ruleset.rules
    table_calls = TableCalls(rules.choices, rules.measures) if {"ask", "measure", "say"} & fn.program.names else None
    key = cache.digest(cache_key(game, name, fn), table_calls)
    if any(step.names_outcome for step in Hooks.of(game).steps if step.name == name):
        table_calls = TableCalls(rules.choices, rules.measures, fn.program.function)
    return cached_loop_entry(key, fn, lambda: _build(game, name, fn, key, table_calls), on_compile)


def _build(game: Game, name: str, fn: DecisionFn, key: str, table_calls: TableCalls | None) -> Callable[[int], int]:
    hooks = Hooks.of(game)
    step, kinds = hooks.steps[index := hooks.names.index(name)], [parameter.kind for parameter in fn.parameters]
    argument_types = [hooks.table, *([int] if step.by_seat else []), *kinds]
    compiled = compile_decision_fn(fn, hooks.table, tuple(map(numba_type, argument_types)), key, step, table_calls)
    scope: dict[str, Any] = {
        "__name__": __name__,
        "Table": hooks.table,
        "address_of": address_of,
        "attempt": calls.try_caller(compiled, numba_type(step.returns)),
        "block_at": record_at(GameKernels.of(game).block.layout),
        "begin_rule_call": begin_rule_call,
        "buffer_at": buffer_at,
        "rng": rng,
        "dice_for": dice_for,
        "np": np,
        "dice_buffer": stack_array(np.uint32, 1),
    }
    settings = [f"p{n} = {CASTS[kind]}(t.rule_settings[{index}, t.rule_file, {n}])" for n, kind in enumerate(kinds)]
    source = _LOOP.format(
        index=index,
        begin_call="begin_rule_call(t, buffer_at(t.choices), seat)" if table_calls and table_calls.choices else "",
        settings="; ".join(settings),
        seat="t.answers[at]" if step.by_seat else "0",
        arguments=("seat, " if step.by_seat else "") + "".join(f"p{n}, " for n in range(len(kinds))),
        word="0" if step.acts else "answer" if step.returns in (int, bool) else "answer.bits",
    )
    exec(source, scope)
    loop: Callable[[int], int] = scope["run_in_every_lane"]
    return loop
