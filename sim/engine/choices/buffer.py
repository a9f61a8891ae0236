"""`ChoiceBuffer`: the memory in which a choice is handed from a game or a rule to a seat's compiled code.

The `@shared` functions here run both compiled and as plain Python, so the two count and draw alike.
"""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from bluffsim.sim.compiler.jit import compiled_as, numbers_at, record_at, shared
from bluffsim.sim.engine.batch import rng
from bluffsim.sim.engine.batch.block import PARAMETERS, RULE_STEPS, SEATS, Block
from bluffsim.sim.engine.batch.record import Array1D, Array2D, Array3D, Record, array_of
from bluffsim.sim.engine.batch.rows import MEASURE_SCALE

MAX_CHOICES, MAX_MEASURES = 32, 32  # names, in one game
MAX_FACTS, MAX_OPTIONS = 64, 10_000  # in one decision
MAX_NUMBERS = 100_000  # in all the facts and options of one decision
MAX_ASKS_PER_CALL = 1000  # in one call of one of a rule file's functions
LARGEST_NUMBER = 2**53  # facts are held as floats
LARGEST_MEASURE = 10**12  # of one seat's sum in one game

OPTIONS_SLOT = MAX_FACTS  # a fact's slot is its place among the names of its decision's facts, in alphabetical order
EVENLY, NOT_COMPILED = 0, -1  # in place of the address of a strategy's code


class ChoiceBuffer(Record):
    # What each seat plays, by choice.
    strategies: Annotated[Array2D, array_of("i8", SEATS, MAX_CHOICES)]
    nets: Annotated[Array2D, array_of("i8", SEATS, MAX_CHOICES)]  # addresses, for a learned player
    parameters: Annotated[Array3D, array_of("f8", SEATS, MAX_CHOICES, PARAMETERS)]
    signatures: Annotated[Array1D, array_of("i8", MAX_CHOICES)]  # the names and shapes of its facts; 0 if not yet seen

    # The open choice.
    choice: int
    lane: int
    seat: int
    position: int  # of the seat's random numbers, with their key
    key: int
    used: int  # how many of `numbers`
    starts: Annotated[Array1D, array_of("i8", MAX_FACTS + 1)]  # by slot
    lengths: Annotated[Array1D, array_of("i8", MAX_FACTS + 1)]
    numbers: Annotated[Any, array_of("f8", MAX_NUMBERS)]
    failed: int  # whether it is the seat's code that stopped the game, and not the game's own

    asked: Annotated[Array1D, array_of("i8", SEATS)]  # numbers each seat's choices, to key its random numbers
    asks_left: int  # in this call of a rule's function

    measure_count: int
    measure_rows: int  # the address of all the games' measures, each laid out as in `GameRows.measures`


buffer_at: Callable[[int], ChoiceBuffer] = record_at(ChoiceBuffer.layout)
_int64s_at = numbers_at(np.int64)


@shared
def begin_rule_call(t: Block, buffer: ChoiceBuffer, seat: int) -> None:
    """Number the choices of one call of a rule's function apart from those of the turn's other calls.

    So they need no count that lasts through a game. `seat` is the step's own argument, or 0 if it takes none.
    """
    call = (t.rule_file * RULE_STEPS + t.rule_step) * (SEATS + 1) + seat
    buffer.asks_left = MAX_ASKS_PER_CALL
    for each in range(t.players):
        buffer.asked[each] = call * MAX_ASKS_PER_CALL


@shared
def open_choice(t: Block, buffer: ChoiceBuffer, lane: int, seat: int, choice: int) -> None:
    """Start a choice. Its random numbers are the seat's own, so they change no other seat's, nor the deal."""
    buffer.asked[seat] += 1
    buffer.choice, buffer.lane, buffer.seat, buffer.used = choice, lane, seat, 0
    buffer.position = rng.position(t, lane, t.turns[lane], seat)
    buffer.key = t.key_high[lane] + rng.spread(buffer.asked[seat])


@shared
def luck_of(buffer: ChoiceBuffer) -> float:
    return rng.fraction(rng.mix(buffer.position, buffer.key))


@shared
def signature_part(slot: int, shape: int) -> int:
    """Return what one fact adds to its decision's signature."""
    return rng.mix(slot, shape)


@compiled_as(lambda buffer: _int64s_at(buffer.measure_rows))
def _measures(buffer: ChoiceBuffer) -> Array1D:
    words: Array1D = vars(buffer)["measure_words"]
    return words


@shared
def add_measure(t: Block, buffer: ChoiceBuffer, lane: int, measure: int, column: int, value: float) -> bool:
    """Add a value to a measure of a lane's game, and return whether it and the sum are within the limit."""
    words, columns = _measures(buffer), t.players + 1
    total = (2 * measure * columns + column) * t.games + t.game[lane]
    if not abs(value) + abs(words[total]) / MEASURE_SCALE <= LARGEST_MEASURE:
        return False
    words[total] += round(value * MEASURE_SCALE)
    words[total + columns * t.games] += 1
    return True


@shared
def clear_measures(t: Block, buffer: ChoiceBuffer, lane: int) -> None:
    for row in range(2 * buffer.measure_count * (t.players + 1)):
        _measures(buffer)[row * t.games + t.game[lane]] = 0
