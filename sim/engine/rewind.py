"""Lets a rule's choice wait for a person or an agent. A `Rollout` has a `Rewinder` if such a seat may be asked.

A rule is called from the middle of machine code, which cannot pause. So the games are stopped at the question. Once it
is answered, they go back to where that call of the machine code began, and play the same way with the answers so far.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.event_log import LogHeader
from bluffsim.sim.engine.batch.words import mutable_word_indices, words_of
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.choices.rule_session import RuleSession
from bluffsim.sim.engine.question import RolloutLike


class _State:
    """A copy of all that a game changes in a block of one lane, and in some arrays beside it."""

    def __init__(self, t: Block, arrays: list[NDArray[Any]]) -> None:
        self._block, self._indices, self._arrays = words_of(t), mutable_word_indices(t)[0], arrays
        self._words, self._copies = self._block[self._indices], [array.copy() for array in arrays]

    def restore(self) -> None:
        self._block[self._indices] = self._words
        for array, copy in zip(self._arrays, self._copies, strict=True):
            array[...] = copy


class Rewinder:
    def __init__(
        self, rollout: RolloutLike, session: RuleSession, arrays: list[NDArray[Any]], logs: list[NDArray[Any]]
    ) -> None:
        """`arrays` and `logs` are those that the game writes to."""
        self._rollout, self._session = rollout, session
        headers = [log[0, : LogHeader.layout.itemsize] for log in logs]  # a log only grows
        self._arrays = [*arrays, *headers, np.asarray(rollout.block.changed_in)[0], session.chooser.measure_rows]
        self.answers: list[int] = []  # the place of each option that has been taken since the machine code was called
        self._unused: Iterator[int] = iter(())
        session.answer, session.on_stop = self._answer, self._save_question

    def drive(self, drive: Callable[[], int]) -> Generator[ChoiceQuestion, None, int]:
        """Return what `drive` does, but first yield each question that it meets. Set its `place` before going on.

        While a question is open, the block is as it was when the rule asked.
        """
        session, python = self._session, self._rollout.python
        self._start, told = _State(self._rollout.block, self._arrays), list(session.told)
        self._python_games = deepcopy(python.games)
        while True:
            self._unused = iter(self.answers)
            status = drive()
            if not isinstance(question := session.stopped_by, ChoiceQuestion) or session.chooser.buffer.failed:
                self.answers = []
                return status
            self._at_question.restore()
            yield question
            assert question.place is not None
            self.answers.append(question.place)
            self._start.restore()
            session.told, session.stopped_by, python.games = list(told), None, deepcopy(self._python_games)

    @contextmanager
    def rewound(self) -> Iterator[None]:
        """Go back for a moment, while a question is open. The game as it then is, with `answers`, leads to it again."""
        python = self._rollout.python
        self._start.restore()
        python.games = deepcopy(self._python_games)
        try:
            yield
        finally:
            self._at_question.restore()

    def _answer(self, question: ChoiceQuestion) -> int | None:
        if self._rollout.bots[question.seat]:
            return self._session.chooser.ask_bot(question)
        if (place := next(self._unused, None)) is None:
            question.usual_view()
        return place

    def _save_question(self) -> None:
        self._at_question = _State(self._rollout.block, self._arrays)
