"""What is written down while a learned player practises, for it to learn from.

A *position* is the whole table at a decision, hidden cards and all. Only the critic that judges the player reads it. A
*step* is one choice that the player made there, with the rows of features that it saw.
"""

from collections.abc import Callable
from typing import Annotated, Any

from bluffsim.sim.compiler.jit import record_at, shared
from bluffsim.sim.engine.batch.block import SEATS, Block
from bluffsim.sim.engine.batch.record import LANES, Array1D, Array2D, Record, array_of
from bluffsim.sim.engine.batch.rng import fraction, mix

MAX_ROW_WORDS = 72  # the longest row, of eight features each
MAX_OPTIONS = 16  # in a step
POSITIONS, STEPS, ROWS = 4096, 8192, 8192
_SURE = 4  # a step that had a chance of under 1 in this of going otherwise is not always written down


class StepInputs(Record):
    """The one under way."""

    rows: Annotated[Array2D, array_of("i8", MAX_OPTIONS, MAX_ROW_WORDS)]
    legal: Annotated[Array1D, array_of("i8", MAX_OPTIONS)]
    options: int
    position: int  # in the notebook; below 0 if that is full
    seat: int


class RolloutBuffer(Record):
    table: Annotated[Array2D, array_of("i8", POSITIONS, MAX_ROW_WORDS)]
    standing: Annotated[Array2D, array_of("i2", POSITIONS, SEATS)]  # of each seat: the more, the likelier to win
    first_seat: Annotated[Array1D, array_of("i2", POSITIONS)]  # the one that `table` counts the seats from
    game: Annotated[Array1D, array_of("i4", POSITIONS)]
    turn: Annotated[Array1D, array_of("i4", POSITIONS)]
    decision: Annotated[Array1D, array_of("i2", POSITIONS)]
    latest: Annotated[Array1D, array_of("i4", LANES)]  # each lane's position

    position: Annotated[Array1D, array_of("i4", STEPS)]
    seat: Annotated[Array1D, array_of("i2", STEPS)]
    head: Annotated[Array1D, array_of("i2", STEPS)]
    options: Annotated[Array1D, array_of("i4", STEPS)]
    chosen: Annotated[Array1D, array_of("i4", STEPS)]  # the option and the action, as one number
    chance: Annotated[Any, array_of("f4", STEPS)]  # that it had
    weight: Annotated[Any, array_of("f4", STEPS)]  # how many steps it stands for

    row: Annotated[Array2D, array_of("i8", ROWS, MAX_ROW_WORDS)]
    legal: Annotated[Array1D, array_of("i8", ROWS)]

    min_keep_chance: float  # the chance that even a sure step is written down
    table_words: int
    positions: int
    steps: int
    rows: int
    choices: int  # all the steps taken, written down or not


rollout_buffer_at: Callable[[int], RolloutBuffer] = record_at(RolloutBuffer.layout)


@shared
def record_position(buffer: RolloutBuffer, t: Block, lane: int) -> tuple[int, bool]:
    """Its place, and whether it is new. All who answer one question share one. A book that fills up stops the games."""
    if buffer.positions + LANES >= POSITIONS or max(buffer.steps, buffer.rows) + 4 * LANES >= ROWS:
        t.stop = True
    at, now = buffer.latest[lane], (t.game[lane], t.turns[lane], t.decision)
    if at < buffer.positions and (buffer.game[at], buffer.turn[at], buffer.decision[at]) == now:
        return at, False
    if buffer.positions == POSITIONS:
        return -1, False
    at = buffer.latest[lane] = buffer.positions
    buffer.game[at], buffer.turn[at], buffer.decision[at] = now
    buffer.positions += 1
    return at, True


@shared
def record_step(buffer: RolloutBuffer, step: StepInputs, skill: int, words: int, chosen: int, chance: float) -> None:
    """A choice that was nearly sure has little to teach, so few of those are kept, and each counts for more."""
    buffer.choices += 1
    kept = min(max(_SURE * (1 - chance), buffer.min_keep_chance), 1.0)
    is_full = step.position < 0 or buffer.rows + step.options > ROWS
    if is_full or fraction(mix(buffer.choices, buffer.game[step.position])) >= kept:
        return
    at = buffer.steps
    buffer.position[at], buffer.seat[at], buffer.head[at], buffer.options[at] = (
        step.position,
        step.seat,
        skill,
        step.options,
    )
    buffer.chosen[at], buffer.chance[at], buffer.weight[at] = chosen, chance, 1 / kept
    buffer.steps += 1
    for option in range(step.options):
        buffer.legal[buffer.rows] = step.legal[option]
        for word in range(words):
            buffer.row[buffer.rows, word] = step.rows[option, word]
        buffer.rows += 1
