"""The Dog Hat Donut roster: legal everywhere, true to its descriptions, and in the order of its ladder."""

from dataclasses import replace
from functools import cache
from math import sqrt
from random import Random

import numpy as np
import pytest

import bluffsim
from bluffsim.donut import HIGHER, LIE, LOWER, SAME, TRUE, Responses
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.reading import roster
from tests.reference.samples import donut_rules

STYLES = ["number-bluff", "clothing-bluff", "animal-bluff", "alternating"]
EVERYTHING = "alternating+donut-round+open-season+judge+animal-activity"
ROSTER = roster(ruleset(EVERYTHING).game)


@cache
def bot(spec):
    return load(spec, ruleset(EVERYTHING))


def edge(variant, one, others, games=10_000):
    """By how many standard errors one player, in every seat, beats its fair share at a table of the others."""
    rules = ruleset(variant)
    seats, fair = range(rules.rules.players), 1 / rules.rules.players
    matches = [Match(rules, [bot(one if seat == mine else others) for seat in seats]) for mine in seats]
    won = [match.play(mine, range(games)).winner == mine for mine, match in enumerate(matches)]
    return (np.mean(won) - fair) / sqrt(fair * (1 - fair) / np.size(won))


def counts(variant, *specs):
    """The first seat's totals."""
    rules = ruleset(variant, players=len(specs))
    return {name: rows[0].sum() for name, rows in Match(rules, [*map(bot, specs)]).play(1, range(3000)).counts.items()}


def first_view(variant, decision):
    games = Match(ruleset(variant), [bot("random").uncompiled()] * 4).start(1, range(100))
    for question in games.steps():
        if question.decision.name == decision:
            return question.view
        question.answer(question.ask_bot())


@pytest.mark.parametrize("name", ROSTER)
def test_legal_under_any_settings_and_the_same_uncompiled(name):
    """The engine raises at an illegal move. Parameters are tried at the ends of their ranges too."""
    random, usual = Random(name), bot(name)
    for number in range(60):
        rules = donut_rules(random)
        ends = {key: random.choice([parameter.low, parameter.high]) for key, parameter in usual.parameters.items()}
        tried = usual.set_to(ends if number % 2 else {})
        seated = [tried, *random.choices([tried, tried, bot("random")], k=rules.rules.players - 1)]
        rows = Match(rules, seated).play(number, range(300))
        assert rows.winner.min() >= 0
        if number < 12:
            plain = Match(rules, [each.uncompiled() for each in seated]).play(number, range(1))
            assert all(np.array_equal(plain.counts[key], rows.counts[key][:, :1]) for key in rows.counts), rules


@pytest.mark.parametrize("players", [2, 4, 6])
@pytest.mark.parametrize("variant", [*STYLES, EVERYTHING])
@pytest.mark.parametrize(("better", "worse"), [("regular", "casual"), ("expert", "regular")])
def test_each_rung_beats_the_one_below(better, worse, variant, players):
    assert edge(f"{variant}:players={players}", better, worse) > 4
    assert edge(f"{variant}:players={players}", worse, better) < -4


@pytest.mark.parametrize("variant", [*STYLES, EVERYTHING])
@pytest.mark.parametrize("other", sorted({*ROSTER} - {"champion"}))
def test_the_champion_wins_over_its_share_at_every_table(other, variant):
    assert edge(variant, "champion", other) > 3


@pytest.mark.parametrize("name", ["casual", "regular", "expert"])
def test_the_ladder_uses_the_optional_rules(name):
    done = counts(EVERYTHING, name, "casual", "casual", "casual")
    assert min(done["donuts"], done["joins"], done["lost_challenge"]) > 0
    assert 0.3 < done["lies"] / done["claims"] < 0.8


@pytest.mark.parametrize("variant", STYLES)
def test_truthful_and_liar(variant):
    assert counts(variant, "truthful", "regular")["lies"] == 0
    lying = counts(variant, "liar", "regular")
    assert lying["lies"] == lying["claims"]


def test_the_counter_needs_the_discards():
    remembering, forgetting = (counts(f"animal-bluff:recall={r},lives=8", "counter", "casual") for r in (1, 0))
    assert (
        remembering["right_guesses"] / remembering["guesses"]
        > 0.1 + forgetting["right_guesses"] / forgetting["guesses"]
    )


@pytest.mark.parametrize("name", ["adaptive", "expert", "champion"])
def test_learners_learn_who_lies_and_who_doubts(name):
    def rate(part, whole, other):
        done = counts("animal-bluff:lives=10", name, other)
        return done[part] / done[whole]

    assert rate("doubts", "guesses", "truthful") < 0.25 < 0.7 < rate("doubts", "guesses", "liar")
    assert rate("lies", "claims", "counter:trust=0") < 0.45 < 0.65 < rate("lies", "claims", "counter:trust=1")


@pytest.mark.parametrize("name", ["regular", "counter", "adaptive", "expert", "champion"])
def test_nobody_sensible_believes_a_claim_of_their_own_card(name):
    for variant in ("number-bluff", "animal-bluff"):
        view = first_view(variant, "guess")
        for luck in (0.0, 0.5, 0.999):
            assert bot(name).decision_fns["guess"].function(replace(view, claim=view.truth, luck=luck)) not in (
                SAME,
                TRUE,
            )


@pytest.mark.parametrize("name", ["regular", "counter", "adaptive", "expert"])
def test_a_good_judge_gives_an_answer_that_nobody_has(name):
    for variant, heard, left in [
        ("animal-bluff", [TRUE], LIE),
        ("animal-bluff", [LIE], TRUE),
        ("number-bluff", [SAME, HIGHER], LOWER),
        ("number-bluff", [LOWER, HIGHER], SAME),
    ]:
        view = first_view(f"{variant}+judge:recall=0", "judge")
        view = replace(view, claim=view.claims[5], responses=Responses(int.from_bytes(heard, "little")))
        assert bot(name).decision_fns["judge"].function(view) == left


@pytest.mark.parametrize("name", ["regular", "expert", "champion"])
def test_no_donut_round_without_donuts(name):
    rules = ruleset("donut-round", {"deck": [(number, f"animal {number}", "hat", False) for number in range(1, 9)]})
    done = Match(rules, [bot(name)] * 4).play(1, range(300)).counts
    assert done["declined"].any() and not done["donuts"].any()


@pytest.mark.parametrize("variant", STYLES)
def test_the_champion_tops_the_roster(variant):
    """Its narrowest lead, in Animal Bluff, is about 5 standard errors."""
    assert bluffsim.compare(variant=variant, seed=1, threads=1).ranking.strategy.iloc[0] == "champion"
