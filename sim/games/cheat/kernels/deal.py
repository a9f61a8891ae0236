"""Starts and ends games of Cheat. `turn.py` calls `replace_games` through the block's deal entry point."""

from numpy import int32

from bluffsim.sim.compiler.bits import as_int64, either
from bluffsim.sim.compiler.jit import kernel, stack_array
from bluffsim.sim.compiler.lane_loops import lane_range
from bluffsim.sim.engine.batch.block import DRAWN, NO_SEAT, NOBODY
from bluffsim.sim.engine.batch.lanes import (
    FIRST_COUNTER,
    deal_key,
    drop_lane,
    halves,
    lanes_for,
    open_extras,
    open_game,
    row,
    write_outcomes,
)
from bluffsim.sim.engine.batch.places import final_place, put_winner_first
from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.engine.batch.rng import below, mix, spread
from bluffsim.sim.games.cheat import counters as c
from bluffsim.sim.games.cheat.kernels.block import ENDED, OUT, PILE, SHARES, STOCK, CheatBlock, block_at

column_buffer, shares_buffer = stack_array(int32, LANES), stack_array(int32, SHARES * LANES)


def replace_games(address: int) -> int:
    """Record each finished game and give its lane the next deal. Once no deals are left, narrow the block."""
    t, idle = block_at(address), 0
    for lane in range(t.width - 1, -1, -1):
        if t.next[lane] == NO_SEAT:
            if t.game[lane] != NOBODY:
                close_game(t, lane)
            if t.dealt == t.games:  # to the kernels and the hooks, an idle lane is a game that is over
                t.game[lane], t.winner[lane], t.turns[lane] = NOBODY, DRAWN, 1
                idle += 1
                continue
            if t.dealt % LANES == 0:
                deal_ahead(t)
            take_deal(t, lane)
            t.dealt += 1
    width = lanes_for(t.width - idle)
    for lane in range(t.width - 1, -1, -1):
        if t.width <= width:
            break
        if t.game[lane] == NOBODY:
            drop_lane(t, lane)
    return 0


@kernel
def close_game(t: CheatBlock, lane: int) -> None:
    """Write a finished game's outcome and counters to the result rows, and reset the counters."""
    write_outcomes(t, lane, 1)
    game, winner, players = t.game[lane], t.winner[lane], t.players
    if t.place_column:
        put_winner_first(t, lane, players)
        for seat in range(players):
            row(t, t.place_column + seat)[game] = final_place(t, lane, seat)
    if winner >= 0 and t.rules.last_left:
        t.counts[c.RULE_FINISHES if t.ended_by_rule[lane] == ENDED else t.first_finish[lane], winner, lane] = 1
    elif winner >= 0 and not t.counts[c.FOURS_FINISHES, winner, lane]:
        by_a_play = c.LYING_FINISHES if t.last_lie[lane] else c.TRUE_FINISHES
        t.counts[c.RULE_FINISHES if t.ended_by_rule[lane] else by_a_play, winner, lane] = 1
    rows, entry, row_length, pooled = row(t, FIRST_COUNTER), as_int64(game), t.row_length, t.pooled
    for place in range(t.kept_counters):
        counts, count = t.counts[t.kept[place]], 0
        for seat in range(players):
            count, counts[seat, lane] = count + counts[seat, lane], 0
            if not pooled or seat == players - 1:
                rows[entry], count = count, 0
                entry += row_length


@kernel
def deal_ahead(t: CheatBlock) -> None:
    """Deal the next block's worth of games side by side, which a shuffle's swaps would not allow.

    Each card in turn takes a uniformly random free place in the hands, which gives the same chances as a shuffle.
    `free` and `dealt_up_to` count a seat together with all those before it.
    """
    deals, cards = min(LANES, t.games - t.dealt), t.cards
    shares = t.players + (t.first_sizes[t.players] > 0)  # undealt cards are one more hand
    low, high, place, free = column_buffer(), column_buffer(), column_buffer(), shares_buffer()
    for i in lane_range(deals):
        low[i], high[i] = halves(deal_key(t, t.dealt + i, 1))
    places = 0
    for seat in range(shares):
        places += t.first_sizes[seat]
        for i in lane_range(deals):
            free[seat * LANES + i], t.dealt_up_to[seat, i] = places, either(seat == shares - 1, t.deck, 0)
    for number in range(cards):
        card = t.pack[number]
        for i in lane_range(deals):
            place[i] = below(mix(low[i] + spread(number), high[i]), cards - number)
        for seat in range(shares - 1):
            dealt = t.dealt_up_to[seat]
            for i in lane_range(deals):
                fits = place[i] < free[seat * LANES + i]
                free[seat * LANES + i] -= fits
                dealt[i] += either(fits, card, 0)


@kernel
def take_deal(t: CheatBlock, lane: int) -> None:
    """Start a game in this lane, with the next of the deals that `deal_ahead` prepared."""
    open_game(t, lane, t.dealt)
    if t.keeps_memory or t.tracks_leader:
        open_extras(t, lane)
    before, players = 0, t.players
    for seat in range(players):
        dealt = t.dealt_up_to[seat, t.dealt % LANES]
        t.hand[seat, lane] = dealt - before
        t.size[seat, lane] = t.first_sizes[seat]
        before = dealt
    if t.keeps_my_pile:
        t.pile_claims[lane] = 0
        for seat in range(players):
            t.my_pile[seat, lane] = t.rumoured[seat, lane] = t.claimed[seat, lane] = 0
            for holder in range(players if t.keeps_seen else 0):
                t.seen[seat, holder, lane] = 0
    t.pile[lane] = t.pile_size[lane] = t.passes[lane] = t.rank[lane] = t.count[lane] = t.next[lane] = 0
    t.lead[lane], t.in_play[lane], t.players_in[lane] = True, t.ranks, players
    if t.loses_cards:
        undealt = t.deck - before
        t.out[lane] = undealt if t.leftover == OUT else 0
        t.stock[lane] = undealt if t.leftover == STOCK else 0
        if t.leftover == PILE:
            t.pile[lane], t.pile_size[lane] = undealt, t.first_sizes[players]
        for seat in range(players):
            t.known_out[seat, lane] = 0
