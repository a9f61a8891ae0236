"""The rules of Dog Hat Donut, in the order of a turn. The engine calls `advance` between one question and the next.

`optional_rules.py` has the rules that only some settings use, and `counting.py` keeps the counts.

`t` is a block of games, and `t.speaker[i]` is the speaker in game `i`. A loop over the games has no branch, so that the
processor can take many at once: it uses `either(condition, yes, no)` for `if`, and `&` and `|` for `and` and `or`.
"""

from bluffsim.sim.compiler.bits import either
from bluffsim.sim.compiler.jit import call_entry, kernel, shared
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.core.game import CALLING, LYING
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.event_log import TURN_LOG
from bluffsim.sim.engine.batch.lanes import DONE, TURN_OVER
from bluffsim.sim.engine.hooks.dispatch import run_hooks
from bluffsim.sim.games.donut.cards import ANIMAL, DONUT, NO_PLACE, NUMBER, Claim
from bluffsim.sim.games.donut.counters import LOST_GUESSING, LOST_SPEAKING
from bluffsim.sim.games.donut.kernels import counting, history, knowledge, optional_rules
from bluffsim.sim.games.donut.kernels.block import (
    AFTER_DEAL,
    AFTER_TURN,
    CHALLENGE,
    CLAIM,
    DECLARE,
    GUESS,
    JOIN,
    JUDGE,
    LIVES_LOST,
    NO_QUESTION,
    STYLE,
    WINNER,
    DonutBlock,
    block_at,
    deck_of,
    for_seat,
    of_seat,
)
from bluffsim.sim.games.donut.kernels.deal import draw_cards
from bluffsim.sim.games.donut.kernels.seats import ask, card_of, discard, is_living, is_over, left_of, lose, next_living

START, DONUT_ROUND, CLAIMING, RESPONDING, JUDGING, SHOWING = range(6)


def advance(address: int) -> int:
    """Apply the answers to the last question, and play on. Return QUESTION, DONE or, if narrated, TURN_OVER."""
    t = block_at(address)
    rules, opponents = t.rules, t.players - 1
    if t.decision == DECLARE:
        optional_rules.declare_donut_round(t)
    elif t.decision == CLAIM and t.barred[LYING]:
        optional_rules.keep_honest(t)
    elif t.decision == JOIN:
        if t.logs[TURN_LOG]:
            history.log_answer(t)
        return optional_rules.ask_joiners(t)
    elif t.decision == GUESS or t.decision == JUDGE:
        if t.barred[CALLING]:
            optional_rules.keep_trusting(t)
        record_response(t)
    elif t.decision == CHALLENGE:
        optional_rules.settle_challenge(t)

    while True:  # one turn
        if due(t, START):
            while not start_turn(t):
                if not call_entry(t.deal_entry, t):
                    return DONE
                run_hooks(t, AFTER_DEAL)
            run_hooks(t, STYLE)
            if t.logs[TURN_LOG]:
                history.log_start(t)
        if rules.donut_round and due(t, DONUT_ROUND):
            return optional_rules.offer_donut_round(t)
        if due(t, CLAIMING):
            return ask_speaker(t)
        if due(t, RESPONDING):
            return ask_neighbour(t)
        if rules.open_season and t.offered_to_join < opponents:
            return optional_rules.offer_to_join(t)
        if rules.judge and due(t, JUDGING):
            return optional_rules.ask_judge(t)
        if due(t, SHOWING):
            show_card(t)
            if rules.donut_round:
                optional_rules.settle_donut_round(t)
            settle_claim(t)
            run_hooks(t, LIVES_LOST)
            if rules.animal_activity:
                optional_rules.make_sound(t)
        if rules.animal_activity and t.offered_challenge < opponents:
            return optional_rules.offer_challenge(t)
        if rules.recall < 1:
            knowledge.note_discards(t)
        if t.keeps_last_turn:
            knowledge.remember_turn(t)
        if t.logs[TURN_LOG]:
            history.log_turn(t)
        end_turn(t)
        draw_cards(t, t.last_speaker)
        run_hooks(t, AFTER_TURN)
        if t.logs[TURN_LOG] and t.hooks_entry:
            history.log_rule_events(t)
        choose_speaker(t)
        run_hooks(t, WINNER)
        if rules.alternating:
            alternate(t)
        if t.tracks_leader:
            counting.track_leader(t)
        t.step = START
        t.decision = NO_QUESTION
        if t.narrated:
            return TURN_OVER


@shared
def due(t: DonutBlock, step: int) -> bool:
    """Return True the first time that a turn gets to this step, and False after that."""
    if t.step > step:
        return False
    t.step = step + 1
    return True


