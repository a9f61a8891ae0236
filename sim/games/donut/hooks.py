"""Runs rule files in Dog Hat Donut: finds the games that each step applies to, then checks and applies its answers.

The engine finds `HOOKS` here, and `kernels/turn.py` reaches `dispatch` through `run_hooks`.
"""

from bluffsim.sim.compiler.bits import as_int64, count_bits, has_bit, lowest_bit, nth_bit
from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.engine.batch.block import DRAWN, NOBODY
from bluffsim.sim.engine.batch.places import first_of, put_winner_first, without_place
from bluffsim.sim.engine.batch.rng import below, draw
from bluffsim.sim.engine.hooks.dispatch import (
    CLOSE_VIEW,
    END_GAME,
    OPEN_VIEW,
    RAISED,
    SHOWING,
    Hooks,
    RuleStep,
    call_rule_loop,
    log_rule_event,
    record_rule_event,
    reset_hooks,
    set_rule_error,
)
from bluffsim.sim.engine.hooks.outcome import PLACES
from bluffsim.sim.games.donut import counters as c
from bluffsim.sim.games.donut.cards import ANIMAL, DONUT, NUMBER
from bluffsim.sim.games.donut.kernels import block as b
from bluffsim.sim.games.donut.kernels import private
from bluffsim.sim.games.donut.kernels.block import DonutBlock, block_at, for_seat, of_seat
from bluffsim.sim.games.donut.kernels.deal import DRAW_STREAM
from bluffsim.sim.games.donut.kernels.seats import is_living, is_over, left_of, lose
from bluffsim.sim.games.donut.rules import MAX_LIVES_WON, MAX_TURNS
from bluffsim.sim.games.donut.table import (
    GAINING,
    LOSING,
    Table,
    printed_loss,
    printed_winner,
    speaker_of,
    turn_of,
)

ALLOWED, NO_SUCH_SEAT, OVER_AT_THE_START, IS_OUT, IS_SPEAKING, NO_STYLE, NEGATIVE, NOBODY_LEFT = range(8)
REASONS = (
    "is no seat at this table",
    "ended the game, but no game can end before its first turn",
    "is a seat that is out",
    "is the speaker",
    "is not NUMBER, CLOTHING or ANIMAL",
    "is under 0. To give lives, use table.gain_life in after_turn()",
    "lets the game go on, but it is over. Return table.winner, another seat or DRAW, or give a life in after_turn()",
)


def dispatch(address: int) -> int:
    """Carry out the opcode of the block at `address`: an action that a rule took, or the steps that are now due."""
    t = block_at(address)
    opcode, i, seat, lives = t.opcode, t.operands[0], t.operands[1], t.operands[2]
    if opcode == LOSING:
        had = of_seat(t.lives[i], seat)
        _lose(t, i, seat, lives, as_int64(c.LOST_TO_RULE))
        if of_seat(t.lives[i], seat) != had:
            _record_event(t, i, opcode, seat, had - of_seat(t.lives[i], seat))
        elif lives >= had > 0 and not (t.ended_by_rule[i] or t.won_in_play[i]):  # the last goes out too: a draw
            _end(t, i, as_int64(END_GAME), as_int64(DRAWN))
    elif opcode == GAINING:
        _gain(t, i, seat, lives)
    elif opcode == SHOWING:
        private.show_card(t, i, seat, t.operands[2])
        _record_event(t, i, opcode, seat, t.operands[2])
    elif opcode == OPEN_VIEW:
        private.open_view(t, i, seat)
    elif opcode == CLOSE_VIEW:
        private.close_view(t, i)
    elif opcode == END_GAME:
        # A time limit does not undo a win in its last turn, but in a match of several rounds that is only a round.
        if seat >= PLACES or not t.won_in_play[i] or t.played_on[i]:
            _end(t, i, opcode, seat)
    else:
        _prepare(t, opcode)
        runs_next_step_too = opcode in (b.AFTER_DEAL, b.STYLE, b.WINNER)
        for step in range(opcode, opcode + 1 + runs_next_step_too):
            for file in range(t.rule_files):
                if t.rule_loops[step, file]:
                    # Lives are lost clockwise, the speaker's last.
                    for seats_along in range(1, 1 + (t.players if step == b.LIVES_LOST else 1)):
                        _run_step(t, step, file, seats_along)
        if opcode == b.WINNER:
            _cut_off(t)
    return 0


