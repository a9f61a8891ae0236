"""Records a learned player's choices during training. `actor.py` writes them, and the collector reads them.

A *position* is the full state of a game at a decision, including hidden cards, and only the critic reads it. A *step*
is one choice that the player made there, with the rows of features that it saw.
"""

from collections.abc import Callable
from typing import Annotated, Any

from bluffsim.sim.compiler.jit import record_at, shared
from bluffsim.sim.engine.batch.block import SEATS, Block
from bluffsim.sim.engine.batch.record import LANES, Array1D, Array2D, Record, array_of
from bluffsim.sim.engine.batch.rng import fraction, mix

MAX_ROW_WORDS = 72  # the longest row, of eight features each
MAX_OPTIONS = 16  # in a step
CHOICE_WORDS = 2  # at the end of a position, if a rule file asks: which choice is open, and for whom
POSITIONS, STEPS, ROWS = 4096, 8192, 8192
_KEEP_FACTOR = 4  # a step is kept with this many times the probability that another action had of being chosen


class StepInputs(Record):
    """The options of the step in progress: the features and the legal actions of each."""

    rows: Annotated[Array2D, array_of("i8", MAX_OPTIONS, MAX_ROW_WORDS)]
    legal: Annotated[Array1D, array_of("i8", MAX_OPTIONS)]
    options: int
    position: int  # an index into the rollout buffer, or -1 if that is full
    seat: int


class RolloutBuffer(Record):
    """Three tables, of positions, of steps and of the steps' options, followed by their lengths."""

    table: Annotated[Array2D, array_of("i8", POSITIONS, MAX_ROW_WORDS)]
    scores: Annotated[Array2D, array_of("i8", POSITIONS, SEATS)]  # heuristic, from `first_seat` on; higher is better
    first_seat: Annotated[Array1D, array_of("i2", POSITIONS)]  # the seat that `table` describes first
    game: Annotated[Array1D, array_of("i4", POSITIONS)]
    turn: Annotated[Array1D, array_of("i4", POSITIONS)]
    decision: Annotated[Array1D, array_of("i2", POSITIONS)]
    latest: Annotated[Array1D, array_of("i4", LANES)]  # each lane's position, or -1 if there was no space

    position: Annotated[Array1D, array_of("i4", STEPS)]
    seat: Annotated[Array1D, array_of("i2", STEPS)]
    head: Annotated[Array1D, array_of("i2", STEPS)]
    options: Annotated[Array1D, array_of("i4", STEPS)]
    chosen: Annotated[Array1D, array_of("i4", STEPS)]  # the option and the action, as one number
    chance: Annotated[Any, array_of("f4", STEPS)]  # the probability of the chosen action
    weight: Annotated[Any, array_of("f4", STEPS)]  # the inverse of the probability of being kept

    row: Annotated[Array2D, array_of("i8", ROWS, MAX_ROW_WORDS)]
    legal: Annotated[Array1D, array_of("i8", ROWS)]

    position_entry: int  # the address of the code that records a block's positions
    wanted: int  # for that code, the address of a flag for each lane that is asked
    min_keep_chance: float  # the probability of keeping a step whose action was certain
    choice_words: int  # CHOICE_WORDS or 0
    latest_action: int  # in a game file, as a word for the critic's next row
    latest_action_word: int  # its place in the seat's part of that row, or -1
    table_words: int
    positions: int
    steps: int
    rows: int
    choices: int  # all the steps taken, whether kept or not


rollout_buffer_at: Callable[[int], RolloutBuffer] = record_at(RolloutBuffer.layout)


@shared
def is_latest_position(buffer: RolloutBuffer, t: Block, lane: int) -> bool:
    """Return whether a lane is still at the position that was last recorded for it."""
    _stop_if_full(buffer, t)
    at, now = buffer.latest[lane], (t.game[lane], t.turns[lane], t.decision)
    return 0 <= at < buffer.positions and (buffer.game[at], buffer.turn[at], buffer.decision[at]) == now


@shared
def new_position(buffer: RolloutBuffer, t: Block, lane: int, decision: int) -> int:
    """Return the index of a new position for a lane, or -1 if there is no space."""
    _stop_if_full(buffer, t)
    if buffer.positions == POSITIONS:
        buffer.latest[lane] = -1
        return -1
    at = buffer.latest[lane] = buffer.positions
    buffer.game[at], buffer.turn[at], buffer.decision[at] = t.game[lane], t.turns[lane], decision
    buffer.positions += 1
    return at


@shared
def _stop_if_full(buffer: RolloutBuffer, t: Block) -> None:
    """Stop the games while the buffer still has room for the decisions that are under way."""
    if buffer.positions + LANES >= POSITIONS or max(buffer.steps, buffer.rows) + 4 * LANES >= ROWS:
        t.stop = True


@shared
def record_step(buffer: RolloutBuffer, step: StepInputs, head: int, words: int, chosen: int, chance: float) -> None:
    """Record a step. A nearly certain choice has little gradient, so those are subsampled and weighted up."""
    buffer.choices += 1
    keep_chance = min(max(_KEEP_FACTOR * (1 - chance), buffer.min_keep_chance), 1.0)
    is_full = step.position < 0 or buffer.rows + step.options > ROWS
    if is_full or fraction(mix(buffer.choices, buffer.game[step.position])) >= keep_chance:
        return
    at = buffer.steps
    buffer.position[at], buffer.seat[at] = step.position, step.seat
    buffer.head[at], buffer.options[at] = head, step.options
    buffer.chosen[at], buffer.chance[at], buffer.weight[at] = chosen, chance, 1 / keep_chance
    buffer.steps += 1
    for option in range(step.options):
        buffer.legal[buffer.rows] = step.legal[option]
        for word in range(words):
            buffer.row[buffer.rows, word] = step.rows[option, word]
        buffer.rows += 1
