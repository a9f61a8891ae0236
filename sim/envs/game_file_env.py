"""The PettingZoo environment of a game file, in which an agent sees the facts of each choice and picks an option."""

from collections.abc import Sequence
from typing import Any

from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.pilot import pilot_signatures
from bluffsim.sim.envs.aec_env import Environment
from bluffsim.sim.envs.choice_encoding import PILOT_ASKS, ChoiceEncoding
from bluffsim.sim.envs.encoding import Features, one_hot
from bluffsim.sim.errors import InputError


class GameFileEnvironment(Environment):
    def _describe(self) -> tuple[list[str], Features, Features]:
        ruleset = self._match.ruleset
        if not ruleset.rules.choices:
            raise InputError(f"{ruleset.game.title} never calls table.ask, so an agent would have nothing to do.")
        signatures = pilot_signatures(ruleset, PILOT_ASKS)
        self._encoding = ChoiceEncoding(ruleset.rules.choices, signatures)
        return list(self._encoding.actions), self._seat_features(0, None, []), {}

    def _needs_agent(self, step: Any) -> bool:
        """Return whether the step is a question, since the rollout itself asks the bots."""
        return isinstance(step, ChoiceQuestion)

    def _legal_actions(self, question: ChoiceQuestion) -> list[int]:
        return self._encoding.legal(question, self._draft)

    def _features(self, question: ChoiceQuestion) -> Features:
        return self._seat_features(question.seat, question, self._draft)

    def _seat_features(self, seat: int, question: ChoiceQuestion | None, draft: Sequence[int]) -> Features:
        return {"seat": (one_hot(seat, len(self._match.bots)), 1), **self._encoding.features(question, draft)}

    def _features_when_cut_off(self, seat: int) -> Features:
        return self._seat_features(seat, None, [])

    def _hidden_features(self, seats: Sequence[int]) -> Features:
        """Return nothing: the game's state is in its function's variables, which cannot be read."""
        return {}

    def _try_answer(self, question: ChoiceQuestion) -> bool:
        question.place = self._encoding.place(question, self._draft)
        return question.place is not None

    def _saved_game(self) -> tuple[Any, ...]:
        """Return the choices so far, and what the bots remember. With the seed, they are the whole game."""
        rollout: Any = self._rollout
        return (rollout.answers, rollout.memories, rollout.python.games) if self._question else ()

    def _resume(self, game: tuple[Any, ...]) -> None:
        rollout: Any = self._rollout
        self._steps = (self._narration or rollout).steps()
        if game:
            rollout.answers, rollout.memories[:], rollout.python.games = game
            self._question = next(filter(self._needs_agent, self._steps))  # the lines before it have been told
