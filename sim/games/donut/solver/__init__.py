"""Solves Dog Hat Donut for two players. `book.py` has the idea, and docs/solve.md the method."""

from collections.abc import Callable
from functools import lru_cache, partial
from math import inf

from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.solver import BestResponse, NotExact, Solved
from bluffsim.sim.errors import Interrupted
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.solver import response
from bluffsim.sim.games.donut.solver.advice import advise
from bluffsim.sim.games.donut.solver.book import Book
from bluffsim.sim.games.donut.solver.duel import Duel, Situation
from bluffsim.sim.games.donut.solver.measure import as_tables
from bluffsim.sim.games.donut.solver.playout import Side, first_seat_wins, play_out
from bluffsim.sim.games.donut.solver.policy import Policy
from bluffsim.sim.games.donut.solver.policy_file import as_data
from bluffsim.sim.games.donut.solver.scope import duel_of, situations_of
from bluffsim.sim.games.donut.solver.search import FINE, GOOD, Found, improve
from bluffsim.sim.interrupts import uninterrupted

_QUICK_SITUATIONS, _QUICK_CELLS, _QUICK_WORK = 300, 1_000_000, 6e8  # the last is about four seconds of one core


def check(rules: DonutRules) -> None:
    situations_of(duel_of(rules))


def solve(
    rules: DonutRules, target: float | None, seconds: float, threads: int, report: Callable[[float], None]
) -> Solved:
    duel = duel_of(rules)
    situations = situations_of(duel)
    first, second, why = improve(situations, target, seconds, threads, report)
    solved = None
    try:
        with uninterrupted():
            solved = _summed_up(rules, duel, situations, first, second, why)
        if why == "interrupted":
            raise KeyboardInterrupt
    except KeyboardInterrupt:
        raise Interrupted("Interrupted.", solved) from None
    return solved


def quick_bounds(rules: DonutRules, marks: tuple[float, ...]) -> tuple[float, float]:
    return _quick_bounds(duel_of(rules), marks)


@lru_cache(maxsize=64)  # many variants are the same game for two
def _quick_bounds(duel: Duel, marks: tuple[float, ...]) -> tuple[float, float]:
    situations = situations_of(duel)
    if len(situations) > _QUICK_SITUATIONS or Book(situations, 0).cells > _QUICK_CELLS:
        raise NotExact("It takes minutes to solve.")

    def enough(low: float, high: float, work: int) -> bool:
        return work > _QUICK_WORK or (high - low <= 2 * GOOD and not any(low <= mark <= high for mark in marks))

    first, second, why = improve(situations, FINE, inf, 2, lambda exploitability: None, enough)
    if why == "interrupted":
        raise KeyboardInterrupt
    return _bounds(first, second)


def _bounds(first: Found, second: Found) -> tuple[float, float]:
    # Rounding alone can put these a millionth out of order.
    low, high = sorted(min(max(bound, 0.0), 1.0) for bound in (first.guarantee, 1 - second.guarantee))
    return low, high


def _summed_up(
    rules: DonutRules, duel: Duel, situations: list[Situation], first: Found, second: Found, why: str
) -> Solved:
    turns = play_out(*(Side(seat.policy.book, seat.policy.tables()) for seat in (first, second)))
    low, high = _bounds(first, second)
    return Solved(
        value=min(first_seat_wins(situations, turns), 1.0),
        low=low,
        high=high,
        out_of_time=why == "time",
        advice=advise(duel, rules.faces, situations, turns, turns),
        policy=partial(as_data, Policy(rules, duel, (first.policy, second.policy))),
        interrupted=why == "interrupted",
    )


def best_response(rules: DonutRules, bot: Bot, report: Callable[[float], None]) -> BestResponse:
    policy = bot.policy if isinstance(bot.policy, Policy) and not bot.barred else None
    duel = policy.duel if policy else duel_of(rules, merge=False)
    situations = situations_of(duel)
    if policy:
        first, second = (Side(seat.book, seat.tables()) for seat in policy.seats)
    else:
        first, second = as_tables(duel, situations, rules, bot, report)
    by_seat = response.best_response(*second), response.best_response(*first)
    turns = play_out(second, second), play_out(first, first)  # by the seat of the best response
    spoken = [turns[situation.speaker][at] for at, situation in enumerate(situations)]
    guessed = [turns[1 - situation.speaker][at] for at, situation in enumerate(situations)]
    return BestResponse(by_seat, advise(duel, rules.faces, situations, spoken, guessed))
