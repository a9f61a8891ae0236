"""The rules of Cheat, in the order of a turn. The engine calls `advance` between one question and the next.

`optional_rules.py` has the rules that only some settings use, `going_out.py` those for playing on once a player is out,
and `counting.py` keeps the counts.

`t` is a block of games, and `t.pile[i]` is the pile in game `i`. A loop over the games has no branch, so that the
processor can take many at once: it uses `either(condition, yes, no)` for `if`, and `&` and `|` for `and` and `or`.
"""

from bluffsim.sim.compiler.bits import as_int16, as_int32, either
from bluffsim.sim.compiler.jit import call_entry, kernel, shared
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.core.game import CALLING, LYING
from bluffsim.sim.engine.batch.block import NO_SEAT
from bluffsim.sim.engine.batch.event_log import MOVE_LOG, TURN_LOG
from bluffsim.sim.engine.batch.lanes import DONE, QUESTION, TURN_OVER, is_barred
from bluffsim.sim.engine.hooks.dispatch import run_hooks
from bluffsim.sim.games.cheat.cards import NO_RANKS, Cards, Ranks, can_play_truly, has_other_ranks, is_whole_hand, only
from bluffsim.sim.games.cheat.kernels import counting, going_out, history, knowledge, optional_rules
from bluffsim.sim.games.cheat.kernels.block import (
    AFTER_DEAL,
    AFTER_TURN,
    ALLOWED_RANKS,
    CARDS_SHOWN,
    CARDS_TAKEN,
    DOUBT,
    PLAY,
    TAKER,
    CheatBlock,
    block_at,
)


def advance(address: int) -> int:
    """Apply the answers to the last question, and play on. Return QUESTION, DONE or, if narrated, TURN_OVER."""
    t = block_at(address)
    if t.in_turn:
        if t.decision == PLAY:
            if is_barred(t, LYING, t.mover):
                optional_rules.keep_honest(t)
            lay_cards(t)
            counting.count_play(t)
            announce_claim(t)
            if t.keeps_my_pile:
                knowledge.remember_play(t)
            if t.rules.calls_by_lot:
                optional_rules.draw_lots(t)
            elif t.rules.only_next_calls and t.rules.plays_on:
                going_out.find_next_player(t)
        else:
            record_call(t)
            if t.logs[TURN_LOG]:
                history.log_answer(t)
        if ask_an_opponent(t):
            if t.rules.miscount:
                optional_rules.spot_miscounts(t)
            return QUESTION
        show_play(t)
        run_hooks(t, CARDS_SHOWN)
        if t.keeps_my_pile:
            knowledge.remember_calls(t)
        run_hooks(t, TAKER)
        if t.rules.miscount:
            optional_rules.correct_sizes(t)
        run_hooks(t, CARDS_TAKEN)
        if t.keeps_my_pile:
            knowledge.remember_take(t)
        if t.logs[TURN_LOG] or t.logs[MOVE_LOG]:
            history.log_turn(t)
        take_pile(t)
        if t.rules.discard_fours:
            optional_rules.discard_fours(t)
        if t.rules.pass_draws:
            optional_rules.draw_from_stock(t)
        end_turn(t)
        if t.rules.passes_clear:
            optional_rules.clear_pile(t)
        if t.rules.last_left:
            going_out.play_on(t)
        run_hooks(t, AFTER_TURN)
        if t.rules.plays_on:
            going_out.skip_players_out(t)
        count_turn(t)
        if t.tracks_leader:
            counting.track_leader(t)
        t.in_turn = False
        if t.narrated:
            return TURN_OVER
    while t.width:
        t.mover = (t.mover + 1) % t.players
        if t.mover == 0:
            call_entry(t.deal_entry, t)
            run_hooks(t, AFTER_DEAL)
        if ask_the_mover(t):
            allow_ranks(t)
            run_hooks(t, ALLOWED_RANKS)
            t.in_turn = True
            return QUESTION
    return DONE


@shared
def ask(t: CheatBlock, seat: int, decision: int) -> None:
    t.seat = seat
    t.decision = decision
    t.waiting = 1 << seat


