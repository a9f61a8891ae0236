"""The rules of Dog Hat Donut, in the order of a turn. The lane loops have no branches, so that they vectorise."""

from typing import Any

from bluffsim.sim.engine.lanes import DONE, NOBODY, TURN_OVER
from bluffsim.sim.games.donut import block as b
from bluffsim.sim.games.donut.block import deck_of, for_seat, of_seat
from bluffsim.sim.games.donut.cards import ANIMAL, DONUT, NO_PLACE, NUMBER, SAME, TRUE, Card, Claim
from bluffsim.sim.games.donut.deal import close_games, deal, draw_cards, note_discards
from bluffsim.sim.games.donut.optional import (
    ask_joiners,
    ask_judge,
    declare_donut_round,
    make_sound,
    offer_challenge,
    offer_donut_round,
    offer_to_join,
    settle_challenge,
    settle_donut_round,
)
from bluffsim.sim.games.donut.seats import ask, count, follow_lead, is_living, is_over, left_of, lose, next_living
from bluffsim.sim.jit.bits import either
from bluffsim.sim.jit.compiler import kernel, record_at, shared
from bluffsim.sim.rules.game import CALLING, LYING

block_at = record_at(b.LAYOUT)


def advance(address: int) -> int:
    t = block_at(address)
    answered = t.decision
    if answered == b.DECLARE:
        declare_donut_round(t)
        return ask_for_claim(t)
    if answered == b.CLAIM:
        return ask_neighbour(t)
    if answered == b.JOIN:
        return ask_joiners(t)
    if answered == b.GUESS or answered == b.JUDGE:
        hear_response(t)
        if answered == b.GUESS and t.open_season and t.step < t.players - 1:
            return offer_to_join(t)
        if answered == b.GUESS and t.has_judge:
            return ask_judge(t)
        show_card(t)
        if t.animal_activity:
            make_sound(t)
    if answered == b.CHALLENGE:
        settle_challenge(t)
    if answered != b.BETWEEN_TURNS:
        if t.animal_activity and t.step < t.players - 1:
            return offer_challenge(t)
        end_turn(t)
        t.decision = b.BETWEEN_TURNS
        if t.narrated:
            return TURN_OVER
    while not start_turn(t):
        close_games(t)
        if t.dealt == t.games:
            return DONE
        deal(t)
    return offer_donut_round(t) if t.donut_round else ask_for_claim(t)


@kernel
def start_turn(t: Any) -> bool:
    """False when every game is over."""
    lanes = range(t.width)
    anyone = False
    for i in lanes:
        moving = not is_over(t, i)
        t.moving[i], t.neighbour[i], t.style[i] = moving, next_living(t, i, t.speaker[i]), t.usual_style[i]
        t.claim[i], t.responses[i], t.seems_wrong[i] = NO_PLACE, 0, False
        count(t, i, b.IDLE, t.first_out[i], moving & (t.first_out[i] != NOBODY))
        anyone |= moving
    return anyone


@kernel
def ask_for_claim(t: Any) -> int:
    lanes = range(t.width)
    for i in lanes:
        t.who[i] = either(t.moving[i], t.speaker[i], NOBODY)
    return ask(t, b.CLAIM)


@kernel
def ask_neighbour(t: Any) -> int:
    """The next living player responds."""
    lanes = range(t.width)
    if t.barred[LYING]:
        for i in lanes:
            truth = Card(of_seat(t.cards[i], t.speaker[i]), deck_of(t)).claims(t.style[i])
            if truth and t.barred[LYING] >> t.speaker[i] & 1:
                t.claim[i] = truth.lowest.value
    for i in lanes:
        t.who[i] = either(t.moving[i], t.neighbour[i], NOBODY)
    t.step = 1
    return ask(t, b.GUESS)


