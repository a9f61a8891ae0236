"""Runs rule files in Cheat: finds the games that each step applies to, then checks and applies the step's answers.

The engine finds `HOOKS` here, and `kernels/turn.py` reaches `dispatch` through `run_hooks`.
"""

from bluffsim.sim.compiler.bits import as_int64
from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.engine.batch.block import DRAWN, NOBODY
from bluffsim.sim.engine.batch.places import first_of
from bluffsim.sim.engine.hooks.dispatch import (
    CLOSE_VIEW,
    END_GAME,
    OPEN_VIEW,
    RAISED,
    SHOWING,
    Hooks,
    RuleStep,
    call_rule_loop,
    record_rule_event,
    reset_hooks,
    set_rule_error,
)
from bluffsim.sim.engine.hooks.outcome import PLACES
from bluffsim.sim.games.cheat import counters as c
from bluffsim.sim.games.cheat.cards import Cards, Ranks, as_claimed, has_other_ranks, is_lie
from bluffsim.sim.games.cheat.kernels import block as b
from bluffsim.sim.games.cheat.kernels import private
from bluffsim.sim.games.cheat.kernels.block import EMPTIED, ENDED, PILE, CheatBlock, block_at, shown_by_call
from bluffsim.sim.games.cheat.kernels.going_out import update_places
from bluffsim.sim.games.cheat.kernels.moves import FACE_DOWN, JUST_CALLED, move_cards
from bluffsim.sim.games.cheat.kernels.pile_order import update_order
from bluffsim.sim.games.cheat.table import MOVING, Table, next_in, printed_winner, turn_of

ALLOWED, NO_SUCH_SEAT, EMPTY_AT_THE_START, NO_RANK, NOT_IN_PILE, MOVER_IS_OUT, PLAYS_ON_EMPTY, NOT_LAID = range(8)
REASONS = (
    "is no seat at this table",
    "left a hand empty, but no game can end before its first turn",
    "leaves the mover no legal move: at least one rank in play must be allowed",
    "is not all in the pile",
    "is a seat with no cards, and so no legal move",
    "lets the game go on, but nobody has any cards. Return a seat or DRAW",
    "is not all among the cards laid",
)


def dispatch(address: int) -> int:
    """Carry out the opcode of the block at `address`: an action that a rule took, or the steps that are now due."""
    t = block_at(address)
    opcode, i = t.opcode, t.operands[0]
    if opcode == MOVING:
        cards, source, target, sight = t.operands[1], t.operands[2], t.operands[3], t.operands[4]
        move_cards(t, i, cards, source, target, sight)
        if t.keeps_pile_order:
            update_order(t, i)
        if t.rules.last_left and t.ended_by_rule[i] != ENDED:
            update_places(t, i)
        _set_winner(t, i, printed_winner(t, i))
        _record_event(t, i, opcode, cards, source, target, sight)
    elif opcode == SHOWING:
        cards, place, seat = t.operands[1], t.operands[2], t.operands[3]
        private.show_cards(t, i, cards, place, seat)
        _record_event(t, i, opcode, cards, place, seat, 0)
    elif opcode in (OPEN_VIEW, CLOSE_VIEW):
        private.open_view(t, i)
    elif opcode == END_GAME:
        _end(t, i, opcode, t.operands[1])
    else:
        _prepare(t, opcode)
        for step in range(opcode, _last_step(opcode) + 1):
            for file in range(t.rule_files):
                if t.rule_loops[step, file] and not t.rule_error:
                    _run_step(t, step, file)
    return 0


@shared
def _last_step(first: int) -> int:
    """Return the last of the steps that follow `first` with no kernel between them."""
    if first == b.AFTER_DEAL:
        return b.FIRST_MOVER
    return b.COUNTS_AS_LIE if first == b.CARDS_SHOWN else b.NEXT_MOVER if first == b.AFTER_TURN else first


@shared
def _prepare(t: CheatBlock, step: int) -> None:
    """Reset or update whatever only rule files need, before this step."""
    for i in range(t.width if step == b.AFTER_DEAL else 0):
        if t.turns[i] == 0:
            reset_hooks(t, i)
            t.ordered[i] = 0
    for i in range(t.width if t.rule_settles_calls else 0):
        if step == b.CARDS_SHOWN:
            t.unshown[i] = t.assumed[i] = 0
            _count_catch(t, i, -1)  # until the verdict, a player who is asked to choose must not see it in the counts
        elif step == b.TAKER:
            _count_catch(t, i, 1)
        elif step == b.AFTER_TURN and t.moving[i] and t.caller[i] != NOBODY:
            t.last_lie[i] = _is_false(t, i)
    for i in range(t.width if t.keeps_pile_order else 0):
        if t.ordered[i] != t.pile[i]:
            update_order(t, i)


