"""Defines the base of the `Table` that a rule file gets, and the argument checks that each game's `table.py` uses."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from bluffsim.sim.compiler.jit import compiled_as, record_at, shared
from bluffsim.sim.compiler.values import private_fields
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.hooks.dispatch import NO_ONE
from bluffsim.sim.engine.hooks.rule_counters import Counters, own_counters

B = TypeVar("B", bound=Block)


class RuleUsageError(ValueError):
    """A rule file asked for something impossible. The message completes a sentence that starts "after_turn() "."""


def _raise(*arguments: Any) -> None:
    raise ValueError


def raises_usage_error(message: Callable[..., str]) -> Callable[..., None]:
    """Turn a function that returns a message into one that raises `RuleUsageError` with it.

    The compiled version raises with no message, and the game is then replayed in Python to get one.
    """

    @compiled_as(_raise)
    def raise_error(*arguments: Any) -> None:
        raise RuleUsageError(message(*arguments))

    return raise_error


def block_getter(kind: type[B]) -> Callable[[Any], B]:
    """Return a function that gets a table's block. A compiled table holds its address, and a Python one the block."""
    block_at = record_at(kind.layout)
    return compiled_as(lambda table: block_at(private_fields(table)[0]))(lambda table: private_fields(table)[0])


@dataclass(frozen=True)
class RuleTable:
    """The base of each game's `Table`: one game in a block, at one step of a turn."""

    _block: int
    _lane: int
    _step: int
    dice: Dice

    @property
    def _own_block(self) -> Block:
        """The block, as the game's own class of block, since each game lays its columns out differently."""
        raise NotImplementedError

    @property
    def seats(self) -> range:
        """Every seat, including any that are out."""
        return range(1, self._own_block.players + 1)

    @property
    def counters(self) -> Counters:
        return own_counters(self._own_block, lane_of(self))


@shared
def lane_of(table: Any) -> int:
    lane: int = private_fields(table)[1]
    return lane


@shared
def step_of(table: Any) -> int:
    step: int = private_fields(table)[2]
    return step


@raises_usage_error
def raise_wrong_step() -> str:
    frame = sys._getframe(2)
    while not frame.f_code.co_qualname.startswith("Table.") and frame.f_back:
        frame = frame.f_back
    return f"uses table.{frame.f_code.co_name}, which this step does not have. Its docstring says which do"


@raises_usage_error
def raise_no_such_seat(seat: int, players: int) -> str:
    return f"names {'NOBODY' if seat == NO_ONE else f'seat {seat}'}, but the seats run from 1 to {players}"


@shared
def only_in(table: Any, first: int, last: int) -> None:
    """Raise a usage error unless the table's step is from `first` to `last`.

    At any other step, the value asked for is left over from another turn or another game.
    """
    if not first <= step_of(table) <= last:
        raise_wrong_step()


@shared
def index_of(t: Block, seat: int) -> int:
    """Return the block's index (from 0) for a rule file's seat (from 1), or raise a usage error."""
    if not 1 <= seat <= t.players:
        raise_no_such_seat(seat, t.players)
    return seat - 1 | 0  # `| 0` rejects a float
