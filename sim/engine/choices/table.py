"""Gives a `Table` its `ask`, `measure` and `say`. A game file's table and both games' rule tables derive from this."""

from collections.abc import Sequence
from typing import Any, TypeVar

from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.compiler.sequences import compiled_method
from bluffsim.sim.compiler.values import private_fields
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.choices import compiled_ask
from bluffsim.sim.engine.choices.buffer import MAX_ASKS_PER_CALL, ChoiceBuffer, buffer_at
from bluffsim.sim.engine.hooks.dispatch import CLOSE_VIEW, OPEN_VIEW, run_action
from bluffsim.sim.engine.hooks.rule_table import index_of, lane_of, raises_usage_error

T = TypeVar("T")


class ChoiceTable:
    """The methods as plain Python runs them. Each passes its arguments on to the block's `session`."""

    def ask(self, seat: int, name: str, options: Sequence[T], **facts: Any) -> T:
        """Return the option that a seat chooses.

        Args:
            name: The decision. A strategy answers it with a function of this name.
            options: Whole numbers or flags, in a list, a tuple or a range. An `IntEnum` gives them names.
            facts: What the seat is told: numbers, flags and lists of them. Give the same ones each time. In a game
                file they are all that it knows. In a rule file it has its usual view too.
        """
        option: T = private_fields(self)[0].session.ask(seat, name, options, facts)
        return option

    def measure(self, name: str, value: float, seat: int | None = None) -> None:
        """Record a number or a flag, for a seat or for the whole table. Results give its mean, and rows its sum."""
        private_fields(self)[0].session.measure(name, value, seat)

    def say(self, text: str, seat: int | None = None) -> None:
        """Tell a line in `replay` and `play`, to everybody or to one seat alone. It costs nothing in a run."""
        private_fields(self)[0].session.say(text, seat)


@raises_usage_error
def _raise_too_many_asks() -> str:
    return f"asks more than {MAX_ASKS_PER_CALL:,} times in one call, which is the most. Check that its loop ends"


@shared
def open_view(t: Block, buffer: ChoiceBuffer, lane: int, seat: int) -> None:
    """Count a rule's choice, and have the game make the seat's usual view true until `close_view`."""
    if not buffer.asks_left:
        _raise_too_many_asks()
    buffer.asks_left -= 1
    run_action(t, OPEN_VIEW, lane, seat, 0, 0, 0)


@shared
def close_view(t: Block, lane: int) -> None:
    run_action(t, CLOSE_VIEW, lane, 0, 0, 0, 0)


def _ask(table: Any, seat: int, choice: int, names: int, options: Any, facts: Any) -> Any:
    t, lane = table._own_block, lane_of(table)
    open_view(t, buffer_at(t.choices), lane, index_of(t, seat))
    option = compiled_ask.ask(t, lane, seat - 1, choice, names, options, facts)
    close_view(t, lane)
    return option


def _measure(table: Any, number: int, value: float, seat: int | None = None) -> None:
    compiled_ask.measure(table._own_block, lane_of(table), number, value, seat)


def compile_choices_for(rule_table: type) -> None:
    """Give a game's rule table the methods that `desugar/table_calls.py` calls in place of `ask` and `measure`."""
    compiled_method(rule_table, "_ask", _ask)
    compiled_method(rule_table, "_measure", _measure)
