"""Seats a policy that was trained elsewhere: a Python function that chooses actions for many games at once.

This is the Python side of `obs_buffer.py`. `Rollout` and the vector environment use it to fetch a batch of
observations, call the policy, check its actions and pass them back to compiled code.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.jit import EntryPoint
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.policy.obs_buffer import MAX_STEPS, ObsBuffer, SpaceSpec
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.errors import StrategyError
from bluffsim.sim.util.text import counted, quoted

Ints = NDArray[np.intp]


class InvalidActionError(Exception):
    """A policy's output cannot be used. `row` is the first row of the batch that is at fault, if one is to blame.

    The message describes the output, and completes a sentence such as "It returned ...".
    """

    def __init__(self, what: str, row: int | None = None) -> None:
        super().__init__(what)
        self.row = row


class ObsBatch:
    """Owns the arrays that an `ObsBuffer` points to, and the empty `PolicyNet`s that redirect an `Actor` to it."""

    def __init__(self, space_spec: SpaceSpec, rows: int) -> None:
        self.space_spec, self.obs_buffer = space_spec, ObsBuffer()
        self.observations = np.zeros((rows, space_spec.features), np.uint8)
        self.choice_parts = np.zeros((rows, space_spec.choices.size if space_spec.choices else 0), np.float32)
        self.masks = np.zeros((rows, len(space_spec.action_names)), np.bool_)
        self.taken, self.steps = np.zeros((MAX_STEPS, rows), np.uint8), np.zeros(rows, np.uint8)
        self.waiting, self.luck = np.zeros(rows, np.bool_), np.zeros(rows)
        obs_buffer, self._nets = self.obs_buffer, dict[int, PolicyNet]()
        for name in ("observations", "masks", "taken", "steps", "waiting", "luck"):
            setattr(obs_buffer, name, getattr(self, name).ctypes.data)
        obs_buffer.rows, obs_buffer.features, obs_buffer.actions = rows, space_spec.features, self.masks.shape[1]
        obs_buffer.first_option, obs_buffer.picking = space_spec.first_option, space_spec.picking
        for head, head_spec in enumerate(space_spec.heads):
            net = PolicyNet()
            net.obs_buffer, net.head = obs_buffer.address, head
            net.features = head_spec.features.stop - head_spec.features.start
            self._nets |= dict.fromkeys(head_spec.decisions, net)
            obs_buffer.start[head] = head_spec.features.start
            for action, number in head_spec.numbers.items():
                obs_buffer.number[head, action], obs_buffer.meaning[head, number] = number, action

    def attach(self, t: Block, seat: int, decision: int) -> None:
        """Make a seat's compiled loop write its steps for one decision to this batch."""
        t.nets[seat, decision] = self._nets[decision].address

    def observed(self, rows: Ints) -> NDArray[Any]:
        """Return a copy of some rows' observations. They are bytes, unless facts of any size follow those."""
        observations = self.observations[rows]
        return np.hstack([observations, self.choice_parts[rows]]) if self.space_spec.choices else observations

    def write_choice(self, row: int, question: Any, draft: Sequence[int]) -> None:
        """Write the observation and the mask for the next step of a rule's choice."""
        choices = self.space_spec.choices
        assert choices is not None
        self.observations[row], self.masks[row], self.choice_parts[row] = 0, False, choices.observation(question, draft)
        self.masks[row, choices.legal(question, draft)] = True

    def record_actions(self, rows: Ints, actions: Ints) -> None:
        """Append one action to the decision in progress in each of these rows."""
        steps = self.steps[rows]
        self.taken[steps, rows], self.steps[rows] = actions, steps + 1


def lone_option(question: Any) -> int | None:
    """Return 0 if a rule's choice has only one option, which is then taken without asking a policy."""
    return 0 if len(set(question.numbers)) == 1 else None


def _as_array(output: Any, shape: tuple[int, ...], kinds: str, expected: str) -> NDArray[Any]:
    """Return a policy's output as an array of this shape and dtype kind, or raise `InvalidActionError`."""
    try:
        array = np.asarray(output)
    except (ValueError, TypeError, RuntimeError) as error:  # such as a tensor that is on a GPU
        why = "" if isinstance(output, tuple | list) else f" ({str(error).rstrip('.')})"
        raise InvalidActionError(f"a {type(output).__name__} that is no array{why}, in place of {expected}") from None
    if array.shape != shape or array.dtype.kind not in kinds:
        actual = f"{array.dtype} of shape {array.shape}" if array.ndim else quoted(output)
        raise InvalidActionError(f"{actual}, in place of {expected}")
    return array


