"""Describes what training needs from a game: its networks, hyperparameters and behaviour statistics.

Each game gives a `LearnerSpec` as the `LEARNER` of `strategies/GAME/trainable/learner.py`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

_EARLY_ROUNDS = 128

When = Callable[[Any], bool]  # takes a view
Test = Callable[[Any, Any], bool | None]  # takes a view and the answer given; returns None where it does not apply


@dataclass(frozen=True)
class PolicyHead:
    """A group of decisions that share one network."""

    decisions: Mapping[str, Callable[..., Any]]  # each takes the view and an `Actor`
    row_words: Callable[[Any], int]  # gives the length of a feature row under some rules
    initial_biases: Mapping[int, float] = field(default_factory=dict)  # by action, so that untrained games end
    name: str = field(kw_only=True)  # the name and the actions are shown to external policies
    actions: Mapping[int, str] = field(kw_only=True)


@dataclass(frozen=True)
class Hyperparams:
    """The hyperparameters of training for one game. docs/internals/training.md explains each."""

    rounds: int  # in a full training run, such as the one behind `learned`
    learning_rate: float  # at the start
    entropy_coef: tuple[float, float]  # at the start and at the end
    magnet_coef: float
    magnet_rate: float
    bootstrap_weight: float
    shaping_coef: float = 0
    early_magnet_rate: float = 0  # a quicker rate for the first rounds, so that brief training gets somewhere

    def magnet_rate_after(self, rounds: int) -> float:
        """Return the magnet's rate. After the early rounds, it falls in inverse proportion, down to `magnet_rate`."""
        return max(self.magnet_rate, self.early_magnet_rate * _EARLY_ROUNDS / max(rounds, _EARLY_ROUNDS))

    def for_best_response(self) -> "Hyperparams":
        """Return the values for training against fixed opponents, which needs less regularisation and less entropy."""
        first, last = self.entropy_coef
        return replace(self, learning_rate=0.005, entropy_coef=(first / 4, last / 10), magnet_coef=0.1, magnet_rate=0.3)


@dataclass(frozen=True)
class Habit:
    """A behaviour statistic: something that a player may do, and the cases in which to count it."""

    wording: str  # the start of a sentence, with a {} for "seldom" or "usually"; the words of a case follow
    decision: str
    cases: Mapping[str, Test]  # keyed by their wording

    @property
    def name(self) -> str:
        return self.wording.replace(" {}", "")


def cases(does: Test, when: Mapping[str, When], only_if: When = lambda view: True) -> dict[str, Test]:
    """Return a test for each kind of view in `when`, which checks in such views whether the player `does` it."""

    def case(applies: When) -> Test:
        return lambda view, answer: does(view, answer) if only_if(view) and applies(view) else None

    return {words: case(applies) for words, applies in when.items()}


def kinds(does: Test, tests: Mapping[str, Test]) -> dict[str, Test]:
    """Return each of the `tests`, restricted to the answers in which the player `does` it."""

    def kind(test: Test) -> Test:
        return lambda view, answer: test(view, answer) if does(view, answer) else None

    return {words: kind(test) for words, test in tests.items()}


def _write_nothing(view: Any, actor: Any) -> None:
    """A game file has no view beside its facts."""


@dataclass(frozen=True)
class LearnerSpec:
    """Everything that training needs to know about one game."""

    version: int  # of its features and actions. Saved players need theirs, so a change takes a new one beside it
    heads: Sequence[PolicyHead]
    hyperparams: Hyperparams
    habits: Sequence[Habit]
    training_settings: Callable[[Any], Mapping[str, object]] = lambda rules: {}  # those that differ in training
    options: Sequence[str] = ()  # the names of a step's options, if it may have several
    write_view: Callable[[Any, Any], None] = _write_nothing  # at a rule's choice; it takes the view and an `Actor`
    view_words: Callable[[Any], int] = lambda rules: 0  # the length of what that writes, under some rules
