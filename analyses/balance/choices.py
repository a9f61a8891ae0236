"""Counts the choices that a game file or a rule file gives: how many there are, and which options are taken.

Only plain Python sees an option's label, so `study.py` has a sample of each variant's games watched here.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.sim.engine.choices.question import ChoiceQuestion, label
from bluffsim.sim.engine.jobs.moments import Moments
from bluffsim.sim.engine.pilot import watch_choices
from bluffsim.sim.engine.rollout_modes import BatchMode

# A learned player keeps a small chance of every option. So one is unused if it is taken this many times less often
# than an even choice would take it.
UNUSED_RATIO = 20
_ASKS, _ASKS_OF_RULES = 40_000, 10_000  # a rule's choices come between many decisions of the game's own


class Decision(NamedTuple):
    """How often a seat has a choice, which is a decision with several options, and how many those are."""

    name: str | None  # None for all of them together
    times: int
    per_turn: Estimate | None
    options: Estimate | None


class Option(NamedTuple):
    decision: str
    label: str
    offered: int  # as one of several
    taken: int
    rate: Estimate
    even_rate: float  # what an even choice would give
    verdict: Literal["used", "unused", "undecided"]


@dataclass(frozen=True)
class Choices:
    case: Case  # whose players made them
    decisions: list[Decision]
    options: list[Option]

    @classmethod
    def of(cls, case: Case) -> "Choices":
        """Watch the first games of a case, in its first seating."""
        match, asks = case.schedule.matches[0], _ASKS if case.ruleset.game.is_file else _ASKS_OF_RULES
        deals = range(min(case.run.games, asks))
        rollout = match.user_code_uncompiled().start(case.seed, deals, BatchMode(is_trial=True))
        watched = watch_choices(rollout, asks)
        games = max(rollout.block.game[0], 1)  # the last may have been cut short
        turns = match.play(case.seed, deals[:games]).turns.tolist()
        seen = [(game, each) for game, each in watched if game < games and len(set(each.numbers)) > 1]
        names = [None, *case.ruleset.rules.choices]
        return cls(case, [_decision(name, seen, turns) for name in names], _options(seen, games))


def _moments(parts: Counter[int], wholes: Counter[int], games: int) -> Moments:
    """Return the moments of two counts, given each by game. Choices within a game are not independent."""
    pairs = np.array([(parts[game], whole) for game, whole in wholes.items()], np.int64).reshape(-1, 2)
    (first, product), (_, second) = (pairs.T @ pairs).tolist()
    return Moments(games, parts.total(), wholes.total(), first, product, second)


def _decision(name: str | None, seen: list[tuple[int, ChoiceQuestion]], turns: list[int]) -> Decision:
    times, options = Counter[int](), Counter[int]()
    for game, question in seen:
        if name in (None, question.name):
            times[game] += 1
            options[game] += len(set(question.numbers))
    may_be_flags = all(count <= turns[game] for game, count in times.items())
    per_turn = intervals.ratio(_moments(times, Counter(dict(enumerate(turns))), len(turns)), 1, may_be_flags)
    return Decision(name, times.total(), per_turn, intervals.ratio(_moments(options, times, len(turns))))


def _options(seen: list[tuple[int, ChoiceQuestion]], games: int) -> list[Option]:
    offered, taken = (defaultdict[tuple[str, int], Counter[int]](Counter) for _ in range(2))
    even, labels = defaultdict[tuple[str, int], float](float), {}
    for game, question in seen:
        assert question.place is not None
        distinct = dict(zip(question.numbers, question.options, strict=True))
        for number, option in distinct.items():
            offered[key := (question.name, number)][game] += 1
            even[key] += 1 / len(distinct)
            if key not in labels:
                labels[key] = label(option)
        taken[question.name, question.numbers[question.place]][game] += 1
    z, options = intervals.z_for(intervals.ALPHA / max(len(offered), 1)), []
    for key in sorted(offered):
        moments = _moments(taken[key], offered[key], games)
        rate, widened, even_rate = intervals.share(moments), intervals.share(moments, z), even[key] / moments.second
        assert rate and widened
        limit = even_rate / UNUSED_RATIO
        verdict: Literal["used", "unused", "undecided"] = (
            "unused" if widened.high < limit else "used" if widened.low >= limit else "undecided"
        )
        options.append(Option(key[0], labels[key], moments.second, moments.first, rate, even_rate, verdict))
    return options
