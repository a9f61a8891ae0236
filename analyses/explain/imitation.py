"""Scores rules by how well they predict a strategy's decisions, and proposes changes to them.

The fit is the Brier score, which is best when a mixed rule has the strategy's own chances. Merely counting the
decisions that agree would always prefer a rule that never varies.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.explain.watch import Observation
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.core.game import Game
from bluffsim.strategies.crib.rules import (
    ALWAYS,
    AT_LEAST,
    AT_MOST,
    CHANCES,
    EXACTLY,
    MAX_CONDITIONS,
    Condition,
    Count,
    Flag,
    Rule,
    Rules,
    Vocabulary,
)
from bluffsim.strategies.crib.source import evaluator_of

Floats = NDArray[np.float32]

CLAUSE_COST = 0.0012  # what a condition or a chance must earn, in the Brier score for each decision
_MOST_LIMITS, _MOST_EXACT = 14, 8  # the values of a count that are tried as limits, and for "exactly"
_FEWEST_CASES = 4  # in which a rule must have applied
_LEAST_SUPPORT = 0.2  # of what a rule tells a player to do, the strategy must do at least this share
_COMPARE = {AT_MOST: np.less_equal, AT_LEAST: np.greater_equal, EXACTLY: np.equal}


class Edit(NamedTuple):
    """A change to one decision's rules: one is taken out, or put in, or both."""

    old: Rule | None
    new: Rule | None
    before: Rule | None = None  # where a new rule goes, if it takes no old one's place. None is the end

    def applied(self, rules: Rules) -> Rules:
        """Return the changed rules, or the same if they lack a rule that the edit names."""
        if (anchor := self.old or self.before) and anchor not in rules:
            return rules
        place = rules.index(anchor) if anchor else len(rules)
        return (*rules[:place], *filter(None, [self.new]), *rules[place + bool(self.old) :])


