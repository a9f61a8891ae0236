"""Tracks which discards each seat remembers, and the last turn, for the views. Nothing here changes a game."""

from bluffsim.sim.compiler.bits import lowest_bit
from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.rng import TABLE_STREAMS, draw, fraction
from bluffsim.sim.games.donut.kernels.block import DonutBlock, of_seat

RECALL_STREAMS = TABLE_STREAMS + 8


@kernel
def note_discards(t: DonutBlock) -> None:
    """Decide who remembers each new discard: each player does, with the chance `recall`."""
    for i in range(t.width):
        note_discards_in(t, i)


@shared
def note_discards_in(t: DonutBlock, i: int) -> None:
    new = t.discards[i] & ~t.noted[i]
    t.noted[i] = t.discards[i]
    while new:
        card = lowest_bit(new)
        new &= new - 1
        for seat in range(t.players):
            forgets = fraction(draw(t, i, t.turns[i] * 64 + card, RECALL_STREAMS + seat)) >= t.rules.recall
            t.forgotten[seat, i] = t.forgotten[seat, i] & ~(1 << card) | forgets << card


@kernel
def remember_turn(t: DonutBlock) -> None:
    """Save this turn for `view.last_turn`."""
    for i in each_lane(t):
        t.last_neighbour[i] = t.neighbour[i]
        t.last_responses[i] = t.responses[i]
        t.last_style[i] = t.style[i]
        t.last_claim[i] = t.claim[i]
        t.last_card[i] = of_seat(t.cards[i], t.speaker[i])
