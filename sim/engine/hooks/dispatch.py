"""How a game follows rule files. Each game's `hooks.py` has its steps, and its `match.py` what a rule is given.

At each step, `advance` sends the game's `enforce` on an errand. That lists the lanes which the step concerns, has each
file's function called for them, and checks and applies the answers. A `Table` sends it on errands too, to move cards or
lives. So all of that is compiled once, and an edited rule compiles only its own lines.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import NoneType

from bluffsim.sim.compiler.jit import ENTRY_TYPE, call_entry, compiled_as, shared
from bluffsim.sim.core.game import Game
from bluffsim.sim.engine.batch.block import MAX_RULE_EVENTS, RULE_STEPS, Block
from bluffsim.sim.engine.batch.lanes import counter_row
from bluffsim.sim.engine.hooks.rule_counters import first_counter_of

RAISED = -1  # as an objection, beside the game's own reasons
END_GAME, FIRST_ACTION = RULE_STEPS, RULE_STEPS + 1  # errands, after the steps

# As a rule counts seats, which is from 1.
NO_ONE, DRAW = 0, -1


@dataclass(frozen=True)
class RuleStep:
    """A function that a rule file may have."""

    name: str
    returns: type = NoneType
    expected: str = "nothing"
    by_seat: bool = False  # it is given a seat too

    @property
    def acts(self) -> bool:
        """Otherwise it replaces a printed step."""
        return self.returns is NoneType


@dataclass(frozen=True)
class Hooks:
    steps: Sequence[RuleStep]
    table: type  # made from the block, the lane, the step and some dice
    dispatch: Callable[[int], int]
    reasons: Sequence[str]  # for each objection from 1

    @staticmethod
    def of(game: Game) -> "Hooks":
        hooks: Hooks = game.module("hooks").HOOKS
        return hooks

    @property
    def names(self) -> list[str]:
        return [step.name for step in self.steps]


@compiled_as(lambda t: call_entry(t.hooks_entry, t))
def _enforce(t: Block) -> int:
    return int(ENTRY_TYPE(t.hooks_entry)(t.address))


@shared
def run_hooks(t: Block, step: int) -> None:
    if t.hooks_entry:
        t.opcode = step
        _enforce(t)


@shared
def run_action(t: Block, opcode: int, lane: int, a: int, b: int, c: int, d: int) -> None:
    t.opcode = opcode
    t.operands[0], t.operands[1], t.operands[2], t.operands[3], t.operands[4] = lane, a, b, c, d
    _enforce(t)


@shared
def reset_hooks(t: Block, lane: int) -> None:
    t.ended_by_rule[lane] = False
    for counter in range(t.counters_kept):
        t.counters[first_counter_of(t, lane) + counter] = 0
    for file in range(t.rule_files):
        t.changed_in[t.slot[lane], file] = 0


@shared
def call_rule_loop(t: Block, step: int, file: int, lanes: int) -> None:
    """Call a file's function for the first lanes of `t.consulted`. It stops at one where that raises."""
    t.rule_step, t.rule_file, t.hook_lane_count, t.answered = step, file, lanes, 0
    call_entry(t.rule_loops[step, file], t)


@shared
def set_rule_error(t: Block, lane: int, turn: int, reason: int) -> None:
    """Stop the games. Nothing more is asked of any rule or strategy."""
    t.rule_error, t.rule_error_game, t.rule_error_turn = reason, t.game[lane], turn
    t.stop = True


@shared
def record_rule_event(t: Block, lane: int, turn: int, seat: int, opcode: int, what: tuple[int, int, int, int]) -> None:
    """A file has changed something, in this seat's turn. The deal is turn 0, and counts with the first."""
    file, game = t.rule_file, t.game[lane]
    last, place = t.changed_in[t.slot[lane], file], t.kept_counters + 2 * file
    counter_row(t, place, seat)[game] += last == 0
    counter_row(t, place + 1, seat)[game] += last != max(turn, 1)
    t.changed_in[t.slot[lane], file] = max(turn, 1)
    if t.narrated:
        if t.rule_event_count < MAX_RULE_EVENTS:
            (
                t.rule_events[t.rule_event_count, 0],
                t.rule_events[t.rule_event_count, 1],
                t.rule_events[t.rule_event_count, 2],
            ) = turn, file, opcode
            for place in range(4):
                t.rule_events[t.rule_event_count, 3 + place] = what[place]
        t.rule_event_count += 1