class Sample:
    """The observed cases of one decision, as arrays with a row for each."""

    def __init__(self, game: Game, vocabulary: Vocabulary, observations: Sequence[Observation]) -> None:
        self.vocabulary, evaluate = vocabulary, evaluator_of(game, vocabulary)
        cases = [(each, *evaluate(each.view)) for each in observations]
        cases = [
            case for case in cases if len({case[0].answer}.union(*case[2])) > 1 or not game.is_file
        ]  # a real choice
        self.size, moves = len(cases), len(vocabulary.moves)
        self._games = np.array([each.game for each, _, _ in cases], int)
        values = np.array([counts for _, counts, _ in cases], float).reshape(self.size, len(vocabulary.counts))
        self._possible = np.zeros((self.size, moves), np.float32)
        self._agrees = np.zeros((self.size, moves), np.float32)  # the chance that a move gives the strategy's answer
        self._alike = np.zeros((self.size, moves, moves), np.float32)  # the chance that two moves give the same answer
        for row, (each, _, answers) in enumerate(cases):
            chances = _chances(each.answer, answers)
            self._possible[row], self._agrees[row], self._alike[row] = (
                chances.any(1),
                chances[:, 0],
                chances @ chances.T,
            )
        self._holds = {
            condition: _COMPARE[condition.comparison](column, condition.limit).astype(np.float32)
            for count, column in zip(vocabulary.counts, values.T, strict=True)
            for condition in _conditions(count, column)
        }
        self._conditions = list(self._holds)
        self._matrix = np.array([*self._holds.values()], np.float32).reshape(len(self._holds), self.size)
        self._extra_costs = np.array([[(each.of.difficulty - 1) * CLAUSE_COST * self.size] for each in self._holds])
        self._chances = list(CHANCES) if vocabulary.chance else [ALWAYS]
        self._move_index = {move: index for index, move in enumerate(vocabulary.moves)}
        self._applies, self.fit = cache(self._where_applies), cache(self._fit)

    def _where_applies(self, rule: Rule) -> Floats:
        where = self._possible[:, self._move_index[rule.move]].copy()
        for condition in rule.conditions:
            where *= self._holds[condition]
        return where

    def _flow(self, rules: Rules) -> Iterator[tuple[Rule, Floats]]:
        """Yield each rule and then the last resort, with the chance in each case that it is reached and applies."""
        reach = np.ones(self.size, np.float32)
        for rule in (*rules, Rule((), self.vocabulary.moves[-1])):
            yield rule, (met := reach * self._applies(rule))
            reach = reach - met * np.float32(rule.chance)

    def _weights(self, rules: Rules) -> dict[int, Floats]:
        """Return, for each move that the rules use, its chance in each case."""
        weights: dict[int, Any] = {}
        for rule, met in self._flow(rules):
            move = self._move_index[rule.move]
            weights[move] = weights.get(move, 0) + met * np.float32(rule.chance)
        return weights

    def _fit(self, rules: Rules) -> float:
        """Return the Brier score summed over the cases, with higher as better, or -inf if they are not allowed."""
        if len({(rule.conditions, rule.move) for rule in rules}) < len(rules):  # one of them could say it all
            return -np.inf
        if not all(self._is_supported(rule, met) for rule, met in list(self._flow(rules))[:-1]):
            return -np.inf
        weights = self._weights(rules).items()
        agreement = sum(weight @ self._agrees[:, move] for move, weight in weights)
        pairs = ((a, b, x * y) for a, x in weights for b, y in weights if a <= b)
        return float(2 * agreement - sum((1 + (a < b)) * (both @ self._alike[:, a, b]) for a, b, both in pairs))

    def _is_supported(self, rule: Rule, met: Floats) -> bool:
        """Return whether the strategy was seen to follow a rule often enough, in the cases where that is `met`."""
        moves, cases = self.vocabulary.moves, met.sum()
        followed = met @ (self._agrees[:, self._move_index[rule.move]] > 0)
        if len(moves) == 2 and rule.move is moves[-1]:  # it is easier to follow rules that all say when to act
            return False
        if self.is_key(rule):  # among many moves, the case has a rule even if no one of them is common
            return len(moves) > 2 or bool(followed >= _LEAST_SUPPORT * cases)
        least = max(1 / len(moves), _LEAST_SUPPORT) * float(rule.chance)
        return bool(cases >= _FEWEST_CASES and followed >= least * cases)

    def agreement(self, rules: Rules) -> Estimate | None:
        """Return the share of the cases in which the rules make the very move that the strategy made."""
        same = sum(weight * self._agrees[:, move] for move, weight in self._weights(rules).items())
        whole = self._games >= 0
        return _share(self._games[whole], np.asarray(same)[whole], np.ones(whole.sum()))

    def support(self, rules: Rules) -> list[Estimate | None]:
        """Return how often the strategy makes each rule's move, of the cases in which that rule applies."""
        games = np.where(self._games < 0, -1 - np.arange(self.size), self._games)
        return [
            _share(games, met * (self._agrees[:, self._move_index[rule.move]] > 0), met)
            for rule, met in list(self._flow(rules))[:-1]
        ]

    def is_key(self, rule: Rule) -> bool:
        """Return whether this is the rule for the vocabulary's key case."""
        return rule.conditions == ((self.vocabulary.key_case, AT_LEAST, 1),)

    def key_rule(self) -> Rules:
        """Return the best rule for the key case, if there is such a case and the strategy acts in it."""
        rules = [(Rule((condition,), move),) for condition in self._conditions for move in self.vocabulary.moves]
        return max(
            (each for each in rules if self.is_key(each[0]) and self.fit(each) > -np.inf), key=self.fit, default=()
        )

    def changes(self, rules: Rules) -> Iterator[Edit]:
        """Yield the small changes to each rule, and its removal. The key case's rule can change only its move."""
        for place, rule in enumerate(rules):
            yield from (Edit(rule, replace(rule, move=move)) for move in self.vocabulary.moves if move is not rule.move)
            if place == 0 and self.is_key(rule):
                continue
            yield Edit(rule, None)
            at = self._chances.index(rule.chance)
            near = {*self._chances[max(at - 1, 0) : at + 2], ALWAYS} - {rule.chance}
            yield from (Edit(rule, replace(rule, chance=chance)) for chance in sorted(near))
            for condition in rule.conditions:
                rest = [other for other in rule.conditions if other != condition]
                alike = [other for other in self._conditions if other[:2] == condition[:2]]
                at = alike.index(condition)
                for others in [[], *([other] for other in alike[max(at - 2, 0) : at + 3] if other != condition)]:
                    yield Edit(rule, self._rule([*rest, *others], rule.move, rule.chance))

    def additions(self, rules: Rules, rng: np.random.Generator | None = None) -> Iterator[Edit]:
        """Yield the new rules that fit best, for each move in each place, and the best new condition for each rule.

        With `rng`, each begins from a condition that is drawn at random, so that every call has others.
        """
        first = int(bool(rules) and self.is_key(rules[0]))
        moves = np.arange(len(self.vocabulary.moves))
        for place in range(first, len(rules) + 1) if self._conditions else ():
            gain, curve = self._gain_terms(rules, place)
            before = rules[place] if place < len(rules) else None
            for rule in self._grown(gain, curve, moves, [[] for _ in moves], rng):
                yield Edit(None, rule, before)
            if before:
                gain, curve = self._gain_terms(Edit(before, None).applied(rules), place)
                start = [list(before.conditions)]
                for rule in self._grown(gain, curve, moves[[self._move_index[before.move]]], start, rng):
                    yield Edit(before, rule)

    def _gain_terms(self, rules: Rules, place: int) -> tuple[Floats, Floats]:
        """Return a and b for each case and move: a rule at `place` that applies with chance q gains a·q − b·q²."""
        reach = np.ones(self.size, np.float32)
        for rule in rules[:place]:
            reach = reach * (1 - self._applies(rule) * np.float32(rule.chance))
        error = self._agrees - sum(self._alike[:, move] * w[:, None] for move, w in self._weights(rules).items())
        later = self._weights(rules[place:]).items()
        alike_later: Any = sum(self._alike[:, move] * weight[:, None] for move, weight in later)
        later_error, later_alike = (
            np.asarray(sum(weight * table[:, move] for move, weight in later))[:, None]
            for table in (error, alike_later)
        )
        met, own = reach[:, None] * self._possible, np.diagonal(self._alike, axis1=1, axis2=2)
        return 2 * met * (error - later_error), met**2 * (own - 2 * alike_later + later_alike)

    def _grown(
        self, gain: Floats, curve: Floats, moves: Any, chosen: list[list[Condition]], rng: np.random.Generator | None
    ) -> Iterator[Rule]:
        """Yield a rule for each move with the conditions chosen so far, and again after each further one is added."""
        gain, curve = gain[:, moves], curve[:, moves]
        for column, conditions in enumerate(chosen):
            for condition in conditions:
                gain[:, column] *= self._holds[condition]
                curve[:, column] *= self._holds[condition]
        for size in range(len(chosen[0]), MAX_CONDITIONS + 1):
            for move, conditions, a, b in zip(moves, chosen, gain.sum(0), curve.sum(0), strict=True):
                if a > 0 and b > 0:
                    chance = min(self._chances, key=lambda chance: abs(chance - float(a / (2 * b))))
                    yield self._rule(conditions, self.vocabulary.moves[move], chance)
            if size == MAX_CONDITIONS:
                return
            a, b = self._matrix @ gain, np.maximum(self._matrix @ curve, 1e-3)
            best = np.clip(a / (2 * b), 0, 1)
            scores = np.maximum(best * a - best**2 * b - self._extra_costs, 0)
            if rng:
                scores, rng = (scores + 1e-3) * rng.exponential(size=scores.shape) ** 3, None
            for column, conditions in enumerate(chosen):
                used = {condition.of for condition in conditions}
                ranked = (self._conditions[index] for index in np.argsort(-scores[:, column], kind="stable"))
                if added := next((each for each in ranked if each.of not in used), None):
                    conditions.append(added)
                    gain[:, column] *= self._holds[added]
                    curve[:, column] *= self._holds[added]

    def _rule(self, conditions: Sequence[Condition], move: Any, chance: Fraction) -> Rule:
        return Rule(tuple(sorted(conditions, key=self._conditions.index)), move, chance)