@kernel
def start_turn(t: DonutBlock) -> bool:
    """Prepare a turn in every game that goes on. Return False if every game is over."""
    anyone = False
    for i in each_lane(t):
        moving = not is_over(t, i)
        t.moving[i] = moving
        t.neighbour[i] = next_living(t, i, t.speaker[i])
        t.style[i] = t.usual_style[i]
        t.claim[i] = NO_PLACE
        t.responses[i] = t.seems_wrong[i] = 0
        counting.count_idle_turn(t, i)
        anyone |= moving
    t.offered_to_join = 1  # the first seat on the left needs no offer to respond
    t.offered_challenge = 0
    return anyone


@kernel
def ask_speaker(t: DonutBlock) -> int:
    """The speaker makes a claim about their card."""
    for i in each_lane(t):
        t.who[i] = either(t.moving[i], t.speaker[i], NOBODY)
    return ask(t, CLAIM)


@kernel
def ask_neighbour(t: DonutBlock) -> int:
    """The next living player responds."""
    for i in each_lane(t):
        t.who[i] = either(t.moving[i], t.neighbour[i], NOBODY)
    return ask(t, GUESS)


@kernel
def record_response(t: DonutBlock) -> None:
    for i in each_lane(t):
        seat = t.who[i]
        guess = either(seat != NOBODY, t.guess[i], 0)
        t.responses[i] |= for_seat(guess, seat)


@kernel
def show_card(t: DonutBlock) -> None:
    """The card is shown and discarded. Each wrong responder loses a life, clockwise."""
    deck, players = deck_of(t), t.players
    for i in each_lane(t):
        claim, speaker = Claim(t.style[i], t.claim[i], deck), t.speaker[i]
        t.right_answer[i] = claim.answer_for(card_of(t, i, speaker))
        t.right_responses[i] = 0
        discard(t, i, speaker, t.moving[i])
    several_respond = t.rules.open_season or t.rules.judge
    responders = players - 1 if several_respond else 1
    as_printed = not t.rule_takes_lives
    for seats_along in range(1, responders + 1):
        for i in each_lane(t):
            seat = either(several_respond, left_of(t.speaker[i], seats_along, players), t.neighbour[i])
            guess = of_seat(t.responses[i], seat)
            right = guess == t.right_answer[i]
            guessed = (guess != 0) & is_living(t, i, seat)  # a Judge has no life to lose, and no record
            costs_a_life = as_printed & guessed & (not right) & (t.style[i] != DONUT)
            t.right_responses[i] += right
            counting.count_guess(t, i, seat, guessed, guess, right)
            lose(t, i, seat, costs_a_life, LOST_GUESSING)


@kernel
def settle_claim(t: DonutBlock) -> None:
    """Take a life from the speaker if any responder was right, or one for each who was if the settings say so."""
    max_lost = 0 if t.rule_takes_lives else t.players if t.rules.speaker_loses_each else 1
    for i in each_lane(t):
        counting.count_claim(t, i)
        lose(t, i, t.speaker[i], min(t.right_responses[i], max_lost), LOST_SPEAKING)


@kernel
def end_turn(t: DonutBlock) -> None:
    """Count the turn, and mark the speaker to draw a card if they are still in and the game goes on."""
    for i in each_lane(t):
        speaker = t.speaker[i]
        t.drawing[i] = is_living(t, i, speaker) & (not is_over(t, i))
        t.turns[i] += t.moving[i]
        t.last_speaker[i] = speaker


@kernel
def choose_speaker(t: DonutBlock) -> None:
    """The next living player speaks."""
    for i in each_lane(t):
        t.speaker[i] = next_living(t, i, t.last_speaker[i])
    if t.rules.most_lives_speaks:  # ties go to the first clockwise from the last speaker's left
        players = t.players
        for step in range(1, players + 1):
            for i in each_lane(t):
                seat = left_of(t.last_speaker[i], step, players)
                has_more = of_seat(t.lives[i], seat) > of_seat(t.lives[i], t.speaker[i])
                t.speaker[i] = either(has_more, seat, t.speaker[i])


@kernel
def alternate(t: DonutBlock) -> None:
    """Move on to the next style, after every turn or after every lap."""
    every_turn = not t.rules.alternates_by_lap
    for i in each_lane(t):
        new_lap = t.speaker[i] <= t.last_speaker[i]
        style = t.usual_style[i]
        following = either(style == ANIMAL, NUMBER, style + 1)
        t.usual_style[i] = either(every_turn | new_lap, following, style)
