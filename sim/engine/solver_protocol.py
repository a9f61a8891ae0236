"""Defines what a game's exact solver offers to the analyses. A solvable game's `solver` package implements it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from bluffsim.sim.core.settings import BaseRules
from bluffsim.sim.engine.bot import Bot

AdviceRow = dict[str, str | int | float]


class NotSolvableError(Exception):
    """No exact answer can be given for these rules or this strategy. The message is a sentence that says why."""


@dataclass(frozen=True)
class Advice:
    """A policy, summarised for a person."""

    tips: list[str]
    stages: list[AdviceRow]  # one for each stage of the game; every float is a probability
    choices: list[AdviceRow]  # `topic`, `when`, `choice` and `chance`; the chances of one topic and case add up to 1


@dataclass(frozen=True)
class Solved:
    """The solver's result: a policy, and bounds on seat 1's chance of winning under perfect play."""

    value: float  # seat 1's chance of winning when the policy plays itself
    low: float  # seat 1's chance against a best response
    high: float  # the chance of a best response in seat 1
    out_of_time: bool
    advice: Advice
    policy: Callable[[], dict[str, Any]]  # returns it as JSON data, which `--strategy` can load
    interrupted: bool = False  # the bounds are valid even if so


@dataclass(frozen=True)
class BestResponse:
    by_seat: tuple[float, ...]  # its chance of winning from each seat
    advice: Advice


class Solver(Protocol):
    """A game's `solver` sub-package. Each function raises `NotSolvableError` where it does not apply."""

    def check(self, rules: BaseRules) -> None:
        """Raise if these rules cannot be solved. This is quick, and compiles nothing."""

    def solve(
        self, rules: BaseRules, target: float | None, seconds: float, threads: int, report: Callable[[float], None]
    ) -> Solved:
        """Search until the exploitability falls to `target` or time runs out, calling `report` with each new value.

        Ctrl-C raises `Interrupted` with the best result so far, once there is one.
        """

    def is_quick(self, rules: BaseRules) -> bool:
        """Return whether solving these rules takes seconds, and not minutes."""

    def quick_bounds(self, rules: BaseRules, marks: tuple[float, ...]) -> tuple[float, float]:
        """Return bounds on seat 1's chance under perfect play.

        They are narrowed for a few seconds at most, until none of the `marks` lies between them.
        """

    def best_response(self, rules: BaseRules, bot: Bot, report: Callable[[float], None]) -> BestResponse:
        """Return the exact best response to a bot, calling `report` with the fraction of the work that is done."""
