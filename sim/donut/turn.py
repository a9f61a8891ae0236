"""The rules of Dog Hat Donut, in the order of a turn. The lane loops have no branches, so that they vectorise."""

from typing import Any

from bluffsim.sim.bits import count_bits, either, lowest_bit
from bluffsim.sim.chance import TABLE_STREAMS, draw, fraction
from bluffsim.sim.compiler import kernel, record_at, shared
from bluffsim.sim.donut import block as b
from bluffsim.sim.donut.block import deck_of, for_seat, of_seat
from bluffsim.sim.donut.cards import ANIMAL, DONUT, NO_PLACE, NUMBER, SAME, TRUE, Card, Claim
from bluffsim.sim.donut.deal import close_games, deal, draw_cards, note_discards
from bluffsim.sim.game import CALLING, LYING
from bluffsim.sim.lanes import DONE, NOBODY, QUESTION, TURN_OVER, note_leader

FORGET_STREAM, SOUND_STREAM, HEARING_STREAMS = TABLE_STREAMS + 1, TABLE_STREAMS + 2, TABLE_STREAMS + 16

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


@shared
def is_over(t: Any, i: int) -> bool:
    over: bool = t.living[i] & t.living[i] - 1 == 0
    return over


@shared
def is_living(t: Any, i: int, seat: int) -> bool:
    living: bool = t.living[i] >> seat & 1 == 1
    return living


@shared
def next_living(t: Any, i: int, seat: int) -> int:
    later = t.living[i] & -(2 << seat)
    return lowest_bit(either(later, later, t.living[i]))


@shared
def left_of(seat: int, step: int, players: int) -> int:
    return seat + step - (players if seat + step >= players else 0)


@shared
def count(t: Any, i: int, counter: int, seat: int, amount: int) -> None:
    t.counts[counter, i] += for_seat(amount, seat)


@shared
def lose(t: Any, i: int, seat: int, lives: int, cause: int) -> None:
    """A player with no lives is out, and discards their card. Once one player is left, nobody loses any more."""
    had = of_seat(t.lives[i], seat)
    lost = either(is_over(t, i), 0, min(lives, had))
    out = (lost != 0) & (lost == had)
    t.lives[i] -= for_seat(lost, seat)
    t.living[i] &= ~(out << (seat & 7))
    t.discards[i] |= out << (of_seat(t.cards[i], seat) & 63)
    t.first_out[i] = either(out & (t.first_out[i] == NOBODY), seat, t.first_out[i])
    t.latest_out[i] = either(out, seat, t.latest_out[i])
    count(t, i, cause, seat, lost)


@kernel
def ask(t: Any, decision: int) -> int:
    """Put a question to the seats in `t.who`."""
    lanes = range(t.width)
    seats = 0
    for i in lanes:
        seats |= 1 << t.who[i] + 1
    t.decision, t.waiting = decision, seats >> 1
    if t.recall < 1:
        note_discards(t)
        for i in lanes:
            t.forgot[i] = t.forgotten[max(t.who[i], 0), i]
    return QUESTION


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
def offer_donut_round(t: Any) -> int:
    """A speaker with one life may, having seen their card, declare one."""
    lanes = range(t.width)
    most_left = 2 if t.donut_last_two else t.players
    for i in lanes:
        may = (t.moving[i] != 0) & (of_seat(t.lives[i], t.speaker[i]) == 1) & (count_bits(t.living[i]) <= most_left)
        t.who[i] = either(may, t.speaker[i], NOBODY)
    return ask(t, b.DECLARE)


@kernel
def declare_donut_round(t: Any) -> None:
    lanes = range(t.width)
    for i in lanes:
        asked, yes = t.who[i] != NOBODY, t.yes[i] != 0
        t.style[i] = either(asked & yes, DONUT, t.style[i])
        count(t, i, b.DONUTS, t.speaker[i], asked & yes)
        count(t, i, b.DECLINED, t.speaker[i], asked & (not yes))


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
def offer_to_join(t: Any) -> int:
    """Open Season: after the neighbour, every other living player, clockwise, may respond too."""
    lanes = range(t.width)
    t.step += 1
    step, players, trusting = t.step, t.players, t.barred[CALLING]
    for i in lanes:
        seat = left_of(t.speaker[i], step, players)
        may = (t.moving[i] != 0) & (t.style[i] != DONUT) & is_living(t, i, seat) & (seat != t.neighbour[i])
        t.who[i] = either(may & (trusting >> seat & 1 == 0), seat, NOBODY)
    return ask(t, b.JOIN)


