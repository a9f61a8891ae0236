"""Dealing, drawing and discarding. Games are short and much of a length, so a whole block starts and ends together."""

from typing import Any

from numpy import uint32

from bluffsim.sim.engine.chance import TABLE_STREAMS, below, draw, fraction
from bluffsim.sim.engine.lanes import LANES, NOBODY, counter_row, open_extras, open_game, write_outcomes
from bluffsim.sim.games.donut import block as b
from bluffsim.sim.games.donut.block import for_seat, of_seat
from bluffsim.sim.games.donut.cards import NO_PLACE
from bluffsim.sim.jit.bits import count_bits, either, lowest_bit, nth_bit
from bluffsim.sim.jit.compiler import kernel, scratch

DRAW_STREAM, RECALL_STREAMS = TABLE_STREAMS, TABLE_STREAMS + 8

room_for_draws = scratch(uint32, LANES)


@kernel
def deal(t: Any) -> None:
    """Start a game in every lane. Each player draws a card, and the first seat speaks."""
    t.width = min(t.most_lanes, t.games - t.dealt)
    lanes, first = range(t.width), t.dealt
    t.dealt += t.width
    for i in lanes:
        open_game(t, i, first + i)
    for i in lanes:
        t.lives[i], t.living[i], t.stock[i] = t.first_lives, (1 << t.players) - 1, t.deck
        t.usual_style[i], t.last_claim[i], t.last_card[i] = t.first_style, NO_PLACE, NO_PLACE
        t.cards[i] = t.discards[i] = t.noted[i] = t.draws[i] = t.speaker[i] = t.last_style[i] = t.last_responses[i] = 0
        t.first_out[i] = t.latest_out[i] = t.last_speaker[i] = t.last_neighbour[i] = NOBODY
    for seat in range(t.players):
        for i in lanes:
            t.who[i], t.drawing[i] = seat, True
        draw_cards(t, t.who)
    if t.remembers or t.follows_lead:
        for i in lanes:
            open_extras(t, i)


@kernel
def draw_cards(t: Any, seats: Any) -> None:
    """In the lanes that are `drawing`, the seat draws. If the deck is empty, all discards are shuffled to make it.

    Drawing evenly from a set is the shuffle. Its steps depend on each other, so each has a loop to itself.
    """
    lanes, drawn = range(t.width), room_for_draws()
    for i in lanes:
        drawn[i] = draw(t, i, t.draws[i], DRAW_STREAM)
        t.draws[i] += t.drawing[i]
    for i in lanes:
        shuffles = (t.drawing[i] != 0) & (t.stock[i] == 0)
        t.stock[i], t.discards[i] = either(shuffles, t.discards[i], t.stock[i]), either(shuffles, 0, t.discards[i])
        drawn[i] = below(drawn[i], count_bits(t.stock[i]))
    every = t.deck
    for i in lanes:
        drawn[i] = nth_bit(t.stock[i], drawn[i], every)
    for i in lanes:
        draws, card, seat = t.drawing[i] != 0, drawn[i] & 63, seats[i]
        t.stock[i] &= ~(draws << card)
        t.cards[i] = either(draws, t.cards[i] & ~for_seat(255, seat) | for_seat(card, seat), t.cards[i])


@kernel
def note_discards(t: Any) -> None:
    """Each player remembers a new discard with chance `recall`."""
    for i in range(t.width):
        new = t.discards[i] & ~t.noted[i]
        t.noted[i] = t.discards[i]
        while new:
            card = lowest_bit(new)
            new &= new - 1
            for seat in range(t.players):
                forgets = fraction(draw(t, i, t.turns[i] * 64 + card, RECALL_STREAMS + seat)) >= t.recall
                t.forgotten[seat, i] = t.forgotten[seat, i] & ~(1 << card) | forgets << card


@kernel
def close_games(t: Any) -> None:
    lanes, first = range(t.width), t.game[0]
    for i in lanes:
        winner = lowest_bit(t.living[i])
        t.winner[i] = winner
        t.counts[b.LAST_STANDING, i] = either(t.counts[b.DONUT_WINS, i], 0, for_seat(1, winner))
        t.counts[b.DECLINED_WON, i] = t.counts[b.DECLINED, i] & for_seat(255, winner)
    write_outcomes(t, 0, t.width)
    for place in range(t.kept_counters):
        counts = t.counts[t.kept[place]]
        for seat in range(t.players):
            row = counter_row(t, place, seat)
            for i in lanes:
                row[first + i] = of_seat(counts[i], seat)
        for i in lanes:
            counts[i] = 0
