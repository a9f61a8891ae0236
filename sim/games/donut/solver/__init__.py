"""Solves Dog Hat Donut for two players, through the interface in `sim/engine/solver_protocol.py`.

Start with `cfr/infosets.py` for the idea, and then `search.py`. docs/internals/solver.md describes the method.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from math import inf

from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.solver_protocol import BestResponse, NotSolvableError, Solved
from bluffsim.sim.errors import Interrupted
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.solver.advice import advise
from bluffsim.sim.games.donut.solver.cfr import response
from bluffsim.sim.games.donut.solver.cfr.infosets import Infosets
from bluffsim.sim.games.donut.solver.cfr.public_states import PublicState, TwoPlayerGame
from bluffsim.sim.games.donut.solver.expected_value import SeatTables, first_seat_wins, play_out
from bluffsim.sim.games.donut.solver.policy import SolvedPolicy
from bluffsim.sim.games.donut.solver.policy_file import as_data
from bluffsim.sim.games.donut.solver.scope import public_states_of, two_player_game
from bluffsim.sim.games.donut.solver.search import FINE, GOOD, SeatSolution, improve
from bluffsim.sim.games.donut.solver.tabulate import as_tables
from bluffsim.sim.util.interrupts import uninterrupted

_QUICK_STATES, _QUICK_CELLS, _QUICK_WORK = 300, 1_000_000, 6e8  # the last is about four seconds of one core


def check(rules: DonutRules) -> None:
    """Raise NotSolvableError if these rules cannot be solved."""
    public_states_of(two_player_game(rules))


def solve(
    rules: DonutRules, target: float | None, seconds: float, threads: int, report: Callable[[float], None]
) -> Solved:
    """Search for an equilibrium until its exploitability reaches `target` or `seconds` have passed.

    `report` is called with the exploitability so far. On Ctrl-C, raise Interrupted with the best solution found.
    """
    two_player = two_player_game(rules)
    states = public_states_of(two_player)
    first, second, stop_reason = improve(states, target, seconds, threads, report)
    solved = None
    try:
        with uninterrupted():
            solved = _summarise(rules, two_player, states, first, second, stop_reason)
        if stop_reason == "interrupted":
            raise KeyboardInterrupt
    except KeyboardInterrupt:
        raise Interrupted("Interrupted.", solved) from None
    return solved


def is_quick(rules: DonutRules) -> bool:
    return _is_small(public_states_of(two_player_game(rules)))


def _is_small(states: list[PublicState]) -> bool:
    return len(states) <= _QUICK_STATES and Infosets(states, 0).cells <= _QUICK_CELLS


def quick_bounds(rules: DonutRules, marks: tuple[float, ...]) -> tuple[float, float]:
    """Return bounds on seat 1's chance of winning, from a few seconds' search at most.

    The search stops early once the bounds are close and none of `marks` lies between them.
    """
    return _quick_bounds(two_player_game(rules), marks)


@lru_cache(maxsize=64)  # many variants are the same game for two
def _quick_bounds(two_player: TwoPlayerGame, marks: tuple[float, ...]) -> tuple[float, float]:
    states = public_states_of(two_player)
    if not _is_small(states):
        raise NotSolvableError("It takes minutes to solve.")

    def enough(low: float, high: float, work: int) -> bool:
        return work > _QUICK_WORK or (high - low <= 2 * GOOD and not any(low <= mark <= high for mark in marks))

    first, second, stop_reason = improve(states, FINE, inf, 2, lambda exploitability: None, enough)
    if stop_reason == "interrupted":
        raise KeyboardInterrupt
    return _bounds(first, second)


def _bounds(first: SeatSolution, second: SeatSolution) -> tuple[float, float]:
    # Rounding alone can put these a millionth out of order.
    low, high = sorted(min(max(bound, 0.0), 1.0) for bound in (first.guarantee, 1 - second.guarantee))
    return low, high


def _summarise(
    rules: DonutRules,
    two_player: TwoPlayerGame,
    states: list[PublicState],
    first: SeatSolution,
    second: SeatSolution,
    stop_reason: str,
) -> Solved:
    turns = play_out(*(SeatTables(seat.policy.infosets, seat.policy.tables()) for seat in (first, second)))
    low, high = _bounds(first, second)
    return Solved(
        value=min(first_seat_wins(states, turns), 1.0),
        low=low,
        high=high,
        out_of_time=stop_reason == "time",
        advice=advise(two_player, rules.faces, states, turns, turns),
        policy=partial(as_data, SolvedPolicy(rules, two_player, (first.policy, second.policy))),
        interrupted=stop_reason == "interrupted",
    )


def best_response(rules: DonutRules, bot: Bot, report: Callable[[float], None]) -> BestResponse:
    """Return how much an exact best response wins against this bot from each seat, and how it plays."""
    policy = bot.policy if isinstance(bot.policy, SolvedPolicy) and not bot.barred else None
    two_player = policy.two_player if policy else two_player_game(rules, merge=False)
    states = public_states_of(two_player)
    if policy:
        first, second = (SeatTables(seat.infosets, seat.tables()) for seat in policy.seats)
    else:
        first, second = as_tables(two_player, states, rules, bot, report)
    by_seat = response.best_response(*second), response.best_response(*first)
    turns = play_out(second, second), play_out(first, first)  # by the seat of the best response
    spoken = [turns[state.speaker][index] for index, state in enumerate(states)]
    guessed = [turns[1 - state.speaker][index] for index, state in enumerate(states)]
    return BestResponse(by_seat, advise(two_player, rules.faces, states, spoken, guessed))
