"""Counts the events that `counters.py` declares. `turn.py` calls it.

Only the count of claims affects a game: Animal Activity uses it to tell whether a speaker has played before.
"""

from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.lanes import note_turn
from bluffsim.sim.games.donut import counters as c
from bluffsim.sim.games.donut.cards import believes
from bluffsim.sim.games.donut.kernels.block import DonutBlock, of_seat
from bluffsim.sim.games.donut.kernels.seats import count, is_living


@shared
def count_idle_turn(t: DonutBlock, i: int) -> None:
    count(t, i, c.IDLE, t.first_out[i], t.moving[i] & (t.first_out[i] != NOBODY))


@shared
def count_claim(t: DonutBlock, i: int) -> None:
    speaker = t.speaker[i]
    lied = t.moving[i] & (not believes(t.right_answer[i]))
    seen_through = t.right_responses[i] != 0
    count(t, i, c.CLAIMS, speaker, t.moving[i])
    count(t, i, c.LIES, speaker, lied)
    count(t, i, c.CAUGHT, speaker, lied & seen_through)


@shared
def count_guess(t: DonutBlock, i: int, seat: int, guessed: bool, guess: int, right: bool) -> None:
    count(t, i, c.GUESSES, seat, guessed)
    count(t, i, c.DOUBTS, seat, guessed & (not believes(guess)))
    count(t, i, c.RIGHT_GUESSES, seat, guessed & right)


@shared
def leader_of(t: DonutBlock, i: int) -> int:
    """Return the winner, or else the seat with the most lives, or NOBODY if there is a tie."""
    leader, most_lives = NOBODY, 0
    for seat in range(t.players):
        lives = of_seat(t.lives[i], seat) if is_living(t, i, seat) else 0
        leader = seat if lives > most_lives else NOBODY if lives == most_lives else leader
        most_lives = max(lives, most_lives)
    return max(t.winner[i], NOBODY) if t.ended_by_rule[i] else leader


@kernel
def track_leader(t: DonutBlock) -> None:
    for i in each_lane(t):
        if t.moving[i]:
            note_turn(t, i, t.last_speaker[i], leader_of(t, i))
