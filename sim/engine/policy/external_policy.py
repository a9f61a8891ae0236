"""A policy that was trained outside, in a seat: a Python function that answers the steps of many games at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.jit import EntryPoint
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.policy.obs_buffer import MAX_STEPS, ObsBuffer, SpaceSpec
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.errors import StrategyError
from bluffsim.sim.util.text import counted, quoted

Ints = NDArray[np.intp]


class InvalidActionError(Exception):
    """What is wrong with an answer. `row` is the place in the batch of the first that is at fault, if any one is."""

    def __init__(self, what: str, row: int | None = None) -> None:
        super().__init__(what)
        self.row = row


class ObsBatch:
    """The arrays behind an `ObsBuffer`, and the `PolicyNet`s that lead a mind to it."""

    def __init__(self, space_spec: SpaceSpec, rows: int) -> None:
        self.space_spec, self.obs_buffer = space_spec, ObsBuffer()
        self.observations = np.zeros((rows, space_spec.features), np.uint8)
        self.masks = np.zeros((rows, len(space_spec.action_names)), np.bool_)
        self.taken, self.steps = np.zeros((MAX_STEPS, rows), np.uint8), np.zeros(rows, np.uint8)
        self.waiting, self.luck = np.zeros(rows, np.bool_), np.zeros(rows)
        obs_buffer, self._nets = self.obs_buffer, dict[int, PolicyNet]()
        for name in ("observations", "masks", "taken", "steps", "waiting", "luck"):
            setattr(obs_buffer, name, getattr(self, name).ctypes.data)
        obs_buffer.rows, obs_buffer.features, obs_buffer.actions = (
            rows,
            space_spec.features,
            len(space_spec.action_names),
        )
        obs_buffer.first_option, obs_buffer.picking = space_spec.first_option, space_spec.picking
        for skill, part in enumerate(space_spec.heads):
            net = PolicyNet()
            net.obs_buffer, net.head, net.features = obs_buffer.address, skill, part.features.stop - part.features.start
            self._nets |= dict.fromkeys(part.decisions, net)
            obs_buffer.start[skill] = part.features.start
            for action, number in part.numbers.items():
                obs_buffer.number[skill, action], obs_buffer.meaning[skill, number] = number, action

    def attach(self, t: Block, seat: int, decision: int) -> None:
        t.nets[seat, decision] = self._nets[decision].address

    def record_actions(self, rows: Ints, actions: Ints) -> None:
        steps = self.steps[rows]
        self.taken[steps, rows], self.steps[rows] = actions, steps + 1


def _as_array(given: Any, shape: tuple[int, ...], kinds: str, wanted: str) -> NDArray[Any]:
    try:
        array = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:  # such as a tensor that is on a GPU
        why = "" if isinstance(given, tuple | list) else f" ({str(error).rstrip('.')})"
        raise InvalidActionError(f"a {type(given).__name__} that is no array{why}, in place of {wanted}") from None
    if array.shape != shape or array.dtype.kind not in kinds:
        found = f"{array.dtype} of shape {array.shape}" if array.ndim else quoted(given)
        raise InvalidActionError(f"{found}, in place of {wanted}")
    return array


def checked_actions(given: Any, masks: NDArray[np.bool_], names: Sequence[str], spared: Any = False) -> Ints:
    """One for each row of the masks. Those of the rows that are `spared` may be any whole numbers."""
    rows = len(masks)
    answer = _as_array(given, (rows,), "iu", f"a whole number for each observation, of shape ({rows},)")
    actions: Ints = answer.astype(np.intp).clip(0, len(names) - 1)
    legal = masks[np.arange(rows), actions] & (actions == answer) | spared
    if not legal.all():
        row = int(legal.argmin())
        name = f" ({names[answer[row]]})" if answer[row] == actions[row] else ""
        allowed = ", ".join(f"{action} ({names[action]})" for action in np.flatnonzero(masks[row]).tolist())
        raise InvalidActionError(f"the action {answer[row]}{name} in row {row}, whose mask allows only: {allowed}", row)
    return actions


def _drawn(given: Any, masks: NDArray[np.bool_], luck: NDArray[np.float64]) -> Ints:
    chances = _as_array(given, masks.shape, "biuf", f"a chance for each action of each row, of shape {masks.shape}")
    chances = np.where(masks, chances, 0.0).astype(np.float64)
    so_far = chances.cumsum(axis=1)
    sound = (chances >= 0).all(axis=1) & (so_far[:, -1] > 0) & np.isfinite(so_far[:, -1])
    if not sound.all():
        row = int(sound.argmin())
        found = ", ".join(f"{chance:g}" for chance in chances[row, masks[row]])
        raise InvalidActionError(
            f"the chances {found} for the legal actions of row {row}. They must be from 0 up, and not all 0", row
        )
    actions: Ints = (so_far > luck[:, None] * so_far[:, -1:]).argmax(axis=1)
    return actions


@dataclass(frozen=True, eq=False)
class ExternalPolicy:
    function: Callable[[Any, Any], Any]
    name: str
    gives_chances: bool
    fingerprint: str
    space_spec_for: Callable[[Ruleset], SpaceSpec]

    def answer(self, batch: ObsBatch, rows: Ints, where: Callable[[int], str]) -> None:
        """`where` says which game a row of the batch is."""
        masks, failed = batch.masks[rows], f"The policy {quoted(self.name)} failed: it"
        try:
            given = self.function(batch.observations[rows], masks.copy())
        except (Exception, SystemExit) as error:
            raise StrategyError(
                f"{failed} raised {type(error).__name__}: {str(error).rstrip('.')}.\nIt was given "
                f"{counted(len(rows), 'observation')} of {batch.space_spec.features} numbers. That length depends "
                f"on the "
                "game, the number of players, and any stock or rule files."
            ) from error
        try:
            if self.gives_chances:
                batch.record_actions(rows, _drawn(given, masks, batch.luck[rows]))
            else:
                batch.record_actions(rows, checked_actions(given, masks, batch.space_spec.action_names))
        except InvalidActionError as unfit:
            game = "" if unfit.row is None else f"\nIt was {where(rows[unfit.row])}."
            raise StrategyError(f"{failed} returned {unfit}.{game}") from None


@dataclass(frozen=True)
class PolicyCaller:
    """In the place of a seat's compiled loop."""

    policy: ExternalPolicy
    loop: EntryPoint
    batch: ObsBatch
    where: Callable[[int], str]

    def call(self, block: int) -> int:
        batch = self.batch
        batch.steps[:] = 0
        while True:
            batch.waiting[:] = False
            faulty = self.loop.call(block)  # a decision that was given up counts as a fault
            if not len(rows := np.flatnonzero(batch.waiting)):
                return faulty
            self.policy.answer(batch, rows, self.where)
