"""Wraps one function of a rule file, which is about one game, in a loop over the lanes that its step concerns."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bluffsim.sim.engine import chance
from bluffsim.sim.engine.block import RULE_STEPS, Block
from bluffsim.sim.engine.bot import Way
from bluffsim.sim.engine.decider import CASTS, compiled_way, key_of, loop_or_refusal
from bluffsim.sim.engine.house import House
from bluffsim.sim.engine.interface import Engine
from bluffsim.sim.jit import cache, calls
from bluffsim.sim.jit.compiler import Entry, address_of, entry, record_at, scratch, shared
from bluffsim.sim.jit.values import numba_type
from bluffsim.sim.rules.game import Game

# Only our own names and numbers are ever filled in. A step that is by seat finds that where its answer will go.
_LOOP = """
def follow_in_every_lane(address):
    t, position = block_at(address), room_for_dice()
    {settings}
    for at in range(t.consulting):
        lane, seat = t.consulted[at], {seat}
        position[0], key = dice_for(t, lane, seat)
        table = Table(address_of(t), lane, {index}, chance.Dice(position, key))
        answered, answer = attempt(True, (table, {arguments}))
        if not answered:
            break
        t.answers[at], t.answered = {word}, at + 1
    return 0
"""


@shared
def dice_for(t: Block, lane: int, seat: int) -> tuple[int, int]:
    """Their position and their key. Each step of each file has its own, so no other draw of the game moves."""
    stream = chance.RULE_STREAMS + t.rule_file * RULE_STEPS + t.rule_step
    return chance.position(t, lane, t.turns[lane], stream), t.key_high[lane] + chance.spread(seat)


def enforcer(game: Game, on_compile: Callable[[], None] | None = None) -> Entry:
    return entry(cache.digest(cache.sources(game.name), "enforce"), lambda: House.of(game).enforce, on_compile)


def follower(game: Game, name: str, way: Way, on_compile: Callable[[], None] | None = None) -> Entry:
    """Return the compiled loop for one step, or raise `CompileError`."""
    key = key_of(game, name, way)
    return loop_or_refusal(key, way, lambda: _build(game, name, way, key), on_compile)


def _build(game: Game, name: str, way: Way, key: str) -> Callable[[int], int]:
    house = House.of(game)
    step, kinds = house.steps[index := house.names.index(name)], [each.kind for each in way.parameters]
    given = [house.table, *([int] if step.by_seat else []), *kinds]
    compiled = compiled_way(way, house.table, tuple(map(numba_type, given)), key, step)
    scope: dict[str, Any] = {
        "__name__": __name__,
        "Table": house.table,
        "address_of": address_of,
        "attempt": calls.attempter(compiled, numba_type(step.returns)),
        "block_at": record_at(Engine.of(game).block.layout),
        "chance": chance,
        "dice_for": dice_for,
        "np": np,
        "room_for_dice": scratch(np.uint32, 1),
    }
    settings = [f"p{n} = {CASTS[kind]}(t.rule_settings[{index}, t.rule_file, {n}])" for n, kind in enumerate(kinds)]
    source = _LOOP.format(
        index=index,
        settings="; ".join(settings),
        seat="t.answers[at]" if step.by_seat else "0",
        arguments=("seat, " if step.by_seat else "") + "".join(f"p{n}, " for n in range(len(kinds))),
        word="0" if step.acts else "answer" if step.returns is int else "answer.bits",
    )
    exec(source, scope)
    loop: Callable[[int], int] = scope["follow_in_every_lane"]
    return loop