@kernel
def ask_the_mover(t: CheatBlock) -> bool:
    """Ask the mover to play in every game where it is their turn. Return False if there is no such game."""
    mover, anyone = as_int16(t.mover), False
    for i in each_lane(t):
        moving = t.next[i] == mover
        t.moving[i] = moving
        t.who[i] = either(moving, mover, NO_SEAT)
        t.said_rank[i] = t.said_count[i] = t.emptied[i] = t.spotted[i] = 0
        anyone |= moving
    if anyone:
        ask(t, t.mover, PLAY)
        t.questions = 0
    return anyone


@kernel
def allow_ranks(t: CheatBlock) -> None:
    """A lead may claim any rank in play. Otherwise they follow from the last one claimed, true or not."""
    goes_up, stays, any_rank, opening = t.rules.goes_up, t.rules.stays, t.rules.any_rank, Ranks(t.opening)
    for i in each_lane(t):
        in_play, last = Ranks(t.in_play[i]), t.rank[i]
        up = either(goes_up, in_play.above(last), NO_RANKS)
        same = either(stays, in_play & only(last), NO_RANKS)
        is_first_turn = last == 0
        lead_ranks = either(is_first_turn, opening, in_play)
        t.allowed[i] = either(t.lead[i] | any_rank, lead_ranks, up | same).bits
        t.laid[i] = 0
    if t.rules.goes_down:
        for i in each_lane(t):
            down = Ranks(t.in_play[i]).below(t.rank[i])
            t.allowed[i] |= either(t.lead[i], NO_RANKS, down).bits
    if t.rules.discard_fours:  # the only rank that could follow may be gone
        for i in each_lane(t):
            none_allowed = not t.allowed[i]
            t.lead[i] |= none_allowed
            t.allowed[i] = either(none_allowed, t.in_play[i], t.allowed[i])


@kernel
def lay_cards(t: CheatBlock) -> None:
    """The mover lays cards face down, or passes. It is a lie if any is of another rank, or the count is wrong."""
    movers_hand = t.hand[t.mover]
    for i in each_lane(t):
        hand, laid = Cards(movers_hand[i]), Cards(t.laid[i])
        movers_hand[i] = hand.bits - laid.bits
        t.pile[i] += laid.bits
        t.laid_size[i] = t.said_count[i]
        t.lie[i] = has_other_ranks(laid, t.said_rank[i])
        t.forced[i] = not can_play_truly(hand, Ranks(t.allowed[i]))
        t.emptied[i] = is_whole_hand(laid, hand)
    if t.rules.miscount:
        for i in each_lane(t):
            t.laid_size[i] = len(Cards(t.laid[i]))
            t.lie[i] |= t.laid_size[i] != t.said_count[i]
    if t.rules.passing:  # only a lead cannot be passed
        for i in each_lane(t):
            t.forced[i] &= t.lead[i]


@kernel
def announce_claim(t: CheatBlock) -> None:
    """Everyone hears a rank and a count. A pass leaves the last claim as it was."""
    movers_size, call_last_play = t.size[t.mover], t.rules.call_last_play
    for i in each_lane(t):
        count = t.said_count[i]
        played = count != 0
        t.rank[i] = either(played, t.said_rank[i], t.rank[i])
        t.count[i] = either(played, count, t.count[i])
        movers_size[i] -= count
        t.pile_size[i] += count
        t.open[i] = played & (call_last_play | (not t.emptied[i]))
        t.caller[i] = NO_SEAT


