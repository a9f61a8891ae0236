"""The rules of Cheat, in the order of a turn. Each step is a few short loops over the lanes, with no branch in them.

Rule switches are tested outside the loops, and a loop keeps to columns of one width where it can: a 16-bit loop
takes four times the lanes at a step of a 64-bit one.
"""

from typing import Any

from numpy import int16, int32

from bluffsim.sim.engine.chance import TABLE_STREAMS, draw, fraction
from bluffsim.sim.engine.lanes import DONE, NO_SEAT, QUESTION, SEATS, TURN_OVER
from bluffsim.sim.games.cheat import block as b
from bluffsim.sim.games.cheat.cards import ACE, JOKER, JOKERS, PASS, Cards, Ranks, has_other_ranks, lay
from bluffsim.sim.games.cheat.deal import replace_finished_games
from bluffsim.sim.games.cheat.records import count_rule_use, follow_lead, remember_play, remember_take
from bluffsim.sim.jit.bits import either
from bluffsim.sim.jit.compiler import kernel, record_at
from bluffsim.sim.rules.game import CALLING, LYING

NOTICE_STREAMS, LOT_STREAMS = TABLE_STREAMS, TABLE_STREAMS + SEATS

block_at = record_at(b.LAYOUT)


def advance(address: int) -> int:
    t = block_at(address)
    if t.in_turn:
        if t.decision == b.PLAY:
            lay_cards(t)
        else:
            hear_call(t)
        if ask_an_opponent(t):
            return QUESTION
        settle_call(t)
        end_turn(t)
        t.in_turn = False
        if t.narrated:
            return TURN_OVER
    while t.width:
        t.mover = (t.mover + 1) % t.players
        if t.mover == 0:
            replace_finished_games(t)
        if ask_the_mover(t):
            t.in_turn = True
            return QUESTION
    return DONE


@kernel
def ask_the_mover(t: Any) -> bool:
    lanes, mover, anyone = range(t.width), int16(t.mover), False
    for i in lanes:
        moving = t.next[i] == mover
        t.moving[i], t.who[i] = moving, either(moving, mover, NO_SEAT)
        t.said_rank[i] = t.said_count[i] = t.emptied[i] = t.spotted[i] = 0
        anyone |= moving
    if anyone:
        allow_ranks(t)
        t.decision, t.seat, t.waiting, t.questions = b.PLAY, t.mover, 1 << t.mover, 0
    return anyone


@kernel
def allow_ranks(t: Any) -> None:
    """A lead may claim any rank in play. Otherwise they follow from the last one claimed, true or not."""
    lanes, goes_up, stays, any_rank, opening = range(t.width), t.goes_up, t.stays, t.any_rank, t.opening
    for i in lanes:
        in_play, rank = Ranks(t.in_play[i]), t.rank[i] & 15
        following = either(goes_up, in_play.above(rank).bits, 0) | either(stays, in_play.bits & 1 << 4 * rank, 0)
        t.allowed[i] = either((t.lead[i] != 0) | any_rank, either(rank == 0, opening, in_play.bits), following)
        t.laid[i] = 0
    if t.goes_down:
        for i in lanes:
            t.allowed[i] |= either(t.lead[i], 0, Ranks(t.in_play[i]).below(t.rank[i]).bits)
    if t.discard_fours:  # the only rank that could follow may be gone
        for i in lanes:
            t.lead[i] |= t.allowed[i] == 0
            t.allowed[i] = either(t.allowed[i], t.allowed[i], t.in_play[i])


@kernel
def keep_honest(t: Any) -> None:
    """For a seat barred from lying by choice: put its best true play, or else a pass, in place of such a lie."""
    for i in range(t.width):
        laid = Cards(t.laid[i])
        if has_other_ranks(laid, t.said_rank[i]) or len(laid) != t.said_count[i]:
            hand, allowed = Cards(t.hand[t.mover, i]), Ranks(t.allowed[i])
            if hand.among(allowed):
                rank = hand.among(allowed).commonest.lowest
                play = lay(hand.of(rank, t.max_cards), rank)
            elif JOKER in hand:
                play = lay(hand.of(JOKER, 1), allowed.lowest)
            elif t.passing and not t.lead[i]:
                play = PASS
            else:
                continue
            t.laid[i], t.said_rank[i], t.said_count[i] = play.cards.bits, play.rank, play.count