@kernel
def hear_response(t: Any) -> None:
    lanes, trusting = range(t.width), t.barred[CALLING]
    for i in lanes:
        seat = t.who[i] & 7
        guess = either(trusting >> seat & 1, either(t.style[i] == NUMBER, SAME, TRUE), t.guess[i])
        t.responses[i] |= for_seat(either(t.who[i] != NOBODY, guess, 0), seat)


@kernel
def show_card(t: Any) -> None:
    """The card is shown and discarded. Each wrong responder loses a life, then the speaker if anyone was right."""
    lanes, deck, players, most = range(t.width), deck_of(t), t.players, t.players if t.loses_each else 1
    for i in lanes:
        card = of_seat(t.cards[i], t.speaker[i])
        t.right_answer[i] = Claim(t.style[i], t.claim[i], deck).answer_for(Card(card, deck))
        t.discards[i] |= t.moving[i] << card
        t.right_responses[i] = 0
    several = t.open_season or t.has_judge
    for step in range(1, players if several else 2):
        for i in lanes:
            settle_response(t, i, either(several, left_of(t.speaker[i], step, players), t.neighbour[i]))
    if t.donut_round:
        settle_donut_round(t)
    for i in lanes:
        speaker, right = t.speaker[i], t.right_responses[i]
        lied = t.moving[i] & (t.right_answer[i] != SAME) & (t.right_answer[i] != TRUE)
        count(t, i, b.CLAIMS, speaker, t.moving[i])
        count(t, i, b.LIES, speaker, lied)
        count(t, i, b.CAUGHT, speaker, lied & (right != 0))
        lose(t, i, speaker, min(right, most), b.LOST_SPEAKING)


@shared
def settle_response(t: Any, i: int, seat: int) -> None:
    """A Judge has no life to lose, and is left out of the records of guesses."""
    guess = of_seat(t.responses[i], seat)
    guessed, right = (guess != 0) & is_living(t, i, seat), guess == t.right_answer[i]
    t.right_responses[i] += right
    count(t, i, b.GUESSES, seat, guessed)
    count(t, i, b.DOUBTS, seat, guessed & (guess != SAME) & (guess != TRUE))
    count(t, i, b.RIGHT_GUESSES, seat, guessed & right)
    lose(t, i, seat, guessed & (not right) & (t.style[i] != DONUT), b.LOST_GUESSING)


@kernel
def end_turn(t: Any) -> None:
    """A living speaker draws, and the next living player speaks."""
    lanes = range(t.width)
    if t.recall < 1:
        note_discards(t)
    if t.keeps_last_turn:
        for i in lanes:
            t.last_neighbour[i], t.last_responses[i], t.last_style[i] = t.neighbour[i], t.responses[i], t.style[i]
            t.last_claim[i], t.last_card[i] = t.claim[i], of_seat(t.cards[i], t.speaker[i])
    for i in lanes:
        speaker = t.speaker[i]
        t.drawing[i], t.turns[i] = is_living(t, i, speaker) & (not is_over(t, i)), t.turns[i] + t.moving[i]
        t.last_speaker[i], t.speaker[i] = speaker, next_living(t, i, speaker)
    draw_cards(t, t.last_speaker)
    if t.most_lives_speaks:
        most_lives_speaks(t)
    if t.alternating:
        every_turn = not t.by_lap
        for i in lanes:
            style = t.usual_style[i] + (every_turn | (t.speaker[i] <= t.last_speaker[i]))
            t.usual_style[i] = either(style > ANIMAL, NUMBER, style)
    if t.follows_lead:
        follow_lead(t)


@kernel
def most_lives_speaks(t: Any) -> None:
    """Ties go to the first clockwise from the speaker's left, so the speaker comes last."""
    lanes = range(t.width)
    players = t.players
    for step in range(1, players + 1):
        for i in lanes:
            seat = left_of(t.last_speaker[i], step, players)
            t.speaker[i] = either(of_seat(t.lives[i], seat) > of_seat(t.lives[i], t.speaker[i]), seat, t.speaker[i])
