from functools import cache
from math import sqrt
from random import Random

import numpy as np
import pytest

import bluffsim
from bluffsim.cheat import PASS, lay, make_cards, make_view
from bluffsim.sim.engine.match import Match
from bluffsim.sim.games.cheat import GAME
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.cheat import adaptive, champion, counter, planner, regular
from bluffsim.strategies.cheat.helpers.odds import lie_chance
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.reading import roster
from tests.reference.samples import cheat_rules

ROSTER = roster(GAME)
LADDER = ["casual", "regular", "expert"]
PRINTED = [name for name, variant in GAME.variants.items() if variant.printed]
HOUSE = [
    "multi-card:lowest_rank=4",
    "multi-card+passing:lowest_rank=7,all_pass=clear",
    "multi-card:deal=even,leftover=pile",
    "multi-card+passing:deal=7,leftover=stock",
]
LISTED = [*PRINTED, "same-rank", "multi-card+up-down", *HOUSE]


@cache
def bot(name):
    return load(name, ruleset("classic"))


def among_its_own(name, variant, players=4, games=300):
    return Match(ruleset(variant, {"players": players}), [bot(name)] * players).play(1, range(games))


def share_alone(name, against, variant, games):
    """How often one of `name` wins at a table of four, taking each seat in turn, and the standard error of that."""
    rules, each, won = ruleset(variant), games // 4, 0
    for seat in range(4):
        match = Match(rules, [bot(name if place == seat else against) for place in range(4)])
        won += np.sum(match.play(1, range(seat * each, (seat + 1) * each)).winner == seat)
    return won / games, sqrt(won * (games - won) / games**3)


def how_often(decide, **fields):
    return np.mean([decide(make_view("doubt", seed=seed, **fields)) for seed in range(200)])


@pytest.mark.parametrize("name", ROSTER)
def test_legal_under_any_settings(name):
    """The engine raises at an illegal move. Parameters are tried at the ends of their ranges too, as `tune` may."""
    random, plays = Random(name), 0
    for round_ in range(120):
        rules = cheat_rules(random, players=2 + round_ % 9, max_turns=150)
        ends = {key: random.choice([one.low, one.high]) for key, one in bot(name).parameters.items()}
        mine = bot(name).set_to(ends if round_ % 4 == 0 else {})
        others = [random.choice([mine, bot("random"), bot("regular")]) for _ in range(rules.rules.players - 1)]
        plays += Match(rules, [mine, *others]).play(round_, range(8)).counts["plays"][0].sum()
    assert plays > 2000


@pytest.mark.parametrize("name", ROSTER)
def test_plays_the_same_uncompiled(name):
    random = Random(name)
    usual = [
        (ruleset(variant, {"players": 3, "deal": 4, "max_turns": 20}), 15) for variant in ("classic", "multi-card")
    ]
    for rules, games in [*usual, *((cheat_rules(random, players=3, max_turns=40), 1) for _ in range(4))]:
        fast, slow = (Match(rules, [one] * 3).play(1, range(games)) for one in (bot(name), bot(name).uncompiled()))
        assert all(np.array_equal(fast.counts[key], slow.counts[key]) for key in fast.counts)


@pytest.mark.parametrize("name", LADDER)
@pytest.mark.parametrize("variant", LISTED)
def test_the_ladder_finishes_its_games(name, variant):
    """In a short pack, three experts can sort the cards into full sets, and then every lie is known: 1.2% of games."""
    most = 0.03 if variant == HOUSE[0] else 0.01
    for players in (3, 4, 6):
        assert np.mean(among_its_own(name, variant, players, games=500).winner < 0) <= most


@pytest.mark.parametrize("variant", LISTED)
@pytest.mark.parametrize(("weaker", "stronger"), [LADDER[:2], LADDER[1:]])
def test_each_rung_beats_the_one_below(weaker, stronger, variant):
    """Both as one against three and as three against one, by two standard errors."""
    share, error = share_alone(stronger, weaker, variant, 3000)
    assert share - 2 * error > 0.25
    share, error = share_alone(weaker, stronger, variant, 3000)
    assert share + 2 * error < 0.25


@pytest.mark.parametrize("name", LADDER)
@pytest.mark.parametrize(
    ("variant", "counter_name"),
    [
        ("multi-card", "multiples"),
        ("multi-card", "bluffs"),
        ("passing", "passes"),
        ("passing", "bluffs"),
        ("up-down", "detours"),
        ("repeat", "repeats"),
        ("miscount", "miscounts"),
        ("jokers", "joker_plays"),
    ],
)
def test_the_ladder_uses_the_optional_rules(name, variant, counter_name):
    counts = among_its_own(name, variant).counts
    assert 0.01 < counts[counter_name].sum() / counts["plays"].sum() < 0.9


