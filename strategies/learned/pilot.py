"""Fits a `ChoiceLayout` to each choice of a game file or a rule file, from some trial games in plain Python."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.choices.network_entry import AMOUNT_STEPS
from bluffsim.sim.engine.choices.question import ChoiceQuestion, View
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.pilot import pilot_bot, watch_choices
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS
from bluffsim.sim.engine.policy.rollout_buffer import MAX_ROW_WORDS
from bluffsim.sim.engine.rollout_modes import BatchMode
from bluffsim.strategies.learned.choice_layout import ChoiceLayout, FactLayout
from bluffsim.strategies.learned.player import learner_of

_ASKS, _ASKS_OF_RULES = 6000, 1500
_CHANGE_CHANCE, _STRAY_CHANCE = 0.02, 0.05
_FAVOURITES = (None, None, None, 0, 1, -1)  # places among the options; None is an even choice
_FEW_VALUES = 16  # a fact with more than the most buckets gets this many
_HISTORY = 4  # a list whose length varies has its counts too, so it gets this many times fewer items


class _Detail(NamedTuple):
    buckets: int
    one_hots: int
    amounts: int


# The first that fits in a row is used. The last fits the largest number of facts.
_DETAILS = [
    _Detail(32, 12, 256),
    _Detail(32, 8, 64),
    _Detail(32, 4, 64),
    _Detail(16, 4, 256),
    _Detail(16, 0, 256),
    _Detail(16, 0, 64),
    _Detail(8, 0, 32),
    _Detail(4, 0, 12),
    _Detail(1, 0, 4),
    _Detail(1, 0, 1),
]

_fitted: dict[str, dict[str, ChoiceLayout]] = {}  # by the rules as JSON, which has their code's fingerprints


def fitted_layouts(ruleset: Ruleset) -> dict[str, ChoiceLayout]:
    """Return a layout for each of the rules' choices. The same rules always get the same ones."""
    rules = ruleset.rules
    if rules.choices and (key := rules.model_dump_json()) not in _fitted:
        random = Random(0)
        fns = {name: DecisionFn(Program(_explorer(random)), (), "", may_compile=False) for name in rules.choices}
        bot = Bot("", "", "", {**pilot_bot(ruleset).decision_fns, **fns})
        asks = _ASKS if ruleset.game.is_file else _ASKS_OF_RULES
        rollout = Match(ruleset.uncompiled(), [bot] * rules.players).start(0, range(asks), BatchMode(is_trial=True))
        seen, words = watch_choices(rollout, asks), MAX_ROW_WORDS - learner_of(ruleset.game).view_words(rules)
        _fitted[key] = {
            name: _fitted_layout([question for _, question in seen if question.name == name], rules.players, words)
            for name in rules.choices
        }
    return _fitted[key] if rules.choices else {}


def _explorer(random: Random) -> Callable[[View], Any]:
    """Return a strategy that keeps to a favourite option for a while, and so gets further than even choices do."""
    favourite = None

    def choose(view: View) -> Any:
        nonlocal favourite
        if random.random() < _CHANGE_CHANCE:
            favourite = _FAVOURITES[int(random.random() * len(_FAVOURITES))]
        if favourite is None or random.random() < _STRAY_CHANCE:
            return view.options[int(random.random() * len(view.options))]
        return view.options[favourite % len(view.options)]

    return choose


def _fitted_layout(questions: Sequence[ChoiceQuestion], players: int, words: int) -> ChoiceLayout:
    """Return the most detailed layout that fits in so many words.

    A decision that never came up gets no facts, and an action for each option from 0 to 31.
    """
    offered = np.unique([option for question in questions for option in question.numbers] or range(ACTIONS))
    edges = _edges(offered.astype(float), ACTIONS, ACTIONS)
    options = FactLayout(edges=edges, unit=1, is_counted=True, amounts=0, one_hots=0)
    names = questions[0].plain_facts if questions else {}
    facts = {name: _fact_layouts([question.plain_facts[name] for question in questions]) for name in sorted(names)}
    layouts = (
        ChoiceLayout(options=options, facts={name: by_detail[level] for name, by_detail in facts.items()})
        for level in range(len(_DETAILS))
    )
    return next(layout for layout in layouts if layout.row_words(players) <= words)


def _fact_layouts(values: Sequence[Any]) -> list[FactLayout]:
    """Return a fact's layout at each level of detail, given the values that it was seen to have."""
    lists = values if isinstance(values[0], list) else [[value] for value in values]
    numbers, lengths = np.array([item for items in lists for item in items] or [0], float), set(map(len, lists))
    span, is_whole = float(np.ptp(numbers)), bool(np.all(numbers % 1 == 0))
    unit, layouts = max(span / AMOUNT_STEPS, 1 if is_whole or not span else 1e-30), []
    share = 1 if len(lengths) == 1 else _HISTORY
    for detail in _DETAILS:
        edges, items = _edges(numbers, detail.buckets, min(detail.buckets, _FEW_VALUES)), max(*lengths, 1)
        one_hots = min(items, detail.one_hots // share if items > 1 else 1) if len(edges) > 2 else 0
        amounts = min(items, detail.amounts // share)
        layouts.append(
            FactLayout(edges=edges, unit=unit, is_counted=lengths != {1}, amounts=amounts, one_hots=one_hots)
        )
    return layouts


def _edges(numbers: np.ndarray, most: int, otherwise: int) -> tuple[float, ...]:
    """Give each value a bucket if there are at `most` so many, and `otherwise` so many equally full buckets."""
    distinct = np.unique(numbers)
    if np.ptp(distinct) < most and np.all(distinct % 1 == 0):
        distinct = np.arange(distinct[0], distinct[-1] + 1)
    elif len(distinct) > most:
        distinct = np.unique(np.sort(numbers)[np.arange(otherwise) * len(numbers) // otherwise])
    return tuple(distinct.tolist())
