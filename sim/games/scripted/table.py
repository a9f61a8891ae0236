"""`Table`: all that a game file's function is given. `bluffsim.game` exports it."""

from collections.abc import Iterable
from typing import Any, TypeVar

from bluffsim.sim.compiler.sequences import allocating_method, compiled_method
from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.choices import compiled_ask
from bluffsim.sim.engine.choices.table import ChoiceTable
from bluffsim.sim.engine.hooks.outcome import rank_seats
from bluffsim.sim.engine.hooks.rule_table import block_getter, index_of
from bluffsim.sim.games.scripted.block import ENDED, ScriptBlock, count_ask, count_turn

T = TypeVar("T")

_block = block_getter(ScriptBlock)


@value
class Table(ChoiceTable):
    """One game. Seats count from 1, clockwise."""

    _block: int
    dice: Dice  # the game's random numbers: `dice.below(6)`, `dice.chance(0.5)` and `dice.random()`

    @property
    def players(self) -> int:
        """How many play."""
        return _block(self).players + 0

    @property
    def seats(self) -> range:
        """Every seat, in order."""
        return range(1, self.players + 1)

    def left_of(self, seat: int) -> int:
        """Return the next seat clockwise."""
        return (index_of(_block(self), seat) + 1) % self.players + 1

    def right_of(self, seat: int) -> int:
        """Return the next seat anticlockwise."""
        return (index_of(_block(self), seat) + self.players - 1) % self.players + 1

    def start_turn(self, seat: int) -> None:
        """Count a turn of this seat's, for lengths and waits. In a game that never calls this, each `ask` is a turn."""
        count_turn(_block(self), index_of(_block(self), seat))

    @allocating_method
    def shuffled(self, items: Iterable[T]) -> list[T]:
        """Return a new list of the items, in a random order."""
        order = list(items)
        for place in range(len(order) - 1, 0, -1):  # Fisher and Yates's method
            other = self.dice.below(place + 1)
            order[place], order[other] = order[other], order[place]
        return order


# What follows exists only in compiled code, where `desugar/table_calls.py` has rewritten the calls.


def _ask(table: Table, seat: int, choice: int, names: int, options: Any, facts: Any) -> Any:
    t = _block(table)
    count_ask(t, index_of(t, seat), len(options))
    return compiled_ask.ask(t, 0, seat - 1, choice, names, options, facts)


def _measure(table: Table, number: int, value: float, seat: int | None = None) -> None:
    compiled_ask.measure(_block(table), 0, number, value, seat)


def _end(table: Table, outcome: Any) -> None:
    rank_seats(outcome, _block(table), True)
    _block(table).progress = ENDED


compiled_method(Table, "_ask", _ask)
compiled_method(Table, "_measure", _measure)
compiled_method(Table, "_end", _end)
