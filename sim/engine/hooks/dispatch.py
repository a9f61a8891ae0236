"""Calls rule files from a game's kernels. The game's `hooks.py` lists the steps, and its `table.py` defines `Table`.

At each step, `advance` calls the game's dispatch function with that step as the opcode. The dispatch function lists the
lanes that the step concerns, calls each file's function for them, and checks and applies the answers. A `Table` calls
it too, with the opcode of an action such as moving cards. All of that is therefore compiled once for each game, and an
edited rule file compiles only its own lines.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import NoneType

from bluffsim.sim.compiler.jit import ENTRY_TYPE, call_entry, compiled_as, shared
from bluffsim.sim.core.game import Game
from bluffsim.sim.engine.batch.block import MAX_RULE_EVENTS, RULE_STEPS, Block
from bluffsim.sim.engine.batch.lanes import counter_row
from bluffsim.sim.engine.hooks.rule_counters import first_counter_of

RAISED = -1  # the `rule_error` for an exception; the game's own reasons count from 1
END_GAME, FIRST_ACTION = RULE_STEPS, RULE_STEPS + 1  # the opcodes of actions follow those of the steps
SHOWING, OPEN_VIEW, CLOSE_VIEW = range(-3, 0)  # actions that concern what one seat knows

# Rule files count seats from 1, which leaves these values free.
NO_ONE, DRAW = 0, -1


@dataclass(frozen=True)
class RuleStep:
    """A function that a rule file may define."""

    name: str
    returns: type = NoneType
    expected: str = "nothing"
    by_seat: bool = False  # whether it takes a seat after the table
    names_outcome: bool = False  # whether it may also return a list of winners or a dict of places

    @property
    def acts(self) -> bool:
        """Whether the function acts on the table. If not, its result replaces a step of the printed rules."""
        return self.returns is NoneType


@dataclass(frozen=True)
class Hooks:
    """A game's support for rule files, which its `hooks.py` exports as `HOOKS`."""

    steps: Sequence[RuleStep]
    table: type  # the game's `Table`, constructed from (block, lane, step, dice)
    dispatch: Callable[[int], int]
    reasons: Sequence[str]  # the message for each `rule_error`, from 1
    # The number of each step's random stream. A new step takes the next number, so that a seed's games stay the same.
    streams: Sequence[int] = range(RULE_STEPS)

    @staticmethod
    def of(game: Game) -> "Hooks":
        hooks: Hooks = game.module("hooks").HOOKS
        return hooks

    @property
    def names(self) -> list[str]:
        return [step.name for step in self.steps]


@compiled_as(lambda t: call_entry(t.hooks_entry, t))
def _dispatch(t: Block) -> int:
    return int(ENTRY_TYPE(t.hooks_entry)(t.address))


@shared
def run_hooks(t: Block, step: int) -> None:
    """Run one step of every rule file, if there are any."""
    if t.hooks_entry:
        t.opcode = step
        _dispatch(t)


@shared
def run_action(t: Block, opcode: int, lane: int, a: int, b: int, c: int, d: int) -> None:
    """Have the game carry out a `Table`'s action, with its four operands, in one lane."""
    t.opcode = opcode
    t.operands[0], t.operands[1], t.operands[2], t.operands[3], t.operands[4] = lane, a, b, c, d
    _dispatch(t)


@shared
def reset_hooks(t: Block, lane: int) -> None:
    """Clear the rule files' state in a lane, for a new game."""
    t.ended_by_rule[lane] = False
    for counter in range(t.counters_kept):
        t.counters[first_counter_of(t, lane) + counter] = 0
    for file in range(t.rule_files):
        t.changed_in[t.slot[lane], file] = 0


@shared
def call_rule_loop(t: Block, step: int, file: int, lanes: int) -> None:
    """Call one file's function for the first `lanes` entries of `t.hook_lanes`, stopping at any that raises."""
    t.rule_step, t.rule_file, t.hook_lane_count, t.answered = step, file, lanes, 0
    call_entry(t.rule_loops[step, file], t)


@shared
def set_rule_error(t: Block, lane: int, turn: int, reason: int) -> None:
    """Record a rule file's error and stop the games, so that no rule or strategy is called again."""
    t.rule_error, t.rule_error_game, t.rule_error_turn = reason, t.game[lane], turn
    t.stop = True


@shared
def record_rule_event(t: Block, lane: int, turn: int, seat: int, opcode: int, what: tuple[int, int, int, int]) -> None:
    """Count a change that the current rule file made in this seat's turn, and log it if the game is narrated.

    The deal is turn 0, and is counted with the first turn.
    """
    file, game = t.rule_file, t.game[lane]
    last, place = t.changed_in[t.slot[lane], file], t.kept_counters + 2 * file
    counter_row(t, place, seat)[game] += last == 0
    counter_row(t, place + 1, seat)[game] += last != max(turn, 1)
    t.changed_in[t.slot[lane], file] = max(turn, 1)
    log_rule_event(t, turn, opcode, what)


@shared
def log_rule_event(t: Block, turn: int, opcode: int, what: tuple[int, int, int, int]) -> None:
    if t.narrated:
        if t.rule_event_count < MAX_RULE_EVENTS:
            event = t.rule_event_count
            t.rule_events[event, 0], t.rule_events[event, 1], t.rule_events[event, 2] = turn, t.rule_file, opcode
            for place in range(4):
                t.rule_events[event, 3 + place] = what[place]
        t.rule_event_count += 1
