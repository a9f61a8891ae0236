"""What every rule of Dog Hat Donut needs: who is still in, losing lives, and putting a question."""

from typing import Any

from bluffsim.sim.engine.lanes import NOBODY, QUESTION, note_leader
from bluffsim.sim.games.donut.block import for_seat, of_seat
from bluffsim.sim.games.donut.deal import note_discards
from bluffsim.sim.jit.bits import either, lowest_bit
from bluffsim.sim.jit.compiler import kernel, shared


@shared
def is_over(t: Any, i: int) -> bool:
    over: bool = t.living[i] & t.living[i] - 1 == 0
    return over


@shared
def is_living(t: Any, i: int, seat: int) -> bool:
    living: bool = t.living[i] >> seat & 1 == 1
    return living


@shared
def next_living(t: Any, i: int, seat: int) -> int:
    later = t.living[i] & -(2 << seat)
    return lowest_bit(either(later, later, t.living[i]))


@shared
def left_of(seat: int, step: int, players: int) -> int:
    return seat + step - (players if seat + step >= players else 0)


@shared
def count(t: Any, i: int, counter: int, seat: int, amount: int) -> None:
    t.counts[counter, i] += for_seat(amount, seat)


@shared
def lose(t: Any, i: int, seat: int, lives: int, cause: int) -> None:
    """A player with no lives is out, and discards their card. Once one player is left, nobody loses any more."""
    had = of_seat(t.lives[i], seat)
    lost = either(is_over(t, i), 0, min(lives, had))
    out = (lost != 0) & (lost == had)
    t.lives[i] -= for_seat(lost, seat)
    t.living[i] &= ~(out << (seat & 7))
    t.discards[i] |= out << (of_seat(t.cards[i], seat) & 63)
    t.first_out[i] = either(out & (t.first_out[i] == NOBODY), seat, t.first_out[i])
    t.latest_out[i] = either(out, seat, t.latest_out[i])
    count(t, i, cause, seat, lost)


@kernel
def ask(t: Any, decision: int) -> int:
    """Put a question to the seats in `t.who`."""
    lanes = range(t.width)
    seats = 0
    for i in lanes:
        seats |= 1 << t.who[i] + 1
    t.decision, t.waiting = decision, seats >> 1
    if t.recall < 1:
        note_discards(t)
        for i in lanes:
            t.forgot[i] = t.forgotten[max(t.who[i], 0), i]
    return QUESTION


@kernel
def follow_lead(t: Any) -> None:
    """The leader is whoever alone has the most lives, or has won."""
    lanes = range(t.width)
    for i in lanes:
        if t.moving[i]:
            leader, most = NOBODY, 0
            for seat in range(t.players):
                lives = of_seat(t.lives[i], seat) * is_living(t, i, seat)
                leader = seat if lives > most else NOBODY if lives == most else leader
                most = max(lives, most)
            note_leader(t, i, leader)
