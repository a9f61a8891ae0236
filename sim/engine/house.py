"""How a game follows rule files. Each game's `house.py` has its steps, and its `table.py` what a rule is given.

At each step, `advance` sends the game's `enforce` on an errand. That lists the lanes which the step concerns, has each
file's function called for them, and checks and applies the answers. A `Table` sends it on errands too, to move cards or
lives. So all of that is compiled once, and an edited rule compiles only its own lines.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import NoneType

from bluffsim.sim.engine.block import RULE_STEPS, RULINGS, Block
from bluffsim.sim.engine.lanes import counter_row
from bluffsim.sim.engine.rule_counters import first_of
from bluffsim.sim.jit.compiler import ENTRY_TYPE, call_entry, compiled_as, shared
from bluffsim.sim.rules.game import Game

RAISED = -1  # as an objection, beside the game's own reasons
ENDING, FIRST_ACTION = RULE_STEPS, RULE_STEPS + 1  # errands, after the steps

# As a rule counts seats, which is from 1.
NO_ONE, DRAW = 0, -1


@dataclass(frozen=True)
class Step:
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
class House:
    steps: Sequence[Step]
    table: type  # made from the block, the lane, the step and some dice
    enforce: Callable[[int], int]
    reasons: Sequence[str]  # for each objection from 1

    @staticmethod
    def of(game: Game) -> "House":
        house: House = game.module("house").HOUSE
        return house

    @property
    def names(self) -> list[str]:
        return [step.name for step in self.steps]


@compiled_as(lambda t: call_entry(t.house, t))
def _enforce(t: Block) -> int:
    return int(ENTRY_TYPE(t.house)(t.address))


@shared
def follow_rules(t: Block, step: int) -> None:
    if t.house:
        t.errand = step
        _enforce(t)


@shared
def order(t: Block, errand: int, lane: int, a: int, b: int, c: int, d: int) -> None:
    t.errand = errand
    t.orders[0], t.orders[1], t.orders[2], t.orders[3], t.orders[4] = lane, a, b, c, d
    _enforce(t)


@shared
def open_house(t: Block, lane: int) -> None:
    t.ruled[lane] = False
    for counter in range(t.counters_kept):
        t.counters[first_of(t, lane) + counter] = 0
    for file in range(t.rule_files):
        t.changed_in[t.slot[lane], file] = 0


@shared
def consult(t: Block, step: int, file: int, lanes: int) -> None:
    """Call a file's function for the first lanes of `t.consulted`. It stops at one where that raises."""
    t.rule_step, t.rule_file, t.consulting, t.answered = step, file, lanes, 0
    call_entry(t.followers[step, file], t)


@shared
def object_to(t: Block, lane: int, turn: int, reason: int) -> None:
    """Stop the games. Nothing more is asked of any rule or strategy."""
    t.objection, t.objected_game, t.objected_turn = reason, t.game[lane], turn
    t.stop = True


@shared
def note_ruling(t: Block, lane: int, turn: int, seat: int, errand: int, what: tuple[int, int, int, int]) -> None:
    """A file has changed something, in this seat's turn. The deal is turn 0, and counts with the first."""
    file, game = t.rule_file, t.game[lane]
    last, place = t.changed_in[t.slot[lane], file], t.kept_counters + 2 * file
    counter_row(t, place, seat)[game] += last == 0
    counter_row(t, place + 1, seat)[game] += last != max(turn, 1)
    t.changed_in[t.slot[lane], file] = max(turn, 1)
    if t.narrated:
        if t.ruled_on < RULINGS:
            t.rulings[t.ruled_on, 0], t.rulings[t.ruled_on, 1], t.rulings[t.ruled_on, 2] = turn, file, errand
            for place in range(4):
                t.rulings[t.ruled_on, 3 + place] = what[place]
        t.ruled_on += 1
