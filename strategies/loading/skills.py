"""What a game gives the learner, beside its engine's `survey`: the `LEARNER` of `strategies/GAME/_learner.py`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

When = Callable[[Any], bool]  # of a view
Test = Callable[[Any, Any], bool | None]  # of a view and the answer given; None where it does not apply


@dataclass(frozen=True)
class Skill:
    """Some decisions that share one network."""

    decisions: Mapping[str, Callable[..., Any]]  # each takes the view and a `Mind`
    words: Callable[[Any], int]  # rules -> the length of its rows
    leanings: Mapping[int, float] = field(default_factory=dict)  # actions that a beginner prefers, so that games end
    name: str = field(kw_only=True)  # these two are for a policy that is trained outside
    actions: Mapping[int, str] = field(kw_only=True)


@dataclass(frozen=True)
class Temper:
    """How a game is best learned. docs/learn.md explains each."""

    rounds: int  # in a full course, such as `learned` has
    rate: float  # at the start
    curiosity: tuple[float, float]  # at the start and at the end
    steadiness: float
    settling: float
    trust: float
    impatience: float = 0

    def against_a_table(self) -> "Temper":
        """A table that never changes needs no caution, and is best answered without mixing."""
        first, last = self.curiosity
        return replace(self, rate=0.005, curiosity=(first / 4, last / 10), steadiness=0.1, settling=0.3)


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
class Learner:
    version: int  # of its features and actions. Saved players need theirs, so a change takes a new one beside it
    skills: Sequence[Skill]
    temper: Temper
    habits: Sequence[Habit]
    practice: Callable[[Any], Mapping[str, object]] = lambda rules: {}  # settings that differ in practice
    options: Sequence[str] = ()  # a name for each that a step may have, if it may have several
