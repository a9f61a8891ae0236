"""A block of games in lock step: the columns that every game has, and the loop that drives any engine.

The block `t` is one record with a column for each fact and a lane for each game. An engine's `advance` plays on
until some lanes need a decision, and says who is asked. `drive` has the seats' strategies answer, or returns to
Python for those that are not compiled, and calls `advance` again.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from bluffsim.sim.engine.chance import scramble, split
from bluffsim.sim.jit.bits import lowest_bit
from bluffsim.sim.jit.compiler import call_entry, kernel, numbers_at, record_at, shared

LANES = 256
ROW = LANES + 32  # a column's length: unpadded, all of one lane's facts would compete for the same few cache lines
SEATS = 10
DECISIONS = 8
PARAMETERS = 64
MEMORY = 128
COUNTERS = 32
NOBODY = -1
NO_SEAT = np.int16(NOBODY)  # the same, for loops that should stay 16 bits wide

# What `advance` and `drive` stop for.
DONE, QUESTION, TURN_OVER, FAULT = range(4)

# The first columns of the rows that a block writes, one row a game. Each kept counter follows, a column a seat.
WINNER, TURNS, HALF_TIME, HALF_TIME_LEADER, LEAD_CHANGES, FIRST_COUNTER = range(6)

_HEADER: list[Any] = [
    *((name, "i8") for name in ["seed", "first_deal", "deal_step", "games", "dealt"]),
    *((name, "i8") for name in ["players", "width", "most_lanes", "engine", "rows", "row_length", "memories"]),
    *((name, "i8") for name in ["stop", "narrated", "follows_lead", "remembers", "kept_counters"]),
    # The open question: which decision, a bit for each seat still to answer it, and the seat whose strategy answers.
    *((name, "i8") for name in ["decision", "waiting", "player"]),
    ("barred", "i8", (DECISIONS,)),  # for each handicap, a bit for each seat under it
    ("alike", "i8", (SEATS,)),  # a bit for each seat with the same strategy: one call answers for them all
    ("kept", "i8", (COUNTERS,)),
    ("deciders", "i8", (SEATS, DECISIONS)),
    ("parameters", "f8", (SEATS, DECISIONS, PARAMETERS)),
]
HEADER = np.dtype(_HEADER)

Column = tuple[str, str] | tuple[str, str, tuple[int, ...]]
_COLUMNS: list[Column] = [
    ("key_low", "i4"),
    ("key_high", "i4"),
    ("game", "i4"),  # the row that this lane's game will fill
    ("turns", "i4"),  # those finished
    ("half_time", "i4"),
    ("lead_changes", "i4"),
    ("leader", "i2"),  # the last seat to have led alone
    ("half_time_leader", "i2"),
    ("winner", "i2"),
    ("slot", "i2"),  # where the seats' memories are: they stay put when a game changes lanes
    ("who", "i2"),  # the seat asked, or NOBODY
    ("yes", "i2"),  # the answer to a yes-or-no question
    ("fault", "i2"),
]


def layout(scalars: Sequence[Any], columns: Sequence[Column]) -> np.dtype[Any]:
    """A game's block: the header, its own scalars, then its columns. A span, such as `i4_stacks`, covers all of a kind.

    Plain columns lie together, apart from stacks of them. Before a vectorised loop, LLVM checks at run time that a
    seat's row is outside the whole range of plain columns that the loop uses, and if not takes a slow path in silence.
    """
    head = np.dtype([*_HEADER, *scalars], align=True)
    fields = {name: (field[0], field[1]) for name, field in (head.fields or {}).items()}
    offset = -(-head.itemsize // 64) * 64
    for stacked, width in itertools.product((False, True), ("i8", "i4", "i2")):
        start = offset
        for name, kind, *shape in [*_COLUMNS, *columns]:
            if (bool(shape), kind) == (stacked, width):
                fields[name] = (np.dtype((kind, (*(shape[0] if shape else ()), ROW))), offset)
                offset += fields[name][0].itemsize
        rows = (offset - start) // np.dtype(width).itemsize // ROW
        if rows:
            fields[f"{width}_{'stacks' if stacked else 'columns'}"] = (np.dtype((width, (rows, ROW))), start)
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": offset}, align=True)


header_at = record_at(HEADER)
rows_at = numbers_at(np.int32)
floats_at = numbers_at(np.float64)


def drive(address: int) -> int:
    """Play until the games are done, or Python is needed. Call it again to go on."""
    t = header_at(address)
    while not t.stop:
        while t.waiting:
            t.player = lowest_bit(t.waiting)
            t.waiting &= ~t.alike[t.player]
            decider = t.deciders[t.player, t.decision]
            if not decider:
                return QUESTION
            if call_entry(decider, address):
                return FAULT
        status: int = call_entry(t.engine, address)
        if status != QUESTION:
            return status
    return DONE


@shared
def deal_key(t: Any, game: int, use: int) -> Any:
    """64 bits for one use in a game: 0 keys its turns' streams, and the rest are the game's to use in dealing."""
    return split(split(scramble(np.uint64(t.seed)), t.first_deal + game * t.deal_step), use)


@shared
def halves(key: Any) -> tuple[Any, Any]:
    return np.int32(key), np.int32(key >> np.uint64(32))


@shared
def open_game(t: Any, lane: int, game: int) -> None:
    t.key_low[lane], t.key_high[lane] = halves(deal_key(t, game, 0))
    t.game[lane], t.turns[lane], t.winner[lane] = game, 0, NOBODY


@kernel
def open_extras(t: Any, lane: int) -> None:
    """What only some runs keep."""
    if t.remembers:
        memory = floats_at(memory_address(t, lane, 0))
        for place in range(t.players * MEMORY):
            memory[place] = 0
    if t.follows_lead:
        t.half_time[lane] = row(t, HALF_TIME)[t.game[lane]]
        t.leader[lane] = t.half_time_leader[lane] = NOBODY
        t.lead_changes[lane] = 0


@shared
def memory_address(t: Any, lane: int, seat: int) -> int:
    address: int = t.memories + (t.slot[lane] * t.players + seat) * MEMORY * 8
    return address


@shared
def note_leader(t: Any, lane: int, leader: int) -> None:
    """After a turn. A tie (NOBODY) is no change of lead."""
    if t.turns[lane] == t.half_time[lane]:
        t.half_time_leader[lane] = leader
    if leader != NOBODY:
        t.lead_changes[lane] += t.leader[lane] != NOBODY and t.leader[lane] != leader
        t.leader[lane] = leader


@shared
def row(t: Any, column: int) -> Any:
    """One column of the rows, indexed by game."""
    return rows_at(t.rows + 4 * column * t.row_length)


@shared
def counter_row(t: Any, place: int, seat: int) -> Any:
    """The column for a seat's count of the counter `t.kept[place]`."""
    return row(t, FIRST_COUNTER + place * t.players + seat)


@shared
def write_outcomes(t: Any, lane: int, games: int) -> None:
    """For `games` neighbouring lanes, which hold consecutive games."""
    game, winners, turns = t.game[lane], row(t, WINNER), row(t, TURNS)
    for i in range(games):
        winners[game + i], turns[game + i] = t.winner[lane + i], t.turns[lane + i]
    if t.follows_lead:
        for i in range(games):
            row(t, HALF_TIME_LEADER)[game + i] = t.half_time_leader[lane + i]
            row(t, LEAD_CHANGES)[game + i] = t.lead_changes[lane + i]


@kernel
def drop_lane(t: Any, lane: int) -> None:
    """Narrow the block by moving its last game here, so that a few long games don't keep every lane turning."""
    t.width -= 1
    _move(t.i8_columns, t.width, lane)
    _move(t.i4_columns, t.width, lane)
    _move(t.i2_columns, t.width, lane)
    _move(t.i8_stacks, t.width, lane)
    _move(t.i4_stacks, t.width, lane)
    _move(t.i2_stacks, t.width, lane)


@shared
def _move(span: Any, source: int, target: int) -> None:
    for column in range(len(span)):
        span[column, target] = span[column, source]
