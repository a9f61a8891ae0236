"""Helpers that all of Dog Hat Donut's kernels use: who is still in, losing lives, and asking a question."""

from bluffsim.sim.compiler.bits import as_int32, count_bits, either, has_bit, trailing_zeros
from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.lanes import QUESTION
from bluffsim.sim.engine.batch.places import placed
from bluffsim.sim.games.donut.cards import Card
from bluffsim.sim.games.donut.kernels.block import DonutBlock, deck_of, for_seat, of_seat
from bluffsim.sim.games.donut.kernels.knowledge import note_discards

_EVERY_SEAT = 127  # this mask shows the compiler how few bits a set of seats has


@shared
def card_of(t: DonutBlock, i: int, seat: int) -> Card:
    """Return the card that the seat holds, or last held."""
    return Card(of_seat(t.cards[i], seat), deck_of(t))


@shared
def is_over(t: DonutBlock, i: int) -> bool:
    return count_bits(t.living[i] & _EVERY_SEAT) < 2


@shared
def is_living(t: DonutBlock, i: int, seat: int) -> bool:
    return has_bit(t.living[i], seat & 7)


@shared
def next_living(t: DonutBlock, i: int, seat: int) -> int:
    living = t.living[i] & _EVERY_SEAT
    later = living & -(2 << (seat & 7))
    return trailing_zeros(either(later, later, living) | 1 << 7)


@shared
def left_of(seat: int, step: int, players: int) -> int:
    return seat + step - (players if seat + step >= players else 0)


@shared
def count(t: DonutBlock, i: int, counter: int, seat: int, amount: int) -> None:
    t.counts[counter, i] += for_seat(amount, seat)


@shared
def discard(t: DonutBlock, i: int, seat: int, discards: int) -> None:
    t.discards[i] |= discards << (of_seat(t.cards[i], seat) & 63)


@shared
def lose(t: DonutBlock, i: int, seat: int, lives: int, cause: int) -> None:
    """Take lives from a seat, and count them under `cause`.

    A player with none left is out, discards their card, and takes the worst place that is free. Once one player is
    left, nobody loses any more.
    """
    had = of_seat(t.lives[i], seat)
    lost = either(is_over(t, i), 0, min(lives, had))
    out = (lost != 0) & (lost == had)
    t.lives[i] -= for_seat(lost, seat)
    t.places[i] |= placed(seat, either(out, count_bits(t.living[i] & _EVERY_SEAT), 0))
    t.living[i] &= ~(out << (seat & 7))
    discard(t, i, seat, out)
    t.first_out[i] = either(out & (t.first_out[i] == NOBODY), seat, t.first_out[i])
    t.latest_out[i] = either(out, seat, t.latest_out[i])
    count(t, i, cause, seat, lost)


@kernel
def ask(t: DonutBlock, decision: int) -> int:
    """Put a question to the seats in `t.who`, and return QUESTION."""
    seats = as_int32(0)
    for i in each_lane(t):
        seats = as_int32(seats | 1 << (t.who[i] + 1 & 7))  # the lowest bit is NOBODY's
    t.decision, t.waiting = decision, seats >> 1
    if t.rules.recall < 1:
        note_discards(t)
        for i in each_lane(t):
            t.forgot[i] = t.forgotten[max(t.who[i], 0), i]
    return QUESTION