def test_the_types_are_what_they_are_called():
    def rate(name, part, whole, variant="multi-card"):
        counts = among_its_own(name, variant, games=50).counts
        return counts[part].sum() / counts[whole].sum()

    assert rate("honest", "bluffs", "plays") == rate("honest", "bluffs", "plays", "passing+miscount+jokers") == 0
    assert rate("liar", "bluffs", "plays") > 0.3
    assert rate("trusting", "calls", "chances") == 0
    assert rate("suspicious", "calls", "chances") > 0.45
    assert rate("regular", "bluffs", "plays", "classic") > 0


def test_compare_ranks_planner_simple_random():
    result = bluffsim.compare(["random", "planner", "simple"], variant="multi-card", games=3000, seed=1, progress=False)
    assert list(result.ranking["strategy"]) == ["planner", "simple", "random"]


def test_planner_sheds_what_it_will_not_need():
    # With four players, after a 2 it must claim 6 and then 10.
    assert planner.play(make_view("play", hand="6 10 K", allowed="2")) == lay(make_cards("K"), 2)
    assert planner.play(make_view("play", hand="6 10 J", allowed="2", variant="descending")).cards == make_cards("6")


def test_planner_follows_the_ranks_that_are_left():
    view = make_view("play", hand="6 7", allowed="2", variant="discard-fours", in_play="2 3 5 6 7 8 9 10 J Q K A")
    assert planner.play(view).cards == make_cards("6")
    # From 4 to the ace, four ranks on from the queen is the 5. In a full pack it would be the 3, and then the 7.
    assert planner.play(
        make_view("play", hand="5 7", allowed="Q", variant="classic:lowest_rank=4")
    ).cards == make_cards("7")


@pytest.mark.parametrize("strategy", [regular, planner, champion])
def test_a_last_lie_is_passed_up_unless_it_cannot_be_called(strategy):
    fields = {"hand": "K", "rank": 4, "variant": "passing"}
    assert strategy.play(make_view("play", **fields)) == PASS
    assert strategy.play(make_view("play", **fields, settings={"call_last_play": False})).cards == make_cards("K")


def test_the_odds_of_a_lie_are_those_of_the_deal():
    """An honest mover lies when dealt none of the rank: C(36, 13) / C(39, 13) = 0.284 if I hold one of the four."""
    view = make_view("doubt", rank="K", mover={"hand_size": 12})
    assert lie_chance(view, make_cards(""), 0.0) == pytest.approx(0.284, abs=0.02)


def test_counter_minds_the_cards_and_the_pile():
    claim = {"hand": "2 3 4 5 6 7 8 K K K", "rank": "K", "mover": {"hand_size": 2}}
    assert how_often(counter.doubt, **claim, pile_size=1) > 0.9
    assert how_often(counter.doubt, **claim, pile_size=35) < 0.7
    assert how_often(counter.doubt, **claim | {"mover": {"hand_size": 2, "seen": "K"}}, pile_size=1) == 0


def test_adaptive_calls_those_who_were_caught():
    def calls(caught):
        return how_often(adaptive.doubt, rank="K", pile_size=2, mover={"called": 20, "caught": caught})

    assert calls(20) > 0.9 and calls(0) == 0


def test_champion_learns_whether_the_table_checks():
    def claimed(called):
        view = make_view("play", variant="multi-card", hand="3 4 5 6 7 8 9 J Q K", allowed="2", me={"called": called})
        view.memory[[champion.opponent_model.LAST_PROOF, champion.opponent_model.LAST_HUNCH]] = (
            1.0,
            0.1,
        )  # its last lie was blatant
        return champion.play(view).count

    assert claimed(called=0) > claimed(called=1)


@pytest.mark.parametrize(
    ("variant", "against", "least"),
    [
        ("multi-card", "simple", 0.8),
        ("classic", "simple", 0.9),
        ("multi-card:opening_rank=A,callers=random", "simple:doubt_last=0,doubt_proven=0,random_lie=1", 0.9),
    ],
)
def test_champion_against_the_baseline(variant, against, least):
    """It fails if the share is over one standard error, about 0.4 points, short."""
    share, error = share_alone("champion", against, variant, 8000)
    assert share + error > least


@pytest.mark.parametrize("against", [name for name in ROSTER if name != "champion"])
@pytest.mark.parametrize("variant", ["classic", "multi-card"])
def test_champion_wins_its_share_at_every_table(variant, against):
    assert share_alone("champion", against, variant, 800)[0] > 0.25
