"""Holds the loop that drives any game's block, and the helpers with which a game enters a lane and leaves it.

A game's `advance` plays on until some lanes need a decision, and records who is asked. `drive` calls those seats'
strategy loops, or returns to Python for any that are not compiled, and then calls `advance` again. `Rollout` calls
`drive`, and the games' kernels call the rest.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from bluffsim.sim.compiler.bits import has_bit, lowest_bit
from bluffsim.sim.compiler.jit import call_entry, kernel, numbers_at, record_at, shared
from bluffsim.sim.engine.batch.block import NOBODY, Block, Header
from bluffsim.sim.engine.batch.record import Array1D, Array2D
from bluffsim.sim.engine.batch.rng import split, splitmix64

# The statuses that `advance` and `drive` return.
DONE, QUESTION, TURN_OVER, FAULT = range(4)

# The first columns of the results, which have a row for each game. Each kept counter follows, with a column per seat,
# and then any places.
WINNER, TURNS, HALF_TIME, HALF_TIME_LEADER, LEAD_CHANGES, LONGEST_WAIT, LEFT_OUT, FIRST_COUNTER = range(8)

_VECTOR_LANES = 32  # the most in a vector
_FEW_GAMES = 3  # which are quicker one at a time than in a vector

header_at: Callable[[int], Header] = record_at(Header.layout)
rows_at: Callable[[int], Array1D] = numbers_at(np.int32)
floats_at = numbers_at(np.float64)


def drive(address: int) -> int:
    """Play until the games are done, or Python is needed. Call it again to go on."""
    t = header_at(address)
    while not t.stop:
        while t.waiting:
            t.player = lowest_bit(t.waiting)
            t.waiting &= ~t.same_strategy[t.player]
            strategy_loop = t.strategy_loops[t.player, t.decision]
            if not strategy_loop:
                return QUESTION
            if call_entry(strategy_loop, address):
                return FAULT
        status: int = call_entry(t.advance_entry, address)
        if status != QUESTION:
            return status
    return DONE


@shared
def deal_key(t: Block, game: int, use: int) -> Any:
    """Return 64 random bits for one use in a game. Use 0 keys the streams of its turns; the rest are for dealing."""
    return split(split(splitmix64(np.uint64(t.seed)), t.first_deal + game * t.deal_step), use)


@shared
def halves(key: Any) -> tuple[Any, Any]:
    return np.int32(key), np.int32(key >> np.uint64(32))


@shared
def open_game(t: Block, lane: int, game: int) -> None:
    t.key_low[lane], t.key_high[lane] = halves(deal_key(t, game, 0))
    t.game[lane], t.turns[lane], t.winner[lane], t.places[lane] = game, 0, NOBODY, 0


@kernel
def open_extras(t: Block, lane: int) -> None:
    """Reset a lane's memories and its statistics of leads and waits, where the run keeps them."""
    if t.keeps_memory:
        memory = floats_at(memory_address(t, lane, 0))
        for place in range(t.players * t.memory_size):
            memory[place] = 0
    if t.tracks_leader:
        t.half_time[lane] = row(t, HALF_TIME)[t.game[lane]]
        t.leader[lane] = t.half_time_leader[lane] = NOBODY
        t.lead_changes[lane] = t.longest_wait[lane] = 0
        for seat in range(t.players):
            t.waiting_since[seat, lane] = 0


@shared
def memory_address(t: Block, lane: int, seat: int) -> int:
    return t.memories + (t.slot[lane] * t.players + seat) * t.memory_size * 8


@shared
def note_turn(t: Block, lane: int, mover: int, leader: int) -> None:
    """Record who has just had a turn, which ends their wait, and who leads after it. A tie is given as NOBODY."""
    turn, since = t.turns[lane], 0
    for seat in range(t.players):  # a store that depends on the mover would not vectorise
        waiting = t.waiting_since[seat, lane]
        since = waiting if seat == mover else since
        t.waiting_since[seat, lane] = turn if seat == mover else waiting
    t.longest_wait[lane] = max(t.longest_wait[lane], turn - 1 - since)
    if turn == t.half_time[lane]:
        t.half_time_leader[lane] = leader
    if leader != NOBODY:
        t.lead_changes[lane] += t.leader[lane] != NOBODY and t.leader[lane] != leader
        t.leader[lane] = leader


@shared
def row(t: Header, column: int) -> Array1D:
    """Return one column of the results, indexed by game."""
    return rows_at(t.rows + 4 * column * t.row_length)


@shared
def is_kept(t: Block, counter: int) -> bool:
    return has_bit(t.counted, counter)


@shared
def is_barred(t: Block, handicap: int, seat: int) -> bool:
    return has_bit(t.barred[handicap], seat)


@shared
def counter_row(t: Block, place: int, seat: int) -> Array1D:
    """Return the column of results that holds a seat's count of the counter `t.kept[place]`."""
    return row(t, FIRST_COUNTER + (place if t.pooled else place * t.players + seat))


@shared
def write_outcomes(t: Block, lane: int, games: int) -> None:
    """Write the results of `games` neighbouring lanes from `lane` on, which must hold consecutive games."""
    game, winners, turns = t.game[lane], row(t, WINNER), row(t, TURNS)
    for i in range(games):
        winners[game + i], turns[game + i] = t.winner[lane + i], t.turns[lane + i]
    if t.tracks_leader:
        for i in range(games):
            _write_leads_and_waits(t, lane + i, game + i)


@kernel
def _write_leads_and_waits(t: Block, lane: int, game: int) -> None:
    longest, left_out = t.longest_wait[lane], 0
    for seat in range(t.players):  # the game's end is the end of every wait
        longest = max(longest, t.turns[lane] - t.waiting_since[seat, lane])
        left_out += t.waiting_since[seat, lane] == 0
    row(t, HALF_TIME_LEADER)[game], row(t, LEAD_CHANGES)[game] = t.half_time_leader[lane], t.lead_changes[lane]
    row(t, LONGEST_WAIT)[game], row(t, LEFT_OUT)[game] = longest, left_out


@shared
def lanes_for(games: int) -> int:
    """Return how many lanes to give so many games. Idle lanes that fill a vector cost less than a few scalar ones."""
    return games + (-games % _VECTOR_LANES if games % _VECTOR_LANES > _FEW_GAMES else 0)


@kernel
def drop_lane(t: Any, lane: int) -> None:
    """Narrow the block by moving its last game into this lane, so that a few long games do not keep it wide."""
    t.width -= 1
    if lane == t.width:
        return
    _move(t.i8_columns, t.width, lane)
    _move(t.i4_columns, t.width, lane)
    _move(t.i2_columns, t.width, lane)
    _move(t.i8_stacks, t.width, lane)
    _move(t.i4_stacks, t.width, lane)
    _move(t.i2_stacks, t.width, lane)


@shared
def _move(span: Array2D, source: int, target: int) -> None:
    for column in range(len(span)):
        span[column, target] = span[column, source]
