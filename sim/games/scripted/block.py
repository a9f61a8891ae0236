"""The block of a game file, which has one lane, and the bookkeeping round each game that is played in it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, ClassVar

from bluffsim.sim.compiler.jit import compiled_as, kernel, record_at, shared
from bluffsim.sim.core.game_file import ASKS_PER_TURN, CHOICES, OPTIONS
from bluffsim.sim.engine.batch import lanes
from bluffsim.sim.engine.batch.block import DRAWN, NOBODY, SEATS, Block
from bluffsim.sim.engine.batch.record import Array1D, array_of
from bluffsim.sim.engine.choices.buffer import buffer_at, clear_measures

if TYPE_CHECKING:
    from typing import Any

UNDER_WAY, ENDED, CUT_OFF = range(3)


class ScriptBlock(Block):
    max_turns: int
    asks_are_turns: bool  # the game never calls `start_turn`
    place_rows: int  # the address of the places that finished games leave

    # The game under way.
    progress: int
    asks: int
    choices_made: Annotated[Array1D, array_of("i8", SEATS)]
    options_offered: Annotated[Array1D, array_of("i8", SEATS)]

    if TYPE_CHECKING:
        session: ClassVar[Any]  # what answers a `Table` in plain Python


block_at: Callable[[int], ScriptBlock] = record_at(ScriptBlock.layout)


class CutOff(BaseException):
    """The game has gone on too long. It is no `Exception`, so that a game's own `except` lets it pass."""


def _raise() -> None:
    raise ValueError  # numba raises only an `Exception`


@compiled_as(_raise)
def _cut_off() -> None:
    raise CutOff


@shared
def count_turn(t: ScriptBlock, seat: int) -> None:
    if t.turns[0] == t.max_turns:
        t.progress = CUT_OFF
        _cut_off()
    t.turns[0] += 1
    if t.tracks_leader:
        lanes.note_turn(t, 0, seat, NOBODY)


@shared
def count_ask(t: ScriptBlock, seat: int, options: int) -> None:
    if t.asks_are_turns:
        count_turn(t, seat)
    if t.asks == ASKS_PER_TURN * t.max_turns:
        t.progress = CUT_OFF
        _cut_off()
    t.asks += 1
    if options > 1:
        t.choices_made[seat] += 1
        t.options_offered[seat] += options


@kernel
def begin_game(t: ScriptBlock) -> None:
    """Clear the block for the next of its deals."""
    buffer = buffer_at(t.choices)
    lanes.open_game(t, 0, t.dealt)
    lanes.open_extras(t, 0)
    t.progress, t.asks, buffer.failed = UNDER_WAY, 0, False
    for seat in range(t.players):
        t.choices_made[seat] = t.options_offered[seat] = t.ranking[seat] = buffer.asked[seat] = 0
    clear_measures(t, buffer, 0)


@kernel
def end_game(t: ScriptBlock) -> None:
    """Write the rows of a game that has ended or has been cut off."""
    game, places = t.dealt, lanes.rows_at(t.place_rows)
    has_places = t.progress == ENDED and t.ranking[0] != 0  # a draw leaves them all 0
    t.winner[0] = DRAWN if t.progress == ENDED else NOBODY
    t.turns[0] = t.turns[0] if t.progress == ENDED else t.max_turns
    for seat in range(t.players - 1, -1, -1):
        place = 1
        for other in range(t.players):
            place += t.ranking[other] < t.ranking[seat]
        places[seat * t.games + game] = place * has_places
        t.winner[0] = seat if has_places and place == 1 else t.winner[0]
        lanes.counter_row(t, CHOICES, seat)[game] += t.choices_made[seat]
        lanes.counter_row(t, OPTIONS, seat)[game] += t.options_offered[seat]
    lanes.write_outcomes(t, 0, 1)
    t.dealt += 1
