"""Hands the steps of a decision to an external policy, as observations and action masks with one row for each game.

Machine code cannot pause in the middle of a decision, so the decision is replayed from its start with the actions taken
so far. At the first step that has no action yet, the observation is written and the decision is aborted.
`actor.py` calls this module, and `external_policy.py` is its Python side.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Protocol

import numpy as np

from bluffsim.sim.compiler.bits import lowest_bit
from bluffsim.sim.compiler.jit import kernel, numbers_at, record_at, shared
from bluffsim.sim.engine.batch.block import DECISIONS
from bluffsim.sim.engine.batch.record import Array1D, Array2D, Record, array_of
from bluffsim.sim.engine.batch.rng import fraction, mix
from bluffsim.sim.engine.policy.features import words_at
from bluffsim.sim.engine.policy.rollout_buffer import StepInputs

ACTIONS = 32  # per option; saved players depend on this number
ABORT_ACTION = ACTIONS - 1  # in every learner, this action ends a decision
MAX_EXTERNAL_ACTIONS = 64
MAX_STEPS = 192  # per decision: enough to play three decks one card at a time


@dataclass(frozen=True)
class HeadSpec:
    """The part of the observation and action spaces that belongs to one policy head."""

    decisions: Sequence[int]
    features: slice
    numbers: Mapping[int, int]  # maps each of the head's actions to its index in the external action space


class ChoiceSpaceLike(Protocol):
    """The observations and actions for the rule files' choices, which follow the others. Python alone uses them.

    Each method takes a `ChoiceQuestion`, and the actions that have been taken towards its answer.
    """

    size: int

    def observation(self, question: Any, draft: Sequence[int]) -> Any: ...

    def legal(self, question: Any, draft: Sequence[int]) -> list[int]: ...

    def place(self, question: Any, draft: Sequence[int]) -> int | None: ...


@dataclass(frozen=True)
class SpaceSpec:
    """The observation and action spaces of an external policy. An observation starts with a one-hot decision."""

    fields: Mapping[str, slice]
    action_names: Sequence[str]
    heads: Sequence[HeadSpec]
    first_option: int  # the action that picks option 0; the actions for the other options follow it
    picking: int  # the index of the feature that marks a step in which an option is picked
    choices: ChoiceSpaceLike | None = None

    @property
    def features(self) -> int:
        """The length of the part of an observation that compiled code writes."""
        return int(self.heads[-1].features.stop)


class ObsBuffer(Record):
    """The addresses and sizes of an `ObsBatch`'s arrays, in a form that compiled code can read."""

    # The addresses of arrays that have an entry for each game.
    observations: int
    masks: int
    taken: int  # the actions so far in this decision, indexed by step first, because few steps are ever used
    steps: int  # the number of actions in `taken`
    waiting: int  # whether the row holds a step to answer
    luck: int  # a uniform draw, for sampling from a policy that returns probabilities

    rows: int
    first_row: int  # the row of lane 0
    game_over: bool  # if set, even a step with one legal action writes its observation

    features: int
    actions: int
    first_option: int
    picking: int
    start: Annotated[Array1D, array_of("i8", DECISIONS)]  # the index of each head's first feature
    number: Annotated[Array2D, array_of("i2", DECISIONS, ACTIONS)]  # (head, its action) -> external action
    meaning: Annotated[Array2D, array_of("i2", DECISIONS, MAX_EXTERNAL_ACTIONS)]  # the inverse of `number`


class PendingDecision(StepInputs):
    """A decision that is being replayed with the external policy's actions."""

    row: int  # in the `ObsBuffer`
    decision: int
    actions_used: int  # how many of the actions in `ObsBuffer.taken` have been replayed


obs_buffer_at: Callable[[int], ObsBuffer] = record_at(ObsBuffer.layout)
bytes_at: Callable[[int], Array1D] = numbers_at(np.uint8)
_floats_at: Callable[[int], Any] = numbers_at(np.float64)


@kernel
def external_action(obs_buffer: ObsBuffer, step: PendingDecision, head: int, features: int, luck: float) -> int:
    """Return the policy's choice for this step as `option * ACTIONS + action`.

    If the policy has not chosen yet, write the observation and the mask, and return `ABORT_ACTION`. Where there are
    several options, the policy picks one in a step of its own.
    """
    option, picking = 0, step.options > 1
    if picking and _is_answered(obs_buffer, step):
        option, picking = _next_action(obs_buffer, step) - obs_buffer.first_option, False
    legal = step.legal[option]
    if not picking and not obs_buffer.game_over:
        if legal & legal - 1 == 0:  # there is no choice
            return option * ACTIONS + lowest_bit(legal)
        if _is_answered(obs_buffer, step):
            return option * ACTIONS + obs_buffer.meaning[head, _next_action(obs_buffer, step)]
    _write_observation(obs_buffer, step, option, obs_buffer.start[head], features * (step.options > 0), picking)
    _write_mask(obs_buffer, step, head, legal, picking)
    _floats_at(obs_buffer.luck)[step.row] = fraction(mix(int(luck * 2**31), step.actions_used))
    bytes_at(obs_buffer.waiting)[step.row] = True
    return ABORT_ACTION


@shared
def is_observed(obs_buffer: ObsBuffer, step: PendingDecision, option: int) -> bool:
    """Return whether an option's features may become an observation. In an answered step, none do."""
    left = bytes_at(obs_buffer.steps)[step.row] - step.actions_used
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
    address = obs_buffer.observations + step.row * obs_buffer.features
    observation, words = bytes_at(address), words_at(address + start)
    for place in range(obs_buffer.features):
        observation[place] = 0
    observation[step.decision] = 1
    if picking:
        observation[obs_buffer.picking] = 1
    for word in range(features // 8):
        words[word] = step.rows[option, word]


@shared
def _write_mask(obs_buffer: ObsBuffer, step: PendingDecision, head: int, legal: int, picking: bool) -> None:
    mask = bytes_at(obs_buffer.masks + step.row * obs_buffer.actions)
    for action in range(obs_buffer.actions):
        mask[action] = obs_buffer.game_over  # any action will do then, and a sampler needs one
    if picking:
        for option in range(step.options):
            mask[obs_buffer.first_option + option] = True
    elif not obs_buffer.game_over:
        while legal:
            mask[obs_buffer.number[head, lowest_bit(legal)]] = True
            legal &= legal - 1
