"""Deals games of Dog Hat Donut, draws cards and records the results. `turn.py` calls it.

Games are short and of similar length, so a whole block starts and ends together.
"""

from numpy import uint32

from bluffsim.sim.compiler.bits import count_bits, either, lowest_bit, nth_bit
from bluffsim.sim.compiler.jit import kernel, stack_array
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.lanes import counter_row, open_extras, open_game, row, write_outcomes
from bluffsim.sim.engine.batch.places import final_place
from bluffsim.sim.engine.batch.record import LANES, Array1D
from bluffsim.sim.engine.batch.rng import TABLE_STREAMS, below, draw
from bluffsim.sim.games.donut import counters as c
from bluffsim.sim.games.donut.cards import NO_PLACE
from bluffsim.sim.games.donut.kernels.block import DonutBlock, block_at, deck_of, for_seat, of_all_seats, of_seat

DRAW_STREAM = TABLE_STREAMS

draws_buffer = stack_array(uint32, LANES)


def replace_games(address: int) -> int:
    """Record the block's finished games and deal new ones. Return whether there were any left to deal."""
    t = block_at(address)
    if t.dealt:
        close_games(t)
    if t.dealt == t.games:
        return False
    deal(t)
    return True


@kernel
def deal(t: DonutBlock) -> None:
    """Start a game in every lane. Each player draws a card, and the first seat speaks."""
    t.width = min(t.max_lanes, t.games - t.dealt)
    first = t.dealt
    t.dealt += t.width
    for i in each_lane(t):
        open_game(t, i, first + i)
    for i in each_lane(t):
        t.lives[i], t.living[i], t.stock[i] = t.first_lives, (1 << t.players) - 1, t.deck
        t.usual_style[i], t.last_claim[i], t.last_card[i] = t.first_style, NO_PLACE, NO_PLACE
        t.cards[i] = t.discards[i] = t.noted[i] = t.draws[i] = t.speaker[i] = t.last_style[i] = t.last_responses[i] = 0
        t.first_out[i] = t.latest_out[i] = t.last_speaker[i] = t.last_neighbour[i] = NOBODY
    for seat in range(t.players):
        for i in each_lane(t):
            t.who[i], t.drawing[i] = seat, True
        draw_cards(t, t.who)
    if t.keeps_memory or t.tracks_leader:
        for i in range(t.width):
            open_extras(t, i)


@kernel
def draw_cards(t: DonutBlock, seats: Array1D) -> None:
    """Give `seats[i]` a card in each lane that is `drawing`. If the stock is empty, the discards become the stock.

    A uniform draw from the set stands for a shuffle. Its steps depend on each other, so each has its own loop.
    """
    drawn, all_cards = draws_buffer(), deck_of(t).cards
    for i in each_lane(t):
        drawn[i] = draw(t, i, t.draws[i], DRAW_STREAM)
        t.draws[i] += t.drawing[i]
    for i in each_lane(t):
        shuffles = (t.drawing[i] != 0) & (t.stock[i] == 0)
        t.stock[i], t.discards[i] = either(shuffles, t.discards[i], t.stock[i]), either(shuffles, 0, t.discards[i])
        drawn[i] = below(drawn[i], count_bits(t.stock[i] & all_cards))
    for i in each_lane(t):
        drawn[i] = nth_bit(t.stock[i] & all_cards, drawn[i] & 63, all_cards)
    for i in each_lane(t):
        draws, card, seat = t.drawing[i] != 0, drawn[i] & 63, seats[i]
        t.stock[i] &= ~(draws << card)
        t.cards[i] = either(draws, t.cards[i] & ~for_seat(255, seat) | for_seat(card, seat), t.cards[i])


@kernel
def close_games(t: DonutBlock) -> None:
    """Write every game's outcome and counters to the result rows, and reset the counters."""
    first = t.game[0]
    for i in each_lane(t):
        winner = either(t.ended_by_rule[i], t.winner[i], lowest_bit(t.living[i]))
        t.winner[i] = winner
        t.counts[c.LAST_STANDING, i] = either(t.counts[c.DONUT_WINS, i] | t.ended_by_rule[i], 0, for_seat(1, winner))
        t.counts[c.DECLINED_WON, i] = t.counts[c.DECLINED, i] & for_seat(255, winner)
    write_outcomes(t, 0, t.width)
    for seat in range(t.players):
        column = row(t, t.place_column + seat)
        for i in each_lane(t):
            column[first + i] = final_place(t, i, seat)
    for place in range(t.kept_counters):
        counts = t.counts[t.kept[place]]
        for seat in range(1 if t.pooled else t.players):
            column, pooled = counter_row(t, place, seat), t.pooled
            for i in each_lane(t):
                column[first + i] = of_all_seats(counts[i]) if pooled else of_seat(counts[i], seat)
        for i in each_lane(t):
            counts[i] = 0
