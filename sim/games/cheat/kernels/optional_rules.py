"""The steps of a Cheat turn that only some settings need, and the bar on lying. `turn.py` calls them."""

from bluffsim.sim.compiler.bits import as_int16, either
from bluffsim.sim.compiler.jit import kernel
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.block import NO_SEAT, SEATS
from bluffsim.sim.engine.batch.rng import TABLE_STREAMS, below, draw, happens
from bluffsim.sim.games.cheat import counters as c
from bluffsim.sim.games.cheat.cards import ACE, JOKER, PASS, Cards, Ranks, is_lie, lay, only
from bluffsim.sim.games.cheat.kernels.block import OUT, PILE, STOCK, CheatBlock
from bluffsim.sim.games.cheat.kernels.history import log_move

NOTICE_STREAMS, LOT_STREAMS, STOCK_STREAM = TABLE_STREAMS, TABLE_STREAMS + SEATS, TABLE_STREAMS + 2 * SEATS


@kernel
def keep_honest(t: CheatBlock) -> None:
    """Replace a lie by a seat that is barred from lying with its best true play, or else a pass, if it has either."""
    for i in range(t.width):
        laid = Cards(t.laid[i])
        if is_lie(laid, t.said_rank[i], t.said_count[i]):
            hand, allowed = Cards(t.hand[t.mover, i]), Ranks(t.allowed[i])
            if hand.among(allowed):
                rank = hand.among(allowed).commonest.lowest
                play = lay(hand.of(rank, t.rules.max_cards), rank)
            elif JOKER in hand:
                play = lay(hand.of(JOKER, 1), allowed.lowest)
            elif t.rules.passing and not t.lead[i]:
                play = PASS
            else:
                continue
            t.laid[i], t.said_rank[i], t.said_count[i] = play.cards.bits, play.rank, play.count


@kernel
def draw_lots(t: CheatBlock) -> None:
    """Put the opponents in a random order for calling. A seat's place is the number of lots lower than its own."""
    mover = t.mover
    for seat in range(t.players):
        mine = t.place[seat]
        for i in each_lane(t):
            mine[i] = 0
        for other in range(seat):
            if seat != mover and other != mover:
                theirs = t.place[other]
                for i in each_lane(t):
                    later = draw(t, i, t.turns[i], LOT_STREAMS + seat) >= draw(t, i, t.turns[i], LOT_STREAMS + other)
                    mine[i] += later
                    theirs[i] += not later


@kernel
def spot_miscounts(t: CheatBlock) -> None:
    """Give the opponent being asked a chance to notice each card by which the count is wrong."""
    stream, misses = NOTICE_STREAMS + t.seat, 1 - t.rules.notice
    one, two, three = 1 - misses, 1 - misses * misses, 1 - misses * misses * misses
    for i in each_lane(t):
        off = abs(t.laid_size[i] - t.said_count[i])
        chance = either(off == 1, one, either(off == 2, two, three))
        t.spotted[i] = (off != 0) & happens(t, i, stream, chance)


@kernel
def correct_sizes(t: CheatBlock) -> None:
    """Correct the announced sizes when a call shows the whole play, or when the mover's hand is seen to be empty."""
    mover, movers_size = as_int16(t.mover), t.size[t.mover]
    for i in each_lane(t):
        shown = (t.caller[i] != NO_SEAT) & (t.unshown[i] == 0)
        off = either(shown, t.laid_size[i] - t.said_count[i], 0)
        min_size = (t.moving[i] != 0) & (t.taker[i] != mover)  # one card, unless the pile is about to be added
        t.pile_size[i] += off
        movers_size[i] = either(t.emptied[i], 0, max(movers_size[i] - off, min_size))


@kernel
def discard_fours(t: CheatBlock) -> None:
    """Remove each rank, except aces, of which the pile's taker holds every card.

    If that empties their hand they win, unless the mover has just gone out.
    """
    for i in range(t.width):
        taker = t.taker[i]
        if taker != NO_SEAT:
            hand = Cards(t.hand[taker, i])
            complete = hand.ranks - Cards(t.deck - hand.bits).ranks - only(ACE)
            if complete:
                log_move(t, i, t.turns[i] + 1, hand.among(complete).bits, taker, OUT, 0, True)
                t.hand[taker, i] = hand.without(complete).bits
                left = max(t.size[taker, i] - len(complete) * t.rules.copies, 1)
                t.size[taker, i] = left if t.hand[taker, i] else 0
                t.in_play[i] = (Ranks(t.in_play[i]) - complete).bits
                t.counts[c.FOURS, taker, i] += 1
                mover_is_out = t.emptied[i] and taker != t.mover
                if not t.hand[taker, i] and not mover_is_out:
                    t.winner[i] = taker
                    t.counts[c.FOURS_FINISHES, taker, i] += 1


@kernel
def draw_from_stock(t: CheatBlock) -> None:
    """Give a player who passes a card, while the stock lasts. A uniform draw from the set stands for a shuffle."""
    for i in range(t.width):
        if t.moving[i] and not t.said_count[i]:
            stock, t.drawn = Cards(t.stock[i]), 0
            if stock:
                t.drawn = only(stock.nth(below(draw(t, i, t.turns[i], STOCK_STREAM), len(stock)))).bits
                log_move(t, i, t.turns[i] + 1, t.drawn, STOCK, t.mover, 1, False)
                t.stock[i] -= t.drawn
                t.hand[t.mover, i] += t.drawn
                t.size[t.mover, i] = min(t.size[t.mover, i] + 1, t.cards)
                t.counts[c.DRAWS, t.mover, i] += 1


@kernel
def clear_pile(t: CheatBlock) -> None:
    """Remove the pile, face down, when every player has passed in a row. Each seat knows what it had put there."""
    for i in range(t.width):
        if t.moving[i] and t.passes[i] and t.lead[i]:
            t.counts[c.CLEARS, t.mover, i] += t.pile[i] != 0
            log_move(t, i, t.turns[i] + 1, t.pile[i], PILE, OUT, t.pile_size[i], False)
            t.out[i] += t.pile[i]
            t.pile[i] = t.pile_size[i] = t.pile_claims[i] = 0
            for seat in range(t.players):
                t.known_out[seat, i] += t.my_pile[seat, i]
                t.my_pile[seat, i] = 0