@kernel
def lay_cards(t: Any) -> None:
    """The mover lays cards face down and claims a rank and a count, or passes."""
    if t.barred[LYING] >> t.mover & 1:
        keep_honest(t)
    lanes, mover, call_last_play = range(t.width), t.mover, t.call_last_play
    hand, size = t.hand[mover], t.size[mover]
    for i in lanes:
        held, laid = hand[i], t.laid[i]
        hand[i], t.pile[i] = held - laid, t.pile[i] + laid
        t.lie[i], t.laid_size[i] = has_other_ranks(Cards(laid), t.said_rank[i]), t.said_count[i]
        t.forced[i], t.emptied[i] = held & (t.allowed[i] * 15 | JOKERS) == 0, (held == laid) & (laid != 0)
    if t.miscount:
        for i in lanes:
            t.laid_size[i] = len(Cards(t.laid[i]))
            t.lie[i] |= t.laid_size[i] != t.said_count[i]
    if t.passing:
        for i in lanes:
            t.forced[i] &= t.lead[i]
    count_rule_use(t)
    for i in lanes:
        count = t.said_count[i]
        played = count != 0
        t.rank[i], t.count[i] = either(played, t.said_rank[i], t.rank[i]), either(played, count, t.count[i])
        size[i] -= count
        t.pile_size[i] += count
        t.open[i], t.caller[i] = played & (call_last_play | (t.emptied[i] == 0)), NO_SEAT
    plays, lies, bluffs = t.counts[b.PLAYS, mover], t.counts[b.LIES, mover], t.counts[b.BLUFFS, mover]
    for i in lanes:
        plays[i] += t.said_count[i] != 0
        lies[i] += t.lie[i]
        bluffs[i] += t.lie[i] & ~t.forced[i]
    if t.keeps_my_pile:
        remember_play(t)
    if t.callers == b.RANDOM_ORDER:
        shuffle_callers(t)


@kernel
def shuffle_callers(t: Any) -> None:
    """Each opponent draws a lot; its place in the queue is the number of lower ones."""
    lanes, mover = range(t.width), t.mover
    for seat in range(t.players):
        mine = t.place[seat]
        for i in lanes:
            mine[i] = 0
        for other in range(seat):
            if seat != mover and other != mover:
                theirs = t.place[other]
                for i in lanes:
                    later = draw(t, i, t.turns[i], LOT_STREAMS + seat) >= draw(t, i, t.turns[i], LOT_STREAMS + other)
                    mine[i] += later
                    theirs[i] += not later


