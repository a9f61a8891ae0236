"""Finds the positions of real games that are like a given one: how often their claims were lies, and their views."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.stats.intervals import Estimate, clustered_share
from bluffsim.sim.engine.batch.block import DECISIONS
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.decision_log import DecisionLog
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout_modes import StepMode
from bluffsim.sim.engine.views import view_encoder
from bluffsim.sim.interactive.positions import Position

MAX_DECISIONS, MAX_DECISIONS_IN_PYTHON = 1_500_000, 30_000  # that are looked through
_DECISIONS_AT_ONCE, _FIRST_GAMES = 50_000, 10
_PLENTY, _ENOUGH = 2000, 200  # like positions: at which to stop playing, and at which to stop widening
_MAX_STEPS = 3  # by which "like" is widened

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class LieRate:
    """How often the claim, or whatever else is in question, was false in like positions."""

    rate: Estimate | None  # None if there were none
    positions: int
    like: dict[str, str]  # what they have in common, by the label of a trait
    games: int


def flag_in_question(position: Position) -> str | None:
    """Return the name of the hidden flag, such as `lie`, that the decision turns on, if it has one."""
    kernels = GameKernels.of(position.ruleset.game)
    decision = next(decision for decision in kernels.decisions if decision.name == position.decision)
    return next((name for name in decision.hides if kernels.hidden_state[name][0] is bool), None)


class LikePositions:
    """Plays games, and keeps each decision that has the position's required traits."""

    def __init__(self, position: Position, match: Match, seed: int, on_compile: Callable[[str], None]) -> None:
        prepare([match], on_compile, seed=seed)
        self._position, self._match, self._seed = position, match, seed
        self._traits, self._flag = list(position.traits()), flag_in_question(position)
        log, batches = DecisionLog(match), list[Numbers]()
        is_slow = match.in_python or bool(match.ruleset.rules.choices)
        limit = MAX_DECISIONS_IN_PYTHON if is_slow else MAX_DECISIONS
        self.games = decisions = closest = 0
        while decisions < limit and closest < _PLENTY:
            wanted = min(_DECISIONS_AT_ONCE, limit - decisions)
            deals = range(
                self.games, self.games + (wanted * self.games // decisions + 1 if decisions else _FIRST_GAMES)
            )
            words, _ = log.record(match, seed, deals, partial(on_compile, match.ruleset.game.title))
            batches.append(self._kept(log, words, deals))
            self.games, decisions = deals.stop, decisions + max(len(words), len(deals))
            closest += int((self._steps_apart(batches[-1][4:]).max(axis=0) == 0).sum())
        rows = np.hstack(batches)
        (self._deals, self._turns, self._seats, self._flags), self._values = rows[:4], rows[4:]

    def __len__(self) -> int:
        return len(self._deals)

    def _kept(self, log: DecisionLog, words: Numbers, deals: range) -> Numbers:
        """Return a column for each decision to keep: its deal, turn, seat and hidden flag, and then its traits."""
        index = [decision.name for decision in log.kernels.decisions].index(self._position.decision)
        words = words[words[:, view_encoder.ASKED] % DECISIONS == index]
        columns = {field.name: words[:, field.words.stop - 1] for field in (*log.true, *log.seen)}
        keep, values = np.ones(len(words), bool), [trait.read(columns) for trait in self._traits]
        for trait, value in zip(self._traits, values, strict=True):
            keep &= (value == trait.value) | (not trait.is_required)
        places = words[:, view_encoder.GAME] + deals.start, columns["turn"], words[:, view_encoder.ASKED] // DECISIONS
        flags = columns[self._flag] if self._flag else np.zeros(len(words), np.int64)
        return np.array([*places, flags, *values], np.int64)[:, keep]

    def _steps_apart(self, values: Numbers) -> NDArray[np.float64]:
        """Return, by trait and decision, how far "like" must be widened. A trait that cannot be counts as very far."""
        wanted, steps = np.array([[trait.value, trait.step] for trait in self._traits]).T[..., None]
        apart = np.abs(values - wanted)
        return np.asarray(np.where(steps > 0, apart / np.maximum(steps, 1), (apart > 0) * 10.0 * _MAX_STEPS))

    def lie_rate(self) -> LieRate:
        """Return the rate among the closest positions. "Like" is widened until there are enough of them."""
        apart = self._steps_apart(self._values).max(axis=0)
        steps = next((steps for steps in range(_MAX_STEPS) if (apart <= steps).sum() >= _ENOUGH), _MAX_STEPS)
        is_like, like = apart <= steps, {}
        for trait, values in zip(self._traits, self._values[:, is_like], strict=True):
            low, high = (values.min(), values.max()) if len(values) else (trait.value, trait.value)
            if trait.label:
                like[trait.label] = trait.text or (f"{low} to {high}" if low < high else str(int(low)))
        game = np.unique(self._deals[is_like], return_inverse=True)[1]
        rate = clustered_share(np.bincount(game, self._flags[is_like]).astype(np.int64), np.bincount(game))
        return LieRate(rate, int(is_like.sum()), like, self.games)

    def closest_views(self, count: int, rng: np.random.Generator) -> list[Any]:
        """Return the views of the closest positions, by playing their games again. Ties are drawn at random."""
        shuffled = rng.permutation(len(self))
        apart = self._steps_apart(self._values).sum(axis=0)[shuffled]
        return [self._view(row) for row in shuffled[np.argsort(apart, kind="stable")[:count]]]

    def _view(self, row: int) -> Any:
        deal, turn, seat = (int(column[row]) for column in (self._deals, self._turns, self._seats))
        bot, decision = self._match.bots[seat], self._position.decision
        assert bot is not None
        rollout = self._match.start(self._seed, range(deal, deal + 1), StepMode([bot.decision_fns[decision]], False))
        for question in rollout.steps():
            assert isinstance(question, Question)
            if (question.seat, question.decision.name) == (seat, decision) and question.view.turn == turn:
                return question.view
            question.answer(question.ask_bot())
        raise AssertionError("a game went otherwise when it was played again")