@kernel
def _run_step(t: CheatBlock, step: int, file: int) -> None:
    """Call one rule file's function for this step in every game that it applies to, and stop at the first error."""
    lanes = 0
    for i in range(t.width):
        t.hook_lanes[lanes] = i
        lanes += _applies_to(t, i, step)
    if lanes:
        call_rule_loop(t, step, file, lanes)
    for at in range(lanes):
        i = t.hook_lanes[at]
        reason = _apply_answer(t, i, step, t.answers[at]) if at < t.answered else RAISED
        if reason != ALLOWED:
            set_rule_error(t, i, turn_of(t, i, step), reason)
            return


@shared
def _applies_to(t: CheatBlock, i: int, step: int) -> bool:
    if step <= b.FIRST_MOVER:
        return t.turns[i] == 0
    if b.CARDS_SHOWN <= step <= b.TAKER:
        return t.caller[i] != NOBODY
    if step == b.CARDS_TAKEN:
        return t.taker[i] != NOBODY
    goes_on = t.winner[i] == NOBODY if step == b.NEXT_MOVER else t.ended_by_rule[i] != ENDED
    return (t.moving[i] != 0) & goes_on


@shared
def _apply_answer(t: CheatBlock, i: int, step: int, answer: int) -> int:
    """Apply a step's answer to game `i`. Return ALLOWED, or else the code of the reason why it is illegal."""
    seat = answer - 1
    if step == b.ALLOWED_RANKS:
        ranks = answer & t.in_play[i]
        if ranks != t.allowed[i]:
            _record_event(t, i, step, ranks, 0, 0, 0)
            t.allowed[i] = ranks
        return ALLOWED if ranks else NO_RANK
    if step == b.CARDS_SHOWN:
        return ALLOWED if answer == t.laid[i] else _show_part(t, i, Cards(answer))
    if step == b.COUNTS_AS_LIE:
        if answer != t.lie[i]:
            _judge(t, i, answer != 0)
            _record_event(t, i, step, answer, 0, 0, 0)
        return ALLOWED
    if step == b.WINNER and answer >= PLACES:
        _end(t, i, step, answer)
        return ALLOWED
    if step == b.CARDS_TAKEN:
        return ALLOWED if answer == t.pile[i] else _take_part(t, i, Cards(answer))
    if step == b.AFTER_DEAL:
        return ALLOWED if printed_winner(t, i) == NOBODY and not t.places[i] else EMPTY_AT_THE_START
    if step == b.AFTER_TURN:
        return ALLOWED
    if not (DRAWN if step == b.WINNER else NOBODY if step == b.TAKER else 0) <= seat < t.players:
        return NO_SUCH_SEAT
    if step == b.WINNER:
        return _name_winner(t, i, seat)
    if seat != (t.taker[i] if step == b.TAKER else next_in(t, i)):
        _record_event(t, i, step, seat, 0, 0, 0)
    if step == b.TAKER:
        t.taker[i] = t.takes_all[i] = seat
        if t.emptied[i] and t.lie[i] and seat != t.mover:
            t.ended_by_rule[i] = EMPTIED  # a liar who is caught and spared goes out by the rule
        return ALLOWED
    t.next[i] = seat
    return ALLOWED if t.hand[seat, i] else MOVER_IS_OUT


@shared
def _count_catch(t: CheatBlock, i: int, change: int) -> None:
    if t.caller[i] != NOBODY and t.lie[i]:
        t.counts[c.RIGHT_CALLS, t.caller[i], i] += change
        t.counts[c.CAUGHT, t.mover, i] += change


@shared
def _is_false(t: CheatBlock, i: int) -> bool:
    """Return whether the cards laid differ from the claim, whatever a rule has made of that."""
    return is_lie(Cards(t.laid[i]), t.said_rank[i], t.said_count[i])


@shared
def _show_part(t: CheatBlock, i: int, shown: Cards) -> int:
    """Have the call show only these cards of the play, and judge it by them."""
    if shown - Cards(t.laid[i]) or shown.bits < 0:
        return NOT_LAID
    rank, unaccounted = t.said_rank[i], t.said_count[i] - len(shown)
    t.unshown[i] = t.laid[i] - shown.bits
    t.assumed[i] = as_claimed(rank, min(max(unaccounted, 0), 15 - shown.count(rank))).bits
    _judge(t, i, has_other_ranks(shown, rank) or unaccounted < 0)
    _record_event(t, i, b.CARDS_SHOWN, shown.bits, t.lie[i], 0, 0)
    return ALLOWED