@kernel
def ask_an_opponent(t: Any) -> bool:
    """Opponents are asked in order whether they call, until one does. False when nobody is left to ask."""
    lanes, opponents, shuffled = range(t.width), t.players - 1, t.callers == b.RANDOM_ORDER
    # In random order, each place in the queue is offered to each opponent, in the lanes where they hold it.
    while t.questions < (opponents * opponents if shuffled else 1 if t.callers == b.NEXT_ONLY else opponents):
        seat, turn = int16((t.mover + 1 + t.questions % opponents) % t.players), int16(t.questions // opponents)
        t.questions += 1
        if t.barred[CALLING] >> seat & 1:
            continue
        anyone, place, in_order = False, t.place[seat], not shuffled
        for i in lanes:
            asked = (t.open[i] != 0) & (in_order | (place[i] == turn))
            t.who[i] = either(asked, seat, NO_SEAT)
            anyone |= asked
        if anyone:
            t.decision, t.seat, t.waiting = b.DOUBT, seat, 1 << seat
            if t.miscount:
                spot_miscounts(t)
            return True
    return False


@kernel
def spot_miscounts(t: Any) -> None:
    stream, misses = NOTICE_STREAMS + t.seat, 1 - t.notice
    one, two, three = 1 - misses, 1 - misses * misses, 1 - misses * misses * misses
    for i in range(t.width):
        off = abs(t.laid_size[i] - t.said_count[i])
        chance = either(off == 1, one, either(off == 2, two, three))
        t.spotted[i] = (off != 0) & (fraction(draw(t, i, t.turns[i], stream)) < chance)


@kernel
def hear_call(t: Any) -> None:
    lanes, seat = range(t.width), int16(t.seat)
    chances, made, right = t.counts[b.CHANCES, seat], t.counts[b.CALLS, seat], t.counts[b.RIGHT_CALLS, seat]
    for i in lanes:
        asked = t.who[i] == seat
        calls = asked & (t.yes[i] != 0)
        t.caller[i], t.open[i] = either(calls, seat, t.caller[i]), t.open[i] & (not calls)
        chances[i] += asked
        made[i] += calls
        right[i] += calls & t.lie[i]


@kernel
def settle_call(t: Any) -> None:
    """The play is shown. The liar, or else the caller, takes the whole pile."""
    lanes, mover = range(t.width), int16(t.mover)
    called, caught, size = t.counts[b.CALLED, mover], t.counts[b.CAUGHT, mover], t.size[mover]
    for i in lanes:
        shown = t.caller[i] != NO_SEAT
        t.taker[i] = either(shown & (t.lie[i] != 0), mover, t.caller[i])
        called[i] += shown
        caught[i] += shown & t.lie[i]
    if t.miscount:  # a shown play corrects what was announced, and an empty hand is always seen
        for i in lanes:
            off = either(t.caller[i] != NO_SEAT, t.laid_size[i] - t.said_count[i], 0)
            t.pile_size[i] += off
            size[i] = either(t.emptied[i], 0, max(size[i] - off, t.taker[i] != mover))
    if t.keeps_my_pile:
        remember_take(t)
    for seat in range(t.players):
        hand, size, taker, most = t.hand[seat], t.size[seat], int16(seat), int16(t.cards)
        for i in lanes:
            hand[i] += either(t.taker[i] == taker, t.pile[i], 0)
        for i in lanes:
            size[i] = min(int16(size[i] + either(t.taker[i] == taker, t.pile_size[i], int16(0))), most)
    for i in lanes:
        untouched = t.taker[i] == NO_SEAT
        t.pile[i], t.pile_size[i] = either(untouched, t.pile[i], 0), either(untouched, t.pile_size[i], 0)


@kernel
def discard_fours(t: Any) -> None:
    """Whoever took the pile removes each rank, aces aside, of which they hold every copy, and wins if that is all."""
    for i in range(t.width):
        taker = t.taker[i]
        if taker != NO_SEAT:
            hand = Cards(t.hand[taker, i])
            complete = hand.ranks - Cards(t.deck - hand.bits).ranks - Ranks(1 << 4 * ACE)
            if complete:
                t.hand[taker, i] = hand.without(complete).bits
                t.size[taker, i] = max(t.size[taker, i] - len(complete) * t.copies, 1)
                t.in_play[i] &= ~complete.bits
                t.counts[b.FOURS, taker, i] += 1
                if t.hand[taker, i] == 0 and t.winner[i] == NO_SEAT:
                    t.winner[i] = taker
                    t.counts[b.FOURS_FINISHES, taker, i] += 1


@kernel
def end_turn(t: Any) -> None:
    """A mover whose hand is still empty wins. Otherwise the next seat moves."""
    lanes, mover, left = range(t.width), int16(t.mover), int16((t.mover + 1) % t.players)
    for i in lanes:
        wins = (t.emptied[i] != 0) & (t.taker[i] != mover)
        t.winner[i] = either(wins, mover, t.winner[i])
        t.next[i], t.lead[i] = either(t.moving[i], left, t.next[i]), t.lead[i] & ~t.moving[i]
        t.last_lie[i] = either(t.moving[i], t.lie[i], t.last_lie[i])
    if t.discard_fours:
        discard_fours(t)
    if t.passing:  # when every player has passed in a row, the next turn is a lead
        players = int16(t.players)
        for i in lanes:
            t.passes[i] = either(t.said_count[i], int16(0), int16(t.passes[i] + t.moving[i]))
            t.lead[i] |= t.passes[i] == players
    if t.after_call != b.CONTINUE:
        loser_leads = t.after_call == b.LOSER_LEADS
        for i in lanes:
            called, right = t.caller[i] != NO_SEAT, either(t.lie[i], t.caller[i], mover)
            t.next[i] = either(called, either(loser_leads, t.taker[i], right), t.next[i])
            t.lead[i] |= called
    max_turns = int32(t.max_turns)
    for i in lanes:
        t.turns[i] += t.moving[i]
        t.next[i] = either((t.winner[i] != NO_SEAT) | (t.turns[i] >= max_turns), NO_SEAT, t.next[i])
    if t.follows_lead:
        follow_lead(t)
