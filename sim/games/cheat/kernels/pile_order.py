"""Keeps the order of the pile, for a rule file that reads it. `hooks.py` updates it, and `table.py` reads it.

The other kernels know the pile only as a set of cards, so the order follows from how that set changes.
"""

from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.engine.batch.rng import below, draw, mix, spread
from bluffsim.sim.games.cheat.cards import Cards, only
from bluffsim.sim.games.cheat.kernels.block import CheatBlock
from bluffsim.sim.games.cheat.kernels.optional_rules import STOCK_STREAM

ORDER_STREAM = STOCK_STREAM + 1


@shared
def rank_at(t: CheatBlock, i: int, height: int) -> int:
    """Return the rank of the card that has `height` others beneath it."""
    return t.pile_order[height >> 4, i] >> 4 * (height & 15) & 15


@shared
def _put(t: CheatBlock, i: int, height: int, rank: int) -> None:
    t.pile_order[height >> 4, i] ^= (rank_at(t, i, height) ^ rank) << 4 * (height & 15)


@kernel
def update_order(t: CheatBlock, i: int) -> None:
    """Bring the order up to date. Of each rank, the highest cards have left. New ones go on top, in a random order."""
    before, now = Cards(t.ordered[i]), Cards(t.pile[i])
    staying, added, height = before & now, now - before, 0
    for old_height in range(len(before)):
        rank = rank_at(t, i, old_height)
        if rank in staying:
            _put(t, i, height, rank)
            staying, height = Cards(staying.bits - only(rank).bits), height + 1
    shuffle = draw(t, i, t.turns[i], ORDER_STREAM)
    while added:
        rank = added.nth(below(mix(shuffle + spread(height), t.key_high[i]), len(added)))
        _put(t, i, height, rank)
        added, height = Cards(added.bits - only(rank).bits), height + 1
    t.ordered[i] = now.bits
