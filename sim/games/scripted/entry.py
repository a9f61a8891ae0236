"""Compiles a game file's function into a loop that plays all of a block's deals."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bluffsim.sim.compiler import cache, calls
from bluffsim.sim.compiler.backend.memory_pool import empty_pool
from bluffsim.sim.compiler.desugar.table_calls import TableCalls
from bluffsim.sim.compiler.diagnostics import compile_or_raise
from bluffsim.sim.compiler.jit import EntryPoint, address_of, entry_point, stack_array
from bluffsim.sim.compiler.values import numba_type
from bluffsim.sim.core.house_rule import HouseRule
from bluffsim.sim.engine.batch import lanes, rng
from bluffsim.sim.engine.bot import DecisionFn
from bluffsim.sim.engine.strategy_loop import CASTS, cached_loop_entry
from bluffsim.sim.games.scripted import block
from bluffsim.sim.games.scripted.table import Table

# Only our own names and numbers are ever filled in.
_LOOP = """
def play_games(address):
    t, position = block.block_at(address), room_for_dice()
    while t.dealt < t.games and not t.stop:
        block.begin_game(t)
        position[0] = rng.position(t, 0, 0, rng.TABLE_STREAMS)
        attempt(True, (Table(address_of(t), rng.Dice(position, t.key_high[0])), {settings}))
        if t.progress == block.UNDER_WAY:
            return lanes.FAULT
        if t.progress == block.CUT_OFF:  # by an exception, which freed nothing
            empty_pool()
        block.end_game(t)
    return lanes.DONE
"""
_SOURCES = "scripted"


def game_entry(file: HouseRule, fn: DecisionFn, on_compile: Callable[[], None] | None = None) -> EntryPoint:
    """Return the compiled game, or raise `CompileError`. Its settings are read at run time."""
    kinds = [setting.kind.__name__ for setting in fn.parameters]
    key = cache.digest(cache.sources(_SOURCES), "game", fn.program.key, kinds, file.choices, file.measures)
    return cached_loop_entry(key, fn, lambda: _build(file, fn, key), on_compile)


def _build(file: HouseRule, fn: DecisionFn, key: str) -> Callable[[int], int]:
    given = tuple(map(numba_type, [Table, *(setting.kind for setting in fn.parameters)]))
    table_calls = TableCalls(file.choices, file.measures, fn.program.function)
    compiled = compile_or_raise(fn.program, key, given, fn.author, Table, fn.role, table_calls)
    scope: dict[str, Any] = {"block": block, "lanes": lanes, "np": np, "rng": rng, "__name__": __name__}
    scope.update(Table=Table, address_of=address_of, room_for_dice=stack_array(np.uint32, 1))
    scope["empty_pool"] = empty_pool
    scope["attempt"] = calls.try_caller(compiled, numba_type(type(None)))
    settings = (f"{CASTS[each.kind]}(t.rule_settings[0, 0, {place}]), " for place, each in enumerate(fn.parameters))
    exec(_LOOP.format(settings="".join(settings)), scope)
    loop: Callable[[int], int] = scope["play_games"]
    return loop


def _begin_or_end(address: int) -> int:
    t = block.block_at(address)
    if t.progress == block.UNDER_WAY:
        block.begin_game(t)
    else:
        block.end_game(t)
        t.progress = block.UNDER_WAY
    return 0


def bookkeeping_entry(on_compile: Callable[[], None] | None = None) -> EntryPoint:
    """Return the code that plain Python calls before a game, and again once that has ended or been cut off."""
    return entry_point(cache.digest(cache.sources(_SOURCES), "bookkeeping"), lambda: _begin_or_end, on_compile)
