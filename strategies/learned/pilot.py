"""Watches the choices of some games in plain Python, and fits each decision's `ChoiceLayout` to them."""

import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from random import Random
from typing import Any, NamedTuple

import numpy as np

from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.choices.network_entry import AMOUNT_STEPS
from bluffsim.sim.engine.choices.question import ChoiceQuestion, View
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS
from bluffsim.sim.engine.policy.rollout_buffer import MAX_ROW_WORDS
from bluffsim.sim.engine.rollout_modes import BatchMode
from bluffsim.sim.errors import RunError
from bluffsim.strategies.learned.choice_layout import ChoiceLayout, FactLayout

_ASKS, _NUMBERS_PER_ASK = 6000, 100  # a choice with more numbers than this counts as several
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
]

_fitted: dict[str, dict[str, ChoiceLayout]] = {}  # by the rules as JSON, which has their code's fingerprints


class _Enough(BaseException):
    """Enough choices have been seen."""


def watch_choices(match: Match, seed: int, deals: range, asks: int) -> list[tuple[int, ChoiceQuestion]]:
    """Play until about so many choices have been made, or the deals end. Return each choice with its deal."""
    rollout: Any = match.user_code_uncompiled().start(seed, deals, BatchMode(is_trial=True))
    seen, left = list[tuple[int, ChoiceQuestion]](), float(asks)

    def note(event: object) -> None:
        nonlocal left
        if isinstance(event, ChoiceQuestion):
            seen.append((deals[rollout.block.game[0]], event))
            lists = (event.numbers, *(fact for fact in event.plain_facts.values() if isinstance(fact, list)))
            if (left := left - max(sum(map(len, lists)) / _NUMBERS_PER_ASK, 1)) <= 0:
                raise _Enough

    rollout.on_event = note
    with redirect_stdout(io.StringIO()), suppress(_Enough, RunError):  # an error is left for real games to report
        rollout.finish()
    return seen


def fitted_layouts(ruleset: Ruleset) -> dict[str, ChoiceLayout]:
    """Return a layout for each of the rules' choices. The same rules always get the same ones."""
    rules = ruleset.rules
    if rules.choices and (key := rules.model_dump_json()) not in _fitted:
        random = Random(0)
        fns = {name: DecisionFn(Program(_explorer(random)), (), "", may_compile=False) for name in rules.choices}
        seen = watch_choices(Match(ruleset, [Bot("", "", "", fns)] * rules.players), 0, range(_ASKS), _ASKS)
        _fitted[key] = {
            name: _fitted_layout([question for _, question in seen if question.name == name], rules.players)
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
        strays = favourite is None or random.random() < _STRAY_CHANCE
        return view.options[int(random.random() * len(view.options)) if strays else favourite % len(view.options)]

    return choose


def _fitted_layout(questions: Sequence[ChoiceQuestion], players: int) -> ChoiceLayout:
    """A decision that never came up gets no facts, and an action for each option from 0 to 31."""
    offered = np.unique([option for question in questions for option in question.numbers] or range(ACTIONS))
    edges = _edges(offered.astype(float), ACTIONS, ACTIONS)
    options = FactLayout(edges=edges, unit=1, is_counted=True, amounts=0, one_hots=0)
    names = questions[0].plain_facts if questions else {}
    facts = {name: _fact_layouts([question.plain_facts[name] for question in questions]) for name in sorted(names)}
    layouts = (
        ChoiceLayout(options=options, facts={name: by_detail[level] for name, by_detail in facts.items()})
        for level in range(len(_DETAILS))
    )
    return next(layout for layout in layouts if layout.row_words(players) <= MAX_ROW_WORDS)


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
