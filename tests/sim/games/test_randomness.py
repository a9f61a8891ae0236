"""Tests what the reference rules take on trust: that deals and other random events have their stated chances.

Every test of a distribution passes at p > 0.0001, and every rate within 4 standard errors.
"""

from collections import Counter
from itertools import combinations, permutations
from math import sqrt

import numpy as np
import pytest
from scipy import stats

from bluffsim.cheat import lay
from bluffsim.sim.engine.batch import rng
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up
from bluffsim.strategies.loading.strategy_like import Strategy

P = 1e-4


def counted(variant, strategies, games=100_000):
    rules = ruleset(variant)
    return Match(rules, line_up(strategies, rules)).play(5, range(games)).counts


def questions(variant, games, strategy="simple", seed=5):
    rules = ruleset(variant)
    match = Match(rules, [line_up(strategy, rules)[0].uncompiled()] * rules.rules.players)
    for question in match.start(seed, range(games)).steps():
        yield question
        question.answer(question.ask_bot())


def assert_rate(hits, tries, expected):
    hits, tries = np.sum(hits), np.sum(tries)
    assert hits / tries == pytest.approx(expected, abs=4 * sqrt(expected * (1 - expected) / tries))


def assert_even(drawn, kinds):
    tally = Counter(drawn)
    assert tally.keys() == set(kinds)
    assert stats.chisquare(list(tally.values())).pvalue > P


@pytest.mark.parametrize(("variant", "copies"), [("players=4", 4), ("players=5,decks=3,jokers=2", 12)])
def test_the_cheat_deal_is_uniform(variant, copies):
    """How many of a rank each seat holds is hypergeometric, and one deal says nothing of the next."""
    first_turn = f"classic:{variant},max_turns=1,callers=next"
    deals = [asked.hidden_state()["hands"] for asked in questions(first_turn, 1500) if asked.decision.name == "play"]
    sizes = [len(hand) for hand in deals[0]]
    for seat, size in enumerate(sizes):
        held = np.array([[hands[seat].count(rank) for rank in range(2, 15)] for hands in deals])
        law = stats.hypergeom(sum(sizes), copies, size)
        assert np.abs(held.mean(axis=0) - law.mean()).max() < 4.5 * law.std() / sqrt(len(deals))  # of 117 means
        for count in range(4):
            assert_rate(held == count, held.size, law.pmf(count))
        assert stats.pearsonr(held[1:].ravel(), held[:-1].ravel()).pvalue > P


def test_no_rank_favours_a_seat():
    """The same in bulk: an opening claim is forced to be a lie just when the first hand lacks that rank."""
    for rank in ["2", "3", "8", "K", "A"]:
        lies = counted(f"classic:opening_rank={rank},max_turns=1", "simple", 200_000)["lies"][0]
        assert_rate(lies, len(lies), stats.hypergeom(52, 4, 13).pmf(0))


def test_donut_cards_are_drawn_evenly_before_and_after_a_reshuffle(tmp_path):
    deck = tmp_path / "deck.csv"
    deck.write_text("number,animal,clothing,donut\n1,a,,no\n2,b,,no\n3,c,,no\n4,d,,no\n")
    spoken = {}
    for asked in questions(f"number-bluff:players=2,lives=3,deck={deck}", 1000):
        if asked.decision.name == "claim":
            spoken.setdefault(asked.deal, []).append(asked.view.card.number)
    assert_even((tuple(cards[:3]) for cards in spoken.values()), permutations([1, 2, 3, 4], 3))
    assert_even((cards[:3].index(cards[4]) for cards in spoken.values() if len(cards) > 4), range(3))


@pytest.mark.parametrize("off", [1, 2, 3])
def test_each_opponent_spots_a_miscount_by_themselves(off):
    def play(view, off=1):
        return lay(view.hand.lowest, view.allowed.lowest, 1 + off)

    slipping = Strategy(play, base="simple", parameters={"off": off})
    watching = "simple:doubt=0,doubt_proven=1"  # with 12 of a rank, a claim of 4 is almost never provably false
    counts = counted("multi-card:miscount=3,notice=0.3,max_turns=1,decks=3,players=10", [slipping, watching], 30_000)
    for seat in (1, 2, 3):  # each is asked only if those before spotted nothing
        assert_rate(counts["calls"][seat], counts["chances"][seat], 1 - 0.7**off)


