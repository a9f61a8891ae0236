"""Book-keeping that changes no game: what each seat remembers, who leads, and how often optional rules are used."""

from typing import Any

from bluffsim.sim.engine.lanes import NOBODY, note_leader
from bluffsim.sim.games.cheat import block as b
from bluffsim.sim.games.cheat.cards import JOKERS, Cards, Ranks
from bluffsim.sim.games.cheat.rules import MOST_CARDS
from bluffsim.sim.jit.bits import either
from bluffsim.sim.jit.compiler import kernel


@kernel
def remember_play(t: Any) -> None:
    lanes, mine = range(t.width), t.my_pile[t.mover]
    for i in lanes:
        mine[i] += t.laid[i]
    for i in range(t.width):
        place = 4 * (t.said_rank[i] & 15)
        t.pile_claims[i] += min(t.said_count[i], 15 - (t.pile_claims[i] >> place & 15)) << place


@kernel
def remember_take(t: Any) -> None:
    """After the calls. A seat sees the shown play, and its own cards in the pile, go into the taker's hand."""
    lanes, mover = range(t.width), t.mover
    if t.keeps_rumoured:
        remember_claims(t)
    for i in lanes:
        t.pile_claims[i] = either(t.taker[i] == NOBODY, t.pile_claims[i], 0)
    for seat in range(t.players):
        mine = t.my_pile[seat]
        if t.keeps_seen:
            movers = t.seen[seat, mover]
            for i in lanes:  # a claim that nobody called is taken at its word
                claimed = min(t.said_count[i], 15) << 4 * max(t.said_rank[i], 0)
                movers[i] = (Cards(movers[i]) - Cards(either(t.taker[i] == NOBODY, claimed, t.laid[i]))).bits
            for i in lanes:
                if t.taker[i] != NOBODY:
                    known = mine[i] + (0 if seat == mover else t.laid[i])
                    earlier = Cards(t.seen[seat, t.taker[i], i]) & Cards(t.deck - known)
                    t.seen[seat, t.taker[i], i] = earlier.bits + known
        for i in lanes:
            mine[i] = either(t.taker[i] == NOBODY, mine[i], 0)


@kernel
def remember_claims(t: Any) -> None:
    """What the whole table heard leave the mover's hand, and go into the taker's. A shown play counts as it was."""
    mover = t.mover
    for i in range(t.width):
        if t.said_count[i]:
            said, taker = Cards(min(t.said_count[i], 15) << 4 * t.said_rank[i]), t.taker[i]
            left = said if taker == NOBODY else Cards(t.laid[i])
            t.rumoured[mover, i] = (Cards(t.rumoured[mover, i]) - left).bits
            t.claimed[mover, i] |= said.ranks.bits
            if taker != NOBODY:
                taken = (Cards(t.pile_claims[i]) - said & Cards(t.deck - left.bits)).bits + left.bits
                t.rumoured[taker, i] = (Cards(t.rumoured[taker, i]) & Cards(t.deck - taken)).bits + taken
                t.claimed[taker, i] &= ~Cards(taken).ranks.bits


@kernel
def follow_lead(t: Any) -> None:
    """The leader is whoever alone has the fewest cards."""
    for i in range(t.width):
        if t.moving[i]:
            leader, fewest = NOBODY, MOST_CARDS + 1
            for seat in range(t.players):
                size = len(Cards(t.hand[seat, i]))
                leader = seat if size < fewest else NOBODY if size == fewest else leader
                fewest = min(size, fewest)
            note_leader(t, i, leader)


@kernel
def count_rule_use(t: Any) -> None:
    """After the cards are laid, and before their claim replaces the last one."""
    lanes, mover = range(t.width), t.mover
    if t.max_cards > 1:
        multiples = t.counts[b.MULTIPLES, mover]
        for i in lanes:
            multiples[i] += t.said_count[i] > 1
    if t.passing:
        passes = t.counts[b.PASSES, mover]
        for i in lanes:
            passes[i] += t.moving[i] & (t.said_count[i] == 0)
    if t.any_rank or (t.goes_up and t.goes_down):
        detours = t.counts[b.DETOURS, mover]
        for i in lanes:
            went_up = t.said_rank[i] in Ranks(t.in_play[i]).above(t.rank[i])
            detours[i] += (t.said_count[i] != 0) & (t.lead[i] == 0) & (not went_up)
    if t.repeat:
        repeats = t.counts[b.REPEATS, mover]
        for i in lanes:
            repeats[i] += (t.said_count[i] != 0) & (t.lead[i] == 0) & (t.said_rank[i] == t.rank[i])
    if t.miscount:
        miscounts = t.counts[b.MISCOUNTS, mover]
        for i in lanes:
            miscounts[i] += t.laid_size[i] != t.said_count[i]
    if t.jokers:
        joker_plays = t.counts[b.JOKER_PLAYS, mover]
        for i in lanes:
            joker_plays[i] += t.laid[i] & JOKERS != 0
