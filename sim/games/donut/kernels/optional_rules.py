"""The Donut Round, Open Season, the Judge, Animal Activity, and the bars on lying and calling. `turn.py` calls them."""

from bluffsim.sim.compiler.bits import count_bits, either
from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.compiler.lane_loops import each_lane
from bluffsim.sim.core.game import CALLING, LYING
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.lanes import is_barred
from bluffsim.sim.engine.batch.rng import TABLE_STREAMS, happens
from bluffsim.sim.games.donut import counters as c
from bluffsim.sim.games.donut.cards import DONUT, NUMBER, SAME, TRUE
from bluffsim.sim.games.donut.kernels import block as b
from bluffsim.sim.games.donut.kernels.block import DonutBlock, of_seat
from bluffsim.sim.games.donut.kernels.seats import ask, card_of, count, is_living, is_over, left_of, lose

FORGET_STREAM, SOUND_STREAM, HEARING_STREAMS = TABLE_STREAMS + 1, TABLE_STREAMS + 2, TABLE_STREAMS + 16


@kernel
def offer_donut_round(t: DonutBlock) -> int:
    """Ask each speaker who has one life, and has seen their card, whether they declare a Donut Round."""
    max_living = 2 if t.rules.donut_last_two else t.players
    for i in each_lane(t):
        on_last_life = of_seat(t.lives[i], t.speaker[i]) == 1
        few_enough = count_bits(t.living[i]) <= max_living
        t.who[i] = either(t.moving[i] & on_last_life & few_enough, t.speaker[i], NOBODY)
    return ask(t, b.DECLARE)


@kernel
def declare_donut_round(t: DonutBlock) -> None:
    for i in each_lane(t):
        asked, yes = t.who[i] != NOBODY, t.yes[i] != 0
        t.style[i] = either(asked & yes, DONUT, t.style[i])
        count(t, i, c.DONUTS, t.speaker[i], asked & yes)
        count(t, i, c.DECLINED, t.speaker[i], asked & (not yes))


@kernel
def settle_donut_round(t: DonutBlock) -> None:
    """Settle each Donut Round: the speaker wins the game if the guess was wrong, and is out if it was right."""
    for i in each_lane(t):
        speaker, declared, right = t.speaker[i], t.style[i] == DONUT, t.right_responses[i] != 0
        wins = declared & (not right)
        lose(t, i, speaker, declared & right, c.LOST_DONUT)
        t.living[i] = either(wins, 1 << speaker, t.living[i])
        count(t, i, c.DONUT_WINS, speaker, wins)


@kernel
def offer_to_join(t: DonutBlock) -> int:
    """Ask the next living player clockwise, other than the neighbour, whether they respond too (Open Season)."""
    t.offered_to_join += 1
    step, players = t.offered_to_join, t.players
    for i in each_lane(t):
        seat = left_of(t.speaker[i], step, players)
        ordinary_turn = t.moving[i] & (t.style[i] != DONUT)
        may = is_living(t, i, seat) & (seat != t.neighbour[i]) & (not is_barred(t, CALLING, seat))
        t.who[i] = either(ordinary_turn & may, seat, NOBODY)
    return ask(t, b.JOIN)


@kernel
def ask_joiners(t: DonutBlock) -> int:
    for i in each_lane(t):
        seat = t.who[i]
        joins = (seat != NOBODY) & (t.yes[i] != 0)
        t.who[i] = either(joins, seat, NOBODY)
        count(t, i, c.JOIN_CHANCES, seat, seat != NOBODY)
        count(t, i, c.JOINS, seat, joins)
    return ask(t, b.GUESS)


@kernel
def ask_judge(t: DonutBlock) -> int:
    """Ask the Judge, who responds last in every ordinary turn once somebody is out."""
    latest = t.rules.judge_is_latest
    for i in each_lane(t):
        judge = either(latest, t.latest_out[i], t.first_out[i])
        ordinary_turn = t.moving[i] & (t.style[i] != DONUT)
        t.who[i] = either(ordinary_turn, judge, NOBODY)
        count(t, i, c.JUDGEMENTS, judge, t.who[i] != NOBODY)
    return ask(t, b.JUDGE)


@shared
def has_played_before(t: DonutBlock, i: int, speaker: int) -> bool:
    """Return whether the speaker made a claim before this turn's, which is already counted."""
    return of_seat(t.counts[c.CLAIMS, i], speaker) > 1


@kernel
def make_sound(t: DonutBlock) -> None:
    """Have each living speaker who has played before make that animal's sound, or forget to (Animal Activity)."""
    forget, misremember = t.rules.forget, t.rules.misremember
    for i in each_lane(t):
        speaker = t.speaker[i]
        owes = (not is_over(t, i)) & is_living(t, i, speaker) & has_played_before(t, i, speaker)
        forgets = happens(t, i, FORGET_STREAM, forget)
        made = either(happens(t, i, SOUND_STREAM, misremember), b.WRONG_SOUND, b.RIGHT_SOUND)
        t.sound[i] = either(owes, either(forgets, b.FORGOTTEN, made), b.NO_SOUND)
        t.challenger[i] = NOBODY
        lose(t, i, speaker, owes & forgets, c.LOST_FORGETTING)
        count(t, i, c.SOUNDS, speaker, owes)


@kernel
def offer_challenge(t: DonutBlock) -> int:
    """Ask the next living opponent clockwise whether they challenge the sound, which they may misjudge."""
    t.offered_challenge += 1
    step, players, misremember = t.offered_challenge, t.players, t.rules.misremember
    for i in each_lane(t):
        seat = left_of(t.speaker[i], step, players)
        was_made = t.sound[i] >= b.RIGHT_SOUND  # or wrong
        unchallenged = was_made & (t.challenger[i] == NOBODY)
        misjudges = happens(t, i, HEARING_STREAMS + seat, misremember)
        t.who[i] = either(unchallenged & is_living(t, i, seat), seat, NOBODY)
        t.seems_wrong[i] = (t.sound[i] == b.WRONG_SOUND) != misjudges
    return ask(t, b.CHALLENGE)


@kernel
def settle_challenge(t: DonutBlock) -> None:
    """Check a challenged sound against the discards, and take a life from whoever was wrong."""
    for i in each_lane(t):
        challenges, wrong = (t.who[i] != NOBODY) & (t.yes[i] != 0), t.sound[i] == b.WRONG_SOUND
        t.challenger[i] = either(challenges, t.who[i], t.challenger[i])
        lose(t, i, t.speaker[i], challenges & wrong, c.LOST_SOUND)
        lose(t, i, t.who[i], challenges & (not wrong), c.LOST_CHALLENGE)


@kernel
def keep_honest(t: DonutBlock) -> None:
    """Replace the claim of a seat that is barred from lying with the truth, if any claim is true."""
    for i in each_lane(t):
        truth = card_of(t, i, t.speaker[i]).claims(t.style[i])
        if truth and is_barred(t, LYING, t.speaker[i]):
            t.claim[i] = truth.lowest.value


@kernel
def keep_trusting(t: DonutBlock) -> None:
    """Replace the guess of a seat that is barred from calling with the answer that believes the claim."""
    for i in each_lane(t):
        belief = either(t.style[i] == NUMBER, SAME, TRUE)
        t.guess[i] = either(is_barred(t, CALLING, max(t.who[i], 0)), belief, t.guess[i])
