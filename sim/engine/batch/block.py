"""Lays out a block of games that advance in lock step, with a column for each variable and a lane for each game.

Every kernel takes the block as `t`. A game's *slot* is its fixed place in the memories and logs, while its lane may
change.
"""

from typing import Annotated, ClassVar

from bluffsim.sim.compiler.bits import as_int16
from bluffsim.sim.core.house_rule import COUNTERS_PER_FILE, MAX_FILES_WITH_COUNTERS, MAX_RULE_FILES
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH, LANES, Array1D, Array2D, Array3D, Record, array_of

SEATS = 10
DECISIONS = 8
PARAMETERS = 64
MEMORY, MAX_MEMORY = 128, 1_000_000  # the default and the largest length of `view.memory`
COUNTERS = 32
LOGS = 2
RULE_STEPS = 10
MAX_RULE_EVENTS = 128  # the most that are narrated between two questions
NOBODY, DRAWN = -1, -2  # as a winner, NOBODY means that the game is unfinished
NO_SEAT = as_int16(NOBODY)  # the same, for loops that should stay 16 bits wide

# A flag in a column is 0 or 1.
Column16 = Annotated[Array1D, array_of("i2", COLUMN_LENGTH)]
Column32 = Annotated[Array1D, array_of("i4", COLUMN_LENGTH)]
Column64 = Annotated[Array1D, array_of("i8", COLUMN_LENGTH)]
BySeat16 = Annotated[Array2D, array_of("i2", SEATS, COLUMN_LENGTH)]
BySeat32 = Annotated[Array2D, array_of("i4", SEATS, COLUMN_LENGTH)]
BySeat64 = Annotated[Array2D, array_of("i8", SEATS, COLUMN_LENGTH)]


class Header(Record):
    """The state that the lanes share. It starts every game's block, so one compiled `drive` serves all games."""

    seed: int
    first_deal: int
    deal_step: int
    games: int
    dealt: int
    players: Annotated[int, array_of("i2")]
    width: int  # the lanes in use
    max_lanes: int
    advance_entry: int  # the address of the game's `advance`
    deal_entry: int  # the address of its `replace_games`, a separate entry point so that both compile in parallel
    rows: int  # the address of the rows of results
    row_length: int
    place_column: int  # the column of the rows that has the first seat's place; 0 if they have no places
    memories: int  # the address of the seats' memories
    memory_size: int  # the length of each seat's memory
    logs: Annotated[Array1D, array_of("i8", LOGS)]  # addresses; 0 for one that is not kept
    choices: int  # the address of the `ChoiceBuffer`, if a game file or a rule file asks or measures
    stop: int
    narrated: int
    tracks_leader: int
    keeps_memory: int
    counted: int  # a bit for each counter that these rules use
    kept_counters: int  # the number of those counters
    kept: Annotated[Array1D, array_of("i8", COUNTERS)]  # their indices
    ranking: Annotated[Array1D, array_of("i8", SEATS)]  # working space for one game's places; lower is better
    pooled: int  # whether the rows hold each count for the whole table, and not for each seat
    barred: Annotated[Array1D, array_of("i8", DECISIONS)]  # for each handicap, a bit for each seat under it
    # For each seat, a bit for each seat with the same bot. One call of a strategy loop answers for them all.
    same_strategy: Annotated[Array1D, array_of("i8", SEATS)]
    strategy_loops: Annotated[Array2D, array_of("i8", SEATS, DECISIONS)]
    nets: Annotated[Array2D, array_of("i8", SEATS, DECISIONS)]  # addresses, for a learned player
    parameters: Annotated[Array3D, array_of("f8", SEATS, DECISIONS, PARAMETERS)]

    # The open question.
    decision: int
    waiting: int  # a bit for each seat still to answer it
    player: int  # the seat whose strategy answers


class HooksHeader(Header):
    """The state that rule files need. `hooks/dispatch.py` explains how it is used."""

    hooks_entry: int  # the address of the game's dispatch function; 0 without rule files
    opcode: int
    operands: Annotated[Array1D, array_of("i8", 5)]
    rule_files: int
    rule_loops: Annotated[Array2D, array_of("i8", RULE_STEPS, MAX_RULE_FILES)]  # addresses; 0 if a file lacks the step
    rule_settings: Annotated[Array3D, array_of("f8", RULE_STEPS, MAX_RULE_FILES, PARAMETERS)]
    rule_streams: Annotated[Array1D, array_of("i8", RULE_STEPS)]  # from `Hooks.streams`
    counters_kept: int
    first_counter: Annotated[Array1D, array_of("i8", MAX_RULE_FILES)]

    # The step in progress.
    rule_step: int
    rule_file: int
    hook_lane_count: int  # the number of lanes that it concerns
    hook_lanes: Annotated[Array1D, array_of("i8", LANES + 1)]  # those lanes
    answered: int
    answers: Annotated[Array1D, array_of("i8", LANES + 1)]

    # What stopped the games.
    rule_error: int
    rule_error_game: int
    rule_error_turn: int

    # By slot.
    counters: Annotated[Array1D, array_of("i8", LANES * MAX_FILES_WITH_COUNTERS * COUNTERS_PER_FILE)]
    changed_in: Annotated[Array2D, array_of("i4", LANES, MAX_RULE_FILES)]  # the turn of each file's latest change

    rule_event_count: int  # the number of rule events that are yet to be narrated
    rule_events: Annotated[Array2D, array_of("i8", MAX_RULE_EVENTS, 7)]


class Block(HooksHeader):
    """The columns that every game has. Each game's `block.py` adds its own."""

    RULE_COLUMNS: ClassVar[tuple[str, ...]] = ()  # those that change only under rule files

    key_low: Column32
    key_high: Column32
    game: Column32  # the row that this lane's game will fill
    turns: Column32  # the number of turns finished
    half_time: Column32
    lead_changes: Column32
    waiting_since: BySeat32  # the value of `turns` after each seat's latest turn; 0 before its first
    longest_wait: Column32
    places: Column64  # see places.py
    leader: Column16  # the last seat to have led alone
    half_time_leader: Column16
    winner: Column16
    ended_by_rule: Column16  # whether a rule file ended the game
    slot: Column16  # where the seats' memories are: they stay put when a game changes lanes
    who: Column16  # the seat asked, or NOBODY
    yes: Column16  # the answer to a yes-or-no question
    fault: Column16