def _chances(answer: Any, answers: Sequence[Sequence[Any]]) -> Floats:
    """Return each move's chance of giving each distinct answer. The first column is the strategy's own answer."""
    columns = {answer: 0}
    cells = [
        (move, columns.setdefault(it, len(columns)), 1 / len(own)) for move, own in enumerate(answers) for it in own
    ]
    chances = np.zeros((len(answers), len(columns)), np.float32)
    for move, column, chance in cells:
        chances[move, column] += chance
    return chances


def _conditions(count: Count, column: NDArray[np.float64]) -> Iterator[Condition]:
    """Yield the conditions on a count that tell some of its cases from others. Their limits are round numbers."""
    column = column[~np.isnan(column)]
    values = np.unique(column)
    if len(values) < 2:
        return
    if isinstance(count, Flag):
        yield Condition(count, AT_LEAST, 1)
        yield from [Condition(count, AT_MOST, 0)] if count.opposite else []
        return
    (low, high), limits = count.span, values
    if len(values) > _MOST_LIMITS and not count.labels:
        spread = np.quantile(column, np.linspace(0, 1, _MOST_LIMITS), method="nearest")
        limits = np.array([*values[values >= low][:4], *spread])
    limits = limits[(low <= limits) & (limits <= high)]
    for comparison in count.comparisons:
        for limit in sorted({limit if count.labels else float(f"{limit:.2g}") for limit in limits.tolist()}):
            is_inner = values[0] < limit < values[-1] and len(values) <= _MOST_EXACT
            if (comparison != EXACTLY or count.labels or is_inner) and np.ptp(1 * _COMPARE[comparison](column, limit)):
                yield Condition(count, comparison, limit)


def _share(games: NDArray[Any], part: NDArray[Any], whole: NDArray[Any]) -> Estimate | None:
    """Return a share of cases, with an interval that allows for cases from one game being alike."""
    cluster = np.unique(games, return_inverse=True)[1]
    x, y = (np.bincount(cluster, weights) for weights in (np.minimum(part, whole), whole))
    return intervals.clustered_share(x, y)
