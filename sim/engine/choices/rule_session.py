"""`RuleSession`: answers the `ask`, `measure` and `say` of rule files that run as plain Python.

A `Rollout` has one if it has rule files. Its block has one lane whenever one of them is plain Python.
"""

from collections.abc import Callable
from copy import copy
from functools import cache, partial
from typing import Any, NamedTuple

from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.choices.buffer import begin_rule_call, open_choice
from bluffsim.sim.engine.choices.python_ask import Chooser
from bluffsim.sim.engine.choices.question import ChoiceQuestion, Leave, Said
from bluffsim.sim.engine.choices.table import close_view, open_view
from bluffsim.sim.errors import RunError


class Told(NamedTuple):
    """A line or a choice that is yet to be narrated."""

    after: int  # how many of the block's rule events came before it
    file: int
    step: int
    event: Said | ChoiceQuestion


class RuleSession:
    def __init__(
        self,
        t: Block,
        chooser: Chooser,
        view_of: Callable[[int], Any],
        on_event: Callable[[Said | ChoiceQuestion], None],
    ) -> None:
        """`view_of` reads a seat's usual view. `on_event` hears each line, and each choice while it is still open."""
        self._t, self.chooser, self._view_of, self._on_event = t, chooser, view_of, on_event
        vars(t)["session"] = self
        self.told: list[Told] = []
        self.answer: Callable[[ChoiceQuestion], int | None] = chooser.ask_bot  # None stops the games
        self.on_stop: Callable[[], None] = lambda: None
        self.stopped_by: RunError | ChoiceQuestion | None = None  # a strategy's error, or an unanswered question
        self._table: Any = None

    def begin_call(self, table: Any, seat: int) -> None:
        """Call this before a rule's function, with its arguments."""
        self._table = table
        if self.chooser.choices or self.chooser.accepts_new_names:
            begin_rule_call(self._t, self.chooser.buffer, seat)

    def leave_if_stopped(self) -> None:
        """Call this after a rule's function, whose own `except` may have caught the first attempt to leave."""
        if self.stopped_by:
            raise Leave(self.stopped_by)

    def ask(self, seat: Any, name: Any, options: Any, facts: dict[str, Any]) -> Any:
        self.leave_if_stopped()
        t, chooser = self._t, self.chooser
        seat, choice = chooser.seat_index(seat), chooser.choice_index(name)
        question = chooser.question(seat, name, options, facts)
        question.turn, question.usual_view = self._table.turn, cache(partial(self._view_of, seat))
        open_view(t, chooser.buffer, 0, seat)
        try:
            open_choice(t, chooser.buffer, 0, seat, choice)
            question.place = self.answer(question)
            if question.place is not None:
                self._tell(question)
                return options[question.place]
            self.stopped_by = question
        except RunError as error:
            self.stopped_by = error
        finally:
            close_view(t, 0)
        self.on_stop()
        raise Leave(self.stopped_by)

    def measure(self, name: Any, value: Any, seat: Any) -> None:
        self.chooser.measure(name, value, seat)

    def say(self, text: Any, seat: Any) -> None:
        if self._t.narrated:  # compiled code drops the call, so a run must not check it either
            self._tell(Said(self._table.turn, str(text), None if seat is None else self.chooser.seat_index(seat)))

    def _tell(self, event: Said | ChoiceQuestion) -> None:
        t = self._t
        if isinstance(event, ChoiceQuestion):  # the rule may change its lists before they are read
            event.options, event.facts = copy(event.options), {name: copy(fact) for name, fact in event.facts.items()}
        if t.narrated:
            self.told.append(Told(t.rule_event_count, t.rule_file, t.rule_step, event))
        self._on_event(event)
