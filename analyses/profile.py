"""The figures of `profile`: how long a strategy's turn takes, how each of its decisions runs, and what slows it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.compiler.diagnostics import Problem
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot, DecisionFn, chooses_evenly
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout import decisions_of
from bluffsim.sim.engine.strategy_loop import scalar_lines

VECTORISED, SCALAR, NETWORK, PYTHON = "vectorised", "one game at a time", "by a network", "as plain Python"
ROUNDS = 5
_ROUND_SECONDS, _GROWTH = 0.05, 4


class DecisionProfile(NamedTuple):
    decision: str
    owner: str  # the strategy that makes it, which may be a base
    runs: str
    problems: Sequence[Problem] = ()  # the lines that keep it from running in a faster way


@dataclass(frozen=True)
class Profile:
    ruleset: Ruleset
    bots: Sequence[Bot]  # the strategy, and then any to compare it with
    seconds: Sequence[Estimate]  # for a turn of each: the median of the rounds, the least and the most
    decisions: Sequence[DecisionProfile]


def profile(ruleset: Ruleset, bots: Sequence[Bot], seed: int, on_compile: Callable[[str], None]) -> Profile:
    """Time each bot in every seat, on one core, and examine the decisions of the first."""
    matches = [Match(ruleset, [bot] * ruleset.rules.players) for bot in bots]
    prepare(matches, on_compile, seed=seed)
    indexes = {} if ruleset.game.is_file else {name: index for index, name in decisions_of(ruleset)}
    fns = bots[0].choosing(ruleset.rules.choices).decision_fns
    decisions = [
        DecisionProfile(name, fns[name].owner, *_how_it_runs(ruleset, indexes.get(name), fns[name], on_compile))
        for name in ruleset.rules.decisions()
    ]
    return Profile(ruleset, bots, [_seconds_a_turn(match, seed) for match in matches], decisions)


def _how_it_runs(
    ruleset: Ruleset, index: int | None, fn: DecisionFn, on_compile: Callable[[str], None]
) -> tuple[str, Sequence[Problem]]:
    """`index` is the decision's among those of a built-in game, and None for a `table.ask`."""
    if fn.in_python and not chooses_evenly(fn):
        return PYTHON, fn.user.problems if fn.user else ()
    if fn.net is not None:
        return NETWORK, ()
    if index is None:
        return SCALAR, ()
    problems = scalar_lines(ruleset.game, index, fn, lambda: on_compile(fn.owner))
    return SCALAR if problems else VECTORISED, problems


def _seconds_a_turn(match: Match, seed: int) -> Estimate:
    def timed(games: int) -> tuple[float, int]:
        started, rows = time.perf_counter(), match.play(seed, range(games))
        return time.perf_counter() - started, max(int(rows.turns.sum()), 1)

    games = 1
    while timed(games)[0] < _ROUND_SECONDS:
        games *= _GROWTH
    rounds = [seconds / turns for seconds, turns in (timed(games) for _ in range(ROUNDS))]
    return Estimate(median(rounds), min(rounds), max(rounds))
