"""Follows a person's game in `play`, to give hints and to review their choices afterwards.

It keeps only what the person's seat is shown, and draws on no random number of the game's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bluffsim.analyses.advice.advise import TRIES, Option, PositionAdvice, advise_on_view, chance_of, ranked, seen_in
from bluffsim.analyses.advice.adviser import Adviser, best_adviser, choice_adviser
from bluffsim.sim.engine.bot import chooses_evenly
from bluffsim.sim.engine.choices.question import ChoiceQuestion, label
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.question import Question
from bluffsim.sim.interactive.chances import Chances, ChoiceCopy
from bluffsim.sim.interactive.narration import Narration

_SEED = 0
_TRIES_IN_REVIEW = 100
_REVIEWED = 3
_LEAST_GAP = 0.1  # between the chances of the adviser's favourite and of the person's choice, to be worth a mention


class Difference(NamedTuple):
    """A choice of the person's, beside the one that the adviser makes most often."""

    turn: int
    situation: str
    adviser: Adviser
    chosen: Option
    favourite: Option
    lying: float | None  # how often the adviser tells any lie there, if the person told one

    @property
    def gap(self) -> float:
        return self.favourite.chance.value - self.chosen.chance.value


class Review(NamedTuple):
    choices: int  # how many there was an adviser for
    advisers: list[Adviser]
    differences: list[Difference]  # the largest first


@dataclass(frozen=True)
class _Asked:
    question: Question | ChoiceQuestion
    copy: ChoiceCopy | None


class Coach:
    def __init__(
        self,
        narration: Narration,
        named: Adviser | None,
        on_compile: Callable[[str], None],
        on_solving: Callable[[], None],
    ) -> None:
        """`named` is the adviser that the person asked for. Without one, the best is found when it is first needed."""
        self._narration, self._ruleset, self._named = narration, narration.match.ruleset, named
        self._on_compile, self._on_solving = on_compile, on_solving
        self._asked: list[_Asked] = []

    @cached_property
    def _adviser(self) -> Adviser:
        return self._named or best_adviser(self._ruleset, self._on_solving)

    @cached_property
    def _choice_adviser(self) -> Adviser | None:
        return self._named or choice_adviser(self._ruleset)

    def _adviser_on(self, question: Question | ChoiceQuestion) -> Adviser | None:
        if isinstance(question, Question):
            return self._adviser
        adviser = self._choice_adviser
        return None if not adviser or chooses_evenly(adviser.bot.decision_fns[question.name]) else adviser

    def note(self, question: Question | ChoiceQuestion) -> None:
        """Keep a question that is about to be put to the person. Its answer is read from it afterwards."""
        is_copied = isinstance(question, ChoiceQuestion) and self._adviser_on(question)
        copy = ChoiceCopy(self._ruleset, self._narration.rollout.block, question) if is_copied else None  # type: ignore[arg-type]
        self._asked.append(_Asked(question, copy))

    def hint(self) -> PositionAdvice | tuple[Adviser, list[Option]] | None:
        """Return the advice on the open question, or None if no player knows it. A file's choice has only options."""
        asked = self._asked[-1]
        if not (adviser := self._adviser_on(question := asked.question)):
            return None
        if isinstance(question, Question):
            return advise_on_view(adviser, question.decision.name, question.view, self._table, _SEED, self._on_compile)
        return adviser, self._options(asked, adviser, TRIES)

    @property
    def _table(self) -> Match:
        """The opponents' own game, with the one on the person's left in their seat too."""
        bots = self._narration.match.bots
        return Match(self._ruleset, [bot or bots[(seat + 1) % len(bots)] for seat, bot in enumerate(bots)])

    def _options(self, asked: _Asked, adviser: Adviser, tries: int) -> list[Option]:
        """Return the adviser's options, with any that the person took, the likeliest first."""
        question, rng = asked.question, np.random.default_rng(_SEED)
        chances: Chances
        if isinstance(question, Question):
            chances = adviser.chances(question.decision.name, question.view, tries, rng)
            position = seen_in(adviser, question.decision.name, question.view)
            names = {answer: position.name(answer) for answer in (*chances.by_answer, question.accepted_answer)}
        else:
            assert asked.copy is not None
            chances, pairs = (
                asked.copy.chances(adviser.bot, tries, rng),
                zip(question.numbers, question.options, strict=True),
            )
            names = {number: f"choose {label(option)}" for number, option in pairs}
        return ranked([Option(answer, name, chance_of(chances, [answer])) for answer, name in names.items()])

    def review(self) -> Review:
        """Return the choices at which the person's answer was least likely, beside the adviser's favourite."""
        covered = [(asked, adviser) for asked in self._asked if (adviser := self._adviser_on(asked.question))]
        rough = sorted(covered, key=lambda it: _importance(self._difference(it[0], it[1], _TRIES_IN_REVIEW)))
        # The largest of many rough gaps are partly luck, so those that are shown are measured again.
        largest = [self._difference(*pair, TRIES) for pair in rough[-_REVIEWED:]]
        differences = sorted((it for it in largest if it.gap >= _LEAST_GAP), key=_importance, reverse=True)
        return Review(len(covered), list({adviser.bot.label: adviser for _, adviser in covered}.values()), differences)

    def _difference(self, asked: _Asked, adviser: Adviser, tries: int) -> Difference:
        question, options = asked.question, self._options(asked, adviser, tries)
        answer: Any
        lying = None
        if isinstance(question, Question):
            turn, answer = question.view.turn, question.accepted_answer
            position = seen_in(adviser, question.decision.name, question.view)
            situation = position.describe()
            if position.lies(answer):
                lying = sum(option.chance.value for option in options if position.lies(option.answer))
        else:
            turn, answer = question.turn, question.numbers[question.place or 0]
            facts = f" ({'; '.join(question.fact_lines)})" if question.facts else ""
            situation = f"{question.name.replace('_', ' ').capitalize()}?{facts}"
        chosen = next(option for option in options if option.answer == answer)
        return Difference(turn, situation, adviser, chosen, options[0], lying)


def _importance(difference: Difference) -> tuple[float, float]:
    """Between equal gaps, telling the wrong lie matters less than lying where the adviser would not."""
    return round(difference.gap, 2), -(difference.lying or 0)
