"""What each seat has seen and heard in Cheat. It changes no game, and is kept only if a strategy reads it."""

from numpy import uint16

from bluffsim.sim.compiler.bits import either
from bluffsim.sim.compiler.jit import kernel, shared, stack_array
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.games.cheat.cards import Cards, as_claimed
from bluffsim.sim.games.cheat.kernels.block import CheatBlock

room_for_lanes = stack_array(uint16, LANES)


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
    """What has left the mover's hand."""
    mover = t.mover
    if t.keeps_rumoured:
        for i in each_lane(t):
            t.rumoured[mover, i] = (Cards(t.rumoured[mover, i]) - thought_laid(t, i)).bits
            t.claimed[mover, i] |= as_claimed(t.said_rank[i], t.said_count[i]).ranks.bits
    for seat in range(t.players if t.keeps_seen else 0):
        movers = t.seen[seat, mover]
        for i in each_lane(t):
            movers[i] = (Cards(movers[i]) - thought_laid(t, i)).bits


@shared
def thought_laid(t: CheatBlock, i: int) -> Cards:
    """A shown play counts as it was, and any other is taken at its word."""
    return either(t.caller[i] == NOBODY, as_claimed(t.said_rank[i], t.said_count[i]), Cards(t.laid[i]))


@kernel
def remember_take(t: CheatBlock) -> None:
    """A seat sees the shown play, and its own cards in the pile, go into the taker's hand. All hear of the rest."""
    if t.keeps_rumoured or t.keeps_seen:
        taken, takes = room_for_lanes(), 0
        for i in range(t.width):  # few have a take, and a test of each would be guessed wrong
            taken[takes] = i
            takes += t.takes_all[i] != NOBODY
        for take in range(takes):
            watch_take(t, taken[take])
    for i in each_lane(t):
        t.pile_claims[i] = either(t.takes_all[i] == NOBODY, t.pile_claims[i], 0)
    for seat in range(t.players):
        mine = t.my_pile[seat]
        for i in each_lane(t):
            mine[i] = either(t.takes_all[i] == NOBODY, mine[i], 0)


@shared
def watch_take(t: CheatBlock, i: int) -> None:
    taker, laid = t.takes_all[i], t.laid[i]
    if t.keeps_rumoured:
        earlier = Cards(t.pile_claims[i]) - as_claimed(t.said_rank[i], t.said_count[i])
        hear_of(t, i, taker, together(t, earlier.bits, laid))
    for seat in range(t.players if t.keeps_seen else 0):
        known = t.my_pile[seat, i] + either(seat == t.mover, 0, laid)
        t.seen[seat, taker, i] = together(t, t.seen[seat, taker, i], known)


@shared
def together(t: CheatBlock, earlier: int, now: int) -> int:
    """Where both would be more than the pack has, some of the earlier were lies."""
    return (Cards(earlier) & Cards(t.deck - now)).bits + now


@shared
def hear_of(t: CheatBlock, i: int, taker: int, taken: int) -> None:
    t.rumoured[taker, i] = together(t, t.rumoured[taker, i], taken)
    t.claimed[taker, i] &= ~Cards(taken).ranks.bits
