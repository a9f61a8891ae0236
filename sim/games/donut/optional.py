"""The optional rules of Dog Hat Donut: the Donut Round, Open Season, the Judge and Animal Activity."""

from typing import Any

from bluffsim.sim.engine.chance import TABLE_STREAMS, draw, fraction
from bluffsim.sim.engine.lanes import NOBODY
from bluffsim.sim.games.donut import block as b
from bluffsim.sim.games.donut.block import of_seat
from bluffsim.sim.games.donut.cards import DONUT
from bluffsim.sim.games.donut.seats import ask, count, is_living, is_over, left_of, lose
from bluffsim.sim.jit.bits import count_bits, either
from bluffsim.sim.jit.compiler import kernel
from bluffsim.sim.rules.game import CALLING

FORGET_STREAM, SOUND_STREAM, HEARING_STREAMS = TABLE_STREAMS + 1, TABLE_STREAMS + 2, TABLE_STREAMS + 16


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
def settle_donut_round(t: Any) -> None:
    """A wrong guess, and the speaker wins the game. A right one, and the speaker is out."""
    lanes = range(t.width)
    for i in lanes:
        speaker, declared, right = t.speaker[i], t.style[i] == DONUT, t.right_responses[i] != 0
        lose(t, i, speaker, declared & right, b.LOST_DONUT)
        count(t, i, b.DONUT_WINS, speaker, declared & (not right))
        t.living[i] = either(declared & (not right), 1 << speaker, t.living[i])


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
