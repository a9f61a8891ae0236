"""The PettingZoo environment of a built-in game, whose `Encoding` turns views into numbers and actions into answers."""

from collections.abc import Sequence
from typing import Any

from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.pilot import pilot_signatures
from bluffsim.sim.engine.question import Question
from bluffsim.sim.envs.aec_env import Environment
from bluffsim.sim.envs.choice_encoding import PILOT_ASKS, ChoiceEncoding
from bluffsim.sim.envs.encoding import NO, YES, Encoding, Features
from bluffsim.sim.envs.snapshot import Snapshot


class BuiltInEnvironment(Environment):
    def _describe(self) -> tuple[list[str], Features, Features]:
        ruleset = self._match.ruleset
        kernels = GameKernels.of(ruleset.game)
        self._decisions = [decision.name for decision in kernels.decisions]
        self._encoding: Encoding = ruleset.game.module("encoding").ENCODING(ruleset)
        hidden = self._encoding.hidden(kernels.new_block(ruleset.rules), range(ruleset.rules.players))
        signatures = pilot_signatures(ruleset, PILOT_ASKS) if ruleset.rules.choices else {}
        self._choices = ChoiceEncoding(ruleset.rules.choices, signatures, len(self._encoding.actions))
        return (
            [*self._encoding.actions, *self._choices.actions],
            self._view_features(None, self._encoding.sample(), []),
            hidden,
        )

    def _deal(self) -> None:
        self._private = {seat: [0] * len(self._encoding.private_columns) for seat in self._seats.values()}
        self._last_views: dict[int, Any] = {}
        super()._deal()

    def _start_rollout(self) -> None:
        super()._start_rollout()
        self._start = Snapshot.start(self._rollout)

    def _needs_agent(self, step: Any) -> bool:
        t = self._rollout.block
        if isinstance(step, ChoiceQuestion):  # the rollout itself asks the bots
            return True
        if t.turns[0] == self._encoding.last_turn and not self._last_views:
            self._last_views = {seat: self._last_view(seat) for seat in self._seats.values()}
        if not isinstance(step, Question):
            return False
        if self._match.bots[step.seat]:
            step.answer(step.ask_bot())
            return False
        self._private[step.seat] = [getattr(t, name)[0] for name in self._encoding.private_columns]
        return True

    def _last_view(self, seat: int) -> Any:
        """Return an agent's view of the game as it stands, to show if the game is then cut off.

        The block's private columns belong to the last seat asked, so the agent's own values are swapped in.
        """
        columns = [getattr(self._rollout.block, name) for name in self._encoding.private_columns]
        held = [column[0] for column in columns]
        for column, own in zip(columns, self._private[seat], strict=True):
            column[0] = own
        view = self._rollout.view_decoder.view_of(seat, 0)
        for column, word in zip(columns, held, strict=True):
            column[0] = word
        return view

    def _legal_actions(self, question: Question | ChoiceQuestion) -> list[int]:
        if isinstance(question, ChoiceQuestion):
            return self._choices.legal(question, self._draft)
        if question.decision.returns is bool:
            return [NO, YES]
        return self._encoding.legal(question.decision.name, question.view, self._draft)

    def _features(self, question: Question | ChoiceQuestion) -> Features:
        if isinstance(question, ChoiceQuestion):
            return self._view_features(None, question.usual_view(), []) | self._choices.features(question, self._draft)
        return self._view_features(question.decision.name, question.view, self._draft)

    def _view_features(self, decision: str | None, view: Any, draft: Sequence[int]) -> Features:
        asked = [name == decision for name in self._decisions]
        return {"decision": (asked, 1), **self._encoding.features(view, draft), **self._choices.features(None, [])}

    def _features_when_cut_off(self, seat: int) -> Features:
        return self._view_features(None, self._last_views.pop(seat), [])

    def _hidden_features(self, seats: Sequence[int]) -> Features:
        return self._encoding.hidden(self._rollout.block, seats)

    def _try_answer(self, question: Question | ChoiceQuestion) -> bool:
        if isinstance(question, ChoiceQuestion):
            question.place = self._choices.place(question, self._draft)
            return question.place is not None
        decision, draft = question.decision, self._draft
        is_yes_or_no = decision.returns is bool
        answer = draft[0] == YES if is_yes_or_no else self._encoding.answer(decision.name, question.view, draft)
        if answer is not None:
            question.answer(answer)
        return answer is not None

    def _saved_game(self) -> tuple[Any, ...]:
        """At a rule's choice, return an earlier state of the game, and the answers that lead from there to it."""
        rollout, place = self._rollout, self._narration and self._narration.place()
        if rollout.rewinder and isinstance(self._question, ChoiceQuestion):
            with rollout.rewinder.rewound():
                return Snapshot.of(rollout, self._start), rollout.python.games, place, None, rollout.rewinder.answers
        return (
            Snapshot.of(rollout, self._start),
            rollout.python.games,
            place,
            self._question and self._question.seat,
            None,
        )

    def _resume(self, game: tuple[Any, ...]) -> None:
        snapshot, self._rollout.python.games, place, asked, answers = game
        snapshot.restore(self._rollout)
        self._question = None if asked is None else Question(self._rollout, asked)
        if self._narration:
            self._narration.go_to(place)
        self._steps = self._narration.steps(self._question) if self._narration else self._rollout.steps()
        if self._rollout.rewinder and answers is not None:
            self._rollout.rewinder.answers = answers
            self._question = next(self._steps)  # the lines before it have been told
