"""What a game gives the learner, beside its engine's `survey`: the `LEARNER` of
`strategies/GAME/trainable/learner.py`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

When = Callable[[Any], bool]  # of a view
Test = Callable[[Any, Any], bool | None]  # of a view and the answer given; None where it does not apply


@dataclass(frozen=True)
class PolicyHead:
    """Some decisions that share one network."""

    decisions: Mapping[str, Callable[..., Any]]  # each takes the view and an `Actor`
    row_words: Callable[[Any], int]  # rules -> the length of its rows
    initial_biases: Mapping[int, float] = field(
        default_factory=dict
    )  # actions that a beginner prefers, so that games end
    name: str = field(kw_only=True)  # these two are for a policy that is trained outside
    actions: Mapping[int, str] = field(kw_only=True)


@dataclass(frozen=True)
class Hyperparams:
    """How a game is best learned. docs/internals/training.md explains each."""

    rounds: int  # in a full course, such as `learned` has
    learning_rate: float  # at the start
    entropy_coef: tuple[float, float]  # at the start and at the end
    magnet_coef: float
    magnet_rate: float
    bootstrap_weight: float
    shaping_coef: float = 0

    def for_best_response(self) -> "Hyperparams":
        """A table that never changes needs no caution, and is best answered without mixing."""
        first, last = self.entropy_coef
        return replace(self, learning_rate=0.005, entropy_coef=(first / 4, last / 10), magnet_coef=0.1, magnet_rate=0.3)


@dataclass(frozen=True)
class Habit:
    """Something that a player may do, and the cases to count it in."""

    wording: str  # the start of a sentence, with a {} for "seldom" or "usually"; the words of a case follow
    decision: str
    cases: Mapping[str, Test]  # by their words

    @property
    def name(self) -> str:
        return self.wording.replace(" {}", "")


def cases(does: Test, when: Mapping[str, When], only_if: When = lambda view: True) -> dict[str, Test]:
    """One deed, counted in each kind of view."""

    def case(applies: When) -> Test:
        return lambda view, answer: does(view, answer) if only_if(view) and applies(view) else None

    return {words: case(applies) for words, applies in when.items()}


def kinds(does: Test, tests: Mapping[str, Test]) -> dict[str, Test]:
    """Each kind of one deed, counted whenever that is done."""

    def kind(test: Test) -> Test:
        return lambda view, answer: test(view, answer) if does(view, answer) else None

    return {words: kind(test) for words, test in tests.items()}


@dataclass(frozen=True)
class LearnerSpec:
    version: int  # of its features and actions. Saved players need theirs, so a change takes a new one beside it
    heads: Sequence[PolicyHead]
    hyperparams: Hyperparams
    habits: Sequence[Habit]
    training_settings: Callable[[Any], Mapping[str, object]] = lambda rules: {}  # settings that differ in practice
    options: Sequence[str] = ()  # a name for each that a step may have, if it may have several
