"""Describes what training needs from a game: its networks and hyperparameters.

Each game gives a `LearnerSpec` as the `LEARNER` of `strategies/GAME/trainable/learner.py`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

_EARLY_ROUNDS = 128


@dataclass(frozen=True)
class PolicyHead:
    """A group of decisions that share one network."""

    decisions: Mapping[str, Callable[..., Any]]  # each takes the view and an `Actor`
    parts: Callable[[Any], dict[str, int]]  # gives the named parts of a row under some rules, with their words
    initial_biases: Mapping[int, float] = field(default_factory=dict)  # by action, so that untrained games end
    hidden: tuple[int, int] = field(default=(64, 32), kw_only=True)  # the units in each hidden layer
    name: str = field(kw_only=True)  # the name and the actions are shown to external policies
    actions: Mapping[int, str] = field(kw_only=True)
    # Parts that follow those, and that external policies do not see. A saved player may lack them.
    later_parts: Callable[[Any], dict[str, int]] = field(default=lambda rules: {}, kw_only=True)

    def row_parts(self, rules: Any) -> dict[str, int]:
        return self.parts(rules) | self.later_parts(rules)

    def feature_counts(self, rules: Any) -> list[int]:
        """Return the numbers of features that a saved network may read: without the later parts, and up to each."""
        ends = accumulate(self.later_parts(rules).values(), initial=sum(self.parts(rules).values()))
        return [8 * words for words in ends]


def opponent_parts(players: int, words: int) -> dict[str, int]:
    """Return a part for each opponent, clockwise. The names match up the nearest on each side at any size of table."""
    sides = [f"left {away}" if 2 * away <= players else f"right {players - away}" for away in range(1, players)]
    return dict.fromkeys(sides, words)


@dataclass(frozen=True)
class Hyperparams:
    """The hyperparameters of training for one game. docs/internals/training.md explains each."""

    rounds: int  # in the first stage of practice
    learning_rate: float  # at the start
    entropy_coef: tuple[float, float]  # at the start and at the end
    magnet_coef: float
    magnet_rate: float
    bootstrap_weight: float
    shaping_coef: float = 0
    late_shaping: float = 0.6  # the share of `shaping_coef` that applies late in a long game
    response_rate: float = 0.01  # the learning rate against fixed opponents
    min_keep_chance: float = 1  # of a step whose advantage is near zero
    caution: Mapping[int, float] = field(default_factory=dict)  # by head: it strengthens both regularisers
    early_magnet_rate: float = 0  # a quicker rate for the first rounds, so that brief training gets somewhere

    def magnet_rate_after(self, rounds: int) -> float:
        """Return the magnet's rate. After the early rounds, it falls in inverse proportion, down to `magnet_rate`."""
        return max(self.magnet_rate, self.early_magnet_rate * _EARLY_ROUNDS / max(rounds, _EARLY_ROUNDS))

    def for_best_response(self) -> "Hyperparams":
        """Return the values for training against fixed opponents, which needs less regularisation and less entropy.

        Late shaping is kept low, since it would stop a challenger from finding the wins that take a long game.
        """
        quick = replace(self, learning_rate=self.response_rate, magnet_coef=0.1, magnet_rate=0.3, caution={})
        return replace(quick, entropy_coef=(0.05, 0), late_shaping=0.05)


def _write_nothing(view: Any, actor: Any) -> None:
    """A game file has no view beside its facts."""


@dataclass(frozen=True)
class LearnerSpec:
    """Everything that training needs to know about one game."""

    version: int  # of its features and actions. Adding features at the end of a row needs no new one
    heads: Sequence[PolicyHead]
    hyperparams: Callable[[Any], Hyperparams]  # takes the rules
    training_settings: Callable[[Any], Mapping[str, object]] = lambda rules: {}  # those that differ in training
    options: Sequence[str] = ()  # the names of a step's options, if it may have several
    later_fields: frozenset[str] = frozenset()  # the fields of the view that only the heads' later parts read
    write_view: Callable[[Any, Any], None] = _write_nothing  # at a rule's choice; it takes the view and an `Actor`
    view_words: Callable[[Any], int] = lambda rules: 0  # the length of what that writes, under some rules
