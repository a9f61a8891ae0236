"""The `Actor` through which a learned player's functions ask its network. `strategy_loop.py` makes one for a decision.

Most decisions have one step with one option. So the first option is described for a whole block of games in a
vectorised loop, and goes through the network in batches, before the function itself is called for each game. The
function describes any other options, and those go through the network at once.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from bluffsim.sim.compiler.bits import lowest_bit
from bluffsim.sim.compiler.jit import address_of, call_entry, kernel, shared
from bluffsim.sim.compiler.values import private_fields, value
from bluffsim.sim.engine.batch.block import Block
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.policy.features import Row, flags_at, words_at
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS, external_action, is_observed, obs_buffer_at
from bluffsim.sim.engine.policy.policy_net import (
    BATCH,
    PolicyNet,
    Workspace,
    forward,
    net_at,
    sample,
    set_inputs,
    workspace_at,
)
from bluffsim.sim.engine.policy.rollout_buffer import MAX_OPTIONS, record_step, rollout_buffer_at

F = TypeVar("F", bound=Callable[..., Any])


def first_option(describe: Callable[[Any, Row], Any]) -> Callable[[F], F]:
    """Return a decorator that tells the engine how to write the features of a decision's first option."""

    def decorate(function: F) -> F:
        function.describe_first_option = describe  # type: ignore[attr-defined]
        return function

    return decorate


@value
class Actor:
    """The interface to the network that a learned player's functions get beside the view. It holds no game state."""

    _net: int
    _workspace: int

    def add_option(self, legal: int) -> Row:
        """Add an option to this step, and return the row for its features. `legal` has a bit for each legal action."""
        workspace = workspace_at(private_fields(self)[1])
        workspace.legal[workspace.options] = legal
        workspace.options += 1
        return Row(words_at(_row_address(workspace, workspace.options - 1)), 1)

    def needs_features(self) -> bool:
        """Return whether the newest option's features have to be written. Writing them regardless does no harm."""
        net, workspace = net_at(private_fields(self)[0]), workspace_at(private_fields(self)[1])
        if workspace.is_first_step and workspace.options == 1:
            return False
        return not net.obs_buffer or is_observed(obs_buffer_at(net.obs_buffer), workspace, workspace.options - 1)

    def choose(self, dice: Dice) -> tuple[int, int]:
        """End the step, and return the chosen option, counted from 0, and the chosen action."""
        net, workspace = private_fields(self)
        return divmod(_choose(net_at(net), workspace_at(workspace), dice.random()), ACTIONS)


@shared
def _row_address(workspace: Any, option: int) -> int:
    address: int = workspace.rows[option].ctypes.data
    return address


@shared
def _choose(net: PolicyNet, workspace: Workspace, luck: float) -> int:
    """Return `option * ACTIONS + action` for the step in progress, and end it."""
    options, legal, ready = workspace.options, workspace.legal[0], int(workspace.is_first_step)
    if ready and (net.obs_buffer or net.rollout_buffer) and flags_at(workspace.wanted)[workspace.lane]:
        for word in range(net.features // 8):
            workspace.rows[0, word] = words_at(workspace.columns)[word * COLUMN_LENGTH + workspace.lane]
    if net.obs_buffer:
        answer = external_action(obs_buffer_at(net.obs_buffer), workspace, net.head, net.features, luck)
    elif options == 1 and legal & legal - 1 == 0:  # there is no choice
        answer = lowest_bit(legal)
    else:
        if options > ready:
            for option in range(ready, options):
                set_inputs(net, workspace, option, _row_address(workspace, option), 1)
            forward(net, workspace, ready, options)
        answer, chance = sample(workspace, ready * workspace.batch_row, luck)
        if net.rollout_buffer:
            record_step(rollout_buffer_at(net.rollout_buffer), workspace, net.head, net.features // 8, answer, chance)
    workspace.options, workspace.is_first_step = 0, False
    return answer


@kernel
def start_block(t: Block, workspace: Workspace, columns: int, wanted: int) -> None:
    """Prepare a workspace for a block. `wanted` flags the lanes that are asked, and is cut to those to describe."""
    net, flags = net_at(t.nets[t.player, t.decision]), flags_at(wanted)
    workspace.columns, workspace.wanted, workspace.lanes = columns, wanted, t.width
    workspace.batch_row = workspace.batch_end = workspace.actions_used = 0
    if net.obs_buffer:
        obs_buffer = obs_buffer_at(net.obs_buffer)
        for lane in range(t.width):
            workspace.row = obs_buffer.first_row + lane
            flags[lane] = flags[lane] and is_observed(obs_buffer, workspace, 0)
    if net.rollout_buffer:
        rollout_buffer_at(net.rollout_buffer).wanted = wanted
        call_entry(rollout_buffer_at(net.rollout_buffer).position_entry, t)


@shared
def actor_for(t: Block, lane: int, seat: int, asked: bool, workspace: Workspace) -> Actor:
    """Return a seat's `Actor` for one decision. Call it for each lane in turn."""
    address = t.nets[t.player, t.decision]
    net = net_at(address)
    workspace.options, workspace.lane, workspace.is_first_step = 0, lane, True
    if net.obs_buffer:
        workspace.row = obs_buffer_at(net.obs_buffer).first_row + lane
        workspace.decision, workspace.actions_used = t.decision, 0
    elif asked:
        workspace.batch_row += 1
        if workspace.batch_row >= workspace.batch_end:
            _run_batch(net, workspace, lane)
        if net.rollout_buffer:
            workspace.position, workspace.seat = rollout_buffer_at(net.rollout_buffer).latest[lane], seat
    return Actor(address, address_of(workspace))


@kernel
def _run_batch(net: PolicyNet, workspace: Workspace, lane: int) -> None:
    """Run the network on the first options of the next batch of lanes that are asked, from this one on."""
    row = workspace.batch_row = MAX_OPTIONS
    while lane < workspace.lanes and row < MAX_OPTIONS + BATCH:
        if flags_at(workspace.wanted)[lane]:
            set_inputs(net, workspace, row, workspace.columns + 8 * lane, COLUMN_LENGTH)
            row += 1
        lane += 1
    workspace.batch_end = row
    forward(net, workspace, MAX_OPTIONS, row)
