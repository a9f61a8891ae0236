"""The facts of a block of Cheat games. A set of cards or of ranks is stored as its `bits`."""

from typing import Annotated

import numpy as np

from bluffsim.sim.engine.block import NOBODY, SEATS, Block, BySeat16, BySeat64, Column16, Column64
from bluffsim.sim.engine.interface import columns_for
from bluffsim.sim.engine.record import LANES, ROW, Numbers, Stack, Stacks, stored
from bluffsim.sim.games.cheat.cards import EVERY_RANK, JOKER, only
from bluffsim.sim.games.cheat.counters import COUNTERS
from bluffsim.sim.games.cheat.rules import MOST_CARDS, RANK_NAMES, CheatRules
from bluffsim.sim.games.cheat.view import Rules

PLAY, DOUBT = range(2)


class CheatBlock(Block):
    rules: Annotated[Rules, columns_for(CheatRules)]
    deck: int  # every card
    cards: int  # how many that is
    opening: int  # the ranks that the first turn may claim
    pack: Annotated[Numbers, stored("i8", MOST_CARDS)]  # each card as a set of one
    first_sizes: Annotated[Numbers, stored("i8", SEATS)]
    dealt_up_to: Annotated[Stack, stored("i8", SEATS, LANES)]  # the deals to come: each hand plus those before it

    # The seats take turns across the whole block. A lane where it is another's turn waits.
    mover: int
    in_turn: bool
    seat: int  # the one being asked
    questions: int  # put to opponents so far this turn

    hand: BySeat64
    pile: Column64
    in_play: Column64  # the ranks not removed
    allowed: Column64
    size: BySeat16  # of each hand, as announced
    pile_size: Column16  # as announced
    next: Column16  # the seat to move; NOBODY once the game is over
    lead: Column16
    passes: Column16  # in a row
    rank: Column16  # of the last claim; 0 before the first
    count: Column16
    last_lie: Column16
    counts: Annotated[Stacks, stored("i4", len(COUNTERS.names), SEATS, ROW)]

    # This turn.
    laid: Column64
    said_rank: Column16
    said_count: Column16  # 0 for a pass, and in a waiting lane
    laid_size: Column16
    moving: Column16
    lie: Column16
    forced: Column16  # the mover could neither play truly nor pass
    emptied: Column16
    open: Column16  # to a call
    place: BySeat16  # in the queue to call
    spotted: Column16  # by the seat asked
    caller: Column16
    taker: Column16

    # Kept only if a strategy reads them.
    keeps_my_pile: bool
    pile_claims: Column64
    my_pile: BySeat64
    keeps_rumoured: bool
    rumoured: BySeat64
    claimed: BySeat64
    keeps_seen: bool
    seen: Annotated[Stacks, stored("i8", SEATS, SEATS, ROW)]  # by one seat, going into another's hand


def set_up(t: CheatBlock, rules: CheatRules, names_read: frozenset[str]) -> None:
    pack = [only(rank).bits for rank in RANK_NAMES for _ in range(t.rules.jokers if rank == JOKER else rules.copies)]
    np.asarray(t.pack)[: len(pack)] = pack
    t.deck, t.cards = sum(pack), len(pack)
    # One card at a time from the first seat, so early seats may hold one more.
    np.asarray(t.first_sizes)[: rules.players] = [len(pack[seat :: rules.players]) for seat in range(rules.players)]
    t.opening = next((only(rank).bits for rank, name in RANK_NAMES.items() if name == rules.opening_rank), EVERY_RANK)
    t.keeps_seen = "seen" in names_read
    t.keeps_rumoured = bool({"rumoured", "claimed"} & names_read)
    t.keeps_my_pile = t.keeps_rumoured or bool({"seen", "my_pile", "unseen", "pile_claims"} & names_read)
    t.mover = rules.players - 1
    np.asarray(t.next)[:] = NOBODY