def test_random_callers_come_in_every_order_evenly():
    orders = {}
    for asked in questions("classic:callers=random,max_turns=8", 150, "simple:doubt=0,doubt_proven=0"):
        if asked.decision.name == "doubt":
            orders.setdefault((asked.deal, asked.view.turn), []).append((asked.seat - asked.view.mover.seat + 1) % 4)
    assert_even(map(tuple, orders.values()), permutations([1, 2, 3]))
    next_turns = [order == orders[deal, turn + 4] for (deal, turn), order in orders.items() if turn <= 4]
    assert_rate(next_turns, len(next_turns), 1 / 6)
    calls = counted("classic:callers=random,max_turns=1,players=10", "simple:doubt=1")["calls"].sum(axis=1)
    assert calls[0] == 0 and stats.chisquare(calls[1:]).pvalue > P


def test_recall_is_drawn_for_each_player_and_card():
    memories = {}
    for asked in questions("open-season:recall=0.7,lives=20,players=3", 12, "simple:volunteer=0"):
        if asked.view.turn > 1:
            memories.setdefault((asked.deal, asked.view.turn), {})[asked.seat] = bool(asked.view.last_turn.card)
    rows = np.array([[by_seat[seat] for seat in range(3)] for by_seat in memories.values() if len(by_seat) == 3])
    assert len(rows) > 500
    for seat in range(3):
        assert_rate(rows[:, seat], len(rows), 0.7)
        assert_rate(rows[1:, seat] & ~rows[:-1, seat], len(rows) - 1, 0.7 * 0.3)
    for first, second in combinations(range(3), 2):
        assert_rate(rows[:, first] & ~rows[:, second], len(rows), 0.7 * 0.3)


def test_sounds_are_forgotten_misremembered_and_misjudged():
    """The one opponent challenges what seems wrong."""
    counts = counted("animal-activity:players=2,lives=20,forget=0.2,misremember=0.3", "simple", 20_000)
    assert_rate(counts["lost_forgetting"], counts["sounds"], 0.2)
    assert_rate(counts["lost_sound"], counts["sounds"], 0.8 * 0.3 * 0.7)
    assert_rate(counts["lost_challenge"], counts["sounds"], 0.8 * 0.7 * 0.3)


def test_opponents_misjudge_a_sound_by_themselves():
    def challenge(view):
        return False

    sounds, variant = {}, "animal-activity:players=3,lives=20,forget=0,misremember=0.3"
    for asked in questions(variant, 15, Strategy(challenge, base="simple")):
        if asked.decision.name == "challenge":
            wrong = asked.hidden_state()["sound_wrong"]
            sounds.setdefault((asked.deal, asked.view.turn), [wrong]).append(asked.view.sound_seems_wrong != wrong)
    rows = np.array([row for row in sounds.values() if len(row) == 3])
    assert len(rows) > 500
    for first, second in permutations(range(3), 2):
        assert_rate(rows[:, first], len(rows), 0.3)
        assert_rate(rows[:, first] & ~rows[:, second], len(rows), 0.3 * 0.7)


def test_dice_are_uniform():
    dice = rng.Dice([12345], -987)
    assert stats.kstest([dice.random() for _ in range(10_000)], "uniform").pvalue > P
    assert_even(((dice.below(7), dice.below(3)) for _ in range(5000)), np.ndindex(7, 3))
    assert_rate([dice.chance(0.1) for _ in range(10_000)], 10_000, 0.1)
    assert not any(dice.chance(0) for _ in range(100)) and all(dice.chance(1) for _ in range(100))
    with pytest.raises(ValueError, match="at least 1"):
        dice.below(0)


def test_streams_are_independent():
    """Between draws, decisions, seats, turns, neighbouring deals and neighbouring seeds."""

    def draws(seed):
        games = {}
        for asked in questions("number-bluff:players=2,lives=2", 600, "random", seed):
            if asked.view.turn <= 2:
                view = asked.fresh_view()
                games.setdefault(asked.deal, []).extend([view.luck, view.dice.random(), view.dice.random()])
        return np.array(list(games.values()))

    first = draws(5)
    streams = np.hstack([first[1:], first[:-1], draws(6)[1:]]).T
    assert stats.kstest(first.ravel(), "uniform").pvalue > P
    pairs = list(combinations((streams * 3).astype(int), 2))
    least = min(stats.chisquare(np.bincount(3 * one + other, minlength=9)).pvalue for one, other in pairs)
    assert least > P / len(pairs)
