"""Cards, claims and answers against plain sets, in Python and compiled."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from bluffsim.donut import Card, Cards, Claim, Claims, Player, Responses
from bluffsim.sim.compiler.jit import record_at
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.match import Match
from bluffsim.sim.games.donut.kernels.block import DonutBlock, deck_of
from bluffsim.sim.variant_loader import ruleset
from tests.reference.donut import all_claims, answers_to, right_answer, says
from tests.reference.samples import odd_deck
from tests.reference.transcript import ANSWERS, STYLES

block_at = record_at(DonutBlock.layout)
CLOTHES = ["glasses", "hat", "bowtie", ""]


def block_with(deck):
    rules = ruleset("number-bluff", {"deck": deck, "players": 2})
    return rules.rules.faces, Match(rules, [None, None]).start(0, range(1)).block


def bits(places):
    return sum(1 << place for place in set(places))


def both_ways(function):
    """The function's result for a block's deck, which is the same compiled."""
    compiled = njit(function)
    on_block = njit(lambda address, arguments: compiled(deck_of(block_at(address)), *arguments))

    def call(block, *arguments):
        result = function(deck_of(block), *arguments)
        assert result == on_block(block.address, arguments)
        return result

    return call


@st.composite
def decks(draw):
    """Faces, a block that holds them, and two sets of places."""
    size = draw(st.sampled_from([3, 7, 12, 33, 48]))
    places = st.sets(st.integers(0, size - 1))
    return *block_with(odd_deck(Random(draw(st.integers(0, 99))), size)), draw(places), draw(places)


@both_ways
def about_sets(deck, first, second, place):
    cards, others = Cards(first, deck), Cards(second, deck)
    claims, rivals = Claims(0, first, deck), Claims(0, second, deck)
    combined = [
        ((cards & others).bits, (cards | others).bits, (cards - others).bits),
        ((claims & rivals).bits, (claims | rivals).bits, (claims - rivals).bits),
    ]
    listings = [card.number for card in cards], [claim.number for claim in claims]
    indices = range(-len(cards), len(claims))
    looked_up = [cards[n].number for n in indices], [claims[n].number for n in indices]
    ends = (claims.lowest.value, claims.highest.value) if claims and cards else (-1, -1)
    return combined, listings, looked_up, ends, (Card(place, deck) in cards, Claim(0, place, deck) in claims)


@given(decks(), st.integers(0, 63))
def test_sets(drawn, place):
    faces, block, one, other = drawn
    numbers = [faces[each].number for each in sorted(one)]
    assert about_sets(block, bits(one), bits(other), place) == (
        [tuple(map(bits, [one & other, one | other, one - other]))] * 2,
        (numbers, numbers),
        (numbers * 2, numbers * 2),
        (min(one, default=-1), max(one, default=-1)),
        (place in one,) * 2,
    )


@both_ways
def about_a_claim(deck, style, value, some):
    claim, cards, every = Claim(style, value, deck), Cards(some, deck), Cards(deck.cards, deck)
    return (
        [(card.clothing, card.donut, card.claims(style).bits, claim.answer_for(card)) for card in every],
        [claim.cards_where(answer).bits for answer in range(1, 6)],
        (claim.answers.bits, claim.likeliest(cards).bits, cards.claims(style).bits, claim.cards.bits),
    )


@given(decks(), st.sampled_from(list(STYLES)), st.integers(0, 47))
def test_claims(drawn, style, value):
    faces, block, some, _ = drawn
    claims, codes = all_claims(faces, STYLES[style]), {word: code for code, word in ANSWERS.items()}
    value %= len(claims)
    right = [codes[right_answer(claims[value], face)] for face in faces]
    legal, votes = [codes[word] for word in answers_to(STYLES[style])], Counter(right[place] for place in some)

    def true_of(*cards):
        return bits(n for n, claim in enumerate(claims) if any(claim == says(face, STYLES[style]) for face in cards))

    assert about_a_claim(block, style, value, bits(some)) == (
        [(CLOTHES.index(face.clothing), face.donut, true_of(face), right[n]) for n, face in enumerate(faces)],
        [bits(n for n, answer in enumerate(right) if answer == code) for code in range(1, 6)],
        (
            bits(legal),
            bits(code for code in legal if votes[code] == max(votes.values(), default=0)),
            true_of(*(faces[place] for place in some)),
            bits(n for n, face in enumerate(faces) if claims[value] == says(face, STYLES[style])),
        ),
    )


def about_responses(by_seat):
    responses = Responses(by_seat)
    given = [responses.of(Player(seat, 0, 0, 0, 0, 0, 0, 0)) for seat in range(1, 7)]
    return given, [responses.count(answer) for answer in range(1, 6)], len(responses), bool(responses)


@given(st.sampled_from([about_responses, njit(about_responses)]), st.lists(st.integers(0, 5), min_size=6, max_size=6))
def test_responses(about, answers):
    counts = [answers.count(answer) for answer in range(1, 6)]
    assert about(int.from_bytes(answers, "little")) == (answers, counts, sum(counts), any(answers))


def test_picks_are_even_and_indices_checked():
    """Within 4 standard errors."""
    deck, dice = deck_of(block_with(odd_deck(Random(1), 48))[1]), Dice([1], 2)
    cards, claims = Cards(bits([0, 31, 47]), deck), Claims(0, bits([0, 31, 47]), deck)
    for choices in (cards, claims, claims.lowest.answers):
        assert Counter(choices.pick(dice) for _ in range(1500)) == pytest.approx(dict.fromkeys(choices, 500), abs=73)
    for choices, index in [(cards, 3), (cards, -4), (claims, 3), (claims, -4)]:
        with pytest.raises(IndexError):
            choices[index]
