"""The start and the end of a game of Cheat. A lane whose game is over is dealt the next."""

from typing import Any

from numpy import int64, uint64

from bluffsim.sim.chance import below, split
from bluffsim.sim.cheat.cards import EVERY_RANK, Cards
from bluffsim.sim.cheat.rules import MOST_CARDS
from bluffsim.sim.compiler import kernel, scratch
from bluffsim.sim.lanes import NOBODY, counter_row, deal_key, drop_lane, open_extras, open_game, write_outcomes

room_for_a_deck = scratch(int64, MOST_CARDS)


@kernel
def replace_finished_games(t: Any) -> None:
    for lane in range(t.width - 1, -1, -1):
        if t.next[lane] == NOBODY:
            if t.game[lane] != NOBODY:
                close_game(t, lane)
            if t.dealt < t.games:
                deal(t, lane, t.dealt)
                t.dealt += 1
            else:
                drop_lane(t, lane)


@kernel
def close_game(t: Any, lane: int) -> None:
    write_outcomes(t, lane, 1)
    game = t.game[lane]
    for place in range(t.kept_counters):
        counts = t.counts[t.kept[place]]
        for seat in range(t.players):
            counter_row(t, place, seat)[game], counts[seat, lane] = counts[seat, lane], 0


@kernel
def deal(t: Any, lane: int, game: int) -> None:
    """Shuffle, and deal every card, one at a time from the first seat."""
    open_game(t, lane, game)
    if t.remembers or t.follows_lead:
        open_extras(t, lane)
    key, deck, cards, players = deal_key(t, game), room_for_a_deck(), t.cards, t.players
    for card in range(cards):
        place = below(split(key, card + 1) >> uint64(32), card + 1)
        deck[card] = deck[place]
        deck[place] = t.pack[card]
    for seat in range(players):
        hand, card = 0, seat
        while card < cards:
            hand += deck[card]
            card += players
        t.hand[seat, lane], t.size[seat, lane] = hand, len(Cards(hand))
    if t.keeps_my_pile:
        for seat in range(players):
            t.my_pile[seat, lane] = 0
            for holder in range(players if t.keeps_seen else 0):
                t.seen[seat, holder, lane] = 0
    t.pile[lane] = t.pile_size[lane] = t.passes[lane] = t.rank[lane] = t.count[lane] = t.next[lane] = 0
    t.lead[lane], t.in_play[lane] = True, EVERY_RANK
