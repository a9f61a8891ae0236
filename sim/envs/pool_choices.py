"""Lets the games of an `EnvPool` wait for their agents at rule files' choices.

A game that comes to its agent's choice is stopped without being saved, so the pool still has it as it was last
suspended. Once the agent has chosen, it plays on from there the same way, with the answers so far. `engine/rewind.py`
does the same for a single game.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.policy.external_policy import Ints, ObsBatch, lone_option
from bluffsim.sim.engine.rollout import Rollout
from bluffsim.sim.envs.python_seats import PythonSeats


@dataclass
class _Waiting:
    question: ChoiceQuestion
    entries: list[Any]  # the game's entry in each of the arrays, before it was played
    python_state: Any
    draft: list[int] = field(default_factory=list)  # the actions so far


class PoolChoices:
    def __init__(
        self,
        rollouts: Sequence[Rollout],
        agents: Sequence[int],
        batch: ObsBatch,
        python: PythonSeats,
        arrays: Sequence[NDArray[Any]],
    ) -> None:
        """`arrays` have an entry for each game, and hold all that a game changes before it is next saved."""
        self._rollouts, self._batch, self._python, self._arrays = rollouts, batch, python, arrays
        self.waiting: dict[int, _Waiting] = {}  # by game, as are the next two
        self._answers: dict[int, list[int]] = {}
        self._unused: dict[int, Iterator[int]] = {}
        for rollout, agent in zip(rollouts, agents, strict=True):
            rollout.session.answer = partial(self._answer, rollout, agent)

    def _answer(self, rollout: Rollout, agent: int, question: ChoiceQuestion) -> int | None:
        if question.seat != agent:
            with self._python.memory_in(rollout):
                return rollout.chooser.ask_bot(question)
        place = lone_option(question)
        if (
            place is None
            and (place := next(self._unused.get(self._batch.obs_buffer.first_row, iter(())), None)) is None
        ):
            question.usual_view()  # it can be read only now
        return place

    def before_playing(self, games: Ints) -> None:
        """Note the state of the games that are about to be played."""
        self._games, self._entries = games, [array[games] for array in self._arrays]
        states = self._python.games
        self._python_states = (
            {game: deepcopy(states[game]) for game in states.keys() & games.tolist()} if states else {}
        )
        self._unused = {game: iter(answers) for game, answers in self._answers.items()}
        for rollout in self._rollouts:
            rollout.session.stopped_by = None

    def hold(self, game: int, rollout: Rollout) -> bool:
        """If it is the agent's choice that has stopped a game, write its observation and return True."""
        if not isinstance(question := rollout.session.stopped_by, ChoiceQuestion):
            return False
        index, rollout.session.stopped_by = np.searchsorted(self._games, game), None
        self.waiting[game] = _Waiting(question, [each[index] for each in self._entries], self._python_states.get(game))
        self._batch.write_choice(game, question, [])
        return True

    def after_playing(self) -> None:
        """Forget the answers of the games that have since been saved."""
        self._answers = {game: answers for game, answers in self._answers.items() if game in self.waiting}

    def take(self, actions: Ints) -> None:
        """Take the action of each waiting game. One whose answer is then complete goes back, to be played again."""
        choices = self._batch.space_spec.choices
        assert choices is not None
        for game, waiting in list(self.waiting.items()):
            waiting.draft.append(int(actions[game]))
            if (place := choices.place(waiting.question, waiting.draft)) is None:
                self._batch.write_choice(game, waiting.question, waiting.draft)
                continue
            self._answers.setdefault(game, []).append(place)
            self._release(game)
            for array, entry in zip(self._arrays, waiting.entries, strict=True):
                array[game] = entry
            self._python.games.pop(game, None)
            self._python.games |= {game: waiting.python_state} if waiting.python_state else {}

    def forget(self, games: Ints) -> None:
        """Drop what is kept of some games, which are about to be dealt afresh."""
        for game in self.waiting.keys() & games.tolist() if self.waiting else ():
            self._release(game)
            self._answers.pop(game, None)

    def _release(self, game: int) -> None:
        del self.waiting[game]
        self._batch.choice_parts[game] = 0
