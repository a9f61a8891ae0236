"""Cards and Ranks against Counters and sets, in Python and compiled."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from bluffsim.cheat import JOKER, Cards, Ranks, lay
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.games.cheat.cards import has_other_ranks

RANKS = range(2, 15)
ranks = st.sampled_from(RANKS)
rank_sets = st.sets(ranks)
hands = st.builds(
    lambda counts, jokers: Counter(counts) + Counter({JOKER: jokers}),
    st.dictionaries(ranks, st.integers(1, 12)),
    st.integers(0, 6),
)


def bits(counts):
    return sum(count << 4 * rank for rank, count in Counter(counts).items())


def both_ways(function):
    """The function's result, which is the same compiled."""
    compiled = njit(function)

    def call(*arguments):
        result = function(*arguments)
        assert result == compiled(*arguments)
        return result

    call.versions = function, compiled
    return call


@both_ways
def about_ranks(first, second, rank):
    one, other = Ranks(first), Ranks(second)
    sets = (one & other).bits, (one | other).bits, (one - other).bits, one.above(rank).bits, one.below(rank).bits
    return sets, [each for each in one], len(one), bool(one), rank in one, one == other, one.lowest, one.highest  # noqa: C416


@given(rank_sets, rank_sets, ranks)
def test_ranks(one, other, rank):
    upwards = sorted(one, key=lambda each: (each - rank - 1) % 13)
    downwards = sorted(one, key=lambda each: (rank - each - 1) % 13)
    sets = tuple(map(bits, [one & other, one | other, one - other, upwards[:1], downwards[:1]]))
    facts = sorted(one), len(one), bool(one), rank in one, one == other, min(one, default=0), max(one, default=0)
    assert about_ranks(bits(one), bits(other), rank) == (sets, *facts)


@both_ways
def about_cards(first, second, some, rank, most):
    one, other = Cards(first), Cards(second)
    cards = (one - other).bits, (one & other).bits, one.of(rank, most).bits, one.lowest.bits
    parts = one.among(Ranks(some)).bits, one.without(Ranks(some)).bits
    sets = one.ranks.bits, one.commonest.bits, one.rarest.bits
    listings = [card for card in one], [one.nth(n) for n in range(len(one))]  # noqa: C416
    return cards + parts + sets, listings, bool(one), one.count(rank), rank in one, has_other_ranks(one, rank)


@given(hands, hands, rank_sets, ranks, st.integers(-1, 20))
def test_cards(one, other, some, rank, most):
    listed, plain = sorted(one.elements()), {each: count for each, count in one.items() if each != JOKER}
    expected = [
        *(one - other, one & other, [rank] * min(one[rank], most), listed[:1]),
        *([card for card in listed if (card in some) == kept] for kept in (True, False)),
        list(plain),
        *([each for each in plain if plain[each] == extreme(plain.values())] for extreme in (max, min)),
    ]
    lie = bool(one.keys() - {rank, JOKER})
    facts = (listed, listed), bool(one), one[rank], rank in one, lie
    assert about_cards(bits(one), bits(other), bits(some), rank, most) == (tuple(map(bits, expected)), *facts)


@both_ways
def added(first, second):
    return (Cards(first) + Cards(second)).bits


@given(hands, hands)
def test_adding_never_spills_into_another_rank(one, other):
    total = one + other
    for add in added.versions:
        if max(total.values(), default=0) > 15 or total[JOKER] > 7:
            with pytest.raises(OverflowError):
                add(bits(one), bits(other))
        else:
            assert add(bits(one), bits(other)) == bits(total)


@both_ways
def looked_up(cards, n, rank):
    return Cards(cards).nth(n) + Cards(cards).count(rank)


@pytest.mark.parametrize(("n", "rank"), [(-1, 2), (3, 2), (0, -1), (0, 16)])
def test_looking_outside_raises(n, rank):
    for look in looked_up.versions:
        with pytest.raises(IndexError):
            look(bits([2, 9, JOKER]), n, rank)


def test_a_pick_is_even_among_cards_or_ranks():
    """Within 4 standard errors."""
    dice, hand = Dice([1], 2), Cards(bits([3, 3, 14, JOKER]))
    cards = Counter(str(hand.pick(dice)) for _ in range(2000))
    assert cards == pytest.approx({"3": 1000, "A": 500, "joker": 500}, abs=90)
    assert Counter(hand.ranks.pick(dice) for _ in range(2000)) == pytest.approx({3: 1000, 14: 1000}, abs=90)


def test_a_play_claims_as_many_as_it_lays_unless_told():
    cards = Cards(bits([4, 4, 12]))
    assert (repr(lay(cards, 4)), repr(lay(cards, 4, 2))) == ("lay 4 4 Q as 3 × 4", "lay 4 4 Q as 2 × 4")


@both_ways
def is_few(counts):
    return len(Cards(counts)) < 3


@both_ways
def is_many(counts):
    return len(Cards(counts)) > 13


@given(hands)
def test_a_length_that_is_only_compared_with_a_constant(hand):
    """LLVM may then leave the sum out, and compare what went into it."""
    assert (is_few(bits(hand)), is_many(bits(hand))) == (hand.total() < 3, hand.total() > 13)