def checked_actions(output: Any, masks: NDArray[np.bool_], names: Sequence[str], exempt: Any = False) -> Ints:
    """Return the output as one legal action for each row of `masks`, or raise `InvalidActionError`.

    Rows that are flagged in `exempt` may hold any integer.
    """
    rows = len(masks)
    answer = _as_array(output, (rows,), "iu", f"a whole number for each observation, of shape ({rows},)")
    actions: Ints = answer.astype(np.intp).clip(0, len(names) - 1)
    legal = masks[np.arange(rows), actions] & (actions == answer) | exempt
    if not legal.all():
        row = int(legal.argmin())
        name = f" ({names[answer[row]]})" if answer[row] == actions[row] else ""
        allowed = ", ".join(f"{action} ({names[action]})" for action in np.flatnonzero(masks[row]).tolist())
        raise InvalidActionError(f"the action {answer[row]}{name} in row {row}, whose mask allows only: {allowed}", row)
    return actions


def _sample_actions(output: Any, masks: NDArray[np.bool_], uniform: NDArray[np.float64]) -> Ints:
    """Return a legal action for each row, sampled from the output's weights with that row's uniform draw."""
    chances = _as_array(output, masks.shape, "biuf", f"a chance for each action of each row, of shape {masks.shape}")
    chances = np.where(masks, chances, 0.0).astype(np.float64)
    cumulative = chances.cumsum(axis=1)
    valid = (chances >= 0).all(axis=1) & (cumulative[:, -1] > 0) & np.isfinite(cumulative[:, -1])
    if not valid.all():
        row = int(valid.argmin())
        shown = ", ".join(f"{chance:g}" for chance in chances[row, masks[row]])
        raise InvalidActionError(
            f"the chances {shown} for the legal actions of row {row}. They must be from 0 up, and not all 0", row
        )
    actions: Ints = (cumulative > uniform[:, None] * cumulative[:, -1:]).argmax(axis=1)
    return actions


@dataclass(frozen=True, eq=False)
class ExternalPolicy:
    """A user's function from (observations, masks) to actions, or to probabilities if `gives_chances` is set."""

    function: Callable[[Any, Any], Any]
    name: str
    gives_chances: bool
    fingerprint: str
    space_spec_for: Callable[[Ruleset], SpaceSpec]

    def answer(self, batch: ObsBatch, rows: Ints, where: Callable[[int], str]) -> None:
        """Call the policy on some rows of the batch and record its actions. Raise `StrategyError` if it fails.

        `where` describes the game in a row, for the error message.
        """
        batch.record_actions(rows, self._actions(batch, rows, where))

    def choose(self, batch: ObsBatch, question: Any, dice: Dice, where: str) -> int:
        """Return the place of the option that the policy takes in a rule's choice. It uses row 0 of the batch."""
        choices, draft, place = batch.space_spec.choices, list[int](), lone_option(question)
        assert choices is not None
        while place is None:
            batch.write_choice(0, question, draft)
            batch.luck[0] = dice.random()
            draft += self._actions(batch, np.zeros(1, np.intp), lambda row: where).tolist()
            place = choices.place(question, draft)
        batch.choice_parts[0] = 0
        return place

    def _actions(self, batch: ObsBatch, rows: Ints, where: Callable[[int], str]) -> Ints:
        observations, masks, failed = (
            batch.observed(rows),
            batch.masks[rows],
            f"The policy {quoted(self.name)} failed: it",
        )
        try:
            output = self.function(observations, masks.copy())
        except (Exception, SystemExit) as error:
            raise StrategyError(
                f"{failed} raised {type(error).__name__}: {str(error).rstrip('.')}.\nIt was given "
                f"{counted(len(rows), 'observation')} of {observations.shape[1]} numbers. That length depends "
                "on the game, the number of players, and any stock or rule files."
            ) from error
        try:
            if self.gives_chances:
                return _sample_actions(output, masks, batch.luck[rows])
            return checked_actions(output, masks, batch.space_spec.action_names)
        except InvalidActionError as error:
            game = "" if error.row is None else f"\nIt was {where(rows[error.row])}."
            raise StrategyError(f"{failed} returned {error}.{game}") from None


@dataclass(frozen=True)
class PolicyCaller:
    """Takes the place of a seat's compiled loop, and alternates between that loop and the external policy."""

    policy: ExternalPolicy
    loop: EntryPoint
    batch: ObsBatch
    where: Callable[[int], str]

    def call(self, block: int) -> int:
        """Make the open decision in every lane of the block at this address. Return nonzero if a lane has a fault."""
        batch = self.batch
        batch.steps[:] = 0
        while True:
            batch.waiting[:] = False
            faulty = self.loop.call(block)  # an aborted decision also counts as a fault
            if not len(rows := np.flatnonzero(batch.waiting)):
                return faulty
            self.policy.answer(batch, rows, self.where)
