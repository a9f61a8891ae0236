"""Counts the events that `counters.py` declares. `turn.py` calls it, and nothing here changes a game."""

from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.lanes import is_kept, note_turn
from bluffsim.sim.engine.batch.places import first_of
from bluffsim.sim.games.cheat import counters as c
from bluffsim.sim.games.cheat.cards import JOKER, Cards, Ranks
from bluffsim.sim.games.cheat.kernels.block import CheatBlock
from bluffsim.sim.games.cheat.rules import MAX_CARDS


@kernel
def count_play(t: CheatBlock) -> None:
    """Count the mover's play. Call it after the cards are laid, and before their claim replaces the last one."""
    mover, counts = t.mover, t.counts
    for i in each_lane(t):
        counts[c.PLAYS, mover, i] += t.said_count[i] != 0
        counts[c.LIES, mover, i] += t.lie[i]
        counts[c.BLUFFS, mover, i] += t.lie[i] & (not t.forced[i])
    if is_kept(t, c.MULTIPLES):
        for i in each_lane(t):
            counts[c.MULTIPLES, mover, i] += t.said_count[i] > 1
    if is_kept(t, c.PASSES):
        for i in each_lane(t):
            counts[c.PASSES, mover, i] += t.moving[i] & (t.said_count[i] == 0)
    if is_kept(t, c.DETOURS):
        for i in each_lane(t):
            went_up = t.said_rank[i] in Ranks(t.in_play[i]).above(t.rank[i])
            counts[c.DETOURS, mover, i] += (t.said_count[i] != 0) & (not t.lead[i]) & (not went_up)
    if is_kept(t, c.REPEATS):
        for i in each_lane(t):
            counts[c.REPEATS, mover, i] += (t.said_count[i] != 0) & (not t.lead[i]) & (t.said_rank[i] == t.rank[i])
    if is_kept(t, c.MISCOUNTS):
        for i in each_lane(t):
            counts[c.MISCOUNTS, mover, i] += t.laid_size[i] != t.said_count[i]
    if is_kept(t, c.JOKER_PLAYS):
        for i in each_lane(t):
            counts[c.JOKER_PLAYS, mover, i] += JOKER in Cards(t.laid[i])
    if is_kept(t, c.LAST_TWO):
        for i in each_lane(t):
            counts[c.LAST_TWO, mover, i] += t.moving[i] & (t.players_in[i] == 2)


@shared
def count_chance(t: CheatBlock, i: int, seat: int, asked: bool, calls: bool) -> None:
    t.counts[c.CHANCES, seat, i] += asked
    t.counts[c.CALLS, seat, i] += calls
    t.counts[c.RIGHT_CALLS, seat, i] += calls & t.lie[i]


@shared
def count_call(t: CheatBlock, i: int, mover: int, called: bool, caught: bool) -> None:
    t.counts[c.CALLED, mover, i] += called
    t.counts[c.CAUGHT, mover, i] += caught


@shared
def leader_of(t: CheatBlock, i: int) -> int:
    """Return the seat that has taken first place, or else the one with the fewest cards, or NOBODY if they tie."""
    if t.places[i]:
        return first_of(t.places[i], t.players)
    leader, fewest = NOBODY, MAX_CARDS + 1
    for seat in range(t.players):
        size = len(Cards(t.hand[seat, i]))
        leader = seat if size < fewest else NOBODY if size == fewest else leader
        fewest = min(size, fewest)
    return leader


@kernel
def track_leader(t: CheatBlock) -> None:
    for i in each_lane(t):
        if t.moving[i]:
            note_turn(t, i, t.mover, leader_of(t, i))
