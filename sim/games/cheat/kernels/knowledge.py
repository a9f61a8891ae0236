"""Tracks what each seat knows about where cards are, for view fields such as `my_pile`, `seen` and `rumoured`.

`turn.py` calls it only if a strategy reads those fields. Nothing here changes a game.
"""

from numpy import uint16

from bluffsim.sim.compiler.bits import either
from bluffsim.sim.compiler.jit import kernel, shared, stack_array
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.games.cheat.cards import Cards, as_claimed
from bluffsim.sim.games.cheat.kernels.block import CheatBlock, shown_by_call

lanes_buffer = stack_array(uint16, LANES)


@kernel
def remember_play(t: CheatBlock) -> None:
    """Add the play to the mover's `my_pile`, and its claim to `pile_claims`."""
    mine = t.my_pile[t.mover]
    for i in each_lane(t):
        mine[i] += t.laid[i]
    for i in each_lane(t):
        rank = t.said_rank[i] & 15
        capacity = 15 - Cards(t.pile_claims[i]).count(rank)
        t.pile_claims[i] += as_claimed(rank, min(t.said_count[i], capacity)).bits


@kernel
def remember_calls(t: CheatBlock) -> None:
    """Once calling is over, remove the play from what the mover is thought to hold."""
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
    """Return the cards that the table thinks were laid: any that a call showed, and the rest as claimed."""
    after_call = Cards(shown_by_call(t, i) + t.assumed[i])
    return either(t.caller[i] == NOBODY, as_claimed(t.said_rank[i], t.said_count[i]), after_call)


@kernel
def remember_take(t: CheatBlock) -> None:
    """Update what each seat knows when the pile is taken.

    A seat sees the shown play, and its own cards in the pile, go into the taker's hand. The rest is only rumoured.
    """
    if t.keeps_rumoured or t.keeps_seen:
        taken, takes = lanes_buffer(), 0
        for i in range(t.width):  # a branch here would often be mispredicted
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
    taker, shown = t.takes_all[i], shown_by_call(t, i)
    if t.keeps_rumoured:
        earlier = Cards(t.pile_claims[i]) - as_claimed(t.said_rank[i], t.said_count[i])
        add_rumour(t, i, taker, merge_known(t, earlier.bits + t.assumed[i], shown))
    for seat in range(t.players if t.keeps_seen else 0):
        known = t.my_pile[seat, i] + either(seat == t.mover, 0, shown)
        t.seen[seat, taker, i] = merge_known(t, t.seen[seat, taker, i], known)


@shared
def merge_known(t: CheatBlock, earlier: int, now: int) -> int:
    """Return the sum of two sets of cards, dropping any of `earlier` that the pack cannot hold, as they were lies."""
    return (Cards(earlier) & Cards(t.deck - now)).bits + now


@shared
def add_rumour(t: CheatBlock, i: int, taker: int, taken: int) -> None:
    """Record that `taker` is rumoured to have picked up these cards."""
    t.rumoured[taker, i] = merge_known(t, t.rumoured[taker, i], taken)
    t.claimed[taker, i] &= ~Cards(taken).ranks.bits
