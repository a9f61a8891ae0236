"""Lets a game of Cheat go on after a player is out, under `play_until=last-left` or a rule file, and gives out places.

`turn.py` and `hooks.py` call it.
"""

from bluffsim.sim.compiler.bits import as_int16, either
from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.block import NO_SEAT, NOBODY
from bluffsim.sim.engine.batch.places import first_of, place_of, placed, without_place
from bluffsim.sim.games.cheat import counters as c
from bluffsim.sim.games.cheat.cards import Cards, is_lie
from bluffsim.sim.games.cheat.kernels.block import CheatBlock


@kernel
def play_on(t: CheatBlock) -> None:
    """Give each player who has just gone out a place. The game is won only once a single player is left."""
    for i in range(t.width):
        if t.winner[i] != NO_SEAT and t.moving[i]:
            update_places(t, i)
            t.winner[i] = last_left_winner(t, i)


@shared
def last_left_winner(t: CheatBlock, i: int) -> int:
    """Return the first player out if at most one still has cards, or else NOBODY."""
    holders = 0
    for seat in range(t.players):
        holders += t.hand[seat, i] != 0
    return first_of(t.places[i], t.players) if holders < 2 else NOBODY


@kernel
def update_places(t: CheatBlock, i: int) -> None:
    """Give the next place to each newly empty hand, from the mover clockwise. A refilled hand loses its place."""
    players, out = t.players, 0
    for seat in range(players):
        place = place_of(t.places[i], seat)
        if place and t.hand[seat, i]:
            t.places[i] = without_place(t.places[i], players, seat, 1)
            t.first_finish[i] = c.RULE_FINISHES if place == 1 else t.first_finish[i]
        out += place != 0 and not t.hand[seat, i]
    for seats_along in range(players):
        seat = (t.mover + seats_along) % players
        if not t.hand[seat, i] and not place_of(t.places[i], seat):
            out += 1
            t.places[i] |= placed(seat, out)
            if out == 1:
                t.first_finish[i] = _finish_of(t, i, seat)
            t.counts[c.FOURS_FINISHES, seat, i] = t.rumoured[seat, i] = 0
            for other in range(players):
                t.seen[other, seat, i] = 0


@shared
def _finish_of(t: CheatBlock, i: int, seat: int) -> int:
    """Return the counter for the way in which this seat has just gone out."""
    if t.counts[c.FOURS_FINISHES, seat, i]:
        return c.FOURS_FINISHES
    if seat != t.mover or not t.emptied[i] or (t.caller[i] != NOBODY and t.lie[i]):
        return c.RULE_FINISHES
    return c.LYING_FINISHES if is_lie(Cards(t.laid[i]), t.said_rank[i], t.said_count[i]) else c.TRUE_FINISHES


@kernel
def skip_players_out(t: CheatBlock) -> None:
    """Count the players who are in. A turn that falls to one who is out goes to the next who is in."""
    for i in each_lane(t):
        t.players_in[i] = 0
    for seat in range(t.players):
        size = t.size[seat]
        for i in each_lane(t):
            t.players_in[i] += size[i] != 0
    for step in range(2 * t.players - 2):
        skipped, left = as_int16(step % t.players), as_int16((step + 1) % t.players)
        size = t.size[skipped]
        for i in each_lane(t):
            t.next[i] = either((t.next[i] == skipped) & (size[i] == 0), left, t.next[i])


@kernel
def find_next_player(t: CheatBlock) -> None:
    """Number the queue to call so that the first opponent who still has cards is at place 0."""
    for i in range(t.width):
        ahead = 0
        for seats_along in range(1, t.players):
            seat = (t.mover + seats_along) % t.players
            t.place[seat, i] = ahead
            ahead += t.hand[seat, i] != 0


@kernel
def lead_if_all_in_have_passed(t: CheatBlock) -> None:
    """Make the next turn a lead if every seat with cards has passed. A pass by a seat now out does not count."""
    for i in range(t.width):
        if t.said_count[i]:
            t.passers[i] = 0
        elif t.moving[i]:
            t.passers[i] |= 1 << t.mover
            needed = 0
            for seat in range(t.players):
                needed += 1 if t.hand[seat, i] else t.passers[i] >> seat & 1
            t.lead[i] = t.passes[i] >= needed