@shared
def _prepare(t: DonutBlock, opcode: int) -> None:
    """Reset or record whatever the `Table` needs for this step."""
    if opcode == b.AFTER_DEAL:
        for i in range(t.width):
            reset_hooks(t, i)
            t.lives_won[i] = t.seen_by[i] = t.won_in_play[i] = t.played_on[i] = 0
    elif opcode == b.STYLE:
        for i in each_lane(t):
            t.lives_before[i] = t.lives[i]
    elif opcode == b.LIVES_LOST:
        for i in each_lane(t):
            t.shown[i] = of_seat(t.cards[i], t.speaker[i])
    elif opcode == b.AFTER_TURN:
        for i in each_lane(t):
            private.hide_card(t, i, t.last_speaker[i])
            t.won_in_play[i] = is_over(t, i)


@shared
def _cut_off(t: DonutBlock) -> None:
    """End every game as unfinished once any has reached MAX_TURNS."""
    longest = 0
    for i in each_lane(t):
        longest = max(longest, t.turns[i])
    for i in range(t.width if longest >= MAX_TURNS else 0):
        if not is_over(t, i):
            _finish(t, i, as_int64(NOBODY))


@kernel
def _run_step(t: DonutBlock, step: int, file: int, seats_along: int) -> None:
    """Call one rule file's function for this step in every game that it applies to, and stop at the first error."""
    lanes, skips_wins = 0, step == b.AFTER_TURN and has_bit(t.files_that_judge_wins, file)
    for i in range(0 if t.rule_error else t.width):
        seat = left_of(t.speaker[i], seats_along, t.players)
        t.hook_lanes[lanes], t.answers[lanes] = i, seat + 1
        lanes += _applies_to(t, i, step, seat) and not (skips_wins and t.won_in_play[i])
    if lanes:
        call_rule_loop(t, step, file, lanes)
    if step == b.RESPONDER:  # the first seat on the left may not be the one who must respond
        t.offered_to_join = 0
    for at in range(lanes):
        i = t.hook_lanes[at]
        reason = _apply_answer(t, i, step, t.answers[at], seats_along) if at < t.answered else RAISED
        if reason != ALLOWED:
            set_rule_error(t, i, turn_of(t, i, step), reason)
            return


@shared
def _applies_to(t: DonutBlock, i: int, step: int, seat: int) -> bool:
    if step == b.AFTER_TURN or step == b.WINNER:
        return (t.moving[i] != 0) & (t.ended_by_rule[i] == 0)
    if step == b.LIVES_LOST:
        return (not is_over(t, i)) & is_living(t, i, seat) & (t.style[i] != DONUT)
    return not is_over(t, i)


@shared
def _apply_answer(t: DonutBlock, i: int, step: int, answer: int, seats_along: int) -> int:
    """Apply a step's answer to game `i`. Return ALLOWED, or else the code of the reason why it is illegal."""
    seat = answer - 1
    if step == b.AFTER_TURN:
        return ALLOWED
    if step == b.AFTER_DEAL:
        t.speaker[i] = lowest_bit(t.living[i])
        return OVER_AT_THE_START if is_over(t, i) else ALLOWED
    if step == b.LIVES_LOST:
        return NEGATIVE if answer < 0 else _take_lives(t, i, left_of(t.speaker[i], seats_along, t.players), answer)
    if step == b.STYLE:
        if not NUMBER <= answer <= ANIMAL:
            return NO_STYLE
        if answer != t.style[i]:
            _record_event(t, i, step, 0, answer)
            t.style[i] = answer
        return ALLOWED
    if step == b.WINNER and answer >= PLACES:
        _end(t, i, step, answer)
        return ALLOWED
    if not (DRAWN if step == b.WINNER else 0) <= seat < t.players:
        return NO_SUCH_SEAT
    if step == b.WINNER:
        if seat == NOBODY and is_over(t, i):
            return NOBODY_LEFT
        _end(t, i, step, seat)
        return ALLOWED
    if not is_living(t, i, seat):
        return IS_OUT
    if seat != (t.neighbour[i] if step == b.RESPONDER else t.speaker[i]):
        _record_event(t, i, step, seat, 0)
    if step == b.RESPONDER:
        t.neighbour[i] = seat
        return IS_SPEAKING if seat == t.speaker[i] else ALLOWED
    t.speaker[i] = seat
    return ALLOWED


@shared
def _take_lives(t: DonutBlock, i: int, seat: int, lives: int) -> int:
    had = of_seat(t.lives[i], seat)
    lost, printed = min(lives, had), min(printed_loss(t, i, seat), had)
    cause = c.LOST_TO_RULE if lost != printed else c.LOST_SPEAKING if seat == t.speaker[i] else c.LOST_GUESSING
    _lose(t, i, seat, lost, cause)
    if lost != printed:
        _record_event(t, i, b.LIVES_LOST, seat, lost)
    return ALLOWED