@kernel
def _judge(t: CheatBlock, i: int, lie: bool) -> None:
    """Settle the call again with this verdict: who takes the pile, and whether the call was right."""
    t.counts[c.LIES, t.mover, i] += lie and not _is_false(t, i)  # only a lie can be caught
    t.lie[i] = lie
    t.taker[i] = t.takes_all[i] = t.mover if lie else t.caller[i]


@shared
def _take_part(t: CheatBlock, i: int, taken: Cards) -> int:
    """Give the taker only these cards of the pile. Those that the call showed go first, face up."""
    if taken - Cards(t.pile[i]) or taken.bits < 0:
        return NOT_IN_PILE
    face_up, taker = (taken & Cards(shown_by_call(t, i))).bits, as_int64(t.taker[i])
    for cards, sight in ((face_up, JUST_CALLED), (taken.bits - face_up, FACE_DOWN)):
        if cards:
            move_cards(t, i, cards, as_int64(PILE), taker, sight)
    t.takes_all[i] = NOBODY
    if not t.hand[t.mover, i]:
        _set_winner(t, i, t.mover)
    _record_event(t, i, b.CARDS_TAKEN, taken.bits, taker, face_up, 0)
    return ALLOWED


@shared
def _name_winner(t: CheatBlock, i: int, winner: int) -> int:
    """Apply the answer of the `winner` step, and return ALLOWED or the code of an error."""
    is_printed = winner == printed_winner(t, i)
    if winner != NOBODY and not is_printed:
        _end(t, i, b.WINNER, winner)
        return ALLOWED
    _set_winner(t, i, winner)
    if not is_printed:
        _record_event(t, i, b.WINNER, winner, 0, 0, 0)
    t.next[i] = next_in(t, i)
    return PLAYS_ON_EMPTY if winner == NOBODY and not t.hand[t.next[i], i] else ALLOWED


@kernel
def _set_winner(t: CheatBlock, i: int, winner: int) -> None:
    """Change the winner, and record whether it was a rule file that emptied their hand."""
    if winner != t.winner[i]:
        if t.winner[i] >= 0:
            t.counts[c.FOURS_FINISHES, t.winner[i], i] = 0
        caught = t.caller[i] != NOBODY and t.lie[i] != 0
        went_out = winner == t.mover and t.emptied[i] != 0 and not caught
        t.winner[i], t.ended_by_rule[i] = winner, 0 if winner == NOBODY or went_out else EMPTIED


@kernel
def _end(t: CheatBlock, i: int, opcode: int, outcome: int) -> None:
    """End game `i` with a winner, DRAWN or encoded places, which no later step may change."""
    if outcome != t.winner[i]:
        if outcome >= PLACES:
            t.places[i] = outcome - PLACES
        _set_winner(t, i, first_of(outcome, t.players) if outcome >= PLACES else outcome)
        _record_event(t, i, opcode, outcome, 0, 0, 0)
    t.ended_by_rule[i] = ENDED


@shared
def _record_event(t: CheatBlock, i: int, opcode: int, first: int, second: int, third: int, fourth: int) -> None:
    operands = as_int64(first), as_int64(second), as_int64(third), as_int64(fourth)
    record_rule_event(t, i, turn_of(t, i, t.rule_step), t.mover, opcode, operands)


HOOKS = Hooks(
    steps=(
        RuleStep("after_deal"),
        RuleStep("first_mover", int, "a seat"),
        RuleStep("allowed_ranks", Ranks, "Ranks, such as table.allowed"),
        RuleStep("cards_shown", Cards, "Cards, such as table.laid"),
        RuleStep("counts_as_lie", bool, "True or False"),
        RuleStep("taker", int, "a seat or NOBODY"),
        RuleStep("cards_taken", Cards, "Cards, such as table.pile"),
        RuleStep("after_turn"),
        RuleStep("winner", int, "a seat, NOBODY, DRAW, a list of winners or a dict of places", names_outcome=True),
        RuleStep("next_mover", int, "a seat"),
    ),
    table=Table,
    dispatch=dispatch,
    reasons=REASONS,
    streams=(0, 1, 2, 8, 9, 3, 4, 5, 6, 7),
)
