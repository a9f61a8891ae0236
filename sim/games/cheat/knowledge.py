"""What each seat has seen and heard in Cheat. It changes no game, and is kept only if a strategy reads it."""

from bluffsim.sim.engine.block import NOBODY
from bluffsim.sim.games.cheat.block import CheatBlock
from bluffsim.sim.games.cheat.cards import Cards, as_claimed
from bluffsim.sim.jit.bits import either
from bluffsim.sim.jit.compiler import kernel, shared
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
def remember_calls(t: CheatBlock) -> None:
    """What has left the mover's hand. A shown play counts as it was, and any other is taken at its word."""
    mover = t.mover
    if t.keeps_rumoured:
        for i in range(t.width):
            if t.said_count[i]:
                said = as_claimed(t.said_rank[i], t.said_count[i])
                left = said if t.caller[i] == NOBODY else Cards(t.laid[i])
                t.rumoured[mover, i] = (Cards(t.rumoured[mover, i]) - left).bits
                t.claimed[mover, i] |= said.ranks.bits
    for seat in range(t.players if t.keeps_seen else 0):
        movers = t.seen[seat, mover]
        for i in each_lane(t):
            claimed = as_claimed(t.said_rank[i], t.said_count[i]).bits
            movers[i] = (Cards(movers[i]) - Cards(either(t.caller[i] == NOBODY, claimed, t.laid[i]))).bits


@kernel
def remember_take(t: CheatBlock) -> None:
    """A seat sees the shown play, and its own cards in the pile, go into the taker's hand. All hear of the rest."""
    mover = t.mover
    for i in range(t.width if t.keeps_rumoured else 0):
        if t.takes_all[i] != NOBODY:
            earlier = Cards(t.pile_claims[i]) - as_claimed(t.said_rank[i], t.said_count[i])
            hear_of(t, i, t.takes_all[i], together(t, earlier.bits, t.laid[i]))
    for i in each_lane(t):
        t.pile_claims[i] = either(t.takes_all[i] == NOBODY, t.pile_claims[i], 0)
    for seat in range(t.players):
        mine = t.my_pile[seat]
        if t.keeps_seen:
            for i in each_lane(t):
                taker = t.takes_all[i]
                if taker != NOBODY:
                    known = mine[i] + (0 if seat == mover else t.laid[i])
                    t.seen[seat, taker, i] = together(t, t.seen[seat, taker, i], known)
        for i in each_lane(t):
            mine[i] = either(t.takes_all[i] == NOBODY, mine[i], 0)


@shared
def together(t: CheatBlock, earlier: int, now: int) -> int:
    """Where both would be more than the pack has, some of the earlier were lies."""
    return (Cards(earlier) & Cards(t.deck - now)).bits + now


@shared
def hear_of(t: CheatBlock, i: int, taker: int, taken: int) -> None:
    t.rumoured[taker, i] = together(t, t.rumoured[taker, i], taken)
    t.claimed[taker, i] &= ~Cards(taken).ranks.bits