@kernel
def ask_joiners(t: Any) -> int:
    lanes = range(t.width)
    for i in lanes:
        seat = t.who[i]
        joins = (seat != NOBODY) & (t.yes[i] != 0)
        count(t, i, b.JOIN_CHANCES, seat, seat != NOBODY)
        count(t, i, b.JOINS, seat, joins)
        t.who[i] = either(joins, seat, NOBODY)
    return ask(t, b.GUESS)


@kernel
def ask_judge(t: Any) -> int:
    """Once someone is out, the Judge responds last in every ordinary turn."""
    lanes = range(t.width)
    latest = t.judge_is_latest
    for i in lanes:
        judge = either(latest, t.latest_out[i], t.first_out[i])
        t.who[i] = either((t.moving[i] != 0) & (t.style[i] != DONUT), judge, NOBODY)
        count(t, i, b.JUDGEMENTS, judge, t.who[i] != NOBODY)
    return ask(t, b.JUDGE)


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
def settle_donut_round(t: Any) -> None:
    """A wrong guess, and the speaker wins the game. A right one, and the speaker is out."""
    lanes = range(t.width)
    for i in lanes:
        speaker, declared, right = t.speaker[i], t.style[i] == DONUT, t.right_responses[i] != 0
        lose(t, i, speaker, declared & right, b.LOST_DONUT)
        count(t, i, b.DONUT_WINS, speaker, declared & (not right))
        t.living[i] = either(declared & (not right), 1 << speaker, t.living[i])


@kernel
def make_sound(t: Any) -> None:
    """Animal Activity: a living speaker who has played a card before owes that animal's sound."""
    lanes = range(t.width)
    forget, misremember = t.forget, t.misremember
    for i in lanes:
        speaker = t.speaker[i]
        owes = (not is_over(t, i)) & is_living(t, i, speaker) & (of_seat(t.counts[b.CLAIMS, i], speaker) > 1)
        forgets = fraction(draw(t, i, t.turns[i], FORGET_STREAM)) < forget
        wrong = fraction(draw(t, i, t.turns[i], SOUND_STREAM)) < misremember
        t.sound[i] = either(owes, either(forgets, b.FORGOTTEN, either(wrong, b.WRONG_SOUND, b.RIGHT_SOUND)), b.NO_SOUND)
        t.challenger[i] = NOBODY
        count(t, i, b.SOUNDS, speaker, owes)
        lose(t, i, speaker, owes & forgets, b.LOST_FORGETTING)
    t.step = 0


@kernel
def offer_challenge(t: Any) -> int:
    """Each living opponent may misjudge the sound, and is asked clockwise whether to challenge it, until one does."""
    lanes = range(t.width)
    t.step += 1
    step, players, misremember = t.step, t.players, t.misremember
    for i in lanes:
        seat = left_of(t.speaker[i], step, players)
        may = (t.sound[i] >= b.RIGHT_SOUND) & (t.challenger[i] == NOBODY) & is_living(t, i, seat)
        misjudges = fraction(draw(t, i, t.turns[i], HEARING_STREAMS + seat)) < misremember
        t.who[i], t.seems_wrong[i] = either(may, seat, NOBODY), (t.sound[i] == b.WRONG_SOUND) != misjudges
    return ask(t, b.CHALLENGE)


@kernel
def settle_challenge(t: Any) -> None:
    """From the discards: whoever was wrong loses a life."""
    lanes = range(t.width)
    for i in lanes:
        challenges, wrong = (t.who[i] != NOBODY) & (t.yes[i] != 0), t.sound[i] == b.WRONG_SOUND
        t.challenger[i] = either(challenges, t.who[i], t.challenger[i])
        lose(t, i, t.speaker[i], challenges & wrong, b.LOST_SOUND)
        lose(t, i, t.who[i], challenges & (not wrong), b.LOST_CHALLENGE)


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


@kernel
def follow_lead(t: Any) -> None:
    """The leader is whoever alone has the most lives, or has won."""
    lanes = range(t.width)
    for i in lanes:
        if t.moving[i]:
            leader, most = NOBODY, 0
            for seat in range(t.players):
                lives = of_seat(t.lives[i], seat) * is_living(t, i, seat)
                leader = seat if lives > most else NOBODY if lives == most else leader
                most = max(lives, most)
            note_leader(t, i, leader)
