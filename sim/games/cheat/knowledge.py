"""What each seat has seen and heard in Cheat. It changes no game, and is kept only if a strategy reads it."""

from bluffsim.sim.engine.block import NOBODY
from bluffsim.sim.games.cheat.block import CheatBlock
from bluffsim.sim.games.cheat.cards import Cards, as_claimed
from bluffsim.sim.jit.bits import either
from bluffsim.sim.jit.compiler import kernel
from bluffsim.sim.jit.lane_loops import each_lane


@kernel
def remember_play(t: CheatBlock) -> None:
    mine = t.my_pile[t.mover]
    for i in each_lane(t):
        mine[i] += t.laid[i]
    for i in each_lane(t):
        rank = t.said_rank[i] & 15
        room = 15 - Cards(t.pile_claims[i]).count(rank)
        t.pile_claims[i] += as_claimed(rank, min(t.said_count[i], room)).bits


@kernel
def remember_take(t: CheatBlock) -> None:
    """After the calls. A seat sees the shown play, and its own cards in the pile, go into the taker's hand."""
    mover = t.mover
    if t.keeps_rumoured:
        remember_claims(t)
    for i in each_lane(t):
        t.pile_claims[i] = either(t.taker[i] == NOBODY, t.pile_claims[i], 0)
    for seat in range(t.players):
        mine = t.my_pile[seat]
        if t.keeps_seen:
            movers = t.seen[seat, mover]
            for i in each_lane(t):  # a claim that nobody called is taken at its word
                claimed = as_claimed(t.said_rank[i], t.said_count[i]).bits
                movers[i] = (Cards(movers[i]) - Cards(either(t.taker[i] == NOBODY, claimed, t.laid[i]))).bits
            for i in each_lane(t):
                if t.taker[i] != NOBODY:
                    known = mine[i] + (0 if seat == mover else t.laid[i])
                    earlier = Cards(t.seen[seat, t.taker[i], i]) & Cards(t.deck - known)
                    t.seen[seat, t.taker[i], i] = earlier.bits + known
        for i in each_lane(t):
            mine[i] = either(t.taker[i] == NOBODY, mine[i], 0)


@kernel
def remember_claims(t: CheatBlock) -> None:
    """What the whole table heard leave the mover's hand, and go into the taker's. A shown play counts as it was."""
    mover = t.mover
    for i in range(t.width):
        if t.said_count[i]:
            said, taker = as_claimed(t.said_rank[i], t.said_count[i]), t.taker[i]
            left = said if taker == NOBODY else Cards(t.laid[i])
            t.rumoured[mover, i] = (Cards(t.rumoured[mover, i]) - left).bits
            t.claimed[mover, i] |= said.ranks.bits
            if taker != NOBODY:
                taken = (Cards(t.pile_claims[i]) - said & Cards(t.deck - left.bits)).bits + left.bits
                t.rumoured[taker, i] = (Cards(t.rumoured[taker, i]) & Cards(t.deck - taken)).bits + taken
                t.claimed[taker, i] &= ~Cards(taken).ranks.bits
