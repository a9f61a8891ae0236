"""What every rule of Dog Hat Donut needs: what a seat has, who is still in, losing lives, and putting a question."""

from bluffsim.sim.engine.block import NOBODY
from bluffsim.sim.engine.lanes import QUESTION
from bluffsim.sim.games.donut.block import DonutBlock, deck_of, for_seat, of_seat
from bluffsim.sim.games.donut.cards import Card
from bluffsim.sim.games.donut.knowledge import note_discards
from bluffsim.sim.jit.bits import either, has_bit, lowest_bit
from bluffsim.sim.jit.compiler import kernel, shared
from bluffsim.sim.jit.lane_loops import each_lane


@shared
def card_of(t: DonutBlock, i: int, seat: int) -> Card:
    """The one that the seat holds, or last held."""
    return Card(of_seat(t.cards[i], seat), deck_of(t))


@shared
def is_over(t: DonutBlock, i: int) -> bool:
    all_but_one = t.living[i] & t.living[i] - 1
    return all_but_one == 0


@shared
def is_living(t: DonutBlock, i: int, seat: int) -> bool:
    return has_bit(t.living[i], seat)


@shared
def next_living(t: DonutBlock, i: int, seat: int) -> int:
    later = t.living[i] & -(2 << seat)
    return lowest_bit(either(later, later, t.living[i]))


@shared
def left_of(seat: int, step: int, players: int) -> int:
    return seat + step - (players if seat + step >= players else 0)


@shared
def count(t: DonutBlock, i: int, counter: int, seat: int, amount: int) -> None:
    t.counts[counter, i] += for_seat(amount, seat)


@shared
def discard(t: DonutBlock, i: int, seat: int, does: int) -> None:
    t.discards[i] |= does << (of_seat(t.cards[i], seat) & 63)


@shared
def lose(t: DonutBlock, i: int, seat: int, lives: int, cause: int) -> None:
    """A player with no lives is out, and discards their card. Once one player is left, nobody loses any more."""
    had = of_seat(t.lives[i], seat)
    lost = either(is_over(t, i), 0, min(lives, had))
    out = (lost != 0) & (lost == had)
    t.lives[i] -= for_seat(lost, seat)
    t.living[i] &= ~(out << (seat & 7))
    discard(t, i, seat, out)
    t.first_out[i] = either(out & (t.first_out[i] == NOBODY), seat, t.first_out[i])
    t.latest_out[i] = either(out, seat, t.latest_out[i])
    count(t, i, cause, seat, lost)


@kernel
def ask(t: DonutBlock, decision: int) -> int:
    """Put a question to the seats in `t.who`."""
    seats = 0
    for i in each_lane(t):
        seats |= 1 << t.who[i] + 1  # the lowest bit is NOBODY's
    t.decision, t.waiting = decision, seats >> 1
    if t.rules.recall < 1:
        note_discards(t)
        for i in each_lane(t):
            t.forgot[i] = t.forgotten[max(t.who[i], 0), i]
    return QUESTION
