"""`Table`: all that a game file's function is given. `bluffsim.game` exports it."""

from collections.abc import Iterable
from typing import Any, TypeVar

from bluffsim.sim.compiler.sequences import allocating_method, by_shape, compiled_method
from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.choices import compiled_ask
from bluffsim.sim.engine.choices.table import ChoiceTable
from bluffsim.sim.engine.hooks.dispatch import DRAW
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


def _rank_by_winner(winner: int, t: ScriptBlock) -> None:
    if winner != DRAW:
        for seat in range(t.players):
            t.ranking[seat] = 1 if seat == index_of(t, winner) else 2


def _rank_by_winners(winners: Any, t: ScriptBlock) -> None:
    for seat in range(t.players):
        t.ranking[seat] = 2
    for winner in winners:
        if t.ranking[index_of(t, winner)] == 1:
            raise ValueError
        t.ranking[winner - 1] = 1
    if not len(winners):
        raise ValueError


def _rank_by_places(places: Any, t: ScriptBlock) -> None:
    for seat in places:
        t.ranking[index_of(t, seat)] = places[seat] | 0  # a float does not compile
        if places[seat] < 1 or len(places) != t.players:
            raise ValueError
    if not len(places):
        raise ValueError


_rank = by_shape(whole=_rank_by_winner, sequence=_rank_by_winners, set=_rank_by_winners, dict=_rank_by_places)


def _end(table: Table, outcome: Any) -> None:
    _rank(outcome, _block(table))
    _block(table).progress = ENDED


compiled_method(Table, "_ask", _ask)
compiled_method(Table, "_measure", _measure)
compiled_method(Table, "_end", _end)
