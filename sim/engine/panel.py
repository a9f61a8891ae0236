"""How a learner's steps are put to a policy outside: as rows of observations and masks, with a row for each game.

Machine code cannot wait in the middle of a decision. So the decision is made again from its start each time, with the
actions taken so far. The first step that has none is written down, and the decision is given up.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from bluffsim.sim.engine.block import DECISIONS
from bluffsim.sim.engine.chance import fraction, mix
from bluffsim.sim.engine.notebook import Step
from bluffsim.sim.engine.record import Numbers, Record, Stack, stored
from bluffsim.sim.jit.bits import lowest_bit
from bluffsim.sim.jit.compiler import kernel, numbers_at, record_at, shared

ACTIONS = 32  # of an option. Saved players depend on it
GIVE_UP = ACTIONS - 1  # in every learner, this action ends a decision
MOST_NUMBERED = 64
MOST_STEPS = 192  # of a decision: three decks can be laid a card at a time


@dataclass(frozen=True)
class Part:
    """One skill's share of the observations and the actions."""

    decisions: Sequence[int]
    features: slice
    numbers: Mapping[int, int]  # for each of its own actions, the number that a policy knows it by


@dataclass(frozen=True)
class Form:
    """What a policy is shown, and may answer. An observation starts with a flag for each decision."""

    fields: Mapping[str, slice]
    action_names: Sequence[str]
    parts: Sequence[Part]
    first_option: int  # the action that picks it; those for the others follow
    picking: int  # the place of the flag for such a step

    @property
    def features(self) -> int:
        return int(self.parts[-1].features.stop)


class Panel(Record):
    observations: int  # addresses, of arrays with a row for each game
    masks: int
    taken: int  # the actions so far in this decision. It is by step and then by row, as few steps are ever used
    steps: int  # how many those are
    waiting: int  # whether the row holds a step to answer
    luck: int  # for a policy that gives chances

    rows: int
    first_row: int  # that of lane 0
    game_over: bool  # then even a step with no choice is written down

    features: int
    actions: int
    first_option: int
    picking: int
    start: Annotated[Numbers, stored("i8", DECISIONS)]  # of each skill's features
    number: Annotated[Stack, stored("i2", DECISIONS, ACTIONS)]  # by skill and its own action
    meaning: Annotated[Stack, stored("i2", DECISIONS, MOST_NUMBERED)]  # and the reverse


class Told(Step):
    """A decision under way."""

    row: int  # in the panel
    decision: int
    told: int  # how many of the actions taken it has gone through


panel_at: Callable[[int], Panel] = record_at(Panel.layout)
bytes_at: Callable[[int], Numbers] = numbers_at(np.uint8)
_floats_at: Callable[[int], Any] = numbers_at(np.float64)


@kernel
def as_told(panel: Panel, step: Told, skill: int, features: int, luck: float) -> int:
    """An option and an action, as one number. Where there are several options, picking one is a step of its own."""
    option, picking = 0, step.options > 1
    if picking and _is_answered(panel, step):
        option, picking = _next_action(panel, step) - panel.first_option, False
    legal = step.legal[option]
    if not picking and not panel.game_over:
        if legal & legal - 1 == 0:  # there is no choice
            return option * ACTIONS + lowest_bit(legal)
        if _is_answered(panel, step):
            return option * ACTIONS + panel.meaning[skill, _next_action(panel, step)]
    _write_observation(panel, step, option, panel.start[skill], features * (step.options > 0), picking)
    _write_mask(panel, step, skill, legal, picking)
    _floats_at(panel.luck)[step.row] = fraction(mix(int(luck * 2**31), step.told))
    bytes_at(panel.waiting)[step.row] = True
    return GIVE_UP


@shared
def is_shown(panel: Panel, step: Told) -> bool:
    """Whether the newest option's row may be written down. None is, in a step that has been answered."""
    option, left = step.options - 1, bytes_at(panel.steps)[step.row] - step.told
    if left == 0:
        return option == 0
    return left == 1 and _taken(panel, step) == panel.first_option + option


@shared
def _is_answered(panel: Panel, step: Told) -> bool:
    return step.told < bytes_at(panel.steps)[step.row]


@shared
def _next_action(panel: Panel, step: Told) -> int:
    action = _taken(panel, step)
    step.told += 1
    return action


@shared
def _taken(panel: Panel, step: Told) -> int:
    return int(bytes_at(panel.taken)[step.told * panel.rows + step.row])


@shared
def _write_observation(panel: Panel, step: Any, option: int, start: int, features: int, picking: bool) -> None:
    seen, row = bytes_at(panel.observations + step.row * panel.features), bytes_at(step.rows[option].ctypes.data)
    for place in range(panel.features):
        seen[place] = 0
    seen[step.decision] = 1
    if picking:
        seen[panel.picking] = 1
    for place in range(features):
        seen[start + place] = row[place]


@shared
def _write_mask(panel: Panel, step: Told, skill: int, legal: int, picking: bool) -> None:
    mask = bytes_at(panel.masks + step.row * panel.actions)
    for action in range(panel.actions):
        mask[action] = panel.game_over  # any action will do then, and a sampler needs one
    if picking:
        for option in range(step.options):
            mask[panel.first_option + option] = True
    elif not panel.game_over:
        while legal:
            mask[panel.number[skill, lowest_bit(legal)]] = True
            legal &= legal - 1
