"""What a game that can be solved gives the layers above."""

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
    """A way of playing, summed up for a person."""

    tips: list[str]
    stages: list[AdviceRow]  # one for each stage of the game; every float is a chance
    choices: list[AdviceRow]  # `topic`, `when`, `choice` and `chance`; the chances of one topic and case add up to 1


@dataclass(frozen=True)
class Solved:
    value: float  # seat 1's chance of winning when the policy plays itself
    low: float  # seat 1's chance against a best response
    high: float  # the chance of a best response in seat 1
    out_of_time: bool
    advice: Advice
    policy: Callable[[], dict[str, Any]]  # as JSON, which `--strategy` can seat
    interrupted: bool = False  # the bounds hold all the same


@dataclass(frozen=True)
class BestResponse:
    by_seat: tuple[float, ...]  # its chance of winning from each seat
    advice: Advice


class Solver(Protocol):
    """A game's `solver` sub-package. Each function raises `NotSolvableError` where it does not apply."""

    def check(self, rules: BaseRules) -> None:
        """Quick, and compiles nothing."""

    def solve(
        self, rules: BaseRules, target: float | None, seconds: float, threads: int, report: Callable[[float], None]
    ) -> Solved:
        """Searches until the exploitability is down to `target`, and tells `report` each new one.

        Ctrl-C raises `Interrupted` with the best so far, once there is one.
        """

    def quick_bounds(self, rules: BaseRules, marks: tuple[float, ...]) -> tuple[float, float]:
        """On seat 1's chance under perfect play, narrowed for a few seconds until no mark lies between them."""

    def best_response(self, rules: BaseRules, bot: Bot, report: Callable[[float], None]) -> BestResponse:
        """Tells `report` the share of the work that is done."""
