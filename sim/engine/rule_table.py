"""What both games' `Table` share: where in the block it is, and its refusals."""

import sys
from collections.abc import Callable
from typing import Any

from bluffsim.sim.engine.block import DRAWN, Block
from bluffsim.sim.engine.house import DRAW, ENDING, NO_ONE, order
from bluffsim.sim.jit.compiler import compiled_as, shared
from bluffsim.sim.jit.values import hidden


class Refusal(ValueError):
    """A rule asked for what cannot be. It completes "after_turn() …"."""


def _raise(*given: Any) -> None:
    raise ValueError


def refusing(words: Callable[..., str]) -> Callable[..., None]:
    """A function that raises with these words. Compiled, it just raises, and Python is then asked to say why."""

    @compiled_as(_raise)
    def refuse(*given: Any) -> None:
        raise Refusal(words(*given))

    return refuse


@shared
def lane_of(table: Any) -> int:
    lane: int = hidden(table)[1]
    return lane


@shared
def step_of(table: Any) -> int:
    step: int = hidden(table)[2]
    return step


@refusing
def refuse_now() -> str:
    frame = sys._getframe(2)
    while not frame.f_code.co_qualname.startswith("Table.") and frame.f_back:
        frame = frame.f_back
    return f"uses table.{frame.f_code.co_name}, which this step does not have. Its docstring says which do"


@refusing
def refuse_seat(seat: int, players: int) -> str:
    return f"names {'NOBODY' if seat == NO_ONE else f'seat {seat}'}, but the seats run from 1 to {players}"


@shared
def only_in(table: Any, first: int, last: int) -> None:
    """At any other step, the block holds something left over from another turn, or another game."""
    if not first <= step_of(table) <= last:
        refuse_now()


@shared
def index_of(t: Block, seat: int) -> int:
    """A rule counts seats from 1, and the block from 0."""
    if not 1 <= seat <= t.players:
        refuse_seat(seat, t.players)
    return seat - 1 | 0  # a float is refused


@shared
def end_game(t: Block, lane: int, winner: int) -> None:
    order(t, ENDING, lane, DRAWN if winner in (NO_ONE, DRAW) else index_of(t, winner), 0, 0, 0)
