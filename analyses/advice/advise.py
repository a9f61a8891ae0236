"""Works out the advice on a position: how often the adviser takes each option, and how often the claim is a lie."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from bluffsim.analyses.advice.adviser import Adviser
from bluffsim.analyses.advice.like_positions import LieRate, LikePositions, flag_in_question
from bluffsim.analyses.stats.intervals import Estimate, clustered_share, wilson
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import InputError
from bluffsim.sim.interactive.chances import Chances
from bluffsim.sim.interactive.positions import Position, Unknown
from bluffsim.strategies.loading.loader import load

TRIES = 2000  # at one view, if its chances cannot be found exactly
_VIEWS, _TRIES_AT_EACH = 200, 20  # for a position that was typed
_PARTS = 1000  # into which a chance is cut, to count it as trials


class Option(NamedTuple):
    answer: Any
    name: str
    chance: Estimate


class Spread(NamedTuple):
    """An unknown's median, and its least and greatest value, among the positions that were drawn."""

    unknown: Unknown
    median: int
    least: int
    most: int


@dataclass(frozen=True)
class PositionAdvice:
    position: Position
    adviser: Adviser
    options: list[Option]  # the likeliest first
    lying: Estimate | None  # how often the adviser's own claim is a lie, if it is to make one
    tries: int  # at each view; 0 if the chances there are exact
    lie_rate: LieRate | None = None
    views: int = 0  # how many were drawn from real games; 0 if the view was given
    among: Sequence[Bot] = ()  # the players of the games that those, or the like positions, came from
    spreads: list[Spread] = field(default_factory=list)


def advise_on_typed(
    position: Position, adviser: Adviser, among: Bot, seed: int, on_compile: Callable[[str], None]
) -> PositionAdvice:
    """Return the mean of the adviser's chances over the closest positions of real games, each made to agree.

    Good players never come to some legal positions, such as being the third to let a last play go. Random ones do.
    """
    rules, rng = position.ruleset, np.random.default_rng(seed)
    if not (like := LikePositions(position, table_of(among, rules), seed, on_compile)):
        like = LikePositions(position, table_of(among := load("random", rules), rules), seed, on_compile)
    if not like:
        raise InputError(
            f"Nothing like this came up in real games, even in {like.games:,} among random players, so it may be "
            f"impossible. Check it, or leave out some details. It was read as: {position.describe()}"
        )
    views = [replace(view, memory=np.zeros_like(view.memory)) for view in like.closest_views(_VIEWS, rng)]
    views = [position.fit(view, rng) for view in views]
    chances = [adviser.chances(position.decision, view, _TRIES_AT_EACH, rng) for view in views]
    values = [(unknown, sorted(map(unknown.read, views))) for unknown in position.unknowns()]
    return replace(
        _advice(position, adviser, chances, is_drawn=True),
        lie_rate=like.lie_rate() if _is_in_doubt(position) else None,
        views=len(views),
        among=[among],
        spreads=[Spread(unknown, seen[len(seen) // 2], seen[0], seen[-1]) for unknown, seen in values],
    )


def advise_on_view(
    adviser: Adviser, decision: str, view: Any, match: Match | None, seed: int, on_compile: Callable[[str], None]
) -> PositionAdvice:
    """Return the adviser's chances at a whole view. Given a match, add how often the claim is a lie in its games."""
    position = seen_in(adviser, decision, view)
    chances = adviser.chances(decision, view, TRIES, np.random.default_rng(seed))
    advice = _advice(position, adviser, [chances], is_drawn=False)
    if not (match and _is_in_doubt(position)):
        return advice
    among = list({bot.label: bot for bot in match.bots if bot}.values())
    return replace(advice, lie_rate=LikePositions(position, match, seed, on_compile).lie_rate(), among=among)


def table_of(bot: Bot, rules: Ruleset) -> Match:
    return Match(rules, [bot] * rules.rules.players)


def seen_in(adviser: Adviser, decision: str, view: Any) -> Position:
    kind: type[Position] = adviser.ruleset.game.module("interactive.positions").POSITION
    return kind.seen_in(adviser.ruleset, decision, view)


def _is_in_doubt(position: Position) -> bool:
    return flag_in_question(position) is not None and position.certainty() is None


def _advice(position: Position, adviser: Adviser, chances: Sequence[Chances], is_drawn: bool) -> PositionAdvice:
    answers = list(dict.fromkeys([*position.answers(), *(answer for each in chances for answer in each.by_answer)]))
    lies = [answer for answer in answers if position.lies(answer)]
    lying = None if position.lies(answers[0]) is None else _estimate(chances, lies, is_drawn)
    options = ranked(
        [Option(answer, position.name(answer), _estimate(chances, [answer], is_drawn)) for answer in answers]
    )
    return PositionAdvice(position, adviser, options, lying, max(each.tries for each in chances))


def ranked(options: Sequence[Option]) -> list[Option]:
    return sorted(options, key=lambda option: -option.chance.value)


def chance_of(chances: Chances, answers: Sequence[Any]) -> Estimate:
    """Return the chance of any of these answers at one view. If it is exact, so are the ends of its interval."""
    chance = min(sum(chances.by_answer.get(answer, 0.0) for answer in answers), 1.0)
    return wilson(round(chance * chances.tries), chances.tries) if chances.tries else Estimate(chance, chance, chance)


def _estimate(chances: Sequence[Chances], answers: Sequence[Any], is_drawn: bool) -> Estimate:
    at_each = [chance_of(each, answers) for each in chances]
    values = np.array([estimate.value for estimate in at_each])
    if not is_drawn or (np.ptp(values) < 1e-9 and not any(each.tries for each in chances)):
        return at_each[0]
    interval = clustered_share(np.rint(values * _PARTS).astype(np.int64), np.full(len(values), _PARTS))
    assert interval is not None
    mean = float(values.mean())
    return Estimate(mean, min(interval.low, mean), max(interval.high, mean))
