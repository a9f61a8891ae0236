"""Turns the full state of a Dog Hat Donut game into features for the critic that is used in training.

`binding.py` gives `write_critic_features` to the engine.
"""

from bluffsim.sim.compiler.bits import count_bits
from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.engine.hooks.rule_counters import seen_counters
from bluffsim.sim.engine.policy.features import Row, clamp, one_hot8, pack8, write_house_rule_features
from bluffsim.sim.games.donut.cards import Cards, Claim
from bluffsim.sim.games.donut.kernels.block import CHALLENGE, CLAIM, DECLARE, WRONG_SOUND, DonutBlock, deck_of, of_seat
from bluffsim.sim.games.donut.kernels.seats import card_of, left_of


@shared
def count_below(cards: Cards, place: int) -> int:
    """Return how many of the cards are lower than this place in the deck."""
    return count_bits(cards.bits & (1 << (place & 63)) - 1)


@shared
def write_critic_features(t: DonutBlock, i: int, row: Row, scores: Row) -> tuple[int, int]:
    """Write the features of game `i` into `row`, and a heuristic score for each seat into `scores`.

    Return the seat that both start from, which is the speaker, and the number of words written.
    """
    deck, speaker, style = deck_of(t), t.speaker[i], t.style[i]
    left, card = Cards(t.deck & ~t.discards[i], deck), card_of(t, i, speaker)
    claimed = t.decision != CLAIM and t.decision != DECLARE
    claim = Claim(style, t.claim[i], deck)
    right_answer = claim.answer_for(card) if claimed else 0
    stock, wrong_sound = count_bits(t.stock[i]), t.decision == CHALLENGE and t.sound[i] == WRONG_SOUND
    row[0] = one_hot8(t.decision)
    row[1] = one_hot8(style) | one_hot8(4 + clamp(count_bits(t.living[i]) - 2, 3))
    row[2] = one_hot8(right_answer)
    row[3] = one_hot8(stock)
    below, true = count_below(left, claim.value) * claimed, len(left & claim.cards) * claimed
    row[4] = pack8(len(left), stock, below, true, wrong_sound, clamp(t.turns[i], 60), t.turns[i] == 0, 0)
    for step in range(t.players):
        seat = left_of(speaker, step, t.players)
        lives, own, response = of_seat(t.lives[i], seat), card_of(t, i, seat), of_seat(t.responses[i], seat)
        lower = count_below(left, own.place) * (lives > 0)
        edge = clamp(min(lower, len(left) - 1 - lower), 3)
        alike = len(left & own.claims(style).lowest.cards) * (lives > 0)
        right, wrong = claimed and response == right_answer, response != 0 and response != right_answer
        row[5 + 2 * step] = one_hot8(lives)
        guesses, judges, fits = seat == t.neighbour[i], seat == t.first_out[i], claimed and own in claim.cards
        row[6 + 2 * step] = pack8(lives, guesses, judges, edge, alike, fits, right, wrong)
        scores[step] = lives
    at = 5 + 2 * t.players
    if t.rules.rule_files:
        at = write_house_rule_features(row, at, t.turns[i] + 1, 0, seen_counters(t, i, 0), speaker, t.players)
    return speaker, at
