"""What is written down while a learned player practises, for it to learn from.

A *position* is the whole table at a decision, hidden cards and all. Only the critic that judges the player reads it. A
*step* is one choice that the player made there, with the rows of features that it saw.
"""

from collections.abc import Callable
from typing import Annotated, Any

from bluffsim.sim.engine.block import SEATS, Block
from bluffsim.sim.engine.chance import fraction, mix
from bluffsim.sim.engine.record import LANES, Numbers, Record, Stack, stored
from bluffsim.sim.jit.compiler import record_at, shared

WORDS = 72  # the longest row, of eight features each
MOST_OPTIONS = 16  # in a step
POSITIONS, STEPS, ROWS = 4096, 8192, 8192
_SURE = 4  # a step that had a chance of under 1 in this of going otherwise is not always written down


class Step(Record):
    """The one under way."""

    rows: Annotated[Stack, stored("i8", MOST_OPTIONS, WORDS)]
    legal: Annotated[Numbers, stored("i8", MOST_OPTIONS)]
    options: int
    position: int  # in the notebook; below 0 if that is full
    seat: int


class Notebook(Record):
    table: Annotated[Stack, stored("i8", POSITIONS, WORDS)]
    standing: Annotated[Stack, stored("i2", POSITIONS, SEATS)]  # of each seat: the more, the likelier to win
    first_seat: Annotated[Numbers, stored("i2", POSITIONS)]  # the one that `table` counts the seats from
    game: Annotated[Numbers, stored("i4", POSITIONS)]
    turn: Annotated[Numbers, stored("i4", POSITIONS)]
    decision: Annotated[Numbers, stored("i2", POSITIONS)]
    latest: Annotated[Numbers, stored("i4", LANES)]  # each lane's position

    position: Annotated[Numbers, stored("i4", STEPS)]
    seat: Annotated[Numbers, stored("i2", STEPS)]
    skill: Annotated[Numbers, stored("i2", STEPS)]
    options: Annotated[Numbers, stored("i4", STEPS)]
    chosen: Annotated[Numbers, stored("i4", STEPS)]  # the option and the action, as one number
    chance: Annotated[Any, stored("f4", STEPS)]  # that it had
    weight: Annotated[Any, stored("f4", STEPS)]  # how many steps it stands for

    row: Annotated[Stack, stored("i8", ROWS, WORDS)]
    legal: Annotated[Numbers, stored("i8", ROWS)]

    least_kept: float  # the chance that even a sure step is written down
    table_words: int
    positions: int
    steps: int
    rows: int
    choices: int  # all the steps taken, written down or not


notebook_at: Callable[[int], Notebook] = record_at(Notebook.layout)


@shared
def open_position(book: Notebook, t: Block, lane: int) -> tuple[int, bool]:
    """Its place, and whether it is new. All who answer one question share one. A book that fills up stops the games."""
    if book.positions + LANES >= POSITIONS or max(book.steps, book.rows) + 4 * LANES >= ROWS:
        t.stop = True
    at, now = book.latest[lane], (t.game[lane], t.turns[lane], t.decision)
    if at < book.positions and (book.game[at], book.turn[at], book.decision[at]) == now:
        return at, False
    if book.positions == POSITIONS:
        return -1, False
    at = book.latest[lane] = book.positions
    book.game[at], book.turn[at], book.decision[at] = now
    book.positions += 1
    return at, True


@shared
def note_step(book: Notebook, step: Step, skill: int, words: int, chosen: int, chance: float) -> None:
    """A choice that was nearly sure has little to teach, so few of those are kept, and each counts for more."""
    book.choices += 1
    kept = min(max(_SURE * (1 - chance), book.least_kept), 1.0)
    is_full = step.position < 0 or book.rows + step.options > ROWS
    if is_full or fraction(mix(book.choices, book.game[step.position])) >= kept:
        return
    at = book.steps
    book.position[at], book.seat[at], book.skill[at], book.options[at] = step.position, step.seat, skill, step.options
    book.chosen[at], book.chance[at], book.weight[at] = chosen, chance, 1 / kept
    book.steps += 1
    for option in range(step.options):
        book.legal[book.rows] = step.legal[option]
        for word in range(words):
            book.row[book.rows, word] = step.rows[option, word]
        book.rows += 1