@kernel
def ask_an_opponent(t: CheatBlock) -> bool:
    """Ask the next opponent whether they call, in games where nobody has yet. Return False if nobody is left to ask."""
    all_have_cards = not t.rules.plays_on
    opponents = 1 if t.rules.only_next_calls and all_have_cards else t.players - 1
    clockwise = not t.rules.calls_by_lot and (all_have_cards or not t.rules.only_next_calls)
    # By lot, each place in the queue is offered to each opponent, in the games where they drew it.
    max_questions = opponents * opponents if t.rules.calls_by_lot else opponents
    while t.questions < max_questions:
        seats_along = 1 + t.questions % opponents
        seat = as_int16((t.mover + seats_along) % t.players)
        place = as_int16(t.questions // opponents)
        t.questions += 1
        if is_barred(t, CALLING, seat):
            continue
        drawn, size, anyone = t.place[seat], t.size[seat], False
        for i in each_lane(t):
            is_in = all_have_cards | (size[i] != 0)
            asked = (t.open[i] != 0) & is_in & (clockwise | (drawn[i] == place))
            t.who[i] = either(asked, seat, NO_SEAT)
            anyone |= asked
        if anyone:
            ask(t, seat, DOUBT)
            return True
    return False


@kernel
def record_call(t: CheatBlock) -> None:
    """The first who calls is the caller, and nobody else is asked."""
    seat = as_int16(t.seat)
    for i in each_lane(t):
        asked = t.who[i] == seat
        calls = asked & (t.yes[i] != 0)
        t.caller[i] = either(calls, seat, t.caller[i])
        t.open[i] &= not calls
        counting.count_chance(t, i, seat, asked, calls)


@kernel
def show_play(t: CheatBlock) -> None:
    """On a call the play is shown. The liar, or else the caller, must take the pile."""
    mover = as_int16(t.mover)
    for i in each_lane(t):
        called = t.caller[i] != NO_SEAT
        caught = called & (t.lie[i] != 0)
        t.taker[i] = t.takes_all[i] = either(caught, mover, t.caller[i])
        counting.count_call(t, i, mover, called, caught)


@kernel
def take_pile(t: CheatBlock) -> None:
    every_card, none = as_int16(t.cards), as_int16(0)
    for seat in range(t.players):
        hand, size, taker = t.hand[seat], t.size[seat], as_int16(seat)
        for i in each_lane(t):
            hand[i] += either(t.takes_all[i] == taker, t.pile[i], 0)
        for i in each_lane(t):
            taken = either(t.takes_all[i] == taker, t.pile_size[i], none)
            size[i] = min(as_int16(size[i] + taken), every_card)  # miscounts can announce more cards than there are
    for i in each_lane(t):
        pile_stays = t.takes_all[i] == NO_SEAT
        t.pile[i] = either(pile_stays, t.pile[i], 0)
        t.pile_size[i] = either(pile_stays, t.pile_size[i], 0)


@kernel
def end_turn(t: CheatBlock) -> None:
    """A mover whose hand is still empty wins. Otherwise the next seat moves."""
    mover, left = as_int16(t.mover), as_int16((t.mover + 1) % t.players)
    for i in each_lane(t):
        moved = t.moving[i] != 0
        wins = (t.emptied[i] != 0) & (t.taker[i] != mover)
        t.winner[i] = either(wins, mover, t.winner[i])
        t.next[i] = either(moved, left, t.next[i])
        t.lead[i] &= not moved
        t.last_lie[i] = either(moved, t.lie[i], t.last_lie[i])
    if t.rules.passing:  # when every player has passed in a row, the next turn is a lead
        players, none = as_int16(t.players), as_int16(0)
        for i in each_lane(t):
            played = t.said_count[i] != 0
            t.passes[i] = either(played, none, as_int16(t.passes[i] + t.moving[i]))
            t.lead[i] |= t.passes[i] == players
        if t.rules.plays_on:
            going_out.lead_if_all_in_have_passed(t)
    if t.rules.winner_leads or t.rules.loser_leads:
        loser_leads = t.rules.loser_leads
        for i in each_lane(t):
            called = t.caller[i] != NO_SEAT
            was_right = either(t.lie[i], t.caller[i], mover)
            was_wrong = either(t.lie[i], mover, t.caller[i])
            leader = either(loser_leads, was_wrong, was_right)
            t.next[i] = either(called, leader, t.next[i])
            t.lead[i] |= called


@kernel
def count_turn(t: CheatBlock) -> None:
    """A game that is not won by the end of its last turn is unfinished."""
    max_turns = as_int32(t.rules.max_turns)
    for i in each_lane(t):
        t.turns[i] += t.moving[i]
        over = (t.winner[i] != NO_SEAT) | (t.turns[i] >= max_turns)
        t.next[i] = either(over, NO_SEAT, t.next[i])
