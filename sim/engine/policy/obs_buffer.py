"""How a learner's steps are put to a policy outside: as rows of observations and masks, with a row for each game.

Machine code cannot wait in the middle of a decision. So the decision is made again from its start each time, with the
actions taken so far. The first step that has none is written down, and the decision is given up.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from bluffsim.sim.compiler.bits import lowest_bit
from bluffsim.sim.compiler.jit import kernel, numbers_at, record_at, shared
from bluffsim.sim.engine.batch.block import DECISIONS
from bluffsim.sim.engine.batch.record import Array1D, Array2D, Record, array_of
from bluffsim.sim.engine.batch.rng import fraction, mix
from bluffsim.sim.engine.policy.rollout_buffer import StepInputs

ACTIONS = 32  # of an option. Saved players depend on it
ABORT_ACTION = ACTIONS - 1  # in every learner, this action ends a decision
MAX_EXTERNAL_ACTIONS = 64
MAX_STEPS = 192  # of a decision: three decks can be laid a card at a time


@dataclass(frozen=True)
class HeadSpec:
    """One skill's share of the observations and the actions."""

    decisions: Sequence[int]
    features: slice
    numbers: Mapping[int, int]  # for each of its own actions, the number that a policy knows it by


@dataclass(frozen=True)
class SpaceSpec:
    """What a policy is shown, and may answer. An observation starts with a flag for each decision."""

    fields: Mapping[str, slice]
    action_names: Sequence[str]
    heads: Sequence[HeadSpec]
    first_option: int  # the action that picks it; those for the others follow
    picking: int  # the place of the flag for such a step

    @property
    def features(self) -> int:
        return int(self.heads[-1].features.stop)


class ObsBuffer(Record):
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
    start: Annotated[Array1D, array_of("i8", DECISIONS)]  # of each skill's features
    number: Annotated[Array2D, array_of("i2", DECISIONS, ACTIONS)]  # by skill and its own action
    meaning: Annotated[Array2D, array_of("i2", DECISIONS, MAX_EXTERNAL_ACTIONS)]  # and the reverse


class PendingDecision(StepInputs):
    """A decision under way."""

    row: int  # in the panel
    decision: int
    actions_used: int  # how many of the actions taken it has gone through


obs_buffer_at: Callable[[int], ObsBuffer] = record_at(ObsBuffer.layout)
bytes_at: Callable[[int], Array1D] = numbers_at(np.uint8)
_floats_at: Callable[[int], Any] = numbers_at(np.float64)


@kernel
def external_action(obs_buffer: ObsBuffer, step: PendingDecision, skill: int, features: int, luck: float) -> int:
    """An option and an action, as one number. Where there are several options, picking one is a step of its own."""
    option, picking = 0, step.options > 1
    if picking and _is_answered(obs_buffer, step):
        option, picking = _next_action(obs_buffer, step) - obs_buffer.first_option, False
    legal = step.legal[option]
    if not picking and not obs_buffer.game_over:
        if legal & legal - 1 == 0:  # there is no choice
            return option * ACTIONS + lowest_bit(legal)
        if _is_answered(obs_buffer, step):
            return option * ACTIONS + obs_buffer.meaning[skill, _next_action(obs_buffer, step)]
    _write_observation(obs_buffer, step, option, obs_buffer.start[skill], features * (step.options > 0), picking)
    _write_mask(obs_buffer, step, skill, legal, picking)
    _floats_at(obs_buffer.luck)[step.row] = fraction(mix(int(luck * 2**31), step.actions_used))
    bytes_at(obs_buffer.waiting)[step.row] = True
    return ABORT_ACTION


@shared
def is_observed(obs_buffer: ObsBuffer, step: PendingDecision) -> bool:
    """Whether the newest option's row may be written down. None is, in a step that has been answered."""
    option, left = step.options - 1, bytes_at(obs_buffer.steps)[step.row] - step.actions_used
    if left == 0:
        return option == 0
    return left == 1 and _taken(obs_buffer, step) == obs_buffer.first_option + option


@shared
def _is_answered(obs_buffer: ObsBuffer, step: PendingDecision) -> bool:
    return step.actions_used < bytes_at(obs_buffer.steps)[step.row]


@shared
def _next_action(obs_buffer: ObsBuffer, step: PendingDecision) -> int:
    action = _taken(obs_buffer, step)
    step.actions_used += 1
    return action


@shared
def _taken(obs_buffer: ObsBuffer, step: PendingDecision) -> int:
    return int(bytes_at(obs_buffer.taken)[step.actions_used * obs_buffer.rows + step.row])


@shared
def _write_observation(obs_buffer: ObsBuffer, step: Any, option: int, start: int, features: int, picking: bool) -> None:
    seen, row = (
        bytes_at(obs_buffer.observations + step.row * obs_buffer.features),
        bytes_at(step.rows[option].ctypes.data),
    )
    for place in range(obs_buffer.features):
        seen[place] = 0
    seen[step.decision] = 1
    if picking:
        seen[obs_buffer.picking] = 1
    for place in range(features):
        seen[start + place] = row[place]


@shared
def _write_mask(obs_buffer: ObsBuffer, step: PendingDecision, skill: int, legal: int, picking: bool) -> None:
    mask = bytes_at(obs_buffer.masks + step.row * obs_buffer.actions)
    for action in range(obs_buffer.actions):
        mask[action] = obs_buffer.game_over  # any action will do then, and a sampler needs one
    if picking:
        for option in range(step.options):
            mask[obs_buffer.first_option + option] = True
    elif not obs_buffer.game_over:
        while legal:
            mask[obs_buffer.number[skill, lowest_bit(legal)]] = True
            legal &= legal - 1
