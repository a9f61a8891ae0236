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
from bluffsim.sim.engine.rollout import CompiledCodeFailed, decisions_of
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
    seconds: Sequence[Estimate]  # for a turn of each: the median round, the fastest and the slowest
    decisions: Sequence[DecisionProfile]
    replayed_deal: int | None  # one that was timed, and in which the strategy's compiled code stopped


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
    deals = [_enough_deals(match, seed) for match in matches]
    seconds = [_seconds_a_turn(match, seed, each) for match, each in zip(matches, deals, strict=True)]
    return Profile(ruleset, bots, seconds, decisions, _replayed_deal(matches[0], seed, deals[0]))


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


def _timed(match: Match, seed: int, deals: range) -> tuple[float, int]:
    """Return the seconds and the turns that some games take."""
    started, rows = time.perf_counter(), match.play(seed, deals)
    return time.perf_counter() - started, max(int(rows.turns.sum()), 1)


def _enough_deals(match: Match, seed: int) -> range:
    games = 1
    while _timed(match, seed, range(games))[0] < _ROUND_SECONDS:
        games *= _GROWTH
    return range(games)


def _seconds_a_turn(match: Match, seed: int, deals: range) -> Estimate:
    rounds = [seconds / turns for seconds, turns in (_timed(match, seed, deals) for _ in range(ROUNDS))]
    return Estimate(median(rounds), min(rounds), max(rounds))


def _replayed_deal(match: Match, seed: int, deals: range) -> int | None:
    try:
        if not match.in_python:
            match.start(seed, deals).finish()
    except CompiledCodeFailed as failure:
        return failure.deal
    return None