@kernel
def _lose(t: DonutBlock, i: int, seat: int, lives: int, cause: int) -> None:
    lose(t, i, seat, lives, cause)


@shared
def _gain(t: DonutBlock, i: int, seat: int, lives: int) -> None:
    """Give a seat lives. End the game as unfinished if that would pass MAX_LIVES_WON."""
    if t.ended_by_rule[i] or t.counts[c.DONUT_WINS, i] or not lives:
        return
    if lives > MAX_LIVES_WON - of_seat(t.lives_won[i], seat):
        _finish(t, i, as_int64(NOBODY))
        return
    t.lives[i] += for_seat(lives, seat)
    t.lives_won[i] += for_seat(lives, seat)
    if not is_living(t, i, seat):
        _come_back(t, i, seat)
    if is_over(t, i):  # it is told, but counts as a change only if somebody comes back
        log_rule_event(t, turn_of(t, i, t.rule_step), GAINING, _operands(t, i, seat, lives))
    else:
        _record_event(t, i, GAINING, seat, lives)


@shared
def _come_back(t: DonutBlock, i: int, seat: int) -> None:
    """Put a player back in, with a new card. If they were the Judge, the next player out on their left takes over."""
    if t.won_in_play[i] and is_living(t, i, t.last_speaker[i]):  # the game seemed over, so they have not drawn
        _draw_card(t, i, as_int64(t.last_speaker[i]))
        t.drawing[i] = True
    t.played_on[i] |= t.won_in_play[i]
    t.won_in_play[i] = False
    t.living[i] |= 1 << seat
    private.hide_card(t, i, seat)
    t.places[i] = without_place(t.places[i], t.players, seat, -1)
    _draw_card(t, i, seat)
    out = (1 << t.players) - 1 & ~t.living[i]
    later = out & -(2 << seat)
    next_out = lowest_bit(later if later else out)
    t.first_out[i] = next_out if t.first_out[i] == seat else t.first_out[i]
    t.latest_out[i] = next_out if t.latest_out[i] == seat else t.latest_out[i]


@kernel
def _draw_card(t: DonutBlock, i: int, seat: int) -> None:
    if not t.stock[i]:
        t.stock[i], t.discards[i] = t.discards[i], 0
    card = nth_bit(t.stock[i], below(draw(t, i, t.draws[i], DRAW_STREAM), count_bits(t.stock[i])), t.deck)
    t.draws[i] += 1
    t.stock[i] &= ~(1 << card)
    t.cards[i] = t.cards[i] & ~for_seat(255, seat) | for_seat(card, seat)


@shared
def _end(t: DonutBlock, i: int, opcode: int, outcome: int) -> None:
    """End game `i` with a winner, DRAWN or encoded places, unless that is how it stands already."""
    if outcome != printed_winner(t, i):
        if outcome >= PLACES:
            t.places[i] = outcome - PLACES
        _finish(t, i, first_of(outcome, t.players) if outcome >= PLACES else outcome)
        _record_event(t, i, opcode, max(t.winner[i], 0), outcome)


@kernel
def _finish(t: DonutBlock, i: int, winner: int) -> None:
    """End game `i` with this outcome. Leave one seat living, as that is how the kernels know that a game is over."""
    t.winner[i], t.ended_by_rule[i] = winner, True
    if winner >= 0:
        put_winner_first(t, i, 1)
    t.living[i] &= -t.living[i]
    t.counts[c.DONUT_WINS, i] = 0
    t.counts[c.RULE_FINISHES, i] = for_seat(1, winner) if winner >= 0 else 0


@shared
def _operands(t: DonutBlock, i: int, seat: int, amount: int) -> tuple[int, int, int, int]:
    return as_int64(seat), as_int64(amount), of_seat(t.lives[i], seat), of_seat(t.cards[i], seat)


@shared
def _record_event(t: DonutBlock, i: int, opcode: int, seat: int, amount: int) -> None:
    operands = _operands(t, i, seat, amount)
    record_rule_event(t, i, turn_of(t, i, t.rule_step), speaker_of(t, i, t.rule_step), opcode, operands)


HOOKS = Hooks(
    steps=(
        RuleStep("after_deal"),
        RuleStep("first_speaker", int, "a seat"),
        RuleStep("style", int, "NUMBER, CLOTHING or ANIMAL"),
        RuleStep("responder", int, "a seat"),
        RuleStep("lives_lost", int, "a whole number", by_seat=True),
        RuleStep("after_turn"),
        RuleStep("winner", int, "a seat, NOBODY, DRAW, a list of winners or a dict of places", names_outcome=True),
        RuleStep("next_speaker", int, "a seat"),
    ),
    table=Table,
    dispatch=dispatch,
    reasons=REASONS,
)
