"""A block of games in lock step: a column for each fact, and a lane for each game. Kernels call it `t`."""

from typing import Annotated

from bluffsim.sim.engine.record import LANES, ROW, Numbers, Record, Stack, Stacks, stored
from bluffsim.sim.jit.bits import as_int16
from bluffsim.sim.rules.house_rule import COUNTERS_EACH, KEEPERS, RULE_FILES

SEATS = 10
DECISIONS = 8
PARAMETERS = 64
MEMORY, MOST_MEMORY = 128, 1_000_000  # numbers: what a strategy has, and what it may ask for
COUNTERS = 32
LOGS = 2
RULE_STEPS = 8
RULINGS = 128  # that a story is told of between two questions
NOBODY, DRAWN = -1, -2  # as a game's winner, NOBODY is one that is unfinished
NO_SEAT = as_int16(NOBODY)  # the same, for loops that should stay 16 bits wide

# A flag in a column is 0 or 1.
Column16 = Annotated[Numbers, stored("i2", ROW)]
Column32 = Annotated[Numbers, stored("i4", ROW)]
Column64 = Annotated[Numbers, stored("i8", ROW)]
BySeat16 = Annotated[Stack, stored("i2", SEATS, ROW)]
BySeat32 = Annotated[Stack, stored("i4", SEATS, ROW)]
BySeat64 = Annotated[Stack, stored("i8", SEATS, ROW)]


class Header(Record):
    """What the lanes share. It is at the same place in every game's block, so one `drive` serves them all."""

    seed: int
    first_deal: int
    deal_step: int
    games: int
    dealt: int
    players: Annotated[int, stored("i2")]
    width: int  # the lanes in use
    most_lanes: int
    engine: int  # the address of the game's `advance`
    dealer: int  # and of its `replace_games`, which is compiled apart so that another core can take it
    rows: int  # the address of what finished games leave
    row_length: int
    memories: int  # the address of the seats' memories
    memory_size: int  # of each
    logs: Annotated[Numbers, stored("i8", LOGS)]  # addresses; 0 for one that is not kept
    stop: int
    narrated: int
    follows_lead: int
    remembers: int
    counted: int  # a bit for each counter that these rules use
    kept_counters: int  # how many those are
    kept: Annotated[Numbers, stored("i8", COUNTERS)]  # and which
    pooled: int  # whether the rows hold each count for the whole table, and not for each seat
    barred: Annotated[Numbers, stored("i8", DECISIONS)]  # for each handicap, a bit for each seat under it
    alike: Annotated[Numbers, stored("i8", SEATS)]  # a bit for each seat with the same strategy: one call serves all
    deciders: Annotated[Stack, stored("i8", SEATS, DECISIONS)]
    nets: Annotated[Stack, stored("i8", SEATS, DECISIONS)]  # addresses, for a learned player
    parameters: Annotated[Stacks, stored("f8", SEATS, DECISIONS, PARAMETERS)]

    # The open question.
    decision: int
    waiting: int  # a bit for each seat still to answer it
    player: int  # the seat whose strategy answers


class HouseHeader(Header):
    """What rule files need. house.py says how it is used."""

    house: int  # the address of the game's `enforce`; 0 without rule files
    errand: int
    orders: Annotated[Numbers, stored("i8", 5)]
    rule_files: int
    followers: Annotated[Stack, stored("i8", RULE_STEPS, RULE_FILES)]  # addresses; 0 where a file lacks the step
    rule_settings: Annotated[Stacks, stored("f8", RULE_STEPS, RULE_FILES, PARAMETERS)]
    counters_kept: int
    first_counter: Annotated[Numbers, stored("i8", RULE_FILES)]

    # The step under way.
    rule_step: int
    rule_file: int
    consulting: int  # in so many lanes
    consulted: Annotated[Numbers, stored("i8", LANES + 1)]  # which those are
    answered: int
    answers: Annotated[Numbers, stored("i8", LANES + 1)]

    # What stopped the games.
    objection: int
    objected_game: int
    objected_turn: int

    # By slot.
    counters: Annotated[Numbers, stored("i8", LANES * KEEPERS * COUNTERS_EACH)]
    changed_in: Annotated[Stack, stored("i4", LANES, RULE_FILES)]  # the last turn in which each file changed anything

    ruled_on: int  # how many rulings a story has yet to tell
    rulings: Annotated[Stack, stored("i8", RULINGS, 7)]


class Block(HouseHeader):
    """The columns that every game has. Each game's `block.py` adds its own."""

    key_low: Column32
    key_high: Column32
    game: Column32  # the row that this lane's game will fill
    turns: Column32  # those finished
    half_time: Column32
    lead_changes: Column32
    waiting_since: BySeat32  # the turns finished with a seat's last one; 0 before its first
    longest_wait: Column32
    leader: Column16  # the last seat to have led alone
    half_time_leader: Column16
    winner: Column16
    ruled: Column16  # the game's end is a rule file's doing
    slot: Column16  # where the seats' memories are: they stay put when a game changes lanes
    who: Column16  # the seat asked, or NOBODY
    yes: Column16  # the answer to a yes-or-no question
    fault: Column16
